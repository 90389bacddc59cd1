"""Records, and lists of them. The page holds each field apart, so a list of records is one list for each field."""

import operator
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .. import python
from ..errors import Unsupported, require
from ..ir.types import Type
from ..values import Form, fields_of, form_of
from .registry import Method, on_records
from .shaping import stack
from .terms import Term, apply, array, assume, checked, current_builder, declared, is_a, node_of, select, type_of


@dataclass(frozen=True, eq=False)
class Record:
    form: Form
    fields: tuple[Any, ...]  # the value of each; or if the form has a holder, its column
    labels: Hashable = None  # of a DataFrame's rows

    def map(self, function: Callable[..., Any], *others: "Record") -> "Record":
        require(all(other.form.single == self.form.single for other in others), "its items have different fields")
        return replace(self, fields=tuple(map(function, self.fields, *(other.fields for other in others))))

    def field(self, name: Any) -> Any:
        require(type(name) in (str, int), "the page needs a fixed name for a field")
        require(name in self.form.names, f"the page does not have `{name}`")
        return self.fields[self.form.names.index(name)]

    @property
    def type(self) -> Type:
        return Type.of_record(self.form, map(type_of, self.fields))


def made(form: Form, *fields: Any) -> Record:
    fields = tuple(map(as_numbers, fields))
    require(all(type_of(field).is_portable for field in fields), f"the page cannot hold this {form.owner.__name__}")
    return Record(form, fields)


def one(value: Any, is_expected: bool = False) -> Record | None:
    """The value as a record. A tuple that one array can hold counts as one only where one `is_expected`."""
    if isinstance(value, Record):
        return None if value.form.holder else value
    if isinstance(value, Term):
        if not (is_expected and value.type.classes == {tuple} and value.type.shape[0]):
            return None
        value = tuple(apply(operator.getitem, value, index) for index in range(value.type.shape[0]))
    if type(value) is tuple and not is_expected and _fits_an_array(value):
        return None
    form = form_of(value)
    is_flat = form and all(map(_fits_an_array, fields_of(value).values()))
    return Record(form, tuple(fields_of(value).values())) if form and is_flat else None


def _fits_an_array(value: Any) -> bool:
    return not _holds_records(value) and type_of(value).is_portable


def _holds_records(value: Any) -> bool:
    return isinstance(value, Record) or (type(value) in (list, tuple) and any(map(_holds_records, value)))


def many(value: Any, like: Record | None = None) -> Record | None:
    """The value as a list of records. An empty list is one only beside another, which it is then `like`."""
    if isinstance(value, Record):
        return value if value.form.holder in (list, deque) else None
    if like and _is_empty(value):
        holder = list if is_a(value, list) else deque
        return Record(replace(like.form, holder=holder), (_column(value),) * len(like.fields))
    if type(value) not in (list, deque) or not value or one(value[0]) is None:
        return None
    rows = [row for row in map(one, value) if row and row.form == form_in(value[0])]
    if len(rows) < len(value):
        return None
    columns = [list(cells) for cells in zip(*(row.fields for row in rows), strict=True)]
    if not all(map(_fits_an_array, columns)):
        return None
    return Record(replace(rows[0].form, holder=type(value)), tuple(map(_column, columns)))


def form_in(value: Any) -> Form | None:
    return value.form if isinstance(value, Record) else form_of(value)


def _is_empty(value: Any) -> bool:
    if isinstance(value, Term):
        return is_a(value, list, deque) and not value.type.kinds
    return type(value) in (list, deque) and not value


def _column(cells: Any) -> Term:
    """A term even if it is fixed, since a constant array would forget that it stands for a list."""
    builder, kind = current_builder(), type_of(cells)
    return Term(builder, node_of(builder, array(cells)), replace(kind, classes=frozenset([list])), is_declared=True)


def as_record(value: Any, like: Record | None = None) -> Record | None:
    if isinstance(value, Record):
        return value
    if like is None:
        return many(value) or one(value)
    return many(value, like) if like.form.holder else one(value, is_expected=True)


def as_numbers(value: Any) -> Any:
    """For a recipe that knows nothing of records: a named tuple as a tuple, and a list of tuples as its array."""
    if type(value) in (list, tuple) and _holds_records(value):
        return type(value)(map(as_numbers, value))
    if not isinstance(value, Record):
        return value
    form = value.form
    if not issubclass(form.owner, tuple):
        raise Unsupported(f"the page cannot do this with a {(form.holder or form.owner).__name__}")
    if form.holder:
        require(_fits_an_array(list(value.fields)), "the list is too mixed")
        return stack(list(value.fields), 1)
    return value.fields


