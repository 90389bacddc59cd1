"""How much of its precision a value needs, given what it is used for."""

from typing import Literal

from ..ir.nodes import Cond, Loop, Node
from ..ops.lowering import Lowering, primitive_of

# single: right to one part in two million. coarse: right to 1/8192 of the array's own range, under half a pixel.
Precision = Literal["exact", "single", "coarse"]

FINEST_FIRST: tuple[Precision, ...] = ("exact", "single", "coarse")

_REARRANGING = {"negative", "reshape", "transpose", "expand", "broadcast", "check", "narrow"}


def precision_of_input(lowering: Lowering, node: Node, index: int, wanted: Precision) -> Precision:
    """Only indexing and scaling pass a loose precision on; anything else could magnify the error."""
    primitive = primitive_of(node)
    if isinstance(node, Loop) or (isinstance(node, Cond) and lowering.stand_in(node) is node and index == 0):
        return "exact"
    if primitive is None or wanted == "exact":
        return wanted
    name = primitive.name
    if (name in _REARRANGING and index == 0) or primitive.options == ("f",):
        return wanted
    if name == "multiply" or (name == "divide" and index == 0):
        return "single" if lowering.type_of(node.inputs[1 - index]).shape else wanted
    # A part of an array may be drawn alone, and be far smaller than the whole.
    picks = (name == "take" and index == 0) or (name == "where" and index > 0) or name in ("concatenate", "stack")
    return "single" if picks else "exact"
