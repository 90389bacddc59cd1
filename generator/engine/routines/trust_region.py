"""`fsolve`, `root` and least squares by MINPACK's methods, which trust a linear model within a radius.

They keep MINPACK's rules for that radius, so among several solutions they head for the one that scipy does.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine
from .roots import EPSILON, Record, as_tuple

Function = Callable[[Any], Any]

_ACCURACY = 1.49012e-8


def _length(vector: Any) -> Any:
    return np.sqrt(np.sum(vector * vector))


def _jacobian(f: Function, x: Any, at_x: Any, highest: Any = None) -> Any:
    """By differences. Among bounds, where an unknown may be all but zero, their steps have a least size."""
    steps = EPSILON**0.5 * (np.where(x == 0, 1.0, np.abs(x)) if highest is None else np.maximum(np.abs(x), 1.0))
    if highest is not None:
        steps = np.where(x + steps > highest, -steps, steps)
    columns, index = np.zeros((len(x), len(at_x))), 0
    while index < len(x):  # unlike a short `for`, this puts one copy of the function in the page
        moved = x.copy()
        moved[index] += steps[index]
        columns[index] = (f(moved) - at_x) / steps[index]
        index += 1
    return columns.T


def _scales(jacobian: Any, before: Any) -> Any:
    """A unit for each unknown: the longest that its column has been."""
    lengths = np.maximum(before, np.sqrt(np.sum(jacobian * jacobian, axis=0)))
    return np.where(lengths == 0, 1.0, lengths)


def _solved(matrix: Any, vector: Any, damping: Any = 0.0) -> Any:
    """The columns are no longer than about 1, so a rounding error on the diagonal makes a singular matrix solvable."""
    return np.linalg.solve(matrix + (damping + 2 * EPSILON) * np.eye(len(vector)), vector)


def _dogleg(jacobian: Any, residual: Any, radius: Any) -> Any:
    """Newton's step; or where the path to it by way of steepest descent leaves the radius."""
    newton = _solved(jacobian, -residual)
    if _length(newton) <= radius:
        return newton
    descent = -(residual @ jacobian)
    if _length(descent) == 0:
        return newton * (radius / _length(newton))
    corner = descent * (_length(descent) / _length(jacobian @ descent)) ** 2
    if _length(corner) >= radius:
        return corner * (radius / _length(corner))
    leg = (newton - corner) / _length(newton - corner)
    along = corner @ leg
    return corner + leg * (np.sqrt(along**2 + radius**2 - corner @ corner) - along)


def _gain(before: Any, after: Any) -> Any:
    return 1 - (after / before) ** 2


@dataclass
class Zero(Record):
    x: Any
    fun: Any
    success: Any
    status: Any


@dataclass
class Report(Record):
    """What `full_output` adds. Only Python has the rest of it, and the message."""

    fvec: Any


def _hybrid(func: Any, x0: Any, args: Any, fprime: Any, xtol: Any, maxfev: Any, factor: Any) -> Zero:
    """Powell's hybrid method. The Jacobian is corrected after each step, and found anew only after two failures."""
    extra = as_tuple(args)

    def f(x: Any) -> Any:
        return np.array(np.ravel(func(x, *extra)), float)

    x = np.ravel(np.array(x0, float))
    n, residual = len(x), f(x)
    jacobian, scales, radius = np.zeros((n, n)), np.zeros(n), 0.0
    calls, successes, failures, slow_steps, slow_jacobians = 1, 0, 0, 0, 0
    has_moved, is_stale, status = False, True, 0
    while status == 0:
        if is_stale:
            jacobian = _jacobian(f, x, residual) if fprime is None else np.array(fprime(x, *extra), float).reshape(n, n)
            scales = _scales(jacobian, scales * has_moved)
            calls, slow_jacobians = calls + (n if fprime is None else 0), slow_jacobians + 1
            radius = radius if has_moved else factor * (_length(scales * x) or 1.0)
        step = _dogleg(jacobian / scales, residual, radius)
        distance, size = _length(step), _length(residual)
        radius = radius if has_moved else min(radius, distance)
        trial = x + step / scales
        found, expected = f(trial), residual + jacobian @ (step / scales)
        gain = _gain(size, _length(found)) if _length(found) < size else -1.0
        ratio = gain / _gain(size, _length(expected)) if _length(expected) < size else 0.0
        if ratio < 0.1:
            successes, failures, radius = 0, failures + 1, radius / 2
        else:
            successes, failures = successes + 1, 0
            if ratio >= 0.5 or successes > 1:
                radius = 2 * distance if abs(ratio - 1) <= 0.1 else max(radius, 2 * distance)
        if ratio >= 1e-4:
            x, residual, has_moved = trial, found, True
        calls, slow_steps = calls + 1, 0 if gain >= 0.001 else slow_steps + 1
        slow_jacobians = 0 if gain >= 0.1 else slow_jacobians
        reach = _length(scales * x)
        if radius <= xtol * reach or _length(residual) == 0:
            status = 1
        elif slow_steps == 10 or slow_jacobians == 5:
            status = 5 if slow_steps == 10 else 4
        elif max(radius / 10, distance) / 10 <= EPSILON * reach:
            status = 3
        elif calls >= (maxfev or (200 if fprime is None else 100) * (n + 1)):
            status = 2
        is_stale = failures == 2
        jacobian = jacobian + (found - expected)[:, None] * (scales * step / distance**2)
    return Zero(x, residual, status == 1, status)


