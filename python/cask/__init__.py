"""GPU primitives in one call, for PyTorch, CuPy and JAX arrays.

A call takes arrays of one library, without a copy unless they are strided, runs on that library's current stream, and
returns its arrays. `out=` takes the output, or a tuple of them. Only calls whose output length depends on the data
wait, and those of JAX outside `jit`. In the examples, `gpu(items)` stands for `torch.tensor(items, device="cuda")` or
the like.
"""

# ruff: noqa: F403 (each module lists its own public names)
from . import _bins, _core, _expansions, _pool, _ranks, _reductions, _scans, _selects, _sorted, _sorts, _types
from ._bins import *
from ._expansions import *
from ._pool import *
from ._ranks import *
from ._reductions import *
from ._scans import *
from ._selects import *
from ._sorted import *
from ._sorts import *
from ._types import *

__version__ = _core.version()

__all__ = ["__version__"]
__all__ += _bins.__all__
__all__ += _expansions.__all__
__all__ += _pool.__all__
__all__ += _ranks.__all__
__all__ += _reductions.__all__
__all__ += _scans.__all__
__all__ += _selects.__all__
__all__ += _sorted.__all__
__all__ += _sorts.__all__
__all__ += _types.__all__
