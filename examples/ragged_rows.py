"""Statistics of ragged rows in PyTorch: each customer's total and two largest payments, replayed from a graph."""

import torch

import cask

customers = torch.randint(0, 1000, (100_000,), device="cuda")
payments = torch.randint(1, 500, (100_000,), device="cuda", dtype=torch.int32)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    order, offsets = cask.counting_sort(customers, 1000)
    grouped = payments[order]
    totals = cask.segment_sum(grouped, offsets)
    largest, _ = cask.segment_topk(grouped, offsets, 2)
graph.replay()

own = payments[customers == 7]
assert totals[7] == own.sum() and torch.equal(largest[7], own.topk(2).values)
print(f"Customer 7 paid {totals[7]} in all, and at most {largest[7].tolist()}: matches PyTorch")
