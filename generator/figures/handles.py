"""The handles of `point` and `points`: one more layer of the chart, so that print and exports show them too."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..engine import Control, control_of
from ..errors import UsageError
from ..palette import LIGHT
from .columns import stacked
from .spec import Spec, Unit, panels, selections, units, views

_OF_THE_UNIT = ("mark", "encoding", "data", "transform", "name")
_CROWD = 40  # points, past which handles are smaller


def add_handles(spec: Spec, values: Sequence[Any]) -> None:
    """`values` are the live arrays of the controls. The spec is in normal form."""
    if not values:
        return
    panel = next((panel for panel in panels(spec) if all(_axis(panel, axis) for axis in "xy")), None)
    if panel is None:
        what = "handles need a chart with numbers along both its axes"
        raise UsageError(what, 'give both `x` and `y` the type "quantitative"')
    if any("independent" in view.get("resolve", {}).get("scale", {}).values() for view in views(panel)):
        panel = next((unit.view for unit in units(panel) if all(_axis(unit.view, axis) for axis in "xy")), panel)
    axes = {axis: _axis(panel, axis) for axis in "xy"}
    if "mark" in panel:
        inner = {key: panel.pop(key) for key in _OF_THE_UNIT if key in panel}
        if chosen := selections(panel):
            inner["params"], panel["params"] = chosen, [param for param in panel["params"] if param not in chosen]
        panel["layer"] = [inner]
    for value in values:
        control = control_of(value)
        assert control is not None
        panel["layer"] += [*_room(control, axes), *_rings(value, control, axes)]


def _axis(panel: Spec, axis: str) -> list[Spec]:
    """What the panel's marks place on the axis, if that is continuous."""
    found = [unit.encoding[axis] for unit in units(panel) if _is_scaled(unit, axis)]
    return found if all(each.get("type", "quantitative") == "quantitative" for each in found) else []


def _is_scaled(unit: Unit, axis: str) -> bool:
    found = unit.encoding.get(axis, {})
    return bool(found.keys() & {"field", "datum", "aggregate"}) and found.get("scale", {}) is not None


def _encoding(axis: str, others: list[Spec]) -> Spec:
    encoding: Spec = {"field": axis, "type": "quantitative", "title": ""}
    return encoding | ({"axis": None} if all(each.get("axis", {}) is None for each in others) else {})


def _rings(value: Any, control: Control, axes: Mapping[str, list[Spec]]) -> list[Spec]:
    """Ink over a rim of paper, which keeps a ring visible on a picture of any shade."""
    data = stacked([{"x": value[..., 0], "y": value[..., 1]}], listed=[])
    size, width = (90, 0.75) if control.kind == "points" and control.view().shape[0] > _CROWD else (300, 1.5)

    def layer(**look: Any) -> Spec:
        mark = {"type": "point", "size": size, "tooltip": False, **look}
        encoding = {axis: _encoding(axis, others) for axis, others in axes.items()}
        return {"data": {"name": data.name}, "mark": mark, "encoding": encoding}

    ring = layer(opacity=1, stroke=LIGHT["ink"], strokeWidth=width, fill=LIGHT["ink"], fillOpacity=0.1)
    ring["name"] = f"handles_{control.number}"  # js/handles/layer.js finds the panel by this
    return [layer(opacity=0.7, stroke=LIGHT["paper"], strokeWidth=2.5 * width), ring]


def _room(control: Control, axes: Mapping[str, list[Spec]]) -> list[Spec]:
    """Unseen marks, so that an axis with no ends of the author's takes in every place that a handle can go."""
    layers = []
    for (axis, others), (lo, hi, _) in zip(axes.items(), control.view().ranges, strict=True):
        scales = [each.get("scale") or {} for each in others]
        if lo <= 0 and any(scale.get("type") == "log" for scale in scales):
            raise UsageError(f"`{control.name}` can reach {lo:g} on a log axis", f"start its `{axis}` above zero")
        if not any(scale.keys() & {"domain", "domainMin", "domainMax"} for scale in scales):
            data = stacked([{axis: [float(lo), float(hi)]}], listed=[])
            mark = {"type": "point", "opacity": 0, "size": 0, "tooltip": False}
            layers.append({"data": {"name": data.name}, "mark": mark, "encoding": {axis: _encoding(axis, others)}})
    return layers
