"""`minimize` and `fmin`. Each method keeps scipy's rules, so it stops where scipy does, short of the same minimum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine
from .line_search import Demands, search
from .roots import EPSILON, Record, as_tuple

Function = Callable[[Any], Any]


@dataclass
class Descent(Record):
    x: Any
    fun: Any
    success: Any
    nit: Any


class _Problem:
    """The function to minimise, and the box that holds its unknowns."""

    def __init__(self, fun: Any, x0: Any, args: Any, jac: Any, bounds: Any, step: float = EPSILON**0.5) -> None:
        require(jac is None or callable(jac), "the page needs the gradient as a function")
        require(bounds is None or isinstance(bounds, tuple | list), "the page needs the bounds as pairs")
        self.fun, self.args, self.jac, self.step = fun, as_tuple(args), jac, step
        start = np.ravel(np.array(x0, float))
        pairs = [(None, None)] if bounds is None else bounds
        self.lowest = np.zeros(len(start)) + np.array([-np.inf if pair[0] is None else pair[0] for pair in pairs])
        self.highest = np.zeros(len(start)) + np.array([np.inf if pair[1] is None else pair[1] for pair in pairs])
        self.start = self.within(start)

    def within(self, x: Any) -> Any:
        return np.clip(x, self.lowest, self.highest)

    def value(self, x: Any) -> Any:
        return np.float64(np.ravel(self.fun(x.copy(), *self.args))[0])

    def differences(self, f: Function, x: Any, at_x: Any) -> Any:
        """A row of slopes for each unknown."""
        rows, index = np.zeros((len(x), *np.shape(at_x))), 0
        while index < len(x):  # unlike a short `for`, this puts one copy of the function in the page
            moved = x.copy()
            moved[index] += self.step if x[index] + self.step <= self.highest[index] else -self.step
            rows[index] = (f(moved) - at_x) / (moved[index] - x[index])
            index += 1
        return rows

    def gradient(self, x: Any, value: Any) -> Any:
        if self.jac is None:
            return self.differences(self.value, x, value)
        return np.ravel(np.array(self.jac(x.copy(), *self.args), float))

    def probe(self, x: Any) -> tuple[Any, Any]:
        x = self.within(x)
        value = self.value(x)
        return value, self.gradient(x, value)


def _length(vector: Any) -> Any:
    return np.sqrt(vector @ vector)


def _bfgs(problem: _Problem, gtol: Any = 1e-5, maxiter: Any = None) -> Descent:
    x = problem.start
    value, gradient = problem.probe(x)
    inverse, fall, count, is_met = np.eye(len(x)), _length(gradient) / 2, 0, True
    most = 200 * len(x) if maxiter is None else maxiter
    while is_met and np.max(np.abs(gradient)) > gtol and count < most:
        direction = -(inverse @ gradient)
        guess = min(1.0, -2.02 * fall / (gradient @ direction))
        step, lower, following, is_met = search(
            problem.probe, x, value, gradient, direction, guess if guess >= 0 else 1.0, 1e100, Demands(1e-4, 1e-14, 100)
        )
        if is_met:
            move, change = step * direction, following - gradient
            across = np.eye(len(x)) - np.outer(move, change) / (move @ change)
            inverse = across @ inverse @ across.T + np.outer(move, move) / (move @ change)
            x, fall, value, gradient, count = x + move, value - lower, lower, following, count + 1
    return Descent(x, value, is_met and count < most and not np.isnan(value), count)


def _updated(hessian: Any, move: Any, change: Any) -> Any:
    expected = hessian @ move
    return hessian + np.outer(change, change) / (move @ change) - np.outer(expected, expected) / (move @ expected)


def _room(problem: _Problem, x: Any, direction: Any) -> Any:
    """How many such steps take each unknown to its bound."""
    return np.where(direction == 0, np.inf, (np.where(direction > 0, problem.highest, problem.lowest) - x) / direction)


def _bottom_of_model(problem: _Problem, x: Any, gradient: Any, hessian: Any) -> Any:
    """Slide down the gradient and along the walls to the model's first minimum, then solve for what is still free."""
    room, time, corner = _room(problem, x, -gradient), 0.0, x
    is_free = room > 0
    while np.any(is_free & (gradient != 0)):
        direction, wall = np.where(is_free, -gradient, 0.0), np.min(np.where(is_free, room, np.inf))
        wait = -((gradient + hessian @ (corner - x)) @ direction) / (direction @ hessian @ direction)
        time = min(time + max(wait, 0.0), wall)
        corner, is_free = problem.within(x - time * gradient), room > time
        if not time >= wall:
            break
    reduced = np.where(is_free & is_free[:, None], hessian, np.eye(len(x)))
    newton = np.linalg.solve(reduced, np.where(is_free, -gradient - hessian @ (corner - x), 0.0))
    projected = problem.within(corner + newton)
    if (projected - x) @ gradient <= 0:
        return projected
    return corner + min(1.0, np.min(_room(problem, corner, newton))) * newton


