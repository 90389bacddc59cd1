"""Linear systems by elimination, and what follows from them: inverses, determinants and functions of a matrix."""

from math import factorial
from typing import Any

import numpy as np

from ..errors import require
from .calculus import diag
from .control_flow import for_each_matrix, for_loop, while_loop, with_row
from .elementwise import where
from .reductions import matmul, max_, sum_
from .registry import once_imported, recipe
from .shaping import broadcast_to, concatenate, expand_dims, eye, swapaxes, take, tril, triu
from .terms import Term, as_array, assume, cast, cond, inexact, kind, length, ndim, op, shape, type_of, whole


def square(a: Any) -> Any:
    """A square matrix, or a stack of them, of floats or complex numbers."""
    require(ndim(a) >= 2, "it needs a matrix")
    assume(length(a, -1) == length(a, -2))
    return inexact(a)


def finite(a: Any) -> Any:
    """scipy refuses NaN and infinities, and so does numpy where it has to iterate."""
    assume(np.isfinite(as_array(a)))
    return a


def approximate(value: Any) -> Any:
    """Marks a result whose last bits are not LAPACK's, so that a comparison of it is checked for ties."""
    return op("approximate", value)


def adjoint(a: Any) -> Any:
    return np.conjugate(swapaxes(a, -1, -2))


def _cleared(rows: Any, pivot: Any, start: Any, stop: Any) -> Any:
    """The rows from `start` to `stop`, less the multiples of the pivot's row that leave zeros in its column."""

    def clear(index: Any, rows: Any) -> Any:
        entry = rows[index, pivot]
        return cond(
            entry == 0,
            lambda: rows,
            lambda: with_row(rows, index, rows[index] - entry * (1 / rows[pivot, pivot]) * rows[pivot]),
        )

    return for_loop(start, stop, clear, rows)


def _eliminated(rows: Any) -> Any:
    """Upper triangular rows by Gaussian elimination with partial pivoting, and the sign of their permutation."""
    count = length(rows)

    def step(column: Any, rows: Any, sign: Any) -> Any:
        def larger(index: Any, best: Any) -> Any:
            return where(abs(rows[index, column]) > abs(rows[best, column]), index, best)

        pivot = for_loop(column + 1, count, larger, column)
        upper, lower = rows[column], rows[pivot]
        swapped = with_row(with_row(rows, pivot, upper), column, lower)
        return _cleared(swapped, column, column + 1, count), where(pivot == column, sign, -sign)

    return for_loop(0, count - 1, step, rows, 1.0)


def _substituted(rows: Any) -> Any:
    """The solution of the system whose rows are an upper triangular matrix and then its right-hand sides."""
    count = length(rows)

    def step(done: Any, rows: Any) -> Any:
        last = count - 1 - done
        assume(rows[last, last] != 0)
        return _cleared(with_row(rows, last, rows[last] / rows[last, last]), last, 0, last)

    # Elimination leaves rounding errors below the diagonal, which a small pivot would magnify.
    return for_loop(0, count, step, triu(rows))[:, count:]


def _solve(a: Any, b: Any) -> tuple[Any]:
    if type_of(a).shape == (1, 1):
        assume((a[0, 0] != 0) & (length(b) == 1))
        return (b / a,)
    return (_substituted(_eliminated(concatenate([a, b], 1))[0]),)


@recipe(np.linalg.solve)
def solve(a: Any, b: Any) -> Any:
    a, b = square(a), inexact(b)
    if ndim(b) == 1:
        return solve(a, expand_dims(b, 1))[..., 0]
    require(ndim(b) in (2, ndim(a)), "the page needs as many matrices as right-hand sides")
    stacked = broadcast_to(b, (*shape(a)[:-2], *shape(b)[-2:])) if ndim(a) > 2 else b
    return approximate(for_each_matrix(_solve, a, stacked)[0])


@recipe(np.linalg.inv)
def inv(a: Any) -> Any:
    return solve(a, eye(length(square(a), -1)))


def _pivots(a: Any) -> tuple[Any, Any]:
    rows, sign = _eliminated(a)
    return diag(rows), sign


@recipe(np.linalg.det)
def det(a: Any) -> Any:
    pivots, sign = for_each_matrix(_pivots, square(a))
    return approximate(sign * np.prod(pivots, -1) + 0.0)


@recipe(np.linalg.slogdet)
def slogdet(a: Any) -> tuple[Any, Any]:
    pivots, sign = for_each_matrix(_pivots, square(a))
    return approximate(sign * np.prod(np.sign(pivots), -1) + 0.0), sum_(np.log(abs(pivots)), -1)


def _upper_factor(a: Any) -> tuple[Any]:
    columns = op("arange", length(a))

    def step(index: Any, rows: Any) -> Any:
        pivot = np.real(rows[index, index])
        assume(pivot > 0)
        row = where(columns < index, 0.0, rows[index] / np.sqrt(pivot))

        def reduced(below: Any, rows: Any) -> Any:
            return with_row(rows, below, rows[below] - np.conjugate(row[below]) * row)

        return for_loop(index + 1, length(a), reduced, with_row(rows, index, row))

    return (for_loop(0, length(a), step, a),)


