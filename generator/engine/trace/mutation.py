"""Changes in place. Nodes never change, so a handle moves to a new one, and what shared its memory goes out of date."""

import operator
from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from .. import python
from ..ir.nodes import Node
from ..tables.effects import Saved, generator_state, set_generator_state
from ..tables.global_state import UNTOUCHED
from ..values import GENERATORS, GLOBAL_GENERATORS, is_frame
from .heap import ATOMS, root_of
from .live import Alias, Live, Sharing
from .recorder import SHARED_MEMORY, Recorder


def note_use(tracer: Recorder, part: Hashable, use: str) -> None:
    """See records.py."""
    tracer.heap.uses[use].add(part)
    if all(part in parts for parts in tracer.heap.uses.values()):
        raise tracer.unsupported(
            "the page cannot follow objects that are both changed in place and moved between places"
        )


def write_field(tracer: Recorder, record: Live, name: str, value: Any) -> None:
    view = record._view
    assert view is not None
    note_use(tracer, view.follows, "changed")
    become(tracer, view.base, tracer.record(python.with_field, view.base, *view.args, name, value))


def shares(tracer: Recorder, live: Live, how: Sharing, *others: Any) -> Live:
    """Note that changing either of them in place may change the other."""
    for other in others:
        if isinstance(other, tuple):
            shares(tracer, live, how, *other)
        elif (root := tracer.root(other)) is not live and tracer.is_mutable(other):
            version = root._version if type(root) is Live else Saved(root)
            inherited = [alias for alias in root._aliases if alias.other is not live] if type(root) is Live else []
            kept = [alias for alias in inherited if how is Sharing.SAME or alias.how is not Sharing.ITEM]
            kept = [alias for alias in kept if how is not Sharing.ITEM or alias.how is Sharing.SAME]
            kept = kept if how is Sharing.SAME else [replace(alias, how=how) for alias in kept]
            live._aliases += (Alias(how, root, version), *kept)
    return live


def item_of(tracer: Recorder, item: Live, holder: Live) -> Live:
    """A change to the item is a change to its holder, and to whatever holds that."""
    outer = [alias.other for alias in holder._aliases if alias.how is Sharing.ITEM]
    return shares(tracer, item, Sharing.ITEM, holder, *outer)


def promote(tracer: Recorder, item: Any) -> Live:
    """Give a plain object a handle, which stands for it from now on."""
    root = root_of(item)
    if type(tracer.heap.handle(root)) is not Live:
        handle = tracer.live(tracer.node(root))
        if isinstance(root, list | deque):
            shares(tracer, handle, Sharing.HOLDS, *(part for part in root if type(part) not in ATOMS))
        tracer.heap.promoted[id(root)] = root, handle
        for index, generator in enumerate(GLOBAL_GENERATORS):
            if root is generator:  # so that native code which draws from it, or seeds it, is noticed
                set_generator_state(root, UNTOUCHED[index])
    live: Live = tracer.see(item)
    return live


def become(tracer: Recorder, target: Any, node: Node, is_shallow: bool = False) -> Any:
    """From now on, every name for `target` means this value. A shallow change leaves a list's items alone."""
    live = _handle_for_writing(tracer, target, node)
    if live._view:
        if not isinstance(tracer.example(live), np.ndarray):
            raise tracer.unsupported("the page cannot follow this change to part of a list")
        return write_through(tracer, live, ..., node)
    for alias in live._aliases:
        if not (is_shallow and alias.how is Sharing.HOLDS):
            outdate(tracer, alias.other)
    live._aliases = tuple(alias for alias in live._aliases if is_shallow and alias.how is Sharing.HOLDS)
    live._node, live._outdated, live._traced = node, None, None
    live._version = live._version[0] + 1, live._version[1] + (not is_shallow)
    for generator in GLOBAL_GENERATORS:
        if (
            tracer.heap.handle(generator) is live
            and not tracer.checks
            and type(seeded := tracer.result(node)) is not Live
        ):
            del tracer.heap.promoted[id(generator)]
            set_generator_state(generator, generator_state(seeded))
    return live


def _handle_for_writing(tracer: Recorder, target: Any, node: Node) -> Live:
    live = tracer.see(target)
    if type(live) is Live:
        if live._is_rerun or live._cases:
            raise tracer.unsupported(SHARED_MEMORY, "change a `.copy()` instead")
        return live
    if isinstance(live, (list, deque, np.ndarray, *GENERATORS)):
        return promote(tracer, live)
    tracer.heap.promoted[id(live)] = live, (handle := tracer.live(node))
    return handle


def write_through(tracer: Recorder, view: Live, key: Any, value: Any) -> Live:
    """`view[key] = value`, as a change to the array that owns the memory."""

    def positions(array: Any) -> Node:
        step = array._view if type(array := tracer.see(array)) is Live else None
        return (
            tracer.record(step.function, positions(step.base), *step.args)
            if step and not step.follows
            else tracer.record(python.flat_positions, array)
        )

    whole: Any = view
    while type(whole) is Live and whole._view and not whole._view.follows:
        whole = tracer.see(whole._view.base)
    if field := whole._view if type(whole) is Live else None:  # an array in one of a list's records
        note_use(tracer, field.follows, "changed")
        note_use(tracer, field.base._view.follows, "changed")
    else:
        whole = promote(tracer, tracer.root(view))
    changed = tracer.record(python.with_flat_items, whole, tracer.record(operator.getitem, positions(view), key), value)
    write_field(tracer, field.base, field.args[0], changed) if field else become(tracer, whole, changed)
    return view


def outdate(tracer: Recorder, item: Any, why: str = SHARED_MEMORY) -> None:
    """Any later use of the item gives up the tracing."""
    live = tracer.heap.handle(item)
    if type(live) is not Live:
        if is_frame(item) or callable(item):
            return
        tracer.heap.promoted[id(item)] = item, (live := Live(tracer, None))
    if not live._outdated:
        live._outdated = why, tracer.site()
        for alias in live._aliases:
            if alias.how is Sharing.HOLDS:
                outdate(tracer, alias.other)
