"""`odeint` by Petzold and Hindmarsh's LSODA: Adams's formulas, and backward differences while the equations are stiff.

A merely accurate solver would not do. Where LSODA strides over a short pulse, or follows a chaotic orbit, the answer
depends on its very steps; so the rules and constants for the step, the order and the family are the same here.
"""

from collections.abc import Callable
from math import factorial
from typing import Any

import numpy as np

from ..ops.registry import once_imported, routine
from .roots import EPSILON

_ADAMS, _BACKWARD = 0, 1
_HIGHEST_ORDER = np.array([12, 5])
# By order, the largest step times Lipschitz constant at which Adams's formulas are stable.
_STABLE = np.array([0, 0.5, 0.575, 0.55, 0.45, 0.35, 0.25, 0.2, 0.15, 0.1, 0.075, 0.05, 0.025, 0])


def _formulas() -> tuple[Any, Any]:
    """By family and order: how much of a correction goes to each row of the history, and the divisors that turn
    differences into errors at the order below, this order and the one above."""
    shares, divisors = np.zeros((2, 13, 13)), np.zeros((2, 14, 3))
    product = np.ones(1)  # (x + 1)(x + 2) ... (x + order - 1), lowest power first
    for order in range(1, 13):
        powers, signed = np.arange(1, order + 1), product * (-1) ** np.arange(order)
        shares[_ADAMS, order, : order + 1] = np.append(sum(signed / powers), product / powers) / factorial(order - 1)
        divisor = factorial(order) / sum(signed / (powers + 1))
        divisors[_ADAMS, order - 1, 2] = divisors[_ADAMS, order, 1] = divisor
        divisors[_ADAMS, order + 1, 0] = divisor / factorial(order + 1)
        product = np.convolve(product, [order, 1])
        if order <= _HIGHEST_ORDER[_BACKWARD]:
            shares[_BACKWARD, order, : order + 1] = product / product[1]
            first = shares[_BACKWARD, order, 0]
            divisors[_BACKWARD, order] = 1 / factorial(order - 1), (order + 1) / first, (order + 2) / first
    return shares, divisors


_SHARES, _DIVISORS = _formulas()


def _growth(error: Any, power: Any, caution: float) -> Any:
    """By how much a step may grow, if its error goes as this power of it."""
    return 1 / (caution * error ** (1 / power) + caution * 1e-6)


