"""The vocabulary of recipes: symbolic arrays whose every use turns into the browser's operations."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..dials import State
from ..failures import Failure, Site
from ..graph import Graph
from ..nodes import Node
from ..operations import Primitive, operand
from ..values import Array, kind_of, portable

Recipe = Callable[..., Any]
_R = TypeVar("_R", bound=Recipe)


class Unsupported(Exception):
    """The browser cannot repeat this use of a function, so it becomes a table."""


def require(condition: object) -> None:
    if not condition:
        raise Unsupported


@dataclass(frozen=True)
class Workbench:
    graph: Graph
    state: State  # one at which the call being rewritten has a value
    site: Site
    has_fixed_shape: Callable[[Node], bool]


class Term(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, bench: Workbench, node: Node, types: frozenset[type] = frozenset()) -> None:
        self.bench, self.node = bench, node
        self.types = types  # the Python types that it takes, where it stands for an author's value

    @property
    def example(self) -> Array:
        value = self.bench.graph.value(self.node, self.bench.state)
        return operand(self.bench.graph.example(self.node) if type(value) is Failure else value)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        require(method == "__call__")
        return _apply(ufunc, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _apply(function, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        return _BY_NAME["getitem"][0][1](self, key)

    def _refuse(self, *args: Any, **kwargs: Any) -> Any:
        raise Unsupported

    __bool__ = __index__ = __array__ = __iter__ = _refuse


def _apply(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    found = registered_recipe(function)
    if found is None:
        raise Unsupported
    return found(*args, **kwargs)


# By a function's own name: the module that it must come from, and its recipe. Modules are not imported for this.
_BY_NAME: dict[str, list[tuple[str, Recipe]]] = {}
_SHORT_NAMES = {"np": "numpy", "special": "scipy.special", "engine": __name__.rsplit(".", 2)[0]}


def recipe(*paths: str) -> Callable[[_R], _R]:
    """Declare a function to be the browser's way of computing those named, as in "np.sum"."""

    def register(function: _R) -> _R:
        for path in paths:
            *module, name = path.split(".")
            _BY_NAME.setdefault(name, []).append(
                (".".join([_SHORT_NAMES.get(module[0], module[0]), *module[1:]]), function)
            )
        return function

    return register


def registered_recipe(function: Any) -> Recipe | None:
    name = getattr(function, "__name__", None)
    candidates = _BY_NAME.get(name, ()) if type(name) is str else ()
    return next(
        (found for module, found in candidates if getattr(sys.modules.get(module), str(name), 0) is function), None
    )


def op(name: str, *inputs: Any, options: tuple[Any, ...] = ()) -> Any:
    """One of the browser's operations; computed at once if no input is live."""
    inputs = tuple(map(array, inputs))
    primitive = Primitive(name, options)
    bench = next((item.bench for item in inputs if isinstance(item, Term)), None)
    if bench is None:
        return primitive.run(*inputs)
    nodes = [item.node if isinstance(item, Term) else bench.graph.constant(item) for item in inputs]
    return Term(bench, bench.graph.call(primitive, (name, repr(options)), nodes, bench.site, guarded=True))


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Term) or (type(value) in (list, tuple) and any(map(is_symbolic, value)))


def array(value: Any) -> Any:
    """A term or an array, from either or from nested lists of them."""
    if isinstance(value, Term):
        return value
    if is_symbolic(value):
        return op("concatenate", *(op("expand", item, options=(0,)) for item in value), options=(0,))
    plain = portable(np.asarray(value) if type(value) in (list, tuple) else value)
    if plain is None or (kind_of(plain) == "f" and plain.itemsize != 8):
        raise Unsupported
    return operand(plain)


def example(value: Any) -> Array:
    value = array(value)
    return value.example if isinstance(value, Term) else np.asarray(value)


def ndim(value: Any) -> int:
    return example(value).ndim


def kind(value: Any) -> str:
    return kind_of(example(value))


def length(value: Any, axis: int = 0) -> Any:
    value = array(value)
    if isinstance(value, Term) and not value.bench.has_fixed_shape(value.node):
        return op("length", value, options=(axis_of(value, axis),))
    return example(value).shape[axis]


def shape(value: Any) -> tuple[Any, ...]:
    return tuple(length(value, axis) for axis in range(ndim(value)))


def axis_of(value: Any, axis: Any, added: int = 0) -> int:
    require(isinstance(axis, int | np.integer))
    return int(axis) % (ndim(value) + added)


def cast(value: Any, to: str) -> Any:
    require(kind(value) != "s")
    return op("cast", value, options=(to,))


def number(value: Any) -> Any:
    """Booleans as integers; all else as it is."""
    may_be_bool = kind(value) == "b" or not {bool, np.bool_}.isdisjoint(getattr(value, "types", ()))
    return op("number", value) if may_be_bool else array(value)


def flat(value: Any) -> Any:
    return array(value) if ndim(value) == 1 else op("reshape", value, -1)


def has_type(value: Any, test: Callable[[type], bool]) -> bool:
    """Whether every type that an author's value takes passes the test."""
    types = value.types if isinstance(value, Term) else {type(value)}
    return bool(types) and all(map(test, types))
