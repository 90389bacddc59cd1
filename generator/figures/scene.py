"""What the page must know of a picture without running Vega: where its panels stand, and what its signals hold.

Two signals are added to a spec. The page reads them from a view, and the build from marks that only it draws.
"""

import json
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from xml.etree.ElementTree import Element

from .spec import Spec, compact, scopes
from .syntax import tokens

CONTINUOUS = ("linear", "log", "pow", "sqrt", "symlog", "time", "utc")

_READINGS, _AXES = "scene_readings", "scene_axes"
_PROBE = "probe"
_TRANSLATE = re.compile(r"translate\(([^,]+),([^)]+)\)")


def frames_of(vega: Spec) -> list[str]:
    """The signals that remember their last value, as the frame of an axis does."""
    updates = ((signal["name"], signal.get("update", "")) for signal in vega["signals"])
    return [name for name, update in updates if name in update and name in tokens(update)]


def add_readings(vega: Spec, placed: Mapping[str, Spec], wanted: Mapping[str, str]) -> list[str]:
    """`placed` gives the scales of each mark, and `wanted` expressions by key. Returns the keys of all readings."""
    frames = {name: f"[+{name}[0], +{name}[1]]" for name in frames_of(vega)}
    readings = {"width": "width", "height": "height", **frames, **wanted}
    entries = ", ".join(f"{json.dumps(key)}: '' + ({expression})" for key, expression in readings.items())
    vega["signals"].append({"name": _READINGS, "update": f"{{{entries}}}"})
    scales = {scale["name"]: scale for scope in scopes(vega) for scale in scope.get("scales", ())}
    for panel in (scope for scope in scopes(vega) if not is_series(scope)):
        pairs: dict[tuple[str, str], list[str]] = {}
        for name in _names(panel):
            if {"x", "y"} & placed.get(name, {}).keys():
                pairs.setdefault((placed[name].get("x", ""), placed[name].get("y", "")), []).append(name)
        if pairs:
            panel.setdefault("signals", []).append({"name": _AXES, "update": _axes(pairs, scales)})
    return list(readings)


def is_series(group: Spec) -> bool:
    """Whether Vega-Lite put this group around each line of a set, or each stack of bars. It is then no panel."""
    return group.get("type") == "group" and group.get("name", "pathgroup").endswith("pathgroup")


def _names(panel: Spec) -> Iterator[str]:
    for mark in panel.get("marks", ()):
        yield from _names(mark) if is_series(mark) else [mark.get("name", "")]


def _axes(pairs: Mapping[tuple[str, str], list[str]], scales: Mapping[str, Spec]) -> str:
    """An expression for JSON text: each pair of scales with its marks. A mark on one scale joins those on two."""
    entries = []
    for pair in [pair for pair in pairs if all(pair)] or pairs:
        marks = [name for other, names in pairs.items() if set(other) <= {*pair, ""} for name in names]
        axes = {
            axis: {key: scale[key] for key in ("name", "type", "exponent", "constant") if key in scale}
            | {part: [f"<{end}{part}('{name}')>" for end in "01"] for part in ("domain", "range")}
            for axis, name in zip("xy", pair, strict=True)
            if (scale := scales.get(name)) and scale["type"] in CONTINUOUS
        }
        entries.append({"marks": marks} | axes)

    def number(found: re.Match[str]) -> str:
        end = f"peek({found[2]})" if found[1] == "1" else f"{found[2]}[0]"
        return f'" + clamp(+{end} || 0, -1e300, 1e300) + "'

    return re.sub(r'\\"<([01])(.*?)>\\"', number, json.dumps(compact(entries)))


def with_probes(vega: Spec, keys: list[str]) -> Spec:
    """A copy whose SVG holds the two signals, as the descriptions of marks that take no room."""

    def probe(description: str) -> Spec:
        return {"type": "rule", "role": _PROBE, "encode": {"update": {"description": {"signal": description}}}}

    vega = vega | {
        "marks": deepcopy(vega.get("marks", [])),
        "data": [*vega["data"], {"name": _READINGS, "values": keys}],
    }
    for scope in scopes(vega):
        if any(signal["name"] == _AXES for signal in scope.get("signals", ())):
            size = "item.mark.group.width + ',' + item.mark.group.height"
            scope["marks"].append(probe(f"'=[' + {size} + ',' + {_AXES} + ']'"))
    vega["marks"].append(probe(f"datum.data + '=' + {_READINGS}[datum.data]") | {"from": {"data": _READINGS}})
    return vega


def take_scene(svg: Element) -> Spec:
    """Remove the probes from a drawing, and give what they say."""
    readings: dict[str, str] = {}
    panels: list[Spec] = []

    def visit(group: Element, left: float, top: float) -> None:
        across, down = _shift(group)
        left, top = left + across, top + down
        for child in list(group):
            classes = child.get("class", "").split()
            if f"role-{_PROBE}" in classes:
                group.remove(child)
                for key, _, text in (item.attrib["aria-label"].partition("=") for item in child):
                    if key:
                        readings[key] = text
                    else:
                        width, height, axes = json.loads(text)
                        panels.extend({"box": [left, top, width, height]} | each for each in axes)
            elif child.tag == group.tag and (not classes or {"role-frame", "role-scope"} & {*classes}):
                visit(child, left, top)

    drawing = next(child for child in svg if "transform" in child.attrib)
    visit(drawing, 0, 0)
    size = [float(svg.attrib[side]) for side in ("width", "height")]
    return {"size": size, "origin": _shift(drawing), "readings": readings, "panels": panels}


def _shift(group: Element) -> tuple[float, float]:
    found = _TRANSLATE.match(group.get("transform", ""))
    return (float(found[1]), float(found[2])) if found else (0, 0)
