"""Python's operators, except that dividing by zero gives what numpy gives."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .values import fresh

Binary = Callable[[Any, Any], Any]


def _following_numpy(python: Binary, numpy: Binary, name: str) -> Binary:
    def apply(left: Any, right: Any) -> Any:
        try:
            return python(left, right)
        except ZeroDivisionError:
            if not all(isinstance(operand, int | float | complex) for operand in (left, right)):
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


def updated(name: str, target: Any, operand: Any) -> Any:
    """`target += operand` and its kin, on a copy."""
    return BINARY[name][1](fresh(target), operand)


def with_item(target: Any, index: Any, value: Any) -> Any:
    """`target[index] = value`, on a copy."""
    result = fresh(target)
    result[index] = value
    return result


def with_labelled_item(frame: Any, indexer: str, index: Any, value: Any) -> Any:
    """`frame.loc[index] = value`, on a copy."""
    result = fresh(frame)
    getattr(result, indexer)[index] = value
    return result


def call_method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(owner, name)(*args, **kwargs)


def same(value: Any) -> Any:
    return value
