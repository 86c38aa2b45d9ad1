"""Keys with a pattern, of every type and size, against PyTorch.

Each type has kernels of its own, and only some patterns reach their rarer paths. CASK_PATTERN_SEEDS sets how many cases
each test makes.
"""

import os
import random

import pytest
from conftest import DEVICE, SIMULATED

import cask

DTYPES = "uint8 int8 int16 int32 int64 bfloat16 float16 float32 float64".split()
MOST_BITS = 12 if SIMULATED else 24
SEEDS = int(os.environ.get("CASK_PATTERN_SEEDS", 3 if SIMULATED else 100))


class Case:
    def __init__(self, torch, seed):
        torch.manual_seed(seed)
        self.torch, self.random = torch, random.Random(seed)
        self.dtype = getattr(torch, self.random.choice(DTYPES))
        self.n = self.up_to(2**MOST_BITS, least=2 ** (MOST_BITS // 3))
        self.descending = self.random.random() < 0.5

    def up_to(self, most, least=1):
        return int(least * (most / least) ** self.random.random())

    def integers(self, n):
        places, period = self.torch.arange(n, device=DEVICE), self.up_to(n + 1)
        noise = self.torch.randint_like(places, period)
        return self.random.choice(
            [places, n - places, places // period, places % period, noise, places + noise, n // (noise + 1)]
        )

    def keys(self, n):
        return self.integers(n).to(self.dtype)

    def offsets(self):
        """Return those of even or very uneven segments, and each item's segment."""
        cuts = self.torch.rand(self.up_to(self.n), device=DEVICE, dtype=self.torch.float64) ** self.up_to(20)
        offsets = self.torch.cat([cuts.new_zeros(1), cuts.sort().values, cuts.new_ones(1)]).mul(self.n).long()
        return offsets, self.torch.repeat_interleave(offsets.diff())

    def same(self, found, expected):
        assert self.torch.equal(found, expected.to(found.dtype))


@pytest.fixture(params=range(SEEDS))
def case(torch, request):
    return Case(torch, request.param)


def test_sorts_and_selection_in_rows(case):
    rows = case.random.choice([1, case.up_to(case.n)])
    x = case.keys(case.n // rows * rows).reshape(rows, -1)
    values, indices = x.sort(descending=case.descending, stable=True)
    case.same(cask.sort(x, descending=case.descending), values)
    case.same(cask.argsort(x, descending=case.descending), indices)
    for k in (case.up_to(min(x.shape[1], most)) for most in (2048, 2048, 2048, 8192, case.n)):
        case.same(cask.topk(x, k, largest=case.descending).indices, indices[:, :k])
        case.same(cask.kth(x, k - 1, largest=case.descending).indices, indices[:, k - 1])


def test_sorts_and_selection_in_segments(torch, case):
    x, (offsets, ids) = case.keys(case.n), case.offsets()
    by_key = x.argsort(descending=case.descending, stable=True)
    indices = by_key[ids[by_key].argsort(stable=True)] - offsets[ids]
    case.same(cask.segment_argsort(x, offsets, descending=case.descending), indices)
    k = case.up_to(min(8192, 2 * 2**MOST_BITS // len(offsets)))
    places = offsets[:-1, None] + torch.arange(k, device=DEVICE)
    first = torch.where(places < offsets[1:, None], indices[places.clamp(max=case.n - 1)], -1)
    case.same(cask.segment_topk(x, offsets, k, largest=case.descending).indices, first)
    case.same(cask.segment_kth(x, offsets, k - 1, largest=case.descending).indices, first[:, -1])
    case.same(cask.segment_ids(offsets, case.n), ids)


def test_sums_of_segments_and_by_ids(torch, case):
    width = case.random.choice([1, 1, case.up_to(100)])
    case.n = max(case.n // width, 1)
    (offsets, ids), small = case.offsets(), torch.randint(2, (case.n, width), device=DEVICE)
    x, wide = small.to(case.dtype), "float64" if case.dtype.is_floating_point else "int64"
    running = torch.cat([small[:1] * 0, small.T.contiguous().cumsum(1).T])
    for invariant in (False, True):
        case.same(cask.segment_sum(x, offsets, dtype=wide, invariant=invariant), running[offsets].diff(dim=0))
        case.same(cask.segment_cumsum(x, offsets, dtype=wide, invariant=invariant), running[1:] - running[offsets[ids]])
    size = case.up_to(2**MOST_BITS // width)
    ids = case.integers(case.n) % size
    case.same(cask.scatter_sum(x, ids, size, dtype=wide), small.new_zeros(size, width).index_add(0, ids, small))
    case.same(cask.bincount(ids, size), ids.bincount(minlength=size))
    case.same(cask.counting_sort(ids, size).indices, ids.argsort(stable=True))


def test_searches_merges_and_distinct_keys(torch, case):
    x, table = case.keys(case.n), case.keys(case.up_to(2**MOST_BITS)).sort().values
    for side in ("left", "right"):
        case.same(cask.searchsorted(table, x, side), torch.searchsorted(table, x, side=side))
    case.same(cask.merge(table, x.sort().values), torch.cat([table, x]).sort().values)
    for ours, theirs in ((cask.unique, torch.unique), (cask.unique_consecutive, torch.unique_consecutive)):
        found, expected = (call(x, return_inverse=True, return_counts=True) for call in (ours, theirs))
        for part in zip(found, expected, strict=True):
            case.same(*part)
