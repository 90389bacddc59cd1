"""Python's own operators, builtins, lists and `math` module."""

import math
import operator
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from .. import python
from ..errors import require
from ..ir.types import Builtin, Type, sequence_of
from ..values import SEQUENCES
from .complex_numbers import as_real
from .elementwise import broadcast_size, power, round_, where
from .indexing import getitem
from .records import Record
from .reductions import all_, any_, max_, min_, nanmax, nanmin, sort, sum_
from .reductions import reduce as reduce_array
from .registry import Method, define, on_records, recipe
from .shaping import arange, concatenate, expand_dims, full_like, reshape, take, tile
from .terms import (
    Term,
    apply,
    array,
    as_array,
    assume,
    cast,
    cond,
    declared,
    has_kind,
    is_a,
    is_complex,
    kind,
    kinds_of,
    length,
    may_be_a,
    ndim,
    number,
    op,
    select,
    shape,
    type_of,
    whole,
)
from .text import percent_format


def _is_list_operation(*operands: Any) -> bool:
    """Whether an operator meets a list with no array beside it, and so does not work element by element."""
    return any(may_be_a(item, *SEQUENCES) for item in operands) and not any(
        is_a(item, np.ndarray) and type_of(item).shape for item in operands
    )


def _numbers(*operands: Any) -> tuple[Any, ...]:
    """Between Python's own numbers, True is 1; in numpy, True + True is True."""
    require(not _is_list_operation(*operands) and not any(has_kind(item, "s") for item in operands))
    if all(is_a(item, Builtin) for item in operands) or not all("b" in kinds_of(item) for item in operands):
        return tuple(map(number, operands))
    require(any(not may_be_a(item, Builtin) for item in operands), "it matters whether a boolean is numpy's")
    return operands


def _arithmetic(ufunc: np.ufunc, *operands: Any) -> Any:
    return apply(ufunc, *_numbers(*operands))


def _add(left: Any, right: Any) -> Any:
    if _is_list_operation(left, right):
        return _joined(left, right)
    if has_kind(left, "s") or has_kind(right, "s"):
        return op("add", left, right)
    return _arithmetic(np.add, left, right)


def _multiply(left: Any, right: Any) -> Any:
    if not _is_list_operation(left, right):
        return _arithmetic(np.multiply, left, right)
    items, count = (left, right) if may_be_a(left, *SEQUENCES) else (right, left)
    require(is_a(items, list, tuple) and is_a(count, Builtin) and ndim(items) == 1)
    repeated = tile(items, op("maximum", whole(count), 0))
    return declared(repeated, replace(type_of(items), shape=type_of(repeated).shape))


def _power(base: Any, exponent: Any) -> Any:
    """Python's own numbers differ from numpy's: 2 ** -1 is a float, and (-1) ** 0.5 is complex."""
    is_pythons = may_be_a(base, Builtin) and may_be_a(exponent, Builtin)
    base, exponent = _numbers(base, exponent)
    if not is_pythons or is_complex(base) or is_complex(exponent):
        return power(base, exponent)
    if "f" in kinds_of(exponent):
        assume(~(base < 0) | (np.floor(exponent) == exponent) | np.isinf(base))
    if "i" in kinds_of(base) and "i" in kinds_of(exponent):
        return cond(exponent < 0, lambda: power(cast(base, "f"), exponent), lambda: power(base, exponent))
    return power(base, exponent)


def _mod(left: Any, right: Any) -> Any:
    return percent_format(left, right) if type(left) is str else _arithmetic(np.remainder, left, right)


def _comparison(ufunc: np.ufunc, left: Any, right: Any) -> Any:
    if is_a(left, tuple) and is_a(right, tuple):
        return _in_order(ufunc, _members(left), _members(right))
    if ufunc in (np.equal, np.not_equal) and not _is_list_operation(left, right):
        is_unlike = left is None or right is None or has_kind(left, "s") != has_kind(right, "s")
        if is_unlike and all(side is None or ndim(side) == 0 for side in (left, right)):
            return (left is right) == (ufunc is np.equal)
    require(not _is_list_operation(left, right) and has_kind(left, "s") == has_kind(right, "s"))
    return apply(ufunc, left, right)


def _members(value: Any) -> list[Any]:
    count = len_(value)
    require(type(count) is int, "the page needs tuples of a fixed length")
    return [getitem(value, index) for index in range(count)]


def _in_order(ufunc: np.ufunc, left: list[Any], right: list[Any]) -> Any:
    """Two tuples compare as the first members that differ do."""
    require(all(ndim(member) == 0 for member in (*left, *right)))
    result: Any = bool(ufunc(len(left), len(right)))
    for first, second in reversed(list(zip(left, right, strict=False))):
        result = where(_comparison(np.equal, first, second), result, _comparison(ufunc, first, second))
    return declared(result, Type.of(True))


