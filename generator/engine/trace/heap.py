"""Everything that some code can reach through its arguments, closures and globals, and snapshots of it."""

import gc
import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, MappingView, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import _lru_cache_wrapper, cache, partial
from itertools import chain
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..canvas import Canvas
from ..run import DIRECT
from ..tables.effects import Foreign, Namespace, Place, Saved, parts_of
from ..values import GENERATORS, GLOBAL_GENERATORS, SCALARS, Display, is_frame
from .cells import Cell
from .live import Live, LiveMethod
from .source import HOOKS, Source, is_library, names_in

ATOMS = frozenset([bool, int, float, complex, str, type(None), np.float64, np.int64, np.bool_, range, type(...)])
CONTAINERS = (list, dict, set, deque)
# Calls do not change the objects of these packages and modules, but for those that are handled by name.
_STATELESS = {"altair", "numpy", "builtins", "decimal", "fractions", "datetime", "pathlib", "re", "typing", "_abc"}
_STATELESS |= {"dataclasses", "_operator"}
_DISTRIBUTIONS = ("scipy.stats._continuous", "scipy.stats._discrete", "scipy.stats._distn")
_MANY_ROWS = 100
_READERS = re.compile(r"open|(safe_)?load.*|read.*|genfromtxt|fromfile")


class Heap:
    """What the tracer knows of Python's own objects."""

    def __init__(self, source: Source) -> None:
        self.source, self.canvas = source, Canvas()
        self.promoted: dict[int, tuple[Any, Live]] = {}  # by id: plain objects whose contents have become live
        self.data: dict[int, Any] = {}  # by id: objects that come from files which are not public
        self.cells: dict[int, Cell] = {}  # by id
        # Forms of records, and their array fields, that the loop being traced changes in place; and any ever moved.
        self.uses: dict[str, set[Hashable]] = {"changed": set(), "moved": set()}
        self.formulas: dict[Hashable, Any] = {}  # nodes, by the identity of the large fixed array that each gives
        self.printed = CellType("")  # by the loop being traced
        self._namespaces: dict[int, Namespace] = {}

    def namespace(self, names: dict[str, Any]) -> Namespace:
        return self._namespaces.setdefault(id(names), Namespace(names))

    def handle(self, item: Any) -> Any:
        """The live value that stands for the item, or the item."""
        found = self.promoted.get(id(item))
        return item if found is None else found[1]

    def is_transparent(self, item: Any) -> bool:
        """Whether an object may hold live values in its attributes."""
        kind = type(item)
        is_ours = kind.__module__.startswith("explorable.") and kind is not Live
        return (is_ours or kind is SimpleNamespace or self.source.owns(kind)) and not isinstance(item, Enum | type)

    @property
    def shares_a_live_generator(self) -> bool:
        return any(id(generator) in self.promoted for generator in GLOBAL_GENERATORS)


def root_of(item: Any) -> Any:
    """The array that owns the item's memory, or the item."""
    base = item.base if type(item) is np.ndarray else None
    is_whole = type(base) is np.ndarray and base.dtype == item.dtype and base.flags.forc
    return base if is_whole else item


