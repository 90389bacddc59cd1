"""Eigenvalues and singular values, and what follows from them: least squares, roots and norms.

Past 2 by 2, the signs of vectors and the order of a general matrix's eigenvalues are accidents of LAPACK's route. The
page cannot have them, so each such function has a `convention`: the same call, with those put in a standard form.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

from ..errors import require
from ..ir.types import Type
from . import two_by_two
from .calculus import diag
from .complex_numbers import maybe_real
from .control_flow import for_each_matrix, for_loop, while_loop, with_row
from .elementwise import conjugate, real, where
from .linear_systems import adjoint, approximate, finite, solve, square
from .reductions import argmax, argsort, matmul, max_, min_, squared, sum_
from .registry import define, once_imported, recipe
from .shaping import concatenate, expand_dims, eye, take, tril, vander
from .terms import Term, array, assume, cast, cond, declared, inexact, is_complex, length, ndim, op, type_of

_EPSILON = float(np.finfo(float).eps)
_MOST_SWEEPS = 60
_NOTICEABLE = 1e-4  # a unit vector's first component that is larger than this is made positive
_LAPACKS = "past 2 by 2 real matrices, the page cannot have LAPACK's signs and order"


def _is_two_by_two(a: Any) -> bool:
    return type_of(array(a)).shape[-2:] == (2, 2) and not is_complex(a)


def _orthogonalised(rows: Any, width: Any) -> Any:
    """Jacobi's method: pairs of rows are rotated until the first `width` columns of them all are orthogonal."""
    noise = sum_(squared(rows[:, :width])) * _EPSILON**2

    def rotate(i: Any, j: Any, rows: Any, changed: Any) -> Any:
        def add(k: Any, first: Any, second: Any, overlap: Any) -> Any:
            x, y = rows[i, k], rows[j, k]
            return first + squared(x), second + squared(y), overlap + conjugate(x) * y

        first, second, overlap = for_loop(0, width, add, 0.0, 0.0, 0j if is_complex(rows) else 0.0)

        def rotated() -> Any:
            cot = (second - first) / (2 * abs(overlap))
            tan = where(cot < 0, -1.0, 1.0) / (abs(cot) + np.sqrt(1 + cot * cot))
            cos, upper, lower = 1 / np.sqrt(1 + tan * tan), rows[i], rows[j]
            sin = cos * tan * (overlap / abs(overlap))
            upper, lower = cos * upper - conjugate(sin) * lower, sin * upper + cos * lower
            return with_row(with_row(rows, i, upper), j, lower)

        is_needed = abs(overlap) > 4 * _EPSILON * np.sqrt(first * second) + noise
        return cond(is_needed, rotated, lambda: rows), changed | is_needed

    def sweep(done: Any, rows: Any) -> tuple[Any, ...]:
        def with_later_rows(i: Any, *state: Any) -> Any:
            return for_loop(i + 1, length(rows), partial(rotate, i), *state)

        rows, changed = for_loop(0, length(rows), with_later_rows, rows, False)
        return changed & (done < _MOST_SWEEPS), done + 1, rows

    return while_loop(sweep, True, 0, rows)[1]


def _singular(a: Any) -> tuple[Any, Any, Any]:
    """`values`, `left` and `right`, with `a @ right.T == left.T`. The rows of `left` have the lengths `values`."""
    height = length(a)
    rows = _orthogonalised(concatenate([np.transpose(a), eye(length(a, 1))], 1), height)
    values = np.sqrt(sum_(squared(rows[:, :height]), 1))
    order = argsort(-values, stable=True)
    return approximate(take(values, order)), take(rows, order, 0)[:, :height], take(rows, order, 0)[:, height:]


def _svdvals(a: Any) -> tuple[Any]:
    height, width = type_of(a).shape
    rows = a if height and width and height < width else np.transpose(a)
    values = np.sqrt(sum_(squared(_orthogonalised(rows, length(rows, 1))), 1))
    return (approximate(np.sort(values)[::-1][: op("minimum", length(a), length(a, 1))]),)


@recipe(np.linalg.svdvals)
def svdvals(x: Any) -> Any:
    require(ndim(x) >= 2, "it needs a matrix")
    return for_each_matrix(_svdvals, finite(inexact(x)))[0]


def _phases(columns: Any) -> Any:
    """What to multiply each column by for its standard sign."""
    leading = columns[argmax(abs(columns) > _NOTICEABLE, 0), op("arange", length(columns, 1))]
    return conjugate(leading) / abs(leading)


