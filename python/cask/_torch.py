"""PyTorch. A plain call goes straight to its kernels, and any other through an operator of torch_ops.py."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._frameworks import ArrayApi, Refusal, needs_conversion, plain_name
from ._operator import Operator, Use

_DTYPES = {plain_name(each): each for each in vars(torch).values() if isinstance(each, torch.dtype)}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_CONVERTED = frozenset(filter(needs_conversion, _NAMES))
_NARROW = frozenset((torch.float16, torch.bfloat16))
_ORDINARY = (Tensor, torch.nn.Parameter)
_NUMBERS = frozenset((int, bool, float, type(None)))

_is_compiling = getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", bool)
_dispatch_modes = torch._C._len_torch_dispatch_stack
_has_function_mode = torch._C._is_torch_function_mode_enabled
_is_transforming = torch._C._are_functorch_transforms_active
_is_jit_tracing = getattr(torch._C, "_is_tracing", bool)


def _is_recording() -> bool:
    """Whether a write that PyTorch does not see would be missing from a trace, or hit a tensor with no memory."""
    if _is_transforming() or _is_jit_tracing():
        return True
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    return get_proxy_mode() is not None or torch._guards.active_fake_mode() is not None


class PyTorch(ArrayApi):
    must_wait = False
    sums_bytes_signed = True  # as torch.sum does: few of its operators take uint64
    knows_graphs = True

    def __init__(self) -> None:
        self.empty_of_same_dtype = Tensor.new_empty
        # The negative bit is the only lazy one that matters: a conjugate is complex, which no kernel gets.
        self.is_negated = Tensor.is_neg
        # Autograd compares versions to learn that a tensor it saved for the backward pass has changed since.
        self.mark_written = getattr(torch.autograd.graph, "increment_version", None)

    def owns(self, array: object) -> bool:
        return isinstance(array, Tensor)

    def export(self, array: Any) -> object:
        return torch.utils.dlpack.to_dlpack(array) if array.is_cuda else None

    def current_stream(self, device: int) -> int:
        return int(torch.cuda.current_stream(device).cuda_stream)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return like.new_empty(shape, dtype=_DTYPES[dtype])

    def plain_copy(self, array: Any) -> Any:
        return array.detach().clone(memory_format=torch.contiguous_format)

    def why_unwritable(self, array: Any) -> Refusal | None:
        if array.requires_grad and torch.is_grad_enabled():
            return (
                RuntimeError,
                "requires grad, but a call with out carries no gradient; leave it out, or use torch.no_grad()",
            )
        return None

    def is_plain(self, values: tuple[Any, ...], may_require_grad: bool = False) -> bool:
        if _is_compiling() or _dispatch_modes() or _has_function_mode() or _is_transforming() or _is_jit_tracing():
            return False
        for value in values:
            kind = type(value)
            if kind in _ORDINARY:
                if value.requires_grad and not may_require_grad and torch.is_grad_enabled():
                    return False
                if value.dtype in _CONVERTED or value.is_meta:
                    return False
            elif kind not in _NUMBERS and (isinstance(value, Tensor) or (kind is tuple and not self.is_plain(value))):
                return False
        return forward_ad._current_level < 0

    def run(self, operator: Operator, use: Use, out: Any) -> Any:
        if out is not None and not _is_compiling() and _is_recording():
            raise RuntimeError(f"cask.{operator.function}: out cannot be traced; leave it out")
        if out is not None or self.is_plain((*use.arguments, use.gather, use.weights)):
            return operator.run_directly(use, out)  # torch.compile ends its graph here
        from . import torch_ops

        return torch_ops.call(operator, use)

    def autocast_dtype(self, array: Any) -> str | None:
        return "float32" if array.dtype in _NARROW and torch.is_autocast_enabled() else None

    def namespace(self, like: Any) -> Any:
        return torch

    def name_of(self, dtype: object) -> str:
        return _NAMES[dtype] if isinstance(dtype, torch.dtype) else plain_name(dtype)

    def dtype(self, like: Any, name: str) -> Any:
        return _DTYPES[name]

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(_DTYPES[dtype])

    def make(self, function: str, like: Any, dtype: str, *arguments: object) -> Any:
        return getattr(torch, function)(*arguments, dtype=_DTYPES[dtype], device=like.device)

    def move_axis(self, array: Any, source: int | tuple[int, ...], target: int | tuple[int, ...]) -> Any:
        return array.movedim(source, target)

    def detach(self, array: Any) -> Any:
        return array.detach()

    def as_pairs(self, array: Any) -> Any:
        return torch.view_as_real(array.resolve_conj())

    def as_complex(self, pairs: Any) -> Any:
        return torch.view_as_complex(pairs.contiguous())


PYTORCH = PyTorch()