def _limited_bfgs(problem: _Problem, ftol: Any = 1e7 * EPSILON, gtol: Any = 1e-5, maxiter: Any = 15000) -> Descent:
    """L-BFGS-B. The Hessian is written out in full, from the last ten moves."""
    x = problem.start
    value, gradient = problem.probe(x)
    moves, changes, kept, count = np.zeros((10, len(x))), np.zeros((10, len(x))), 0, 0
    has_failed = np.isnan(value)
    has_bound = np.isfinite(np.concatenate([problem.lowest, problem.highest]))
    while np.max(np.abs(problem.within(x - gradient) - x)) > gtol and count < maxiter:
        newest = (kept - 1) % 10
        hessian = np.eye(len(x)) * (
            changes[newest] @ changes[newest] / (moves[newest] @ changes[newest]) if kept else 1.0
        )
        for age in range(max(kept - 10, 0), kept):
            hessian = _updated(hessian, moves[age % 10], changes[age % 10])
        direction = _bottom_of_model(problem, x, gradient, hessian) - x
        longest = 1.0 if count == 0 and np.any(has_bound) else min(np.min(_room(problem, x, direction)), 1e10)
        guess = min(1 / _length(direction) if count == 0 and not np.all(has_bound) else 1.0, longest)
        step, lower, following, _ = search(
            problem.probe, x, value, gradient, direction, guess, longest, Demands(1e-3, 0.1, 20)
        )
        has_failed = not lower <= value
        if has_failed:
            break
        move, count = step * direction, count + 1
        if move @ (following - gradient) > -EPSILON * (move @ gradient):
            moves[kept % 10], changes[kept % 10] = move, following - gradient
            kept += 1
        has_settled = value - lower <= ftol * max(abs(value), abs(lower), 1.0)
        x, value, gradient = problem.within(x + move), lower, following
        if has_settled:
            break
    return Descent(x, value, count < maxiter and not has_failed, count)


def _multipliers(matrix: Any, slack: Any, is_equality: Any) -> Any:
    """Of a quadratic programme, by Lawson and Hanson's active sets: they leave no `slack + matrix @ them` negative."""
    found, is_active, identity = np.zeros(len(slack)), is_equality.copy(), np.eye(len(slack))
    for _ in range(10 * len(slack) + 20):
        system = np.where(is_active & is_active[:, None], matrix * (1 + 4 * EPSILON * identity), identity)
        target = np.linalg.solve(system, np.where(is_active, -slack, 0.0))
        shares = np.where(is_active & ~is_equality & (target < 0), found / (found - target), np.inf)
        if np.min(shares) < np.inf:
            found = found + np.min(shares) * (target - found)
            is_active[np.argmin(shares)] = False
        else:
            found = target
            left = np.where(is_active, 0.0, slack + matrix @ found + 1e-13 * (np.abs(matrix) @ np.abs(found)))
            if not np.min(left) < 0:
                return found
            is_active[np.argmin(left)] = True
    raise RuntimeError("the constraints do not agree")


