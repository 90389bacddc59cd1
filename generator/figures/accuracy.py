"""How closely the page must know each column, judged by what the chart does with it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..engine import Precision
from .spec import DISCRETE, Spec, Unit, listed
from .syntax import column_of

_ORDER: tuple[Precision, ...] = ("coarse", "single", "exact")
_POSITIONS = ("x", "y", "x2", "y2")
_SMOOTH = (*_POSITIONS, "color", "fill", "stroke", "opacity", "fillOpacity", "strokeOpacity", "size", "strokeWidth")
_BASED_MARKS = ("line", "area", "trail", "bar")  # Vega-Lite leaves zero off the axis that these run along
_SUMMARISING_MARKS = ("boxplot", "errorbar", "errorband")
_BY_CHANNEL = [f"{sign}{channel}" for sign in ("", "-") for channel in _SMOOTH]
_PLAIN_SCALE = {"type", "zero", "nice", "padding", "reverse", "domainRaw"}
# Single precision places a point within half a pixel while the axis is at least this share of its distance from zero.
_NARROWEST_AXIS = 1e-3


def precision_of(column: str, users: Iterable[Unit], marks: list[Unit]) -> Precision:
    """`users` draw this column's rows. Any of the chart's `marks` may set a scale that they share."""
    axes = {axis: _axis_need(marks, axis) for axis in "xy"}
    needs = [need for unit in users for need in _needs(column, unit, axes)]
    return max(needs, key=_ORDER.index, default="single")


def computes(unit: Unit) -> bool:
    """Whether Vega works anything out from the rows before it draws them."""
    return (
        bool(unit.transforms)
        or unit.mark["type"] in _SUMMARISING_MARKS
        or any(key in found for _, found in unit.definitions() for key in ("aggregate", "bin", "impute", "timeUnit"))
    )


def _needs(column: str, unit: Unit, axes: dict[str, Precision]) -> Iterable[Precision]:
    if computes(unit) or "datum" in str([unit.mark, *(found.get("test") for _, found in unit.definitions())]):
        yield "exact"
    for channel, definition in unit.definitions():
        if channel == "sort" or definition.get("sort") in _BY_CHANNEL or isinstance(definition.get("test"), dict):
            yield "exact"
        elif column_of(definition.get("field", "")) == column:
            primary = unit.encoding.get(channel[0], {}) if channel in _POSITIONS else definition
            yield _need(channel, primary, axes)


def _need(channel: str, definition: Spec, axes: dict[str, Precision]) -> Precision:
    scale = definition.get("scale", {})
    if channel not in _SMOOTH or definition.get("type") in (*DISCRETE, "temporal") or scale is None:
        return "exact"
    if scale.get("type", "linear") not in ("linear", "log", "sqrt", "pow", "symlog") or is_narrow(_ends(scale)):
        return "exact"
    return axes[channel[0]] if channel in _POSITIONS else "single"


def _axis_need(marks: list[Unit], axis: str) -> Precision:
    """A coarse column is rounded relative to its own range, and a single one relative to its distance from zero."""
    if all(not unit.facets and _is_plain(unit.encoding.get(axis, {})) for unit in marks):
        return "coarse"
    placed = [unit for unit in marks if "field" in unit.encoding.get(axis, {})]
    scales = [unit.encoding.get(axis, {}).get("scale") or {} for unit in marks]
    if fixed := [scale for scale in scales if "domain" in scale]:
        ends = [_ends(scale) for scale in fixed]
        return "single" if all(0 in each or (len(each) > 1 and not is_narrow(each)) for each in ends) else "exact"
    if any(scale.get("type") == "log" for scale in scales):
        return "single" if all(scale.get("nice", True) is True for scale in scales) else "exact"
    without_zero = axis == "x" and any(unit.mark["type"] in _BASED_MARKS for unit in placed)
    floats = any(scale.get("zero") is False or scale.get("domainMin", 0) != 0 for scale in scales)
    return "exact" if without_zero or floats else "single"


def _is_plain(definition: Spec) -> bool:
    """Whether an axis is linear and framed to hold all of its data."""
    scale = definition.get("scale") or {}
    linear = scale.get("type", "linear") == "linear" and definition.get("stack") != "normalize"
    return linear and scale.keys() <= _PLAIN_SCALE


def _ends(scale: Spec) -> list[float]:
    """The fixed numbers in a scale's domain."""
    return [end for end in listed(scale.get("domain")) if isinstance(end, int | float)]


def is_narrow(values: Any) -> bool:
    """Whether numbers lie so close together, for their size, that single precision would show steps between them."""
    values = np.asarray(values)
    finite = values[np.isfinite(values)].astype(float) if values.dtype.kind in "iuf" else np.zeros(0)
    return bool(finite.size > 1 and 0 < np.ptp(finite) < _NARROWEST_AXIS * np.abs(finite).max())


def has_outliers(values: np.ndarray[Any, Any]) -> bool:
    """An axis may leave these out as poles, and then shows the rest too closely for a coarse column."""
    sizes = np.sort(np.abs(values[np.isfinite(values)])) if values.dtype.kind == "f" else np.zeros(0)
    return bool(np.any(sizes[-8:][1:] > 8 * sizes[-8:][:-1]))
