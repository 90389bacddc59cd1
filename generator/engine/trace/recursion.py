"""A recursion is written out call by call. Where a control with few values sets its depth, that is done for each."""

import ast
import inspect
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from .branches import by_values
from .heap import Reach
from .live import Live
from .recorder import Recorder
from .source import Definition

_MOST_DEPTHS = 24
_MOST_CALLS = 1100  # over all depths: a binary tree of up to nine levels
_BRANCHES_IN_A_LOOP = 4


def traced_call(
    tracer: Recorder, function: Any, definition: Definition, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    found = _live_depth(tracer, function, definition, args, kwargs)
    if found is None:
        return tracer.interpret(function, definition, args, kwargs)
    depth, values = found

    def at(value: int) -> Any:
        given = [value if each is depth else each for each in (*args, *kwargs.values())]
        return tracer.call(function, *given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True)))

    return by_values(tracer, depth, values, at, function, *args, *kwargs.values())


def _live_depth(
    tracer: Recorder, function: Any, definition: Definition, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[Live, list[int]] | None:
    """A live whole number that the function tests before it calls itself, and its values."""
    branches = _branches(definition)
    if not branches or tracer.checks or any(frame.definition is definition for frame in tracer.frames):
        return None
    lives = Reach(tracer.heap, function, *args, *kwargs.values()).lives
    if tracer.domains.is_few([tracer.node(live) for live in lives if not live._outdated]):
        return None  # a table is smaller
    tests = [node.test for node in ast.walk(definition) if isinstance(node, ast.If | ast.IfExp)]
    tested = {node.id for test in tests for node in ast.walk(test) if isinstance(node, ast.Name)}
    given = dict(zip(inspect.signature(function, follow_wrapped=False).parameters, args, strict=False)) | dict(kwargs)
    for name, value in given.items():
        if name in tested and type(value) is Live and type(tracer.example(value)) is int:
            values = tracer.domains.all_values(tracer.node(value)) or []
            are_few = 0 < len(values) <= _MOST_DEPTHS and all(type(each) is int and each < 64 for each in values)
            if are_few and sum(max(branches**each, each) for each in values) <= _MOST_CALLS:
                return value, sorted(values)
    return None


@cache
def _branches(definition: Definition) -> int:
    """About how many times the function calls itself."""

    def calls_in(node: ast.AST) -> int:
        is_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
        repeats = _BRANCHES_IN_A_LOOP if isinstance(node, ast.For | ast.While | ast.ListComp | ast.GeneratorExp) else 1
        return is_call + repeats * sum(map(calls_in, ast.iter_child_nodes(node)))

    name = getattr(definition, "name", None)
    return calls_in(definition)
