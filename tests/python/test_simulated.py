"""What only the simulator can show: a second GPU, the work that a call enqueues, and libraries made to order."""

import concurrent.futures

import numpy as np
import pytest
from conftest import SIMULATED, SIMULATED_NAMESPACE, SimulatedArray, simulated

import cask
from cask import _core, _frameworks

pytestmark = pytest.mark.skipif(not SIMULATED, reason="needs the simulator")


def in_a_new_thread(work):
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


class OnGpu1(SimulatedArray):
    gpu = 1


@pytest.fixture
def on_gpu_1(monkeypatch):
    """An array on GPU 1, of a library that allocates without giving the calling thread a context."""

    def elsewhere(function):
        return lambda *args, **kwargs: in_a_new_thread(lambda: function(*args, **kwargs)).view(OnGpu1)

    for name in ("empty", "reshape"):
        monkeypatch.setattr(SIMULATED_NAMESPACE, name, elsewhere(getattr(SIMULATED_NAMESPACE, name)))
    return simulated(np.array([0, 5, 0, 7])).view(OnGpu1)


CALLS = [
    (cask.sum, 12),
    (cask.flatnonzero, [1, 3]),
    (lambda x: cask.flatnonzero(x, wait=False)[0], [1, 3, -1, -1]),
    (lambda x: cask.topk(x, 5)[0], [7, 5, 0, 0, 0]),
]


@pytest.mark.parametrize("call, expected", CALLS)
@pytest.mark.parametrize("context", [None, 0])
def test_a_call_on_gpu_1_leaves_the_thread_the_context_that_it_had(on_gpu_1, call, expected, context):
    def work():
        if context == 0:
            cask.pool_stats()
        return call(on_gpu_1).tolist(), _core._simulated_current_context()

    assert in_a_new_thread(work) == (expected, context)


def test_a_call_on_gpu_1_does_not_change_whose_pool_is_meant(on_gpu_1):
    def work():
        cask.sum(on_gpu_1)
        cask.pool_stats()
        return _core._simulated_current_context()

    assert in_a_new_thread(work) == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda x, out: cask.sort(x, out=out),
        lambda x, out: cask.cumsum(x.reshape(2, 2), -1, out=out),
        lambda x, out: cask.segment_max(x, x, out=out),
        lambda x, out: cask.topk(x, 4, out=out),
        lambda x, out: cask.topk(x.reshape(2, 2), 2, out=out),
        lambda x, out: cask.compress(x, x, out=out),
        lambda x, out: cask.counting_sort(x, 256, out=out),
    ],
)
def test_an_output_that_is_all_written_is_not_filled(call):
    def operations(out):
        before = _core._simulated_operations()
        call(x, out)
        return _core._simulated_operations() - before

    x = simulated(np.array([1, 2, 3, 4], np.uint8))
    out = call(x, None)
    assert operations(None) == operations(out)


@pytest.fixture
def made(monkeypatch):
    """The shape and dtype of each array that the library is asked for, by `empty` or as a copy."""
    log, empty, copy = [], SIMULATED_NAMESPACE.empty, _frameworks.ArrayApi.plain_copy
    monkeypatch.setattr(
        SIMULATED_NAMESPACE, "empty", lambda shape, **kwargs: log.append(shape) or empty(shape, **kwargs)
    )
    monkeypatch.setattr(_frameworks.ArrayApi, "plain_copy", lambda self, array: log.append("copy") or copy(self, array))
    return log


@pytest.mark.parametrize(
    "call",
    [
        lambda x: cask.topk(x, 2),
        lambda x: cask.kth(x, 2),
        lambda x: cask.sample(x, simulated(np.arange(4))),
        lambda x: cask.sum(x, 0),
        lambda x: cask.scatter_max(x, simulated(np.arange(4)), 2),
    ],
)
def test_sliced_rows_are_not_copied(made, call):
    call(simulated(np.ones((4, 3, 9), np.float32))[:, -1, 2:7])
    assert made and "copy" not in made


def test_large_scratch_comes_from_the_library(made):
    n = 2**14 + 1  # a scatter of fewer takes no scratch
    x, before = simulated(np.ones(n, np.float64)), cask.pool_stats().reserved_bytes
    cask.sum(x[:10])
    assert made == [()]
    assert cask.scatter_max(x, simulated(np.arange(n)), 2**21 + 1)[n - 1 : n + 1].tolist() == [1, -np.inf]
    assert made[-1][0] > 2**24 > cask.pool_stats().reserved_bytes - before


def test_a_select_that_waits_keeps_no_longer_array():
    kept = cask.flatnonzero(simulated(np.arange(1000) == 7))
    while isinstance(kept.base, np.ndarray):
        kept = kept.base
    assert kept.tolist() == [7]


class Tracked(SimulatedArray):
    """Like a PyTorch tensor, it has a version and may be lazily negated."""

    version = 0
    negated = False


class TrackedLibrary(_frameworks.ArrayApi):
    def is_negated(self, array):
        return array.negated

    def mark_written(self, array):
        array.version += 1

    def empty(self, like, shape, dtype):
        return super().empty(like, shape, dtype).view(Tracked)

    def plain_copy(self, array):
        return simulated(-array if array.negated else array).view(Tracked)

    def assign(self, array, items):
        array[...] = -items if array.negated else items
        array.version += 1


@pytest.fixture
def tracked(monkeypatch):
    def make(items, negated=False):
        array = simulated(np.negative(items) if negated else items).view(Tracked)
        array.negated = negated
        return array

    monkeypatch.setattr(_frameworks, "adapter_for", lambda array: TrackedLibrary())
    return make


def test_the_library_learns_of_each_out_that_was_written(tracked):
    x, first, second = tracked([2, 1]), tracked([0, 0]), tracked([0, 0])
    cask.sort_pairs(x, x, out=(first, second))
    cask.compress(x, x, out=first)
    cask.flatnonzero(x, wait=False, out=first)
    cask.sum(x.reshape(2, 1), -1, out=first)
    with pytest.raises(ValueError, match="overlaps"):
        cask.cumsum_by_key(x, first, out=x)
    assert (x.version, first.version, second.version) == (0, 4, 1)


def test_every_argument_may_be_lazily_negated(tracked):
    x, out = tracked([2, 1, 4], negated=True), tracked([9, 9, 9], negated=True)
    assert cask.sum(x).tolist() == 7
    assert cask.sort_pairs(tracked([3, 2, 1]), x)[1].tolist() == [4, 1, 2]
    cask.segment_sort(x, tracked([0, 2], negated=True), out=out)
    assert (-out).tolist() == [1, 2, 9]
