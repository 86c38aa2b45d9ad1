"""What is particular to each library: its streams, graphs and own results. These need a GPU."""

import concurrent.futures
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import SIMULATED

import cask

pytestmark = pytest.mark.skipif(SIMULATED, reason="needs a GPU")


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(3_000_017,), (300, 1001)])
def test_results_are_pytorchs(torch, dtype, shape):
    x = torch.randn(shape, device="cuda").to(getattr(torch, dtype))
    expected = torch.sort(x, stable=True)
    assert torch.equal(cask.sort(x), expected.values)
    assert torch.equal(cask.argsort(x), expected.indices)
    assert torch.equal(cask.topk(x, 50)[0], torch.topk(x, 50).values)
    assert torch.equal(cask.max(x, -1), x.amax(-1))
    assert torch.equal(cask.compress(x > 0, x), x[x > 0])
    assert torch.equal(cask.cumsum((x > 0).byte(), -1), (x > 0).byte().cumsum(-1))
    torch.testing.assert_close(cask.sum(x, -1, dtype=torch.float64), x.sum(-1, dtype=torch.float64))


def test_it_runs_on_pytorchs_current_stream(torch):
    x = torch.nn.Parameter(torch.zeros(100000, device="cuda"))
    cask.sum(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), torch.no_grad():
        torch.cuda._sleep(100_000_000)
        x += 1
        assert cask.sum(x).item() == 100000


