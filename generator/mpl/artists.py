"""From artists to marks. Only what is listed here is converted: any other artist or property is `Unfollowable`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import collections, patches
from matplotlib.colors import CenteredNorm, LogNorm, Normalize, to_hex
from matplotlib.contour import QuadContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import AxLine, Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from ..engine import also, call, current_branch, in_branch, is_live, provided, show_each, undecided
from ..plot import isolines
from . import shapes
from .scene import CLEAR, Color, ColorScale, Mark, Space, Unfollowable
from .sheet import Sheet
from .stand_ins import example_of, rank

PIXELS = 1.25  # to a point

_STEPS = {"steps": "step-before", "steps-pre": "step-before", "steps-mid": "step", "steps-post": "step-after"}
_CAPS = {"projecting": "square", "round": "round"}
_CIRCLE = shapes.svg_path(MarkerStyle("o").get_path().transformed(MarkerStyle("o").get_transform()))
_MOST_STEPS, _MOST_CELLS, _MOST_OUTLINES = 24, 5000, 3000

Spaces = tuple[Space, Space]


def require(holds: Any, why: str) -> None:
    if not holds:
        raise Unfollowable(why)


def marker_shape(path: Path) -> str:
    drawn = shapes.svg_path(path)
    return "circle" if drawn == _CIRCLE else drawn


def dashes(pattern: Any) -> dict[str, Any]:
    return {"strokeDash": [round(float(length) * PIXELS, 1) for length in pattern]} if pattern is not None else {}


class ArtistReader:
    """Reads the artists that autoscaling looks at."""

    def __init__(self, sheet: Sheet, axes: Any) -> None:
        self.sheet, self.axes = sheet, axes
        self.read, self.color = sheet.stand_ins.read, sheet.stand_ins.read_color

    def marks(self, artists: Sequence[Any]) -> list[Mark]:
        found: list[Mark] = []
        for _, run in groupby(artists, self._run_of):
            members = list(run)
            first, branch = members[0], self.sheet.branches.get(members[0])
            if not first.get_visible() or undecided(branch, current_branch()) is None:
                continue
            try:
                with in_branch(also(branch)):
                    branch = provided(self.sheet.visible[first]) if first in self.sheet.visible else current_branch()
                    found += (self._placed(mark, first, branch) for mark in self._marks(members))
            except Unfollowable as error:
                error.artist = first
                raise
        return found

    def _run_of(self, artist: Any) -> Any:
        """The bars of one call are read together, since their number may follow a control."""
        if type(artist) is not patches.Rectangle or artist.angle or artist in self.sheet.visible:
            return artist
        if not hasattr(self, "_bars"):
            self._bars = {
                bar: id(group) for group in self.axes.containers for bar in group if type(bar) is type(artist)
            }
        looks = artist.get_visible(), artist.get_zorder(), artist.get_hatch(), artist.get_linestyle()
        return self._bars.get(artist, artist), looks

    def _placed(self, mark: Mark, artist: Any, branch: Any) -> Mark:
        style = mark.style | ({"clip": True} if artist.get_clip_on() and mark.kind != "text" else {})
        zorder = example_of(self.read(artist.get_zorder()))
        return replace(mark, style=style, zorder=zorder, branch=branch, is_backdrop=getattr(artist, "filled", False))

    def _marks(self, members: Sequence[Any]) -> Iterator[Mark]:
        artist, kind = members[0], type(members[0])
        require(not (artist.get_path_effects() or artist.get_sketch_params()), "it has path effects")
        require(not artist.get_agg_filter() and not artist.get_clip_path(), "it has a filter, or is clipped to a shape")
        require(not getattr(artist, "get_hatch", bool)(), "it is hatched")
        if kind is Line2D:
            yield from self._line(artist)
        elif kind is patches.Rectangle and not artist.angle:
            yield self._rectangles(members)
        elif isinstance(artist, patches.Patch) and kind.draw in (patches.Patch.draw, patches.Arc.draw):
            yield self._patch(artist)
        elif kind is collections.PathCollection:
            yield self._scatter(artist)
        elif kind in (collections.LineCollection, collections.EventCollection):
            yield from self._segments(artist)
        elif kind is collections.FillBetweenPolyCollection:
            yield self._band(artist)
        elif kind in (collections.PolyCollection, collections.PatchCollection):
            yield from self._outlines(artist)
        elif kind is QuadContourSet:
            yield from self._live_contours(artist) if artist in self.sheet.grids else self._contours(artist)
        elif kind is AxesImage:
            yield self._image(artist)
        elif kind is collections.QuadMesh:
            yield self._mesh(artist)
        else:
            yield from self.others(artist)

    def others(self, artist: Any) -> Iterator[Mark]:
        if type(artist) is AxLine:
            for point in filter(None, (artist.get_xy1(), artist.get_xy2())):
                yield Mark("symbol", {"x": self.read(point[0]), "y": self.read(point[1])})
        elif isinstance(artist, collections.Collection) and hasattr(artist, "XY"):  # a quiver
            yield Mark("symbol", self._points(artist.XY))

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

    def _points(self, points: Any) -> dict[str, Any]:
        points = np.asanyarray(points).reshape(-1, 2)
        return {"x": self.read(points[:, 0]), "y": self.read(points[:, 1])}

    def _sticky(self, artist: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        x, y = (tuple(map(self.read, edges)) for edges in artist.sticky_edges)
        return x, y

    def same(self, values: Any) -> Any:
        """Values for each row, or one if they are all alike."""
        values = np.ravel(values)
        is_one = values.size and np.all(values == values[0]) and not self.sheet.stand_ins.is_vector(values)
        return self.read(values[0] if is_one else values)

    # Lines

    def _line(self, line: Line2D) -> Iterator[Mark]:
        points, spaces = self._points(line.get_xydata()), self.spaces(line.get_transform())
        if line.get_linestyle() not in ("None", "", " "):
            require(line.get_gapcolor() is None, "it has a `gapcolor`")
            stroke, columns = self.color(line.get_color(), line.get_alpha()), {"width": self.read(line.get_linewidth())}
            style = self.line_style(line)
            style |= {"interpolate": _STEPS[line.get_drawstyle()]} if line.get_drawstyle() in _STEPS else {}
            yield Mark("line", points | columns, CLEAR, stroke, style, spaces, sticky=self._sticky(line))
        if symbol := self.marker(line):
            every = line.get_markevery()
            require(every is None or isinstance(every, int | slice), "it has such a `markevery`")
            if every is not None:
                chosen = every if isinstance(every, slice) else slice(None, None, every)
                points = {name: column[chosen] if rank(column) else column for name, column in points.items()}
            yield replace(symbol, columns=points | symbol.columns, spaces=spaces)

    def line_style(self, line: Any) -> dict[str, Any]:
        pattern = line._unscaled_dash_pattern[1]
        if pattern is None:
            return {"strokeCap": _CAPS.get(line.get_solid_capstyle(), "butt")}
        return dashes(np.array(pattern) * self._dash_unit(line.get_linewidth()))

    def _dash_unit(self, width: Any) -> float:
        return 1.5 if self.sheet.stand_ins.are_in(width) else float(width)

    def marker(self, line: Any) -> Mark | None:
        marker = line._marker
        if not marker:
            return None
        require(marker.get_alt_path() is None, "its markers are half filled")
        size = 1.0 if line.get_marker() == "," else self.read(line.get_markersize())
        columns = {"size": size**2, "width": self.read(line.get_markeredgewidth())}
        fill = self.color(line.get_markerfacecolor(), line.get_alpha()) if marker.is_filled() else CLEAR
        stroke = self.color(line.get_markeredgecolor(), line.get_alpha())
        path = marker.get_path().transformed(marker.get_transform())
        if line.get_marker() == ".":
            return Mark("symbol", columns | {"size": size**2 / 4}, fill, stroke, {"shape": "circle"})
        return Mark("symbol", columns, fill, stroke, {"shape": marker_shape(path)})

    # Patches

    def patch_style(self, patch: Any) -> dict[str, Any]:
        pattern = patch._unscaled_dash_pattern[1]
        return {} if pattern is None else dashes(np.array(pattern) * self._dash_unit(patch.get_linewidth()))

    def _rectangles(self, bars: Sequence[Any]) -> Mark:
        measures = np.array([[bar.get_x(), bar.get_y(), bar.get_width(), bar.get_height()] for bar in bars], object)
        if measures.size and not all(isinstance(cell, int | float | np.number) for cell in measures.flat):
            measures = np.array([bar.get_bbox().bounds for bar in bars])  # dates, or names of categories
        x, y, width, height = map(self.same, measures.astype(float).T)
        columns = {"x": x, "y": y, "x2": x + width, "y2": y + height}
        if not any(map(is_live, columns.values())):
            columns["x"] = np.broadcast_to(x, len(bars))
        columns["width"] = self.same([bar.get_linewidth() for bar in bars])
        fill, stroke = self.color([b.get_facecolor() for b in bars]), self.color([b.get_edgecolor() for b in bars])
        spaces, sticky = self.spaces(bars[0].get_data_transform()), self._sticky(bars[0])
        return Mark("rect", columns, fill, stroke, self.patch_style(bars[0]), spaces, sticky=sticky)

    def _patch(self, patch: Any) -> Mark:
        kind, read = type(patch), self.read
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
            x, y = self._points(patch.get_xy()[:7] if patch._shape == "full" else patch.get_xy()).values()
        elif kind is patches.Polygon:
            points, is_closed = patch.get_xy(), patch.get_closed()
            has_repeat = is_closed and len(points) > 1 and np.array_equal(points[0], points[-1])
            x, y = self._points(points[:-1] if has_repeat else points).values()
        else:
            stretches = shapes.pieces(patch.get_path().transformed(patch.get_patch_transform()))
            (x, y), is_closed = shapes.with_gaps(stretches).T, False
        data = self.axes.transData
        if transform is not data and transform.contains_branch(data) and not (is_live(x) or is_live(y)):
            (x, y), transform = (transform - data).transform(np.column_stack([x, y])).T, data
        if is_closed:
            x, y = (call(np.concatenate, [each, each[:1]]) if rank(each) else each for each in (x, y))
        style = self.patch_style(patch)
        columns = {"x": x, "y": y, "width": read(patch.get_linewidth())}
        fill, stroke = self.color(patch.get_facecolor()), self.color(patch.get_edgecolor())
        return Mark("polygon", columns, fill, stroke, style, self.spaces(transform), sticky=self._sticky(patch))

    # Collections

    def color_scale(self, mappable: Any) -> ColorScale | None:
        """None if only matplotlib can work out its colours."""
        cmap, norm = mappable.get_cmap(), mappable.norm
        ends = np.array([cmap.get_under(), cmap.get_over()])
        if (
            type(norm) not in (Normalize, CenteredNorm, LogNorm)
            or np.any(ends != cmap([0.0, 1.0]))
            or cmap.get_bad()[3]
        ):
            return None
        if mappable.get_array() is not None:
            mappable.autoscale_None()
        given = self.sheet.color_limits.get(norm, (None, None))
        low, high = (float(own) if live is None else live for live, own in zip(given, norm_ends(norm), strict=True))
        is_stepped = cmap.N <= _MOST_STEPS
        colors = cmap(np.arange(cmap.N) if is_stepped else np.linspace(0, 1, 33))
        if np.any(colors[:, 3] < 1):
            return None
        return ColorScale(low, high, tuple(map(to_hex, colors)), type(norm) is LogNorm, is_stepped)

    def painted(self, mark: Mark, collection: Any) -> Mark:
        """With the colours and the line of a collection. Those that a colour map gives are left to a scale."""
        values, scale = collection.get_array(), None
        if values is not None:
            scale = self.color_scale(collection)
            is_fixed = not self.sheet.stand_ins.are_in(values) and collection.norm not in self.sheet.color_limits
            require(scale or is_fixed, "its colours have such a norm")
        collection.update_scalarmappable()
        faces, edges = collection.get_facecolor(), collection.get_edgecolor()
        colors = {"fill": self.color(faces), "stroke": self.color(edges)}
        columns = mark.columns | {"width": self.same(collection.get_linewidth())}
        if scale:
            columns["value"] = self.read(np.ma.ravel(values))
            shade = None, None, None, 1.0 if collection.get_alpha() is None else self.same(collection.get_alpha())
            colors |= {"fill": shade} if collection._face_is_mapped else {}
            colors |= {"stroke": shade} if collection._edge_is_mapped or edges is faces else {}
        patterns = {None if each is None else tuple(each) for _, each in collection._us_linestyles}
        require(len(patterns) == 1, "it has several line styles")
        unit = self._dash_unit(np.ravel(collection.get_linewidth())[0])
        style = mark.style | ({} if (pattern := patterns.pop()) is None else dashes(np.array(pattern) * unit))
        return replace(mark, columns=columns, style=style, scale=scale, fill=colors["fill"], stroke=colors["stroke"])

    def _scatter(self, points: Any) -> Mark:
        require(len(points.get_paths()) == 1, "it has several markers")
        require(points.get_transform() == IdentityTransform(), "it has a transform of its own")
        sizes = points.get_sizes()
        columns = self._points(points.get_offsets()) | {"size": self.same(sizes) if len(sizes) else 1.0}
        style = {"shape": marker_shape(points.get_paths()[0])}
        return self.painted(
            Mark("symbol", columns, style=style, spaces=self.spaces(points.get_offset_transform())), points
        )

    def _segments(self, lines: Any) -> Iterator[Mark]:
        segments = [path.vertices for path in lines.get_paths()]
        if any(len(points) != 2 for points in segments):
            yield from self._outlines(lines)
            return
        require(not np.any(lines.get_offsets()), "it has offsets")
        ends = np.array(segments).reshape(-1, 4).T
        columns = dict(zip(("x", "y", "x2", "y2"), map(self.same, ends), strict=True))
        if not any(map(is_live, columns.values())):
            columns["x"] = ends[0]
        yield self.painted(Mark("rule", columns, spaces=self.spaces(lines.get_transform())), lines)

    def _band(self, band: Any) -> Mark:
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
        columns = dict(zip(names, (self.read(place), self.same(first), self.same(second)), strict=True))
        style = {"orient": "horizontal" if along else "vertical"}
        mark = Mark("area", columns, style=style, spaces=self.spaces(band.get_transform()), sticky=self._sticky(band))
        return self.painted(mark, band)

    def _outlines(self, collection: Any) -> Iterator[Mark]:
        """A mark for each path."""
        paths = collection.get_paths()
        require(not np.any(collection.get_offsets()), "it has offsets")
        require(len(paths) <= _MOST_OUTLINES, "it has too many shapes")
        require(collection.norm not in self.sheet.color_limits, "its colour limits follow a control")
        collection.update_scalarmappable()
        faces, edges, spaces = (
            collection.get_facecolor(),
            collection.get_edgecolor(),
            self.spaces(collection.get_transform()),
        )
        widths, patterns = np.ravel(collection.get_linewidth()), collection.get_linestyle()
        for index, path in enumerate(paths):
            fill, stroke = (self.color(each[index % len(each)]) if len(each) else CLEAR for each in (faces, edges))
            columns = self._points(shapes.with_gaps(shapes.pieces(path))) | {
                "width": self.read(widths[index % len(widths)])
            }
            style = dashes(patterns[index % len(patterns)][1])
            yield Mark("polygon", columns, fill, stroke, style, spaces, sticky=self._sticky(collection))

    def _contours(self, contours: Any) -> Iterator[Mark]:
        for index, mark in enumerate(self._outlines(contours)):
            yield replace(mark, compared={} if index else {"x": float(contours.zmin), "y": float(contours.zmax)})

    def _live_contours(self, contours: Any) -> Iterator[Mark]:
        grid = self.sheet.grids[contours]
        x, y, z, levels = grid["x"], grid["y"], grid["z"], grid["levels"]
        path = call(isolines.contour_bands if contours.filled else isolines.contour_lines, x, y, z, levels)
        columns = {"x": path[0], "y": path[1], "path": path[2]}
        columns["width"] = 0.0 if contours.filled else self.read(np.ravel(contours.get_linewidth())[0])
        alpha = 1.0 if contours.get_alpha() is None else self.read(contours.get_alpha())
        scale, color, dashed = None, (None, None, None, alpha), None
        if contours.colors is None:
            scale = self.color_scale(contours)
            require(scale, "its colours have such a norm")
            columns["value"] = call(np.take, (levels[:-1] + levels[1:]) / 2 if contours.filled else levels, path[2])
        elif contours.monochrome:
            color = self.color(contours.get_cmap()(0), contours.get_alpha())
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

    # Rasters

    def _raster(self, artist: Any, values: Any, edges: dict[str, Any]) -> Mark:
        """`x` and `y` are the outer corner of the first pixel, and `x2` and `y2` that of the last."""
        require(self.spaces(artist.get_transform()) == ("data", "data"), "it has a transform of its own")
        require(self.axes.get_xscale() == self.axes.get_yscale() == "linear", "it is an image on a log axis")
        require(np.ndim(artist.get_alpha()) == 0, "its pixels have an alpha each")
        scale = self.color_scale(artist) if values.ndim == 2 else None
        if values.ndim == 2 and not scale:
            require(not self.sheet.stand_ins.are_in(values), "its colours have such a norm")
            values = artist.to_rgba(values)
        pixels = self.read(values / 255 if values.dtype == np.uint8 and values.ndim == 3 else values)
        alpha = 1.0 if artist.get_alpha() is None else self.read(artist.get_alpha())
        sticky = (edges["x"], edges["x2"]), (edges["y"], edges["y2"])
        return Mark("image", edges | {"value": pixels}, (None, None, None, alpha), scale=scale, sticky=sticky)

    def _image(self, image: Any) -> Mark:
        left, right, bottom, top = map(self.read, image.get_extent())
        first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
        return self._raster(image, image.get_array(), {"x": left, "x2": right, "y": first, "y2": last})

    def _mesh(self, mesh: Any) -> Mark:
        corners = np.ma.getdata(mesh.get_coordinates())
        x, y, values = corners[0, :, 0], corners[:, 0, 1], mesh.get_array()
        require(np.all(corners[..., 0] == x) and np.all(y == corners[..., 1].T), "its cells are not upright rectangles")
        inside = int(mesh._shading != "gouraud")
        values = values if values.ndim > 1 else values.reshape(len(y) - inside, len(x) - inside)
        is_even = all(np.allclose(np.diff(ends), np.diff(ends).mean(), rtol=1e-4, atol=0) for ends in (x, y))
        is_plain = self.axes.get_xscale() == self.axes.get_yscale() == "linear" and not len(mesh.get_edgecolor())
        if is_even and is_plain:
            edges = {"x": x[0], "x2": x[-1], "y": y[0], "y2": y[-1]}
            return self._raster(mesh, values, self.sheet.grids.get(mesh, edges))
        require(mesh not in self.sheet.grids, "its cells differ in size, and follow a control")
        require(inside and values.ndim == 2 and values.size <= _MOST_CELLS, "it has too many cells of different sizes")
        edges = {"x": x[:-1], "x2": x[1:], "y": y[:-1, None], "y2": y[1:, None]}
        columns = {name: np.broadcast_to(edge, values.shape).ravel() for name, edge in edges.items()}
        return self.painted(Mark("rect", columns, sticky=((x[0], x[-1]), (y[0], y[-1]))), mesh)


def _contour_labels(lines: Mark, path: Any, levels: Any, form: str) -> Mark:
    """One for each level, a third of the way along its lines."""
    is_on = (path[2] == call(np.arange, call(len, levels))[:, None]) & np.isfinite(path[0])
    passed, count = np.cumsum(is_on, axis=1), np.sum(is_on, axis=1)
    chosen = np.sum(passed <= count[:, None] // 3, axis=1)  # past the end, for a level that has no line
    x, y = (call(np.take, np.append(each, np.nan), chosen) for each in (path[0], path[1]))
    columns = {"x": x, "y": y, "text": call(show_each, levels, form), "size": 11.0}
    return Mark("text", columns, (0.0, 0.0, 0.0, 1.0), style={"baseline": "middle", "align": "center"}, compared={})


def norm_ends(norm: Any) -> tuple[float, float]:
    return 0.0 if norm.vmin is None else norm.vmin, 1.0 if norm.vmax is None else norm.vmax


def is_clear(color: Color) -> bool:
    return not is_live(color[3]) and not np.any(color[3])
