"""Geometry: matplotlib's paths as points, and the outlines of shapes whose measures may be live."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import ConnectionStyle
from matplotlib.path import Path

from ..engine import call
from .scene import Unfollowable, require

_TURN = np.linspace(0, 2 * np.pi, 72, endpoint=False)
_LEAST_GAP = 2  # points, which every arrow leaves at its ends unless told otherwise
_ALONG_A_CURVE = np.linspace(0, 1, 10)[1:]


def pieces(path: Path) -> list[np.ndarray[Any, Any]]:
    """The points of each unbroken stretch. Curves are sampled."""
    vertices = np.asarray(path.vertices, float)
    if path.codes is None:
        return [vertices] if len(vertices) else []
    codes = np.asarray(path.codes)
    starts = np.flatnonzero(codes == Path.MOVETO)[1:]
    found = []
    for points, kinds in zip(np.split(vertices, starts), np.split(codes, starts), strict=True):
        if np.isin(kinds, (Path.CURVE3, Path.CURVE4)).any():
            curves = Path(points, kinds).iter_bezier(simplify=False)
            points = np.concatenate([curve(_ALONG_A_CURVE if curve.degree > 1 else [1.0]) for curve, _ in curves])
        elif len(kinds) and kinds[-1] == Path.CLOSEPOLY:
            points = np.concatenate([points[:-1], points[:1]])
        found += [points] if len(points) else []
    return found


def with_gaps(stretches: Sequence[np.ndarray[Any, Any]], width: int = 2) -> np.ndarray[Any, Any]:
    """One array of points, with a row of NaN between stretches."""
    gap = np.full((1, width), np.nan)
    return np.concatenate([gap, *(part for points in stretches for part in (points, gap))])[1:-1]


def svg_path(path: Path) -> str:
    """A marker as Vega takes one: from -1 to 1, with y downwards."""
    return "".join(
        "M"
        + "L".join(f"{2 * x:.3g},{0 - 2 * y:.3g}" for x, y in np.round(points, 3))
        + ("Z" if len(points) > 2 and np.array_equal(points[0], points[-1]) else "")
        for points in pieces(path)
    )


def turned(across: Any, up: Any, cos: Any, sin: Any, x: Any, y: Any) -> tuple[Any, Any]:
    """Points turned about the origin, which is then moved to `x`, `y`."""
    return x + across * cos - up * sin, y + across * sin + up * cos


def ellipse(x: Any, y: Any, width: Any, height: Any, degrees: Any) -> tuple[Any, Any]:
    angle = np.radians(degrees)
    return turned(width / 2 * np.cos(_TURN), height / 2 * np.sin(_TURN), np.cos(angle), np.sin(angle), x, y)


def rectangle(x: Any, y: Any, width: Any, height: Any, degrees: Any, pivot: Sequence[Any]) -> tuple[Any, Any]:
    angle = np.radians(degrees)
    across, up = x - pivot[0] + width * np.array([0.0, 1, 1, 0]), y - pivot[1] + height * np.array([0.0, 0, 1, 1])
    return turned(across, up, np.cos(angle), np.sin(angle), *pivot)


def sector(x: Any, y: Any, outer: Any, inner: Any, first: Any, last: Any) -> tuple[Any, Any]:
    """Between two radii, and anticlockwise from one angle to another, in degrees."""
    sweep = (last - first) % 360
    sweep = np.where((sweep == 0) & (last != first), 360.0, sweep)
    share = np.linspace(0, 1, 49)
    angles = np.radians(first + sweep * np.concatenate([share, share[::-1]]))
    radii = np.where(np.arange(98) < 49, outer, inner)
    return x + radii * np.cos(angles), y + radii * np.sin(angles)


def block_arrow(
    x: Any, y: Any, dx: Any, dy: Any, width: Any, head_width: Any, head_length: Any, overhang: Any, includes_head: bool
) -> tuple[Any, Any]:
    """The corners of the polygon that `Axes.arrow` draws, from its tip round to the corner before the tip."""
    distance = np.hypot(dx, dy)
    tip = distance if includes_head else distance + head_length
    barb, neck = tip - head_length, tip - head_length * (1 - overhang)
    along = call(np.array, [tip, barb, neck, 0.0, 0.0, neck, barb])
    aside = call(np.array, [0.0, -head_width, -width, -width, width, width, head_width]) / 2
    length = np.where(distance > 0, distance, 1.0)
    return turned(along, aside, dx / length, np.where(distance > 0, dy / length, 1.0), x, y)


def connection(style: Any, tail: Sequence[Any], tip: Sequence[Any], gaps: Sequence[float]) -> list[list[Any]]:
    """The corners of an arrow's shaft, which stops short of its ends by the gaps."""
    across, up = tip[0] - tail[0], tip[1] - tail[1]
    if type(style) is ConnectionStyle.Arc3:
        bend = [tail[0] + across / 2 + style.rad * up, tail[1] + up / 2 - style.rad * across] if style.rad else None
    elif type(style) in (ConnectionStyle.Angle, ConnectionStyle.Angle3):
        first, last = np.radians([style.angleA, style.angleB])
        require(abs(np.sin(last - first)) > 1e-9, "the two parts of its arrow are parallel")
        reach = (across * np.sin(last) - up * np.cos(last)) / np.sin(last - first)
        bend = [tail[0] + reach * np.cos(first), tail[1] + reach * np.sin(first)]
    else:
        raise Unfollowable("its arrow has such a `connectionstyle`")
    tail, tip = _towards(tail, bend or tip, gaps[0]), _towards(tip, bend or tail, gaps[1])
    if bend is None or type(style) is ConnectionStyle.Angle:
        return [tail, *([bend] if bend else []), tip]
    shares = [0.0, *np.linspace(0.15, 0.85, 9).tolist(), 1.0]  # the last stretches are long enough for a head
    return [[(1 - t) ** 2 * tail[i] + 2 * t * (1 - t) * bend[i] + t**2 * tip[i] for i in range(2)] for t in shares]


