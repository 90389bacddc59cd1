"""The stand-in for a value that follows the controls."""

import operator
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol

import numpy as np

from ..errors import Site
from ..ir.nodes import Node, Region, target_of
from ..python import BINARY, unbound


class Operators(Protocol):
    """The tracer, as a live value sees it from inside code that runs natively."""

    def overloaded(self, name: str, /, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True, eq=False)
class View:
    """An array that is `function(base, *args)`, and shares the memory of `base`."""

    base: Any
    base_node: Node
    function: Callable[..., Any]
    args: tuple[Any, ...]
    original: Any = None  # the numpy view that it stands for, if it was made before its base became live
    follows: Hashable = None  # for part of a list of records: the form, or form and field, whose changes reach it


class Sharing(Enum):
    SAME = "may be the same object as"
    ITEM = "is an item of"
    HOLDS = "has among its items"


@dataclass(frozen=True, eq=False)
class Alias:
    """Another object that a value may share memory with, in a way that the graph does not follow."""

    how: Sharing
    other: Any
    version: Any  # of the other, when they were last known to agree


@dataclass(frozen=True, eq=False)
class Cases:
    """One of two objects, such as functions or lists, as a control decides."""

    test: Node
    values: tuple[Any, Any]
    regions: tuple[Region, Region]


class Live:
    """A handle on a node. An update in place moves the handle, so every name for it sees the change."""

    __slots__ = (
        "_aliases",
        "_arms",
        "_cases",
        "_is_rerun",
        "_node",
        "_outdated",
        "_traced",
        "_tracer",
        "_version",
        "_view",
    )
    __pandas_priority__ = 5000

    def __init__(self, tracer: Operators, node: Node | None) -> None:
        self._tracer = tracer
        self._node = node  # read it through the recorder, which follows views and cases
        self._version = 0, 0  # how often it has been changed, and how often its items' contents have
        self._view: View | None = None
        self._aliases: tuple[Alias, ...] = ()
        self._cases: Cases | None = None
        self._arms: tuple[
            Region, ...
        ] = ()  # if it is among another's cases: the branches in which alone it has a value
        self._outdated: tuple[str, Site] | None = None  # why the node is no longer its value
        self._traced: Any = None  # for a solver's result: the object that the solver's routine returned
        self._is_rerun = False  # it comes from a rerun, so it may share memory with anything else that does

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return self._tracer.overloaded(
            "call", ufunc if method == "__call__" else getattr(ufunc, method), *inputs, **kwargs
        )

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self._tracer.overloaded("call", function, *args, **kwargs)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._tracer.overloaded("call", self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._tracer.overloaded("attribute", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Live.__slots__:
            object.__setattr__(self, name, value)
        else:
            self._tracer.overloaded("call", setattr, self, name, value)

    def __getitem__(self, index: Any) -> Any:
        return self._tracer.overloaded("item", self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._tracer.overloaded("set_item", self, index, value)

    def __iter__(self) -> Iterator[Any]:
        items: list[Any] = self._tracer.overloaded("elements", self)
        return iter(items)

    def __round__(self, *digits: Any) -> Any:
        return self._tracer.overloaded("call", round, self, *digits)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        return np.asarray(self._tracer.overloaded("plain", self, "an array"), *args, **kwargs)

    def __reduce__(self) -> Any:
        raise TypeError("a live value cannot be pickled")


@dataclass(frozen=True, eq=False)
class LiveMethod:
    owner: Live
    name: str

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.owner._tracer.overloaded("call", self, *args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """In a frozen call the owner is a plain value."""
        return getattr, (self.owner, self.name)


def is_live(value: object) -> bool:
    return type(value) is Live


def is_unbound(value: object) -> bool:
    """Whether it stands for a variable in the arm of a branch that gives it no value."""
    return type(value) is Live and value._node is not None and target_of(value._node) is unbound


def _define(name: str, method: Callable[..., Any]) -> None:
    setattr(Live, f"__{name}__", method)


def _plain(live: Any, use: str) -> Any:
    return live._tracer.overloaded("plain", live, use)


for _name, (_, _, _stem) in BINARY.items():
    _define(_stem, lambda self, other, name=_name: self._tracer.overloaded("binary", name, self, other))
    _define(f"r{_stem}", lambda self, other, name=_name: self._tracer.overloaded("binary", name, other, self))
    _define(f"i{_stem}", lambda self, other, name=_name: self._tracer.overloaded("augmented", name, self, other))
for _function in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
    _define(_function.__name__, lambda self, other, f=_function: self._tracer.overloaded("call", f, self, other))
for _unary in (operator.neg, operator.pos, operator.invert, operator.abs):
    _define(_unary.__name__, lambda self, f=_unary: self._tracer.overloaded("call", f, self))
for _convert in (float, int, operator.index, complex):
    _define(_convert.__name__, lambda self, convert=_convert: convert(_plain(self, "a number")))
_define(
    "bool", lambda self: self._tracer.overloaded("plain", self._tracer.overloaded("call", bool, self), "a condition")
)
_define("len", lambda self: self._tracer.overloaded("plain", self._tracer.overloaded("call", len, self), "a length"))
_define("hash", lambda self: hash(_plain(self, "a dictionary key")))
_define("str", lambda self: str(_plain(self, "text")))
_define("repr", lambda self: repr(_plain(self, "text")))
_define("format", lambda self, spec: format(_plain(self, "text"), spec))
