"""Selection without sorting, by the rules of the sorts."""

from collections.abc import Sequence
from typing import Any

from ._axes import checked_axes, either, merged, reduce, shape_of, with_ones
from ._frameworks import library_of
from ._operator import Operator, delivered, is_array
from ._types import Array, Axes, Pair, Picked, Segments

__all__ = ["kth", "median", "quantile", "sample", "segment_kth", "segment_quantile"]

_KTH = Operator("kth", "Kth", ("x", "k", "largest"), rows="SegmentKth")
_SEGMENT_KTH = Operator("segment_kth", "SegmentKth", ("x", "offsets", "k", "largest"))
_QUANTILE = Operator("quantile", "Quantiles", ("x", "q", "len(q)"), rows="SegmentQuantiles")
_SEGMENT_QUANTILE = Operator("segment_quantile", "SegmentQuantiles", ("x", "offsets", "q", "len(q)"))
_SAMPLE = Operator("sample", "", ("logits", "seeds", "temperature", "top_k", "top_p", "min_p"), rows="Sample")


def kth(
    x: Array,
    k: int,
    axis: Axes = -1,
    *,
    dim: Axes = None,
    keepdims: bool = False,
    largest: bool = False,
    out: Pair[Array] | None = None,
) -> Picked:
    """Return the item at place `k`, from 0, of each sorted row, and its index.

    A row that is too short gets the index -1. Its value is 0, or in `out` left alone.

    >>> cask.kth(gpu([30, 10, 20]), 1).values.tolist()
    20
    """
    return Picked(*reduce(_KTH, (x, k, largest), either(axis, dim, -1), keepdims, out))


def segment_kth(
    x: Array, offsets: Segments[Array], k: int, *, largest: bool = False, out: Pair[Array] | None = None
) -> Picked:
    """Return `kth` of each segment.

    >>> cask.segment_kth(gpu([30, 10, 20]), gpu([0, 2, 3]), 1).indices.tolist()
    [0, -1]
    """
    return Picked(*_SEGMENT_KTH((x, offsets, k, largest), out))


def fractions(function: str, x: Any, q: Any) -> Any:
    """Return `q` on the GPU. One number needs no copy from the host, so it can be captured."""
    library = library_of(x)
    if is_array(q) and library_of(q) is library:
        return q
    is_one = isinstance(q, int | float) or getattr(q, "ndim", 1) == 0
    numbers = [float(q)] if is_one else [float(each) for each in q]
    if not all(0 <= each <= 1 for each in numbers):
        raise ValueError(f"cask.{function}: q is {q}; it must be from 0 to 1")
    return (
        library.make("full", x, "float64", (), numbers[0]) if is_one else library.make("asarray", x, "float64", numbers)
    )


def _quantiles(operator: Operator, leading: tuple[Any, ...], q: Any, axis: int | None) -> Any:
    """The kernels put the quantiles of a row side by side, and NumPy puts them first."""
    q = fractions(operator.function, leading[0], q)
    flat = q.reshape(-1)
    found = operator((*leading, flat, flat.shape[0]), None, axis)
    return library_of(found).move_axis(found, -1, 0).reshape((*q.shape, *found.shape[:-1]))


def quantile(
    x: Array,
    q: float | Sequence[float] | Array,
    axis: Axes = None,
    *,
    dim: Axes = None,
    keepdims: bool = False,
    out: Array | None = None,
) -> Array:
    """Return NumPy's linear quantiles of `x`, or along `axis`. The axes of `q` come first.

    They are NaN if an item is, if there is none, or where an array `q` is outside [0, 1]. Integers give float64.

    >>> cask.quantile(gpu([4.0, 0.0, 2.0]), [0.25, 1]).tolist()
    [1.0, 4.0]
    """
    shape = shape_of("quantile", "x", x)
    axes = checked_axes("quantile", shape, either(axis, dim, None))
    others = len(shape) - len(axes)
    found = _quantiles(_QUANTILE, (merged(x, axes, others),), q, -1)
    if keepdims:
        found = found.reshape((*found.shape[: found.ndim - others], *with_ones(shape, axes)))
    return delivered("quantile", found, out)


def median(x: Array, axis: Axes = None, *, dim: Axes = None, keepdims: bool = False, out: Array | None = None) -> Array:
    """Return the middle item, or the mean of the two, as NumPy does. PyTorch's is the lower, which `kth` gives.

    >>> cask.median(gpu([4.0, 1.0, 2.0, 9.0])).tolist()
    3.0
    """
    return quantile(x, 0.5, axis, dim=dim, keepdims=keepdims, out=out)


def segment_quantile(
    x: Array, offsets: Segments[Array], q: float | Sequence[float] | Array, *, out: Array | None = None
) -> Array:
    """Return `quantile` of each segment.

    >>> cask.segment_quantile(gpu([4.0, 0.0, 5.0]), gpu([0, 2, 3]), 0.5).tolist()
    [2.0, 5.0]
    """
    shape_of("segment_quantile", "x", x)
    return delivered("segment_quantile", _quantiles(_SEGMENT_QUANTILE, (x, offsets), q, None), out)


def _for_each_row(setting: Any, logits: Any) -> Any:
    """A tracer turns a number into an array with no axes."""
    rows = shape_of("sample", "logits", logits)[:-1]
    return library_of(setting).namespace(setting).broadcast_to(setting, rows) if setting.ndim == 0 else setting


def sample(
    logits: Array,
    seeds: Array,
    *,
    temperature: float | Array = 1.0,
    top_k: int | Array = 0,
    top_p: float | Array = 1.0,
    min_p: float | Array = 0.0,
    out: Array | None = None,
) -> Array:
    """Return one index drawn from the softmax of each row: -1 for a row with a NaN, or with only -inf.

    `seeds` has an integer for each row, and each setting is a number or such an array. A seed always gives its row the
    same draw. The settings apply in the order of the arguments; a `top_k` of 0 keeps all, and a `temperature` of 0
    takes the greatest.

    >>> cask.sample(gpu([[0.0, 9.0, 1.0], [9.0, 0.0, 1.0]]), gpu([11, 12]), top_p=0.9).tolist()
    [1, 0]
    """
    settings = [_for_each_row(each, logits) if is_array(each) else each for each in (temperature, top_k, top_p, min_p)]
    return _SAMPLE((logits, seeds, *settings), out, -1)
