"""Reductions of a whole array, along an axis, of segments, or by ids.

Segments and ids divide the first axis of `x`. With `gather`, item i is `x[gather[i]]`, and `weights[i]` multiplies it.
With `invariant`, the bits of a float sum depend on its own items alone.
"""

from ._axes import either, reduce
from ._operator import Operator
from ._types import Array, Axes, Segments

__all__ = [
    "argmax",
    "argmin",
    "max",
    "min",
    "scatter_max",
    "scatter_min",
    "scatter_sum",
    "segment_argmax",
    "segment_argmin",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_sum",
    "sum",
]

_SUM = Operator("sum", "Sum", ("x",), rows="SegmentSum")
_MIN = Operator("min", "Min", ("x",), rows="SegmentMin")
_ARGMIN = Operator("argmin", "ArgMin", ("x",), rows="SegmentArgMin", wanted=(False, True))
_MAX = Operator("max", "Max", ("x",), rows="SegmentMax")
_ARGMAX = Operator("argmax", "ArgMax", ("x",), rows="SegmentArgMax", wanted=(False, True))
_SEGMENT_SUM = Operator("segment_sum", "SegmentSum", ("x", "offsets"))
_SEGMENT_MEAN = Operator("segment_mean", "SegmentMean", ("x", "offsets"))
_SEGMENT_MIN = Operator("segment_min", "SegmentMin", ("x", "offsets"))
_SEGMENT_ARGMIN = Operator("segment_argmin", "SegmentArgMin", ("x", "offsets"), wanted=(False, True))
_SEGMENT_MAX = Operator("segment_max", "SegmentMax", ("x", "offsets"))
_SEGMENT_ARGMAX = Operator("segment_argmax", "SegmentArgMax", ("x", "offsets"), wanted=(False, True))
_SCATTER_SUM = Operator("scatter_sum", "ScatterSum", ("x", "ids", "size"))
_SCATTER_MIN = Operator("scatter_min", "ScatterMin", ("x", "ids", "size"))
_SCATTER_MAX = Operator("scatter_max", "ScatterMax", ("x", "ids", "size"))


def sum(
    x: Array,
    axis: Axes = None,
    *,
    dim: Axes = None,
    keepdims: bool = False,
    dtype: object = None,
    invariant: bool = False,
    out: Array | None = None,
) -> Array:
    """Return the sum of `x`, or along `axis`. Integers sum in 64 bits unless `dtype` says otherwise.

    >>> cask.sum(gpu([[1, 2], [3, 4]]), axis=0).tolist()
    [4, 6]
    """
    return reduce(_SUM, (x,), either(axis, dim, None), keepdims, out, dtype, invariant)


def min(x: Array, axis: Axes = None, *, dim: Axes = None, keepdims: bool = False, out: Array | None = None) -> Array:
    """Return the least item of `x`, or along `axis`: NaN if any is, and the type's limit for none.

    >>> cask.min(gpu([[3, 1], [2, 4]]), axis=1).tolist()
    [1, 2]
    """
    return reduce(_MIN, (x,), either(axis, dim, None), keepdims, out)


