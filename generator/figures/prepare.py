"""Checks a chart and puts what it draws into the page's model."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..engine import Precision, call, control_of, controls_of, is_live, possible_values, start_value
from ..errors import UsageError, did_you_mean
from ..limits import Limits
from ..model import ControlView
from .accuracy import computes, has_outliers, is_narrow, precision_of
from .aggregates import aggregate_ahead
from .bridge import referred
from .columns import Part, Rows, rows_named
from .diagrams import make_diagrams, mirroring, name_scales
from .draft import DataSource, DataTable, Draft, Slots
from .fields import check_fields
from .handles import add_handles
from .interaction import takes_pointer
from .labels import readable_cells, with_readable_text
from .legends import distinguish_series, join_legends, separate_shadings
from .normalise import normalise
from .ordering import keep_category_order
from .patches import LIVE_NAME
from .pruning import prune
from .rasters import RasterSource, palette_of
from .serialise import serialise
from .spec import BLANK, DISCRETE, EXPRESSION_KEYS, Spec, Unit, panels, texts_under, units, units_of
from .summary import headings, share_axis_titles
from .syntax import column_of

_CONTROL = re.compile(r"\bcontrol_\w+")
_SMALL_CONSTANT = 2_000


def prepare(
    chart: Any,
    *,
    ship: Callable[[Any, Precision], int],
    drag: Mapping[str, str],
    pin: bool,
    controls: Mapping[str, ControlView],
    limits: Limits,
    handles: Sequence[Any] = (),
) -> Draft:
    """`ship` puts a value in the model and gives its slot."""

    def values_of_param(name: str) -> Collection[Any] | None:
        if LIVE_NAME.fullmatch(name):
            return possible_values(referred(name))
        control = controls.get(name.removeprefix("control_"))
        return control.values if control else None

    # 1. From Altair's objects to valid Vega-Lite, with a param for each live value.
    spec = serialise(chart, limits)
    # 2. One way to write each thing. Every later pass relies on it.
    normalise(spec)
    # 3. Refuse what Vega would draw as nothing, while names are still as the author wrote them.
    check_fields(spec)
    _check_drag(spec, drag)
    add_handles(spec, handles)
    # 4. Drop the rows and the fields that are not shown. No later pass may read a field that the author did not.
    aggregate_ahead(spec)
    found = {name: rows for name in _texts(spec, ("name",)) if (rows := rows_named(name))}
    data = prune(spec, found, values_of_param)
    turned = _turned(spec, data)
    turns = bool(turned) and not drag
    drag = drag or {axis: control.name for axis, control in turned.items() if control}
    # 5. Maths in text becomes Unicode, before series are matched by name.
    spec = with_readable_text(spec)
    # 6. Layers agree on the titles of axes, the looks of series and the order of categories.
    share_axis_titles(spec)
    distinguish_series(spec)
    join_legends(spec)
    separate_shadings(spec)
    keep_category_order(spec)
    # 7. Diagrams lose their guides and get their shape, and marks that measure in pixels learn their scales' names.
    make_diagrams(spec, data)
    name_scales(spec)
    # 8. Put columns and scalars in the model, each as precisely as its use demands.
    shipper = _Shipper(ship, controls)
    sources = {name: _source(spec, name, rows, shipper) for name, rows in data.items()}
    rasters = _rasters(spec, data, shipper)
    tables = [
        DataTable(
            sources[name].parts if rows.listed is rows.parts else [shipper.part(part, {}) for part in rows.listed],
            headings(spec, name, {column for part in rows.listed for column in part}),
        )
        for name, rows in data.items()
        if any(part.keys() - {BLANK} for part in rows.listed)
    ]
    scalars = {
        name: shipper.value(referred(name), "exact")
        for name in _mentioned(spec, LIVE_NAME, (*EXPRESSION_KEYS, "param"))
    }
    named = [name.removeprefix("control_") for name in _mentioned(spec, _CONTROL, EXPRESSION_KEYS)]
    for name in named:
        if name not in controls:
            raise UsageError(f"there is no control `{name}`", did_you_mean(name, controls, "define it above the chart"))
    needed = {*named, *drag.values()}.union(*shipper.depends.values())
    used = tuple(name for name in controls if name in needed)
    params = {name: view.values[view.start] for name in used if isinstance((view := controls[name]).start, int)}
    return Draft(spec, sources, tables, scalars, params, used, shipper.depends, dict(drag), pin, rasters, turns)


class _Shipper:
    def __init__(self, ship: Callable[[Any, Precision], int], views: Mapping[str, ControlView]) -> None:
        self._ship, self._views = ship, views
        self.depends: dict[int, tuple[str, ...]] = {}

    def part(self, part: Part, precisions: Mapping[str, Precision]) -> Slots:
        return {name: self.value(column, precisions.get(name, "exact")) for name, column in part.items()}

    def value(self, value: Any, precision: Precision) -> int:
        start, depends_on = np.asarray(start_value(value)), controls_of(value)
        if start.dtype.kind == "U" and (self._few_states(depends_on) or np.any(readable_cells(start) != start)):
            value = call(readable_cells, value)
        if start.ndim == 0 or (not is_live(value) and start.size <= _SMALL_CONSTANT):
            precision = "exact"
        elif precision == "coarse" and has_outliers(start):
            precision = "single"
        if precision == "single" and is_narrow(start):
            precision = "exact"
        slot = self._ship(value, precision)
        self.depends[slot] = depends_on
        return slot

    def _few_states(self, names: tuple[str, ...]) -> bool:
        return all(name in self._views and self._views[name].kind in ("choice", "toggle") for name in names)


def _source(spec: Spec, name: str, rows: Rows, shipper: _Shipper) -> DataSource:
    marks = list(units(spec))
    users = [unit for unit in marks if unit.data.get("name") == name]
    selected = takes_pointer(spec)
    looked_up = any(name in str(transform.get("from")) for unit in marks for transform in unit.transforms)
    precisions: dict[str, Precision] = {
        column: "exact" if selected or looked_up else precision_of(column, users, marks) for column in rows.names
    }
    changing = {column for part in rows.parts for column, values in part.items() if is_live(values)}
    in_place = not looked_up and all(_keeps_order(unit, changing) for unit in users)
    return DataSource([shipper.part(part, precisions) for part in rows.parts], in_place)


def _rasters(spec: Spec, data: Mapping[str, Rows], shipper: _Shipper) -> list[RasterSource]:
    """Each image mark reads its picture from a param."""
    found: list[RasterSource] = []
    for panel, unit in ((each, unit) for each in panels(spec) for unit in units_of(spec, each)):
        rows = data.get(unit.data.get("name", ""))
        if rows and (raster := rows.raster) and unit.mark["type"] == "image":
            name = unit.view["name"] = f"raster_{len(found)}"
            unit.mark["url"] = {"expr": name}
            precision: Precision = "exact" if is_narrow([*map(start_value, (raster.low, raster.high))]) else "single"
            slots = shipper.part(raster.columns, {"values": precision})
            mirrored = mirroring(panel, {edge: start_value(place) for edge, place in rows.parts[0].items()})
            found.append(RasterSource(name, slots, palette_of(raster), mirrored, raster.title, raster.categories))
    return found


def _keeps_order(unit: Unit, changing: set[str]) -> bool:
    """Vega updates sums and lists of categories by steps, which gathers rounding error and loses their order."""
    return not computes(unit) and not any(
        column_of(found.get("field", "")) in changing
        and found.get("type") in DISCRETE
        and channel not in ("text", "tooltip")
        and not isinstance((found.get("scale") or {}).get("domain"), list)
        for channel, found in unit.definitions()
    )


def _texts(spec: Spec, keys: tuple[str, ...]) -> list[str]:
    return texts_under(spec | {"datasets": None}, keys)


def _mentioned(spec: Spec, pattern: re.Pattern[str], keys: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(name for text in _texts(spec, keys) for name in pattern.findall(text)))


def _turned(spec: Spec, data: Mapping[str, Rows]) -> dict[str, Any]:
    """The slider that a drag along each axis turns. Of surfaces side by side, each has only its sliders."""
    surfaces = {name: rows.turned_by for name, rows in data.items() if rows.turned_by}
    if any(len({unit.data.get("name") for unit in units(panel)} & surfaces.keys()) > 1 for panel in panels(spec)):
        what = "layered surfaces would each have their own scale and angle"
        raise UsageError(what, "draw them in one call: `plot.surface(x, y, [first, second])`")
    angles = next(iter(surfaces.values())) if len(surfaces) == 1 else {}
    return {axis: control_of(angle) for axis, angle in angles.items()}


def _check_drag(spec: Spec, drag: Mapping[str, str]) -> None:
    for axis in drag:
        if not any(unit.encoding.get(axis, {}).keys() & {"field", "datum"} for unit in units(spec)):
            raise UsageError(f"`drag` names the axis `{axis}`, which this chart lacks", 'drag along its "x" or "y"')
