"""Calls that put items into numbered bins. Given their number or range, none has to wait for the data."""

import math
from typing import Any

from . import _reductions
from ._axes import shape_of
from ._operator import Operator, delivered
from ._types import Array, Grouped, Pair

__all__ = ["bincount", "counting_sort", "histogram", "histogram_by_edges"]

_BINCOUNT = Operator("bincount", "Bincount", ("x", "length"))
_HISTOGRAM = Operator("histogram", "Histogram", ("x", "bins", "range[0]", "range[1]"))
_HISTOGRAM_BY_EDGES = Operator("histogram_by_edges", "HistogramByEdges", ("x", "len(edges) - 1", "edges"))
_COUNTING_SORT = Operator("counting_sort", "CountingSort", ("keys", "num_buckets"))


def _bincount(x: Any, length: int | None, weights: Any, out: Any) -> Any:
    if length is None:
        length = max(_reductions.max(x).item() + 1, 0) if math.prod(shape_of("bincount", "x", x)) else 0
        if length == 0 and weights is None:
            return delivered("bincount", _BINCOUNT((x, 1))[:0], out)
    if weights is None:
        return _BINCOUNT((x, length), out)
    if shape_of("bincount", "weights", weights) != shape_of("bincount", "x", x):
        raise ValueError(f"cask.bincount: weights has shape {tuple(weights.shape)}, but x has {tuple(x.shape)}")
    return _reductions.scatter_sum(weights.reshape(-1), x.reshape(-1), length, out=out)


def bincount(x: Array, length: int | None = None, *, weights: Array | None = None, out: Array | None = None) -> Array:
    """Return how often each integer in [0, length) occurs, or the sum of its `weights`. Other items are left out.

    Without `length` it waits for the GPU, to learn the greatest item.

    >>> cask.bincount(gpu([2, 0, 2]), 4).tolist()
    [1, 0, 2, 0]
    """
    return _bincount(x, length, weights, out)


def _range_of(x: Any) -> tuple[float, float]:
    if math.prod(shape_of("histogram", "x", x)) == 0:
        return 0, 1
    least, greatest = _reductions.min(x).item() + 0, _reductions.max(x).item() + 0  # a bool becomes a number
    if not math.isfinite(least) or not math.isfinite(greatest):
        raise ValueError(f"cask.histogram: x runs from {least} to {greatest}; pass a finite range")
    margin = 0 if least < greatest else max(0.5, math.ulp(least))
    return least - margin, greatest + margin


def histogram(x: Array, bins: int = 10, range: tuple[float, float] | None = None, *, out: Array | None = None) -> Array:
    """Return the counts in even bins over `range`, of which the last includes its end. Other items are left out.

    Without `range` it waits for the GPU, to learn the least and the greatest item.

    >>> cask.histogram(gpu([0.0, 0.2, 1.0]), 2, (0, 1)).tolist()
    [2, 1]
    """
    if range is None:
        range = _range_of(x)
    if not isinstance(range, tuple | list) or len(range) != 2 or not range[0] < range[1]:
        raise ValueError(f"cask.histogram: range is {range}; it must be two numbers that rise")
    return _HISTOGRAM((x, bins, range[0], range[1]), out)


def histogram_by_edges(x: Array, edges: Array, *, out: Array | None = None) -> Array:
    """Return the counts between rising `edges`. The last bin includes its end. Other items are left out.

    >>> cask.histogram_by_edges(gpu([1, 5, 50]), gpu([0, 10, 100])).tolist()
    [2, 1]
    """
    shape: tuple[int, ...] = getattr(edges, "shape", ())  # the binding refuses anything but an array of one dimension
    return _HISTOGRAM_BY_EDGES((x, shape[0] - 1 if len(shape) == 1 else 1, edges), out)


def counting_sort(keys: Array, num_buckets: int, *, out: Pair[Array] | None = None) -> Grouped:
    """Return the indices of the flattened keys, grouped by key and in order, and the groups' offsets.

    Keys outside [0, num_buckets) are left out, so the indices past `offsets[-1]` are -1, or in `out` left alone.

    >>> [part.tolist() for part in cask.counting_sort(gpu([1, 0, 1]), 2)]
    [[1, 0, 2], [0, 1, 3]]
    """
    return Grouped(*_COUNTING_SORT((keys, num_buckets), out))
