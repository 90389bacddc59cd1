"""What a `for` loop runs over, as a number of items and a way to get each."""

import itertools
import operator
from collections.abc import Callable, Iterator, MappingView
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ..errors import Unsupported
from ..ir.nodes import Constant, target_of
from ..values import SCALARS, SEQUENCES, is_series
from . import records
from .heap import Reach
from .inspection import elements, known
from .live import Live
from .operators import item
from .recorder import Recorder

LAZY_FUNCTIONS = (zip, enumerate, reversed, itertools.count)


@dataclass(frozen=True, eq=False)
class Lazy:
    """A call of `zip` or its kin that has not been made, since the lengths of its arguments may follow the controls."""

    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def __iter__(self) -> Iterator[Any]:
        items: Iterator[Any] = self.function(
            *(list(arg) if self.function is reversed else arg for arg in self.args), **self.kwargs
        )
        return items


@dataclass(frozen=True)
class Items:
    count: Any  # live or not; None if there is no end
    at: Callable[[Any], Any]
    is_uniform: bool = True  # whether the page can pick one by a live index


def items_of(tracer: Recorder, iterable: Any) -> Items:
    iterable = tracer.see(iterable)
    if type(iterable) is Lazy:
        return _of_lazy(tracer, iterable)
    if type(iterable) is range:
        return _counting(len(iterable), iterable.start, iterable.step)
    if type(iterable) is Live:
        node, example = tracer.node(iterable), tracer.example(iterable)
        if target_of(node) is range:
            ends: list[Any] = [
                source.value if isinstance(source, Constant) else tracer.live(source) for source in node.inputs
            ]
            start, stop, step = (*([0] if len(ends) == 1 else []), *ends, 1)[:3]
            distance = stop if type(start) is int and start == 0 else stop - start
            count = distance if type(step) is int and step == 1 else -(-distance // step)
            return _counting(count, *(tracer.call(int, end) for end in (start, step)))
        if is_series(example) or isinstance(example, set):
            iterable = tracer.call(list, iterable)
        elif not isinstance(example, (np.ndarray, *SEQUENCES)):
            iterable = elements(tracer, iterable)
    elif not isinstance(iterable, np.ndarray | list | tuple):
        iterable = elements(tracer, iterable)
    count = known(tracer, tracer.record(len, iterable)) if type(iterable) is Live else tracer.native(len, iterable)
    return Items(count, lambda index: item(tracer, iterable, index), _is_uniform(tracer, iterable))


def _is_uniform(tracer: Recorder, iterable: Any) -> bool:
    if not isinstance(iterable, list | tuple):
        return True
    if records.listed_form(tracer, iterable):
        return True

    def is_value(member: Any) -> bool:
        return all(map(is_value, member)) if type(member) is tuple else isinstance(tracer.example(member), SCALARS)

    if Reach(tracer.heap, iterable).has_code or not (len(iterable) > 200 or all(map(is_value, iterable))):
        return False
    try:
        return tracer.lowering.type_of(tracer.node(iterable)).is_portable
    except Unsupported:  # inside a loop, a list that the page cannot hold has no node
        return False


def _counting(count: Any, start: Any, step: Any) -> Items:
    def at(index: Any) -> Any:
        offset = index if type(step) is int and step == 1 else index * step
        return offset if type(start) is int and start == 0 else start + offset

    return Items(count, at)


def _of_lazy(tracer: Recorder, lazy: Lazy) -> Items:
    if lazy.function is itertools.count:
        given = dict(zip(("start", "step"), lazy.args, strict=False)) | lazy.kwargs
        return _counting(None, given.get("start", 0), given.get("step", 1))
    parts = [items_of(tracer, argument) for argument in (lazy.args if lazy.function is zip else lazy.args[:1])]
    is_uniform = all(part.is_uniform for part in parts)
    if lazy.function is zip:
        counts = [part.count for part in parts if part.count is not None]
        if lazy.kwargs.get("strict"):
            for other in counts[1:]:
                tracer.claim(tracer.call(operator.eq, counts[0], other), ValueError("zip() arguments differ in length"))
        count = reduce(lambda a, b: tracer.call(min, a, b), counts) if counts else None
        return Items(count, lambda index: tuple(part.at(index) for part in parts), is_uniform)
    (part,) = parts
    if lazy.function is reversed:
        return Items(part.count, lambda index: part.at(part.count - 1 - index), is_uniform)
    numbers = _counting(None, lazy.args[1] if len(lazy.args) > 1 else lazy.kwargs.get("start", 0), 1)
    return Items(part.count, lambda index: (numbers.at(index), part.at(index)), is_uniform)


def is_stream(tracer: Recorder, iterable: Any) -> bool:
    """Whether the items come from an iterator, which may have no end."""
    if type(iterable) is Lazy:
        return any(is_stream(tracer, argument) for argument in iterable.args)
    return isinstance(tracer.see(iterable), Iterator) and not isinstance(iterable, MappingView | Live)
