"""Which handler makes a call of matplotlib's. A call that has none is made with fixed values, outside all branches."""

import re
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
from matplotlib import cbook, patches
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as AxisArtist
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from ..engine import current_branch, holds_live, unusable
from . import plots, settings
from .calls import FOLLOWED_AXES, Handler, Pen, PlotCall
from .limits import is_autoscaled, limits_of
from .scene import require
from .stand_ins import example_of
from .transforms import affine

# The page lays a figure out and draws it itself.
_PASSED_OVER = ("tight_layout", "draw", "draw_idle", "flush_events", "pause", "savefig", "set_tight_layout")
_QUESTIONS = ("getattr", "gca", "gcf", "gci", "findobj", "values", "items", "keys", "fignum_exists", "has_data")
# Answers that matplotlib works out from the data or the limits, and so from stand-ins.
_DERIVED = re.compile(r"tick(s|locs)$|_interval$|bbox$|_extents?$|paths?$|verts$|_ratio$|_inverted$|segments$|clim$")


def apply(pen: Pen, made: PlotCall) -> Any:
    if (data := made.kwargs.get("data")) is not None and holds_live(data):
        names = list(example_of(data))
        made.args = [data[each] if isinstance(each, str) and each in names else each for each in made.args]
        made.kwargs = {
            k: data[v] if isinstance(v, str) and v in names else v for k, v in made.kwargs.items() if k != "data"
        }
    return _handler(pen, made)(pen, made)


def _handler(pen: Pen, made: PlotCall) -> Handler:
    name, owner = made.name, made.owner
    if made.is_pyplots and name == "polar":
        return plots.polar
    if name in ("set_rmax", "set_rmin", "set_rlim", "set_rticks", "set_rgrids", "rgrids"):
        return settings.radial
    if type(owner) is Affine2D:
        return affine
    if name in ("axes", "add_axes", "subplot", "add_subplot") and (made.is_pyplots or isinstance(owner, Figure)):
        return settings.new_axes
    if isinstance(made.function, type) and issubclass(made.function, Line2D | patches.Patch | LineCollection):
        return plots.constructed
    if name == "plot_frame" or (name == "clabel" and owner in pen.sheet.grids):
        return plots.plot_frame if name == "plot_frame" else plots.clabel
    if not str(getattr(made.function, "__module__", "")).startswith(("matplotlib", "builtins", "collections")):
        return _other
    if name in _PASSED_OVER:
        return lambda pen, made: None
    if name in ("set", "setp", "setattr"):
        return _several
    if (made.is_pyplots or isinstance(owner, Axes)) and name in plots.PLOTS | settings.OF_AXES:
        is_plain = (made.is_pyplots and not (plt.get_fignums() and plt.gcf().axes)) or type(made.axes) in FOLLOWED_AXES
        if is_plain or name in ("colorbar", "suptitle", "figtext"):
            return (plots.PLOTS | settings.OF_AXES)[name]
    if name.startswith("get_") or name in _QUESTIONS:
        return _question
    if isinstance(owner, AxisArtist) and name == "set_ticks":
        return settings.ticks
    if isinstance(owner, Colorbar) and name == "set_label":
        return settings.colorbar
    if name.startswith("set_") and settings.is_kept(owner, name[4:]) and len(made.args) + len(made.kwargs) == 1:
        return settings.set_property
    if isinstance(owner, Artist) and not isinstance(owner, Axes) and name in settings.OF_OTHERS:
        return settings.OF_OTHERS[name]
    return _other


def _several(pen: Pen, made: PlotCall) -> Any:
    """`set`, `setp` and an assignment to an attribute are calls of setters."""
    if made.name == "setattr":
        owner, name, value = made.args
        if name in ("xy", "xyann") and not isinstance(owner, patches.Patch):
            pen.depend_on(current_branch())
            return setattr(owner, name, pen.sheet.stand_ins.numbers(value))
        if not settings.is_kept(owner, name):
            return _other(pen, made)
        owners, values = [owner], {name: value}
    elif made.name == "setp":
        owners, values = list(cbook.flatten([made.args[0]])), dict(zip(made.args[1::2], made.args[2::2], strict=False))
    else:
        owners, values = [made.owner], {}
    for owner in owners:
        for name, value in (values | made.kwargs).items():
            apply(pen, PlotCall(getattr(owner, f"set_{name}"), [value], {}))
    return None


def _question(pen: Pen, made: PlotCall) -> Any:
    owner = made.args[0] if made.name == "getattr" else made.owner
    name = made.args[1] if made.name == "getattr" else made.name
    if name == "levels" and owner in pen.sheet.grids:
        return pen.sheet.grids[owner]["levels"]
    if name == "get_visible" and owner in pen.sheet.visible:
        return pen.sheet.visible[owner]
    if made.name != "getattr" and _DERIVED.search(name) and _follows(pen, owner):
        return unusable(f"the page cannot follow what `{name}` gives here")
    return settings.getter(pen, made)


def _follows(pen: Pen, owner: Any) -> bool:
    axes = owner.axes if isinstance(owner, AxisArtist) else owner
    if not isinstance(axes, Axes):
        return owner in pen.sheet.scaled
    return holds_live([(found.low, found.high) for found in (limits_of(pen.sheet, axes, name) for name in "xy")])


def _other(pen: Pen, made: PlotCall) -> Any:
    """Such a call may add to a figure that holds stand-ins, but must not compute with them."""
    pen.depend_on(current_branch())
    given = [*made.args, *made.kwargs.values()]
    require(pen.sheet.scaled.isdisjoint(_artists_in(given)), "it looks at an artist that follows a control")
    moving = [
        (axes, name)
        for axes in {artist.axes for artist in pen.sheet.scaled if type(artist.axes) in FOLLOWED_AXES}
        for name in "xy"
        if is_autoscaled(axes, name)
    ]
    has_live = made.has_live
    result = pen.make(made)
    for axes, name in moving:
        if not is_autoscaled(axes, name):
            getattr(axes, f"set_autoscale{name}_on")(True)
            is_moving = limits_of(pen.sheet, axes, name).is_automatic
            getattr(axes, f"set_autoscale{name}_on")(False)
            require(not is_moving, "it fixes limits that follow a control")
    return without_numbers(result, made.name) if has_live and not pen.is_replay else result


def _artists_in(values: Any) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Artist):
            yield value
        elif isinstance(value, list | tuple) and not holds_live(value):
            yield from _artists_in(value)


def without_numbers(result: Any, name: str) -> Any:
    """What a call gave for the starting values of its live arguments does not hold at other positions."""
    if type(result) in (list, tuple):
        return type(result)(without_numbers(item, name) for item in result)
    is_number = isinstance(result, int | float | str) or getattr(getattr(result, "dtype", None), "kind", "O") != "O"
    return unusable(f"the page cannot follow what `{name}` returns") if is_number else result
