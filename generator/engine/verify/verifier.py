"""Holding the page's script to the real functions, and finding which node is to blame where they part.

The script is quick, so it scans many states for the telling ones: where a step fails, where a last bit changes a value,
and where each branch goes either way. Python is then asked at those, and at as many others as it can afford.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from math import prod
from typing import Any

import numpy as np

from ..control import Control, State, describe_state
from ..emit.program import Program
from ..errors import Failure, Unsupported
from ..ir.interpreter import Grid
from ..ir.nodes import Cond, Loop, Node, controls_of, title, upstream
from ..ops.lowering import primitive_of
from ..plan.cut import is_inexact
from ..tables.domains import Domains
from ..values import GENERATORS, Array, close, differing, kind_of, stored
from .page import PageError, PageModel, PageValue, Positions, is_endless
from .search import states_for

TOLERANCES = {"exact": 1e-7, "single": 1e-6, "coarse": 1 / 4000}

_SCAN_WORK = 3_000_000  # the page's operations on numbers, for a chapter
_COMPARE_WORK = 4000  # the interpreter's operations on small arrays
_STEP_WORK = 60
_PAGE_WORK_A_CALL = 50_000  # the page's operations on numbers that count as one of the interpreter's
_LONG_CHAIN = 60  # steps after an inexact one, which may magnify its last bit
_NUMBER = re.compile(r"-?\d+(?:[,_]\d+)*(?:\.\d+)?(?:[eE][-+]?\d+)?")
_TOLERANCE_FIX = "compare with a tolerance, as in `a <= b * (1 + 1e-9)` or `np.isclose(a, b)`"


@dataclass(frozen=True)
class Finding:
    """A node whose value in the page is not, or in another browser might not be, numpy's."""

    node: Node
    reason: Unsupported
    is_wrong: bool  # so it must be precomputed; otherwise that is only better
    worth: int = 100_000  # bytes of table, if it is not wrong
    is_mistyped: bool = False  # its value is not even of the type that the rules gave


