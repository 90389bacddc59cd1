"""What a chapter's code calls when it runs as plain Python, and Python's in-place operations as pure functions.

Plain Python differs from Python in three ways: dividing by zero gives what numpy gives unless a `try` would catch it,
a random generator must have a seed, and a `while` loop can be stopped.
"""

import copy
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any

import numpy as np

from ..errors import UsageError
from .errors import Failure
from .values import Unbound, fresh

Binary = Callable[[Any, Any], Any]

_handlers: list[Callable[[], Any]] = []  # for each `try` being run: a function that gives the exceptions it catches


@contextmanager
def catching(caught: Callable[[], Any]) -> Iterator[None]:
    _handlers.append(caught)
    try:
        yield
    finally:
        _handlers.remove(caught)


def catches_zero_division() -> bool:
    return any(issubclass(ZeroDivisionError, caught()) for caught in _handlers)


def _following_numpy(python: Binary, numpy: Binary, name: str) -> Binary:
    def apply(left: Any, right: Any) -> Any:
        try:
            return python(left, right)
        except ZeroDivisionError:
            if catches_zero_division() or not all(isinstance(side, int | float | complex) for side in (left, right)):
                raise
            with np.errstate(all="ignore"):
                return numpy(left, right).item()

    apply.__name__ = apply.__qualname__ = name
    return apply


truediv = _following_numpy(operator.truediv, np.true_divide, "truediv")
floordiv = _following_numpy(operator.floordiv, np.floor_divide, "floordiv")
mod = _following_numpy(operator.mod, np.remainder, "mod")
power = _following_numpy(operator.pow, np.float_power, "power")
itruediv = _following_numpy(operator.itruediv, np.true_divide, "itruediv")
ifloordiv = _following_numpy(operator.ifloordiv, np.floor_divide, "ifloordiv")
imod = _following_numpy(operator.imod, np.remainder, "imod")
ipower = _following_numpy(operator.ipow, np.float_power, "ipower")

# By the name of the syntax node: the operator, its in-place form, and the stem of its special method.
BINARY: dict[str, tuple[Binary, Binary, str]] = {
    "Add": (operator.add, operator.iadd, "add"),
    "Sub": (operator.sub, operator.isub, "sub"),
    "Mult": (operator.mul, operator.imul, "mul"),
    "Div": (truediv, itruediv, "truediv"),
    "FloorDiv": (floordiv, ifloordiv, "floordiv"),
    "Mod": (mod, imod, "mod"),
    "Pow": (power, ipower, "pow"),
    "MatMult": (operator.matmul, operator.imatmul, "matmul"),
    "BitAnd": (operator.and_, operator.iand, "and"),
    "BitOr": (operator.or_, operator.ior, "or"),
    "BitXor": (operator.xor, operator.ixor, "xor"),
    "LShift": (operator.lshift, operator.ilshift, "lshift"),
    "RShift": (operator.rshift, operator.irshift, "rshift"),
}


INDEX = np.s_


def update_item(name: str, owner: Any, index: Any, operand: Any) -> None:
    owner[index] = BINARY[name][1](owner[index], operand)


def update_attribute(name: str, owner: Any, field: str, operand: Any) -> None:
    setattr(owner, field, BINARY[name][1](getattr(owner, field), operand))


def unseeded(maker: Any) -> Any:
    if maker.__module__.partition(".")[0] not in ("numpy", "random"):
        return maker()
    what = "a random generator with no seed would give another page in each build"
    raise UsageError(what, f"give it one, as in `{maker.__name__}(1)`")


ENDLESS_FIX = "make sure that its condition turns false, or raise `loop_steps` under [limits] in site.toml"

# Called at each turn of a `while` loop. An iterator's own method costs far less than a Python function would.
step: Callable[[], None] = repeat(None).__next__


