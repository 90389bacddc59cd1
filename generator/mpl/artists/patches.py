"""Bars and other patches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patches

from ...engine import call, is_live
from .. import shapes
from ..scene import Mark
from ..stand_ins import rank
from .reader import ArtistReader


def bars_mark(reader: ArtistReader, bars: Sequence[Any]) -> Mark:
    measures = np.array([[bar.get_x(), bar.get_y(), bar.get_width(), bar.get_height()] for bar in bars], object)
    if measures.size and not all(isinstance(cell, int | float | np.number) for cell in measures.flat):
        measures = np.array([bar.get_bbox().bounds for bar in bars])  # dates, or names of categories
    x, y, width, height = map(reader.same, measures.astype(float).T)
    columns = {"x": x, "y": y, "x2": x + width, "y2": y + height}
    if not any(map(is_live, columns.values())):
        columns["x"] = np.broadcast_to(x, len(bars))
    columns["width"] = reader.same([bar.get_linewidth() for bar in bars])
    fill, stroke = reader.color([b.get_facecolor() for b in bars]), reader.color([b.get_edgecolor() for b in bars])
    spaces, sticky = reader.spaces(bars[0].get_data_transform()), reader.sticky(bars[0])
    return Mark("rect", columns, fill, stroke, reader.patch_style(bars[0]), spaces, sticky=sticky)


def patch_mark(reader: ArtistReader, patch: Any) -> Mark:
    kind, read = type(patch), reader.read
    is_closed, transform = True, patch.get_data_transform()
    if kind is patches.Rectangle and patch.rotation_point == "xy":
        x, y = shapes.rectangle(*map(read, (*patch.xy, patch.get_width(), patch.get_height(), patch.angle)))
    elif kind is patches.Circle:  # which keeps twice its radius
        diameter = 2 * read(patch.width / 2)
        x, y = shapes.ellipse(read(patch.center[0]), read(patch.center[1]), diameter, diameter, 0)
    elif kind is patches.Ellipse:
        x, y = shapes.ellipse(*map(read, (*patch.center, patch.width, patch.height, patch.angle)))
    elif kind is patches.Wedge:
        outer = read(patch.r)
        inner = 0.0 if patch.width is None else outer - read(patch.width)
        x, y = map(read, patch.center)
        x, y = shapes.sector(x, y, outer, inner, read(patch.theta1), read(patch.theta2))
    elif kind is patches.FancyArrow:
        x, y = reader.points(patch.get_xy()[:7] if patch._shape == "full" else patch.get_xy()).values()
    elif kind is patches.Polygon:
        points, is_closed = patch.get_xy(), patch.get_closed()
        has_repeat = is_closed and len(points) > 1 and np.array_equal(points[0], points[-1])
        x, y = reader.points(points[:-1] if has_repeat else points).values()
    else:
        stretches = shapes.pieces(patch.get_path().transformed(patch.get_patch_transform()))
        (x, y), is_closed = shapes.with_gaps(stretches).T, False
    data = reader.axes.transData
    if transform is not data and transform.contains_branch(data) and not (is_live(x) or is_live(y)):
        (x, y), transform = (transform - data).transform(np.column_stack([x, y])).T, data
    if is_closed:
        x, y = (call(np.concatenate, [each, each[:1]]) if rank(each) else each for each in (x, y))
    style = reader.patch_style(patch)
    columns = {"x": x, "y": y, "width": read(patch.get_linewidth())}
    fill, stroke = reader.color(patch.get_facecolor()), reader.color(patch.get_edgecolor())
    return Mark("polygon", columns, fill, stroke, style, reader.spaces(transform), sticky=reader.sticky(patch))
