"""Every call against NumPy."""

import numpy as np
import pytest

import cask

DTYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
every_dtype = pytest.mark.parametrize("dtype", DTYPES)
OFFSETS = np.array([0, 0, 1, 40, 40, 340, 3001], np.int32)


def numbers(dtype, *shape):
    """Few distinct values, for ties and runs; floats are whole and small, so that their sums are exact."""
    random = np.random.default_rng(sum(shape))
    if dtype.startswith(("int", "uint")):
        return (random.integers(-3, 4, shape) * (np.iinfo(dtype).max // 7)).astype(dtype)
    return random.integers(-1, 2, shape).astype(dtype)


def same(library, found, expected):
    assert type(found) is type(library.put(np.zeros(1)))
    found, expected = library.get(found), np.asarray(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(found, expected)


def descending_indices(x):
    return x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1]


@every_dtype
@pytest.mark.parametrize("shape, axis", [((3001,), None), ((3, 5, 41), None), ((3, 5, 41), -1), ((1, 9), 1)])
def test_reductions_and_scans(library, dtype, shape, axis):
    x = numbers(dtype, *shape)
    for name in ("sum", "min", "max", "argmin", "argmax", "cumsum"):
        expected = getattr(np, name)(x, axis)
        if library.name == "torch" and dtype == "uint8" and "sum" in name:
            expected = expected.astype(np.int64)  # as torch.sum gives
        same(library, getattr(cask, name)(library.put(x), axis), expected)


@every_dtype
@pytest.mark.parametrize("shape", [(2500,), (7, 33)])
def test_sorts(library, dtype, shape):
    x, values = numbers(dtype, *shape), np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    on_gpu, order = library.put(x), descending_indices(x)
    same(library, cask.sort(on_gpu), np.sort(x))
    same(library, cask.argsort(on_gpu), np.argsort(x, kind="stable"))
    keys, moved = cask.sort_pairs(on_gpu, library.put(values), descending=1)
    same(library, keys, np.take_along_axis(x, order, -1))
    same(library, moved, np.take_along_axis(values, order, -1))
    top, indices = cask.topk(on_gpu, 5)
    same(library, indices, order[..., :5])
    same(library, top, np.take_along_axis(x, order[..., :5], -1))


@every_dtype
def test_selects(library, dtype):
    x, other = numbers(dtype, 3001), np.arange(3001, dtype=np.int16)
    heads = np.flatnonzero(np.r_[True, x[1:] != x[:-1]])
    on_gpu = library.put(x)
    same(library, cask.compress(library.put(other % 3 == 0), on_gpu), x[::3])
    same(library, cask.compress(on_gpu, library.put(other)), other[x != 0])
    same(library, cask.flatnonzero(on_gpu), np.flatnonzero(x))
    same(library, cask.unique_consecutive(on_gpu), x[heads])
    same(library, cask.unique_by_key(on_gpu, library.put(other))[1], other[heads])
    same(library, cask.run_length_encode(on_gpu)[1], np.diff(heads, append=3001))
    runs = np.split(other, heads[1:])
    same(library, cask.cumsum_by_key(on_gpu, library.put(other)), np.concatenate([np.cumsum(run) for run in runs]))

    indices, count = cask.flatnonzero(on_gpu, wait=False)
    same(library, count, np.count_nonzero(x))
    same(library, indices[: np.count_nonzero(x)], np.flatnonzero(x))


@every_dtype
def test_unique(library, dtype):
    x = numbers(dtype, 7, 43)
    found = cask.unique(library.put(x), return_inverse=True, return_counts=True)
    for ours, numpys in zip(found, np.unique(x, return_inverse=True, return_counts=True), strict=True):
        same(library, ours, numpys)


def test_unique_makes_only_the_outputs_that_are_asked_for(library):
    x = library.put(np.array([np.nan, 2, np.nan, -1, 2], np.float32))
    same(library, cask.unique(x), np.array([-1, 2, np.nan], np.float32))
    same(library, cask.unique(x, return_inverse=True)[1], [2, 1, 2, 0, 1])
    values, counts, count = cask.unique(x, return_counts=True, wait=False)
    same(library, values, np.array([-1, 2, np.nan, 0, 0], np.float32))
    same(library, counts, [1, 2, 2, 0, 0])
    same(library, count, 3)


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint64", "float16", "float32"])
@pytest.mark.parametrize("as_ranges", [False, True])
def test_segments(library, dtype, as_ranges):
    x = numbers(dtype, 3001)
    parts, on_gpu = np.split(x, OFFSETS[1:-1]), library.put(x)
    by = (library.put(OFFSETS[:-1]), library.put(OFFSETS[1:].astype(np.int64))) if as_ranges else library.put(OFFSETS)
    lowest, highest = (-np.inf, np.inf) if x.dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    same(library, cask.segment_sum(on_gpu, by), [part.sum() for part in parts])
    same(library, cask.segment_min(on_gpu, by), [part.min(initial=highest) for part in parts])
    same(library, cask.segment_max(on_gpu, by), [part.max(initial=lowest) for part in parts])
    same(library, cask.segment_argmin(on_gpu, by), [part.argmin() if part.size else -1 for part in parts])
    same(library, cask.segment_argmax(on_gpu, by), [part.argmax() if part.size else -1 for part in parts])
    same(library, cask.segment_cumsum(on_gpu, by), np.concatenate([part.cumsum() for part in parts]))
    same(library, cask.segment_sort(on_gpu, by), np.concatenate([np.sort(part) for part in parts]))
    same(library, cask.segment_sort_pairs(on_gpu, on_gpu, by)[1], np.concatenate([np.sort(part) for part in parts]))
    same(library, cask.segment_argsort(on_gpu, by), np.concatenate([part.argsort(kind="stable") for part in parts]))
    firsts = [np.r_[part.argsort(kind="stable"), -1, -1][:2] for part in parts]
    same(library, cask.segment_topk(on_gpu, by, 2, largest=False)[1], firsts)


def test_an_unsorted_topk_has_the_same_items(library):
    x, k = numbers("float32", 20000), 1500
    on_gpu, by = library.put(x), library.put(np.array([0, 7, 20000]))
    for call, arguments in (
        (cask.topk, (on_gpu,)),
        (cask.topk, (on_gpu.reshape(2, -1),)),
        (cask.segment_topk, (on_gpu, by)),
    ):
        expected, found = (
            [library.get(part) for part in call(*arguments, k, sorted=is_sorted)] for is_sorted in (True, False)
        )
        for theirs, ours in zip(expected, found, strict=True):
            np.testing.assert_array_equal(np.sort(ours), np.sort(theirs))
    values, indices = (library.get(part) for part in cask.topk(on_gpu, k, sorted=False))
    np.testing.assert_array_equal(values, x[indices])


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "uint64"])
def test_bins(library, dtype):
    x = np.random.default_rng(1).integers(0, 120, 3001).astype(dtype)
    counts, on_gpu = np.bincount(x.astype(int))[:100], library.put(x)
    same(library, cask.bincount(on_gpu, 100), counts)
    for bounds in ((-4, 108), (0.5, 99.25)):
        same(library, cask.histogram(on_gpu, 7, bounds), np.histogram(x, 7, bounds)[0])
    indices, offsets = cask.counting_sort(on_gpu, 100)
    same(library, offsets, np.r_[0, counts.cumsum()])
    same(library, cask.offsets(library.put(counts)), np.r_[0, counts.cumsum()])
    same(library, indices[: counts.sum()], x.argsort(kind="stable")[: counts.sum()])


