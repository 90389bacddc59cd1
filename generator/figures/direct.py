"""Works out how the page can move a chart's marks without Vega, for as long as its axes and legends hold still."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .dataflow import Dataflow, Item, NotPlain, Table, Value
from .draft import Start
from .offscale import OFF_SCALE
from .scene import frames_of, is_series
from .spec import Spec, compact, listed, rewritten, scopes
from .syntax import is_string, member, tokens, unquoted
from .ticks import name_sliding_axes

_PAINT = "fill fillOpacity stroke strokeOpacity strokeWidth strokeCap strokeJoin strokeDash strokeDashOffset opacity"
_PLACE = "x x2 xc width y y2 yc height"
_CHANNELS = {
    "line": "defined interpolate orient",
    "area": "defined interpolate orient",
    "symbol": "shape size angle",
    "rule": "",
    "rect": "",
    "text": "text align baseline dx dy angle font fontSize fontWeight fontStyle limit lineBreak lineHeight",
    "image": "url aspect smooth",
}
_UNSEEN = ("tooltip", "cursor", "description", "aria", "ariaRole", "ariaRoleDescription")
_CURVES = ("linear", "step", "step-before", "step-after")
_MARK_KEYS = {"name", "type", "role", "style", "from", "encode", "sort", "clip", "interactive", "aria", "description"}
_SCALE_KEYS = ("scale", "gridScale", "fill", "stroke", "size", "shape", "opacity", "strokeDash", "strokeWidth")

# Vega's own configuration, where it bears on these marks.
_BLUE = "#4c78a8"
_DEFAULTS: Spec = {
    "line": {"stroke": _BLUE, "strokeWidth": 2},
    "area": {"fill": _BLUE},
    "symbol": {"fill": _BLUE, "size": 64},
    "rule": {"stroke": "#000"},
    "rect": {"fill": _BLUE},
    "text": {"fill": "#000", "font": "sans-serif", "fontSize": 11},
}
_STYLES: Spec = {
    "point": {"size": 30, "strokeWidth": 2, "shape": "circle"},
    "circle": {"size": 30, "strokeWidth": 2},
    "square": {"size": 30, "strokeWidth": 2, "shape": "square"},
}


@dataclass(frozen=True)
class Shortcut:
    program: Spec  # for js/figure/direct.js
    readings: dict[str, str]  # by key, the expressions whose values it needs with each picture


def shortcut(vega: Spec, start: Start, pinned: list[str]) -> Shortcut:
    """Raises `NotPlain` unless all of the chart is plain. Names the marks, and adds what the readings need."""
    if "projections" in vega or any(
        signal.keys() - {"name", "value", "update"} for scope in scopes(vega) for signal in scope.get("signals", ())
    ):
        raise NotPlain("a map, or a signal with events of its own")
    lists = (name for name, rows in start.datasets.items() if isinstance(rows, list))
    flow = Dataflow(
        vega, {*start.signals, "framing", "coarse"}, {*start.rows, *lists, *(f"pinned_{n}" for n in pinned)}
    )
    config = vega.get("config", {})
    drawn = list(_marks(flow, vega, {side: Value(flow.signal(side), False) for side in ("width", "height")}, config))
    titles = [(title, _title(flow, title, config)) for scope in scopes(vega) if (title := _live_title(scope))]
    held = _held(flow, vega)
    axes = {name: _domain(flow, name) for name in flow.scales if name.rpartition("_")[2] in ("x", "y")}
    # Nothing can fail from here on, so a chart that is not plain is left as it was.
    for number, (part, described) in enumerate([*drawn, *titles]):
        described["name"] = part.setdefault("name", f"direct_{number}")
    for key, added in flow.helpers.items():
        vega.setdefault(key, []).extend(added)
    marks = [described for _, described in [*drawn, *titles]]
    slides = name_sliding_axes(vega, flow.scales, held)
    return Shortcut({"steps": flow.steps, "marks": marks, "held": held, "slides": slides, "axes": axes}, flow.readings)


def _marks(flow: Dataflow, panel: Spec, size: dict[str, Value], config: Spec) -> Iterator[tuple[Spec, Spec]]:
    """Each mark, or each group around a set of lines, with how to draw it."""
    for mark in panel.get("marks", ()):
        facet = mark.get("from", {}).get("facet")
        if mark["type"] != "group":
            yield mark, _mark(flow, mark, mark.get("from", {}).get("data"), [], size, config)
        elif not mark.get("from"):
            update = mark.get("encode", {}).get("update", {})
            own = {side: flow.expression(_rules(update.get(side, {"value": 0}))) for side in size}
            yield from _marks(flow, mark, own, config)
        elif facet and is_series(mark) and [inner["type"] for inner in mark["marks"]] in (["line"], ["area"]):
            [inner] = mark["marks"]
            described = _mark(flow, inner, facet["data"], listed(facet["groupby"]), size, config)
            yield mark, described | {"inner": f"mark-{inner['type']} role-mark {inner.get('name', '')}"}
        else:
            raise NotPlain("facets")


def _mark(flow: Dataflow, mark: Spec, data: str | None, keys: list[str], size: dict[str, Value], config: Spec) -> Spec:
    kind = mark["type"]
    if kind not in _CHANNELS or mark.keys() - _MARK_KEYS or not data:
        raise NotPlain(f"this `{kind}` mark")
    table, channels = flow.table(data), dict[str, Value]()
    item, fixed = Item(channels, size), {}
    for channel, rules in _encoding(mark, config).items():
        if channel not in f"{_PAINT} {_PLACE} {_CHANNELS[kind]}".split():
            raise NotPlain(f"the channel `{channel}`")
        if channel == "interpolate" and rules not in ({"value": curve} for curve in _CURVES):
            raise NotPlain("a smooth curve")
        if isinstance(rules, dict) and rules.keys() == {"value"} and channel not in _PLACE.split():
            fixed[channel] = json.loads(_rules(rules))
        else:
            channels[channel] = flow.expression(_rules(rules), table, item)
    if kind != "rule":
        _place(flow, table, item, channels, swaps=kind in ("rect", "image"))
    if kind == "image" and not {"width", "height"} <= channels.keys():
        raise NotPlain("an image that takes its size from its file")
    clip = mark.get("clip", False)
    if isinstance(clip, dict) and "signal" not in clip:
        raise NotPlain("clipping to a shape")
    described = {
        "type": kind,
        "length": table.length,
        "fixed": fixed,
        "all": {channel: value.step for channel, value in channels.items() if not value.per_row},
        "each": {channel: value.step for channel, value in channels.items() if value.per_row},
        "clip": flow.step("value", "$0&&[$1,$2]", [flow.literal(clip), size["width"].step, size["height"].step]),
    }
    if kind in ("line", "area"):
        described["series"] = flow.groups(table, keys, mark.get("sort"), _of_item, item)
    elif "sort" in mark:
        raise NotPlain("sorted marks")
    return described | ({"warns": True} if mark.get("role") == OFF_SCALE else {})


def _of_item(field: str) -> str:
    return field if field.startswith("datum") else f"item.{field}"


def _encoding(mark: Spec, config: Spec) -> Spec:
    """A mark's channels, over the defaults that Vega would give it."""
    given = mark["encode"].get("enter", {}) | mark["encode"].get("update", {})
    defaults: Spec = {}
    if "role" not in mark:
        defaults = config.get("mark", {}) | _DEFAULTS.get(mark["type"], {}) | config.get(mark["type"], {})
        if given.keys() & {"fill", "stroke"}:
            defaults = {key: value for key, value in defaults.items() if key not in ("fill", "stroke")}
    if mark["type"] == "text" and "lineBreak" in config:
        defaults.setdefault("lineBreak", config["lineBreak"])
    for style in listed(mark.get("style")):
        defaults |= _STYLES.get(style, {}) | config.get("style", {}).get(style, {})
    others = {key: _reference(value) for key, value in defaults.items() if key not in given}
    return {key: rules for key, rules in (others | given).items() if key not in _UNSEEN and rules is not None}