@recipe(np.linalg.cholesky)
def cholesky(a: Any, *, upper: bool = False) -> Any:
    (factor,) = for_each_matrix(_upper_factor, square(a) if upper else adjoint(square(a)))
    return approximate(factor if upper else adjoint(factor))


def solve_triangular(
    a: Any, b: Any, trans: Any = 0, lower: bool = False, unit_diagonal: bool = False, *, check_finite: bool = True
) -> Any:
    require(ndim(a) == 2 and ndim(b) in (1, 2) and not isinstance(trans, Term) and trans in (0, 1, 2, "N", "T", "C"))
    a, sides = finite(square(a)), finite(inexact(b) if ndim(b) == 2 else expand_dims(inexact(b), 1))
    if trans not in (0, "N"):
        a, lower = np.transpose(a) if trans in (1, "T") else adjoint(a), not lower
    a = where(eye(length(a)), 1.0, a) if unit_diagonal else a
    order = slice(None, None, -1 if lower else 1)  # a lower triangle is an upper one, read backwards
    found = _substituted(concatenate([a[order, order], sides[order]], 1))[order]
    return approximate(found if ndim(b) == 2 else found[:, 0])


def cho_factor(a: Any, lower: bool = False, *, check_finite: bool = True) -> tuple[Any, bool]:
    require(ndim(a) == 2)
    # LAPACK leaves the other triangle as it was.
    return cholesky(finite(a), upper=not lower) + (triu(a, 1) if lower else tril(a, -1)), lower


def cho_solve(c_and_lower: Any, b: Any, *, check_finite: bool = True) -> Any:
    require(type(c_and_lower) in (list, tuple) and len(c_and_lower) == 2, "the page needs the pair of `cho_factor`")
    factor, lower = c_and_lower

    def solved(lower: bool) -> Any:
        halfway = solve_triangular(factor, b, "N" if lower else "C", lower)
        return solve_triangular(factor, halfway, "C" if lower else "N", lower)

    return cond(cast(lower, "b"), lambda: solved(True), lambda: solved(False))


@recipe(np.linalg.matrix_power)
def matrix_power(a: Any, n: Any) -> Any:
    require(ndim(a) == 2 and ndim(n) == 0 and kind(a) != "b")
    a, n = as_array(a), whole(n)
    assume(length(a) == length(a, 1))
    if kind(a) == "i":
        assume(n >= 0)
    else:
        a = cond(n < 0, lambda: inv(a), lambda: a)

    def turn(left: Any, base: Any, product: Any) -> tuple[Any, ...]:
        product = cond(left % 2 == 1, lambda: matmul(product, base), lambda: product)
        return left > 1, left // 2, cond(left > 1, lambda: matmul(base, base), lambda: base), product

    return while_loop(turn, n != 0, abs(n), a, cast(eye(length(a)), kind(a)))[2]


_PADE = np.array([factorial(16 - k) / (factorial(k) * factorial(8 - k)) for k in range(9)])


def _expm(a: Any) -> tuple[Any]:
    """A Padé approximant of a matrix that is halved until it is small, then squared as many times."""
    halvings = np.maximum(np.ceil(np.log2(max_(sum_(abs(a), 0)))), 0)
    small, identity = a / 2.0**halvings, cast(eye(length(a)), kind(a))
    squared = matmul(small, small)

    def horner(done: Any, even: Any, odd: Any) -> Any:
        degree = 6 - 2 * done
        return (
            matmul(even, squared) + take(_PADE, degree) * identity,
            matmul(odd, squared) + take(_PADE, degree + 1) * identity,
        )

    even, odd = for_loop(0, 4, horner, _PADE[8] * identity, 0.0 * identity)
    odd = matmul(odd, small)
    (ratio,) = _solve(even - odd, even + odd)
    return (for_loop(0, cast(halvings, "i"), lambda _, power: matmul(power, power), ratio),)


def expm(A: Any) -> Any:
    return approximate(for_each_matrix(_expm, square(A))[0])


@once_imported("scipy.linalg")
def _register(linalg: Any) -> None:
    @recipe(linalg.solve)
    def scipy_solve(a: Any, b: Any, *, assume_a: Any = None, check_finite: bool = True) -> Any:
        require(ndim(a) == 2 and ndim(b) <= 2 and not isinstance(assume_a, Term))
        if assume_a not in (None, "gen", "general"):
            require(assume_a in ("pos", "sym", "her", "positive definite", "symmetric", "hermitian"))
            a = triu(a) + (np.transpose if assume_a.startswith("sym") else adjoint)(triu(a, 1))
        return solve(finite(a), finite(b))

    recipe(linalg.inv)(lambda a, *, check_finite=True: inv(finite(a)))
    recipe(linalg.det)(lambda a, *, check_finite=True: det(finite(a)))
    recipe(linalg.solve_triangular)(solve_triangular)
    recipe(linalg.cho_factor)(cho_factor)
    recipe(linalg.cho_solve)(cho_solve)
    recipe(linalg.expm)(expm)

    @recipe(linalg.cholesky)
    def scipy_cholesky(a: Any, lower: bool = False, *, check_finite: bool = True) -> Any:
        return cholesky(finite(a), upper=not lower)
