"""The plainest uses of pandas: a DataFrame that names some columns, and reshaping it for a chart."""

import operator
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import python
from ..errors import require
from ..ir.types import Type, labels_of
from ..values import Form, is_series
from .records import Record, as_numbers, count, many, one
from .registry import Method, Recipe, on_records, once_imported
from .shaping import concatenate, full, stack, tile
from .terms import (
    Term,
    apply,
    array,
    as_array,
    assume,
    call_recipe,
    declared,
    has_kind,
    length,
    ndim,
    type_of,
    unfolded,
)


@once_imported("pandas")
def _register(pandas: Any) -> None:
    def is_frame(value: Any) -> bool:
        return isinstance(value, Record) and value.form.holder is pandas.DataFrame

    def frame(columns: Mapping[Any, Any], labels: Hashable = None) -> Record:
        """A scalar is repeated in every row. Without `labels`, the rows are counted from 0."""
        lists = [column for column in columns.values() if ndim(column)]
        require(lists and all(ndim(column) == 1 for column in lists), "the page needs columns of one dimension")
        require(all(type(name) in (str, int) for name in columns), "the page needs fixed names for the columns")
        rows = length(lists[0])
        for column in lists[1:]:
            assume(length(column) == rows)
        labels = labels or ("counted", getattr(rows, "node", rows))
        for kind in map(type_of, lists):
            require(not kind.is_series or kind.labels == labels, "pandas would match the Series by label")
        cells = [unfolded(as_array(column) if ndim(column) else full(rows, column)) for column in columns.values()]
        return Record(Form(dict, tuple(columns), pandas.DataFrame), tuple(cells), labels)

    def series(table: Record, name: Any) -> Any:
        column = table.field(name)
        return declared(column, replace(column.type, classes=frozenset([pandas.Series]), labels=table.labels))

    def named(table: Record) -> dict[Any, Any]:
        return dict(zip(table.form.names, table.fields, strict=True))

    def for_frames(*functions: Hashable) -> Callable[[Recipe], Recipe]:
        def register(body: Recipe) -> Recipe:
            def rule(table: Any, /, *args: Any, **kwargs: Any) -> Any:
                table = held(table)
                return call_recipe(body, [table, *args], kwargs) if is_frame(table) else None

            on_records(*functions)(rule)
            return body

        return register

    def held(table: Any) -> Any:
        """A fixed DataFrame as the page would hold it. Only the columns that are used will reach the page."""
        if type(table) is not pandas.DataFrame:
            return table
        is_plain = all(isinstance(kind, np.dtype) or str(kind) == "str" for kind in table.dtypes)
        require(is_plain and table.columns.is_unique, "the page cannot hold these columns")
        return frame({name: array(table[name]) for name in table}, labels_of(table))

    @on_records(pandas.DataFrame)
    def new(data: Any, *, columns: Any = None) -> Record:
        if (rows := many(data)) and issubclass(rows.form.owner, dict):
            require(columns is None)
            assume(count(rows) > 0)  # an empty list has no columns
            return frame(named(rows))
        if rows:
            is_positional = issubclass(rows.form.owner, tuple)
            require(is_positional or (columns is None and hasattr(rows.form.owner, "__dataclass_fields__")))
            return frame(dict(zip(_names(columns, rows.form.names), rows.fields, strict=True)))
        if (record := one(data)) and record.form.owner is dict:
            require(columns is None)
            owners = [type_of(column) for column in record.fields if type_of(column).is_series]
            return frame(named(record), owners[0].labels if owners else None)
        data = as_numbers(data)
        require(ndim(data) == 2 and type_of(data).shape[1], "the page needs a fixed number of columns")
        cells = [as_array(data)[:, place] for place in range(type_of(data).shape[1] or 0)]
        row = type_of(data).item
        if row and len((row.item or row).kinds) > 1:  # each column of a list of rows has the kind of its own items
            cells = [declared(column, Type(frozenset("if"), column.type.shape, blurred=True)) for column in cells]
        return frame(dict(zip(_names(columns, tuple(range(len(cells)))), cells, strict=True)))

    @for_frames(operator.getitem)
    def chosen(table: Record, key: Any) -> Any:
        if type(key) in (str, int):
            return series(table, key)
        if type(key) is list and all(type(name) is str for name in key):
            require(len(set(key)) == len(key))
            return frame({name: table.field(name) for name in key}, table.labels)
        require(isinstance(key, Term) and has_kind(key, "b") and ndim(key) == 1, "pandas would look it up by label")
        require(not key.type.is_series or key.type.labels == table.labels, "pandas would match the Series by label")
        return frame({name: column[key] for name, column in named(table).items()}, (table.labels, key.node))

    @for_frames(getattr)
    def attribute(table: Record, name: str) -> Any:
        if name == "values":
            return as_matrix(table)
        require(not hasattr(pandas.DataFrame, name), f"the page does not have `.{name}`")
        return series(table, name)

    @for_frames(Method("to_numpy"))
    def as_matrix(table: Record) -> Any:
        require(all(has_kind(column, "if") for column in table.fields), "the columns are too mixed")
        return stack(list(table.fields), 1)

    @for_frames(Method("assign"))
    def assigned(table: Record, **columns: Any) -> Record:
        return frame(named(table) | columns, table.labels)

    @for_frames(python.with_item)
    def with_column(table: Record, name: str, column: Any) -> Record:
        return frame(named(table) | {name: column}, table.labels)

    @for_frames(Method("melt"), pandas.melt)
    def melted(
        table: Record, id_vars: Any = (), value_vars: Any = None, var_name: str = "variable", value_name: str = "value"
    ) -> Record:
        kept = _listed(id_vars)
        names = [name for name in table.form.names if name not in kept] if value_vars is None else _listed(value_vars)
        require(names and not {var_name, value_name} & {*table.form.names} and not {*kept} & {*names})
        require(len({has_kind(table.field(name), "if") for name in names}) == 1, "the columns are too mixed")
        return frame(
            {name: tile(table.field(name), len(names)) for name in kept}
            | {var_name: concatenate([full(count(table), name) for name in names])}
            | {value_name: concatenate([table.field(name) for name in names])}
        )

    @on_records(pandas.concat)
    def joined(objs: Any, *, ignore_index: bool = False) -> Any:
        require(type(objs) in (list, tuple))
        tables = list(map(held, objs))
        require(tables and all(map(is_frame, tables)))
        whole = tables[0].map(lambda *columns: concatenate(columns), *tables[1:])
        return frame(named(whole), None if ignore_index else ("joined", object()))

    @on_records(python.by_position)
    def by_position(value: Any, key: Any) -> Any:
        require(type(key) not in (slice, tuple) and ndim(key) == 0, "the page can only take one row by position")
        if is_frame(value):
            row = as_matrix(value)[key]
            return Record(Form(pandas.Series, value.form.names), tuple(row[i] for i in range(len(value.fields))))
        require(is_series(value) or (isinstance(value, Term) and value.type.is_series))
        return apply(operator.getitem, as_array(value), key)

    @on_records(pandas.Series)
    def new_series(data: Any, *, name: Any = None) -> Any:
        require(not isinstance(data, Record | dict) and ndim(data) == 1 and not type_of(data).is_series)
        return series(frame({"": data}), "")

    def for_series(name: str, body: Recipe) -> None:
        """pandas passes over NaN, where numpy would not."""

        def rule(value: Any, /, *args: Any, **kwargs: Any) -> Any:
            if not (isinstance(value, Term) and value.type.is_series):
                return None
            require(has_kind(value, "bif"))
            assume(~np.isnan(as_array(value)))
            result = call_recipe(body, [value, *args], kwargs)
            return declared(result, replace(value.type, kinds=result.type.kinds)) if ndim(result) else result

        on_records(Method(name))(rule)

    def at_position(find: Any, value: Any) -> Any:
        require(type(value.type.labels) is tuple and value.type.labels[0] == "counted", "the page has no labels")
        return apply(find, as_array(value))

    for_series("std", lambda value, *, ddof=1: apply(np.std, as_array(value), ddof=ddof))
    for_series("var", lambda value, *, ddof=1: apply(np.var, as_array(value), ddof=ddof))
    for_series("median", lambda value: apply(np.median, as_array(value)))
    for_series("quantile", lambda value, q=0.5: apply(np.quantile, as_array(value), apply(float, q)))
    for_series("cumsum", lambda value: apply(np.cumsum, as_array(value)))
    for_series("cumprod", lambda value: apply(np.cumprod, as_array(value)))
    for_series("abs", lambda value: abs(as_array(value)))
    for_series("diff", lambda value: apply(np.diff, as_array(value), prepend=np.nan))
    for_series("idxmax", partial(at_position, np.argmax))
    for_series("idxmin", partial(at_position, np.argmin))

    @on_records(operator.getitem)
    def of_row(row: Any, name: Any) -> Any:
        return row.field(name) if isinstance(row, Record) and row.form.owner is pandas.Series else None


def _listed(names: Any) -> list[Any]:
    listed = list(names) if type(names) in (list, tuple) else [names]
    require(all(type(name) is str for name in listed), "the page needs fixed names for the columns")
    return listed


def _names(given: Any, default: tuple[Any, ...]) -> list[Any]:
    names = list(default) if given is None else _listed(given)
    require(len(set(names)) == len(names) == len(default))
    return names