_OPERATORS: dict[Any, Callable[..., Any]] = {
    operator.add: _add,
    operator.sub: partial(_arithmetic, np.subtract),
    operator.mul: _multiply,
    python.truediv: partial(_arithmetic, np.divide),
    python.floordiv: partial(_arithmetic, np.floor_divide),
    python.mod: _mod,
    python.power: _power,
    pow: _power,
    divmod: lambda a, b: (_arithmetic(np.floor_divide, a, b), _arithmetic(np.remainder, a, b)),
    operator.neg: partial(_arithmetic, np.negative),
    operator.pos: number,
    operator.abs: partial(_arithmetic, np.absolute),
    abs: partial(_arithmetic, np.absolute),
    operator.invert: partial(_arithmetic, np.invert),
    operator.lshift: partial(_arithmetic, np.left_shift),
    operator.rshift: partial(_arithmetic, np.right_shift),
    operator.and_: partial(op, "bitwise_and"),
    operator.or_: partial(op, "bitwise_or"),
    operator.xor: partial(op, "bitwise_xor"),
    operator.lt: partial(_comparison, np.less),
    operator.le: partial(_comparison, np.less_equal),
    operator.gt: partial(_comparison, np.greater),
    operator.ge: partial(_comparison, np.greater_equal),
    operator.eq: partial(_comparison, np.equal),
    operator.ne: partial(_comparison, np.not_equal),
}
for _function, _body in _OPERATORS.items():
    define(_function, recipe=_body, returns="operands", size=broadcast_size)
define(operator.eq, operator.ne, sees_none=True)


@recipe(python.same, sees_none=True)
def same(value: Any) -> Any:
    return value if value is None or type(value) is tuple else declared(array(value), type_of(value))


recipe(Method("copy"))(same)


recipe(python.real)(lambda value: as_real(array(value)))


@recipe(python.checked)
def checked(value: Any, holds: Any) -> Any:
    assume(holds)
    return same(value)


@on_records(python.has_failed)
def has_failed(value: Any) -> Any:
    """All the members of a tuple or a record fail together."""
    while isinstance(value, Record | tuple):
        value = (value.fields if isinstance(value, Record) else value)[0]
    return op("has_failed", value) if isinstance(value, Term) else False


@recipe(python.updated)
def updated(name: str, target: Any, operand: Any) -> Any:
    if is_a(target, list) and name == "Add":
        return _extended(target, operand)
    require(is_a(target, np.ndarray))
    result = apply(python.BINARY[name][0], target, operand)
    require(ndim(result) == ndim(target) and kind(result) == kind(target))
    return result


@recipe(operator.is_, returns="python", sees_none=True)
def is_(value: Any, other: Any) -> Any:
    if not isinstance(value, Term):
        return value is other
    require(other is None or type(other) is bool)
    if other is None or not may_be_a(value, Builtin) or not has_kind(value, "b"):
        return False
    require(is_a(value, Builtin), "it matters whether a boolean is numpy's")
    return value if other else ~value


@recipe(bool, returns="python", sees_none=True)
def truth(value: Any) -> Any:
    if value is None:
        return False
    if may_be_a(value, *SEQUENCES):
        require(is_a(value, *SEQUENCES))
        return len_(value) > 0
    if ndim(value):  # such as the state of one differential equation
        require(set(type_of(value).shape) == {1})
        value = op("reshape", value)
    return array(value) != "" if has_kind(value, "s") else cast(value, "b")


recipe(operator.not_, returns="python", sees_none=True)(lambda value: np.logical_not(truth(value)))


@recipe(operator.contains, returns="python")
def contains(collection: Any, value: Any) -> Any:
    require(ndim(value) == 0 and not may_be_a(collection, Builtin))
    if type(collection) in (list, tuple, set, frozenset):
        members = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
        require(all(ndim(member) == 0 for member in members))
        comparable = [member for member in members if has_kind(member, "s") == has_kind(value, "s")]
        return reduce(np.bitwise_or, (op("equal", member, value) for member in comparable), False)
    require(ndim(collection) == 1 or is_a(collection, np.ndarray))
    return any_(op("equal", collection, value))


@recipe(len, returns="python")
def len_(value: Any) -> Any:
    return len(value) if type(value) in (list, tuple) else length(value)