def _slsqp(problem: _Problem, constraints: Any, ftol: Any = 1e-6, maxiter: Any = 100) -> Descent:
    """Kraft's sequential quadratic programming. The bounds come after the constraints, as further inequalities."""
    x, size = problem.start, len(problem.start)

    def each(x: Any) -> list[Any]:
        return [np.ravel(given["fun"](x.copy(), *given.get("args", ()))) for given in constraints]

    def limits(x: Any) -> Any:
        return np.concatenate([*each(x), np.minimum(x - problem.lowest, 1e30), np.minimum(problem.highest - x, 1e30)])

    kinds = [np.full(len(part), given["type"] == "eq") for given, part in zip(constraints, each(x), strict=True)]
    is_equality = np.concatenate([*kinds, np.zeros(2 * size, bool)])
    is_constraint = np.arange(len(is_equality)) < len(is_equality) - 2 * size

    def breaches(slack: Any) -> Any:
        return np.where(is_equality, np.abs(slack), np.maximum(-slack, 0.0))

    value, slack, hessian = problem.value(x), limits(x), np.eye(size)
    penalties, prices = np.zeros(len(slack)), np.zeros(len(slack))
    move, pull, count, has_settled = np.zeros(size), np.zeros(size), 0, False
    while count < maxiter and not has_settled:
        gradient, normals = problem.gradient(x, value), problem.differences(limits, x, slack)
        if count:  # Powell's damping keeps the Hessian positive
            change, expected = gradient - normals @ prices - pull, hessian @ move
            bend, expected_bend = move @ change, move @ expected
            share = 0.8 * expected_bend / (expected_bend - bend) if bend < 0.2 * expected_bend else 1.0
            hessian = _updated(hessian, move, share * change + (1 - share) * expected)
        count, inverse = count + 1, np.linalg.inv(hessian)
        prices = _multipliers(normals.T @ inverse @ normals, slack - gradient @ inverse @ normals, is_equality)
        move, prices = inverse @ (normals @ prices - gradient), prices * is_constraint
        pull, penalties = gradient - normals @ prices, np.maximum(np.abs(prices), (penalties + np.abs(prices)) / 2)
        has_settled = abs(gradient @ move) + np.abs(prices) @ np.abs(slack) < ftol and np.sum(breaches(slack)) < ftol
        if has_settled:
            break
        start, before, penalty = x, value, penalties @ breaches(slack)
        promised, tries = gradient @ move - penalty, 0
        while True:
            x, tries = problem.within(start + move), tries + 1
            value, slack = problem.value(x), limits(x)
            rise = value + penalties @ breaches(slack) - (before + penalty)
            if rise <= promised / 10 or tries > 10:
                break
            share = np.fmax(promised / (2 * (promised - rise)), 0.1)
            move, promised = share * move, share * promised
        has_settled = (abs(value - before) < ftol or _length(move) < ftol) and np.sum(breaches(slack)) < ftol
    return Descent(x, value, has_settled, count)