class Reach:
    def __init__(self, heap: Heap, *roots: Any) -> None:
        self.heap = heap
        self.lives: list[Live] = []
        self.mutables: list[Any] = []
        self.places: list[Place] = []  # the globals and nonlocals that it assigns
        self.classes: list[type] = []  # the author's
        self.iterators: list[Any] = []  # what is taken from these cannot be put back
        self.caches: list[Any] = []  # the author's memoised functions
        self.has_code = False  # anything that could run the author's code
        self.has_data = False
        self.may_read = False  # its code names what looks like a reader of files
        self.looks_up_names = False  # as `exec` does
        self.cells: list[Cell] = []
        self.shows = False
        self.draws = False  # with the canvas, which is one way to show
        self.draws_live = False  # ... on a figure that follows the controls
        self.prints = False
        self.makes_controls = False
        self.seen: dict[int, Any] = {}
        self._mentioned: set[str] = set()  # the attributes that its code names
        self._methods: list[tuple[str, Any]] = []  # of the author's classes, and not yet visited
        self._walk(roots)
        while called := [method for name, method in self._methods if name in self._mentioned]:
            self._methods = [(name, method) for name, method in self._methods if name not in self._mentioned]
            self._walk(called)
        # An object's `plot` method does not make all code that uses the object show something.
        showing = self.shows, self.draws, self.draws_live
        while self._methods:
            self._walk([self._methods.pop()[1]])
        if "getattr" not in self._mentioned:
            self.shows, self.draws, self.draws_live = showing

    def _walk(self, roots: Sequence[Any]) -> None:
        heap, pending = self.heap, list(reversed(roots))
        while pending:
            item = pending.pop()
            if cell := heap.cells.get(id(item)):
                self.cells.append(cell)
            self.has_data |= id(item) in heap.data or bool(cell)
            if type(item) not in ATOMS and id(item) not in self.seen:
                self.seen[id(item)] = item
                handle = heap.handle(item)
                pending.extend(reversed(list(self._visit(item))) if handle is item else [handle])

    def _visit(self, item: Any) -> Iterable[Any]:
        if type(item) is Live:
            return self._live(item)
        if self.heap.canvas.draws(item):
            self._note_drawing(item)
            # A method, or a container of the canvas's, may hold live values or the author's code.
            return self._other(item) if isinstance(item, MethodType) else ()
        if isinstance(item, np.ndarray):
            if (root := root_of(item)) is not item:
                return [root]
            self.mutables.append(item)
            return item.flat if item.dtype == object else ()
        if isinstance(item, (tuple, frozenset, *CONTAINERS)):
            if isinstance(item, CONTAINERS):
                self.mutables.append(item)
            contents = item.values() if isinstance(item, dict) else item
            if self._took_rows(item, contents):
                return [type(item)]
            has_cell = self.heap.cells and not self.heap.cells.keys().isdisjoint(map(id, contents))
            return [type(item), *(contents if has_cell or not ATOMS.issuperset(map(type, contents)) else ())]
        if isinstance(item, FunctionType):
            return self._function(item)
        if type(item) is CellType or isinstance(item, GENERATORS):
            self.mutables.append(item)
            return parts_of(item).values() if type(item) is CellType else ()
        if isinstance(item, type):
            return self._class(item)
        if type(item) is Namespace:
            self.mutables.append(item)
        elif isinstance(item, ModuleType):
            return [self.heap.namespace(vars(item))] if self.heap.source.is_helper(item) else ()
        elif not isinstance(item, SCALARS):
            return self._other(item)
        return ()

    def _took_rows(self, table: Any, rows: Collection[Any]) -> bool:
        """Take in many containers of plain values at once. A file's 100,000 rows are reached by every statement."""
        if len(rows) < _MANY_ROWS or (kinds := set(map(type, rows))) not in ({dict}, {list}, {tuple}):
            return False
        heap, by_id = self.heap, dict(zip(map(id, rows), rows, strict=True))
        values = list(chain.from_iterable(map(dict.values, rows) if dict in kinds else rows))
        if not (ATOMS.issuperset(map(type, values)) and heap.promoted.keys().isdisjoint(by_id.keys())):
            return False
        # Where the whole is data, it does not matter which of its values are known as cells.
        if heap.cells and id(table) not in heap.data and not heap.cells.keys().isdisjoint(map(id, values)):
            return False
        self.has_data |= not heap.data.keys().isdisjoint(by_id.keys())
        self.mutables += [] if tuple in kinds else [row for key, row in by_id.items() if key not in self.seen]
        self.seen |= by_id
        return True

    def _note_drawing(self, item: Any) -> None:
        self.shows = self.draws = True
        self.draws_live |= self.heap.canvas.is_live(item)

    def _named(self, function: FunctionType) -> Iterator[Any]:
        """Its globals. Of a module that draws, only what the function names counts, which may be a mere colour map."""
        canvas, attributes = self.heap.canvas, names_in(function.__code__).attributes
        if canvas.may_draw(attributes):
            self._note_drawing(None)
        for value in _with_attributes(function.__code__, globals_read(function).values(), self.heap.source.is_helper):
            is_module = type(value) is ModuleType
            yield from canvas.named(value, attributes) if is_module else ()
            yield from () if is_module and canvas.draws(value) else [value]

    def _live(self, live: Live) -> Iterator[Any]:
        self.lives.append(live)
        yield from (alias.other for alias in live._aliases)
        yield from (live._view.base, *live._view.args) if live._view else ()
        yield from live._cases.values if live._cases else ()

    def _class(self, owner: type) -> list[Any]:
        if not self.heap.source.owns(owner):
            return []
        self.classes.append(owner)
        self.has_code = True
        if not issubclass(owner, Enum):
            self.mutables.append(owner)
        members = {name: value for name, value in vars(owner).items() if not _is_metadata(name)}
        methods = [name for name, value in members.items() if type(value) is FunctionType and not name.endswith("__")]
        self._methods += [(name, members.pop(name)) for name in methods]
        return [*owner.__bases__, *members.values()]

    def _function(self, function: FunctionType) -> Iterator[Any]:
        is_authors = function.__code__.co_filename in self.heap.source.files
        if function in DIRECT or (is_library(function.__module__ or "") and not is_authors):
            shows, makes_controls = _library_effects(
                function.__code__, function.__module__, function in DIRECT and function
            )
            self.shows |= shows
            self.makes_controls |= makes_controls
        elif is_authors:
            self.has_code = True
            names = names_in(function.__code__)
            self.prints |= "print" in names.read
            self.looks_up_names |= bool(names.words)
            self.may_read |= _may_read(function.__code__)
            self._mentioned.update(names.attributes, ["getattr"] * ("getattr" in names.read))
            self.mutables.append(function)
            if assigned := names_in(function.__code__).assigned:
                yield (namespace := self.heap.namespace(function.__globals__))
                self.places += [Place(namespace, name) for name in assigned]
            yield from self._named(function)
            yield from (
                *(function.__defaults__ or ()),
                *(function.__kwdefaults__ or {}).values(),
                *vars(function).values(),
            )
        elif not function.__module__ or function.__module__.startswith(("numpy", "scipy", "altair", "explorable")):
            return
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self.places += [Place(cell)] if name in names_in(function.__code__).rebound else []
            yield cell

    def _other(self, item: Any) -> Iterable[Any]:
        if type(item) is LiveMethod:
            return [item.owner]
        if isinstance(item, slice):
            return item.start, item.stop, item.step
        if isinstance(item, MethodType | BuiltinMethodType):
            return getattr(item, "__func__", None), item.__self__
        if isinstance(item, partial):
            return item.func, *item.args, *item.keywords.values()
        if isinstance(item, np.vectorize | property | classmethod | staticmethod | _lru_cache_wrapper):
            self.caches += [item] if isinstance(item, _lru_cache_wrapper) else []
            return [getattr(item, name, None) for name in ("pyfunc", "__wrapped__", "fget", "fset", "__func__")]
        if isinstance(item, np.flatiter):
            return [item.base]
        if isinstance(item, MappingView):
            return gc.get_referents(item)
        if self.heap.is_transparent(item):
            self.shows |= isinstance(item, Display) and item.takes_output
            self.mutables.append(item)
            return type(item), *parts_of(item).values()
        if isinstance(item, Iterator):
            self.iterators.append(item)
            self.mutables.append(Foreign(item))
            return [part for part in gc.get_referents(item) if not isinstance(part, CodeType) and not _is_globals(part)]
        module = type(item).__module__
        is_stateless = module.partition(".")[0] in _STATELESS or module.startswith(_DISTRIBUTIONS)
        if is_frame(item):
            self.mutables.append(item)
        elif not (is_stateless or isinstance(item, Enum)):
            self.mutables.append(Foreign(item))
        return [type(item)]


