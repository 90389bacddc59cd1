"""Operators, comparisons, subscripts and assignments to items."""

import operator
from collections import Counter
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np

from .. import python
from ..ir.nodes import target_of
from ..ir.types import NONE
from ..python import BINARY
from ..values import SCALARS, SEQUENCES, is_frame, is_series, portable
from . import records
from .branches import by_cases, by_values, holds_display
from .calls import call
from .heap import ATOMS, Reach
from .inspection import elements, is_traceable_class, known
from .live import Live, Sharing
from .mutation import become, promote, shares, write_through
from .recorder import Recorder

_COMPARISONS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Eq": "eq", "NotEq": "ne"}
_MOST_CASES = 64


def operate(tracer: Recorder, function: Callable[..., Any], *operands: Any, special: str = "") -> Any:
    """`special` is the stem of the method by which an author's class defines the operator."""
    if ATOMS.issuperset(map(type, operands)):
        return tracer.native(function, *operands)
    for index, operand in enumerate(operands):
        form = records.form_in(tracer, operand) if special else None
        owner = form.owner if form and not form.holder else type(operand)
        if special and is_traceable_class(tracer, owner):
            name = f"__{'r' * index}{special}__"
            if form and special in ("eq", "ne") and owner.__eq__ is object.__eq__:
                return compare(tracer, "Is" if special == "eq" else "IsNot", *operands)
            method = records.method(tracer, operand, name) if form else getattr(operand, name, None)
            if (
                method
                and (result := call(tracer, method, [*operands[:index], *operands[index + 1 :]], {}))
                is not NotImplemented
            ):
                return result
        if type(operand) is Live and operand._cases and Reach(tracer.heap, operand).has_code:

            def given(case: Any, index: int = index) -> Any:
                return operate(tracer, function, *operands[:index], case, *operands[index + 1 :], special=special)

            return by_cases(tracer, operand, given, operands)
    return call(tracer, function, operands, {})


def binary(tracer: Recorder, name: str, left: Any, right: Any) -> Any:
    function, _, stem = BINARY[name]
    left, right = tracer.see(left), tracer.see(right)
    if name in ("Add", "Mult") and all(type(side) in (list, tuple, int) for side in (left, right)):
        return tracer.native(function, left, right)
    may_be_caught = name in ("Div", "FloorDiv", "Mod") and python.catches_zero_division() and type(right) is Live
    if may_be_caught and all(type(tracer.example(side)) in (bool, int, float) for side in (left, right)):
        tracer.claim(tracer.record(bool, right), ZeroDivisionError("division by zero"))
    return operate(tracer, function, left, right, special=stem)


def negate(tracer: Recorder, value: Any) -> Any:
    test = tracer.test(value)
    return not test if isinstance(test, bool) else tracer.live(tracer.record(operator.not_, test))


def compare(tracer: Recorder, name: str, left: Any, right: Any) -> Any:
    left, right = tracer.see(left), tracer.see(right)
    if name in _COMPARISONS:
        return operate(tracer, getattr(operator, _COMPARISONS[name]), left, right, special=_COMPARISONS[name])
    if name in ("In", "NotIn"):
        if type(right) is dict and not tracer.holds_live(left):
            found = tracer.native(operator.contains, right, left)
        else:
            found = operate(tracer, operator.contains, list(right) if type(right) is dict else right, left)
    else:
        found = _is(tracer, *((left, right) if type(left) is Live else (right, left)))
    return found if name in ("In", "Is") else negate(tracer, found)


def _is(tracer: Recorder, value: Any, other: Any) -> Any:
    if value is other or type(value) is not Live:
        return value is other
    if value._cases:
        return by_cases(tracer, value, lambda case: compare(tracer, "Is", case, other))
    if not isinstance(tracer.example(other), (type, Enum, *SCALARS)):
        if tracer.checks and records.form_in(tracer, value):
            return records.are_one(tracer, value, other)
        if any(tracer.root(other) is tracer.root(alias.other) for alias in value._aliases):
            raise tracer.unsupported("whether these are one object follows a control")
        return False
    kind = tracer.lowering.type_of(tracer.node(value))
    if other is None and kind.is_portable and NONE not in kind.kinds:
        return False
    return known(tracer, tracer.record(operator.is_, value, other))


