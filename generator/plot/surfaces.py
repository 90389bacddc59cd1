"""A surface in three dimensions, which the reader turns.

Vega does the projection, from two params. So an exported spec needs no rows for each angle of view.
"""

from collections.abc import Mapping
from inspect import signature
from typing import Any, Unpack

import altair as alt
import numpy as np

from ..controls import slider
from ..engine import call, is_live, makes_control, start_value
from ..errors import UsageError
from ..figures.bridge import reference
from ..figures.columns import stacked
from ..figures.rasters import sampled
from ..words import word
from . import geometry
from .axes import Picture, channels, finish_picture
from .diagrams import bare
from .fields import grid
from .keywords import check_keywords, require_fixed
from .series import paint, real_numbers
from .shading import color_range, constant_color, finite_range
from .shapes import haloed, require_broadcast, texts

__all__ = ["surface"]

Limits = Mapping[str, Any]  # the two ends of each axis

# The surface is fitted into a box round the origin, which reaches this far along each axis.
_BOX = {"x": 1, "y": 1, "z": 0.65}
_VIEW = {"x": 1.75, "y": 1.56}  # takes in the box at any angle, with its labels
_SHADES = 64
_MOST_CELLS = 60


@makes_control
def surface(
    *arrays: Any,
    cmap: Any = None,
    azim: Any = -60,
    elev: Any = 30,
    path: Any = None,
    cells: int = 24,
    z_domain: Any = None,
    x_title: Any = "x",
    y_title: Any = "y",
    z_title: Any = "z",
    width: int = 520,
    **options: Unpack[Picture],
) -> Any:
    """`surface([x, y,] z)`: the heights `z[row, column]`, as matplotlib's `plot_surface` draws them.

    Two new sliders turn it, from the angles `azim` and `elev` in degrees. The grid is thinned to `cells` along each
    side. `path` is the `(x, y, z)` of a line to draw in front. A leading axis of `z` makes several surfaces.
    """
    require_fixed(cells=cells, azim=azim, elev=elev, width=width, axes=options.get("axes"))
    known = [*list(signature(surface).parameters)[1:-1], *Picture.__annotations__]
    check_keywords({"azim": azim, "elev": elev, "width": width, **options}, known)
    if not isinstance(cells, int | np.integer) or not 1 <= cells <= _MOST_CELLS:
        raise UsageError(f"a surface cannot have {cells!r} cells along a side", f"give from 1 to {_MOST_CELLS}")
    if z_domain is not None and np.shape(start_value(real_numbers("z_domain", z_domain))) != (2,):
        raise UsageError("`z_domain` is not a pair", "write (low, high)")
    thinned = call(geometry.thinned, *_grids(arrays), int(cells))
    points = {"x": thinned[0], "y": thinned[1], "z": thinned[2]}
    limits = {axis: finite_range(values) for axis, values in points.items()}
    limits |= {} if z_domain is None else {"z": z_domain}
    view = _View(_angle("turn", (azim + 180) % 360 - 180 if abs(azim) > 180 else azim, 180), _angle("tilt", elev, 90))
    layers = [_faces(view, points, limits, cmap), *_path(view, path, limits)]
    if options.get("axes", True):
        layers = [_floor(view), *layers, *_labels(view, limits, {"x": x_title, "y": y_title, "z": z_title})]
    height = round(width * _VIEW["y"] / _VIEW["x"])
    return finish_picture(alt.layer(*layers), options | {"aspect": "equal", "axes": False}, width=width, height=height)


def _grids(arrays: tuple[Any, ...]) -> tuple[Any, Any, Any]:
    """A leading axis of `z` makes several surfaces over one grid."""
    usage = "surface([x, y,] z)"
    if not arrays or np.ndim(start_value(z := real_numbers("z", arrays[-1]))) != 3:
        return grid(usage, arrays)
    return *grid(usage, (*arrays[:-1], z[0]))[:2], z * 1.0


def _angle(name: str, start: Any, most: int) -> Any:
    return slider(-most, most, value=round(start), label=word(name), format="d")


class _View:
    """Expressions for where a point of the box is seen, by an eye far away in the direction of the two angles."""

    def __init__(self, azimuth: Any, elevation: Any) -> None:
        self.angles = {"x": azimuth, "y": elevation}
        turn, tilt = (reference(each).name if is_live(each) else repr(each) for each in (azimuth, elevation))
        self._cos, self._sin = (f"{function}({turn} * PI / 180)" for function in ("cos", "sin"))
        self._level, self._steep = (f"{function}({tilt} * PI / 180)" for function in ("cos", "sin"))
        # The signs of the coordinates of the box's nearest upright edge.
        self.near_x, self.near_y = (f"({part} < 0 ? -1 : 1)" for part in (self._cos, self._sin))

    def nearness(self, x: str, y: str, z: str) -> str:
        return f"({x} * {self._cos} + {y} * {self._sin}) * {self._level} + {z} * {self._steep}"

    def project(self, data: Any, x: str = "datum.x", y: str = "datum.y", z: str = "datum.z") -> Any:
        across = f"{y} * {self._cos} - {x} * {self._sin}"
        up = f"{z} * {self._level} - ({x} * {self._cos} + {y} * {self._sin}) * {self._steep}"
        plane = {"x": bare("across", -_VIEW["x"], _VIEW["x"]), "y": bare("up", -_VIEW["y"], _VIEW["y"])}
        return alt.Chart(data).transform_calculate(across=across, up=up).encode(**channels(**plane))

    def project_guides(self, parts: list[dict[str, Any]]) -> Any:
        """For rows whose `near_x` and `near_y` are added towards the eye, so that they keep to the box's near side.

        The upright axis, whose rows have a `side`, stands on the corner to the left.
        """
        side = f"datum.side * {self.near_x} * {self.near_y}"
        x = f"(datum.x + (datum.near_x + {side}) * {self.near_x})"
        y = f"(datum.y + (datum.near_y - {side}) * {self.near_y})"
        blank = dict.fromkeys(("x", "y", "near_x", "near_y", "side"), 0)
        return self.project(stacked([blank | {"z": -_BOX["z"]} | part for part in parts], listed=[]), x, y)


