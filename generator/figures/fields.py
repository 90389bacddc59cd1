"""The fields that a chart reads and makes. Where one is missing Vega-Lite draws nothing; here that is an error."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..engine import is_live
from ..errors import UsageError, did_you_mean
from .columns import Rows, rows_named
from .spec import EXPRESSION_KEYS, PICTURED, Spec, Unit, has_style, listed, rewritten, texts_under, units
from .syntax import column_of, datum_reads

_SPECIAL = re.compile(r"""([.\[\]'"\\])""")
_REPLACING = ("aggregate", "pivot", "density", "regression", "loess", "quantile")
_NAMING = ("groupby", "fold", "flatten", "on", "stack", "impute", "key", "lookup", "extent", *_REPLACING)
_DEFAULT_OUTPUTS = {"fold": ("key", "value"), "density": ("value", "density"), "quantile": ("prob", "value")}


def check_fields(spec: Spec) -> None:
    """Also escapes the dots and brackets in a field that names a column as it stands."""
    _refuse_addresses(spec)
    for unit in units(spec):
        _check_images(unit, spec["datasets"])
        known = _columns(unit, spec["datasets"])
        for transform in unit.transforms:
            if known is not None:
                _require([*fields_named(transform), *_read_by(transform)], known)
                known = _after(transform, known)
        if known is None:
            continue
        for _, definition in unit.definitions():
            if definition.get("field") in known and _SPECIAL.search(definition["field"]):
                definition.setdefault("title", definition["field"])
                definition["field"] = _SPECIAL.sub(r"\\\1", definition["field"])
            if "field" in definition:
                _require([definition["field"]], known)
            _require(_read_by(definition.get("test")), known)


def _columns(unit: Unit, datasets: Mapping[str, Any]) -> set[str] | None:
    """None if they cannot be known before Vega runs."""
    name = unit.data.get("name")
    if rows := rows_named(name):
        return set(rows.names)
    if name is not None and name not in datasets:
        raise UsageError(f"the chart's data `{name}` does not exist", "give it `columns(...)` or a DataFrame")
    values = datasets.get(str(name))
    if "format" in unit.data or not isinstance(values, list) or not values or not isinstance(values[0], dict):
        return None
    return {key for row in values for key in row}


def fields_named(transform: Spec) -> list[str]:
    """The fields that a transform names as its own arguments, outside any `field` key or expression."""
    keys = (*_NAMING, "value") if "pivot" in transform else _NAMING
    return [field for key in keys for field in listed(transform.get(key)) if field and isinstance(field, str)]


def fields_made(transform: Spec) -> set[str]:
    steps = [transform, *(step for key in ("aggregate", "joinaggregate", "window") for step in transform.get(key, ()))]
    made = {name for step in steps for name in listed(step.get("as"))}
    if transform.keys() & {"bin", "stack", "timeUnit"} and isinstance(transform["as"], str):
        made.add(f"{transform['as']}_end")
    usual = {name for key, names in _DEFAULT_OUTPUTS.items() if key in transform for name in names}
    return made or usual or set(transform.get("from", {}).get("fields", ()))


def replaces_rows(transform: Spec) -> bool:
    """Whether a transform makes new rows, which keep none of the fields that it does not name."""
    return any(key in transform for key in _REPLACING)


def _read_by(node: Any) -> list[str]:
    """The columns that a transform or a test reads by name."""
    holder = {"test": node | {"from": None} if isinstance(node, dict) else node}
    reads = (keys for code in texts_under(holder, EXPRESSION_KEYS) for keys in datum_reads(code))
    in_code = [keys[0] for keys in reads if keys and isinstance(keys[0], str)]
    return [field for field in (*texts_under(holder, ("field",)), *in_code) if field]


def _after(transform: Spec, known: set[str]) -> set[str] | None:
    if "pivot" in transform or transform.get("params") or ("lookup" in transform and "fields" not in transform["from"]):
        return None
    kept = set(map(column_of, transform.get("groupby", ()))) if "aggregate" in transform else known
    return fields_made(transform) | kept


def _require(fields: Iterable[str], known: set[str]) -> None:
    for field in fields:
        if not known & {field, column_of(field), re.split(r"[.\[]", field)[0]}:
            fix = did_you_mean(field, known, f"its columns are {', '.join(f'`{name}`' for name in sorted(known))}")
            raise UsageError(f"the chart's data has no column `{column_of(field)}`", fix)


def _refuse_addresses(spec: Spec) -> None:
    def refuse(node: Any, path: tuple[str, ...]) -> Any:
        if path[-2:] == ("data", "url"):
            raise UsageError(
                f"a page works offline, so a chart cannot load `{node}`",
                "save the data beside the chapter, read it in the scenario, and pass it to the chart",
            )
        return node

    rewritten(spec | {"datasets": None}, refuse)


def _check_images(unit: Unit, datasets: Mapping[str, Any]) -> None:
    if unit.mark["type"] != "image" or has_style(unit.mark, PICTURED):
        return
    url, name = unit.encoding.get("url", {}), unit.data.get("name")
    addresses = [url.get("value", unit.mark.get("url"))]
    if "field" in url:
        rows = rows_named(name)
        addresses = (
            _cells(rows, url["field"]) if rows else [row.get(url["field"]) for row in datasets.get(str(name), [{}])]
        )
    if unit.transforms or "condition" in url or not all(str(address).startswith("data:") for address in addresses):
        raise UsageError("a page works offline, so a chart cannot load images", "give each one as a fixed `data:` URI")


def _cells(rows: Rows, name: str) -> list[Any]:
    held = [part.get(name) for part in rows.parts]
    return [cell for column in held for cell in ([None] if column is None or is_live(column) else column.flat)]
