"""What rewritten code calls in place of Python's own syntax. With no live value, each does just what Python does."""

import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import partial
from typing import Any

from ...errors import UsageError
from .. import arithmetic
from ..arithmetic import BINARY, updated, with_item
from ..failures import Untraceable
from ..formatting import join_text
from ..nodes import Source
from ..planning.claims import Claim
from ..values import SCALARS
from . import settling
from .attempts import merge
from .calls import attribute, call, choose
from .live import Live
from .mutation import become
from .reach import Reach
from .tracer import Tracer, tracing

__all__ = ["attribute", "call", "choose"]

Div, FloorDiv, Mod, Pow = arithmetic.truediv, arithmetic.floordiv, arithmetic.mod, arithmetic.power
Slice = slice

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
}
_CONVERSIONS = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_MOST_CASES = 64
_PYTHON_CONTAINERS = (list, tuple, dict)


def _tracer() -> Tracer:
    tracer = tracing()
    assert tracer is not None
    return tracer


def see(value: Any) -> Any:
    return tracer.see(value) if (tracer := tracing()) else value


def callee(function: Any) -> Any:
    return partial(call, function)


def unseeded(maker: Any) -> Any:
    if maker.__module__.partition(".")[0] not in ("numpy", "random"):
        return maker()
    what = "a random generator with no seed would give another page in each build"
    raise UsageError(what, f"give it one, as in `{maker.__name__}(1)`")


def decide(live: Live) -> bool:
    return settling.decide(_tracer(), live)


def plain(value: Any, use: str) -> Any:
    return settling.plain(_tracer(), value, use) if type(value) is Live else value


def elements(live: Live) -> list[Any]:
    return settling.elements(_tracer(), live, item)


def _operate(function: Callable[..., Any], *operands: Any) -> Any:
    tracer = tracing()
    return call(function, *operands) if tracer and any(map(tracer.holds_live, operands)) else function(*operands)


def binary(name: str, left: Any, right: Any) -> Any:
    function = BINARY[name][0]
    joins_lists = name in ("Add", "Mult") and all(type(side) in (list, tuple, int) for side in (left, right))
    if joins_lists or any(map(_has_own_operators, (left, right))):
        return function(left, right)
    return _operate(function, left, right)


def _has_own_operators(value: Any) -> bool:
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
    return both(result, partial(_compare_next, names[1:], right, *later)) if later else result


def _compare_next(names: tuple[str, ...], left: Any, right: Callable[[], Any], *later: Callable[[], Any]) -> Any:
    return compare(names, left, right(), *later)


def _compare(name: str, left: Any, right: Any) -> Any:
    if name in _COMPARISONS:
        return _operate(_COMPARISONS[name], left, right)
    if name in ("In", "NotIn"):
        found = _operate(operator.contains, list(right) if type(left) is Live and type(right) is dict else right, left)
    elif left is right or Live not in (type(left), type(right)):
        found = left is right
    else:
        live, other = (left, right) if type(left) is Live else (right, left)
        is_shared = isinstance(_tracer().example(other), (type, Enum, *SCALARS))  # other objects are held as copies
        found = is_shared and settling.ask_type(_tracer(), operator.is_, live, other)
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
    return call(operator.getitem, owner, index)


def _has(owner: Any, key: Any) -> bool:
    return key in (owner if type(owner) is dict else range(-len(owner), len(owner)))


def _by_cases(tracer: Tracer, owner: Any, index: Live, keys: list[Any]) -> Any:
    """Picking among live values, or among functions, is a conditional expression and needs no table."""
    result = owner[keys[-1]]
    for key in reversed(keys[:-1]):
        result = merge(tracer, Live(settling.truth(tracer, call(operator.eq, index, key))), owner[key], result)
    return result


class Target:
    """The owner in `owner[index] = value`."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __setitem__(self, index: Any, value: Any) -> None:
        tracer, owner = tracing(), self.owner
        stores_as_is = isinstance(owner, list | dict) or _has_own_operators(owner)
        if tracer and (
            type(owner) is Live or tracer.holds_live(index) or (tracer.holds_live(value) and not stores_as_is)
        ):
            become(tracer, owner, call(with_item, owner, index, value)._node)
        else:
            owner[index] = value

    def __delitem__(self, index: Any) -> None:
        call(operator.delitem, self.owner, index)


def augment(name: str, target: Any, operand: Any) -> Any:
    tracer = tracing()
    if tracer is None or not (type(target) is Live or tracer.holds_live(operand)):
        return BINARY[name][1](target, operand)
    if isinstance(tracer.example(target), (tuple, *SCALARS)):
        return binary(name, target, operand)
    if type(target) is list or _has_own_operators(target):
        return BINARY[name][1](target, operand)
    return become(tracer, target, call(updated, name, target, operand)._node)


def augment_item(name: str, owner: Any, index: Any, operand: Any) -> None:
    current = item(owner, index)
    if isinstance(owner, list | dict) or not (type(current) is Live or type(operand) is Live):
        Target(owner)[index] = augment(name, current, operand)
    else:
        Target(owner)[index] = call(updated, name, current, operand)


def augment_attribute(name: str, owner: Any, field: str, operand: Any) -> None:
    setattr(owner, field, augment(name, attribute(owner, field), operand))


def formatted(value: Any, conversion: int, spec: Any) -> Any:
    return call(format, call(_CONVERSIONS[conversion], value) if conversion in _CONVERSIONS else value, spec)


def text(*parts: Any) -> Any:
    return _operate(join_text, *parts)


def claim(test: Any, message: Callable[[], Any]) -> None:
    forbid(negate(test), lambda: call(AssertionError, *([] if (said := message()) is None else [said])))


def forbid(test: Any, error: Callable[[], Any]) -> None:
    """`if test: raise error`, which must happen at no position."""
    if type(test) is not Live:
        if test:
            raise plain(error(), "an error")
        return
    tracer = _tracer()
    condition = settling.truth(tracer, test)
    holds = tracer.where_reached(tracer.record(operator.not_, condition), True)
    with tracer.under([*tracer.guards, (condition, True)]):
        try:
            raised = error()
        except (Exception, Untraceable):  # the message matters only if the claim fails
            raised, tracer.stopped = AssertionError(), None
    message = raised._node if type(raised) is Live else tracer.graph.constant(raised)
    tracer.claims.append(Claim(holds, message, tracer.site()))


@contextmanager
def trying() -> Iterator[None]:
    tracer = tracing()
    counter = tracer and (tracer.attempts[-1] if tracer.attempts else tracer)
    if counter:
        counter.try_blocks += 1
    try:
        yield
    finally:
        if counter:
            counter.try_blocks -= 1


def assigned(value: Any, pattern: Any) -> Any:
    """The value of an assignment, on its way to a name or a tuple of names."""
    tracer = tracing()
    frame = sys._getframe(1)
    return _assign(tracer, value, pattern, frame.f_code.co_name == "<module>") if tracer else value


def _assign(tracer: Tracer, value: Any, pattern: Any, top_level: bool) -> Any:
    if type(pattern) is tuple:
        members = settling.unpack(tracer, value, len(pattern), item) if type(value) is Live else value
        if type(members) in (list, tuple) and len(members) == len(pattern):
            done = [_assign(tracer, *pair, top_level) for pair in zip(members, pattern, strict=True)]
            return done if members is not value else value
    elif pattern and type(value) is Live and isinstance(value._node, Source) and not value._node.dial.name:
        value._node.dial.name = pattern
        if not top_level:
            tracer.named_in_functions.add(value._node.dial)
    return value