def test_exclusive_sums_and_other_dtypes(library):
    x = numbers("float16", 4, 50)
    same(library, cask.cumsum(library.put(x), -1, exclusive=True, dtype="float32"), x.cumsum(-1, np.float32) - x)
    same(library, cask.sum(library.put(np.full(300, 1, np.int32)), dtype=np.int8), np.int8(44))


def test_nan(library):
    x = np.array([2, np.nan, -0.0, 0.0, -np.inf, np.nan], np.float32)
    for name in ("min", "max", "argmin", "argmax", "sort", "flatnonzero"):
        same(library, getattr(cask, name)(library.put(x)), getattr(np, name)(x))


def test_empty_arrays(library):
    nothing = library.put(np.zeros(0, np.float32))
    same(library, cask.sum(nothing), np.float32(0))
    same(library, cask.argmax(nothing), -1)
    same(library, cask.sort(nothing), np.zeros(0, np.float32))
    same(library, cask.flatnonzero(nothing), np.zeros(0, int))
    same(library, cask.segment_sum(nothing, library.put(np.zeros(3, int))), np.zeros(2, np.float32))
    for shape in ((0, 4), (4, 0)):
        x = np.zeros(shape, np.float32)
        same(library, cask.sum(library.put(x), -1), x.sum(-1))
        same(library, cask.sort(library.put(x)), x)


