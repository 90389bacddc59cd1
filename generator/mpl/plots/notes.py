"""Texts, arrows and shapes, most of which keep their arguments as they are."""

from typing import Any

import numpy as np

from ...engine import (
    current_branch,
    holds_live,
)
from .. import shapes
from ..calls import Handler, Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of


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
    names = ("xy", "width", "height", "radius", "angle", "center", "r", "theta1", "theta2", "posA", "posB")
    made.change(pen.sheet.stand_ins.numbers, *names, "xdata", "ydata")
    artist = pen.styled(made)
    pen.sheet.branches[artist] = current_branch()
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
