"""An Altair chart as a checked Vega-Lite spec."""

import json
import math
import re
from typing import Any

import altair as alt
import numpy as np
from altair.utils.schemapi import SchemaValidationError, debug_mode
from jsonschema import ValidationError

from ..engine import call, start_value
from ..errors import UsageError, did_you_mean
from ..limits import Limits
from .columns import Rows, of_records, rows_named
from .expressions import as_expression
from .scalars import TOKEN, cannot_follow, is_reference, reference, referent, referred
from .spec import EXPRESSION_KEYS, Spec, rewritten, views

# Vega can follow a signal in these, though Vega-Lite's schema allows no expression there.
_BEYOND_THE_SCHEMA = {"title", "subtitle", "field", "bin", "transform"}


def serialise(chart: Any, limits: Limits) -> Spec:
    """Live values come out as `{"expr": "live_N"}`, or by that name inside an expression."""
    theme: Any = "none" if alt.theme.active == "default" else alt.theme.active  # the default only sets a size
    with debug_mode(False), alt.theme.enable(theme), alt.data_transformers.enable("default", max_rows=None):
        chart = chart.copy(deep=True)
        _infer_types(chart, None)
        try:
            spec: Spec = chart.to_dict(validate=False)
        except ValueError as error:
            raise UsageError(f"Altair refuses this chart: {_first_line(error)}", "mend the chart") from None
    datasets = spec.pop("datasets", {})
    for data in (view.get("data") or {} for view in views(spec)):
        if "values" in data:
            datasets[data.setdefault("name", f"inline_{len(datasets)}")] = data.pop("values")
    _lift_live_records(spec, datasets)
    for values in datasets.values():
        if isinstance(values, list) and len(values) > limits.figure_rows:
            raise UsageError(
                f"this figure has {len(values):,} rows, and the limit is {limits.figure_rows:,}",
                "draw a sample or a summary, or raise `figure_rows` under [limits] in site.toml",
            )
    spec = rewritten(spec, _resolve_tokens)
    _validate(chart, spec)
    spec = rewritten(spec, _join_lines)
    return {**spec, "datasets": json.loads(json.dumps(datasets, default=str), parse_constant=lambda _: None)}


def _lift_live_records(spec: Spec, datasets: Spec) -> None:
    """A list of dicts with live values in it becomes rows that the page fills."""
    for name, values in list(datasets.items()):
        records = values if isinstance(values, list) and all(isinstance(row, dict) for row in values) else []
        if any(referent(cell) is not cell for row in records for cell in row.values()):
            lifted = of_records([{key: referent(cell) for key, cell in row.items()} for row in datasets.pop(name)])
            for view in views(spec):
                if (view.get("data") or {}).get("name") == name:
                    view["data"] = lifted.to_dict()


def _infer_types(node: Any, rows: Rows | None) -> None:
    """Altair infers types only from a DataFrame."""
    if isinstance(node, list | tuple | dict):
        for item in node.values() if isinstance(node, dict) else node:
            _infer_types(item, rows)
    if not isinstance(node, alt.SchemaBase):
        return
    fields = node._kwds
    if (data := fields.get("data", alt.Undefined)) is not alt.Undefined:
        rows = rows_named(data.name) if isinstance(data, alt.NamedData) else None
    if rows and isinstance(shorthand := fields.get("shorthand"), list | tuple):
        fields["shorthand"] = [_typed(item, rows) for item in shorthand]
    elif rows and isinstance(fields.get("shorthand"), str) and fields.get("type") is alt.Undefined:
        fields["shorthand"] = _typed(fields["shorthand"], rows)
    _infer_types([value for key, value in fields.items() if key != "data"], rows)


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
    if isinstance(node, float) and not math.isfinite(node):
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
