"""The scratch pool of the current device."""

import operator
from typing import NamedTuple

from . import _core

__all__ = ["PoolUsage", "pool_stats", "set_pool_limit", "trim_pool"]


class PoolUsage(NamedTuple):
    """All that cask holds; the parts of it that streams keep and graphs own; and the most idle scratch it keeps."""

    reserved_bytes: int
    kept_bytes: int
    graph_bytes: int
    limit_bytes: int


def pool_stats() -> PoolUsage:
    """Return how much device memory cask holds.

    >>> cask.pool_stats().graph_bytes <= cask.pool_stats().reserved_bytes
    True
    """
    return PoolUsage(*_core.pool_stats())


def trim_pool() -> None:
    """Give all idle scratch back to the driver.

    >>> cask.trim_pool()
    """
    _core.trim_pool()


def set_pool_limit(size: int) -> None:
    """Set the most idle scratch that is kept, in bytes.

    >>> cask.set_pool_limit(cask.pool_stats().limit_bytes)
    """
    if not 0 <= operator.index(size) < 2**63:
        raise ValueError(f"cask.set_pool_limit: size is {size}; it must be at least 0, and below 2**63")
    _core.set_pool_limit(operator.index(size))
