"""In-place updates: a handle moves to a new node, and a plain array that is given live contents gets a handle."""

from typing import Any
from weakref import ref

import numpy as np

from ..nodes import Node
from .live import Live
from .tracer import Tracer


def become(tracer: Tracer, target: Any, node: Node) -> Live:
    """From now on, every name for `target` means this node."""
    live = tracer.see(target)
    if type(live) is not Live:
        live = Live(node)
        tracer.promoted[id(target)] = target, live
        if isinstance(target, np.ndarray) and isinstance(target.base, np.ndarray):
            base = Live(node)
            base._outdated = True
            tracer.promoted[id(target.base)] = target.base, base
        return live
    for view in live._views or ():
        if (other := view()) is not None and other is not live:
            other._outdated = True
    live._node, live._views, live._cases = node, None, None
    return live


def note_views(tracer: Tracer, result: Live, operands: list[Live]) -> Live:
    """Tie the result to an operand whose memory it shares."""
    array = tracer.example(result)
    if isinstance(array, np.ndarray):
        for operand in operands:
            source = tracer.example(operand)
            if isinstance(source, np.ndarray) and np.may_share_memory(array, source):
                operand._views = result._views = operand._views or [ref(operand)]
                result._views.append(ref(result))
    return result
