"""Figures as Markdown tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    unit: str
    ours: float
    peer: tuple[str, float] | None = None  # its name and its figure
    target: float | None = None  # the most that is allowed: a ratio if there is a peer, else in the unit

    def cells(self) -> list[str]:
        ratio = self.ours / self.peer[1] if self.peer else None
        target = met = ""
        if self.target is not None:
            target = f"{self.target:g}x" if self.peer else f"{self.target:,g} {self.unit}"
            met = "met" if (self.ours if ratio is None else ratio) <= self.target else "**missed**"
        peer = f"{self.peer[0]} {amount(self.peer[1], self.unit)}" if self.peer else ""
        return [self.measure, amount(self.ours, self.unit), peer, "" if ratio is None else f"{ratio:.2f}x", target, met]


def amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 or unit != 's' else 2}f} {unit}"


def comparison(rows: Iterable[Row]) -> str:
    return table(["Measure", "explorable", "Peer", "Ratio", "Target", "Result"], [row.cells() for row in rows])


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns that are empty throughout are left out."""
    columns = [[heading, "---", *cells] for heading, *cells in zip(headings, *rows, strict=True) if any(cells)]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
