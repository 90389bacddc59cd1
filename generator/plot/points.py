"""Points, and the marks that pick out a place on another plot."""

from typing import Any, Literal, Unpack

import altair as alt

from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import stacked
from ..palette import SHAPES
from .axes import Axes, channels, finish, fitted, plane, plotted, position
from .series import Colors, by_series, name_column, named, paint, series_name
from .shapes import haloed

__all__ = ["interval", "marker", "scatter"]


@plotted("connect")
def scatter(
    x: Any,
    y: Any = None,
    *,
    label: Any = "",
    colors: Colors = None,
    size: Any = 30,
    opacity: Any = 0.7,
    connect: bool = False,
    **axes: Unpack[Axes],
) -> Any:
    """Points at `x`, `y`; or several groups of them, from one dict of `(x, y)` pairs by name.

    `connect` joins the points in order, as the steps of a walk.
    """
    groups = named(x if y is None else (x, y), label)
    parts = [{**name_column(name), "x": pair[0], "y": pair[1]} for name, pair in groups.items()]
    places = {axis: fitted(encoding, parts[0][axis]) for axis, encoding in plane(axes).items()}
    base = alt.Chart(stacked(parts)).encode(**channels(**places))
    chart: Any = base.mark_point(filled=True, size=with_references(size), opacity=with_references(opacity))
    chart = chart.encode(**channels(**by_series(list(groups), colors, shape=SHAPES)))
    if connect:
        path = base.mark_line(strokeWidth=1, opacity=with_references(opacity * 0.7), order=False, tooltip=False)
        chart = path.encode(**channels(**by_series(list(groups), colors))) + chart
    return finish(chart, axes)


@plotted()
def marker(x: Any = None, y: Any = None, *, label: Any = None, colors: str = "ink", **axes: Unpack[Axes]) -> Any:
    """A dashed line at `x` or at `y`; or, given both, a dot. The `label` beside it may be live."""
    place = {axis: value for axis, value in (("x", x), ("y", y)) if value is not None}
    if not place:
        raise UsageError("a marker has no place", "give `x`, `y` or both")
    data = stacked([place if label is None else {**place, "label": label}], listed=[])
    encoding: dict[str, Any] = {
        axis: fitted(position(axis, axis, axes), place[axis]) for axis in ("x", "y") if axis in place
    }
    base, color = alt.Chart(data).encode(**channels(**encoding)), paint(colors)
    if len(place) == 2:
        chart: Any = base.mark_point(filled=True, size=90, opacity=1, color=color, stroke=paint("paper"))
    else:
        chart = base.mark_rule(strokeDash=[5, 4], strokeWidth=1.5, color=color)
    if label is not None:
        corner: dict[str, Any] = {axis: alt.value(0) for axis in ("x", "y") if axis not in place}
        beside: dict[str, Any] = {"style": "beside", "align": "left", "dx": 8, "dy": 9 if y is None else -11}
        base = base.encode(**channels(text="label:N", **corner))
        chart = alt.layer(chart, *haloed(base, color, **beside))
    return finish(chart, axes)


@plotted("axis")
def interval(
    low: Any, high: Any, *, axis: Literal["x", "y"] = "x", label: Any = "", colors: Colors = None, **axes: Unpack[Axes]
) -> Any:
    """Shade the stretch of an axis from `low` to `high`, across the whole plot."""
    label = series_name(label)
    data = stacked([{**name_column(label), "low": low, "high": high}], listed=[])
    encoding: dict[str, Any] = {axis: fitted(position(axis, "low", axes), low), f"{axis}2": "high"}
    color = by_series([label], "grey" if colors is None else colors)
    return finish(alt.Chart(data).mark_rect(opacity=0.18, tooltip=False).encode(**channels(**encoding, **color)), axes)
