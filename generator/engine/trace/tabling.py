"""Recording a call as a whole, frozen, together with its effects on variables, generators, lists and arrays."""

import decimal
import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import CellType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from ... import reads
from .. import python
from ..distributions import standard_name
from ..errors import Failure, Unsupported
from ..ir.nodes import Call, Loop, Node, controls_of
from ..ops.lowering import MISSING
from ..ops.registry import operation_of
from ..outputs import Printed, Printer
from ..tables.effects import Foreign, Place, parts_of
from ..tables.entries import Effects, Stream, TableEntry, Task
from ..tables.frozen import Freezer, Invocation
from ..tables.precomputed import Precomputed
from ..values import (
    GENERATORS,
    GLOBAL_GENERATORS,
    UNPICKLABLE,
    Unbound,
    can_be_copied,
    fresh,
    identity,
    portable,
    weight,
)
from .heap import ATOMS, CONTAINERS, Reach, Snapshot, Target, globals_read, key_of, root_of, without_parts_of_wholes
from .live import Live, Sharing
from .mutation import become, shares
from .recorder import Recorder
from .source import ROUTINES, is_routine

_PROBES = 3  # the start, and every control at each end
_WORTH_COMPUTING = 500  # numbers; a fixed result with more is smaller in the page as a loop than as a constant
_WORK_IN_PYTHON, _WORK_IN_C = 50, 5000  # of the page's operations, in the time of one call of numpy's
_CHANGING_METHODS = ("setitem", "setdefault", "update", "pop", "add", "discard")
_USUAL_PRINTING = np.get_printoptions()

Args = Sequence[Any]
Keywords = Mapping[str, Any]


def precompute(
    tracer: Recorder, function: Any, args: Args, kwargs: Keywords, name: str = "", reason: Unsupported | None = None
) -> Any:
    """The result of a call that only Python can make. Whatever it changes is live from then on."""
    name = name or title_of(function)
    reach = Reach(tracer.heap, function, *args, *kwargs.values())
    if any(tracer.node(live).page_only for live in reach.lives if not live._outdated):
        raise reason or tracer.unsupported(f"`{name}` is in a loop, and {MISSING}")
    call = _Freezing(tracer, reach, Invocation(function, args, kwargs), name)
    generators = [item for item in (*reach.mutables, *reach.lives) if isinstance(tracer.example(item), GENERATORS)]
    call.keep([*generators, *reach.places, *_container_changed(tracer, function, args)])
    call.keep([Stream.STDOUT] if reach.prints and _shows_prints() else [])
    while call.keep(call.changed_in(effects := call.probe())):
        pass
    if call.kept and tracer.checks:
        raise reason or tracer.unsupported(f"`{name}` changes something in a loop, and {MISSING}")
    node = call.node(reason)
    results = tracer.interpreter.value(node, {})
    results = results if call.kept and type(results) is tuple else [results]
    if isinstance(results[0], Iterator):  # whatever takes from it is the call
        raise reason or tracer.unsupported(f"`{name}` gives an iterator, which cannot be stored")
    if not can_be_copied(results[0]):
        raise reason or tracer.unsupported(f"`{name}` gives an object that cannot be copied")
    # It may have an effect that no probe saw, so it is run everywhere even if nothing uses its result.
    is_for_effect = not call.kept and tracer.interpreter.value(node, {}) is None
    if call.watched and is_for_effect and any(region.test is None for region in tracer.graph.region or ()):
        raise reason or tracer.unsupported(f"`{name}` is in a loop, and {MISSING}")
    if call.watched and (is_for_effect or (not tracer.checks and tracer.domains.is_few(node.inputs))):
        tracer.required.append(tracer.where_reached(node, None))
    # Numbers with no type are too many for a table. Say so here, rather than wherever a solver next uses them.
    is_in_routine = any(frame.namespace.get("__name__", "").startswith(ROUTINES) for frame in tracer.frames)
    gives_numbers = is_in_routine and portable(tracer.interpreter.value(node, {})) is not None
    if gives_numbers and not tracer.lowering.type_of(node).is_portable:
        raise reason or tracer.unsupported(f"`{name}` is in a loop, and {MISSING}")
    outputs = [call.output(node, index) for index in range(len(call.kept) + 1)]
    if any(isinstance(result, GeneratorType | zip) for result in results):
        raise reason or tracer.unsupported(f"`{name}` leaves an iterator, which cannot be stored")
    values = [tracer.result(outputs[0])]
    for target, output in zip(call.kept, outputs[1:], strict=True):
        if type(target) is Place:
            target.set(value := tracer.result(output))
        elif target is Stream.STDOUT:
            tracer.log(Printed(value := tracer.result(output)))
        else:
            value = become(tracer, target, output)
        values.append(value)
    others = [*(item.item if type(item) is Foreign else item for item in call.watched), *values]
    for index, other in {pair for each in effects for pair in each.aliased}:
        if type(values[index]) is Live and not isinstance(others[other], type | FunctionType):
            shares(tracer, values[index], Sharing.SAME, others[other])
    return values[0]


