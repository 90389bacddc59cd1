"""The function of a node that only Python can compute."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..failures import NOT_REACHED, Failure, Site
from ..nodes import Function, first_failure
from .entries import Entry, Task
from .store import Store


@dataclass(eq=False)
class Precomputed(Function):
    """Its first inputs are the conditions of the branches it stands in, so it never runs where Python would not."""

    name: str
    task: Task
    store: Store
    branches: tuple[bool, ...]  # what each of those conditions must be
    classes: Sequence[type]

    costly = True

    def map(self, columns: Sequence[Sequence[Any]], site: Site, tainted: bool) -> list[Any]:
        rows = list(zip(*columns, strict=True)) if columns else [()]
        return [entry.value if isinstance(entry, Entry) else entry for entry in self.entries(rows, site)]

    def entries(self, rows: Sequence[tuple[Any, ...]], site: Site, probe: bool = False) -> list[Entry | Failure]:
        count = len(self.branches)
        barred = [first_failure(row) or (None if row[:count] == self.branches else NOT_REACHED) for row in rows]
        wanted = [row[count:] for row, failure in zip(rows, barred, strict=True) if failure is None]
        found = iter(self.store.entries(self.name, replace(self.task, probe=probe), wanted, self.classes))
        return [failure or self._located(next(found), site) for failure in barred]

    def _located(self, entry: Entry | Failure, site: Site) -> Entry | Failure:
        if isinstance(entry, Entry):
            return entry
        self.has_failed = True
        return replace(entry, site=(*site, *entry.site))
