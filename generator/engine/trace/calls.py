"""What becomes of a call: made at once, traced, recorded as arithmetic, run as a routine, or precomputed."""

import builtins
import copy
import dataclasses
import functools
import inspect
import operator
import sys
from collections import deque
from collections.abc import Callable, ItemsView, Sequence, ValuesView
from functools import partial
from types import BuiltinMethodType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from ... import reads
from .. import python
from ..distributions import standard_name
from ..errors import Unsupported
from ..formatting import join_text
from ..ir.types import NONE
from ..ops.registry import Method, Operation, operation_of
from ..ops.terms import check_arguments
from ..outputs import Printed, Printer
from ..run import DIRECT
from ..tables.frozen import Invocation
from ..tables.global_state import UNTOUCHED, drawn_from
from ..values import GENERATORS, GLOBAL_GENERATORS, SCALARS, Display, is_frame
from . import formulas, records, shortcuts
from .branches import branch, by_cases, holds_display
from .heap import Reach, Snapshot
from .inspection import ask_type, attribute, elements, is_traceable_class, known, shape_of
from .live import Live, LiveMethod, Sharing
from .mutation import become, promote, shares
from .privacy import is_lambdified
from .pure import Args, Keywords, are_data, are_numbers, record, takes_records
from .recorder import Recorder
from .recursion import traced_call
from .source import is_routine
from .tabling import precompute, title_of, with_equivalent

# These only store or walk what they are given, so they can hold live values as they would any others.
_CONTAINER_FUNCTIONS = [dict, list, tuple, slice, zip, enumerate, reversed, iter, next, SimpleNamespace, partial, deque]
_CONTAINER_FUNCTIONS += [np.vectorize]
_CONTAINER_FUNCTIONS += [super]
_INSPECTORS = [len, isinstance, type, hasattr, callable, id, setattr, copy.copy, vars]
_TYPE_QUESTIONS = [isinstance, type, hasattr, callable, np.isscalar, np.ndim, np.iterable]
# Used up by any function but those above.
_HOLDING_LIVES: tuple[type, ...] = (type(iter([])), zip, enumerate, ValuesView, ItemsView)
_PRINTING = (("sep", " "), ("end", "\n"))


def _is_among(function: Any, functions: Sequence[Any]) -> bool:
    return any(function is known for known in functions)


def call(tracer: Recorder, function: Any, args: Args, kwargs: Keywords) -> Any:
    reads.given_to(function, args, kwargs)
    function = GLOBAL_GENERATORS[0].seed if function is np.random.seed else tracer.see(function)
    # Whatever memory `np.empty` hands out would differ from the page's, and must not be published.
    function = np.zeros if function is np.empty else np.zeros_like if function is np.empty_like else function
    if type(function) is Live:
        return _call_live(tracer, function, args, kwargs)
    if type(function) is LiveMethod:
        return _call_method(tracer, function.owner, function.name, args, kwargs)
    if type(function) is partial:
        return call(tracer, function.func, [*function.args, *args], function.keywords | kwargs)
    operation = operation_of(function)
    if operation and operation.recipe:  # numpy's defaults, as people copy them from its manual
        kwargs = {name: value for name, value in kwargs.items() if not (name in ("dtype", "out") and value is None)}
    if operation and operation.page_only:
        node = tracer.record(function, *args, **kwargs)
        return become(tracer, args[0], node) if operation.updates else tracer.result(node)
    if operation and operation.recipe and not kwargs and are_numbers(tracer, args):
        return record(tracer, operation, function, args, kwargs)  # most calls are these
    if function is super and any(type(tracer.see(arg)) is Live for arg in args):
        raise tracer.unsupported("the page cannot follow `super()` for an item of a list")
    if type(function) is type(call) and function in DIRECT:
        return _call_direct(tracer, function, args, kwargs)
    if function is print and type(kwargs.get("file") or sys.stdout) is Printer:
        return _print(tracer, args, kwargs)
    owner = function.__self__ if isinstance(function, MethodType | BuiltinMethodType) else None
    holds_as_given = issubclass(function if isinstance(function, type) else type(function), Display)
    holds_as_given |= isinstance(owner, Display)
    if holds_as_given and not _traced_version(tracer, function):  # the author's own subclass is traced
        return tracer.native(function, *args, **kwargs)
    if type(tracer.see(owner)) is Live:
        return _call_method(tracer, tracer.see(owner), function.__name__, args, kwargs)

    reach = Reach(tracer.heap, function, *args, *kwargs.values())
    if (reach.draws or reach.lives) and not _traced_version(tracer, function):
        if (result := tracer.drawn(function, args, kwargs)) is not NotImplemented:
            return result
        if not (reach.lives or reach.has_code):  # such as `zip`, given some axes
            return tracer.native(function, *args, **kwargs)
    is_plain = not (reach.lives or reach.makes_controls or reach.draws_live or (reach.shows and tracer.graph.region))
    if is_plain and tracer.is_followed(reach) and _is_straight(tracer, function):
        is_plain = False
    if is_plain and (result := _call_natively(tracer, reach, function, args, kwargs)) is not NotImplemented:
        if formulas.is_large(result) and not (reach.has_data or reach.has_code or tracer.is_at_a_row):
            formulas.note(tracer, function, args, kwargs, result)
        return result
    if traced := _traced_version(tracer, function):
        # A part of a routine is never a table: the real function is, with the reason.
        if is_routine(function) or reach.draws or Reach(tracer.heap, getattr(function, "__func__", function)).shows:
            return traced(*args, **kwargs)
        return or_precomputed(tracer, reach, partial(traced, *args, **kwargs), Invocation(function, args, kwargs))
    return _call_foreign(tracer, reach, function, owner, args, kwargs)


