"""The values of nodes over a grid. Floats and booleans stay unboxed, where numpy gives just what Python would."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import python
from ..values import Array
from .nodes import Call, Cond, Node

_ARITHMETIC: dict[Any, Callable[..., Any]] = {python.truediv: np.true_divide, abs: np.abs}
_ARITHMETIC |= {each: each for each in (operator.add, operator.sub, operator.mul, operator.neg, operator.abs)}
_ARITHMETIC |= {each: each for each in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)}
_TRUTHS: dict[Any, Callable[..., Any]] = {bool: lambda x: x != 0, operator.not_: lambda x: x == 0}
_LOGIC: dict[Any, Callable[..., Any]] = {operator.and_: operator.and_, operator.or_: operator.or_}
_TRUTHS |= dict.fromkeys([np.all, np.any], _TRUTHS[bool])
_DTYPES = {float: float, np.float64: float, bool: bool, np.bool_: bool, int: int}
_FEWEST = 64  # values, below which unboxing does not pay


def objects(items: Sequence[Any]) -> Array:
    return np.fromiter(items, dtype=object, count=len(items))


class _Unboxed(NamedTuple):
    array: Array
    is_numpys: bool  # its elements stand for numpy's scalars, and not for Python's


class Columns(dict[Node, Array]):
    """An array of objects for each node."""

    def __init__(self, given: dict[Node, Array]) -> None:
        super().__init__(given)
        self._unboxed: dict[Node, _Unboxed | None] = {}

    def __missing__(self, node: Node) -> Array:
        found = self._unboxed[node]
        assert found is not None
        array = found.array
        self[node] = objects(list(array.flat)).reshape(array.shape) if found.is_numpys else array.astype(object)
        return self[node]

    def compute_at_once(self, node: Node) -> bool:
        """Compute the node with one call of numpy's, if it is arithmetic, a test or a choice on such numbers."""
        function = getattr(node.function, "run", None) if isinstance(node, Call) else None
        is_known = isinstance(node, Cond) or any(function is known for known in (*_ARITHMETIC, *_TRUTHS, *_LOGIC))
        if not is_known or all(source in self and self[source].size < _FEWEST for source in node.inputs):
            return False
        parts = [part for source in node.inputs if (part := self._unbox(source))]
        if len(parts) < len(node.inputs):
            return False
        arrays, kinds = [part.array for part in parts], {part.array.dtype.kind for part in parts}
        if function in _TRUTHS and len(arrays) == 1:
            result = _Unboxed(_TRUTHS[function](*arrays), function in (np.all, np.any))
        elif (function in _ARITHMETIC and "f" in kinds) or (function in _LOGIC and kinds == {"b"}):
            result = _Unboxed((_ARITHMETIC | _LOGIC)[function](*arrays), any(part.is_numpys for part in parts))
        elif not function and (arrays[1].dtype, parts[1].is_numpys) == (arrays[2].dtype, parts[2].is_numpys):
            result = _Unboxed(np.where(*arrays), parts[1].is_numpys)
        else:
            return False
        self._unboxed[node] = result
        return True

    def _unbox(self, node: Node) -> _Unboxed | None:
        if node not in self._unboxed:
            values = self[node]
            owner, *others = set(map(type, values.flat))
            is_exact = owner is not int or (not others and max(map(abs, values.flat)) < 2**53)
            fits = owner in _DTYPES and not others and is_exact
            self._unboxed[node] = (
                _Unboxed(values.astype(_DTYPES[owner]), issubclass(owner, np.generic)) if fits else None
            )
        return self._unboxed[node]
