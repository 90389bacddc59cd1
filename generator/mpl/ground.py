"""Whether a panel may take the page's paper and ink, which change places on a dark page."""

from typing import Any

import numpy as np
from matplotlib.path import Path

from ..engine import current_branch, holds_live, specimen
from .colors import is_pale, is_theme_color
from .scene import BLACK, Color, Mark, Subplot, is_clear

_LIGHT, _DARK, _OPAQUE = 0.55, 0.3, 0.45
_MOST_TRIED = 40


def keeps_colors(panel: Subplot) -> bool:
    """Its marks lie on the author's colours: a background, an image, filled contours, or a pale shape with a label."""
    if any(mark.kind == "image" or (mark.kind == "polygon" and mark.is_backdrop) for mark in panel.marks):
        return True
    if not (is_clear(panel.background) or is_pale(panel.background)):
        return True
    marks = [mark for mark in panel.marks if mark.spaces == ("data", "data")]
    texts = [mark for mark in marks if mark.kind == "text"][:_MOST_TRIED]
    shapes = (
        list(filter(_is_pale_shape, [mark for mark in marks if mark.kind != "text"][:_MOST_TRIED])) if texts else []
    )
    places = [place for mark in texts if shapes and (place := _place_if_dark(mark))]
    return bool(places) and any(_covers(mark, np.array(places)) for mark in shapes)


def paper_under_images(panel: Subplot) -> list[Mark]:
    """The page paints images under a panel's background, so one that may show must be an image too."""
    images = [mark for mark in panel.marks if mark.kind == "image"]
    if not images or is_clear(panel.background) or holds_live(panel.background):
        return []
    edges = {"x": panel.x.low, "x2": panel.x.high, "y": panel.y.low, "y2": panel.y.high}
    own = _sample(images[0].columns[name] for name in edges)
    is_covered = np.allclose(np.sort(np.reshape(own, (2, 2))), np.sort(np.reshape(_sample(edges.values()), (2, 2))))
    pixels = specimen(images[0].columns["value"])
    if is_covered and specimen(images[0].fill[3]) == 1 and np.shape(pixels)[2:] != (4,) and np.isfinite(pixels).all():
        return []
    return [Mark("image", edges | {"value": np.array([[panel.background]])}, BLACK, branch=current_branch())]


def _sample(values: Any) -> Any:
    """At the start, or else at some state. Looking for one at which a mark's branch is taken would be slow."""
    return tuple(map(specimen, values))


def _place_if_dark(text: Mark) -> tuple[float, ...] | None:
    place = _sample(text.columns[name] for name in "xy")
    return (
        place if not text.is_boxed and not any(map(np.ndim, place)) and _luminance(_sample(text.fill)) < _DARK else None
    )


def _luminance(color: Color) -> float:
    """On white paper. Of several colours, their mean."""
    red, green, blue, alpha = map(np.mean, color)
    return float(1 - alpha * (1 - 0.2126 * red - 0.7152 * green - 0.0722 * blue))


def _is_pale_shape(shape: Mark) -> bool:
    if is_clear(shape.fill) or shape.fill[0] is None or "xOffset" in shape.style:
        return False
    fill = _sample(shape.fill)
    return bool(np.mean(fill[3]) > _OPAQUE and _luminance(fill) > _LIGHT and not is_theme_color(fill))


def _covers(shape: Mark, places: Any) -> bool:
    ends = _sample(shape.columns.get(name, shape.columns[name[0]]) for name in ("x", "y", "x2", "y2"))
    if len({np.size(end) for end in ends} - {1}) > 1:  # they are from different states
        return False
    x, y, x2, y2 = np.broadcast_arrays(*map(np.ravel, ends))
    across, up = places[:, :1], places[:, 1:]
    if shape.kind in ("rect", "symbol"):
        return bool(np.any(((across - x) * (across - x2) <= 0) & ((up - y) * (up - y2) <= 0)))
    outline = np.column_stack([np.append(x, x2[::-1]), np.append(y, y2[::-1])] if shape.kind == "area" else [x, y])
    return len(outline) > 2 and bool(Path(outline).contains_points(places).any())
