"""How much of its precision a value needs, given what it is used for."""

from typing import Literal

import numpy as np

from ..graph import Graph
from ..nodes import Node
from .lowering import primitive_of

# single: right to one part in two million. coarse: right to 1/8192 of the array's own range, under half a pixel.
Precision = Literal["exact", "single", "coarse"]

FINEST_FIRST: tuple[Precision, ...] = ("exact", "single", "coarse")

_REARRANGING = {"negative", "reshape", "transpose", "expand", "broadcast"}


def precision_of_input(graph: Graph, node: Node, index: int, wanted: Precision) -> Precision:
    """Only indexing and scaling pass a loose precision on; anything else could magnify the error."""
    primitive = primitive_of(node)
    if primitive is None or wanted == "exact":
        return wanted
    name = primitive.name
    if (name in _REARRANGING and index == 0) or (name == "select" and index > 0) or primitive.options == ("f",):
        return wanted
    if name == "multiply" or (name == "divide" and index == 0):
        return wanted if np.ndim(graph.example(node.inputs[1 - index])) == 0 else "single"
    # A part of an array may be drawn alone, and be far smaller than the whole.
    picks = (name == "take" and index == 0) or (name == "where" and index > 0) or name == "concatenate"
    return "single" if picks else "exact"
