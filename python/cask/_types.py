"""The types in the calls' signatures."""

from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

__all__ = ["Counted", "Grouped", "Inverted", "Pairs", "Picked", "Runs"]


class GpuArray(Protocol):
    """An array of PyTorch, CuPy, JAX, or another library with DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array = TypeVar("Array", bound=GpuArray)
Pair = tuple[Array, Array]
Segments: TypeAlias = Array | tuple[Array, Array]
Axes: TypeAlias = int | tuple[int, ...] | list[int] | None


class Picked(NamedTuple):
    """Items, and where they came from."""

    values: Any
    indices: Any


class Pairs(NamedTuple):
    """Keys, and the values that moved with them."""

    keys: Any
    values: Any


class Runs(NamedTuple):
    """Items, and how often each occurs."""

    values: Any
    counts: Any


class Grouped(NamedTuple):
    """Indices, and where each group of them begins."""

    indices: Any
    offsets: Any


class Counted(NamedTuple):
    """An array, and on the device how many of its items are results."""

    values: Any
    length: Any


class Inverted(NamedTuple):
    """Items, and for each item of the input its place among them."""

    values: Any
    inverse: Any
