import enum
from typing import Generic, TypeVar

_Array = TypeVar("_Array")

version: str

class Operation(enum.Enum):
    SUM = 0
    INCLUSIVE_SUM = 1
    EXCLUSIVE_SUM = 2
    OFFSETS = 3
    INCLUSIVE_SUM_BY_KEY = 4
    EXCLUSIVE_SUM_BY_KEY = 5
    MIN = 6
    MAX = 7
    ARG_MIN = 8
    ARG_MAX = 9
    FLAGGED_SELECT = 10
    NONZERO = 11
    UNIQUE = 12
    UNIQUE_BY_KEY = 13
    RUN_LENGTH_ENCODE = 14
    SORT = 15
    SORT_PAIRS = 16
    ARG_SORT = 17
    TOP_K = 18
    COUNTING_SORT = 19
    BINCOUNT = 20
    HISTOGRAM = 21

class Call(Generic[_Array]):
    def __init__(self, name: str, argument: str, first: _Array, /) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def size(self) -> int: ...
    @property
    def dtype(self) -> str: ...
    def along(self, axis: int | None, /) -> tuple[int, ...]: ...
    def segments(self, offsets: _Array | tuple[_Array, _Array], /) -> int: ...
    def second(self, argument: str, array: _Array, /) -> str: ...
    def need_integers(self) -> None: ...
    def bounds(self, low: float, high: float, /) -> None: ...
    def output(self, argument: str, out: _Array | None, shape: tuple[int, ...], dtype: str, /) -> _Array: ...
    def second_output(self, argument: str, out: _Array | None, shape: tuple[int, ...], dtype: str, /) -> _Array: ...
    def sums(self, out: _Array | None, shape: tuple[int, ...], dtype: object, /) -> _Array: ...
    def run(self, operation: Operation, k: int = 0, descending: bool = False) -> None: ...
    def run_counting(self, operation: Operation, wait: bool, /) -> int | _Array: ...

def reduce(
    name: str, operation: Operation, x: _Array, axis: int | None, dtype: object, out: _Array | None, /
) -> _Array: ...
def reduce_segments(
    name: str,
    operation: Operation,
    x: _Array,
    offsets: _Array | tuple[_Array, _Array],
    dtype: object,
    out: _Array | None,
    /,
) -> _Array: ...
def pool_stats() -> tuple[int, int, int, int]: ...
def trim_pool() -> None: ...
def set_pool_limit(size: int, /) -> None: ...
