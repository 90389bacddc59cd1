"""The bands between curves."""

from typing import Any

import numpy as np

from ...engine import (
    call,
    holds_live,
    is_live,
)
from ..calls import Pen, PlotCall
from ..scene import require
from ..stand_ins import floats, rank
from .notes import keeping


def fill_between(pen: Pen, made: PlotCall) -> Any:
    names = ("x", "y1", "y2") if made.name == "fill_between" else ("y", "x1", "x2")
    given, where = [made.get(name, 0) for name in names], made.get("where")
    with pen.adding(made) as axes:
        if holds_live([*given, where]):
            place, first, second = _on_axis(getattr(axes, f"{names[0]}axis"), given[0]), *map(floats, given[1:])
            if where is not None and pen.fixed(made.get("interpolate")):
                place, first, second = _to_crossings(place, first, second, call(np.array, where, bool))
            elif where is not None:
                require(made.get("step") != "mid", "it has both `where` and steps in the middle")
                place = np.where(call(np.array, where, bool), place, np.nan)
            if step := pen.fixed(made.get("step")):
                place, first, second = _as_steps(step, place, first, second)
            # matplotlib would cut the band where a fixed curve is missing, and the stand-ins with it.
            for curve in (first, second):
                if not is_live(curve) and not np.all(np.isfinite(curve)):
                    first, second = first + 0 * second, second + 0 * first
            arrays = [pen.sheet.stand_ins.array(each) for each in (place, first, second)]
            made.set(**dict(zip(names, arrays, strict=True)), where=None, interpolate=False, step=None)
        return pen.styled(made)


def _on_axis(axis: Any, values: Any) -> Any:
    """Numbers, live or not, from what may be fixed dates or names."""
    if not holds_live(values):
        axis.update_units(values)
        values = axis.convert_units(values)
    return floats(values)


def _to_crossings(place: Any, first: Any, second: Any, where: Any) -> tuple[Any, Any, Any]:
    """Each point that is left out becomes two: where the piece before it ends, and where the next one starts."""
    first, second = first + 0 * place, second + 0 * place
    gap, index = first - second, call(np.arange, call(len, place))
    sides = []
    for step in (-1, 1):
        other = np.clip(index + step, 0, call(len, place) - 1)
        near, near_first, near_gap, is_next = (call(np.take, each, other) for each in (place, first, gap, where))
        share = np.clip(near_gap / np.where(near_gap == gap, 1.0, near_gap - gap), 0, 1)
        height = np.where(is_next, near_first + share * (first - near_first), np.nan)
        crossing = near + share * (place - near), height, height
        sides.append([np.where(where, *pair) for pair in zip((place, first, second), crossing, strict=True)])
    place, first, second = (call(np.ravel, call(np.column_stack, list(pair))) for pair in zip(*sides, strict=True))
    return place, first, second


def _as_steps(step: str, place: Any, *curves: Any) -> list[Any]:
    twice, doubled = np.repeat(place, 2), [np.repeat(curve + 0 * place, 2) for curve in curves]
    if step == "mid":
        middles = np.repeat((place[:-1] + place[1:]) / 2, 2)
        return [call(np.concatenate, [place[:1], middles, place[-1:]]), *doubled]
    behind, ahead = (slice(None, -1), slice(1, None))[:: 1 if step == "pre" else -1]
    return [twice[behind], *(curve[ahead] for curve in doubled)]


def stackplot(pen: Pen, made: PlotCall) -> Any:
    if not holds_live(made.args):
        return keeping()(pen, made)
    require(made.get("baseline", "zero") == "zero" and "hatch" not in made.kwargs, "it has such a baseline")
    x, *given = made.args
    layers = [row for each in given for row in ([floats(each)] if rank(each) == 1 else floats(each))]
    labels, colors = list(made.kwargs.pop("labels", ())), made.kwargs.pop("colors", None)
    made.kwargs.pop("baseline", None)
    bands, bottom = [], 0.0
    for index, layer in enumerate(layers):
        with pen.adding(made) as axes:
            color = axes._get_lines.get_next_color() if colors is None else colors[index % len(colors)]
        look = made.kwargs | {"facecolor": color, "label": labels[index] if index < len(labels) else None}
        bands.append(fill_between(pen, PlotCall(axes.fill_between, (x, bottom, bottom := bottom + layer), look)))
    bands[0].sticky_edges.y[:] = [0]
    return bands
