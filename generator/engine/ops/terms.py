"""The vocabulary of recipes: symbolic arrays, whose every use adds the page's primitives to the graph."""

import inspect
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from ..errors import Site, Unsupported, require
from ..ir.graph import Graph
from ..ir.nodes import Node, Region
from ..ir.types import NONE, Builtin, Type, sequence_of
from ..values import SCALARS, SEQUENCES, kind_of, portable, stored
from .primitives import Operand, Primitive
from .registry import Recipe, operation_of

LARGE = 1000  # numbers


class Ambiguous(Unsupported):
    """A recipe asked for the kind of a value that has several. Lowering then tries it once for each."""


@dataclass
class Builder:
    """Where the primitives of one call go."""

    graph: Graph
    site: Site
    assumptions: list["Term"] = field(default_factory=list)
    is_for_formula: bool = False  # so a large result is left to the page even if no input is live

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            _ACTIVE.reset(token)

    @contextmanager
    def assuming(self) -> Iterator[list["Term"]]:
        """Collect apart the assumptions of an arm or of a loop's body, which need hold only where that runs."""
        outer, self.assumptions = self.assumptions, []
        try:
            yield self.assumptions
        finally:
            self.assumptions = outer


_ACTIVE: ContextVar[Builder] = ContextVar("builder")
current_builder = _ACTIVE.get

# How a primitive is applied to complex numbers. complex_numbers.py adds it, being itself written with `op`.
COMPLEX_FORMS: list[Callable[..., Any]] = []


