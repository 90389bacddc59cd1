"""Reading an axis: its scale, ticks, grid and spines."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.category import StrCategoryLocator
from matplotlib.colors import to_hex, to_rgba

from ..engine import call, current_branch, holds_live, is_live
from ..palette import LIGHT
from .artists import PIXELS, PanelReader, Spaces
from .colors import guide_color
from .limits import siblings
from .scene import CLEAR, Color, Mark, PanelAxis, Subplot, require
from .wording import readable

_USUAL_LOCATORS = (ticker.AutoLocator, ticker.LogLocator, ticker.SymmetricalLogLocator)
_USUAL_FORMATTERS = (ticker.ScalarFormatter, ticker.LogFormatterSciNotation)
_FORMAT = re.compile(r"([^%{}]*)(?:%|\{x:)(,?(?:\.\d+)?[defg%])\}?([^{}]*)")
_SIDES = {"x": ("bottom", "top"), "y": ("left", "right")}
_USUAL_GRID = "#b0b0b0"
_MOST_STEPS = 8  # of a moving axis whose labels are the author's
_TICK = 4  # pixels

# As in matplotlib, digits are not grouped, so that a year reads as one, and long runs of zeros become a power of ten.
_POWER = "replace(format(datum.value, '.11~e'), 'e+', 'e')"
_IS_LONG = "abs(datum.value) >= 1e6 || abs(datum.value) < 1e-3 && length(datum.label) > (datum.value < 0 ? 8 : 7)"
_NUMBER = f"!datum.label ? '' : {_IS_LONG} ? (datum.value ? {_POWER} : '0') : replace(datum.label, ',', '')"


def is_at_edge(spine: Any) -> bool:
    return _is_drawn(spine) and _position(spine)[0] == "outward"


def _is_drawn(spine: Any) -> bool:
    return bool(spine.get_visible() and spine.get_edgecolor()[3])


def _position(spine: Any) -> tuple[Any, float]:
    kind, place = {"zero": ("data", 0), "center": ("axes", 0.5)}.get(position := spine.get_position(), position)
    if kind == "axes" and not 0 <= place <= 1:  # as for a third y axis
        inches = spine.axes.get_position().size * spine.axes.figure.get_size_inches()
        return "outward", float(72 * inches[int(spine.spine_type in _SIDES["x"])] * max(place - 1, -place))
    return kind, float(place)


def _is_moving(found: PanelAxis) -> bool:
    return is_live(found.low) or is_live(found.high)


def _rules(name: str, places: Any, space: Any, width: float, color: Color, style: dict[str, Any]) -> Mark:
    """Lines right across the panel, at these places on an axis."""
    other = "y" if name == "x" else "x"
    spaces: Spaces = (space, "axes") if name == "x" else ("axes", space)
    columns = {name: places, f"{name}2": places, other: 0.0, f"{other}2": 1.0, "width": width}
    return Mark("rule", columns, CLEAR, color, style, spaces, branch=current_branch(), compared={})


def spine_marks(reader: PanelReader, panel: Subplot) -> Iterator[Mark]:
    """The spines that neither an axis of the page nor a box around the panel stands for."""
    own = {axis.guide.get("orient", _SIDES[name][0]) for name, axis in (("x", panel.x), ("y", panel.y)) if axis.guide}
    for side, spine in reader.axes.spines.items():
        (kind, place), name = _position(spine), "x" if side in _SIDES["y"] else "y"
        if _is_drawn(spine) and kind != "outward":
            yield _rules(name, place, kind, 0.8, reader.color(spine.get_edgecolor()), {"clip": True})
        elif is_at_edge(spine) and not panel.is_boxed and side not in own:
            color = to_rgba(guide_color(spine.get_edgecolor()) or LIGHT["muted"])
            yield _rules(name, float(side in ("top", "right")), "axes", 0.8, color, {})


def scale_of(axis: Any) -> dict[str, Any]:
    kind = axis.get_scale()
    require(kind in ("linear", "log", "symlog"), f"the page cannot draw a {kind} axis")
    if kind == "symlog":
        return {"type": kind, "constant": float(axis.get_transform().linthresh)}
    return {"type": kind, "base": float(axis.get_transform().base)} if kind == "log" else {}


def read_guide(reader: PanelReader, axis: Any, found: PanelAxis) -> list[Mark]:
    """Fill in what the author changed of an axis. Gives the marks for what Vega's axis cannot draw."""
    tick, sides = axis.majorTicks[0], _SIDES[axis.axis_name]
    is_far = tick.label2.get_visible() and not tick.label1.get_visible()
    label, line = (tick.label2, tick.tick2line) if is_far else (tick.label1, tick.tick1line)
    spine, grid = reader.axes.spines[sides[is_far]], to_hex(tick.gridline.get_color())
    guide = {  # panels that share a y axis each have its labels, since a phone shows them one above another
        "orient": sides[is_far],
        "domain": is_at_edge(spine) and reader.axes.get_frame_on(),
        "offset": round(_position(spine)[1]) or None if _position(spine)[0] == "outward" else None,
        "ticks": bool(line.get_visible() and line.get_markersize()),
        "labels": label.get_visible() or (axis.axis_name == "y" and len(siblings(reader.axes, "y")) > 1),
        "grid": tick.gridline.get_visible(),
        "labelAngle": (180 - label.get_rotation()) % 360 - 180 or None,
        "labelColor": guide_color(label.get_color()),
        "domainColor": guide_color(spine.get_edgecolor()),
        "titleColor": guide_color(axis.label.get_color()),
        "gridDash": reader.line_style(tick.gridline).get("strokeDash"),
    }
    if grid != _USUAL_GRID:
        guide |= {
            "gridColor": grid,
            "gridOpacity": tick.gridline.get_alpha(),
            "gridWidth": tick.gridline.get_linewidth(),
        }
    guide |= _ticks(reader, axis, found)
    _add_minor_labels(axis, found)
    marks = _minor_grid(reader, axis, found)
    if axis.get_scale() == "log" and found.ticks is None and guide["grid"]:  # Vega has a line at each minor tick too
        is_major = "test(/^1e/, format(datum.value, '.2~e'))"
        guide["gridOpacity"] = {"expr": f"{is_major} ? 1 : {0.5 if axis._minor_tick_kw['gridOn'] else 0}"}
    if _position(spine)[0] != "outward" and guide["labels"] and not any(map(_is_moving, reader.limits)):
        marks += _inner_ticks(reader, axis, spine)
        guide |= {
            "title": "",
            "labels": False,
            "ticks": False,
            "values": _inside(axis.get_majorticklocs(), found).tolist(),
        }
    found.guide = {key: value for key, value in guide.items() if value is not None}
    return marks


