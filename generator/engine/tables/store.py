"""The entries computed so far, in memory and in the build cache. An interrupted precompute resumes from here."""

import pickle
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from ... import reads
from ...cache import Cache, digest
from ..errors import Failure, Site
from ..values import UNPICKLABLE, dumps, identity, weight
from .budget import Budget
from .effects import Saved
from .entries import Row, TableEntry, Task
from .global_state import hidden_state
from .workers import TableWorkers

Entries = dict[Hashable, TableEntry | Failure]

REMEMBERED_NUMBERS = 40_000_000
# Large results that are quick to make, such as a filtered DataFrame, are made again rather than kept.
_SMALL_ENTRY, _NUMBERS_WORTH_A_SECOND = 10_000, 5_000_000
_SECONDS_WORTH_STORING, _SECONDS_BETWEEN_SAVES = 0.001, 0.3


@dataclass
class _Unsaved:
    entries: Entries = field(default_factory=dict)
    paths: reads.Reads = field(default_factory=dict)
    seconds: float = 0


@dataclass
class Store:
    cache: Cache
    project: Path
    salt: str  # names the software, so that entries do not outlive it
    jobs: int = 1
    scheduler: str | None = None
    progress: Callable[[str, int, int], None] | None = None
    budget: Budget = field(default_factory=Budget)
    _tables: dict[str, Entries] = field(default_factory=dict)
    _unsaved: dict[str, _Unsaved] = field(default_factory=dict)
    _remembered: int = 0
    _inputs: dict[str, reads.Reads] = field(default_factory=dict)  # of each table's entries

    def __post_init__(self) -> None:
        self.salt = digest(self.salt, *hidden_state.get().settings)
        self._workers = TableWorkers(self.jobs, self.scheduler)

    def entries(
        self, name: str, task: Task, rows: Sequence[Row], classes: Sequence[type], site: Site = ()
    ) -> list[TableEntry | Failure]:
        """An entry for each row. Each distinct row runs once."""
        group = digest(self.salt, task.frozen.digest, repr((task.loop_steps, task.array_size)))
        self._inputs.setdefault(group, {})
        with _methods_restored(classes), reads.unwatched():
            if group not in self._tables:
                self._tables[group] = self._load(group)
            known = self._tables[group]
            keys = [tuple(map(identity, row)) for row in rows]
            missing = {key: row for key, row in zip(keys, rows, strict=True) if not _serves(known.get(key), task)}
            with self.budget.spending(site, len(missing)) as note:
                found = self._compute(name, task, group, missing, note) if missing else {}
        reads.note(self._inputs[group])
        return [found.get(key) or known[key] for key in keys]

    def _compute(
        self, name: str, task: Task, group: str, rows: dict[tuple[Hashable, ...], Row], note: Callable[[int], None]
    ) -> Entries:
        keys = list(rows)
        found: Entries = {}
        started = perf_counter()
        for first, entries, paths in self._workers.run(task, list(rows.values())):
            batch: Entries = dict(zip(keys[first : first + len(entries)], entries, strict=True))
            found |= batch
            self._inputs[group] = paths | self._inputs[group]
            size = sum(weight(entry.value) for entry in entries if isinstance(entry, TableEntry))
            seconds = perf_counter() - started
            is_bulky = size > _SMALL_ENTRY * len(entries) and size > seconds * _NUMBERS_WORTH_A_SECOND
            if self._remembered + size <= REMEMBERED_NUMBERS and not is_bulky:
                self._remembered += size
                self._tables[group] |= batch
                self._keep(group, batch, paths, seconds)
            started = perf_counter()
            if self.progress and len(keys) > 1:
                self.progress(name, len(found), len(keys))
            note(len(found))
        return found

    def _keep(self, group: str, batch: Entries, paths: reads.Reads, seconds: float) -> None:
        unsaved = self._unsaved.setdefault(group, _Unsaved())
        # A failure holds line numbers, which an edit to the prose would outdate.
        unsaved.entries |= {key: entry for key, entry in batch.items() if isinstance(entry, TableEntry)}
        unsaved.paths |= paths
        unsaved.seconds += seconds
        if unsaved.seconds > _SECONDS_BETWEEN_SAVES:
            self._save(group)

    def close(self) -> None:
        self._workers.close()
        for group in list(self._unsaved):
            self._save(group)

    def _save(self, group: str) -> None:
        unsaved = self._unsaved.pop(group)
        if unsaved.seconds > _SECONDS_WORTH_STORING and not reads.always_changes(unsaved.paths):
            with reads.unwatched(), suppress(*UNPICKLABLE):  # such results are computed each time
                data, inputs = dumps(unsaved.entries), reads.from_project(self.project, unsaved.paths)
                self.cache.put(f"{group}/{digest(data, repr(inputs))}", (inputs, data))

    def _load(self, group: str) -> Entries:
        entries: Entries = {}
        for inputs, data in filter(None, [*map(self.cache.get, self.cache.keys_in(group))]):
            with reads.watching() as found:  # unpickling may import an author's module
                if not reads.reuse(self.project, inputs):
                    continue
                batch: dict[Hashable, TableEntry] = pickle.loads(data)
            self._inputs[group] |= found
            # What a probe found is worth more than the same entry without it.
            entries |= {key: entry for key, entry in batch.items() if key not in entries or entry.effects is not None}
            self._remembered += len(data) // 8
        return entries


def _serves(entry: TableEntry | Failure | None, task: Task) -> bool:
    if isinstance(entry, TableEntry):
        return not task.probe or entry.effects is not None
    return entry is not None


@contextmanager
def _methods_restored(classes: Sequence[type]) -> Iterator[None]:
    """Unpickling a chapter's class writes its frozen methods onto the class itself."""
    before = list(map(Saved, classes))
    try:
        yield
    finally:
        for saved in before:
            saved.restore()
