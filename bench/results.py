"""The results file that cask_bench writes, and what the scripts that read it share."""

import json
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Below this ratio a row loses. Nearer to 1, a difference is within the noise between two runs.
LEVEL = 0.97


class Results:
    def __init__(self, path: Path) -> None:
        self.records: list[Record] = json.loads(path.read_text())
        if not isinstance(self.records, list):
            raise SystemExit(f"{path} is not in the benchmark's present format; `make bench` writes a new one")
        self.rows = self.of_kind("row")

    def of_kind(self, *kinds: str) -> list[Record]:
        return [record for record in self.records if record["kind"] in kinds]


def by_family(rows: Iterable[Record]) -> dict[str, list[Record]]:
    families: dict[str, list[Record]] = {}
    for row in rows:
        families.setdefault(row["family"], []).append(row)
    return families


def ratio(row: Record, timing: str = "cold_us") -> float:
    """CUB's time over cask's, or 0 if either was not measured."""
    ours, theirs = row.get(timing, (0, 0))
    return float(theirs / ours) if ours else 0.0


def mean(ratios: Iterable[float]) -> float:
    """The geometric mean of those that were measured, or 0."""
    measured = [value for value in ratios if value]
    return statistics.geometric_mean(measured) if measured else 0.0


def shown(value: float, digits: int = 2) -> str:
    return f"{value:,.{digits}f}" if value else "-"


def size(n: int) -> str:
    for unit, suffix in ((2**20, "M"), (2**10, "K")):
        if n % unit == 0 and n % 1000 != 0:
            return f"{n // unit}{suffix}"
    return f"{n:,}"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "".join("| " + " | ".join(cells) + " |\n" for cells in (header, rule, *lines))
