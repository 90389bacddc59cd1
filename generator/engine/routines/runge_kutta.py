"""`solve_ivp` by its explicit methods, with scipy's own tableaux and its choice of steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine
from .roots import EPSILON, Record, brent

Weights = tuple[tuple[int, float], ...]  # a stage's number and its weight, where that is not zero
Rate = Callable[[Any, Any], Any]

_FAILED, _FINISHED, _STOPPED, _RUNNING = -1, 0, 1, 2  # all but the last are scipy's values of `status`


class Tableau(NamedTuple):
    stages: tuple[tuple[float, Weights], ...]  # after the first: how far into the step, and from which earlier ones
    solution: Weights
    errors: tuple[Weights, ...]  # one estimate, or two of different orders
    extra_stages: tuple[tuple[float, Weights], ...]  # that only interpolation needs
    powers: tuple[Weights, ...]  # the interpolating polynomial's coefficients, from the highest power to the first
    exponent: float  # the step's size goes as the error to this power


@cache
def _tableau(method: str) -> Tableau:
    solver = getattr(import_module("scipy.integrate"), method)

    def weights(row: Any) -> Weights:
        return tuple((stage, float(weight)) for stage, weight in enumerate(row) if weight)

    def stages(times: Any, rows: Any) -> tuple[tuple[float, Weights], ...]:
        return tuple(zip(times.tolist(), map(weights, rows), strict=True))

    if method == "DOP853":
        errors, extra, powers = (solver.E5, solver.E3), stages(solver.C_EXTRA, solver.A_EXTRA), _dop853_powers(solver)
    else:
        errors, extra, powers = (solver.E,), (), solver.P.T  # type: ignore[assignment]
    return Tableau(
        stages(solver.C[1:], solver.A[1:]),
        weights(solver.B),
        tuple(map(weights, errors)),
        extra,
        tuple(map(weights, powers[::-1])),
        1 / (solver.error_estimator_order + 1),
    )


def _dop853_powers(solver: Any) -> Any:
    """Its interpolant is given in the basis x, x(1 - x), x²(1 - x), x²(1 - x)² and so on. Expand that in powers."""
    first, last = np.eye(solver.D.shape[1])[[0, solver.n_stages]]
    change = np.pad(solver.B, (0, len(first) - len(solver.B)))
    terms = np.vstack([change, first - change, 2 * change - first - last, solver.D])
    basis, product = np.zeros((len(terms) + 1, len(terms))), np.ones(1)
    for index in range(len(terms)):
        product = np.convolve(product, [1, -1] if index % 2 else [0, 1])
        basis[: len(product), index] = product
    return basis[1:] @ terms


def _combined(weights: Weights, slopes: Sequence[Any]) -> Any:
    """`reduce`, here and below, is written out term by term, where a `for` might become a loop in the page."""
    stage, weight = weights[0]
    return reduce(lambda total, term: total + term[1] * slopes[term[0]], weights[1:], weight * slopes[stage])


def _with_stages(rate: Rate, stages: Any, slopes: tuple[Any, ...], t: Any, y: Any, h: Any) -> tuple[Any, ...]:
    def with_stage(known: tuple[Any, ...], stage: tuple[float, Weights]) -> tuple[Any, ...]:
        return (*known, rate(t + stage[0] * h, y + _combined(stage[1], known) * h))

    return reduce(with_stage, stages, slopes)


def _rms(values: Any) -> Any:
    return np.sqrt(np.sum(np.abs(values) ** 2) / len(values))


def _error(tableau: Tableau, slopes: Sequence[Any], h: Any, scale: Any) -> Any:
    """The step's error, as a share of what is allowed."""
    error = abs(h) * _rms(_combined(tableau.errors[0], slopes) / scale)
    if len(tableau.errors) == 1:
        return error
    rough = abs(h) * _rms(_combined(tableau.errors[1], slopes) / scale)
    return error if error == 0 else error * error / np.sqrt(error * error + 0.01 * rough * rough)


def _first_step(rate: Rate, t: Any, y: Any, slope: Any, span: Any, scale: Any, exponent: float) -> Any:
    """Hairer, Nørsett and Wanner's guess, from the sizes of the state and of its first two derivatives."""
    size, speed = _rms(y / scale), _rms(slope / scale)
    trial = min(1e-6 if size < 1e-5 or speed < 1e-5 else 0.01 * size / speed, abs(span))
    h = trial * np.sign(span)
    fastest = max(speed, _rms((rate(t + h, y + h * slope) - slope) / scale) / trial)
    guess = max(1e-6, trial * 1e-3) if fastest <= 1e-15 else (0.01 / fastest) ** exponent
    return min(100 * trial, guess, abs(span))