def _reference(value: Any) -> Spec:
    return value if isinstance(value, dict) and "signal" in value else {"value": value}


def _rules(rules: Spec | list[Spec]) -> str:
    """The expression for a channel: that of the first of its rules whose test holds."""
    text = ""
    for rule in listed(rules):
        if "test" not in rule:
            return text + _rule(rule)
        text += f"({rule['test']}) ? {_rule(rule)} : "
    return f"{text}null"


def _rule(rule: Any) -> str:
    if not isinstance(rule, dict):
        return json.dumps(rule)
    known = {"test", "signal", "field", "value", "scale", "band", "mult", "offset"}
    if rule.keys() - known or isinstance(rule.get("value"), dict) or not isinstance(rule.get("scale", ""), str):
        raise NotPlain("a gradient, or a rare way to give a channel")
    match rule:
        case {"signal": signal}:
            text = f"({signal})"
        case {"field": str(field)}:
            text = member(field)
        case {"field": {"group": str(side), **others}} if not others:
            text = f"item.mark.group.{side}"
        case {"field": _}:
            raise NotPlain("a field that is looked up")
        case _:
            text = json.dumps(rule["value"]) if "value" in rule else ""
    if "scale" in rule:
        name = json.dumps(rule["scale"])
        terms = [f"scale({name}, {text})"] if text else []
        terms += [f"bandwidth({name}) * {_rule(rule['band'])}"] if rule.get("band") else []
        text = " + ".join(terms) or "0"
    # As in Vega, a factor binds to the last term alone.
    for key, operator in (("mult", "*"), ("offset", "+")):
        if rule.get(key) is not None:
            text = f"{text or 'null'} {operator} ({_rule(rule[key])})"
    return text or "null"


