"""Other axes than the last, items that are rows, and folds by ids."""

import numpy as np
import pytest
from test_results import every_dtype, numbers, same

import cask

OFFSETS = np.array([0, 0, 1, 40, 40, 300])
SPANS = list(zip(OFFSETS[:-1], OFFSETS[1:], strict=True))


def limit(name, dtype):
    if dtype == "bool":
        return name == "min"
    if dtype.startswith("float"):
        return np.inf if name == "min" else -np.inf
    return np.iinfo(dtype).max if name == "min" else np.iinfo(dtype).min


def fold(name, rows):
    options = {} if name == "sum" else {"initial": limit(name, rows.dtype.name)}
    return getattr(np, name)(rows, 0, **options)


@every_dtype
@pytest.mark.parametrize("shape, axis", [((300, 3), 0), ((3, 41, 5), 1), ((2, 3, 70), -3)])
def test_any_axis(library, dtype, shape, axis):
    x = numbers(dtype, *shape)
    for name in ("sum", "min", "max", "argmin", "argmax", "cumsum"):
        expected = getattr(np, name)(x, axis)
        if library.name == "torch" and dtype == "uint8" and "sum" in name:
            expected = expected.astype(np.int64)
        same(library, getattr(cask, name)(library.put(x), axis), expected)


@pytest.mark.parametrize("dtype", ["int16", "uint64", "float16", "float64"])
@pytest.mark.parametrize("row", [(), (1,), (2, 5), (0,)])
def test_segments_and_ids_divide_the_first_axis(library, dtype, row):
    x, ids = numbers(dtype, 300, *row), np.random.default_rng(1).integers(-1, 8, 300) * 2
    on_gpu, offsets = library.put(x), library.put(OFFSETS)
    for name in ("sum", "min", "max"):
        found = getattr(cask, f"segment_{name}")(on_gpu, offsets)
        same(library, found, [fold(name, x[begin:end]) for begin, end in SPANS])
        found = getattr(cask, f"scatter_{name}")(on_gpu, library.put(ids), 9)
        same(library, found, [fold(name, x[ids == wanted]) for wanted in range(9)])
    running = np.concatenate([np.cumsum(x[begin:end], 0) for begin, end in SPANS])
    same(library, cask.segment_cumsum(on_gpu, offsets), running)


@pytest.mark.parametrize("row", [(), (6,)])
def test_gathers_weights_and_means(library, row):
    random = np.random.default_rng(2)
    table, gather, weights = numbers("float32", 17, *row), random.integers(0, 17, 300), numbers("float32", 300)
    items = (table[gather].T * weights).T
    x, offsets, ids = library.put(table), library.put(OFFSETS), random.integers(0, 4, 300)
    choice = {"gather": library.put(gather), "weights": library.put(weights)}
    sums = np.array([items[begin:end].sum(0) for begin, end in SPANS])
    same(library, cask.segment_sum(x, offsets, **choice), sums)
    same(library, cask.segment_mean(x, offsets, **choice), (sums.T / np.diff(OFFSETS).clip(1).astype("float32")).T)
    same(library, cask.scatter_sum(x, library.put(ids), 4, **choice), [items[ids == k].sum(0) for k in range(4)])


def test_the_mean_of_integers_is_a_double(library):
    same(library, cask.segment_mean(library.put(np.array([1, 2, 7], "int8")), library.put(np.array([0, 2]))), [1.5])


def test_a_gather_out_of_range_stays_inside_the_array(library):
    table, gather = library.put(np.array([[1, 2], [10, 20]])), library.put(np.array([0, 2**40, -1]))
    same(library, cask.segment_sum(table, library.put(np.array([0, 3])), gather=gather), [[21, 42]])


def test_a_scattered_sum_is_exact(library):
    x = library.put(np.array([1e30, 1, -1e30, 3], "float32"))
    same(library, cask.scatter_sum(x, library.put(np.zeros(4, "int32")), 1), np.float32([4]))


def test_an_invariant_sum_does_not_depend_on_its_batch(library):
    row = np.random.default_rng(3).normal(size=3001).astype("float32")
    alone, batch = library.put(row), library.put(np.tile(row, (5, 1)))
    for call in (cask.sum, cask.cumsum):
        expected = library.get(call(alone, invariant=True))
        same(library, call(batch, -1, invariant=True), [expected] * 5)
