"""Series that differ by more than colour, under one legend to a panel."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import cycle, takewhile
from typing import Any

from ..palette import DASHES, LIGHT, PALETTE, SHAPES, SPARE, USUAL_COLORS
from .bridge import TOKEN, is_reference
from .spec import (
    CONCATS,
    SHADED,
    Spec,
    Unit,
    children,
    compact,
    domain_entries,
    has_style,
    listed,
    panels,
    rewritten,
    scopes,
    units,
    views,
)

_SOLID = list(DASHES[0])
_PATCH, _DOT = "M-.9,-.4h1.8v.8h-1.8Z", "M-.35,0a.35,.35 0 1,0 .7,0a.35,.35 0 1,0 -.7,0"  # keys in a legend of lines
_PLAIN: dict[str, Any] = {"color": None, "stroke": None, "strokeDash": _SOLID, "shape": SHAPES[0], "opacity": 1}


def distinguish_series(spec: Spec) -> None:
    """Lines told apart by colour alone also get a dash each, and points without such lines a shape."""
    lines = [unit.encoding.get("color", {}).get("field") for unit in units(spec) if unit.mark["type"] == "line"]
    # Beside a plot's named series, the author's are told apart from those by having neither.
    alone = (
        panel for panel in panels(spec) if not any(_is_from_plot(found) for _, found in _listing(list(units(panel))))
    )
    for unit in (unit for panel in alone for unit in units(panel)):
        color, kind = unit.encoding.get("color", {}), unit.mark["type"]
        channel = {"line": "strokeDash", "point": None if color.get("field") in lines else "shape"}.get(kind)
        if not channel or channel in unit.encoding or channel in unit.mark or color.get("type") != "nominal":
            continue
        if "field" in color and (scale := color.get("scale", {})) is not None and unit.mark.get("tooltip", True):
            unit.encoding[channel] = deepcopy({key: value for key, value in color.items() if key != "condition"})
            looks = {"range": [list(dash) for dash in DASHES] if kind == "line" else list(SHAPES)}
            unit.encoding[channel]["scale"] = {key: scale[key] for key in ("domain",) if key in scale} | looks


def join_legends(spec: Spec) -> None:
    """Layers that each list their own series share one list. Panels with different lists keep their own."""
    with _live_names_as_text(list(units(spec))):
        for panel in panels(spec):
            _join_layers(panel)
        for view in (view for view in views(spec) if any(key in view for key in CONCATS)):
            lists = [str([found["scale"] for _, found in _listing(list(units(panel)))]) for panel in children(view)]
            for channel in _PLAIN if len(set(lists)) > 1 else ():
                view.setdefault("resolve", {}).setdefault("scale", {}).setdefault(channel, "independent")


def _join_layers(panel: Spec) -> None:
    marks = list(units(panel))
    if any("independent" in view.get("resolve", {}).get("scale", {}).values() for view in views(panel)):
        return
    _draw_line_keys(marks)
    if _looks_conflict(marks):
        panel.setdefault("resolve", {}).setdefault("scale", {}).update(dict.fromkeys(_PLAIN, "independent"))
    else:
        _join(marks)
        _admit_other_series(marks)


@contextmanager
def _live_names_as_text(marks: list[Unit]) -> Iterator[None]:
    """Series are matched by name, so for a while one whose name is live goes by the token of its reference."""
    for found in (found for unit in marks for found in unit.encoding.values() if isinstance(found, dict)):
        if _is_from_plot(found) and isinstance(names := found["scale"].get("domain"), list):
            found["scale"]["domain"] = [f"⟦{name['expr']}⟧" if is_reference(name) else name for name in names]
    yield

    def restored(node: Any, path: tuple[str, ...]) -> Any:
        if isinstance(node, str) and path[-1] == "expr":
            return re.sub(f'"{TOKEN.pattern}"', r"\1", node)
        return {"expr": token[1]} if isinstance(node, str) and (token := TOKEN.fullmatch(node)) else node

    for unit in marks:
        unit.encoding.update(rewritten(unit.encoding, restored))


def separate_shadings(spec: Spec) -> None:
    """The colours of an image or of contours are their own, whatever they are layered or joined with."""
    for channel in ("fill", "stroke"):
        for view in (view for view in views(spec) if "mark" not in view and "facet" not in view):
            users = [unit for unit in units(view) if "field" in unit.encoding.get(channel, {})]
            if (len(users) > 1 or "layer" not in view) and any(has_style(unit.mark, SHADED) for unit in users):
                view.setdefault("resolve", {}).setdefault("scale", {}).setdefault(channel, "independent")


def fold_legends(vega: Spec) -> None:
    """Vega-Lite gives dashes or shapes a legend of their own when other layers add to the colours' domain."""
    for scope in scopes(vega):
        scales = {scale["name"]: scale for scale in scope.get("scales", ())}
        keys = [
            (legend, channel, scales[legend[channel]])
            for legend in scope.get("legends", ())
            for channel in ("fill", "stroke", "strokeDash", "shape")
            if legend.get(channel) in scales and scales[legend[channel]]["type"] == "ordinal"
        ]
        colors = [(legend, scale) for legend, channel, scale in keys if channel in ("fill", "stroke")]
        for legend, channel, scale in keys:
            if legend.keys() & {"fill", "stroke", "size", "opacity"}:
                continue
            for host, color in colors:
                leads = _leads(scale, color)
                if (
                    channel not in host
                    and (leads or set() < _fields(scale) <= _fields(color))
                    and legend in scope["legends"]
                ):
                    if leads:
                        scale["range"] = [*scale["range"], *[_PLAIN[channel]] * len(PALETTE)]
                    host[channel], scale["domain"] = scale["name"], color["domain"]
                    scope["legends"].remove(legend)


