"""Recording a call that changes nothing, and what its result shares with its arguments."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..ir.nodes import Node
from ..ops.registry import Operation
from ..values import SCALARS, SEQUENCES, is_frame
from . import formulas, records
from .heap import ATOMS, Reach
from .live import Live, Sharing
from .mutation import item_of, shares
from .recorder import Recorder

Args = Sequence[Any]


Keywords = dict[str, Any]


_DATA = (np.ndarray, dict, set, frozenset, slice, type(...), *SEQUENCES, *SCALARS)


def are_numbers(tracer: Recorder, values: Args) -> bool:
    """Whether these are numbers and arrays, at least one of them live."""
    lives = [value for value in values if type(value) not in ATOMS]
    is_number = (np.ndarray, np.generic, int, float)
    return bool(lives) and all(
        type(v) is Live and not v._cases and isinstance(tracer.example(v), is_number) for v in lives
    )


def takes_records(tracer: Recorder, operation: Operation | None, reach: Reach, values: Args) -> bool:
    """Whether this is a call with records that the page may be able to repeat."""
    if not (operation and operation.record_rules) or reach.has_data:
        return False
    is_for_records = not operation.recipe or any(records.form_in(tracer, value) for value in values)
    return is_for_records and records.are_values(tracer, list(values))


def are_data(tracer: Recorder, reach: Reach, values: Args) -> bool:
    """Whether the values hold no code and no iterator, and live ones only in lists, tuples and slices."""

    def is_data(value: Any) -> bool:
        if type(value := tracer.see(value)) is Live:
            example = tracer.example(value)
            is_pandas = type(example).__module__.startswith(("pandas", "numpy", "scipy.stats._distn"))
            return (isinstance(example, _DATA) or is_pandas) and not (value._cases and reach.has_code)
        if tracer.holds_live(value):
            return all(map(is_data, (value.start, value.stop, value.step) if type(value) is slice else value))
        return type(value) in ATOMS or not Reach(tracer.heap, value).lives

    return not reach.has_code and not reach.iterators and all(map(is_data, values))


def record(tracer: Recorder, operation: Operation, function: Any, args: Args, kwargs: Keywords) -> Any:
    """A call that changes nothing, though its result may share memory with its first argument."""
    node = _recorded(tracer, operation, function, args, kwargs)
    if operation.view == "never" or not tracer.is_mutable(result := tracer.live(node)):
        return tracer.result(node)
    base = args[0]
    example = tracer.example(base)
    if not isinstance(example, np.ndarray):
        is_item = function is operator.getitem and type(args[1]) is not slice and not is_frame(example)
        is_attribute = function is getattr and not is_frame(example)
        if type(live := tracer.see(base)) is Live:
            return item_of(tracer, result, live) if is_item or is_attribute else result
        members = base.values() if isinstance(base, dict) else base if isinstance(base, SEQUENCES) else ()
        return shares(tracer, result, Sharing.SAME, *members) if is_item else result
    if not isinstance(tracer.example(result), np.ndarray) or not _is_view(tracer, operation, function, args, kwargs):
        return tracer.result(node)
    return shares(tracer, result, Sharing.SAME, base) if kwargs else tracer.view(function, base, tuple(args[1:]))


def _recorded(tracer: Recorder, operation: Operation, function: Any, args: Args, kwargs: Keywords) -> Node:
    """Signs and order that LAPACK leaves open are numpy's where a table fits, and otherwise follow a convention."""
    if operation.convention:
        node = tracer.record(operation.convention, *args, **kwargs)
        if not tracer.domains.is_few(node.inputs) and tracer.lowering.parts(node):
            if not tracer.checks:  # a loop is compared as a whole with numpy's own
                tracer.conventions[function] = operation.convention
            return node
    return tracer.record(function, *formulas.in_place_of_arrays(tracer, operation, args), **kwargs)


def _is_view(tracer: Recorder, operation: Operation, function: Any, args: Args, kwargs: Keywords) -> bool:
    if function is operator.getitem:
        parts = map(tracer.example, args[1] if type(args[1]) is tuple else [args[1]])
        return not any(isinstance(part, (np.ndarray, bool, np.bool_, *SEQUENCES)) for part in parts)
    if operation.view == "always" or function is getattr:
        return True
    if function is np.diag:
        return np.ndim(tracer.example(args[0])) == 2
    base, node = tracer.see(args[0]), tracer.record(function, *args, **kwargs)
    if not node.page_only:
        return bool(np.may_share_memory(tracer.domains.example(node), tracer.domains.example(tracer.node(base))))
    same_kind = tracer.lowering.type_of(node).kinds == tracer.lowering.type_of(tracer.node(base)).kinds
    return same_kind and (
        type(base) is not Live
        or not base._view
        or tracer.lowering.type_of(node).shape == tracer.lowering.type_of(tracer.node(base)).shape
    )
