"""Results, and their Markdown tables."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

# A row of any shape: its cells under their columns' titles. The first cell is its name.
Cells = dict[str, str]


def figure(value: float, unit: str = "") -> str:
    digits = f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
    return f"{digits} {unit}".rstrip()


def times(ratio: float) -> str:
    return f"{figure(ratio)}x"


@dataclass
class Result:
    """skep's figure and a peer's, in one unit of which less is better."""

    name: str
    skep: float
    peer_name: str
    peer: float
    unit: str = "ms"
    floor: float | None = None

    @property
    def ratio(self) -> float:
        return self.peer / self.skep

    def cells(self) -> Cells:
        cells = {"": self.name, "skep": figure(self.skep, self.unit), "Peer": self.peer_name}
        cells |= {"Its figure": figure(self.peer, self.unit), "Ratio": times(self.ratio)}
        if self.floor is not None:
            cells |= {"Floor": figure(self.floor, self.unit), "skep / floor": times(self.skep / self.floor)}
        return cells


def _print_line(name: str, *others: str) -> None:
    print(f"| {name:<52} |", *(f"{cell:>12} |" for cell in others), flush=True)


def _print_mean(rows: list[Result]) -> None:
    cells = dict.fromkeys(rows[0].cells(), "") | {"": f"Geometric mean of these {len(rows)}"}
    cells["Ratio"] = times(statistics.geometric_mean(row.ratio for row in rows))
    if over_floor := [row.skep / row.floor for row in rows if row.floor]:
        cells["skep / floor"] = times(statistics.geometric_mean(over_floor))
    _print_line(*cells.values())


def print_section(title: str, results: Iterable[Result | Cells]) -> None:
    """Prints each row as it comes, in a new table whenever the columns change.

    The geometric mean follows if all rows have the same peer and unit.
    """
    print(f"\n## {title.rstrip('.')}")
    rows, columns = [], [""]
    for row in results:
        cells = row.cells() if isinstance(row, Result) else row
        if list(cells) != columns:
            columns = list(cells)
            print()
            _print_line(*columns)
            _print_line("-" * 52, *["-" * 11 + ":"] * (len(columns) - 1))
        _print_line(*cells.values())
        rows.append(row)
    races = [row for row in rows if isinstance(row, Result)]
    if len(races) == len(rows) > 1 and len({(row.peer_name, row.unit) for row in races}) == 1:
        _print_mean(races)
