"""Checks a chart and puts what it draws into the page's model."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine import Precision, call, controls_of, is_live, start_value
from ..errors import UsageError, did_you_mean
from ..limits import Limits
from .columns import Part, Rows, rows_named
from .draft import Draft, Slots, Source
from .fields import check_fields
from .labels import readable_cells, with_readable_text
from .normalise import normalise
from .precision import computes, precision_of
from .reading import takes_pointer
from .scalars import NAME, referred
from .serialise import serialise
from .series import distinguish_series, join_legends
from .spec import DISCRETE, EXPRESSION_KEYS, Spec, Unit, column_of, rewritten, units

if TYPE_CHECKING:
    from ..model import ControlView

_CONTROL = re.compile(r"\bcontrol_\w+")
_SMALL_CONSTANT = 2_000


def prepare(
    chart: Any,
    *,
    ship: Callable[[Any, Precision], int],
    drag: Mapping[str, str],
    pin: bool,
    controls: Mapping[str, "ControlView"],
    limits: Limits,
) -> Draft:
    spec = serialise(chart, limits)
    normalise(spec)
    check_fields(spec)
    spec = with_readable_text(spec)
    distinguish_series(spec)
    join_legends(spec)
    _check_drag(spec, drag)

    shipper = _Shipper(ship, controls)
    data = {name: rows for name in _mentioned(spec, re.compile(r".+"), ("name",)) if (rows := rows_named(name))}
    sources = {name: _source(spec, name, rows, shipper) for name, rows in data.items()}
    tables = [
        sources[name].parts if rows.listed is rows.parts else [shipper.part(part, {}) for part in rows.listed]
        for name, rows in data.items()
        if rows.listed
    ]
    scalars = {
        name: shipper.value(referred(name), "exact") for name in _mentioned(spec, NAME, (*EXPRESSION_KEYS, "param"))
    }
    named = [name.removeprefix("control_") for name in _mentioned(spec, _CONTROL, EXPRESSION_KEYS)]
    for name in named:
        if name not in controls:
            raise UsageError(f"there is no control `{name}`", did_you_mean(name, controls, "define it above the chart"))
    needed = {*named, *drag.values()}.union(*shipper.depends.values())
    used = tuple(name for name in controls if name in needed)
    params = {name: view.values[view.start] for name in used if isinstance((view := controls[name]).start, int)}
    return Draft(spec, sources, tables, scalars, params, used, shipper.depends, dict(drag), pin)


class _Shipper:
    def __init__(self, ship: Callable[[Any, Precision], int], views: Mapping[str, "ControlView"]) -> None:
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
        elif precision == "coarse" and _has_outliers(start):
            precision = "single"
        slot = self._ship(value, precision)
        self.depends[slot] = depends_on
        return slot

    def _few_states(self, names: tuple[str, ...]) -> bool:
        return all(name in self._views and self._views[name].kind in ("choice", "toggle") for name in names)


def _has_outliers(values: np.ndarray[Any, Any]) -> bool:
    """An axis may leave these out as poles, and then shows the rest too closely for a coarse column."""
    sizes = np.sort(np.abs(values[np.isfinite(values)])) if values.dtype.kind == "f" else np.zeros(0)
    return bool(np.any(sizes[-8:][1:] > 8 * sizes[-8:][:-1]))


def _source(spec: Spec, name: str, rows: Rows, shipper: _Shipper) -> Source:
    marks = list(units(spec))
    users = [unit for unit in marks if unit.data.get("name") == name]
    selected = takes_pointer(spec)
    looked_up = any(name in str(transform.get("from")) for unit in marks for transform in unit.transforms)
    precisions: dict[str, Precision] = {
        column: "exact" if selected or looked_up else precision_of(column, users, marks) for column in rows.names
    }
    changing = {column for part in rows.parts for column, values in part.items() if is_live(values)}
    in_place = not looked_up and all(_keeps_order(unit, changing) for unit in users)
    return Source([shipper.part(part, precisions) for part in rows.parts], in_place)


def _keeps_order(unit: Unit, changing: set[str]) -> bool:
    """Vega updates sums and lists of categories by steps, which gathers rounding error and loses their order."""
    return not computes(unit) and not any(
        column_of(found.get("field", "")) in changing
        and found.get("type") in DISCRETE
        and channel not in ("text", "tooltip")
        and not isinstance((found.get("scale") or {}).get("domain"), list)
        for channel, found in unit.definitions()
    )


def _mentioned(spec: Spec, pattern: re.Pattern[str], keys: tuple[str, ...]) -> list[str]:
    found: list[str] = []

    def note(node: Any, path: tuple[str, ...]) -> None:
        if isinstance(node, str) and path[-1] in keys:
            found.extend(pattern.findall(node))

    rewritten(spec | {"datasets": None}, note)
    return list(dict.fromkeys(found))


def _check_drag(spec: Spec, drag: Mapping[str, str]) -> None:
    for axis in drag:
        if not any(unit.encoding.get(axis, {}).keys() & {"field", "datum"} for unit in units(spec)):
            raise UsageError(f"`drag` names the axis `{axis}`, which this chart lacks", 'drag along its "x" or "y"')