def _is_straight(tracer: Recorder, function: Any) -> bool:
    """Whether it is the author's function or class, and neither a generator nor a recursion."""
    if is_traceable_class(tracer, function):
        return tracer.source.owns(function)
    function = getattr(function, "__func__", function)
    if not (definition := tracer.source.definition(function)) or inspect.isgeneratorfunction(function):
        return False
    is_recursive = any(frame.definition is definition for frame in tracer.frames)
    return function.__code__.co_filename in tracer.source.files and not is_recursive


def or_precomputed(tracer: Recorder, reach: Reach, trace: Callable[[], Any], real: Invocation, name: str = "") -> Any:
    """Trace some code; or if it has anything that the page cannot repeat, undo that and precompute all of it."""
    if tracer.checks and any(live._node is None or live._node.page_only for live in reach.lives):
        return trace()
    reason = tracer.unsupported("it may take from an iterator")
    if not reach.iterators:
        try:
            with tracer.attempt(Snapshot(reach)):
                return trace()
        except Unsupported as error:
            reason = error
    return precompute(tracer, real.function, real.args, real.kwargs, name, reason)


def _print(tracer: Recorder, args: Args, kwargs: Keywords) -> None:
    separator, end = (usual if kwargs.get(name) is None else kwargs[name] for name, usual in _PRINTING)
    parts = [part for value in args for part in (separator, call(tracer, str, [value], {}))]
    tracer.log(Printed(call(tracer, join_text, [*parts[1:], end], {})))


def _call_direct(tracer: Recorder, function: Any, args: Args, kwargs: Keywords) -> Any:
    if region := tracer.graph.region:
        what = f"a control cannot decide whether `{function.__name__}` is called"
        if DIRECT[function]:
            raise tracer.unsupported(what, "make every control before the branch, and use it inside")
        if region.loop or tracer.checks:
            raise tracer.unsupported(what, "compute the data in the loop, and draw it afterwards")
    if (result := _for_each_display(tracer, function, args, kwargs)) is not NotImplemented:
        return result
    return tracer.native(function, *args, **kwargs)


def _for_each_display(tracer: Recorder, function: Any, args: Args, kwargs: Keywords) -> Any:
    """Make a call once for each chart that an argument can be. NotImplemented if no control chooses one."""
    for given in (*args, *kwargs.values()):
        if type(live := tracer.see(given)) is Live and holds_display(live):

            def with_case(case: Any, given: Any = given) -> Any:
                keywords = {name: case if value is given else value for name, value in kwargs.items()}
                return call(tracer, function, [case if value is given else value for value in args], keywords)

            return by_cases(tracer, live, with_case, function, args, kwargs)
    return NotImplemented


