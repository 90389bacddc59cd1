"""Everything that a call can reach through its arguments, closures and globals."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from contextlib import suppress
from functools import cache, partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..run import DIRECT
from ..tables.ambient import GLOBAL_GENERATORS
from ..tables.frozen import Place
from ..values import SCALARS
from .code import is_library, names_in
from .live import Live, LiveMethod
from .rewrite import HOOKS

if TYPE_CHECKING:
    from .tracer import Tracer

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_ATOMS = frozenset([bool, int, float, str, type(None), np.float64, np.int64, np.bool_])
CONTAINERS = (list, dict, set, deque)
_STATELESS = ("altair", "numpy", "scipy.stats._continuous", "scipy.stats._discrete", "scipy.stats._distn", "builtins")


class Reach:
    def __init__(self, tracer: "Tracer", *roots: Any) -> None:
        self.tracer = tracer
        self.lives: list[Live] = []
        self.mutables: list[Any] = []
        self.places: list[Place] = []
        self.classes: list[type] = []  # the author's
        self.has_code = False  # anything that could run the author's code
        self.shows = False
        self.makes_controls = False
        seen: dict[int, Any] = {}
        pending = list(reversed(roots))
        while pending:
            item = pending.pop()
            if type(item) not in _ATOMS and id(item) not in seen:
                seen[id(item)] = item
                pending.extend(reversed(list(self._visit(tracer.see(item)))))

    def fits_template(self, values: Iterable[Any]) -> bool:
        """Whether the values hold none of the author's code, and live ones only in lists, tuples and slices."""
        tracer = self.tracer
        exposed, pending = set(), list(values)
        while pending:
            value = tracer.see(pending.pop())
            if type(value) is Live:
                exposed.add(id(value))
            elif type(value) is slice:
                pending += value.start, value.stop, value.step
            elif tracer.holds_live(value):
                pending += value
        return not self.has_code and all(
            id(live) in exposed
            and not tracer.code.owns(kind := type(tracer.example(live)))
            and not issubclass(kind, Iterator)
            for live in self.lives
        )

    def _visit(self, item: Any) -> Iterable[Any]:
        if type(item) is Live:
            self.lives.append(item)
        elif type(item) is LiveMethod:
            return [item.owner]
        elif isinstance(item, (tuple, frozenset, *CONTAINERS)):
            if isinstance(item, CONTAINERS):
                self.mutables.append(item)
            contents = item.values() if isinstance(item, dict) else item
            return [type(item), *(() if _ATOMS.issuperset(map(type, contents)) else contents)]
        elif isinstance(item, slice):
            return item.start, item.stop, item.step
        elif isinstance(item, np.ndarray):
            self.mutables.append(item)
            return item.flat if item.dtype == object else ()
        elif isinstance(item, GENERATORS):
            if all(item is not shared for shared in GLOBAL_GENERATORS):
                self.mutables.append(item)
        elif isinstance(item, FunctionType):
            return self._function(item)
        elif isinstance(item, MethodType | BuiltinMethodType):
            return getattr(item, "__func__", None), item.__self__
        elif isinstance(item, partial):
            return item.func, *item.args, *item.keywords.values()
        elif isinstance(item, type):
            if self.tracer.code.owns(item):
                self.classes.append(item)
                self.has_code = True
                return [*item.__bases__, *(value for name, value in vars(item).items() if not _is_metadata(name))]
        elif not isinstance(item, (ModuleType, *SCALARS)):
            return self._instance(item)
        return ()

    def _function(self, function: FunctionType) -> Iterator[Any]:
        if function in DIRECT or is_library(function.__module__ or ""):
            shows, makes_controls = _library_effects(function)
            self.shows |= shows
            self.makes_controls |= makes_controls
        elif function.__code__.co_filename in self.tracer.code.files:
            self.has_code = True
            self.places += [Place(function, name) for name in names_in(function.__code__).assigned]
            yield from globals_read(function.__code__, function.__globals__, self.tracer.code.is_local)
            yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not assigned yet
                yield cell.cell_contents

    def _instance(self, item: Any) -> Iterator[Any]:
        wrapped = ("pyfunc", "__wrapped__", "fget", "__func__", "func")
        if isinstance(item, np.vectorize | property | classmethod | staticmethod) or hasattr(item, "cache_info"):
            yield from (getattr(item, name, None) for name in wrapped)
        elif isinstance(item, MappingView):
            yield from item  # type: ignore[misc]
        elif isinstance(item, Iterator) or not type(item).__module__.startswith(_STATELESS):
            self.mutables.append(item)
            yield type(item)
            if self.tracer.is_transparent(item):
                yield from attributes(item).values()


def attributes(item: Any) -> dict[str, Any]:
    slots = [name for owner in type(item).__mro__ for name in vars(owner).get("__slots__", ())]
    return {**getattr(item, "__dict__", {}), **{name: getattr(item, name) for name in slots if hasattr(item, name)}}


def _is_metadata(name: str) -> bool:
    return name.startswith(("__dataclass", "__annotations", "_abc", "_field", "__orig", "__match"))


def globals_read(code: CodeType, namespace: dict[str, Any], is_local: Callable[[ModuleType], bool]) -> Iterator[Any]:
    """The global values that the code names, with those it may take from our modules or the author's."""
    names = names_in(code)
    pending = [namespace[name] for name in reversed(names.read) if name in namespace and name != HOOKS]
    modules = set()
    while pending:
        value = pending.pop()
        if not isinstance(value, ModuleType):
            yield value
        elif value not in modules and (value.__name__.startswith("explorable") or is_local(value)):
            modules.add(value)
            pending += [getattr(value, name, None) for name in sorted(names.attributes) if name.isidentifier()]


@cache
def _library_effects(function: FunctionType) -> tuple[bool, bool]:
    """Whether a library function can show something, and whether it can make a control."""
    found, pending = {function}, [function]
    while pending:
        if (current := pending.pop()) not in DIRECT:
            for value in globals_read(current.__code__, current.__globals__, lambda _: False):
                is_ours = isinstance(value, FunctionType) and (value in DIRECT or is_library(value.__module__))
                if is_ours and value not in found:
                    found.add(value)
                    pending.append(value)
    return any(item in DIRECT for item in found), any(DIRECT.get(item) for item in found)
