"""Which objects come from files that are not public. The planner keeps whatever depends on them out of the page.

Arrays and other objects that are made from data are data. A single number is a result, which the page may hold, only
if a library was seen to compute it from many rows. So code that uses data is followed call by call, and whatever
comes out of the author's code unseen, as from a loop, is taken for a cell.
"""

import weakref
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ... import reads
from ..run import Run
from ..tables.effects import Foreign, Place, parts_of
from ..values import GENERATORS
from . import cells
from .cells import Cell, Origins, has_rows, is_shared, is_table
from .heap import Heap, Reach, Snapshot, globals_read, root_of
from .live import Live
from .source import Source, names_in, nested

_LONGEST_LABEL = 40  # characters; longer text from a file may hold rows
_SIZES = {"len", "size", "shape", "ndim"}
# What these make of several values is a result, even where it happens to equal a cell.
_SUMMARIES = {"sum", "fsum", "mean", "fmean", "average", "median", "std", "var", "stdev", "variance"}
_SUMMARIES |= {"count", "nunique", "count_nonzero", "bincount", "value_counts"}
_SUMMARIES |= {f"nan{name}" for name in _SUMMARIES}
_PARSERS = {"load", "loads", "safe_load"}  # a few named numbers that these give are settings


def _is_code(value: Any) -> bool:
    """An interpolator or a frame's `iloc` can be called too, but holds what it was made from."""
    is_named = callable(value) and (hasattr(value, "__name__") or type(value).__name__.endswith("_gen"))  # scipy.stats
    return is_named and not is_lambdified(value)


def is_lambdified(value: Any) -> bool:
    """Whether sympy made the function. It calls only numpy, which takes live values as they are."""
    return type(value) is FunctionType and value.__name__ == "_lambdifygenerated"


def _owner(function: Any) -> Any:
    owner = getattr(function, "__self__", None)
    return None if isinstance(owner, ModuleType) else owner


def _globals_named(reach: Reach) -> set[str]:
    functions = [item for item in reach.mutables if type(item) is FunctionType]
    return {name for function in functions for name in names_in(function.__code__).read}


