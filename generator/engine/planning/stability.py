"""Finding long computations that would magnify the last-bit differences between a browser's `exp` and numpy's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..failures import Failure
from ..nodes import Node, first_failure
from ..values import close, portable
from .lowering import Lowering, primitive_of

_SHORT_CHAIN = 40  # operations after the first inexact one
_NUDGE = 1 + 2 * np.finfo(float).eps
_STATES_TRIED = 8


def unstable_nodes(lowering: Lowering, order: Sequence[Node]) -> set[Node]:
    """Repeat the browser's part with each inexact result nudged, and see which values drift."""
    depth: dict[Node, int] = {}
    for node in order:
        below = max((depth[part] for part in lowering.parts(node)), default=0)
        primitive = primitive_of(node)
        depth[node] = below + bool(primitive and (below or not primitive.operation.exact))
    if max(depth.values(), default=0) <= _SHORT_CHAIN:
        return set()
    graph, unstable = lowering.graph, set()
    for state in (*graph.samples[:3], *graph.samples[-_STATES_TRIED + 3 :]):
        nudged: dict[Node, Any] = {}
        for node in order:
            parts, value = lowering.parts(node), graph.value(node, state)
            if depth[node] and (primitive := primitive_of(node)):
                inputs = [nudged[part] for part in parts]
                with graph.evaluation():
                    (value,) = primitive.map([[item] for item in inputs], (), bool(first_failure(inputs)))
                    if not primitive.operation.exact and _is_float(value):
                        value = value * _NUDGE
            elif depth[node] and len(parts) == 1 and not isinstance(lowering.of(node), tuple):
                original, value = value, nudged[parts[0]]
                is_comparable = depth[node] > _SHORT_CHAIN and _is_float(original) and _is_float(value)
                if is_comparable and not close(np.asarray(original), np.asarray(value), 1e-7):
                    unstable.add(node)
            nudged[node] = value
    return unstable


def _is_float(value: Any) -> bool:
    array = None if type(value) is Failure else portable(value)
    return array is not None and array.dtype.kind == "f"
