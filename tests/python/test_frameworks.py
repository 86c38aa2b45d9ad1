"""What is particular to each library: its streams, graphs and own results. These need a GPU."""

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


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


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


def test_jax_gets_32_bits_by_default_and_no_out():
    jax = pytest.importorskip("jax")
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
