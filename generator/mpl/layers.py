"""From marks to the layers of a Vega-Lite panel. Marks that look alike share a layer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ..engine import Branch, chosen, current_branch, in_branch, is_live, node_of, register, specimen, undecided
from ..figures.columns import of_raster, stacked
from ..figures.rasters import BLANK_PICTURE, SHADES, Raster
from ..figures.spec import BLANK, CLIPPED, OVERHANGING, SHADED, SIZED, Spec
from ..plot.shapes import arrowheads
from .artists import PIXELS
from .colors import css, is_pale
from .scene import BLACK, ColorScale, Mark, PanelAxis, is_clear
from .stand_ins import example_of, rank
from .wording import worded

_TYPES = {"polygon": "line", "symbol": "point", "arrow": "rule"}
_PLACES = ("x", "y", "x2", "y2")
_PATHS = ("line", "polygon", "area")
_FEW_LAYERS, _FEW_COLORS = 24, 12
_FAR_BELOW = 1e-30  # which single precision still holds
_LARGE = 250  # square pixels


def param(value: Any) -> Any:
    """A fixed value as JSON has it, or a live one as a reference to a param that the page sets."""
    return {"expr": f"live_{register(value)}"} if is_live(value) else np.asarray(value).tolist()


def code(value: Any) -> str:
    """The same within an expression."""
    return param(value)["expr"] if is_live(value) else json.dumps(param(value), ensure_ascii=False)


def everywhere(value: Any, branch: Branch) -> Any:
    """A value from a branch, with a blank in its place where that is not taken."""
    if not is_live(value) or not undecided(branch, current_branch()):
        return value
    example = np.asarray(0.0 if (found := specimen(value)) is None else found)  # it may fail at every state tried
    return chosen(
        branch, value, np.zeros((1,) * example.ndim, example.dtype) if example.ndim else example.dtype.type().item()
    )


def part(columns: dict[str, Any], branch: Branch) -> dict[str, Any]:
    """Columns that make no rows where the branch is not taken."""
    if not undecided(branch, current_branch()):
        return columns
    present = chosen(branch, np.zeros((1, 1), bool), np.zeros((0, 1), bool))
    return {name: everywhere(column, branch) for name, column in columns.items()} | {BLANK: present}


def shading(scale: ColorScale) -> Spec:
    kind = {"type": "quantize"} if scale.is_stepped else {"interpolate": "rgb", "clamp": True}
    kind |= {"type": "log"} if scale.is_log and not scale.is_stepped else {}
    return {
        "domain": [param(scale.low), param(scale.high)],
        "range": list(scale.colors),
        "nice": False,
        "zero": False,
    } | kind


@dataclass(frozen=True, eq=False)
class _Encoded:
    """A mark in Vega-Lite's terms. Each of its `values` is by the name of a channel."""

    mark: Mark
    values: dict[str, Any]
    single: frozenset[str]  # those that are the same in each row

    def key(self, with_colors: bool) -> Any:
        mark = self.mark
        apart = [name for name in self.values if name in _PLACES and mark.spaces[name[0] == "y"] == "axes"]
        apart += [name for name in ("fill", "stroke") if with_colors and name in self.values]
        apart += (offsets := [name for name in self.values if name.endswith("Offset")])  # which no column can give
        own = [_identity(self.values[name]) if name in self.single else None for name in apart]
        style = json.dumps(mark.style, sort_keys=True), mark.branch if offsets else None
        return mark.kind, style, mark.spaces, mark.scale, tuple(self.values), tuple(own), mark.kind == "image" and self


def _identity(value: Any) -> Any:
    return node_of(value) if is_live(value) else param(value)


