"""Loops for recipes. A body is called once, on terms that stand for any turn, and becomes generated JavaScript."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from ..ir.nodes import Loop, Node, Parameter, Region, Result, body_of
from ..ir.types import NEVER, Type
from .shaping import full, reshape, size, take
from .terms import Builder, Term, as_array, assume, cast, current_builder, kind, length, node_of, op, shape, type_of

State = tuple[Any, ...]

_USUAL_LENGTH = 10  # stands for a live number of turns or elements, in estimates of work


def while_loop(turn: Callable[..., State], go: Any, *state: Any, turns: int = _USUAL_LENGTH) -> State:
    """The last state of this loop, which must end, and in which each value keeps its kind and shape:

    while go:
        go, *state = turn(*state)
    """
    builder = current_builder()
    graph, initial = builder.graph, [as_array(value) for value in (go, *state)]
    types = [Type(frozenset(kind(value)), type_of(value).shape) for value in initial]
    with graph.within(region := Region(graph.region)), builder.assuming() as assumptions:
        parameters = [
            graph.add(Parameter(type=each, region=region, page_only=True, site=builder.site)) for each in types
        ]
        ends = turn(*(Term(builder, node, each) for node, each in zip(parameters[1:], types[1:], strict=True)))
        updates = [node_of(builder, cast(end, kind(first))) for end, first in zip(ends, initial, strict=True)]
    loop = Loop(
        body=region,
        parameters=tuple(parameters),
        updates=tuple(updates),
        checks=tuple(holds.node for holds in assumptions),
        work=0,
        is_bounded=True,
        is_counted=True,
        site=builder.site,
        page_only=True,
        type=NEVER,
    )
    _, steps, outside = body_of(loop, range(len(parameters)), lambda node: node.inputs)
    loop.inputs = (*(node_of(builder, value) for value in initial), *outside)
    loop.work = turns * sum(map(_work, steps))
    graph.add(loop)
    return tuple(_result(builder, loop, index, types[index]) for index in range(1, len(types)))


def _result(builder: Builder, loop: Loop, index: int, of_type: Type) -> Term:
    node = builder.graph.add(Result(inputs=(loop,), index=index, type=of_type, site=loop.site))
    return Term(builder, node, of_type)


def _work(node: Node) -> float:
    if isinstance(node, Loop):
        return node.work
    is_light = isinstance(node, Result) or getattr(getattr(node, "function", None), "name", "") in ("put", "take")
    return 1 if is_light or not node.type else prod(count or _USUAL_LENGTH for count in node.type.shape)


def for_loop(start: Any, stop: Any, body: Callable[..., Any], *state: Any, turns: int = 0) -> Any:
    """The last state of this loop. A state of one value is not in a tuple.

    for index in range(start, stop):
        state = body(index, *state)
    """

    def turn(index: Any, *values: Any) -> State:
        ends = body(index, *values)
        return index + 1 < stop, index + 1, *(ends if len(state) > 1 else [ends])

    turns = turns or (_USUAL_LENGTH if isinstance(stop, Term) else int(stop) // (1 + isinstance(start, Term)) + 1)
    _, *last = while_loop(turn, op("less", start, stop), start, *state, turns=turns)
    return tuple(last) if len(last) > 1 else last[0]


def with_row(target: Any, index: Any, row: Any) -> Any:
    """`target[index] = row`, for an index that is known to be in range and not negative."""
    within = shape(target)[1:]
    count = reduce(lambda total, each: total * each, within, 1)
    return op("put", target, index * count + reshape(op("arange", count), within) if within else index, row)


def for_each_matrix(function: Callable[..., State], *stacks: Any) -> State:
    """Apply a function of matrices along the leading axes, which the stacks must share, as `np.linalg` does."""
    leading = shape(stacks[0])[:-2]
    if not leading:
        return function(*stacks)
    matrices = [reshape(stack, (-1, *shape(stack)[-2:])) for stack in stacks]
    count = length(matrices[0])
    assume(size(stacks[0]) > 0)
    with current_builder().assuming():  # only the kinds and shapes of these are used
        firsts = function(*(take(stack, 0, 0) for stack in matrices))

    def fill(index: Any, *results: Any) -> Any:
        found = function(*(take(stack, index, 0) for stack in matrices))
        filled = tuple(with_row(result, index, item) for result, item in zip(results, found, strict=True))
        return filled if len(filled) > 1 else filled[0]

    blanks = [cast(full((count, *shape(first)), np.False_), kind(first)) for first in firsts]
    results = for_loop(0, count, fill, *blanks)
    return tuple(
        _of_kinds(reshape(result, (*leading, *shape(first))), type_of(first))
        for result, first in zip(results if len(blanks) > 1 else [results], firsts, strict=True)
    )


def _of_kinds(term: Term, like: Type) -> Term:
    return Term(term.builder, term.node, replace(term.type, kinds=like.kinds, blurred=like.blurred))
