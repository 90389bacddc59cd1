"""Panels that are pictures rather than graphs: with equal units on both axes, or with no axes at all.

Here a panel gets a box of the shape of its starting data. `framing` then keeps the units equal as the data changes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..engine import active, start_value
from ..errors import UsageError
from .bridge import referent
from .columns import Rows
from .spec import (
    CLIPPED,
    CONCATS,
    EQUAL,
    IN_PIXELS,
    NO_AXES,
    SHADED,
    Spec,
    Unit,
    add_style,
    has_style,
    listed,
    panels,
    rewritten,
    units,
    units_of,
    views,
)
from .syntax import column_of

_WIDEST, _TALLEST, _LEAST = 616, 400, 24  # pixels


def make_diagrams(spec: Spec, data: Mapping[str, Rows]) -> None:
    """What one plot asks for holds for every layer of its panel."""
    for panel in panels(spec):
        for view in (view for view in views(panel) if "layer" in view):  # the page paints images under all else
            view["layer"].sort(key=lambda layer: not any(map(_is_raster, units(layer))))
        marks = units_of(spec, panel)
        is_equal, is_bare = (any(has_style(unit.mark, style) for unit in marks) for style in (EQUAL, NO_AXES))
        for unit in marks if is_equal or is_bare else ():
            add_style(unit.mark, CLIPPED)
            for found in (found for axis in "xy" if (found := unit.encoding.get(axis, {})).keys() & {"field", "datum"}):
                axis = found.get("axis", {})
                found["axis"] = None if is_bare or axis is None else {"grid": False} | axis
        if is_equal:
            _require_linear(marks, 'with `aspect="equal"`', 'give it `aspect="auto"`')
            size = _size(panel, marks, data, spec["datasets"])
            for view in views(panel):
                view.pop("width", None)
                view.pop("height", None)
            panel |= size


def _is_raster(unit: Unit) -> bool:
    return unit.mark["type"] == "image" and has_style(unit.mark, SHADED)


def _require_linear(marks: Sequence[Unit], subject: str, fix: str) -> None:
    for axis, found in ((axis, unit.encoding.get(axis, {})) for unit in marks for axis in "xy"):
        kind = (found.get("scale") or {}).get("type", "linear")
        if kind != "linear" or found.get("type", "quantitative") != "quantitative":
            raise UsageError(f"a plot {subject} needs numbers on a linear {axis} axis", fix)


def size_in_notebook(spec: Spec) -> Spec:
    """The size at which a plot's own data has equal units."""
    return _size(spec, list(units(spec)), {}, spec.get("datasets", {}))


def _size(panel: Spec, marks: Sequence[Unit], data: Mapping[str, Rows], datasets: Spec) -> Spec:
    across, down = (_span(axis, marks, data, datasets) for axis in "xy")
    given: Spec = {key: view[key] for view in views(panel) for key in ("width", "height") if key in view}
    return equal_size(down / across if across and down else 0.6, given)


def equal_size(ratio: float, given: Mapping[str, Any], widest: int = _WIDEST) -> Spec:
    """A width and a height in this ratio, unless both are `given`."""
    width = given.get("width") or (given["height"] / ratio if "height" in given else min(widest, _TALLEST / ratio))
    height = given.get("height") or width * ratio
    return {"width": max(round(width), _LEAST), "height": max(round(height), _LEAST)}


def fix_frames(spec: Spec) -> None:
    """For a viewer, which has no `framing`: equal units come from domains that hold the rows of every state."""
    for panel in panels(spec):
        marks = units_of(spec, panel)
        if any(_scale(axis, marks).keys() & {"domain", "domainMin", "domainMax"} for axis in "xy"):
            for unit in (unit for unit in marks if has_style(unit.mark, CLIPPED)):
                unit.mark.setdefault("clip", True)
        if not any(has_style(unit.mark, EQUAL) for unit in marks):
            continue
        ends = {axis: [f"({_code(end)})" for end in _ends(axis, marks, {}, spec["datasets"])] for axis in "xy"}
        lengths = {"x": panel["width"], "y": panel["height"]}
        step = f"max({', '.join(f'abs({high} - {low}) / {lengths[axis]}' for axis, (low, high) in ends.items())})"
        for axis, (low, high) in ends.items():
            half = f"({high} < {low} ? -1 : 1) * {step} * {lengths[axis] / 2}"
            domain = [{"expr": f"({low} + {high}) / 2 {sign} {half}"} for sign in "-+"]
            for found in (found for unit in marks if "field" in (found := unit.encoding.get(axis, {}))):
                kept = {key: value for key, value in (found.get("scale") or {}).items() if key == "reverse"}
                found["scale"] = kept | {"domain": domain, "zero": False, "nice": False}