def either(test: Term, if_true: Any, if_false: Any) -> Any:
    like = next((arm for arm in (if_true, if_false) if isinstance(arm, Record)), None)
    if like is None:
        return select(test, if_true, if_false)
    first, second = as_record(if_true, like), as_record(if_false, like)
    if first is None or second is None or first.form != second.form:
        raise Unsupported("its two arms are too different")
    labels = first.labels if first.labels == second.labels else (test.node, first.labels, second.labels)
    chosen = first.map(lambda a, b: declared(term := select(test, a, b), term.type), second)
    return replace(chosen, labels=labels)


def with_checks(result: Any) -> Any:
    check = partial(checked, current_builder())
    return result.map(check) if isinstance(result, Record) else check(result)


@on_records(python.same, Method("copy"))
def _same(value: Any) -> Any:
    return None if _fits_an_array(value) else as_record(value)


@on_records(python.checked)
def _checked(value: Any, holds: Any) -> Any:
    if isinstance(value, Record):
        assume(holds)
        return value
    return None


def _held_by(holder: type, value: Any) -> Any:
    rows = many(value)
    return rows and replace(rows, form=replace(rows.form, holder=holder))


on_records(list)(partial(_held_by, list))
on_records(deque)(partial(_held_by, deque))


@on_records(len)
def count(value: Any) -> Any:
    if not isinstance(value, Record):
        return None
    if value.form.holder:
        return apply(len, value.fields[0])
    return len(value.fields) if issubclass(value.form.owner, tuple | dict) else None


@on_records(bool)
def _truth(value: Any) -> Any:
    rows = isinstance(value, Record) and many(value)
    return count(rows) > 0 if rows else None


@on_records(operator.is_)
def _is(value: Any, other: Any) -> Any:
    return False if isinstance(value, Record) and other is None else None


@on_records(operator.getitem, python.picked)
def item(value: Any, key: Any) -> Any:
    if isinstance(value, Record) and value.form == Form(dict, value.form.names):
        return value.field(key)
    rows = many(value)
    if rows is None:
        return None
    if type(key) is slice:
        return rows.map(lambda column: apply(operator.getitem, column, key))
    if type_of(key).shape:
        length = type_of(key).shape[:1]
        return rows.map(lambda c: declared(c[key], replace(c.type, shape=(*length, *c.type.shape[1:]))))
    return Record(rows.form.single, tuple(apply(operator.getitem, column, key) for column in rows.fields))


@on_records(python.transposed)
def _columns(value: Any) -> Any:
    rows = many(value)
    if rows is None or rows.form.is_mutable:
        return None
    assume(count(rows) > 0)
    return tuple(apply(tuple, column) for column in rows.fields)


@on_records(getattr)
def attribute(value: Any, name: Any) -> Any:
    has_attributes = (
        isinstance(value, Record)
        and not value.form.holder
        and value.form.owner not in (dict, tuple, np.matrix, np.poly1d)
    )
    return value.field(name) if has_attributes else None


def _with_record(change: Any, items: Any, *args: Any) -> Any:
    """A change to a list, whose last argument is the item that it takes in."""
    rows = many(items)
    row = one(args[-1], is_expected=rows is not None)
    rows = rows or (row and many(items, row))
    if rows is None or row is None:
        return None
    return rows.map(lambda column, cell: _column(apply(change, column, *args[:-1], cell)), row)


def _with_records(items: Any, more: Any) -> Any:
    like = many(items) or many(more)
    rows, added = (many(items, like), many(more, like)) if like else (None, None)
    if rows is None or added is None:
        return None
    return rows.map(
        lambda column, cells: apply(Method("extend", True), column, cells) if cells.type.kinds else column, added
    )


def _rearranged(change: Method, items: Any, *args: Any) -> Any:
    rows = many(items)
    return rows and rows.map(lambda column: apply(change, column, *args))


for _change in (python.with_item, *(Method(name, changes=True) for name in ("append", "appendleft", "insert"))):
    on_records(_change)(partial(_with_record, _change))
for _method in (Method(name, changes=True) for name in ("pop", "popleft", "reverse")):
    on_records(_method)(partial(_rearranged, _method))
on_records(Method("extend", changes=True), operator.add)(_with_records)


@on_records(python.with_field)
def _with_field(items: Any, index: Any, name: Any, value: Any) -> Any:
    rows = many(items)
    if rows is None:
        return None
    changed = apply(python.with_item, rows.field(name), index, as_numbers(value))
    return replace(rows, fields=_replaced(rows.fields, rows.form.names.index(name), changed))


def _replaced(fields: Sequence[Any], place: int, value: Any) -> tuple[Any, ...]:
    return *fields[:place], value, *fields[place + 1 :]
