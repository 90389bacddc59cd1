"""From a figure to a scene: its panels, with their axes, legends and colour bars."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib import collections, patches, ticker
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.legend import Legend as LegendArtist
from matplotlib.lines import Line2D

from ..engine import also, call, current_branch, in_branch, is_live, undecided
from . import shapes
from .artists import PanelReader, color_scale, marker_mark, marks_of
from .limits import limits_of, siblings
from .scene import CLEAR, Color, ColorBar, Key, Legend, Mark, PanelAxis, Scene, Subplot, Unfollowable, is_clear, require
from .sheet import Sheet
from .stand_ins import example_of

_CORNERS = {1: "top-right", 2: "top-left", 3: "bottom-left", 4: "bottom-right"}
_STROKE, _PATCH = "M-1,0L1,0", "M-.9,-.4h1.8v.8h-1.8Z"
_KEY_SIZE = 18  # points
_USUAL_LOCATORS = (ticker.AutoLocator, ticker.LogLocator, ticker.SymmetricalLogLocator)
_USUAL_FORMATTERS = (ticker.ScalarFormatter, ticker.LogFormatterSciNotation)
_FORMAT = re.compile(r"([^%{}]*)(?:%|\{x:)(,?(?:\.\d+)?[defg%])\}?([^{}]*)")


def scene_of(figure: Any, sheet: Sheet, with_ticks: bool = True) -> Scene:
    """Raises Unfollowable if the page cannot draw all of the figure."""
    others = [*figure.artists, *figure.lines, *figure.patches, *figure.images, *figure.subfigs]
    for artist in (artist for artist in others if artist.get_visible()):
        raise _blamed(artist, f"the page cannot draw a {type(artist).__name__} outside the axes")
    bars = [axes._colorbar for axes in figure.axes if hasattr(axes, "_colorbar")]
    shown = [axes for axes in figure.axes if axes.get_visible() and not hasattr(axes, "_colorbar")]
    require(shown, "it has no axes")
    title = figure._suptitle
    panels: dict[Any, Subplot] = {}
    for axes in shown:
        texts = [text for text in figure.texts if text is not title and axes is _nearest(shown, text.get_position())]
        legends = figure.legends if axes is shown[0] else []
        try:
            panel = _panel(sheet, axes, texts, legends, with_ticks)
            near = [bar for bar in bars if axes is _nearest(shown, bar.ax.get_position().get_points().mean(0), bar)]
            panel.color_bars += [_color_bar(PanelReader(sheet, axes, panel.x, panel.y), bar) for bar in near]
            host = next((other for other in panels if other in axes._twinned_axes.get_siblings(axes)), None)
        except Unfollowable as error:
            error.artist = error.artist or axes
            raise
        if host is None:
            panels[axes] = panel
        else:
            panels[host].twins.append(("y" if axes.get_shared_x_axes().joined(axes, host) else "x", panel))
    return Scene(list(panels.values()), sheet.stand_ins.read_text(title.get_text()) if title else "")


def _blamed(artist: Any, why: str) -> Unfollowable:
    error = Unfollowable(why)
    error.artist = artist
    return error


def _nearest(candidates: list[Any], point: Any, bar: Any = None) -> Any:
    def distance(axes: Any) -> float:
        corners = axes.get_position(original=True).get_points()
        return float(np.hypot(*(np.clip(point, *corners) - point)))

    parents = getattr(bar.ax, "_colorbar_info", {}).get("parents") if bar else None
    return min([axes for axes in candidates if axes in (parents or ())] or candidates, key=distance)


def _panel(sheet: Sheet, axes: Any, texts: list[Any], legends: list[Any], with_ticks: bool) -> Subplot:
    require(type(axes) is Axes, f"the page cannot draw {axes.name} axes")
    for child in axes.child_axes:
        require(hasattr(child, "_colorbar"), "the page cannot draw axes within axes")
    x, y = limits_of(sheet, axes, "x"), limits_of(sheet, axes, "y")
    reader, read_text = PanelReader(sheet, axes, x, y), sheet.stand_ins.read_text
    artists = [artist for artist in axes._children if type(artist) is not LegendArtist]
    marks = sorted(marks_of(reader, [*artists, *texts]), key=lambda mark: mark.zorder)
    titles = [text for side in ("left", "center", "right") if (text := axes.get_title(side))]
    require(len(titles) < 2 or not any(map(is_live, map(read_text, titles))), "it has several live titles")
    (left, bottom), (right, top) = axes.get_position(original=True).get_points() * axes.figure.get_size_inches()
    panel = Subplot((left, -top, right, -bottom), x, y, marks, read_text("   ".join(titles)))
    panel.title_color = _own_color(axes.title.get_color(), "#000000")
    panel.color_bars = [_color_bar(reader, child._colorbar) for child in axes.child_axes]
    if axes.axison and axes.get_frame_on():
        panel.background = reader.color(axes.get_facecolor()) if axes.patch.get_visible() else CLEAR
        panel.is_boxed = all(
            _is_drawn(spine) and spine.get_position() == ("outward", 0) for spine in axes.spines.values()
        )
        marks[:0] = _inner_spines(reader)
    if axes.get_aspect() != "auto" and axes.get_xscale() == axes.get_yscale() == "linear":
        panel.aspect, panel.keeps_box = axes.get_aspect(), axes.get_adjustable() == "datalim"
    for name, found in (("x", x), ("y", y)):
        axis = getattr(axes, f"{name}axis")
        found.scale = _scale(axis)
        if axes.axison and axis.get_visible():
            found.title = read_text(axis.get_label_text()) if axis.label.get_visible() else ""
            if with_ticks:
                found.guide = _guide(reader, axis, found)
                marks[:0] = _minor_grid(reader, axis, found)
        elif axes.axison and axes.get_frame_on() and _is_drawn(axes.spines["bottom" if name == "x" else "left"]):
            is_twin = len(axes._twinned_axes.get_siblings(axes)) > 1
            found.guide = None if is_twin else {"domain": True, "ticks": False, "labels": False, "grid": False}
    own = [artist for artist in (*axes._children, axes.get_legend()) if type(artist) is LegendArtist]
    for legend in dict.fromkeys([*own, *legends]):
        if legend.get_visible() and undecided(sheet.branches.get(legend), current_branch()) is not None:
            with in_branch(also(sheet.branches.get(legend))):
                panel.legends.append(_legend(reader, legend))
    return panel


def _is_drawn(spine: Any) -> bool:
    return bool(spine.get_visible() and spine.get_edgecolor()[3])


def _inner_spines(reader: PanelReader) -> list[Mark]:
    """A spine that was moved into the panel is a line there. Its ticks stay at the edge."""
    marks = []
    for side, spine in reader.axes.spines.items():
        kind, place = {"zero": ("data", 0), "center": ("axes", 0.5)}.get(position := spine.get_position(), position)
        if _is_drawn(spine) and kind != "outward":
            step = 1 if side in ("left", "right") else -1
            x, y = (float(place), np.array([0.0, 1.0]))[::step]
            spaces: Any = (kind, "axes")[::step]
            columns, color = {"x": x, "y": y, "width": 0.8}, reader.color(spine.get_edgecolor())
            marks.append(Mark("line", columns, CLEAR, color, {"clip": True}, spaces, branch=current_branch()))
    return marks


def _scale(axis: Any) -> dict[str, Any]:
    kind = axis.get_scale()
    require(kind in ("linear", "log", "symlog"), f"the page cannot draw a {kind} axis")
    if kind == "symlog":
        return {"type": kind, "constant": float(axis.get_transform().linthresh)}
    return {"type": kind, "base": float(axis.get_transform().base)} if kind == "log" else {}


def _own_color(color: Any, usual: str) -> str | None:
    return None if to_hex(color) == usual else to_hex(color)


def _guide(reader: PanelReader, axis: Any, found: PanelAxis) -> dict[str, Any]:
    """Properties of a Vega-Lite axis, for what the author changed. Also fills in the author's ticks."""
    tick, sides = axis.majorTicks[0], ("bottom", "top") if axis.axis_name == "x" else ("left", "right")
    is_far = tick.label2.get_visible() and not tick.label1.get_visible()
    label, line = (tick.label2, tick.tick2line) if is_far else (tick.label1, tick.tick1line)
    spine = reader.axes.spines[sides[is_far]]
    is_at_edge = isinstance(spine.get_position(), tuple) and spine.get_position()[0] == "outward"
    guide = {  # panels that share a y axis each have its labels, since a phone shows them one above another
        "orient": sides[is_far],
        "domain": _is_drawn(spine) and is_at_edge and reader.axes.get_frame_on(),
        "ticks": bool(line.get_visible() and line.get_markersize()),
        "labels": label.get_visible() or (axis.axis_name == "y" and len(siblings(reader.axes, "y")) > 1),
        "grid": tick.gridline.get_visible(),
        "labelAngle": (180 - label.get_rotation()) % 360 - 180 or None,
        "labelColor": _own_color(label.get_color(), "#000000"),
        "domainColor": _own_color(spine.get_edgecolor(), "#000000"),
        "titleColor": _own_color(axis.label.get_color(), "#000000"),
        "gridColor": _own_color(tick.gridline.get_color(), "#b0b0b0"),
        "gridDash": reader.line_style(tick.gridline).get("strokeDash"),
    }
    if guide["gridColor"]:
        guide |= {"gridOpacity": tick.gridline.get_alpha(), "gridWidth": tick.gridline.get_linewidth()}
    return {key: value for key, value in (guide | _ticks(reader, axis, found)).items() if value is not None}


