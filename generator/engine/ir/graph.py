"""A chapter's graph as it is built. Equal nodes are made once."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ...limits import Limits
from ..control import Control
from ..errors import Site
from ..values import SCALARS, fresh, identity
from .nodes import Call, Cond, Constant, Function, Input, Node, Region, controls_of
from .types import Type, join

_N = TypeVar("_N", bound=Node)


class Graph:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.inputs: list[Input] = []
        self.size = 0
        self.region: Region | None = None  # the one being built
        self._interned: dict[Hashable, Node] = {}

    @property
    def controls(self) -> list[Control]:
        return [node.control for node in self.inputs]

    @contextmanager
    def within(self, region: Region | None) -> Iterator[None]:
        before, self.region = self.region, region
        try:
            yield
        finally:
            self.region = before

    def input(self, control: Control, site: Site) -> Input:
        control.number = len(self.inputs)
        kind = join(map(Type.of, control.typical_values))
        self.inputs.append(self.add(Input(controls=frozenset([control]), site=site, control=control, type=kind)))
        return self.inputs[-1]

    def constant(self, value: Any, site: Site = ()) -> Constant:
        """A node for the value as it is now; later changes to the object do not reach it."""
        key = identity(value) if isinstance(value, (*SCALARS, np.ndarray)) else object()
        if key not in self._interned:
            self._interned[key] = self.add(Constant(value=fresh(value), site=site))
        found = self._interned[key]
        assert isinstance(found, Constant)
        return found

    def call(self, function: Function, inputs: Sequence[Node], site: Site) -> Call:
        return self._shared(Call(function=function, inputs=tuple(inputs), site=site), function.key)

    def cond(self, test: Node, if_true: Node, if_false: Node, site: Site) -> Node:
        return if_true if if_true is if_false else self._shared(Cond(inputs=(test, if_true, if_false), site=site), Cond)

    def add(self, node: _N) -> _N:
        node.number, self.size = self.size, self.size + 1
        if node.inputs:
            node.controls = controls_of(node.inputs)
            node.private |= any(source.private for source in node.inputs)
            node.is_simulated = any(source.is_simulated for source in node.inputs)
            node.page_only |= any(source.page_only for source in node.inputs)
            # What does not depend on a loop's variables is computed once, outside it.
            if any(source.region for source in node.inputs):
                node.region = node.region or self.region
        node.is_simulated |= isinstance(node, Call) and bool(node.function.cost)
        return node

    def _shared(self, node: _N, key: Hashable) -> _N:
        """In a loop, a node can stand for another only if it is sure to have run: in the same region or around it."""
        in_loop = self.region is not None and any(source.region for source in node.inputs)
        key = key, *node.inputs
        for region in self.region or () if in_loop else [None]:
            found: Any = self._interned.get((key, region))
            if found is not None:
                return found  # type: ignore[no-any-return]
        self._interned[key, self.region if in_loop else None] = self.add(node)
        return node
