"""Roots of a function of one number. Each method takes scipy's steps, so among several roots it finds the same one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine

EPSILON = float(np.finfo(float).eps)

Function = Callable[..., Any]


class Record:
    """A result whose fields can be had by subscript too, as scipy's can."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


@dataclass
class Root(Record):
    root: Any
    converged: Any
    iterations: Any


def as_tuple(args: Any) -> tuple[Any, ...]:
    return args if isinstance(args, tuple) else (args,)


def _ends(f: Function, a: Any, b: Any) -> tuple[Any, Any]:
    at_a, at_b = f(a), f(b)
    if not (at_a <= 0 <= at_b or at_b <= 0 <= at_a):
        raise ValueError("the function must change sign between the ends")
    return at_a, at_b


def brent(f: Function, a: Any, b: Any, xtol: Any, rtol: Any, maxiter: Any = 100) -> Root:
    """Brent's method: interpolation where it promises to beat bisection. The root lies between `best` and `far`."""
    last, best = float(a), float(b)
    at_last, at_best = _ends(f, last, best)
    far, at_far = last, at_last
    step = earlier_step = best - last
    count, is_found = 0, False
    while count < maxiter and not is_found:
        count += 1
        if at_last < 0 < at_best or at_best < 0 < at_last:
            far, at_far = last, at_last
            step = earlier_step = best - last
        if abs(at_far) < abs(at_best):
            last, best, far = best, far, best
            at_last, at_best, at_far = at_best, at_far, at_best
        least, half = (xtol + rtol * abs(best)) / 2, (far - best) / 2
        is_found = at_best == 0 or abs(half) < least
        if not is_found:
            guess = np.inf
            if abs(earlier_step) > least and abs(at_best) < abs(at_last):
                guess = _interpolated(last - best, far - best, at_best, at_last, at_far)
            if 2 * abs(guess) < min(abs(earlier_step), 3 * abs(half) - least):
                earlier_step, step = step, guess
            else:
                earlier_step = step = half
            last, at_last = best, at_best
            best += step if abs(step) > least else least if half > 0 else -least
            at_best = f(best)
            if np.isnan(at_best):
                raise ValueError("the function has no value here")
    return Root(best, is_found, count)


def _interpolated(to_last: Any, to_far: Any, at_best: Any, at_last: Any, at_far: Any) -> Any:
    """The step to the root of a line through two points, or of a parabola on its side through three."""
    if to_last == to_far:
        return at_best * to_last / (at_best - at_last)
    near_slope, far_slope = (at_last - at_best) / to_last, (at_far - at_best) / to_far
    return -at_best * (at_far * far_slope - at_last * near_slope) / (far_slope * near_slope * (at_far - at_last))


def _bisection(f: Function, a: Any, b: Any, xtol: Any, rtol: Any, maxiter: Any) -> Root:
    start, width = float(a), float(b) - float(a)
    at_start, at_end = _ends(f, start, float(b))
    middle, count, is_found = start if at_start == 0 else float(b), 0, at_start == 0 or at_end == 0
    while count < maxiter and not is_found:
        count += 1
        width /= 2
        middle = start + width
        value = f(middle)
        if np.isnan(value):
            raise ValueError("the function has no value here")
        if (value > 0) == (at_start > 0):
            start = middle
        is_found = value == 0 or abs(width) < xtol + rtol * abs(middle)
    return Root(middle, is_found, count)


def _tangents(f: Function, slope: Function, bend: Function | None, x: Any, xtol: Any, rtol: Any, maxiter: Any) -> Root:
    """Newton's method; or Halley's, given the second derivative."""
    count, is_found, is_flat = 0, False, False
    while count < maxiter and not (is_found or is_flat):
        value = f(x)
        is_found = value == 0
        if not is_found:
            count += 1
            gradient = slope(x)
            is_flat = gradient == 0
            if not is_flat:
                step = value / gradient
                if bend is not None:
                    correction = step * bend(x) / gradient / 2
                    step = step / (1 - correction) if abs(correction) < 1 else step
                is_found = abs((x - step) - x) <= xtol + rtol * abs(x)
                x = x - step
    return Root(x, is_found, count)


