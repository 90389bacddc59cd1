"""A call frozen as it stood, with holes for its live values.

Freezing is pickling. That one step copies all the call can reach through arguments, closures and globals, names it
for the cache, gives each entry of a table its own fresh generators and lists, and lets it travel to a worker.
"""

import builtins
import io
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import _lru_cache_wrapper, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, Protocol

from ...cache import digest
from ..distributions import frozen_parts, standard_name
from ..values import GLOBAL_GENERATORS, SCALARS, Pickler, fresh
from .effects import Namespace, parts_of


@dataclass(frozen=True)
class Invocation:
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    watched: Sequence[Any] = ()  # objects that the call might change
    kept: Sequence[Any] = ()  # objects and places that it does change, which are further results
    shared: Mapping[int, Any] = field(default_factory=dict)  # a generator to stand for each global one that it uses
    settings: tuple[Any, Any] | None = None  # decimal's and numpy's printing, if they are not the usual ones
    classes: Sequence[type] = ()  # of live objects, whose methods must be frozen too


@dataclass(frozen=True)
class Frozen:
    blob: bytes
    code: tuple[CodeType, ...]  # kept out of the blob, so that the digest does not follow line numbers
    digest: str

    def thaw(self, values: Sequence[Any]) -> Invocation:
        invocation: Invocation = _Thawer(self.blob, ([*map(fresh, values)], self.code, GLOBAL_GENERATORS)).load()
        return invocation


class _Thawer(pickle.Unpickler):
    def __init__(self, blob: bytes, shelves: Sequence[Sequence[Any]]) -> None:
        super().__init__(io.BytesIO(blob))
        self.shelves = shelves

    def persistent_load(self, pid: Any) -> Any:
        return self.shelves[pid[0]][pid[1]]


class Surroundings(Protocol):
    """What only the tracer knows of the objects being frozen."""

    def hole(self, item: Any) -> int | None:
        """The item's index among the live values, if it is one."""

    def global_generator(self, item: Any) -> int | None: ...

    def rebuilt(self, item: Any) -> tuple[Callable[..., Any], tuple[Any, ...]] | None:
        """How to make the item from others, if it must share their memory."""

    def globals_read(self, function: FunctionType) -> dict[str, Any]: ...

    def is_helper(self, module: ModuleType) -> bool: ...


class Freezer(Pickler):
    def __init__(self, surroundings: Surroundings) -> None:
        self.buffer = io.BytesIO()
        super().__init__(self.buffer)
        self.surroundings = surroundings
        self.code: list[CodeType] = []
        self.class_tags: list[bytes] = []
        self._namespaces: dict[int, Namespace] = {}

    def freeze(self, invocation: Invocation, salt: Callable[[bytes], str]) -> Frozen:
        self.dump(invocation)
        blob = stable = self.buffer.getvalue()
        for tag in self.class_tags:
            stable = stable.replace(tag, b"")
        stable += "".join(map(_code_text, self.code)).encode(errors="surrogatepass")
        return Frozen(blob, tuple(self.code), digest(salt(stable), stable))

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, SCALARS):
            return None
        if type(obj) is CodeType:
            self.code.append(obj)
            return 1, len(self.code) - 1
        if (index := self.surroundings.global_generator(obj)) is not None:
            return 2, index
        return None if (index := self.surroundings.hole(obj)) is None else (0, index)

    def reducer_override(self, obj: Any) -> Any:
        if rebuilt := self.surroundings.rebuilt(obj):
            return rebuilt
        if name := standard_name(obj):
            return getattr, (sys.modules["scipy.stats"], name)
        if (parts := frozen_parts(obj)) and obj.random_state is GLOBAL_GENERATORS[0]:
            return _distribution, (standard_name(parts[0]), pickle.dumps(parts[1:]))
        if type(obj) is CellType:
            return _cell, (), (parts_of(obj),), None, None, _fill_cell
        if type(obj) is Namespace:
            own = self._namespace(vars(obj))
            return (_module, (vars(obj).get("__name__", ""),)) if obj is own else (_same, (own,))
        if isinstance(obj, ModuleType) and self.surroundings.is_helper(obj):
            names = {name: value for name, value in vars(obj).items() if not name.startswith("__")}
            return _same, (self._namespace(vars(obj)),), names
        if isinstance(obj, _lru_cache_wrapper) and self._is_the_authors(obj.__module__):
            return _memoised, (obj.__wrapped__,)
        reduced = super().reducer_override(obj)
        if type(obj) is FunctionType and reduced is not NotImplemented:
            return self._function(obj)
        if isinstance(obj, type) and reduced is not NotImplemented:
            # cloudpickle tags a class with a random string.
            self.class_tags += [part.encode() for part in reduced[1][3:] if type(part) is str and len(part) == 32]
        return reduced

    def _is_the_authors(self, module: str) -> bool:
        return module == "__main__" or (module in sys.modules and self.surroundings.is_helper(sys.modules[module]))

    def _namespace(self, names: dict[str, Any]) -> Namespace:
        return self._namespaces.setdefault(id(names), Namespace(names))

    def _function(self, function: FunctionType) -> Any:
        """Unlike cloudpickle's, this keeps cells and globals shared with the places that a call's results come from."""
        arguments = function.__code__, self._namespace(function.__globals__), function.__closure__
        fields = ("__name__", "__qualname__", "__module__", "__defaults__", "__kwdefaults__", "__dict__")
        state = self.surroundings.globals_read(function), {name: getattr(function, name) for name in fields}
        return _function, arguments, state, None, None, _fill_function


def _same(value: Any) -> Any:
    return value


def _cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, state: tuple[dict[None, Any]]) -> None:
    for value in state[0].values():
        cell.cell_contents = value


def _module(name: str) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__builtins__"] = builtins
    return module


def _function(code: CodeType, module: ModuleType, closure: Any) -> FunctionType:
    return FunctionType(code, vars(module), closure=closure)


def _fill_function(function: FunctionType, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    function.__globals__.update(state[0])
    for name, value in state[1].items():
        setattr(function, name, value)


@lru_cache(maxsize=256)
def _distribution(name: str, arguments: bytes) -> Any:
    from scipy import stats

    args, kwargs = pickle.loads(arguments)
    return getattr(stats, name)(*args, **kwargs)


def _memoised(function: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(maxsize=None)(function)


def _code_text(code: CodeType) -> str:
    def constant(item: Any) -> Any:
        if isinstance(item, CodeType):
            return _code_text(item)
        return sorted(map(repr, item)) if isinstance(item, frozenset) else item

    shape = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return repr((code.co_code, code.co_exceptiontable, [*map(constant, code.co_consts)], names, shape))
