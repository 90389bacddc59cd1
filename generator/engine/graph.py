"""A chapter's graph, and the value of any node at one state of the controls."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import numpy as np

from ..limits import Limits
from .dials import Dial, State, describe_state
from .failures import Failure, Refusal, Site
from .foresight import foreseen_size
from .nodes import Call, Constant, Function, Node, Source, dials_of, first_failure, upstream
from .values import SCALARS, Array, fresh, identity, weight

_CORNERS, _RANDOM_SAMPLES = 16, 7
_REMEMBERED_NUMBERS = 20_000_000
REMEMBERED_ON_GRIDS = 16_000_000


class Graph:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.dials: list[Dial] = []
        self.nodes: list[Node] = []
        # The start, corners and random states. Types, sizes and rewrites are judged at these.
        self.samples: list[dict[Dial, Any]] = [{} for _ in range(1 + _CORNERS + _RANDOM_SAMPLES)]
        self.evaluating = False
        self._interned: dict[Hashable, Node] = {}
        self._values: dict[tuple[Node, tuple[Any, ...]], Any] = {}
        self._remembered = 0
        self.grid_values: dict[Hashable, tuple[Array, int]] = {}  # from recent grids, with the room they take
        self._grid_numbers = 0
        self._weights: dict[Node, list[Any]] = {}

    def source(self, dial: Dial, site: Site) -> Source:
        dial.number = len(self.dials)
        self.dials.append(dial)
        random = Random(dial.number)
        for index in range(_CORNERS):
            pattern = -index % _CORNERS  # all low, then all high
            high = pattern >> dial.number & 1 if dial.number < 4 or index < 2 else random.getrandbits(1)
            self.samples[1 + index][dial] = dial.ends[1 if index == 1 else high]
        for state in self.samples[1 + _CORNERS : 1 + _CORNERS + _RANDOM_SAMPLES]:
            state[dial] = dial.draw(random)
        node = Source(number=len(self.nodes), dials=frozenset([dial]), site=site, dial=dial)
        self.nodes.append(node)
        return node

    def constant(self, value: Any) -> Node:
        """A node for the value as it is now; later changes to the object do not reach it."""
        key = identity(value) if isinstance(value, (*SCALARS, np.ndarray)) else object()
        if key not in self._interned:
            self._add(key, Constant(number=len(self.nodes), value=fresh(value)))
        return self._interned[key]

    def call(self, function: Function, key: Hashable, inputs: Sequence[Node], site: Site, guarded: bool) -> Call:
        """The one node for this function (named by `key`) of these inputs."""
        key = (key, *inputs)
        if key not in self._interned:
            node = Call(
                number=len(self.nodes),
                dials=dials_of(inputs),
                inputs=tuple(inputs),
                site=site,
                function=function,
                guarded=guarded,
            )
            self._add(key, node)
        found = self._interned[key]
        assert isinstance(found, Call)
        found.guarded &= guarded
        return found

    def _add(self, key: Hashable, node: Node) -> None:
        self.nodes.append(node)
        self._interned[key] = node

    @contextmanager
    def evaluation(self) -> Iterator[None]:
        """While this lasts, the author's code runs on plain values and nothing is recorded."""
        before, self.evaluating = self.evaluating, True
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self.evaluating = before

    def value(self, target: Node, state: State) -> Any:
        """What plain Python gives at this state, or a Failure."""
        found: dict[Node, Any] = {}

        def place(node: Node) -> tuple[Node, tuple[Any, ...]]:
            return node, tuple([state.get(dial, dial.start) for dial in node.dials])

        def known(node: Node) -> bool:
            if isinstance(node, Constant):
                found[node] = node.value
            elif (key := place(node)) in self._values:
                found[node] = self._values[key]
            return node in found

        if known(target):
            return found[target]
        with self.evaluation():
            for node in upstream([target], known):
                found[node] = value = self._compute(node, [found[source] for source in node.inputs], state)
                size = weight(value)
                if size < 100 or not state or self._remembered + size < _REMEMBERED_NUMBERS:
                    self._values[place(node)] = value
                    self._remembered += size
        return found[target]

    def _compute(self, node: Node, arguments: list[Any], state: State) -> Any:
        if isinstance(node, Source):
            return node.dial.value_at(state.get(node.dial, node.dial.start))
        assert isinstance(node, Call)
        self._check_size(node, state, foreseen_size(getattr(node.function, "target", None), arguments))
        (value,) = node.function.map([[item] for item in arguments], node.site, bool(first_failure(arguments)))
        self._check_size(node, state, value.size if isinstance(value, np.ndarray) else 0)
        return value

    def _check_size(self, node: Node, state: State, size: float) -> None:
        if size > self.limits.array_size:
            raise Refusal(
                f"this array has {size:,.0f} elements at {describe_state(state, node.dials)}, "
                f"over the limit of {self.limits.array_size:,}",
                "make it smaller, or raise `array_size` under [limits] in site.toml",
                site=node.site,
            )

    def sampled(self, node: Node) -> Iterator[tuple[State, Any]]:
        """The node's value at each distinct sample state where it has one."""
        if isinstance(node, Constant):
            yield {}, node.value
            return
        seen = set()
        for state in self.samples:
            positions = tuple([state.get(dial, dial.start) for dial in node.dials])
            if positions not in seen:
                seen.add(positions)
                if type(value := self.value(node, state)) is not Failure:
                    yield state, value

    def example(self, node: Node) -> Any:
        """A value of the node, at the start if possible; a Failure if no sample state has one."""
        start = self.value(node, {})
        return start if type(start) is not Failure else next((value for _, value in self.sampled(node)), start)

    def weights(self, node: Node) -> list[int]:
        """How many numbers the node holds at each sample state."""
        if node not in self._weights:
            self._weights[node] = [weight(value) for _, value in self.sampled(node)] or [1]
        return self._weights[node]

    def remember_grid(self, key: Hashable, values: Array, numbers_each: int) -> None:
        room = values.size * (numbers_each + 4)
        self.grid_values[key] = values, room
        self._grid_numbers += room
        while self._grid_numbers > REMEMBERED_ON_GRIDS:
            self._grid_numbers -= self.grid_values.pop(next(iter(self.grid_values)))[1]

    def types(self, node: Node) -> set[type]:
        return {type(value) for _, value in self.sampled(node)}

    def add_sample(self, state: State) -> None:
        self.samples.append(dict(state))
        self._weights.clear()

    def require(self, node: Node, state: State) -> Any:
        value = self.value(node, state)
        if type(value) is Failure:
            raise value.refusal(describe_state(state, node.dials))
        return value
