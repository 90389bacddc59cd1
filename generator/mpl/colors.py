"""Colours as the page takes them. Those that matplotlib chose become the theme's."""

from typing import Any

import numpy as np

from ..engine import call, count_cases, holds_live
from ..palette import LIGHT
from .scene import Color
from .stand_ins import example_of, floats, rank

# Each of matplotlib's usual colours keeps its hue, since a text may speak of "the orange curve".
_THEMED = {"#1f77b4": "blue", "#ff7f0e": "orange", "#2ca02c": "green", "#d62728": "red", "#9467bd": "purple"}
_THEMED |= {"#7f7f7f": "grey", "#bcbd22": "gold", "#17becf": "teal", "#000000": "ink", "#ffffff": "paper"}
_DIGITS = np.array([f"{byte:02x}" for byte in range(256)])
_FEW = 200


def is_pale(color: Color) -> bool:
    """White, or a light grey."""
    return not holds_live(color) and bool(color[3] and min(color[:3]) > 0.85 and np.ptp(color[:3]) < 0.05)


def css(color: Color, is_themed: bool = True) -> Any:
    """A string, or an array of them. The alpha is left out. A themed colour changes on a dark page."""
    parts = color[:3]
    is_one = not any(map(rank, parts))
    if not is_themed:
        return _hex(*parts) + "ff"  # which the theme takes for none of its own
    if is_one and (not holds_live(parts) or (count_cases(parts) or _FEW + 1) <= _FEW):
        return call(themed, *parts)
    return _hex(*parts)


def themed(red: float, green: float, blue: float) -> str:
    text = str(_hex(red, green, blue))
    return LIGHT[_THEMED[text]] if text in _THEMED else text


def _hex(*parts: Any) -> Any:
    red, green, blue = (call(np.take, _DIGITS, np.rint(np.clip(part, 0, 1) * 255).astype(int)) for part in parts)
    return "#" + red + green + blue


def mapped(cmap: Any, values: Any, alpha: Any = None) -> Any:
    """What a colour map gives for live values: a tuple for one, and for several an array with a last axis of four."""
    table = np.vstack([cmap.get_under(), cmap(np.arange(cmap.N)), cmap.get_over(), cmap.get_bad()])
    is_whole, values = np.asarray(example_of(values)).dtype.kind in "biu", floats(values)
    places = values if is_whole else np.where(values == 1, cmap.N - 1, values * cmap.N)
    rows = np.where(np.isnan(places), cmap.N + 2, np.floor(np.clip(places, -1, cmap.N)) + 1).astype(int)
    parts = [call(np.take, column, rows) for column in table.T]
    parts[3] = parts[3] if alpha is None else alpha + 0 * parts[3]
    return call(np.stack, parts, -1) if rank(values) else tuple(parts)
