"""Discrete Fourier transforms of any length, under numpy's names and scipy's."""

from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..errors import require
from .complex_numbers import complex_of, parts
from .control_flow import for_loop, while_loop
from .elementwise import conjugate, real, where
from .registry import Recipe, once_imported, recipe
from .shaping import expand_dims, extended, moveaxis, reshape, roll, take
from .terms import Term, assume, axis_of, cast, flat, is_complex, length, ndim, op, shape, unfolded, whole

_LARGEST_RADIX = 60
_USUAL_LENGTH = 256  # stands for a live length


def _by_factors(z: Any, elements: int) -> Any:
    """The transform of each column. Each turn joins the transforms so far, by the next prime factor of the length.

    `elements` is about how many there are in all, for the estimate of work.
    """
    count = unfolded(length(z))
    angles = op("arange", count) * (-2 * np.pi / count)
    cosines, sines = np.cos(angles), np.sin(angles)

    def turn(done: Any, real: Any, imag: Any) -> tuple[Any, ...]:
        left = count // done
        (radix,) = while_loop(lambda radix: (left % (radix + 1) != 0, radix + 1), left % 2 != 0, 2, turns=1)
        frequencies = op("arange", done * radix)
        earlier = frequencies % done

        def member(part: Any, index: Any) -> Any:
            return take(take(reshape(part, (done, radix, -1)), index, 1), earlier, 0)

        def add(index: Any, total_real: Any, total_imag: Any) -> Any:
            turns = frequencies * (index * (left // radix)) % count
            cos, sin = (expand_dims(take(table, turns), 1) for table in (cosines, sines))
            x, y = member(real, index), member(imag, index)
            return total_real + (x * cos - y * sin), total_imag + (x * sin + y * cos)

        totals = for_loop(1, radix, add, member(real, 0), member(imag, 0), turns=1)
        return left > radix, done * radix, *map(flat, totals)

    _, *found = while_loop(turn, count > 1, 1, *map(flat, parts(cast(z, "c"))), turns=10 + elements // 10)
    return complex_of(*(reshape(part, shape(z)) for part in found))


def _by_chirp(z: Any, elements: int) -> Any:
    """Bluestein's method: the transform as a convolution, which can be padded to a power of two."""
    count = unfolded(length(z))
    (size,) = while_loop(lambda size: (size < count, 2 * size), True, 1)
    size, steps = 2 * size, op("arange", 2 * size)
    distances = np.minimum(steps, size - steps)
    chirp = expand_dims(np.exp(complex_of(0.0, distances * distances % (2 * count) * (np.pi / count))), 1)
    padded = extended(z * conjugate(chirp[:count]), 0, 0, size - count)
    transform = partial(_by_factors, elements=3 * elements)
    spectrum = transform(padded) * transform(chirp)
    return reshape(conjugate(transform(conjugate(spectrum))[:count] * chirp[:count]) / size, shape(z))


def _has_small_factors(count: Any) -> bool:
    if isinstance(count, Term):
        return False
    for factor in range(2, _LARGEST_RADIX):
        while count % factor == 0:
            count //= factor
    return bool(count == 1)


def _resized(a: Any, count: Any, axis: int) -> Any:
    """Cut short or padded with zeros."""
    return extended(a, axis, 0, count - length(a, axis))


def _transform(a: Any, n: Any = None, axis: Any = -1, norm: Any = None, *, inverse: bool = False) -> Any:
    require(not isinstance(norm, Term) and norm in (None, "backward", "ortho", "forward"))
    axis = axis_of(a, axis)
    z = moveaxis(a if n is None else _resized(a, whole(n), axis), axis, 0)
    count = length(z)
    assume(count > 0)
    elements = prod(_USUAL_LENGTH if isinstance(each, Term) else each for each in shape(z))
    columns = reshape(conjugate(z) if inverse else z, (count, -1))
    found = (_by_factors if _has_small_factors(count) else _by_chirp)(columns, elements)
    if not is_complex(a):  # these are exactly real, which decides their angles
        found = where(expand_dims(2 * op("arange", count) % count == 0, 1), real(found), found)
    found = conjugate(found) if inverse else found
    if norm == "ortho" or inverse != (norm == "forward"):
        found = found / (np.sqrt(count) if norm == "ortho" else count)
    return moveaxis(reshape(found, shape(z)), 0, axis)


def rfft(a: Any, n: Any = None, axis: Any = -1, norm: Any = None) -> Any:
    found = _transform(cast(a, "f"), n, axis, norm)
    return take(found, op("arange", length(found, axis) // 2 + 1), axis)


def irfft(a: Any, n: Any = None, axis: Any = -1, norm: Any = None) -> Any:
    count, axis = 2 * (length(a, axis) - 1) if n is None else whole(n), axis_of(a, axis)
    places = op("arange", count)
    mirrored = moveaxis(take(_resized(a, count // 2 + 1, axis), np.minimum(places, count - places), axis), axis, -1)
    spectrum = where(2 * places > count, conjugate(mirrored), mirrored)
    return moveaxis(real(_transform(spectrum, None, -1, norm, inverse=True)), -1, axis)


def _over_axes(inverse: bool, last: Any, usual: Any, a: Any, s: Any = None, axes: Any = None, norm: Any = None) -> Any:
    """A transform along several axes. `last` is `rfft` or `irfft` if the last of them has one of those."""
    axes = axes or usual or tuple(range(ndim(a)))
    require(type(axes) in (list, tuple) and (s is None or (type(s) in (list, tuple) and len(s) == len(axes))))
    steps = [partial(_transform, inverse=inverse)] * (len(axes) - 1) + [last or partial(_transform, inverse=inverse)]
    for step, count, axis in list(zip(steps, s or [None] * len(axes), axes, strict=True))[:: 1 if inverse else -1]:
        a = step(a, count, axis, norm)
    return a


def fftfreq(n: Any, d: Any = 1.0) -> Any:
    places = op("arange", unfolded(whole(n)))
    return reshape(where(places > (n - 1) // 2, places - n, places) * (1.0 / (n * cast(d, "f"))), n)


def rfftfreq(n: Any, d: Any = 1.0) -> Any:
    return op("arange", whole(n) // 2 + 1) * (1.0 / (n * cast(d, "f")))


def _shifted(direction: int, x: Any, axes: Any = None) -> Any:
    for axis in range(ndim(x)) if axes is None else axes if type(axes) in (list, tuple) else [axes]:
        x = roll(x, direction * (length(x, axis) // 2), axis)
    return x


_RECIPES: dict[str, Recipe] = {
    "fft": _transform,
    "ifft": partial(_transform, inverse=True),
    "rfft": rfft,
    "irfft": irfft,
    "fft2": partial(_over_axes, False, None, (-2, -1)),
    "ifft2": partial(_over_axes, True, None, (-2, -1)),
    "rfft2": partial(_over_axes, False, rfft, (-2, -1)),
    "irfft2": partial(_over_axes, True, irfft, (-2, -1)),
    "fftn": partial(_over_axes, False, None, None),
    "ifftn": partial(_over_axes, True, None, None),
    "fftfreq": fftfreq,
    "rfftfreq": rfftfreq,
    "fftshift": partial(_shifted, 1),
    "ifftshift": partial(_shifted, -1),
}


def _register(module: Any) -> None:
    for name, body in _RECIPES.items():
        recipe(getattr(module, name), size=_size)(body)


def _size(first: Any = None, second: Any = None, *_: Any, n: Any = None, **__: Any) -> float:
    """The largest length that is asked for."""
    return max((count for count in (first, second, n) if isinstance(count, int)), default=0)


once_imported("numpy.fft")(_register)
once_imported("scipy.fft")(_register)