@dataclass(frozen=True)
class Plane:
    x: PanelAxis
    y: PanelAxis
    is_stretched: bool  # the page may widen the limits, to keep an aspect
    is_painted: bool  # the marks lie on colours that a dark page does not change, so they must keep theirs too
    scale: float  # of markers and lines, which is less than 1 in a figure that was shrunk to fit the page

    def layers(self, marks: Sequence[Mark]) -> Iterator[Spec]:
        encoded = []
        for mark in (mark for mark in marks if not (is_clear(mark.fill) and is_clear(mark.stroke))):
            with in_branch(mark.branch):
                mark = _scaled(self._above_zero(self._in_data(_as_rule(mark))), self.scale)
                if self.is_painted and self._is_outside(mark):
                    encoded.append(_encoded(replace(mark, fill=BLACK) if is_pale(mark.fill) else mark, True))
                else:
                    encoded.append(_encoded(mark, not (self.is_painted or mark.is_boxed)))
        batches = [list(run) for _, run in groupby(encoded, lambda each: each.key(True))]
        # Past a few layers, marks of one zorder give up their order, and then their colours become columns.
        for with_colors in (True, False):
            if len(batches) > _FEW_LAYERS:
                alike: dict[Any, list[_Encoded]] = {}
                for each in encoded:
                    alike.setdefault((each.key(with_colors), with_colors and each.mark.zorder), []).append(each)
                batches = list(alike.values())
        for batch in batches:
            yield from [self._image(batch[0])] if batch[0].mark.kind == "image" else self._layers(batch)

    def _is_outside(self, mark: Mark) -> bool:
        """Whether this is a text that starts on the page, beside the panel."""
        if mark.kind != "text" or mark.is_boxed:
            return False
        for name, axis, space in zip("xy", (self.x, self.y), mark.spaces, strict=True):
            place, low, high = map(
                specimen, (mark.columns[name], *((axis.low, axis.high) if space == "data" else (0, 1)))
            )
            if np.all((place - low) * (place - high) > 0):
                return True
        return False

    def _in_data(self, mark: Mark) -> Mark:
        """Against limits that stand still, a share of the panel is a place like any other."""
        columns, spaces = dict(mark.columns), list(mark.spaces)
        for index, (name, axis) in enumerate((("x", self.x), ("y", self.y))):
            is_still = not (is_live(axis.low) or is_live(axis.high) or axis.scale or self.is_stretched)
            if spaces[index] == "axes" and is_still:
                spaces[index] = "data"
                for key in columns.keys() & {name, f"{name}2"}:
                    columns[key] = axis.low + columns[key] * (axis.high - axis.low)
        return replace(mark, columns=columns, spaces=(spaces[0], spaces[1]))

    def _above_zero(self, mark: Mark) -> Mark:
        """On a log axis matplotlib draws a line towards zero as far as the edge, where Vega would leave it out."""
        columns = dict(mark.columns)
        for name, axis, space in zip("xy", (self.x, self.y), mark.spaces, strict=True):
            if axis.scale.get("type") != "log" or space != "data" or mark.kind not in (*_PATHS, "rule"):
                continue
            # An automatic axis would make room for a place far beyond its edge. There a curve keeps its gap.
            floor = np.minimum(axis.low, axis.high) * (1 if axis.is_automatic else _FAR_BELOW)
            for key in () if axis.is_automatic and mark.kind == "line" else sorted(columns.keys() & {name, f"{name}2"}):
                if is_live(columns[key]) or np.any(columns[key] <= 0):
                    columns[key] = np.where(columns[key] <= 0, floor, columns[key])[()]
        return replace(mark, columns=columns)

    def _place(self, channel: str, field: str | None = None) -> Spec:
        axis = self.x if channel[0] == "x" else self.y
        if channel.endswith("2"):
            return {"field": channel}
        is_titled = axis.guide and "title" not in axis.guide and not is_live(axis.title) and axis.title
        titled = {"title": worded(axis.title)} if is_titled else {}
        return {"field": field or channel, "type": "quantitative", **titled}

    def _layers(self, batch: list[_Encoded]) -> Iterator[Spec]:
        first, mark = batch[0], batch[0].mark
        look: Spec = {"type": _TYPES.get(mark.kind, mark.kind), "fill": None, "stroke": None, "opacity": 1} | mark.style
        encoding: Spec = {}
        fields = []
        for name, value in first.values.items():
            is_shared = all(name in each.single and _identity(each.values[name]) == _identity(value) for each in batch)
            is_shared &= len({each.mark.branch for each in batch}) == 1 or not is_live(value)
            if name in _PLACES and mark.spaces[name[0] == "y"] == "axes":
                encoding[name] = _across_panel(name, everywhere(value, mark.branch) if is_shared else None)
                fields += [] if is_shared else [name]
            elif is_shared and name not in (*_PLACES, "text", "value", "path"):
                look["fontSize" if (name, mark.kind) == ("size", "text") else name] = param(
                    everywhere(value, mark.branch)
                )
            else:
                fields.append(name)
                encoding |= self._channels(name, mark)
        parts = [{name: each.values[name] for name in fields} for each in batch]
        for side in {"fill", "stroke"}.intersection(fields):
            encoding |= _listed_colors(side, parts)
        if mark.kind in _PATHS and len(batch) > 1:
            parts = [columns | {"line": number} for number, columns in enumerate(parts)]
            encoding["detail"] = [*encoding.get("detail", ()), {"field": "line", "type": "nominal"}]
        parts = [part(columns or {"line": 0}, each.mark.branch) for columns, each in zip(parts, batch, strict=True)]
        is_listed = mark.kind != "text" and mark.compared is None and mark.spaces == ("data", "data")
        data = stacked(parts, listed=None if is_listed else []).to_dict()
        look |= {"style": self._styles(mark)} | ({} if is_listed else {"tooltip": False})
        look["style"] += [SIZED] if mark.kind == "symbol" and _is_large(look.get("size")) else []
        look |= {"order": False} if mark.kind in _PATHS else {}
        if mark.kind == "area":
            encoding["y" if "y2" in encoding else "x"] |= {"stack": None} if mark.spaces == ("data", "data") else {}
        if is_listed:
            told = [name for name in fields if name in (*_PLACES, "value")]
            encoding["tooltip"] = [self._place(name[0], name) if name != "value" else _field(name) for name in told]
        if mark.kind != "arrow":
            yield {"data": data, "mark": look, "encoding": encoding}
            return
        length, has_shaft = look.pop("head"), look.pop("shaft")
        if has_shaft:
            yield {"data": data, "mark": look, "encoding": encoding}
        width = look.get("strokeWidth")
        head = arrowheads(round(length, 1), width if isinstance(width, float) else 2, 0.6 if has_shaft else 1000)
        head |= {"style": [head["style"], *look["style"]], "clip": look.get("clip", False)}
        head |= {to: look[name] for name, to in (("stroke", "fill"), ("strokeOpacity", "fillOpacity")) if name in look}
        tips = {"x": self._place("x", "x2"), "y": self._place("y", "y2")}
        yield {
            "data": data,
            "mark": head,
            "encoding": tips | ({"fill": encoding["stroke"]} if "stroke" in encoding else {}),
        }

    def _channels(self, name: str, mark: Mark) -> Spec:
        if name in _PLACES:
            return {name: self._place(name)}
        if name == "value":
            assert mark.scale
            sides = [side for side in ("fill", "stroke") if getattr(mark, side)[0] is None]
            return {side: _field(name) | {"scale": shading(mark.scale), "legend": None} for side in sides}
        if name == "path":
            return {"detail": [{"field": name, "type": "nominal"}]}
        if name == "strokeWidth" and mark.kind in ("line", "polygon"):  # Vega-Lite takes a line's width from its size
            return {"size": _field(name) | {"scale": None}}
        if name == "text":
            return {name: {"field": name, "type": "nominal"}}
        return {
            name: {"field": name, "type": "nominal" if name in ("fill", "stroke") else "quantitative", "scale": None}
        }

    def _styles(self, mark: Mark) -> list[str]:
        """Arrowheads say when data has left an axis that waits to follow it. What the author cut off needs none."""
        is_followed = self.x.is_automatic and self.y.is_automatic and mark.style.get("clip") and mark.compared is None
        has_foot = mark.kind in ("rect", "area") and "log" in (self.x.scale.get("type"), self.y.scale.get("type"))
        return [
            *([] if is_followed and not has_foot else [CLIPPED]),
            *([SHADED] if mark.scale else []),
            *([] if mark.style.get("clip") else [OVERHANGING]),
        ]

    def _image(self, image: _Encoded) -> Spec:
        mark, scale = image.mark, image.mark.scale
        values, edges = mark.columns["value"], {name: mark.columns[name] for name in _PLACES}
        raster = Raster(values, 0, 1)
        if scale:
            ends = np.log10 if scale.is_log else lambda each: each
            shades = len(scale.colors) if scale.is_stepped else SHADES
            raster = Raster(ends(values), ends(scale.low), ends(scale.high), list(scale.colors), shades)
        look = {"type": "image", "url": BLANK_PICTURE, "aspect": False, "smooth": False, "tooltip": False}
        look |= {"style": [SHADED, CLIPPED], "opacity": param(mark.fill[3]), "clip": True}
        encoding = {name: self._place(name) for name in _PLACES}
        return {"data": of_raster(raster, edges).to_dict(), "mark": look, "encoding": encoding}


