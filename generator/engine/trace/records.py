"""Lists of dictionaries, named tuples or the author's objects, in a loop that the page runs.

The page holds such a list by value, one list for each field. An item that can be changed is a view of the list at its
index. That is right only while each item has one place in one list, so the tracer gives up on records of a form that
are both changed and moved.
"""

import inspect
import operator
from collections import deque
from functools import partial
from typing import Any

import numpy as np

from .. import python
from ..values import SCALARS, Form
from .live import Live, Sharing
from .mutation import item_of, note_use, shares, write_field
from .recorder import Recorder

FEW = 12  # a loop over no more objects than this is written out, and so can do anything with them


def form_in(tracer: Recorder, value: Any) -> Form | None:
    """The form of a live value that the page holds as a record, or as a list of them."""
    if type(value := tracer.see(value)) is not Live or value._cases or value._outdated or value._is_rerun:
        return None
    node = tracer.node(value)
    is_plain = not node.page_only and (type(found := tracer.example(value)) is np.ndarray or isinstance(found, SCALARS))
    return None if is_plain else tracer.lowering.form_of(node)


def listed_form(tracer: Recorder, items: Any) -> Form | None:
    """The form of the items of a list that is best taken as a list of records."""
    if type(items := tracer.see(items)) is Live:
        form = form_in(tracer, items)
        return form.single if form and form.holder in (list, deque) else None
    form = tracer.form_of_items(items) if tracer.holds_records else None
    return form if form and (not form.is_mutable or len(items) > FEW) else None


def are_values(tracer: Recorder, value: Any) -> bool:
    """Whether it is made only of numbers, text and records, so that storing or rearranging it runs no code."""
    if form_in(tracer, value) or tracer.is_field(value) or isinstance(value, np.matrix | np.poly1d | slice):
        return True
    if type(value := tracer.see(value)) in (list, tuple):
        return all(are_values(tracer, member) for member in value)
    return type(value) is not Live and tracer.form_of_one(value) is not None


def item(tracer: Recorder, items: Any, index: Any, form: Form) -> Any:
    if not (form.is_mutable and tracer.checks):
        found = tracer.live(tracer.record(operator.getitem, items, index))
        if type(index) is slice:
            note_moved(tracer, found)
        return shares(tracer, found, Sharing.ITEM, items) if form.is_mutable else found
    if type(items) is Live and (view := items._view):
        items, index = view.base, tracer.call(operator.getitem, view.args[0], index)
    elif type(index) is slice:
        index = tracer.call(operator.getitem, tracer.call(np.arange, tracer.call(len, items)), index)
    elif type(index) is not int or index < 0:  # the list may grow
        index = index + tracer.call(len, items) * (index < 0)
    is_slice = np.ndim(tracer.example(index)) > 0
    return tracer.view(python.picked if is_slice else operator.getitem, items, (index,), follows=form)


def viewed_form(value: Any) -> Form | None:
    """The form of a view of one record in a list."""
    view = value._view if type(value) is Live else None
    return view.follows if view and view.function is operator.getitem and type(view.follows) is Form else None


def field(tracer: Recorder, record: Live, name: Any, form: Form) -> Any:
    get = operator.getitem if form.owner is dict else getattr
    node = tracer.record(get, record, name)
    if not tracer.is_mutable(found := tracer.live(node)):
        return tracer.result(node)
    if viewed_form(record) and isinstance(tracer.example(found), np.ndarray):
        return tracer.view(get, record, (name,), follows=(form, name))
    return item_of(tracer, found, record)


def method(tracer: Recorder, record: Live, name: str) -> Any:
    """What the record's class gives for this name, if that is a method, a property or a plain value; or None."""
    found = inspect.getattr_static(type(tracer.example(record)), name, None)
    if type(found) is property and tracer.source.definition(found.fget):
        return tracer.call(found.fget, record)
    if tracer.source.definition(found):
        return partial(found, record)
    return None if hasattr(type(found), "__get__") else tracer.see(found)


def set_field(tracer: Recorder, record: Any, name: Any, value: Any, is_key: bool) -> bool:
    """`record[name] = value` or `record.name = value`. False unless that plainly sets a field of a list's item."""
    form = viewed_form(record)
    if not (form and type(name) is str and name in form.names and tracer.is_field(value)):
        return False
    if is_key != (form.owner is dict) or not (is_key or form.owner.__setattr__ is object.__setattr__):
        return False
    if tracer.is_mutable(value):
        note_use(tracer, (form, name), "moved")
    write_field(tracer, record, name, value)
    return True


def note_moved(tracer: Recorder, *values: Any) -> None:
    """These records, or the items of these lists, may now stand somewhere else too."""
    for value in values:
        form = form_in(tracer, value) or tracer.form_of_items(value)
        if form and form.is_mutable:
            note_use(tracer, form.single, "moved")


def are_one(tracer: Recorder, first: Any, second: Any) -> Any:
    """`first is second`, for records."""
    if not (
        viewed_form(first) and viewed_form(second) and tracer.see(first._view.base) is tracer.see(second._view.base)
    ):
        raise tracer.unsupported("the page cannot tell whether these are one object")
    note_use(tracer, viewed_form(first), "changed")  # so that it has only one place
    return first._view.args[0] == second._view.args[0]