def _call_natively(tracer: Recorder, reach: Reach, function: Any, args: Args, kwargs: Keywords) -> Any:
    """NotImplemented if the call turns out to use a global generator that follows the controls."""
    if function is print and tracer.graph.region:
        return None
    if not tracer.heap.shares_a_live_generator or reach.shows or function is print:
        return tracer.native(function, *args, **kwargs)
    snapshot, logged = Snapshot(reach), len(tracer.outputs)
    result = tracer.native(function, *args, **kwargs)
    if not any(id(GLOBAL_GENERATORS[index]) in tracer.heap.promoted for index in drawn_from(UNTOUCHED)):
        return result
    snapshot.restore()
    del tracer.outputs[logged:]
    return NotImplemented


def _traced_version(tracer: Recorder, function: Any) -> Callable[..., Any] | None:
    if definition := tracer.source.definition(function):
        return lambda *args, **kwargs: traced_call(tracer, function, definition, args, kwargs)
    if isinstance(function, MethodType) and (inner := _traced_version(tracer, function.__func__)):
        return partial(inner, function.__self__)
    if is_traceable_class(tracer, function):
        return partial(_construct, tracer, function)
    if callable(function) and is_traceable_class(tracer, type(function)):
        return _traced_version(tracer, function.__call__)
    return None


