"""In-place updates: a handle moves to a new node, and a plain array that is given live contents gets a handle."""

from collections.abc import Iterable
from typing import Any
from weakref import ref

import numpy as np

from ..values import SCALARS
from .live import Live
from .tracer import Tracer, the_tracer


def become(target: Any, value: Live) -> Live:
    """From now on, every name for `target` means this value, and whatever shares its memory must not be used."""
    tracer = the_tracer()
    live = tracer.see(target)
    if type(live) is not Live:
        live = _promote(tracer, target, value)
        sharing: list[Any] = [target.base] if isinstance(target, np.ndarray) and target.base is not None else []
    else:
        sharing = [other() if type(other) is ref else other for other in live._sharing or ()]
    for other in map(tracer.see, sharing):
        if other is not None and other is not live:
            (other if type(other) is Live else _promote(tracer, other, value))._outdated = tracer.site()
    live._node, live._sharing, live._cases = value._node, None, None
    return live


def _promote(tracer: Tracer, target: Any, value: Live) -> Live:
    tracer.promoted[id(target)] = target, (live := Live(value._node))
    return live


def may_be(tracer: Tracer, result: Live, candidates: Iterable[Any]) -> Live:
    """Note that the result may be one of these objects, or a view of one, so that changing either changes both."""
    for candidate in candidates:
        if isinstance(tracer.example(candidate), (tuple, *SCALARS)):
            continue
        result._sharing = result._sharing or [ref(result)]
        if type(candidate) is not Live:
            result._sharing.append(candidate)
        elif candidate._sharing is not result._sharing:
            joined = candidate._sharing or [ref(candidate)]
            joined += result._sharing
            candidate._sharing = result._sharing = joined
    return result


def note_views(tracer: Tracer, result: Live, operands: list[Live]) -> Live:
    """Tie the result to the operands whose memory it shares."""
    array = tracer.example(result)
    if not isinstance(array, np.ndarray):
        return result
    examples = [(operand, tracer.example(operand)) for operand in operands]
    shared = [operand for operand, other in examples if type(other) is np.ndarray and np.may_share_memory(array, other)]
    return may_be(tracer, result, shared)
