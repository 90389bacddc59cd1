"""An `Affine2D` that is turned, moved or scaled by live amounts."""

from typing import Any

import numpy as np

from ..engine import call, current_branch, holds_live, unusable
from . import shapes
from .calls import Pen, PlotCall
from .scene import require
from .stand_ins import example_of, floats


def affine(pen: Pen, made: PlotCall) -> Any:
    """The transform itself is given the starting values, and the sheet keeps its live matrix."""
    matrix = pen.sheet.matrix_of(made.owner)
    if made.name in ("transform", "transform_point", "transform_affine"):
        points = floats(made.args[0])
        return call(np.stack, shapes.transformed(matrix, points[..., 0], points[..., 1]), -1)
    step = _step(made)
    if step is None:
        require(made.name in ("get_matrix", "to_values") or not holds_live(matrix), "it changes a live transform")
        pen.depend_on(current_branch())
        return unusable("the page cannot follow this transform's matrix") if holds_live(matrix) else pen.make(made)
    pen.depend_on(current_branch())
    linear = (*step[:4], 0.0, 0.0)
    columns = [shapes.transformed(step if at == 4 else linear, *matrix[at : at + 2]) for at in (0, 2, 4)]
    pen.sheet.matrices[id(made.owner)] = made.owner, [number for column in columns for number in column]
    return made.function(*example_of(made.args), **example_of(made.kwargs))


def _step(made: PlotCall) -> tuple[Any, ...] | None:
    if made.name == "translate":
        return 1.0, 0.0, 0.0, 1.0, made.get("tx"), made.get("ty")
    if made.name == "scale":
        return made.get("sx"), 0.0, 0.0, made.get("sy", made.get("sx")), 0.0, 0.0
    if not made.name.startswith("rotate"):
        return None
    angle = np.radians(made.get("degrees")) if "deg" in made.name else made.get("theta")
    cos, sin, x, y = np.cos(angle), np.sin(angle), made.get("x", 0.0), made.get("y", 0.0)
    return cos, sin, -sin, cos, *shapes.turned(-x, -y, cos, sin, x, y)
