from collections.abc import Callable, Sequence
from typing import Any, TypeVar


Result = TypeVar("Result")

class Binding:
    """Ties a Python function to a call's schema, and so to its kernels."""

    def __init__(self, function: str, call: str, names: tuple[str, ...], *, rows: str = '', wanted: tuple[bool, ...] = (), any_order: bool = False) -> None:
        """
        `names` are the function's own for the schema's parameters, without the outputs and n.

        `rows` is the call that serves an axis; `call` is empty if there is no other. `wanted` tells for each output whether to make it. `any_order` is for a top-k.
        """

    def run(self, arguments: tuple[object, ...], out: object, axis: int | None, dtype: object, wait: bool, gather: object, weights: object, invariant: bool) -> Any:
        """
        Check the arguments, which follow `names`, make the outputs that `out` lacks, run, and return them.
        """

    def plan(self, arguments: tuple[object, ...], axis: int | None, dtype: object, gather: object, weights: object, invariant: bool) -> tuple[Any, bytes]:
        """
        Do as `run` does without a wait, but on placeholders. Return the outputs, and the plan for `xla_handler`.
        """

    def describe(self) -> tuple[tuple[str, ...], tuple[tuple[str, str, int], ...], bool, bool]:
        """
        Return the arguments' roles, the outputs, whether it takes a matrix, and whether it counts what it keeps.
        """

class Placeholder:
    """An array that a tracer knows by its shape and dtype alone."""

    def __init__(self, number: int, shape: Sequence[int], dtype: str) -> None: ...

    @property
    def shape(self) -> list[int]: ...

    @property
    def dtype(self) -> str: ...

def xla_handler() -> object: ...

def on_device(device: int, work: Callable[[], Result], /) -> Result: ...

def pool_stats() -> tuple[int, int, int, int]: ...

def trim_pool() -> None: ...

def set_pool_limit(arg: int, /) -> None: ...

def version() -> str: ...
