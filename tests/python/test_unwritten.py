"""What a call leaves unwritten is -1 for indices and 0 for values in a new array, and stays as it was in `out`."""

import numpy as np
import pytest

import cask

every_width = pytest.mark.parametrize("dtype", ["int8", "float16", "int32", "float64"])


@pytest.fixture
def put(library):
    """Copies a list to the GPU, and leaves stale items in the memory that the library will give out next."""

    def copy(items, dtype="int64"):
        array = library.put(np.array(items, dtype))
        stale = [library.put(np.full(64, 91, np.int64)) for _ in range(8)]
        del stale
        return array

    return copy


def lists(library, *arrays):
    return [library.get(array).tolist() for array in arrays]


@every_width
def test_top_k_past_the_length(library, put, dtype):
    assert lists(library, *cask.topk(put([1, 3, 2], dtype), 5)) == [[3, 2, 1, 0, 0], [1, 2, 0, -1, -1]]
    assert lists(library, *cask.topk(put([[1], [3]], dtype), 2)) == [[[1, 0], [3, 0]], [[0, -1], [0, -1]]]
    assert lists(library, *cask.topk(put([], dtype), 2)) == [[0, 0], [-1, -1]]
    assert lists(library, *cask.segment_topk(put([], dtype), put([0, 0]), 1)) == [[[0]], [[-1]]]
    for by in (put([0, 0, 1, 3]), (put([0, 0, 1]), put([0, 1, 3]))):
        values, indices = cask.segment_topk(put([1, 3, 2], dtype), by, 2)
        assert lists(library, values, indices) == [[[0, 0], [1, 0], [3, 2]], [[-1, -1], [0, -1], [0, 1]]]


def test_keys_that_counting_sort_leaves_out(library, put):
    assert lists(library, *cask.counting_sort(put([1, -1, 0, -1]), 2)) == [[2, 0, -1, -1], [0, 1, 2]]
    assert lists(library, cask.counting_sort(put([255, 3], "uint8"), 255)[0]) == [[1, -1]]
    assert lists(library, cask.counting_sort(put([-1, 3], "int8"), 256)[0]) == [[1, -1]]
    assert lists(library, cask.counting_sort(put([True, False], "bool"), 1)[0]) == [[1, -1]]


@every_width
@pytest.mark.parametrize("as_ranges", [False, True])
def test_places_outside_every_segment(library, put, dtype, as_ranges):
    x = put([7, 2, 1, 4, 3, 7], dtype)
    by = (put([3, 1]), put([5, 3])) if as_ranges else put([1, 3, 5])
    assert lists(library, cask.segment_cumsum(x, by)) == [[0, 2, 3, 4, 7, 0]]
    assert lists(library, cask.segment_cumsum(x, by, exclusive=True)) == [[0, 0, 2, 0, 4, 0]]
    assert lists(library, cask.segment_argsort(x, by)) == [[-1, 1, 0, 1, 0, -1]]
    assert lists(library, cask.segment_sort(x, by), *cask.segment_sort_pairs(x, x, by)) == [[0, 1, 2, 3, 4, 0]] * 3


@pytest.mark.parametrize(
    "offsets, dtype",
    [
        ([4], "int64"),
        ([-5, 17], "int8"),
        ([130, 255], "uint8"),
        ([33, 33], "int16"),
        ([40000, 40001], "uint16"),
        ([4099, 9001], "int32"),
        ([50000, 2**40], "int64"),
    ],
)
def test_gaps_of_any_length_and_alignment(library, put, offsets, dtype):
    expected = np.zeros(50003, np.int8)
    expected[max(offsets[0], 0) : offsets[-1]] = 1
    found = cask.segment_sort(put([1] * 50003, "int8"), put(offsets, dtype))
    np.testing.assert_array_equal(library.get(found), expected)


@every_width
def test_the_tails_of_selects_that_do_not_wait(library, put, dtype):
    x = put([5, 5, 0, 0, 0], dtype)
    assert lists(library, *cask.compress(x, x, wait=False)) == [[5, 5, 0, 0, 0], 2]
    assert lists(library, *cask.flatnonzero(x, wait=False)) == [[0, 1, -1, -1, -1], 2]
    assert lists(library, *cask.unique_consecutive(x, wait=False)) == [[5, 0, 0, 0, 0], 2]
    assert lists(library, *cask.run_length_encode(x, wait=False)) == [[5, 0, 0, 0, 0], [2, 3, 0, 0, 0], 2]
    assert lists(library, *cask.unique_by_key(x, put([1, 2, 3, 4, 5]), wait=False))[1] == [1, 3, 0, 0, 0]


def test_out_keeps_its_own_items(writable, put):
    x = put([2, 1, 0])
    assert lists(writable, cask.segment_sort(x, put([0, 2]), out=put([9, 9, 9]))) == [[1, 2, 9]]
    assert lists(writable, cask.segment_argsort(x, (put([0]), put([2])), out=put([9, 9, 9]))) == [[1, 0, 9]]
    assert lists(writable, cask.flatnonzero(x, wait=False, out=put([9, 9, 9]))[0]) == [[0, 1, 9]]
    assert lists(writable, *cask.topk(x, 4, out=(put([9] * 4), put([9] * 4)))) == [[2, 1, 0, 9], [0, 1, 2, -1]]
    assert lists(writable, cask.counting_sort(x, 2, out=(put([9] * 3), put([9] * 3)))[0]) == [[2, 1, 9]]
