"""The calls that change an artist or an axis, or ask about one, made with live values or in a branch."""

import re
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import legend as legends
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as AxisArtist
from matplotlib.collections import Collection
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.quiver import Quiver
from matplotlib.text import Text

from ..engine import call, chosen, current_branch, holds_live, in_branch, is_live, undecided
from ..plot.shading import finite_range
from .calls import FOLLOWED_AXES, Handler, Pen, PlotCall
from .limits import is_autoscaled, leading_axis, limits_of
from .scene import apart, require
from .stand_ins import channels, example_of, floats, rank

_LIMITS = re.compile(r"(?:[sg]et_)?([xy])(lim|bound)")
# By class, the properties that an artist keeps as they are given.
_KEPT = {
    Line2D: "xdata ydata linewidth markersize markeredgewidth color markerfacecolor markeredgecolor",
    Text: "x y position text color rotation fontsize",
    Patch: "x y xy width height radius center angle linewidth facecolor edgecolor color",
    Collection: "offsets sizes linewidth facecolor edgecolor color",
    AxesImage: "extent",
}
_ALIASES = {"lw": "linewidth", "ms": "markersize", "c": "color", "fc": "facecolor", "ec": "edgecolor"}


def is_kept(artist: Any, name: str) -> bool:
    name = _ALIASES.get(name, name)
    listed = next((names.split() for kind, names in _KEPT.items() if isinstance(artist, kind)), None)
    return listed is not None and name in (*listed, "alpha", "label")


def set_property(pen: Pen, made: PlotCall) -> None:
    """In a branch, the property becomes a choice between the new value and the old."""
    artist, name, stand_ins = made.owner, made.name.removeprefix("set_"), pen.sheet.stand_ins
    (value,), name = [*made.args, *made.kwargs.values()], _ALIASES.get(name, name)
    if _is_conditional(pen, artist):
        if name == "color" and not hasattr(artist, "get_color"):
            for side in (artist.set_facecolor, artist.set_edgecolor):
                set_property(pen, PlotCall(side, [value], {}))
            return
        old = getattr(artist, f"get_{name}")()
        if name.endswith("color"):
            with _where_it_is(pen, artist):
                before = stand_ins.read_color(old)
            red, green, blue, alpha = (
                _either(pen, artist, *pair) for pair in zip(channels(value), before, strict=True)
            )
            made.function(stand_ins.of_channels((red, green, blue, alpha)))
            return
        is_text = name in ("text", "label")
        with _where_it_is(pen, artist):
            old = stand_ins.read_any(1.0 if old is None else old)
            old = old if is_text else floats(old)
        value = _either(pen, artist, call(str, value) if is_text else floats(value), old)
    convert = (
        stand_ins.color
        if name.endswith("color")
        else stand_ins.text
        if name in ("text", "label")
        else stand_ins.numbers
    )
    value = convert(value)
    made.function(np.atleast_1d(value) if name.endswith("data") else value)


def _is_conditional(pen: Pen, artist: Any) -> bool:
    return bool(undecided(current_branch(), pen.sheet.branches.get(artist) or pen.known))


def _either(pen: Pen, artist: Any, new: Any, old: Any) -> Any:
    branch = current_branch()
    require(rank(new) == rank(old), "it changes the shape of a property in a branch")
    with _where_it_is(pen, artist):
        return chosen(branch, new, old)


def _where_it_is(pen: Pen, artist: Any) -> AbstractContextManager[None]:
    return in_branch(pen.sheet.branches.get(artist) or pen.known)


def set_data(pen: Pen, made: PlotCall) -> None:
    artist = made.owner
    if isinstance(artist, Line2D):
        x, y = made.args if len(made.args) == 2 else made.args[0]
        set_property(pen, PlotCall(artist.set_xdata, [x], {}))
        set_property(pen, PlotCall(artist.set_ydata, [y], {}))
        return
    pen.depend_on(current_branch())
    if isinstance(artist, AxesImage | Quiver | Collection):
        if isinstance(artist, AxesImage) and rank(made.args[0]) == 3 and holds_live(made.args[0]):
            is_whole = np.asarray(example_of(made.args[0])).dtype.kind in "iu"
            made.args[0] = np.clip(floats(made.args[0]) / (255 if is_whole else 1), 0, 1)
        if made.name == "set_array" and holds_live(made.args[0]) and not artist.norm.scaled():
            require(type(artist.norm) is Normalize, "its colours have such a norm")
            own = finite_range(floats(made.args[0]))
            given = artist.norm.vmin, artist.norm.vmax
            ends = [found if end is None else end for end, found in zip(given, own, strict=True)]
            set_color_limits(pen, PlotCall(artist.set_clim, ends, {}))
        made.args = list(map(pen.sheet.stand_ins.array, made.args))
    pen.make(made)


