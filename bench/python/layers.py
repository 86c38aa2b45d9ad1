"""Time cask's grouping beside PyTorch's in both its modes, and any axis under graph replay.

Usage: layers.py RESULTS.json
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import torch
from compare import Row, Work, save, timed, under_replay
from torch import Tensor

import cask

Layer = Callable[[Tensor], Tensor]


def deterministic(work: Work) -> None:
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        work()
    finally:
        torch.use_deterministic_algorithms(False)


def in_both_modes(title: str, ours: Work, theirs: Work, **others: Work) -> Row:
    works: dict[str, Work] = {"cask": ours, "PyTorch": theirs, "PyTorch, deterministic": partial(deterministic, theirs)}
    return timed(title, works | {f"PyTorch's {name}": work for name, work in others.items()})


def make_ids(count: int, size: int, skewed: bool) -> Tensor:
    uniform = torch.rand(count, device="cuda", dtype=torch.float64)
    return (size**uniform - 1 if skewed else uniform * size).long()


def scatter(x: Tensor, ids: Tensor, size: int, reduction: str = "sum") -> Tensor:
    zeros = x.new_zeros(size, *x.shape[1:])
    if reduction == "sum":
        return zeros.index_add(0, ids, x)
    return zeros.scatter_reduce(0, ids[:, None].expand_as(x), x, reduction, include_self=False)


def grouping(skewed: bool) -> Iterator[Row]:
    kind = "skewed" if skewed else "uniform"
    for shape, size in (((2**25,), 256), ((2**25,), 2**21), ((2**25,), 2**24), ((2**19, 64), 2**15)):
        x, ids = torch.randn(shape, device="cuda").sign(), make_ids(shape[0], size, skewed)
        torch.testing.assert_close(cask.scatter_sum(x, ids, size), scatter(x, ids, size))
        yield in_both_modes(
            f"scatter_sum {shape} into {size}, {kind}",
            partial(cask.scatter_sum, x, ids, size),
            partial(scatter, x, ids, size),
            **({"bincount": partial(torch.bincount, ids, x, size)} if x.ndim == 1 else {}),
        )
    x, ids = (torch.randn(2**25, device="cuda") * 15).exp(), make_ids(2**25, 2**21, skewed)
    yield in_both_modes(
        f"scatter_sum of any size, {kind}", partial(cask.scatter_sum, x, ids, 2**21), partial(scatter, x, ids, 2**21)
    )
    ids = make_ids(2**25, 2**23, skewed)
    ours, theirs = (
        partial(unique, ids, return_inverse=True, return_counts=True) for unique in (cask.unique, torch.unique)
    )
    yield in_both_modes(f"unique, {kind}", ours, theirs)


def graph_layers(nodes: int = 2**16) -> Iterator[Row]:
    ids = make_ids(2**20, nodes, True).sort().values
    x, offsets = torch.randn(2**20, 64, device="cuda", requires_grad=True), cask.bucket_offsets(ids, nodes)

    def softmax(x: Tensor) -> Tensor:
        powers = (x - scatter(x.detach(), ids, nodes, "amax")[ids]).exp()
        return powers / scatter(powers, ids, nodes)[ids]

    def both_ways(layer: Layer) -> object:
        result = layer(x)
        return torch.autograd.grad(result, x, result.detach())

    layers: dict[str, tuple[Layer, Layer]] = {
        "sum": (lambda x: cask.segment_sum(x, offsets), lambda x: scatter(x, ids, nodes)),
        "mean": (lambda x: cask.segment_mean(x, offsets), lambda x: scatter(x, ids, nodes, "mean")),
        "max": (lambda x: cask.segment_max(x, offsets), lambda x: scatter(x, ids, nodes, "amax")),
        "softmax": (lambda x: cask.segment_softmax(x, offsets), softmax),
    }
    for name, (ours, theirs) in layers.items():
        yield in_both_modes(
            f"{name} over edges, forward and backward", partial(both_ways, ours), partial(both_ways, theirs)
        )


def axes() -> Iterator[Row]:
    calls = {
        "sum": "sum",
        "max": "amax",
        "argmax": "argmax",
        "cumsum": "cumsum",
        "cummax": "cummax",
        "argsort": "argsort",
    }
    for shape in ((256, 256), (64, 128, 128), (2**15, 1024), (2**21, 16), (2**24, 2)):
        x = torch.randn(shape, device="cuda")
        for axis, (ours, theirs) in ((axis, names) for axis in range(x.ndim) for names in calls.items()):
            works = {"cask": partial(getattr(cask, ours), x, axis), "PyTorch": partial(getattr(torch, theirs), x, axis)}
            yield under_replay(f"{ours} of {shape} along {axis}", works, 10 if x.numel() <= 2**20 else 1)


def main(results_path: str) -> None:
    torch.manual_seed(0)
    save(results_path, grouping=[*grouping(False), *grouping(True), *graph_layers()], axes=list(axes()))


if __name__ == "__main__":
    main(*sys.argv[1:])