@cache
def _may_read(code: CodeType) -> bool:
    names = names_in(code)
    return any(map(_READERS.fullmatch, [*names.read, *names.attributes]))


def _is_globals(item: Any) -> bool:
    return type(item) is dict and "__name__" in item


def _is_metadata(name: str) -> bool:
    return name.startswith(
        ("__dataclass", "__annotat", "_abc", "_field", "__orig", "__match", "__slotnames", "_member")
    )


def globals_read(function: FunctionType) -> dict[str, Any]:
    """Those that the function names, or assigns, or may look up in a string."""
    names, namespace = names_in(function.__code__), function.__globals__
    words = [word for text in sorted(names.words) for word in re.findall(r"\w+", text)]
    return {name: namespace[name] for name in (*names.read, *names.assigned, *words) if name in namespace}


def _with_attributes(code: CodeType, values: Iterable[Any], is_helper: Callable[[ModuleType], bool]) -> Iterator[Any]:
    """The values, with what the code may take from those that are our modules or the author's."""
    pending, modules = list(values)[::-1], set()
    while pending:
        yield (value := pending.pop())
        if isinstance(value, ModuleType) and value not in modules and not value.__name__.endswith("engine.python"):
            modules.add(value)
            if value.__name__.startswith("explorable") or is_helper(value):
                pending += [getattr(value, name, None) for name in sorted(names_in(code).attributes)]


