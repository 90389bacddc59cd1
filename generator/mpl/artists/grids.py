"""Contours, images and meshes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine import call, show_each
from ...plot import isolines
from ..scene import CLEAR, Mark, Unfollowable, require
from ..stand_ins import example_of
from .collections import color_scale, outline_marks, painted
from .reader import ArtistReader, dashes

_MOST_CELLS = 5000


def contour_marks(reader: ArtistReader, contours: Any) -> Iterator[Mark]:
    for index, mark in enumerate(outline_marks(reader, contours)):
        yield replace(mark, compared={} if index else {"x": float(contours.zmin), "y": float(contours.zmax)})


def live_contour_marks(reader: ArtistReader, contours: Any) -> Iterator[Mark]:
    require(reader.axes.name != "polar", "its contours are on polar axes")
    grid = reader.sheet.grids[contours]
    x, y, z, levels = grid["x"], grid["y"], grid["z"], grid["levels"]
    path = call(isolines.contour_bands if contours.filled else isolines.contour_lines, x, y, z, levels)
    columns = {"x": path[0], "y": path[1], "path": path[2]}
    columns["width"] = 0.0 if contours.filled else reader.read(np.ravel(contours.get_linewidth())[0])
    alpha = 1.0 if contours.get_alpha() is None else reader.read(contours.get_alpha())
    scale, color, dashed = None, (None, None, None, alpha), None
    if contours.colors is None:
        scale = color_scale(reader, contours)
        if scale is None:
            raise Unfollowable("its colours have such a norm")
        shades = levels
        if contours.filled:
            shades = (
                np.sqrt(np.maximum(levels[:-1], 0) * levels[1:]) if scale.is_log else (levels[:-1] + levels[1:]) / 2
            )
        columns["value"] = call(np.take, np.clip(shades, scale.low, scale.high), path[2])  # an outer band is endless
    elif contours.monochrome:
        color = reader.color(contours.get_cmap()(0), contours.get_alpha())
        dashed = None if contours.filled or contours.linestyles else call(np.take, levels, path[2]) < 0
    else:
        table = contours.get_cmap()(np.arange(contours.get_cmap().N))
        color = *(call(np.take, table[:, i], path[2] % len(table)) for i in range(3)), alpha  # type: ignore[assignment]
    fill, stroke = (color, CLEAR) if contours.filled else (CLEAR, color)
    style = dashes(contours.get_linestyle()[-1][1]) if contours.linestyles else {}
    ends = {"x": (np.min(x), np.max(x)), "y": (np.min(y), np.max(y))}
    mark = Mark("polygon", columns, fill, stroke, style, scale=scale, sticky=(ends["x"], ends["y"]))
    known = np.isfinite(z)
    compared = {"x": np.min(np.where(known, z, np.inf)), "y": np.max(np.where(known, z, -np.inf))}
    corners = {axis: call(np.array, list(pair)) for axis, pair in ends.items()}
    yield Mark("polygon", corners, sticky=mark.sticky, compared=compared)
    if "format" in grid:
        yield _contour_labels(mark, path, levels, grid["format"])
    if dashed is None:
        yield replace(mark, compared={})
        return
    negative = dashes(np.array([3.7, 1.6]) * example_of(columns["width"]))
    for left_out, look in ((dashed, {}), (~dashed, negative)):
        yield replace(mark, columns=columns | {"x": np.where(left_out, np.nan, path[0])}, style=look, compared={})


def _contour_labels(lines: Mark, path: Any, levels: Any, form: str) -> Mark:
    """One for each level, a third of the way along its lines."""
    is_on = (path[2] == call(np.arange, call(len, levels))[:, None]) & np.isfinite(path[0])
    passed, count = np.cumsum(is_on, axis=1), np.sum(is_on, axis=1)
    chosen = np.sum(passed <= count[:, None] // 3, axis=1)  # past the end, for a level that has no line
    x, y = (call(np.take, np.append(each, np.nan), chosen) for each in (path[0], path[1]))
    columns = {"x": x, "y": y, "text": call(show_each, levels, form), "size": 11.0}
    return Mark("text", columns, (0.0, 0.0, 0.0, 1.0), style={"baseline": "middle", "align": "center"}, compared={})


def _raster(reader: ArtistReader, artist: Any, values: Any, edges: dict[str, Any]) -> Mark:
    """`x` and `y` are the outer corner of the first pixel, and `x2` and `y2` that of the last."""
    require(reader.spaces(artist.get_transform()) == ("data", "data"), "it has a transform of its own")
    require(reader.axes.get_xscale() == reader.axes.get_yscale() == "linear", "it is an image on a log axis")
    require(np.ndim(artist.get_alpha()) == 0, "its pixels have an alpha each")
    scale = color_scale(reader, artist) if values.ndim == 2 else None
    if values.ndim == 2 and not scale:
        require(not reader.sheet.stand_ins.are_in(values), "its colours have such a norm")
        values = artist.to_rgba(values)
    pixels = reader.read(values / 255 if values.dtype == np.uint8 and values.ndim == 3 else values)
    alpha = 1.0 if artist.get_alpha() is None else reader.read(artist.get_alpha())
    sticky = (edges["x"], edges["x2"]), (edges["y"], edges["y2"])
    return Mark("image", edges | {"value": pixels}, (None, None, None, alpha), scale=scale, sticky=sticky)


def image_mark(reader: ArtistReader, image: Any) -> Mark:
    left, right, bottom, top = map(reader.read, image.get_extent())
    first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
    return _raster(reader, image, image.get_array(), {"x": left, "x2": right, "y": first, "y2": last})


def mesh_mark(reader: ArtistReader, mesh: Any) -> Mark:
    corners = np.ma.getdata(mesh.get_coordinates())
    x, y, values = corners[0, :, 0], corners[:, 0, 1], mesh.get_array()
    require(np.all(corners[..., 0] == x) and np.all(y == corners[..., 1].T), "its cells are not upright rectangles")
    inside = int(mesh._shading != "gouraud")
    values = values if values.ndim > 1 else values.reshape(len(y) - inside, len(x) - inside)
    is_even = all(np.allclose(np.diff(ends), np.diff(ends).mean(), rtol=1e-4, atol=0) for ends in (x, y))
    is_plain = reader.axes.get_xscale() == reader.axes.get_yscale() == "linear" and not len(mesh.get_edgecolor())
    if is_even and is_plain:
        edges = {"x": x[0], "x2": x[-1], "y": y[0], "y2": y[-1]}
        return _raster(reader, mesh, values, reader.sheet.grids.get(mesh, edges))
    require(mesh not in reader.sheet.grids, "its cells differ in size, and follow a control")
    require(inside and values.ndim == 2 and values.size <= _MOST_CELLS, "it has too many cells of different sizes")
    edges = {"x": x[:-1], "x2": x[1:], "y": y[:-1, None], "y2": y[1:, None]}
    columns = {name: np.broadcast_to(edge, values.shape).ravel() for name, edge in edges.items()}
    return painted(reader, Mark("rect", columns, sticky=((x[0], x[-1]), (y[0], y[-1]))), mesh)
