"""The scratch pool of the current device."""

from typing import NamedTuple

from . import _core
from ._types import at_least


class PoolUsage(NamedTuple):
    """All that cask holds; the parts of it that streams keep and graphs own; and the most idle scratch it keeps."""

    reserved_bytes: int
    kept_bytes: int
    graph_bytes: int
    limit_bytes: int


def pool_stats() -> PoolUsage:
    """Return how much device memory cask holds."""
    return PoolUsage(*_core.pool_stats())


def trim_pool() -> None:
    """Give all idle scratch back to the driver."""
    _core.trim_pool()


def set_pool_limit(size: int) -> None:
    """Set the most idle scratch that is kept, in bytes."""
    _core.set_pool_limit(at_least(0, "size", size))
