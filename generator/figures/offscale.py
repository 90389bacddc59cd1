"""What a panel shows of data that its axes cannot hold."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from ..palette import LIGHT
from .spec import CLIPPED, OVERHANGING, Spec, has_style, listed
from .syntax import member

OFF_SCALE = "off-scale"

_CHANNELS = ("x", "x2", "xc", "y", "y2", "yc")
_OTHER = {"x": "y", "y": "x"}
_INSET = 6


@dataclass(frozen=True)
class _Drawn:
    panel: Spec
    mark: Spec
    data: str | None  # all of its rows in the panel


def mark_edges(vega: Spec, framed: Mapping[str, bool]) -> None:
    """Cut marks off at the edge that they cross, and put arrowheads at both ends of the stretch that is missing."""
    panels: dict[tuple[int, str], list[_Drawn]] = {}
    for drawn in _drawn(vega):
        scales = [name for name in scales_of(drawn.mark).values() if name in framed]
        for name in () if has_style(drawn.mark, CLIPPED) else scales:
            panels.setdefault((id(drawn.panel), name), []).append(drawn)
        if scales and "clip" not in drawn.mark and not has_style(drawn.mark, OVERHANGING):
            drawn.mark["clip"] = {"signal": " || ".join(f"{name}_under || {name}_over" for name in scales)}
    for ((_, scale), marks), side in product(panels.items(), ("under", "over")):
        _add_arrows(marks, scale, side)


def hide_unplaceable(vega: Spec, framed: Mapping[str, bool]) -> None:
    """Zero on a log axis has no place, nor has an undefined live value. `framed` says which scales are logarithmic."""
    for mark in (drawn.mark for drawn in _drawn(vega)):
        for channel, place in list(_places(mark)):
            scale, update = place["scale"], mark["encode"]["update"]
            if not (value := _value(place)) or scale not in framed or not ("signal" in place or framed[scale]):
                continue
            placed = f"isFinite(scale('{scale}', {value}))"
            del place["scale"]
            place.pop("field", None)
            place["signal"] = f"{placed} ? scale('{scale}', {value}) : range('{scale}')[0]"
            if channel.endswith("2") or (mark["type"] == "rect" and framed[scale]):
                continue
            if mark["type"] in ("line", "area", "trail"):
                update["defined"] = {"signal": f"{placed} && ({update.get('defined', {}).get('signal', 'true')})"}
            else:
                shown = listed(update.get("opacity")) or [{"value": 1}]
                update["opacity"] = [{"test": f"!{placed}", "value": 0}, *shown]


def scales_of(mark: Spec) -> dict[str, str]:
    """The scale of each axis on which a mark is placed."""
    return {channel[0]: place["scale"] for channel, place in _places(mark)}


def _drawn(panel: Spec) -> Iterator[_Drawn]:
    """The groups that Vega-Lite puts around each line of a set, or each stack of bars, are not panels."""
    for mark in list(panel.get("marks", ())):
        origin = mark.get("from", {})
        if mark["type"] != "group":
            yield _Drawn(panel, mark, origin.get("data"))
        elif mark.get("name", "pathgroup").endswith("pathgroup"):
            yield from (_Drawn(panel, inner.mark, origin.get("facet", {}).get("data")) for inner in _drawn(mark))
        else:
            yield from _drawn(mark)


def _places(mark: Spec) -> Iterator[tuple[str, Spec]]:
    update = mark.get("encode", {}).get("update", {})
    return ((channel, place) for channel in _CHANNELS for place in listed(update.get(channel)) if "scale" in place)


def _value(place: Spec) -> str | None:
    return place.get("signal") or (member(place["field"]) if isinstance(place.get("field"), str) else None)


def _add_arrows(marks: list[_Drawn], scale: str, side: str) -> None:
    panel, axis, name = marks[0].panel, scale[-1], f"{scale}_{side}"
    ends = []
    for number, drawn in enumerate(marks):
        values = [_value(place) for _, place in _places(drawn.mark) if place["scale"] == scale]
        beyond = " || ".join(
            f"isValid({value}) && {value} {'<' if side == 'under' else '>'} {name}_limit" for value in values if value
        )
        if beyond and drawn.data:
            stretch = f"{name}_stretch_{number}"
            where = {"expr": f"{name} && ({beyond}) ? {_along(drawn.mark, _OTHER[axis])} : null"}
            measure = {"type": "extent", "field": where, "signal": stretch}
            panel.setdefault("data", []).append({"name": stretch, "source": drawn.data, "transform": [measure]})
            ends += [f"{stretch}[0]", f"{stretch}[1]"]
    stretch = f"extent([{', '.join(ends or ['null'])}])"
    dropped = f"{scale}_dropped[0] < 0" if side == "under" else f"{scale}_dropped[1] > 0"
    count = f"isValid({stretch}[0]) ? 2 : {dropped} ? 1 : 0"
    both_ends = {"type": "sequence", "start": 0, "stop": {"signal": count}}
    panel.setdefault("data", []).append({"name": name, "transform": [both_ends]})

    here, there = (
        f"scale('{scale}', extent(domain('{scale}'))[{end}])" for end in ((0, 1) if side == "under" else (1, 0))
    )
    backwards, forwards = (-90, 90) if axis == "x" else (0, 180)
    size = f"item.mark.group.{'height' if axis == 'x' else 'width'}"
    along = f"isValid({stretch}[0]) ? {stretch}[datum.data] : {size} / 2"
    update = {
        axis: {"signal": f"{here} + ({here} < {there} ? {_INSET} : -{_INSET})"},
        _OTHER[axis]: {"signal": f"clamp({along}, {_INSET}, {size} - {_INSET})"},
        "angle": {"signal": f"{here} < {there} ? {backwards} : {forwards}"},
    }
    look = {"shape": "triangle-up", "size": 130, "fill": LIGHT["red"], "stroke": LIGHT["paper"], "strokeWidth": 1}
    encode = {"enter": {key: {"value": value} for key, value in look.items()}, "update": update}
    panel["marks"].append({"type": "symbol", "role": OFF_SCALE, "from": {"data": name}, "encode": encode})


def _along(mark: Spec, axis: str) -> str:
    """Where a row lies along the edge, in pixels."""
    for place in listed(mark["encode"]["update"].get(axis, mark["encode"]["update"].get(f"{axis}c"))):
        if "scale" in place and (value := _value(place)):
            scale = json.dumps(place["scale"])
            return f"(scale({scale}, {value}) + bandwidth({scale}) / 2 || 0)"
    return "0"
