import numpy as np
import pytest

import cask

# Each gets floats of shape (6,), integers of shape (6,), and floats of shape (2, 3).
MISUSES = [
    (lambda f, i, m: cask.sum(np.ones(3)), TypeError, "cask.sum: x is not on a GPU"),
    (lambda f, i, m: cask.sum([1, 2]), TypeError, "x is a list"),
    (lambda f, i, m: cask.sum(None), TypeError, "x is a NoneType"),
    (lambda f, i, m: cask.segment_sum(f, np.arange(3)), TypeError, "offsets is not on a GPU"),
    (lambda f, i, m: cask.segment_sum(f, f), TypeError, "offsets has dtype float32"),
    (lambda f, i, m: cask.segment_sum(f, i[:0]), ValueError, "offsets is empty"),
    (lambda f, i, m: cask.segment_sum(f, (i, i[:2])), ValueError, "as many ends as begins"),
    (lambda f, i, m: cask.segment_sum(m, i), ValueError, "x must have one dimension"),
    (lambda f, i, m: cask.compress(i[:4], f), ValueError, r"condition has shape \(4,\), but x has \(6,\)"),
    (lambda f, i, m: cask.sort_pairs(f, m), ValueError, "values has shape"),
    (lambda f, i, m: cask.sum(m, 0), ValueError, "axis is 0"),
    (lambda f, i, m: cask.sum(f, dtype="int32"), TypeError, "dtype is int32, but float32 sums only to floats"),
    (lambda f, i, m: cask.sum(f, dtype="complex64"), TypeError, "dtype is complex64"),
    (lambda f, i, m: cask.bincount(f, 3), TypeError, "x has dtype float32"),
    (lambda f, i, m: cask.bincount(i, 0), ValueError, "length is 0"),
    (lambda f, i, m: cask.histogram(f, 3, (1, 1)), ValueError, "range is"),
    (lambda f, i, m: cask.topk(f, -1), ValueError, "k is -1"),
    (lambda f, i, m: cask.topk(f, 2.0), TypeError, "k is 2.0"),
    (lambda f, i, m: cask.histogram(f, 3, None), ValueError, "range is None"),
    (lambda f, i, m: cask.set_pool_limit(-1), ValueError, "size is -1"),
    (lambda f, i, m: cask.topk(f, 1, out=f), TypeError, "out must be a pair"),
]
MISUSES_OF_OUT = [
    (lambda f, i, m: cask.sort(f, out=i), TypeError, "out has dtype int32; it must hold float32"),
    (lambda f, i, m: cask.argsort(i, out=f), TypeError, "out has dtype float32; it must hold integers"),
    (lambda f, i, m: cask.cumsum(f, out=m), ValueError, r"out has shape \(2, 3\); it must have \(6,\)"),
    (lambda f, i, m: cask.cumsum(f, out=i), TypeError, "out is int32"),
    (lambda f, i, m: cask.cumsum(f[:4], out=f[1:5]), ValueError, "out overlaps"),
]


def expect_refused(library, misuse, error, message):
    arrays = [np.ones(6, np.float32), np.arange(6, dtype=np.int32), np.ones((2, 3), np.float32)]
    on_gpu = [library.put(array) for array in arrays]
    with pytest.raises(error, match=message):
        misuse(*on_gpu)
    for before, after in zip(arrays, on_gpu, strict=True):
        np.testing.assert_array_equal(library.get(after), before)


@pytest.mark.parametrize("case", MISUSES)
def test_misuse_names_the_argument_and_writes_nothing(library, case):
    expect_refused(library, *case)


@pytest.mark.parametrize("case", MISUSES_OF_OUT)
def test_a_wrong_out_is_refused(writable, case):
    expect_refused(writable, *case)


def test_complex_numbers_are_refused(library):
    with pytest.raises(TypeError, match="x has dtype .*complex64"):
        cask.sum(library.put(np.ones(3, np.complex64)))


def test_every_call_has_a_docstring():
    assert all(getattr(cask, name).__doc__ for name in cask.__all__)
