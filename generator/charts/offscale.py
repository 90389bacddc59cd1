"""What a panel shows of data that its axes cannot hold."""

from collections.abc import Iterator, Mapping
from itertools import product

from ..palette import LIGHT
from .spec import Spec, listed, member, scopes

OFF_SCALE = "off-scale"

_CHANNELS = ("x", "x2", "xc", "y", "y2", "yc")


def hide_unplaceable(vega: Spec, framed: Mapping[str, bool]) -> None:
    """Zero on a log axis, or a live value that is undefined, has no place. `framed` says which scales are logarithmic."""
    for _, mark in _drawn(vega):
        update = mark["encode"]["update"]
        for channel, place in list(_places(mark)):
            scale = place["scale"]
            if "signal" in place:
                value = place["signal"]
            elif framed.get(scale) and isinstance(place.get("field"), str):
                value = member(place["field"])
            else:
                continue
            placed = f"isFinite(scale('{scale}', {value}))"
            for key in ("scale", "field"):
                place.pop(key, None)
            place |= {"signal": f"{placed} ? scale('{scale}', {value}) : range('{scale}')[0]"}
            if channel.endswith("2") or (mark["type"] == "rect" and framed.get(scale)):
                continue
            if mark["type"] in ("line", "area", "trail"):
                update["defined"] = {"signal": f"{placed} && ({update.get('defined', {}).get('signal', 'true')})"}
            else:
                shown = listed(update.get("opacity")) or [{"value": 1}]
                update["opacity"] = [{"test": f"!{placed}", "value": 0}, *shown]


def mark_edges(vega: Spec, framed: Mapping[str, bool]) -> None:
    """Cut marks off at the edge that they cross, and mark that edge."""
    panels: dict[int, tuple[Spec, dict[str, None]]] = {}
    for panel, mark in _drawn(vega):
        scales = [name for name in scales_of(mark).values() if name in framed]
        panels.setdefault(id(panel), (panel, {}))[1].update(dict.fromkeys(scales))
        if scales and "clip" not in mark:
            mark["clip"] = {"signal": " || ".join(f"{name}_under || {name}_over" for name in scales)}
    for panel, names in panels.values():
        for name, side in product(names, ("under", "over")):
            places = {"type": "sequence", "start": 0.1, "stop": {"signal": f"{name}_{side} ? 1 : 0"}, "step": 0.2}
            panel.setdefault("data", []).append({"name": f"{name}_{side}", "transform": [places]})
            panel["marks"].append(_edge(name, side))


def scales_of(mark: Spec) -> dict[str, str]:
    """The scale of each axis on which a mark is placed."""
    return {channel[0]: place["scale"] for channel, place in _places(mark)}


def _drawn(panel: Spec) -> Iterator[tuple[Spec, Spec]]:
    """Each mark with its panel. The group that Vega-Lite puts around each line of a set is not a panel."""
    for mark in list(panel.get("marks", ())):
        if mark["type"] != "group":
            yield panel, mark
        elif mark.get("name", "").endswith("pathgroup") or "name" not in mark:
            yield from (
                (panel, inner) for scope in scopes(mark) for inner in scope["marks"] if inner["type"] != "group"
            )
        else:
            yield from _drawn(mark)


def _places(mark: Spec) -> Iterator[tuple[str, Spec]]:
    update = mark.get("encode", {}).get("update", {})
    return ((channel, place) for channel in _CHANNELS for place in listed(update.get(channel)) if "scale" in place)


def _edge(scale: str, side: str) -> Spec:
    """A row of arrowheads that point the way the data went. While none has, it has no items and draws nothing."""
    axis, along, size = ("x", "y", "height") if scale.endswith("x") else ("y", "x", "width")
    ends = (1, 0) if side == "over" else (0, 1)
    here, there = (f"scale('{scale}', extent(domain('{scale}'))[{end}])" for end in ends)
    backwards, forwards = (-90, 90) if axis == "x" else (0, 180)
    update = {
        axis: {"signal": f"{here} + ({here} < {there} ? 5 : -5)"},
        along: {"field": {"group": size}, "mult": {"field": "data"}},
        "angle": {"signal": f"{here} < {there} ? {backwards} : {forwards}"},
    }
    look = {"shape": {"value": "triangle-up"}, "size": {"value": 80}, "fill": {"value": LIGHT["red"]}}
    encode = {"enter": look, "update": update}
    return {
        "type": "symbol",
        "role": OFF_SCALE,
        "interactive": False,
        "from": {"data": f"{scale}_{side}"},
        "encode": encode,
    }
