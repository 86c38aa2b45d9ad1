"""Sorts. All are stable, descending too; -0 equals +0; and NaN is larger than any number."""

from ._axes import along, either
from ._operator import Operator
from ._types import Array, Pair, Pairs, Picked, Segments

__all__ = [
    "argsort",
    "segment_argsort",
    "segment_sort",
    "segment_sort_pairs",
    "segment_topk",
    "sort",
    "sort_pairs",
    "topk",
]

_SORT = Operator("sort", "RadixSort", ("x", "descending"), rows="SegmentSort")
_ARGSORT = Operator("argsort", "ArgSort", ("x", "descending"), rows="SegmentArgSort")
_SORT_PAIRS = Operator("sort_pairs", "RadixSortPairs", ("keys", "values", "descending"), rows="SegmentSortPairs")
_SEGMENT_SORT = Operator("segment_sort", "SegmentSort", ("x", "offsets", "descending"))
_SEGMENT_ARGSORT = Operator("segment_argsort", "SegmentArgSort", ("x", "offsets", "descending"))
_SEGMENT_SORT_PAIRS = Operator("segment_sort_pairs", "SegmentSortPairs", ("keys", "values", "offsets", "descending"))
_TOPK = Operator("topk", "TopK", ("x", "k", "largest"), rows="SegmentTopK")
_SEGMENT_TOPK = Operator("segment_topk", "SegmentTopK", ("x", "offsets", "k", "largest"))
_UNSORTED_TOPK = Operator("topk", "TopK", _TOPK.names, rows="SegmentTopK", any_order=True, variant="_unsorted")
_UNSORTED_SEGMENT_TOPK = Operator(
    "segment_topk", "SegmentTopK", _SEGMENT_TOPK.names, any_order=True, variant="_unsorted"
)


def sort(
    x: Array, axis: int | None = -1, *, dim: int | None = None, descending: bool = False, out: Array | None = None
) -> Array:
    """Return each row of `x` sorted, or with `axis=None` all of it. `out` may be `x`.

    >>> cask.sort(gpu([3, 1, 2]), descending=True).tolist()
    [3, 2, 1]
    """
    return along(_SORT, (x, descending), either(axis, dim, -1), out)


def argsort(
    x: Array, axis: int | None = -1, *, dim: int | None = None, descending: bool = False, out: Array | None = None
) -> Array:
    """Return the indices that `sort` would take the items from.

    >>> cask.argsort(gpu([3, 1, 1])).tolist()
    [1, 2, 0]
    """
    return along(_ARGSORT, (x, descending), either(axis, dim, -1), out)


def sort_pairs(
    keys: Array,
    values: Array,
    axis: int | None = -1,
    *,
    dim: int | None = None,
    descending: bool = False,
    out: Pair[Array] | None = None,
) -> Pairs:
    """Return the keys as `sort` would, and the values moved with them.

    >>> cask.sort_pairs(gpu([3, 1, 2]), gpu([30, 10, 20])).values.tolist()
    [10, 20, 30]
    """
    return Pairs(*along(_SORT_PAIRS, (keys, values, descending), either(axis, dim, -1), out))


def segment_sort(x: Array, offsets: Segments[Array], *, descending: bool = False, out: Array | None = None) -> Array:
    """Return `x` with each segment sorted. Places outside every segment are 0, or in `out` left alone.

    >>> cask.segment_sort(gpu([3, 2, 1, 0]), gpu([0, 2, 4])).tolist()
    [2, 3, 0, 1]
    """
    return _SEGMENT_SORT((x, offsets, descending), out)


def segment_argsort(x: Array, offsets: Segments[Array], *, descending: bool = False, out: Array | None = None) -> Array:
    """Return the indices that `segment_sort` would take the items from, counted from each segment's start.

    Places outside every segment are -1, or in `out` left alone.

    >>> cask.segment_argsort(gpu([3, 2, 0, 1]), gpu([0, 2, 4])).tolist()
    [1, 0, 0, 1]
    """
    return _SEGMENT_ARGSORT((x, offsets, descending), out)


def segment_sort_pairs(
    keys: Array, values: Array, offsets: Segments[Array], *, descending: bool = False, out: Pair[Array] | None = None
) -> Pairs:
    """Return the keys as `segment_sort` would, and the values moved with them.

    >>> cask.segment_sort_pairs(gpu([3, 2, 1]), gpu([30, 20, 10]), gpu([0, 2, 3])).values.tolist()
    [20, 30, 10]
    """
    return Pairs(*_SEGMENT_SORT_PAIRS((keys, values, offsets, descending), out))


def topk(
    x: Array,
    k: int,
    axis: int | None = -1,
    *,
    dim: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    out: Pair[Array] | None = None,
) -> Picked:
    """Return the `k` largest items of each row, and their indices.

    Unless `sorted`, their order is any, and need not repeat.
    Slots past a row's length get the index -1. Their values are 0, or in `out` left alone.

    >>> cask.topk(gpu([1, 5, 3]), 2).indices.tolist()
    [1, 2]
    """
    return Picked(*along(_TOPK if sorted else _UNSORTED_TOPK, (x, k, largest), either(axis, dim, -1), out))


def segment_topk(
    x: Array,
    offsets: Segments[Array],
    k: int,
    *,
    largest: bool = True,
    sorted: bool = True,
    out: Pair[Array] | None = None,
) -> Picked:
    """Return `topk` of each segment, as one row for each.

    >>> cask.segment_topk(gpu([1, 5, 3]), gpu([0, 2, 3]), 2).indices.tolist()
    [[1, 0], [0, -1]]
    """
    return Picked(*(_SEGMENT_TOPK if sorted else _UNSORTED_SEGMENT_TOPK)((x, offsets, k, largest), out))