def secondary_axis(reader: PanelReader, child: Any, with_ticks: bool) -> PanelAxis:
    """It has its parent's scale, with ticks at the places of its own values."""
    axis, parent = child._axis, reader.limits[child._orientation == "y"]
    require(child._pos in (0, 1), "it has a secondary axis inside its panel")
    found = replace(parent, title=reader.sheet.stand_ins.read_text(axis.get_label_text()), ticks=None, labels=None)
    if with_ticks:
        require(not _is_moving(parent) and isinstance(child._functions, tuple), "its secondary axis follows a control")
        child._set_lims()
        low, high = axis.get_view_interval()
        values = _inside(axis.get_majorticklocs(), replace(found, low=low, high=high))
        found.ticks = np.asarray(child._functions[1](values), float)
        found.labels = axis.get_major_formatter().format_ticks(values)
        found.guide = {"orient": _SIDES[axis.axis_name][int(child._pos)], "domain": True, "ticks": True, "grid": False}
    return found


def _inside(places: Any, found: PanelAxis) -> Any:
    places, slack = np.asarray(places, float), 1e-9 * abs(found.high - found.low)
    return places[(places >= min(found.low, found.high) - slack) & (places <= max(found.low, found.high) + slack)]


def _inner_ticks(reader: PanelReader, axis: Any, spine: Any) -> Iterator[Mark]:
    """Those of a spine that was moved into the panel, and the label of its axis, which goes at its end."""
    (kind, place), is_x = _position(spine), axis.axis_name == "x"
    places = _inside(axis.get_majorticklocs(), reader.limits[not is_x])
    places = places[:: -(-len(places) // 9) or 1]  # as many as a phone has room for
    texts = [readable(str(text)) for text in axis.get_major_formatter().format_ticks(places)]
    columns = dict(zip("xy" if is_x else "yx", (places, place), strict=True))
    spaces: Spaces = ("data", kind) if is_x else (kind, "data")
    color, placing = to_rgba(LIGHT["muted"]), partial(Mark, spaces=spaces, branch=current_branch(), compared={})
    shape = {"shape": "M0,0V2" if is_x else "M0,0H-2"}
    yield placing("symbol", columns | {"size": (_TICK / PIXELS) ** 2, "width": 0.8}, CLEAR, color, shape)
    look = {"baseline": "top", "yOffset": _TICK + 2} if is_x else {"align": "right", "xOffset": -_TICK - 2}
    yield placing("text", columns | {"text": np.array(texts, str), "size": 12.0}, color, CLEAR, look)
    if is_live(title := reader.limits[not is_x].title) or title:
        end = columns | {axis.axis_name: reader.limits[not is_x].high, "text": title, "size": 13.0}
        look = (
            {"align": "right", "baseline": "bottom", "yOffset": -_TICK}
            if is_x
            else {"align": "left", "baseline": "top", "xOffset": _TICK + 2}
        )
        yield placing("text", end, to_rgba(guide_color(axis.label.get_color()) or "k"), CLEAR, look)


def _ticks(reader: PanelReader, axis: Any, found: PanelAxis) -> dict[str, Any]:
    """Fills in the author's ticks, and gives the properties of the page's axis that they need."""
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    is_usual = type(formatter) in (*_USUAL_FORMATTERS, ticker.NullFormatter)
    usual = {"labels": False} if type(formatter) is ticker.NullFormatter else {"labelExpr": _NUMBER}
    if type(locator) in _USUAL_LOCATORS and is_usual:
        found.ticks = _powers(axis, found)
        return usual
    if not _is_moving(found) or type(locator) in (ticker.FixedLocator, ticker.NullLocator, StrCategoryLocator):
        places = np.asarray(locator(), float)
        is_known = not _is_moving(found) and not reader.sheet.stand_ins.are_in(places)
        is_inside = np.isin(places, _inside(places, found) if is_known else places)
        found.ticks = reader.read(places[is_inside])
        if is_usual:
            return usual
        require(not is_live(found.ticks) or type(formatter) is ticker.FuncFormatter, "its live ticks have a format")
        texts = np.array(formatter.format_ticks(places), object)[is_inside]
        found.labels = [reader.sheet.stand_ins.read_text(str(text)) for text in texts]
        return {}
    is_multiple = type(locator) is ticker.MultipleLocator
    require(is_multiple or isinstance(locator, (ticker.MaxNLocator, *_USUAL_LOCATORS)), "its moving axis has a locator")
    least = float(locator._edge.step) if is_multiple else float(getattr(locator, "_integer", False))
    step = {"tickMinStep": least or None}
    if is_usual:
        return step | usual
    if type(formatter) is ticker.PercentFormatter:
        return step | {"labelExpr": f"format(datum.value / {float(formatter.xmax)}, '~%')"}
    if parts := _FORMAT.fullmatch(getattr(formatter, "fmt", "").replace("%%", "％")):
        return step | {"labelExpr": f"{parts[1]!r} + format(datum.value, '{parts[2]}') + {parts[3]!r}"}
    require(type(formatter) is ticker.FuncFormatter and not found.scale, "its moving axis has such a formatter")
    # Only the model can run the author's function, so it chooses the ticks too, and the axis follows at once.
    found.ticks, found.is_automatic = even_ticks(found, _MOST_STEPS, least, is_multiple), False
    found.labels = [call(str, call(formatter.func, found.ticks[index], index)) for index in range(_MOST_STEPS + 1)]
    return {}


def _add_minor_labels(axis: Any, found: PanelAxis) -> None:
    """Minor ticks that have labels, such as groups of bars or the months between years, join the others."""
    if found.labels is None or found.scale or _is_moving(found) or holds_live([found.ticks, found.labels]):
        return
    places = axis.get_minorticklocs()
    named = dict(zip(places, axis.get_minor_formatter().format_ticks(places), strict=True))
    named = {place: named[place] for place in _inside(places, found) if named[place]}
    named |= dict(zip(found.ticks, found.labels, strict=True))
    found.ticks, found.labels = np.array(sorted(named), float), [named[place] for place in sorted(named)]


def _powers(axis: Any, found: PanelAxis) -> Any:
    """The ticks of an axis that is not linear, where Vega's own would be poor. Otherwise None."""
    if axis.get_scale() == "symlog":
        powers = 10.0 ** (np.ceil(np.log10(axis.get_transform().linthresh)) + np.arange(16))
        return np.concatenate([-powers[::-1], [0], powers])
    if axis.get_scale() == "log" and not _is_moving(found):
        places = _inside(axis.get_majorticklocs(), found)
        return places if len(places) > 2 else None
    return None


def even_ticks(found: PanelAxis, count: int, least: float = 0, is_multiple: bool = False) -> Any:
    """Round places, at most `count` steps of which are on a moving axis. The rest lie past its end."""
    low, span = np.minimum(found.low, found.high), np.abs(found.high - found.low)
    rough = span / (count + 0.01)
    if is_multiple:
        step = least * np.ceil(rough / least)
    else:
        power = 10.0 ** np.floor(np.log10(rough))
        step = np.maximum(power * np.where(rough > 5 * power, 10, np.where(rough > 2 * power, 5, 2)), least)
    return (np.ceil(low / step - 1e-6) + np.arange(count + 1)) * step


def _minor_grid(reader: PanelReader, axis: Any, found: PanelAxis) -> list[Mark]:
    """Only an axis that stands still has one. On any other the page chooses the ticks."""
    if _is_moving(found) or not axis._minor_tick_kw["gridOn"] or (found.scale and found.ticks is None):
        return []
    line, places = axis.minorTicks[0].gridline, _inside(axis.get_minorticklocs(), found)
    if to_hex(line.get_color()) == _USUAL_GRID:  # fainter than the theme's own grid
        color, width = to_rgba(LIGHT["rule"], 0.6), min(line.get_linewidth(), 0.6)
    else:
        color, width = to_rgba(line.get_color(), line.get_alpha()), line.get_linewidth()
    return [_rules(axis.axis_name, places, "data", width, color, reader.line_style(line))] if len(places) else []