def _construct(tracer: Recorder, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    if owner.__new__ is not object.__new__:
        return tracer.native(owner, *args, **kwargs)
    instance = tracer.native(object.__new__, owner)
    initialise = _traced_version(tracer, instance.__init__)
    finish = _traced_version(tracer, getattr(instance, "__post_init__", None))
    if initialise:
        initialise(*args, **kwargs)
    elif finish:  # a dataclass's own __init__ has no source to trace
        vars(instance)["__post_init__"] = finish
        tracer.native(instance.__init__, *args, **kwargs)
        del vars(instance)["__post_init__"]
    else:
        tracer.native(instance.__init__, *args, **kwargs)
    return instance


def _call_foreign(tracer: Recorder, reach: Reach, function: Any, owner: Any, args: Args, kwargs: Keywords) -> Any:
    """A call into Python, numpy or another library, with a live value within its reach."""
    only_holds = _is_among(function, _CONTAINER_FUNCTIONS) or isinstance(owner, list | dict | deque)
    if not only_holds and (result := _for_each_display(tracer, function, args, kwargs)) is not NotImplemented:
        return result
    if (result := tracer.intercepted(function, args, kwargs)) is not NotImplemented:
        return result
    if (result := _call_builtin(tracer, function, args, kwargs)) is not NotImplemented:
        return result
    is_lazy = _is_among(function, _CONTAINER_FUNCTIONS) or getattr(function, "__module__", None) == "itertools"
    if not is_lazy and any(isinstance(arg, _HOLDING_LIVES) for arg in args):
        return call(
            tracer,
            function,
            [elements(tracer, arg) if isinstance(arg, _HOLDING_LIVES) else arg for arg in args],
            kwargs,
        )
    if tracer.reached is not None and isinstance(function, type) and function.__module__ != "builtins":
        _raise_where_none(tracer, function, args, kwargs)
    real = Invocation(function, args, kwargs)
    if takes_records(tracer, operation := operation_of(function), reach, [*args, *kwargs.values()]):
        assert operation is not None
        records.note_moved(tracer, *args)
        return record(tracer, operation, function, args, kwargs)
    if isinstance(function, np.poly1d) and not (kwargs or reach.has_data):
        return call(tracer, np.polyval, [function.coeffs, *args], {})
    if is_lambdified(function) and not reach.has_data:
        return or_precomputed(tracer, reach, partial(tracer.native, function, *args, **kwargs), real)
    if type(function) is np.vectorize and not (function.otypes or function.excluded or function.signature or kwargs):
        return _run_routine(tracer, operation_of(np.vectorize.__call__), real, [function.pyfunc, *args])
    if not operation and (calling := operation_of(type(function).__call__)) and type(function) is not np.vectorize:
        return _run_routine(tracer, calling, real, [function, *args])
    takes_live = _is_among(function, (list, tuple, deque, next)) and args and type(tracer.see(args[0])) is Live
    if is_lazy and not takes_live:
        if reach.iterators:
            return tracer.native(function, *args, **kwargs)
        return or_precomputed(tracer, reach, partial(tracer.native, function, *args, **kwargs), real)
    if (
        owner is not None
        and not isinstance(owner, type(np))
        and not (standard_name(owner) or isinstance(owner, np.ufunc))
    ):
        return _call_method(tracer, owner, function.__name__, args, kwargs, function)
    if (result := shortcuts.rescaled(tracer, function, args, kwargs)) is not None:
        return result
    fills_argument = "out" in kwargs or (isinstance(function, np.ufunc) and len(args) > function.nin)
    fills_argument |= function is np.nan_to_num and kwargs.get("copy") is False
    is_pure = (operation and operation.recipe) or standard_name(function) or function is repr
    if is_pure and not fills_argument and are_data(tracer, reach, [*args, *kwargs.values()]):
        result = record(tracer, operation or Operation(), function, args, kwargs)
        if (
            not (operation and operation.routine)
            or type(result) is not Live
            or tracer.lowering.parts(tracer.node(result))
        ):
            return result
    return _run_routine(tracer, operation, real, args)


def _raise_where_none(tracer: Recorder, function: Any, args: Args, kwargs: Keywords) -> None:
    """Give a library's class None in a branch of its own, so that the page needs no table to see it refused."""
    members = [item for arg in args for item in (arg.values() if type(arg) is dict else [arg])]
    live = next((item for item in members if type(item) is Live and not item._cases), None)
    if live is None or NONE not in tracer.lowering.type_of(tracer.node(live)).kinds:
        return

    def emptied(arg: Any) -> Any:
        return {key: emptied(item) for key, item in arg.items()} if type(arg) is dict else None if arg is live else arg

    def with_none() -> None:
        tracer.native(function, *emptied_args, **kwargs)

    if not Reach(tracer.heap, emptied_args := list(map(emptied, args)), kwargs).lives:
        branch(tracer, tracer.live(tracer.record(operator.is_, live, None)), with_none, lambda: None, tuple)


def _run_routine(tracer: Recorder, operation: Operation | None, real: Invocation, args: Args, name: str = "") -> Any:
    name, reason = name or title_of(real.function), None
    if operation and (routine := operation.routine):

        def trace() -> Any:
            definition = tracer.source.definition(routine)
            assert definition is not None
            check_arguments(routine, args, real.kwargs)
            for generator in (item for item in (*args, *real.kwargs.values()) if isinstance(item, GENERATORS)):
                promote(tracer, generator)
            given = [arg._traced.value if type(arg) is Live and arg._traced else arg for arg in args]
            return tracer.interpret(routine, definition, given, real.kwargs)

        try:
            with tracer.attempt(Snapshot(Reach(tracer.heap, real.function, *real.args, *real.kwargs.values()))):
                return with_equivalent(tracer, real, name, trace, operation.tolerance, operation.floor)
        except Unsupported as error:
            reason = error
    return precompute(tracer, real.function, real.args, real.kwargs, name, reason)


def _call_builtin(tracer: Recorder, function: Any, args: Args, kwargs: Keywords) -> Any:
    first = tracer.see(args[0]) if args else None
    if function is print:
        return None if tracer.graph.region else builtins.print(*(_at_start(tracer, value) for value in args), **kwargs)
    if function is getattr and len(args) == 2 and type(args[1]) is str:
        return attribute(tracer, *args)
    is_chosen = function is getattr and len(args) == 2 and holds_display(first)
    if is_chosen and (names := tracer.domains.all_values(tracer.node(args[1]))):
        return tracer.overloaded("item", {name: attribute(tracer, first, name) for name in names}, args[1])
    if function is map or function is functools.reduce:
        return _call_back(tracer, function, args)
    if function is dataclasses.replace and len(args) == 1 and dataclasses.is_dataclass(made := tracer.example(first)):
        kept = [field.name for field in dataclasses.fields(made) if field.init and field.name not in kwargs]
        return call(tracer, type(made), (), {name: attribute(tracer, first, name) for name in kept} | kwargs)
    if function is sorted and isinstance(first, ItemsView) and kwargs.keys() <= {"reverse"} and not tracer.heap.data:
        order = call(tracer, sorted, [list(pairs := dict(first))], kwargs)  # no two keys are equal
        return [(key, pairs[key]) for key in order] if type(order) is list else NotImplemented
    if function is np.ndim and type(first) in (list, tuple):
        return call(tracer, np.ndim, [call(tracer, np.asarray, [first], {})], {})
    if type(first) is not Live:
        return tracer.native(function, *args) if _is_among(function, _INSPECTORS) and not kwargs else NotImplemented
    if first._cases and _is_among(function, (*_INSPECTORS, bool, np.ravel, *_TYPE_QUESTIONS)):
        return by_cases(tracer, first, lambda case: call(tracer, function, [case, *args[1:]], kwargs), args)
    if _is_among(function, _TYPE_QUESTIONS):
        return ask_type(tracer, function, first, *args[1:])
    if function is len or (function is np.size and len(args) == 1):
        return known(tracer, tracer.record(function, first))
    if function is np.shape:
        return shape_of(tracer, first)
    if function is copy.copy or function is copy.deepcopy:
        return tracer.live(tracer.node(first))
    return NotImplemented


def _call_back(tracer: Recorder, function: Any, args: Args) -> Any:
    if Reach(tracer.heap, *args[1:]).has_data:
        return NotImplemented  # each row would become a constant of the page
    reach = Reach(tracer.heap, *args)

    def trace() -> Any:
        columns = [elements(tracer, each) for each in (args[1:] if function is map else args[1:2])]
        with tracer.written_out(len(columns[0])):
            if function is map:
                return [call(tracer, args[0], row, {}) for row in zip(*columns, strict=False)]
            return functools.reduce(lambda *pair: call(tracer, args[0], pair, {}), columns[0], *args[2:])

    real = Invocation(python.mapped if function is map else function, args, {})
    result = or_precomputed(tracer, reach, trace, real, function.__name__)
    return iter(result) if function is map and type(result) is list else result


def _at_start(tracer: Recorder, value: Any) -> Any:
    if type(value := tracer.see(value)) in (list, tuple):
        return type(value)(_at_start(tracer, item) for item in value)
    if type(value) is dict:
        return {key: _at_start(tracer, item) for key, item in value.items()}
    return tracer.interpreter.value(tracer.node(value), {}) if type(value) is Live else value


def _call_method(tracer: Recorder, owner: Any, name: str, args: Args, kwargs: Keywords, bound: Any = None) -> Any:
    """`bound` is the method itself, if the owner is not live."""
    if type(owner) is Live and owner._cases:
        return by_cases(
            tracer, owner, lambda case: call(tracer, attribute(tracer, case, name), args, kwargs), args, kwargs
        )
    example = tracer.example(owner)
    real = Invocation(bound, args, kwargs) if bound else Invocation(python.call_method, [owner, name, *args], kwargs)
    if unfrozen := shortcuts.unfrozen(tracer, owner, name, args, kwargs):
        return call(tracer, *unfrozen)
    if isinstance(example, GENERATORS):
        if name == "seed" and not tracer.holds_live([*args, *kwargs.values()]):  # its earlier state no longer matters
            become(tracer, owner, tracer.node(tracer.native(type(example), *args, **kwargs)))
            return None
        if (drawn := shortcuts.shifted_draw(tracer, owner, name, args, kwargs)) is not None:
            return drawn
        return _run_routine(tracer, operation_of(getattr(type(example), name, None)), real, [owner, *args], name)
    if bound and (operation := operation_of(getattr(type(owner), name, None))) and operation.routine:
        return _run_routine(tracer, operation, real, [owner, *args], name)
    if type(owner) is Live and type(example) is dict and name in ("keys", "values", "items") and not args:
        return getattr({key: owner[key] for key in elements(tracer, owner)}, name)()
    reach = Reach(tracer.heap, owner, *args, *kwargs.values())
    if name == "get" and type(owner) is dict and args and holds_display(owner):
        keys = tracer.domains.all_values(tracer.node(args[0])) if type(tracer.see(args[0])) is Live else None
        if keys:
            return tracer.overloaded("item", {key: owner.get(key, *args[1:]) for key in keys}, args[0])
    takes_item = isinstance(owner, list | deque) and any(map(records.viewed_form, args))
    if bound and isinstance(owner, list | dict | deque | tuple) and not takes_item:
        try:
            with tracer.attempt(Snapshot(Reach(tracer.heap, owner) if name != "append" else Reach(tracer.heap))):
                return tracer.native(bound, *args, **kwargs)
        except Unsupported:
            pass  # it has to look at a live value, so it is recorded below
    can_change = isinstance(example, np.ndarray | list) or (isinstance(example, deque) and example.maxlen is None)
    values = [owner, *args, *kwargs.values()]
    if can_change and (change := operation_of(Method(name, changes=True))):
        is_of_records = change.record_rules and not reach.has_data and records.are_values(tracer, values)
        if is_of_records or are_data(tracer, reach, values):
            return _change_in_place(tracer, owner, name, args, kwargs)
    operation = operation_of(Method(name))
    if operation and records.form_in(tracer, owner) and takes_records(tracer, operation, reach, values):
        records.note_moved(tracer, owner)
        return tracer.result(tracer.record(python.call_method, owner, name, *args, **kwargs))
    is_value = isinstance(example, (np.ndarray, list, *SCALARS)) or (is_frame(example) and example.ndim == 1)
    if operation and is_value and "out" not in kwargs and are_data(tracer, reach, values):
        result = record(tracer, operation, python.call_method, [owner, name, *args], kwargs)
        return _holding_the_same(tracer, result, owner) if name == "copy" and isinstance(example, list) else result
    return precompute(tracer, real.function, real.args, real.kwargs, name)


def _holding_the_same(tracer: Recorder, result: Any, owner: Any) -> Any:
    has_mutable_items = len(tracer.lowering.type_of(tracer.node(owner)).shape) != 1
    return shares(tracer, result, Sharing.SAME, owner) if has_mutable_items and type(result) is Live else result


def _change_in_place(tracer: Recorder, owner: Any, name: str, args: Args, kwargs: Keywords) -> Any:
    taken = None
    records.note_moved(tracer, *args, *([] if name == "append" else [owner]))
    if name in ("pop", "popleft"):
        taken = tracer.result(tracer.record(operator.getitem, owner, args[0] if args else -1 if name == "pop" else 0))
    live = become(
        tracer,
        owner,
        tracer.record(python.after_method, owner, name, *args, **kwargs),
        is_shallow=not isinstance(tracer.example(owner), np.ndarray),
    )
    if name in ("append", "appendleft", "insert"):
        shares(tracer, live, Sharing.HOLDS, args[-1])
    return taken


def _call_live(tracer: Recorder, function: Live, args: Args, kwargs: Keywords) -> Any:
    if function._cases:
        return by_cases(tracer, function, lambda case: call(tracer, case, args, kwargs), args, kwargs)
    if (form := records.form_in(tracer, function)) and form.owner is np.poly1d and not kwargs:
        return call(tracer, operator.call, [function, *args], {})
    if type(tracer.example(function)) is np.poly1d and not kwargs:  # a table of coefficients is the smaller one
        return call(tracer, np.polyval, [call(tracer, getattr, [function, "coeffs"], {}), *args], {})
    real, reason = Invocation(operator.call, [function, *args], kwargs), None
    if function._traced and callable(function._traced.value):
        try:
            trace = partial(call, tracer, function._traced.value, args, kwargs)
            return with_equivalent(tracer, real, "this call", trace, function._traced.tolerance)
        except Unsupported as error:
            reason = error
    return precompute(tracer, real.function, real.args, kwargs, "this call", reason)
