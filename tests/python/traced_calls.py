"""A use of every operator, for the tests of tracing, batching and gradients.

Each gets `x`, floats of shape (6, 3) with no two alike, `w`, six such floats, and `i`, which makes integer arrays.
"""

import numpy as np

import cask

X = np.random.default_rng(1).permutation(18).reshape(6, 3) / 8 - 1
W = np.array([0.7, -1.3, 0.2, 1.1, -0.4, 0.9])
OFFSETS, IDS, GATHER = [1, 3, 3, 6], [2, 0, 2, -1, 0, 2], [5, 0, 0, 3, 9, 1]

DIFFERENTIABLE = {
    "sum": lambda x, w, i: (cask.sum(x), cask.sum(x, 0), cask.sum(x, (0, 1), keepdims=True)),
    "extremes": lambda x, w, i: (cask.min(x), cask.max(x, 0), cask.max(x, -1)),
    "cumsum": lambda x, w, i: (cask.cumsum(x), cask.cumsum(x, 0, exclusive=True), cask.offsets(w)),
    "cumsum_by_key": lambda x, w, i: (
        cask.cumsum_by_key(i([1, 1, 1, 2, 2, 1]), w),
        cask.cumsum_by_key(i([1, 1, 1, 2, 2, 1]), w, exclusive=True),
    ),
    "running": lambda x, w, i: (cask.cumprod(x, 0), cask.cummax(x, 0), cask.cummin(x)),
    "segment_sum": lambda x, w, i: (
        cask.segment_sum(x, i(OFFSETS)),
        cask.segment_mean(x, i(OFFSETS), gather=i(GATHER), weights=w),
    ),
    "segment_extremes": lambda x, w, i: (
        cask.segment_min(w, i([0, 2, 5])),
        cask.segment_max(x, i([1, 3, 6]), gather=i(GATHER), weights=w),
    ),
    "segment_cumsum": lambda x, w, i: (
        cask.segment_cumsum(x, i(OFFSETS), weights=w),
        cask.segment_cumsum(w, (i([4, 0]), i([9, 3])), exclusive=True),
    ),
    "scatter_sum": lambda x, w, i: (
        cask.scatter_sum(x, i(IDS), 4, weights=w),
        cask.scatter_sum(w, i(IDS), 3, gather=i(GATHER)),
    ),
    "scatter_extremes": lambda x, w, i: (cask.scatter_min(x, i(IDS), 3)[::2], cask.scatter_max(w, i(IDS), 1)),
    "sort": lambda x, w, i: (cask.sort(x, 0), cask.sort(x, None, descending=True), *cask.sort_pairs(w, x[:, 0])),
    "segment_sort": lambda x, w, i: (
        cask.segment_sort(w, i(OFFSETS)),
        *cask.segment_sort_pairs(w, x[:, 0], i(OFFSETS), descending=True),
    ),
    "topk": lambda x, w, i: (
        cask.topk(x, 4).values,
        cask.topk(x, 2, None).values,
        cask.sort(cask.topk(x, 3, sorted=False).values),
        cask.segment_topk(w, (i([0, 1]), i([4, 3])), 3).values,
        cask.sort(cask.segment_topk(w, i(OFFSETS), 2, sorted=False).values),
    ),
    "kth": lambda x, w, i: (cask.kth(x, 1, 0).values, cask.segment_kth(w, i(OFFSETS), 1).values),
    "quantile": lambda x, w, i: (
        cask.quantile(x, w[::2] * w[::2], 0),
        cask.median(x),
        cask.segment_quantile(w, i([1, 3, 6]), 0.3),
    ),
    "expansions": lambda x, w, i: (
        cask.segment_fill(w[:3], i(OFFSETS), 7),
        cask.repeat(x, i([2, 0, 1]), 1, size=3),
        cask.take_rows(x, i(GATHER)),
    ),
    "segment_softmax": lambda x, w, i: (cask.segment_softmax(x, i(OFFSETS)),),
    "compress": lambda x, w, i: (cask.compress(i([1, 0, 1]), x, wait=False).values,),
    "merge": lambda x, w, i: (
        cask.merge(cask.sort(w), cask.sort(x[0])),
        *cask.merge_pairs(cask.sort(w), w, cask.sort(x[0]), x[1]),
    ),
}
OTHERS = {
    "indices": lambda x, w, i: (
        cask.argmin(x),
        cask.argmax(x, 0),
        cask.argsort(x),
        cask.segment_argsort(w, i(OFFSETS)),
    ),
    "segment_indices": lambda x, w, i: (
        cask.segment_argmin(x, i(OFFSETS)),
        cask.segment_argmax(w, i(OFFSETS)),
        cask.segment_ids(i(OFFSETS), 7),
    ),
    "dtypes": lambda x, w, i: (
        cask.sum(x > 0, 0),
        cask.sum(x, dtype="float32"),
        cask.cumprod(i(IDS)),
        cask.median(i(IDS)),
        cask.cumsum(x * 1j, 1),
    ),
    "sample": lambda x, w, i: (cask.sample(x, i(GATHER), temperature=w * w, top_k=2),),
    "bins": lambda x, w, i: (
        cask.bincount(i(IDS), 3),
        cask.histogram(x, 4, (-1, 1.5)),
        cask.histogram_by_edges(x, cask.sort(w)),
        *cask.counting_sort(i(IDS), 3),
    ),
    "searches": lambda x, w, i: (
        cask.searchsorted(cask.sort(w), x),
        cask.searchsorted(i(OFFSETS), i(IDS), "right"),
        cask.isin(x, x[0]),
        cask.bucket_offsets(i(OFFSETS), 4),
    ),
    "selects": lambda x, w, i: (
        *cask.nonzero(x > 0, wait=False),
        *cask.unique_consecutive(x > 0, return_inverse=True, wait=False),
        *cask.unique_by_key(w > 0, i(IDS), wait=False),
        *cask.run_length_encode(w > 0, wait=False),
    ),
    "unique": lambda x, w, i: tuple(
        part
        for a in (False, True)
        for b in (False, True)
        for part in cask.unique(x > 0, return_inverse=a, return_counts=b, wait=False)
    ),
    "sets": lambda x, w, i: tuple(
        part
        for call in (cask.set_union, cask.set_intersection, cask.set_difference)
        for part in call(cask.sort(w > 0), cask.sort(x[0] > 0), wait=False)
    ),
}
CALLS = DIFFERENTIABLE | OTHERS
