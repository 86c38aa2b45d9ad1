"""Reductions, of a whole array, of rows, or of segments."""

from ._core import Operation, reduce, reduce_segments
from ._types import Array, Segments

# A name is quicker to look up than an enum's member.
_SUM, _MIN, _MAX = Operation.SUM, Operation.MIN, Operation.MAX
_ARG_MIN, _ARG_MAX = Operation.ARG_MIN, Operation.ARG_MAX


def sum(x: Array, axis: int | None = None, *, dtype: object = None, out: Array | None = None) -> Array:
    """Return the sum of `x`, or with `axis=-1` of each row. Integers sum in 64 bits unless `dtype` says otherwise."""
    return reduce("sum", _SUM, x, axis, dtype, out)


def min(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the least item of `x`, or with `axis=-1` of each row: NaN if any is, and the type's limit for none."""
    return reduce("min", _MIN, x, axis, None, out)


def argmin(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first least item, of `x` or of each row; -1 for no items."""
    return reduce("argmin", _ARG_MIN, x, axis, None, out)


def max(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the greatest item of `x`, or with `axis=-1` of each row: NaN if any is, and the type's limit for none."""
    return reduce("max", _MAX, x, axis, None, out)


def argmax(x: Array, axis: int | None = None, *, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first greatest item, of `x` or of each row; -1 for no items."""
    return reduce("argmax", _ARG_MAX, x, axis, None, out)


def segment_sum(x: Array, offsets: Segments[Array], *, dtype: object = None, out: Array | None = None) -> Array:
    """Return the sum of each `x[offsets[i]:offsets[i + 1]]`. `offsets` may also be a pair, `(begins, ends)`."""
    return reduce_segments("segment_sum", _SUM, x, offsets, dtype, out)


def segment_min(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `min` of each segment."""
    return reduce_segments("segment_min", _MIN, x, offsets, None, out)


def segment_argmin(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `argmin` of each segment, counted from its start."""
    return reduce_segments("segment_argmin", _ARG_MIN, x, offsets, None, out)


def segment_max(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `max` of each segment."""
    return reduce_segments("segment_max", _MAX, x, offsets, None, out)


def segment_argmax(x: Array, offsets: Segments[Array], *, out: Array | None = None) -> Array:
    """Return `argmax` of each segment, counted from its start."""
    return reduce_segments("segment_argmax", _ARG_MAX, x, offsets, None, out)
