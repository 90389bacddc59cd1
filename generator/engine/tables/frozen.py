"""A call frozen as it stood, with holes for its live values.

Freezing is pickling. That one step copies all the call can reach through arguments, closures and globals, names it
for the cache, gives each entry of a table its own fresh generators and lists, and lets it travel to a worker.
"""

import io
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import _lru_cache_wrapper, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ...cache import digest
from ..distributions import frozen_parts, standard_name
from ..values import SCALARS, fresh
from .ambient import GLOBAL_GENERATORS, Ambient


@dataclass(frozen=True)
class Place:
    """A global or nonlocal name that a function assigns to."""

    function: FunctionType
    name: str

    def _cell(self) -> Any:
        cells = dict(zip(self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True))
        return cells.get(self.name)

    def get(self) -> Any:
        cell = self._cell()
        return cell.cell_contents if cell else self.function.__globals__.get(self.name)

    def set(self, value: Any) -> None:
        if cell := self._cell():
            cell.cell_contents = value
        else:
            self.function.__globals__[self.name] = value


@dataclass(frozen=True)
class Invocation:
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: dict[str, Any]
    state: Sequence[Any]  # objects and places that the call might change
    classes: Sequence[type]  # of live objects, whose methods must be frozen too
    ambient: Ambient | None = None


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


class Freezer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(
        self,
        hole: Callable[[object], int | None],
        plain_code: Callable[[CodeType], CodeType],
        is_local: Callable[[ModuleType], bool],
    ) -> None:
        self.buffer = io.BytesIO()
        super().__init__(self.buffer)
        self.hole, self.plain_code, self.is_local = hole, plain_code, is_local
        self.code: list[CodeType] = []
        self.class_tags: list[bytes] = []

    def freeze(self, invocation: Invocation, salt: Callable[[bytes], str]) -> Frozen:
        self.dump(invocation)
        blob = stable = self.buffer.getvalue()
        for tag in self.class_tags:
            stable = stable.replace(tag, b"")
        stable += "".join(map(_code_text, self.code)).encode(errors="surrogatepass")
        return Frozen(blob, tuple(self.code), digest(salt(stable), stable))

    def _is_the_authors(self, module: str) -> bool:
        return module == "__main__" or (module in sys.modules and self.is_local(sys.modules[module]))

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, SCALARS):
            return None
        if (index := self.hole(obj)) is not None:
            return 0, index
        if type(obj) is CodeType:
            self.code.append(self.plain_code(obj))
            return 1, len(self.code) - 1
        return next(((2, index) for index, shared in enumerate(GLOBAL_GENERATORS) if obj is shared), None)

    def reducer_override(self, obj: Any) -> Any:
        if name := standard_name(obj):
            return getattr, (sys.modules["scipy.stats"], name)
        if (parts := frozen_parts(obj)) and obj.random_state is GLOBAL_GENERATORS[0]:
            return _distribution, (standard_name(parts[0]), pickle.dumps(parts[1:]))
        if isinstance(obj, ModuleType) and self.is_local(obj):
            names = {name: value for name, value in vars(obj).items() if not name.startswith("__")}
            return ModuleType, (obj.__name__,), names
        if isinstance(obj, _lru_cache_wrapper) and self._is_the_authors(obj.__module__):
            return _memoised, (obj.__wrapped__,)
        reduced = super().reducer_override(obj)
        if isinstance(obj, type) and reduced is not NotImplemented:
            # cloudpickle tags a class with a random string.
            self.class_tags += [part.encode() for part in reduced[1][3:] if type(part) is str and len(part) == 32]
        return reduced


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
