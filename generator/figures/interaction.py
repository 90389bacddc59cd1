"""What a compiled spec needs for tooltips, selections, dragging and pinning."""

import re
from collections.abc import Collection
from copy import deepcopy
from typing import Any

from ..errors import UsageError
from .offscale import scales_of
from .spec import (
    DISCRETE,
    Spec,
    Unit,
    domain_entries,
    listed,
    marks_in,
    origin_of,
    rewritten,
    scopes,
    selections,
    texts_under,
    units,
    views,
)

_NUMBER = re.compile(r'(?<=": )format\((datum\[("(?:[^"\\]|\\.)*")\]), ("[^"]*")\)(?=[,}])')
_BRUSH = re.compile(r'\binvert\("(\w+)", (\w+)\)')  # a signal in a scale's pixels
_ZOOM = re.compile(r"(clampRange\()?zoom[A-Z]")
_UNTOLD = ("facet", "sort", "order")
_OF_A_FIELD = ("field", "type", "aggregate", "bin", "timeUnit", "title")
_PINNED_OPACITY = 0.35


def ask_for_tooltips(spec: Spec) -> None:
    """Before compiling: a mark without a tooltip of its own shows the fields that it encodes."""
    config = spec.get("config", {})
    for unit in units(spec):
        is_configured = any("tooltip" in config.get(key, {}) for key in ("mark", unit.mark["type"]))
        if unit.mark["type"] not in ("boxplot", "errorbar", "errorband", "text") and not is_configured:
            unit.mark.setdefault("tooltip", True)
        _date_tooltips(unit)


def _date_tooltips(unit: Unit) -> None:
    """For an ordinal time unit, Vega-Lite's tooltip reads the raw field, which is gone from aggregated rows."""
    given = listed(unit.encoding.get("tooltip"))
    if not given and unit.mark.get("tooltip") is True:
        fields = (found for channel, found in unit.definitions() if "field" in found and channel not in _UNTOLD)
        given = [{key: found[key] for key in _OF_A_FIELD if key in found} for found in fields]
    if any("timeUnit" in found and found.get("type") in DISCRETE for found in given):
        unit.encoding["tooltip"] = [found | {"type": "temporal"} if "timeUnit" in found else found for found in given]


def defer_tooltips(vega: Spec) -> None:
    """Text for every item at every move would cost more than drawing it, so the page asks for one item's.

    A number comes as [value, field, text], for the page to show only the digits that its column has.
    """
    for mark in marks_in(vega):
        update = mark.get("encode", {}).get("update", {})
        for key in ("description", "ariaRoleDescription"):
            update.pop(key, None)
        tooltip = update.pop("tooltip", None)
        for rule in (rule for rule in listed(tooltip) if "signal" in rule):
            rule["signal"] = _NUMBER.sub(r"[\1, \2, \3 && \g<0>]", rule["signal"])
        # Vega-Lite hands on `tooltip=False`, and `tooltip=True` where there are no fields, as the tooltip's value.
        if any(not isinstance(rule.get("value", ""), bool | None) for rule in listed(tooltip)):
            mark["encode"]["tip"] = {"tooltip": tooltip}


def describe_marks(vega: Spec) -> dict[str, Spec]:
    """By name, the scales of each mark that is placed on axes, and under "tip" the spans of one with a tooltip."""
    return {
        mark["name"]: scales_of(mark) | ({"tip": _spans(mark)} if "tip" in mark["encode"] else {})
        for mark in marks_in(vega)
        if mark["type"] != "group" and "name" in mark
    }


def _spans(mark: Spec) -> dict[str, str]:
    """The field at which a mark ends on each axis, by the field at which it starts."""
    update = mark["encode"]["update"]
    pairs = (
        [each.get("field") for key in (axis, f"{axis}2") for each in listed(update.get(key))[-1:]] for axis in "xy"
    )
    return {pair[0]: pair[1] for pair in pairs if len(pair) == 2 and all(isinstance(field, str) for field in pair)}