def _standard_svd(a: Any) -> tuple[Any, ...]:
    if _is_two_by_two(a):
        return two_by_two.svd(a)
    count = op("minimum", length(a), length(a, 1))
    values, left, right = (part[:count] for part in _singular(a))
    assume(values[-1] > 1e-9 * values[0])  # or else the last vectors could be any of many
    left = np.transpose(left) / values
    return left * _phases(left), values, conjugate(right * expand_dims(_phases(left), 1))


def _svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, *, is_standard: bool = False) -> Any:
    if not compute_uv:
        return svdvals(a)
    require(is_standard or _is_two_by_two(a), _LAPACKS)
    require(ndim(a) >= 2, "it needs a matrix")
    height, width = type_of(array(a)).shape[-2:]
    require(not full_matrices or height == width, "the page needs `full_matrices=False`")
    return for_each_matrix(_standard_svd, finite(square(a) if full_matrices else inexact(a)))


def _hermitian(a: Any, UPLO: str) -> Any:
    require(UPLO in ("L", "U"))
    lower = square(a) if UPLO == "L" else adjoint(square(a))
    return finite(where(eye(length(a, -1)), real(lower), tril(lower) + adjoint(tril(lower))))


def _positive(a: Any) -> tuple[Any, Any]:
    """The matrix shifted so that its eigenvalues are positive, and so are its singular values; and the shift."""
    shift = 1.25 * max_(sum_(abs(a), 0))
    return a + shift * eye(length(a)), shift


def _eigvalsh(a: Any) -> tuple[Any]:
    if _is_two_by_two(a):
        return two_by_two.eigh(a)[:1]
    shifted, shift = _positive(a)
    return (_svdvals(shifted)[0][::-1] - shift,)


@recipe(np.linalg.eigvalsh)
def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return for_each_matrix(_eigvalsh, _hermitian(a, UPLO))[0]


def _standard_eigh(a: Any) -> tuple[Any, ...]:
    if _is_two_by_two(a):
        return two_by_two.eigh(a)
    shifted, shift = _positive(a)
    rows = _orthogonalised(where(shift == 0, eye(length(a)), np.transpose(shifted)), length(a))
    sizes = np.sqrt(sum_(squared(rows), 1))
    order = argsort(sizes, stable=True)
    vectors = take(np.transpose(rows) / sizes, order, 1)
    return approximate(where(shift == 0, 0.0, take(sizes, order) - shift)), vectors * _phases(vectors)


def _eigh(a: Any, UPLO: str = "L", *, is_standard: bool = False) -> Any:
    require(is_standard or (_is_two_by_two(a) and UPLO == "L"), _LAPACKS)
    return for_each_matrix(_standard_eigh, _hermitian(a, UPLO))


def _balanced(a: Any) -> Any:
    """A matrix with the same eigenvalues, whose rows are about as large as its columns."""

    def step(_: Any, a: Any) -> Any:
        powers = np.rint(np.log2(sum_(abs(a), 1) / sum_(abs(a), 0)) / 4)
        scales = 2.0 ** where(np.isfinite(powers), powers, 0.0)
        return a * scales / expand_dims(scales, 1)

    return for_loop(0, 12, step, a)


def _qr_step(a: Any, count: Any, shift: Any) -> Any:
    """R @ Q + shift, where Q @ R is the leading `count` rows and columns, less the shift."""
    size, identity = length(a), eye(length(a))

    def clear(column: Any, row: Any, rows: Any) -> Any:
        def rotated() -> Any:
            upper, lower = rows[column], rows[row]
            radius = np.hypot(abs(upper[column]), abs(lower[column]))
            cos, sin = upper[column] / radius, lower[column] / radius
            upper, lower = conjugate(cos) * upper + conjugate(sin) * lower, cos * lower - sin * upper
            return with_row(with_row(rows, column, upper), row, lower)

        return cond(rows[row, column] == 0, lambda: rows, rotated)

    def clear_below(column: Any, rows: Any) -> Any:
        return for_loop(column + 1, count, partial(clear, column), rows)

    rows = for_loop(0, count, clear_below, concatenate([a - shift * identity, identity], 1))
    return matmul(rows[:, :size], adjoint(rows[:, size:])) + shift * identity


def _rank_key(values: Any) -> Any:
    """Eigenvalues go by falling real part, and then by falling imaginary part."""
    return -np.real(values) - 1e-7 * np.imag(values)