def _shows_prints() -> bool:
    return type(sys.stdout) is Printer


def _container_changed(tracer: Recorder, function: Any, args: Args) -> list[Any]:
    """The dict or set that the call is meant to change. A probe would miss that where the item is already there."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    if function is python.call_method or function is operator.setitem:
        owner, name = args[0], name if function is operator.setitem else args[1]
    return [owner] if name in _CHANGING_METHODS and isinstance(tracer.example(owner), dict | set) else []


def with_equivalent(
    tracer: Recorder,
    invocation: Invocation,
    name: str,
    trace: Callable[[], Any],
    tolerance: float = 0,
    floor: float = 0,
) -> Any:
    """Record a loop or a solver twice: frozen, which is what it means, and as `trace` finds it, which the page runs."""
    if tracer.checks:
        return trace()
    tracer.heap.uses["changed"].clear()  # no view outlives a loop
    reach = Reach(tracer.heap, invocation.function, *invocation.args, *invocation.kwargs.values())
    snapshot, first, recorded = Snapshot(reach), tracer.graph.size, len(tracer.recorded)
    with tracer.attempt(snapshot):
        with tracer.checking() as checks:
            result = trace()
        changes = snapshot.changes()
        targets = [
            t for t in without_parts_of_wholes(changes.targets) if not getattr(tracer.heap.handle(t), "_outdated", 0)
        ]
        loops = [node for node in tracer.recorded[recorded:] if isinstance(node, Loop)]
        snapshot.restore()
        call = _Freezing(tracer, reach, invocation, name, is_watched=False)
        call.keep([Stream.STDOUT if key_of(t)[0] == id(tracer.heap.printed) else t for t in targets])
        work = sum(loop.work for loop in loops if not loop.region)
        node = call.node(None, cost=50 + work / (_WORK_IN_PYTHON if reach.has_code else _WORK_IN_C))
        snapshot.restore(changes)
        pairing = _Pairing(tracer, first, checks, (tolerance, floor), [t for t in targets if type(t) is not Place])
        for index, target in enumerate(call.kept, start=1):
            if type(target) is Place:
                target.set(pairing.paired(target.get(), partial(call.output, node, index)))
            elif target is Stream.STDOUT:
                text, tracer.heap.printed.cell_contents = tracer.heap.printed.cell_contents, ""
                tracer.log(Printed(pairing.paired(text, partial(call.output, node, index))))
            else:
                pairing.paired_in_place(target, call.output(node, index))
        if any(loop.checks for loop in loops) and tracer.source.definition(invocation.function) is None:
            tracer.required.append(tracer.where_reached(node, None))
        return pairing.paired(result, partial(call.output, node, 0))


class _Pairing:
    """Puts the frozen call's results in the place of the traced ones, which become their equivalents."""

    def __init__(
        self, tracer: Recorder, first: int, checks: Sequence[Node], error: tuple[float, float], changed: Args
    ) -> None:
        self.tracer, self.first, self.checks, self.changed = tracer, first, checks, changed
        self.tolerance, self.floor = error
        self.done: dict[int, Any] = {}

    def paired(self, value: Any, real: Callable[[], Node]) -> Any:
        tracer = self.tracer
        if type(value) in ATOMS or type(value) is Unbound or id(value) in self.done:
            return self.done.get(id(value), value)
        self.done[id(value)] = value
        if type(live := tracer.see(value)) is Live:
            if live is not value and any(value is item for item in self.changed):
                return value
            self.done[id(value)] = self._live(live, real)
        elif isinstance(value, tuple):
            members = [
                self.paired(part, partial(self._part, real, operator.getitem, i)) for i, part in enumerate(value)
            ]
            self.done[id(value)] = type(value)(*members) if hasattr(value, "_fields") else tuple(members)
        elif is_routine(type(value.__self__ if type(value) is MethodType else value)):
            self.done[id(value)] = proxy = tracer.live(real())
            proxy._traced = _RoutineResult(value, self, proxy)
        elif isinstance(value, list | dict) or tracer.heap.is_transparent(value):
            get = operator.getitem if isinstance(value, list | dict) else getattr
            for key, part in parts_of(value).items():
                Place(value, key).set(self.paired(part, partial(self._part, real, get, key)))
        return self.done[id(value)]

    def _part(self, whole: Callable[[], Node], get: Callable[..., Any], key: Any) -> Node:
        with self.tracer.checking():  # it may have no value where the loop does not run
            return self.tracer.record(get, whole(), key)

    def _live(self, live: Live, real: Callable[[], Node]) -> Any:
        tracer = self.tracer
        if live._outdated:  # the loop could not carry it
            return shares(tracer, tracer.live(self._unpaired(real(), live._outdated[0])), Sharing.SAME, *self.changed)
        traced = tracer.node(live)
        if traced.number < self.first:
            return live
        node = self._with(real(), traced)
        if not (traced.controls or live._aliases or node.private):
            value = tracer.interpreter.value(node, {})
            if type(value) is not Failure and weight(value) < _WORTH_COMPUTING:
                return fresh(value)
        live._node, live._view, live._cases = node, None, None
        return live

    def paired_in_place(self, item: Any, real: Node) -> None:
        live = self.tracer.see(item)
        if type(live) is not Live:
            return
        traced = self.tracer.node(live)
        live._node = self._with(real, traced)
        if isinstance(item, list | np.ndarray) and not (traced.controls or live._aliases or real.private):
            value = self.tracer.interpreter.value(real, {})
            if type(value) is not Failure and weight(value) < _WORTH_COMPUTING:
                del self.tracer.heap.promoted[id(item)]
                whole: Any = slice(None) if isinstance(item, list) else ...
                item[whole] = fresh(value)

    def _with(self, real: Node, traced: Node) -> Node:
        assert isinstance(real, Call)
        with self.tracer.checking():
            for holds in self.checks:
                traced = self.tracer.record(python.checked, traced, holds)
        real.equivalent, real.tolerance, real.floor = traced, self.tolerance, self.floor
        if self.tracer.reached is not None:
            self.tracer.reached.append((real, self.tracer.graph.region))
        return real

    def _unpaired(self, real: Node, reason: str) -> Node:
        assert isinstance(real, Call)
        real.reason = Unsupported(reason)
        return real


