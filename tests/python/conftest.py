"""Each test runs on every array library that is here. On the simulator that is NumPy over simulated device memory."""

import ctypes
import os
import types

import numpy as np
import pytest

import cask
import cask._frameworks

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
SIMULATED = hasattr(cask._core, "simulated_allocate")


class SimulatedArray(np.ndarray):
    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, stream=None):
        return cask._core.simulated_relabel(np.asarray(self).__dlpack__())

    def __array_namespace__(self):
        return SIMULATED_NAMESPACE


def simulated(array):
    array = np.asarray(array)
    address = cask._core.simulated_allocate(max(array.nbytes, 1))
    result = SimulatedArray(array.shape, array.dtype, (ctypes.c_char * array.nbytes).from_address(address))
    result[...] = array
    return result


SIMULATED_NAMESPACE = types.SimpleNamespace(
    **{name: getattr(np, name, None) for name in cask._frameworks.DTYPES},
    __array_namespace_info__=np.__array_namespace_info__,
    empty=lambda shape, dtype, device: simulated(np.full(shape, 91, dtype)),
    reshape=lambda array, shape, copy=False: (simulated(array) if copy else array).reshape(shape),
)


@pytest.fixture(params=["simulator"] if SIMULATED else ["torch", "cupy", "jax"])
def library(request):
    """Has `name`, and `put` and `get`, which copy an array from and to NumPy."""
    name = request.param
    if name == "simulator":
        return types.SimpleNamespace(name=name, put=simulated, get=np.array)
    module = pytest.importorskip(name)
    if name == "torch":
        return types.SimpleNamespace(name=name, put=lambda a: module.tensor(a).cuda(), get=lambda a: a.cpu().numpy())
    if name == "cupy":
        return types.SimpleNamespace(name=name, put=module.array, get=module.asnumpy)
    module.config.update("jax_enable_x64", True)
    return types.SimpleNamespace(name=name, put=module.device_put, get=np.array)


@pytest.fixture
def writable(library):
    if library.name == "jax":
        pytest.skip("JAX's arrays are immutable")
    return library