def _standard_eigvals(a: Any) -> tuple[Any]:
    """The QR algorithm with Wilkinson's shift, which finds them from the last row upwards."""
    if _is_two_by_two(a):
        return (maybe_real(two_by_two.eigvals(a)),)
    start, places = _balanced(a), op("arange", length(a))
    scale = max_(abs(start))

    def turn(last: Any, tries: Any, m: Any) -> tuple[Any, ...]:
        assume(tries < 300)
        rest = sum_(where(places < last, abs(m[last]), 0.0))
        is_found = rest <= _EPSILON * scale

        def stepped() -> Any:
            half, product = (m[last - 1, last - 1] - m[last, last]) / 2, m[last - 1, last] * m[last, last - 1]
            root = np.sqrt(half * half + product)
            far = where(abs(half + root) > abs(half - root), half + root, half - root)
            shift = m[last, last] - where(far == 0, 0.0, product / far)
            return _qr_step(m, last + 1, shift + where(tries % 10 == 9, rest * (0.6 + 0.7j), 0.0))  # leaves a cycle

        following = where(is_found, last - 1, last)
        return following > 0, following, where(is_found, 0, tries + 1), cond(is_found, lambda: m, stepped)

    values = diag(while_loop(turn, length(a) > 1, length(a) - 1, 0, cast(start, "c"))[2])
    if not is_complex(a):
        values = maybe_real(where(abs(np.imag(values)) <= 1e-10 * scale, real(values), values))
    return (approximate(take(values, argsort(_rank_key(values), stable=True))),)


def _eigvals(a: Any, *, is_standard: bool = False) -> Any:
    require(is_standard or _is_two_by_two(a), _LAPACKS)
    return for_each_matrix(_standard_eigvals, finite(square(a)))[0]


def eigenvalues(a: Any) -> Any:
    """For routines to which their order and their last digits do not matter."""
    return cast(_eigvals(a, is_standard=True), "c")


define(eigenvalues, recipe=eigenvalues, page_only=True)


def _standard_eig(a: Any) -> tuple[Any, ...]:
    if _is_two_by_two(a):
        return tuple(map(maybe_real, two_by_two.eig(a)))
    (values,), size = _standard_eigvals(a), length(a)
    nudge = 1e-12 * max_(abs(a)) + 1e-100

    def find(index: Any, rows: Any) -> Any:
        """Inverse iteration, from a vector that is unlikely to be orthogonal to any."""

        def refine(_: Any, vector: Any) -> Any:
            vector = solve(a - (values[index] + nudge) * eye(size), vector)
            return vector / norm(vector)

        return with_row(rows, index, for_loop(0, 2, refine, cast(np.cos(op("arange", size) + 0.5), "c")))

    vectors = np.transpose(for_loop(0, size, find, cast(a, "c")))
    vectors = vectors * _phases(vectors)
    return values, vectors if is_complex(a) else maybe_real(where(np.imag(values) == 0, real(vectors), vectors))


def _eig(a: Any, *, is_standard: bool = False) -> Any:
    require(is_standard or _is_two_by_two(a), _LAPACKS)
    return for_each_matrix(_standard_eig, finite(square(a)))


def _roots(p: Any, *, is_standard: bool = False) -> Any:
    require(ndim(p) == 1 and (type_of(array(p)).shape[0] or 0) > 1, "the page needs a fixed degree")
    p = inexact(p)
    assume(p[0] != 0)
    first_row = expand_dims(-p[1:] / p[0], 0)
    if length(p) == 2:
        return first_row[0]
    companion = concatenate([first_row, np.eye(length(p) - 2, length(p) - 1)])
    values = _eigvals(companion, is_standard=is_standard)
    return where(p[-1] == 0, values[::-1], values) if _is_two_by_two(companion) else values  # numpy puts zeros last


# The same conventions, for what numpy itself returns.


def _with_standard_signs(columns: Any) -> Any:
    first = np.argmax(abs(columns) > _NOTICEABLE, axis=-2, keepdims=True)
    return np.conjugate(np.sign(np.take_along_axis(columns, first, -2)))


def _settled(result: Any, a: Any, closed_form: Callable[[Any], tuple[Any, ...]]) -> Any:
    """numpy's decomposition of 2 by 2 matrices, but ours wherever rounding has led it to another that is as good."""
    parts = [np.array(part) for part in result]
    for index in np.ndindex(a.shape[:-2]):
        with np.errstate(all="ignore"):
            ours = closed_form(a[index].astype(float))
        values = np.ndim(ours[1]) == 1  # the place of the values among the parts
        if np.allclose(ours[values], result[values][index], 0, 1e-7 * abs(a[index]).max()):
            for part, found in zip(parts, ours, strict=True):
                part[index] = found if np.iscomplexobj(part) else np.real(found)
    return type(result)(*parts)