def _place(flow: Dataflow, table: Table, item: Item, channels: dict[str, Value], *, swaps: bool) -> None:
    """Ends and centres become a start and a size."""
    for start, size in (("x", "width"), ("y", "height")):
        first, last, texts = f"item.{start}", f"item.{start}2", {}
        extent = f"(item.{size} || 0)" if size in channels else "0"
        if f"{start}2" in channels and start in channels:
            texts = {start: f"{first} > {last} ? {last} : {first}"} if swaps else {}
            texts[size] = f"abs({last} - {first})" if swaps else f"{last} - {first}"
        elif f"{start}2" in channels:
            texts = {start: f"{last} - {extent}"}
        channels |= {channel: flow.expression(text, table, item) for channel, text in texts.items()}
        if f"{start}c" in channels:
            half = f"(item.{size} || 0) / 2" if size in channels else "0"
            channels[start] = flow.expression(f"item.{start}c - {half}", table, item)
        for used in (f"{start}2", f"{start}c"):
            channels.pop(used, None)


def _live_title(scope: Spec) -> Spec | None:
    title = scope.get("title")
    return title if isinstance(title, dict) and isinstance(title.get("text"), dict) and "encode" not in title else None


def _title(flow: Dataflow, title: Spec, config: Spec) -> Spec:
    """A title of one line keeps its place whatever it says."""
    look = config.get("style", {}).get("group-title", {}) | config.get("title", {}) | title
    fixed = {key: look[key] for key in ("font", "fontSize", "fontWeight", "fontStyle", "limit") if key in look}
    if "signal" in compact(fixed):
        raise NotPlain("a title whose look is live")
    return {"type": "title", "fixed": fixed, "all": {"text": flow.literal(title["text"])}, "each": {}}


def _held(flow: Dataflow, vega: Spec) -> dict[str, int]:
    """By the key of its reading, each value that the rest of the picture shows. If one changes, Vega must draw."""
    signals, scales = {"width", "height", *frames_of(vega)}, set[str]()

    def note(node: Any, path: tuple[str, ...]) -> None:
        if isinstance(node, str) and path[-1] in ("signal", "expr", "test"):
            parts = tokens(node)
            if {"data", "indata"} & {*parts}:
                raise NotPlain("a guide that reads a dataset")
            signals.update(filter(flow.is_signal, parts))
            scales.update(flow.scales.keys() & {unquoted(part) for part in parts if is_string(part)})
        elif isinstance(node, str) and path[-1] in _SCALE_KEYS and node in flow.scales:
            scales.add(node)

    held: dict[str, int] = {}
    for scope in (scope for scope in scopes(vega) if not is_series(scope)):
        guides = {key: part for key, part in scope.items() if key not in ("data", "signals", "scales", "marks")}
        if title := _live_title(scope):
            guides["title"] = title | {"text": None}
            lines = f"isArray({title['text']['signal']}) ? {title['text']['signal']} : !({title['text']['signal']})"
            flow.readings[key := f"title {len(held)}"] = lines
            held[key] = flow.expression(lines).step
        rewritten(guides, note)
    scales |= {name for name in flow.scales if f"range {name}" in flow.readings}
    while new := sorted(name for name in scales if f"domain {name}" not in held):
        for name in new:
            flow.readings[f"domain {name}"] = f"domain('{name}')"
            held[f"domain {name}"] = _domain(flow, name)
            rewritten({key: part for key, part in flow.scales[name].items() if not key.startswith("domain")}, note)
    for name in sorted(signals - {"theme_colors"}):  # which never changes, and is no text
        if flow.steps[step := flow.signal(name)][0] != "number":
            flow.readings[name], held[name] = name, step
    return held


def _domain(flow: Dataflow, scale: str) -> int:
    return flow.expression(f"domain('{scale}')").step