@cache
def _library_effects(code: CodeType, module: str, direct: Any) -> tuple[bool, bool]:
    """Whether a library function can show something, and whether it can make a control."""
    if direct:
        return True, DIRECT[direct]
    found: set[Any] = set()
    pending = [(code, vars(sys.modules[module]))]
    while pending:
        code, namespace = pending.pop()
        named = [namespace[name] for name in names_in(code).read if name in namespace and name != HOOKS]
        for value in _with_attributes(code, named, lambda _: False):
            if (
                isinstance(value, FunctionType)
                and value not in found
                and (value in DIRECT or is_library(value.__module__))
            ):
                found.add(value)
                pending += [] if value in DIRECT else [(value.__code__, value.__globals__)]
    return any(item in DIRECT for item in found), any(DIRECT.get(item) for item in found)


Target = Any  # what a write changes: a Place, or an object as a whole


def key_of(target: Target) -> tuple[int, Any]:
    return (id(target.owner), (target.key,)) if type(target) is Place else (id(target), None)


@dataclass(frozen=True)
class Changes:
    """How the heap differed from a snapshot at one moment."""

    saved: list[Saved]
    promoted: dict[int, tuple[Any, Live]]
    targets: list[Target]


class Snapshot:
    """The state of all that some code can reach, so that it can be traced, undone and traced again."""

    def __init__(self, reach: Reach, leaving: Container[int] = ()) -> None:
        self.heap = heap = reach.heap
        shared = [heap.printed, *GLOBAL_GENERATORS, *map(heap.handle, GLOBAL_GENERATORS)]
        items = {id(item): item for item in (*reach.mutables, *reach.lives, *shared) if id(item) not in leaving}
        self.saved = list(map(Saved, items.values()))
        self.existing = reach.seen | items
        self.promoted = {key: pair for key, pair in heap.promoted.items() if key in self.existing}

    def changes(self) -> Changes:
        now = {key: pair for key, pair in self.heap.promoted.items() if key in self.existing}
        moved = {
            key: (now.get(key) or self.promoted[key])[0]
            for key in now | self.promoted
            if now.get(key) is not self.promoted.get(key)
        }
        originals = {id(handle): item for item, handle in now.values()}
        targets, saved = list(moved.values()), [Saved(self.heap.handle(item)) for item in moved.values()]
        saved += map(Saved, GLOBAL_GENERATORS)
        for before in self.saved:
            item = before.item
            if id(getattr(item, "item", None) if type(item) is Foreign else item) not in moved and before.changed():
                places = None if type(item) is Live else before.changed_places()
                # `x += y` on an array leaves the same array in its place, though now by its handle.
                handle = self.heap.handle
                places = places and [p for p in places if handle(p.get()) is not handle(before.part(p.key))]
                whole = item.item if type(item) is Foreign else originals.get(id(item), item)
                targets += [whole] if places is None else places
                saved.append(Saved(item))
        return Changes(saved, now, targets)

    def restore(self, changes: Changes | None = None) -> None:
        """Go back to the snapshot, and then forward to these changes."""
        promoted = self.heap.promoted
        for key in [key for key in promoted if key in self.existing]:
            del promoted[key]
        promoted |= changes.promoted if changes else self.promoted
        for saved in (*self.saved, *(changes.saved if changes else ())):
            saved.restore()


def without_parts_of_wholes(targets: Iterable[Target]) -> list[Target]:
    """Each target once. An object that changes as a whole stands for its places."""
    unique = {key_of(target): target for target in targets}
    return [target for (owner, key), target in unique.items() if key is None or (owner, None) not in unique]
