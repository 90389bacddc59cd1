"""A graph as readable code."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from .nodes import Call, Cond, Constant, Input, Loop, Node, Region, Result, body_of, target_of, upstream


def print_graph(targets: Iterable[Node], remark: Callable[[Node], str] = lambda _: "") -> str:
    """One line for each node that the targets need, with a loop's body under the loop."""

    def inputs(node: Node) -> Sequence[Node]:
        equivalent = node.equivalent if isinstance(node, Call) else None
        return [equivalent] if equivalent else node.inputs

    nodes = sorted(upstream(targets, inputs=inputs), key=lambda node: node.number)
    return "\n".join(_Printer(remark).block(nodes, None, ""))


class _Printer:
    def __init__(self, remark: Callable[[Node], str]) -> None:
        self.remark = remark
        self.names: dict[Node, str] = {}

    def name(self, node: Node) -> str:
        if isinstance(node, Constant):
            return _literal(node)
        if isinstance(node, Input):
            return node.control.name
        if same := self._same_as(node):
            return self.name(same)
        return self.names.setdefault(node, f"%{len(self.names)}")

    def _same_as(self, node: Node) -> Node | None:
        """The node that this one only repeats, unless there is something to say of it."""
        if not isinstance(node, Call) or self.remark(node):
            return None
        is_truth = target_of(node) is bool and str(node.inputs[0].type) == "bool"
        return node.equivalent or (node.inputs[0] if is_truth else None)

    def block(self, nodes: Iterable[Node], body: Region | None, indent: str) -> Iterator[str]:
        opened: list[Region] = []
        for node in nodes:
            if isinstance(node, Constant | Input) or self._same_as(node):
                continue
            arms = [region for region in node.region or () if body and body in region and region is not body][::-1]
            for depth, arm in enumerate(arms):
                if opened[: depth + 1] != arms[: depth + 1] and arm.test:
                    yield f"{indent}{'    ' * depth}if {'' if arm.outcome else 'not '}{self.name(arm.test)}:"
            opened, inner = arms, indent + "    " * len(arms)
            if isinstance(node, Loop):
                yield from self._loop(node, inner)
                continue
            expression, remark = self._expression(node), self.remark(node)
            line = f"{inner}{self.name(node)}{f': {node.type}' if node.type else ''} = {expression}"
            yield f"{line:<60}  # {remark}" if remark else line

    def _expression(self, node: Node) -> str:
        if isinstance(node, Call) and node.equivalent:
            return self.name(node.equivalent)
        operands = list(map(self.name, node.inputs))
        if isinstance(node, Cond):
            return f"{operands[1]} if {operands[0]} else {operands[2]}"
        if isinstance(node, Result):
            return f"{operands[0]}[{node.index}]"
        assert isinstance(node, Call)
        return f"{node.function.name}({', '.join(operands)})"

    def _loop(self, loop: Loop, indent: str) -> Iterator[str]:
        yield f"{indent}{self.name(loop)} = loop:"
        for parameter, initial in zip(loop.parameters, loop.initial, strict=True):
            yield f"{indent}    {self.name(parameter)}: {parameter.type} = {self.name(initial)}"
        yield f"{indent}    while {self.name(loop.parameters[0])}:"
        _, body, _ = body_of(loop, range(len(loop.parameters)), lambda node: node.inputs)
        yield from self.block(body, loop.body, f"{indent}        ")
        names, updates = (", ".join(map(self.name, nodes)) for nodes in (loop.parameters, loop.updates))
        yield f"{indent}        {names} = {updates}"


def _literal(node: Constant) -> str:
    value = node.value.item() if isinstance(node.value, np.ndarray) and not node.value.ndim else node.value
    text = repr(value)
    if len(text) <= 24 and not isinstance(value, np.ndarray):
        return text
    return f"<{node.type or type(value).__name__}>"
