"""Operators, comparisons and subscripts."""

import operator
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ..arithmetic import BINARY
from ..values import SCALARS
from . import settling
from .attempts import merge
from .calls import call, choose
from .live import Live
from .mutation import may_be
from .reach import Reach
from .tracer import Tracer, the_tracer, tracing

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
}
_MOST_CASES = 64
_PYTHON_CONTAINERS = (list, tuple, dict)


def operate(function: Callable[..., Any], *operands: Any) -> Any:
    tracer = tracing()
    if tracer is None or not any(map(tracer.holds_live, operands)):
        return function(*operands)
    if all(isinstance(tracer.example(operand), int | float) for operand in operands):
        return Live(tracer.record(function, *operands))  # long loops are made of these
    return call(function, *operands)


def binary(name: str, left: Any, right: Any) -> Any:
    function = BINARY[name][0]
    joins_lists = name in ("Add", "Mult") and all(type(side) in (list, tuple, int) for side in (left, right))
    if joins_lists or any(map(has_own_operators, (left, right))):
        return function(left, right)
    return (call if type(left) is str else operate)(function, left, right)  # `%` can take a dictionary of live values


def has_own_operators(value: Any) -> bool:
    tracer = tracing()
    return bool(tracer and tracer.is_traceable_class(type(value)))


def negate(value: Any) -> Any:
    return call(operator.not_, value) if type(value) is Live else not value


def both(first: Any, second: Callable[[], Any]) -> Any:
    return choose(first, second, lambda: first)


def either(first: Any, second: Callable[[], Any]) -> Any:
    return choose(first, lambda: first, second)


def compare(names: tuple[str, ...], left: Any, right: Any, *later: Callable[[], Any]) -> Any:
    result = _compare(names[0], left, right)
    if later and type(result) is Live:
        # `low < x < high` is mostly a claim, and proving its first half constant would only do that work twice.
        the_tracer().settled.setdefault(settling.truth(the_tracer(), result), [])
    return both(result, partial(_compare_next, names[1:], right, *later)) if later else result


def _compare_next(names: tuple[str, ...], left: Any, right: Callable[[], Any], *later: Callable[[], Any]) -> Any:
    return compare(names, left, right(), *later)


def _compare(name: str, left: Any, right: Any) -> Any:
    if name in _COMPARISONS:
        return operate(_COMPARISONS[name], left, right)
    if name in ("In", "NotIn"):
        found = operate(operator.contains, list(right) if type(left) is Live and type(right) is dict else right, left)
    elif left is right or Live not in (type(left), type(right)):
        found = left is right
    else:
        live, other = (left, right) if type(left) is Live else (right, left)
        is_shared = isinstance(the_tracer().example(other), (type, Enum, *SCALARS))  # other objects are held as copies
        found = is_shared and settling.ask_type(the_tracer(), operator.is_, live, other)
    return found if name in ("In", "Is") else negate(found)


def item(owner: Any, index: Any) -> Any:
    tracer = tracing()
    if tracer is None:
        return owner[index]
    if type(owner) is not Live and not tracer.holds_live(index):
        return tracer.see(owner[index])
    if type(owner) in _PYTHON_CONTAINERS and type(index) is Live:
        reach = Reach(tracer, owner)
        members = owner.values() if type(owner) is dict else owner
        if reach.lives or reach.has_code or any(callable(member) or hasattr(member, "rvs") for member in members):
            keys = settling.all_values(tracer, index._node)
            if keys and len(keys) <= _MOST_CASES and all(_has(owner, key) for key in keys):
                return _by_cases(tracer, owner, index, keys)
    result = call(operator.getitem, owner, index)
    if type(owner) is np.ndarray and getattr(tracer.example(result), "base", None) is not None:
        return may_be(tracer, result, [owner] if _is_basic(tracer, index) else [])
    if type(owner) in _PYTHON_CONTAINERS and not isinstance(tracer.example(result), SCALARS):
        return may_be(tracer, result, owner.values() if type(owner) is dict else owner)
    return result


def _is_basic(tracer: Tracer, index: Any) -> bool:
    """Whether numpy answers this subscript with a view."""
    parts = map(tracer.example, index if type(index) is tuple else (index,))
    return not any(isinstance(part, np.ndarray | list) for part in parts)


def _has(owner: Any, key: Any) -> bool:
    return key in (owner if type(owner) is dict else range(-len(owner), len(owner)))


def _by_cases(tracer: Tracer, owner: Any, index: Live, keys: list[Any]) -> Any:
    """Picking among live values, or among functions, is a conditional expression and needs no table."""
    result = owner[keys[-1]]
    for key in reversed(keys[:-1]):
        result = merge(tracer, Live(settling.truth(tracer, call(operator.eq, index, key))), owner[key], result)
    return result
