"""The nodes of a chapter's graph.

A node made by the tracer holds the function that the author called, so it means just what Python means. Lowering gives
it an `equivalent` made of primitives and loops, which only the page runs.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..control import Control
from ..errors import Failure, Site, Unsupported
from .types import Type


class Function:
    """What a call node does with the values of its inputs."""

    name: str
    key: Hashable  # equal for functions that give the same results
    run: Callable[..., Any]
    target: Callable[..., Any] | None = None  # the real function, if this is a plain call to one
    reads_data = False  # from a file that is not public
    opaque = False  # it runs code that we know nothing of
    cost = 0.0  # of one call, in operations on small arrays, if that is more than the size of the result suggests
    has_failed = False  # set by an opaque function that raised for some arguments

    def size_estimate(self, arguments: Sequence[Any]) -> float:
        """How large the result will be, where that can be told before it is allocated."""
        return 0

    def map(self, columns: Sequence[Sequence[Any]], site: Site, may_have_failed: bool) -> list[Any]:
        """A result or a Failure for each row of arguments."""
        if columns and not may_have_failed and len(columns[0]) > 1:
            with suppress(Exception):  # the rows that raise are found one by one
                if len(results := list(map(self.run, *columns))) == len(columns[0]):  # StopIteration ends a map
                    return results
        results = []
        for row in zip(*columns, strict=True) if columns else [()]:
            if may_have_failed and (failure := first_failure(row)):
                results.append(failure)
                continue
            try:
                results.append(self.run(*row))
            except Exception as error:  # raised by the author's call, and reported if anything shown needs the value
                results.append(Failure.of(error, site))
        return results


def first_failure(values: Iterable[Any]) -> Failure | None:
    return next((value for value in values if type(value) is Failure), None)


@dataclass(frozen=True, eq=False)
class Region:
    """One arm of a branch, or with no `test` the body of a loop. Its nodes run only when it does."""

    parent: "Region | None"
    test: "Node | None" = None
    outcome: bool = True

    def __iter__(self) -> Iterator["Region"]:
        """This region and those around it, innermost first."""
        region: Region | None = self
        while region:
            yield region
            region = region.parent

    @property
    def loop(self) -> "Region | None":
        return next((region for region in self if region.test is None), None)


@dataclass(eq=False, repr=False, kw_only=True)
class Node:
    number: int = 0  # greater than that of every input
    controls: frozenset[Control] = frozenset()
    inputs: tuple["Node", ...] = ()
    site: Site = ()
    type: Type | None = None  # ask `Lowering.type_of`, which fills it in
    region: Region | None = None  # only inside a loop; all other nodes are computed on demand
    guarded: bool = True  # Python reaches it only in a branch or loop, so elsewhere it may fail
    page_only: bool = False  # it depends on a loop's variables or results, so Python has no value for it
    is_simulated: bool = False  # it depends on a loop or a routine, so Python takes long over it
    private: bool = False  # it depends on data from a file

    def __repr__(self) -> str:
        return f"%{self.number}"


@dataclass(eq=False, repr=False, kw_only=True)
class Constant(Node):
    value: Any
    # If it is private for coming from single values of the data: for each, the identities of the columns that have it.
    origins: frozenset[frozenset[Hashable]] = frozenset()


@dataclass(eq=False, repr=False, kw_only=True)
class Input(Node):
    control: Control


@dataclass(eq=False, repr=False, kw_only=True)
class Call(Node):
    function: Function
    equivalent: Node | None = None  # the same value as the tracer found it, by following a loop or a routine
    reason: Unsupported | None = None  # why it has none
    is_formula: bool = False  # it follows no control, but is too large for the page to be given its value
    tolerance: float = 0  # how far the equivalent may be from it, if it is the result of an iterative method
    floor: float = 0  # the same, but not as a share of the value


@dataclass(eq=False, repr=False, kw_only=True)
class Cond(Node):
    """`if_true if test else if_false`, for the inputs (test, if_true, if_false). The arm not taken may fail."""


@dataclass(eq=False, repr=False, kw_only=True)
class Parameter(Node):
    """A variable of a loop, as it stands at the start of a turn."""


@dataclass(eq=False, repr=False, kw_only=True)
class Loop(Node):
    """
    parameters = initial
    while parameters[0]:
        compute(checks)
        parameters = updates

    Its inputs are the initial values, and then the nodes from outside that the body uses.
    """

    body: Region
    parameters: tuple[Parameter, ...]
    updates: tuple[Node, ...]
    checks: tuple[Node, ...]
    work: float  # roughly how many operations on numbers a run takes
    is_bounded: bool  # it has only `for` loops, so it is sure to end
    is_counted: bool = False  # it is itself a `for` loop, whatever it holds

    @property
    def initial(self) -> tuple[Node, ...]:
        return self.inputs[: len(self.parameters)]


@dataclass(eq=False, repr=False, kw_only=True)
class Result(Node):
    """A variable of its one input, a loop, after the last turn."""

    index: int


@dataclass(frozen=True)
class Claim:
    holds: Node
    error: Node  # the exception to report where it does not
    site: Site


def upstream(
    targets: Iterable[Node],
    known: Callable[[Node], bool] = lambda _: False,
    inputs: Callable[[Node], Iterable[Node]] = lambda node: node.inputs,
) -> list[Node]:
    """The targets and all they depend on, inputs first, stopping at `known` nodes. Graphs are too deep to recurse."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [(node, False) for node in reversed(list(targets))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order.append(node)
        elif node not in seen and not known(node):
            seen.add(node)
            stack.append((node, True))
            stack.extend((source, False) for source in reversed(list(inputs(node))))
    return order


