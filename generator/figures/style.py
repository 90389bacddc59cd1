"""How a chart looks unless its author says otherwise, and how its colours follow the page."""

import colorsys
import re
from collections.abc import Iterator
from typing import Any

from ..palette import LIGHT, PALETTE, SHAPES
from .spec import Spec, listed, marks_in, rewritten, scopes
from .syntax import member

# The page shows its own type. These fonts share their measures, so the build and the browser lay text out alike.
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
_SIZE = 13
_INK, _MUTED, _RULE, _PAPER = (LIGHT[name] for name in ("ink", "muted", "rule", "paper"))
_TEXT = {
    "labelColor": _MUTED,
    "labelFontSize": _SIZE,
    "titleColor": _INK,
    "titleFontSize": _SIZE,
    "titleFontWeight": 400,
}

_CONFIG: Spec = {
    "font": FONT,
    "padding": 4,
    "view": {"stroke": None, "step": 28},
    "mark": {"color": LIGHT["blue"]},
    "line": {"strokeWidth": 2.25, "strokeJoin": "round"},
    "rule": {"color": _INK},
    "text": {"color": _INK, "fontSize": _SIZE},
    "boxplot": {"median": {"color": _PAPER}},
    "title": {"anchor": "start", "color": _INK, "subtitleColor": _MUTED, "fontSize": _SIZE + 1, "fontWeight": 600},
    "axis": _TEXT | {"domainColor": _MUTED, "tickColor": _MUTED, "gridColor": _RULE, "tickSize": 4, "titlePadding": 8},
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 7},
    "axisYQuantitative": {"tickCount": 5},
    "axisQuantitative": {"labelSeparation": 4},
    "legend": _TEXT
    | {"labelColor": _INK, "orient": "top", "offset": 12, "columnPadding": 18, "gradientThickness": 10}
    | {"symbolBaseFillColor": _MUTED, "symbolBaseStrokeColor": _MUTED, "gradientStrokeColor": _RULE},
    "header": _TEXT | {"labelColor": _INK},
    "concat": {"spacing": 24},
    "range": {
        "category": [LIGHT[name] for name in PALETTE],
        "symbol": list(SHAPES),
        "heatmap": {"scheme": "viridis"},
        "ramp": {"scheme": "viridis"},
    },
}

_NEARLY_BLACK = re.compile("#[0-4]{3}|#(?:[0-4][0-9a-fA-F]){3}")
_HEX = re.compile(r"#[0-9a-fA-F]{6}\b")
_LUMINANCE = (0.2126, 0.7152, 0.0722)
_DIM = 0.075  # a luminance that has a contrast of about 2 with the dark page
_VARIABLES = (
    {name: name for name in LIGHT}
    | {color: name for name, color in LIGHT.items()}
    | {"black": "ink"}
    | dict.fromkeys(("white", "#fff"), "paper")
    | {"gray": "grey"}
)

# Named colours that would vanish on a dark page, and what stands for them there.
_ON_DARK = {
    "navy": "#8c9cf5",
    "darkblue": "#8595ff",
    "mediumblue": "#7a8aff",
    "midnightblue": "#9aa2dd",
    "darkslateblue": "#a59bdb",
    "indigo": "#b784ea",
    "darkmagenta": "#d97ad9",
    "maroon": "#d98585",
    "darkred": "#e87c7c",
    "darkgreen": "#5cb85c",
    "darkslategray": "#8fb3b3",
    "darkslategrey": "#8fb3b3",
}


def styled(config: Spec, defaults: Spec = _CONFIG) -> Spec:
    """An author's configuration, over the defaults."""
    merged = {key: styled(config[key], defaults[key]) for key in config if _both_dicts(config[key], defaults.get(key))}
    return defaults | config | merged


def _both_dicts(first: Any, second: Any) -> bool:
    return isinstance(first, dict) and isinstance(second, dict)