def item(tracer: Recorder, owner: Any, index: Any) -> Any:
    owner, index = tracer.see(owner), tracer.see(index)
    if type(owner) is Live and owner._cases:
        return by_cases(tracer, owner, lambda case: item(tracer, case, index))
    if type(owner) is Live and owner._traced and type(index) is str and hasattr(owner._traced.value, index):
        return owner._traced.attribute(index, operator.getitem)
    if is_traceable_class(tracer, type(owner)) and not isinstance(owner, tuple | list | dict):
        return operate(tracer, operator.getitem, owner, index, special="getitem")
    is_plain = type(owner) is not Live and not tracer.holds_live(index)
    # In a loop's first turn the index may be plain, but the item must be a view all the same.
    form = records.listed_form(tracer, owner) if tracer.checks or not is_plain else None
    has_cases = form and form.is_mutable and not tracer.checks and type(owner) is list and len(owner) <= _MOST_CASES
    if form and (form.is_mutable or not is_plain) and not has_cases:
        return records.item(tracer, owner, index, form)
    if is_plain:
        return tracer.native(operator.getitem, owner, index)
    if isinstance(owner, tuple) and tracer.heap.canvas.draws(owner):  # such as the bars of one call
        owner = tuple(owner)
    if type(owner) in (list, tuple, dict) and type(index) is Live and holds_display(owner):
        # The other keys may come from a private file, so the page must not be asked to compare with them.
        keys = tracer.domains.all_values(tracer.node(index)) if type(owner) is dict else None
        owner = {key: owner[key] for key in owner if key in keys} or owner if keys else owner
        if len(owner) > _MOST_CASES:
            what = f"a control chooses between {len(owner)} charts or tables, over the limit of {_MOST_CASES}"
            raise tracer.unsupported(what, "choose the data instead, and draw it once")
        return _for_key(tracer, owner, index, lambda key: tracer.see(owner[key]), needs_key=True)
    if (form := records.viewed_form(owner)) and form.owner is dict and type(index) is str:
        return records.field(tracer, owner, index, form)
    if type(owner) is Live and _is_attribute(node := tracer.node(owner), "iloc"):
        return tracer.result(tracer.record(python.by_position, node.inputs[0], index))
    if type(owner) in (list, tuple, dict) and type(index) is Live and _is_chosen_by_cases(tracer, owner):
        return _for_key(tracer, owner, index, lambda key: tracer.see(owner[key]), needs_key=True)
    return call(tracer, operator.getitem, [_by_position(tracer, owner), index], {})


def _is_attribute(node: Any, name: str) -> bool:
    return target_of(node) is getattr and getattr(node.inputs[1], "value", None) == name


def _by_position(tracer: Recorder, owner: Any) -> Any:
    """The array behind `a.flat`, `series.iloc`, or a Series whose labels are its positions."""
    if type(owner) is np.flatiter:
        return call(tracer, np.ravel, [owner.base], {})
    if type(owner).__name__ == "_iLocIndexer" and is_series(owner.obj):
        return tracer.native(owner.obj.to_numpy)
    is_counted = tracer.checks and is_series(owner) and np.array_equal(owner.index, np.arange(len(owner)))
    return tracer.native(owner.to_numpy) if is_counted else owner


def _is_chosen_by_cases(tracer: Recorder, owner: Any) -> bool:
    """Picking among functions, objects or live values is a chain of conditionals, and needs no table."""
    members = list(owner.values() if type(owner) is dict else owner)
    reach = Reach(tracer.heap, members)
    if not 0 < len(members) <= _MOST_CASES or reach.has_data:
        return False
    if tracer.checks:
        return (
            type(owner) is dict
            or not tracer.lowering.type_of(
                tracer.node(owner) if not reach.has_code else tracer.node(object)
            ).is_portable
        )
    is_uniform = type(owner) is not dict and len(set(map(type, members))) == 1 and portable(members) is not None
    return not is_uniform and bool(
        reach.lives or reach.has_code or any(callable(m) or hasattr(m, "rvs") for m in members)
    )


def _for_key(
    tracer: Recorder, owner: Any, index: Any, action: Callable[[Any], Any], needs_key: bool, *roots: Any
) -> Any:
    """`action(key)` for whichever key of a list or dictionary the index is."""
    keys = list(owner) if type(owner) is dict else list(range(len(owner)))
    if not all(isinstance(key, SCALARS) for key in keys):
        raise tracer.unsupported("the page can only look up numbers and strings")
    is_there = (
        call(tracer, operator.contains, [keys, index], {})
        if type(owner) is dict
        else (-len(keys) <= index) & (index < len(keys))
    )
    if needs_key or tracer.checks:
        tracer.claim(
            is_there, KeyError("the key is missing") if type(owner) is dict else IndexError("index out of range")
        )
    elif tracer.plain(is_there, "a dictionary key") is not True:
        raise tracer.unsupported("a control adds a key to a dictionary")
    return by_values(tracer, index if type(owner) is dict else index % len(keys), keys, action, owner, *roots)


