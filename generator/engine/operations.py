"""The operations that the browser can repeat. templates/js/model/operations.js is the other half of this table.

Each takes its fixed options first and then arrays, and does what numpy does.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from .formatting import show_item, spec_text
from .nodes import Function
from .templates import select
from .values import Array, kind_of, portable


@dataclass(frozen=True)
class Operation:
    run: Callable[..., Any]
    elementwise: bool = False
    exact: bool = True  # whether the browser gives the same bits as numpy, for floats
    sized_by: slice | None = None  # the inputs whose values, and not just shapes, set the result's shape
    overflows: bool = False  # whether integers can outgrow what it was given


def _special(name: str) -> Callable[..., Any]:
    return lambda *arrays: getattr(import_module("scipy.special"), name)(*(a.astype(float) for a in arrays))


def _power(base: Array, exponent: Array) -> Any:
    """As numpy's, except that an integer to a negative power is a float, as in Python."""
    return np.power(base.astype(float) if (exponent < 0).any() else base, exponent)


def _format(style: str, spec: dict[str, Any], values: Array) -> Array:
    convert = show_item if style == "show" else format
    return np.array([convert(item, spec_text(spec)) for item in values.ravel().tolist()], str).reshape(values.shape)


def _put(target: Array, positions: Array, values: Array) -> Array:
    result = target.copy()
    result.reshape(-1)[positions] = values
    return result


def _ufuncs(names: str, **traits: Any) -> dict[str, Operation]:
    return {name: Operation(getattr(np, name), elementwise=True, **traits) for name in names.split()}


_DTYPES = {"b": np.bool_, "i": np.int64, "f": np.float64, "s": np.str_}
_AFTER_FIRST, _ALL = slice(1, None), slice(None)

OPERATIONS: dict[str, Operation] = {
    **_ufuncs("negative absolute sign sqrt floor ceil trunc rint isnan isfinite invert"),
    **_ufuncs("divide floor_divide remainder fmod maximum minimum less less_equal equal not_equal"),
    **_ufuncs("bitwise_and bitwise_or bitwise_xor"),
    **_ufuncs("add subtract multiply", overflows=True),
    **_ufuncs("exp expm1 log log1p log2 log10 cbrt sin cos tan arcsin arccos arctan arctan2 hypot", exact=False),
    **_ufuncs("sinh cosh tanh arcsinh arccosh arctanh", exact=False),
    **{
        name: Operation(_special(name), elementwise=True, exact=False)
        for name in ("gammaln", "gammainc", "gammaincc", "betainc", "betaincinv")
    },
    "power": Operation(_power, elementwise=True, exact=False, overflows=True),
    "where": Operation(np.where, elementwise=True),
    "cast": Operation(lambda kind, x: x.astype(_DTYPES[kind]), elementwise=True),
    "number": Operation(lambda x: x.astype(np.int64) if kind_of(x) == "b" else x, elementwise=True),
    "round_decimal": Operation(lambda x, digits: round(x.item(), digits.item())),
    "format": Operation(_format, elementwise=True),
    "join": Operation(lambda separator, x: separator.join(x.ravel().tolist())),
    "select": Operation(select),
    "reduce": Operation(lambda name, axis, x: getattr(np, name).reduce(x, axis), exact=False, overflows=True),
    "accumulate": Operation(lambda name, axis, x: getattr(np, name).accumulate(x, axis), overflows=True),
    "argmax": Operation(lambda axis, x: np.argmax(x, axis)),
    "argsort": Operation(lambda axis, x: np.argsort(x, axis, kind="stable")),
    "sort": Operation(lambda axis, x: np.sort(x, axis)),
    "length": Operation(lambda axis, x: x.shape[axis]),
    "arange": Operation(np.arange, sized_by=_ALL),
    "slice": Operation(lambda size, *ends: np.arange(*slice(*map(int, ends)).indices(int(size))), sized_by=_ALL),
    "nonzero": Operation(np.flatnonzero, sized_by=_ALL),
    "repeat": Operation(lambda counts: np.repeat(np.arange(len(counts)), counts), sized_by=_ALL),
    "take": Operation(lambda axis, x, positions: np.take(x, positions, axis)),
    "put": Operation(_put),
    "reshape": Operation(lambda x, *shape: x.reshape(tuple(map(int, shape))), sized_by=_AFTER_FIRST),
    "broadcast": Operation(lambda x, *shape: np.broadcast_to(x, tuple(map(int, shape))), sized_by=_AFTER_FIRST),
    "expand": Operation(lambda axis, x: np.expand_dims(x, axis)),
    "transpose": Operation(lambda axes, x: np.transpose(x, axes)),
    "concatenate": Operation(lambda axis, *parts: np.concatenate(parts, axis)),
    "searchsorted": Operation(lambda side, ordered, x: np.searchsorted(ordered, x, side)),
    "interp": Operation(np.interp, exact=False),
    "bincount": Operation(
        lambda bins, weights, size: np.bincount(bins, weights, int(size)).astype(float), sized_by=slice(2, None)
    ),
    "matmul": Operation(np.matmul, exact=False, overflows=True),
}


def operand(value: Any) -> Array:
    """The value as the browser would hold it."""
    array = value if type(value) is np.ndarray and value.dtype != object else portable(value)
    if array is None:
        raise TypeError(f"a page cannot hold this {type(value).__name__}")
    return array if kind_of(array) == "s" else array.astype(_DTYPES[kind_of(array)], copy=False)


class Primitive(Function):
    def __init__(self, name: str, options: tuple[Any, ...]) -> None:
        self.name, self.options, self.operation = name, options, OPERATIONS[name]
        self.lazy = name == "select"
        self.run = select if self.lazy else self._run

    def _run(self, *values: Any) -> Any:
        return self.operation.run(*self.options, *map(operand, values))
