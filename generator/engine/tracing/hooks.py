"""What rewritten code calls in place of Python's own syntax. With no live value, each does just what Python does."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...errors import UsageError
from .. import arithmetic
from ..failures import Untraceable
from ..formatting import join_text
from ..nodes import Source
from ..planning.claims import Claim
from . import settling
from .assignment import IndexerTarget, InnerTarget, Target, augment, augment_attribute, augment_item
from .attempts import DeadEnd
from .calls import attribute, call, choose
from .live import Live
from .operators import binary, both, compare, either, item, negate, operate
from .reach import Reach
from .tracer import Tracer, the_tracer, tracing

__all__ = ["IndexerTarget", "InnerTarget", "Target", "attribute", "augment", "augment_attribute", "augment_item"]
__all__ += ["binary", "both", "call", "choose", "compare", "either", "item", "negate"]

Div, FloorDiv, Mod, Pow = arithmetic.truediv, arithmetic.floordiv, arithmetic.mod, arithmetic.power
Slice = slice

_CONVERSIONS = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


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
    return settling.decide(the_tracer(), live)


def plain(value: Any, use: str) -> Any:
    return settling.plain(the_tracer(), value, use) if type(value) is Live else value


def subject(value: Any) -> Any:
    """What a `match` inspects, which would see a stand-in's type and not the value's."""
    tracer = tracing()
    for live in Reach(tracer, value).lives if tracer else ():
        if live is not value:
            raise the_tracer().stop(Untraceable("a `match` cannot inspect live values", "move it into a function"))
    return plain(value, "the subject of a `match`")


def elements(live: Live) -> list[Any]:
    return settling.elements(the_tracer(), live, call, item)


def formatted(value: Any, conversion: int, spec: Any) -> Any:
    return call(format, call(_CONVERSIONS[conversion], value) if conversion in _CONVERSIONS else value, spec)


def set_of(*members: Any) -> Any:
    return operate(set, members)


def text(*parts: Any) -> Any:
    return operate(join_text, *parts)


def claim(test: Any, message: Callable[[], Any]) -> None:
    forbid(negate(test), lambda: call(AssertionError, *([] if (said := message()) is None else [said])))


def forbid(test: Any, error: Callable[[], Any]) -> None:
    """`if test: raise error`, which must happen at no position."""
    if type(test) is Live:
        tracer = the_tracer()
        with tracer.under([*tracer.guards, (settling.truth(tracer, test), True)]):
            _never_reached(tracer, error)
    elif test:
        abandon(error)


def abandon(error: Callable[[], Any]) -> None:
    """`raise error`. In a live branch, that is a claim that the branch is never taken."""
    tracer = tracing()
    if tracer is None or not tracer.guards or any(attempt.try_blocks for attempt in tracer.attempts):
        raise plain(error(), "an error")
    _never_reached(tracer, error)
    raise DeadEnd


def _never_reached(tracer: Tracer, error: Callable[[], Any]) -> None:
    holds = tracer.where_reached(tracer.graph.constant(False), True)
    try:
        raised = error()
    except (Exception, Untraceable):  # the message matters only if the claim fails
        raised, tracer.stopped = AssertionError, None
    message = raised._node if type(raised) is Live else tracer.graph.constant(raised() if callable(raised) else raised)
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
