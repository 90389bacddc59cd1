"""The order of categories that follow the controls."""

from ..engine import is_live
from .bridge import is_reference
from .columns import rows_named
from .spec import DISCRETE, ROW, Spec, Unit, facet_definitions, listed, units, views
from .syntax import column_of, literal, member

_LAYER_STRIDE = 10**9  # more rows than any dataset has


def keep_category_order(spec: Spec) -> None:
    """Sort by a computed rank wherever Vega would keep categories in the order in which it first met them."""
    found = [(unit, unit.view, *pair) for unit in units(spec) for pair in unit.encoding.items()]
    for view in views(spec):
        inner = next(unit for unit in units(spec) if any(unit.view is each for each in views(view)))
        found += [(inner, view, *pair) for pair in facet_definitions(view).items()]
    uses = [
        (unit, view, channel, definition)
        for unit, view, channel, given in found
        for definition in listed(given)
        if "field" in definition
        and definition.get("type") in DISCRETE
        and "domain" not in (definition.get("scale") or {})
    ]
    # Layers that share a scale must all be sorted alike, or Vega-Lite falls back on the alphabet.
    changing = {channel for unit, _, channel, definition in uses if _may_reorder(unit, definition)}
    for number, (unit, view, channel, definition) in enumerate(uses):
        order, rank = definition.get("sort", "ascending"), f"_rank_{channel}"
        if channel not in changing or not (order is None or isinstance(order, list) or is_reference(order)):
            continue
        steps = view.setdefault("transform", [])
        if order is None:
            _carry_row_numbers(unit)
            steps.append({"window": [{"op": "row_number", "as": rank}], "sort": [{"field": ROW}]})
            place = f"datum.{rank} + {number * _LAYER_STRIDE}"
        else:
            names = literal(order) if isinstance(order, list) else order["expr"]
            index = f"indexof({names}, {member(definition['field'])})"
            place = f"{index} < 0 ? {_LAYER_STRIDE} : {index}"
        steps.append({"calculate": place, "as": rank})
        definition["sort"] = {"field": rank, "op": "min"}


def _may_reorder(unit: Unit, definition: Spec) -> bool:
    if (order := definition.get("sort", "ascending")) is not None:
        return is_reference(order)
    rows, column = rows_named(unit.data.get("name")), column_of(definition["field"])
    return bool(unit.transforms) or any(is_live(part.get(column)) for part in (rows.parts if rows else ()))


def _carry_row_numbers(unit: Unit) -> None:
    """A group stands where its first row stood."""
    first = {"op": "min", "field": ROW, "as": ROW}
    for transform in unit.transforms:
        if "aggregate" in transform and first not in transform["aggregate"]:
            transform["aggregate"].append(first)
