"""Collections: points, segments, bands and outlines, whose colours may come from a scale."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import BoundaryNorm, CenteredNorm, LogNorm, Normalize, TwoSlopeNorm, to_hex
from matplotlib.transforms import IdentityTransform

from ...engine import is_live
from .. import shapes
from ..scene import CLEAR, ColorScale, Mark, apart, require
from .reader import ArtistReader, dashes, marker_shape

NORMS = (Normalize, CenteredNorm, LogNorm, TwoSlopeNorm, BoundaryNorm)

_MOST_STEPS, _MOST_OUTLINES = 24, 3000


def color_scale(reader: ArtistReader, mappable: Any) -> ColorScale | None:
    """None if only matplotlib can work out its colours."""
    cmap, norm = mappable.get_cmap(), mappable.norm
    ends = np.array([cmap.get_under(), cmap.get_over()])
    if type(norm) not in NORMS or np.any(ends != cmap([0.0, 1.0])) or cmap.get_bad()[3]:
        return None
    if mappable.get_array() is not None:
        mappable.autoscale_None()
    given = reader.sheet.color_limits.get(norm, (None, None))
    low, high = (float(own) if live is None else live for live, own in zip(given, _norm_ends(norm), strict=True))
    if norm in reader.sheet.barred and (is_live(low) or is_live(high)):
        low, high = apart(low, high, 0.1)
    is_stepped = cmap.N <= _MOST_STEPS
    colors = cmap(np.arange(cmap.N) if is_stepped else np.linspace(0, 1, 33))
    if type(norm) is TwoSlopeNorm:
        is_stepped, colors = False, cmap(norm(np.linspace(norm.vmin, norm.vmax, 129)))
    elif type(norm) is BoundaryNorm:
        steps = np.diff(norm.boundaries)
        if not np.allclose(steps, steps[0]) or norm.extend != "neither":
            return None
        is_stepped, colors = True, cmap(norm(norm.boundaries[:-1] + steps / 2))
    if np.any(colors[:, 3] < 1):
        return None
    return ColorScale(low, high, tuple(map(to_hex, colors)), type(norm) is LogNorm, is_stepped)


def painted(reader: ArtistReader, mark: Mark, collection: Any) -> Mark:
    """With the colours and the line of a collection. Those that a colour map gives are left to a scale."""
    values, scale = collection.get_array(), None
    if values is not None:
        scale = color_scale(reader, collection)
        is_fixed = not reader.sheet.stand_ins.are_in(values) and collection.norm not in reader.sheet.color_limits
        require(scale or is_fixed, "its colours have such a norm")
    collection.update_scalarmappable()
    faces, edges = collection.get_facecolor(), collection.get_edgecolor()
    colors = {"fill": reader.color(faces), "stroke": reader.color(edges)}
    columns = mark.columns | {"width": reader.same(collection.get_linewidth())}
    if scale:
        columns["value"] = reader.read(np.ma.ravel(values))
        shade = None, None, None, 1.0 if collection.get_alpha() is None else reader.same(collection.get_alpha())
        colors |= {"fill": shade} if collection._face_is_mapped else {}
        colors |= {"stroke": shade} if collection._edge_is_mapped or edges is faces else {}
    patterns = {None if each is None else tuple(each) for _, each in collection._us_linestyles}
    require(len(patterns) == 1, "it has several line styles")
    unit = reader.dash_unit(np.ravel(collection.get_linewidth())[0])
    style = mark.style | ({} if (pattern := patterns.pop()) is None else dashes(np.array(pattern) * unit))
    return replace(mark, columns=columns, style=style, scale=scale, fill=colors["fill"], stroke=colors["stroke"])


def scatter_mark(reader: ArtistReader, points: Any) -> Mark:
    require(len(points.get_paths()) == 1, "it has several markers")
    require(points.get_transform() == IdentityTransform(), "it has a transform of its own")
    sizes = points.get_sizes()
    columns = reader.points(points.get_offsets()) | {"size": reader.same(sizes) if len(sizes) else 1.0}
    style = {"shape": marker_shape(points.get_paths()[0])}
    return painted(
        reader, Mark("symbol", columns, style=style, spaces=reader.spaces(points.get_offset_transform())), points
    )


def segment_marks(reader: ArtistReader, lines: Any) -> Iterator[Mark]:
    segments = [path.vertices for path in lines.get_paths()]
    if any(len(points) != 2 for points in segments):
        yield from outline_marks(reader, lines)
        return
    require(not np.any(lines.get_offsets()), "it has offsets")
    ends = np.array(segments).reshape(-1, 4).T
    columns = dict(zip(("x", "y", "x2", "y2"), map(reader.same, ends), strict=True))
    if not any(map(is_live, columns.values())):
        columns["x"] = ends[0]
    yield painted(reader, Mark("rule", columns, spaces=reader.spaces(lines.get_transform())), lines)


def band_mark(reader: ArtistReader, band: Any) -> Mark:
    """Each piece is a start, the points of one curve, an end, those of the other backwards, and the start again."""
    along, stretches = "xy".index(band.t_direction), []
    for points in (path.vertices[:, :: 1 - 2 * along] for path in band.get_paths()):
        count = (len(points) - 3) // 2
        rows = np.column_stack([points[1 : count + 1], points[count + 2 : -1, 1][::-1]])
        start, end = (point[[0, 1, 1]] for point in (points[0], points[count + 1]))
        stretches.append(
            np.array([*[start][: int(start[0] != rows[0, 0])], *rows, *[end][: int(end[0] != rows[-1, 0])]])
        )
    place, first, second = shapes.with_gaps(stretches, 3).T
    names = ("y", "x", "x2") if along else ("x", "y", "y2")
    columns = dict(zip(names, (reader.read(place), reader.same(first), reader.same(second)), strict=True))
    style = {"orient": "horizontal" if along else "vertical"}
    mark = Mark("area", columns, style=style, spaces=reader.spaces(band.get_transform()), sticky=reader.sticky(band))
    return painted(reader, mark, band)


def outline_marks(reader: ArtistReader, collection: Any) -> Iterator[Mark]:
    """A mark for each path."""
    paths = collection.get_paths()
    require(not np.any(collection.get_offsets()), "it has offsets")
    require(len(paths) <= _MOST_OUTLINES, "it has too many shapes")
    require(collection.norm not in reader.sheet.color_limits, "its colour limits follow a control")
    collection.update_scalarmappable()
    faces, edges, spaces = (
        collection.get_facecolor(),
        collection.get_edgecolor(),
        reader.spaces(collection.get_transform()),
    )
    widths, patterns = np.ravel(collection.get_linewidth()), collection.get_linestyle()
    for index, path in enumerate(paths):
        fill, stroke = (reader.color(each[index % len(each)]) if len(each) else CLEAR for each in (faces, edges))
        columns = reader.points(shapes.with_gaps(shapes.pieces(path))) | {
            "width": reader.read(widths[index % len(widths)])
        }
        style = dashes(patterns[index % len(patterns)][1])
        yield Mark("polygon", columns, fill, stroke, style, spaces, sticky=reader.sticky(collection))


def _norm_ends(norm: Any) -> tuple[float, float]:
    return 0.0 if norm.vmin is None else norm.vmin, 1.0 if norm.vmax is None else norm.vmax
