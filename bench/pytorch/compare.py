"""Time cask's row-wise calls beside PyTorch's, both under graph replay. Usage: compare.py LIBRARY RESULTS.json"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch


class Case(NamedTuple):
    call: str
    rows: int
    length: int
    k: int = 0


def cases() -> Iterator[Case]:
    for call in ("SegmentSum", "SegmentInclusiveSum"):
        yield from (Case(call, 2**26 // length, length) for length in (3, 16, 127, 1000, 50257))
    yield from (Case("TopK", 1, 2**power, k) for power in (17, 20, 24) for k in (50, 1024))
    yield from (Case("SegmentTopK", rows, 2**17, 50) for rows in (1, 16, 256))
    yield Case("SegmentTopK", 16384, 256, 8)
    yield from (Case("SegmentArgSort", 2**23 // length, length) for length in (64, 1000, 8192, 2**17))


# For each call: its name in the library, and PyTorch's version, which returns what the two must agree on.
CALLS: dict[str, tuple[str, Callable[[torch.Tensor, int], torch.Tensor]]] = {
    "SegmentSum": ("row_sums", lambda x, _: x.sum(dim=1)),
    "SegmentInclusiveSum": ("row_scans", lambda x, _: x.cumsum(dim=1)),
    "SegmentArgSort": ("row_arg_sorts", lambda x, _: torch.sort(x, dim=1, stable=True).indices),
    "SegmentTopK": ("row_top_k", lambda x, k: torch.topk(x, k).values),
    "TopK": ("top_k", lambda x, k: torch.topk(x[0], k).values),
}


def replay_us(work: Callable[[], object]) -> float:
    calls = 10
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            work()
    times = []
    for _ in range(5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        graph.replay()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e6 / calls)
    return statistics.median(times)


def measure(library: ctypes.CDLL, case: Case) -> dict[str, object]:
    name, theirs = CALLS[case.call]
    x = torch.randn(case.rows, case.length, device="cuda")
    if case.call.endswith("Sum"):
        x = x.sign()  # so that sums are exact in any order
    expected = theirs(x, case.k)
    values = torch.empty(expected.shape, device="cuda")
    indices = torch.empty(expected.shape, device="cuda", dtype=torch.int64)

    def ours() -> None:
        pointers = [ctypes.c_void_p(array.data_ptr()) for array in (x, values, indices)]
        sizes = [ctypes.c_int64(size) for size in (case.rows, case.length, case.k)]
        if library[name](*pointers, *sizes, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)) != 0:
            raise RuntimeError(f"{case} failed")

    ours()
    if not torch.equal(indices if case.call == "SegmentArgSort" else values, expected):
        raise RuntimeError(f"{case}: cask and PyTorch differ")
    times = [round(replay_us(work), 1) for work in (ours, lambda: theirs(x, case.k))]
    print(f"{case}: cask {times[0]} us, PyTorch {times[1]} us, {times[1] / times[0]:.2f}x", flush=True)
    return {**case._asdict(), "replay_us": times}


def main(library_path: str, results_path: str) -> None:
    torch.manual_seed(0)
    library = ctypes.CDLL(library_path)
    rows = [measure(library, case) for case in cases()]
    results = {"gpu": torch.cuda.get_device_name(), "pytorch": torch.__version__, "rows": rows}
    Path(results_path).write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