def _ticks(reader: PanelReader, axis: Any, found: PanelAxis) -> dict[str, Any]:
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    if type(formatter) is ticker.NullFormatter and type(locator) in _USUAL_LOCATORS:
        return {"labels": False}
    if type(locator) in _USUAL_LOCATORS and type(formatter) in _USUAL_FORMATTERS:
        return {}
    is_moving = is_live(found.low) or is_live(found.high)
    if not is_moving or type(locator) in (ticker.FixedLocator, ticker.NullLocator, StrCategoryLocator):
        places = np.asarray(locator(), float)
        if not is_moving and not reader.sheet.stand_ins.are_in(places):
            slack = 1e-9 * abs(found.high - found.low)
            is_inside = (places >= min(found.low, found.high) - slack) & (places <= max(found.low, found.high) + slack)
        else:
            is_inside = np.ones(len(places), bool)
        found.ticks = reader.read(places[is_inside])
        if type(formatter) not in _USUAL_FORMATTERS:
            require(not is_live(found.ticks) or type(formatter) is ticker.FuncFormatter, "its live ticks have a format")
            texts = np.array(formatter.format_ticks(places), object)[is_inside]
            found.labels = [reader.sheet.stand_ins.read_text(str(text)) for text in texts]
        return {}
    if type(locator) is ticker.MultipleLocator:
        step = {"tickMinStep": float(locator._edge.step)}
    else:
        require(
            isinstance(locator, (ticker.MaxNLocator, *_USUAL_LOCATORS)), "the ticks of a moving axis have a locator"
        )
        step = {"tickMinStep": 1} if getattr(locator, "_integer", False) else {}
    if type(formatter) is ticker.PercentFormatter:
        return step | {"labelExpr": f"format(datum.value / {float(formatter.xmax)}, '~%')"}
    if type(formatter) in (*_USUAL_FORMATTERS, ticker.NullFormatter):
        return step | ({"labels": False} if type(formatter) is ticker.NullFormatter else {})
    parts = _FORMAT.fullmatch(getattr(formatter, "fmt", "").replace("%%", "％"))
    if parts is None:
        raise Unfollowable("the ticks of a moving axis have a formatter")
    return step | {"labelExpr": f"{parts[1]!r} + format(datum.value, '{parts[2]}') + {parts[3]!r}"}


