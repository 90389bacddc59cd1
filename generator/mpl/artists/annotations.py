"""The artists whose marks depend on the limits of their axes: texts, arrows and lines without ends."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import patches
from matplotlib.font_manager import weight_dict
from matplotlib.lines import AxLine
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text

from ...engine import call, holds_live, is_live, provided, undecided
from .. import shapes
from ..scene import CLEAR, Mark, PanelAxis, Unfollowable, require
from ..sheet import Sheet
from ..stand_ins import example_of
from ..wording import readable
from .collections import painted
from .reader import PIXELS, ArtistReader, Spaces

_BASELINES = {"center": "middle", "center_baseline": "middle", "baseline": "alphabetic"}
_LETTER, _LINE = 0.53, 1.2  # in ems
_SHARES = {"left": 0, "center": 0.5, "right": 1, "top": 0, "middle": 0.5, "bottom": 1, "alphabetic": 0.8}


def font_size(points: float) -> float:
    """The theme's size for matplotlib's usual one, and others kept within what a phone shows well."""
    return round(float(np.clip(12.5 * (points / 10) ** 0.6, 10, 22)), 1)


class PanelReader(ArtistReader):
    """Reads any artist of a panel whose limits are known."""

    def __init__(self, sheet: Sheet, axes: Any, x: PanelAxis, y: PanelAxis) -> None:
        super().__init__(sheet, axes)
        self.limits = x, y
        self.size = axes.get_position(original=True).size * axes.figure.get_size_inches() * 72  # in points
        if axes.get_aspect() != "auto":
            across, up = (abs(example_of(axis.high - axis.low)) for axis in self.limits)
            shape = np.array([across, up * axes.get_aspect()])
            self.size = shape * np.min(self.size / shape) if np.all(shape > 0) else self.size

    def others(self, artist: Any) -> Iterator[Mark]:
        kind = type(artist)
        if any(artist in getattr(each, "labelTexts", ()) for each in self.axes.collections):
            marks = self._text(artist, *self._place(artist.get_unitless_position(), artist.get_transform()))
            yield from (replace(mark, compared={}) for mark in marks)  # live contours have labels of our own
        elif kind is Text:
            point, spaces = self._place(artist.get_unitless_position(), artist.get_transform())
            offset = np.zeros(2)
            if spaces == ("axes", "axes") and not holds_live(point):  # a margin does not shrink with its panel
                offset, point = (point - np.clip(point, 0, 1)) * self.size, np.clip(point, 0, 1).tolist()
            yield from self._text(artist, point, spaces, offset)
        elif kind is Annotation:
            yield from self._annotation(artist)
        elif kind is patches.FancyArrowPatch and artist._posA_posB:
            spaces = self.spaces(artist.get_data_transform())
            tail, tip = (self._in_points([*map(self.read, end)], spaces) for end in artist._posA_posB)
            require(artist.patchA is None and artist.patchB is None, "its arrow stops at a shape")
            yield from self._arrow(artist, tail, tip, artist.get_mutation_scale())
        elif kind is Quiver:
            yield self._quiver(artist)
        elif kind is AxLine:
            yield self._endless(artist)
        else:
            raise Unfollowable(f"the page cannot draw a {kind.__name__}")

    # Places

    def _place(self, point: Any, transform: Any) -> tuple[list[Any], Spaces]:
        point, figure = list(map(self.read, point)), self.axes.figure
        if transform is figure.transFigure or transform is figure.transSubfigure:
            box = self.axes.get_position(original=True)
            return [(point[i] - box.min[i]) / box.size[i] for i in range(2)], ("axes", "axes")
        return point, self.spaces(transform)

    def _is_log(self, index: int) -> bool:
        kind = (self.axes.xaxis, self.axes.yaxis)[index].get_scale()
        require(kind in ("linear", "log"), f"it is on a {kind} axis")
        return bool(kind == "log")

    def _in_points(self, point: list[Any], spaces: Spaces) -> list[Any]:
        """From the panel's lower left corner."""

        def share(index: int) -> Any:
            ends = point[index], self.limits[index].low, self.limits[index].high
            value, low, high = map(np.log, ends) if self._is_log(index) else ends
            return (value - low) / (high - low)

        return [(share(i) if spaces[i] == "data" else point[i]) * self.size[i] for i in range(2)]

    def _in_data(self, point: list[Any]) -> list[Any]:
        shares = [point[index] / self.size[index] for index in range(2)]
        return [
            axis.low * (axis.high / axis.low) ** share
            if self._is_log(index)
            else axis.low + share * (axis.high - axis.low)
            for index, (axis, share) in enumerate(zip(self.limits, shares, strict=True))
        ]

    # Texts

    def _text(self, text: Any, point: list[Any], spaces: Spaces, offset: Any = (0, 0)) -> Iterator[Mark]:
        if not text.get_text():
            return
        require(not text.get_usetex() or "\\begin" not in text.get_text(), "it is set by LaTeX")
        words, angle = self.sheet.stand_ins.read_text(text.get_text()), self.read(text._rotation)
        points = self.read(text.get_fontsize())
        size = points * PIXELS if is_live(points) else font_size(points)
        style = {"align": text.get_ha(), "baseline": _BASELINES.get(text.get_va(), text.get_va())}
        if text.get_rotation_mode() != "anchor" and not is_live(angle) and angle:
            style = _turned(style, angle)
        width, height, lines = self._extent(text, example_of(size))
        shift = [offset[0] * PIXELS, -offset[1] * PIXELS]
        raised = (lines - 1) * example_of(size) * _LINE * np.ceil(2 * _SHARES[style["baseline"]]) / 2
        is_boxed = False
        if box := text.get_bbox_patch():
            require(not is_live(angle) and not angle, "it is turned, and has a box")
            require(not holds_live(shift), "it has a box, and an offset that follows a control")
            left, top = shift[0] - width * _SHARES[style["align"]], shift[1] - height * _SHARES[style["baseline"]]
            edges = np.round([left - 4, left + width + 4, top - 3, top + height + 3], 1).tolist()
            look = dict(zip(("xOffset", "x2Offset", "yOffset", "y2Offset"), edges, strict=True))
            corners = dict(zip(("x", "y", "x2", "y2"), point * 2, strict=True))
            colors = self.color(box.get_facecolor()), self.color(box.get_edgecolor())
            is_boxed = example_of(colors[0][3]) > 0.45 and example_of(colors[0][:3]) != (1, 1, 1)
            yield Mark(
                "rect", corners | {"width": self.read(box.get_linewidth())}, *colors, look | {"clip": False}, spaces
            )
        weight = text.get_fontweight()
        style |= {"fontWeight": "bold"} if weight_dict.get(weight, weight) > 500 else {}
        style |= {"fontStyle": "italic"} if text.get_fontstyle() != "normal" else {}
        moves = {"xOffset": shift[0], "yOffset": shift[1], "dy": -raised}
        style |= {key: round(float(move), 1) for key, move in moves.items() if not is_live(move) and move}
        columns = {"x": point[0], "y": point[1], "text": words, "size": size, "angle": -angle % 360}
        columns |= {key: move for key, move in moves.items() if is_live(move)}
        yield Mark(
            "text", columns, self.color(text.get_color(), text.get_alpha()), CLEAR, style, spaces, is_boxed=is_boxed
        )

    def _extent(self, text: Any, size: float) -> tuple[float, float, int]:
        """About how wide and high a text is at the start, and its number of lines."""
        lines = readable(str(example_of(self.sheet.stand_ins.read_text(text.get_text())))).split("\n")
        return max(map(len, lines)) * size * _LETTER, len(lines) * size * _LINE, len(lines)

    def _coordinates(self, point: Any, system: Any) -> tuple[list[Any], Spaces]:
        axes, figure = self.axes, self.axes.figure
        if isinstance(system, tuple):
            (x, across), (y, up) = (self._coordinates(point, each) for each in system)
            return [x[0], y[1]], (across[0], up[1])
        if system in ("axes points", "axes pixels"):
            unit = 1 if system == "axes points" else 0.72
            return [unit * self.read(point[index]) / self.size[index] for index in range(2)], ("axes", "axes")
        named = {"data": axes.transData, "axes fraction": axes.transAxes, "figure fraction": figure.transFigure}
        require(not isinstance(system, str) or system in named, f"it is placed in {system}")
        if system == "data" and not all(isinstance(each, int | float | np.number) for each in point):
            point = [
                float(axis.convert_units(each)) for axis, each in zip((axes.xaxis, axes.yaxis), point, strict=True)
            ]
        return self._place(point, named[system] if isinstance(system, str) else system)

    def _annotation(self, note: Any) -> Iterator[Mark]:
        target, target_spaces = self._coordinates(note.xy, note.xycoords)
        offset = [0.0, 0.0]
        if isinstance(note.anncoords, str) and note.anncoords.startswith("offset"):
            unit = {"points": 1, "pixels": 0.72, "fontsize": note.get_fontsize()}[note.anncoords.split()[1]]
            point, spaces, offset = target, target_spaces, [unit * self.read(each) for each in note.xyann]
        else:
            point, spaces = self._coordinates(note.xyann, note.anncoords)
        marks = list(self._text(note, point, spaces, offset))
        if note.arrow_patch:
            anchor = [each + move for each, move in zip(self._in_points(point, spaces), offset, strict=True)]
            tip = self._in_points(target, target_spaces)
            tail = self._beside(note, anchor, tip) if note.get_text() else anchor
            arrows = self._arrow(
                note.arrow_patch, tail, tip, note.arrowprops.get("mutation_scale", 10), note.arrowprops
            )
            compared = {"x": point[0], "y": point[1], "x2": target[0], "y2": target[1]}
            marks[:0] = (replace(mark, compared={} if index else compared) for index, mark in enumerate(arrows))
        # An annotation is left out when what it points at is.
        is_inside: Any = True
        if note.get_annotation_clip() or (note.get_annotation_clip() is None and note.xycoords == "data"):
            require(self.axes.name != "polar", "it is an annotation on polar axes")
            for value, axis in zip(target, self.limits, strict=True):
                slack = 1e-9 * (axis.high - axis.low) ** 2
                is_inside = is_inside & ((value - axis.low) * (value - axis.high) <= slack)
        if is_live(is_inside):
            yield from (replace(mark, branch=provided(is_inside)) for mark in marks)
        elif is_inside:
            yield from marks

    def placed(self, mark: Mark, artist: Any, branch: Any) -> Mark:
        placed = super().placed(mark, artist, branch)
        if mark.branch:
            require(not undecided(branch, mark.branch), "it is hidden at some positions, and may leave the axes")
            placed.branch = mark.branch
        placed.style |= {"clip": False} if isinstance(artist, Text) and mark.kind != "text" else {}
        return placed

    def _beside(self, note: Any, anchor: list[Any], tip: list[Any]) -> list[Any]:
        """Where an arrow from the middle of a text to `tip` leaves it."""
        width, height, _ = self._extent(note, font_size(example_of(self.read(note.get_fontsize()))) / PIXELS)
        baseline = _SHARES[_BASELINES.get(note.get_va(), note.get_va())]
        x, y = anchor[0] + width * (0.5 - _SHARES[note.get_ha()]), anchor[1] + height * (baseline - 0.5)
        towards = shapes.connection(note.arrow_patch.get_connectionstyle(), [x, y], tip, (0, 0))[1]
        across, up = towards[0] - x, towards[1] - y
        share = 1 / np.maximum(np.maximum(np.abs(across) / (width / 2 + 4), np.abs(up) / (height / 2 + 4)), 1)
        return [x + share * across, y + share * up]

    # Arrows

    def _arrow(self, patch: Any, tail: list[Any], tip: list[Any], scale: float, given: Any = None) -> Iterator[Mark]:
        """The ends are in points."""
        require(self.axes.name != "polar", "it is an arrow on polar axes")
        head, gaps = patch.get_arrowstyle(), (patch.shrinkA, patch.shrinkB)
        is_old_style = given is not None and "arrowstyle" not in given
        if is_old_style or not hasattr(head, "arrow"):
            given = given if is_old_style else {"width": 2.5, "headlength": scale / 2}
            color, width, heads = self.color(patch.get_facecolor()), 0.7 * given.get("width", 4), "->"
            length, gaps = given.get("headlength", 12), (0, 0) if is_old_style else gaps
        else:
            color, width, heads = self.color(patch.get_edgecolor()), self.read(patch.get_linewidth()), head.arrow
            length = max(head.head_length * scale * 1.3, 7)
        corners = shapes.connection(patch.get_connectionstyle(), tail, tip, gaps)
        x, y = self._in_data([call(np.array, list(column)) for column in zip(*corners, strict=True)])
        columns = {"width": width}
        yield Mark("line", columns | {"x": x, "y": y}, CLEAR, color, self.patch_style(patch), compared={})
        for sign, side, (end, start) in ((heads[-1], "B", corners[:-3:-1]), (heads[0], "A", corners[:2])):
            if sign in "<>":
                places = dict(zip(("x", "y", "x2", "y2"), [*self._in_data(start), *self._in_data(end)], strict=True))
                look = {"head": length * PIXELS, "shaft": False}
                yield Mark("arrow", places | columns, CLEAR, color, look, compared={})
            elif sign in "|[]":
                sizes = (scale * getattr(head, f"{measure}{side}") for measure in ("width", "length"))
                x, y = self._in_data(list(shapes.bracket(start, end, *sizes)))
                yield Mark("line", columns | {"x": x, "y": y}, CLEAR, color, compared={})

    def _quiver(self, field: Any) -> Mark:
        require(isinstance(field.angles, str), "its arrows have given angles")
        require(self.spaces(field.get_offset_transform()) == ("data", "data"), "it has a transform of its own")
        require(not self._is_log(0) and not self._is_log(1), "it is on a log axis")
        x, y = self.points(field.XY).values()
        u, v = (
            self.read(np.ma.array(each, mask=field.Umask if each.size == field.N else False))
            for each in (field.U, field.V)
        )
        per_x, per_y = (self.size[index] / (axis.high - axis.low) for index, axis in enumerate(self.limits))
        units = {"width": self.size[0], "height": self.size[1], "x": per_x, "y": per_y, "dots": 0.72, "inches": 72}
        units["xy"] = np.hypot(*self.size) / np.hypot(self.size[0] / per_x, self.size[1] / per_y)
        across, up = (u * per_x, v * per_y) if field.angles == "xy" else (u, v)
        length = np.hypot(u * per_x, v * per_y) if field.scale_units == "xy" else np.hypot(u, v)
        if field.scale is None:
            is_known = np.isfinite(length + x)
            mean = np.sum(np.where(is_known, length, 0)) / np.maximum(np.sum(is_known), 1)
            length = length * self.size[0] / (1.8 * np.where(mean > 0, mean, 1) * max(10, np.sqrt(field.N)))
        else:
            unit = 1 if field.scale_units == "xy" else units[field.scale_units or field.units]
            length = length * unit / self.read(field.scale)
        stretch = length / np.where(np.hypot(across, up) > 0, np.hypot(across, up), 1)
        dx, dy = across * stretch / per_x, up * stretch / per_y
        if field.angles == field.scale_units == "xy" and field.scale is not None:  # the limits cancel out
            dx, dy = u / self.read(field.scale), v / self.read(field.scale)
        back = {"tail": 0, "middle": 0.5, "tip": 1}[field.pivot]
        usual = 0.06 * self.size[0] / np.clip(np.sqrt(field.N), 8, 25)
        width = usual if field.width is None else example_of(field.width * units[field.units])
        columns = {"x": x - back * dx, "y": y - back * dy} if back else {"x": x, "y": y}
        columns |= {"x2": x + (1 - back) * dx, "y2": y + (1 - back) * dy}
        style = {"head": max(field.headlength * width * PIXELS, 5), "shaft": True}
        mark = painted(self, Mark("arrow", columns, style=style, compared={"x": x, "y": y, "x2": u, "y2": v}), field)
        return replace(mark, columns=mark.columns | {"width": width}, fill=CLEAR, stroke=mark.fill)

    def _endless(self, line: Any) -> Mark:
        require(not self._is_log(0) and not self._is_log(1), "it is on a log axis")
        require(
            self.spaces(line._transform or self.axes.transData) == ("data", "data"), "it has a transform of its own"
        )
        x, y = map(self.read, line.get_xy1())
        if line.get_xy2() is not None:
            dx, dy = (self.read(end) - start for end, start in zip(line.get_xy2(), (x, y), strict=True))
        else:
            slope = self.read(line.get_slope())
            dx, dy = np.where(np.isinf(slope), 0.0, 1.0), np.where(np.isinf(slope), 1.0, slope)
        # How far along the line it comes between the limits of each axis, and leaves them again.
        crossings = [
            [(end - start) / np.where(step == 0, 1e-100, step) for end in (axis.low, axis.high)]
            for start, step, axis in zip((x, y), (dx, dy), self.limits, strict=True)
        ]
        first = np.maximum(*(np.minimum(*pair) for pair in crossings))
        last = np.minimum(*(np.maximum(*pair) for pair in crossings))
        along = np.where(first < last, call(np.array, [first, last]), np.nan)
        columns = {"x": x + along * dx, "y": y + along * dy, "width": self.read(line.get_linewidth())}
        color, compared = self.color(line.get_color(), line.get_alpha()), {"x": x, "y": y, "x2": dx, "y2": dy}
        return Mark("line", columns, CLEAR, color, self.line_style(line), compared=compared)


def _turned(style: dict[str, str], degrees: float) -> dict[str, str]:
    """matplotlib aligns the box around a turned text, and Vega the text itself."""
    across, down = _SHARES[style["align"]], float(np.ceil(2 * _SHARES[style["baseline"]]) / 2)
    for _ in range(round(degrees / 90 + 0.2 * np.sin(np.radians(4 * degrees))) % 4):
        across, down = 1 - down, across
    return {
        "align": ("left", "center", "right")[int(2 * across)],
        "baseline": ("top", "middle", "bottom")[int(2 * down)],
    }
