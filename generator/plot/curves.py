"""Lines and the areas under and between them."""

from typing import Any, Unpack

import altair as alt
import numpy as np

from ..engine import call, is_live, start_value
from ..figures.columns import stacked
from .axes import Axes, channels, finish, fitted, plotted, position
from .series import Colors, by_series, dashes_for, name_column, named, numbers, series_name

__all__ = ["area", "band", "lines"]


@plotted("points")
def lines(
    x: Any, series: Any, *, label: Any = "", colors: Colors = None, points: bool = False, **axes: Unpack[Axes]
) -> Any:
    """A line for each of `series`: a dict of arrays by name, or one array with its `label`.

    Points are joined in the order given, and `points` marks each. A series may be a number, for a level line, or an
    `(x, y)` tuple of arrays that brings its own x. One with two dimensions is a thin line for each of its rows.
    """
    curves = {name: y if _is_pair(y) else (x, y) for name, y in named(series, label).items()}
    parts = [{**name_column(name), "x": own_x, "y": y} for name, (own_x, y) in curves.items()]
    encoding = by_series(list(curves), colors, strokeDash=dashes_for(list(curves)))
    for part in parts:
        if np.ndim(start_value(y := numbers(part["y"]))) == 2:
            part["line"] = call(np.arange, call(len, y))[:, None]
            encoding["detail"] = "line:N"
    weight: Any = 1.25 if "detail" in encoding else alt.Undefined
    chart = alt.Chart(stacked(parts)).mark_line(point=points or alt.Undefined, strokeWidth=weight, order=False)
    return finish(chart.encode(**channels(**_plane(parts[0]["x"], axes), **encoding)), axes)


@plotted()
def area(
    x: Any,
    y: Any,
    *,
    between: tuple[Any, Any] | None = None,
    label: Any = "",
    colors: Colors = None,
    **axes: Unpack[Axes],
) -> Any:
    """Shade under the curve `y`: all of it, or only `between` two values of x, either of which may be None."""
    label = series_name(label)
    if between is not None:
        low, high = between
        x, y = _ascending(numbers(x), y)
        inside = np.clip(x, -np.inf if low is None else low, np.inf if high is None else high)
        x, y = inside, call(np.interp, inside, x, y)
    data = stacked([{**name_column(label), "x": x, "y": y}])
    plane = _plane(x, axes)
    plane["y"]["stack"] = None
    return finish(
        alt.Chart(data).mark_area(opacity=0.25).encode(**channels(**plane, **by_series([label], colors))), axes
    )


@plotted()
def band(x: Any, low: Any, high: Any, *, label: Any = "", colors: Colors = None, **axes: Unpack[Axes]) -> Any:
    """Shade between the curves `low` and `high`, such as an interval that narrows over time."""
    label = series_name(label)
    data = stacked([{**name_column(label), "x": x, "low": low, "high": high}])
    chart = alt.Chart(data).mark_area(opacity=0.25)
    return finish(chart.encode(**channels(**_plane(x, axes, "low"), y2="high", **by_series([label], colors))), axes)


def _ascending(x: Any, y: Any) -> tuple[Any, Any]:
    """`np.interp` needs x to rise. One that rises at the starting state can only turn round, as a `linspace` does."""
    if not np.all(np.diff(start_value(x)) >= 0):
        order = np.argsort(x, kind="stable")
        return call(np.take, x, order), call(np.take, numbers(y), order)
    if not is_live(x):
        return x, y
    falls, y = x[-1] < x[0], numbers(y)
    return np.where(falls, x[::-1], x), np.where(falls, y[::-1], y)


def _plane(x: Any, axes: Axes, y: str = "y") -> dict[str, Any]:
    return {"x": fitted(position("x", "x", axes, zero=False, nice=False), x), "y": position("y", y, axes)}


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and start_value(numbers(value[0])).ndim > 0
