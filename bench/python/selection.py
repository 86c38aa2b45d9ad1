"""Time top-k and sampling on the rows that inference engines run, under graph replay.

The peers are PyTorch, and FlashInfer and SGLang if they are installed. Those two first compile for minutes.

Usage: selection.py RESULTS.json
"""

import sys
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import NamedTuple

import torch
from compare import Row, Work, save, under_replay
from torch import Tensor

import cask

VOCABULARY = 2**17


class Case(NamedTuple):
    rows: int
    length: int
    k: int
    ragged: bool = False
    dtype: torch.dtype = torch.float32

    def title(self) -> str:
        length = f"up to {self.length:,}" if self.ragged else f"{self.length:,}"
        return f"{self.rows:,} of {length}, {str(self.dtype).removeprefix('torch.')}, k = {self.k:,}"


CASES = (
    *(Case(rows, VOCABULARY, k) for rows in (1, 32, 256) for k in (50, 2048)),
    Case(256, VOCABULARY, 2048, dtype=torch.bfloat16),
    Case(256, VOCABULARY, 64, ragged=True),
    Case(4096, 2**15, 2048, ragged=True),
    Case(2**14, 256, 8),
)


def engines_top_k(x: Tensor, lengths: Tensor, case: Case) -> dict[str, Work]:
    """Of these, only FlashInfer's plain top-k writes the values too."""
    works: dict[str, Work] = {}
    zeros = torch.zeros_like(lengths)
    if find_spec("flashinfer"):
        from flashinfer import topk

        if case.ragged:
            works["FlashInfer unsorted"] = partial(topk.top_k_ragged_transform, x, zeros, lengths, case.k)
        else:
            works["FlashInfer"] = partial(topk.top_k, x, case.k, sorted=True)
            works["FlashInfer unsorted"] = partial(topk.top_k, x, case.k)
    if find_spec("sglang"):
        from sglang.kernels.ops.attention.dsv4 import topk as kernels

        out = lengths.new_empty(case.rows, case.k)
        works["SGLang prefill"] = partial(
            kernels.topk_transform_ragged_v2, x, lengths, out_offsets=zeros, out_indices=out
        )
        if case.dtype == torch.float32:
            plan = kernels.plan_topk_v2(lengths)
            works["SGLang decode"] = partial(kernels.topk_transform_paged_v2, x, lengths, None, out, 1, plan)
    return works


def top_k(case: Case) -> Row:
    x = torch.randn(case.rows, case.length, device="cuda", dtype=case.dtype)
    shortest = case.k if case.ragged else case.length
    lengths = torch.randint(shortest, case.length + 1, (case.rows,), device="cuda", dtype=torch.int32)
    x[torch.arange(case.length, device="cuda") >= lengths[:, None]] = -torch.inf  # for PyTorch, which reads whole rows
    begins = torch.arange(case.rows, device="cuda", dtype=torch.int32) * case.length
    ours = partial(cask.topk, x, case.k)
    if case.ragged:
        ours = partial(cask.segment_topk, x.view(-1), (begins, begins + lengths), case.k)
    expected = torch.topk(x, case.k).values
    for values in (ours().values, ours(sorted=False).values.sort(descending=True).values):
        if not torch.equal(values, expected):
            raise RuntimeError(f"{case}: the results differ")
    works: dict[str, Work] = {
        "cask": ours,
        "cask unsorted": partial(ours, sorted=False),
        "PyTorch": partial(torch.topk, x, case.k),
        "PyTorch unsorted": partial(torch.topk, x, case.k, sorted=False),
    }
    return under_replay(case.title(), works | engines_top_k(x, lengths, case))


def sample(rows: int, spread: float, k: int, p: float = 0.9) -> Row:
    logits, seeds = torch.randn(rows, VOCABULARY, device="cuda") * spread, torch.arange(rows, device="cuda")
    works: dict[str, Work] = {"cask": partial(cask.sample, logits, seeds, top_k=k, top_p=p)}
    if find_spec("flashinfer"):
        from flashinfer import sampling

        works["FlashInfer"] = (
            partial(sampling.top_k_top_p_sampling_from_logits, logits, k, p, seed=0, offset=0)
            if k
            else lambda: sampling.top_p_sampling_from_probs(sampling.softmax(logits), p, seed=0, offset=0)
        )
    return under_replay(f"{rows} rows, deviation {spread}, top-p {p}" + (f", top-k {k}" if k else ""), works)


def main(results_path: str) -> None:
    torch.manual_seed(0)
    save(
        results_path,
        peers=[f"{name} {version(name)}" for name in ("flashinfer-python", "sglang") if find_spec(name.split("-")[0])],
        top_k=[top_k(case) for case in CASES],
        sample=[sample(rows, spread, k) for rows in (1, 32, 256) for spread in (1, 5) for k in (0, 50)],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
