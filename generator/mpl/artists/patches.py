"""Bars and other patches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patches

from ...engine import call, is_live
from .. import shapes
from ..scene import Mark, require
from ..stand_ins import rank
from .reader import ArtistReader

_PLAIN_BOXES = (patches.BoxStyle.Round, patches.BoxStyle.Square)


def _bounds(box: Any) -> list[Any]:
    return [box.get_x(), box.get_y(), box.get_width(), box.get_height()]


def bars_mark(reader: ArtistReader, bars: Sequence[Any]) -> Mark:
    measures = np.array(list(map(_bounds, bars)), object)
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
    is_closed = True
    if patch in reader.sheet.outlines:
        (x, y), is_closed = reader.sheet.outlines[patch], False
    elif isinstance(patch, patches.Rectangle):
        left, bottom, width, height, angle = map(read, (*_bounds(patch), patch.angle))
        pivots = {"xy": (left, bottom), "center": (left + width / 2, bottom + height / 2)}
        pivot = pivots[patch.rotation_point] if isinstance(patch.rotation_point, str) else patch.rotation_point
        x, y = shapes.rectangle(left, bottom, width, height, angle, pivot)
    elif kind is patches.Arc:
        measures = (*patch.center, patch.width, patch.height, patch.angle, patch.theta1, patch.theta2)
        (x, y), is_closed = shapes.arc(*map(read, measures)), False
    elif kind is patches.RegularPolygon:
        angles = read(patch.orientation) + np.pi / 2 + np.linspace(0, 2 * np.pi, patch.numvertices, endpoint=False)
        x, y = (
            read(middle) + read(patch.radius) * part(angles)
            for middle, part in zip(patch.xy, (np.cos, np.sin), strict=True)
        )
    elif (
        kind is patches.FancyBboxPatch
        and type(patch.get_boxstyle()) in _PLAIN_BOXES
        and patch.get_mutation_aspect() == 1
    ):
        x, y = shapes.padded_box(patch.get_boxstyle(), patch.get_mutation_scale(), *map(read, _bounds(patch)))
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
        is_box = kind is patches.FancyBboxPatch
        require(
            not (is_box and reader.sheet.stand_ins.are_in(np.array(_bounds(patch), float))), "it has such a `boxstyle`"
        )
        stretches = shapes.pieces(patch.get_path().transformed(patch.get_patch_transform()))
        (x, y), is_closed = shapes.with_gaps(stretches).T, False
    x, y, spaces = reader.moved(x, y, patch.get_data_transform())
    if is_closed:
        x, y = (call(np.concatenate, [each, each[:1]]) if rank(each) else each for each in (x, y))
    style = reader.patch_style(patch)
    columns = {"x": x, "y": y, "width": read(patch.get_linewidth())}
    fill, stroke = reader.color(patch.get_facecolor()), reader.color(patch.get_edgecolor())
    return Mark("polygon", columns, fill, stroke, style, spaces, sticky=reader.sticky(patch))