def _field(name: str) -> Spec:
    return {"field": name, "type": "quantitative"}


def _is_large(size: Any) -> bool:
    return isinstance(size, float) and size > _LARGE


def _listed_colors(side: str, parts: list[dict[str, Any]]) -> Spec:
    """A few fixed colours are written in the spec, where the theme can find them. The rows get their numbers."""
    if any(is_live(each[side]) for each in parts):
        return {}
    colors = np.unique(np.concatenate([np.ravel(each[side]) for each in parts]))
    if not 0 < len(colors) <= _FEW_COLORS:
        return {}
    for each in parts:
        each[side] = np.searchsorted(colors, each[side])
    return {side: {"value": {"expr": f"{code(colors)}[datum.{side}]"}}}


def _scaled(mark: Mark, scale: float) -> Mark:
    """Markers shrink with the figure. Lines and texts shrink less, to stay legible."""
    if scale == 1:
        return mark
    less = round(scale**0.4, 2)
    factors = {"width": less, "size": less if mark.kind == "text" else scale**2}
    columns = {name: value * factors[name] if name in factors else value for name, value in mark.columns.items()}
    style = {key: round(mark.style[key] * less, 1) for key in mark.style if key.endswith(("Offset", "dy", "head"))}
    return replace(mark, columns=columns, style=mark.style | style)


