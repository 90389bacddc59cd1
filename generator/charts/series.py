"""Series that differ by more than colour, under one legend to a panel."""

from copy import deepcopy
from typing import Any

from ..palette import DASHES, LIGHT, PALETTE, SHAPES
from .spec import CONCATS, Spec, Unit, children, units, views

_SOLID = list(DASHES[0])
_PLAIN: dict[str, Any] = {"color": None, "stroke": None, "strokeDash": _SOLID, "shape": SHAPES[0]}


def distinguish_series(spec: Spec) -> None:
    """Lines told apart by colour alone also get a dash each, and points a shape."""
    for unit in units(spec):
        color, kind = unit.encoding.get("color", {}), unit.mark["type"]
        channel = {"line": "strokeDash", "point": "shape"}.get(kind)
        if not channel or channel in unit.encoding or channel in unit.mark or color.get("type") != "nominal":
            continue
        if "field" in color and (scale := color.get("scale", {})) is not None and unit.mark.get("tooltip", True):
            unit.encoding[channel] = deepcopy({key: value for key, value in color.items() if key != "condition"})
            unit.encoding[channel]["scale"] = {key: scale[key] for key in ("domain",) if key in scale}


def join_legends(spec: Spec) -> None:
    """Layers that each list their own series share one list. Panels with different lists keep their own."""
    for view in views(spec):
        if "layer" in view and "independent" not in view.get("resolve", {}).get("scale", {}).values():
            _join(list(units(view)))
    for view in views(spec):
        if any(key in view for key in CONCATS):
            lists = [str([found["scale"] for _, found in _listing(list(units(panel)))]) for panel in children(view)]
            if len(set(lists)) > 1:
                for channel in _PLAIN:
                    view.setdefault("resolve", {}).setdefault("scale", {}).setdefault(channel, "independent")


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
        return
    looks: dict[str, dict[Any, Any]] = {channel: {} for channel in _PLAIN}
    for channel, found in encodings:
        taken = list(looks[channel].values())
        for name, look in zip(found["scale"]["domain"], found["scale"]["range"], strict=False):
            looks[channel].setdefault(name, _another(channel, looks[channel]) if look in taken else look)
    names = list(dict.fromkeys(name for _, found in encodings for name in found["scale"]["domain"]))
    for channel, found in encodings:
        chosen = looks["color"] if channel == "stroke" and looks["color"] else looks[channel]
        found["scale"] |= {"domain": names, "range": [chosen.get(name, _PLAIN[channel]) for name in names]}


def _another(channel: str, used: dict[Any, Any]) -> Any:
    stock: dict[str, list[Any]] = {"strokeDash": [list(dash) for dash in DASHES], "shape": list(SHAPES)}
    looks = stock.get(channel, [LIGHT[name] for name in PALETTE])
    return next((look for look in looks if look not in used.values()), looks[len(used) % len(looks)])