class _Stepper:
    """Row j of `history` is the solution's j-th derivative at `t`, times h**j / j!: Nordsieck's form."""

    def __init__(self, rate: Any, jacobian: Any, t: Any, y: Any, rtol: Any, atol: Any, longest: Any) -> None:
        self.rate, self.jacobian, self.rtol, self.atol, self.longest = rate, jacobian, rtol, atol, longest
        self.t, self.h, self.family, self.order = t, np.float64(0), _ADAMS, 1
        self.history = np.zeros((13, len(y)))
        self.history[0] = y
        self.weights = 1 / (rtol * np.abs(y) + atol)
        self.correction, self.earlier_correction = np.zeros(len(y)), np.zeros(len(y))
        self.most_growth, self.contraction = 1e4, 0.7
        self.steps, self.rejections, self.divergences = 0, 0, 0  # the last two since the last good step
        self.order_wait, self.family_wait = 2, 20  # steps until a change is considered
        # Estimates of the Lipschitz constant: since the order was last considered, and the latest that there is.
        self.fresh_stiffness, self.stiffness, self.is_held_by_stability = 0.0, 0.0, False
        # For Newton's iteration: the inverse of I - gain * Jacobian, that gain, and the step at which it is too old.
        self.inverse, self.gain, self.expiry, self.jacobian_norm = np.zeros((len(y), len(y))), 1.0, 0, 0.0

    def norm(self, vector: Any) -> Any:
        return np.max(np.abs(vector) * self.weights)

    def begin(self, first_output: Any, h: Any) -> None:
        slope = self.rate(self.t, self.history[0].copy())
        if h == 0:
            tolerance = np.max(self.rtol)
            if tolerance <= 0:
                tolerance = np.max(np.where(self.history[0] == 0, 0.0, self.atol / np.abs(self.history[0])))
            tolerance, extent = min(max(tolerance, 100 * EPSILON), 1e-3), max(abs(self.t), abs(first_output))
            h = 1 / np.sqrt(1 / (tolerance * extent * extent) + tolerance * self.norm(slope) ** 2)
            h = min(h, abs(first_output - self.t)) * np.sign(first_output - self.t)
        self.h = h / max(1.0, abs(h) / self.longest)
        self.history[1] = self.h * slope
        # The tracer follows only the arms that it cannot rule out. With these counters plain numbers, it would find
        # the loop's variables a few at a time, and go over the whole of it twice as often.
        zero = 0 * int(self.h > 0)
        self.t, self.steps = self.t + zero, self.steps + zero
        self.family, self.order, self.rejections = self.family + zero, self.order + zero, self.rejections + zero
        self.order_wait, self.family_wait = self.order_wait + zero, self.family_wait + zero

    def at(self, t: Any) -> Any:
        state, fraction = np.zeros(len(self.weights)), (t - self.t) / self.h
        for row in range(self.order, -1, -1):
            state[:] = self.history[row] + fraction * state
        return state

    def attempt(self) -> None:
        """Take one step, or else prepare for a better try."""
        self._shift(1.0)
        size = self.norm(self.history[0])
        gain = self.h * _SHARES[self.family, self.order, 0]
        is_renewed = self.family == _BACKWARD and (abs(gain / self.gain - 1) > 0.3 or self.steps >= self.expiry)
        has_converged = self._correct(gain, 100 * EPSILON * size, is_renewed)
        error = self.norm(self.correction) / _DIVISORS[self.family, self.order, 1]
        growth, is_accepted = 0.0, has_converged and error <= 1  # a growth of 0 leaves the step as it is
        if is_accepted:
            self.t, self.steps, self.rejections, self.divergences = self.t + self.h, self.steps + 1, 0, 0
            for row in range(self.order + 1):
                self.history[row] = self.history[row] + _SHARES[self.family, self.order, row] * self.correction
            self.family_wait, self.order_wait = self.family_wait - 1, self.order_wait - 1
            if self.family_wait < 0:
                growth = self._change_family(error, EPSILON * size)
            if self.order_wait == 1:
                self.earlier_correction[:] = self.correction
        else:
            self._shift(-1.0)
            growth = self._after_failure(has_converged, is_renewed)
        if (self.order_wait == 0 and growth == 0) if is_accepted else (has_converged and self.rejections < 3):
            growth = self._change_order(error)
        if growth != 0:
            self._rescale(growth)
            self.most_growth = 10.0 if is_accepted else self.most_growth
        if is_accepted:
            self.weights[:] = 1 / (self.rtol * np.abs(self.history[0]) + self.atol)

    def _shift(self, sign: float) -> None:
        """Move the history's polynomial one step on, or back, by Pascal's triangle."""
        history, order = self.history, self.order
        first = row = order - 1
        while first >= 0:
            history[row] = history[row] + sign * history[row + 1]
            first, row = (first, row + 1) if row + 1 < order else (first - 1, first - 1)

    def _correct(self, gain: Any, noise: Any, is_renewed: Any) -> Any:
        """Solve the implicit formula, by substitution or by Newton's method. Gives whether that converged."""
        t, share, allowed = self.t + self.h, _SHARES[self.family, self.order, 0], _DIVISORS[self.family, self.order, 1]
        y = self.history[0].copy()
        slope = self.rate(t, y)
        if is_renewed:
            self._renew_inverse(t, y, slope, gain)
        self.correction[:] = 0.0
        count, before, worst_ratio = 0, 0.0, 0.0
        while True:
            target = self.h * slope - self.history[1]
            if self.family == _ADAMS:
                change = self.norm(target - self.correction)
                self.correction[:] = target
            else:
                update = self.inverse @ (target - self.correction)
                change = self.norm(update)
                self.correction[:] = self.correction + update
            if change <= noise:
                return True
            if count > 0:
                ratio = min(change / before, 1024.0)
                worst_ratio, self.contraction = max(worst_ratio, ratio), max(0.2 * self.contraction, ratio)
            is_close = change * min(1.0, 1.5 * self.contraction) <= allowed * 0.5 / (self.order + 2)
            if is_close and (count > 0 or self.family == _BACKWARD):
                self.fresh_stiffness = max(self.fresh_stiffness, worst_ratio / abs(gain))
                self.stiffness = self.fresh_stiffness or self.stiffness
                return True
            if count == 2 or (count == 1 and change > 2 * before):
                return False
            count, before = count + 1, change
            slope = self.rate(t, self.history[0] + share * self.correction)

    def _renew_inverse(self, t: Any, y: Any, slope: Any, gain: Any) -> None:
        n = len(y)
        if self.jacobian is None:
            least = 1000 * abs(self.h) * EPSILON * n * self.norm(slope) or 1.0
            columns, index = np.zeros((n, n)), 0
            while index < n:  # unlike a short `for`, this puts one copy of the function in the page
                moved, nudge = y.copy(), max(EPSILON**0.5 * abs(y[index]), least / self.weights[index])
                moved[index] += nudge
                columns[index] = (self.rate(t, moved) - slope) * (gain / nudge)
                index += 1
            scaled = columns.T
        else:
            scaled = gain * self.jacobian(t, y)
        self.jacobian_norm = self.norm(np.sum(np.abs(scaled) / self.weights, axis=1)) / abs(gain)
        self.inverse[:] = np.linalg.inv(np.eye(n) - scaled)
        self.gain, self.expiry, self.contraction = gain, self.steps + 20, 0.7

    def _after_failure(self, has_converged: Any, was_renewed: Any) -> Any:
        """Gives the step's growth, unless the error is to decide that."""
        growth = 0.0
        if has_converged:
            self.rejections, self.most_growth = self.rejections + 1, 2.0
            if self.rejections >= 3:  # the history is not to be trusted
                self.h, self.order, self.order_wait, self.expiry = self.h * 0.1, 1, 5, 0
                self.history[1] = self.h * self.rate(self.t, self.history[0].copy())
        else:
            self.expiry = 0
            if self.family == _ADAMS or was_renewed:
                self.divergences, self.most_growth, growth = self.divergences + 1, 2.0, 0.25
        if self.rejections == 10 or self.divergences == 10:
            raise RuntimeError("no step is short enough")
        return growth

    def _change_family(self, error: Any, noise: Any) -> Any:
        """Go over to backward differences for a step five times as long, and back for one as long."""
        order, is_adams, growth = self.order, self.family == _ADAMS, 0.0
        if order <= _HIGHEST_ORDER[_BACKWARD]:
            own, other = (_DIVISORS[f, order, 1] * _SHARES[f, order, order] for f in (self.family, 1 - self.family))
            other_error = error * (own / other)
            adams = _growth(error if is_adams else other_error, order + 1, 1.2)
            backward = _growth(other_error if is_adams else error, order + 1, 1.2)
            strain = (self.stiffness if is_adams else self.jacobian_norm) * abs(self.h)
            if strain * adams > 1e-5:
                adams = min(adams, _STABLE[order] / strain)
            if not is_adams:
                is_clear = max(0.001, adams) ** (1 / (order + 1)) * other_error > 1000 * noise
                growth = adams if adams >= backward and is_clear else 0.0
            elif error > 100 * noise and self.fresh_stiffness != 0:
                growth = backward if backward >= 5 * adams else 0.0
            elif self.is_held_by_stability:
                growth = 2.0
        if growth != 0:
            self.family, self.family_wait, self.stiffness, self.expiry = 1 - self.family, 20, 0.0, 0
        return growth

    def _change_order(self, error: Any) -> Any:
        """Take the neighbouring order that allows the longest step. Gives the step's growth, if it is worth having."""
        family, order, is_accepted = self.family, self.order, self.rejections == 0
        lower, same, higher = 0.0, _growth(error, order + 1, 1.2), 0.0
        if order > 1:
            lower = _growth(self.norm(self.history[order]) / _DIVISORS[family, order, 0], order, 1.3)
        if is_accepted and order < _HIGHEST_ORDER[family]:
            difference = self.norm(self.correction - self.earlier_correction)
            higher = _growth(difference / _DIVISORS[family, order, 2], order + 2, 1.4)
        strain = self._strain()
        if family == _ADAMS:
            lower, same = min(lower, _STABLE[order - 1] / strain), min(same, _STABLE[order] / strain)
            higher, self.fresh_stiffness = min(higher, _STABLE[order + 1] / strain), 0.0
        if higher > same and higher > lower:
            chosen, growth = order + 1, higher
        elif same >= lower and same >= higher:
            chosen, growth = order, same
        else:
            chosen, growth = order - 1, lower if is_accepted else min(lower, 1.0)
        is_forced = family == _ADAMS and chosen <= order and growth * strain * 1.00001 >= _STABLE[chosen]
        if is_accepted and growth < 1.1 and not is_forced:
            self.order_wait, growth = 3, 0.0
        else:
            if chosen > order:
                self.history[chosen] = self.correction * (_SHARES[family, order, order] / chosen)
            self.order = chosen
        return min(growth, 0.2) if self.rejections >= 2 else growth

    def _strain(self) -> Any:
        return max(abs(self.h) * self.stiffness, 1e-6)

    def _rescale(self, growth: Any) -> None:
        growth = min(growth, self.most_growth)
        growth = growth / max(1.0, abs(self.h) / self.longest * growth)
        if self.family == _ADAMS:
            self.is_held_by_stability = growth * self._strain() * 1.00001 >= _STABLE[self.order]
            growth = _STABLE[self.order] / self._strain() if self.is_held_by_stability else growth
        factor = 1.0
        for row in range(1, self.order + 1):
            factor = factor * growth
            self.history[row] = self.history[row] * factor
        self.h, self.order_wait = self.h * growth, self.order + 1


