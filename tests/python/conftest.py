"""Each test runs on every array library that is here.

On the simulator that is NumPy over simulated device memory, and PyTorch and JAX, whose CPU stands for the GPU.
"""

import ctypes
import os
import types

import numpy as np
import pytest

import cask
import cask._frameworks

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
SIMULATED = hasattr(cask._core, "_simulated_allocate")


class SimulatedArray(np.ndarray):
    gpu = 0

    def __dlpack_device__(self):
        return (2, self.gpu)

    def __dlpack__(self, stream=None):
        return cask._core._simulated_relabel(np.asarray(self).__dlpack__(), self.gpu)

    def __getitem__(self, key):
        found = super().__getitem__(key)
        return found if isinstance(found, np.ndarray) else simulated(found)

    def __array_namespace__(self):
        return SIMULATED_NAMESPACE


def simulated(array):
    array = np.asarray(array)
    address = cask._core._simulated_allocate(max(array.nbytes, 1))
    result = SimulatedArray(array.shape, array.dtype, (ctypes.c_char * array.nbytes).from_address(address))
    result[...] = array
    return result


def simulated_function(function):
    return lambda *args, device=None, **kwargs: simulated(function(*args, **kwargs))


SIMULATED_NAMESPACE = types.SimpleNamespace(
    **{name: getattr(np, name, None) for name in (*cask._frameworks.DTYPES, "complex64", "complex128")},
    **{
        name: simulated_function(getattr(np, name))
        for name in "arange asarray astype exp full roll stack where".split()
    },
    __array_namespace_info__=np.__array_namespace_info__,
    broadcast_to=simulated_function(np.broadcast_to),
    empty=lambda shape, dtype, device: simulated(np.full(shape, 91, dtype)),
    moveaxis=np.moveaxis,
    reshape=lambda array, shape, copy=False: (simulated(array) if copy else array).reshape(shape),
)
DEVICE = "cpu" if SIMULATED else "cuda"


def simulate_pytorch(module):
    from cask._torch import PyTorch

    PyTorch.must_wait = True
    PyTorch.current_stream = cask._frameworks.ArrayApi.current_stream
    PyTorch.export = lambda _, array: cask._core._simulated_relabel(module.utils.dlpack.to_dlpack(array), 0)


@pytest.fixture(scope="session")
def torch():
    module = pytest.importorskip("torch")
    if SIMULATED:
        simulate_pytorch(module)
    return module


@pytest.fixture(scope="session")
def jax():
    module = pytest.importorskip("jax")
    module.config.update("jax_enable_x64", True)
    if SIMULATED:
        from cask import _jax

        _jax._PLATFORMS[:] = ["cpu"]
        _jax.Jax.export = lambda _, array: cask._core._simulated_relabel(array.block_until_ready().__dlpack__(), 0)
    return module


@pytest.fixture(params=os.environ.get("CASK_TEST_LIBRARIES", "simulator" if SIMULATED else "torch cupy jax").split())
def library(request):
    """Has `name`, and `put` and `get`, which copy an array from and to NumPy."""
    name = request.param
    if name == "simulator":
        return types.SimpleNamespace(name=name, put=simulated, get=np.array)
    if name == "cupy":
        module = pytest.importorskip(name)
        return types.SimpleNamespace(name=name, put=module.array, get=module.asnumpy)
    module = request.getfixturevalue(name)
    if name == "torch":
        return types.SimpleNamespace(
            name=name, put=lambda a: module.tensor(a, device=DEVICE), get=lambda a: a.cpu().numpy()
        )
    return types.SimpleNamespace(name=name, put=module.numpy.array, get=np.array)


@pytest.fixture
def writable(library):
    if library.name == "jax":
        pytest.skip("JAX's arrays are immutable")
    return library
