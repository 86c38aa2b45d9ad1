import importlib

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
    (lambda f, i, m: cask.segment_sort(m, i), ValueError, "x must have one dimension"),
    (lambda f, i, m: cask.segment_sum(m, i, weights=f), ValueError, r"weights has shape \(6,\).* must have \(2,\)"),
    (lambda f, i, m: cask.segment_sum(f, i, weights=i), TypeError, "weights has dtype int"),
    (lambda f, i, m: cask.segment_sum(f, i, gather=f), TypeError, "gather has dtype float32"),
    (lambda f, i, m: cask.segment_sum(m[:0], i, gather=i), ValueError, "gathers from 0 rows"),
    (lambda f, i, m: cask.scatter_sum(m, i, 3), ValueError, "ids has shape"),
    (lambda f, i, m: cask.scatter_max(f, f, 3), TypeError, "ids has dtype float32"),
    (lambda f, i, m: cask.scatter_min(f, i, -1), ValueError, "size is -1"),
    (lambda f, i, m: cask.compress(i[:4], f), ValueError, r"condition has shape \(4,\), but x has \(6,\)"),
    (lambda f, i, m: cask.sort_pairs(f, m), ValueError, "values has shape"),
    (lambda f, i, m: cask.sum(m, 2), ValueError, "axis is 2"),
    (lambda f, i, m: cask.sum(m, 1.0), TypeError, "axis is 1.0"),
    (lambda f, i, m: cask.topk(m, 2, (0, 1)), TypeError, r"axis is \(0, 1\)"),
    (lambda f, i, m: cask.take_rows(m, f), TypeError, "ids has dtype float32"),
    (lambda f, i, m: cask.sort(m, -3), ValueError, "axis is -3"),
    (lambda f, i, m: cask.sum(m, (0, -2)), ValueError, "different axes"),
    (lambda f, i, m: cask.sum(m, 0, dim=1), TypeError, "two names"),
    (lambda f, i, m: cask.sum([1], keepdims=True), TypeError, "x is a list"),
    (lambda f, i, m: cask.quantile(f, 1.5), ValueError, "q is 1.5"),
    (lambda f, i, m: cask.repeat(f, -1), ValueError, "repeats is -1"),
    (lambda f, i, m: cask.repeat(f, i - 1), ValueError, "negative item"),
    (lambda f, i, m: cask.repeat(m, i, 0), ValueError, "repeats has shape"),
    (lambda f, i, m: cask.bincount(i, 3, weights=m), ValueError, "weights has shape"),
    (lambda f, i, m: cask.segment_softmax(i, i), TypeError, "must hold floats"),
    (lambda f, i, m: cask.sum(f, dtype="int32"), TypeError, "dtype is int32, but float32 sums only to floats"),
    (lambda f, i, m: cask.sum(f, dtype="str"), TypeError, "dtype is str"),
    (lambda f, i, m: cask.bincount(f, 3), TypeError, "x has dtype float32"),
    (lambda f, i, m: cask.bincount(i, 0), ValueError, "length is 0"),
    (lambda f, i, m: cask.histogram(f, 3, (1, 1)), ValueError, "range is"),
    (lambda f, i, m: cask.topk(f, -1), ValueError, "k is -1"),
    (lambda f, i, m: cask.topk(f, 2.0), TypeError, "k is 2.0"),
    (lambda f, i, m: cask.histogram(f, 3, 1), ValueError, "range is 1"),
    (lambda f, i, m: cask.set_pool_limit(-1), ValueError, "size is -1"),
    (lambda f, i, m: cask.topk(f, 1, out=f), TypeError, "out must be a pair"),
]
MISUSES_OF_OUT = [
    (lambda f, i, m: cask.sort(f, out=i), TypeError, "out has dtype int32; it must hold float32"),
    (lambda f, i, m: cask.argsort(i, out=f), TypeError, "out has dtype float32; it must hold integers"),
    (lambda f, i, m: cask.cumsum(f, out=m), ValueError, r"out has shape \(2, 3\); it must have \(6,\)"),
    (lambda f, i, m: cask.cumsum(f, out=i), TypeError, "out is int32"),
    (lambda f, i, m: cask.cumsum(f[:4], out=f[1:5]), ValueError, "out overlaps"),
    (lambda f, i, m: cask.topk(i, 2, out=(i[:4:2], i[:4:2])), ValueError, r"out\[1\] overlaps out\[0\]"),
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


# Each gets 8 integers, the segments of those, and two outputs of 8 integers.
CALLS_OF_UNKNOWN_LENGTH = {
    "segment_sum": lambda x, by, a, b: cask.segment_sum(x, by, out=a[:2]),
    "segment_max": lambda x, by, a, b: cask.segment_max(x, by, out=a[:2]),
    "segment_argmin": lambda x, by, a, b: cask.segment_argmin(x, by, out=a[:2]),
    "segment_cumsum": lambda x, by, a, b: cask.segment_cumsum(x, by, out=a),
    "segment_sort": lambda x, by, a, b: cask.segment_sort(x, by, out=a),
    "segment_argsort": lambda x, by, a, b: cask.segment_argsort(x, by, out=a),
    "segment_sort_pairs": lambda x, by, a, b: cask.segment_sort_pairs(x, x, by, out=(b, a)),
    "segment_topk": lambda x, by, a, b: cask.segment_topk(x, by, 4, out=(a.reshape(2, 4), b.reshape(2, 4))),
    "topk": lambda x, by, a, b: cask.topk(x, 8, out=(a, b)),
    "compress": lambda x, by, a, b: cask.compress(x, b, out=a),
    "flatnonzero": lambda x, by, a, b: cask.flatnonzero(x, out=a),
    "unique_consecutive": lambda x, by, a, b: cask.unique_consecutive(x, out=a),
    "unique_by_key": lambda x, by, a, b: cask.unique_by_key(x, x, out=(b, a)),
    "run_length_encode": lambda x, by, a, b: cask.run_length_encode(x, out=(a, b)),
    "counting_sort": lambda x, by, a, b: cask.counting_sort(x, 7, out=(a, b)),
}


@pytest.mark.parametrize("name", CALLS_OF_UNKNOWN_LENGTH)
@pytest.mark.parametrize("start", [7, 12, 15])
@pytest.mark.parametrize("as_ranges", [False, True])
def test_an_out_that_partly_overlaps_an_input_is_refused(writable, name, start, as_ranges):
    before, offsets = np.arange(32, dtype=np.int32), writable.put(np.array([0, 3, 8]))
    buffer, by = writable.put(before), (offsets[:-1], offsets[1:]) if as_ranges else offsets
    with pytest.raises(ValueError, match="out.* overlaps"):
        CALLS_OF_UNKNOWN_LENGTH[name](buffer[8:16], by, buffer[start : start + 8], buffer[24:])
    np.testing.assert_array_equal(writable.get(buffer), before)


def test_the_end_of_an_out_may_not_reach_an_input_the_offsets_or_the_other_out(writable):
    buffer, x = writable.put(np.array([0] * 7 + [0, 3, 8] + [0] * 6)), writable.put(np.arange(8))
    with pytest.raises(ValueError, match="out overlaps x"):
        cask.flatnonzero(buffer[7:15], out=buffer[:8])
    with pytest.raises(ValueError, match="out overlaps offsets"):
        cask.segment_cumsum(x, buffer[7:10], out=buffer[:8])
    with pytest.raises(ValueError, match=r"out\[1\] overlaps out\[0\]"):
        cask.run_length_encode(x, out=(buffer[:8], buffer[7:15]))


def test_an_out_that_only_touches_an_input_is_accepted(writable):
    buffer = writable.put(np.ones(12, np.int32))
    for out in (buffer[:4], buffer[8:]):
        cask.segment_cumsum(buffer[4:8], writable.put(np.array([0, 4])), out=out)
    assert writable.get(buffer).tolist() == [1, 2, 3, 4, 1, 1, 1, 1, 1, 2, 3, 4]


def test_a_broadcast_out_is_refused(writable):
    x, one = writable.put(np.ones(4, np.int32)), writable.put(np.zeros(1, np.int32))
    if writable.name == "simulator":
        out = np.lib.stride_tricks.as_strided(one, (4,), (0,), subok=True)
    else:
        out = importlib.import_module(writable.name).broadcast_to(one, (4,))
    with pytest.raises(ValueError, match="out has several items at one address"):
        cask.cumsum(x, out=out)


def test_complex_numbers_have_no_order(library):
    with pytest.raises(TypeError, match="x has dtype .*complex64"):
        cask.max(library.put(np.ones(3, np.complex64)))
