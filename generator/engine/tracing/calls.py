"""What becomes of a call: made at once, traced, recorded as arithmetic, or recorded as a table."""

import builtins
import copy
import functools
import itertools
import operator
from collections import deque
from collections.abc import Callable, ItemsView, Sequence, ValuesView
from functools import partial
from types import BuiltinMethodType, GeneratorType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from ... import reads
from ..arithmetic import call_method
from ..distributions import standard_name
from ..recipes import is_known_method, is_pure
from ..run import DIRECT, current_run
from ..tables.ambient import ambient_differs
from ..values import SCALARS, is_series
from . import settling, shortcuts
from .attempts import attempt
from .code import with_code
from .live import Live, LiveMethod, node_of
from .mutation import note_views
from .reach import Reach
from .snapshots import Snapshot
from .tabling import table_call
from .tracer import Tracer, tracing

Args = Sequence[Any]
Keywords = dict[str, Any]

# These only store or walk what they are given, so they can hold live values as they would any others.
_CONTAINER_FUNCTIONS = {dict, list, tuple, slice, zip, enumerate, reversed, iter, next, SimpleNamespace, partial}
_CONTAINER_FUNCTIONS |= {itertools.product, itertools.chain, itertools.pairwise, deque, functools.reduce}
_LAZY_FUNCTIONS = {zip, enumerate, iter, next, map, filter}
_TYPE_QUESTIONS = {isinstance, type, hasattr, callable, np.isscalar, np.ndim, np.iterable}
_SHAPE_QUESTIONS = {len, np.shape, np.size}
_INSPECTORS = {len, isinstance, type, hasattr, callable, id, setattr}


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Make any call, recording it if a live value is involved."""
    reads.given_to(function, args, kwargs)
    tracer = tracing()
    if type(function) is not Live and _is_among(function, DIRECT):
        if run := current_run():
            run.announce(function.__name__)
        return function(*args, **kwargs)
    if tracer is None:
        return function(*args, **kwargs)
    if type(function) is Live:
        return _call_live(tracer, function, args, kwargs)
    if type(function) is LiveMethod:
        return _call_live_method(tracer, function.owner, function.name, args, kwargs)
    if type(function) is partial:
        return call(function.func, *function.args, *args, **function.keywords | kwargs)
    if not _is_among(function, _LAZY_FUNCTIONS) and getattr(function, "__module__", "") != "itertools":
        args = tuple(list(arg) if _may_hide_live_values(arg) else arg for arg in args)

    reach = Reach(tracer, function, *args, *kwargs.values())
    traced = _traced_version(tracer, function)
    if traced and (reach.lives or reach.makes_controls):
        if Reach(tracer, getattr(function, "__func__", function)).shows:
            return traced(*args, **kwargs)
        as_table = partial(table_call, tracer, function, args, kwargs)
        code = getattr(function, "__code__", function)
        return attempt(tracer, reach, code, lambda: traced(*args, **kwargs), as_table)
    if not reach.lives:
        return _call_plain(tracer, reach, function, args, kwargs)
    return _call_foreign(tracer, reach, function, args, kwargs)


def _is_among(function: Any, functions: Any) -> bool:
    return type(function).__hash__ is not None and not isinstance(function, MethodType) and function in functions


def _may_hide_live_values(value: Any) -> bool:
    if type(value) is GeneratorType:
        return value.gi_code.co_name == "<genexpr>"
    return isinstance(value, ValuesView | ItemsView)


def _traced_version(tracer: Tracer, function: Any) -> Callable[..., Any] | None:
    if twins := tracer.code.twins(function):
        return with_code(function, twins.traced)
    if isinstance(function, MethodType) and (inner := _traced_version(tracer, function.__func__)):
        return partial(inner, function.__self__)
    if tracer.is_traceable_class(function):
        return partial(_construct, tracer, function)
    if callable(function) and tracer.is_traceable_class(type(function)):
        return _traced_version(tracer, function.__call__)
    return None


def _construct(tracer: Tracer, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    if owner.__new__ is not object.__new__:
        return owner(*args, **kwargs)
    instance = object.__new__(owner)
    initialise = _traced_version(tracer, instance.__init__)
    finish: Any = getattr(owner, "__post_init__", None)
    if initialise or not (twins := tracer.code.twins(finish)):
        (initialise or instance.__init__)(*args, **kwargs)
        return instance
    owner.__post_init__ = with_code(finish, twins.traced)  # a dataclass's own __init__ has no source to trace
    try:
        instance.__init__(*args, **kwargs)
    finally:
        owner.__post_init__ = finish
    return instance


def _call_plain(tracer: Tracer, reach: Reach, function: Any, args: Args, kwargs: Keywords) -> Any:
    twins = tracer.code.twins(function)
    plain = with_code(function, twins.plain) if twins else function
    if tracer.live_ambient is None or reach.shows or function is print:
        return tracer.see(plain(*args, **kwargs))
    # The shared random state follows a control, so a call that turns out to use it does too.
    snapshot = Snapshot(reach)
    result = plain(*args, **kwargs)
    if not ambient_differs(snapshot.ambient):
        return tracer.see(result)
    snapshot.restore()
    return table_call(tracer, function, args, kwargs)


def _call_foreign(tracer: Tracer, reach: Reach, function: Any, args: Args, kwargs: Keywords) -> Any:
    """A call into Python, numpy or another library, with a live value among what it is given."""
    if (result := tracer.intercept(function, args, kwargs)) is not NotImplemented:
        return result
    if (result := _call_builtin(tracer, function, args, kwargs)) is not NotImplemented:
        return result
    as_table = partial(table_call, tracer, function, args, kwargs)
    owner = function.__self__ if isinstance(function, MethodType | BuiltinMethodType) else None
    if type(tracer.see(owner)) is Live:
        return _call_live_method(tracer, tracer.see(owner), function.__name__, args, kwargs)
    if isinstance(owner, list | dict | deque | tuple) or (
        _is_among(function, _CONTAINER_FUNCTIONS) and not (function in (list, tuple) and type(args[0]) is Live)
    ):
        return attempt(tracer, reach, None, lambda: function(*args, **kwargs), as_table)
    if owner is not None and (result := _call_method(tracer, owner, function.__name__, args, kwargs)) is not None:
        return result
    if (is_pure(function) or standard_name(function)) and "out" not in kwargs:
        values = [*args, *kwargs.values()]
        fills_argument = isinstance(function, np.ufunc) and len(args) > function.nin
        if reach.fits_template(values) and not fills_argument:
            return note_views(tracer, Live(tracer.record(function, *args, **kwargs)), reach.lives)
    return as_table()


def _call_builtin(tracer: Tracer, function: Any, args: Args, kwargs: Keywords) -> Any:
    first = args[0] if args else None
    if function is print:
        return builtins.print(*(_at_start(tracer, value) for value in args), **kwargs)
    if function is getattr and len(args) == 2 and type(args[1]) is str:
        return attribute(*args)
    if function is map:
        return iter([call(first, *items) for items in zip(*args[1:], strict=False)])
    if type(first) is not Live:
        inspects = _is_among(function, _INSPECTORS) or function is copy.copy
        return function(*args) if inspects else NotImplemented
    if _is_among(function, _TYPE_QUESTIONS):
        return settling.ask_type(tracer, function, *args)
    if _is_among(function, _SHAPE_QUESTIONS) and not kwargs:
        return settling.ask_shape(tracer, function, *args)
    if function is copy.copy or function is copy.deepcopy:
        return Live(node_of(tracer, first))
    return NotImplemented


def _at_start(tracer: Tracer, value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_at_start(tracer, item) for item in value)
    if type(value) is dict:
        return {key: _at_start(tracer, item) for key, item in value.items()}
    return tracer.example(tracer.see(value))


def _call_method(tracer: Tracer, owner: Any, name: str, args: Args, kwargs: Keywords) -> Any:
    """A method that has a better form than a table, or None."""
    example = tracer.example(owner)
    if unfrozen := shortcuts.unfreeze(tracer, owner, name, args, kwargs):
        return call(unfrozen[0], *unfrozen[1], **unfrozen[2])
    if standard_name(owner):
        return shortcuts.rescaled(tracer, call, getattr(owner, name), args, kwargs)
    if isinstance(example, np.random.Generator | np.random.RandomState):
        return shortcuts.shifted_draw(tracer, partial(call, attribute(owner, name)), name, args, kwargs)
    is_value = isinstance(example, (np.ndarray, *SCALARS)) or is_series(example)
    if is_value and is_known_method(name) and "out" not in kwargs:
        values = [owner, *args, *kwargs.values()]
        if (reach := Reach(tracer, *values)).fits_template(values):
            return note_views(tracer, Live(tracer.record(call_method, owner, name, *args, **kwargs)), reach.lives)
    return None


def _call_live_method(tracer: Tracer, owner: Live, name: str, args: Args, kwargs: Keywords) -> Any:
    example = tracer.example(owner)
    if owner._cases and not isinstance(example, (np.ndarray, list, dict, *SCALARS)):
        test, first, second = owner._cases
        return choose(test, *(partial(call, attribute(case, name), *args, **kwargs) for case in (first, second)))
    if type(example) is dict and name in ("keys", "values", "items") and not args:
        return getattr({key: call(operator.getitem, owner, key) for key in owner}, name)()
    result = _call_method(tracer, owner, name, args, kwargs)
    return table_call(tracer, call_method, [owner, name, *args], kwargs, name) if result is None else result


def _call_live(tracer: Tracer, function: Live, args: Args, kwargs: Keywords) -> Any:
    if function._cases:
        test, first, second = function._cases
        return choose(test, partial(call, first, *args, **kwargs), partial(call, second, *args, **kwargs))
    return table_call(tracer, operator.call, [function, *args], kwargs, "this call")


def attribute(owner: Any, name: str) -> Any:
    tracer = tracing()
    if tracer is None:
        return getattr(owner, name)
    if type(owner) is not Live:
        found = getattr(type(owner), name, None)
        if type(found) is property and tracer.code.twins(found.fget):
            return call(found.fget, owner)
        return tracer.see(getattr(owner, name))
    example = tracer.example(owner)
    if name in ("ndim", "dtype", "__class__"):
        return settling.ask_type(tracer, getattr, owner, name)
    if callable(getattr(type(example), name, None)):
        return LiveMethod(owner, name)
    if name in ("shape", "size"):
        return settling.ask_shape(tracer, getattr, owner, name)
    if tracer.code.owns(type(example)) and hasattr(type(example), name):
        return table_call(tracer, getattr, [owner, name], {}, name)
    return note_views(tracer, Live(tracer.record(getattr, owner, name)), [owner])


def choose(test: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """A conditional expression."""
    tracer = tracing()
    if tracer is None or type(test) is not Live:
        return if_true() if test else if_false()
    as_table = partial(table_call, tracer, _branch, [test, if_true, if_false], {}, "this conditional expression")
    return attempt(
        tracer, Reach(tracer, test, if_true, if_false), None, partial(_branch, test, if_true, if_false), as_table
    )


def _branch(test: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    return if_true() if test else if_false()