def _code(end: Any) -> str:
    return str(end["expr"]) if isinstance(end, dict) else repr(float(end))


def _span(axis: str, marks: Sequence[Unit], data: Mapping[str, Rows], datasets: Spec) -> float:
    """About how long an axis is at the starting state; 0 if that is not known."""
    low, high = map(_at_start, _ends(axis, marks, data, datasets))
    if isinstance(low, str) or isinstance(high, str):
        raise UsageError(f"the ends of the {axis} axis are text", f"give `{axis}_domain` two numbers")
    return 0 if isinstance(low, dict) or isinstance(high, dict) else abs(float(high) - float(low))


def _ends(axis: str, marks: Sequence[Unit], data: Mapping[str, Rows], datasets: Spec) -> list[Any]:
    """Those of an axis's domain, which may be expressions, or else of its data. What a transform makes is left out."""
    scale = _scale(axis, marks)
    if isinstance(ends := scale.get("domain"), dict) and "expr" in ends:
        ends = [{"expr": f"{ends['expr']}[{at}]"} for at in (0, 1)]
    if not isinstance(ends, list):
        places = [np.ravel(np.asarray(each, float)) for unit in marks for each in _places(axis, unit, data, datasets)]
        values = np.concatenate([*places, [0.0] if scale.get("zero", True) else []])
        values = values[np.isfinite(values)]
        ends = [values.min(), values.max()] if values.size else [0, 0]
    return [scale.get("domainMin", ends[0]), scale.get("domainMax", ends[-1])]


def _places(axis: str, unit: Unit, data: Mapping[str, Rows], datasets: Spec) -> Iterator[Any]:
    name = unit.data.get("name", "")
    for found in (unit.encoding.get(channel, {}) for channel in (axis, f"{axis}2")):
        if isinstance(datum := _at_start(found.get("datum")), int | float):
            yield datum
        elif column := column_of(found.get("field", "")):
            yield from (
                start_value(part[column]) for part in (data[name].parts if name in data else ()) if column in part
            )
            yield [
                row.get(column) for row in listed(datasets.get(name, unit.data.get("values"))) if isinstance(row, dict)
            ]


def _scale(axis: str, marks: Sequence[Unit]) -> Spec:
    """Of layers that set the same property, the first counts."""
    scales = [unit.encoding.get(axis, {}).get("scale") or {} for unit in reversed(marks)]
    return {key: value for scale in scales for key, value in scale.items()}


def _domain(scale: Spec) -> list[float]:
    ends = _at_start(scale.get("domain"))
    ends = [_at_start(end) for end in ends] if isinstance(ends, list | np.ndarray) else []
    return [ends[0], ends[-1]] if ends and all(isinstance(end, int | float | np.number) for end in ends) else []


def _at_start(node: Any) -> Any:
    """An exported spec is read after its chapter has run, when a reference no longer has a value."""
    return start_value(referent(node)) if active() else node


def mirroring(panel: Spec, edges: Mapping[str, Any]) -> tuple[bool, bool]:
    """Whether the columns of an image run leftwards on the page, and whether its rows run upwards."""
    marks = list(units(panel))
    _require_linear(marks, "with an image", "put the logarithms in `extent`, or use `plot.heatmap`")

    def runs_forwards(axis: str) -> bool:
        ends = _domain(scale := _scale(axis, marks))
        is_reversed = bool(scale.get("reverse")) != bool(ends and ends[0] > ends[1])
        return bool(edges[axis] < edges[f"{axis}2"]) != is_reversed

    return not runs_forwards("x"), runs_forwards("y")


def name_scales(view: Spec, name: str = "", scales: Mapping[str, str] | None = None) -> None:
    """Vega-Lite names a scale for the outermost view that shares it, and a view for its place in the chart."""
    name = view.get("name", name)
    scales = {axis: (scales or {}).get(axis) or re.sub(r"\W", "_", f"{name}_{axis}" if name else axis) for axis in "xy"}
    if has_style(view.get("mark", {}), IN_PIXELS):

        def renamed(node: Any, path: tuple[str, ...]) -> Any:
            is_code = path[-1:] == ("expr",)
            return re.sub(r"(?<=scale\(')\w*([xy])(?=')", lambda axis: scales[axis[1]], node) if is_code else node

        view["mark"] = rewritten(view["mark"], renamed)
    for key in view.keys() & {"layer", "spec", *CONCATS}:
        usual = "independent" if key in CONCATS else "shared"
        resolved = view.get("resolve", {}).get("scale", {})
        shared = {axis: scales[axis] for axis in "xy" if resolved.get(axis, usual) == "shared"}
        for index, child in enumerate(listed(view[key])):
            place = "child" if key == "spec" else f"{'layer' if key == 'layer' else 'concat'}_{index}"
            name_scales(child, f"{name}_{place}" if name else place, shared)
