"""The chart of the docs: every row of the benchmark as a dot, and each family's mean."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from results import Results, by_family, mean, ratio


def draw_chart(results: Results, path: Path) -> None:
    families = by_family(results.rows)
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for place, rows in enumerate(families.values()):
        ratios = [ratio(row) for row in rows]
        # The dots are spread over the height of their line, so that few of them hide each other.
        heights = [place + 0.5 * (i * 0.618 % 1 - 0.5) for i in range(len(rows))]
        axes.plot(ratios, heights, ".", color="#a8672b", markersize=4, markeredgewidth=0)
        axes.plot([mean(ratios)], [place], "|", color="black", markersize=14, markeredgewidth=2)
    axes.set_yticks(range(len(families)), [f"{name}: {mean(map(ratio, rows)):.2f}" for name, rows in families.items()])
    axes.invert_yaxis()
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = [tick for tick in (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100) if low <= tick <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xticks([], minor=True)
    gpu = results.of_kind("machine")[0]["gpu"]
    axes.set_xlabel(f"CUB's time over cask's, cold, on an {gpu}\nA dot is a row, and a bar its family's geometric mean")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    mpl.rcParams["svg.hashsalt"] = "cask"
    mpl.rcParams["svg.fonttype"] = "none"
    figure.savefig(path, metadata={"Date": None, "Creator": None})