class Verifier:
    def __init__(
        self, domains: Domains, program: Program, model: str, effort: float, unfailing: Sequence[Node] = ()
    ) -> None:
        self.unfailing = unfailing
        self.domains, self.interpreter, self.lowering = domains, domains.interpreter, domains.lowering
        self.program, self.effort, self.page = program, effort, PageModel(model)
        self.order = list(program.step_of)
        # The nodes that have a value on both sides, and that the page computes for itself.
        self.computed = [
            node
            for node in self.order
            if node.inputs
            and not node.page_only
            and node not in program.cut.tables
            and self.lowering.type_of(node).is_portable
        ]
        self.roots = [node for node in dict.fromkeys(program.slots) if node.controls]
        self.telling: list[State] = []  # between them, each side of every branch
        self.may_not_end = False  # whether a loop was seen not to
        self.findings: dict[Node, Finding] = {}
        self._inexact: dict[Node, int] = {}  # how many steps each node is past an inexact one
        self._slack: dict[Node, float] = {}  # the tolerance of the iterative methods that it follows
        for node in self.order:
            parts = program.parts(node)
            depth = max((self._inexact[part] for part in parts), default=0)
            self._inexact[node] = depth + 1 if depth or is_inexact(self.lowering, node) else 0
            self._slack[node] = max([getattr(node, "tolerance", 0), *(self._slack[part] for part in parts)])

    def run(self, extra: Sequence[State]) -> list[Finding]:
        """Raises Refusal where something that is shown raises in Python."""
        suspects = self._scan()
        for state in _distinct([{}, *extra, *suspects]):
            self._examine(state)
        for state in self._disagreements():
            self._examine(state)
        return list(self.findings.values())

    def ending(self, states: list[State]) -> list[State]:
        """Python would take long to give up on a loop that does not end, so the page is asked first."""
        found = self.page.values([self.program.step_of[root] for root in self.roots], list(map(named, states)))
        return [state for state, row in zip(states, found, strict=True) if not is_endless(row)]

    def _scan(self) -> list[State]:
        groups: defaultdict[frozenset[Control], list[Node]] = defaultdict(list)
        for node in dict.fromkeys([*filter(self._is_risky, self.computed), *self.roots]):
            if node.inputs:  # a control itself cannot fail or tip
                groups[node.controls].append(node)
        suspects, sides = [], []
        for controls, nodes in groups.items():
            steps = upstream(nodes, inputs=self.program.parts)
            nudge = any(map(self._may_tip, steps))
            work = sum(map(self._work, steps)) + _STEP_WORK * sum(np.size(control.start) for control in controls)
            most = int(self.effort * _SCAN_WORK / len(groups) / work / (3 if nudge else 1))
            states = states_for(controls, max(most, 4 if any(isinstance(step, Loop) for step in steps) else 16))
            tests = [
                step.inputs[0]
                for step in steps
                if isinstance(step, Cond) and step.inputs[0] in self.program.step_of and step.controls <= controls
            ]
            watched = [self.program.step_of[node] for node in nodes]
            found = self.page.scan(
                watched, sorted({self.program.step_of[test] for test in tests}), list(map(named, states)), nudge
            )
            reached = {self.program.step_of[node] for node in nodes if not node.guarded or node in self.roots}
            self.may_not_end |= any(event == "endless" for event, _ in found)
            for (event, step), index in found.items():
                if event == "tips" or (event == "fails" and step in reached):
                    suspects.append(states[index])
                elif event in ("true", "false"):
                    sides.append(states[index])
        self.telling = _distinct([*suspects, *sides])
        return suspects

    def _is_risky(self, node: Node) -> bool:
        return bool(node.controls) and any(
            (primitive := primitive_of(step))
            and (primitive.definition.can_fail or self._may_tip(step) or "i" in self.lowering.type_of(step).kinds)
            for step in self._own_steps(node)
        )

    def _own_steps(self, node: Node) -> list[Node]:
        return upstream(self.program.parts(node), lambda step: not step.page_only, self.program.parts)

    def _may_tip(self, step: Node) -> bool:
        primitive = primitive_of(step)
        decides = (
            primitive is not None
            and primitive.definition.decides
            and not (primitive.name == "cast" and primitive.options == ("f",))
        )
        return self._inexact[step] > _LONG_CHAIN or (self._inexact[step] > 0 and (decides or isinstance(step, Loop)))

    def _work(self, step: Node) -> float:
        if isinstance(step, Loop):
            return step.work
        if not (primitive := primitive_of(step)):
            return 1
        slow = 50 if primitive.name.startswith(("gamma", "beta", "format", "round_")) else 1
        return _STEP_WORK + slow * prod(length or 100 for length in self.lowering.type_of(step).shape)

    def _disagreements(self) -> list[State]:
        """Compare all that is shown, at the telling states and at others."""
        if not self.roots:
            return []
        controls = controls_of(self.roots)
        one = Grid.listing(self.roots, [{}])
        each = sum(max(getattr(getattr(node, "function", None), "cost", 0), 1) for node in one.spans(self.roots))
        # The page may take far longer than LAPACK or numpy's FFT.
        each += sum(step.work for step in self.order if isinstance(step, Loop)) / _PAGE_WORK_A_CALL
        most = max(int(self.effort * _COMPARE_WORK / max(each, 1)), 3)
        states = _distinct([*self.telling[: 3 * most], *states_for(controls, most)])
        found = self.page.values([self.program.step_of[root] for root in self.roots], list(map(named, states)))
        states = [state for state, row in zip(states, found, strict=True) if not is_endless(row)]
        found = [row for row in found if not is_endless(row)]
        if not states:
            return []
        expected = self.interpreter.values(Grid.listing(self.roots, states), self.roots)
        wrong: list[State] = []
        for root, values, column in zip(self.roots, expected, zip(*found, strict=True), strict=True):
            pairs = zip(states, np.broadcast_to(values, len(states)), column, strict=True)
            wrong += islice((state for state, real, ours in pairs if not self._agree(root, real, ours)), 1)
        return _distinct(wrong)

    def _agree(self, node: Node, real: Any, ours: PageValue, floor: float = 0) -> bool:
        if type(real) is Failure or isinstance(ours, PageError):
            return False
        if real is None or ours is None or (expected := stored(real)) is None:
            return real is ours
        if "c" in self.lowering.type_of(node).kinds and expected.shape != ours.shape:
            expected = np.stack([expected, np.zeros_like(expected)], axis=-1)
        if self.lowering.type_of(node).is_a(*GENERATORS):
            return _same_stream(expected, ours)
        if close(expected, ours, max(TOLERANCES[self.program.precision[node]], self._slack[node])):
            return True
        is_number = expected.shape == ours.shape and kind_of(expected) == kind_of(ours) == "f"
        return is_number and bool(np.allclose(expected, ours, 0, floor, equal_nan=True))

    def _examine(self, state: State) -> None:
        """Find the first nodes at which the page parts from Python, or from itself with other last bits."""
        steps, where = [self.program.step_of[node] for node in self.computed], named(state)
        ours, *others = (self.page.values(steps, [where], noise)[0] for noise in (0, -1, 1))
        if is_endless(ours) and state:
            return
        for root in (*self.roots, *self.unfailing):
            self.interpreter.require(root, state)
        explained: set[Node] = set()
        values = {node: row for node, *row in zip(self.computed, ours, *others, strict=True)}
        is_right = all(
            self._agree(root, self.interpreter.value(root, state), values[root][0])
            for root in self.roots
            if root in values
        )
        for node in self.order:
            is_unused = is_right and node.guarded and node in values and isinstance(values[node][0], PageError)
            if is_unused:  # in a branch that is not taken here
                continue
            if not explained.isdisjoint(self.program.parts(node)):
                explained.add(node)
            elif node in values and (finding := self._finding(node, state, *values[node])) is not None:
                explained.add(node)
                if not (node in self.findings and self.findings[node].is_wrong):
                    self.findings[node] = finding

    def _finding(self, node: Node, state: State, ours: PageValue, *nudged: PageValue) -> Finding | None:
        real, at = self.interpreter.value(node, state), describe_state(state, node.controls)
        if type(real) is Failure:
            if not node.guarded:
                self.interpreter.require(node, state)
            return None
        if isinstance(ours, PageError) and title(node) == "`argsort`" and not ours.is_endless:
            what = f"numpy leaves the order of equal values open, and there are some at {at}"
            return Finding(node, Unsupported(what, 'give it `kind="stable"`', site=node.site), True, is_mistyped=True)
        if isinstance(ours, PageError):
            fails = Unsupported(f"the page cannot compute it at {at} ({ours.message})", site=node.site)
            return None if ours.is_endless else Finding(node, fails, is_wrong=True, is_mistyped=True)
        is_loop = any(isinstance(step, Loop) for step in self._own_steps(node))
        tips = [] if ours is None else [o for o in nudged if not (isinstance(o, np.ndarray) and close(ours, o, 1e-6))]
        decides = any(map(self._may_tip, self._own_steps(node))) and not is_loop
        tie = Unsupported(
            f"a near-tie at {at} is decided by the last bit of a float, which differs between browsers",
            _TOLERANCE_FIX,
            site=node.site,
        )
        magnified = Unsupported("it magnifies the last bit of a function such as `sin` or `exp`", site=node.site)
        if self._agree(node, real, ours, max(self._rounding_floor(node, state), getattr(node, "floor", 0))):
            return Finding(node, tie if decides else magnified, is_wrong=False) if tips else None
        expected = stored(real)
        if self._slack[node] > getattr(node, "tolerance", 0) or (
            expected is not None and ours is not None and texts_agree(expected, ours)
        ):
            return Finding(node, Unsupported("its last digit is too close to call", site=node.site), False, worth=4000)
        if (
            tips
            and (is_loop or not decides or self._inexact[node] > _LONG_CHAIN)
            and not _parts_sooner(expected, ours, tips)
        ):
            return Finding(node, magnified, is_wrong=False)
        other = Unsupported(f"the page's arithmetic differs from numpy's at {at}", site=node.site)
        return Finding(node, tie if decides else other, is_wrong=True, is_mistyped=not decides)

    def _rounding_floor(self, node: Node, state: State) -> float:
        """A difference of large numbers is only as exact as they are."""
        arrays = [
            stored(value)
            for source in node.inputs
            if type(value := self.interpreter.value(source, state)) is not Failure
        ]
        floats = [array[np.isfinite(array)] for array in arrays if array is not None and kind_of(array) == "f"]
        return 1e-9 * max((float(abs(array).max(initial=0)) for array in floats), default=0)


