"""What the readers of all kinds of artist share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import collections, patches
from matplotlib.lines import AxLine
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, CompositeAffine2D, CompositeGenericTransform

from .. import shapes
from ..scene import Mark, Space, Unfollowable
from ..sheet import Sheet
from ..stand_ins import example_of

PIXELS = 1.25  # to a point

_CAPS = {"projecting": "square", "round": "round"}
_CIRCLE = shapes.svg_path(MarkerStyle("o").get_path().transformed(MarkerStyle("o").get_transform()))

Spaces = tuple[Space, Space]


def marker_shape(path: Path) -> str:
    drawn = shapes.svg_path(path)
    return "circle" if drawn == _CIRCLE else drawn


def dashes(pattern: Any) -> dict[str, Any]:
    return {"strokeDash": [round(float(length) * PIXELS, 1) for length in pattern]} if pattern is not None else {}


def _affines(transform: Any) -> list[Any]:
    """Empty if it has a part of another kind."""
    if type(transform) is CompositeAffine2D:
        first, second = _affines(transform._a), _affines(transform._b)
        return first + second if first and second else []
    return [transform] if type(transform) is Affine2D else []


class ArtistReader:
    """Reads the artists that autoscaling looks at."""

    def __init__(self, sheet: Sheet, axes: Any) -> None:
        self.sheet, self.axes = sheet, axes
        self.read, self.color = sheet.stand_ins.read, sheet.stand_ins.read_color

    @cached_property
    def containers(self) -> dict[Any, int]:
        """By bar, a number for the call that made it."""
        return {bar: id(group) for group in self.axes.containers for bar in group if type(bar) is patches.Rectangle}

    def placed(self, mark: Mark, artist: Any, branch: Any) -> Mark:
        is_clipped = artist.get_clip_on() and (mark.kind != "text" or artist.get_clip_box() is not None)
        style = mark.style | ({"clip": True} if is_clipped else {})
        zorder = example_of(self.read(artist.get_zorder()))
        return replace(mark, style=style, zorder=zorder, branch=branch, is_backdrop=getattr(artist, "filled", False))

    def others(self, artist: Any) -> Iterator[Mark]:
        if type(artist) is AxLine:
            for point in filter(None, (artist.get_xy1(), artist.get_xy2())):
                yield Mark("symbol", {"x": self.read(point[0]), "y": self.read(point[1])})
        elif isinstance(artist, collections.Collection) and hasattr(artist, "XY"):  # a quiver
            yield Mark("symbol", self.points(artist.XY))

    def spaces(self, transform: Any) -> Spaces:
        axes = self.axes
        known: list[tuple[Any, Spaces]] = [
            (axes.transData, ("data", "data")),
            (axes.transAxes, ("axes", "axes")),
            (axes.get_xaxis_transform(), ("data", "axes")),
            (axes.get_yaxis_transform(), ("axes", "data")),
        ]
        parts = getattr(transform, "_x", transform), getattr(transform, "_y", transform)
        if all(part is axes.transData or part is axes.transAxes for part in parts):
            return "data" if parts[0] is axes.transData else "axes", "data" if parts[1] is axes.transData else "axes"
        found = next((spaces for other, spaces in known if transform is other), None)
        if found is None:
            raise Unfollowable("it has a transform of its own")
        return found

    def split(self, transform: Any) -> tuple[list[Any], Any]:
        """The author's own affine transforms, in order, and the one that follows them."""
        own = [self.axes.transData, self.axes.transAxes]
        if any(transform is each for each in own) or not isinstance(
            transform, CompositeGenericTransform | CompositeAffine2D
        ):
            return [], transform
        first, (more, last) = _affines(transform._a), self.split(transform._b)
        return ([*first, *more], last) if first and any(last is each for each in own) else ([], transform)

    def moved(self, x: Any, y: Any, transform: Any) -> tuple[Any, Any, Spaces]:
        """Points after the author's own transforms, and the spaces that they are then in."""
        affines, last = self.split(transform)
        for affine in affines:
            x, y = shapes.transformed(self.sheet.matrix_of(affine), x, y)
        return x, y, self.spaces(last)

    def points(self, points: Any) -> dict[str, Any]:
        points = np.asanyarray(points).reshape(-1, 2)
        return {"x": self.read(points[:, 0]), "y": self.read(points[:, 1])}

    def sticky(self, artist: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        x, y = (tuple(map(self.read, edges)) for edges in artist.sticky_edges)
        return x, y

    def same(self, values: Any) -> Any:
        """Values for each row, or one if they are all alike."""
        values = np.ravel(values)
        is_one = values.size and np.all(values == values[0]) and not self.sheet.stand_ins.is_vector(values)
        return self.read(values[0] if is_one else values)

    def line_style(self, line: Any) -> dict[str, Any]:
        pattern = line._unscaled_dash_pattern[1]
        if pattern is None:
            return {"strokeCap": _CAPS.get(line.get_solid_capstyle(), "butt")}
        return dashes(np.array(pattern) * self.dash_unit(line.get_linewidth()))

    def dash_unit(self, width: Any) -> float:
        return 1.5 if self.sheet.stand_ins.are_in(width) else float(width)

    def patch_style(self, patch: Any) -> dict[str, Any]:
        pattern = patch._unscaled_dash_pattern[1]
        return {} if pattern is None else dashes(np.array(pattern) * self.dash_unit(patch.get_linewidth()))
