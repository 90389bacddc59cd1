"""Whether a panel may take the page's paper and ink, which change places on a dark page."""

from typing import Any

import numpy as np
from matplotlib.path import Path

from ..engine import in_branch
from .colors import is_pale, is_theme_color, luminance
from .scene import Mark, Subplot, is_clear
from .stand_ins import example_of

_LIGHT, _DARK, _OPAQUE = 0.55, 0.3, 0.45
_MOST_TRIED = 40


def keeps_colors(panel: Subplot) -> bool:
    """Its marks lie on the author's colours: a background, an image, filled contours, or a pale shape with a label."""
    if any(mark.kind == "image" or (mark.kind == "polygon" and mark.is_backdrop) for mark in panel.marks):
        return True
    if not (is_clear(panel.background) or is_pale(panel.background)):
        return True
    texts = [mark for mark in panel.marks if mark.kind == "text" and mark.spaces == ("data", "data")]
    places = [place for mark in texts[:_MOST_TRIED] if (place := _place_if_dark(mark))]
    shapes = [mark for mark in panel.marks if mark.kind != "text" and mark.spaces == ("data", "data")]
    return bool(places) and any(_covers(mark, np.array(places)) for mark in shapes[:_MOST_TRIED])


def _place_if_dark(text: Mark) -> tuple[float, ...] | None:
    with in_branch(text.branch):
        place = tuple(example_of(text.columns[name]) for name in "xy")
        return place if not text.is_boxed and not any(map(np.ndim, place)) and luminance(text.fill) < _DARK else None


def _covers(shape: Mark, places: Any) -> bool:
    if is_clear(shape.fill) or shape.fill[0] is None or "xOffset" in shape.style:
        return False
    with in_branch(shape.branch):
        fill = example_of(shape.fill)
        if np.mean(fill[3]) < _OPAQUE or not luminance(fill) > _LIGHT or is_theme_color(fill):
            return False
        ends = [shape.columns.get(name, shape.columns[name[0]]) for name in ("x", "y", "x2", "y2")]
        x, y, x2, y2 = np.broadcast_arrays(*(np.ravel(example_of(end)) for end in ends))
    across, up = places[:, :1], places[:, 1:]
    if shape.kind in ("rect", "symbol"):
        return bool(np.any(((across - x) * (across - x2) <= 0) & ((up - y) * (up - y2) <= 0)))
    outline = np.column_stack([np.append(x, x2[::-1]), np.append(y, y2[::-1])] if shape.kind == "area" else [x, y])
    return len(outline) > 2 and bool(Path(outline).contains_points(places).any())
