"""Searches, merges and expansions against NumPy."""

from collections import Counter

import numpy as np
import pytest
from test_results import OFFSETS, every_dtype, numbers, same

import cask


@every_dtype
@pytest.mark.parametrize("n", [0, 3001])
def test_searches(library, dtype, n):
    table, needles = np.sort(numbers(dtype, n)), numbers(dtype, 4, 33)
    table = table[table != needles[0, 0]]
    for side in ("left", "right"):
        found = cask.searchsorted(library.put(table), library.put(needles), side)
        same(library, found, np.searchsorted(table, needles, side))
    found = cask.searchsorted(library.put(table[::-1].copy()), library.put(needles), descending=True)
    same(library, found, len(table) - np.searchsorted(table, needles, "right"))
    same(library, cask.contains(library.put(table), library.put(needles)), np.isin(needles, table))


@every_dtype
@pytest.mark.parametrize("n_a, n_b", [(3001, 2900), (0, 5), (5, 0)])
def test_merges_and_sets(library, dtype, n_a, n_b):
    a, b = np.sort(numbers(dtype, n_a)), np.sort(numbers(dtype, n_b))
    both, values = np.r_[a, b], np.arange(n_a + n_b, dtype=np.float32)
    x, y = library.put(a), library.put(b)
    same(library, cask.merge(x, y), np.sort(both))
    moved = cask.merge_pairs(x, library.put(values[:n_a]), y, library.put(values[n_a:]))[1]
    same(library, moved, values[np.argsort(both, kind="stable")])
    in_a, in_b = Counter(a.tolist()), Counter(b.tolist())
    for call, kept in [
        (cask.set_union, in_a | in_b),
        (cask.set_intersection, in_a & in_b),
        (cask.set_difference, in_a - in_b),
    ]:
        same(library, call(x, y), np.array(sorted(kept.elements()), dtype))


def test_a_union_that_does_not_wait_has_room_for_both(library):
    items, count = cask.set_union(library.put(np.array([1, 3])), library.put(np.array([3, 4])), wait=False)
    same(library, items, [1, 3, 4, 0])
    same(library, count, 3)


def test_offsets_to_ids_and_back(library):
    lengths, values = np.diff(OFFSETS), np.arange(6, dtype=np.float16)
    ids = cask.segment_ids(library.put(OFFSETS), 3001)
    same(library, ids, np.repeat(np.arange(6), lengths))
    same(library, cask.bucket_offsets(ids, 6), OFFSETS.astype(np.int64))
    same(library, cask.segment_fill(library.put(values), library.put(OFFSETS), 3001), np.repeat(values, lengths))


def test_an_expansion_has_the_size_that_was_asked(library):
    offsets = library.put(np.array([1, 3, 5]))
    same(library, cask.segment_ids(offsets, 6), [-1, 0, 0, 1, 1, -1])
    same(library, cask.segment_ids(offsets, 4), [-1, 0, 0, 1])
    same(library, cask.segment_ids(offsets, 0), np.zeros(0, np.int64))
    ranges = (library.put(np.array([3, 0])), library.put(np.array([9, 1])))
    same(library, cask.segment_ids(ranges, 5), [1, -1, -1, 0, 0])
    same(library, cask.segment_fill(library.put(np.array([7, 8])), ranges, 5), [8, 0, 0, 7, 7])


@every_dtype
@pytest.mark.parametrize("edges", [np.array([-1, 0, 0.5, 1], np.float32), np.array([-(2**62), 0, 1, 2**62])])
def test_histogram_by_edges(library, dtype, edges):
    x = numbers(dtype, 3001)
    expected = np.histogram(x.astype(np.float64), edges)[0]
    same(library, cask.histogram_by_edges(library.put(x), library.put(edges)), expected)


@pytest.mark.parametrize(
    "call, error, message",
    [
        (
            lambda x, f: cask.searchsorted(x, f),
            TypeError,
            "needles has dtype float64; it must hold int64, as sorted does",
        ),
        (lambda x, f: cask.searchsorted(x.reshape(2, 2), x), ValueError, "sorted must have one dimension"),
        (lambda x, f: cask.searchsorted(x, x, "middle"), ValueError, "side is 'middle'"),
        (lambda x, f: cask.merge(x, x.reshape(2, 2)), ValueError, "b must have one dimension"),
        (lambda x, f: cask.merge_pairs(x, x, x, f), TypeError, "values_b has dtype float64"),
        (lambda x, f: cask.merge_pairs(x, x, x, x[:3]), ValueError, "values_b has shape .3,., but keys_b has"),
        (lambda x, f: cask.segment_fill(f, x, 3), ValueError, "values has shape"),
        (lambda x, f: cask.segment_ids(x, -1), ValueError, "size is -1"),
        (lambda x, f: cask.segment_ids(f, 1), TypeError, "offsets has dtype float64"),
        (lambda x, f: cask.histogram_by_edges(x, [0, 1]), TypeError, "edges is a list"),
        (lambda x, f: cask.histogram_by_edges(x, f[:1]), ValueError, "- 1 is 0"),
    ],
)
def test_bad_arguments(library, call, error, message):
    with pytest.raises(error, match=message):
        call(library.put(np.arange(4)), library.put(np.arange(4.0)))