def set_visible(pen: Pen, made: PlotCall) -> None:
    artist, (value,) = made.owner, [*made.args, *made.kwargs.values()]
    if artist not in getattr(artist.axes, "_children", ()):
        pen.depend_on(current_branch())
        pen.make(made)
        return
    value = call(bool, value)
    if _is_conditional(pen, artist):
        value = _either(pen, artist, value, pen.sheet.visible.get(artist, artist.get_visible()))
    pen.sheet.visible.pop(artist, None)
    artist.set_visible(is_live(value) or value)
    if is_live(value):
        pen.sheet.visible[artist] = value


def set_color_limits(pen: Pen, made: PlotCall) -> None:
    pen.depend_on(current_branch())
    mappable = plt.gci() if made.is_pyplots else made.owner
    low, high = made.get("vmin"), made.get("vmax")
    given = (low[0], low[1]) if high is None and low is not None and rank(low) else (low, high)
    old = pen.sheet.color_limits.get(mappable.norm, (None, None))
    if mappable.norm in pen.sheet.color_limits or holds_live(given):
        low, high = (before if end is None else floats(end) for end, before in zip(given, old, strict=True))
        pen.sheet.color_limits[mappable.norm] = low, high
    mappable.set_clim(*map(example_of, given))


def autoscale_colors(pen: Pen, made: PlotCall) -> None:
    artist = made.owner
    require(type(artist.norm) is Normalize, "its colours have such a norm")
    values = pen.sheet.stand_ins.read(artist.get_array())
    set_color_limits(pen, PlotCall(artist.set_clim, finite_range(values), {}))


def title(pen: Pen, made: PlotCall) -> Any:
    """A title, or the label of an axis."""
    name = made.name.removeprefix("set_")
    key = {"title": "label", "suptitle": "t", "figtext": "s", "text": "s"}.get(name, name)
    owner = pen.axes_of(made) if name in ("title", "xlabel", "ylabel") else made.owner
    if (
        pen.is_conditional
        and name in ("title", "xlabel", "ylabel")
        and not made.kwargs.keys() & {"color", "c", "fontdict"}
    ):
        old = (
            owner.get_title(pen.fixed(made.get("loc", "center")))
            if name == "title"
            else getattr(owner, f"get_{name}")()
        )
        with _where_it_is(pen, owner):
            old = pen.sheet.stand_ins.read_text(old)
        made.set(**{key: _either(pen, owner, call(str, made.get(key, "")), old)})
    else:
        pen.depend_on(current_branch())
    made.change(pen.sheet.stand_ins.text, key)
    if key != "s":  # the theme sets the size of titles
        made.change(example_of, "fontsize", "size")
    return pen.make(made)


def limits(pen: Pen, made: PlotCall) -> Any:
    found = _LIMITS.fullmatch(made.name)
    assert found
    axes, name = pen.axes_of(made), found[1]
    given: list[Any] = [*made.args, None, None][:2]
    for index, keys in enumerate(
        (("left", "bottom", "xmin", "ymin", "lower"), ("right", "top", "xmax", "ymax", "upper"))
    ):
        given[index] = next((made.kwargs[key] for key in keys if made.kwargs.get(key) is not None), given[index])
    if made.args or made.kwargs:
        is_pair = given[1] is None and given[0] is not None and np.iterable(example_of(given[0]))
        set_limits(pen, axes, name, *((given[0][0], given[0][1]) if is_pair else given))
    axis = limits_of(pen.sheet, axes, name)
    return (
        (np.minimum(axis.low, axis.high), np.maximum(axis.low, axis.high))
        if found[2] == "bound"
        else (axis.low, axis.high)
    )


def radial(pen: Pen, made: PlotCall) -> Any:
    """The limits and ticks of a polar plot's radius, which is its y axis."""
    axes, given = made.axes, [*made.args, *made.kwargs.values()]
    if made.name.endswith(("ticks", "grids")):
        require(made.kwargs.keys() <= {"labels"} and 0 < len(made.args) < 3, "it has such arguments")
        return ticks(pen, PlotCall(axes.set_yticks, made.args, made.kwargs))
    ends = {"set_rmax": (None, *given), "set_rmin": given}.get(made.name)
    return limits(pen, PlotCall(axes.set_ylim, ends or made.args, {} if ends else made.kwargs))


