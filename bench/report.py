"""Write the docs' figures and chart from the benchmark's results. Usage: report.py RESULTS.json DOCS_DIRECTORY"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

Row = dict[str, Any]

SECTIONS = {
    "Reductions": ("Sum", "Max"),
    "Scans": ("ExclusiveSum", "InclusiveSum", "InclusiveSumByKey"),
    "Selects and runs": (
        "FlaggedSelect",
        "SelectIf",
        "PartitionIf",
        "Unique",
        "UniqueByKey",
        "RunLengthEncode",
        "ReduceByKey",
    ),
    "Segmented reductions and scans": ("SegmentSum", "SegmentInclusiveSum"),
    "Sorts": ("RadixSort", "RadixSortPairs", "MergeSort"),
    "Top-k, grouping and histograms": ("TopK", "CountingSort", "Bincount"),
    "Segmented sorts": ("SegmentSort", "SegmentSortPairs"),
    "Inside a kernel": ("BlockSum", "BlockExclusiveSum"),
}

CHARTED = [
    ("Sum f32", "", 2**20),
    ("Sum f32", "", 2**28),
    ("InclusiveSum f32", "", 2**20),
    ("InclusiveSum f32", "", 2**28),
    ("FlaggedSelect", "50% kept", 2**20),
    ("FlaggedSelect", "50% kept", 2**28),
    ("RadixSortPairs u32", "uniform", 2**13),
    ("RadixSortPairs u32", "uniform", 2**20),
    ("RadixSort u32", "uniform", 2**28),
    ("RadixSortPairs u64", "uniform", 2**28),
    ("SegmentSum", "all 131,072", 2**26),
    ("SegmentSum", "power law", 2**26),
    ("SegmentSort", "0 to 256", 2**26),
]


def size(n: int) -> str:
    for unit, suffix in ((2**20, "M"), (2**10, "K")):
        if n % unit == 0:
            return f"{n // unit}{suffix}"
    return f"{n:,}"


def title(row: Row) -> str:
    return ", ".join(part for part in (row["call"], row["data"]) if part)


def ratio(times: list[float]) -> str:
    return f"{times[1] / times[0]:.2f}" if times[1] else "-"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "".join("| " + " | ".join(cells) + " |\n" for cells in (header, rule, *lines))


def cells(row: Row) -> list[str]:
    ours, theirs = row["burst_us"]
    return [
        title(row),
        size(row["n"]),
        f"{ours:.1f}",
        f"{theirs:.1f}",
        f"**{ratio(row['burst_us'])}**",
        ratio(row["wait_us"]),
        ratio([row["wait_us"][0], row["cub_allocating_us"]]),
        ratio(row["replay_us"]),
        f"{row['limit_us'] / ours:.0%}",
    ]


def figures(results: Row, python: Row) -> str:
    rows = results["rows"]
    baselines = sorted({row["baseline"].split(",")[0] for row in rows})
    header = ["call", "items", "cask µs", "CUB µs", "burst", "wait", "malloc", "replay", "limit"]
    text = (
        "# Figures\n\n"
        "`make docs` writes this page from the results in `bench/`. [Performance](performance.md) explains it.\n\n"
        f"{results['gpu']}, CUDA {results['cuda'] // 1000}.{results['cuda'] % 1000 // 10}, "
        f"against {' and '.join(baselines)}. An empty launch takes {results['launch_us']:.1f} µs, "
        f"a copy moves {results['copy_gb_per_s']:.0f} GB/s, "
        f"and a warm `Sum` spends {results['overhead_ns']:.0f} ns in its checks and the pool.\n"
    )
    for section, calls in SECTIONS.items():
        chosen = [row for row in rows if row["call"].replace(",", " ").split()[0] in calls]
        text += f"\n## {section}\n\n" + table(
            header, map(cells, sorted(chosen, key=lambda row: calls_order(rows, row)))
        )
    text += "\n## Other one-line calls\n\nBurst.\n\n" + table(
        ["call", "items", "peer", "peer µs", "over cask"],
        (
            [title(row), size(row["n"]), name, f"{time:.1f}", ratio([row["burst_us"][0], time])]
            for row in rows
            for name, time in row["others_us"].items()
        ),
    )
    text += "\n## Against one CPU core\n\n"
    text += "The least power of two of items from which a call and its wait are the faster.\n\n"
    text += table(
        ["call", "data on the GPU", "data copied there and back"],
        (
            [row["call"], *(size(row[key]) if row[key] else "not by 4M" for key in ("on_device", "with_copies"))]
            for row in results["crossovers"]
        ),
    )
    text += (
        f"\n## Python\n\n{python['gpu']}, PyTorch {python['pytorch']} and CuPy {python['cupy']}. "
        "Rows of `float32`, back to back, with the output's allocation. At 256 items the time is the host's.\n\n"
    )
    return text + table(
        ["call", "rows", "length", "k", "cask µs", "PyTorch µs", "ratio", "cask µs", "CuPy µs", "ratio"],
        (
            [row["call"], size(row["rows"]), size(row["length"]), str(row["k"] or "")]
            + [cell for pair in (row["pytorch_us"], row["cupy_us"]) for cell in (*map(str, pair), ratio(pair))]
            for row in python["rows"]
        ),
    )


def calls_order(rows: list[Row], row: Row) -> tuple[int, int]:
    """Keep the rows of one call and data together, by size."""
    return next(i for i, other in enumerate(rows) if title(other) == title(row)), row["n"]


def draw_chart(results: Row, path: Path) -> None:
    by_key = {(row["call"], row["data"], row["n"]): row for row in results["rows"]}
    rows = [by_key[key] for key in reversed(CHARTED)]
    ratios = [row["burst_us"][1] / row["burst_us"][0] for row in rows]
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    labels = [f"{title(row)}, {size(row['n'])} items" for row in rows]
    bars = axes.barh(labels, [value - 1 for value in ratios], left=1, color="#a8672b")
    axes.bar_label(bars, [f"{value:.2f}" if value < 10 else f"{value:.0f}" for value in ratios], padding=3)
    axes.set_xscale("log")
    axes.set_xlim(0.6, 1.6 * max(ratios))
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.set_xlabel(f"CUB's time over cask's, back to back, on an {results['gpu']}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    mpl.rcParams["svg.hashsalt"] = "cask"
    mpl.rcParams["svg.fonttype"] = "none"
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(results_path: Path, docs: Path) -> None:
    results = json.loads(results_path.read_text())
    python = json.loads((results_path.parent / "python" / "results.json").read_text())
    (docs / "figures.md").write_text(figures(results, python))
    draw_chart(results, docs / "chart.svg")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
