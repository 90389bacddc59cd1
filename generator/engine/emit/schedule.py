"""How one loop's body is laid out: which arrays are fused into their users, and which can be changed in place.

Every array variable owns its memory. An operation that keeps an array (a change, a conditional, the next turn) takes
it over if nothing reads it afterwards, and otherwise copies it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from ..ir.nodes import Cond, Loop, Node, Region, Result, body_of, is_within
from ..ir.types import Type
from ..ops.lowering import Lowering, primitive_of

Path = tuple[tuple[Node, bool], ...]  # the tests that lead to a region, each with its outcome

VIEWS = {"take", "expand", "transpose", "broadcast", "reshape", "arange", "slice"}  # an element costs one look-up
IN_PLACE = {"put", "append", "advance"}
PASSING = {"check", "narrow"}


@dataclass(frozen=True)
class _Use:
    position: float
    path: Path
    user: Node | None  # None for the next turn
    keeps: bool


class Schedule:
    def __init__(self, lowering: Lowering, loop: Loop, wanted: Iterable[int]) -> None:
        self.lowering, self.loop = lowering, loop
        self.variables, nodes, _ = body_of(loop, wanted, lambda node: lowering.parts(node) or ())
        self.steps = [node for node in nodes if lowering.stand_in(node) is node and not lowering.is_compound(node)]
        self._position = {node: position for position, node in enumerate(self.steps)}
        self._uses: defaultdict[Node, list[_Use]] = defaultdict(list)
        for node in self.steps:
            for source, path, keeps in self._inputs(node):
                self._uses[self.array(source)].append(_Use(self._position[node], path, node, keeps))
        for index in self.variables:
            self._uses[self.array(loop.updates[index])].append(_Use(inf, (), None, keeps=True))
        self.fused: set[Node] = set()
        for node in reversed(self.steps):
            if self._can_fuse(node):
                self._fuse(node)

    def resolved(self, node: Node) -> Node:
        """The node that is computed for this one. What lies outside every loop is left to the page's evaluator."""
        while node.region and (stand_in := self.lowering.stand_in(node)) is not node:
            node = stand_in
        return node

    def array(self, node: Node) -> Node:
        """The node that holds this one's memory."""
        node = self.resolved(node)
        while node.region and name_of(node) in PASSING and self.type(node).shape:
            node = self.resolved(node.inputs[0])
        return node

    def type(self, node: Node) -> Type:
        return self.lowering.type_of(self.resolved(node)).stored

    def path(self, region: Region | None) -> Path:
        arms = [arm for arm in region or () if arm.test and self.loop.body in arm]
        return tuple((self.resolved(arm.test), arm.outcome) for arm in reversed(arms) if arm.test)

    def _inputs(self, node: Node) -> Sequence[tuple[Node, Path, bool]]:
        """Each input, with where it is used and whether it is kept."""
        path = self.path(node.region)
        if isinstance(node, Cond):
            test = self.resolved(node.inputs[0])
            return [
                (arm, (*path, (test, outcome)), True)
                for arm, outcome in zip(node.inputs[1:], (True, False), strict=True)
            ]
        if isinstance(node, Result) or (name_of(node) in PASSING and self.type(node).shape):
            return []
        kept = len(node.parameters) if isinstance(node, Loop) else int(name_of(node) in IN_PLACE)
        return [(source, path, index < kept) for index, source in enumerate(node.inputs)]

    def is_elementwise(self, node: Node | None) -> bool:
        """Whether any one element of the node can be computed by itself."""
        primitive = primitive_of(node) if node else None
        return primitive is not None and (primitive.definition.elementwise or primitive.name in VIEWS)

    def _can_fuse(self, node: Node) -> bool:
        uses, shape = self._uses[node], self.type(node).shape
        if not (shape and self.is_elementwise(node) and uses) or any(use.keeps for use in uses):
            return False
        for use in uses:
            name = name_of(use.user) if use.user else ""
            if not (self.is_elementwise(use.user) or name in ("put", "length")) or (
                name == "reshape" and len(shape) > 1
            ):
                return False
        if name_of(node) not in VIEWS:
            reads = [use for use in uses if use.user and name_of(use.user) != "length"]
            if len(reads) > 1 or any(
                use.user and len(self.type(use.user).shape) > len(shape) and name_of(use.user) != "put" for use in reads
            ):
                return False
        # Reading later must not come after a change to what is read.
        first, last = self._position[node], max(use.position for use in uses)
        return not any(
            use.keeps and first < use.position <= last for source in self._sources(node) for use in self._uses[source]
        )

    def _sources(self, node: Node) -> set[Node]:
        found, pending = set(), [node]
        while pending:
            for source in map(self.array, pending.pop().inputs):
                if self.type(source).shape and source not in found:
                    found.add(source)
                    pending += [source] if source in self._position and self.is_elementwise(source) else []
        return found

    def _fuse(self, node: Node) -> None:
        """Its inputs are then read wherever it is."""
        self.fused.add(node)
        for source in {self.array(source) for source in node.inputs}:
            own = [use for use in self._uses[source] if use.user is node]
            moved = [_Use(use.position, use.path, node, keeps=False) for use in self._uses[node] for _ in own]
            self._uses[source] = [use for use in self._uses[source] if use.user is not node] + moved

    def can_take_over(self, user: Node | None, source: Node, outcome: bool | None = None) -> bool:
        """Whether `user` (None for the next turn) may keep the source's memory. `outcome` picks a conditional's arm."""
        source = self.array(source)
        if not is_within(source, self.loop.body):
            return False
        uses = self._uses[source]
        ours = next(
            use for use in uses if use.user is user and use.keeps and (outcome is None or use.path[-1][1] is outcome)
        )
        return all(
            use is ours
            or use.position < ours.position
            or any((test, not taken) in ours.path for test, taken in use.path)
            for use in uses
        )

    def is_unread(self, node: Node) -> bool:
        return not self._uses[node]

    def is_kept(self, node: Node) -> bool:
        return any(use.keeps for use in self._uses[node])


def name_of(node: Node) -> str:
    return primitive.name if (primitive := primitive_of(node)) else ""
