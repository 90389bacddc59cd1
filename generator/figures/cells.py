"""The headings and cells of a table, from a dict of columns or a DataFrame."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..controls import Format
from ..engine import call, is_live, page_column, rows, show, show_each, start_value
from ..errors import UsageError, did_you_mean
from ..model import Column

_MISSING = ("NaT", "<NA>")
_TIME_UNITS = ("minutes", "seconds", "milliseconds", "microseconds")


def tabulate(given: Any, formats: Mapping[Any, Format]) -> tuple[dict[str, Any], tuple[Column, ...]]:
    """The texts of each column, live or not, by a name of its own; and the columns, as yet without cells."""
    start = start_value(given)
    if not hasattr(start, "keys"):
        raise UsageError("a table needs named columns", 'give it a dictionary, such as {"Year": years}')
    labels = list(start.keys())
    found = _index_columns(given) if hasattr(start, "columns") else []
    for place, label in enumerate(labels):
        if (values := page_column(given, label)) is None:
            values = call(_column, given, labels, place) if is_live(given) else _column(given, labels, place)
        *groups, heading = _levels(label)
        found.append((label, values, Column(heading, groups=tuple(groups))))

    # A format goes by a column's label, by its heading or by any heading above that, and the first of these counts.
    keys = [[label, str(label), column.heading, *reversed(column.groups)] for label, _, column in found]
    for key in formats:
        if not any(key in each for each in keys):
            fix = did_you_mean(str(key), [column.heading for _, _, column in found], "use a heading")
            raise UsageError(f"the table has no column `{key}`", fix)
    cells: dict[str, Any] = {}
    uses: Counter[str] = Counter()
    for (label, values, _), own in zip(found, keys, strict=True):
        uses[name := str(label)] += 1
        format = next((formats[key] for key in own if key in formats), "")
        cells[name if uses[name] == 1 else f"{name} ({uses[name]})"] = _cells(values, format)
    cells = rows(cells)
    if any(np.ndim(start_value(column)) > 1 for column in cells.values()):
        raise UsageError("a table's columns must be one-dimensional", "flatten them with `.ravel()`")
    return cells, tuple(replace(column, numeric=_is_numeric(values)) for _, values, column in found)


def as_text(value: Any, format: Format) -> Any:
    return call(format, value) if callable(start_value(format)) else call(show, value, format)


def _index_columns(frame: Any) -> list[tuple[Any, Any, Column]]:
    """The levels of a DataFrame's index, unless it only counts the rows."""
    index = getattr(start_value(frame), "index", None)
    if index is None or (index.names == [None] and np.array_equal(np.sort(_positions(index)), range(len(index)))):
        return []
    names = ["" if name is None else name for name in index.names]
    return [(name, call(_level, frame, level), Column(str(name), labels_rows=True)) for level, name in enumerate(names)]


def _positions(index: Any) -> Any:
    return index if index.dtype.kind in "iu" else np.full(len(index), -1)


def _level(frame: Any, level: int) -> Any:
    return np.asarray(frame.index.get_level_values(level))


def _column(given: Any, labels: list[Any], place: int) -> Any:
    """Labels may repeat in a DataFrame, so a column is found by its label and by how many like it come first."""
    label, present = labels[place], list(given.keys())
    if Counter(present) != Counter(labels):
        raise UsageError("a table's columns cannot follow a control", "give it the same columns at every position")
    if not hasattr(given, "columns"):
        return given[label]
    places = [at for at, each in enumerate(present) if each == label]
    return np.asarray(given.iloc[:, places[labels[:place].count(label)]])


def _levels(label: Any) -> list[str]:
    """A label's headings, outermost first. pandas pads a short one with empty strings."""
    levels = list(label) if isinstance(label, tuple) else [label]
    texts = [str(_texts([level], "")[0]) if _is_time(level) else str(level) for level in levels]
    return [text for text in texts if text] or [""]


def _cells(column: Any, format: Format) -> Any:
    if _holds_times(column):
        return call(_texts, column, format)
    if type(column) in (list, tuple):
        return [as_text(item, format) for item in column]
    if not callable(start_value(format)):
        return call(show_each, column, format)
    if np.ndim(start_value(column)) == 0:
        return as_text(column, format)
    if is_live(count := call(len, column)):
        return call(_texts, column, format)
    return [as_text(column[index], format) for index in range(count)]


def _items(column: Any) -> list[Any]:
    """A column's values at the starting state."""
    if type(column) in (list, tuple):
        return list(map(start_value, column))
    values = np.asarray(start_value(column))
    return list(values.flat)


def _holds_times(column: Any) -> bool:
    kind = getattr(getattr(start_value(column), "dtype", None), "kind", "O")
    return kind in "Mm" or (kind == "O" and any(_is_time(item) or str(item) in _MISSING for item in _items(column)))


def _is_time(item: Any) -> bool:
    return isinstance(item, np.datetime64 | np.timedelta64 | datetime | timedelta)


def _texts(column: Any, format: Format) -> Any:
    """A column's cells. Times are all written to the finest unit that any of them needs."""
    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    items = list(map(_as_python, values.flat))
    clocks = [item.time() for item in items if isinstance(item, datetime)]
    unit = next(
        unit for unit in _TIME_UNITS if all(time.fromisoformat(each.isoformat(unit)) == each for each in clocks)
    )

    def text(item: Any) -> str:
        if item is None:
            return "undefined"
        if not isinstance(format, str):
            return str(format(item))
        if isinstance(item, datetime) and not format:
            return (
                item.date().isoformat() if set(clocks) == {time()} else item.replace(tzinfo=None).isoformat(" ", unit)
            )
        if isinstance(item, timedelta):
            return f"-{-item}" if item < timedelta() else str(item).removesuffix(", 0:00:00")
        return show(item, format)

    return np.array(list(map(text, items)), dtype=str).reshape(values.shape)


def _as_python(item: Any) -> Any:
    """numpy gives a time in nanoseconds as a bare integer. A missing value becomes None."""
    if str(item) in _MISSING and not isinstance(item, str):
        return None
    if isinstance(item, np.datetime64 | np.timedelta64):
        is_coarse = np.datetime_data(item.dtype)[0] in ("Y", "M")
        return str(item) if is_coarse else item.astype(f"{item.dtype.kind}8[us]").item()
    return timedelta(seconds=item.total_seconds()) if isinstance(item, timedelta) else item


def _is_numeric(column: Any) -> bool:
    """Numbers, and text that is written like them, line up on the right."""
    texts = [str(item).lstrip("<>≈~+-−$€£ ") for item in _items(column)]
    return all(text[:1].isdigit() or text in ("nan", "inf", "undefined", "∞", "", "NaT", "NA>") for text in texts)
