"""`np.matrix`, which the page holds as a record of one array."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import python
from ..errors import require
from ..values import Form
from .records import Record
from .registry import on_records
from .shaping import atleast_2d, reshape, transpose
from .terms import apply, as_array, flat, ndim

_FORM = Form(np.matrix, ("A",))
_TO_ARRAYS = (np.array, np.asarray, np.shape, np.size, len, float, np.linalg.det, np.linalg.eigvals, np.linalg.norm)
_TO_MATRICES = (operator.add, operator.sub, operator.neg, operator.matmul, python.truediv, np.dot, np.transpose)
_TO_MATRICES_TOO = (np.linalg.inv, np.linalg.solve, np.linalg.eig, np.linalg.matrix_power, np.hstack, np.vstack)


def _is_matrix(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(_is_matrix, value))
    return type(value) is np.matrix or (isinstance(value, Record) and value.form == _FORM)


def _array(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_array, value))
    return value.fields[0] if isinstance(value, Record) else np.asarray(value) if _is_matrix(value) else value


def _matrix(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_matrix, value))
    return Record(_FORM, (as_array(value),)) if ndim(value) == 2 else value


def _rule(functions: Sequence[Any], body: Callable[..., Any], wrap: Callable[[Any], Any] = _matrix) -> None:
    for function in functions:
        on_records(function)(
            lambda *args, _function=function, **kwargs: (
                wrap(body(_function, *map(_array, args), **kwargs)) if any(map(_is_matrix, args)) else None
            )
        )


@on_records(np.matrix, np.asmatrix)
def new(data: Any) -> Any:
    require(type(data) is not str and ndim(_array(data)) <= 2)
    return _matrix(atleast_2d(as_array(_array(data))))


def _times(_: Any, left: Any, right: Any) -> Any:
    return apply(np.dot, *(atleast_2d(side) if ndim(side) else side for side in (left, right)))


def _item(_: Any, value: Any, key: Any) -> Any:
    """A row or a column is still a matrix."""
    found = apply(operator.getitem, as_array(value), key)
    if ndim(found) != 1:
        return found
    is_column = type(key) is tuple and len(key) == 2 and type(key[1]) is not slice and not ndim(key[1])
    return reshape(found, (-1, 1) if is_column else (1, -1))


def _attribute(_: Any, value: Any, name: Any) -> Any:
    if name in ("A", "A1"):
        return value if name == "A" else flat(value)
    return _matrix(
        apply(np.linalg.inv, value) if name == "I" else transpose(value) if name == "T" else apply(getattr, value, name)
    )


_rule(_TO_ARRAYS, apply, lambda result: result)
_rule([*_TO_MATRICES, *_TO_MATRICES_TOO], apply)
_rule([operator.mul], _times)
_rule([python.power], lambda _, base, exponent: apply(np.linalg.matrix_power, base, exponent))
_rule([operator.getitem], _item)
_rule([getattr], _attribute, lambda result: result)
