"""How a chart looks unless its author says otherwise, and how its colours follow the page."""

from typing import Any

from ..palette import LIGHT, PALETTE, SHAPES
from .spec import Spec, listed, rewritten, scopes

# The page shows its own type. These fonts share their measures, so the build and the browser lay text out alike.
_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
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
    "font": _FONT,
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

_VARIABLES = (
    {name: name for name in LIGHT}
    | {color: name for name, color in LIGHT.items()}
    | dict.fromkeys(("black", "#000", "#000000", "#111", "#222", "#333", "#333333", "#444"), "ink")
    | dict.fromkeys(("white", "#fff"), "paper")
    | {"gray": "grey"}
)


def styled(config: Spec, defaults: Spec = _CONFIG) -> Spec:
    """An author's configuration, over the defaults."""
    merged = {key: styled(config[key], defaults[key]) for key in config if _both_dicts(config[key], defaults.get(key))}
    return defaults | config | merged


def _both_dicts(first: Any, second: Any) -> bool:
    return isinstance(first, dict) and isinstance(second, dict)


def keep_labels_inside(vega: Spec) -> None:
    """Text in the style "beside" goes to the left of its place once that is well to the right."""
    flipped = "item.x > 0.65 * item.mark.group.width"
    for mark in (mark for scope in scopes(vega) for mark in scope.get("marks", ())):
        if "beside" in listed(mark.get("style")):
            update = mark["encode"]["update"]
            # Taken out and put back, because Vega works through the channels in order and `x` must come first.
            del update["align"]
            gap = update.pop("dx")["value"]
            update["align"] = {"signal": f"{flipped} ? 'right' : 'left'"}
            update["dx"] = {"signal": f"{flipped} ? -{gap} : {gap}"}


def themed(vega: Spec) -> Spec:
    """Palette colours, black and white become CSS variables, except on a scale that blends them."""

    def variable(color: Any) -> Any:
        return (
            f"var(--{_VARIABLES[color.lower()]})" if isinstance(color, str) and color.lower() in _VARIABLES else color
        )

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        keys = [key.lower() for key in path if key != "value"]
        if keys and keys[-1].endswith(("color", "fill", "stroke", "category", "background")) and "values" not in keys:
            return variable(node)
        if path[-1:] == ("scales",) and isinstance(node, dict) and node["type"] == "ordinal":
            return node | {"range": rewritten(node["range"], lambda color, _: variable(color))}
        return node

    return dict(rewritten(vega, convert))
