"""Colour maps: from numbers to colours, with a bar that says which is which."""

from functools import cache
from typing import Any

import altair as alt
import numpy as np

from ..engine import call, finite_extent, is_live, is_plain_run, start_value
from ..errors import UsageError, did_you_mean
from ..figures.bridge import with_references
from ..palette import PALETTE
from .keywords import require_fixed
from .series import paint, real_numbers

STROKES = ["blue", "purple", "red", "orange"]  # for lines, which must show at both ends, on a light page or a dark one
_DIVERGING = ["blue", "transparent", "red"]  # its middle is the page's own colour

# matplotlib's names, where Vega has no scheme of that name.
_BLENDS = {
    "gray": ["#000000", "#ffffff"],
    "grey": ["#000000", "#ffffff"],
    "binary": ["#ffffff", "#000000"],
    "bwr": ["#0000ff", "#ffffff", "#ff0000"],
    "hot": ["#0b0000", "#5e0000", "#b20000", "#ff0800", "#ff5c00", "#ffb000", "#ffff05", "#ffff83", "#ffffff"],
    "jet": ["#000080", "#0000ff", "#0080ff", "#16ffe1", "#7dff7a", "#e4ff13", "#ff9400", "#ff1e00", "#800000"],
    "coolwarm": _DIVERGING,
    "diverging": _DIVERGING,
}
_SCHEMES = {
    "rdbu": "redblue",
    "rdgy": "redgrey",
    "rdylbu": "redyellowblue",
    "rdylgn": "redyellowgreen",
    "brbg": "brownbluegreen",
    "piyg": "pinkyellowgreen",
    "prgn": "purplegreen",
    "puor": "purpleorange",
    "ylgnbu": "yellowgreenblue",
    "ylorrd": "yelloworangered",
    "hsv": "sinebow",
}


def color_range(cmap: Any, center: Any = None) -> Any:
    """The range of a Vega scale, from the name of a colour map or of a palette colour, or from colours to blend."""
    require_fixed(cmap=cmap)
    if cmap is None:
        cmap = "viridis" if center is None else "diverging"
    if callable(cmap):  # one of matplotlib's
        cmap = [f"#{bytes(color).hex()}" for color in cmap(np.linspace(0, 1, 64), bytes=True)]
    if not isinstance(cmap, str):
        if not isinstance(cmap, list | tuple) or len(cmap) < 2:
            raise UsageError(f"`cmap` cannot be {cmap!r}", 'give a name such as "viridis", or a list of colours')
        return list(map(constant_color, cmap))
    name, step = cmap.lower().removesuffix("_r"), -1 if cmap.endswith("_r") else 1
    if name in _BLENDS or name in PALETTE:
        return color_range(_BLENDS.get(name, ["transparent", name])[::step])
    if name not in _SCHEMES and name not in _schemes():
        known = [*_BLENDS, *_SCHEMES, *PALETTE, *_schemes()]
        fix = did_you_mean(name, known, 'use "viridis", "gray", "diverging" or a list of colours')
        raise UsageError(f"there is no colour map `{cmap}`", fix)
    return {"scheme": _SCHEMES.get(name, name), "extent": [0, 1][::step]}


@cache
def _schemes() -> set[str]:
    kinds = (alt.SequentialSingleHue, alt.SequentialMultiHue, alt.Diverging, alt.Cyclical)
    return {name for kind in kinds for name in kind.resolve_references()["enum"] if "-" not in name}


def constant_color(color: Any) -> str:
    """A colour that is the same on a light page and a dark one, as a picture's are. The palette's are in between."""
    require_fixed(colors=color)
    painted = str(paint(color))
    if color in PALETTE:
        light, dark = (np.array(list(bytes.fromhex(each[1:]))) for each in PALETTE[color])
        return "rgb({}, {}, {})".format(*(2 * light + dark) // 3)
    return {"black": "rgb(0, 0, 0)", "white": "rgb(255, 255, 255)"}.get(color, painted)


def color_limits(values: Any, vmin: Any, vmax: Any, center: Any = None) -> tuple[Any, Any]:
    """The values at the ends of a colour map. Those left open follow the finite values, but never meet."""
    for name, given in {"vmin": vmin, "vmax": vmax, "center": center}.items():
        if given is not None and np.ndim(start_value(real_numbers(name, given))):
            raise UsageError(f"`{name}` is an array", "give one number")
    if center is not None and (vmin is None) != (vmax is None):
        return (2 * center - vmax, vmax) if vmin is None else (vmin, 2 * center - vmin)
    if vmin is None or vmax is None:
        least, most = finite_range(values)
        if center is not None:
            reach = np.maximum(most - center, center - least)
            reach = np.where(reach > 0, reach, 1.0)
            return center - reach, center + reach
        low = np.where(least < vmax, least, vmax - 1) if vmax is not None else least if vmin is None else vmin
        return low, np.where(most > low, most, low + 1) if vmax is None else vmax
    if not is_plain_run() and not start_value(vmin) < start_value(vmax):
        raise UsageError("`vmin` is not below `vmax`", 'swap them; to turn a colour map round, end its name in "_r"')
    if center is not None and not any(map(is_live, (vmin, vmax, center))) and not np.isclose(vmin + vmax, 2 * center):
        raise UsageError("`center` is not half way from `vmin` to `vmax`", "give only two of the three")
    return vmin, vmax


def finite_range(values: Any) -> tuple[Any, Any]:
    """Zero to zero if no value is finite."""
    ends = call(finite_extent, values)
    return ends[0], ends[1]


def shaded(field: str, colors: Any, low: Any, high: Any, title: Any, *, colorbar: bool) -> dict[str, Any]:
    """An encoding for `fill` or `stroke`. Its mark needs the style `SHADED`."""
    ends = [end if is_live(end) else float(end) for end in (low, high)]
    blend = (
        {"range": colors}
        if isinstance(colors, list)
        else {"scheme": {"name": colors["scheme"], "extent": colors["extent"]}}
    )
    scale = {"domain": ends, "interpolate": "rgb", "clamp": True, **blend}
    legend = {"type": "gradient", "title": title or None, "titleOrient": "left", "gradientLength": 170}
    encoding = {"field": field, "type": "quantitative", "scale": scale, "legend": legend if colorbar else None}
    return dict(with_references(encoding))
