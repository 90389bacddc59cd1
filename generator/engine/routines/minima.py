"""`minimize_scalar` by Brent's method. It takes scipy's steps, so among several minima it finds the same one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine
from .roots import Record, as_tuple, of_one_number

Function = Callable[[Any], Any]

_GROWTH, _MOST_GROWTH = 1.618034, 110.0


@dataclass
class Minimum(Record):
    x: Any
    fun: Any
    success: Any


class _Search(NamedTuple):
    """All in which scipy's bounded and unbounded searches differ."""

    golden: float  # the shorter part of a golden section
    relative: Any  # no step is less than `relative * abs(x) + absolute`
    absolute: Any
    turns: Any


def _bracket(f: Function, a: Any, b: Any) -> tuple[Any, Any, Any, Any, Any, Any]:
    """Go downhill in growing steps, until the middle of three points is the lowest. Gives them, then their values."""
    at_a, at_b = f(a), f(b)
    if at_a < at_b:
        a, b, at_a, at_b = b, a, at_b, at_a
    c = b + _GROWTH * (b - a)
    at_c, count = f(c), 0
    while at_c < at_b:
        count += 1
        if count > 1001:
            raise RuntimeError("the function seems to have no minimum")
        near, far = (b - a) * (at_b - at_c), (b - c) * (at_b - at_a)
        x = b - ((b - c) * far - (b - a) * near) / (2 * (1e-21 if abs(far - near) < 1e-21 else far - near))
        furthest = b + _MOST_GROWTH * (c - b)
        is_inside, is_beyond = (x - c) * (b - x) > 0, (x - furthest) * (c - x) > 0
        if not (is_inside or is_beyond):
            x = furthest if (x - furthest) * (furthest - c) >= 0 else c + _GROWTH * (c - b)
        at_x = f(x)
        if is_inside and at_x < at_c:
            return b, x, c, at_b, at_x, at_c
        if is_inside and at_x > at_b:
            return a, b, x, at_a, at_b, at_x
        if is_inside or (is_beyond and at_x < at_c):
            if is_beyond:
                b, c, at_b, at_c = c, x, at_c, at_x
            x = c + _GROWTH * (c - b)
            at_x = f(x)
        a, b, c, at_a, at_b, at_c = b, c, x, at_b, at_c, at_x
    return a, b, c, at_a, at_b, at_c


def _narrowed(f: Function, low: Any, high: Any, best: Any, at_best: Any, search: _Search) -> tuple[Any, Any, Any]:
    """Step to the bottom of a parabola through the three best points, or else by a golden section."""
    second, third, at_second, at_third = best, best, at_best, at_best
    step, earlier_step, count = 0.0, 0.0, 0
    while count < search.turns:
        middle, least = (low + high) / 2, search.relative * abs(best) + search.absolute
        if not abs(best - middle) > 2 * least - (high - low) / 2:
            break
        count += 1
        near, far = (best - second) * (at_best - at_third), (best - third) * (at_best - at_second)
        guess = ((best - second) * near - (best - third) * far) / np.float64(2 * (far - near))
        if abs(earlier_step) > least and abs(guess) < abs(earlier_step) / 2 and low - best < guess < high - best:
            is_at_an_end = best + guess - low < 2 * least or high - (best + guess) < 2 * least
            earlier_step, step = step, (least if middle >= best else -least) if is_at_an_end else guess
        else:
            earlier_step = (low if best >= middle else high) - best
            step = search.golden * earlier_step
        x = best + (step if abs(step) >= least else least if step >= 0 else -least)
        at_x = f(x)
        if at_x <= at_best:
            low, high = (best, high) if x >= best else (low, best)
            best, second, third, at_best, at_second, at_third = x, best, second, at_x, at_best, at_second
        else:
            low, high = (x, high) if x < best else (low, x)
            if at_x <= at_second or second == best:
                second, third, at_second, at_third = x, second, at_x, at_second
            elif at_x <= at_third or third in (best, second):
                third, at_third = x, at_x
    return np.float64(best), np.float64(at_best), count < search.turns and not np.isnan(at_best)


def minimize_scalar(
    fun: Any,
    bracket: Any = None,
    bounds: Any = None,
    args: Any = (),
    method: str = "",
    tol: Any = None,
    options: Any = None,
) -> Minimum:
    f, given = of_one_number(fun, as_tuple(args)), options or {}
    method = method.lower() or ("brent" if bounds is None else "bounded")
    require(method in ("brent", "bounded"), f"the page does not have the method {method}")
    turns = given.get("maxiter", 500)
    if method == "bounded":
        low, high = float(bounds[0]), float(bounds[1])
        if not -np.inf < low <= high < np.inf:
            raise ValueError("the bounds must be finite, and in order")
        accuracy = given.get("xatol", 1e-5 if tol is None else tol)
        search = _Search((3 - 5**0.5) / 2, 2.2e-16**0.5, accuracy / 3, turns - 1)
        start = low + search.golden * (high - low)
        return Minimum(*_narrowed(f, low, high, start, f(start), search))
    ends = (0.0, 1.0) if bracket is None else tuple(float(end) for end in bracket)
    a, b, c, at_a, at_b, at_c = _bracket(f, *ends) if len(ends) == 2 else (*ends, f(ends[0]), f(ends[1]), f(ends[2]))
    is_between = -np.inf < min(a, c) < b < max(a, c) < np.inf
    if len(ends) == 3 and not (is_between and at_b < at_a and at_b < at_c):
        raise ValueError("the middle of the bracket must be its lowest point")
    if is_between and at_b <= min(at_a, at_c) and at_b < max(at_a, at_c):
        search = _Search(0.381966, given.get("xtol", 1.48e-8 if tol is None else tol), 1e-11, turns)
        found = _narrowed(f, min(a, c), max(a, c), b, at_b, search)
    else:
        values = np.array([at_a, at_b, at_c])
        found = np.nan if np.isnan(values.min()) else np.array([a, b, c])[values.argmin()], values.min(), False
    return Minimum(*found)


def fminbound(func: Any, x1: Any, x2: Any, args: Any = (), xtol: Any = 1e-5, maxfun: Any = 500) -> Any:
    return minimize_scalar(func, None, (x1, x2), args, "bounded", xtol, {"maxiter": maxfun}).x


@once_imported("scipy.optimize")
def _register(optimize: Any) -> None:
    routine(optimize.minimize_scalar, tolerance=1e-5)(minimize_scalar)
    routine(optimize.fminbound, tolerance=1e-5)(fminbound)