def argmin(x: Array, axis: Axes = None, *, dim: Axes = None, keepdims: bool = False, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first least item, of `x` or along `axis`; -1 for no items.

    >>> cask.argmin(gpu([3, 1, 1])).tolist()
    1
    """
    return reduce(_ARGMIN, (x,), either(axis, dim, None), keepdims, out)


def max(x: Array, axis: Axes = None, *, dim: Axes = None, keepdims: bool = False, out: Array | None = None) -> Array:
    """Return the greatest item of `x`, or along `axis`: NaN if any is, and the type's limit for none.

    >>> cask.max(gpu([[3, 1], [2, 4]]), axis=1, keepdims=True).tolist()
    [[3], [4]]
    """
    return reduce(_MAX, (x,), either(axis, dim, None), keepdims, out)


def argmax(x: Array, axis: Axes = None, *, dim: Axes = None, keepdims: bool = False, out: Array | None = None) -> Array:
    """Return the index of the first NaN, or else the first greatest item, of `x` or along `axis`; -1 for no items.

    >>> cask.argmax(gpu([[3, 1], [2, 4]]), axis=1).tolist()
    [0, 1]
    """
    return reduce(_ARGMAX, (x,), either(axis, dim, None), keepdims, out)


def segment_sum(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    dtype: object = None,
    invariant: bool = False,
    out: Array | None = None,
) -> Array:
    """Return the sum of each `x[offsets[i]:offsets[i + 1]]`. `offsets` may also be a pair, `(begins, ends)`.

    >>> cask.segment_sum(gpu([1, 2, 3]), gpu([0, 2, 2, 3])).tolist()
    [3, 0, 3]
    """
    return _SEGMENT_SUM((x, offsets), out, dtype=dtype, gather=gather, weights=weights, invariant=invariant)


def segment_mean(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return the mean of each segment, and 0 for an empty one. Integers give float64.

    >>> cask.segment_mean(gpu([1.0, 2.0, 3.0]), gpu([0, 2, 2, 3])).tolist()
    [1.5, 0.0, 3.0]
    """
    return _SEGMENT_MEAN((x, offsets), out, gather=gather, weights=weights)


def segment_min(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return `min` of each segment.

    >>> cask.segment_min(gpu([2, 1, 3]), gpu([0, 2, 3])).tolist()
    [1, 3]
    """
    return _SEGMENT_MIN((x, offsets), out, gather=gather, weights=weights)


def segment_argmin(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return `argmin` of each segment, counted from its start.

    >>> cask.segment_argmin(gpu([2, 1, 3]), gpu([0, 2, 2, 3])).tolist()
    [1, -1, 0]
    """
    return _SEGMENT_ARGMIN((x, offsets), out, gather=gather, weights=weights)


def segment_max(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return `max` of each segment.

    >>> cask.segment_max(gpu([2, 1, 3]), gpu([0, 2, 3]), gather=gpu([2, 0, 1])).tolist()
    [3, 1]
    """
    return _SEGMENT_MAX((x, offsets), out, gather=gather, weights=weights)


def segment_argmax(
    x: Array,
    offsets: Segments[Array],
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return `argmax` of each segment, counted from its start.

    >>> cask.segment_argmax(gpu([2, 1, 3]), gpu([0, 1, 3])).tolist()
    [0, 1]
    """
    return _SEGMENT_ARGMAX((x, offsets), out, gather=gather, weights=weights)


def scatter_sum(
    x: Array,
    ids: Array,
    size: int,
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    dtype: object = None,
    out: Array | None = None,
) -> Array:
    """Return, for each id in [0, size), the sum of the items that have it. Other items are left out. Bits repeat.

    >>> cask.scatter_sum(gpu([1.0, 2.0, 4.0]), gpu([2, 0, 2]), 3).tolist()
    [2.0, 0.0, 5.0]
    """
    return _SCATTER_SUM((x, ids, size), out, dtype=dtype, gather=gather, weights=weights)


def scatter_min(
    x: Array,
    ids: Array,
    size: int,
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return, for each id in [0, size), `min` of the items that have it.

    >>> cask.scatter_min(gpu([1, 2, 4]), gpu([1, 0, 1]), 2).tolist()
    [2, 1]
    """
    return _SCATTER_MIN((x, ids, size), out, gather=gather, weights=weights)


def scatter_max(
    x: Array,
    ids: Array,
    size: int,
    *,
    gather: Array | None = None,
    weights: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Return, for each id in [0, size), `max` of the items that have it.

    >>> cask.scatter_max(gpu([1, 2, 4]), gpu([1, 0, 1]), 2).tolist()
    [2, 4]
    """
    return _SCATTER_MAX((x, ids, size), out, gather=gather, weights=weights)