def set_limits(pen: Pen, axes: Any, name: str, low: Any, high: Any) -> None:
    sheet, axis = pen.sheet, leading_axis(axes, name)
    require(type(axes) in FOLLOWED_AXES or not holds_live([low, high]), f"the page cannot draw {axes.name} axes")
    ends = [end if end is None or holds_live(end) else axis.convert_units(end) for end in (low, high)]
    ends = [
        None if axis.get_scale() == "log" and not holds_live(end) and end is not None and end <= 0 else end
        for end in ends
    ]
    if any(end is None for end in ends):
        now = limits_of(sheet, axes, name)
        ends = [old if end is None else end for end, old in zip(ends, (now.low, now.high), strict=True)]
        sheet.estimated.update([axis] if now.is_estimated else [])
    low, high = map(floats, ends)
    if holds_live([low, high]) and axis.get_scale() == "linear":
        low, high = (call(float, end) for end in apart(low, high))
    if pen.is_conditional:
        sheet.limits[axis].append((current_branch(), low, high))
    else:
        sheet.limits[axis].clear()
        getattr(axes, f"set_{name}lim")(sheet.stand_ins.array(low), sheet.stand_ins.array(high))


def axis(pen: Pen, made: PlotCall) -> Any:
    axes, option = pen.axes_of(made), made.get("arg")
    if option is None or rank(option):
        ends = [made.kwargs.get(key) for key in ("xmin", "xmax", "ymin", "ymax")] if option is None else [*option]
        if any(end is not None for end in ends):
            set_limits(pen, axes, "x", *ends[:2])
            set_limits(pen, axes, "y", *ends[2:])
    else:
        option = pen.fixed(option)
        autoscale(pen, made)
        if option == "square" and not pen.sheet.scaled.isdisjoint(axes._children):
            x, y = (limits_of(pen.sheet, axes, name) for name in "xy")
            side = np.maximum(x.high - x.low, y.high - y.low)
            set_limits(pen, axes, "x", x.low, x.low + side)
            set_limits(pen, axes, "y", y.low, y.low + side)
    x, y = (limits_of(pen.sheet, axes, name) for name in "xy")
    return x.low, x.high, y.low, y.high


def autoscale(pen: Pen, made: PlotCall) -> None:
    """A call that may turn autoscaling on, or off. Then the limits stay where the data so far puts them."""
    pen.depend_on(current_branch())
    axes = made.axes
    before = {name: is_autoscaled(axes, name) or made.name == "axis" for name in "xy"}
    was_off = made.name == "axis" and pen.fixed(made.get("arg")) in ("on", "off", True, False)
    pen.make(made)
    for name in () if was_off else "xy":
        if is_autoscaled(axes, name):
            pen.sheet.limits[leading_axis(axes, name)].clear()
        elif before[name] and not pen.sheet.scaled.isdisjoint(axes._children):
            getattr(axes, f"set_autoscale{name}_on")(True)
            axes.autoscale_view()
            set_limits(pen, axes, name, None, None)


def relim(pen: Pen, made: PlotCall) -> None:
    pen.depend_on(current_branch())
    pen.sheet.scaled.update(made.owner._children)
    pen.make(made)


def invert(pen: Pen, made: PlotCall) -> None:
    pen.depend_on(current_branch())
    axes, name = made.owner, made.name[len("invert_")]
    if is_autoscaled(axes, name):
        pen.make(made)
    else:
        now = limits_of(pen.sheet, axes, name)
        set_limits(pen, axes, name, now.high, now.low)


def ticks(pen: Pen, made: PlotCall) -> Any:
    """Ticks widen the limits to take them in."""
    if not made.args and not made.kwargs:
        return getter(pen, made)
    pen.depend_on(current_branch())
    is_of_axis = isinstance(made.owner, AxisArtist)
    axes, name = (made.owner.axes, made.owner.axis_name) if is_of_axis else (made.axes, made.name[-len("xticks")])
    places, stand_ins = made.args[0] if made.args else made.kwargs.get("ticks"), pen.sheet.stand_ins
    now = limits_of(pen.sheet, axes, name)
    made.args[:1] = map(stand_ins.array, made.args[:1])
    made.args[1:2] = map(stand_ins.texts, made.args[1:2])
    made.change(stand_ins.array, "ticks")
    made.change(stand_ins.texts, "labels")
    result = pen.make(made)
    if places is not None and np.size(example_of(places)) and holds_live([places, now.low, now.high]):
        places = floats(places if holds_live(places) else getattr(axes, f"{name}axis").convert_units(places))
        least, most = np.min(places), np.max(places)
        if now.is_automatic:
            pen.sheet.spans[leading_axis(axes, name)] = least, most
        else:
            is_rising, was_on = now.low <= now.high, is_autoscaled(axes, name)
            low = np.where(is_rising, np.minimum(now.low, least), np.maximum(now.low, most))
            high = np.where(is_rising, np.maximum(now.high, most), np.minimum(now.high, least))
            set_limits(pen, axes, name, low, high)
            pen.sheet.estimated.update([leading_axis(axes, name)] if was_on else [])
    return result