def _leads(scale: Spec, color: Spec) -> bool:
    """Whether a scale lists a plot's series, and the colours' domain goes on from them to those of other layers."""
    names, entries = scale["domain"], domain_entries(color)
    listed_first = [name for entry in takewhile(lambda each: isinstance(each, list), entries) for name in entry]
    return isinstance(names, list) and names == listed_first[: len(names)] != color["domain"]


def _fields(scale: Spec) -> set[tuple[str, str]]:
    entries = (entry for entry in domain_entries(scale) if isinstance(entry, dict) and "field" in entry)
    return {(entry["data"], entry["field"]) for entry in entries}


def _draw_line_keys(marks: list[Unit]) -> None:
    """In a legend that has lines, each key is a stroke long enough to show its dashes, or a patch for an area."""
    marks = [unit for unit in marks if unit.encoding.get("color", {}).get("type") == "nominal"]
    lines = [unit for unit in marks if unit.mark["type"] == "line" and "strokeDash" in unit.encoding]
    if not lines:
        return
    key: Spec = {"symbolType": "stroke", "symbolSize": 520, "clipHeight": 14, "symbolStrokeWidth": 2.25}
    areas = [unit for unit in marks if unit.mark["type"] in ("area", "rect", "bar")]
    if filled := [name for name in _names(_listing(areas)) if name not in _names(_listing(lines))]:
        is_filled = f"indexof({compact(filled)}, datum.value) >= 0"
        key["symbolType"] = {"expr": f"{is_filled} ? '{_PATCH}' : 'stroke'"}
        key["symbolOpacity"] = {"expr": f"{is_filled} ? 0.45 : 1"}
    others = [unit.mark["type"] for unit in marks if not _is_from_plot(unit.encoding["color"])]
    if others and "line" not in others and len(others) < len(marks):
        shape = _DOT if others[0] in ("point", "circle", "square") else _PATCH
        usual = key["symbolType"]["expr"] if filled else "'stroke'"
        key["symbolType"] = {
            "expr": f"indexof({compact(_names(_listing(marks)))}, datum.value) < 0 ? '{shape}' : {usual}"
        }
    for found in (found for unit in marks for channel, found in unit.encoding.items() if channel in _PLAIN):
        if "field" in found and found.get("legend", {}) is not None:
            found["legend"] = key | found.get("legend", {})


def _names(encodings: list[tuple[str, Spec]]) -> list[Any]:
    return list(dict.fromkeys(name for _, found in encodings for name in found["scale"]["domain"]))


