"""Running sums, products and extremes. Integers sum and multiply in 64 bits unless `dtype` says otherwise."""

from typing import Any

from ._axes import along, either, shape_of
from ._operator import Operator
from ._types import Array, Segments

__all__ = ["cummax", "cummin", "cumprod", "cumsum", "cumsum_by_key", "offsets", "segment_cumsum"]

_INCLUSIVE = Operator("cumsum", "InclusiveSum", ("x",), rows="SegmentInclusiveSum")
_EXCLUSIVE = Operator("cumsum", "ExclusiveSum", ("x",), rows="SegmentExclusiveSum", variant="_exclusive")
_OFFSETS = Operator("offsets", "Offsets", ("counts",))
_INCLUSIVE_BY_KEY = Operator("cumsum_by_key", "InclusiveSumByKey", ("keys", "x"))
_EXCLUSIVE_BY_KEY = Operator("cumsum_by_key", "ExclusiveSumByKey", ("keys", "x"), variant="_exclusive")
_SEGMENT_INCLUSIVE = Operator("segment_cumsum", "SegmentInclusiveSum", ("x", "offsets"))
_SEGMENT_EXCLUSIVE = Operator("segment_cumsum", "SegmentExclusiveSum", ("x", "offsets"), variant="_exclusive")
_CUMMIN = Operator("cummin", "", ("x", "largest"), rows="RunningExtreme")
_CUMMAX = Operator("cummax", "", ("x", "largest"), rows="RunningExtreme")
_CUMPROD = Operator("cumprod", "", ("x",), rows="RunningProduct")


def cumsum(
    x: Array,
    axis: int | None = None,
    *,
    dim: int | None = None,
    exclusive: bool = False,
    dtype: object = None,
    invariant: bool = False,
    out: Array | None = None,
) -> Array:
    """Return the running sums of the flattened `x`, or along `axis`. `exclusive` ones start from 0.

    >>> cask.cumsum(gpu([1, 2, 3]), exclusive=True).tolist()
    [0, 1, 3]
    """
    return along(_EXCLUSIVE if exclusive else _INCLUSIVE, (x,), either(axis, dim, None), out, dtype, invariant)


def _scan_rows(
    operator: Operator, x: Any, rest: tuple[bool, ...], axis: int | None, out: Any, dtype: object = None
) -> Any:
    shape_of(operator.function, "x", x)
    return along(operator, (x.reshape(-1) if axis is None else x, *rest), -1 if axis is None else axis, out, dtype)


def cumprod(
    x: Array, axis: int | None = None, *, dim: int | None = None, dtype: object = None, out: Array | None = None
) -> Array:
    """Return the running products of the flattened `x`, or along `axis`.

    >>> cask.cumprod(gpu([2, 3, 4])).tolist()
    [2, 6, 24]
    """
    return _scan_rows(_CUMPROD, x, (), either(axis, dim, None), out, dtype)


def cummin(x: Array, axis: int | None = None, *, dim: int | None = None, out: Array | None = None) -> Array:
    """Return the least item so far, of the flattened `x` or along `axis`: NaN from the first NaN on.

    >>> cask.cummin(gpu([2, 3, 1])).tolist()
    [2, 2, 1]
    """
    return _scan_rows(_CUMMIN, x, (False,), either(axis, dim, None), out)


def cummax(x: Array, axis: int | None = None, *, dim: int | None = None, out: Array | None = None) -> Array:
    """Return the greatest item so far, of the flattened `x` or along `axis`: NaN from the first NaN on.

    >>> cask.cummax(gpu([2, 1, 3])).tolist()
    [2, 2, 3]
    """
    return _scan_rows(_CUMMAX, x, (True,), either(axis, dim, None), out)


def offsets(counts: Array, *, dtype: object = None, out: Array | None = None) -> Array:
    """Turn n lengths into the n + 1 offsets that the segment calls take.

    >>> cask.offsets(gpu([2, 0, 1])).tolist()
    [0, 2, 2, 3]
    """
    return _OFFSETS((counts,), out, dtype=dtype)


def cumsum_by_key(
    keys: Array, x: Array, *, exclusive: bool = False, dtype: object = None, out: Array | None = None
) -> Array:
    """Return running sums of the flattened `x` that start afresh at each key that differs from the one before it.

    >>> cask.cumsum_by_key(gpu([7, 7, 8]), gpu([1, 2, 4])).tolist()
    [1, 3, 4]
    """
    return (_EXCLUSIVE_BY_KEY if exclusive else _INCLUSIVE_BY_KEY)((keys, x), out, dtype=dtype)


def segment_cumsum(
    x: Array,
    offsets: Segments[Array],
    *,
    exclusive: bool = False,
    gather: Array | None = None,
    weights: Array | None = None,
    dtype: object = None,
    invariant: bool = False,
    out: Array | None = None,
) -> Array:
    """Return the running sums of each segment. Places outside every segment are 0, or in `out` left alone.

    >>> cask.segment_cumsum(gpu([1, 2, 4]), gpu([0, 2, 3])).tolist()
    [1, 3, 4]
    """
    return (_SEGMENT_EXCLUSIVE if exclusive else _SEGMENT_INCLUSIVE)(
        (x, offsets), out, dtype=dtype, gather=gather, weights=weights, invariant=invariant
    )
