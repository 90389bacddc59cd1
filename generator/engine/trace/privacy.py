"""Which objects come from files that are not public. The planner keeps whatever depends on them out of the page."""

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ... import reads
from ..run import Run
from ..tables.effects import Place, parts_of
from ..values import GENERATORS, column_identity, is_frame
from .heap import Cell, Heap, Reach
from .live import Live
from .source import Source, names_in

MOST_PARAMETERS = 8  # as in `model(x, *fitted)`; data with more items than this has rows
_LONGEST_LABEL = 40  # characters; longer text from a file may hold rows
# What these give is a result, even where it happens to equal a cell.
_SUMMARIES = {"len", "size", "shape", "ndim", "count", "nunique", "count_nonzero"}
_SUMMARIES |= {"sum", "mean", "median", "std", "var"}


def _is_code(value: Any) -> bool:
    """An interpolator, a density estimate or a polynomial can be called too, but holds what it was made from."""
    holders = ("scipy.interpolate", "scipy.stats._kde", "numpy.polynomial")
    is_holder = str(type(value).__module__).startswith(holders) or isinstance(value, np.poly1d)
    return callable(value) and not (is_holder or is_lambdified(value))


def is_lambdified(value: Any) -> bool:
    """Whether sympy made the function. It calls only numpy, which takes live values as they are."""
    return type(value) is FunctionType and value.__name__ == "_lambdifygenerated"


def can_be_a_cell(value: Any) -> bool:
    return isinstance(value, int | float | str | np.generic) and not isinstance(value, bool)


def _columns_with(value: Any, tables: Iterable[Any]) -> Iterator[Hashable]:
    """The identity of each column that has the value, in these arrays, frames and containers of any depth."""
    pending, seen = list(tables), dict[int, Any]()
    while pending:
        if id(item := pending.pop()) in seen:
            continue
        seen[id(item)] = item
        if is_frame(item):
            columns = [item] if item.ndim == 1 else [item.iloc[:, at] for at in range(item.shape[1])]
            pending += [np.asarray(each) for each in columns if isinstance(value, str) or each.dtype != "str"]
        elif isinstance(item, list | tuple | set | dict):
            parts = item.values() if isinstance(item, dict) else item
            pending += [part for part in parts if not can_be_a_cell(part)]
            yield from [column_identity(item)] if any(_is_cell(value, part) for part in parts) else ()
        elif isinstance(item, np.ndarray) and item.dtype.names:
            pending += [item[name] for name in item.dtype.names]
        elif isinstance(item, np.ndarray) and item.dtype == object:
            pending.append(item.tolist())
        elif isinstance(item, np.ndarray) and item.dtype.kind in ("U" if isinstance(value, str) else "iuf"):
            found = np.asarray(item == value)
            yield from map(column_identity, item.T[found.any(0)] if item.ndim == 2 else [item] * bool(found.any()))


def _is_cell(value: Any, item: Any) -> bool:
    return can_be_a_cell(item) and bool(item == value)


def _has_rows(item: Any) -> bool:
    is_sized = isinstance(item, list | tuple | set | dict)
    size = len(item) if is_sized else item.size if isinstance(item, np.ndarray) or is_frame(item) else 0
    return size > MOST_PARAMETERS


def _is_shared(value: Any) -> bool:
    """Python keeps one object for each small integer and single letter, so its identity does not tell its origin."""
    return (type(value) is int and -5 <= value <= 256) or (type(value) is str and len(value) < 2)


def may_convert_a_cell(statement: ast.AST) -> bool:
    """Whether it assigns something like `pay.max() / 1000`, whose cell is only seen if it is taken call by call."""
    value = statement.value if isinstance(statement, ast.Assign) else None
    if isinstance(value, ast.Call):
        return any(isinstance(argument, ast.BinOp | ast.Call | ast.Subscript) for argument in value.args) and (
            ast.unparse(value.func) in ("float", "int", "round", "abs", "np.round", "np.log", "np.log10", "np.sqrt")
        )
    return isinstance(value, ast.BinOp | ast.UnaryOp)