def odeint(
    func: Any,
    y0: Any,
    t: Any,
    args: Any = (),
    Dfun: Any = None,
    *,
    rtol: Any = None,
    atol: Any = None,
    h0: Any = 0.0,
    hmax: Any = 0.0,
    mxstep: Any = 0,
    tfirst: bool = False,
) -> Any:
    start, times = np.ravel(np.array(y0, float)), np.asarray(t, float)
    if not (np.all(times[1:] >= times[:-1]) or np.all(times[1:] <= times[:-1])):
        raise ValueError("the times must be in order")

    def of_time_and_state(function: Any, *shape: Any) -> Callable[[Any, Any], Any]:
        return lambda t, y: np.array(np.ravel(function(*((t, y) if tfirst else (y, t)), *args)), float).reshape(shape)

    n, direction = len(start), np.sign(times[-1] - times[0])
    stepper = _Stepper(
        of_time_and_state(func, n),
        None if Dfun is None else of_time_and_state(Dfun, n, n),
        times[0],
        start,
        1.49012e-8 if rtol is None else np.asarray(rtol, float),
        1.49012e-8 if atol is None else np.asarray(atol, float),
        hmax or np.inf,
    )
    states = np.zeros((len(times), n)) + start
    index = int(np.sum(times == times[0]))
    stepper.begin(times[min(index, len(times) - 1)], h0)
    last_step = mxstep or 500
    while index < len(times):
        if (times[index] - stepper.t) * direction <= 0:
            states[index] = stepper.at(times[index])
            index, last_step = index + 1, stepper.steps + (mxstep or 500)
        elif stepper.steps < last_step:
            stepper.attempt()
        else:
            raise RuntimeError("too many steps between two times")  # scipy warns, and leaves the later rows unset
    return states


@once_imported("scipy.integrate")
def _register(integrate: Any) -> None:
    routine(integrate.odeint, tolerance=1e-3)(odeint)