def _minor_grid(reader: PanelReader, axis: Any, found: PanelAxis) -> list[Mark]:
    """Only an axis that stands still has one. On any other the page chooses the ticks."""
    is_moving = is_live(found.low) or is_live(found.high)
    if is_moving or not axis._minor_tick_kw["gridOn"] or axis.get_scale() != "linear":
        return []
    line, places = axis.minorTicks[0].gridline, np.asarray(axis.get_minorticklocs(), float)
    places = places[(places - found.low) * (places - found.high) < 0]
    name, other = ("x", "y") if axis.axis_name == "x" else ("y", "x")
    columns = {name: places, f"{name}2": places, other: 0.0, f"{other}2": 1.0, "width": line.get_linewidth()}
    spaces: Any = ("data", "axes") if name == "x" else ("axes", "data")
    color, style = reader.color(line.get_color(), 0.4 * (line.get_alpha() or 1)), reader.line_style(line)
    return [Mark("rule", columns, CLEAR, color, style, spaces, branch=current_branch(), compared={})]


def _legend(reader: PanelReader, legend: Any) -> Legend:
    keys = []
    for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
        branch = reader.sheet.branches.get(reader.sheet.sources.get(text))
        if undecided(branch, current_branch()) is not None:
            with in_branch(also(branch)):
                key = _key(reader, handle, reader.sheet.stand_ins.read_text(text.get_text()))
                keys.append(replace(key, branch=current_branch()))
    is_inside = legend._bbox_to_anchor is None and legend.isaxes and isinstance(legend._loc, int)
    title = reader.sheet.stand_ins.read_text(legend.get_title().get_text())
    return Legend(keys, title, _CORNERS.get(legend._loc) if is_inside else None, legend._ncols, legend.get_frame_on())