def fsolve(
    func: Any,
    x0: Any,
    args: Any = (),
    fprime: Any = None,
    full_output: int = False,
    *,
    xtol: Any = _ACCURACY,
    maxfev: int = 0,
    factor: Any = 100,
) -> Any:
    found = _hybrid(func, x0, args, fprime, xtol, maxfev, factor)
    return (found.x, Report(found.fun), found.status, Report(None)) if full_output else found.x


def root(fun: Any, x0: Any, args: Any = (), method: str = "hybr", jac: Any = None, tol: Any = None) -> Zero:
    require(method.lower() == "hybr", f"the page does not have the method {method}")
    require(jac is None or callable(jac), "the page needs the Jacobian as a function")
    return _hybrid(fun, x0, args, jac, _ACCURACY if tol is None else tol, 0, 100)


def _damped(normal: Any, descent: Any, radius: Any, damping: Any) -> tuple[Any, Any]:
    """The least-squares step, with the damping that brings it within a tenth of the radius if it would go further."""
    low, high, trial, count = 0.0, _length(descent) / radius, 0.0, 0
    while True:
        step = _solved(normal, descent, trial)
        excess = _length(step) - radius
        if excess <= radius / 10 if count == 0 else abs(excess) <= radius / 10 or count == 10:
            return step, trial
        unit = step / _length(step)
        correction = excess / radius / (unit @ _solved(normal, unit, trial))
        if count == 0:
            low = correction
            trial = min(max(damping, low), high)
        else:
            low, high = (max(low, trial), high) if excess > 0 else (low, min(high, trial))
            trial = max(low, trial + correction)
        count += 1


def _short_of(gap: Any) -> Any:
    return np.where(np.isfinite(gap), gap / 200, 0.0)


def _least_squares(f: Function, x: Any, bounds: Any, ftol: Any, xtol: Any, most: Any) -> Any:
    """Levenberg and Marquardt's method. An unknown that presses on its bound is held there."""
    n, residual, (lowest, highest) = len(x), f(x), bounds or (-np.inf, np.inf)
    jacobian, scales = np.zeros((len(residual), n)), np.zeros(n)
    radius, damping, calls, has_moved, is_stale = 0.0, 0.0, 1, False, True
    while calls < most:
        if is_stale:
            jacobian = _jacobian(f, x, residual, None if bounds is None else highest)
            scales, calls = _scales(jacobian, scales), calls + n
            radius = radius if has_moved else 100 * (_length(scales * x) or 1.0)
        is_held = np.where(residual @ jacobian > 0, x - lowest, highest - x) * scales <= _ACCURACY * _length(residual)
        free = np.where(is_held, 0.0, jacobian / scales)
        descent, size = -(residual @ free), _length(residual)
        if _length(descent) == 0:
            return x, residual, jacobian
        step, damping = _damped(free.T @ free, descent, radius, damping)
        distance = _length(step)
        radius = radius if has_moved else min(radius, distance)
        # A function often has no value on a bound itself, so a step stops just short of one.
        trial = np.clip(x + step / scales, lowest + _short_of(x - lowest), highest - _short_of(highest - x))
        found = f(trial)
        is_sane = _length(found) < 10 * size
        gain = _gain(size, _length(found)) if is_sane else -1.0
        modelled, held_back = (_length(free @ step) / size) ** 2, damping * (distance / size) ** 2
        promised, slope = modelled + 2 * held_back, modelled + held_back
        if np.any(trial != x + step / scales):
            promised = abs(_gain(size, _length(residual + jacobian @ (trial - x))))
        ratio = gain / promised if promised else 0.0
        if ratio <= 0.25:
            shrink = max(0.1, 0.5 if gain >= 0 else slope / (2 * slope - gain)) if is_sane else 0.1
            radius, damping = shrink * min(radius, 10 * distance), damping / shrink
        elif damping == 0 or ratio >= 0.75:
            radius, damping = 2 * distance, damping / 2
        calls, is_stale = calls + 1, ratio >= 1e-4
        if is_stale:
            x, residual, has_moved = trial, found, True
        if (abs(gain) <= ftol and promised <= ftol and ratio <= 2) or radius <= xtol * _length(scales * x):
            return x, residual, jacobian
    raise RuntimeError("the fit did not settle")


