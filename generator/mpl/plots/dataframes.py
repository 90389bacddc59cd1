"""pandas' own `plot`, of a live DataFrame or Series."""

from typing import Any

import numpy as np

from ...engine import (
    call,
    current_branch,
    is_live,
)
from ..calls import Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of, floats, is_varying_in_length
from ..steps import open_figures
from .bars import count_bins, shape_bars


def plot_frame(pen: Pen, made: PlotCall) -> Any:
    """pandas hands the columns of lines, points and bars to matplotlib as they are."""
    frame, names, *rest = made.args
    example, kind = example_of(frame), names[1] if names[1:] else made.kwargs.get("kind", "line")
    if example.ndim == 1 and "hist" in (names[0], kind) and not rest:
        return _histogram(pen, made)
    is_kept = names[0] == "plot" and kind in ("line", "scatter", "bar", "barh") and not rest
    require(is_kept and not made.kwargs.keys() & {"stacked", "c", "s", "xerr", "yerr"}, "pandas draws it")
    pen.depend_on(current_branch())
    labels = call(np.asarray, frame.index)
    require(kind == "line" or not is_varying_in_length(labels), "its number of rows follows a control")
    stand_in, array = example.copy(), pen.sheet.stand_ins.array
    if example.ndim == 1:
        stand_in = type(example)(array(frame), example.index, name=example.name)
    for name in example.select_dtypes("number") if example.ndim == 2 else ():
        if kind in ("line", "scatter") or name != made.kwargs.get("x"):
            stand_in[name] = array(frame[name])
    if kind == "line" and example.index.dtype.kind in "iuf":
        stand_in.index = array(labels)
        stand_in.index.name = example.index.name
    else:
        pen.fixed(labels)
    made.args[0] = stand_in
    before = _artists()
    axes = pen.styled(made)
    pen.sheet.scaled.update(_artists() - before)
    return axes


def _artists() -> set[Any]:
    return {artist for figure in open_figures() for axes in figure.axes for artist in axes._children}


def _histogram(pen: Pen, made: PlotCall) -> Any:
    """pandas draws it at the start, and its bars then get live heights."""
    pen.depend_on(current_branch())
    values, options = floats(call(np.asarray, made.args[0])), made.kwargs
    is_plain = not options.keys() & {"by", "weights", "bottom", "histtype", "align", "rwidth", "orientation"}
    require(is_plain and not is_live(options.get("density")), "pandas draws it")
    given = [values, options.get("bins", 10), options.get("range"), None]
    (tops,), edges = count_bins(given, options.get("density"), False, pen.fixed(options.get("cumulative")))
    made.args[0] = example_of(made.args[0])
    made.change(example_of, "bins", "range")
    axes = pen.styled(made)
    shape_bars(pen, axes.containers[-1], True, edges[:-1], np.diff(edges), 0.0, tops)
    pen.sheet.scaled.update(axes.containers[-1])
    return axes