class _RoutineResult:
    """The object that a routine returned. Each attribute is paired with the real object's when it is first used."""

    def __init__(self, value: Any, pairing: _Pairing, real: Live) -> None:
        self.value, self.tolerance, self._pairing, self._real = value, pairing.tolerance, pairing, real._node

    def attribute(self, name: str, get: Callable[..., Any] = getattr) -> Any:
        real = partial(self._pairing._part, lambda: self._real, get, name)  # type: ignore[arg-type, return-value]
        return self._pairing.paired(getattr(self.value, name), real)


class _Freezing:
    """A call on its way to being frozen."""

    def __init__(
        self, tracer: Recorder, reach: Reach, invocation: Invocation, name: str, is_watched: bool = True
    ) -> None:
        self.tracer, self.reach, self.invocation, self.name = tracer, reach, invocation, name
        self._refuse_what_freezing_would_change()
        self.lives = [live for live in reach.lives if not (live._outdated or live._cases)]
        examples = list(map(tracer.example, self.lives))
        self.classes = Reach(tracer.heap, *map(_classes_in, examples), *reach.classes).classes
        self.watched: list[Any] = []
        if is_watched:
            self.watched = [item for item in reach.mutables if self.global_generator(item) is None]
            for live, example in zip(self.lives, examples, strict=True):
                if tracer.is_mutable(live) and not live._view and self.global_generator(live) is None:
                    is_flat = isinstance(example, (np.ndarray, *GENERATORS)) or (
                        type(example) is list and ATOMS.issuperset(map(type, example))
                    )
                    self.watched.append(live if is_flat else Foreign(live))
        self.kept: list[Target] = []
        self.shared: dict[int, Any] = {}
        self.reads_data = reach.has_data
        self._holes: dict[int, tuple[int, Node]] = {}

    def _refuse_what_freezing_would_change(self) -> None:
        tracer, name = self.tracer, self.name if " " in self.name else f"`{self.name}`"
        if self.reach.draws:
            fix = "work out the numbers first, and then draw them"
            raise tracer.unsupported(f"{name} both draws and does something that the page cannot follow", fix)
        if tracer.context:
            raise tracer.unsupported(f"{name} would be precomputed outside its {tracer.context}")
        if any(live._is_rerun for live in self.reach.lives):
            raise tracer.unsupported(f"{name} uses an object that cannot be copied")
        for memoised in self.reach.caches:
            names = globals_read(memoised.__wrapped__) if type(memoised.__wrapped__) is FunctionType else {}
            if any(tracer.source.assignments[name] > 1 for name in names):
                raise tracer.unsupported(f"`{memoised.__name__}` remembers results from before its variables changed")

    def keep(self, targets: Sequence[Target]) -> bool:
        """Make these further results of the call. Returns whether any is new."""
        known, count = set(map(key_of, self.kept)), len(self.kept)
        for target in targets:
            if (index := self.global_generator(target)) is not None:
                target = GLOBAL_GENERATORS[index]
                self.shared.setdefault(index, self._shared_state(target))
            if key_of(target) not in known:
                known.add(key_of(target))
                self.kept.append(target)
        return len(self.kept) > count

    def _shared_state(self, generator: Any) -> Any:
        handle = self.tracer.heap.handle(generator)
        return self.tracer.live(self.tracer.node(handle)) if type(handle) is Live else fresh(generator)

    def changed_in(self, effects: Sequence[Effects]) -> list[Target]:
        targets: list[Target] = [GLOBAL_GENERATORS[index] for each in effects for index in sorted(each.drawn_from)]
        for index, key in sorted({pair for each in effects for pair in each.changed}, key=repr):
            item = self.watched[index]
            is_place = key is not None or type(item) is CellType
            targets.append(Place(item, key) if is_place else item.item if type(item) is Foreign else item)
        return targets + [Stream.STDOUT] * (_shows_prints() and any(each.printed for each in effects))

    def probe(self) -> list[Effects]:
        """What the call changes, at the first few sample states where it runs."""
        table, inputs = self._frozen()
        interpreter, effects = self.tracer.interpreter, []
        with reads.data_files() as files:
            for state in interpreter.samples if controls_of(inputs) else [{}]:
                row = tuple(interpreter.value(node, state) for node in inputs)
                with interpreter.running():
                    (entry,) = table.entries([row], (), probe=True)
                effects += [entry.effects] if isinstance(entry, TableEntry) and entry.effects else []
                if len(effects) == _PROBES or not (effects or self.tracer.graph.region):
                    break
        self.reads_data |= not all(map(self.tracer.is_public, files))
        return effects

    def node(self, reason: Unsupported | None, cost: float = 0) -> Call:
        self._ignore_earlier_draws()
        table, inputs = self._frozen()
        arguments = (*self.invocation.args, *self.invocation.kwargs.values())
        has_scalars = all(type(item) is Live or np.isscalar(item) for item in arguments)
        batches = has_scalars and not self.kept and _is_elementwise(self.invocation.function)
        table = replace(table, task=replace(table.task, elementwise=batches), cost=cost, reads_data=self.reads_data)
        node = self.tracer.add(table, inputs)
        node.reason, node.private = node.reason or reason, node.private or self.reads_data
        return node

    def output(self, node: Node, index: int) -> Node:
        if not self.kept and not (isinstance(node, Call) and node.function.cost):
            return node
        with self.tracer.checking():  # a variable may be left with no value, which matters only if it is used
            output = self.tracer.record(python.output, node, index if self.kept else None)
        assert isinstance(output, Call) and isinstance(node, Call)
        output.reason = node.reason
        return output

    def _ignore_earlier_draws(self) -> None:
        """A call that reseeds before it draws does not depend on the draws before it."""
        for index, state in list(self.shared.items()):
            if type(state) is Live and isinstance(self.invocation.function, FunctionType):
                outcomes = set()
                for seed in (1, 2):
                    self.shared[index] = type(GLOBAL_GENERATORS[index])(seed)
                    table, inputs = self._frozen()
                    columns = [[self.tracer.domains.example(node)] for node in inputs]
                    with self.tracer.interpreter.running():
                        outcomes.add(identity(table.map(columns, (), True)[0]))
                if len(outcomes) > 1:
                    self.shared[index] = state

    def _frozen(self) -> tuple[Precomputed, list[Node]]:
        tracer, limits = self.tracer, self.tracer.graph.limits
        context = decimal.getcontext().copy()
        context.clear_flags()
        is_usual = repr(context) == repr(decimal.Context()) and np.get_printoptions() == _USUAL_PRINTING
        settings = (
            None if is_usual else (context, {k: v for k, v in np.get_printoptions().items() if k != "override_repr"})
        )
        invocation = replace(
            self.invocation,
            watched=self.watched,
            kept=self.kept,
            shared=self.shared,
            settings=settings,
            classes=self.classes,
        )
        self._holes = {}
        try:
            frozen = Freezer(self).freeze(invocation, self._salt)
        except UNPICKLABLE as error:
            raise tracer.unsupported(
                f"`{self.name}` uses an object that cannot be copied ({error})",
                "make that object inside a function, or turn it into a list",
            ) from None
        inputs = [node for _, node in self._holes.values()]
        # Other tests would multiply the table, and cannot be what keeps these arguments valid.
        arms = [arm for arm in tracer.graph.region or () if arm.test and not arm.test.page_only]
        guards = [(arm.test, arm.outcome) for arm in arms if arm.test and arm.test.controls <= controls_of(inputs)]
        task = Task(frozen, loop_steps=limits.loop_steps, array_size=limits.array_size)
        table = Precomputed(self.name, task, tracer.store, tuple(o for _, o in guards), self.classes, tracer.step)
        return table, [*(test for test, _ in guards), *inputs]

    def _salt(self, pickled: bytes) -> str:
        """A helper module may be imported only when the call runs, or have objects that are pickled by name."""
        modules = self.tracer.source.modules
        is_named = any(module.partition(".")[0].encode() in pickled for module in modules)
        return self.tracer.store.salt + (repr(sorted(modules.items())) if is_named else "")

    # What the freezer asks

    def hole(self, item: Any) -> int | None:
        live = self.tracer.heap.handle(item)
        if type(live) is not Live or live._view or live._cases:
            return None
        if live._outdated and self._is_overwritten(live):
            return None
        return self._holes.setdefault(id(live), (len(self._holes), self._where_it_has_a_value(live)))[0]

    def _where_it_has_a_value(self, live: Live) -> Node:
        """One case of a choice between objects may fail where the other is chosen."""
        tracer, node = self.tracer, self.tracer.node(live)
        for arm in live._arms:
            if arm.test and not any(region.test is arm.test for region in tracer.graph.region or ()):
                with tracer.checking():
                    node = tracer.cond(arm.test, *[node, tracer.node(None)][:: 1 if arm.outcome else -1])
        return node

    def _is_overwritten(self, live: Live) -> bool:
        return any(place.get() is live for place in self.reach.places)

    def global_generator(self, item: Any) -> int | None:
        handle = self.tracer.heap.handle
        return next((i for i, shared in enumerate(GLOBAL_GENERATORS) if item is shared or item is handle(shared)), None)

    def rebuilt(self, item: Any) -> tuple[Callable[..., Any], tuple[Any, ...]] | None:
        if type(item) is Live:
            if item._outdated:  # a variable that the call assigns before it reads it, or else fails
                return python.same, (None,)
            if item._cases:
                return python.chosen, (self.tracer.live(item._cases.test), *item._cases.values)
            assert item._view
            view = item._view
            return (
                (python.same, (view.original,))
                if view.original is not None
                else (view.function, (view.base, *view.args))
            )
        root = root_of(item)
        return None if root is item else (python.strided, (root, *python.layout_within(item, root)))

    def globals_read(self, function: FunctionType) -> dict[str, Any]:
        return globals_read(function)

    def is_helper(self, module: ModuleType) -> bool:
        return self.tracer.source.is_helper(module)


def _classes_in(value: Any) -> Any:
    return value if isinstance(value, (tuple, *CONTAINERS)) else type(value)


def _is_elementwise(function: Any) -> bool:
    if isinstance(function, np.ufunc):
        return function.signature is None and function.nout == 1
    return (operation := operation_of(function)) is not None and operation.batch == function


def title_of(function: Any) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    if family := standard_name(function):
        return f"stats.{family}"
    family = standard_name(getattr(function, "__self__", None))
    return f"stats.{family}.{name}" if family else "this expression" if name == "<lambda>" else str(name)
