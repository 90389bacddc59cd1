"""Decompositions of real 2 by 2 matrices in closed form, with the signs and the order that LAPACK gives them.

Where rounding errors would decide those, as for a singular matrix, a negligible number is taken to be zero.
"""

from typing import Any

import numpy as np

from .complex_numbers import complex_of
from .elementwise import where
from .terms import array, cond

NEGLIGIBLE = 1e-14  # beside the matrix's own size

_EPSILON = np.finfo(float).eps


def _entries(m: Any) -> tuple[Any, ...]:
    return m[0, 0], m[0, 1], m[1, 0], m[1, 1]


def _sign(x: Any) -> Any:
    return where(x < 0, -1.0, 1.0)


def _or_zero(x: Any, size: Any) -> Any:
    return where(abs(x) <= NEGLIGIBLE * size, 0.0, x)


def _direction(x: Any, y: Any) -> tuple[Any, Any]:
    radius = np.hypot(x, y)
    return where(radius == 0, 1.0, x / radius), where(radius == 0, 0.0, y / radius)


def eigh(m: Any) -> tuple[Any, Any]:
    """Of the symmetric matrix with this lower triangle."""
    a, _, b, d = _entries(m)
    size = abs(a) + abs(b) + abs(d)
    b, gap, side = _or_zero(b, size), _or_zero(a - d, size), _sign(_or_zero(a + d, size))
    spread = np.hypot(gap, 2 * b)
    lean = gap + _sign(gap) * spread
    # An eigenvector with its larger component positive, and then that of the eigenvalue farther from zero.
    x, y = _direction(-2 * b, lean)
    flip = where(gap != 0, _sign(y), _sign(x))
    is_farther = side != _sign(gap)
    x, y = flip * where(is_farther, x, -y), flip * where(is_farther, y, x)
    vectors = where(side < 0, [[x, -y], [y, x]], [[-y, x], [x, y]])
    values = array([a + d - spread, a + d + spread]) / 2
    return values, where(b == 0, where(gap > 0, np.eye(2)[::-1], np.eye(2)), vectors)


def eigvals(m: Any) -> Any:
    a, b, c, d = _entries(m)
    half = (a - d) / 2
    discriminant = _or_zero(half * half + b * c, half * half)
    root = np.sqrt(abs(discriminant))
    step = half + _sign(half) * root
    real = where(discriminant > 0, [d + step, d - b * c / step], (a + d) / 2)
    real = where(c == 0, [a, d], where(b == 0, [d, a], real))
    return complex_of(real, where(discriminant < 0, [root, -root], 0.0))


def eig(m: Any) -> tuple[Any, Any]:
    a, b, c, d = _entries(m)
    values = eigvals(m)
    vectors = cond(
        (b == 0) | (c == 0),
        lambda: where(c == 0, _of_triangle(a, b, d), _of_triangle(d, c, a)[::-1]),
        lambda: _of_full(a, b, c, d, values),
    )
    return values, vectors


def _of_triangle(a: Any, b: Any, d: Any) -> Any:
    least = np.maximum(_EPSILON * abs(d), 1e-290)
    x, y = _direction(-b / where(abs(a - d) < least, least, a - d), 1.0)
    return array([[1.0, x], [0.0, y]])


def _of_full(a: Any, b: Any, c: Any, d: Any, values: Any) -> Any:
    step, height = np.real(values[0]) - d, np.imag(values[0])

    def distinct() -> Any:
        return np.transpose(array([_direction(step, c), _direction(-b, step)]))

    def repeated() -> Any:
        x, y = _direction(step, c)
        cos, sin, upper, lower = _equal_diagonal(a, b, c, d)
        is_upper = abs(upper) >= abs(lower)
        side = _sign(where(is_upper, x * cos + y * sin, y * cos - x * sin))
        other = side * where(is_upper, -_sign(upper), _sign(lower))
        return array([[side * x, other * x], [side * y, other * y]])

    def turning() -> Any:
        cos, sin, upper, lower = _equal_diagonal(a, b, c, d)
        is_upper = abs(upper) >= abs(lower)
        is_first = abs(b) >= abs(c) * (1 - NEGLIGIBLE)  # the larger component is made real
        along = where(is_first, cos * where(is_upper, 1.0, -lower), sin * where(is_upper, 1.0, -lower))
        first = where(is_first, [b, complex_of(-step, height)], [complex_of(step, height), c])
        first = first * _sign(along) * _sign(where(is_first, b, c)) / np.hypot(*(abs(first[k]) for k in range(2)))
        return np.transpose(array([first, np.conjugate(first)]))

    return cond(height != 0, turning, lambda: cond(values[0] == values[1], repeated, distinct))


def _equal_diagonal(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, ...]:
    """The rotation that makes the diagonal equal once the matrix is balanced, and the other two entries after it."""
    for _ in range(2):
        scale = _balancing(np.hypot(a, c), np.hypot(a, b))
        b, c = b / scale, c * scale
        scale = _balancing(np.hypot(b, d), np.hypot(c, d))
        b, c = b * scale, c / scale
    cos_twice, sin_twice = _direction(abs(b + c), (d - a) * _sign(b + c))
    cos = np.sqrt((1 + cos_twice) / 2)
    shared = _sign(b + c) * np.hypot(b + c, a - d)
    return cos, sin_twice / (2 * cos), (shared + b - c) / 2, (shared - b + c) / 2


def _balancing(column: Any, row: Any) -> Any:
    """The power of two that brings the sizes of a column and its row together, if it gains enough."""
    scale = 2.0 ** np.ceil(np.log2(row / (2 * column)) / 2)
    return where(column * scale + row / scale < 0.95 * (column + row), scale, 1.0)


def svd(m: Any) -> tuple[Any, Any, Any]:
    a, b, c, d = _entries(m)
    size = abs(a) + abs(b) + abs(c) + abs(d)
    a, c = _or_zero(a, size), _or_zero(c, size)
    # A reflection leaves the triangle [[f, g], [0, h]].
    f = where(c == 0, a, -_sign(a) * np.hypot(a, c))
    reflection = where(c == 0, np.eye(2), array([[a, c], [c, -a]]) / f)
    g, h = (_or_zero(reflection[row, 0] * b + reflection[row, 1] * d, size) for row in range(2))
    is_swapped = abs(h) - abs(f) > NEGLIGIBLE * size
    angle = np.arctan2(2 * g * h, f * f + g * g - h * h) / 2
    flip = where(is_swapped, _sign(angle), 1.0)
    cos, sin = flip * np.cos(angle), flip * np.sin(angle)
    x, y = _direction(f * cos, g * cos + h * sin)
    turn = where(h == 0, _sign(f), _sign(f) * _sign(h))
    exchange = where(is_swapped, np.eye(2)[::-1], np.eye(2))
    left = where(g == 0, exchange, [[cos, -sin], [sin, cos]])
    right = where(g == 0, exchange * _sign(array([f, h])), [[x, y], [-turn * y, turn * x]])
    largest = (np.hypot(abs(f) + abs(h), g) + np.hypot(abs(f) - abs(h), g)) / 2
    return reflection @ left, array([largest, where(largest == 0, 0.0, abs(f * h) / largest)]), right