@contextmanager
def steps_limited(most: float) -> Iterator[None]:
    def exhausted() -> None:
        raise UsageError(f"this loop has not ended after {most:,} steps", ENDLESS_FIX)

    global step
    before = step
    step = chain(repeat(None, int(most)), iter(exhausted, 0)).__next__ if most < math.inf else repeat(None).__next__
    try:
        yield
    finally:
        step = before


def updated(name: str, target: Any, operand: Any) -> Any:
    """`target += operand` and its kin, on a copy."""
    return BINARY[name][1](fresh(target), operand)


def with_item(target: Any, index: Any, value: Any) -> Any:
    """`target[index] = value`, on a copy."""
    result = list(target) if type(target) is list else fresh(target)
    result[index] = value
    return result


def with_field(items: Any, index: Any, name: str, value: Any) -> Any:
    """`items[index].name = value`, or the same for a dictionary, on copies of the list and the item."""
    item = copy.copy(items[index])
    (item if type(item) is dict else vars(item))[name] = value
    return with_item(items, index, item)


def picked(items: Any, positions: Any) -> list[Any]:
    return [items[position] for position in positions]


def transposed(rows: Any) -> tuple[Any, ...]:
    return tuple(zip(*rows, strict=False))


def by_position(frame: Any, key: Any) -> Any:
    return frame.iloc[key]


def with_flat_items(target: Any, positions: Any, value: Any) -> Any:
    """`target.flat[positions] = value`, on a copy, with the value broadcast as in an assignment to a slice."""
    result, items = fresh(target), np.empty(np.shape(positions), target.dtype)
    items[...] = value
    result.flat[np.ravel(positions)] = items.ravel()
    return result


def flat_positions(array: Any) -> Any:
    """Each element's index into `array.flat`."""
    return np.arange(array.size).reshape(array.shape)


def layout_within(view: Any, root: Any) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
    """Where a view lies in the memory of an array: its first element, its shape, and its strides in elements."""
    offset = view.__array_interface__["data"][0] - root.__array_interface__["data"][0]
    return offset // root.itemsize, view.shape, tuple(stride // root.itemsize for stride in view.strides)


def strided(root: Any, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    size = root.itemsize
    return np.ndarray(shape, root.dtype, root.ravel("K"), offset * size, [stride * size for stride in strides])


def with_labelled_item(frame: Any, indexer: str, index: Any, value: Any) -> Any:
    """`frame.loc[index] = value`, on a copy."""
    result = fresh(frame)
    getattr(result, indexer)[index] = value
    return result


def call_method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(owner, name)(*args, **kwargs)


def after_method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """A copy of a list or array, as a method such as `append` leaves it."""
    result = owner.copy()
    getattr(result, name)(*args, **kwargs)
    return result


def unbound(name: str) -> Any:
    raise NameError(f"{name} has not been given a value")


def output(results: Any, index: int | str | None) -> Any:
    """One of the results of a frozen call, which are its value and then whatever it changes."""
    value = results if index is None else results[index]
    if type(value) is zip:  # the tracer takes `zip(*rows)` as the list of its columns
        return list(fresh(value))
    return unbound("this variable") if type(value) is Unbound else value


def dictionary(*keys_and_values: Any) -> dict[Any, Any]:
    return dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))


def mapped(function: Any, *iterables: Any) -> list[Any]:
    return list(map(function, *iterables))


def chosen(test: Any, if_true: Any, if_false: Any) -> Any:
    return if_true if test else if_false


def checked(value: Any, holds: Any) -> Any:
    if not holds:
        raise ValueError("the routine has no answer")
    return value


def has_failed(value: Any) -> bool:
    return type(value) is Failure and value.fix is None


def error_text(value: Any) -> str:
    failure = Failure.of(value) if isinstance(value, BaseException) else value
    return failure.what if type(failure) is Failure else ""


def real(value: Any) -> Any:
    if np.any(np.imag(value)):
        raise UsageError("a page cannot show a complex number", "show its `.real` and `.imag`, or its `abs`")
    return np.real(value)


def same(value: Any) -> Any:
    return value
