"""Moré and Thuente's search along a line, for a step that meets Wolfe's conditions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Trial(NamedTuple):
    step: Any
    value: Any
    slope: Any

    def tilted(self, slope: Any) -> "Trial":
        return Trial(self.step, self.value - self.step * slope, self.slope - slope)


class Demands(NamedTuple):
    decrease: float  # as a share of what the first slope promises
    narrowest: float  # the interval's width, as a share of the step, at which the search ends anyway
    turns: int


def _cubic(start: Trial, end: Trial) -> tuple[Any, Any]:
    """How far from the start to the end the cubic through them has its minimum, and whether it has one."""
    theta = 3 * (start.value - end.value) / (end.step - start.step) + start.slope + end.slope
    gamma = np.sqrt(max(theta * theta - start.slope * end.slope, 0.0)) * np.sign(end.step - start.step)
    return (gamma - start.slope + theta) / (2 * gamma - start.slope + end.slope), gamma != 0


def _next_step(best: Trial, other: Trial, last: Trial, is_bracketed: Any, least: Any, most: Any) -> Any:
    back = best.step - last.step
    if last.value > best.value:
        cubic = best.step - _cubic(best, last)[0] * back
        quadratic = best.step - best.slope / (best.slope - (best.value - last.value) / back) / 2 * back
        return cubic if abs(cubic - best.step) <= abs(quadratic - best.step) else (cubic + quadratic) / 2
    share, has_minimum = _cubic(last, best)
    cubic, secant = last.step + share * back, last.step + last.slope / (last.slope - best.slope) * back
    if last.slope * best.slope < 0:
        return cubic if abs(cubic - last.step) > abs(secant - last.step) else secant
    furthest, span = most if back < 0 else least, other.step - last.step
    if abs(last.slope) >= abs(best.slope):
        return last.step + _cubic(last, other)[0] * span if is_bracketed else furthest
    cubic = cubic if share < 0 and has_minimum else furthest
    if not is_bracketed:
        return min(max(cubic if abs(cubic - last.step) > abs(secant - last.step) else secant, least), most)
    nearer = cubic if abs(cubic - last.step) < abs(secant - last.step) else secant
    return min(last.step + 0.66 * span, nearer) if back < 0 else max(last.step + 0.66 * span, nearer)


def search(
    probe: Callable[[Any], Any],
    x: Any,
    value: Any,
    gradient: Any,
    direction: Any,
    step: Any,
    longest: Any,
    demands: Demands,
) -> tuple[Any, Any, Any, Any]:
    """The last step tried, the value and the gradient that `probe` gave there, and whether it met the conditions."""
    first = Trial(np.float64(0), np.float64(value), gradient @ direction)
    best, other, wanted = first, first, demands.decrease * first.slope
    least, most, width, earlier_width = 0.0, 5.0 * step, longest, 2.0 * longest
    is_bracketed, has_turned, count = False, False, 0
    while True:
        value, gradient = probe(x + step * direction)
        last, count = Trial(np.float64(step), value, gradient @ direction), count + 1
        is_lower = value <= first.value + step * wanted
        is_met = is_lower and abs(last.slope) <= -0.9 * first.slope
        is_stuck = is_bracketed and (step <= least or step >= most or most - least <= demands.narrowest * most)
        if is_met or is_stuck or count == demands.turns or (step == longest and is_lower and last.slope <= wanted):
            return step, value, gradient, is_met
        has_turned = has_turned or (is_lower and last.slope >= 0)
        tilt = wanted if not has_turned and value <= best.value and not is_lower else 0.0
        low, high = best.tilted(tilt), last.tilted(tilt)
        step = _next_step(low, other.tilted(tilt), high, is_bracketed, least, most)
        if high.value > low.value:
            other, is_bracketed = last, True
        elif high.slope * low.slope < 0:
            best, other, is_bracketed = last, best, True
        else:
            best = last
        if is_bracketed:
            least, most = min(best.step, other.step), max(best.step, other.step)
            step = (least + most) / 2 if most - least >= 0.66 * earlier_width else step
            earlier_width, width = width, most - least
        else:
            least, most = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
        step = min(max(step, 0.0), longest)
        if is_bracketed and (step <= least or step >= most or most - least <= demands.narrowest * most):
            step = best.step
