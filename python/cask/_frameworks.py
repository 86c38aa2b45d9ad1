"""What cask needs of each array library. None is imported until one of its arrays arrives."""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._core import Placeholder, on_device

if TYPE_CHECKING:
    from ._operator import Operator, Use

DTYPES = ("bool", "float16", "bfloat16", "float32", "float64") + tuple(
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
)
GPU_MEMORY = (2, 13)  # DLPack's device types: CUDA, and CUDA managed
LEGACY_STREAM = 1

Refusal = tuple[type[Exception], str]


def plain_name(dtype: object) -> str:
    """Return NumPy's name for any library's dtype."""
    name = getattr(dtype, "__name__", str(dtype)).rpartition(".")[2]
    return {"int": "int64", "float": "float64", "complex": "complex128"}.get(name, name)


@functools.cache
def needs_conversion(dtype: object) -> bool:
    return plain_name(dtype).startswith(("float8", "complex"))


class ArrayApi:
    """Any library with DLPack and an array namespace. It shows no stream, so each call waits."""

    # The extension uses this first part.

    must_wait = True
    sums_bytes_signed = False
    knows_graphs = False  # whether it keeps memory that is freed during a capture for that graph
    # Each of these is None where the library has no use for it, which spares every call a crossing into Python.
    empty_of_same_dtype: Callable[..., Any] | None = None  # a quicker `empty`, without its last argument
    is_negated: Callable[[Any], bool] | None = None  # whether an array's items are minus what its memory holds
    mark_written: Callable[[Any], None] | None = None  # called for each `out` that the kernels wrote directly

    def export(self, array: Any) -> object:
        """Return a DLPack capsule, or None for an array that is not on a GPU."""
        return array.__dlpack__(stream=LEGACY_STREAM) if array.__dlpack_device__()[0] in GPU_MEMORY else None

    def current_stream(self, device: int) -> int:
        return LEGACY_STREAM

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return self.namespace(like).empty(shape, dtype=self.dtype(like, dtype), device=like.device)

    def plain_copy(self, array: Any) -> Any:
        """Return a contiguous copy whose memory holds the array's items as they are."""
        namespace = self.namespace(array)
        return namespace.reshape(namespace.reshape(array, (-1,), copy=True), array.shape)

    def assign(self, array: Any, items: Any) -> None:
        array[...] = items

    def why_unwritable(self, array: Any) -> Refusal | None:
        """Return the exception and the reason for an array that cannot be `out`."""
        return None

    def dtype_name(self, dtype: object) -> str:
        """Return NumPy's name for a dtype, or nothing if the kernels do not take it."""
        name = plain_name(dtype)
        return name if name in DTYPES else ""

    # The way of a call.

    def is_plain(self, values: tuple[Any, ...]) -> bool:
        """Whether a call on these may go straight to its kernels: nothing traces it, and no dtype needs converting."""
        return not any(needs_conversion(getattr(value, "dtype", None)) for value in values)

    def run(self, operator: "Operator", use: "Use", out: Any) -> Any:
        """Make a call that may not be plain, but whose dtypes the kernels take."""
        return operator.run_directly(use, out)

    def autocast_dtype(self, array: Any) -> str | None:
        return None

    # The library's own operators, where their spelling differs.

    def namespace(self, like: Any) -> Any:
        return like.__array_namespace__()

    def name_of(self, dtype: object) -> str:
        return plain_name(dtype)

    def dtype(self, like: Any, name: str) -> Any:
        namespace = self.namespace(like)
        if name.endswith("int64") and name not in namespace.__array_namespace_info__().dtypes():
            name = name.replace("64", "32")
        return getattr(namespace, name)

    def cast(self, array: Any, dtype: str) -> Any:
        return self.namespace(array).astype(array, self.dtype(array, dtype), copy=False)

    def make(self, function: str, like: Any, dtype: str, *arguments: object) -> Any:
        """Call `arange`, `full` or `asarray` for the GPU of `like`."""
        return getattr(self.namespace(like), function)(*arguments, dtype=self.dtype(like, dtype), device=like.device)

    def move_axis(self, array: Any, source: int | tuple[int, ...], target: int | tuple[int, ...]) -> Any:
        return self.namespace(array).moveaxis(array, source, target)

    def detach(self, array: Any) -> Any:
        return array

    def as_pairs(self, array: Any) -> Any:
        """Return complex numbers as reals, with a last axis of two."""
        return self.namespace(array).stack([array.real, array.imag], axis=-1)

    def as_complex(self, pairs: Any) -> Any:
        return pairs.view("complex64" if pairs.itemsize == 4 else "complex128")[..., 0]


class CuPy(ArrayApi):
    """CuPy works on the current device. Its own `with device` would go back to GPU 0 by creating a context there."""

    must_wait = False

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)  # no wait: the call runs on CuPy's own stream

    def current_stream(self, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        if like.device.id == self.cupy.cuda.runtime.getDevice():
            return self.cupy.ndarray(shape, dtype)
        return on_device(like.device.id, lambda: self.cupy.ndarray(shape, dtype))

    def plain_copy(self, array: Any) -> Any:
        return on_device(array.device.id, lambda: array.copy(order="C"))

    def assign(self, array: Any, items: Any) -> None:
        on_device(array.device.id, lambda: self.cupy.copyto(array, items))

    def namespace(self, like: Any) -> Any:
        return self.cupy

    def cast(self, array: Any, dtype: str) -> Any:
        return on_device(array.device.id, lambda: array.astype(dtype, copy=False))

    def make(self, function: str, like: Any, dtype: str, *arguments: object) -> Any:
        return on_device(like.device.id, lambda: getattr(self.cupy, function)(*arguments, dtype=dtype))


@functools.cache
def _adapter(library: str) -> ArrayApi:
    if library == "torch":
        from ._torch import PYTORCH

        return PYTORCH
    if library in ("jax", "jaxlib"):
        from ._jax import JAX

        return JAX
    return CuPy() if library == "cupy" else ArrayApi()


def adapter_for(array: object) -> ArrayApi:
    """Return the one adapter of an array's library, which its subclasses share."""
    if isinstance(array, Placeholder):
        from ._jax import PLANNING

        return PLANNING
    libraries = [base.__module__.partition(".")[0] for base in type(array).__mro__]
    return _adapter(next((name for name in libraries if name in ("torch", "cupy", "jax", "jaxlib")), libraries[0]))


_BY_TYPE: dict[type, ArrayApi] = {}


def library_of(array: Any) -> ArrayApi:
    """`adapter_for`, quickly, and in a form that torch.compile can trace. A pair counts as its first array."""
    if isinstance(array, tuple) and array:
        array = array[0]
    compiler = sys.modules.get("torch.compiler")
    if compiler is not None and getattr(compiler, "is_dynamo_compiling", bool)():
        from ._torch import PYTORCH

        if PYTORCH.owns(array):
            return PYTORCH
    return _BY_TYPE.get(type(array)) or _BY_TYPE.setdefault(type(array), adapter_for(array))
