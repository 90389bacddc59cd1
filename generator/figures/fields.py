"""Vega-Lite draws an empty chart where a field or its data is missing. Here that is an error."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..engine import is_live
from ..errors import UsageError, did_you_mean
from .columns import Rows, rows_named
from .spec import Spec, Unit, column_of, listed, rewritten, units

_DATUM = re.compile(r"""\bdatum(?:\.(\w+)|\[(?:'([^'\\]*)'|"([^"\\]*)")\])""")
_SPECIAL = re.compile(r"""([.\[\]'"\\])""")
_READS = ("field", "groupby", "fold", "flatten", "density", "regression", "loess", "on", "quantile", "stack", "impute")
_DEFAULT_OUTPUTS = {"fold": ("key", "value"), "density": ("value", "density"), "quantile": ("prob", "value")}


def check_fields(spec: Spec) -> None:
    """Also escapes the dots and brackets in a field that names a column as it stands."""
    _refuse_addresses(spec)
    for unit in units(spec):
        _check_images(unit, spec["datasets"])
        known = _columns(unit, spec["datasets"])
        for transform in unit.transforms:
            if known is not None:
                _require(_read_by(transform), known)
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


def _read_by(transform: Any) -> Iterator[str]:
    if isinstance(transform, str):
        yield from ("".join(groups) for groups in _DATUM.findall(transform))
    elif isinstance(transform, list):
        for item in transform:
            yield from _read_by(item)
    elif isinstance(transform, dict):
        for key, value in transform.items():
            if key in _READS:
                yield from (field for field in listed(value) if field and isinstance(field, str))
            elif key != "from":
                yield from _read_by(value)


def _after(transform: Spec, known: set[str]) -> set[str] | None:
    if "pivot" in transform or transform.get("params") or ("lookup" in transform and "fields" not in transform["from"]):
        return None
    steps = [transform, *(step for key in ("aggregate", "joinaggregate", "window") for step in transform.get(key, ()))]
    made = {name for step in steps for name in listed(step.get("as"))}
    if "bin" in transform or "stack" in transform or "timeUnit" in transform:
        made |= {f"{name}_end" for name in made}
    made = made or {name for key, names in _DEFAULT_OUTPUTS.items() if key in transform for name in names}
    made |= set(transform.get("from", {}).get("fields", ()))
    return made | (set(map(column_of, transform.get("groupby", ()))) if "aggregate" in transform else known)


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
    if unit.mark["type"] != "image":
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
