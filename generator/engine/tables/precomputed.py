"""The functions of nodes that only Python can compute."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import BuildError
from ..control import Control
from ..errors import NOT_REACHED, Failure, Retrace, Site
from ..ir.nodes import Function, first_failure
from ..values import identity
from .entries import TableEntry, Task
from .store import Store


@dataclass(eq=False)
class Precomputed(Function):
    """A frozen call. Its first inputs are the tests of the branches around it, so it runs only where Python would."""

    name: str
    task: Task
    store: Store
    branches: tuple[bool, ...]  # what each of those tests must be
    classes: Sequence[type]
    step: int  # the statement of the chapter that makes it
    cost: float = 0
    reads_data: bool = False

    opaque = True

    def __post_init__(self) -> None:
        self.key = self.task.frozen.digest, self.branches

    def map(self, columns: Sequence[Sequence[Any]], site: Site, may_have_failed: bool) -> list[Any]:
        rows = list(zip(*columns, strict=True)) if columns else [()]
        return [entry.value if isinstance(entry, TableEntry) else entry for entry in self.entries(rows, site)]

    def entries(self, rows: Sequence[tuple[Any, ...]], site: Site, probe: bool = False) -> list[TableEntry | Failure]:
        count = len(self.branches)
        barred = [first_failure(row) or (None if row[:count] == self.branches else NOT_REACHED) for row in rows]
        wanted = [row[count:] for row, failure in zip(rows, barred, strict=True) if failure is None]
        found = iter(self.store.entries(self.name, replace(self.task, probe=probe), wanted, self.classes, site))
        return [failure or self._located(next(found), site) for failure in barred]

    def _located(self, entry: TableEntry | Failure, site: Site) -> TableEntry | Failure:
        if isinstance(entry, TableEntry):
            return entry
        self.has_failed = True
        failure = replace(entry, site=(*site, *entry.site))
        if failure.is_effect:
            raise Retrace(self.step, failure.refusal(""))
        return failure


# Runs the chapter as plain Python through a step, with these values of its controls, and gives what is left.
PlainRun = Callable[[int, Mapping[int, Any]], Mapping[str, Any]]


@dataclass(eq=False)
class Rerun(Function):
    """The last resort, for a statement that cannot be frozen: the whole chapter up to it, as plain Python."""

    name: str
    run_plain: PlainRun
    step: int
    controls: Sequence[Control]
    names: Sequence[str]  # what to keep
    key: Any
    reads_data: bool
    _known: dict[Any, Any] = field(default_factory=dict)

    opaque = True
    cost = 200

    def map(self, columns: Sequence[Sequence[Any]], site: Site, may_have_failed: bool) -> list[Any]:
        return [self._entry(row, site) for row in (zip(*columns, strict=True) if columns else [()])]

    def _entry(self, row: tuple[Any, ...], site: Site) -> Any:
        if (key := identity(row)) not in self._known:
            try:
                left = self.run_plain(self.step, {c.number: value for c, value in zip(self.controls, row, strict=True)})
                self._known[key] = {name: left[name] for name in self.names if name in left}
            except BuildError as error:
                self.has_failed = True
                self._known[key] = Failure(error.problems[0].what, error.problems[0].fix, site)
        return self._known[key]
