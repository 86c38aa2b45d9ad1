"""What cask needs of each array library. None is imported until one of its arrays arrives."""

# ruff: noqa: ANN401 (the libraries are optional, so their types cannot be named)
import functools
import sys
from typing import Any

DTYPES = ("bool", "float16", "bfloat16", "float32", "float64") + tuple(
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
)
GPU_MEMORY = (2, 13)  # DLPack's device types: CUDA, and CUDA managed
LEGACY_STREAM = 1


class ArrayApi:
    """Any library with DLPack and an array namespace, such as JAX. It shows no stream, so each call waits."""

    must_wait = True
    sums_bytes_signed = False
    empty_of_same_dtype = None  # a quicker `empty`, without its last argument

    def export(self, array: Any) -> object:
        """Return a DLPack capsule, or None for an array that is not on a GPU."""
        return array.__dlpack__(stream=LEGACY_STREAM) if array.__dlpack_device__()[0] in GPU_MEMORY else None

    def current_stream(self, device: int) -> int:
        return LEGACY_STREAM

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        namespace = like.__array_namespace__()
        if dtype.endswith("int64") and dtype not in namespace.__array_namespace_info__().dtypes():
            dtype = dtype.replace("64", "32")  # JAX, unless told otherwise
        return namespace.empty(shape, dtype=getattr(namespace, dtype), device=like.device)

    def contiguous(self, array: Any) -> Any:
        namespace = array.__array_namespace__()
        return namespace.reshape(namespace.reshape(array, (-1,), copy=True), array.shape)

    def is_writable(self, array: Any) -> bool:
        jax = sys.modules.get("jax")
        return jax is None or not isinstance(array, jax.Array)

    def dtype_name(self, dtype: object) -> str:
        """Return NumPy's name for a dtype, or nothing if cask does not take it."""
        name = getattr(dtype, "__name__", str(dtype)).rpartition(".")[2]
        name = {"int": "int64", "float": "float64"}.get(name, name)
        return name if name in DTYPES else ""


class PyTorch(ArrayApi):
    must_wait = False
    sums_bytes_signed = True  # as torch.sum does: few of its operators take uint64

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.empty_of_same_dtype = self.torch.Tensor.new_empty
        self.dtypes = {name: getattr(self.torch, name, None) for name in DTYPES}

    def export(self, array: Any) -> object:
        return self.torch.utils.dlpack.to_dlpack(array) if array.is_cuda else None

    def current_stream(self, device: int) -> int:
        return int(self.torch.cuda.current_stream(device).cuda_stream)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return like.new_empty(shape, dtype=self.dtypes[dtype])

    def contiguous(self, array: Any) -> Any:
        return array.detach().contiguous()


class CuPy(ArrayApi):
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
        with like.device:
            return self.cupy.ndarray(shape, dtype)

    def contiguous(self, array: Any) -> Any:
        with array.device:
            return self.cupy.ascontiguousarray(array)


@functools.cache
def _adapter(library: str) -> ArrayApi:
    return {"torch": PyTorch, "cupy": CuPy}.get(library, ArrayApi)()


def adapter_for(array: object) -> ArrayApi:
    """Return the one adapter of an array's library, which its subclasses share."""
    libraries = [base.__module__.partition(".")[0] for base in type(array).__mro__]
    return _adapter(next((name for name in libraries if name in ("torch", "cupy")), libraries[0]))