def simulation_cost(node: Node) -> float:
    """What the loops and routines behind the node take in Python, in operations on small arrays."""
    return sum(step.function.cost for step in upstream([node]) if isinstance(step, Call)) if node.is_simulated else 0


def body_of(
    loop: Loop, wanted: Iterable[int], parts: Callable[[Node], Sequence[Node]]
) -> tuple[list[int], list[Node], list[Node]]:
    """For some of a loop's results: the variables that they depend on, the body's nodes, and those from outside it."""

    def needs(node: Node) -> Sequence[Node]:
        tests = [region.test for region in node.region or () if region.test and loop.body in region]
        return [*parts(node), *tests] if is_within(node, loop.body) else []

    variables, found = {0, *wanted}, set[Node]()
    targets = [*loop.checks, *(loop.updates[index] for index in variables)]
    while targets:
        found.update(upstream(targets, found.__contains__, needs))
        added = {index for index, parameter in enumerate(loop.parameters) if parameter in found} - variables
        variables, targets = variables | added, [loop.updates[index] for index in added]
    nodes = sorted(found - set(loop.parameters), key=lambda node: node.number)
    inside = [node for node in nodes if is_within(node, loop.body)]
    return sorted(variables), inside, [node for node in nodes if not is_within(node, loop.body)]


def controls_of(nodes: Iterable[Node]) -> frozenset[Control]:
    return frozenset().union(*(node.controls for node in nodes))


def is_within(node: Node, body: Region) -> bool:
    return node.region is not None and body in node.region


def target_of(node: Node) -> Callable[..., Any] | None:
    """The function of Python's or numpy's that the node calls, if it is such a call."""
    return node.function.target if isinstance(node, Call) else None


def is_opaque(node: Node) -> bool:
    return isinstance(node, Call) and node.function.opaque


def title(node: Node) -> str:
    """What a message calls a node."""
    if not isinstance(node, Call):
        return "this conditional"
    name = node.function.name
    if name == "output":
        return title(node.inputs[0])
    if name in ("call_method", "after_method", "getattr"):
        name = getattr(node.inputs[1], "value", name)
    return name if " " in name else f"`{name}`"
