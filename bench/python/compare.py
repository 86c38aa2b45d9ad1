"""Time cask's Python calls beside PyTorch's and CuPy's, each on its own arrays. Usage: compare.py RESULTS.json"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import cupy
import torch

import cask

Work = Callable[[], object]
Row = dict[str, Any]


class Case(NamedTuple):
    call: str
    rows: int
    length: int
    k: int = 0


def cases() -> Iterator[Case]:
    yield from (Case(call, 1, 256, 8 if call == "topk" else 0) for call in CALLS)
    yield from (Case(call, 1, 2**power) for call in ("sum", "cumsum", "sort", "argsort") for power in (20, 24))
    for call in ("sum", "cumsum"):
        yield from (Case(call, 2**26 // length, length) for length in (16, 127, 1000, 50257))
    yield from (Case("topk", 1, 2**power, k) for power in (17, 20, 24) for k in (50, 1024))
    yield from (Case("topk", rows, 2**17, 50) for rows in (16, 256))
    yield Case("topk", 16384, 256, 8)
    yield from (Case("argsort", 2**23 // length, length) for length in (64, 1000, 8192, 2**17))


# cask's call, PyTorch's and CuPy's, which return what all must agree on. CuPy has no top-k, and sorts.
CALLS: dict[str, tuple[Callable[[Any, int], Any], ...]] = {
    "sum": (lambda x, _: cask.sum(x, -1), lambda x, _: torch.sum(x, -1), lambda x, _: cupy.sum(x, -1)),
    "max": (lambda x, _: cask.max(x, -1), lambda x, _: torch.amax(x, -1), lambda x, _: cupy.max(x, -1)),
    "argmax": (lambda x, _: cask.argmax(x, -1), lambda x, _: torch.argmax(x, -1), lambda x, _: cupy.argmax(x, -1)),
    "cumsum": (lambda x, _: cask.cumsum(x, -1), lambda x, _: torch.cumsum(x, -1), lambda x, _: cupy.cumsum(x, -1)),
    "sort": (lambda x, _: cask.sort(x), lambda x, _: torch.sort(x).values, lambda x, _: cupy.sort(x)),
    "argsort": (lambda x, _: cask.argsort(x), lambda x, _: torch.argsort(x, stable=True), lambda x, _: cupy.argsort(x)),
    "topk": (
        lambda x, k: cask.topk(x, k)[0],
        lambda x, k: torch.topk(x, k).values,
        lambda x, k: cupy.sort(x)[..., : -k - 1 : -1],
    ),
}


def burst_us(work: Work, calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls


def one_round(work: Work, usual_us: float) -> float:
    """Time about 3 ms of calls. One that takes over 0.1 s is not timed again."""
    if usual_us > 1e5:
        return usual_us
    work()  # wakes the threads that slept through another work's round
    return burst_us(work, max(1, min(300, int(3000 / usual_us))))


def in_turns(works: list[Work]) -> list[float]:
    """Return the median time of each."""
    usual = [min(burst_us(work, 1) for _ in range(2)) for work in works]
    rounds = [list(map(one_round, works, usual)) for _ in range(7)]
    return [round(statistics.median(times), 1) for times in zip(*rounds, strict=True)]


def timed(title: str, works: dict[str, Work], calls: int = 1) -> Row:
    """Time works that each make so many `calls`."""
    times = in_turns(list(works.values()))
    row = {"title": title, "us": {name: round(time / calls, 1) for name, time in zip(works, times, strict=True)}}
    print(row, flush=True)
    return row


def save(path: str, **fields: object) -> None:
    results = {"gpu": torch.cuda.get_device_name(), "pytorch": torch.__version__, **fields}
    Path(path).write_text(json.dumps(results, indent=1) + "\n")


def replayed(work: Work, calls: int) -> Work:
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            work()
    replay: Work = graph.replay
    return replay


def under_replay(title: str, works: Mapping[str, Work], calls: int = 10) -> Row:
    """Each graph holds several calls, since its launch would outweigh a short one."""
    return timed(title, {name: replayed(work, calls) for name, work in works.items()}, calls)


def measure(case: Case) -> Row:
    ours, pytorchs, cupys = CALLS[case.call]
    x = torch.randn(case.rows, case.length, device="cuda").squeeze(0)
    if case.call.endswith("sum"):
        x = x.sign()  # so that sums are exact in any order
    y, k = cupy.from_dlpack(x), case.k
    if not torch.equal(ours(x, k), pytorchs(x, k)) or not cupy.array_equal(ours(y, k), cupys(y, k)):
        raise RuntimeError(f"{case}: the results differ")
    times = in_turns([lambda: ours(x, k), lambda: pytorchs(x, k), lambda: ours(y, k), lambda: cupys(y, k)])
    print(case, times, flush=True)
    return {**case._asdict(), "pytorch_us": times[:2], "cupy_us": times[2:]}


def main(results_path: str) -> None:
    torch.manual_seed(0)
    save(results_path, cupy=cupy.__version__, rows=[measure(case) for case in cases()])


if __name__ == "__main__":
    main(*sys.argv[1:])
