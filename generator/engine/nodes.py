"""The nodes of a chapter's graph: constants, controls, and calls on other nodes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .dials import Dial
from .failures import Failure, Site


class Function:
    """What a call node does with the values of its inputs."""

    name: str
    run: Callable[..., Any]
    costly = False  # it runs code that we know nothing of
    has_failed = False  # set by a costly function that raised for some arguments
    lazy = False  # a failure in one input need not fail the result

    def map(self, columns: Sequence[Sequence[Any]], site: Site, tainted: bool) -> list[Any]:
        """Run on each row of arguments. `tainted` says whether any of them may be a Failure."""
        if not tainted or self.lazy:
            try:
                return list(map(self.run, *columns))
            except Exception:
                pass  # the loop below finds the rows that raise
        return [self._attempt(row, site) for row in zip(*columns, strict=True)]

    def _attempt(self, row: Sequence[Any], site: Site) -> Any:
        if not self.lazy and (failure := first_failure(row)):
            return failure
        try:
            return self.run(*row)
        except Exception as error:
            return Failure.of(error, site)


def first_failure(values: Iterable[Any]) -> Failure | None:
    return next((value for value in values if type(value) is Failure), None)


@dataclass(eq=False, repr=False, kw_only=True)
class Node:
    number: int  # greater than that of every input
    dials: frozenset[Dial] = frozenset()
    inputs: tuple["Node", ...] = ()
    site: Site = ()


@dataclass(eq=False, repr=False, kw_only=True)
class Constant(Node):
    value: Any


@dataclass(eq=False, repr=False, kw_only=True)
class Source(Node):
    dial: Dial


@dataclass(eq=False, repr=False, kw_only=True)
class Call(Node):
    function: Function
    guarded: bool = False  # reached only inside a branch, so it may fail where the branch is not taken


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


def dials_of(nodes: Iterable[Node]) -> frozenset[Dial]:
    return frozenset().union(*(node.dials for node in nodes))
