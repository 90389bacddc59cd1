"""Numbers and vectors over a plane."""

from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..engine import call, direct, is_plain_run, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import stacked
from ..figures.spec import CLIPPED, SHADED
from ..words import word
from . import geometry, isolines
from .axes import Axes, channels, finish, plane, plotted
from .keywords import require_fixed, require_one_of
from .series import paint, real_numbers
from .shading import STROKES, color_limits, color_range, finite_range, shaded
from .shapes import arrowheads, arrows, require_broadcast, unseen_frame

__all__ = ["contour", "contourf", "quiver"]

_MOST_LEVELS = 200
_PIVOTS = {"tail": 0, "middle": 0.5, "mid": 0.5, "tip": 1}


@plotted("filled", "cmap", "colorbar")
def contour(
    *arrays: Any,
    levels: Any = 7,
    filled: bool = False,
    cmap: Any = None,
    colors: Any = None,
    vmin: Any = None,
    vmax: Any = None,
    center: Any = None,
    colorbar: bool = True,
    z_title: Any = None,
    opacity: Any = 1,
    thickness: Any = 1.25,
    **axes: Unpack[Axes],
) -> Any:
    """`contour([x, y,] z, [levels])`: lines on which `z[row, column]` is level, or with `filled` the bands between.

    `levels` is a list of rising values, or about how many round ones to choose. Lines are shaded by `cmap`, unless
    `colors` gives one colour for all.
    """
    if len(arrays) in (2, 4):
        *given, levels = arrays
        arrays = tuple(given)
    x, y, z = grid("contour([x, y,] z, [levels])", arrays)
    levels = _levels(z, levels)
    if filled and np.size(start_value(levels)) < 2:
        raise UsageError("filled contours need two levels or more", "give both ends of each band")
    path = call(isolines.contour_bands if filled else isolines.contour_lines, x, y, z, levels)
    index = path[2]
    shown = (levels[:-1] + levels[1:]) / 2 if filled else levels
    low, high = color_limits(levels, vmin, vmax, center)
    if filled:
        shown = np.clip(np.where(np.isnan(shown), low, shown), low, high)
    data = stacked([{"x": path[0], "y": path[1], "level": call(np.take, shown, index), "index": index}], listed=[])
    look: dict[str, Any] = {"order": False, "opacity": with_references(opacity), "style": [SHADED, CLIPPED]}
    encoding = plane(axes, nice=False, grid=False) | {"detail": "index:N"}
    colors = colors[0] if isinstance(colors, list | tuple) and len(colors) == 1 else colors
    if isinstance(start_value(colors), str) and not filled:
        look["color"] = paint(colors)
    else:
        require_fixed(colors=colors)
        blend = color_range(cmap or colors or (None if filled else STROKES), center)
        encoding["fill" if filled else "stroke"] = shaded("level", blend, low, high, z_title, colorbar=colorbar)
    if filled:
        look |= {"filled": True, "strokeWidth": 0, "tooltip": False}
    else:
        look["strokeWidth"] = with_references(thickness)
        encoding["tooltip"] = [alt.Tooltip("level:Q", title=with_references(z_title) or "level")]
    lines = alt.Chart(data).mark_line(description=word("contours"), **look).encode(**channels(**encoding))
    frame = unseen_frame((np.min(x), np.max(x)), (np.min(y), np.max(y)), [{"level": levels}], axes)
    return finish(frame + lines, axes)


@direct
def contourf(*arrays: Any, **options: Any) -> Any:
    """`contour`, filled."""
    options["filled"] = True
    return contour(*arrays, **options)


def grid(usage: str, arrays: tuple[Any, ...]) -> tuple[Any, Any, Any]:
    """`z`, with an `x` for each column and a `y` for each row; or, if the grid may be bent, with both of its shape."""
    if len(arrays) not in (1, 3):
        raise UsageError(f"this plot cannot take {len(arrays)} arrays", f"write `plot.{usage}`")
    z = real_numbers("z", arrays[-1]) * 1.0
    if len(shape := np.shape(start_value(z))) != 2 or min(shape) < 2:
        raise UsageError(f"`z` has shape {shape}", "give it at least two rows and two columns")
    if len(arrays) == 1:
        return call(np.arange, call(len, z[0])), call(np.arange, call(len, z)), z
    x, y = real_numbers("x", arrays[0]), real_numbers("y", arrays[1])
    across, down = np.shape(start_value(x)), np.shape(start_value(y))
    if across in (shape[1:], (1, shape[1])) and down in (shape[:1], (shape[0], 1)):
        return np.ravel(x), np.ravel(y), z
    if not (len(across) == len(down) == 2 and require_broadcast(x=x, y=y, z=z) == shape):
        fix = "give `z[row, column]` for `x[column]` and `y[row]`, as `np.meshgrid` does; `z.T` swaps the two"
        raise UsageError(f"`z` has shape {shape}, but `x` has {across} and `y` has {down}", fix)
    return x, y, z


