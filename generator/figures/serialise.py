"""An Altair chart as a checked Vega-Lite spec."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

import altair as alt
import numpy as np
from altair.utils.schemapi import SchemaValidationError, debug_mode
from jsonschema import ValidationError

from ..engine import call, is_live, is_plain_run, start_value
from ..errors import UsageError, did_you_mean
from ..limits import Limits
from .bridge import TOKEN, cannot_follow, is_reference, reference, referent, referred
from .columns import Rows, of_records, rows_named
from .expressions import as_expression
from .spec import EXPRESSION_KEYS, Spec, listed, rewritten, views

FrameAsData = Callable[[Any], Any]

# Vega can follow a signal in these, though Vega-Lite's schema allows no expression there.
_BEYOND_THE_SCHEMA = {"title", "subtitle", "field", "bin", "transform", "sort"}
_ZONE = re.compile(r"[-+]\d\d:\d\d$")


def serialise(chart: Any, limits: Limits, validate: bool = True, as_data: FrameAsData = lambda frame: frame) -> Spec:
    """Live values come out as `{"expr": "live_N"}`, or by that name inside an expression.

    `as_data` gives what is to stand for each DataFrame.
    """
    if isinstance(chart, dict):  # one that was written in this form
        return chart
    theme: Any = "none" if alt.theme.active == "default" else alt.theme.active  # the default only sets a size
    with debug_mode(False), alt.theme.enable(theme), alt.data_transformers.enable("default", max_rows=None):
        chart = chart.copy(deep=True)
        zoned: set[str] = set()
        _infer_types(chart, None, zoned, as_data)
        try:
            spec: Spec = chart.to_dict(validate=False)
        except ValueError as error:
            raise UsageError(f"Altair refuses this chart: {_first_line(error)}", "mend the chart") from None
    datasets = _gather_datasets(spec)
    if "utc" not in json.dumps(spec, default=str):
        _drop_zones(datasets, zoned)
    _lift_live_records(spec, datasets)
    for values in datasets.values():
        if isinstance(values, list) and len(values) > limits.figure_rows:
            raise UsageError(
                f"this figure has {len(values):,} rows, and the limit is {limits.figure_rows:,}",
                "draw a sample or a summary, or raise `figure_rows` under [limits] in site.toml",
            )
    spec = rewritten(spec, _resolve_tokens)
    if validate:
        _validate(chart, spec)
    spec = rewritten(spec, _join_lines)
    return {**spec, "datasets": json.loads(json.dumps(datasets, default=str), parse_constant=lambda _: None)}


def _gather_datasets(spec: Spec) -> Spec:
    """Take all values out of the spec. Altair names them by a hash that covers unused fields, so they are numbered."""
    given = spec.pop("datasets", {})
    datasets: Spec = {}
    numbered: dict[str, str] = {}
    lookups = [step["from"] for view in views(spec) for step in view.get("transform", ()) if "from" in step]
    for data in (holder.get("data") or {} for holder in (*views(spec), *lookups)):
        if (name := data.get("name", "")) in given and name.startswith("data-"):
            data["name"] = numbered.setdefault(name, f"inline_{len(datasets)}")
            datasets[data["name"]] = given[name]
        elif "values" in data:
            datasets[data.setdefault("name", f"inline_{len(datasets)}")] = data.pop("values")
    return datasets | {name: values for name, values in given.items() if name not in numbered}


def _drop_zones(datasets: Spec, columns: set[str]) -> None:
    """A DataFrame's times are shown as a clock in their zone shows them, as pandas does."""
    for row in (row for values in datasets.values() if columns for row in listed(values) if isinstance(row, dict)):
        row |= {name: _ZONE.sub("", row[name]) for name in columns & row.keys() if isinstance(row[name], str)}


def _lift_live_records(spec: Spec, datasets: Spec) -> None:
    """A list of dicts with live values in it becomes rows that the page fills."""
    for name, values in list(datasets.items()):
        records = values if isinstance(values, list) and all(isinstance(row, dict) for row in values) else []
        if any(referent(cell) is not cell for row in records for cell in row.values()):
            lifted = of_records([{key: referent(cell) for key, cell in row.items()} for row in datasets.pop(name)])
            for view in views(spec):
                if (view.get("data") or {}).get("name") == name:
                    view["data"] = lifted.to_dict()