def _covariance(jacobian: Any) -> Any:
    scales = _scales(jacobian, 0.0)
    normal = (jacobian / scales).T @ (jacobian / scales)
    if not np.linalg.det(normal) > 0:
        return np.full(normal.shape, np.inf)
    return np.linalg.inv(normal) / scales / scales[:, None]


def curve_fit(
    f: Any,
    xdata: Any,
    ydata: Any,
    p0: Any = None,
    sigma: Any = None,
    absolute_sigma: Any = False,
    *,
    bounds: Any = None,
    method: str = "",
    ftol: Any = _ACCURACY,
    xtol: Any = _ACCURACY,
    maxfev: Any = None,
) -> tuple[Any, Any]:
    require(sigma is None or np.ndim(sigma) < 2, "the page does not take a matrix for `sigma`")
    require(bounds is None or isinstance(bounds, tuple | list), "the page needs the bounds as a pair")
    n = _parameter_count(f) if p0 is None else np.size(p0)
    lowest, highest = (-np.inf, np.inf) if bounds is None else bounds
    lowest, highest = np.zeros(n) + np.asarray(lowest), np.zeros(n) + np.asarray(highest)
    start = _within(lowest, highest) if p0 is None else np.ravel(np.array(p0, float))
    xs, ys = np.asarray(xdata, float), np.asarray(ydata, float)
    weights = 1.0 if sigma is None else 1 / np.asarray(sigma, float)
    is_feasible = np.all((lowest <= start) & (start <= highest))
    if not (is_feasible and np.all(np.isfinite(xs)) and np.all(np.isfinite(ys)) and (bounds or len(ys) >= n)):
        raise ValueError("the data must be finite and enough, and the start within the bounds")

    def residuals(parameters: Any) -> Any:
        return weights * (f(xs, *parameters) - ys)

    most = (maxfev or 200 * (n + 1)) * (1 if bounds is None and method in ("", "lm") else n + 1)
    best, residual, jacobian = _least_squares(residuals, start, bounds and (lowest, highest), ftol, xtol, most)
    covariance = _covariance(jacobian)
    if absolute_sigma:
        return best, covariance
    return best, covariance * (residual @ residual / (len(ys) - n)) if len(ys) > n else np.full((n, n), np.inf)


@dataclass
class Fit(Record):
    x: Any
    fun: Any
    cost: Any
    success: Any


def least_squares(fun: Any, x0: Any, *, bounds: Any = None, method: str = "trf", args: Any = ()) -> Fit:
    require(bounds is None or isinstance(bounds, tuple | list), "the page needs the bounds as a pair")
    start = np.ravel(np.array(x0, float))
    lowest, highest = (np.zeros(len(start)) + np.asarray(end) for end in bounds or (-np.inf, np.inf))
    if not np.all((lowest <= start) & (start <= highest)):
        raise ValueError("the start must be within the bounds")

    def residuals(x: Any) -> Any:
        return np.array(np.ravel(fun(x, *args)), float)

    most = 100 * len(start) * (len(start) + 1)
    best, residual, _ = _least_squares(residuals, start, (lowest, highest), 1e-8, 1e-8, most)
    return Fit(best, residual, residual @ residual / 2, np.all(np.isfinite(residual)))


def _parameter_count(f: Any) -> int:
    return int(f.__code__.co_argcount) - 1 - inspect.ismethod(f)


def _within(lowest: Any, highest: Any) -> Any:
    """Where scipy starts without a guess."""
    from_below = np.where(np.isfinite(highest), (lowest + highest) / 2, lowest + 1)
    return np.where(np.isfinite(lowest), from_below, np.where(np.isfinite(highest), highest - 1, 1.0))


@once_imported("scipy.optimize")
def _register(optimize: Any) -> None:
    routine(optimize.fsolve, tolerance=1e-6)(fsolve)
    routine(optimize.root, tolerance=1e-6)(root)
    routine(optimize.curve_fit, tolerance=1e-3)(curve_fit)
    routine(optimize.least_squares, tolerance=1e-3, floor=1e-6)(least_squares)
