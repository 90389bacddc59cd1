"""The state of a chapter while it runs on symbolic controls."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType, SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from ...errors import UsageError
from ..dials import Dial
from ..failures import Refusal, Site, Stop, Untraceable
from ..graph import Graph
from ..nodes import Function, Node
from ..planning.claims import Claim
from ..planning.lowering import Lowering
from ..run import Run, current_run
from ..tables.store import Store
from ..templates import Layout, Template, select
from .code import Code, is_library
from .live import Live, node_of

_S = TypeVar("_S", bound=Stop)

Guard = tuple[Node, bool]  # a condition, and what it is in the branch being traced
Intercept = Callable[[Any, Sequence[Any], Mapping[str, Any]], Any]


@dataclass
class Attempt:
    """A function being traced, which becomes a table if that fails."""

    function: Any
    guards: int  # how many were in force on entry
    first_node: int
    budget: Callable[[int], bool]  # whether the function may have this many nodes
    forced: Sequence[bool] = ()  # the outcomes of its first live conditions, on the path being followed
    decisions: list[Guard] = field(default_factory=list)
    try_blocks: int = 0
    showed: bool = False


class Tracer(Run):
    def __init__(self, graph: Graph, code: Code, store: Store, intercept: Intercept) -> None:
        super().__init__()
        self.graph, self.code, self.store, self.intercept = graph, code, store, intercept
        self.lowering = Lowering(graph)
        self.claims: list[Claim] = []
        self.required: list[Node] = []  # must have a value at every position, shown or not
        self.row_sites: list[Site] = []
        self.guards: list[Guard] = []
        self.attempts: list[Attempt] = []
        self.abandoned = 0  # nodes made by attempts that became tables
        self.try_blocks = 0
        self.promoted: dict[int, tuple[Any, Live]] = {}  # plain objects whose contents have become live
        self.live_ambient: Live | None = None
        self.named_in_functions: set[Dial] = set()
        self.settled: dict[Node, list[Any]] = {}
        self.outer_site: Site = ()  # for work done on a statement's behalf after it has run
        self.stopped: Stop | None = None

    def control(self, dial: Dial) -> Live:
        return Live(self.graph.source(dial, self.site()))

    def announce(self, name: str) -> None:
        if self.graph.evaluating:
            raise UsageError(
                f"`{name}` is called in a function that has to be precomputed",
                f"return the numbers from the function, and call `{name}` outside it",
            )
        if self.guards:
            raise self.stop(
                Refusal(
                    f"a control cannot decide whether `{name}` is called",
                    "make the data conditional instead",
                    "plot.lines(x, first if switch else second)",
                    self.site(),
                )
            )
        for attempt in self.attempts:
            attempt.showed = True

    def stop(self, error: _S) -> _S:
        """Remember a stop, so that a bare `except:` cannot make it go away."""
        error.site = error.site or self.site()
        self.stopped = error
        return error

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise self.stopped

    def site(self) -> Site:
        frames = []
        frame: FrameType | None = sys._getframe(1)
        while frame:
            if frame.f_code.co_filename in self.code.files:
                frames.append((frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
        return tuple(reversed(frames)) or self.outer_site

    def see(self, value: Any) -> Any:
        found = self.promoted.get(id(value))
        return value if found is None else found[1]

    def is_transparent(self, item: Any) -> bool:
        """Whether an object may hold live values in its attributes."""
        module = type(item).__module__
        is_ours = module.startswith("explorable.") and type(item) is not Live
        return is_ours or type(item) is SimpleNamespace or self.code.owns(type(item))

    def is_traceable_class(self, owner: Any) -> bool:
        return isinstance(owner, type) and (self.code.owns(owner) or is_library(owner.__module__))

    def holds_live(self, value: Any) -> bool:
        """Whether the value is live, or has a live one in its lists, tuples and slices."""
        if type(value) is Live or id(value) in self.promoted:
            return True
        if type(value) is slice:
            value = value.start, value.stop, value.step
        is_nested = type(value) in (list, tuple) and not {int, float, str}.issuperset(map(type, value))
        return is_nested and any(map(self.holds_live, value))

    def record(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Node:
        """A node for a call with no side effects."""
        inputs: list[Node] = []

        def lay_out(value: Any) -> Layout:
            value = self.see(value)
            if type(value) is Live:
                inputs.append(node_of(self, value))
            elif isinstance(value, Node):
                inputs.append(value)
            elif self.holds_live(value):
                parts = (value.start, value.stop, value.step) if type(value) is slice else value
                return type(value), tuple(map(lay_out, parts))
            else:
                inputs.append(self.graph.constant(value))
            return None

        template = Template(function, [lay_out(value) for value in (*args, *kwargs.values())], list(kwargs))
        return self.add(template, template.key, inputs)

    def add(self, function: Function, key: Any, inputs: Sequence[Node]) -> Node:
        if any(attempt.try_blocks for attempt in self.attempts):
            raise self.stop(Untraceable("a `try` cannot follow a control", "move it into a function of its own"))
        if "raise" in np.geterr().values() and (self.attempts or self.try_blocks or function.costly):
            what = "numpy cannot be set to raise errors around a live value"
            raise self.stop(Untraceable(what, "move the `np.errstate` and the `try` into a function"))
        size = len(self.graph.nodes)
        is_full = size - self.abandoned > self.graph.limits.graph_size
        if any(is_full or not attempt.budget(size - attempt.first_node) for attempt in self.attempts):
            raise self.stop(Untraceable("this loop is too long to repeat in the browser", "move it into a function"))
        if is_full:
            names = ", ".join(sorted({dial.name for node in inputs for dial in node.dials}))
            raise self.stop(
                Refusal(
                    f"more than {self.graph.limits.graph_size:,} operations follow the controls ({names})",
                    "move the loop into a function, or raise `graph_size` under [limits] in site.toml",
                )
            )
        node = self.graph.call(function, key, inputs, self.site(), guarded=bool(self.guards))
        if not self.guards:
            if self.try_blocks:
                self.required.append(node)
            try:
                self.graph.require(node, {})
            except Refusal as refusal:
                raise self.stop(refusal) from None
        return node

    def where_reached(self, node: Node, otherwise: Any) -> Node:
        """The node in the branch being traced, and a constant elsewhere."""
        for condition, outcome in reversed(self.guards):
            node = self.record(select, condition, *((node, otherwise) if outcome else (otherwise, node)))
        return node

    @contextmanager
    def under(self, guards: Sequence[Guard]) -> Iterator[None]:
        before, self.guards = self.guards, list(guards)
        try:
            yield
        finally:
            self.guards = before

    def example(self, value: Any) -> Any:
        return self.graph.example(node_of(self, value)) if type(value) is Live else value


def tracing() -> Tracer | None:
    """The tracer, if operations are being recorded just now."""
    run = current_run()
    return run if isinstance(run, Tracer) and not run.graph.evaluating else None


def the_tracer() -> Tracer:
    tracer = tracing()
    assert tracer is not None, "there is a live value only while a chapter is traced"
    return tracer
