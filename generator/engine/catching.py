"""Code whose errors the page shows in its place, as a notebook does.

Most such code never raises, so it is first traced as if it could not. When the build then finds a state where something
does, it traces the chapter again with that state among the `failing` ones, and the page learns to test for it.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from . import python
from .control import State
from .errors import NOT_REACHED, AuthorError, Failure, Site
from .ir.nodes import Call, Claim, Node, Region, controls_of, is_opaque, target_of, upstream
from .ops.registry import PureCall
from .run import current_run, direct
from .trace.recorder import Raised
from .trace.tracer import Tracer, tracing
from .verify.search import states_for

_STATES_TRIED = 60

Reached = Sequence[tuple[Node, Region | None]]  # each call that the action makes, and the branch that it stands in


class _Cause(NamedTuple):
    order: int  # in which Python would meet it
    has_struck: Node
    text: Node


class _OnFailure(PureCall):
    """A call that is given the Failure itself, which any other would only pass on."""

    def map(self, columns: Sequence[Sequence[Any]], site: Site, may_have_failed: bool) -> list[Any]:
        return list(map(self.target, *columns))


@direct
def catching_errors(action: Callable[[], Any]) -> Any:
    """Do something that may raise. Gives the error as text, live or not, and "" where there is none.

    Where there is one, nothing that the action logged is shown. The text may stop after the exception's name.
    """
    if not (tracer := tracing()) or tracer.reached is not None:
        return _natively(action)
    starts = [len(items) for items in (tracer.claims, tracer.required, tracer.outputs)]
    tracer.reached, tracer.catches_errors = [], True
    try:
        action()
    except (Raised, AuthorError) as raised:
        tracer.claim(False, raised.error, raised.site)
    finally:
        reached, tracer.reached = tracer.reached, None
    claims, required, outputs = tracer.claims[starts[0] :], tracer.required[starts[1] :], tracer.outputs[starts[2] :]
    with tracer.checking():  # nothing made here must have a value at the start
        tests = [*_in_their_branches(tracer, reached), *required]
        text = _error_text(tracer, reached, tests, claims)
        tests += [tracer.record(python.checked, True, claim.holds) for claim in claims]
        is_fine = tracer.test(tracer.result(tracer.record(operator.eq, text, "")))

        def unless_failed(node: Any, otherwise: Any) -> Node:
            return tracer.cond(tracer.node(is_fine), tracer.node(node), tracer.node(otherwise))

        if is_fine is True:
            for node, region in reached:
                node.guarded &= region is not None
            tracer.must_not_fail += tests
            return ""
        tracer.must_not_fail += [unless_failed(node, None) for node in tests]
        tracer.claims[starts[0] :] = [replace(claim, holds=unless_failed(claim.holds, True)) for claim in claims]
        tracer.required[starts[1] :] = [unless_failed(node, None) for node in required]
        tracer.outputs[starts[2] :] = [
            replace(entry, when=tracer.live(unless_failed(entry.when, False))) for entry in outputs if is_fine
        ]
    return tracer.result(text)


def _natively(action: Callable[[], Any]) -> str:
    run = current_run()
    logged = len(run.outputs) if run else 0
    try:
        action()
    except Exception as error:  # the author's
        if (failure := Failure.of(error)).fix is not None:
            raise
        if run:
            del run.outputs[logged:]
        return failure.what
    return ""


def _in_their_branches(tracer: Tracer, reached: Reached) -> Iterator[Node]:
    """The nodes that nothing else in their branch uses. A failure of any other spreads to one of these."""
    # A result of a frozen call may have no value though the call did not raise.
    made = [(node, region) for node, region in reached if target_of(node) not in (python.output, python.unbound)]
    used = {(source, region) for node, region in made if isinstance(node, Call) for source in node.inputs}
    for node, region in dict.fromkeys(made):
        if (node, region) not in used:
            with tracer.graph.within(region):
                yield tracer.where_reached(node, None)


def _error_text(tracer: Tracer, reached: Reached, tests: Sequence[Node], claims: Sequence[Claim]) -> Node:
    graph, value = tracer.graph, tracer.interpreter.value
    known = [{c: at[c.number] for c in graph.controls if c.number in at} for at in tracer.host.failing]
    others = (
        states_for(controls_of([*tests, *(claim.holds for claim in claims)]), _STATES_TRIED) if known or claims else []
    )
    texts: defaultdict[_Cause, set[str]] = defaultdict(set)
    for state in [{}, *known, *others]:
        found = [_failure(tracer, reached, test, state) for test in tests]
        found += [_broken(tracer, reached, claim, state) for claim in claims]
        if first := min(filter(None, found), key=lambda cause: cause.order, default=None):
            texts[first].add(value(first.text, state))
    result = tracer.node("")
    for cause in sorted(texts, key=lambda cause: -cause.order):
        text, seen = cause.text, texts[cause]
        if not tracer.domains.is_few(text.inputs):
            example = min(seen)
            is_fixed = len(seen) == 1 and not any(map(str.isdigit, example))
            text = tracer.node(example if is_fixed else example.partition(":")[0])
        result = tracer.cond(cause.has_struck, tracer.node(tracer.result(text)), result)
    return result


def _failure(tracer: Tracer, reached: Reached, test: Node, state: State) -> _Cause | None:
    failure = tracer.interpreter.value(test, state)
    if type(failure) is not Failure or failure.fix is not None or failure is NOT_REACHED:
        return None
    value = tracer.interpreter.value
    first = next(
        node for node in upstream([test]) if type(value(node, state)) is Failure and value(node, state) == failure
    )
    # The page knows a loop or a solver only by its results.
    results = (node for node, _ in reached if getattr(node, "equivalent", None) and _frozen_call(node) is first)
    probe = next(results, first) if is_opaque(first) else first
    has_struck = None
    for region in dict.fromkeys(region for node, region in reached if node is first):
        with tracer.graph.within(region):
            here = tracer.where_reached(_on_failure(tracer, python.has_failed, probe), False)
        has_struck = tracer.cond(has_struck, tracer.node(True), here) if has_struck else here
    if has_struck is None:  # it is not known where Python makes that call
        first, has_struck = test, _on_failure(tracer, python.has_failed, test)
    return _Cause(first.number, has_struck, _on_failure(tracer, python.error_text, first))


def _frozen_call(result: Node) -> Node:
    return result if is_opaque(result) or not result.inputs else _frozen_call(result.inputs[0])


def _broken(tracer: Tracer, reached: Reached, claim: Claim, state: State) -> _Cause | None:
    holds = tracer.interpreter.value(claim.holds, state)
    if type(holds) is Failure or holds:
        return _failure(tracer, reached, claim.holds, state)
    has_struck = tracer.record(operator.not_, claim.holds)
    return _Cause(claim.holds.number, has_struck, _on_failure(tracer, python.error_text, claim.error))


def _on_failure(tracer: Tracer, function: Callable[[Any], Any], node: Node) -> Node:
    return tracer.add(_OnFailure(function, [None]), [node])
