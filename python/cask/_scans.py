"""Running sums. Integers sum in 64 bits unless `dtype` says otherwise."""

from ._core import Call, Operation
from ._types import Array, Segments

_SUMS = (Operation.INCLUSIVE_SUM, Operation.EXCLUSIVE_SUM)


def cumsum(
    x: Array, axis: int | None = None, *, exclusive: bool = False, dtype: object = None, out: Array | None = None
) -> Array:
    """Return the running sums of the flattened `x`, or with `axis=-1` of each row. `exclusive` ones start from 0."""
    call = Call("cumsum", "x", x)
    call.along(axis)
    result = call.sums(out, (call.size,) if axis is None else call.shape, dtype)
    call.run(_SUMS[bool(exclusive)])
    return result


def offsets(counts: Array, *, dtype: object = None, out: Array | None = None) -> Array:
    """Turn n lengths into the n + 1 offsets that the segment calls take."""
    call = Call("offsets", "counts", counts)
    result = call.sums(out, (call.size + 1,), dtype)
    call.run(Operation.OFFSETS)
    return result


def cumsum_by_key(
    keys: Array, x: Array, *, exclusive: bool = False, dtype: object = None, out: Array | None = None
) -> Array:
    """Return running sums of the flattened `x` that start afresh at each key that differs from the one before it."""
    call = Call("cumsum_by_key", "x", x)
    call.second("keys", keys)
    result = call.sums(out, (call.size,), dtype)
    call.run(Operation.EXCLUSIVE_SUM_BY_KEY if exclusive else Operation.INCLUSIVE_SUM_BY_KEY)
    return result


def segment_cumsum(
    x: Array, offsets: Segments[Array], *, exclusive: bool = False, dtype: object = None, out: Array | None = None
) -> Array:
    """Return the running sums of each segment. Places outside every segment are not written."""
    call = Call("segment_cumsum", "x", x)
    call.segments(offsets)
    result = call.sums(out, call.shape, dtype)
    call.run(_SUMS[bool(exclusive)])
    return result
