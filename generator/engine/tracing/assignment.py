"""Assignments to items, and augmented assignments."""

import operator
from typing import Any

import numpy as np

from ..arithmetic import BINARY, updated, with_item, with_labelled_item
from ..values import SCALARS
from .calls import attribute, call
from .live import Live
from .mutation import become
from .operators import binary, has_own_operators, item
from .tracer import tracing


class Target:
    """The owner in `owner[index] = value`."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __getitem__(self, index: Any) -> Any:
        return item(self.owner, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.needs_recording(index, value):
            self.record(index, value)
        else:
            self.owner[index] = value

    def __delitem__(self, index: Any) -> None:
        call(operator.delitem, self.owner, index)

    def needs_recording(self, index: Any, value: Any) -> bool:
        tracer = tracing()
        stores_as_is = isinstance(self.owner, list | dict) or has_own_operators(self.owner)
        involved = (self.owner if type(self.owner) is Live else None, index, None if stores_as_is else value)
        return tracer is not None and tracer.holds_live(involved)

    def record(self, index: Any, value: Any) -> None:
        become(self.owner, call(with_item, self.owner, index, value))


class InnerTarget(Target):
    """`outer[key]` in `outer[key][index] = value`, which changes `outer` too."""

    def __init__(self, outer: Any, key: Any) -> None:
        super().__init__(item(outer, key))
        self.outer, self.key = outer, key

    def record(self, index: Any, value: Any) -> None:
        tracer = tracing()
        is_view = tracer is not None and isinstance(tracer.example(self.key), int | np.integer | slice | str)
        if is_view and type(self.outer) in (Live, np.ndarray):
            Target(self.outer)[self.key] = call(with_item, self.owner, index, value)
        else:
            super().record(index, value)


class IndexerTarget(Target):
    """`frame.loc` in `frame.loc[index] = value`, and its kin."""

    def __init__(self, frame: Any, name: str) -> None:
        super().__init__(attribute(frame, name))
        self.frame, self.name = frame, name

    def record(self, index: Any, value: Any) -> None:
        if has_own_operators(self.frame):
            super().record(index, value)
        else:
            become(self.frame, call(with_labelled_item, self.frame, self.name, index, value))


def augment(name: str, target: Any, operand: Any) -> Any:
    tracer = tracing()
    if tracer is None or not (type(target) is Live or tracer.holds_live(operand)):
        return BINARY[name][1](target, operand)
    if isinstance(tracer.example(target), (tuple, *SCALARS)):
        return binary(name, target, operand)
    if type(target) is list or has_own_operators(target):
        return BINARY[name][1](target, operand)
    return become(target, call(updated, name, target, operand))


def augment_item(name: str, target: Target, index: Any, operand: Any) -> None:
    current = target[index]
    if isinstance(target.owner, list | dict) or Live not in (type(current), type(operand)):
        target[index] = augment(name, current, operand)
    else:
        target[index] = call(updated, name, current, operand)


def augment_attribute(name: str, owner: Any, field: str, operand: Any) -> None:
    setattr(owner, field, augment(name, attribute(owner, field), operand))
