"""Arrays, live or not, as the data of an Altair chart."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.util import find_spec
from typing import Any

import numpy as np

from ..engine import active, call, direct, is_live, page_column, register, registered, rows, start_value, unmasked
from ..errors import UsageError
from .rasters import Raster

Part = Mapping[str, Any]
Record = dict[str, Any]

_PREFIX = "rows_"


@dataclass(frozen=True, eq=False)
class Rows:
    """Runs of rows, one after another. Within a part, the columns broadcast against each other."""

    parts: tuple[Part, ...]
    listed: tuple[Part, ...]  # what the data table and the CSV show
    dates: frozenset[str] = frozenset()
    orders: Mapping[str, Any] = field(default_factory=dict)  # the categories of each ordered column, live or not
    raster: Raster | None = None  # the picture that an image mark draws between the edges in these rows
    turned_by: Mapping[str, Any] = field(default_factory=dict)  # the slider that a drag along each axis turns

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part))

    def type_of(self, name: str) -> str:
        if name in self.dates:
            return "temporal"
        if name in self.orders:
            return "ordinal"
        column = next(part[name] for part in self.parts if name in part)
        return "quantitative" if np.asarray(start_value(column)).dtype.kind in "iuf" else "nominal"


@direct
def columns(**arrays: Any) -> Any:
    """Arrays and numbers, live or not, broadcast into rows: the data for any `alt.Chart(...)`."""
    if not arrays:
        raise UsageError("`columns` was given nothing", "name each column: columns(x=..., y=...)")
    if not active() and find_spec("pandas"):
        import pandas

        # With a DataFrame, Altair can tell in a notebook the types that a shorthand leaves off.
        cells = np.broadcast_arrays(*map(unmasked, arrays.values()))
        return pandas.DataFrame(dict(zip(arrays, map(np.ravel, cells), strict=True)))
    return stacked([arrays])


def stacked(parts: Sequence[Part], listed: Sequence[Part] | None = None, turned_by: Part | None = None) -> Any:
    """Chart data from several sets of columns. `listed` stands for them in the data table."""
    import altair as alt

    orders = {name: call(_categories, column) for part in parts for name, column in part.items() if _is_ordered(column)}
    parts, dates = _as_numbers_or_text(parts)
    if not active():
        return alt.InlineData(values=records(parts, unreal=lambda _: None))
    kept = tuple(map(rows, parts))
    shown = kept if listed is None else tuple(map(rows, _as_numbers_or_text(listed)[0]))
    return _named(Rows(kept, shown, dates, orders, turned_by=turned_by or {}))


def of_raster(raster: Raster, edges: Part) -> Any:
    """Data for an image mark: one row, whose `x` and `y` are the outer corner of the first pixel, and `x2` and `y2`
    that of the last."""
    return _named(Rows((rows(edges),), (), raster=raster))


def of_frame(frame: Any) -> Any:
    """Chart data from a live DataFrame, less any column of lists."""
    start = start_value(frame)
    names = [name for name, column in start.items() if not _holds_lists(column)]
    parts, dates = _as_numbers_or_text([{str(name): _cells_of(frame, name) for name in names}])
    orders = {str(name): call(_categories, frame, name) for name in names if _is_ordered(start[name])}
    return _named(Rows(parts, parts, dates, orders))


def of_records(records: Sequence[Part]) -> Any:
    """Chart data from a dict for each row."""
    parts = tuple(
        {name: cell if is_live(cell) else np.array(cell) for name, cell in row.items() if cell is not None}
        for row in records
    )
    return _named(Rows(parts, parts))


def _named(data: Rows) -> Any:
    import altair as alt

    return alt.NamedData(name=f"{_PREFIX}{register(data)}")


def rows_named(name: object) -> Rows | None:
    if isinstance(name, str) and name.startswith(_PREFIX) and name.removeprefix(_PREFIX).isdecimal():
        found = registered(int(name.removeprefix(_PREFIX)))
        return found if isinstance(found, Rows) else None
    return None


def _cells_of(frame: Any, name: object) -> Any:
    return call(_column, frame, name) if (cells := page_column(frame, name)) is None else cells


def _column(frame: Any, name: object) -> Any:
    column = np.asarray(wall_clock(frame[name]))
    return np.array(column.tolist()) if column.dtype == object else column


def _holds_lists(column: Any) -> bool:
    return column.dtype == object and not {list, tuple, np.ndarray}.isdisjoint(map(type, column))


def _is_ordered(column: Any) -> bool:
    return bool(getattr(getattr(start_value(column), "dtype", None), "ordered", False))


def _categories(holder: Any, name: object = None) -> Any:
    return np.array(_plain((holder if name is None else holder[name]).dtype.categories.tolist()))


def wall_clock(column: Any) -> Any:
    """Times in a zone, as a clock there shows them."""
    has_zone = getattr(getattr(column, "dtype", None), "tz", None) is not None
    return getattr(column, "dt", column).tz_localize(None) if has_zone else column


def _as_numbers_or_text(parts: Sequence[Part]) -> tuple[tuple[Part, ...], frozenset[str]]:
    """Also gives the names of the columns of dates."""
    dates = frozenset(name for part in parts for name, column in part.items() if holds_dates(column))
    plain = (
        {name: call(_iso, each) if name in dates else _plain(each) for name, each in part.items()} for part in parts
    )
    return tuple(plain), dates


def _plain(column: Any) -> Any:
    """Pandas' intervals and periods become their names."""
    is_named = type(_first_cell(column)).__name__ in ("Interval", "Period")
    return call(_names, column) if is_named else unmasked(column)


def _names(column: Any) -> Any:
    return np.array([str(cell) for cell in column])


def _first_cell(column: Any) -> Any:
    """Of a column of objects; otherwise the column itself."""
    cells = start_value(column)
    holds_objects = getattr(getattr(cells, "dtype", None), "kind", "O") == "O" and np.iterable(cells)
    return start_value(next(iter(cells), None)) if holds_objects else cells


def holds_dates(column: Any) -> bool:
    cells = _first_cell(column)
    return getattr(getattr(cells, "dtype", None), "kind", "O") == "M" or isinstance(cells, date)


def _iso(dates: Any) -> Any:
    """Without a zone, so that every reader sees the dates as written."""
    return np.datetime_as_string(np.asarray(wall_clock(dates), dtype="datetime64[ms]"))


def spelt(number: float) -> str:
    """NaN or an infinity, as JavaScript reads it from a string."""
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def records(parts: Iterable[Mapping[str, Any]], unreal: Callable[[float], object]) -> list[Record]:
    """`unreal` gives what stands for a number that is not finite."""
    found: list[Record] = []
    for part in parts:
        cells = [_cells(column, unreal) for column in np.broadcast_arrays(*map(np.asarray, part.values()))]
        found += (dict(zip(part, row, strict=True)) for row in zip(*cells, strict=True))
    return found


def _cells(column: np.ndarray[Any, Any], unreal: Callable[[float], object]) -> list[Any]:
    cells: list[Any] = column.ravel().tolist()
    if column.dtype.kind == "f":
        for index in np.flatnonzero(~np.isfinite(column)):
            cells[index] = unreal(cells[index])
    return cells
