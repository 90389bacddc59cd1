"""Which objects come from files that are not public. The planner keeps whatever depends on them out of the page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ... import reads
from ..run import Run
from ..tables.effects import Place, parts_of
from ..values import (
    GENERATORS,
)
from .heap import Heap, Reach
from .live import Live
from .source import Source

_LONGEST_LABEL = 40  # characters; longer text from a file may hold rows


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


class DataTracker(Run):
    def __init__(self, source: Source, is_public: Callable[[Path], bool]) -> None:
        super().__init__()
        self.source, self.is_public, self.heap = source, is_public, Heap(source)
        self.unrolled = 1  # how many times the code being traced is being written out
        self.is_at_a_row = False  # that code has taken a number from data, so any number in it may come from a row

    def _note_taken_from_data(self, value: Any) -> None:
        """One number from data is a summary. One for each turn of a loop may be its rows."""
        self.is_at_a_row |= self.unrolled > 1 and can_be_a_cell(value)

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
        return self.source.is_helper(item) if isinstance(item, ModuleType) else not isinstance(item, GENERATORS)

    @contextmanager
    def importing(self, helper: ModuleType) -> Iterator[None]:
        """All that a helper module holds is data, if loading it reads a file or takes data from another."""
        with reads.data_files() as files:
            yield
        values = [value for name, value in vars(helper).items() if not name.startswith("__")]
        if not all(map(self.is_public, files)) or (self.heap.data and Reach(self.heap, *values).has_data):
            self.mark_as_data(helper, *values)
