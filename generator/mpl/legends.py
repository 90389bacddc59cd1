"""Reading legends and colour bars."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib import collections, patches, ticker
from matplotlib.colors import to_hex, to_rgba
from matplotlib.contour import ContourSet
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea

from ..engine import also, call, current_branch, holds_live, in_branch, is_live, undecided
from . import shapes
from .artists import PanelReader, color_scale, marker_mark
from .scene import (
    BLACK,
    CLEAR,
    Color,
    ColorBar,
    Key,
    Legend,
    Subplot,
    Unfollowable,
    is_clear,
    require,
)
from .stand_ins import example_of

_CORNERS = {1: "top-right", 2: "top-left", 3: "bottom-left", 4: "bottom-right"}
_STROKE, _PATCH = "M-1,0L1,0", "M-.9,-.4h1.8v.8h-1.8Z"
_KEY_SIZE = 18  # points


def legend_of(reader: PanelReader, legend: Any) -> Legend:
    keys = []
    areas = legend._legend_handle_box.findobj(DrawingArea)
    handles = [handle for handle in legend.legend_handles if handle is not None]
    for handle, area, text in zip(handles, areas, legend.get_texts(), strict=False):
        branch = reader.sheet.branches.get(reader.sheet.sources.get(text))
        if undecided(branch, current_branch()) is not None:
            with in_branch(also(branch)):
                key = _key(reader, handle, area.get_children(), reader.sheet.stand_ins.read_text(text.get_text()))
                keys.append(replace(key, branch=current_branch()))
    is_inside = legend._bbox_to_anchor is None and legend.isaxes and isinstance(legend._loc, int)
    title = reader.sheet.stand_ins.read_text(legend.get_title().get_text())
    found = Legend(keys, title, _CORNERS.get(legend._loc) if is_inside else None, legend._ncols, legend.get_frame_on())
    ink = next((to_rgba(text.get_color()) for text in legend.get_texts()), BLACK)
    return replace(
        found,
        ink=BLACK if reader.sheet.stand_ins.are_in(ink) else ink,
        paper=legend.get_frame().get_facecolor(),
        font_size=legend._fontsize,
    )


def _key(reader: PanelReader, handle: Any, parts: list[Any], text: Any) -> Key:
    """The key of an error bar or a stem has several `parts`, of which the marker tells most."""
    first, lines = partial(_first_color, reader), [part for part in parts if isinstance(part, Line2D)]
    handle = next((line for line in lines[::-1] if line._marker and line.get_marker() not in ("_", "|")), handle)
    if isinstance(handle, Line2D):
        alike = [line for line in lines if to_rgba(line.get_color()) == to_rgba(handle.get_color())]
        line = next((line for line in alike if line.get_linestyle() not in ("None", "", " ")), None)
        has_line, symbol = line is not None, marker_mark(reader, handle)
        stroke = reader.color(handle.get_color(), handle.get_alpha())
        dash = tuple(reader.line_style(line or handle).get("strokeDash", ()))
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


def add_color_bar(panel: Subplot, reader: PanelReader, bar: Any) -> None:
    mappable, scale = bar.mappable, color_scale(reader, bar.mappable)
    axis = bar.ax.yaxis if bar.orientation == "vertical" else bar.ax.xaxis
    is_labelled = type(axis.get_major_formatter()) in (ticker.FuncFormatter, ticker.FixedFormatter)
    is_placed = type(axis.get_major_locator()) is ticker.FixedLocator and not isinstance(mappable, ContourSet)
    if scale is None or (is_labelled and not is_placed and holds_live([scale.low, scale.high])):
        raise Unfollowable("the page cannot draw such a colour bar", bar.ax)
    if isinstance(mappable, ContourSet) and mappable.filled and mappable not in reader.sheet.grids:
        levels = np.asarray(mappable.levels, float)
        if not np.allclose(np.diff(levels), np.diff(levels).mean()):
            raise Unfollowable("the levels of its colour bar are uneven", bar.ax)
        colors = tuple(to_hex(color) for color in mappable.to_rgba(mappable.cvalues))
        if mappable.extend == "neither" and len(colors) <= 12:
            scale = replace(scale, low=levels[0], high=levels[-1], colors=colors, is_stepped=True)
    title = axis.get_label_text() or bar.ax.get_title()
    title = reader.sheet.stand_ins.read_text(title)
    ticks, labels = None, None
    if is_placed and not is_labelled and scale.is_stepped:  # Vega's own ticks are where the steps meet
        steps = np.linspace(example_of(scale.low), example_of(scale.high), len(scale.colors) + 1)
        is_placed = not np.isclose(np.reshape(axis.get_majorticklocs(), (-1, 1)), steps).any(axis=1).all()
    if is_placed or is_labelled:
        ticks = np.asarray(axis.get_majorticklocs(), float)
        labels = axis.get_major_formatter().format_ticks(ticks)
    if not (scale.is_stepped and labels):
        panel.color_bars.append(ColorBar(scale, title, bar.orientation == "vertical", ticks, labels))
    elif not holds_live([scale.low, scale.high]):  # the colours are categories, and Vega would cut its bar at the ticks
        pairs = zip(labels, map(tuple, mappable.to_rgba(ticks)), strict=True)
        panel.legends.append(
            Legend([Key(text, _PATCH, fill, CLEAR, (), current_branch()) for text, fill in pairs], title)
        )
    else:
        raise Unfollowable("its steps have ticks, and follow a control", bar.ax)
