"""cask's calls as PyTorch operators."""

import runpy
from pathlib import Path

import pytest
from conftest import DEVICE, SIMULATED
from traced_calls import CALLS, DIFFERENTIABLE, W, X

import cask

BACKEND = "aot_eager" if SIMULATED else "inductor"
every_call = pytest.mark.parametrize("name", CALLS)


@pytest.fixture
def arrays(torch):
    torch.compiler.reset()
    return torch.tensor(X, device=DEVICE), torch.tensor(W, device=DEVICE)


def function_of(torch, name):
    return lambda x, w: CALLS[name](x, w, lambda items: torch.tensor(items, device=DEVICE))


def gradients(torch, function, arrays):
    arrays = [each.clone().requires_grad_() for each in arrays]
    loss = sum((each * each).sum() for each in function(*arrays))
    return torch.autograd.grad(loss, arrays, allow_unused=True, materialize_grads=True)


def test_every_operator_passes_opcheck(torch, arrays):
    from torch.utils._python_dispatch import TorchDispatchMode

    uses = {}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            if operator.namespace == "cask":
                uses.setdefault(operator, []).append(args)
            return operator(*args, **kwargs or {})

    with Recorder():
        for name in CALLS:
            function_of(torch, name)(*arrays)
        cask.unique(arrays[0] > 0, return_inverse=True, return_counts=True)
    assert {operator._opname for operator in uses} == set(cask._operator.OPERATORS)
    for operator, all_arguments in uses.items():
        for arguments in all_arguments:
            torch.library.opcheck(operator, arguments, test_utils=("test_schema", "test_faketensor"))
        if not SIMULATED:  # there the next test stands for the other checks, in a fraction of their time
            torch.library.opcheck(operator, all_arguments[0])


@every_call
def test_it_compiles_whole_with_the_same_results_and_gradients(torch, arrays, name):
    function = function_of(torch, name)
    compiled = torch.compile(function, fullgraph=True, backend=BACKEND)
    if name in DIFFERENTIABLE:
        torch.testing.assert_close(gradients(torch, compiled, arrays), gradients(torch, function, arrays))
    else:
        torch.testing.assert_close(compiled(*arrays), function(*arrays))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_match_finite_differences(torch, arrays, name):
    arrays = [each.requires_grad_() for each in arrays]
    assert torch.autograd.gradcheck(function_of(torch, name), arrays, fast_mode=SIMULATED)


@every_call
def test_vmap_is_a_loop(torch, arrays, name):
    function, (x, w) = function_of(torch, name), arrays
    xs, ws = torch.stack([x, -x], 1), torch.stack([w, w.flip(0)])
    expected = [torch.stack(parts) for parts in zip(function(x, w), function(-x, w.flip(0)), strict=True)]
    torch.testing.assert_close(list(torch.vmap(function, (1, 0))(xs, ws)), expected, equal_nan=True)