def _in_order(values: Any, a: Any = None) -> Any:
    is_kept = values.shape[-1] == 2 and not np.iscomplexobj(a)
    return values if is_kept else np.take_along_axis(values, np.argsort(_rank_key(values), stable=True), -1)


def _tidy_eig(result: Any, a: Any) -> Any:
    if _is_two_by_two(a):
        return _settled(result, a, two_by_two.eig)
    order = np.argsort(_rank_key(result[0]), stable=True)
    vectors = np.take_along_axis(result[1], order[..., None, :], -1)
    return type(result)(np.take_along_axis(result[0], order, -1), vectors * _with_standard_signs(vectors))


def _tidy_eigh(result: Any, a: Any) -> Any:
    if _is_two_by_two(a):
        return _settled(result, result[1] * result[0][..., None, :] @ result[1].mT, two_by_two.eigh)
    return type(result)(result[0], result[1] * _with_standard_signs(result[1]))


def _tidy_svd(result: Any, a: Any) -> Any:
    if type(result) is np.ndarray:  # only the values were asked for
        return result
    if _is_two_by_two(a):
        return _settled(result, a, two_by_two.svd)
    left, values, right = result[0].copy(), result[1], result[2].copy()
    signs = _with_standard_signs(left[..., : values.shape[-1]])
    left[..., : values.shape[-1]] *= signs
    right[..., : values.shape[-1], :] *= np.conjugate(signs).mT
    return type(result)(left, values, right)


def _with_convention(function: Any, body: Callable[..., Any], tidy: Callable[[Any, Any], Any]) -> Any:
    @wraps(function, assigned=["__name__"], updated=[])
    def standard(a: Any, *args: Any, **kwargs: Any) -> Any:
        return tidy(function(a, *args, **kwargs), np.asarray(a))

    standard.__qualname__ = f"standard_{function.__name__}"
    define(function, recipe=body, convention=standard)
    define(standard, recipe=partial(body, is_standard=True))
    return standard


# Under these names, so that they are pickled by reference.
standard_eig = _with_convention(np.linalg.eig, _eig, _tidy_eig)
standard_eigh = _with_convention(np.linalg.eigh, _eigh, _tidy_eigh)
standard_eigvals = _with_convention(np.linalg.eigvals, _eigvals, _in_order)
standard_roots = _with_convention(np.roots, _roots, _in_order)
standard_svd = _with_convention(np.linalg.svd, _svd, _tidy_svd)


@recipe(np.linalg.qr)
def qr(a: Any, mode: str = "reduced") -> Any:
    """By Householder's reflections, with LAPACK's signs."""
    require(ndim(a) == 2 and not is_complex(a) and mode in ("reduced", "complete", "r"))
    rows, steps = op("arange", length(a)), op("minimum", length(a), length(a, 1))

    def reflected(column: Any, q: Any, r: Any) -> Any:
        below, pivot = where(rows > column, r[:, column], 0.0), r[column, column]
        rest = sum_(below * below)
        normal = where(rows == column, pivot + np.copysign(np.sqrt(pivot * pivot + rest), pivot), below)
        scaled = where(rest == 0, 0.0, 2 * normal / sum_(normal * normal))
        return q - np.outer(matmul(q, normal), scaled), r - np.outer(scaled, matmul(normal, r))

    q, r = map(approximate, for_loop(0, steps, reflected, eye(length(a)), inexact(a)))
    r = np.triu(r)
    return (q, r) if mode == "complete" else r[:steps] if mode == "r" else (q[:, :steps], r[:steps])


def _pseudo_inverse(a: Any, cutoff: Any) -> tuple[Any, Any, Any]:
    """With the rank, and the singular values."""
    require(ndim(a) == 2, "the page needs one matrix")
    values, left, right = _singular(finite(inexact(a)))
    is_kept = values > cutoff * values[0]
    scaled = np.transpose(right) * where(is_kept, 1 / (values * values), 0.0)
    return matmul(scaled, conjugate(left)), sum_(is_kept), values[: op("minimum", length(a), length(a, 1))]


@recipe(np.linalg.pinv)
def pinv(a: Any, rcond: Any = None) -> Any:
    return _pseudo_inverse(a, 1e-15 if rcond is None else rcond)[0]


