"""Registers cask's calls as PyTorch operators, in `torch.ops.cask`.

A call does that by itself when it first needs one. Import this module before loading an exported program.
"""

from functools import partial
from typing import Any

import torch
from torch.autograd import forward_ad

from ._batching import run_batch
from ._gradients import Backward, Like, reads_of
from ._operator import OPERATORS, Operator, Use, as_list, from_list
from ._torch import PYTORCH

_LIBRARY = torch.library.Library("cask", "DEF")


def _run(operator: Operator, *flat: Any) -> list[Any]:
    return as_list(operator.run_directly(operator.unflatten(flat), None))


def _output_dtype(items: str, source: Any, chosen: str | None) -> Any:
    if items in ("integers", "flags"):
        return torch.int64 if items == "integers" else torch.bool
    if items == "sums" and chosen is not None:
        return PYTORCH.dtype(source, chosen)
    if items == "items" or source.dtype.is_floating_point:
        return source.dtype
    if items == "reals":
        return torch.float64
    return torch.int64 if source.dtype.itemsize == 1 or source.dtype.is_signed else torch.uint64


def _fake(operator: Operator, *flat: Any) -> list[Any]:
    use = operator.unflatten(flat)
    shapes = operator.output_shapes(use, torch.sym_min)
    kept = torch.library.get_ctx().new_dynamic_size() if operator.counts and use.wait else None
    results = [
        flat[0].new_empty(
            (kept,) if kept is not None and length.startswith("kept") else shape,
            dtype=_output_dtype(items, use.arguments[source], use.dtype),
        )
        for shape, (length, items, source) in zip(shapes, operator.outputs, strict=True)
    ]
    return [*results, flat[0].new_empty((), dtype=torch.int64)] if operator.counts and not use.wait else results


def _save(operator: Operator, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    """Keep only the tensors whose values the gradient needs, so that the others may be freed or changed in place."""
    unread, needed_outputs = reads_of(operator, operator.unflatten(inputs))
    values: list[Any] = [*inputs, *(each if place in needed_outputs else None for place, each in enumerate(output))]
    for place, (_, _, argument) in enumerate(operator.flat_types):
        if argument in unread and isinstance(values[place], torch.Tensor):
            values[place] = Like(tuple(values[place].shape), values[place].dtype)
    ctx.saved_places = [place for place, value in enumerate(values) if isinstance(value, torch.Tensor)]
    ctx.save_for_backward(*(values[place] for place in ctx.saved_places))
    ctx.others = [None if isinstance(value, torch.Tensor) else value for value in values]


def _backward(operator: Operator, ctx: Any, grads: Any, wanted: Any = None) -> tuple[Any, ...]:
    values, types = list(ctx.others), operator.flat_types
    for place, tensor in zip(ctx.saved_places, ctx.saved_tensors, strict=True):
        values[place] = tensor
    backward = Backward(PYTORCH, operator, operator.unflatten(values[: len(types)]), values[len(types) :], grads)
    return tuple(
        backward.gradient(argument) if is_wanted else None
        for (_, _, argument), is_wanted in zip(types, wanted or ctx.needs_input_grad, strict=True)
    )


def _vmap(operator: Operator, info: Any, axes: tuple[int | None, ...], *flat: Any) -> tuple[list[Any], list[int]]:
    values = [value if axis is None else value.movedim(axis, 0) for value, axis in zip(flat, axes, strict=True)]
    results = run_batch(
        PYTORCH,
        operator,
        values,
        [axis is not None for axis in axes],
        lambda use: _overload(operator)(*operator.flatten(use)),
    )
    if results is None:
        if info.batch_size == 0:  # one member of zeros shows the results' shapes
            values = [
                value if axis is None else value.new_zeros(1, *value.shape[1:])
                for value, axis in zip(values, axes, strict=True)
            ]
        members = [
            _overload(operator)(
                *(value if axis is None else value[i] for value, axis in zip(values, axes, strict=True))
            )
            for i in range(max(info.batch_size, 1))
        ]
        results = [torch.stack(parts)[: info.batch_size] for parts in zip(*members, strict=True)]
    return results, [0] * len(results)


def _overload(operator: Operator) -> Any:
    return getattr(torch.ops.cask, operator.name).default


def _function_backward(ctx: Any, *grads: Any) -> tuple[Any, ...]:
    """For a Function whose first input is the operator."""
    return None, *_backward(ctx.operator, ctx, grads, ctx.needs_input_grad[1:])


class _Eager(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Where nothing traces, this records a gradient in a fraction of the time that a registered operator takes."""

    @staticmethod
    def forward(ctx: Any, operator: Operator, *flat: Any) -> tuple[Any, ...]:
        results = _run(operator, *flat)
        ctx.operator = operator
        _save(operator, ctx, flat, results)
        return tuple(results)

    backward = staticmethod(_function_backward)


class _Transformable(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """torch.func takes a gradient only in this form. It also makes forward mode raise, and not give zeros."""

    generate_vmap_rule = True

    @staticmethod
    def forward(operator: Operator, *flat: Any) -> tuple[Any, ...]:
        return tuple(_overload(operator)(*flat))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.operator = inputs[0]
        _save(ctx.operator, ctx, inputs[1:], output)

    backward = staticmethod(_function_backward)


def call(operator: Operator, use: Use) -> Any:
    flat = operator.flatten(use)
    is_forward_mode = forward_ad._current_level >= 0
    if torch.compiler.is_compiling():
        if is_forward_mode:
            raise NotImplementedError(f"cask.{operator.function} has no jvp")
    elif is_forward_mode or torch._C._are_functorch_transforms_active():
        return from_list(_Transformable.apply(operator, *flat))
    elif PYTORCH.is_plain(tuple(flat), may_require_grad=True):
        return from_list(_Eager.apply(operator, *flat))
    return from_list(_overload(operator)(*flat))


def _register(operator: Operator) -> None:
    name = f"cask::{operator.name}"
    arguments = ", ".join(f"{kind} {argument}" for kind, argument, _ in operator.flat_types)
    _LIBRARY.define(f"{operator.name}({arguments}) -> Tensor[]", tags=(torch.Tag.pt2_compliant_tag,))
    _LIBRARY.impl(operator.name, partial(_run, operator), "CompositeExplicitAutograd")
    torch.library.register_fake(name, partial(_fake, operator), lib=_LIBRARY)
    torch.library.register_vmap(name, partial(_vmap, operator), lib=_LIBRARY)
    torch.library.register_autograd(
        name, partial(_backward, operator), setup_context=partial(_save, operator), lib=_LIBRARY
    )


for _operator in OPERATORS.values():
    _register(_operator)
