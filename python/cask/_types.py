"""The types in the calls' signatures, and the checks of their plain arguments."""

import operator
from typing import Any, Protocol, TypeAlias, TypeVar

from ._core import Call


class GpuArray(Protocol):
    """An array of PyTorch, CuPy, JAX, or another library with DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array = TypeVar("Array", bound=GpuArray)
Pair = tuple[Array, Array]
Segments: TypeAlias = Array | tuple[Array, Array]


def at_least(least: int, name: str, number: int) -> int:
    try:
        whole = operator.index(number)
    except TypeError:
        raise TypeError(f"cask: {name} is {number!r}; it must be an integer") from None
    if not least <= whole < 2**63:
        raise ValueError(f"cask: {name} is {whole}; it must be at least {least}, and below 2**63")
    return whole


def both(out: Pair[Array] | None) -> tuple[Array | None, Array | None]:
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError("cask: out must be a pair of arrays, since this call has two outputs")
    return out or (None, None)


def two(call: "Call[Array]", out: Pair[Array] | None, shape: tuple[int, ...], second_dtype: str) -> Pair[Array]:
    """Check or make two outputs of one shape, of which the first has the input's dtype."""
    first, second = both(out)
    return call.output("out[0]", first, shape, call.dtype), call.second_output("out[1]", second, shape, second_dtype)
