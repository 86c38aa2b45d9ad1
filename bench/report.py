"""Write the docs' figures and chart from the benchmark's results, or compare cask's times in two runs."""

import argparse
import json
from pathlib import Path

from results import LEVEL, Record, Results, by_family, mean, ratio, shown, size, table

TIMINGS = ("cold_us", "burst_us", "replay_us")


def section(heading: str, lead: str, body: str) -> str:
    return f"\n## {heading}\n\n{lead}\n\n{body}"


def label(row: Record) -> list[str]:
    return [row["title"], size(row["n"])]


def introduction(results: Results) -> str:
    machine = results.of_kind("machine")[0]
    releases = sorted(
        {" ".join(row["baseline"].split()[:2]) for row in results.rows if row["baseline"].startswith("CUB ")}
    )
    return (
        "# Figures\n\n"
        "`make docs` writes this page from the results in `bench/`. [Performance](performance.md) explains it.\n\n"
        f"{machine['gpu']}, CUDA {machine['cuda'] // 1000}.{machine['cuda'] % 1000 // 10}, "
        f"against {' and '.join(releases)}. An empty kernel takes {machine['empty_us']:.1f} µs, "
        f"a read moves {machine['read_gb_per_s']:.0f} GB/s and a copy {machine['copy_gb_per_s']:.0f}, "
        f"and a warm `Sum` spends {machine['overhead_ns']:.0f} ns in its checks and the pool.\n"
    )


def families(results: Results) -> str:
    return section(
        "Families",
        "Geometric means of CUB's time over cask's. The last two columns are of cold times.",
        table(
            ["family", "rows", "cold", "burst", "replay", f"below {LEVEL}", "worst"],
            (
                [
                    family,
                    f"{len(rows):,}",
                    *(shown(mean(ratio(row, timing) for row in rows)) for timing in TIMINGS),
                    f"{sum(ratio(row) < LEVEL for row in rows) / len(rows):.0%}",
                    shown(min(map(ratio, rows))),
                ]
                for family, rows in {**by_family(results.rows), "all": results.rows}.items()
            ),
        ),
    )


def headlines(results: Results) -> list[Record]:
    return [row for row in results.rows if row.get("headline")]


def headline_rows(results: Results) -> str:
    return section(
        "Headline rows",
        "Times are cold.",
        table(
            ["call", "items", "cask µs", "CUB µs", "cold", "burst", "replay", "limit"],
            (
                [
                    *label(row),
                    *(shown(time, 1) for time in row["cold_us"]),
                    *(shown(ratio(row, timing)) for timing in TIMINGS),
                    f"{row['limit_us'] / row['cold_us'][0]:.0%}",
                ]
                for row in headlines(results)
            ),
        ),
    )


def losers(results: Results) -> str:
    """One line holds all the losing sizes of a title, which keeps the page short."""
    titles: dict[str, list[Record]] = {}
    for rows in by_family(results.rows).values():
        for row in sorted(rows, key=ratio):
            if ratio(row) < LEVEL:
                titles.setdefault(row["title"], []).append(row)
    lines = (
        [title, "; ".join(f"{size(row['n'])}: {ratio(row):.2f}" for row in sorted(rows, key=lambda row: row["n"]))]
        for title, rows in titles.items()
    )
    body = table(["call", "items: cold ratio"], lines) if titles else "There is none.\n"
    return section("Rows that lose", f"Every row below {LEVEL}, cold, with each family's worst first.", body)


def problems(results: Results) -> str:
    lines = [f"- {record['title']}: {record['error']}\n" for record in results.of_kind("failure", "warning")]
    lead = "These rows failed, or had to do without one of their baselines."
    return section("Problems", lead, "".join(lines)) if lines else ""


def overlap(results: Results) -> str:
    rows = [row for row in results.rows if "overlapped_burst_us" in row and row["burst_us"][0] < 50]
    return section(
        "What overlap gains",
        "Calls of under 50 µs, back to back: the mean of the plain time over that with `Options().overlap()`.",
        table(
            ["family", "gain"],
            (
                [family, shown(mean(row["burst_us"][0] / row["overlapped_burst_us"] for row in chosen))]
                for family, chosen in by_family(rows).items()
            ),
        ),
    )


def priority_waits(results: Results) -> str:
    rows = sorted((row for row in results.rows if "priority_wait_us" in row), key=lambda row: row["priority_wait_us"])
    chosen = [row for row in rows[:-3] if row.get("headline")] + rows[-3:]
    return section(
        "Beside a kernel of high priority",
        f"The longest wait of a small kernel during a call: the headline rows, and the worst three of {len(rows)}.",
        table(
            ["call", "items", "the call, µs", "wait beside cask, µs", "beside CUB, µs"],
            (
                [*label(row), *(shown(time, 0) for time in (row["cold_us"][0], *row["priority_wait_us"]))]
                for row in chosen
            ),
        ),
    )