def test_offsets_outside_the_array_are_cut_to_it(library):
    x, offsets = library.put(np.ones(10, np.float32)), library.put(np.array([-5, 4, 2**40]))
    same(library, cask.segment_sum(x, offsets), np.array([4, 6], np.float32))


def test_strided_inputs(library):
    x = numbers("int32", 30, 40)
    same(library, cask.sort(library.put(x).T), np.sort(x.T))
    same(library, cask.cumsum(library.put(x)[::2, 1::3]), np.cumsum(x[::2, 1::3]))
    same(library, cask.sum(library.put(x)[3, 1:]), x[3, 1:].sum())


def test_out_is_written_in_place_and_when_strided(writable):
    x = numbers("float32", 500)
    on_gpu, wide = writable.put(x), writable.put(np.zeros((500, 2), np.int16))
    cask.argsort(on_gpu, out=wide[:, 1])
    same(writable, wide, np.c_[np.zeros(500), x.argsort(kind="stable")].astype(np.int16))
    assert cask.sort(on_gpu, out=on_gpu) is on_gpu
    same(writable, on_gpu, np.sort(x))


def test_the_pool_is_reported_limited_and_trimmed(library):
    same(library, cask.sum(library.put(np.ones(100000, np.float32))), np.float32(100000))
    before = cask.pool_stats()
    cask.set_pool_limit(12345)
    assert cask.pool_stats().limit_bytes == 12345
    cask.set_pool_limit(before.limit_bytes)
    cask.trim_pool()
    assert before.kept_bytes > cask.pool_stats().kept_bytes == 0


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "uint64", "float16", "float32", "float64"])
def test_ranks(library, dtype):
    x = np.random.default_rng(3).integers(0, 100, (3, 301)).astype(dtype)
    on_gpu, q = library.put(x), np.array([0, 0.5, 0.625], np.float32)
    values, indices = cask.kth(on_gpu, 7)
    same(library, values, np.sort(x)[:, 7])
    same(library, indices, np.argsort(x, kind="stable")[:, 7])
    values, indices = cask.segment_kth(library.put(x[0]), library.put(np.array([0, 1, 301])), 1, largest=True)
    same(library, values, np.array([0, np.sort(x[0, 1:])[-2]], dtype))
    assert library.get(indices)[0] == -1
    real = dtype if dtype.startswith("float") else "float64"
    same(library, cask.quantile(on_gpu, library.put(q)), np.quantile(x.astype(float), q).astype(real))
    same(library, cask.quantile(on_gpu, library.put(q), -1), np.quantile(x.astype(float), q, -1).astype(real))


def test_sample(library):
    logits = np.array([[0, 3, 1], [2, 1, 0], [np.nan, 0, 0]], np.float32)
    on_gpu, seeds = library.put(logits), library.put(np.arange(3, dtype=np.int64))
    same(library, cask.sample(on_gpu, seeds, top_k=library.put(np.ones(3, np.int32))), np.array([1, 0, -1]))
    same(library, cask.sample(library.put(logits[:1]), library.put(np.zeros(1, np.int64)), top_p=0.1), np.array([1]))
    with pytest.raises(ValueError, match="seeds has shape"):
        cask.sample(library.put(logits[:2]), seeds)
    with pytest.raises(TypeError, match="seeds has dtype int8"):
        cask.sample(on_gpu, library.put(np.zeros(3, np.int8)))
