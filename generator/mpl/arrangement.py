"""From the places of a figure's panels to rows, columns and grids, and their scale on the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .scene import Subplot
from .stand_ins import example_of

# In pixels, on a wide page.
PAGE, _GAP, _AXIS, _COLOR_BAR = 672, 24, 56, 76
_TALLEST, _MOST_TO_AN_INCH = 390, 125
_MARGINAL = 0.6  # of the panel beside it


@dataclass(frozen=True)
class Tree:
    """Panels side by side, one above another, or in a grid."""

    key: str  # Vega-Lite's; empty for one panel, or for a cell of a grid that has none
    parts: Sequence[Any]
    columns: int = 1

    def all(self) -> Iterator["Tree"]:
        yield self
        for part in self.parts if self.key else ():
            yield from part.all()

    @property
    def size(self) -> tuple[float, float]:
        """Of one panel, in inches."""
        panel: Subplot = self.parts[0]
        width, height = panel.box[2] - panel.box[0], panel.box[3] - panel.box[1]
        across, up = (abs(float(example_of(axis.high - axis.low))) for axis in (panel.x, panel.y))
        shape = up * panel.aspect / across if panel.aspect and not panel.keeps_box and across and up else panel.shape
        return (min(width, height / shape), min(height, width * shape)) if shape else (width, height)

    def zoom(self) -> float:
        """Pixels to an inch."""
        width, guides, height, depth = self._measures()
        return float(min((PAGE - min(guides, 0.45 * PAGE)) / width, _MOST_TO_AN_INCH, _TALLEST * depth**0.6 / height))

    def _measures(self) -> list[float]:
        """Across, the inches of the panels and the pixels of all else. Down, their inches and their number."""
        if self.key:
            cells = np.reshape([each._measures() for each in self.parts], (-1, self.columns, 4))
            width, guides = cells[..., :2].max(axis=0).sum(axis=0)
            return [width, guides + _GAP * (self.columns - 1), *cells[..., 2:].max(axis=1).sum(axis=0)]
        if not self.parts:
            return [0, 0, 0, 0]
        panel: Subplot = self.parts[0]
        bars = sum(bar.is_vertical for bar in panel.color_bars)
        axes = sum(each.y.guide is not None for each in (panel, *(twin for _, twin in panel.twins)))
        return [self.size[0], _AXIS * axes + _COLOR_BAR * bars + 8 * (not axes), self.size[1], 1]


def arranged(panels: Sequence[Subplot]) -> Tree:
    """As a grid if each panel has a cell of its own. Otherwise by cuts right across, and then across each piece."""
    rows, columns = _bands(panels, 1), _bands(panels, 0)
    cells = [[panel for panel in row if panel in column] for row in rows for column in columns]
    if len(rows) > 1 and len(columns) > 1 and max(map(len, cells)) == 1:
        return Tree("concat", [Tree("", cell) for cell in cells], len(columns))
    if len(rows) > 1:
        return Tree("vconcat", list(map(arranged, rows)))
    return Tree("hconcat", list(map(arranged, columns)), len(columns)) if len(columns) > 1 else Tree("", panels)


def _bands(panels: Sequence[Subplot], side: int) -> list[list[Subplot]]:
    """The groups between cuts that cross no panel."""
    bands: list[list[Subplot]] = []
    for panel in sorted(panels, key=lambda each: each.box[side]):
        if not bands or panel.box[side] >= max(each.box[side + 2] for each in bands[-1]) - 1e-6:
            bands.append([])
        bands[-1].append(panel)
    return bands


def can_arrange(panels: Sequence[Subplot]) -> bool:
    return all(tree.key or len(tree.parts) < 2 for tree in arranged(panels).all())


def has_marginals(panels: Sequence[Subplot]) -> bool:
    """Whether a panel has a thin one along its width, and another along its height."""

    def borders(main: Subplot, other: Subplot, side: int) -> bool:
        own, others = (each.box[3 - side] - each.box[1 - side] for each in (main, other))
        return np.allclose(main.box[side::2], other.box[side::2], atol=0.01) and others < _MARGINAL * own

    return any(all(any(borders(main, other, side) for other in panels) for side in (0, 1)) for main in panels)
