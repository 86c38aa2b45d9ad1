"""Frozen with release 0.1: do not edit. Every public name of the package, and every argument by its keyword."""

import re

import numpy as np

import cask

LOWEST, HIGHEST = -(2**31), 2**31 - 1


class Checks:
    """`put` and `get` copy an array from and to NumPy. `writable` tells whether the library's arrays can be `out`."""

    def __init__(self, put, get, writable):
        self.put, self.get, self.writable = put, get, writable
        self.x = self.array([3, 1, 4, 1, 5, 2])
        self.matrix = self.array([[3, 1, 4], [1, 5, 2]])
        self.keys = self.array([7, 7, 0, 8, 8, 8])
        self.tens = self.array([10, 20, 30, 40, 50, 60])
        self.offsets = self.array([0, 2, 2, 6])  # the segments of `x` are [3, 1], [] and [4, 1, 5, 2]

    def array(self, items):
        return self.put(np.array(items, np.int32))

    def items(self, result):
        return tuple(map(self.items, result)) if isinstance(result, tuple) else self.get(result).tolist()

    def expect(self, call, expected, arguments, **options):
        """Pass `arguments` by position and by keyword, and then add `out`. Two outputs are expected as a tuple."""
        result = call(*arguments.values(), **options)
        assert self.items(result) == expected, call.__name__
        assert self.items(call(**arguments, **options, out=None)) == expected, call.__name__
        if self.writable:
            parts = result if isinstance(result, tuple) else (result,)
            outs = tuple(self.put(np.full_like(self.get(part), 99)) for part in parts)
            out = outs if isinstance(result, tuple) else outs[0]
            assert self.items(call(**arguments, **options, out=out)) == self.items(out) == expected, call.__name__

    def expect_sums(self, call, expected, arguments, **options):
        self.expect(call, expected, arguments, **options)
        assert self.get(call(**arguments, **options)).dtype == np.int64, call.__name__
        narrow = self.get(call(**arguments, **options, dtype="int16"))
        assert (narrow.dtype, narrow.tolist()) == (np.int16, expected), call.__name__

    def expect_select(self, call, expected, arguments):
        """`expected` has a list for each output."""
        wanted = expected[0] if len(expected) == 1 else expected
        assert self.items(call(*arguments.values())) == wanted, call.__name__
        assert self.items(call(**arguments, wait=True, out=None)) == wanted, call.__name__
        *outputs, count = self.items(call(**arguments, wait=False))
        assert all(len(output) == 6 for output in outputs), call.__name__
        assert tuple(output[:count] for output in outputs) == expected, call.__name__
        if self.writable:
            outs = tuple(self.array([99] * 6) for _ in expected)
            assert self.items(call(**arguments, out=outs[0] if len(outs) == 1 else outs)) == wanted, call.__name__
            assert self.items(outs) == tuple(part + [99] * (6 - count) for part in expected), call.__name__

    def reductions(self):
        whole, rows = dict(x=self.matrix), dict(x=self.matrix, axis=-1)
        self.expect_sums(cask.sum, 16, whole)
        self.expect_sums(cask.sum, [8, 8], rows)
        for call, of_whole, of_rows in (
            (cask.min, 1, [1, 1]),
            (cask.max, 5, [4, 5]),
            (cask.argmin, 1, [1, 0]),
            (cask.argmax, 4, [2, 1]),
        ):
            self.expect(call, of_whole, whole)
            self.expect(call, of_whole, dict(whole, axis=None))
            self.expect(call, of_rows, rows)

    def scans(self):
        self.expect_sums(cask.cumsum, [3, 4, 8, 9, 14, 16], dict(x=self.matrix))
        self.expect_sums(cask.cumsum, [[0, 3, 4], [0, 1, 6]], dict(x=self.matrix, axis=-1), exclusive=True)
        self.expect_sums(cask.offsets, [0, 3, 4, 8, 9, 14, 16], dict(counts=self.x))
        by_key = dict(keys=self.keys, x=self.x)
        self.expect_sums(cask.cumsum_by_key, [3, 4, 4, 1, 6, 8], by_key)
        self.expect_sums(cask.cumsum_by_key, [0, 3, 0, 0, 1, 6], by_key, exclusive=True)

    def sorts(self):
        rows, whole = dict(x=self.matrix), dict(x=self.matrix, axis=None)
        self.expect(cask.sort, [[1, 3, 4], [1, 2, 5]], rows)
        self.expect(cask.sort, [5, 4, 3, 2, 1, 1], whole, descending=True)
        self.expect(cask.argsort, [[1, 0, 2], [0, 2, 1]], rows)
        self.expect(cask.argsort, [4, 2, 0, 5, 1, 3], whole, descending=True)
        pairs = dict(keys=self.x, values=self.tens)
        self.expect(cask.sort_pairs, ([1, 1, 2, 3, 4, 5], [20, 40, 60, 10, 30, 50]), pairs)
        falling = ([5, 4, 3, 2, 1, 1], [50, 30, 10, 60, 20, 40])
        self.expect(cask.sort_pairs, falling, dict(pairs, axis=None), descending=True)
        self.expect(cask.topk, ([[4, 3], [5, 2]], [[2, 0], [1, 2]]), dict(x=self.matrix, k=2))
        self.expect(cask.topk, ([1, 1], [1, 3]), dict(x=self.matrix, k=2, axis=None), largest=False)

    def segments(self):
        segments = dict(x=self.x, offsets=self.offsets)
        ranges = dict(x=self.x, offsets=(self.array([4, 0]), self.array([6, 3])))
        self.expect_sums(cask.segment_sum, [4, 0, 12], segments)
        self.expect_sums(cask.segment_sum, [7, 8], ranges)
        self.expect(cask.segment_min, [1, HIGHEST, 1], segments)
        self.expect(cask.segment_max, [3, LOWEST, 5], segments)
        self.expect(cask.segment_argmin, [1, -1, 1], segments)
        self.expect(cask.segment_argmax, [0, -1, 2], segments)
        self.expect_sums(cask.segment_cumsum, [3, 4, 4, 5, 10, 12], segments)
        self.expect_sums(cask.segment_cumsum, [0, 3, 0, 4, 5, 10], segments, exclusive=True)
        self.expect(cask.segment_sort, [1, 3, 1, 2, 4, 5], segments)
        self.expect(cask.segment_sort, [3, 1, 5, 4, 2, 1], segments, descending=True)
        self.expect(cask.segment_argsort, [1, 0, 1, 3, 0, 2], segments)
        self.expect(cask.segment_argsort, [0, 1, 2, 0, 3, 1], segments, descending=True)
        pairs = dict(keys=self.x, values=self.tens, offsets=self.offsets)
        self.expect(cask.segment_sort_pairs, ([1, 3, 1, 2, 4, 5], [20, 10, 40, 60, 30, 50]), pairs)
        self.expect(cask.segment_sort_pairs, ([3, 1, 5, 4, 2, 1], [10, 20, 50, 30, 60, 40]), pairs, descending=True)
        self.expect(cask.segment_topk, ([[5], [4]], [[0], [2]]), dict(ranges, k=1))
        self.expect(cask.segment_topk, ([[2], [1]], [[1], [1]]), dict(ranges, k=1), largest=False)

    def selects(self):
        self.expect_select(cask.compress, ([3, 1, 1, 5, 2],), dict(condition=self.keys, x=self.x))
        self.expect_select(cask.flatnonzero, ([0, 1, 3, 4, 5],), dict(x=self.keys))
        self.expect_select(cask.unique_consecutive, ([7, 0, 8],), dict(x=self.keys))
        self.expect_select(cask.unique_by_key, ([7, 0, 8], [10, 30, 40]), dict(keys=self.keys, values=self.tens))
        self.expect_select(cask.run_length_encode, ([7, 0, 8], [2, 1, 3]), dict(x=self.keys))

    def bins(self):
        self.expect(cask.bincount, [0, 2, 1, 1], dict(x=self.x, length=4))
        self.expect(cask.histogram, [2, 3], dict(x=self.x, bins=2, range=(0, 4)))
        self.expect(cask.histogram, [2, 2], dict(x=self.x, bins=2, range=(1.5, 5.5)))
        grouped = ([1, 3, 5, 0, 2, 4], [0, 0, 2, 3, 4, 5, 6])
        self.expect(cask.counting_sort, grouped, dict(keys=self.x, num_buckets=6))


def check_pool():
    usage = cask.pool_stats()
    assert isinstance(usage, cask.PoolUsage)
    reserved, kept, in_graphs, limit = usage
    assert usage == cask.PoolUsage(reserved_bytes=reserved, kept_bytes=kept, graph_bytes=in_graphs, limit_bytes=limit)
    assert max(usage.kept_bytes, usage.graph_bytes) <= usage.reserved_bytes
    cask.set_pool_limit(size=12345)
    assert cask.pool_stats().limit_bytes == 12345
    cask.set_pool_limit(limit)
    cask.trim_pool()
    assert cask.pool_stats().kept_bytes == 0


def check_release(put, get, writable):
    assert tuple(map(int, re.match(r"(\d+)\.(\d+)\.(\d+)", cask.__version__).groups())) >= (0, 1, 0)
    checks = Checks(put, get, writable)
    for family in (checks.reductions, checks.scans, checks.sorts, checks.segments, checks.selects, checks.bins):
        family()
    check_pool()
