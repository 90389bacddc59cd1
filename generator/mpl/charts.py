"""From a scene to a Vega-Lite spec: the author's arrangement of panels, each with its axes, legends and colour bars."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine import call, chosen, in_branch, is_live, provided, specimen
from ..figures.columns import stacked
from ..figures.spec import (
    ARRANGED,
    CLIPPED,
    ELASTIC,
    EQUAL,
    IN_LINE,
    LABEL_LETTERS,
    NO_AXES,
    PICTURED,
    SHADED,
    SPACER,
    TITLE_LENGTH,
    Spec,
)
from ..palette import LIGHT
from .arrangement import PAGE, Tree, arranged, has_marginals
from .artists import PIXELS
from .colors import css, is_pale
from .ground import keeps_colors, paper_under_images
from .layers import Plane, code, everywhere, param, part, shading
from .scene import CLEAR, WHITE, Bitmap, Color, ColorBar, Key, Legend, PanelAxis, Scene, Subplot, is_clear
from .stand_ins import example_of
from .wording import worded

# In pixels, on a wide page.
_LOWEST, _NARROWEST, _PHONE = 130, 70, 290
_KEY_HEIGHT = 18
_LEAST_SCALE = 0.6  # of markers and lines, in a figure that is much wider than the page
_UNSEEN = {"type": "point", "opacity": 0, "tooltip": False, "aria": False}
_OWN_SCALES = {"resolve": {"scale": dict.fromkeys(("size", "fill", "stroke"), "independent")}}


def chart_of(scene: Scene) -> Spec:
    """With a param for each live value, as `figures.serialise` gives a chart."""
    if scene.picture:
        spec = _pictured(scene.picture)
    else:
        tree = arranged(scene.panels)
        zoom = tree.zoom()
        styles = [ELASTIC] if any(each.columns > 1 for each in tree.all()) else []
        styles += [ARRANGED] if all(zoom * (each.box[2] - each.box[0]) > _NARROWEST for each in scene.panels) else []
        spec = _nested(tree, zoom, [IN_LINE] if has_marginals(scene.panels) else styles)
        if is_live(scene.title) or scene.title:
            spec = ({"vconcat": [spec]} if "title" in spec else spec) | {
                "title": _title(scene.title, scene.title_color)
            }
    return spec | {"config": {"lineBreak": "\n"}, "datasets": {}}


def _pictured(picture: Bitmap) -> Spec:
    zoom = min(1, (PAGE - 8) / picture.width)
    edges = {"x": {"value": 0}, "x2": {"value": "width"}, "y": {"value": 0}, "y2": {"value": "height"}}
    return {
        "data": stacked([{"url": picture.uri}], listed=[]).to_dict(),
        "mark": {"type": "image", "tooltip": False, "style": [NO_AXES, PICTURED]},
        "encoding": edges | {"url": {"field": "url", "type": "nominal"}},
        "width": round(picture.width * zoom),
        "height": round(picture.height * zoom),
    }


def _title(text: Any, color: str | None) -> Spec:
    text, look = worded(text), {"color": color} if color else {}
    if not is_live(text):
        return {"text": text.split("\n") if "\n" in text else text} | look
    start = example_of(text)
    return {"text": param(text), TITLE_LENGTH: 1000 if "\n" in start else len(start), **look}


def _nested(tree: Tree, zoom: float, styles: list[str]) -> Spec:
    if tree.key:
        grid = {"columns": tree.columns, "align": "each"} if tree.key == "concat" else {}
        return {tree.key: [_nested(each, zoom, styles) for each in tree.parts]} | grid | _OWN_SCALES
    if not tree.parts:
        mark, rows = _UNSEEN | {"style": [SPACER, NO_AXES]}, stacked([{"line": 0}], listed=[]).to_dict()
        return {"data": rows, "mark": mark, "width": 1, "height": 1}
    panel: Subplot = tree.parts[0]
    width, height = (max(round(zoom * side), 20) for side in tree.size)
    height = height if panel.aspect else max(height, _LOWEST // (1 + (IN_LINE in styles)))
    styles = [style for style in styles if style != ELASTIC or not panel.aspect]
    return _panel(panel, width, height, styles, float(np.clip(zoom / (72 * PIXELS), _LEAST_SCALE, 1)))


def _panel(panel: Subplot, width: int, height: int, styles: list[str], scale: float) -> Spec:
    is_painted = keeps_colors(panel)

    def layers(plot: Subplot, own_axes: str) -> Spec:
        plane = Plane(plot.x, plot.y, plot.aspect is not None, is_painted, scale)
        legends = [_legend(legend, width, height, is_painted, scale) for legend in plot.legends if legend.keys]
        bars = [_color_bar(bar, width, height) for bar in plot.color_bars]
        frame = _frame(plot, own_axes, styles, is_painted)
        return {
            "layer": [frame, *plane.layers([*paper_under_images(plot), *plot.marks]), *legends, *bars]
        } | _OWN_SCALES

    spec = layers(panel, "xy")
    if panel.twins:
        apart = {own: "independent" for own, _ in panel.twins} | _OWN_SCALES["resolve"]["scale"]
        spec = {"layer": [spec, *(layers(twin, own) for own, twin in panel.twins)], "resolve": {"scale": apart}}
    view: Spec = {"stroke": LIGHT["rule"]} if panel.is_boxed else {}
    if not any(mark.kind == "image" for mark in panel.marks):  # which the page paints under the panel's background
        view |= _background(panel.background, is_painted)
    titled = next(
        (each for each in (panel, *(twin for _, twin in panel.twins)) if is_live(each.title) or each.title), None
    )
    if titled:
        spec["title"] = _title(titled.title, titled.title_color)
    return spec | {"width": width, "height": height} | ({"view": view} if view else {})


def _background(color: Color, is_painted: bool) -> Spec:
    if is_painted:
        paper = WHITE if is_clear(color) else color
        return {"fill": param(css(paper, is_themed=False)), "fillOpacity": param(paper[3])}
    is_tinted = is_pale(color) and css(color) != LIGHT["paper"]  # as in ggplot's style and seaborn's
    return {"fill": LIGHT["rule"], "fillOpacity": 0.6} if is_tinted else {}


def _frame(panel: Subplot, own_axes: str, styles: list[str], is_painted: bool) -> Spec:
    """Two unseen points, at the limits. They carry the scales and the axes."""
    axes = {"x": panel.x, "y": panel.y}
    ends = {name: call(np.array, [axes[name].low, axes[name].high]) for name in own_axes}
    encoding = {name: {"field": name, "type": "quantitative"} | _axis(axes[name], is_painted) for name in own_axes}
    styles = [CLIPPED, *styles, *([EQUAL] if panel.aspect == 1 and not panel.twins else [])]
    styles += [NO_AXES] if panel.x.guide is None and panel.y.guide is None and not panel.twins else []
    return {"data": stacked([ends], listed=[]).to_dict(), "mark": _UNSEEN | {"style": styles}, "encoding": encoding}


def _axis(axis: PanelAxis, is_painted: bool) -> Spec:
    scale = axis.scale | {"nice": False} | ({} if axis.scale else {"zero": False})
    if axis.is_automatic:
        scale |= {"reverse": True} if example_of(axis.low > axis.high) else {}
    else:
        scale["domain"] = [param(axis.low), param(axis.high)]
    if axis.guide is None:
        return {"scale": scale, "axis": None}
    guide = {"title": param(worded(axis.title)) if is_live(axis.title) or axis.title else None} | axis.guide
    if is_painted and guide.get("grid"):
        guide["gridColor"] = f"{guide.get('gridColor', '#c8c8c8')}ff"
    if axis.ticks is not None:
        guide |= {
            "values": param(axis.ticks),
            "labelOverlap": "greedy",
            "labelFlush": False,
            "tickCount": 1000,
            "format": ".6~g",
        }
    if axis.labels is not None:
        guide["labelExpr"] = _labelled(axis.ticks, axis.labels)
        if guide.get("orient") in ("top", "bottom") and not is_live(axis.ticks):
            lines = [line for label in axis.labels for line in str(specimen(worded(label))).split("\n")]
            guide[LABEL_LETTERS] = [len(axis.labels), max(map(len, lines), default=0)]
    return {"scale": scale, "axis": guide}


def _labelled(ticks: Any, labels: Sequence[Any]) -> str:
    return f"[{', '.join(code(worded(label)) for label in labels)}][indexof({code(ticks)}, datum.value)]"


def _legend(legend: Legend, width: int, height: int, is_painted: bool, scale: float) -> Spec:
    """The rows say which keys are shown, and expressions give each its looks."""
    looks: list[dict[str, Any]] = []
    legend = replace(legend, keys=[*legend.keys, *_blank_key(legend.keys)])
    for key in legend.keys:
        with in_branch(key.branch):
            look = _key(key, not is_painted)
        looks.append({name: everywhere(value, key.branch) for name, value in look.items()})
    guide: Spec = {
        name: {"expr": f"[{', '.join(code(look[name]) for look in looks)}][datum.value]"} for name in looks[0]
    }
    guide["labelExpr"] = guide["labelExpr"]["expr"]
    longest = max(len(str(example_of(look["labelExpr"]))) for look in looks) * 6.5 + 44
    fitting = max(int(min(width, _PHONE) // longest), 1)
    guide |= {
        "labelLimit": _PHONE,
        "labelFontSize": 12 if scale > 0.8 else 11,
        "clipHeight": 14,
        "symbolOpacity": 1,
        "type": "symbol",
    }
    guide["symbolStrokeWidth"] = 1.75  # Vega measures the keys with one width for all
    guide["title"] = param(worded(legend.title)) if is_live(legend.title) or legend.title else None
    has_grown = legend.font_size * PIXELS * scale < 11  # and so may cover what the author kept it clear of
    is_too_tall = has_grown and _KEY_HEIGHT * len(looks) / legend.columns > height / 4
    if legend.corner and not is_too_tall and longest < 0.9 * min(width, _PHONE):
        guide |= {"orient": legend.corner, "offset": 6, "padding": 4, "columns": min(legend.columns, fitting)}
        guide |= {"fillColor": "paper", "strokeColor": LIGHT["rule"], "cornerRadius": 3} if legend.is_framed else {}
    else:
        guide |= {"orient": "top", "offset": 8, "columns": fitting}
    if is_painted:  # its keys have the colours of the marks, which need the same ground
        ink = css(legend.ink, is_themed=False)
        guide |= {"labelColor": ink, "titleColor": ink, "padding": 4, "cornerRadius": 3}
        is_bare = guide["orient"] != "top" and not legend.is_framed
        guide |= {} if is_bare else {"fillColor": css(legend.paper, is_themed=False)}
    parts = [part({"key": number}, key.branch) for number, key in enumerate(legend.keys)]
    size = {"field": "key", "type": "ordinal", "scale": {"type": "ordinal", "range": [520]}, "legend": guide}
    # Vega-Lite lets a legend choose the fill of its keys only if that of the mark is a field.
    fill = {"field": "key", "type": "nominal", "scale": None}
    encoding = {"size": size, "fill": fill, "x": {"value": 20}, "y": {"value": 20}}
    return {"data": stacked(parts, listed=[]).to_dict(), "mark": _UNSEEN | {"filled": True}, "encoding": encoding}


def _blank_key(keys: Sequence[Key]) -> list[Key]:
    """For the states at which no other is shown, since Vega gives an empty legend no finite size."""
    is_empty: Any = True
    for key in keys:
        is_empty = chosen(key.branch, False, is_empty)
    return [Key("", "circle", CLEAR, CLEAR, branch=provided(is_empty))] if is_live(is_empty) else []


def _key(key: Key, is_themed: bool) -> dict[str, Any]:
    def paint(color: Any) -> Any:
        if is_clear(color):
            return "transparent"
        is_solid = is_live(color[3]) or color[3] > 0.95
        return css(color, is_themed, None if is_solid else max(color[3], 0.2))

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
        guide |= {"orient": "right", "titleOrient": "right", "gradientLength": min(height, 200), "tickCount": 5}
    else:
        guide |= {"orient": "bottom", "direction": "horizontal", "gradientLength": min(width, 240)}
    if bar.ticks is not None:
        guide |= {"values": param(bar.ticks)} | ({"labelExpr": _labelled(bar.ticks, bar.labels)} if bar.labels else {})
    fill = {
        "field": "value",
        "type": "quantitative",
        "scale": shading(bar.scale),
        "legend": guide | {"gradientOpacity": 1},
    }
    data = stacked([{"value": bar.scale.low}], listed=[]).to_dict()
    encoding = {"fill": fill, "x": {"value": 20}, "y": {"value": 20}}
    return {"data": data, "mark": _UNSEEN | {"style": [SHADED]}, "encoding": encoding}
