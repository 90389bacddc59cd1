"""Convolutions in any number of dimensions, and recursive filters."""

from functools import partial, reduce
from typing import Any

import numpy as np

from ..errors import require
from ..ir.types import widest
from .control_flow import for_loop, with_row
from .elementwise import conjugate, where
from .linear_systems import approximate
from .reductions import sum_
from .registry import once_imported, recipe
from .shaping import atleast_1d, concatenate, extended, flip, full, moveaxis, reshape, size, take
from .terms import Term, array, as_array, assume, axis_of, cast, flat, inexact, kind, length, ndim, number, op, shape

_MOST_WRITTEN_OUT = 27  # weights

# The ways to continue an array past its ends, under the names that np.pad has for them.
_BOUNDARIES = {"fill": "constant", "wrap": "wrap", "symm": "symmetric"}
_MODES = {"constant": "constant", "wrap": "wrap", "reflect": "symmetric", "mirror": "reflect", "nearest": "edge"}


def _window(x: Any, kernel: Any, firsts: Any, counts: Any, mode: str = "constant", fill: Any = 0) -> Any:
    """A part of the full convolution: along each axis, so many elements from a first one."""
    x, weights, widths = number(x), flat(flip(number(kernel))), shape(kernel)
    for axis, (first, count, width) in enumerate(zip(firsts, counts, widths, strict=True)):
        x = extended(x, axis, width - 1 - first, first + count - length(x, axis), mode, fill)

    def term(index: Any) -> Any:
        part, rest = x, index
        for axis in reversed(range(ndim(x))):
            start, rest = rest % widths[axis], rest // widths[axis]
            part = take(part, op("slice", length(x, axis), start, start + counts[axis], 1), axis)
        return take(weights, index) * part

    # Inside a loop, a short sum that is written out becomes a single pass over the array.
    is_short = not isinstance(size(weights), Term) and 0 < size(weights) <= _MOST_WRITTEN_OUT
    if is_short and isinstance(x, Term) and x.node.region:
        total = reduce(np.add, map(term, range(size(weights))))
    else:
        blank = cast(full(counts, False), kind(term(0)))
        total = for_loop(0, size(weights), lambda index, total: total + term(index), blank)
    return approximate(total)


