"""From a scene to a Vega-Lite spec: the author's arrangement of panels, each with its axes, legends and colour bars."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import call, in_branch, is_live
from ..figures.columns import stacked
from ..figures.spec import CLIPPED, EQUAL, NO_AXES, PICTURED, SHADED, TITLE_LENGTH, Spec
from ..palette import LIGHT
from .colors import css, is_pale
from .layers import Plane, code, everywhere, param, part, shading
from .scene import Bitmap, ColorBar, Key, Legend, PanelAxis, Scene, Subplot, is_clear
from .stand_ins import example_of
from .wording import worded

# In pixels, on a wide page.
_PAGE, _GAP, _AXIS, _COLOR_BAR = 672, 24, 56, 76
_TALLEST, _LOWEST, _MOST_TO_AN_INCH, _PHONE = 390, 130, 125, 290
_UNSEEN = {"type": "point", "opacity": 0, "tooltip": False, "aria": False}
_OWN_SCALES = {"resolve": {"scale": dict.fromkeys(("size", "fill", "stroke"), "independent")}}


def chart_of(scene: Scene) -> Spec:
    """With a param for each live value, as `figures.serialise` gives a chart."""
    if scene.picture:
        spec = _pictured(scene.picture)
    else:
        tree = _arranged(scene.panels)
        across = min((_PAGE - pixels) / inches for inches, pixels in tree.rows())
        spec = tree.spec(min(across, _MOST_TO_AN_INCH, _TALLEST * tree.depth**0.6 / tree.height))
        if is_live(scene.title) or scene.title:
            spec = ({"vconcat": [spec]} if "title" in spec else spec) | {"title": _title(scene.title)}
    return spec | {"config": {"lineBreak": "\n"}, "datasets": {}}


def _pictured(picture: Bitmap) -> Spec:
    zoom = min(1, (_PAGE - 8) / picture.width)
    edges = {"x": {"value": 0}, "x2": {"value": "width"}, "y": {"value": 0}, "y2": {"value": "height"}}
    return {
        "data": stacked([{"url": picture.uri}], listed=[]).to_dict(),
        "mark": {"type": "image", "tooltip": False, "style": [NO_AXES, PICTURED]},
        "encoding": edges | {"url": {"field": "url", "type": "nominal"}},
        "width": round(picture.width * zoom),
        "height": round(picture.height * zoom),
    }


def _title(text: Any) -> Spec:
    text = worded(text)
    if not is_live(text):
        return {"text": text.split("\n") if "\n" in text else text}
    start = example_of(text)
    return {"text": param(text), TITLE_LENGTH: 1000 if "\n" in start else len(start)}


@dataclass(frozen=True)
class _Tree:
    """Panels side by side, or one above another."""

    key: str  # "hconcat" or "vconcat"; empty for one panel
    parts: Sequence[Any]

    @property
    def size(self) -> tuple[float, float]:
        """Of one panel, in inches."""
        panel: Subplot = self.parts[0]
        width, height = panel.box[2] - panel.box[0], panel.box[3] - panel.box[1]
        across, up = (abs(float(example_of(axis.high - axis.low))) for axis in (panel.x, panel.y))
        if panel.aspect and not panel.keeps_box and across and up:
            shape = up * panel.aspect / across
            return min(width, height / shape), min(height, width * shape)
        return width, height

    @property
    def height(self) -> float:
        heights = [each.height for each in self.parts] if self.key else [self.size[1]]
        return float(sum(heights) if self.key == "vconcat" else max(heights))

    @property
    def depth(self) -> int:
        depths = [each.depth for each in self.parts] if self.key else [1]
        return int(sum(depths) if self.key == "vconcat" else max(depths))

    def rows(self) -> list[tuple[float, float]]:
        """For each way across: the inches of its panels, and the pixels of all else."""
        if not self.key:
            panel: Subplot = self.parts[0]
            bars = sum(bar.is_vertical for bar in panel.color_bars)
            guides = sum(each.y.guide is not None for each in (panel, *(twin for _, twin in panel.twins)))
            return [(self.size[0], _AXIS * guides + _COLOR_BAR * bars + 8 * (not guides))]
        if self.key == "vconcat":
            return [row for each in self.parts for row in each.rows()]
        inches, pixels = np.sum([max(each.rows()) for each in self.parts], axis=0)
        return [(inches, min(pixels + _GAP * (len(self.parts) - 1), 0.45 * _PAGE))]

    def spec(self, zoom: float) -> Spec:
        if self.key:
            return {self.key: [each.spec(zoom) for each in self.parts]} | _OWN_SCALES
        panel: Subplot = self.parts[0]
        width, height = (max(round(zoom * side), 20) for side in self.size)
        return _panel(panel, width, height if panel.aspect else max(height, _LOWEST))


def _arranged(panels: Sequence[Subplot]) -> _Tree:
    """By cuts right across the figure, and then across each piece."""
    for key, start in (("vconcat", 1), ("hconcat", 0)):
        groups: list[list[Subplot]] = []
        for panel in sorted(panels, key=lambda each: each.box[start]):
            if not groups or panel.box[start] >= max(each.box[start + 2] for each in groups[-1]) - 1e-6:
                groups.append([])
            groups[-1].append(panel)
        if len(groups) > 1:
            return _Tree(key, list(map(_arranged, groups)))
    return _Tree("", panels)


def can_arrange(panels: Sequence[Subplot]) -> bool:
    def is_whole(tree: _Tree) -> bool:
        return all(map(is_whole, tree.parts)) if tree.key else len(tree.parts) == 1

    return is_whole(_arranged(panels))


def _panel(panel: Subplot, width: int, height: int) -> Spec:
    spec: Spec = {"layer": list(_layers(panel, "xy", width, height))} | _OWN_SCALES
    if panel.twins:
        twins = [{"layer": list(_layers(twin, own, width, height))} | _OWN_SCALES for own, twin in panel.twins]
        apart = {own: "independent" for own, _ in panel.twins} | _OWN_SCALES["resolve"]["scale"]
        spec = {"layer": [spec, *twins], "resolve": {"scale": apart}}
    view: Spec = {"stroke": LIGHT["rule"]} if panel.is_boxed else {}
    if is_pale(panel.background):  # as in ggplot's style and seaborn's
        view |= {"fill": LIGHT["rule"], "fillOpacity": 0.6} if css(panel.background) != LIGHT["paper"] else {}
    elif not is_clear(panel.background):
        view |= {"fill": param(css(panel.background, is_themed=False)), "fillOpacity": param(panel.background[3])}
    titled = next(
        (each for each in (panel, *(twin for _, twin in panel.twins)) if is_live(each.title) or each.title), None
    )
    if titled:
        spec["title"] = _title(titled.title) | ({"color": titled.title_color} if titled.title_color else {})
    return spec | {"width": width, "height": height} | ({"view": view} if view else {})


def _is_painted(panel: Subplot) -> bool:
    """Whether its marks lie on colours that are the same on a dark page."""
    covers = any(mark.kind == "image" or (mark.kind == "polygon" and mark.is_backdrop) for mark in panel.marks)
    return covers or not (is_clear(panel.background) or is_pale(panel.background))


def _layers(panel: Subplot, own_axes: str, width: int, height: int) -> Iterator[Spec]:
    yield _frame(panel, own_axes)
    yield from Plane(panel.x, panel.y, panel.aspect is not None, _is_painted(panel)).layers(panel.marks)
    yield from (_legend(legend, width) for legend in panel.legends if legend.keys)
    yield from (_color_bar(bar, width, height) for bar in panel.color_bars)


def _frame(panel: Subplot, own_axes: str) -> Spec:
    """Two unseen points, at the limits. They carry the scales and the axes."""
    axes = {"x": panel.x, "y": panel.y}
    ends = {name: call(np.array, [axes[name].low, axes[name].high]) for name in own_axes}
    encoding = {name: {"field": name, "type": "quantitative"} | _axis(axes[name]) for name in own_axes}
    styles = [CLIPPED, *([EQUAL] if panel.aspect == 1 and not panel.twins else [])]
    styles += [NO_AXES] if panel.x.guide is None and panel.y.guide is None and not panel.twins else []
    return {"data": stacked([ends], listed=[]).to_dict(), "mark": _UNSEEN | {"style": styles}, "encoding": encoding}


def _axis(axis: PanelAxis) -> Spec:
    scale = axis.scale | {"nice": False} | ({} if axis.scale else {"zero": False})
    if axis.is_automatic:
        scale |= {"reverse": True} if example_of(axis.low > axis.high) else {}
    else:
        scale["domain"] = [param(axis.low), param(axis.high)]
    if axis.guide is None:
        return {"scale": scale, "axis": None}
    guide = axis.guide | {"title": param(worded(axis.title)) if is_live(axis.title) or axis.title else None}
    if axis.ticks is not None:
        guide |= {
            "values": param(axis.ticks),
            "labelOverlap": "greedy",
            "labelFlush": False,
            "tickCount": 1000,
            "format": ".6~g",
        }
    if axis.labels is not None:
        labels = ", ".join(code(worded(label)) for label in axis.labels)
        guide["labelExpr"] = f"[{labels}][indexof({code(axis.ticks)}, datum.value)]"
    return {"scale": scale, "axis": guide}


def _legend(legend: Legend, width: int) -> Spec:
    """The rows say which keys are shown, and expressions give each its looks."""
    looks: list[dict[str, Any]] = []
    for key in legend.keys:
        with in_branch(key.branch):
            look = _key(key)
        looks.append({name: everywhere(value, key.branch) for name, value in look.items()})
    guide: Spec = {
        name: {"expr": f"[{', '.join(code(look[name]) for look in looks)}][datum.value]"} for name in looks[0]
    }
    guide["labelExpr"] = guide["labelExpr"]["expr"]
    longest = max(len(str(example_of(look["labelExpr"]))) for look in looks) * 6.5 + 44
    fitting = max(int(min(width, _PHONE) // longest), 1)
    guide |= {"labelLimit": _PHONE, "labelFontSize": 12, "clipHeight": 14, "symbolOpacity": 1, "type": "symbol"}
    guide["symbolStrokeWidth"] = 1.75  # Vega measures the keys with one width for all
    guide["title"] = param(worded(legend.title)) if is_live(legend.title) or legend.title else None
    if legend.corner and longest < 0.9 * min(width, _PHONE):
        guide |= {"orient": legend.corner, "offset": 6, "padding": 4, "columns": min(legend.columns, fitting)}
        guide |= {"fillColor": "paper", "strokeColor": LIGHT["rule"], "cornerRadius": 3} if legend.is_framed else {}
    else:
        guide |= {"orient": "top", "offset": 8, "columns": fitting}
    parts = [part({"key": number}, key.branch) for number, key in enumerate(legend.keys)]
    size = {"field": "key", "type": "ordinal", "scale": {"type": "ordinal", "range": [520]}, "legend": guide}
    # Vega-Lite lets a legend choose the fill of its keys only if that of the mark is a field.
    fill = {"field": "key", "type": "nominal", "scale": None}
    encoding = {"size": size, "fill": fill, "x": {"value": 20}, "y": {"value": 20}}
    return {"data": stacked(parts, listed=[]).to_dict(), "mark": _UNSEEN | {"filled": True}, "encoding": encoding}


def _key(key: Key) -> dict[str, Any]:
    def paint(color: Any) -> Any:
        if is_clear(color):
            return "transparent"
        return (
            css(color)
            if is_live(color[3]) or color[3] > 0.95
            else css(color) + f"{round(255 * max(color[3], 0.2)):02x}"
        )

    return {
        "labelExpr": worded(key.text),
        "symbolType": key.shape,
        "symbolFillColor": paint(key.fill),
        "symbolStrokeColor": paint(key.stroke),
        "symbolDash": list(key.dash or (1, 0)),
    }


def _color_bar(bar: ColorBar, width: int, height: int) -> Spec:
    guide: Spec = {"type": "gradient", "title": param(worded(bar.title)) if is_live(bar.title) or bar.title else None}
    if bar.is_vertical:
        guide |= {"orient": "right", "titleOrient": "right", "gradientLength": min(height, 200)}
    else:
        guide |= {"orient": "bottom", "direction": "horizontal", "gradientLength": min(width, 240)}
    fill = {
        "field": "value",
        "type": "quantitative",
        "scale": shading(bar.scale),
        "legend": guide | {"gradientOpacity": 1},
    }
    data = stacked([{"value": bar.scale.low}], listed=[]).to_dict()
    encoding = {"fill": fill, "x": {"value": 20}, "y": {"value": 20}}
    return {"data": data, "mark": _UNSEEN | {"style": [SHADED]}, "encoding": encoding}