def _same_stream(expected: Array, ours: Array) -> bool:
    """The first slots hold only the last draw, and the spare one matters only while it is kept."""
    return bool((expected[5:] == ours[5:]).all() and expected[3] == ours[3])


def _parts_sooner(expected: Array | None, ours: PageValue, nudged: Sequence[PageValue]) -> bool:
    """Whether the page leaves Python well before a change of last bits makes it leave itself."""
    arrays = [
        other
        for other in (expected, *nudged)
        if isinstance(other, np.ndarray) and isinstance(ours, np.ndarray) and other.shape == ours.shape
    ]
    if not isinstance(ours, np.ndarray) or len(arrays) <= len(nudged) or not ours.ndim:
        return False
    first, *others = (int(np.argmax(differing(ours, other, 1e-6))) for other in arrays)
    return first < min(others) / 2


def texts_agree(first: Array, second: Array) -> bool:
    """Equal, but for a last digit on a rounding tie and for rounding noise around zero."""
    if first.shape != second.shape or not kind_of(first) == kind_of(second) == "s":
        return False
    for ours, theirs in zip(first.flat, second.flat, strict=True):
        if _NUMBER.split(ours) != _NUMBER.split(theirs):
            return False
        for pair in zip(_NUMBER.findall(ours), _NUMBER.findall(theirs), strict=True):
            a, b = (Decimal(re.sub("[,_]", "", text)) for text in pair)
            exponent = min(int(number.as_tuple().exponent) for number in (a, b))
            if abs(a - b) > max(Decimal(1).scaleb(exponent), abs(a) / 10**9, Decimal("1e-9")):
                return False
    return True


def named(state: State) -> Positions:
    return {control.name: position for control, position in state.items()}


def _distinct(states: Iterable[State]) -> list[State]:
    return list({frozenset((c, at) for c, at in state.items() if at != c.start): state for state in states}.values())
