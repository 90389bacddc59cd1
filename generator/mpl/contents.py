"""What a scene shows, in a form that is the same for a traced run and a plain one, so that they can be compared.

A plain figure has only the artists of the branches that ran. So the rows of all marks of a kind are joined, each where
its branch is taken, and rows that draw nothing are left out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..engine import chosen, recorded
from .scene import Mark, Scene, Subplot

_NUMBERS = ("x", "y", "x2", "y2", "value", "size", "angle", "width")


def contents(scene: Scene) -> Iterator[tuple[str, Any]]:
    """Each value with a name for it, which says what it is."""
    yield from [] if scene.picture else [("the figure's title", scene.title)]
    panels = [each for panel in scene.panels for each in (panel, *(twin for _, twin in panel.twins))]
    for number, panel in enumerate(panels, start=1):
        where = f" of panel {number}" if len(panels) > 1 else ""
        yield from ((what + where, value) for what, value in _of_panel(panel))
    yield from [] if scene.picture else [("the number of panels", len(panels))]


def _of_panel(panel: Subplot) -> Iterator[tuple[str, Any]]:
    yield "the title", panel.title
    for name, axis in (("x", panel.x), ("y", panel.radius or panel.y)):
        yield f"the {name} label", axis.title
        yield from [] if axis.is_estimated else [(f"the {name} limits", recorded(np.array, [axis.low, axis.high]))]
    for kind in ("line", "polygon", "area", "rule", "rect", "symbol", "text", "arrow", "image"):
        marks = [mark for mark in panel.marks if mark.kind == kind and mark.compared != {}]
        yield f"the {kind} data", recorded(_joined, kind, *(chosen(mark.branch, _packed(mark), None) for mark in marks))
    texts = [
        (mark.branch, mark.columns["text"]) for mark in panel.marks if mark.kind == "text" and mark.compared is None
    ]
    yield "the text", recorded(_lines, *(chosen(branch, text, "") for branch, text in texts))
    keys = [key for legend in panel.legends for key in legend.keys]
    yield "the legend", recorded(_lines, *(chosen(key.branch, key.text, "") for key in keys))


def _packed(mark: Mark) -> Any:
    if mark.compared is not None:
        return recorded(_rows, *(mark.compared.get(name, 0.0) for name in _NUMBERS), *[0.0] * 10)
    limits = (mark.scale.low, mark.scale.high) if mark.scale else (0.0, 0.0)
    size = {"size": 0.0} if mark.kind == "text" else {}  # a fixed one is fitted to the page, and a live one is not
    columns = [(mark.columns | size).get(name, 0.0) for name in _NUMBERS]
    colors = [0.0 if channel is None else channel for channel in (*mark.fill, *mark.stroke)]
    return recorded(_rows, *columns, *limits, *colors)


def _rows(*columns: Any) -> np.ndarray[Any, Any]:
    return np.column_stack(np.broadcast_arrays(*(np.ravel(np.asarray(column, float)) for column in columns)))


def _joined(kind: str, *tables: Any) -> np.ndarray[Any, Any]:
    kept = [np.zeros((0, len(_NUMBERS) + 10))]
    for rows in (rows[np.isfinite(rows[:, :5]).all(axis=1)] for rows in tables if rows is not None):
        if kind == "area":  # where its two curves meet. One of `x2` and `y2` is not in use
            meets = np.isclose(rows[:, :2], rows[:, 2:4], 1e-9, 0)
            rows = rows[~meets[:, int(not rows[:, 2].any())]]
        if kind in ("line", "polygon", "area") and len(rows):
            rows = np.vstack([rows, rows[:1]]) if kind == "polygon" else rows
            rows = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))]
        kept.append(rows)
    return np.vstack(kept)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