class DataTracker(Run):
    def __init__(self, source: Source, is_public: Callable[[Path], bool]) -> None:
        super().__init__()
        self.source, self.is_public, self.heap = source, is_public, Heap(source)
        self.unrolled = 1  # how many times the code being traced is being written out
        self.is_at_a_row = False  # that code has taken a number from data, so any number in it may come from a row
        self._shared_cells: dict[str, list[Cell]] = {}  # by the variable that holds them
        self._spread_cells: dict[int, tuple[weakref.ref[Any], Origins]] = {}  # by the id of an array made of them

    def is_followed(self, reach: Reach) -> bool:
        """Whether plain code should be traced all the same, to see what it takes from data."""
        is_written_out = self.is_at_a_row or self.unrolled > 1
        return (reach.has_data or reach.may_read) and not (reach.shows or reach.looks_up_names or is_written_out)

    @contextmanager
    def using_data(
        self, function: Any, args: Sequence[Any], reach: Reach | None = None, is_watched: bool = False
    ) -> Iterator[list[Any]]:
        """Around a native call, whose results go in the list. What it makes out of data, or changes, is data.

        If a call that is not watched turns out to read a file, all that it could have changed counts as changed.
        """
        reach = reach or (Reach(self.heap, function, *args) if self.heap.data else None)
        uses_data = reach is not None and (reach.has_data or self.is_at_a_row)
        before = self._snapshot(reach) if reach and (uses_data or is_watched) else None
        given, made, retained = self._given(function, args) if before else [], list[Any](), len(self.retained)
        with reads.data_files() as files:
            yield made
        if (has_read := not all(map(self.is_public, files))) or uses_data:
            reach = reach or Reach(self.heap, function, *args)
            changed = before.changes().targets if before else [*args, *reach.places, *reach.mutables]
            made += [*self.retained[retained:], *(item.get() if type(item) is Place else item for item in changed)]
            kept = set(map(id, given)) - set(map(id, changed))
            self._note_made(function, args, made, kept, None if has_read else reach)

    def _note_made(
        self, function: Any, args: Sequence[Any], made: list[Any], kept: set[int], reach: Reach | None
    ) -> None:
        """`made` starts with the result, `kept` are the ids of what was there before, and a reader has no `reach`."""
        name = args[1] if function is getattr else getattr(function, "__name__", "")
        name = "" if self._is_authors(function) else name
        if name in _SIZES and type(made[0]) in (int, tuple):
            return
        inherited = self._inherited(function, reach) if reach else cells.UNKNOWN
        self.mark_as_data(*made)
        subject = next((item for item in (_owner(function), *args) if item is not None), None)
        is_summary = name in _SUMMARIES and not cells.can_be_a_cell(subject) and cells.size_of(subject) not in (0, 1)
        if name in _PARSERS and type(made[0]) is dict:
            kept |= {id(value) for value in self._pieces(made) if isinstance(value, int | float)}
        seeded = _owner(function) if name == "seed" else made[0]
        if inherited and isinstance(seeded, GENERATORS) and (name == "seed" or id(seeded) not in kept):
            self.heap.data[id(seeded)] = seeded  # its state gives its seed away
        self.note_cells(made, None if is_summary else inherited, kept)
        if reach:
            self._note_spread(reach, made, kept)

    def _note_spread(self, reach: Reach, made: list[Any], kept: set[int]) -> None:
        """An array that only cells went into, as `np.linspace(0, top)`, has no rows for a summary to hide them in."""
        origins, is_spread = frozenset(each for cell in reach.cells for each in cell.origins), False
        for key, item in reach.seen.items():
            array, spread = self._spread_cells.get(id(root := root_of(item)), (None, origins))
            if array and array() is root:
                origins, is_spread = origins | spread, True
            elif (
                key in self.heap.data and key not in self.heap.cells and (has_rows(item) or cells.size_of(item) is None)
            ):
                return
        held = {id(cell.value): cell.value for cell in reach.cells}
        is_spread |= len(held) == 1 and all(map(cells.can_be_a_cell, held.values()))  # one value is not rows
        for item in made if origins else ():
            if is_table(item) and id(item) not in kept and (is_spread or has_rows(item)):
                self._spread_cells[id(root_of(item))] = weakref.ref(root_of(item)), origins
        if is_spread:
            self.note_cells(made, origins, kept)

    def _snapshot(self, reach: Reach) -> Snapshot:
        """Data stays data however it is changed, so the large objects of a library need no copy."""
        held = [(item, item.item if type(item) is Foreign else item) for item in reach.mutables]
        bulk = {id(item) for item, own in held if (own is not item or has_rows(own)) and id(own) in self.heap.data}
        return Snapshot(reach, leaving=bulk)

    def _given(self, function: Any, args: Sequence[Any]) -> list[Any]:
        """The values that a call is handed, names or spells out. They stay what they were."""
        own: list[Any] = []
        if type(function) is FunctionType and self._is_authors(function):
            own += [value for code in nested(function.__code__) for value in code.co_consts]
            own += globals_read(function).values()
        return self._pieces([_owner(function), *args, *own])

    def _pieces(self, values: Iterable[Any]) -> list[Any]:
        return cells.pieces(values, self._members)

    def _members(self, item: Any) -> Iterable[Any] | None:
        if isinstance(item, list | tuple | set | frozenset | deque | dict):
            return item.values() if isinstance(item, dict) else item
        if _is_code(item):
            return self._held_by_code(item)
        is_record = type(item) is SimpleNamespace or (self.source.owns(type(item)) and not isinstance(item, Enum))
        return parts_of(item).values() if is_record else None

    def _is_authors(self, function: Any) -> bool:
        function = getattr(function, "__func__", function)
        if type(function) is FunctionType:
            return function.__code__.co_filename in self.source.files
        return self.source.owns(function if isinstance(function, type) else type(function))

    def _inherited(self, function: Any, reach: Reach) -> Origins:
        """The origins that all that a call makes has, whatever its value."""
        origins = frozenset(each for cell in reach.cells for each in cell.origins)
        held = {key: item for key, item in reach.seen.items() if key in self.heap.data and key not in self.heap.cells}
        is_solver = str(getattr(function, "__module__", "")).startswith("scipy")  # what it finds is its own result
        only_holds = function is getattr or function is setattr or isinstance(_owner(function), list | dict)
        if (reach.has_code or reach.iterators) and not (is_solver or only_holds):  # values pass unseen
            sources = [item for item in held.values() if cells.size_of(item) is None or has_rows(item)]
            return origins | (cells.origins_of_all(sources) if sources else frozenset())
        viewed = {id(root_of(cell.value)) for cell in reach.cells}  # a small view reaches its whole array
        return frozenset() if any(has_rows(item) and key not in viewed for key, item in held.items()) else origins

    def note_cells(self, values: Sequence[Any], inherited: Origins | None, kept: Container[int] = ()) -> None:
        """Take as cells what inherits an origin or equals a cell. With None, the values are known to be results.

        One number for each turn of a loop may be the rows themselves.
        """
        self.is_at_a_row |= self.unrolled > 1 and any(map(cells.can_be_a_cell, values))
        if inherited is None or self.is_at_a_row:
            return
        for piece in self._pieces(values):
            if id(piece) in kept:
                continue
            if cells.can_be_a_cell(piece) or is_table(piece):
                tables = filter(has_rows, self.heap.data.values())
                origins = inherited or cells.origins_by_value(piece, tables, self._members)
            else:  # a library's object, such as a distribution
                origins = inherited if id(piece) in self.heap.data else frozenset()
            if origins:
                known = self.heap.cells.get(id(piece))
                self.heap.cells[id(piece)] = Cell(piece, origins | known.origins if known else origins)

    def reach_of_statement(self, code: FunctionType) -> Reach:
        """Takes up the shared cells that the statement names, and lets go of the others."""
        reach, known = Reach(self.heap, code), self.heap.cells
        if not self._shared_cells and not any(is_shared(cell.value) for cell in known.values()):
            return reach
        named = [cell for name in _globals_named(reach) for cell in self._shared_cells.get(name, ())]
        self.heap.cells = {key: cell for key, cell in known.items() if not is_shared(cell.value)}
        self.heap.cells |= {id(cell.value): cell for cell in named}
        return Reach(self.heap, code)

    def end_statement(self, reach: Reach, assigned: Sequence[str], namespace: dict[str, Any]) -> None:
        """Note which variables now hold shared cells, and forget the arrays that were only steps on the way."""
        has_shared = any(is_shared(cell.value) for cell in self.heap.cells.values())
        assigned = [*assigned, *(str(place.key) for place in reach.places)]
        holders = [name for name in _globals_named(reach) if not cells.can_be_a_cell(namespace.get(name))]
        for name in [*assigned, *holders] if has_shared else assigned:
            held = filter(is_shared, self._pieces([namespace.get(name)]))
            self._shared_cells[name] = [self.heap.cells[id(value)] for value in held if id(value) in self.heap.cells]
        self._shared_cells = {name: held for name, held in self._shared_cells.items() if held}
        data = self.heap.data
        weak = {key: weakref.ref(data.pop(key)) for key in [key for key, item in data.items() if is_table(item)]}
        data |= {key: item for key, reference in weak.items() if (item := reference()) is not None}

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
        pending = [*values, *(held for value in values for held in self._held_by_code(value))]
        reach = Reach(self.heap, *(value for value in pending if not _is_code(value) and type(value) is not Live))
        keys = [key for key, item in reach.seen.items() if not _is_code(item) and type(item) is not Live]
        self.heap.data |= {key: reach.seen[key] for key in keys if self._can_be_data(reach.seen[key])}
        self.heap.data |= {id(text): text for text in pending if type(text) is str and len(text) > _LONGEST_LABEL}

    def _held_by_code(self, value: Any) -> list[Any]:
        """What an author's class or function, or a method, holds itself, as opposed to the globals that it names."""
        if isinstance(value, type) and self.source.owns(value):
            return [item for name, item in vars(value).items() if not name.startswith("__")]
        if type(value) is FunctionType and value.__code__.co_filename in self.source.files:
            closed = [item for cell in value.__closure__ or () for item in parts_of(cell).values()]
            return [*closed, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return [_owner(value)] if _is_code(value) else []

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