def _listing(marks: list[Unit]) -> list[tuple[str, Spec]]:
    """The encodings that pair a list of series with a list of colours, dashes or shapes."""
    return [
        (channel, found)
        for unit in marks
        for channel, found in unit.encoding.items()
        if channel in _PLAIN
        and found.get("type") == "nominal"
        and all(isinstance((found.get("scale") or {}).get(key), list) for key in ("domain", "range"))
        and not any(isinstance(name, dict) for name in found["scale"]["domain"])
    ]


def _join(marks: list[Unit]) -> None:
    encodings = _listing(marks)
    if len({found.get("field") for _, found in encodings}) > 1:
        encodings = [(channel, found) for channel, found in encodings if _is_from_plot(found)]
    looks: dict[str, dict[Any, Any]] = {channel: {} for channel in _PLAIN}
    pairs = [
        (channel, name, look)
        for channel, found in encodings
        for name, look in zip(found["scale"]["domain"], cycle(found["scale"]["range"]), strict=False)
    ]
    for channel, name, look in sorted(pairs, key=lambda pair: _may_change(pair[2])):
        clashes = _may_change(look) and _plain(look) in looks[channel].values()
        looks[channel].setdefault(name, _another(channel, looks[channel]) if clashes else _plain(look))
    names = _names(encodings)
    for channel, found in encodings:
        chosen = looks["color"] if channel == "stroke" and looks["color"] else looks[channel]
        found["scale"] |= {"domain": names, "range": [chosen.get(name, _PLAIN[channel]) for name in names]}


def _is_from_plot(definition: Spec) -> bool:
    return definition.get("field") == "series" and (definition.get("scale") or {}).get("type") == "ordinal"


def _beside_plots(marks: list[Unit]) -> list[tuple[str, Spec, Spec]]:
    """Each encoding that shares a scale with a plot's series, with its channel and that scale."""
    scales = {channel: found["scale"] for channel, found in _listing(marks) if _is_from_plot(found)}
    return [
        (channel, found, scales[channel])
        for unit in marks
        for channel in scales
        for found in (unit.encoding.get(channel, {}), *listed(unit.encoding.get(channel, {}).get("condition")))
        if found.keys() & {"field", "datum"} and found.get("scale", {}) is not None and not _is_from_plot(found)
    ]


def _looks_conflict(marks: list[Unit]) -> bool:
    """Whether the author's own layers have colours that cannot go in one list with those of a plot."""
    return any(
        found.get("type", "nominal") != "nominal" or found.get("scale", {}).keys() & {"range", "scheme"}
        for channel, found, _ in _beside_plots(marks)
        if channel in ("color", "opacity")
    )


def _admit_other_series(marks: list[Unit]) -> None:
    """A plot lists its series as a scale's whole domain, which would leave those of other layers without a colour."""
    for channel, found, scale in _beside_plots(marks):
        own = found.get("scale", {})
        unused = [look for look in own.get("range") or _stock(channel) if look not in scale["range"]]
        domain = own.get("domain", {"unionWith": scale["domain"]})
        if isinstance(domain, list):
            domain = list(dict.fromkeys(scale["domain"] + domain))
        found |= {"scale": own | {"domain": domain}} | ({"sort": None} if "field" in found else {})
        # Vega-Lite takes a shared scale's range from the first layer that has one.
        looks = [*scale["range"], *unused]
        for sharer in (found, *filter(_is_from_plot, (unit.encoding.get(channel, {}) for unit in marks))):
            sharer["scale"]["range"] = looks


def _stock(channel: str) -> list[Any]:
    looks: dict[str, list[Any]] = {"strokeDash": [list(dash) for dash in DASHES], "shape": list(SHAPES)}
    return looks.get(channel, [LIGHT[name] for name in PALETTE])


def _may_change(look: Any) -> bool:
    return look in (*SPARE.values(), _SOLID, SHAPES[0])


def _plain(look: Any) -> Any:
    return look.lower() if look in SPARE.values() else look


def _another(channel: str, used: dict[Any, Any]) -> Any:
    reserved = USUAL_COLORS.values() if any(str(name).lower().startswith(tuple(USUAL_COLORS)) for name in used) else ()
    looks = [look for look in _stock(channel) if look not in [LIGHT[name] for name in reserved]]
    return next((look for look in looks if look not in used.values()), looks[len(used) % len(looks)])