@recipe(round, returns="operands")
def round_builtin(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        whole_number = cast(np.rint(_scalar("f", number)), "i")
        return declared(whole_number, Type.of(0))
    if not may_be_a(number, Builtin):
        return round_(number, ndigits)
    require(ndim(number) == 0)
    rounded = op("round_decimal", number, whole(ndigits))
    if not is_a(number, Builtin):  # Python and numpy round differently near a tie
        assume((rounded == round_(number, ndigits)) | np.isnan(rounded))
    return rounded


def _scalar(to: str, value: Any) -> Any:
    require(ndim(value) == 0)
    return cast(value, to)


def _math(ufunc: Any, *operands: Any) -> Any:
    """Where numpy gives NaN or an infinity, `math` raises."""
    floats = [_scalar("f", operand) for operand in operands]
    require(len(floats) == getattr(ufunc, "nin", 1))
    result = ufunc(*floats)
    if ufunc in _CAN_RAISE or not isinstance(ufunc, np.ufunc):
        assume(reduce(np.bitwise_or, (~np.isfinite(operand) for operand in floats), np.isfinite(result)))
    return result


_CAN_RAISE = {np.sqrt, np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.power, np.fmod, np.sinh, np.cosh}
_CAN_RAISE |= {np.arcsin, np.arccos, np.arccosh, np.arctanh}
_MATH: dict[Any, Any] = {
    **{math.sqrt: np.sqrt, math.cbrt: np.cbrt, math.pow: np.power, math.exp: np.exp, math.expm1: np.expm1},
    **{math.log1p: np.log1p, math.log2: np.log2, math.log10: np.log10, math.lgamma: partial(op, "gammaln")},
    **{math.sin: np.sin, math.cos: np.cos, math.tan: np.tan, math.hypot: np.hypot, math.atan2: np.arctan2},
    **{math.asin: np.arcsin, math.acos: np.arccos, math.atan: np.arctan, math.fabs: np.fabs, math.fmod: np.fmod},
    **{math.sinh: np.sinh, math.cosh: np.cosh, math.tanh: np.tanh, math.radians: np.radians, math.degrees: np.degrees},
    **{math.asinh: np.arcsinh, math.acosh: np.arccosh, math.atanh: np.arctanh},
    **{math.isnan: np.isnan, math.isfinite: np.isfinite, math.isinf: np.isinf},
}
for _function, _ufunc in _MATH.items():
    recipe(_function, returns="python")(partial(_math, _ufunc))
recipe(int, math.trunc, returns="python")(partial(_scalar, "i"))
recipe(float, returns="python")(partial(_scalar, "f"))
recipe(math.floor, returns="python")(lambda x: cast(np.floor(_scalar("f", x)), "i"))
recipe(math.ceil, returns="python")(lambda x: cast(np.ceil(_scalar("f", x)), "i"))
recipe(math.prod, returns="operands")(lambda values: reduce_array("multiply", values, 0))
recipe(Method("item"), returns="python")(lambda value: reshape(value, ()))


@recipe(math.log, returns="python")
def log(x: Any, base: Any = None) -> Any:
    return _math(np.log, x) if base is None else _math(np.log, x) / _math(np.log, base)


def _item_type(values: Any) -> Type:
    """What iterating over a list or an array gives."""
    kind = type_of(values)
    return kind.item or Type(kind.kinds, kind.shape[1:], blurred=kind.blurred)


def _extreme(largest: bool, *values: Any) -> Any:
    """Python keeps the first of equals, and passes over NaN unless it comes first."""
    if len(values) == 1 and isinstance(only := values[0], Term):
        require(ndim(only) == 1)
        found = (max_ if largest else min_)(only)
        if "f" in kinds_of(only):
            first, floats = take(as_array(only), 0), cast(only, "f")
            found = cond(
                np.isnan(found),
                lambda: where(np.isnan(first), np.nan, (nanmax if largest else nanmin)(floats)),
                lambda: found,
            )
        return declared(found, _item_type(only))
    require(len(values) > 1 or type(values[0]) in (list, tuple))
    best, *others = values[0] if len(values) == 1 else values
    for other in others:
        require(ndim(other) == ndim(best) == 0)
        wins = op("less", *((best, other) if largest else (other, best)))
        best = select(wins, other, best) if isinstance(wins, Term) else other if wins else best
    return declared(best, type_of(best))


recipe(max)(partial(_extreme, True))
recipe(min)(partial(_extreme, False))


@recipe(sum, returns="operands")
def sum_builtin(values: Any, start: Any = 0) -> Any:
    if isinstance(values, Term):
        # With an axis after it, numpy adds along this one in order, as Python does.
        return sum_(expand_dims(as_array(values), -1), 0)[..., 0] + start
    require(type(values) in (list, tuple) and not may_be_a(start, *SEQUENCES))
    return reduce(lambda total, item: op("add", total, number(item)), values, start)


recipe(any, returns="python")(lambda values: any_(values, 0))
recipe(all, returns="python")(lambda values: all_(values, 0))


def _as_sequence(owner: type, values: Any) -> Any:
    require(ndim(values) > 0)
    kind = type_of(values)
    listed = sequence_of(owner, [_item_type(values)], kind.shape[0])
    return declared(array(values), replace(listed, kinds=kind.kinds, blurred=kind.blurred))


recipe(list)(partial(_as_sequence, list))
recipe(tuple)(partial(_as_sequence, tuple))
recipe(deque)(partial(_as_sequence, deque))


@recipe(range)
def range_(*ends: Any) -> Any:
    values = arange(*map(whole, ends))
    return declared(values, sequence_of(range, [Type.of(0)], None))


@recipe(Method("tolist"))
def tolist(value: Any) -> Any:
    kind = type_of(value)
    listed = Type(kind.kinds, (), frozenset([Builtin]), blurred=kind.blurred)
    for count in reversed(kind.shape):
        listed = sequence_of(list, [listed], count)
    return declared(value, listed)


@recipe(sorted)
def sorted_(values: Any, *, reverse: bool = False) -> Any:
    require(ndim(values) == 1)
    assume(op("equal", values, values))  # Python leaves NaN wherever it happens to be
    return declared(sort(values)[:: -1 if reverse else 1], type_of(_as_sequence(list, values)))


def _with_items(items: Any, values: Any, *added: Type) -> Any:
    """The array `values`, standing for a list like `items` that also has items of these types."""
    before, after = type_of(items), type_of(values)
    item = sequence_of(list, [*filter(None, [before.item]), *added], None).item
    require(item, "the list is too mixed")
    is_blurred = len(after.kinds) > 1 and (before.blurred or any(len(each.kinds) > 1 for each in added))
    return declared(values, Type(after.kinds, after.shape, before.classes, item, blurred=is_blurred))


def _joined(left: Any, right: Any) -> Any:
    require(type_of(left).classes == type_of(right).classes and is_a(left, list, tuple))
    return _extended(left, right)


@recipe(Method("append", changes=True))
def _appended(items: Any, item: Any) -> Any:
    require(is_a(items, list, deque) and type_of(items).is_portable and type_of(item).is_portable)
    if not isinstance(items, Term) and not items:
        return _with_items(items, expand_dims(item, 0), type_of(item))
    return _with_items(items, op("append", items, item), type_of(item))


@recipe(Method("extend", changes=True))
def _extended(items: Any, more: Any) -> Any:
    if type(more) in (list, tuple):
        return reduce(_appended, more, same(items))
    return _with_items(items, concatenate([items, more]) if type_of(items).kinds else more, _item_type(more))


@recipe(Method("insert", changes=True))
def _inserted(items: Any, index: Any, item: Any) -> Any:
    if not type_of(items).kinds:
        return _appended(items, item)
    values = as_array(items)
    return _with_items(items, concatenate([values[:index], expand_dims(item, 0), values[index:]]), type_of(item))


@recipe(Method("pop", changes=True))
def _without(items: Any, index: Any = -1) -> Any:
    require(is_a(items, list, deque) and type_of(items).kinds, "the list is empty")
    gone, rest = take(op("arange", length(items)), index), op("arange", length(items) - 1)
    return _with_items(items, take(as_array(items), rest + (rest >= gone), 0))


recipe(Method("appendleft", changes=True))(lambda items, item: _inserted(items, 0, item))
recipe(Method("popleft", changes=True))(lambda items: _without(items, 0))
recipe(Method("reverse", changes=True))(lambda items: getitem(items, slice(None, None, -1)))
recipe(Method("fill", changes=True))(lambda target, value: full_like(target, value))


@recipe(Method("sort", changes=True))
def _sorted_in_place(values: Any, *, reverse: bool = False) -> Any:
    return sorted_(values, reverse=reverse) if is_a(values, list) else sort(values)


# The fields of the named tuples that numpy and scipy return. A name and a length tell which one it is.
_NAMED_TUPLES = [
    ("eigenvalues", "eigenvectors"),
    ("sign", "logabsdet"),
    ("U", "S", "Vh"),
    ("Q", "R"),
    ("statistic", "pvalue"),
    ("correlation", "pvalue"),
    ("slope", "intercept", "rvalue", "pvalue", "stderr"),
    ("nobs", "minmax", "mean", "variance", "skewness", "kurtosis"),
]


@recipe(getattr, view="if it can")
def getattr_(value: Any, name: str) -> Any:
    for fields in _NAMED_TUPLES if type(value) is tuple else ():
        if name in fields and len(fields) == len(value):
            return value[fields.index(name)]
    if name in ("real", "imag"):
        part = apply(getattr(np, name), value)
        return declared(part, replace(type_of(part), classes=type_of(value).classes))
    require(name in ("T", "shape", "size", "values"), f"the page does not have `.{name}`")
    if name in ("shape", "size"):
        found = shape(value) if name == "shape" else (np.size(value),)
        counts = tuple(declared(count, Type.of(0)) for count in found)
        return counts if name == "shape" else counts[0]
    return np.transpose(value) if name == "T" else as_array(value)