def _in_box(points: Mapping[str, Any], limits: Limits) -> dict[str, Any]:
    shares = {axis: call(geometry.share, values, limits[axis][0], limits[axis][1]) for axis, values in points.items()}
    return {axis: (2 * share - 1) * _BOX[axis] for axis, share in shares.items()}


def _faces(view: _View, points: Mapping[str, Any], limits: Limits, cmap: Any) -> Any:
    """A quadrilateral for each cell, the farthest first."""
    corners = {axis: call(geometry.cell_corners, values) for axis, values in _in_box(points, limits).items()}
    middles = {f"middle_{axis}": np.mean(values, axis=1)[:, None] for axis, values in corners.items()}
    shades = np.array([_on_white(color) for color in sampled(color_range(cmap), _SHADES)])
    height = np.where(np.isnan(middles["middle_z"]), 0, middles["middle_z"]) / _BOX["z"]
    steps = np.clip(np.floor((height + 1) * _SHADES / 2 + geometry.NUDGE), 0, _SHADES - 1).astype(int)
    cell = call(np.arange, call(len, steps))[:, None]
    columns = corners | middles | {"cell": cell, "corner": np.arange(4), "shade": call(np.take, shades, steps)}
    # Vega stacks lines in the order in which it first met them. A row with no place comes first for each rank.
    ranks = {"slot": cell + 1, "corner": 4}
    chart = view.project(stacked([ranks, columns], listed=[points], turned_by=view.angles))
    nearness = view.nearness("datum.middle_x", "datum.middle_y", "datum.middle_z")
    chart = chart.transform_filter("datum.slot || isValid(datum.middle_z) && isFinite(datum.middle_z)")
    chart = chart.transform_calculate(nearness=f"datum.slot ? 9 : {nearness}")
    chart = chart.transform_window(rank="dense_rank()", sort=[alt.SortField("nearness"), alt.SortField("cell")])
    chart = chart.transform_calculate(face="datum.slot || datum.rank")
    look: dict[str, Any] = {"fill": alt.ExprRef("datum.shade"), "stroke": "rgba(0, 0, 0, 0.3)", "strokeWidth": 0.5}
    chart = chart.mark_line(interpolate="linear-closed", tooltip=False, description=word("surface"), **look)
    return chart.encode(**channels(detail="face:N", order="corner:Q"))


def _on_white(color: Any) -> str:
    """A face must hide those behind it."""
    return "#" + bytes(round(255 + (int(part) - 255) * int(color[3]) / 255) for part in color[:3]).hex()


def _path(view: _View, path: Any, limits: Limits) -> list[Any]:
    if path is None:
        return []
    if not isinstance(start := start_value(path), tuple | list | np.ndarray) or len(start) != 3:
        raise UsageError("`path` is not three arrays", "give (x, y, z)")
    points = {axis: real_numbers("path", path[index]) for index, axis in enumerate("xyz")}
    require_broadcast(**points)
    line = view.project(stacked([_in_box(points, limits)], listed=[points]))
    looks = ((constant_color("white"), 4), (constant_color("red"), 2))  # the rim shows on any colour map
    return [line.mark_line(order=False, tooltip=False, color=color, strokeWidth=width) for color, width in looks]


def _floor(view: _View) -> Any:
    """The bottom of the box, and its upright axis."""
    square = {"x": np.array([-1, 1, 1, -1, -1]), "y": np.array([-1, -1, 1, 1, -1]), "line": 0}
    upright = {"z": np.array([-1, 1]) * _BOX["z"], "side": 1, "line": 1}
    lines = view.project_guides([square, upright])
    return lines.mark_line(order=False, tooltip=False, color=paint("muted"), strokeWidth=1).encode(detail="line:N")


def _labels(view: _View, limits: Limits, titles: Mapping[str, Any]) -> Any:
    """The two ends of each axis, and its title between them. The floor's lie below it, and the height's to its left."""
    outside: dict[str, dict[str, Any]] = {"x": {"near_y": 1.15}, "y": {"near_x": 1.15}, "z": {"side": 1}}

    def layers(axes: str, **look: Any) -> Any:
        parts = [
            outside[axis] | {axis: place * _BOX[axis] * (0.92 if axis != "z" else 1), "text": text}
            for axis in axes
            for place, text in (
                (-1, texts(limits[axis][0], ".3g")),
                (0, "" if titles[axis] is None else titles[axis]),
                (1, texts(limits[axis][1], ".3g")),
            )
        ]
        return haloed(view.project_guides(parts).encode(text="text:N"), paint("muted"), **look)

    return [*layers("xy", dy=7), *layers("z", align="right", dx=-5, dy=-4)]
