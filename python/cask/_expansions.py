"""Calls that give each item something of its segment's."""

from typing import Any

from ._axes import checked_axes, either, shape_of
from ._frameworks import library_of
from ._operator import Operator, is_array
from ._reductions import min as least
from ._reductions import segment_max, segment_sum
from ._scans import offsets as offsets_of
from ._types import Array, Segments

__all__ = ["repeat", "segment_fill", "segment_ids", "segment_softmax", "take_rows"]

_SEGMENT_IDS = Operator("segment_ids", "SegmentIds", ("offsets", "size"))
_SEGMENT_FILL = Operator("segment_fill", "SegmentFill", ("values", "offsets", "size"))
_TAKE_ROWS = Operator("take_rows", "TakeRows", ("x",))


def segment_ids(offsets: Segments[Array], size: int, *, out: Array | None = None) -> Array:
    """Return the number of the segment that holds each of `size` places: -1 for none, or in `out` left alone.

    >>> cask.segment_ids(gpu([0, 2, 2, 3]), 4).tolist()
    [0, 0, 2, -1]
    """
    return _SEGMENT_IDS((offsets, size), out)


def segment_fill(values: Array, offsets: Segments[Array], size: int, *, out: Array | None = None) -> Array:
    """Return `size` items, each its segment's value. Places outside every segment are 0, or in `out` left alone.

    >>> cask.segment_fill(gpu([7, 8]), gpu([0, 2, 3]), 3).tolist()
    [7, 7, 8]
    """
    return _SEGMENT_FILL((values, offsets, size), out)


def take_rows(x: Array, ids: Array) -> Array:
    """Return `x[ids]`, and zeros for an id outside [0, len(x)). Its gradient is a `scatter_sum`, so its bits repeat.

    >>> cask.take_rows(gpu([[1, 2], [3, 4]]), gpu([1, -1, 1])).tolist()
    [[3, 4], [0, 0], [3, 4]]
    """
    if len(shape_of("take_rows", "ids", ids)) != 1:
        raise ValueError("cask.take_rows: ids must have one dimension")
    places: Any = ids
    if not (dtype := library_of(ids).name_of(places.dtype)).startswith(("int", "uint")):
        raise TypeError(f"cask.take_rows: ids has dtype {dtype}; it must hold integers")
    return _TAKE_ROWS((x,), gather=ids)


def _repeat_rows(x: Any, repeats: Any, size: int | None) -> Any:
    library, rows = library_of(x), x.shape[0]
    namespace = library.namespace(x)
    if library_of(repeats) is not library or not is_array(repeats):
        if isinstance(repeats, float | list | tuple):
            raise TypeError(f"cask.repeat: repeats is {repeats}; it must be an integer, or an array on the GPU")
        if repeats < 0:
            raise ValueError(f"cask.repeat: repeats is {repeats}; it must not be negative")
        size = rows * repeats if size is None else size
        repeats = library.make("full", x, "int64", (), repeats)
    if tuple(repeats.shape) not in ((), (1,), (rows,)):
        raise ValueError(f"cask.repeat: repeats has shape {tuple(repeats.shape)}; it must have one item, or {rows}")
    offsets = offsets_of(namespace.broadcast_to(repeats, (rows,)))
    if size is None:
        if rows and least(repeats).item() < 0:
            raise ValueError("cask.repeat: repeats has a negative item")
        size = offsets[-1].item()
    return segment_fill(x, offsets, size) if x.ndim == 1 else take_rows(x, segment_ids(offsets, size))


def repeat(
    x: Array, repeats: int | Array, axis: int | None = None, *, dim: int | None = None, size: int | None = None
) -> Array:
    """Return each item of the flattened `x`, or along `axis`, as many times in a row as `repeats` says.

    For an array of `repeats` it waits for the GPU, unless `size` gives the length, which cuts or pads with zeros.

    >>> cask.repeat(gpu([7, 8, 9]), gpu([2, 0, 1])).tolist()
    [7, 7, 9]
    """
    items: Any = x
    shape, axis = shape_of("repeat", "x", x), either(axis, dim, None)
    axes = checked_axes("repeat", shape, axis)
    if axis is not None and len(axes) > 1:
        raise ValueError(f"cask.repeat: axis is {axis}; it must be None or one axis")
    if axis is None or not axes:
        return _repeat_rows(items.reshape(-1), repeats, size)
    library = library_of(x)
    return library.move_axis(_repeat_rows(library.move_axis(x, axes[0], 0), repeats, size), 0, axes[0])


def segment_softmax(x: Array, offsets: Array) -> Array:
    """Return the softmax of each segment of the first axis. Places outside every segment are 0.

    >>> cask.segment_softmax(gpu([3.0, 3.0, 1.0]), gpu([0, 2, 3])).tolist()
    [0.5, 0.5, 1.0]
    """
    shape, library = shape_of("segment_softmax", "x", x), library_of(x)
    shape_of("segment_softmax", "offsets", offsets)
    items: Any = x
    dtype, namespace = library.name_of(items.dtype), library.namespace(x)
    if "float" not in dtype or not shape:
        raise TypeError("cask.segment_softmax: x must hold floats, and have at least one dimension")
    wide = library.cast(x, "float64" if dtype == "float64" else "float32")
    ids: Any = segment_ids(offsets, shape[0])
    is_inside = (ids >= 0).reshape((shape[0], *[1] * (len(shape) - 1)))
    shifted = wide - take_rows(segment_max(library.detach(wide), offsets), ids)
    powers = namespace.exp(namespace.where(is_inside, shifted, float("-inf")))
    totals = namespace.where(is_inside, take_rows(segment_sum(powers, offsets), ids), 1)
    return library.cast(powers / totals, library.autocast_dtype(x) or dtype)