def _key(reader: PanelReader, handle: Any, text: Any) -> Key:
    first = partial(_first_color, reader)
    if isinstance(handle, Line2D):
        has_line, symbol = handle.get_linestyle() not in ("None", "", " "), marker_mark(reader, handle)
        stroke = reader.color(handle.get_color(), handle.get_alpha())
        dash = tuple(reader.line_style(handle).get("strokeDash", ()))
        if symbol is None:
            return Key(text, _STROKE, CLEAR, stroke, dash)
        marker = handle._marker
        shape = _small(marker.get_path().transformed(marker.get_transform()), reader.read(handle.get_markersize()))
        if has_line:
            return Key(text, _STROKE + shape, symbol.fill, stroke, dash)
        return Key(text, shape, symbol.fill, symbol.stroke)
    if isinstance(handle, patches.Patch):
        require(not handle.get_hatch(), "a key of its legend is hatched")
        fill, stroke = first(handle.get_facecolor()), first(handle.get_edgecolor())
        return Key(text, _PATCH, fill, stroke)
    if isinstance(handle, collections.LineCollection):
        return Key(text, _STROKE, CLEAR, first(handle.get_color()))
    if isinstance(handle, collections.PathCollection):
        is_mapped = handle.get_array() is not None
        fill = first("grey" if is_mapped else handle.get_facecolor())
        stroke = CLEAR if is_mapped else first(handle.get_edgecolor())
        return Key(text, _small(handle.get_paths()[0], 7), fill, fill if is_clear(stroke) else stroke)
    raise Unfollowable(f"a legend cannot show a {type(handle).__name__}")


def _first_color(reader: PanelReader, colors: Any) -> Color:
    is_table = not isinstance(colors, str) and np.ndim(colors) == 2
    red, green, blue, alpha = (
        call(np.take, channel, 0) if np.ndim(example_of(channel)) else channel
        for channel in reader.color(colors[:1] if is_table else colors)
    )
    return red, green, blue, alpha


def _small(path: Any, points: Any) -> str:
    size = 7 if is_live(points) else min(points, 9)
    return shapes.svg_path(type(path)(path.vertices * size / _KEY_SIZE, path.codes))


def _color_bar(reader: PanelReader, bar: Any) -> ColorBar:
    mappable, scale = bar.mappable, color_scale(reader, bar.mappable)
    axis = bar.ax.yaxis if bar.orientation == "vertical" else bar.ax.xaxis
    if scale is None or type(axis.get_major_formatter()) in (ticker.FuncFormatter, ticker.FixedFormatter):
        raise _blamed(bar.ax, "the page cannot draw such a colour bar")
    if isinstance(mappable, ContourSet) and mappable.filled and mappable not in reader.sheet.grids:
        levels = np.asarray(mappable.levels, float)
        if not np.allclose(np.diff(levels), np.diff(levels).mean()):
            raise _blamed(bar.ax, "the levels of its colour bar are uneven")
        colors = tuple(to_hex(color) for color in mappable.to_rgba(mappable.cvalues))
        if mappable.extend == "neither" and len(colors) <= 12:
            scale = replace(scale, low=levels[0], high=levels[-1], colors=colors, is_stepped=True)
    title = axis.get_label_text() or bar.ax.get_title()
    return ColorBar(scale, reader.sheet.stand_ins.read_text(title), bar.orientation == "vertical")