def other_peers(results: Results) -> str:
    ratios: dict[tuple[str, str], list[float]] = {}
    for row in results.rows:
        for peer, time in row.get("others_us", {}).items():
            if "burst_us" in row:
                ratios.setdefault((row["title"].split(",")[0], peer), []).append(time / row["burst_us"][0])
    return section(
        "Other calls that a user could choose",
        "The peer's time over cask's, back to back, over all the rows of the call.",
        table(
            ["call", "peer", "mean", "least", "most"],
            ([*key, *map(shown, (mean(values), min(values), max(values)))] for key, values in ratios.items()),
        ),
    )


def crossovers(results: Results) -> str:
    return section(
        "Against one CPU core",
        "The least power of two of items from which a call and its wait are the faster.",
        table(
            ["call", "data on the GPU", "data copied there and back"],
            (
                [row["call"], *(size(row[key]) if row[key] else "not by 4M" for key in ("on_device", "with_copies"))]
                for row in results.of_kind("crossover")
            ),
        ),
    )


def from_python(python: Record) -> str:
    return section(
        "Python",
        f"{python['gpu']}, PyTorch {python['pytorch']} and CuPy {python['cupy']}. "
        "Rows of `float32`, back to back, with the output's allocation. At 256 items the time is the host's.",
        table(
            ["call", "rows", "length", "k", "cask µs", "PyTorch µs", "ratio", "cask µs", "CuPy µs", "ratio"],
            (
                [row["call"], size(row["rows"]), size(row["length"]), str(row["k"] or "")]
                + [
                    cell
                    for peer in ("pytorch_us", "cupy_us")
                    for cell in (*map(str, row[peer]), shown(ratio(row, peer)))
                ]
                for row in python["rows"]
            ),
        ),
    )


def times_table(what: str, rows: list[Record]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row["us"]))
    return table(
        [what, *names], ([row["title"], *(shown(row["us"].get(name, 0), 1) for name in names)] for row in rows)
    )


def beside_engines(selection: Record) -> str:
    return section(
        "Top-k and sampling for inference",
        f"Microseconds under graph replay, from Python. {selection['gpu']}, PyTorch {selection['pytorch']}, "
        f"{', '.join(selection['peers'])}. "
        "SGLang does not sort. It, and FlashInfer on ragged rows, write only the indices.",
        times_table("rows", selection["top_k"]) + "\n" + times_table("sample, of 131,072 logits", selection["sample"]),
    )


def in_layers(layers: Record) -> str:
    ratios = [row["us"]["PyTorch"] / row["us"]["cask"] for row in layers["axes"]]
    losing = [row for row, each in zip(layers["axes"], ratios, strict=True) if each < LEVEL]
    return section(
        "Grouping from Python", "Microseconds, back to back.", times_table("work", layers["grouping"])
    ) + section(
        "Every axis from Python",
        f"Under graph replay, in {len(ratios)} cases, the mean of PyTorch's time over cask's is {mean(ratios):.2f}. "
        f"These are below {LEVEL}, in microseconds.",
        times_table("work", losing),
    )


def write_docs(results: Results, docs: Path) -> None:
    # Only the chart needs matplotlib, which a machine that compares two runs may lack.
    from chart import draw_chart

    python = "".join(
        part(json.loads((Path(__file__).parent / "python" / f"{name}.json").read_text()))
        for name, part in (("results", from_python), ("selection", beside_engines), ("layers", in_layers))
    )
    parts = (introduction, families, headline_rows, losers, problems, overlap, priority_waits, other_peers, crossovers)
    (docs / "figures.md").write_text("".join(part(results) for part in parts) + python)
    draw_chart(results, docs / "chart.svg")
    for row in results.rows:
        if row["limit_us"] > row["cold_us"][0]:
            print(f"The limit is not a true one for {row['title']}, {size(row['n'])} items.")


def compare(results: Results, before: Results) -> str:
    earlier = {(row["title"], row["n"]): row["cold_us"][0] for row in before.rows}
    rows = [
        {**row, "times": (earlier[key], row["cold_us"][0])}
        for row in results.rows
        if (key := (row["title"], row["n"])) in earlier
    ]
    changes = {family: [ratio(row, "times") for row in chosen] for family, chosen in by_family(rows).items()}
    moved = [row for row in rows if not LEVEL <= ratio(row, "times") <= 1 / LEVEL]
    return (
        f"cask's cold time over its earlier one, in the {len(rows)} rows that both runs have. Above 1 is slower.\n\n"
        + table(
            ["family", "mean", "least", "most"],
            ([family, *map(shown, (mean(values), min(values), max(values)))] for family, values in changes.items()),
        )
        + "\n"
        + table(
            ["call", "items", "earlier µs", "now µs", "ratio"],
            (
                [*label(row), *(shown(time, 1) for time in row["times"]), shown(ratio(row, "times"))]
                for row in sorted(moved, key=lambda row: -ratio(row, "times"))
            ),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--docs", type=Path, help="write figures.md and chart.svg into this directory")
    mode.add_argument("--over", type=Path, help="print cask's cold times over those in this other results file")
    arguments = parser.parse_args()
    results = Results(arguments.results)
    if not results.rows:
        raise SystemExit(f"{arguments.results} has no rows")
    if arguments.docs:
        write_docs(results, arguments.docs)
    elif arguments.over:
        print(compare(results, Results(arguments.over)), end="")
    else:
        print(families(results) + losers(results) + problems(results), end="")


if __name__ == "__main__":
    main()
