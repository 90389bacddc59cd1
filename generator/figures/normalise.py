"""One way to write what Vega-Lite allows in several, so that later steps meet fewer cases."""

import json
import re
from typing import Any

from ..engine import start_value
from .bridge import referred
from .patches import LIVE_NAME
from .spec import Spec, Unit, children, listed, panels, rewritten, selections, units, views

_FACET_CHANNELS = ("row", "column", "facet")
_OF_THE_PANEL = ("mark", "encoding", "width", "height", "view", "projection", "name", "params")
_HASHED_NAME = re.compile("view_[0-9a-f]{16}")  # Altair names a view by a hash of all of its data
_ONE_ROW = "one_row"
_READS_ROWS = re.compile(r'"(field|aggregate|params?|content)":|\bdatum[.\[]')


def normalise(spec: Spec) -> None:
    """Repeats become concatenations, facet channels become facets, and each mark holds its encoding and selections."""
    _hand_selections_down(spec)
    variables = [param for param in spec.get("params", ()) if "select" not in param]
    spec["params"] = selections(spec)
    _normalise(spec, {})
    spec["params"] = variables + spec.get("params", [])
    for panel in panels(spec):
        _drop_repeated_selections(panel)
    for unit in units(spec):
        for channel, given in unit.encoding.items():
            for definition in listed(given):
                _follow_field(unit.view, definition)
                _move_live_title(channel, definition)
                _follow_format(definition)
        if _ignores_its_rows(unit):
            unit.view["data"], spec["datasets"][_ONE_ROW] = {"name": _ONE_ROW}, [{}]
    for panel in panels(spec):
        _type_live_datums([unit.encoding for unit in units(panel)])
    for view in views(spec):
        if "title" in view and not (isinstance(view["title"], dict) and "text" in view["title"]):
            view["title"] = {"text": view["title"]}


def _hand_selections_down(spec: Spec) -> None:
    """Altair lifts selections to the top, and lists the views that they belong to by the names a repeat would give."""
    if "mark" not in spec:
        for param in selections(spec):
            spec["params"].remove(param)
            names = param.pop("views", None)
            owners = [view for view in views(spec) if any(_is_named(view, name) for name in names)] if names else [spec]
            for unit in (inner for owner in owners for inner in views(owner) if "mark" in inner):
                unit.setdefault("params", []).append(dict(param))
    for view in views(spec):
        if _HASHED_NAME.search(view.get("name", "")):
            del view["name"]


def _is_named(view: Spec, name: str) -> bool:
    own = re.escape(view.get("name", ""))
    return bool(own and re.fullmatch(f"(child__.+_)?{own}(_child__.+)?", name))


def _drop_repeated_selections(panel: Spec) -> None:
    """A repeat over layers copies a selection into each, and a panel can hold it only once."""
    seen = set()
    for unit in units(panel):
        for param in selections(unit.view):
            if param["name"] in seen:
                unit.view["params"].remove(param)
            seen.add(param["name"])


def _normalise(view: Spec, shared: Spec) -> None:
    if "repeat" in view:
        _unroll(view)
    if "mark" in view and any(channel in view.get("encoding", ()) for channel in _FACET_CHANNELS):
        _lift_facet(view)
    encoding = dict(shared)
    for channel, own in view.pop("encoding", {}).items():
        inherits = isinstance(own, dict) and "value" not in own and isinstance(shared.get(channel), dict)
        encoding[channel] = shared[channel] | own if inherits else own
    if "mark" in view:
        view["mark"] = {"type": view["mark"]} if isinstance(view["mark"], str) else view["mark"]
        view["encoding"] = rewritten({key: own for key, own in encoding.items() if own}, lambda node, _: node)
    for child in children(view):
        _normalise(child, encoding)


def _ignores_its_rows(unit: Unit) -> bool:
    """A rule or a label at a given place would be drawn once for each row of its neighbours' data, or not at all."""
    is_annotation = unit.mark["type"] in ("rule", "text", "rect") and not unit.transforms and not unit.facets
    return is_annotation and "data" not in unit.view and not _READS_ROWS.search(json.dumps(unit.view))


def _lift_facet(view: Spec) -> None:
    facet = {channel: view["encoding"].pop(channel) for channel in _FACET_CHANNELS if channel in view["encoding"]}
    for definition in facet.values():
        view.update({key: definition.pop(key) for key in ("columns", "spacing") if key in definition})
        for key in ("align", "bounds", "center"):
            definition.pop(key, None)
    view["spec"] = {key: view.pop(key) for key in _OF_THE_PANEL if key in view}
    view["facet"] = facet.get("facet", facet)


def _unroll(view: Spec) -> None:
    repeat, template = view.pop("repeat"), view.pop("spec")

    def copies(spec: Spec, key: str, fields: list[str]) -> list[Spec]:
        return [_repeated(spec, key, field) for field in fields]

    if isinstance(repeat, list):
        view["concat"] = copies(template, "repeat", repeat)
        return
    for key, composition in (("layer", "layer"), ("column", "hconcat"), ("row", "vconcat")):
        if key in repeat:
            template = {composition: copies(template, key, repeat[key])}
    view.update(template)


def _repeated(spec: Spec, key: str, field: str) -> Spec:
    def fill(node: Any, path: tuple[str, ...]) -> Any:
        if node == {"repeat": key}:
            return field
        return f"{node}_{field}" if path[-1:] == ("name",) and "data" not in path and "params" not in path else node

    return dict(rewritten(spec, fill))


def _follow_field(view: Spec, definition: Spec) -> None:
    """A field whose name is live is copied into one whose name is not."""
    if isinstance(field := definition.get("field"), dict):
        definition["field"] = f"{field['expr']}_field"
        definition.setdefault("title", field)
        view.setdefault("transform", []).append({"calculate": f"datum[{field['expr']}]", "as": definition["field"]})


def _move_live_title(channel: str, definition: Spec) -> None:
    """An axis or a legend can follow a param; the title of a field cannot."""
    if isinstance(definition.get("title"), dict):
        title, guide = definition.pop("title"), "axis" if channel in ("x", "y") else "legend"
        if channel not in ("tooltip", "text") and definition.setdefault(guide, {}) is not None:
            definition[guide].setdefault("title", title)


def _follow_format(definition: Spec) -> None:
    """A live format for an axis becomes an expression for its labels, without zeros that nobody asked for."""
    axis = definition.get("axis") or {}
    if isinstance(axis.get("format"), dict) and "expr" in axis["format"]:
        given = axis.pop("format")["expr"]
        trimmed = f"replace({given}, /^([^.~]*)([%efgprs])$/, '$1~$2')"
        is_time = definition.get("type") == "temporal"
        axis["labelExpr"] = f"timeFormat(datum.value, {given})" if is_time else f"format(datum.value, {trimmed})"


def _type_live_datums(encodings: list[Spec]) -> None:
    """Vega-Lite cannot tell an expression's type, so it takes that of the axis it is on, or of its starting value."""
    for channel, found in (item for encoding in encodings for item in encoding.items()):
        if isinstance(found, dict) and isinstance(found.get("datum"), dict) and "expr" in found["datum"]:
            name = found["datum"]["expr"]
            is_text = LIVE_NAME.fullmatch(name) and isinstance(start_value(referred(name)), str)
            shared = (other[channel]["type"] for other in encodings if "type" in other.get(channel, ()))
            if not channel.endswith("2"):
                found.setdefault("type", next(shared, "nominal" if is_text else "quantitative"))
