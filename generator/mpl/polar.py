"""A polar plot of lines, points and filled outlines, as marks in a square panel that has no axes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from ..engine import call, current_branch, in_branch, is_live, show_each
from ..palette import LIGHT
from .colors import is_pale
from .guides import even_ticks
from .scene import CLEAR, WHITE, Mark, PanelAxis, Subplot, require
from .wording import readable

_TURN = np.linspace(0, 2 * np.pi, 73)
_RIM, _LABELS, _EDGE = 1.01, 1.14, 1.27  # in radii
_SLACK = 1e-6


def flatten(panel: Subplot, axes: Any, with_ticks: bool) -> None:
    """The panel was read with the angle as x and the radius as y."""
    is_whole = np.isclose(abs(axes.get_thetamax() - axes.get_thetamin()), 360) and axes._originViewLim.locked_y0 is None
    require(is_whole and axes.get_yscale() == "linear", "its polar axes are cut, or not linear")
    require(not is_live(panel.x.low) and not is_live(panel.x.high), "its angles have limits that follow a control")
    require(is_pale(to_rgba(axes.get_facecolor())), "its polar axes have a coloured background")
    require(all(type(each) is Polygon for each in axes.patches), "it has such a shape on polar axes")
    radius, marks = panel.y, []
    for mark in panel.marks:
        is_plain = mark.kind in ("line", "symbol", "polygon", "text") and "interpolate" not in mark.style
        require(is_plain and mark.spaces == ("data", "data"), f"the page cannot draw a {mark.kind} on polar axes")
        with in_branch(mark.branch):
            share = (mark.columns["y"] - radius.low) / (radius.high - radius.low)
            share = np.where(share >= -_SLACK, share, 0.0 if mark.kind == "polygon" else np.nan)[()]
            columns = mark.columns | _placed(axes, mark.columns["x"], share)
        marks.append(replace(mark, columns=columns, compared=mark.columns))
    marks = [*(_grid(axes, radius) if with_ticks and axes.axison else ()), *marks, _surround()]
    panel.marks = sorted(marks, key=lambda mark: mark.kind == "text")
    panel.x, panel.y = (PanelAxis(-_EDGE, _EDGE, False, False) for _ in "xy")
    panel.aspect, panel.keeps_box, panel.radius = 1, False, radius
    require(not axes.get_xlabel() and not axes.get_ylabel(), "its polar axes have labels")


def _surround() -> Mark:
    """Vega clips only to the square, so paper hides what leaves the circle."""
    radii = np.repeat([_RIM, 2 * _EDGE], len(_TURN))
    angles = np.concatenate([_TURN, _TURN[::-1]])
    columns = {"x": radii * np.cos(angles), "y": radii * np.sin(angles)}
    return Mark("polygon", columns, WHITE, style={"clip": True}, branch=current_branch(), compared={})


def _placed(axes: Any, angle: Any, share: Any) -> dict[str, Any]:
    angle = axes.get_theta_offset() + axes.get_theta_direction() * angle
    return {"x": share * np.cos(angle), "y": share * np.sin(angle)}


def _grid(axes: Any, radius: PanelAxis) -> Iterator[Mark]:
    def mark(kind: Any, columns: dict[str, Any], color: str, **style: str) -> Mark:
        colors = (to_rgba(LIGHT[color]), CLEAR)[:: 1 if kind == "text" else -1]
        measure = {"size": 12.0} if kind == "text" else {"width": 0.8}
        return Mark(kind, columns | measure, colors[0], colors[1], style, branch=current_branch(), compared={})

    locator = getattr(axes.yaxis.get_major_locator(), "base", None) or axes.yaxis.get_major_locator()
    is_moving = is_live(radius.low) or is_live(radius.high)
    is_chosen = is_moving and type(locator) is not ticker.FixedLocator
    radii = even_ticks(radius, 5) if is_chosen else np.asarray(axes.yaxis.get_majorticklocs(), float)
    shares = (radii - radius.low) / (radius.high - radius.low)
    shares = np.where((shares > _SLACK) & (shares <= 1 + _SLACK), shares, np.nan)
    angles = np.asarray(axes.xaxis.get_majorticklocs(), float)
    if axes.yaxis.majorTicks[0].gridline.get_visible():
        circles = _placed(axes, np.append(_TURN, np.nan), shares[:, None])
        yield mark("line", {name: call(np.ravel, places) for name, places in circles.items()}, "rule")
    if axes.xaxis.majorTicks[0].gridline.get_visible():
        ends = _placed(axes, angles, 1.0)
        yield mark("rule", {"x": 0.0, "y": 0.0, "x2": ends["x"], "y2": ends["y"]}, "rule")
    if axes.spines["polar"].get_visible():
        yield mark("line", _placed(axes, _TURN, 1.0), "muted")
    around = _placed(axes, angles, _LABELS) | {"text": _labels(axes.xaxis, angles)}
    yield mark("text", around, "muted", align="center", baseline="middle")
    is_usual = type(axes.yaxis.get_major_formatter()) is ticker.ScalarFormatter
    if is_chosen and not is_usual:
        require(not any(_labels(axes.yaxis, axes.yaxis.get_majorticklocs())), "its moving axis has such a formatter")
        return
    texts = call(show_each, radii, ".4g") if is_usual else _labels(axes.yaxis, radii)
    along = _placed(axes, np.radians(axes.get_rlabel_position()), shares) | {"text": texts}
    yield mark("text", along, "muted", align="left", baseline="bottom")


def _labels(axis: Any, places: Any) -> Any:
    return np.array([readable(str(text)) for text in axis.get_major_formatter().format_ticks(places)], str)
