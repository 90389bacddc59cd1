"""Arrows, polygons, circles and text: the parts of a diagram."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..controls import Format
from ..engine import call, show_each, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import holds_dates, stacked, wall_clock
from ..figures.spec import CLIPPED, IN_PIXELS
from . import geometry
from .axes import Axes, channels, finish, fitted, plane, plotted
from .keywords import require_fixed, require_one_of
from .series import Colors, by_series, name_column, numbers, paint, real_numbers, series_name

__all__ = ["arrow", "circle", "polygon", "text"]

_ACROSS, _DOWN = (f"scale('{axis}', datum.{axis}2) - scale('{axis}', datum.{axis})" for axis in "xy")


def arrowheads(length: float | str = 11, width: float = 2, share: float = 0.6) -> dict[str, Any]:
    """A Vega-Lite mark for the heads of arrows from the fields `x`, `y` to `x2`, `y2`, to be placed at the latter.

    A head is `length` pixels long (a number or an expression), or this `share` of a short arrow. It reaches just
    far enough past that place to cover the end of a shaft of this `width`.
    """
    # Vega scales a path by half the square root of the mark's size, so the head is 2 long here.
    tip = 0 if isinstance(length, str) else 2.5 * width / length
    return {
        "type": "point",
        "style": IN_PIXELS,
        "shape": f"M{tip:.2f},0l-2,.8l.4,-.8l-.4,-.8Z",
        "angle": {"expr": f"atan2({_DOWN}, {_ACROSS}) * 180 / PI"},
        "size": {"expr": f"pow(min({length}, {share} * hypot({_ACROSS}, {_DOWN})), 2)"},
        "filled": True,
        "opacity": 1,
        "tooltip": False,
    }


def arrows(data: Any, color: Mapping[str, Any], width: Any, head: dict[str, Any], axes: Axes, *styles: str) -> Any:
    """Shafts and heads. `color` is an encoding of `color`, or of `stroke` by a column that `head` repeats."""
    shafts = alt.Chart(data).mark_rule(strokeWidth=width, style=list(styles), tooltip=not styles)
    head = head | {"style": [IN_PIXELS, *styles]}
    heads = alt.Chart(data, mark=alt.MarkDef(**head))
    # Vega-Lite would merge the legends of two channels with one field, into one that cannot be a colour bar.
    inside = {"fill": color["stroke"] | {"field": "head", "legend": None}} if "stroke" in color else {}
    return alt.layer(
        shafts.encode(**channels(**plane(axes, grid=not styles), x2="x2", y2="y2", **color)),
        heads.encode(**channels(**plane(axes, "x2", "y2"), **(inside or color))),
    )


def _one_color(label: str, colors: Colors) -> dict[str, Any]:
    if isinstance(colors, list | tuple) and len(colors) > 1:
        raise UsageError("the shapes of one call have one colour", "make a plot for each colour, and join them with +")
    return by_series([label], colors)


@plotted()
def arrow(
    x: Any,
    y: Any,
    dx: Any,
    dy: Any,
    *,
    label: Any = "",
    colors: Colors = None,
    thickness: float = 2,
    **axes: Unpack[Axes],
) -> Any:
    """An arrow from `x`, `y` to `x + dx`, `y + dy`, or one for each element if they are arrays."""
    require_fixed(thickness=thickness)
    label = series_name(label)
    y, dy = real_numbers("y", y), real_numbers("dy", dy)
    if is_dated := holds_dates(x):
        if np.asarray(start_value(dx)).dtype.kind in "biuf":
            raise UsageError("`x` is a date, and `dx` a bare number", 'give a length of time: `np.timedelta64(3, "D")`')
        x, dx = call(np.asarray, x, "datetime64[ms]"), call(np.asarray, dx, "timedelta64[ms]")
    else:
        x, dx = real_numbers("x", x), real_numbers("dx", dx)
    require_broadcast(x=x, y=y, dx=dx, dy=dy)
    data = stacked([{**name_column(label), "x": x, "y": y, "x2": x + dx, "y2": y + dy}])
    head = arrowheads(7 + 3 * thickness, thickness)
    chart = arrows(data, _one_color(label, colors), thickness, head, axes)
    if is_dated:
        for layer in chart.layer:
            layer.encoding.x = alt.X(**fitted(layer.encoding.x.to_dict(), x))
        chart.layer[1] = chart.layer[1].transform_calculate(x="toDate(datum.x)")  # for the angle of the head
    return finish(chart, axes)


@plotted()
def polygon(
    x: Any,
    y: Any = None,
    *,
    label: Any = "",
    colors: Colors = None,
    opacity: Any = 0.25,
    thickness: Any = 1.5,
    **axes: Unpack[Axes],
) -> Any:
    """A closed shape, from an n by 2 array of corners or from their `x` and `y`. A leading axis makes several.

    `opacity` is that of the inside, and `thickness` that of the outline in pixels.
    """
    if y is None:
        x, y = coordinates("a polygon's corners", _padded(x))
    listed = {"x": x if holds_dates(x) else real_numbers("x", x), "y": (y := real_numbers("y", y))}
    x = call(_milliseconds, x) if holds_dates(x) else listed["x"]
    if not require_broadcast(x=x, y=y):
        raise UsageError("a polygon has only one corner", "give an n by 2 array of them, or arrays `x` and `y`")
    return _outlined(x, y, listed, label, colors, opacity, thickness, axes)


def _milliseconds(dates: Any) -> Any:
    return np.asarray(wall_clock(dates), "datetime64[ms]").astype(float)


def _padded(polygons: Any) -> Any:
    """Polygons with fewer corners than the others repeat their last."""
    if not isinstance(polygons, list | tuple) or not all(np.iterable(start_value(each)) for each in polygons):
        return polygons
    arrays = [numbers(each) for each in polygons]
    shapes = {np.shape(start_value(each)) for each in arrays}
    if len(shapes) < 2 or any(shape[1:] != (2,) for shape in shapes):
        return polygons
    return [each[np.minimum(np.arange(max(shapes)[0]), call(len, each) - 1)] for each in arrays]


@plotted()
def circle(
    xy: Any,
    radius: Any = 1,
    *,
    label: Any = "",
    colors: Colors = None,
    opacity: Any = 0.25,
    thickness: Any = 1.5,
    **axes: Unpack[Axes],
) -> Any:
    """A circle round `xy`, or round each row of it, with a `radius` in the units of the axes."""
    (x, y), radius = coordinates("a circle's centre", xy), real_numbers("radius", radius)
    require_broadcast(xy=x, radius=radius)
    corners = call(geometry.circles, x, y, radius)
    listed = {"x": x, "y": y, "radius": radius}
    return _outlined(
        corners[0][:, :-1], corners[1][:, :-1], listed, label, colors, opacity, thickness, {"aspect": "equal", **axes}
    )


def _outlined(
    x: Any, y: Any, listed: dict[str, Any], label: str, colors: Colors, opacity: Any, thickness: Any, axes: Axes
) -> Any:
    path, label = call(geometry.outlines, x, y), series_name(label)
    data = stacked([{**name_column(label), "x": path[0], "y": path[1]}], listed=[name_column(label) | listed])
    places = plane(axes)
    places["x"] = fitted(places["x"], listed["x"])
    base = alt.Chart(data).encode(**channels(**places, **_one_color(label, colors)))
    look: dict[str, Any] = {"order": False, "tooltip": False}
    inside = base.mark_line(filled=True, fillOpacity=with_references(opacity), strokeWidth=0, **look)
    return finish(inside + base.mark_line(strokeWidth=with_references(thickness), strokeCap="round", **look), axes)


@plotted("ha", "va")
def text(
    x: Any,
    y: Any,
    s: Any,
    *,
    format: Format = "",
    colors: str = "ink",
    size: Any = 13,
    ha: Literal["left", "center", "right"] = "center",
    va: Literal["top", "center", "bottom"] = "center",
    offset: tuple[float, float] = (0, 0),
    rotation: Any = 0,
    **axes: Unpack[Axes],
) -> Any:
    """The text or number `s` at `x`, `y`, or one for each element. `offset` moves it right and up, in pixels.

    A place can be a date or the name of a category.
    """
    require_one_of("ha", ha, ("left", "center", "right"))
    require_one_of("va", va, ("top", "center", "bottom"))
    if np.shape(start_value(offset := real_numbers("offset", offset))) != (2,):
        raise UsageError(f"`offset` cannot be {start_value(offset).tolist()}", "give (right, up), in pixels")
    columns = {"x": x, "y": y, "text": texts(s, format)}
    require_broadcast(x=numbers(x), y=numbers(y), s=columns["text"])
    look = {"align": ha, "baseline": "middle" if va == "center" else va, "fontSize": size, "angle": -rotation % 360}
    places = {axis: fitted(encoding, columns[axis]) for axis, encoding in plane(axes).items()}
    base = alt.Chart(stacked([columns])).encode(**channels(**places, text="text:N"))
    layers = haloed(
        base,
        paint(colors),
        **with_references(look | {"dx": 1.0 * offset[0], "dy": -1.0 * offset[1], "lineBreak": "\n"}),
    )
    return finish(alt.layer(*layers), axes)


def texts(values: Any, format: Any) -> Any:
    values = numbers(values)
    if np.asarray(start_value(values)).dtype.kind == "U":
        return values
    return call(np.vectorize(format), values) if callable(start_value(format)) else call(show_each, values, format)


def haloed(base: Any, color: Any, halo: float = 4, **look: Any) -> Any:
    """Text with a rim of the page's colour, which keeps it legible over lines and pictures."""
    paper = paint("paper")
    rim = base.mark_text(color=paper, stroke=paper, strokeWidth=halo, strokeJoin="round", **look)
    return [rim, base.mark_text(color=color, **look)]


def unseen_frame(x: tuple[Any, Any], y: tuple[Any, Any], listed: list[dict[str, Any]], axes: Axes) -> Any:
    """A mark that keeps the axes round these ranges, wherever the other marks are."""
    corners = stacked([{"x": x[0], "y": y[0], "x2": x[1], "y2": y[1]}], listed=listed)
    chart = alt.Chart(corners).mark_rule(opacity=0, tooltip=False, style=CLIPPED)
    return chart.encode(**channels(**plane(axes, nice=False, grid=False), x2="x2", y2="y2"))


def coordinates(what: str, points: Any) -> tuple[Any, Any]:
    points = real_numbers(what, points)
    if (shape := np.shape(start_value(points)))[-1:] != (2,):
        raise UsageError(f"{what} cannot have the shape {shape}", "give (x, y), or an array with such a row for each")
    return points[..., 0], points[..., 1]


def require_broadcast(**arrays: Any) -> tuple[int, ...]:
    """The shape that they have together, at the starting state."""
    shapes = {name: np.shape(start_value(array)) for name, array in arrays.items()}
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        found = ", ".join(f"`{name}` has shape {shape}" for name, shape in shapes.items())
        raise UsageError(f"these arrays do not fit together: {found}", "give them one shape") from None
