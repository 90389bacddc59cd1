"""Looking into a value, live or not: its attributes, its shape, its class and its items."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any

import numpy as np

from ..ir.nodes import Call, Constant, Node
from ..ops.registry import Operation, operation_of
from ..values import SEQUENCES, identity, is_frame
from . import records
from .branches import by_cases
from .live import Live, LiveMethod
from .pure import record
from .recorder import Recorder
from .source import is_library
from .tabling import precompute


def is_traceable_class(tracer: Recorder, owner: Any) -> bool:
    is_class = isinstance(owner, type) and not issubclass(owner, Enum)  # calling an Enum only looks a member up
    return is_class and (tracer.source.owns(owner) or is_library(owner.__module__))


def attribute(tracer: Recorder, owner: Any, name: str) -> Any:
    if type(owner := tracer.see(owner)) is not Live:
        found = getattr(type(owner), name, None)
        if type(found) is property and tracer.source.definition(found.fget):
            return tracer.call(found.fget, owner)
        if (drawn := tracer.drawn(getattr, [owner, name], {})) is not NotImplemented:
            return drawn
        return tracer.native(getattr, owner, name)
    if owner._cases:
        return by_cases(tracer, owner, lambda case: attribute(tracer, case, name))
    if owner._traced and hasattr(owner._traced.value, name):
        return owner._traced.attribute(name)
    if (form := records.form_in(tracer, owner)) and not form.holder and form.owner is not dict:
        if name in form.names and form.owner is not np.poly1d:
            return records.field(tracer, owner, name, form)
        if is_traceable_class(tracer, form.owner) and (found := records.method(tracer, owner, name)) is not None:
            return found
    example = tracer.example(owner)
    if method := tracer.heap.canvas.method(example, owner, name):
        return method
    if name in ("ndim", "dtype", "__class__"):
        return ask_type(tracer, getattr, owner, name)
    if callable(found := getattr(type(example), name, None)) and not isinstance(found, type):  # as pandas' `.str` is
        return LiveMethod(owner, name)
    if name == "shape":
        return shape_of(tracer, owner)
    if name == "size" or (name == "columns" and is_frame(example)):
        return known(tracer, tracer.record(getattr, owner, name))
    if name == "flat" and isinstance(example, np.ndarray):
        return tracer.view(np.ravel, owner, ())
    if tracer.source.owns(type(example)) and hasattr(type(example), name):
        return precompute(tracer, getattr, [owner, name], {}, name)
    return record(tracer, operation_of(getattr) or Operation(), getattr, [owner, name], {})


def known(tracer: Recorder, node: Node) -> Any:
    """A scalar such as a length: plain if its type or its table shows that it never changes."""
    stand_in = tracer.lowering.stand_in(node)
    if isinstance(stand_in, Constant):
        return np.asarray(stand_in.value).item()
    return next(iter(tracer.settled(node) if tracer.lowering.parts(node) is None else ()), tracer.live(node))


def shape_of(tracer: Recorder, live: Live) -> Any:
    kind = tracer.lowering.type_of(tracer.node(live))
    if not kind.is_portable or kind.optional_axes:
        return (
            known(tracer, tracer.record(np.shape, live))
            if not kind.is_portable
            else tracer.live(tracer.record(np.shape, live))
        )
    return tuple(
        tracer.live(tracer.record(np.size, live, axis)) if n is None else n for axis, n in enumerate(kind.shape)
    )


def ask_type(tracer: Recorder, question: Callable[..., Any], live: Live, *args: Any) -> Any:
    """Ask what sort of value this is. The answer is plain if the value's type decides it."""
    node = tracer.node(live)
    kind = tracer.lowering.type_of(node)
    specimens = list(kind.specimens()) if kind.is_portable else []
    is_of_one_class = (
        isinstance(node, Call)
        and not node.function.opaque
        and node.function.name not in ("getitem", "getattr", "output")
    )
    if not node.page_only and (len(specimens) == 1 or (not specimens and is_of_one_class)):
        specimens = [tracer.example(live)]
    answers = {identity(answer := tracer.native(question, specimen, *args)): answer for specimen in specimens}
    if len(answers) == 1:
        return next(iter(answers.values()))
    asked = tracer.record(question, live, *args)
    return next(iter(tracer.settled(asked)), tracer.live(asked))


def elements(tracer: Recorder, value: Any) -> list[Any]:
    """What iterating over the value gives. Their number must not follow the controls."""
    if type(value := tracer.see(value)) is not Live:
        items: list[Any] = tracer.native(list, value)
        items[:] = map(tracer.see, items)  # in place, so that a list of data is still known to be one
        return items
    if value._cases and all(isinstance(case, tuple | type(None)) for case in value._cases.values):
        return list(by_cases(tracer, value, lambda case: tuple(elements(tracer, case))))
    example = tracer.example(value)
    if isinstance(example, dict):
        return list(tracer.plain(tracer.live(tracer.record(list, value)), "the keys of a loop"))
    if not isinstance(example, (np.ndarray, str, *SEQUENCES)) or isinstance(example, Iterator):
        value = tracer.call(list, value)
    count = tracer.plain(known(tracer, tracer.record(len, value)), "a number of items")
    return [tracer.overloaded("item", value, index) for index in range(count)]
