"""Polynomials, as arrays of coefficients with the highest power first."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ..errors import require
from ..values import Form
from .control_flow import for_loop
from .records import Record
from .reductions import argmax
from .registry import Method, on_records, once_imported, recipe
from .shaping import atleast_1d, concatenate, extended, flip, take
from .terms import Term, apply, array, as_array, call_recipe, has_kind, length, ndim, number, op

_MOST_WRITTEN_OUT = 12


@recipe(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    is_list = type(p) in (list, tuple)
    require(is_list or ndim(p) == 1)
    x, count = as_array(x), len(p) if is_list else length(p)

    def horner(index: Any, total: Any) -> Any:
        return total * x + (array(p[index]) if is_list else take(p, index))

    total = number(op("where", False, x, False))
    if not is_list and (isinstance(count, Term) or count > _MOST_WRITTEN_OUT):
        return for_loop(1, count, horner, horner(0, total))
    for index in range(count):
        total = horner(index, total)
    return total


@recipe(np.polyder)
def polyder(p: Any, m: int = 1) -> Any:
    require(ndim(p) == 1)
    for _ in range(m):
        p = as_array(p)[:-1] * flip(op("arange", length(p)))[:-1]
    return as_array(p)


@recipe(np.polyint)
def polyint(p: Any) -> Any:
    require(ndim(p) == 1)
    return concatenate([as_array(p) / (flip(op("arange", length(p))) + 1), [0.0]])


def _product(first: Any, second: Any) -> Any:
    return apply(np.convolve, first, second)


def _sum(first: Any, second: Any) -> Any:
    count = np.maximum(length(first), length(second))
    left, right = (extended(as_array(side), 0, count - length(side), 0) for side in (first, second))
    return left + right


def _trimmed(p: Any) -> Any:
    """Without leading zeros, but for the last."""
    is_kept = (as_array(p) != 0) | (op("arange", length(p)) == length(p) - 1)
    return as_array(p)[argmax(is_kept) :]


recipe(np.polymul)(lambda a1, a2: _product(_trimmed(atleast_1d(a1)), _trimmed(atleast_1d(a2))))
recipe(np.polyadd)(lambda a1, a2: _sum(atleast_1d(a1), atleast_1d(a2)))
recipe(np.polysub)(lambda a1, a2: _sum(atleast_1d(a1), -atleast_1d(a2)))


@recipe(np.poly)
def poly(seq_of_zeros: Any) -> Any:
    require(ndim(seq_of_zeros) == 1 and type(length(seq_of_zeros)) is int and not has_kind(seq_of_zeros, "c"))
    factors = (concatenate([[1.0], -as_array(seq_of_zeros)[[index]]]) for index in range(length(seq_of_zeros)))
    return reduce(_product, factors, np.ones(1))


@once_imported("numpy.polynomial")
def _register(polynomial: Any) -> None:
    recipe(polynomial.polynomial.polyval)(lambda x, c: polyval(flip(as_array(c)), x))


# A `poly1d` is a record of its coefficients, which may have leading zeros.

_FORM = Form(np.poly1d, ("coeffs",))


def _coefficients(value: Any) -> Any:
    if isinstance(value, Record):
        return value.fields[0] if value.form == _FORM else None
    return value.coeffs if isinstance(value, np.poly1d) else None


def _polynomial(coefficients: Any) -> Record:
    return Record(_FORM, (as_array(coefficients),))


def _rule(function: Any, body: Callable[..., Any]) -> None:
    def rule(*args: Any, **kwargs: Any) -> Any:
        found = list(map(_coefficients, args))
        if all(each is None for each in found):
            return None
        return call_recipe(body, [arg if own is None else own for arg, own in zip(args, found, strict=True)], kwargs)

    on_records(function)(rule)


@on_records(np.poly1d)
def poly1d(c_or_r: Any, r: bool = False) -> Record:
    require(not isinstance(c_or_r, Record) and ndim(c_or_r) <= 1)
    return _polynomial(poly(c_or_r) if r else atleast_1d(c_or_r))


def _attribute(p: Any, name: str) -> Any:
    if name in ("r", "roots"):
        return apply(np.roots, p)
    require(name in ("c", "coef", "coeffs", "coefficients", "o", "order"), f"the page does not have `.{name}`")
    return length(_trimmed(p)) - 1 if name[0] == "o" else _trimmed(p)


def _at(p: Any, x: Any) -> Any:
    require(not isinstance(x, Record))
    return polyval(p, x)


_rule(getattr, _attribute)
_rule(operator.call, _at)
_rule(np.polyval, _at)
_rule(operator.neg, lambda p: _polynomial(-p))
_rule(operator.add, lambda p, q: _polynomial(_sum(atleast_1d(p), atleast_1d(q))))
_rule(operator.sub, lambda p, q: _polynomial(_sum(atleast_1d(p), -atleast_1d(q))))
_rule(operator.mul, lambda p, q: _polynomial(_product(atleast_1d(p), atleast_1d(q))))
for _function in (np.polyder, Method("deriv")):
    _rule(_function, lambda p, m=1: _polynomial(concatenate([[0], call_recipe(polyder, [p, m], {})])))
for _function in (np.polyint, Method("integ")):
    _rule(_function, lambda p: _polynomial(polyint(p)))