def tick_labels(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    made.args[:1] = map(pen.sheet.stand_ins.texts, made.args[:1])
    return pen.make(made)


def legend(pen: Pen, made: PlotCall) -> Any:
    """Each key belongs to the branch that drew its artist."""
    sheet, is_of_figure = pen.sheet, not made.is_pyplots and not isinstance(made.owner, Axes)
    panels = made.owner.axes if is_of_figure else [pen.axes_of(made)]
    if not is_of_figure and panels[0].get_legend():
        pen.depend_on(current_branch())
    made.args[-1:] = map(sheet.stand_ins.texts, made.args[-1:])
    made.change(sheet.stand_ins.texts, "labels")
    handles = made.args[0] if len(made.args) == 2 else made.kwargs.get("handles")
    if handles is None and (made.args or "labels" in made.kwargs):  # labels go to artists by their order
        for artist in legends._get_legend_handles(panels):
            pen.depend_on(sheet.branches.get(_first_artist(artist)))
    elif handles is None:
        handles = legends._get_legend_handles_labels(panels)[0]
    made.change(sheet.stand_ins.text, "title")
    result = pen.make(made)
    sheet.branches[result] = current_branch()
    if handles is not None and len(handles := list(pen.fixed(handles))) == len(result.get_texts()):
        sheet.sources |= dict(zip(result.get_texts(), map(_first_artist, handles), strict=True))
    return result


def _first_artist(handle: Any) -> Any:
    """Of a container, such as that of some bars."""
    parts = handle.get_children() if hasattr(handle, "get_children") and not isinstance(handle, Artist) else [handle]
    return next((part for part in parts if isinstance(part, Artist)), None)


def colorbar(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    made.change(pen.sheet.stand_ins.text, "label")
    bar = pen.make(made)
    pen.sheet.barred.add(bar.norm)
    return bar


def new_axes(pen: Pen, made: PlotCall) -> Any:
    """Live limits and titles are set once the axes exist."""
    pen.depend_on(current_branch())
    later = {
        name: made.kwargs.pop(name)
        for name in list(made.kwargs)
        if f"set_{name}" in OF_AXES and holds_live(made.kwargs[name])
    }
    axes = pen.make(made)
    for name, value in later.items():
        OF_AXES[f"set_{name}"](pen, PlotCall(getattr(axes, f"set_{name}"), [value], {}))
    return axes


def getter(pen: Pen, made: PlotCall) -> Any:
    if made.name in ("gca", "gcf") and made.is_pyplots:
        pen.axes_of(made) if made.name == "gca" or not plt.get_fignums() else None
    return pen.sheet.stand_ins.read_any(pen.make(made))


OF_AXES: dict[str, Handler] = {
    **dict.fromkeys((f"{verb}{name}lim" for verb in ("", "set_", "get_") for name in "xy"), limits),
    **dict.fromkeys(("get_xbound", "get_ybound", "set_xbound", "set_ybound"), limits),
    **dict.fromkeys((f"{verb}{name}" for verb in ("", "set_") for name in ("title", "xlabel", "ylabel")), title),
    **dict.fromkeys((f"{verb}{name}ticks" for verb in ("", "set_") for name in "xy"), ticks),
    **dict.fromkeys(("autoscale", "set_autoscale_on", "set_autoscalex_on", "set_autoscaley_on"), autoscale),
    **dict.fromkeys(("invert_xaxis", "invert_yaxis"), invert),
    **dict.fromkeys(("set_xticklabels", "set_yticklabels"), tick_labels),
    **{
        "axis": axis,
        "relim": relim,
        "legend": legend,
        "clim": set_color_limits,
        "colorbar": colorbar,
        "suptitle": title,
        "figtext": title,
    },
}
OF_OTHERS: dict[str, Handler] = {
    **dict.fromkeys(("set_data", "set_array", "set_UVC"), set_data),
    **{
        "set_visible": set_visible,
        "set_clim": set_color_limits,
        "autoscale": autoscale_colors,
        "set_ticklabels": tick_labels,
    },
    **{"legend": legend, "colorbar": colorbar, "suptitle": title, "text": title},
}
