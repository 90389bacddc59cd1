"""Colours as the page takes them. Those that matplotlib chose become the theme's."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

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


def is_theme_color(color: Color) -> bool:
    return not any(map(np.ndim, color[:3])) and themed(*color[:3]) in LIGHT.values()


def css(color: Color, is_themed: bool = True, alpha: float | None = None) -> Any:
    """A string, or an array of them, without the colour's own alpha. A themed one changes on a dark page."""
    parts = color[:3]
    ending = f"{round(255 * alpha):02x}" if alpha else "" if is_themed else "ff"  # no colour of the theme has one
    if is_themed and not holds_live(parts):
        texts = np.vectorize(themed, otypes=[str])(*parts)
        return texts + ending if texts.ndim else str(texts) + ending
    is_few = is_themed and not any(map(rank, parts)) and (count_cases(parts) or _FEW + 1) <= _FEW
    texts = call(themed, *parts) if is_few else _hex(*parts)
    return texts + ending if ending else texts


def guide_color(color: Any) -> str | None:
    """Of a title or an axis, which stands on the page's own paper. None for black or white, so that it is the ink."""
    parts = to_rgba(color, 1)
    return None if not any(parts[:3]) or is_pale(parts) else themed(*parts[:3])


def themed(red: float, green: float, blue: float) -> str:
    text = "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in (red, green, blue))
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
