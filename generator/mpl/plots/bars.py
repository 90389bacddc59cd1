"""Bars and histograms."""

from typing import Any

import numpy as np
from matplotlib import rcParams

from ...engine import (
    call,
    current_branch,
    holds_live,
    in_branch,
    is_live,
    provided,
    settled,
    unusable,
)
from .. import shapes
from ..calls import Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of, floats, is_varying_in_length, rank
from .lines import errorbar
from .notes import annotate, keeping


def bar(pen: Pen, made: PlotCall) -> Any:
    is_upright = made.name == "bar"
    names = ("x", "width", "bottom", "height") if is_upright else ("y", "height", "left", "width")
    place, breadth, base, length = (made.get(name, usual) for name, usual in zip(names, (0, 0.8, 0, 0), strict=True))
    errors = {name: made.get(name) for name in ("xerr", "yerr") if made.get(name) is not None}
    with pen.adding(made) as axes:
        if made.get("log") or made.get("tick_label") is not None or _are_names(place):
            pen.depend_on(current_branch())
        if not holds_live([place, breadth, base, length, *errors.values()]):
            return pen.styled(made)
        if made.get("tick_label") is not None:
            place = pen.fixed(place)
        made.set(**{names[0]: place})
        made.change(pen.sheet.stand_ins.array, *names)
        made.set(**dict.fromkeys(errors))
        bars = pen.styled(made)
        if _are_names(place):
            place = (axes.xaxis if is_upright else axes.yaxis).convert_units(place)
        place, breadth, base, length = map(floats, (place, breadth, base, length))
        start = place if pen.fixed(made.get("align")) == "edge" else place - breadth / 2
        shape_bars(pen, bars, is_upright, start, breadth, base, length)
    if errors:
        x, y = (start + breadth / 2, base + length)[:: 1 if is_upright else -1]
        look = {"ecolor": made.get("ecolor", "k"), "capsize": made.get("capsize"), "zorder": 2, "label": "_nolegend_"}
        options = {"fmt": "none", **look, **made.get("error_kw", {}), **errors}
        bars.errorbar = errorbar(pen, PlotCall(axes.errorbar, (x, y), options))
    return bars


def _are_names(values: Any) -> bool:
    """Or dates: whatever an axis must turn into numbers."""
    return np.asarray(example_of(values)).dtype.kind in "UOM"


def shape_bars(pen: Pen, bars: Any, is_upright: bool, *measures: Any) -> None:
    """The measures are where each bar starts, its breadth, its base and its length."""
    cells = [np.broadcast_to(np.ravel(pen.sheet.stand_ins.array(each)), len(bars)) for each in measures]
    for each, start, breadth, base, length in zip(bars, *cells, strict=True):
        each.set_bounds(*((start, base, breadth, length) if is_upright else (base, start, length, breadth)))
        edges = each.sticky_edges.y if is_upright else each.sticky_edges.x
        edges[:] = [] if is_live(measures[2]) and rank(measures[2]) else [base]


def bar_label(pen: Pen, made: PlotCall) -> Any:
    bars, axes = made.get("container"), made.axes
    if pen.sheet.scaled.isdisjoint(bars) and not made.has_live:
        return keeping()(pen, made)
    require(bars.errorbar is None, "its bars have errors")
    form, given, is_central = made.get("fmt", "%g"), made.get("labels"), made.get("label_type") == "center"
    is_upright, padding, notes = bars.orientation == "vertical", made.get("padding", 0), []
    look = {key: value for key, value in made.kwargs.items() if key not in ("fmt", "labels", "label_type", "padding")}
    for index, each in enumerate(bars):
        x, y, width, height = map(pen.sheet.stand_ins.read, (*each.xy, each.get_width(), each.get_height()))
        base, length = (y, height) if is_upright else (x, width)
        place = base + (length / 2 if is_central else length)
        number = length if is_central else place
        text = (
            call(form, number)
            if callable(form)
            else _percent(form, number)
            if "%" in form and "{" not in form
            else call(form.format, number)
        )
        for sign in (1,) if is_central else (1, -1):  # it goes on the outer side of the end of its bar
            is_so = is_central or settled(length >= 0 if sign > 0 else length < 0)
            if is_live(is_so) or is_so:
                near = "center" if is_central else (("bottom", "top") if is_upright else ("left", "right"))[sign < 0]
                placing: dict[str, Any] = {"ha": "center", "va": near} if is_upright else {"ha": near, "va": "center"}
                xy = (x + width / 2, place) if is_upright else (place, y + height / 2)
                placing |= {"xytext": (0, sign * padding)[:: 1 if is_upright else -1], "textcoords": "offset points"}
                with in_branch(provided(is_so)):
                    words = text if given is None else given[index]
                    notes.append(annotate(pen, PlotCall(axes.annotate, (words, xy), placing | look)))
    return notes


