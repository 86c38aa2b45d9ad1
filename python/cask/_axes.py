"""Any axes of any array, brought to the one axis that an operator takes."""

import math
import operator as builtin
from typing import Any

from ._frameworks import library_of
from ._operator import Operator, as_list, from_list, is_array
from ._types import Axes


def either(axis: Any, dim: Any, default: int | None) -> Any:
    """`dim` is another name for `axis`."""
    if dim is None:
        return axis
    if axis != default:
        raise TypeError("cask: axis and dim are two names for one argument; pass only one")
    return dim


def shape_of(function: str, name: str, x: Any) -> tuple[int, ...]:
    if not is_array(x):
        raise TypeError(f"cask.{function}: {name} is a {type(x).__name__}; pass a PyTorch, CuPy or JAX array on a GPU")
    return tuple(x.shape)


def one_axis(function: str, axis: Any) -> int:
    try:
        return builtin.index(axis)
    except TypeError:
        raise TypeError(f"cask.{function}: axis is {axis!r}; it must be an integer") from None


def checked_axes(function: str, shape: tuple[int, ...], axis: Axes) -> list[int]:
    """Return the axes from 0, in order. An array with none takes 0 and -1, as in PyTorch."""
    if axis is None:
        return list(range(len(shape)))
    given = [one_axis(function, each) for each in (axis if isinstance(axis, tuple | list) else [axis])]
    count = max(len(shape), 1)
    axes = sorted({each % count for each in given if -count <= each < count})
    if len(axes) != len(given):
        raise ValueError(f"cask.{function}: axis is {axis}; it must be None or different axes of the shape {shape}")
    return axes if shape else []


def merged(x: Any, axes: list[int], place: int) -> Any:
    """Return `x` with `axes` made into one, at `place` among the others."""
    shape = tuple(x.shape)
    others = [length for axis, length in enumerate(shape) if axis not in axes]
    places = list(range(place, place + len(axes)))
    if axes != places:
        x = library_of(x).move_axis(x, tuple(axes), tuple(places))
    return x.reshape((*others[:place], math.prod([shape[axis] for axis in axes]), *others[place:]))


def with_ones(shape: tuple[int, ...], axes: list[int]) -> tuple[int, ...]:
    return tuple(1 if axis in axes else length for axis, length in enumerate(shape))


def reduce(
    operator: Operator,
    arguments: tuple[Any, ...],
    axis: Axes,
    keepdims: bool,
    out: Any,
    dtype: object = None,
    invariant: bool = False,
) -> Any:
    """Run an operator that gives one item for all along `axis`."""
    x = arguments[0]
    if not keepdims and (
        axis is None or (type(axis) is int and (axis == -1 or operator.takes_matrix) and getattr(x, "ndim", 0) > 0)
    ):
        return operator.call(arguments, out, axis, dtype, True, None, None, invariant)
    shape = shape_of(operator.function, "x", x)
    axes = checked_axes(operator.function, shape, axis)
    are_neighbours = bool(axes) and axes[-1] - axes[0] < len(axes)
    place = axes[0] if are_neighbours and operator.takes_matrix else len(shape) - len(axes)
    arguments = (merged(x, axes, place), *arguments[1:])
    if not keepdims:
        return operator(arguments, out, place, dtype, invariant=invariant)
    kept = with_ones(shape, axes)
    if out is None:
        return from_list(
            [each.reshape(kept) for each in as_list(operator(arguments, None, place, dtype, invariant=invariant))]
        )
    outs = as_list(out)
    if any(shape_of(operator.function, "out", each) != kept for each in outs):
        raise ValueError(f"cask.{operator.function}: out must have the shape {kept}")
    without_ones = (*(0 if axis in axes else slice(None) for axis in range(len(shape))), ...)
    operator(arguments, from_list([each[without_ones] for each in outs]), place, dtype, invariant=invariant)
    return from_list(outs)


def along(
    operator: Operator,
    arguments: tuple[Any, ...],
    axis: int | None,
    out: Any,
    dtype: object = None,
    invariant: bool = False,
) -> Any:
    """Run an operator that turns each row along `axis` into another row."""
    x = arguments[0]
    ndim = getattr(x, "ndim", 0)
    if axis is None or (ndim > 0 and (operator.takes_matrix or axis in (-1, ndim - 1))):
        return operator.call(arguments, out, axis, dtype, True, None, None, invariant)
    shape = shape_of(operator.function, operator.names[0], x)
    axes = checked_axes(operator.function, shape, one_axis(operator.function, axis))
    library = library_of(x)

    def to_rows(value: Any) -> Any:
        if getattr(value, "ndim", -1) != ndim or not is_array(value):
            return value  # a number, or an array that the operator will refuse
        return library.move_axis(value, axes[0], -1) if axes else value[None]

    arguments = tuple(
        to_rows(value) if role == "array" else value for role, value in zip(operator.roles, arguments, strict=True)
    )
    if out is not None:
        outs = as_list(out)
        operator(arguments, from_list([to_rows(each) for each in outs]), -1, dtype, invariant=invariant)
        return from_list(outs)
    results = as_list(operator(arguments, None, -1, dtype, invariant=invariant))
    if not axes:
        return from_list([each.reshape(()) if each.shape[0] == 1 else each for each in results])
    return from_list([library.move_axis(each, -1, axes[0]) for each in results])
