"""Checks that includes point down the layers only, and that each public header reaches only its own engines."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1] / "include"

# From the top. A file may include those of its own layer and of any below.
LAYERS = [
    "public",
    "nccl",
    "compiled",
    "nested",
    "calls",
    "steps",
    "runtime",
    "kernels",
    "tuning",
    "simt",
    "abi",
    "base",
]

# The public types stand among the layers that use them.
PUBLIC_TYPES = {
    "runtime": ["core", "error", "host_result", "pool"],
    "base": [
        "count",
        "device_value",
        "discard",
        "matrix",
        "number_traits",
        "operators",
        "options",
        "order",
        "sampling",
        "segments",
        "version",
    ],
}

DEBUG = {"reduce", "segment", "tree"}  # CASK_DEBUG checks segments with a reduction
ENGINES = {
    "reduce": {"reduce", "segment", "tree"},
    "scan": {"chain", "scan", "segment", "tree"},
    "select": {"chain", "scan", "select"},
    "histogram": {"histogram"},
    "block": {"block", "sort"},
    "warp": {"block"},
    "search": {"search", "sort"},
    "merge": {"chain", "sort"},
    "segment_reduce": {"chain", "scan"} | DEBUG,
    "segment_sort": {"sort"} | DEBUG,
    "top_k": {"select_k", "sort"} | DEBUG,
    "group": {"chain", "histogram", "scan", "scatter", "search", "select", "sort"} | DEBUG,
}


def layer_of(name: str) -> str:
    parts = Path(name).with_suffix("").parts
    if len(parts) > 2:
        return parts[2]
    return next((layer for layer, types in PUBLIC_TYPES.items() if parts[-1] in types), "public")


def reached_from(name: str, includes: dict[str, list[str]]) -> set[str]:
    reached: set[str] = set()
    todo = [name]
    while todo:
        new = set(includes[todo.pop()]) - reached
        reached |= new
        todo += new
    return reached


def main() -> int:
    includes = {
        str(path.relative_to(ROOT)): re.findall(r"#include <(cask[^>]*)>", path.read_text())
        for path in ROOT.rglob("*.*")
    }
    faults = [
        f"{name} includes {other}, which is in a layer above it"
        for name, others in includes.items()
        for other in others
        if LAYERS.index(layer_of(other)) < LAYERS.index(layer_of(name))
    ]
    faults += [
        f"{name} reaches NCCL"
        for name in includes
        if "nccl" not in name and any("nccl" in other for other in includes[name])
    ]
    for header, allowed in ENGINES.items():
        folders = [Path(name).parts for name in reached_from(f"cask/{header}.cuh", includes)]
        engines = {parts[3] for parts in folders if parts[2:3] == ("kernels",) and len(parts) > 4}
        faults += [f"cask/{header}.cuh reaches the engine {engine}" for engine in sorted(engines - allowed)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