@recipe(np.linalg.lstsq)
def lstsq(a: Any, b: Any, rcond: Any = None) -> tuple[Any, ...]:
    require(ndim(a) == 2 and ndim(b) in (1, 2))
    height, width = length(a), length(a, 1)
    cutoff = _EPSILON * op("maximum", height, width) if rcond is None else where(array(rcond) < 0, _EPSILON, rcond)
    inverse, rank, values = _pseudo_inverse(a, cutoff)
    solution = matmul(inverse, b)
    misses = np.atleast_1d(sum_(squared(matmul(a, solution) - array(b)), 0))
    misses = misses[: where((rank == width) & (height > width), length(misses), 0)]
    return solution, misses, declared(rank, Type.of(np.int32(0))), values


@recipe(np.polyfit)
def polyfit(x: Any, y: Any, deg: Any, rcond: Any = None, *, w: Any = None) -> Any:
    require(ndim(x) == 1 and ndim(y) in (1, 2) and ndim(deg) == 0)
    powers, sides = vander(inexact(x), cast(deg, "i") + 1), np.transpose(inexact(y))
    if w is not None:
        powers, sides = powers * expand_dims(w, 1), sides * array(w)
    scales = np.sqrt(sum_(squared(powers), 0))
    solution = lstsq(powers / scales, np.transpose(sides), length(x) * _EPSILON if rcond is None else rcond)[0]
    return np.transpose(np.transpose(solution) / scales)


@recipe(np.linalg.matrix_rank)
def matrix_rank(A: Any, tol: Any = None) -> Any:
    require(ndim(A) == 2, "the page needs one matrix")
    values = svdvals(A)
    return sum_(values > (values[0] * op("maximum", length(A), length(A, 1)) * _EPSILON if tol is None else tol))


recipe(np.linalg.cond)(lambda x: svdvals(x)[..., 0] / svdvals(x)[..., -1])


@recipe(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x, is_fixed = inexact(x), not isinstance(ord, Term)
    is_matrix = ndim(x) == 2 if axis is None else type(axis) is tuple and len(axis) == 2
    if is_fixed and (ord is None or ord == ("fro" if is_matrix else 2)):
        return approximate(np.sqrt(sum_(squared(x), axis, keepdims=keepdims)))
    if is_matrix:
        require(is_fixed and axis is None and not keepdims and ord in (1, -1, 2, -2, np.inf, -np.inf, "nuc"))
        sizes = svdvals(x) if ord in (2, -2, "nuc") else sum_(abs(x), int(abs(ord) != 1))
        return (sum_ if ord == "nuc" else max_ if ord > 0 else min_)(sizes)
    sizes, order = abs(x), cast(ord, "f")
    total, largest, least = (partial(each, axis=axis, keepdims=keepdims) for each in (sum_, max_, min_))
    return cond(
        np.isinf(order),
        lambda: cond(order > 0, lambda: largest(sizes), lambda: least(sizes)),
        lambda: cond(order == 0, lambda: total(cast(sizes != 0, "f")), lambda: total(sizes**order) ** (1 / order)),
    )


@once_imported("scipy.linalg")
def _register(linalg: Any) -> None:
    recipe(linalg.norm)(lambda a, ord=None, axis=None, keepdims=False: norm(finite(a), ord, axis, keepdims))
    recipe(linalg.svdvals)(lambda a: svdvals(a))
    recipe(linalg.svd)(_svd)
    recipe(linalg.pinv)(lambda a: pinv(a, _EPSILON * op("maximum", length(a), length(a, 1))))
    recipe(linalg.eigvals)(lambda a: cast(_eigvals(a), "c"))
    recipe(linalg.eig)(lambda a: (cast(_eig(a)[0], "c"), _eig(a)[1]))
    recipe(linalg.eigvalsh)(lambda a: eigvalsh(a))

    @recipe(linalg.eigh)
    def scipy_eigh(a: Any, *, eigvals_only: bool = False) -> Any:
        require(eigvals_only, "the page has the signs of `np.linalg.eigh`, which are not scipy's")
        return eigvalsh(a)

    @recipe(linalg.lstsq)
    def scipy_lstsq(a: Any, b: Any) -> tuple[Any, ...]:
        solution, misses, rank, values = lstsq(a, finite(b), _EPSILON)
        if ndim(b) == 1:  # one number, or none
            misses = cond(length(misses) > 0, lambda: sum_(misses), lambda: misses)
        return solution, misses, declared(rank, Type.of(0)), values