def set_item(tracer: Recorder, owner: Any, index: Any, value: Any) -> None:
    owner, index, value = tracer.see(owner), tracer.see(index), tracer.see(value)
    if type(owner) is Live and owner._cases:
        by_cases(tracer, owner, lambda case: set_item(tracer, case, index, value), value)
    elif records.set_field(tracer, owner, index, value, is_key=True):
        pass
    elif is_traceable_class(tracer, type(owner)) and not isinstance(owner, list | dict):
        call(tracer, tracer.native(getattr, owner, "__setitem__"), [index, value], {})
    elif type(owner) is np.flatiter and tracer.holds_live((owner.base, index, value)):
        write_through(tracer, tracer.view(np.ravel, owner.base, ()), index, value)
    elif not records.viewed_form(value) and not tracer.holds_live(
        (owner if type(owner) is Live else None, index, None if isinstance(owner, list | dict) else value)
    ):
        tracer.native(operator.setitem, owner, index, value)
    elif (
        type(owner) is dict
        and type(index) is Live
        and owner
        and len(owner) <= _MOST_CASES
        and (tracer.checks or Reach(tracer.heap, owner).lives)
    ):
        _for_key(tracer, owner, index, lambda key: owner.__setitem__(key, value), False, value)
    elif isinstance(example := tracer.example(owner), np.ndarray):
        live = promote(tracer, owner)
        if live._view:
            write_through(tracer, live, index, value)
        else:
            become(tracer, live, tracer.record(python.with_item, live, index, value))
    elif isinstance(example, list) and (
        not Reach(tracer.heap, owner, value).has_code or records.are_values(tracer, [owner, value])
    ):
        records.note_moved(tracer, owner)
        shares(
            tracer,
            become(tracer, owner, tracer.record(python.with_item, owner, index, value), is_shallow=True),
            Sharing.HOLDS,
            value,
        )
    elif is_frame(example):
        become(tracer, owner, tracer.record(python.with_item, owner, index, value))
    else:
        call(tracer, operator.setitem, [owner, index, value], {})


def set_inner_item(tracer: Recorder, outer: Any, key: Any, index: Any, value: Any) -> None:
    """`outer[key][index] = value`, which on a list of lists changes the whole."""
    outer = tracer.see(outer)
    is_nested_list = isinstance(tracer.example(outer), list) and Live in (type(outer), type(tracer.see(key)))
    is_nested_list = is_nested_list and not records.listed_form(tracer, outer)
    if not is_nested_list or (type(outer) is Live and outer._cases) or Reach(tracer.heap, outer).has_code:
        return set_item(tracer, item(tracer, outer, key), index, value)
    live = promote(tracer, outer)
    held = Counter(id(alias.other) for alias in live._aliases if alias.how is Sharing.HOLDS)
    if max(held.values(), default=0) > 1:
        raise tracer.unsupported("the list holds one row several times")
    row = tracer.record(python.with_item, tracer.record(operator.getitem, live, key), index, value)
    become(tracer, live, tracer.record(python.with_item, live, key, row))
    return None


def set_labelled_item(tracer: Recorder, frame: Any, indexer: str, index: Any, value: Any) -> None:
    """`frame.loc[index] = value`, and its kin."""
    if tracer.holds_live((frame, index, value)):
        become(tracer, frame, tracer.record(python.with_labelled_item, frame, indexer, index, value))
    else:
        tracer.native(operator.setitem, getattr(frame, indexer), index, value)


def augmented(tracer: Recorder, name: str, target: Any, operand: Any) -> Any:
    """The value of `target += operand` and its kin. An array or a list is changed in place."""
    target, operand = tracer.see(target), tracer.see(operand)
    _, in_place, stem = BINARY[name]
    if is_traceable_class(tracer, type(target)) and hasattr(target, f"__i{stem}__"):
        return call(tracer, getattr(target, f"__i{stem}__"), [operand], {})
    example = tracer.example(target)
    if isinstance(example, (tuple, *SCALARS)) or is_traceable_class(tracer, type(target)):
        if type(target) is Live and tracer.checks is None and target._aliases:
            raise tracer.unsupported("it is sometimes an array, which `+=` changes in place, and sometimes a number")
        return binary(tracer, name, target, operand)
    if isinstance(example, list) and name == "Add":
        call(tracer, tracer.overloaded("attribute", target, "extend"), [operand], {})
        return target
    if type(target) is not Live and not tracer.holds_live(operand):
        return tracer.native(in_place, target, operand)
    if isinstance(example, np.ndarray) or is_frame(example):
        become(tracer, target, tracer.record(python.updated, name, target, operand))
        return target
    return call(tracer, in_place, [target, operand], {})


def unpacked(tracer: Recorder, value: Any, count: int) -> list[Any]:
    """`a, b = value`. Python would raise at any other length, so that can be checked later, as a claim."""
    value = tracer.see(value)
    if type(value) is not Live or value._cases or not isinstance(tracer.example(value), (np.ndarray, *SEQUENCES)):
        return elements(tracer, value)
    node = tracer.node(value)
    if (
        node.page_only
        or tracer.lowering.is_compound(node)
        or not any(getattr(getattr(step, "function", 0), "opaque", 0) for step in [node, *node.inputs])
    ):
        length = known(tracer, tracer.record(len, node))
    else:
        length = tracer.live(tracer.record(len, node))
    if type(length) is not Live:
        return elements(tracer, value)
    tracer.claim(call(tracer, operator.eq, [length, count], {}), ValueError(f"expected {count} values to unpack"))
    return [item(tracer, value, index) for index in range(count)]
