"""Texts, arrows and shapes, most of which keep their arguments as they are."""

from typing import Any

import numpy as np
from matplotlib import patches
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ...engine import (
    current_branch,
    holds_live,
    is_live,
)
from .. import shapes
from ..calls import Handler, Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of, floats, rank, shape_of

_MEASURED = (
    Line2D,
    *(patches.Rectangle, patches.FancyBboxPatch, patches.Polygon, patches.RegularPolygon, patches.FancyArrowPatch),
    *(patches.Circle, patches.Ellipse, patches.Wedge, patches.Arc),
)


def keeping(*names: str) -> Handler:
    """For a call that keeps these arguments as they are."""

    def handler(pen: Pen, made: PlotCall) -> Any:
        with pen.adding(made):
            made.change(pen.sheet.stand_ins.numbers, *names)
            return pen.styled(made)

    return handler


def annotate(pen: Pen, made: PlotCall) -> Any:
    made.change(pen.sheet.stand_ins.text, "s", "text")
    made.change(pen.sheet.stand_ins.array, "size")
    return keeping("x", "y", "xy", "xytext")(pen, made)


def added(pen: Pen, made: PlotCall) -> Any:
    """An artist that was made before, perhaps with live values."""
    with pen.adding(made, is_placed=True):
        return pen.make(made)


def constructed(pen: Pen, made: PlotCall) -> Any:
    """Any kind of patch may have live colours, and those that keep their measures may have live ones."""
    stand_ins, has_live = pen.sheet.stand_ins, made.has_live
    if made.function in _MEASURED:
        names = ("xy", "width", "height", "radius", "angle", "center", "r", "theta1", "theta2", "posA", "posB")
        made.change(stand_ins.numbers, *names, "orientation", "xdata", "ydata")
    elif made.function is LineCollection and holds_live(made.get("segments")):
        ends = floats(made.get("segments"))
        require(rank(ends) == 3 and not is_live(count := shape_of(ends)[1]) and count == 2, "its lines have corners")
        made.set(segments=np.stack([stand_ins.numbers(ends[:, end]) for end in (0, 1)], axis=1))
    artist = _block_arrow(pen, made) if made.function is patches.FancyArrow else pen.styled(made)
    pen.sheet.branches[artist] = current_branch()
    pen.sheet.scaled.update([artist] if has_live else [])  # so that no other call computes with its stand-ins
    return artist


def span(pen: Pen, made: PlotCall) -> Any:
    ends = {name: made.get(name, usual) for name, usual in {"xmin": 0, "xmax": 1, "ymin": 0, "ymax": 1}.items()}
    with pen.adding(made):
        made.change(example_of, *ends)
        patch, array = pen.styled(made), pen.sheet.stand_ins.array
        for axis, size in (("x", "width"), ("y", "height")):
            low, high = ends[f"{axis}min"], ends[f"{axis}max"]
            if holds_live([low, high]):
                patch.set(**{axis: array(low), size: array(high - low)})
        return patch


def arrow(pen: Pen, made: PlotCall) -> Any:
    with pen.adding(made):
        return _block_arrow(pen, made)


def _block_arrow(pen: Pen, made: PlotCall) -> Any:
    names = ("x", "y", "dx", "dy", "width", "head_width", "head_length", "overhang")
    x, y, dx, dy, width, head_width, head_length, overhang = given = list(map(made.get, names))
    made.change(example_of, *names)
    patch = pen.styled(made)
    if holds_live(given):
        require(patch._shape == "full" and not patch._head_starts_at_zero, "it has such a head")
        width = patch._width if width is None else width
        head_width = 3 * width if head_width is None else head_width
        head = (
            head_width,
            1.5 * head_width if head_length is None else head_length,
            0 if overhang is None else overhang,
        )
        corners = shapes.block_arrow(x, y, dx, dy, width, *head, patch._length_includes_head)
        patch.set_xy(np.column_stack(list(map(pen.sheet.stand_ins.array, corners))))
    return patch
