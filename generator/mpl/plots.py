"""The calls that add artists, made with live data.

Where matplotlib keeps an argument as it is, it gets a stand-in. Where it computes with one, as for bars and histograms,
the same arithmetic is done here on the live values, and the artists are given stand-ins for the results.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import rcParams
from matplotlib.colors import LogNorm, Normalize

from ..engine import (
    call,
    chosen,
    current_branch,
    greatest,
    holds_live,
    in_branch,
    is_live,
    provided,
    settled,
    unusable,
)
from ..plot import isolines
from ..plot.shading import finite_range
from . import shapes
from .artists import require
from .calls import Pen, PlotCall
from .stand_ins import example_of, floats, is_varying_in_length, rank, shape_of
from .steps import open_figures

_MOST_LINES = 250

Handler = Callable[[Pen, PlotCall], Any]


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


def _on_axis(axis: Any, values: Any) -> Any:
    """Numbers, live or not, from what may be fixed dates or names."""
    if not holds_live(values):
        axis.update_units(values)
        values = axis.convert_units(values)
    return floats(values)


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


def scatter(pen: Pen, made: PlotCall) -> Any:
    stand_ins, values = pen.sheet.stand_ins, made.get("c")
    example = example_of(values)
    is_mapped = np.asarray(example).dtype.kind in "biuf" and np.size(example) == np.size(example_of(made.get("x")))
    with pen.adding(made):
        made.change(stand_ins.array, "x", "y", "s", *(["c"] if is_mapped else []))
        if not is_mapped:
            made.change(lambda color: np.atleast_2d(stand_ins.color(color)), "c")
            return pen.styled(made)
        return _mapped(pen, made, values, partial(pen.styled, made))


def _mapped(pen: Pen, made: PlotCall, values: Any, make: Callable[[], Any]) -> Any:
    """Make a call that gives colours to values. The limits of its norm may be live, or follow those values."""
    norm = pen.fixed(made.get("norm"))
    given = [made.get(name, getattr(norm, name, None)) for name in ("vmin", "vmax")]
    made.change(example_of, "vmin", "vmax")
    if not holds_live([values, *given]):
        return make()
    require(norm in (None, "log", "linear") or type(norm) in (Normalize, LogNorm), "its colours have such a norm")
    if any(end is None for end in given):
        values = floats(values)
        is_log = norm == "log" or type(norm) is LogNorm
        ends = finite_range(np.where(values > 0, values, np.nan) if is_log else values)
        given = [own if end is None else end for end, own in zip(given, ends, strict=True)]
        if made.get("norm") is None:  # so that matplotlib compares no limit with a stand-in
            made.set(vmin=example_of(given[0]), vmax=example_of(given[1]))
    artist = make()
    pen.sheet.color_limits[artist.norm] = floats(given[0]), floats(given[1])
    return artist


def lines_between(pen: Pen, made: PlotCall) -> Any:
    """`vlines` and `hlines`."""
    with pen.adding(made):
        made.change(pen.sheet.stand_ins.array, "x", "y", "xmin", "xmax", "ymin", "ymax")
        return pen.styled(made)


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
        _shape_bars(pen, bars, is_upright, start, breadth, base, length)
    if errors:
        x, y = (start + breadth / 2, base + length)[:: 1 if is_upright else -1]
        look = {"ecolor": made.get("ecolor", "k"), "capsize": made.get("capsize"), "zorder": 2, "label": "_nolegend_"}
        options = {"fmt": "none", **look, **made.get("error_kw", {}), **errors}
        bars.errorbar = errorbar(pen, PlotCall(axes.errorbar, (x, y), options))
    return bars


def _are_names(values: Any) -> bool:
    """Or dates: whatever an axis must turn into numbers."""
    return np.asarray(example_of(values)).dtype.kind in "UOM"


def _shape_bars(pen: Pen, bars: Any, is_upright: bool, *measures: Any) -> None:
    """The measures are where each bar starts, its breadth, its base and its length."""
    cells = [np.broadcast_to(np.ravel(pen.sheet.stand_ins.array(each)), len(bars)) for each in measures]
    for each, start, breadth, base, length in zip(bars, *cells, strict=True):
        each.set_bounds(*((start, base, breadth, length) if is_upright else (base, start, length, breadth)))
        edges = each.sticky_edges.y if is_upright else each.sticky_edges.x
        edges[:] = [] if is_live(measures[2]) and rank(measures[2]) else [base]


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
        tops, edges = _counted(given, option("density"), is_stacked, option("cumulative"))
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
                _shape_bars(pen, group, is_upright, left, breadth, base, top - base if is_stacked and index else top)
            else:
                require(not shift and not is_stacked, "its steps are stacked or shifted")
                outline = np.repeat(edges, 2), call(np.concatenate, [[0.0], np.repeat(top, 2), [0.0]])
                if kind == "stepfilled":  # it comes back along the foot of each bin
                    back = outline[0][1:-1][::-1]
                    outline = call(np.concatenate, [outline[0], back]), call(np.concatenate, [outline[1], 0 * back])
                points = list(map(pen.sheet.stand_ins.array, outline))
                group[0].set_xy(np.column_stack(points if is_upright else points[::-1]))
    if is_varying_in_length(edges):
        drawn = unusable("the number of this histogram's bars follows a control")
    return tops[0] if len(tops) == 1 else call(np.array, tops), edges, drawn


def _counted(given: list[Any], density: Any, is_stacked: Any, cumulative: Any) -> Any:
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


def errorbar(pen: Pen, made: PlotCall) -> Any:
    given, array = {name: made.get(name) for name in ("x", "y", "xerr", "yerr")}, pen.sheet.stand_ins.array
    with pen.adding(made) as axes:
        if not holds_live(given):
            return pen.styled(made)
        for name in ("lolims", "uplims", "xlolims", "xuplims"):
            require(made.get(name, False) is False, f"it has `{name}`")
        require(made.get("errorevery", 1) == 1, "it has `errorevery`")
        made.change(array, *given)
        container = pen.styled(made)
        _, caps, bars = container
        places = [floats(given[name] if holds_live(given[name]) else axis.convert_units(given[name]))
                  for name, axis in (("x", axes.xaxis), ("y", axes.yaxis))]  # fmt: skip
        for number, index in enumerate(index for index in range(2) if given["xy"[index] + "err"] is not None):
            error = floats(given["xy"[index] + "err"])
            below, above = (error[0], error[1]) if rank(error) == 2 else (error, error)
            count, across = len(bars[number].get_paths()), array(places[1 - index])
            ends = [
                np.column_stack([np.broadcast_to(each, count) for each in (array(end), across)][:: 1 - 2 * index])
                for end in (places[index] - below, places[index] + above)
            ]
            bars[number].set_segments(np.stack(ends, axis=1))
            for cap, points in zip(caps[2 * number : 2 * number + 2], ends, strict=False):
                cap.set_data(*points.T)
        return container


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


def quiver(pen: Pen, made: PlotCall) -> Any:
    values, array = made.args[-1] if len(made.args) in (3, 5) else None, pen.sheet.stand_ins.array
    with pen.adding(made):
        if len(made.args) >= 4 and holds_live(made.args[:2]) and rank(made.args[0]) == 1 < rank(made.args[2]):
            made.args[:2] = call(np.meshgrid, *map(floats, made.args[:2]))
        require(len(made.args) >= 4 or not is_varying_in_length(made.args[0]), "its grid follows a control")
        made.args = list(map(array, made.args))
        made.change(array, "scale")
        field = pen.styled(made)
        if holds_live(values):
            pen.sheet.color_limits[field.norm] = finite_range(floats(values))
        return field


def imshow(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    values, stand_ins = made.get("X"), pen.sheet.stand_ins
    with pen.adding(made):
        if holds_live(values):
            is_whole = np.asarray(example_of(values)).dtype.kind in "iu"
            values = floats(values)
            made.set(
                X=stand_ins.array(np.clip(values / (255 if is_whole else 1), 0, 1) if rank(values) == 3 else values)
            )
            rows, columns = shape_of(values)[:2]
            if made.get("extent") is None and holds_live([rows, columns]):
                is_upper = pen.fixed(made.get("origin", rcParams["image.origin"])) == "upper"
                made.set(extent=(-0.5, columns - 0.5, *(-0.5, rows - 0.5)[:: -1 if is_upper else 1]))
        made.change(lambda edges: [stand_ins.array(edges[index]) for index in range(4)], "extent")
        make = partial(pen.styled, made)
        return make() if rank(values) == 3 else _mapped(pen, made, values, make)


def matshow(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    values = made.args[0]
    require(not is_varying_in_length(values), "the shape of its matrix follows a control")
    made.args[0] = pen.sheet.stand_ins.array(values)
    return _mapped(pen, made, values, partial(pen.styled, made))


def pcolormesh(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    if made.name == "pcolor":  # which draws the same, more slowly
        made = PlotCall((plt if made.is_pyplots else made.owner).pcolormesh, made.args, made.kwargs)
    *grid, values = made.args
    with pen.adding(made):
        made.args = [*map(example_of, grid), pen.sheet.stand_ins.array(values)]
        mesh = _mapped(pen, made, values, partial(pen.styled, made))
        if holds_live(grid) or is_varying_in_length(values):
            rows, columns = shape_of(values)
            x, y = map(floats, grid or (call(np.arange, columns + 1), call(np.arange, rows + 1)))
            edges: dict[str, Any] = {}
            for name, line, count in (
                ("x", x[0] if rank(x) == 2 else x, columns),
                ("y", y[:, 0] if rank(y) == 2 else y, rows),
            ):
                is_centred = len(example_of(line)) == example_of(count) and mesh._shading != "gouraud"
                half = (line[1] - line[0]) / 2 if is_centred else 0
                edges |= {name: line[0] - half, f"{name}2": line[-1] + half}
            pen.sheet.grids[mesh] = edges
        return mesh


def hist2d(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    if not holds_live([made.get(name) for name in ("x", "y", "bins", "range", "weights")]):
        return keeping()(pen, made)
    bins, ends, axes = made.get("bins", 10), made.get("range", (None, None)), made.axes
    bins = bins if type(bins) in (list, tuple) and len(bins) == 2 else (bins, bins)
    samples, edges, cells, is_inside = [floats(made.get(name)) for name in "xy"], [], [], True
    for index, values in enumerate(samples):
        if rank(bins[index]) or ends[index] is None:
            edges.append(line := call(np.histogram, values, bins[index])[1])
        else:
            edges.append(line := call(np.linspace, ends[index][0], ends[index][1], bins[index] + 1))
        cells.append(np.clip(call(np.searchsorted, line, values, "right") - 1, 0, shape_of(line)[0] - 2))
        is_inside = is_inside & (values >= line[0]) & (values <= line[-1])
    across, up = (shape_of(line)[0] - 1 for line in edges)
    weights = np.where(is_inside, floats(made.get("weights", 1.0)), 0.0)
    counts = call(np.reshape, call(np.bincount, cells[0] * up + cells[1], weights, across * up), (across, up))
    if pen.fixed(made.get("density")):
        counts = counts / np.sum(counts) / (np.diff(edges[0])[:, None] * np.diff(edges[1]))
    for name, sign in (("cmin", 1), ("cmax", -1)):
        if made.get(name) is not None:
            counts = np.where(sign * counts < sign * made.get(name), np.nan, counts)
    own = ("x", "y", "bins", "range", "density", "weights", "cmin", "cmax", "data")
    look = {name: value for name, value in made.kwargs.items() if name not in own}
    mesh = pcolormesh(pen, PlotCall(axes.pcolormesh, (*edges, counts.T), look))
    for setter, line in ((axes.set_xlim, edges[0]), (axes.set_ylim, edges[1])):
        setter(*(pen.sheet.stand_ins.array(line[end]) for end in (0, -1)))
    axes._sci(mesh)
    return counts, *edges, mesh


def contour(pen: Pen, made: PlotCall) -> Any:
    arrays = made.args
    levels = arrays[-1] if len(arrays) in (2, 4) else made.get("levels", 7)
    *grid, z = arrays[:-1] if len(arrays) in (2, 4) else arrays
    with pen.adding(made):
        if not holds_live([*grid, z, levels]):
            return pen.styled(made)
        for name in ("locator", "extent", "origin", "norm", "hatches"):
            require(made.get(name) is None, f"it has `{name}`")
        z = floats(z)
        rows, columns = shape_of(z)
        x, y = map(floats, grid or (call(np.arange, columns), call(np.arange, rows)))
        levels = floats(levels) if rank(levels) else call(isolines.round_levels, *finite_range(z), levels)
        ends = levels[0], levels[-1]
        made.args = list(map(example_of, (x, y, z)))
        made.set(levels=example_of(levels))
        limits = [floats(made.get(name, end)) for name, end in zip(("vmin", "vmax"), ends, strict=True)]
        made.change(example_of, "vmin", "vmax")
        contours = pen.styled(made)
        if contours.filled and contours.extend != "neither":  # a band beyond each such end
            below, above = ([end][: contours.extend != side] for end, side in ((-np.inf, "max"), (np.inf, "min")))
            levels = call(np.concatenate, [below, levels, above])
        pen.sheet.grids[contours] = {"x": x, "y": y, "z": z, "levels": levels}
        if contours.colors is None:
            pen.sheet.color_limits[contours.norm] = limits[0], limits[1]
        return contours


def clabel(pen: Pen, made: PlotCall) -> Any:
    contours = made.owner if made.owner in pen.sheet.grids else made.get("CS")
    if contours not in pen.sheet.grids:
        return keeping()(pen, made) if made.is_pyplots or hasattr(made.owner, "_children") else pen.make(made)
    pen.depend_on(current_branch())
    form = made.get("fmt", "%.3g")
    require(isinstance(form, str) and re.fullmatch(r"%\d?(\.\d+)?[efg]", form), "its labels have such a format")
    require(made.get("levels") is None and not made.get("manual"), "it labels only some contours")
    pen.sheet.grids[contours]["format"] = re.sub(r"^%\d?", "", form)
    return unusable("the labels of these contours follow a control")


def plot_frame(pen: Pen, made: PlotCall) -> Any:
    """pandas hands the columns of lines, points and bars to matplotlib as they are."""
    frame, names, *rest = made.args
    example, kind = example_of(frame), names[1] if names[1:] else made.kwargs.get("kind", "line")
    is_kept = names[0] == "plot" and kind in ("line", "scatter", "bar", "barh") and not rest
    require(is_kept and not made.kwargs.keys() & {"stacked", "subplots", "c", "s", "xerr", "yerr"}, "pandas draws it")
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
    else:
        pen.fixed(labels)
    made.args[0] = stand_in
    before = {artist for figure in open_figures() for each in figure.axes for artist in each._children}
    axes = pen.styled(made)
    pen.sheet.scaled.update(set(axes._children) - before)
    return axes


PLOTS: dict[str, Handler] = {
    **dict.fromkeys(("plot", "step", "fill", "semilogx", "semilogy", "loglog"), plot),
    **dict.fromkeys(("add_patch", "add_artist", "add_line", "add_collection"), added),
    **dict.fromkeys(("text", "annotate"), annotate),
    **dict.fromkeys(("vlines", "hlines"), lines_between),
    **dict.fromkeys(("axvspan", "axhspan"), span),
    **dict.fromkeys(("fill_between", "fill_betweenx"), fill_between),
    **dict.fromkeys(("bar", "barh"), bar),
    **dict.fromkeys(("contour", "contourf"), contour),
    **dict.fromkeys(("pcolor", "pcolormesh"), pcolormesh),
    **{handler.__name__: handler for handler in (stackplot, bar_label, matshow, clabel)},
    "axvline": keeping("x", "ymin", "ymax"),
    "axhline": keeping("y", "xmin", "xmax"),
    "axline": keeping("xy1", "xy2", "slope"),
    **{handler.__name__: handler for handler in (scatter, arrow, hist, hist2d, errorbar, stem, quiver, imshow)},
}
