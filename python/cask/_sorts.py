"""Sorts. All are stable, descending too; -0 equals +0; and NaN is larger than any number."""

from ._core import Call, Operation
from ._types import Array, Pair, Segments, at_least, two


def _shape_along(call: "Call[Array]", axis: int | None) -> tuple[int, ...]:
    call.along(axis)
    return (call.size,) if axis is None else call.shape


def _shape_in_segments(call: "Call[Array]", offsets: Segments[Array]) -> tuple[int, ...]:
    call.segments(offsets)
    return call.shape


def _top(call: "Call[Array]", leading: tuple[int, ...], k: int, largest: bool, out: Pair[Array] | None) -> Pair[Array]:
    k = at_least(0, "k", k)
    results = two(call, out, (*leading, k), "integers")
    call.run(Operation.TOP_K, k, bool(largest))
    return results


def sort(x: Array, axis: int | None = -1, *, descending: bool = False, out: Array | None = None) -> Array:
    """Return each row of `x` sorted, or with `axis=None` all of it. `out` may be `x`."""
    call = Call("sort", "x", x)
    result = call.output("out", out, _shape_along(call, axis), call.dtype)
    call.run(Operation.SORT, 0, bool(descending))
    return result


def argsort(x: Array, axis: int | None = -1, *, descending: bool = False, out: Array | None = None) -> Array:
    """Return the indices that `sort` would take the items from."""
    call = Call("argsort", "x", x)
    result = call.second_output("out", out, _shape_along(call, axis), "integers")
    call.run(Operation.ARG_SORT, 0, bool(descending))
    return result


def sort_pairs(
    keys: Array, values: Array, axis: int | None = -1, *, descending: bool = False, out: Pair[Array] | None = None
) -> Pair[Array]:
    """Return the keys as `sort` would, and the values moved with them."""
    call = Call("sort_pairs", "keys", keys)
    results = two(call, out, _shape_along(call, axis), call.second("values", values))
    call.run(Operation.SORT_PAIRS, 0, bool(descending))
    return results


def segment_sort(x: Array, offsets: Segments[Array], *, descending: bool = False, out: Array | None = None) -> Array:
    """Return `x` with each segment sorted. Places outside every segment are not written."""
    call = Call("segment_sort", "x", x)
    result = call.output("out", out, _shape_in_segments(call, offsets), call.dtype)
    call.run(Operation.SORT, 0, bool(descending))
    return result


def segment_argsort(x: Array, offsets: Segments[Array], *, descending: bool = False, out: Array | None = None) -> Array:
    """Return the indices that `segment_sort` would take the items from, counted from each segment's start."""
    call = Call("segment_argsort", "x", x)
    result = call.second_output("out", out, _shape_in_segments(call, offsets), "integers")
    call.run(Operation.ARG_SORT, 0, bool(descending))
    return result


def segment_sort_pairs(
    keys: Array, values: Array, offsets: Segments[Array], *, descending: bool = False, out: Pair[Array] | None = None
) -> Pair[Array]:
    """Return the keys as `segment_sort` would, and the values moved with them."""
    call = Call("segment_sort_pairs", "keys", keys)
    results = two(call, out, _shape_in_segments(call, offsets), call.second("values", values))
    call.run(Operation.SORT_PAIRS, 0, bool(descending))
    return results


def topk(
    x: Array, k: int, axis: int | None = -1, *, largest: bool = True, out: Pair[Array] | None = None
) -> Pair[Array]:
    """Return the `k` largest items of each row, in order, and their indices. Slots past its length get index -1."""
    call = Call("topk", "x", x)
    return _top(call, call.along(axis), k, largest, out)


def segment_topk(
    x: Array, offsets: Segments[Array], k: int, *, largest: bool = True, out: Pair[Array] | None = None
) -> Pair[Array]:
    """Return `topk` of each segment, as one row for each."""
    call = Call("segment_topk", "x", x)
    return _top(call, (call.segments(offsets),), k, largest, out)
