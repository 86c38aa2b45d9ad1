"""cask.distributed on three processes, against the calls on the whole. Each process runs this file as a script."""

import os
import subprocess
import sys

from conftest import DEVICE, SIMULATED, simulate_pytorch

import cask

RANKS = 3


def check(torch, whole, cuts, rank):
    from cask import distributed

    def same(found, expected):
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)

    own = slice(cuts[rank], cuts[rank + 1])
    rows, indices = torch.stack([whole, whole.flip(0)]), torch.arange(len(whole), device=DEVICE)
    for name in ("sum", "min", "max", "argmin", "argmax"):
        same(getattr(distributed, name)(whole[own]), getattr(cask, name)(whole))
        same(getattr(distributed, name)(rows[:, own], -1), getattr(cask, name)(rows, -1))
    for flag in (False, True):
        same(distributed.topk(rows[:, own], 9, largest=flag), cask.topk(rows, 9, largest=flag))
        same(distributed.cumsum(whole[own], exclusive=flag), cask.cumsum(whole, exclusive=flag)[own])
        same(distributed.kth(whole[own], 4, largest=flag), cask.kth(whole, 4, largest=flag))
        expected = cask.sort_pairs(whole, indices, descending=flag)
        same(distributed.sort(whole[own], descending=flag), expected.keys[own])
        same(distributed.sort_pairs(whole[own], indices[own], descending=flag).values, expected.values[own])
    same(distributed.quantile(whole[own], [0, 0.375, 1]), cask.quantile(whole, [0, 0.375, 1]))
    same(distributed.histogram(whole[own], 4, (0, 3)), cask.histogram(whole, 4, (0, 3)))
    if not whole.is_floating_point():
        same(distributed.bincount(whole[own], 4), cask.bincount(whole, 4))


def main(rank, store):
    import torch

    if SIMULATED:
        simulate_pytorch(torch)
    torch.distributed.init_process_group(
        "gloo" if SIMULATED else "nccl", f"file://{store}", world_size=RANKS, rank=rank
    )
    torch.manual_seed(0)
    numbers = torch.randint(-3, 4, (120,)).to(DEVICE)
    check(torch, numbers.to(torch.uint8), [0, 7, 7, 120], rank)
    check(torch, numbers * 2**40, [0, 90, 120, 120], rank)
    check(torch, numbers.half() * numbers.flip(0).sign(), [0, 0, 50, 120], rank)
    check(torch, torch.tensor([-torch.inf, torch.nan, 1, -0.0, torch.nan], device=DEVICE), [0, 1, 3, 5], rank)
    check(torch, torch.full((2,), -torch.inf, device=DEVICE), [0, 0, 1, 2], rank)
    check(torch, torch.zeros(0, device=DEVICE), [0, 0, 0, 0], rank)
    torch.distributed.destroy_process_group()


def test_results_are_those_of_one_gpu(torch, tmp_path):
    loopback = {
        "GLOO_SOCKET_IFNAME": "lo",
        "NCCL_SOCKET_IFNAME": "lo",
        "NCCL_IB_DISABLE": "1",
        "NCCL_RAS_ENABLE": "0",
        "NCCL_NET_PLUGIN": "none",
    }
    ranks = [
        subprocess.Popen(
            [sys.executable, "-B", __file__, str(rank), tmp_path / "store"],
            env={**os.environ, **loopback, "NCCL_HOSTID": f"rank{rank}"},
        )
        for rank in range(RANKS)
    ]
    try:
        assert [each.wait(300) for each in ranks] == [0] * RANKS
    finally:
        for each in ranks:
            each.kill()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
