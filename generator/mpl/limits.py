"""The limits of an axis, which are live where they were set to live values or autoscaled to live data."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from ..engine import call, chosen, current_branch, in_branch, is_live, undecided
from .artists import ArtistReader, marks_of
from .scene import Mark, PanelAxis, apart, require
from .sheet import Sheet
from .stand_ins import rank


def siblings(axes: Any, name: str) -> list[Any]:
    shared = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
    return [each for each in axes.figure.axes if each in shared] or [axes]


def leading_axis(axes: Any, name: str) -> Any:
    """The one that stands for all that are shared with it."""
    return getattr(siblings(axes, name)[0], f"{name}axis")


def is_autoscaled(axes: Any, name: str) -> bool:
    return bool(getattr(axes, f"get_autoscale{name}_on")())


def limits_of(sheet: Sheet, axes: Any, name: str) -> PanelAxis:
    """`name` is "x" or "y"."""
    is_angle = axes.name == "polar" and name == "x"  # which always goes right round
    own = getattr(axes, f"get_{name}lim")()
    found = _autoscaled(sheet, axes, name) if is_autoscaled(axes, name) and own != (0, 1) and not is_angle else None
    low, high = found or map(sheet.stand_ins.read, own)
    axis = leading_axis(axes, name)
    # Even fixed places may drop out of matplotlib's limits, where their other coordinate is NaN.
    is_estimated = axis in sheet.estimated or (is_autoscaled(axes, name) and bool(sheet.scaled))
    result = PanelAxis(low, high, is_automatic=bool(found), is_estimated=is_estimated)
    for branch, other_low, other_high in sheet.limits[axis]:
        if undecided(branch, current_branch()) is not None:
            result.low, result.high = chosen(branch, other_low, result.low), chosen(branch, other_high, result.high)
            result.is_automatic = False
    return result


def _autoscaled(sheet: Sheet, axes: Any, name: str) -> tuple[Any, Any] | None:
    """matplotlib's rule, on live data. None where its own result holds at every position."""
    group, index, axis = siblings(axes, name), "xy".index(name), leading_axis(axes, name)
    scaled = [artist for each in group for artist in each._children if artist in sheet.scaled]
    if not scaled:
        return None
    kind = axis.get_scale()
    require(kind in ("linear", "log", "symlog"), f"it has a {kind} axis")
    marks = [mark for each in group for mark in marks_of(ArtistReader(sheet, each), each._children)]
    marks = [mark for mark in marks if mark.spaces[index] == "data"]
    ends = [_extent(mark, name, kind == "log") for mark in marks]
    has_strays = any(undecided(sheet.branches.get(artist), current_branch()) is None for artist in scaled)
    if not has_strays and not any(is_live(end) for pair in ends for end in pair):
        return None
    low, high = _least([pair[0] for pair in ends]), -_least([-pair[1] for pair in ends])
    if kind == "log":
        low, high = np.log10(np.where(low <= high, low, 1.0)), np.log10(np.where(low <= high, high, 10.0))
        low, high = np.where(low < high, low, np.ceil(low) - 1), np.where(low < high, high, np.floor(high) + 1)
        first, last = (10.0**end for end in _with_margins(low, high, axes.margins()[index]))
    else:
        low, high = apart(np.where(low <= high, low, 0.0), np.where(low <= high, high, 0.0))
        first, last = _with_margins(low, high, axes.margins()[index])
        slack = 1e-5 * (high - low)
        for mark, edge in _sticky_edges(marks, index) if axes.use_sticky_edges else ():
            edge = chosen(mark.branch, edge, np.nan)
            first = np.where((edge < low + slack) & (edge > first), edge, first)
            last = np.where((edge > high - slack) & (edge < last), edge, last)
    if axes.name == "polar":
        first = np.minimum(first, 0.0) * (low < 0)
    if axis in sheet.spans:
        first, last = np.minimum(first, sheet.spans[axis][0]), np.maximum(last, sheet.spans[axis][1])
    first, last = call(float, first), call(float, last)
    return (last, first) if axis.get_inverted() else (first, last)


def _extent(mark: Mark, name: str, is_log: bool) -> tuple[Any, Any]:
    """The least and the greatest place that a mark has on an axis; infinite where it has none."""
    other = mark.columns["y" if name == "x" else "x"]
    lows, highs = list[Any](), list[Any]()
    with in_branch(mark.branch):
        for column in (mark.columns[key] for key in (name, f"{name}2") if key in mark.columns):
            is_placed = np.isfinite(column) & (column > 0) if is_log else np.isfinite(column)
            # A point with one coordinate missing is not drawn. Looking at a live one would make a fixed axis live.
            is_placed = is_placed & np.isfinite(other) if is_live(column) or not is_live(other) else is_placed
            for found, sign in ((lows, 1), (highs, -1)):
                kept = np.where(is_placed, column, sign * np.inf)
                reduced = np.min if sign > 0 else np.max
                found.append(reduced(np.append(kept, sign * np.inf)) if rank(kept) else kept)
        low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    return chosen(mark.branch, low, np.inf), chosen(mark.branch, high, -np.inf)


def _least(values: list[Any]) -> Any:
    fixed = min((float(value) for value in values if not is_live(value)), default=np.inf)
    return reduce(np.minimum, filter(is_live, values), fixed)


def _with_margins(low: Any, high: Any, margin: float) -> tuple[Any, Any]:
    return low - (high - low) * margin, high + (high - low) * margin


def _sticky_edges(marks: list[Mark], index: int) -> Iterator[tuple[Mark, Any]]:
    seen = set()
    for mark, edge in [(each, edge) for each in marks for edge in each.sticky[index]]:
        if is_live(edge) or (mark.branch, edge) not in seen:
            seen.add((mark.branch, None if is_live(edge) else edge))
            yield mark, edge