def test_it_is_captured_in_a_pytorch_graph(torch):
    x, graph = torch.zeros(300000, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ordered, (_, count) = cask.sort(x), cask.flatnonzero(x, wait=False)
        with pytest.raises(RuntimeError, match="wait must be False"):
            cask.flatnonzero(x)
    for _ in range(2):
        x.normal_().relu_()
        graph.replay()
        assert torch.equal(ordered, x.sort().values)
        assert count.item() == x.count_nonzero().item()


def test_graphs_in_one_pool_share_their_scratch(torch):
    x, pool = torch.randn(2**22, device="cuda"), torch.cuda.graph_pool_handle()
    out, graphs, sizes = cask.argsort(x), [torch.cuda.CUDAGraph() for _ in range(8)], []
    for graph in graphs:
        with torch.cuda.graph(graph, pool):
            cask.argsort(x, out=out)
        sizes.append(torch.cuda.memory_reserved() + cask.pool_stats().graph_bytes)
    assert sizes[-1] - sizes[0] < x.nbytes
    for graph in graphs:
        x.normal_()
        graph.replay()
        assert torch.equal(out, x.argsort(stable=True))


# Each gets 4 floats, and two outputs of 4 floats, and returns the outputs that it used.
CALLS_WITH_OUT = {
    "sum": lambda x, a, b: [cask.sum(x, out=a[0])],
    "cumsum": lambda x, a, b: [cask.cumsum(x, out=a)],
    "sort": lambda x, a, b: [cask.sort(x, out=a)],
    "sort_pairs": lambda x, a, b: cask.sort_pairs(x, x, out=(b, a)),
    "compress": lambda x, a, b: [cask.compress(x, x, out=a)],
    "compress without a wait": lambda x, a, b: cask.compress(x, x, wait=False, out=a)[:1],
    "unique_by_key": lambda x, a, b: cask.unique_by_key(x, x, out=(a, b)),
}


def test_autograd_notices_that_a_saved_tensor_was_sorted_in_place(torch):
    w, x = torch.ones(3, device="cuda", requires_grad=True), torch.tensor([3.0, 1.0, 2.0], device="cuda")
    loss = (w * x).sum()
    cask.sort(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("name", CALLS_WITH_OUT)
@pytest.mark.parametrize("step", [1, 2])
def test_every_out_gets_a_new_version_and_no_input_does(torch, name, step):
    x = torch.ones(4, device="cuda")
    a, b = (torch.empty(4 * step, device="cuda")[::step] for _ in range(2))
    assert all(out._version > 0 for out in CALLS_WITH_OUT[name](x, a, b))
    assert x._version == 0


@pytest.mark.parametrize("name", CALLS_WITH_OUT)
def test_an_out_that_requires_grad_is_written_only_without_grad_mode(torch, name):
    x, b = torch.ones(4, device="cuda", requires_grad=True), torch.zeros(4, device="cuda")
    a = torch.zeros(4, device="cuda", requires_grad=True)
    with pytest.raises(RuntimeError, match="out.* requires grad"):
        CALLS_WITH_OUT[name](x, a, b)
    assert a.tolist() == b.tolist() == [0] * 4
    with torch.no_grad():
        CALLS_WITH_OUT[name](x, a, b)
    assert a[0].item() > 0


def test_out_works_in_inference_mode(torch):
    with torch.inference_mode():
        x = torch.tensor([3, 1, 2], device="cuda")
        assert cask.sort(x, out=x).tolist() == [1, 2, 3]


def test_lazy_views_are_read_as_their_items(torch):
    def negated(items):
        return torch._neg_view(-torch.tensor(items, device="cuda"))

    assert cask.sum(torch.tensor([1 + 2j], device="cuda").conj().imag).item() == -2
    assert [part.tolist() for part in cask.sort_pairs(negated([2, 1]), negated([5, 6]))] == [[1, 2], [6, 5]]
    assert cask.segment_sum(negated([1, 2, 4]), negated([0, 2, 3])).tolist() == [3, 4]
    assert cask.segment_sum(negated([1, 2, 4]), (negated([1]), negated([3]))).tolist() == [6]
    assert cask.cumsum(torch._efficientzerotensor(3, device="cuda")).tolist() == [0, 0, 0]


def test_a_negated_out_is_written_as_its_items(torch):
    x = torch.tensor([3.0, 1.0, 2.0], device="cuda")
    out = torch._neg_view(torch.full((3,), 9.0, device="cuda"))
    assert cask.segment_sort(x, torch.tensor([0, 2], device="cuda"), out=out).tolist() == [1, 3, -9]
    assert cask.sort(out, out=out).tolist() == [-9, 1, 3]


def test_unwritten_places_are_filled_at_each_replay_of_a_graph(torch):
    x, graph = torch.ones(5, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        (indices, _), (values, _) = cask.flatnonzero(x, wait=False), cask.topk(x, 6)
    for kept in (4, 1):
        x[kept:] = 0
        values.fill_(9)
        graph.replay()
        assert indices.tolist() == [*range(kept)] + [-1] * (5 - kept)
        assert values.tolist() == [1] * kept + [0] * (6 - kept)


def test_a_thread_without_a_context_may_call(library):
    x = library.put(np.array([0, 5, 0, 7], np.int32))
    for call, expected in ((cask.flatnonzero, [1, 3]), (cask.sort, [0, 0, 5, 7])):
        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            assert library.get(thread.submit(call, x).result()).tolist() == expected


CALLS_ON_GPU_1 = """
import ctypes, threading
import cask
{setup}

def calls():
    cask.sum(x), cask.flatnonzero(x), cask.flatnonzero(x, wait=False), cask.topk(x, 9), cask.sort(x[::2], out=x[1::2])
    finished.append(True)

finished = []
calls()
thread = threading.Thread(target=calls)
thread.start()
thread.join()
flags, active = ctypes.c_uint(), ctypes.c_int()
assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxGetState(0, ctypes.byref(flags), ctypes.byref(active)) == 0
print(len(finished), active.value)
"""
ARRAYS_ON_GPU_1 = {
    "torch": "import torch; x = torch.ones(4, device='cuda:1')",
    "cupy": "import cupy; cupy.cuda.Device(1).use(); x = cupy.ones(4)",
}


@pytest.mark.parametrize("name", ARRAYS_ON_GPU_1)
def test_calls_on_gpu_1_create_no_context_on_gpu_0(name):
    cuda = pytest.importorskip(name).cuda
    if (cuda.device_count() if name == "torch" else cuda.runtime.getDeviceCount()) < 2:
        pytest.skip("needs two GPUs")
    script = CALLS_ON_GPU_1.format(setup=ARRAYS_ON_GPU_1[name])
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.split() == ["2", "0"], result.stderr


def test_it_runs_on_cupys_current_stream():
    cupy = pytest.importorskip("cupy")
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() { for (int i = 0; i < 50; ++i) __nanosleep(1000000); }', "spin"
    )
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(100000, "float32")
        for round in (1, 2):  # the first loads the kernels, which waits
            spin((1,), (1,), ())
            x += 1
            assert cask.sum(x).item() == round * 100000


def test_libraries_are_not_mixed_and_host_tensors_are_refused(torch):
    cupy = pytest.importorskip("cupy")
    with pytest.raises(TypeError, match="offsets belongs to another library"):
        cask.segment_sum(torch.ones(4, device="cuda"), cupy.array([0, 4]))
    with pytest.raises(TypeError, match="x is not on a GPU"):
        cask.sum(torch.ones(4))


def test_jax_gets_32_bits_by_default_and_no_out(jax, request):
    request.addfinalizer(lambda: jax.config.update("jax_enable_x64", True))
    jax.config.update("jax_enable_x64", False)
    x = jax.numpy.array([3, 1, 2])
    first, second, order = cask.sum(x), cask.sum(x * 2), cask.argsort(x)
    assert (int(first), int(second), int(jax.numpy.zeros((), np.int32))) == (6, 12, 0)
    assert (order.dtype, order.tolist()) == (np.int32, [1, 2, 0])
    with pytest.raises(TypeError, match="out cannot be written"):
        cask.sort(x, out=x)


def test_without_a_gpu_it_imports_alone_and_says_why_it_cannot_run():
    script = "import sys, cask; assert not {'torch', 'cupy', 'jax', 'numpy'} & set(sys.modules); cask.sum([1])"
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "No GPU can be used" in result.stderr


def test_the_example_and_the_snippets_in_the_docs_run(torch):
    root = Path(__file__).parents[2]
    runpy.run_path(root / "examples" / "ragged_rows.py")
    snippets = list(runpy.run_path(root / "tests" / "docs" / "snippets.py")["snippets"]("python"))
    assert snippets
    for page, _, code in snippets:
        exec(compile(code, page, "exec"), {})
