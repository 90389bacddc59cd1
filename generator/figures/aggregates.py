"""A mark that only summarises fixed rows gets one row for each of its groups, so the others stay out of the page."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import Any

from .spec import Spec, Unit, rewritten, selections, units, views
from .syntax import path_of

Row = dict[str, Any]

# Of one row, each of these gives that row's value. So Vega can apply it again to what it gave here.
_OPERATIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "mean": fmean,
    "average": fmean,
    "median": median,
    "sum": math.fsum,
    "min": min,
    "max": max,
}
_MOST_BINS = {"x": 10, "y": 10, "tooltip": 10, "color": 6}
_COMPOSITE = ("boxplot", "errorbar", "errorband")
# With one of these, a spec may read more of its rows than their encodings say, or title them in another way.
_OF_ALL_ROWS = re.compile(r'datum[.\[]|data\(|"(?:lookup|unaggregated|content|fieldTitle|countTitle)"')


class _NeedsRows(Exception):
    """Vega must be given the rows themselves."""


def title_of(definition: Spec) -> str:
    """What Vega-Lite calls a field that the author gave no title."""
    field, operation = str(definition.get("field", "")).replace("\\", ""), definition.get("aggregate")
    if not isinstance(operation, str):
        return field
    return "Count of Records" if operation == "count" else f"{operation.title()} of {field}"


def aggregate_ahead(spec: Spec) -> None:
    datasets, marks = spec["datasets"], list(units(spec))
    bare = rewritten(spec | {"datasets": None}, lambda node, path: None if path[-1:] == ("labelExpr",) else node)
    if any(map(selections, views(spec))) or _OF_ALL_ROWS.search(json.dumps(bare, default=str)):
        return
    for unit in marks:
        name = unit.data.get("name", "")
        is_alone = sum(other.data.get("name") == name for other in marks) == 1
        if unit.data.keys() != {"name"} or unit.transforms or (unit.facets and not is_alone):
            continue
        try:
            rows = _summarised(unit, datasets.get(name))
        except _NeedsRows:
            continue
        if not is_alone:
            unit.view["data"] = {"name": (name := f"summary_{len(datasets)}")}
        datasets[name] = rows
    for name in {unit.data.get("name") for unit in marks} - {unit.data.get("name") for unit in units(spec)}:
        datasets[name] = []


def _summarised(unit: Unit, rows: Any) -> list[Row]:
    """Changes the unit's encoding to suit the rows that it returns."""
    fields = [(channel, found) for channel, found in unit.definitions() if found.keys() & {"field", "aggregate"}]
    measures = [found for _, found in fields if "aggregate" in found]
    if not (measures and isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise _NeedsRows
    keys = [(channel, found) for channel, found in fields if "aggregate" not in found]
    _check(unit, fields, len({found["field"] for _, found in keys}))

    columns: dict[str, list[Any]] = {}
    binned: list[tuple[Spec, Spec]] = []
    for channel, found in keys:
        cells = [row.get(name := _column(found)) for row in rows]
        if _is_binned(found):
            cells, bins = _bin_centres(cells, {} if found["bin"] is True else found["bin"], channel)
            binned.append((found, bins))
        kinds = set(map(type, cells)) - {type(None)}
        if columns.setdefault(name, cells) != cells or not (kinds <= {int, float} or kinds in ({str}, {bool})):
            raise _NeedsRows
    groups: defaultdict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row, *key in zip(rows, *columns.values(), strict=True):
        groups[tuple(key)].append(row)
    summary = [dict(zip(columns, key, strict=True)) for key in groups]

    # A column can hold one measure under its own name. Any other is no longer an aggregate, and is named by its title.
    held: dict[str, Any] = dict.fromkeys(columns)
    renamed: list[Spec] = []
    for found in measures:
        operation = found["aggregate"]
        is_kept = operation != "count" and held.setdefault(_column(found), operation) == operation
        renamed += [] if is_kept else [found]
        for row, group in zip(summary, groups.values(), strict=True):
            row[_column(found) if is_kept else title_of(found)] = _measure(found, group)
    if any(found is unit.encoding.get("x") for found in renamed) and _is_continuous(unit.encoding.get("y", {})):
        raise _NeedsRows  # which of the two is aggregated decides the direction of a bar
    for found in renamed:
        found["field"] = title_of(found).translate({ord(sign): f"\\{sign}" for sign in ".[]'\""})
        del found["aggregate"]
    for found, bins in binned:
        found["bin"] = bins
    return summary


def _check(unit: Unit, fields: list[tuple[str, Spec]], keys: int) -> None:
    for channel, found in fields:
        if channel == "sort" or "timeUnit" in found or "impute" in found or isinstance(found.get("sort"), dict):
            raise _NeedsRows
        if "aggregate" in found and (found.get("type", "quantitative") != "quantitative" or "bin" in found):
            raise _NeedsRows
        if found.get("aggregate", "count") not in ("count", *_OPERATIONS):
            raise _NeedsRows
        # An order by another channel is worked out from all of a category's rows, whatever else divides them.
        by = unit.encoding.get(order.lstrip("-"), {}) if isinstance(order := found.get("sort"), str) else {}
        if by and not ("aggregate" in by and keys == 1) and by.get("aggregate") != "sum":
            raise _NeedsRows
    if unit.mark["type"] in _COMPOSITE:
        raise _NeedsRows


def _is_binned(definition: Spec) -> bool:
    return definition.get("bin") not in (None, False)  # no options, `{}`, means the defaults


def _is_continuous(definition: Spec) -> bool:
    return definition.get("type") in ("quantitative", "temporal") and not _is_binned(definition)


def _column(definition: Spec) -> str:
    if not isinstance(field := definition.get("field"), str) or len(path := path_of(field)) != 1:
        raise _NeedsRows
    return path[0]


def _numbers(cells: Sequence[Any]) -> list[float]:
    numbers = [cell for cell in cells if cell is not None]
    if not numbers or not {int, float}.issuperset(map(type, numbers)):
        raise _NeedsRows
    return numbers


def _measure(definition: Spec, rows: list[Row]) -> float:
    if definition["aggregate"] == "count":
        return len(rows)
    name = _column(definition)
    return _OPERATIONS[definition["aggregate"]](_numbers([row.get(name) for row in rows]))


def _bin_centres(cells: list[Any], options: Any, channel: str) -> tuple[list[float | None], Spec]:
    """The middle of each cell's bin by Vega's rules, and options that give the same bins for those middles."""
    if channel not in _MOST_BINS or not isinstance(options, dict) or options.keys() - {"maxbins", "step"}:
        raise _NeedsRows
    if not {int, float}.issuperset(map(type, options.values())):  # one is live
        raise _NeedsRows
    numbers = _numbers(cells)
    low, high = min(numbers), max(numbers)
    if low == high:
        raise _NeedsRows
    most = options.get("maxbins", _MOST_BINS[channel])
    step = options.get("step") or _round_step(high - low, most)
    decimals = 0 if step >= 1 else int(-math.log(step) / math.log(10)) + 1
    start = math.floor(low / step + 10 ** (-decimals - 1)) * step
    start -= step * (low < start)
    stop = math.ceil(high / step) * step
    last = start + max(math.ceil((stop - start) / step), 1) * step - step

    def centre(number: float) -> float:
        return float(start + step * (math.floor(1e-14 + (min(number, last) - start) / step) + 0.5))

    bins = {"step": step, "extent": [start + step / 2, stop - step / 2]}
    return [None if cell is None else centre(cell) for cell in cells], bins


def _round_step(span: float, most: float) -> float:
    """The least of 1, 2 and 5 times a power of ten that makes no more than `most` bins."""
    level = math.ceil(math.log(most) / math.log(10))
    step: float = 10.0 ** (math.floor(math.log(span) / math.log(10) + 0.5) - level)
    while math.ceil(span / step) > most:
        step *= 10
    for divisor in (5, 2):
        step /= divisor if span / (step / divisor) <= most else 1
    return step