def describe_selections(spec: Spec, vega: Spec) -> Spec:
    """Where Vega holds what a reader has selected, zoomed to or chosen, for the page to carry into another view.

    Signals are listed by their group, each with the scale in whose pixels it is, if any.
    """
    names = {param["name"] for view in views(spec) for param in selections(view)}
    signals: dict[str, dict[str, str]] = {}
    for scope in scopes(vega):
        code = " ".join(texts_under(scope.get("signals", []), ("update",)))
        brushes = {signal: scale for scale, signal in _BRUSH.findall(code)}
        for signal in scope.get("signals", ()):
            name, zooms = signal["name"], any(map(_ZOOM.match, texts_under(signal, ("update",))))
            if zooms or name in brushes or "bind" in signal or name.endswith("_legend"):
                signals.setdefault(scope.get("name", "root"), {})[name] = brushes.get(name, "")
    stores = [data["name"] for data in vega.get("data", ()) if data["name"].removesuffix("_store") in names]
    return {"signals": signals, "stores": stores}


def takes_pointer(spec: Spec) -> bool:
    """Whether a Vega-Lite spec has selections or links, for which Vega itself must see the pointer."""
    selects = any(map(selections, views(spec)))
    return selects or any("href" in unit.encoding or "href" in unit.mark for unit in units(spec))


def with_stretched_pointer(vega: Spec) -> Spec:
    """Vega does not allow for a view scaled to its box. The page sets [1 / zoom - 1, left, top] to correct by."""

    def correct(node: Any, path: tuple[str, ...]) -> Any:
        if isinstance(node, str) and "signals" in path:
            for index, axis in enumerate("xy", 1):
                stretch = f"({axis}() + pointer_stretch[{index}]) * pointer_stretch[0]"
                node = node.replace(f"{axis}(unit)", f"({axis}(unit) + {stretch})")
        return node

    corrected: Spec = rewritten(vega, correct)
    corrected.setdefault("signals", []).insert(0, {"name": "pointer_stretch", "value": [0, 0, 0]})
    return corrected


def add_pins(vega: Spec, changing: Collection[str]) -> list[str]:
    """Put a faint twin behind each mark that draws changing rows. Returns the datasets that pinning copies."""
    copied: dict[str, None] = {}
    for scope in list(scopes(vega)):
        twins = []
        for mark in scope.get("marks", ()):
            origin = mark.get("from", {})
            name = origin.get("facet", origin).get("data")
            if origin_of(vega, name) in changing and mark["type"] != "text" and mark.get("name") != "cell":
                copied[name] = None
                twins.append(_twin(mark))
        scope["marks"] = twins + scope.get("marks", [])
    if not copied:
        raise UsageError("this figure has nothing to pin", "pin a chart that draws live `columns` and has no facets")
    vega["data"] += ({"name": f"pinned_{name}"} for name in copied)
    for scale in vega.get("scales", ()):
        _make_room(scale, copied)
    return list(copied)


def _twin(mark: Spec) -> Spec:
    twin = deepcopy(mark)
    origin = twin["from"].get("facet", twin["from"])
    origin["data"] = f"pinned_{origin['data']}"
    for inner in [twin, *(inner for scope in scopes(twin) for inner in scope.get("marks", ()))]:
        inner |= {"interactive": False} | ({"name": f"pinned_{inner['name']}"} if "name" in inner else {})
        if inner["type"] != "group":
            inner["encode"].pop("tip", None)
            opacity = listed(inner["encode"]["update"].get("opacity")) or [{"value": 1}]
            inner["encode"]["update"]["opacity"] = [rule | {"mult": _PINNED_OPACITY} for rule in opacity]
    return twin


def _make_room(scale: Spec, copied: Collection[str]) -> None:
    domain = scale["domain"]
    if scale["type"] in ("band", "point", "ordinal") or not isinstance(domain, dict) or "signal" in domain:
        return
    entries = domain_entries(scale)
    drawn = [entry for entry in entries if isinstance(entry, dict) and entry.get("data") in copied]
    scale["domain"] = {"fields": entries + [entry | {"data": f"pinned_{entry['data']}"} for entry in drawn]}
