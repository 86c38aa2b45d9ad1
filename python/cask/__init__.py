"""GPU primitives in one call, for PyTorch, CuPy and JAX arrays.

A call takes arrays of one library, without a copy unless they are strided, runs on that library's current stream, and
returns its arrays. `out=` takes the output, or a pair of them. Only calls whose output length depends on the data wait,
except with JAX, where all do.
"""

from ._bins import bincount, counting_sort, histogram
from ._core import version as __version__
from ._pool import PoolUsage, pool_stats, set_pool_limit, trim_pool
from ._reductions import (
    argmax,
    argmin,
    max,
    min,
    segment_argmax,
    segment_argmin,
    segment_max,
    segment_min,
    segment_sum,
    sum,
)
from ._scans import cumsum, cumsum_by_key, offsets, segment_cumsum
from ._selects import compress, flatnonzero, run_length_encode, unique_by_key, unique_consecutive
from ._sorts import argsort, segment_argsort, segment_sort, segment_sort_pairs, segment_topk, sort, sort_pairs, topk

__all__ = [
    "PoolUsage",
    "__version__",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "compress",
    "counting_sort",
    "cumsum",
    "cumsum_by_key",
    "flatnonzero",
    "histogram",
    "max",
    "min",
    "offsets",
    "pool_stats",
    "run_length_encode",
    "segment_argmax",
    "segment_argmin",
    "segment_argsort",
    "segment_cumsum",
    "segment_max",
    "segment_min",
    "segment_sort",
    "segment_sort_pairs",
    "segment_sum",
    "segment_topk",
    "set_pool_limit",
    "sort",
    "sort_pairs",
    "sum",
    "topk",
    "trim_pool",
    "unique_by_key",
    "unique_consecutive",
]
