"""Lines, and the plots that are made of several."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ...engine import (
    call,
    chosen,
    current_branch,
    greatest,
    holds_live,
    in_branch,
    is_live,
    provided,
    unusable,
)
from .. import shapes
from ..calls import Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of, floats, rank, shape_of

_MOST_LINES = 250


def plot(pen: Pen, made: PlotCall) -> Any:
    """The arguments are runs of `[x], y, [format]`."""
    if any(holds_live(each) and rank(each) == 2 and is_live(shape_of(each)[1]) for each in made.args):
        return _plot_columns(pen, made)
    with pen.adding(made) as axes:
        for name in {"semilogx": "x", "semilogy": "y", "loglog": "xy"}.get(made.name, ""):
            if getattr(axes, f"get_{name}scale")() != "log":
                pen.depend_on(current_branch())
        rest, made.args = made.args, []
        while rest:
            count = 1 if len(rest) == 1 or isinstance(example_of(rest[1]), str) else 2
            arrays, rest = rest[:count], rest[count:]
            if count == 1 and holds_live(arrays[0]) and rank(arrays[0]):
                arrays.insert(0, call(np.arange, shape_of(arrays[0])[0]))
            made.args += map(pen.sheet.stand_ins.numbers, arrays)
            if rest and isinstance(example_of(rest[0]), str):
                made.args.append(rest.pop(0))
        return pen.styled(made)


def polar(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    plt.polar()  # which makes the axes
    return plot(pen, PlotCall(plt.plot, made.args, made.kwargs))


def _plot_columns(pen: Pen, made: PlotCall) -> Any:
    """A live number of lines. Each that there may be is drawn in a branch of its own."""
    matrices = [floats(each) if holds_live(each) and rank(each) == 2 else None for each in made.args]
    count = next(shape_of(each)[1] for each in matrices if each is not None)
    most = greatest(count, _MOST_LINES)
    require(most is not None and sum(rank(each) > 0 for each in made.args) <= 2, "it may draw too many lines")
    require(rank(made.get("label")) == 0, "the number of its labels follows a control")
    cycle, skipped = pen.axes_of(made)._get_lines._prop_cycle, pen.sheet.skipped
    before, first, branch = dict(skipped), cycle._idx, current_branch()
    for column in range(most or 0):
        with in_branch(provided(column < count)):
            args = [own if each is None else each[:, column] for own, each in zip(made.args, matrices, strict=True)]
            plot(pen, PlotCall(made.function, args, made.kwargs))
        skipped.clear()  # a line is drawn only if all before it are, so it need not ask
        skipped.update(before)
        if column == 0:
            takes_colors = cycle._idx != first
    if most and takes_colors:
        left_out = most - count
        with in_branch(pen.known):
            skipped[cycle] = before.get(cycle, 0) + chosen(branch, left_out, most)
    return unusable("the number of these lines follows a control")


def lines_between(pen: Pen, made: PlotCall) -> Any:
    """`vlines` and `hlines`."""
    with pen.adding(made):
        made.change(pen.sheet.stand_ins.array, "x", "y", "xmin", "xmax", "ymin", "ymax")
        return pen.styled(made)


def errorbar(pen: Pen, made: PlotCall) -> Any:
    given, array = {name: made.get(name) for name in ("x", "y", "xerr", "yerr")}, pen.sheet.stand_ins.array
    with pen.adding(made) as axes:
        if not holds_live(given):
            return pen.styled(made)
        for name in ("lolims", "uplims", "xlolims", "xuplims"):
            require(made.get(name, False) is False, f"it has `{name}`")
        every = pen.fixed(made.get("errorevery", 1))
        require(isinstance(every, int | tuple), "it has such an `errorevery`")
        some = slice(every[0], None, every[1]) if isinstance(every, tuple) else slice(None, None, every)

        def barred(values: Any) -> Any:
            return array(values[some] if rank(values) and every != 1 else values)

        made.change(array, *given)
        container = pen.styled(made)
        _, caps, bars = container
        places = [floats(given[name] if holds_live(given[name]) else axis.convert_units(given[name]))
                  for name, axis in (("x", axes.xaxis), ("y", axes.yaxis))]  # fmt: skip
        for number, index in enumerate(index for index in range(2) if given["xy"[index] + "err"] is not None):
            error = floats(given["xy"[index] + "err"])
            below, above = (error[0], error[1]) if rank(error) == 2 else (error, error)
            count, across = len(bars[number].get_paths()), barred(places[1 - index])
            ends = [
                np.column_stack([np.broadcast_to(each, count) for each in (barred(end), across)][:: 1 - 2 * index])
                for end in (places[index] - below, places[index] + above)
            ]
            bars[number].set_segments(np.stack(ends, axis=1))
            for cap, points in zip(caps[2 * number : 2 * number + 2], ends, strict=False):
                cap.set_data(*points.T)
        return container


def stairs(pen: Pen, made: PlotCall) -> Any:
    values, edges, baseline = made.get("values"), made.get("edges"), made.kwargs.get("baseline", 0)
    with pen.adding(made):
        made.change(example_of, "values", "edges", "baseline")
        patch = pen.styled(made)
        if holds_live([values, edges, baseline]):
            require(not rank(baseline), "it has a baseline for each step")
            edges = floats(call(np.arange, shape_of(values)[0] + 1) if edges is None else edges)
            outline = shapes.staircase(edges, floats(values), baseline)
            pen.sheet.outlines[patch] = outline if patch.orientation == "vertical" else outline[::-1]
        return patch


def stem(pen: Pen, made: PlotCall) -> Any:
    arrays = [each for each in made.args if not isinstance(example_of(each), str)]
    array, formats = pen.sheet.stand_ins.array, made.args[len(arrays) :]
    with pen.adding(made):
        places = arrays[0] if len(arrays) == 2 else call(np.arange, shape_of(arrays[0])[0])
        made.args = [array(places), array(arrays[-1]), *formats]
        made.change(array, "bottom")
        container = pen.styled(made)
        if holds_live(places):
            ends = [array(end(floats(places))) for end in (np.min, np.max)]
            is_upright = made.get("orientation", "vertical") == "vertical"
            (container.baseline.set_xdata if is_upright else container.baseline.set_ydata)(ends)
        return container
