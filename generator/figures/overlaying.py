"""One Vega-Lite spec for the charts that a control chooses between, such as one curve on a linear and a log axis.

Vega-Lite cannot swap one chart for another. So they are laid over each other, panel by panel, and those that are not
chosen have no rows and clear guides.
"""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from .diagrams import name_scales
from .interaction import takes_pointer
from .spec import CONCATS, EXPRESSION_KEYS, Spec, is_panel, rewritten, units, views
from .syntax import literal

_OWN_PARAM = re.compile(r"\b(?:live|raster)_[0-9]+\b")
_KEYED = ("color", "fill", "stroke", "strokeDash", "shape", "size", "opacity")
_PARTS = {"axis": ("domain", "grid", "label", "tick", "title"), "legend": ("gradient", "label", "symbol", "title")}
_OF_THE_WHOLE = ("$schema", "autosize", "background", "config", "padding", "usermeta")


def overlaid(charts: Mapping[str, Spec]) -> Spec:
    """`charts` are stand-alone specs, each under the name of a param that says whether it is chosen."""
    if any(map(takes_pointer, charts.values())):
        raise _no_one_spec()
    whole: Spec = {"datasets": {}}
    params: dict[str, Spec] = {}
    parts = {}
    for chosen, chart in charts.items():
        part = parts[chosen] = _only_where(chosen, chart)
        whole = {key: part.pop(key) for key in _OF_THE_WHOLE if key in part} | whole
        whole["datasets"] |= part.pop("datasets")
        params = params | {param["name"]: param for param in part.pop("params")}
    spec = whole | _merged(parts) | {"params": list(params.values())}
    name_scales(spec)
    return spec


def _only_where(chosen: str, chart: Spec) -> Spec:
    """A copy that draws nothing unless it is chosen, and whose datasets and live values have names of their own."""

    def renamed(node: Any, path: tuple[str, ...]) -> Any:
        if path[-2:] == ("data", "name"):
            return f"{node}_{chosen}"
        is_code = isinstance(node, str) and path[-1] in ("name", "param", *EXPRESSION_KEYS)
        return _OWN_PARAM.sub(rf"\g<0>_{chosen}", node) if is_code else node

    copy: Spec = rewritten(chart | {"datasets": None}, renamed)
    for view in views(copy):
        view.pop("name", None)
        if view.get("data"):
            view["transform"] = [{"filter": chosen}, *view.get("transform", ())]
    return copy | {"datasets": {f"{name}_{chosen}": rows for name, rows in chart["datasets"].items()}}


def _merged(parts: Mapping[str, Spec]) -> Spec:
    first = next(iter(parts.values()))
    titles = {chosen: part.pop("title") for chosen, part in parts.items() if "title" in part}
    texts = (f"{chosen} ? {_expression(title['text'])} : " for chosen, title in titles.items())
    title = {"title": next(iter(titles.values())) | {"text": {"expr": f"{''.join(texts)}''"}}} if titles else {}
    if all(map(is_panel, parts.values())):
        return _layered(parts) | title
    key = next((key for key in CONCATS if key in first), "")
    if not all(len(part.get(key, ())) == len(first.get(key, ())) > 0 for part in parts.values()):
        raise _no_one_spec()
    for part in (part for part in parts.values() if "data" in part):
        for child in (child for child in part[key] if "data" not in child):
            child |= {"data": part["data"], "transform": part["transform"] + child.get("transform", [])}
    panels = [_merged({chosen: part[key][at] for chosen, part in parts.items()}) for at in range(len(first[key]))]
    return {name: value for name, value in first.items() if name not in ("data", "transform")} | {key: panels} | title


def _layered(parts: Mapping[str, Spec]) -> Spec:
    def keys(part: Spec, channel: str) -> list[Any]:
        return [found for unit in units(part) if "field" in (found := unit.encoding.get(channel, {}))]

    differing = [channel for channel in _KEYED if len({str(keys(part, channel)) for part in parts.values()}) > 1]
    sizes = [{key: part.pop(key) for key in ("width", "height") if key in part} for part in parts.values()]
    for chosen, part in parts.items():
        for channel, found in (pair for unit in units(part) for pair in unit.encoding.items()):
            guide = "axis" if channel in ("x", "y") else "legend" if channel in differing else ""
            if guide and found.keys() & {"field", "datum", "aggregate"} and found.get(guide, {}) is not None:
                clear = {f"{piece}Opacity": {"expr": f"{chosen} ? 1 : 0"} for piece in _PARTS[guide]}
                # Left to itself, Vega-Lite puts a second axis on the other side, without its grid.
                place = {
                    "x": {"orient": "bottom"},
                    "y": {"orient": "left", "grid": found.get("type") == "quantitative"},
                }
                found[guide] = place.get(channel, {}) | found.get(guide, {}) | clear
    resolve = {"scale": dict.fromkeys(["x", "y", *differing], "independent")}
    return sizes[0] | {"layer": list(parts.values()), "resolve": resolve}


def _expression(text: Any) -> str:
    return str(text["expr"]) if isinstance(text, dict) else literal(text)


def _no_one_spec() -> UsageError:
    what = "a control chooses between charts with different panels, facets or selections, which no one spec can hold"
    return UsageError(what, "export the figure as .html")
