"""Single values taken from the rows of data, told apart from results that are computed from many rows."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..values import column_identity, is_frame

MOST_PARAMETERS = 8  # as in `model(x, *fitted)`; data with more items than this has rows

# For each value that a cell comes from, the identities of the columns that have it.
Origins = frozenset[frozenset[Hashable]]
UNKNOWN: Origins = frozenset([frozenset()])
Members = Callable[[Any], Iterable[Any] | None]  # what an object holds; None if it is no container

_NUMBERS = (int, float, np.number)
_OTHER_CELLS = (str, bytes, complex, date, time, timedelta, Decimal, Fraction, np.generic)


class Cell(NamedTuple):
    """A value, or an array of a few, that was taken from the rows or computed from some that were."""

    value: Any
    origins: Origins


def can_be_a_cell(value: Any) -> bool:
    return isinstance(value, (*_NUMBERS, *_OTHER_CELLS)) and not isinstance(value, bool | np.bool_)


def is_table(item: Any) -> bool:
    return isinstance(item, np.ndarray) or is_frame(item)


def size_of(item: Any) -> int | None:
    return len(item) if isinstance(item, list | tuple | set | dict) else item.size if is_table(item) else None


def has_rows(item: Any) -> bool:
    is_report = isinstance(item, dict) and type(item).__module__.startswith("scipy")  # a solver's
    return (size_of(item) or 0) > MOST_PARAMETERS and not is_report


def is_shared(value: Any) -> bool:
    """Python keeps one object for each small integer and single letter, so its identity does not tell its origin."""
    return (type(value) is int and -5 <= value <= 256) or (type(value) is str and len(value) < 2)


def pieces(values: Iterable[Any], members: Members) -> list[Any]:
    """What these and their containers hold at any depth, short of whatever has rows."""
    seen, found, pending = dict[int, Any](), [], list(values)
    while pending:
        if id(item := pending.pop()) not in seen and not has_rows(item):
            seen[id(item)], parts = item, members(item)
            found += [item] if parts is None else []
            pending += parts or ()
    return found


def origins_by_value(piece: Any, tables: Iterable[Any], members: Members) -> Origins:
    """Where the tables have the piece's values. Text is never a summary, so it counts even if they do not."""
    values = list(np.asarray(piece).flat) if is_table(piece) else [piece]
    if not all(isinstance(value, (*_NUMBERS, np.bool_)) for value in values):
        return UNKNOWN
    columns = list(_columns(tables, members))
    found = [frozenset(column_identity(column) for column in columns if value in column) for value in values]
    # A result such as a correlation matrix has ones and noughts of its own.
    is_telling = all(found) or any(each for each, value in zip(found, values, strict=True) if value not in (0, 1))
    return frozenset(filter(None, found)) if is_telling else frozenset()


def origins_of_all(items: Iterable[Any]) -> Origins:
    """Those of a value that may be any cell of this data."""
    tables = list(items)
    if not all(map(is_table, tables)):
        return UNKNOWN
    return frozenset(frozenset([column_identity(column)]) for column in _columns(tables, lambda _: None)) or UNKNOWN


def _columns(tables: Iterable[Any], members: Members) -> Iterator[Any]:
    """Each column of numbers in these arrays, frames and containers of any depth."""
    pending, seen = list(tables), dict[int, Any]()
    while pending:
        if id(item := pending.pop()) in seen:
            continue
        seen[id(item)] = item
        if is_frame(item):
            columns = [item] if item.ndim == 1 else [item.iloc[:, at] for at in range(item.shape[1])]
            pending += [np.asarray(each) for each in columns if each.dtype != "str"]
        elif not isinstance(item, np.ndarray):
            parts = list(members(item) or ())
            pending += [part for part in parts if not can_be_a_cell(part)]
            yield from filter(None, [[part for part in parts if isinstance(part, _NUMBERS)]])
        elif item.dtype.names:
            pending += [item[name] for name in item.dtype.names]
        elif item.dtype == object:
            pending.append(item.tolist())
        elif item.dtype.kind in "iuf":
            yield from item.T if item.ndim == 2 else [item]