def _as_rule(mark: Mark) -> Mark:
    """A line across the panel, as `axvline` draws one."""
    if (
        mark.kind != "line"
        or mark.spaces.count("axes") != 1
        or np.shape(example_of(mark.columns["xy"[mark.spaces.index("axes")]])) != (2,)
    ):
        return mark
    ends = {name + suffix: column[index] if rank(column := mark.columns[name]) else column
            for name in "xy" for index, suffix in enumerate(("", "2"))}  # fmt: skip
    return replace(mark, kind="rule", columns=mark.columns | ends)


def _across_panel(channel: str, share: Any) -> Spec:
    """`share` is None if it is in the rows."""
    size = "width" if channel[0] == "x" else "height"
    if share is not None and not is_live(share) and share in (0, 1):
        return {"value": size if share == (size == "width") else 0}
    given = f"datum.{channel}" if share is None else code(share)
    return {"value": {"expr": f"{given if size == 'width' else f'(1 - {given})'} * item.mark.group.{size}"}}


def _encoded(mark: Mark, is_themed: bool) -> _Encoded:
    columns = dict(mark.columns)
    if mark.kind == "image":
        return _Encoded(mark, {}, frozenset())
    width = columns.pop("width", 0.0)
    values = columns
    if "size" in columns and mark.kind == "symbol":
        values["size"] = columns["size"] * PIXELS**2
    if "text" in columns:
        values["text"] = columns["text"] if rank(columns["text"]) else worded(columns["text"])
    for side, color in (("fill", mark.fill), ("stroke", mark.stroke)):
        if not is_clear(color) and (side == "fill" or is_live(width) or np.any(width)):
            values |= {} if color[0] is None else {side: css(color, is_themed)}
            values |= {f"{side}Opacity": color[3]} | ({"strokeWidth": width * PIXELS} if side == "stroke" else {})
        elif color[0] is None:
            mark = replace(mark, **{side: (0.0, 0.0, 0.0, 0.0)})  # type: ignore[arg-type]
    return _Encoded(mark, values, frozenset(name for name, value in values.items() if not rank(value)))
