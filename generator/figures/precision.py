"""How closely the page must know each column, judged by what the chart does with it."""

from collections.abc import Iterable

from ..engine import Precision
from .spec import DISCRETE, Spec, Unit, column_of

_ORDER: tuple[Precision, ...] = ("coarse", "single", "exact")
_POSITIONS = ("x", "y", "x2", "y2")
_SMOOTH = (*_POSITIONS, "color", "fill", "stroke", "opacity", "fillOpacity", "strokeOpacity", "size", "strokeWidth")
_SUMMARISING_MARKS = ("boxplot", "errorbar", "errorband")
_BY_CHANNEL = [f"{sign}{channel}" for sign in ("", "-") for channel in _SMOOTH]
_PLAIN_SCALE = {"type", "zero", "nice", "padding", "reverse", "domainRaw"}
# Single precision places a point within half a pixel while the axis is at least this share of its distance from zero.
_NARROWEST_AXIS = 1e-3


def precision_of(column: str, users: Iterable[Unit], marks: Iterable[Unit]) -> Precision:
    """`users` draw this column's rows. Any of the chart's `marks` may set a scale that they share."""
    zoomed = {axis for unit in marks for axis in "xy" if unit.facets or not _is_plain(unit.encoding.get(axis, {}))}
    needs = [need for unit in users for need in _needs(column, unit, zoomed)]
    return max(needs, key=_ORDER.index, default="single")


def computes(unit: Unit) -> bool:
    """Whether Vega works anything out from the rows before it draws them."""
    return (
        bool(unit.transforms)
        or unit.mark["type"] in _SUMMARISING_MARKS
        or any(key in found for _, found in unit.definitions() for key in ("aggregate", "bin", "impute", "timeUnit"))
    )


def _needs(column: str, unit: Unit, zoomed: set[str]) -> Iterable[Precision]:
    if computes(unit) or "datum" in str([unit.mark, *(found.get("test") for _, found in unit.definitions())]):
        yield "exact"
    for channel, definition in unit.definitions():
        if channel == "sort" or definition.get("sort") in _BY_CHANNEL or isinstance(definition.get("test"), dict):
            yield "exact"
        elif column_of(definition.get("field", "")) == column:
            primary = unit.encoding.get(channel[0], {}) if channel in _POSITIONS else definition
            yield _need(channel, primary, zoomed)


def _need(channel: str, definition: Spec, zoomed: set[str]) -> Precision:
    scale = definition.get("scale", {})
    if channel not in _SMOOTH or definition.get("type") in (*DISCRETE, "temporal") or scale is None:
        return "exact"
    if scale.get("type", "linear") not in ("linear", "log", "sqrt", "pow", "symlog") or _is_narrow(scale):
        return "exact"
    return "coarse" if channel in _POSITIONS and channel[0] not in zoomed else "single"


def _is_plain(definition: Spec) -> bool:
    """Whether an axis is linear and framed to hold all of its data."""
    scale = definition.get("scale") or {}
    linear = scale.get("type", "linear") == "linear" and definition.get("stack") != "normalize"
    return linear and scale.keys() <= _PLAIN_SCALE


def _is_narrow(scale: Spec) -> bool:
    ends = scale.get("domain")
    if not isinstance(ends, list) or not all(isinstance(end, int | float) for end in ends):
        return False
    return bool(max(ends) - min(ends) < _NARROWEST_AXIS * max(map(abs, ends)))