def _span(mode: str, count: Any, width: Any) -> tuple[Any, Any]:
    require(mode in ("full", "same", "valid"))
    short, long = op("minimum", count, width), op("maximum", count, width)
    assume(short > 0)
    spans = {"full": (0, count + width - 1), "same": ((width - 1) // 2, count), "valid": (short - 1, long - short + 1)}
    return spans[mode]


@recipe(np.convolve)
def convolve(a: Any, v: Any, mode: str = "full") -> Any:
    a, v = atleast_1d(a), atleast_1d(v)
    require(ndim(a) == ndim(v) == 1 and (kind(a), kind(v)) != ("b", "b"))
    first, count = _span(mode, op("maximum", length(a), length(v)), op("minimum", length(a), length(v)))
    return _window(a, v, [first], [count])


@recipe(np.correlate)
def correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    if mode == "same":  # numpy exchanges the two otherwise, which moves the middle
        assume(length(a) >= length(v))
    return convolve(a, flip(conjugate(v)), mode)


def convolve_nd(in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0) -> Any:
    require(ndim(in1) == ndim(in2) > 0 and boundary in _BOUNDARIES and (kind(in1), kind(in2)) != ("b", "b"))
    firsts, counts = zip(*map(partial(_span, mode), shape(in1), shape(in2)), strict=True)
    x = cast(in1, widest([kind(in1), kind(in2)]))
    return _window(x, in2, firsts, counts, _BOUNDARIES[boundary], fillvalue)


def _image_filter(flipped: bool, input: Any, weights: Any, *, mode: str = "reflect", cval: Any = 0.0) -> Any:
    """ndimage's convolution, or its correlation. The result has the input's kind."""
    require(ndim(input) == ndim(weights) > 0 and mode in _MODES and kind(input) != "b")
    firsts = [(width - flipped) // 2 for width in shape(weights)]
    kernel = flip(conjugate(weights)) if flipped else weights
    found = _window(inexact(input), kernel, firsts, shape(input), _MODES[mode], cval)
    return cast(found, "i") if kind(input) == "i" else found


def _line_filter(flipped: bool, input: Any, weights: Any, axis: Any = -1, **ends: Any) -> Any:
    require(ndim(weights) == 1 and ends.keys() <= {"mode", "cval"} and isinstance(ends.get("mode", ""), str))
    widths = [length(weights) if each == axis_of(input, axis) else 1 for each in range(ndim(input))]
    return _image_filter(flipped, input, reshape(weights, widths), **ends)


def gaussian_filter1d(input: Any, sigma: Any, axis: Any = -1, *, truncate: Any = 4.0, **ends: Any) -> Any:
    require(ndim(sigma) == 0 and kind(input) in "fc", "the page can only smooth floats")
    radius = cast(truncate * cast(sigma, "f") + 0.5, "i")
    offsets = op("arange", 2 * radius + 1) - radius
    weights = np.exp(where(offsets == 0, 0.0, -0.5 / (cast(sigma, "f") * sigma) * (offsets * offsets)))
    return _line_filter(False, input, weights / sum_(weights), axis, **ends)


def gaussian_filter(input: Any, sigma: Any, *, truncate: Any = 4.0, **ends: Any) -> Any:
    for axis in range(ndim(input)):
        input = gaussian_filter1d(input, array(sigma)[axis] if ndim(sigma) else sigma, axis, truncate=truncate, **ends)
    return input


def laplace(input: Any, **ends: Any) -> Any:
    require(ndim(input))
    return reduce(np.add, (_line_filter(False, input, [1, -2, 1], axis, **ends) for axis in range(ndim(input))))


def lfilter(b: Any, a: Any, x: Any, axis: Any = -1, zi: Any = None) -> Any:
    """The transposed second direct form, in scipy's order of operations."""
    b, a = inexact(atleast_1d(b)), inexact(atleast_1d(a))
    require(ndim(b) == ndim(a) == 1 and (zi is None or ndim(zi) == ndim(x)))
    assume(a[0] != 0)
    taps, signal = op("maximum", length(a), length(b)), moveaxis(inexact(x), axis, 0)
    b, a = (extended(part / a[0], 0, 0, taps - length(part)) for part in (b, a))
    # One delay more than scipy has, which stays zero.
    delays = full((taps, *shape(signal)[1:]), 0.0) if zi is None else extended(moveaxis(inexact(zi), axis, 0), 0, 0, 1)
    assume(length(delays) == taps)
    common = widest(map(kind, (b, a, signal, delays)))

    def step(time: Any, output: Any, delays: Any) -> Any:
        given = take(signal, time, 0)
        found = delays[0] + b[0] * given

        def shift(tap: Any, delays: Any) -> Any:
            return with_row(delays, tap - 1, delays[tap] + given * take(b, tap) - found * take(a, tap))

        return with_row(output, time, found), for_loop(1, taps, shift, delays)

    output, delays = for_loop(0, length(signal), step, cast(signal, common), cast(delays, common))
    output = approximate(moveaxis(output, 0, axis))
    return output if zi is None else (output, moveaxis(delays[:-1], 0, axis))


def sosfilt(sos: Any, x: Any, axis: Any = -1) -> Any:
    require(ndim(sos) == 2)
    sections = as_array(sos)

    def apply(index: Any, x: Any) -> Any:
        section = take(sections, index, 0)
        return lfilter(section[:3], section[3:], x, axis)

    return for_loop(0, length(sos), apply, cast(x, "c") if kind(sos) == "c" else inexact(x))


def lfilter_zi(b: Any, a: Any) -> Any:
    """The delays at which a constant input of 1 leaves the filter."""
    b, a = cast(atleast_1d(b), "f"), cast(atleast_1d(a), "f")
    taps = op("maximum", length(a), length(b))
    b, a = (extended(part / a[0], 0, 0, taps - length(part)) for part in (b, a))
    return approximate(flip(np.cumsum(flip(b - sum_(b) / sum_(a) * a)))[1:])


def filtfilt(b: Any, a: Any, x: Any) -> Any:
    """Forwards and then backwards, over the signal with its ends continued by a half turn."""
    require(ndim(x) == 1)
    x, steady = cast(x, "f"), lfilter_zi(b, a)
    margin = 3 * (length(steady) + 1)
    assume(length(x) > margin)
    steps = op("arange", margin)
    padded = concatenate([2 * x[0] - take(x, margin - steps), x, 2 * x[-1] - take(x, length(x) - 2 - steps)])
    both = for_loop(0, 2, lambda _, y: flip(lfilter(b, a, y, zi=steady * y[0])[0]), padded)
    return take(both, margin + op("arange", length(x)))


def hilbert(x: Any) -> Any:
    require(ndim(x) == 1 and kind(x) != "c")
    twice = 2 * op("arange", length(x))
    return np.fft.ifft(np.fft.fft(x) * where(twice % length(x) == 0, 1, where(twice < length(x), 2, 0)))


@once_imported("scipy.signal")
def _register_signal(signal: Any) -> None:
    recipe(signal.lfilter)(lfilter)
    recipe(signal.lfilter_zi)(lfilter_zi)
    recipe(signal.filtfilt)(filtfilt)
    recipe(signal.hilbert)(hilbert)
    recipe(signal.sosfilt)(sosfilt)
    recipe(signal.convolve2d)(convolve_nd)
    recipe(signal.convolve)(lambda in1, in2, mode="full", method="auto": convolve_nd(in1, in2, _fixed(mode)))
    recipe(signal.fftconvolve)(lambda in1, in2, mode="full": convolve_nd(inexact(in1), in2, _fixed(mode)))

    @recipe(signal.correlate)
    def scipy_correlate(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Any:
        return convolve_nd(in1, flip(conjugate(in2)), mode)


def _fixed(mode: Any) -> str:
    require(isinstance(mode, str), "the page needs a fixed value for `mode`")
    return str(mode)


@once_imported("scipy.ndimage")
def _register_ndimage(ndimage: Any) -> None:
    recipe(ndimage.convolve)(partial(_image_filter, False))
    recipe(ndimage.correlate)(partial(_image_filter, True))
    recipe(ndimage.convolve1d)(partial(_line_filter, False))
    recipe(ndimage.correlate1d)(partial(_line_filter, True))
    recipe(ndimage.gaussian_filter1d)(gaussian_filter1d)
    recipe(ndimage.gaussian_filter)(gaussian_filter)
    recipe(ndimage.laplace)(laplace)
