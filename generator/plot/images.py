"""An array as a picture."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..engine import active, call, is_live, is_plain_run, snapshot, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import of_raster, stacked
from ..figures.labels import readable
from ..figures.rasters import BLANK_PICTURE, SHADES, Raster, palette_of, png_uri
from ..figures.spec import CLIPPED, SHADED
from ..palette import LIGHT
from ..words import word
from .axes import Axes, channels, finish, plotted, position, without_grid
from .keywords import require_fixed, require_one_of
from .series import Colors, colors_for, numbers, real_numbers
from .shading import color_limits, color_range, constant_color, shaded

__all__ = ["image"]

_MOST_OVERSHOOT = 16  # floats above this were meant to run to 255


@plotted("cmap", "origin", "colorbar")
def image(
    z: Any,
    cmap: Any = None,
    *,
    vmin: Any = None,
    vmax: Any = None,
    center: Any = None,
    extent: Sequence[Any] | None = None,
    origin: Literal["upper", "lower"] = "upper",
    categories: Sequence[str] | Mapping[Any, str] | None = None,
    colors: Colors = None,
    colorbar: bool = True,
    z_title: Any = None,
    opacity: Any = 1,
    **axes: Unpack[Axes],
) -> Any:
    """A pixel for each `z[row, column]`, as matplotlib's `imshow` draws it. NaN is blank.

    Numbers are shaded by `cmap` from `vmin` to `vmax`, or to both sides of `center`. A third axis of three or four is
    RGB or RGBA. `categories` names the values 0, 1, 2 ..., or is a dict of names by value; strings name themselves.
    `extent` is (left, right, bottom, top), and `origin` says whether the first row is at the top or the bottom.
    """
    require_fixed(categories=categories)
    require_one_of("origin", origin, ("upper", "lower"))
    z = snapshot(numbers(z))
    start = np.asarray(start_value(z))
    if start.ndim < 2 or start.shape[2:] not in ((), (3,), (4,)) or not start.size:
        fix = "give rows by columns, with a last axis of 3 or 4 for RGB or RGBA"
        raise UsageError(f"an image cannot have the shape {start.shape}", fix)
    title = readable(z_title) if z_title and isinstance(z_title, str) else "value"  # a tooltip keeps its words
    if start.ndim == 3:
        raster, key = _rgb(real_numbers("z", z), vmin, vmax), None
    elif categories is not None or start.dtype.kind == "U" or (start.dtype.kind == "b" and cmap is None):
        raster = _categorical(z, _names(z, categories, colors), colors, title)
        key = _legend(raster, z_title) if colorbar and (categories is not None or start.dtype.kind == "U") else None
    elif colors is not None:
        raise UsageError("`colors` is for an image of `categories`", "give `cmap` to shade numbers")
    else:
        z = real_numbers("z", z)
        raster = Raster(z, *color_limits(z, vmin, vmax, center), color_range(cmap, center), title=title)
        key = shaded("x", raster.colors, raster.low, raster.high, z_title, colorbar=True) if colorbar else None
    framed: Any = {"aspect": "equal", "axes": extent is not None or bool(axes.keys() & {"x_title", "y_title"}), **axes}
    return finish(_drawn(raster, _edges(z, extent, origin), origin, key, opacity, framed), framed)


def _rgb(z: Any, vmin: Any, vmax: Any) -> Raster:
    start = start_value(z)
    is_whole = start.dtype.kind in "iu"
    if vmax is None and not is_whole and not is_plain_run() and np.any(start > _MOST_OVERSHOOT):
        raise UsageError("RGB values that are floats run from 0 to 1", "divide them by 255, or give `vmax=255`")
    return Raster(z, 0 if vmin is None else vmin, (255 if is_whole else 1) if vmax is None else vmax)


def _names(z: Any, categories: Any, colors: Colors) -> dict[Any, str]:
    """By the value that each stands for."""
    start = np.asarray(start_value(z))
    if isinstance(categories, str) or not (categories is None or np.iterable(categories)):
        raise UsageError(f"`categories` cannot be {categories!r}", "give a list of names, or a dict of names by value")
    if isinstance(categories, Mapping):
        return {value: str(name) for value, name in categories.items()}
    if start.dtype.kind != "U":
        return dict(enumerate(map(str, (False, True) if categories is None else categories)))
    names = list(colors) if categories is None and isinstance(colors, Mapping) else categories
    if names is None and is_live(z):
        raise UsageError("an image of live strings needs its categories", "list them, in `categories=[...]`")
    return {name: name for name in (np.unique(start).tolist() if names is None else names)}


def _categorical(z: Any, names: dict[Any, str], colors: Colors, title: str) -> Raster:
    if not 0 < len(names) <= SHADES:
        raise UsageError(f"an image cannot have {len(names)} categories", f"give it from 1 to {SHADES}")
    labels = tuple(map(readable, names.values()))
    if labels == ("False", "True") and isinstance(colors, str | None):
        colors = ["transparent", colors or "blue"]
    by_color = {color: name for name, color in LIGHT.items()}
    painted = [constant_color(by_color.get(color.lower(), color)) for color in colors_for(labels, colors)]
    codes: Any = np.nan
    for code, value in enumerate(names):
        codes = np.where(z == value, code, codes)
    if not is_plain_run():
        start = np.asarray(start_value(z))
        for value in start[np.isnan(start_value(codes)) & (start == start)][:1].tolist():
            raise UsageError(f"the image has the value {value!r}, which has no category", "name it in `categories`")
    # A range of one colour would be no range to Vega.
    return Raster(codes, 0, len(names), painted * (1 + (len(names) == 1)), len(names), title, labels)


def _legend(raster: Raster, title: Any) -> dict[str, Any]:
    scale = {"domain": list(raster.categories), "range": raster.colors}
    legend = {"title": title, "symbolType": "square", "symbolStrokeColor": LIGHT["muted"], "symbolStrokeWidth": 0.5}
    return {"field": "x", "type": "nominal", "scale": scale, "legend": with_references(legend | {"symbolOpacity": 1})}


def _edges(z: Any, extent: Sequence[Any] | None, origin: str) -> dict[str, Any]:
    if extent is None:
        rows, columns = call(len, z), call(len, z[0])
        return {"x": -0.5, "x2": columns - 0.5, "y": -0.5, "y2": rows - 0.5}
    start = np.asarray(start_value(numbers(extent)))
    is_four = start.shape == (4,) and start.dtype.kind in "iuf" and np.isfinite(start).all()
    if not is_four or start[0] == start[1] or start[2] == start[3]:
        raise UsageError("`extent` is not the four edges of a rectangle", "give (left, right, bottom, top)")
    left, right, bottom, top = (extent[index] for index in range(4))
    first, last = (top, bottom) if origin == "upper" else (bottom, top)
    return {"x": left, "x2": right, "y": first, "y2": last}


def _drawn(raster: Raster, edges: dict[str, Any], origin: str, key: Any, opacity: Any, axes: Axes) -> Any:
    rises = {axis: bool(start_value(edges[axis] < edges[f"{axis}2"])) for axis in "xy"}
    reverse = {"x": not rises["x"], "y": rises["y"] == (origin == "upper")}
    encoding: dict[str, Any] = {"x2": "x2", "y2": "y2"} | ({"fill": key} if key else {})
    for axis in ("x", "y"):
        ends: Any = dict(axes).get(f"{axis}_domain")
        is_directed = isinstance(ends, tuple | list) and all(end is not None for end in ends)
        is_directed = is_directed and bool(start_value(ends[0] > ends[1]))
        direction = {"reverse": True} if reverse[axis] and not is_directed else {}
        encoding[axis] = without_grid(position(axis, axis, axes, zero=False, nice=False, **direction))
    if active():
        data, url = of_raster(raster, edges), BLANK_PICTURE
    else:
        data = stacked([edges])
        url = png_uri(**raster.columns, palette=palette_of(raster), mirrored=(False, origin == "lower"))
    look: dict[str, Any] = {"aspect": False, "smooth": False, "tooltip": False, "opacity": with_references(opacity)}
    look["description"] = word("image")
    return alt.Chart(data).mark_image(url=url, style=[SHADED, CLIPPED], **look).encode(**channels(**encoding))