def _secants(f: Function, x0: Any, x1: Any, xtol: Any, rtol: Any, maxiter: Any) -> Root:
    x1 = x0 * 1.0001 + (1e-4 if x0 >= 0 else -1e-4) if x1 is None else np.float64(x1)
    y0, y1 = f(x0), f(x1)
    if abs(y1) < abs(y0):
        x0, x1, y0, y1 = x1, x0, y1, y0
    count, is_found, is_flat = 0, False, False
    while count < maxiter and not (is_found or is_flat):
        count += 1
        is_flat = y0 == y1
        if is_flat:
            x1 = (x0 + x1) / 2
        else:
            x = (x0 - y0 / y1 * x1) / (1 - y0 / y1) if abs(y1) > abs(y0) else (x1 - y1 / y0 * x0) / (1 - y1 / y0)
            is_found = abs(x - x1) <= xtol + rtol * abs(x1)
            x0, y0, x1 = x1, y1, x
            if not is_found:
                y1 = f(x1)
    return Root(x1, is_found, count)


def of_one_number(f: Function, args: Any) -> Function:
    return lambda x: float(f(x, *args))


def _from_a_guess(f: Any, args: Any, x0: Any, x1: Any, fprime: Any, fprime2: Any, *limits: Any) -> Root:
    require(np.ndim(x0) == 0, "the page starts from one guess at a time")
    require(not isinstance(fprime, bool) and not isinstance(fprime2, bool), "the page needs derivatives as functions")
    if fprime is None:
        return _secants(of_one_number(f, args), np.float64(x0), x1, *limits)
    bend = None if fprime2 is None else of_one_number(fprime2, args)
    return _tangents(of_one_number(f, args), of_one_number(fprime, args), bend, np.float64(x0), *limits)


def _reported(found: Root, full_output: bool, disp: bool) -> Any:
    if disp and not found.converged:
        raise RuntimeError("no root was found")
    return (found.root, found) if full_output else found.root


def brentq(
    f: Any,
    a: Any,
    b: Any,
    args: Any = (),
    xtol: Any = 2e-12,
    rtol: Any = 4 * EPSILON,
    maxiter: Any = 100,
    full_output: bool = False,
    disp: bool = True,
) -> Any:
    return _reported(brent(of_one_number(f, as_tuple(args)), a, b, xtol, rtol, maxiter), full_output, disp)


def bisect(
    f: Any,
    a: Any,
    b: Any,
    args: Any = (),
    xtol: Any = 2e-12,
    rtol: Any = 4 * EPSILON,
    maxiter: Any = 100,
    full_output: bool = False,
    disp: bool = True,
) -> Any:
    return _reported(_bisection(of_one_number(f, as_tuple(args)), a, b, xtol, rtol, maxiter), full_output, disp)


def newton(
    func: Any,
    x0: Any,
    fprime: Any = None,
    args: Any = (),
    tol: Any = 1.48e-8,
    maxiter: Any = 50,
    fprime2: Any = None,
    x1: Any = None,
    rtol: Any = 0.0,
    full_output: bool = False,
    disp: bool = True,
) -> Any:
    return _reported(_from_a_guess(func, args, x0, x1, fprime, fprime2, tol, rtol, maxiter), full_output, disp)


def root_scalar(
    f: Any,
    args: Any = (),
    method: str = "",
    bracket: Any = None,
    fprime: Any = None,
    fprime2: Any = None,
    x0: Any = None,
    x1: Any = None,
    xtol: Any = None,
    rtol: Any = None,
    maxiter: Any = None,
) -> Root:
    args, method = as_tuple(args), method.lower()
    if method in ("brentq", "bisect") or (not method and bracket is not None):
        search = _bisection if method == "bisect" else brent
        limits = _given(xtol, 2e-12), _given(rtol, 4 * EPSILON), _given(maxiter, 100)
        return search(of_one_number(f, args), bracket[0], bracket[1], *limits)
    require(method in ("", "newton", "secant", "halley"), f"the page does not have the method {method}")

    def difference(x: Any, *args: Any) -> Any:
        ahead = x + EPSILON**0.5 * max(1.0, abs(x)) * (1 if x >= 0 else -1)
        return (f(ahead, *args) - f(x, *args)) / (ahead - x)

    is_secant = method == "secant" or (not method and fprime is None and x1 is not None)
    slope = None if is_secant else _given(fprime, difference)
    bend = None if method == "newton" or fprime is None else fprime2
    return _from_a_guess(f, args, x0, x1, slope, bend, _given(xtol, 1.48e-8), _given(rtol, 0.0), _given(maxiter, 50))


def _given(value: Any, default: Any) -> Any:
    return default if value is None else value


@once_imported("scipy.optimize")
def _register(optimize: Any) -> None:
    for ours in (brentq, bisect, newton, root_scalar):
        routine(getattr(optimize, ours.__name__))(ours)
