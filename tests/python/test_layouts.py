"""Any axis, shape and layout, and the calls that are made of others, against NumPy."""

import numpy as np
import pytest
from test_results import every_dtype, numbers, same

import cask
from cask._frameworks import library_of

RANDOM = np.random.default_rng(5)
X = RANDOM.integers(-9, 9, (3, 4, 5)).astype(np.float32)
SLICES = [np.s_[...], np.s_[:, -1], np.s_[..., 1:4], np.s_[::2], np.s_[:, 1:3], np.s_[..., ::2], np.s_[1, 2, 3, ...]]


@pytest.mark.parametrize("axis", [None, 0, -2, (0, 2), (2, 1), (0, 1, 2), (), [1], np.int64(2)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions_take_any_axes(library, axis, keepdims):
    numpys = tuple(axis) if isinstance(axis, list) else axis
    for name in ("sum", "min", "max", "median"):
        expected = getattr(np, name)(X, numpys, keepdims=keepdims)
        same(library, getattr(cask, name)(library.put(X), dim=axis, keepdims=keepdims), expected)
    if not isinstance(axis, tuple | list):
        same(library, cask.argmax(library.put(X), axis, keepdims=keepdims), np.argmax(X, axis, keepdims=keepdims))


@pytest.mark.parametrize("part", SLICES)
@pytest.mark.parametrize("axis", [0, -1])
def test_any_axis_of_any_slice(library, part, axis):
    x, on_gpu = X[part], library.put(X)[part]
    rows, length = np.atleast_1d(x), np.atleast_1d(x).shape[axis]
    k, order = min(2, length), np.argsort(rows, axis, kind="stable")
    same(library, cask.sum(on_gpu, axis), rows.sum(axis))
    same(library, cask.sort(on_gpu, axis), np.sort(rows, axis).reshape(x.shape))
    same(library, cask.sort_pairs(on_gpu, on_gpu, dim=axis).values, np.sort(rows, axis).reshape(x.shape))
    same(library, cask.cumsum(on_gpu, axis), rows.cumsum(axis).reshape(x.shape))
    same(library, cask.cummax(on_gpu, axis), np.maximum.accumulate(rows, axis).reshape(x.shape))
    same(library, cask.kth(on_gpu, k - 1, axis).indices, order.take(k - 1, axis))
    same(library, cask.quantile(on_gpu, [0.25, 1], axis), np.quantile(rows, [0.25, 1], axis).astype("float32"))
    if x.ndim:
        same(library, cask.topk(on_gpu, k, axis, largest=False).indices, order.take(range(k), axis))
        same(library, cask.segment_sum(on_gpu, library.put(np.array([1, 9]))), x[1:].sum(0, keepdims=True))
        same(library, cask.take_rows(on_gpu, library.put(np.array([1, 0]))), x[[1, 0]])


@pytest.mark.parametrize("length", [2, 130, 9001])
def test_sliced_rows_are_read_where_they_lie(library, length, monkeypatch):
    whole = RANDOM.integers(-9, 9, (2, 3, length + 4)).astype(np.float32)
    x, on_gpu = whole[..., 1:-3], library.put(whole)[..., 1:-3]
    monkeypatch.setattr(library_of(on_gpu), "plain_copy", lambda _: pytest.fail("the rows were copied"))
    for name in ("sum", "min", "max", "argmin", "argmax", "cumsum"):
        same(library, getattr(cask, name)(on_gpu, -1), getattr(np, name)(x, -1))
    same(library, cask.kth(on_gpu, 1).values, np.sort(x)[..., 1])


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64"])
@pytest.mark.parametrize("flip", [np.s_[::-1], np.s_[:, ::-1], np.s_[::-1, ::-1], np.s_[..., ::-1]])
def test_strides_may_be_negative(library, dtype, flip):
    if library.name == "torch":
        pytest.skip("PyTorch has no negative strides")
    whole = np.abs(X).astype(dtype)
    for axis in range(3):
        same(library, cask.max(library.put(whole)[flip], axis), whole[flip].max(axis))
    same(library, cask.max(library.put(whole[0])[::-1], -1), whole[0, ::-1].max(-1))


def test_out_follows_the_axis(writable):
    x, put = writable.put(X), writable.put
    sums, values, indices = (
        put(np.zeros((1, 4, 1), "float32")),
        put(np.full((4, 4, 5), 7, "float32")),
        put(np.zeros((4, 4, 5), int)),
    )
    assert cask.sum(x, (0, 2), keepdims=True, out=sums) is sums
    same(writable, sums, X.sum((0, 2), keepdims=True))
    assert cask.topk(x, 4, 0, out=(values, indices)).values is values
    same(writable, values, np.concatenate([-np.sort(-X, 0), np.full((1, 4, 5), 7, "float32")]))
    same(writable, cask.sort(x, 1, out=x), np.sort(X, 1))


@every_dtype
def test_running_extremes_and_products(library, dtype):
    x = numbers(dtype, 3, 1501)
    if x.dtype.kind == "f":
        x[1, 700] = np.nan
    same(library, cask.cummax(library.put(x), 1), np.maximum.accumulate(x, 1))
    same(library, cask.cummin(library.put(x)), np.minimum.accumulate(x.ravel()))
    x[x == 0] = 1
    np.testing.assert_array_equal(
        library.get(cask.cumprod(library.put(x), -1)).astype(np.cumprod(x).dtype), np.cumprod(x, -1)
    )


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_sums(library, dtype):
    z = (X + 1j * X[::-1]).astype(dtype)
    for axis in (None, 1, -1):
        same(library, cask.sum(library.put(z), axis), z.sum(axis))
        same(library, cask.cumsum(library.put(z), axis), z.cumsum(axis))
    same(library, cask.scatter_sum(library.put(z), library.put(np.array([0, 5, 0])), 1), (z[0] + z[2])[None])
    same(library, cask.sum(library.put(X), dtype=dtype), X.sum(dtype=dtype))


def test_integers_sum_to_floats(library):
    x = np.array([2**62, 2**62, 2**62])
    same(library, cask.sum(library.put(x), dtype="float64"), 3 * 2.0**62)
    same(library, cask.cumsum(library.put(x > 0), dtype="float16"), np.array([1, 2, 3], "float16"))


def test_selects_of_any_shape(library):
    x, mask = library.put(X), X[:, :1] > 0
    same(library, cask.compress(library.put(mask), x), X[np.broadcast_to(mask, X.shape)])
    for found, expected in zip(cask.nonzero(x > 0), np.nonzero(X > 0), strict=True):
        same(library, found, expected)
    parts = cask.nonzero(library.put(np.array([[0, 0], [0, 3]])), wait=False)
    assert [library.get(part).tolist() for part in parts] == [[1, -1, -1, -1], [1, -1, -1, -1], 1]
    runs = cask.unique_consecutive(library.put(np.array([[4, 4], [5, 4]])), return_inverse=True, return_counts=True)
    assert [library.get(part).tolist() for part in runs] == [[4, 5, 4], [[0, 0], [1, 2]], [2, 1, 1]]


@pytest.mark.parametrize("ids", [RANDOM.integers(0, 7, 60), np.zeros(0, int), np.array([3])])
def test_bins_that_follow_from_the_data(library, ids):
    weights = X.ravel()[: len(ids)].astype(float)
    same(library, cask.bincount(library.put(ids)), np.bincount(ids))
    same(
        library, cask.bincount(library.put(ids), weights=library.put(weights)), np.bincount(ids, weights).astype(float)
    )
    same(library, cask.histogram(library.put(ids), 4), np.histogram(ids, 4)[0])


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_repeat(library, axis):
    counts = RANDOM.integers(0, 3, X.size if axis is None else X.shape[axis])
    same(library, cask.repeat(library.put(X), library.put(counts), axis), np.repeat(X, counts, axis))
    same(library, cask.repeat(library.put(X), 2, axis), np.repeat(X, 2, axis))


def test_isin(library):
    x, others = np.array([[1, 2.5], [np.nan, -0.0]], "float32"), np.array([[0, 2], [np.nan, 1]])
    same(library, cask.isin(library.put(x), library.put(others)), np.isin(x, others))
    same(library, cask.isin(library.put(x), library.put(np.array([2, 1])), invert=True), ~np.isin(x, [2, 1]))
    large, signed = np.array([2**64 - 1, 2**53 + 1, 7], "uint64"), np.array([-1, 2**53, 7])
    same(library, cask.isin(library.put(large), library.put(signed)), [False, False, True])


def test_segment_softmax(library):
    x = RANDOM.normal(size=(40, 3)) + 1000
    expected = np.zeros_like(x)
    for part in (np.s_[2:9], np.s_[9:38]):
        expected[part] = np.exp(x[part] - 1000) / np.exp(x[part] - 1000).sum(0)
    found = cask.segment_softmax(library.put(x), library.put(np.array([2, 9, 9, 38])))
    np.testing.assert_allclose(library.get(found), expected, rtol=1e-12)