class Term(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, builder: Builder, node: Node, type: Type, is_declared: bool = False) -> None:
        self.builder, self.node, self.type = builder, node, type
        self.is_declared = is_declared  # a recipe has said which Python classes it stands for

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        require(method == "__call__")
        return apply(ufunc, *inputs, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return apply(function, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return apply(operator.getitem, as_array(self), key)

    def _refuse(self, *args: Any, **kwargs: Any) -> Any:
        raise Unsupported("the page needs a fixed value for one of its arguments")

    __bool__ = __index__ = __array__ = __iter__ = __len__ = __hash__ = __float__ = _refuse


def apply(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Use another function's recipe."""
    operation = operation_of(function)
    if operation is None or operation.recipe is None:
        raise Unsupported(f"the page does not have `{getattr(function, 'name', None) or function.__name__}`")
    return call_recipe(operation.recipe, args, kwargs)


def call_recipe(recipe: Recipe, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    check_arguments(recipe, args, kwargs)
    return recipe(*args, **kwargs)


def check_arguments(recipe: Recipe, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    signature = _signature(recipe)
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise Unsupported(f"the page cannot do it with these arguments ({error})") from None
    for name, value in given.items():
        wanted = signature.parameters[name].annotation
        if wanted in (bool, int, str):
            require(isinstance(value, wanted), f"the page needs a fixed value for `{name}`")


_signature = cache(inspect.signature)


def op(name: str, *inputs: Any, options: tuple[Any, ...] = ()) -> Any:
    """One of the page's primitives; computed at once if no input is live."""
    inputs = tuple(map(array, inputs))
    if any(map(is_complex, inputs)) or (name, options) == ("cast", ("c",)):
        return COMPLEX_FORMS[0](name, options, *inputs)
    primitive = Primitive(name, options)
    builder = next((item.builder for item in inputs if isinstance(item, Term)), None)
    kind = primitive.type_given(map(_operand, inputs))
    if builder is None:
        try:
            result = primitive.run(*inputs)
        except (ValueError, IndexError) as error:  # as the real call does, where it is reached
            raise Unsupported(f"it fails ({error})") from None
        builder = _ACTIVE.get(None)
        if not (builder and builder.is_for_formula and np.size(result) >= LARGE):
            return result
        kind = Type.of(result)
    node = builder.graph.call(primitive, [node_of(builder, item) for item in inputs], builder.site)
    # In a loop only an array that is passed on whole remembers its kind.
    forgets = node.region is not None and name not in ("append", "put", "check", "narrow")
    is_blurred = forgets or any(item.type.blurred for item in inputs if isinstance(item, Term))
    node.type, node.page_only = replace(kind, blurred=is_blurred and len(kind.kinds - {NONE}) > 1), True
    return Term(builder, node, node.type)


def _operand(value: Any) -> Operand:
    if isinstance(value, Term):
        return Operand(value.type.kinds, value.type.shape, value.type.optional_axes)
    return Operand(frozenset(kind_of(value)), value.shape, value=value)


def node_of(builder: Builder, value: Any) -> Node:
    if isinstance(value, Term):
        return value.node
    node = builder.graph.constant(None if value is None else array(value))
    node.type = node.type or Type.of(node.value)
    return node


def unfolded(value: Any) -> Term:
    """A term even for a fixed value, so that the page computes what follows from it, rather than storing that."""
    builder = current_builder()
    return value if isinstance(value, Term) else Term(builder, node_of(builder, value), type_of(array(value)))


def cond(test: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """A conditional expression, whose other arm is not computed."""
    if not isinstance(test, Term):
        return if_true() if test else if_false()
    builder, arms = test.builder, []
    for outcome, compute in ((True, if_true), (False, if_false)):
        with builder.assuming(), builder.graph.within(Region(builder.graph.region, test.node, outcome)):
            arms.append(checked(builder, compute()))
    return select(test, *arms)


def select(test: Term, if_true: Any, if_false: Any) -> Any:
    if type(if_true) is tuple and type(if_false) is tuple and len(if_true) == len(if_false):
        return tuple(select(test, *pair) for pair in zip(if_true, if_false, strict=True))
    builder, kind = test.builder, type_of(if_true).join(type_of(if_false))
    require(kind.is_portable, "its two arms are too different")
    arms = [node_of(builder, conformed(arm, kind)) for arm in (if_true, if_false)]
    node = builder.graph.cond(test.node, arms[0], arms[1], builder.site)
    if node.region:
        kind = in_a_loop(kind)
    node.type = node.type or kind
    return Term(builder, node, kind, all(getattr(arm, "is_declared", False) for arm in (if_true, if_false)))


def in_a_loop(kind: Type) -> Type:
    """The type as a loop holds it: a scalar is a bare number, which does not say whether it is whole."""
    if kind.form:
        return Type.of_record(kind.form, map(in_a_loop, kind.fields))
    kinds = kind.kinds - {NONE}
    require(kind.is_portable, f"the page cannot hold a {kind}")
    require(not kind.optional_axes, "its number of dimensions changes in the loop")
    require("s" not in kinds or len(kinds) == 1, "it is sometimes text and sometimes a number")
    return replace(kind, blurred=True) if len(kinds) > 1 and not kind.shape else kind


def conformed(value: Any, kind: Type) -> Any:
    """The value as the page stores one of the given type, which includes its own."""
    if value is None or "c" not in kind.kinds or is_complex(value) or not type_of(value).kinds - {NONE}:
        return value if value is None else array(value)
    return cast(value, "c")


def assume(holds: Any) -> None:
    """The recipe is right only where this holds. The build searches for a position where it does not, and then
    precomputes the call; and the page shows no value there, rather than a wrong one."""
    if isinstance(holds, Term):
        holds.builder.assumptions.append(holds if not holds.type.shape else apply(np.all, holds))
    else:
        require(np.all(holds))


def checked(builder: Builder, result: Any) -> Any:
    """The result, made to fail wherever an assumption does."""
    if not builder.assumptions or result is None:
        return result
    if type(result) is tuple:
        return tuple(checked(builder, member) for member in result)
    term = array(result)
    term = term if isinstance(term, Term) else Term(builder, node_of(builder, term), type_of(result))
    node = op("check", term, reduce(operator.and_, builder.assumptions)).node
    return Term(builder, node, term.type, term.is_declared)


def declared(value: Any, kind: Type) -> Any:
    """The value, standing for a Python value of the given type."""
    return Term(value.builder, value.node, kind, is_declared=True) if isinstance(value, Term) else value


def as_array(value: Any) -> Any:
    """A list or a Python number as the array that stands for it."""
    value = array(value)
    if not isinstance(value, Term) or value.type.classes == {np.ndarray}:
        return value
    return Term(value.builder, value.node, replace(value.type, classes=frozenset([np.ndarray]), item=None))


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Term) or (type(value) in (list, tuple) and any(map(is_symbolic, value)))


def array(value: Any) -> Any:
    """A term or an array, from either or from nested lists of them."""
    if isinstance(value, Term):
        return value
    if is_symbolic(value):
        require(len({has_kind(item, "s") for item in value}) == 1, "it mixes text and numbers")
        return op("stack", *value)
    plain = portable(value)
    if plain is None and isinstance(value, SEQUENCES) and all(isinstance(item, int | float) for item in value):
        plain = portable(np.array(value))
    if plain is None or (kind_of(plain) in "fc" and plain.real.itemsize != 8):
        raise Unsupported(f"the page cannot compute with this {getattr(value, 'dtype', type(value).__name__)}")
    return plain if kind_of(plain) == "c" else stored(plain)


def type_of(value: Any) -> Type:
    if isinstance(value, Term):
        return value.type
    return sequence_of(type(value), map(type_of, value), len(value)) if is_symbolic(value) else Type.of(value)


def is_a(value: Any, *classes: type) -> bool:
    """Whether the Python value is always of one of these classes. `Builtin` and `np.ndarray` include scalars."""
    if isinstance(value, Term):
        return value.type.is_a(*classes)
    is_numpy = isinstance(value, np.generic)
    return issubclass(np.ndarray if is_numpy else Builtin if isinstance(value, SCALARS) else type(value), classes)


def may_be_a(value: Any, *classes: type) -> bool:
    is_term = isinstance(value, Term)
    return any(issubclass(owner, classes) for owner in value.type.classes) if is_term else is_a(value, *classes)


def kinds_of(value: Any) -> frozenset[str]:
    value = array(value)
    return value.type.kinds or frozenset("f") if isinstance(value, Term) else frozenset(kind_of(value))


def has_kind(value: Any, kinds: str) -> bool:
    found = kinds_of(value)
    if not (found <= set(kinds) or found.isdisjoint(kinds)):
        raise Ambiguous("it matters whether a value is a whole number, and in a loop the page does not keep track")
    return found <= set(kinds)


def is_complex(value: Any) -> bool:
    """Whether the page holds it as complex, as it does a value that is complex at any position."""
    return "c" in kinds_of(value)


def kind(value: Any) -> str:
    return "c" if is_complex(value) else next(one for one in "bifs" if has_kind(value, one))


def ndim(value: Any) -> int:
    value = array(value)
    if not isinstance(value, Term):
        return int(value.ndim)
    require(not value.type.optional_axes, "its number of dimensions varies")
    return len(value.type.shape)


def length(value: Any, axis: Any = 0) -> Any:
    value = array(value)
    axis = axis_of(value, axis)
    fixed = (value.type.shape if isinstance(value, Term) else value.shape)[axis]
    return op("length", value, options=(axis,)) if fixed is None else fixed


def shape(value: Any) -> tuple[Any, ...]:
    return tuple(length(value, axis) for axis in range(ndim(value)))


def axis_of(value: Any, axis: Any, added: int = 0) -> int:
    rank = ndim(value) + added
    require(isinstance(axis, int | np.integer) and -rank <= axis < rank, "the page needs a fixed axis")
    return int(axis) % rank


def cast(value: Any, to: str) -> Any:
    require(not has_kind(value, "s"))
    return as_array(value) if kinds_of(value) == {to} else op("cast", value, options=(to,))


def inexact(value: Any) -> Any:
    """Complex numbers as they are, and all others as floats."""
    return as_array(value) if is_complex(value) else cast(value, "f")


def whole(value: Any) -> Any:
    """An index or a count. Where it might be a float, Python raises."""
    require(kinds_of(value) & {"b", "i"})
    return cast(value, "i")


def number(value: Any) -> Any:
    """Booleans as integers; all else as it is."""
    return op("number", value) if "b" in kinds_of(value) else array(value)


def flat(value: Any) -> Any:
    value = as_array(value)
    is_flat = len(type_of(value).shape) == 1 and not type_of(value).optional_axes
    return value if is_flat else op("reshape", value, -1)