def _along(y: Any, h: Any, powers: Sequence[Any], fraction: Any) -> Any:
    """The state part of the way through a step."""
    return y + h * fraction * reduce(lambda total, coefficient: total * fraction + coefficient, powers)


class DenseOutput:
    """The state at any time, from the polynomial of the step that holds it."""

    def __init__(self, times: Any, sizes: Any, states: Any, powers: Any, direction: Any) -> None:
        self._times, self._sizes, self._states, self._powers, self._direction = times, sizes, states, powers, direction

    def __call__(self, t: Any) -> Any:
        t = np.asarray(t)
        step = np.maximum(np.searchsorted(self._direction * self._times, self._direction * t) - 1, 0)
        h, powers = self._sizes[step], tuple(power[step].T for power in self._powers)
        return _along(self._states[step].T, h, powers, (t - self._times[step]) / h)


class _Event:
    """Watches one of the author's functions for changes of sign."""

    def __init__(self, function: Any, args: Any, t: Any, y: Any) -> None:
        self.function, self.args = function, args
        self.direction = function.direction if hasattr(function, "direction") else 0
        self.most = function.terminal if hasattr(function, "terminal") else None
        self.value = self.at(t, y)
        self.times: list[Any] = []
        self.states: list[Any] = []

    def at(self, t: Any, y: Any) -> Any:
        return float(np.ravel(self.function(t, y, *self.args))[0])

    def crossing(self, start: Any, end: Any, y: Any, state_at: Callable[[Any], Any]) -> Any:
        """When it happens in this step, or NaN."""
        before, self.value = self.value, self.at(end, y)
        if (self.direction >= 0 and before <= 0 <= self.value) or (self.direction <= 0 and before >= 0 >= self.value):
            return brent(lambda t: self.at(t, state_at(t)), start, end, 4 * EPSILON, 4 * EPSILON).root
        return np.nan

    def is_last_time(self) -> Any:
        return self.most is not None and len(self.times) + 1 == self.most


@dataclass
class Solution(Record):
    t: Any
    y: Any
    sol: Any
    t_events: Any
    y_events: Any
    status: Any
    success: Any
    nfev: Any


def solve_ivp(fun: Any, t_span: Any, y0: Any, method: Any = "RK45", *more: Any, **options: Any) -> Solution:
    """Where a control chooses the method, the page has all three."""
    require(isinstance(method, str), "the page needs the name of a method")
    if method not in ("RK45", "RK23", "DOP853"):
        require(False, "the page has no method for stiff equations")
    given = fun, t_span, y0, *more
    if method == "RK45":
        solution = _solve("RK45", *given, **options)
    else:
        solution = _solve("RK23", *given, **options) if method == "RK23" else _solve("DOP853", *given, **options)
    return solution


