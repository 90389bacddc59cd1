"""All that the engine knows of a function of Python's, numpy's or scipy's: one entry for each, under the function."""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, Literal, TypeVar

import numpy as np

from ..distributions import standard_name
from ..errors import Site
from ..ir.nodes import Function
from .batching import batched

Recipe = Callable[..., Any]
_R = TypeVar("_R", bound=Recipe)


@dataclass(frozen=True)
class Operation:
    """With a recipe, the function is known to be quick and to change nothing. Its type, its exactness and whether it
    can fail then follow from the primitives that the recipe uses."""

    recipe: Recipe | None = None  # the same value in the page's primitives, computed on `Term`s
    routine: Recipe | None = None  # the same effect in plain Python, traced like an author's code; it may have loops
    tolerance: float = 0  # how far a routine may be from the function, if both only approximate the answer
    floor: float = 0  # the same for an answer near zero, if the function stops at an absolute error
    convention: Recipe | None = None  # the function with its arbitrary signs and order made standard
    returns: Literal["numpy", "python", "operands"] = "numpy"  # whose scalars; "operands" is Python's if they all are
    view: Literal["never", "always", "if it can"] = "never"  # whether the result shares its first argument's memory
    updates: bool = False  # the call changes its first argument, and the recipe gives that as it is left
    page_only: bool = False  # it has no meaning in Python, and serves only routines
    sees_none: bool = False  # whether None is a proper argument
    size: Callable[..., float] | None = None  # the result's number of elements, from the same arguments
    batch: Callable[..., Any] | None = None  # does to each element of arrays what the function does to scalars
    record_rules: tuple[Recipe, ...] = ()  # recipes that are tried first, and give None unless given records


_OPERATIONS: dict[Hashable, Operation] = {}
_KNOWN: list[Hashable] = []  # keeps the functions alive, since their entries are under their ids
_DEFERRED: list[tuple[str, Callable[[Any], None]]] = []
_FAMILIES: list[Callable[[Any], Operation | None]] = []


@dataclass(frozen=True)
class Method:
    """Names a method of arrays, scalars, strings and lists. With `changes`: the owner as the method leaves it."""

    name: str
    changes: bool = False


def define(*functions: Hashable, **traits: Any) -> None:
    for function in functions:
        _KNOWN.append(function)
        _OPERATIONS[_key(function)] = replace(_OPERATIONS.get(_key(function), Operation()), **traits)


def recipe(*functions: Hashable, **traits: Any) -> Callable[[_R], _R]:
    """Declare how the page computes these functions. A parameter with an annotation must be given a fixed value."""

    def register(body: _R) -> _R:
        define(*functions, recipe=body, **traits)
        return body

    return register


def on_records(*functions: Hashable) -> Callable[[_R], _R]:
    def register(rule: _R) -> _R:
        for function in functions:
            define(function, record_rules=(*_OPERATIONS.get(_key(function), Operation()).record_rules, rule))
        return rule

    return register


def routine(*functions: Hashable, **traits: Any) -> Callable[[_R], _R]:
    def register(body: _R) -> _R:
        define(*functions, routine=body, **traits)
        return body

    return register


def once_imported(module: str) -> Callable[[Callable[[Any], None]], None]:
    """Put off registering a library's functions until a chapter imports it: scipy.stats alone takes a second."""
    return lambda register: _DEFERRED.append((module, register))


def family(find: Callable[[Any], Operation | None]) -> None:
    """Register the entries of bound methods, such as `stats.norm.pdf` and `np.add.reduce`."""
    _FAMILIES.append(find)


def operation_of(function: Any) -> Operation | None:
    for pending in [pending for pending in _DEFERRED if pending[0] in sys.modules]:
        _DEFERRED.remove(pending)
        pending[1](sys.modules[pending[0]])
    owner = getattr(function, "__self__", None) if callable(function) else None
    if owner is not None and not isinstance(owner, ModuleType):
        is_shared = isinstance(owner, np.ufunc) or standard_name(owner)
        return next(filter(None, (find(function) for find in _FAMILIES)), None) if is_shared else None
    return _OPERATIONS.get(_key(function))


def _key(function: Any) -> Hashable:
    """An author's callable may not be hashable, and a live one must not be compared."""
    return function if type(function) is Method else id(function)


# None is a hole; otherwise the type of a list, tuple or slice, and the layouts of its parts.
Layout = tuple[type, tuple["Layout", ...]] | None


class PureCall(Function):
    """A call to a function that changes nothing, with holes where the node's inputs go."""

    target: Callable[..., Any]

    def __init__(self, target: Callable[..., Any], layouts: Sequence[Layout], keywords: Sequence[str] = ()) -> None:
        self.target, self.layouts = target, tuple(layouts)
        self.keywords = tuple(keywords)  # the names of the last arguments
        self.name = getattr(target, "__name__", type(target).__name__)
        self.key = target, self.layouts, self.keywords
        self.run = self._fill_and_run if keywords or any(layouts) else target

    def arguments(self, values: Sequence[Any]) -> tuple[list[Any], Mapping[str, Any]]:
        holes = iter(values)
        filled = [_fill(layout, holes) for layout in self.layouts]
        positional = len(filled) - len(self.keywords)
        return filled[:positional], dict(zip(self.keywords, filled[positional:], strict=True))

    def size_estimate(self, arguments: Sequence[Any]) -> float:
        operation = operation_of(self.target)
        if operation is None or operation.size is None:
            return 0
        args, kwargs = self.arguments(arguments)
        return operation.size(*args, **kwargs)

    def map(self, columns: Sequence[Sequence[Any]], site: Site, may_have_failed: bool) -> list[Any]:
        operation = None if may_have_failed or any(self.layouts) or len(columns[0]) < 16 else operation_of(self.target)
        if operation and (batch := operation.batch):

            def run_all(*arrays: Any) -> Any:
                args, kwargs = self.arguments(arrays)
                return batch(*args, **kwargs)

            # Only scipy.stats has so much overhead that stacking whole arrays pays.
            if results := batched(self.run, run_all, columns, scalars_only=not hasattr(self.target, "__self__")):
                return results
        return super().map(columns, site, may_have_failed)

    def _fill_and_run(self, *values: Any) -> Any:
        args, kwargs = self.arguments(values)
        return self.target(*args, **kwargs)


def _fill(layout: Layout, holes: Iterator[Any]) -> Any:
    if layout is None:
        return next(holes)
    container, layouts = layout
    parts = [_fill(part, holes) for part in layouts]
    return slice(*parts) if container is slice else container(parts)