class DataTracker(Run):
    def __init__(self, source: Source, is_public: Callable[[Path], bool]) -> None:
        super().__init__()
        self.source, self.is_public, self.heap = source, is_public, Heap(source)
        self.unrolled = 1  # how many times the code being traced is being written out
        self.is_at_a_row = False  # that code has taken a number from data, so any number in it may come from a row
        self._shared_cells: dict[str, Cell] = {}  # by the variable that holds each

    def _note_taken_from_data(self, value: Any, words: Iterable[str], origins: Iterable[Any]) -> None:
        """A number that equals a cell of the data, or is computed from one, is private. Any other is a result.

        `words` are the names in the code that made it, and `origins` are those of the cells that it was given.
        One number for each turn of a loop may be the rows themselves.
        """
        if not can_be_a_cell(value):
            return
        self.is_at_a_row |= self.unrolled > 1
        if not self.is_at_a_row and _SUMMARIES.isdisjoint(words) and type(value) is not np.bool_:
            tables = filter(_has_rows, self.heap.data.values())
            columns = frozenset(_columns_with(value, tables))
            if found := frozenset(filter(None, [*origins, columns])):
                self.heap.cells[id(value)] = Cell(value, found)

    def reach_of_statement(self, code: FunctionType) -> Reach:
        """Takes up the shared cells that the statement names, and lets go of the others."""
        reach, cells = Reach(self.heap, code), self.heap.cells
        if not self._shared_cells and not any(_is_shared(cell.value) for cell in cells.values()):
            return reach
        functions = [item for item in (code, *reach.mutables) if type(item) is FunctionType]
        read = {name for function in functions for name in names_in(function.__code__).read}
        self.heap.cells = {key: cell for key, cell in cells.items() if not _is_shared(cell.value)}
        self.heap.cells |= {id(cell.value): cell for name, cell in self._shared_cells.items() if name in read}
        return Reach(self.heap, code)

    def note_assigned(self, variables: dict[str, Any]) -> None:
        for name, value in variables.items():
            self._shared_cells.pop(name, None)
            if id(value) in self.heap.cells and _is_shared(value):
                self._shared_cells[name] = self.heap.cells[id(value)]

    @contextmanager
    def written_out(self, copies: int, is_over_data: bool = False) -> Iterator[None]:
        """Around code that is traced once for each turn of a loop."""
        unrolled, was_at_a_row = self.unrolled, self.is_at_a_row
        self.unrolled *= max(copies, 1)
        self.is_at_a_row |= is_over_data
        try:
            yield
        finally:
            self.unrolled, self.is_at_a_row = unrolled, was_at_a_row or (self.is_at_a_row and unrolled > 1)

    def mark_as_data(self, *values: Any) -> None:
        pending = [value.get() if type(value) is Place else value for value in values]
        pending += [held for value in pending for held in self._held_by_code(value)]
        reach = Reach(self.heap, *(value for value in pending if not _is_code(value) and type(value) is not Live))
        keys = [key for key, item in reach.seen.items() if not _is_code(item) and type(item) is not Live]
        self.heap.data |= {key: reach.seen[key] for key in keys if self._can_be_data(reach.seen[key])}
        self.heap.data |= {id(text): text for text in pending if type(text) is str and len(text) > _LONGEST_LABEL}

    def _held_by_code(self, value: Any) -> list[Any]:
        """What an author's class or function holds itself, as opposed to the globals that it names."""
        if isinstance(value, type) and self.source.owns(value):
            return [item for name, item in vars(value).items() if not name.startswith("__")]
        if type(value) is FunctionType and value.__code__.co_filename in self.source.files:
            cells = [item for cell in value.__closure__ or () for item in parts_of(cell).values()]
            return [*cells, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return []

    def _can_be_data(self, item: Any) -> bool:
        if isinstance(item, ModuleType):
            return self.source.is_helper(item)
        # There is only one empty tuple, and one object for each dtype, which other code uses too.
        return not (isinstance(item, (np.dtype, *GENERATORS)) or (type(item) is tuple and not item))

    @contextmanager
    def importing(self, helper: ModuleType) -> Iterator[None]:
        """All that a helper module holds is data, if loading it reads a file or takes data from another."""
        with reads.data_files() as files:
            yield
        values = [value for name, value in vars(helper).items() if not name.startswith("__")]
        if not all(map(self.is_public, files)) or (self.heap.data and Reach(self.heap, *values).has_data):
            self.mark_as_data(helper, *values)