def _solve(
    method: str,
    fun: Any,
    t_span: Any,
    y0: Any,
    t_eval: Any = None,
    dense_output: bool = False,
    events: Any = None,
    vectorized: bool = False,
    args: Any = None,
    *,
    rtol: Any = 1e-3,
    atol: Any = 1e-6,
    max_step: Any = np.inf,
    first_step: Any = None,
    **others: Any,
) -> Solution:
    require(not others)
    tableau, extra = _tableau(method), () if args is None else tuple(args)
    start, end = t_span
    t, end, y = np.float64(start), np.float64(end), np.asarray(y0) * 1.0
    kind = y.dtype
    direction = 1.0 if end >= t else -1.0
    rtol, atol = np.maximum(rtol, 100 * EPSILON), np.asarray(atol)
    wanted = None if t_eval is None else np.asarray(t_eval)
    if max_step <= 0 or (wanted is not None and not _are_in_order(direction * wanted, direction * t, direction * end)):
        raise ValueError("`max_step` must be positive, and `t_eval` in order and within `t_span`")

    def rate(t: Any, y: Any) -> Any:
        return np.array(np.ravel(fun(t, y[:, None] if vectorized else y, *extra)), kind)

    watched = () if events is None else (events,) if callable(events) else tuple(events)
    watchers = tuple(_Event(function, extra, t, y) for function in watched)
    slope, size, calls = rate(t, y), first_step, 1
    if first_step is None:
        size, calls = _first_step(rate, t, y, slope, end - t, atol + np.abs(y) * rtol, tableau.exponent), 2
    times, states = ([t], [y]) if wanted is None else ([], [])
    starts, sizes, origins = [], [], []
    polynomials: tuple[list[Any], ...] = tuple([] for _ in tableau.powers)
    size, status, was_rejected = np.float64(size), _RUNNING, False
    while status == _RUNNING:
        least = max(10 * EPSILON * 2 ** np.floor(np.log2(abs(t))), 5e-323)  # ten floats on from t
        if not was_rejected:
            size = np.float64(max_step) if size > max_step else max(size, least)
        reached = t + size * direction
        reached = end if direction * (reached - end) > 0 else reached
        h = reached - t
        slopes = _with_stages(rate, tableau.stages, (slope,), t, y, h)
        ahead = y + h * _combined(tableau.solution, slopes)
        slopes = (*slopes, rate(t + h, ahead))
        calls += len(slopes) - 1
        error = _error(tableau, slopes, h, atol + np.maximum(np.abs(y), np.abs(ahead)) * rtol)
        size = abs(h) * min(1.0 if was_rejected else 10.0, max(0.2, 0.9 * error**-tableau.exponent))
        was_rejected = not error < 1
        if was_rejected:
            status = _RUNNING if size >= least else _FAILED
            continue
        status = _FINISHED if reached == end else _RUNNING
        powers: tuple[Any, ...] = ()
        if wanted is not None or watchers or dense_output:
            every = _with_stages(rate, tableau.extra_stages, slopes, t, y, h)
            powers = tuple(map(partial(_combined, slopes=every), tableau.powers))
        state_at = _interpolant(t, y, h, powers)
        if watchers:
            reached, is_stopped = _note_events(watchers, t, reached, ahead, state_at, direction)
            if is_stopped:
                status, ahead = _STOPPED, state_at(reached)
        if dense_output:
            starts.append(t)
            sizes.append(h)
            origins.append(y)
            for polynomial, power in zip(polynomials, powers, strict=True):
                polynomial.append(power)
        if wanted is None:
            times.append(reached)
            states.append(ahead)
        else:
            while len(states) < len(wanted) and direction * (wanted[len(states)] - reached) <= 0:
                states.append(state_at(wanted[len(states)]))
        t, y, slope = reached, ahead, slopes[-1]
    dense = None
    if dense_output:
        powers = tuple(np.array(polynomial) for polynomial in polynomials)
        dense = DenseOutput(np.array(starts), np.array(sizes), np.array(origins), powers, direction)
    return Solution(
        t=np.array(times) if wanted is None else wanted[: len(states)].copy(),
        y=np.array(states).T,
        sol=dense,
        t_events=None if events is None else [np.array(watcher.times) for watcher in watchers],
        y_events=None if events is None else [np.array(watcher.states) for watcher in watchers],
        status=status,
        success=status != _FAILED,
        nfev=calls,
    )


def _are_in_order(times: Any, first: Any, last: Any) -> Any:
    return np.all(times[1:] > times[:-1]) and np.all((first <= times) & (times <= last))


def _interpolant(t: Any, y: Any, h: Any, powers: Sequence[Any]) -> Callable[[Any], Any]:
    return lambda time: _along(y, h, powers, (time - t) / h if h != 0 else 0.0)


def _note_events(events: Any, start: Any, end: Any, y: Any, state_at: Any, direction: Any) -> tuple[Any, Any]:
    """Record what happens in a step. Gives the time that it gets to, and whether an event stops it there."""
    crossings, is_stopped = tuple(event.crossing(start, end, y, state_at) for event in events), False
    for event, time in zip(events, crossings, strict=True):
        if event.is_last_time() and direction * (time - end) <= 0:
            end, is_stopped = time, True
    for event, time in zip(events, crossings, strict=True):
        if direction * (time - end) <= 0:
            event.times.append(time)
            event.states.append(state_at(time))
    return end, is_stopped


@once_imported("scipy.integrate")
def _register(integrate: Any) -> None:
    routine(integrate.solve_ivp, tolerance=1e-6)(solve_ivp)