def _nelder_mead(
    problem: _Problem, xatol: Any = 1e-4, fatol: Any = 1e-4, maxiter: Any = None, maxfev: Any = None
) -> tuple[Descent, Any]:
    """With the number of calls."""
    start, size = problem.start, len(problem.start)
    corners = np.where(np.eye(size + 1, size, -1) > 0, np.where(start == 0, 0.00025, 1.05 * start), start)
    corners = problem.within(np.where(corners > problem.highest, 2 * problem.highest - corners, corners))
    usual = 200 * size if maxiter is None and maxfev is None else np.inf
    most_turns, most_calls = usual if maxiter is None else maxiter, usual if maxfev is None else maxfev
    values, known, calls, count = np.zeros(size + 1), 0, 0, 1
    while True:
        while known <= size:
            values[known] = problem.value(corners[known])
            known, calls = known + 1, calls + 1
        order = np.argsort(values, kind="stable")
        corners[:], values[:] = corners[order], values[order]
        is_small = np.max(np.abs(corners - corners[0])) <= xatol and np.max(np.abs(values - values[0])) <= fatol
        has_time = calls < most_calls and count < most_turns
        if is_small or not has_time:
            break
        centre, worst = np.sum(corners[:-1], axis=0) / size, corners[-1].copy()
        corner = problem.within(2 * centre - worst)
        value, calls, count = problem.value(corner), calls + 1, count + 1
        if value < values[0] or not value < values[-2]:
            reach = 2.0 if value < values[0] else 0.5 if value < values[-1] else -0.5
            other = problem.within((1 + reach) * centre - reach * worst)
            at_other, calls = problem.value(other), calls + 1
            if at_other < value if reach == 2 else at_other <= value if reach > 0 else at_other < values[-1]:
                corner, value = other, at_other
            elif reach < 2:
                corners[:], known = corners[0] + 0.5 * (corners - corners[0]), 1
        if known > size:
            corners[-1], values[-1] = corner, value
    return Descent(corners[0].copy(), values[0], has_time, count), calls


# For each method, the options that `tol` sets, and then its others.
_OPTIONS = {
    "bfgs": (("gtol",), ("maxiter",)),
    "l-bfgs-b": (("ftol", "gtol"), ("maxiter",)),
    "slsqp": (("ftol",), ("maxiter",)),
    "nelder-mead": (("xatol", "fatol"), ("maxiter", "maxfev")),
}


def minimize(
    fun: Any,
    x0: Any,
    args: Any = (),
    method: Any = None,
    jac: Any = None,
    *,
    bounds: Any = None,
    constraints: Any = (),
    tol: Any = None,
    options: Any = None,
) -> Descent:
    constraints = [constraints] if isinstance(constraints, dict) else list(constraints)
    require(all(isinstance(given, dict) for given in constraints), "the page needs each constraint as a dictionary")
    require(method is None or isinstance(method, str), "the page needs the method's name")
    method = method.lower() if method else "slsqp" if constraints else "bfgs" if bounds is None else "l-bfgs-b"
    require(method in _OPTIONS, f"the page does not have the method {method}")
    given = {**({} if tol is None else dict.fromkeys(_OPTIONS[method][0], tol)), **(options or {})}
    require(not given.pop("disp", False), "the page does not print a minimiser's report")
    require(all(name in _OPTIONS[method][0] + _OPTIONS[method][1] for name in given), "the page lacks an option")
    problem = _Problem(
        fun, x0, args, jac, None if method == "bfgs" else bounds, 1e-8 if method == "l-bfgs-b" else EPSILON**0.5
    )
    if method == "slsqp":
        return _slsqp(problem, constraints, **given)
    if method == "nelder-mead":
        return _nelder_mead(problem, **given)[0]
    return _bfgs(problem, **given) if method == "bfgs" else _limited_bfgs(problem, **given)


def fmin(
    func: Any,
    x0: Any,
    args: Any = (),
    xtol: Any = 1e-4,
    ftol: Any = 1e-4,
    maxiter: Any = None,
    maxfun: Any = None,
    *,
    disp: int = True,
) -> Any:
    found, calls = _nelder_mead(_Problem(func, x0, args, None, None), xtol, ftol, maxiter, maxfun)
    if disp and found.success:
        print("Optimization terminated successfully.")
        print(f"         Current function value: {found.fun:f}")
        print(f"         Iterations: {found.nit:d}")
        print(f"         Function evaluations: {calls:d}")
    return found.x


@once_imported("scipy.optimize")
def _register(optimize: Any) -> None:
    routine(optimize.minimize, tolerance=1e-3, floor=1e-5)(minimize)
    routine(optimize.fmin, tolerance=1e-3, floor=1e-5)(fmin)
