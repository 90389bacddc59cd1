"""The operations that the page can do. templates/js/model/operations.js is the other half of this table.

Each takes its fixed options first and then arrays, and does what numpy does.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ..errors import require
from ..formatting import show_item, spec_text, uncolored
from ..ir.nodes import Function
from ..ir.types import NONE, Shape, Type, widest
from ..values import Array, kind_of, stored


@dataclass(frozen=True)
class Operand:
    """What a type rule knows of an input."""

    kinds: frozenset[str]
    shape: Shape
    optional_axes: int = 0
    value: Array | None = None  # if it is a constant

    @property
    def count(self) -> int | None:
        return None if self.value is None else int(self.value)


@dataclass(frozen=True)
class Definition:
    run: Callable[..., Any] | None  # on constants; None if only the page has it
    rule: Callable[..., Type]  # the result's type, from the options and an Operand for each input
    elementwise: bool = False
    exact: bool = True  # whether the page gives numpy's bits, for floats
    decides: bool = False  # whether the last bit of an input can change the result by much
    can_fail: bool = False  # for some values of inputs of the right types
    infix: str = ""  # how generated JavaScript spells it, if not as a call


_TAKE_ANYTHING = ("check", "has_failed", "is_kind", "narrow")
_DTYPES = {"b": np.bool_, "i": np.int64, "f": np.float64, "s": np.str_}


def _array(kinds: Iterable[str], shape: Iterable[int | None] = ()) -> Type:
    return Type(frozenset(kinds), tuple(shape))


def _common_kinds(*operands: Operand) -> set[str]:
    return {widest(kinds) for kinds in product(*{operand.kinds for operand in operands if operand.kinds})}


def _broadcast(*shapes: Shape) -> Shape:
    rank = max(map(len, shapes))
    lengths = [set(along) - {1} for along in zip(*((1,) * (rank - len(s)) + s for s in shapes), strict=True)]
    require(all(len(along - {None}) <= 1 for along in lengths), "these shapes do not fit together")
    return tuple(next(iter(along - {None}), None) if along else 1 for along in lengths)


def _elementwise_rule(run: Callable[..., Any], *arguments: Any) -> Type:
    """The kind of the result is what numpy gives for inputs of those kinds."""
    operands = [item for item in arguments if isinstance(item, Operand)]
    options = arguments[: len(arguments) - len(operands)]
    kinds = {_kind_given(run, options, kinds) for kinds in product(*(operand.kinds or "f" for operand in operands))}
    require("" not in kinds, "numpy cannot do this with values of these kinds")
    return _shaped_like(kinds, *operands)


@cache
def _kind_given(run: Callable[..., Any], options: tuple[Any, ...], kinds: tuple[str, ...]) -> str:
    try:
        with np.errstate(all="ignore"):
            return kind_of(np.asarray(run(*options, *(np.ones(1, _DTYPES[kind]) for kind in kinds))))
    except TypeError:
        return ""


def _shaped_like(kinds: Iterable[str], *operands: Operand) -> Type:
    shape = _broadcast(*(operand.shape for operand in operands))
    least_rank = max(len(operand.shape) - operand.optional_axes for operand in operands)
    return Type(frozenset(kinds), shape, optional_axes=len(shape) - least_rank)


def _elementwise(run: Callable[..., Any], **traits: Any) -> Definition:
    return Definition(run, partial(_elementwise_rule, run), elementwise=True, **traits)


def _ufuncs(*ufuncs: np.ufunc, **traits: Any) -> dict[str, Definition]:
    return {ufunc.__name__: _elementwise(ufunc, **traits) for ufunc in ufuncs}


def _special(name: str) -> Definition:
    def run(*arrays: Array) -> Any:
        return getattr(import_module("scipy.special"), name)(*(array.astype(float) for array in arrays))

    return Definition(run, partial(_shaped_like, "f"), elementwise=True, exact=False)


def _along(x: Operand, axis: int, *lengths: int | None) -> Shape:
    return (*x.shape[:axis], *lengths, *x.shape[axis + 1 :])


def _size(shape: Shape) -> int | None:
    return None if None in shape else prod(length or 0 for length in shape)


def _reshaped(x: Operand, *lengths: Operand) -> Type:
    shape = [length.count for length in lengths]
    size, others = _size(x.shape), _size(tuple(length for length in shape if length != -1))
    inferred = size // others if size is not None and others else None
    return _array(x.kinds, (inferred if length == -1 else length for length in shape))


def _same_shape(*shapes: Shape) -> Shape:
    require(len(set(map(len, shapes))) == 1, "these shapes do not fit together")
    lengths = [set(along) - {None} for along in zip(*shapes, strict=True)]
    require(all(len(along) <= 1 for along in lengths), "these shapes do not fit together")
    return tuple(next(iter(along), None) for along in lengths)


def _concatenated(axis: int, *parts: Operand) -> Type:
    shape = _same_shape(*(_along(part, axis, None) for part in parts))
    lengths = [part.shape[axis] for part in parts]
    total = None if None in lengths else sum(length or 0 for length in lengths)
    return _array(_common_kinds(*parts), (*shape[:axis], total, *shape[axis + 1 :]))


def _appended(items: Operand, item: Operand) -> Type:
    shape = _same_shape(items.shape[1:], item.shape) if items.kinds else item.shape
    kinds = _common_kinds(items, item)
    return _array(kinds, (None if items.shape[0] is None else items.shape[0] + 1, *shape))


def _format(style: str, spec: dict[str, Any], values: Array) -> Array:
    convert = show_item if style == "show" else format
    return np.array([convert(item, spec_text(spec)) for item in values.ravel().tolist()], str).reshape(values.shape)


def _put(target: Array, positions: Array, values: Array) -> Array:
    result = target.copy()
    result.reshape(-1)[positions] = values
    return result


def _append(items: Array, item: Array) -> Array:
    return np.concatenate([items, item[None]]) if len(items) else item[None]


def _unchanged(x: Operand, *_: Operand) -> Type:
    return Type(x.kinds, x.shape, optional_axes=x.optional_axes)


PRIMITIVES: dict[str, Definition] = {
    **_ufuncs(np.absolute, np.sqrt, np.isnan, np.isfinite, np.invert, np.maximum, np.minimum),
    **_ufuncs(np.bitwise_and, np.bitwise_or, np.bitwise_xor),
    **_ufuncs(np.sign, np.floor, np.ceil, np.trunc, np.rint, np.floor_divide, np.remainder, np.fmod, decides=True),
    **_ufuncs(np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.cbrt, np.hypot, np.power, exact=False),
    **_ufuncs(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.arctan2, exact=False),
    **_ufuncs(np.sinh, np.cosh, np.tanh, np.arcsinh, np.arccosh, np.arctanh, exact=False),
    **{name: _special(name) for name in ("gammaln", "gammainc", "gammaincc", "betainc", "betaincinv")},
    "negative": _elementwise(np.negative, infix="-{}"),
    "add": _elementwise(np.add, infix="{}+{}"),
    "subtract": _elementwise(np.subtract, infix="{}-{}"),
    "multiply": _elementwise(np.multiply, infix="{}*{}"),
    "divide": _elementwise(np.divide, infix="{}/{}"),
    "less": _elementwise(np.less, decides=True, infix="{}<{}"),
    "less_equal": _elementwise(np.less_equal, decides=True, infix="{}<={}"),
    "equal": _elementwise(np.equal, decides=True, infix="{}==={}"),
    "not_equal": _elementwise(np.not_equal, decides=True, infix="{}!=={}"),
    "where": _elementwise(np.where, infix="{}!==0?{}:{}"),
    "cast": _elementwise(lambda kind, x: x.astype(_DTYPES[kind]), decides=True),
    "number": _elementwise(lambda x: x.astype(np.int64) if kind_of(x) == "b" else x, infix="{}"),
    "approximate": _elementwise(lambda x: x, exact=False, infix="{}"),  # x, whose last bits may not be numpy's
    "round_decimal": Definition(
        lambda x, digits: round(x.item(), digits.item()),
        lambda x, digits: _array("f" if kind == "f" else "i" for kind in x.kinds),
        decides=True,
    ),
    "format": Definition(_format, lambda style, spec, x: _shaped_like("s", x)),
    "text": Definition(lambda name, x: getattr(str, name, uncolored)(x.item()), lambda name, x: _array("s")),
    "join": Definition(lambda separator, x: separator.join(x.ravel().tolist()), lambda separator, x: _array("s")),
    # x, which fails unless `holds`; whether x fails; whether it has this kind; and x, which must have one of these.
    "check": Definition(None, _unchanged, can_fail=True),
    "has_failed": Definition(None, lambda x: _array("b")),
    "is_kind": Definition(None, lambda kind, x: _array("b")),
    "narrow": Definition(
        None, lambda kinds, x: Type(frozenset(kinds), x.shape, optional_axes=x.optional_axes), can_fail=True
    ),
    "reduce": Definition(
        lambda name, axis, x: getattr(np, name).reduce(x, axis),
        lambda name, axis, x: _array(x.kinds or "f", _along(x, axis)),
    ),
    "accumulate": Definition(
        lambda name, axis, x: getattr(np, name).accumulate(x, axis), lambda name, axis, x: _unchanged(x)
    ),
    "argmax": Definition(
        lambda axis, x: np.argmax(x, axis), lambda axis, x: _array("i", _along(x, axis)), decides=True
    ),
    "argsort": Definition(
        lambda axis, x: np.argsort(x, axis, kind="stable"), lambda axis, x: _array("i", x.shape), decides=True
    ),
    "sort": Definition(lambda axis, x: np.sort(x, axis), lambda axis, x: _unchanged(x)),
    "length": Definition(lambda axis, x: x.shape[axis], lambda axis, x: _array("i")),
    "arange": Definition(np.arange, lambda count: _array("i", [None])),
    "slice": Definition(
        lambda size, *ends: np.arange(*slice(*map(int, ends)).indices(int(size))), lambda *ends: _array("i", [None])
    ),
    "nonzero": Definition(np.flatnonzero, lambda x: _array("i", [None])),
    "repeat": Definition(lambda counts: np.repeat(np.arange(len(counts)), counts), lambda counts: _array("i", [None])),
    "take": Definition(
        lambda axis, x, positions: np.take(x, positions, axis),
        lambda axis, x, positions: _array(x.kinds or "f", _along(x, axis, *positions.shape)),
        can_fail=True,
    ),
    "put": Definition(_put, _unchanged),  # at flat positions, with the values broadcast to them
    "append": Definition(_append, _appended, can_fail=True),
    "reshape": Definition(lambda x, *shape: x.reshape(tuple(map(int, shape))), _reshaped),
    "broadcast": Definition(
        lambda x, *shape: np.broadcast_to(x, tuple(map(int, shape))),
        lambda x, *shape: _array(x.kinds, (length.count for length in shape)),
    ),
    "expand": Definition(
        lambda axis, x: np.expand_dims(x, axis), lambda axis, x: _array(x.kinds, (*x.shape[:axis], 1, *x.shape[axis:]))
    ),
    "transpose": Definition(
        lambda axes, x: np.transpose(x, axes), lambda axes, x: _array(x.kinds, (x.shape[axis] for axis in axes))
    ),
    "concatenate": Definition(lambda axis, *parts: np.concatenate(parts, axis), _concatenated),
    "stack": Definition(
        lambda *parts: np.stack(parts),
        lambda *parts: _array(_common_kinds(*parts), (len(parts), *_same_shape(*(p.shape for p in parts)))),
    ),
    "searchsorted": Definition(
        lambda side, ordered, x: np.searchsorted(ordered, x, side),
        lambda side, ordered, x: _array("i", x.shape),
        decides=True,
    ),
    "interp": Definition(np.interp, lambda x, xs, ys: _array("f", x.shape), exact=False),
    "bincount": Definition(
        lambda bins, weights, size: np.bincount(bins, weights, int(size)).astype(float),
        lambda bins, weights, size: _array("f", [size.count]),
    ),
    "matmul": Definition(np.matmul, lambda a, b: _array(_common_kinds(a, b), (a.shape[0], b.shape[1])), exact=False),
    # A generator's state after one more draw of this many bits, and its state when seeded with these 32-bit words.
    "advance": Definition(None, lambda bits, state: _unchanged(state)),
    "seed": Definition(None, lambda method, words: _array("f", [13 if method == "sequence" else 630])),
}


class Primitive(Function):
    def __init__(self, name: str, options: tuple[Any, ...]) -> None:
        self.name, self.options, self.definition = name, options, PRIMITIVES[name]
        self.key = name, repr(options)

    def run(self, *values: Any) -> Any:
        assert self.definition.run is not None
        with np.errstate(all="ignore"):
            return self.definition.run(*self.options, *map(stored, values))

    def type_given(self, operands: Iterable[Operand]) -> Type:
        operands = list(operands)
        takes_any_rank = self.definition.elementwise or self.name in ("format", "join", "reshape", *_TAKE_ANYTHING)
        require(takes_any_rank or not any(x.optional_axes for x in operands), "its number of dimensions varies")
        require(self.name in _TAKE_ANYTHING or all(NONE not in x.kinds for x in operands))
        return self.definition.rule(*self.options, *operands)
