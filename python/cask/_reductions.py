"""Reductions, of a whole array, of rows, or of segments."""

from ._core import Call, Operation
from ._types import Array, Segments

_SUM = Operation.SUM  # a name is quicker to look up than an enum's member


def _extreme(call: "Call[Array]", operation: Operation, shape: tuple[int, ...], out: Array | None) -> Array:
    result = call.output("out", out, shape, call.dtype)
    call.run(operation)
    return result


def _arg_extreme(call: "Call[Array]", operation: Operation, shape: tuple[int, ...], out: Array | None) -> Array:
    result = call.second_output("out", out, shape, "integers")
    call.run(operation)
    return result


def sum(x: Array, axis: int | None = None, *, dtype: object = None, out: Array | None = None) -> Array:
    """Return the sum of `x`, or with `axis=-1` of each row. Integers sum in 64 bits unless `dtype` says otherwise."""
    call = Call("sum", "x", x)
    result = call.sums(out, call.along(axis), dtype)
    call.run(_SUM)
    return result


def min(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the least item of `x`, or with `axis=-1` of each row: NaN if any is, and the type's limit for none."""
    call = Call("min", "x", x)
    return _extreme(call, Operation.MIN, call.along(axis), out)


def argmin(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first least item, of `x` or of each row; -1 for no items."""
    call = Call("argmin", "x", x)
    return _arg_extreme(call, Operation.ARG_MIN, call.along(axis), out)


def max(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the greatest item of `x`, or with `axis=-1` of each row: NaN if any is, and the type's limit for none."""
    call = Call("max", "x", x)
    return _extreme(call, Operation.MAX, call.along(axis), out)


def argmax(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first greatest item, of `x` or of each row; -1 for no items."""
    call = Call("argmax", "x", x)
    return _arg_extreme(call, Operation.ARG_MAX, call.along(axis), out)


def segment_sum(x: Array, offsets: Segments[Array], *, dtype: object = None, out: Array | None = None) -> Array:
    """Return the sum of each `x[offsets[i]:offsets[i + 1]]`. `offsets` may also be a pair, `(begins, ends)`."""
    call = Call("segment_sum", "x", x)
    result = call.sums(out, (call.segments(offsets),), dtype)
    call.run(_SUM)
    return result


def segment_min(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `min` of each segment."""
    call = Call("segment_min", "x", x)
    return _extreme(call, Operation.MIN, (call.segments(offsets),), out)


def segment_argmin(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `argmin` of each segment, counted from its start."""
    call = Call("segment_argmin", "x", x)
    return _arg_extreme(call, Operation.ARG_MIN, (call.segments(offsets),), out)


def segment_max(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `max` of each segment."""
    call = Call("segment_max", "x", x)
    return _extreme(call, Operation.MAX, (call.segments(offsets),), out)


def segment_argmax(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `argmax` of each segment, counted from its start."""
    call = Call("segment_argmax", "x", x)
    return _arg_extreme(call, Operation.ARG_MAX, (call.segments(offsets),), out)