def model(x, ids):
    kept = cask.compress(x > 0, x)
    return cask.topk(x, 2).values, cask.scatter_sum(x, ids, x.shape[0] // 2), cask.cumsum(kept)


@pytest.mark.parametrize("tracer", ["compile", "export", "make_fx", "trace"])
def test_a_trace_serves_other_sizes(torch, arrays, tracer):
    from torch.fx.experimental.proxy_tensor import make_fx

    if tracer == "trace" and not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no jit.trace")

    class Model(torch.nn.Module):
        def forward(self, x, ids):
            return model(x, ids)

    first = arrays[0], torch.arange(6, device=DEVICE)
    rows = 6 if tracer == "trace" else 10
    second = torch.randn(rows, 3, dtype=torch.float64, device=DEVICE), torch.arange(rows, device=DEVICE) // 3
    traced = {
        "compile": lambda: torch.compile(model, fullgraph=True, dynamic=True, backend=BACKEND),
        "export": lambda: torch.export.export(
            Model(), first, dynamic_shapes=[{0: torch.export.Dim.DYNAMIC}] * 2
        ).module(),
        "make_fx": lambda: make_fx(model, tracing_mode="symbolic")(*first),
        "trace": lambda: torch.jit.trace(model, first),
    }[tracer]()
    torch.testing.assert_close(traced(*first), model(*first))
    with torch.compiler.set_stance("fail_on_recompile"):
        torch.testing.assert_close(traced(*second), model(*second))


def test_what_cannot_be_traced_or_derived_raises(torch, arrays):
    from torch.fx.experimental.proxy_tensor import make_fx

    x, w = arrays
    with pytest.raises(RuntimeError, match="out cannot be traced"):
        make_fx(lambda x: cask.sort(x, out=x))(x)
    with pytest.raises(NotImplementedError, match="jvp"):
        torch.func.jvp(cask.sum, (x,), (x,))
    with pytest.raises(NotImplementedError, match="jvp"):
        torch.compile(lambda x: torch.func.jvp(cask.sum, (x,), (x,)), backend=BACKEND)(x)
    with pytest.raises(ValueError, match="axis is -2"):
        torch.vmap(lambda row: cask.sum(row, -2))(x)
    with pytest.raises(ValueError, match="at least one dimension"):
        torch.vmap(lambda item: cask.segment_sum(item, torch.arange(2, device=DEVICE)))(w)
    with pytest.raises(NotImplementedError, match="unique has no gradient"):
        cask.unique(x.requires_grad_()).sum().backward()
    ids = torch.arange(2, device=DEVICE)
    with pytest.raises(NotImplementedError, match="may overlap"):
        cask.segment_sum(x, (ids, ids + 2)).sum().backward()


def test_per_sample_and_second_gradients(torch, arrays):
    x = arrays[0]
    ours, theirs = (lambda row: cask.topk(row, 2).values.prod()), (lambda row: row.topk(2).values.prod())
    torch.testing.assert_close(torch.vmap(torch.func.grad(ours))(x), torch.vmap(torch.func.grad(theirs))(x))
    hessian = torch.autograd.functional.hessian
    torch.testing.assert_close(hessian(ours, x[0]), hessian(theirs, x[0]))


def test_ties_and_zeros_get_pytorchs_gradients(torch):
    x = torch.tensor([[2.0, 0, 2, 0, 1], [3, 3, 1, 3, 0]], device=DEVICE)
    for ours, theirs in [
        (cask.max, torch.amax),
        (cask.cumprod, torch.cumprod),
        (cask.cummax, lambda *a: torch.cummax(*a)[0]),
    ]:
        found, expected = (gradients(torch, lambda x, f=f: [f(x, 1) + 1], [x]) for f in (ours, theirs))
        torch.testing.assert_close(found, expected)


def test_16_bit_gradients_are_shared_among_more_items_than_they_can_count(torch):
    count = 2**16
    x, ends = torch.ones(count, dtype=torch.float16, device=DEVICE), torch.tensor([0, count], device=DEVICE)
    for call in (cask.max, lambda x: cask.segment_mean(x, ends), lambda x: cask.segment_max(x, ends)):
        leaf = x.clone().requires_grad_()
        (call(leaf) * 1024).sum().backward()
        assert leaf.grad.unique().tolist() == [1024 / count]


def test_a_compiled_setting_may_change(torch):
    def model(x, seeds, share):
        return cask.sample(x, seeds, temperature=share), cask.quantile(x, share)

    x, seeds = torch.randn(3, 9, device=DEVICE), torch.arange(3, device=DEVICE)
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend=BACKEND)
    for share in (0.25, 0.75):
        torch.testing.assert_close(compiled(x, seeds, share), model(x, seeds, share))
    with pytest.raises(TypeError, match="top_k is None"):
        cask.sample(x.requires_grad_(), seeds, top_k=None)


def test_items_that_are_left_out_may_be_anything(torch):
    x, w = (torch.tensor([1, each], device=DEVICE) for each in (-torch.inf, torch.nan))
    ids, offsets = torch.tensor([0, -1], device=DEVICE), torch.arange(2, device=DEVICE)
    for call in (
        lambda x, w: [cask.scatter_sum(x, ids, 1, weights=w)],
        lambda x, w: [cask.segment_max(x, offsets, weights=w)],
        lambda x, w: [cask.segment_cumsum(x, offsets, weights=w)],
    ):
        assert [each.tolist() for each in gradients(torch, call, [x, w])] == [[2, 0], [2, 0]]


def test_empty_arrays_and_batches(torch, arrays):
    x, ids = arrays[0], torch.zeros(0, 6, dtype=torch.int64, device=DEVICE)
    assert torch.vmap(lambda ids: cask.scatter_sum(x, ids, 2))(ids).shape == (0, 2, 3)
    assert gradients(torch, lambda x: [cask.take_rows(x, ids.new_zeros(2))], [x[:0]])[0].shape == (0, 3)


def test_results_that_no_gradient_reads_may_change_in_place(torch, arrays):
    x = arrays[0].requires_grad_()
    inner = x * 1
    values = cask.topk(inner, 1).values
    inner += 1
    values *= 2
    values.sum().backward()
    assert x.grad.sum().item() == 12


def test_autocast_widens_what_pytorch_widens(torch):
    x = torch.ones(3000, dtype=torch.float16, device=DEVICE, requires_grad=True)
    torch.set_autocast_enabled(True)
    try:
        sums, best = cask.cumsum(x), cask.max(x)
    finally:
        torch.set_autocast_enabled(False)
    sums[-1].backward()
    assert (sums[2998].item(), sums.dtype, best.dtype, x.grad.dtype) == (2999, torch.float32, x.dtype, x.dtype)


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2"])
def test_floats_of_8_bits(torch, dtype):
    x = torch.randn(4, 50, device=DEVICE).to(getattr(torch, dtype))
    assert cask.sort(x).dtype == cask.max(x, 0).dtype == x.dtype
    assert torch.equal(cask.topk(x, 5).values.float(), x.float().topk(5).values)
    torch.testing.assert_close(cask.sum(x, 1), x.float().sum(1))
    assert cask.max(x[:0]).float() <= torch.finfo(x.dtype).min
    with pytest.raises(TypeError, match="one dtype"):
        cask.merge(x[0], x[1].bfloat16())


@pytest.mark.parametrize("name", ["decoding_step", "graph_network"])
def test_the_example_runs(torch, name):
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")
    example["main"](DEVICE, BACKEND)