def _levels(z: Any, levels: Any) -> Any:
    start = np.asarray(start_value(real_numbers("levels", levels)))
    if start.ndim == 0 and start.dtype.kind in "iu" and (is_plain_run() or 0 < start <= _MOST_LEVELS):
        return call(isolines.round_levels, *finite_range(z), levels)
    if start.size > _MOST_LEVELS + 1:
        raise UsageError(
            f"{start.size:,} levels are over the limit of {_MOST_LEVELS}", "give fewer, or use `plot.image`"
        )
    if start.ndim != 1 or not start.size:
        fix = f"give a list of values, or how many to choose, from 1 to {_MOST_LEVELS}"
        raise UsageError(f"`levels` cannot be {start.tolist()!r}", fix)
    return np.sort(real_numbers("levels", levels) * 1.0)


@plotted("normalize", "pivot", "cmap", "colorbar")
def quiver(
    *arrays: Any,
    scale: Any = None,
    pivot: Literal["tail", "middle", "tip"] = "tail",
    normalize: bool = False,
    colors: str = "grey",
    cmap: Any = None,
    colorbar: bool = True,
    z_title: Any = None,
    thickness: float = 1,
    **axes: Unpack[Axes],
) -> Any:
    """`quiver([x, y,] u, v, [c])`: an arrow along `u`, `v` at each `x`, `y`, shaded by `c` if that is given.

    Each is its vector divided by `scale`, in the units of the axes. By default the longest just fits the grid, and with
    `normalize` they all do. `pivot` is the part of an arrow that stands on its point.
    """
    require_fixed(thickness=thickness)
    require_one_of("pivot", pivot, list(_PIVOTS))
    if not 2 <= len(arrays) <= 5:
        raise UsageError(f"this plot cannot take {len(arrays)} arrays", "write `plot.quiver([x, y,] u, v, [c])`")
    names = ("x", "y", "u", "v", "c")[0 if len(arrays) > 3 else 2 :]
    given = {name: real_numbers(name, array) * 1.0 for name, array in zip(names, arrays, strict=False)}
    given = _placed(given) | {name: array for name, array in given.items() if name not in ("x", "y")}
    require_broadcast(**given)
    x, y, u, v = (given[name] for name in "xyuv")
    if normalize:
        length = np.hypot(u / call(geometry.extent, x), v / call(geometry.extent, y))
        u, v = (each / np.where(length > 0, length, 1) for each in (u, v))
    scale = call(geometry.arrow_scale, x, y, u, v) if scale is None else real_numbers("scale", scale)
    u, v, behind = u / scale, v / scale, _PIVOTS[pivot]
    tails = {"x": x - behind * u, "y": y - behind * v} if behind else {"x": x, "y": y}
    ends = tails | {"x2": tails["x"] + u, "y2": tails["y"] + v}
    head = arrowheads(5 + 2 * thickness, thickness, 0.45) | {"description": word("field")}
    if "c" not in given:
        data = stacked([ends], listed=[given])
        return finish(arrows(data, {"color": {"value": paint(colors)}}, thickness, head, axes, CLIPPED), axes)
    color = shaded("c", color_range(cmap or STROKES), *finite_range(given["c"]), z_title, colorbar=colorbar)
    data = stacked([ends | {"c": given["c"], "head": given["c"]}], listed=[given])
    return finish(arrows(data, {"stroke": color}, thickness, head, axes, CLIPPED, SHADED), axes)


def _placed(given: dict[str, Any]) -> dict[str, Any]:
    """Where the arrows stand: at their indices if that is not said, and on a grid if `x` and `y` are its sides."""
    shape = require_broadcast(u=given["u"], v=given["v"])
    if "x" not in given:
        if len(shape) != 2:
            raise UsageError("these arrows have no places", "give `x` and `y`, or `u` and `v` with two dimensions")
        field = given["u"] + given["v"]
        return {"x": call(np.arange, call(len, field[0])), "y": call(np.arange, call(len, field))[:, None]}
    x, y = given["x"], given["y"]
    is_sides = len(shape) == 2 and np.ndim(start_value(x)) == np.ndim(start_value(y)) == 1
    return {"x": x, "y": y[:, None] if is_sides else y}