def _percent(form: str, number: Any) -> Any:
    """A string's own `%` would ask for the number's value."""
    return number.__rmod__(form) if is_live(number) else form % number


def hist(pen: Pen, made: PlotCall) -> Any:
    given = [made.get(name) for name in ("x", "bins", "range", "weights")]
    with pen.adding(made):
        if made.get("log"):
            pen.depend_on(current_branch())
        if not holds_live(given):
            return pen.styled(made)

        def option(name: str, usual: Any = None) -> Any:
            return pen.fixed(made.get(name, usual))

        require(made.get("bottom") is None and option("align", "mid") in ("left", "mid", "right"), "it has a `bottom`")
        kind, is_upright = option("histtype", "bar"), option("orientation", "vertical") == "vertical"
        is_stacked = option("stacked") or kind == "barstacked"
        tops, edges = count_bins(given, option("density"), is_stacked, option("cumulative"))
        start = np.asarray(example_of(edges), float)
        samples = [start[:-1]] * len(tops)
        made.set(x=samples if len(tops) > 1 else samples[0], bins=start, range=None, weights=None, cumulative=False)
        _, _, drawn = pen.styled(made)
        groups = drawn if len(tops) > 1 else [drawn]
        widths, shift = np.diff(edges), {"left": -0.5, "mid": 0, "right": 0.5}[option("align", "mid")]
        share = np.clip(option("rwidth", 0.8 if len(tops) > 1 and not is_stacked else 1), 0, 1)
        for index, (group, top) in enumerate(zip(groups, tops, strict=True)):
            base = tops[index - 1] if is_stacked and index else 0.0
            if kind.startswith("bar"):
                breadth = share * widths / (1 if is_stacked else len(tops))
                left = edges[:-1] + (shift + (1 - share) / 2) * widths + (0 if is_stacked else index) * breadth
                shape_bars(pen, group, is_upright, left, breadth, base, top - base if is_stacked and index else top)
            else:
                outline = shapes.staircase(edges + shift * widths[0] if shift else edges, top, base)
                if kind == "stepfilled":  # it comes back along the foot of each bin
                    foot = outline[0][1:-1], np.repeat(base + 0.0 * top, 2)
                    x, y = (call(np.concatenate, [own, back[::-1]]) for own, back in zip(outline, foot, strict=True))
                    outline = x, y
                points = list(map(pen.sheet.stand_ins.array, outline))
                group[0].set_xy(np.column_stack(points if is_upright else points[::-1]))
    if is_varying_in_length(edges):
        drawn = unusable("the number of this histogram's bars follows a control")
    return tops[0] if len(tops) == 1 else call(np.array, tops), edges, drawn


def count_bins(given: list[Any], density: Any, is_stacked: Any, cumulative: Any) -> Any:
    """The tops of the bars for each set of data, and the edges of the bins."""
    data, bins, ends, weights = given
    is_list = type(data) in (list, tuple) and len(data) > 0 and rank(data[0]) > 0
    if not is_list and rank(data) == 2:
        data, is_list = [*floats(data).T], True
    sets = list(map(floats, data if is_list else [data]))
    shares = [None] * len(sets) if weights is None else list(map(floats, weights if is_list else [weights]))
    bins = rcParams["hist.bins"] if bins is None else bins
    if rank(bins):
        bins = floats(bins)
    else:
        pooled = sets[0] if len(sets) == 1 else call(np.concatenate, sets)
        if ends is None and np.isnan(example_of(pooled)).any():
            ends = np.nanmin(pooled), np.nanmax(pooled)
        bins = call(np.histogram, pooled, bins, ends)[1]
    tops = [call(np.histogram, each, bins, weights=share)[0] * 1.0 for each, share in zip(sets, shares, strict=True)]
    if is_stacked:
        tops = [sum(tops[1 : index + 1], tops[0]) for index in range(len(tops))]
    if density:
        tops = [top / np.diff(bins) / np.sum(tops[-1] if is_stacked else top) for top in tops]
    if cumulative:
        order = slice(None, None, -1 if cumulative < 0 else 1)
        tops = [np.cumsum((top * np.diff(bins) if density else top)[order])[order] for top in tops]
    return tops, bins
