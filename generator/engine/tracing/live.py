"""The stand-in for a value that follows the controls."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...errors import UsageError
from ..arithmetic import BINARY
from ..failures import Site, Untraceable
from ..nodes import Node
from ..run import current_run

if TYPE_CHECKING:
    from .tracer import Tracer


def _hooks() -> Any:
    """The hooks build on this module, so they are looked up late."""
    run: Any = current_run()
    if not hasattr(run, "graph") or run.graph.evaluating:
        raise UsageError(
            "a precomputed call uses a live value that was not among its arguments", "pass the value as an argument"
        )
    return import_module(".hooks", __package__)


class Live:
    """A handle on a node. An in-place update moves the handle, so every name for it sees the change."""

    __slots__ = ("__weakref__", "_cases", "_node", "_outdated", "_sharing")
    __pandas_priority__ = 5000

    def __init__(self, node: Node) -> None:
        self._node = node
        self._outdated: Site = ()  # where memory that it shares was changed through another handle
        self._sharing: list[Any] | None = None  # what shares memory with it: objects, and weak references to handles
        self._cases: tuple[Live, Any, Any] | None = None  # for a conditional: the test and both results

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return _hooks().call(ufunc if method == "__call__" else getattr(ufunc, method), *inputs, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _hooks().call(function, *args, **kwargs)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _hooks().call(self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _hooks().attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Live.__slots__:
            object.__setattr__(self, name, value)
        else:
            _hooks().call(setattr, self, name, value)

    def __getitem__(self, index: Any) -> Any:
        return _hooks().item(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        _hooks().Target(self)[index] = value

    def __iter__(self) -> Iterator[Any]:
        items: list[Any] = _hooks().elements(self)
        return iter(items)

    def __bool__(self) -> bool:
        return bool(_hooks().decide(self))

    def __round__(self, *digits: Any) -> Any:
        return _hooks().call(round, self, *digits)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        return import_module("numpy").asarray(_hooks().plain(self, "an array"), *args, **kwargs)

    def __reduce__(self) -> Any:
        raise TypeError("a live value cannot be pickled")

    def __repr__(self) -> str:
        return repr(_hooks().plain(self, "text")) if hasattr(current_run(), "graph") else "<live value>"


@dataclass(frozen=True, eq=False)
class LiveMethod:
    owner: Live
    name: str

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _hooks().call(self, *args, **kwargs)


def node_of(tracer: "Tracer", live: Live) -> Node:
    if live._outdated:
        raise tracer.stop(
            Untraceable(
                "this in-place change also changes another value, which shares its memory and is used later",
                "change a `.copy()` instead, or assign through the array itself, as in `a[i, j] = value`",
                site=live._outdated,
            )
        )
    return live._node


def _define(name: str, method: Callable[..., Any]) -> None:
    setattr(Live, f"__{name}__", method)


for _name, (_, _, _stem) in BINARY.items():
    _define(_stem, lambda self, other, name=_name: _hooks().binary(name, self, other))
    _define(f"r{_stem}", lambda self, other, name=_name: _hooks().binary(name, other, self))
    _define(f"i{_stem}", lambda self, other, name=_name: _hooks().augment(name, self, other))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "invert", "abs"):
    _define(_name, lambda *operands, name=_name: _hooks().call(getattr(operator, name), *operands))
for _convert, _name in ((float, "float"), (int, "int"), (operator.index, "index"), (complex, "complex")):
    _define(_name, lambda self, convert=_convert: convert(_hooks().plain(self, "a number")))
_define("len", lambda self: _hooks().plain(_hooks().call(len, self), "a length"))
_define("hash", lambda self: hash(_hooks().plain(self, "a dictionary key")))
_define("str", lambda self: str(_hooks().plain(self, "text")))
_define("format", lambda self, spec: format(_hooks().plain(self, "text"), spec))