def _towards(start: Sequence[Any], end: Sequence[Any], distance: float) -> list[Any]:
    if distance <= _LEAST_GAP:
        return list(start)
    share = distance / np.maximum(np.hypot(end[0] - start[0], end[1] - start[1]), distance)
    return [own + share * (other - own) for own, other in zip(start, end, strict=True)]


def bracket(start: Sequence[Any], end: Sequence[Any], half_width: float, depth: float) -> tuple[Any, Any]:
    """Across the end of a line."""
    angle = np.arctan2(end[1] - start[1], end[0] - start[0])
    along, aside = depth * np.array([1.0, 0, 0, 1]), half_width * np.array([1.0, 1, -1, -1])
    return turned(along, aside, np.cos(angle), np.sin(angle), *end)


def staircase(edges: Any, tops: Any, base: Any) -> tuple[Any, Any]:
    """Up from the base, along the tops and down again. A base of None leaves out the two sides."""
    across, up = np.repeat(edges, 2), np.repeat(tops, 2)
    if base is None:
        return across[1:-1], up
    base = base + 0.0 * tops
    return across, call(np.concatenate, [base[:1], up, base[-1:]])


def arc(x: Any, y: Any, width: Any, height: Any, degrees: Any, first: Any, last: Any) -> tuple[Any, Any]:
    """Of an ellipse, between two directions from its centre."""
    cos, sin = (part[:49] for part in sector(0.0, 0.0, 1.0, 1.0, first, last))
    radii, angle = width * height / 2 / np.hypot(height * cos, width * sin), np.radians(degrees)
    return turned(radii * cos, radii * sin, np.cos(angle), np.sin(angle), x, y)


def padded_box(style: Any, scale: float, x: Any, y: Any, width: Any, height: Any) -> tuple[Any, Any]:
    """The corners of a square or a round box are the same at any size, so they are taken from a large one."""
    large = 1000 * scale
    across, up = pieces(style(0, 0, large, large, scale))[0].T
    is_right, is_top = across > large / 2, up > large / 2
    return x + (across - large * is_right) + width * is_right, y + (up - large * is_top) + height * is_top


def transformed(matrix: Sequence[Any], x: Any, y: Any) -> tuple[Any, Any]:
    """The matrix is as `Affine2D.to_values` gives it."""
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f
