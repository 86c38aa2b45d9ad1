"""Calls on sorted arrays of one dimension, by the rules of the sorts. Two arrays of keys must have one dtype."""

from typing import Any, Literal, overload

from ._axes import shape_of
from ._frameworks import library_of
from ._operator import Operator
from ._selects import select
from ._sorts import sort
from ._types import Array, Counted, Pair, Pairs

__all__ = [
    "bucket_offsets",
    "contains",
    "isin",
    "merge",
    "merge_pairs",
    "searchsorted",
    "set_difference",
    "set_intersection",
    "set_union",
]

_SEARCHSORTED = {
    "left": Operator("searchsorted", "LowerBound", ("sorted", "needles", "descending")),
    "right": Operator("searchsorted", "UpperBound", ("sorted", "needles", "descending"), variant="_right"),
}
_CONTAINS = Operator("contains", "Contains", ("sorted", "needles", "descending"))
_BUCKET_OFFSETS = Operator("bucket_offsets", "BucketOffsets", ("sorted_keys", "num_buckets"))
_MERGE = Operator("merge", "Merge", ("a", "b", "descending"))
_MERGE_PAIRS = Operator("merge_pairs", "MergePairs", ("keys_a", "values_a", "keys_b", "values_b", "descending"))
_SET_UNION = Operator("set_union", "SetUnion", ("a", "b", "descending"))
_SET_INTERSECTION = Operator("set_intersection", "SetIntersection", ("a", "b", "descending"))
_SET_DIFFERENCE = Operator("set_difference", "SetDifference", ("a", "b", "descending"))


def searchsorted(
    sorted: Array,
    needles: Array,
    side: Literal["left", "right"] = "left",
    *,
    descending: bool = False,
    out: Array | None = None,
) -> Array:
    """Return the place in `sorted` for each needle: before the items equal to it, or with "right" after them.

    >>> cask.searchsorted(gpu([1, 3, 3]), gpu([3, 0]), "right").tolist()
    [3, 0]
    """
    if side not in ("left", "right"):
        raise ValueError(f'cask.searchsorted: side is {side!r}; it must be "left" or "right"')
    return _SEARCHSORTED[side]((sorted, needles, descending), out)


def contains(sorted: Array, needles: Array, *, descending: bool = False, out: Array | None = None) -> Array:
    """Return whether `sorted` has each needle. A NaN finds a NaN.

    >>> cask.contains(gpu([1, 3]), gpu([3, 2])).tolist()
    [True, False]
    """
    return _CONTAINS((sorted, needles, descending), out)


def isin(x: Array, others: Array, *, invert: bool = False) -> Array:
    """Return whether each item of `x` equals any of `others`, which may have any order and dtype. NaN equals nothing.

    >>> cask.isin(gpu([3, 2]), gpu([9, 3])).tolist()
    [True, False]
    """
    shape_of("isin", "x", x), shape_of("isin", "others", others)
    library = library_of(x)
    needles, items = library.detach(x), library.detach(others)
    own, theirs = library.name_of(needles.dtype), library.name_of(items.dtype)
    may_match = None
    if "float" in own + theirs:
        common = own if own == theirs and "float8" not in own else "float64"
        needles, items = library.cast(needles, common), library.cast(items, common)
        may_match = needles == needles
    elif own != theirs:  # no type holds all integers, so find those that survive the change
        before, needles = needles, library.cast(needles, theirs)
        signs = [library.cast(each, "float32") < 0 for each in (before, needles)]
        may_match = (library.cast(needles, own) == before) & (signs[0] == signs[1])
    found = contains(sort(items, None), needles)
    if may_match is not None:
        found = found & may_match
    return ~found if invert else found


def bucket_offsets(sorted_keys: Array, num_buckets: int, *, out: Array | None = None) -> Array:
    """Return where each integer from 0 through `num_buckets` begins among rising keys.

    >>> cask.bucket_offsets(gpu([0, 0, 2]), 3).tolist()
    [0, 2, 2, 3]
    """
    return _BUCKET_OFFSETS((sorted_keys, num_buckets), out)


def merge(a: Array, b: Array, *, descending: bool = False, out: Array | None = None) -> Array:
    """Return all items of both in order, with those of `a` first among equals.

    >>> cask.merge(gpu([1, 4]), gpu([2, 3])).tolist()
    [1, 2, 3, 4]
    """
    return _MERGE((a, b, descending), out)


def merge_pairs(
    keys_a: Array,
    values_a: Array,
    keys_b: Array,
    values_b: Array,
    *,
    descending: bool = False,
    out: Pair[Array] | None = None,
) -> Pairs:
    """Return the keys as `merge` would, and the values moved with them.

    >>> cask.merge_pairs(gpu([1, 4]), gpu([10, 40]), gpu([2]), gpu([20])).values.tolist()
    [10, 20, 40]
    """
    return Pairs(*_MERGE_PAIRS((keys_a, values_a, keys_b, values_b, descending), out))


@overload
def set_union(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[True] = True, out: Array | None = None
) -> Array: ...
@overload
def set_union(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[False], out: Array | None = None
) -> Counted: ...
def set_union(a: Array, b: Array, *, descending: bool = False, wait: bool = True, out: Array | None = None) -> Any:
    """Return the items of `a`, and those that `b` has more of, in order. `wait` is as in `compress`.

    >>> cask.set_union(gpu([1, 2]), gpu([2, 3])).tolist()
    [1, 2, 3]
    """
    return select(_SET_UNION, (a, b, descending), wait, out)


@overload
def set_intersection(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[True] = True, out: Array | None = None
) -> Array: ...
@overload
def set_intersection(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[False], out: Array | None = None
) -> Counted: ...
def set_intersection(
    a: Array, b: Array, *, descending: bool = False, wait: bool = True, out: Array | None = None
) -> Any:
    """Return the items of `a` that have a partner in `b`, in order. `wait` is as in `compress`.

    >>> cask.set_intersection(gpu([1, 2]), gpu([2, 3])).tolist()
    [2]
    """
    return select(_SET_INTERSECTION, (a, b, descending), wait, out)


@overload
def set_difference(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[True] = True, out: Array | None = None
) -> Array: ...
@overload
def set_difference(
    a: Array, b: Array, *, descending: bool = False, wait: Literal[False], out: Array | None = None
) -> Counted: ...
def set_difference(a: Array, b: Array, *, descending: bool = False, wait: bool = True, out: Array | None = None) -> Any:
    """Return the items of `a` that have no partner in `b`, in order. `wait` is as in `compress`.

    >>> cask.set_difference(gpu([1, 2]), gpu([2, 3])).tolist()
    [1]
    """
    return select(_SET_DIFFERENCE, (a, b, descending), wait, out)