def _infer_types(node: Any, rows: Rows | None, zoned: set[str], as_data: FrameAsData) -> None:
    """Altair infers types and orders only from a DataFrame. Adds a DataFrame's columns with a time zone to `zoned`."""
    if isinstance(node, list | tuple | dict):
        for item in node.values() if isinstance(node, dict) else node:
            _infer_types(item, rows, zoned, as_data)
    if not isinstance(node, alt.SchemaBase):
        return
    fields = node._kwds
    if (data := fields.get("data", alt.Undefined)) is not alt.Undefined:
        if hasattr(data, "select_dtypes"):
            zoned.update(data.select_dtypes("datetimetz"))
            fields["data"] = data = as_data(data)
        rows = rows_named(data.name) if isinstance(data, alt.NamedData) else None
    shorthand = fields.get("shorthand")
    if rows and isinstance(shorthand, list | tuple):
        fields["shorthand"] = [_typed(item, rows) for item in shorthand]
    elif rows and isinstance(shorthand, str):
        is_ordinal = fields.get("type") in (alt.Undefined, "ordinal")
        if is_ordinal and fields.get("sort") is alt.Undefined and (name := shorthand.removesuffix(":O")) in rows.orders:
            order = rows.orders[name]
            fields["sort"] = reference(order) if is_live(order) else order.tolist()
        if fields.get("type") is alt.Undefined:
            fields["shorthand"] = _typed(shorthand, rows)
    parts = [value for key, value in fields.items() if key != "data" and value is not alt.Undefined]
    _infer_types(parts, rows, zoned, as_data)


def _typed(shorthand: Any, rows: Rows) -> Any:
    parsed: Spec = alt.utils.parse_shorthand(shorthand) if isinstance(shorthand, str) else {"type": None}
    if "type" in parsed:
        return shorthand
    field = TOKEN.sub(lambda token: str(start_value(referred(token[1]))), parsed["field"]).replace("\\", "")
    if field not in rows.names:
        fix = f"if a transform makes it, give its type, as in `{field}:Q`"
        raise UsageError(f"the chart's data has no column `{field}`", did_you_mean(field, rows.names, fix))
    return f"{shorthand}:{rows.type_of(field)}"


def _resolve_tokens(node: Any, path: tuple[str, ...]) -> Any:
    if isinstance(node, float) and not math.isfinite(node) and not is_plain_run():
        raise UsageError(f"the chart's `{'.'.join(path)}` is {node}", "give it a finite number")
    if path[-1:] == ("calculate",) and isinstance(node, dict):
        return node["expr"]
    if not isinstance(node, str) or not TOKEN.search(node):
        return node
    whole = TOKEN.fullmatch(node)
    if path[-1] in EXPRESSION_KEYS and whole:
        return as_expression(referred(whole[1]))
    if path[-1] in EXPRESSION_KEYS:
        node = re.sub(f"['\"]{TOKEN.pattern}['\"]", r"\1", node)
    elif whole:
        return {"expr": whole[1]}
    if TOKEN.search(node):
        raise UsageError(
            f"the chart's `{'.'.join(path)}` cannot follow a control",
            "build it from `alt.datum` and the live value itself",
            "transform_filter(alt.datum.x < limit)",
        )
    return node


def _join_lines(node: Any, path: tuple[str, ...]) -> Any:
    """Vega takes an expression for all the lines of a text, but not for one of them."""
    is_text = isinstance(node, list) and path[-1] in ("title", "subtitle", "text")
    if is_text and any(map(is_reference, node)):
        return reference(call(np.array, list(map(referent, node)))).to_dict()
    return node


def _validate(chart: Any, spec: Spec) -> None:
    if not (error := _fault(chart, _at_start(spec, everywhere=False))):
        return
    if plain_error := _fault(chart, _at_start(spec, everywhere=True)):
        message = str(SchemaValidationError(chart, plain_error)).strip()
        if plain_error.validator == "required":
            message = plain_error.message
        raise UsageError(
            f"Altair refuses this chart: {_first_line(message)}", "mend the chart", message.partition("\n")[2]
        )
    place = ".".join(step for step in error.absolute_path if isinstance(step, str))
    raise cannot_follow(f"the chart's `{place}`")


def _fault(chart: Any, spec: Spec) -> ValidationError | None:
    try:
        chart.validate(spec)
    except ValidationError as error:
        return error
    return None


def _at_start(spec: Spec, *, everywhere: bool) -> Spec:
    def starting(node: Any, path: tuple[str, ...]) -> Any:
        lenient = _BEYOND_THE_SCHEMA.intersection(path) or path[-2:] in (("axis", "format"), ("axis", "values"))
        if is_reference(node) and (everywhere or lenient):
            return np.asarray(start_value(referred(node["expr"]))).tolist()
        return node

    return dict(rewritten(spec, starting))


def _first_line(message: object) -> str:
    return str(message).partition("\n")[0].rstrip(".")