def keep_labels_inside(vega: Spec) -> None:
    """Text in the style "beside" goes to the left of its place once that is well to the right."""
    flipped = "item.x > 0.65 * item.mark.group.width"
    for mark in marks_in(vega):
        if "beside" in listed(mark.get("style")):
            update = mark["encode"]["update"]
            # Taken out and put back, because Vega works through the channels in order and `x` must come first.
            del update["align"]
            gap = update.pop("dx")["value"]
            update["align"] = {"signal": f"{flipped} ? 'right' : 'left'"}
            update["dx"] = {"signal": f"{flipped} ? -{gap} : {gap}"}


def round_shades(vega: Spec) -> None:
    """To what a screen can show, so that a grid's empty cells are neither redrawn nor painted."""
    for mark in (mark for mark in marks_in(vega) if mark["type"] == "rect"):
        shade = mark["encode"]["update"].get("opacity")
        if isinstance(shade, dict) and shade.keys() == {"scale", "field"}:
            exact = f"scale('{shade['scale']}', {member(shade['field'])})"
            mark["encode"]["update"]["opacity"] = {"signal": f"round({exact} * 200) / 200 || 0"}


def themed(vega: Spec) -> Spec:
    """Palette colours, black and white become CSS variables, except on a scale that blends them."""
    live: list[Spec] = []

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        keys = [key.lower() for key in path if key != "value"]
        if keys and keys[-1].endswith(("color", "fill", "stroke", "category", "background")):
            if isinstance(node, dict) and "signal" in node and "scale" not in node:
                live.append(node)
            return _lifted(_variable(node))
        if path[-1:] == ("scales",) and isinstance(node, dict) and node["type"] == "ordinal":
            return node | {"range": rewritten(node["range"], lambda color, _: _variable(color))}
        return node

    given = [mark["encode"] for mark in _cell_labels(vega)]
    vega = dict(rewritten(vega, convert))
    for mark, encode in zip(_cell_labels(vega), given, strict=True):
        mark["encode"] = encode
    written = {each: _lifted(_variable(each)) for color in live for each in _HEX.findall(color["signal"])}
    for color in live:
        color["signal"] = f"theme_colors[{color['signal']}] || ({color['signal']})"
    if live:
        colors = {name: _variable(name) for name in _VARIABLES | _ON_DARK} | written
        vega["signals"].insert(0, {"name": "theme_colors", "value": colors})
    return vega


def _cell_labels(vega: Spec) -> Iterator[Spec]:
    """Text on a heat map keeps its colours, as the cells under it do."""
    blended = {scale["name"] for scope in scopes(vega) for scale in scope.get("scales", ()) if "interpolate" in scale}
    for marks in (scope.get("marks", ()) for scope in scopes(vega)):
        cells = (mark for mark in marks if mark["type"] == "rect" and "rect" in listed(mark.get("style")))
        if any(fill.get("scale") in blended for mark in cells for fill in listed(mark["encode"]["update"].get("fill"))):
            yield from (mark for mark in marks if mark["type"] == "text")


def _lifted(color: Any) -> Any:
    """A dark colour turns lighter on a dark page. Those of a scale stay as they are, to keep their order."""
    if not isinstance(color, str) or not re.fullmatch("#[0-9a-fA-F]{6}", color):
        return color
    parts = [part / 255 for part in bytes.fromhex(color[1:])]
    if sum(weight * part**2.2 for weight, part in zip(_LUMINANCE, parts, strict=True)) > _DIM:
        return color
    hue, _, saturation = colorsys.rgb_to_hls(*parts)
    lighter = bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.72, 0.85 * saturation))
    return f"light-dark({color}, #{lighter.hex()})"


def _variable(color: Any) -> Any:
    if not isinstance(color, str):
        return color
    if color.lower() in _ON_DARK:
        return f"light-dark({color}, {_ON_DARK[color.lower()]})"
    name = _VARIABLES.get(color.lower(), "ink" if _NEARLY_BLACK.fullmatch(color) else None)
    return f"var(--{name})" if name else color
