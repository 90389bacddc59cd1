"""One draw from each distribution. The methods and their order of draws are numpy's, so the numbers are too.

A RandomState keeps the methods of numpy 1.16, where a Generator has quicker ones.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..ops.streams import DOUBLE, HAS_SPARE, LOW, SPARE, advance, bits, set_slot, slot
from .ziggurat import BASE, EXPONENTIAL_EDGES, NORMAL_EDGES

# For the tracer. Most proposals are accepted, and every loop here ends even if its parameters fail their check.
__usual_turns__ = 2

Proposal = tuple[Any, Any]  # a value, and whether it is accepted

_NORMAL_TAIL, _EXPONENTIAL_TAIL = float(NORMAL_EDGES[BASE]), float(EXPONENTIAL_EDGES[BASE])


def is_legacy(generator: Any) -> bool:
    return isinstance(generator, np.random.RandomState)


def check(holds: Any) -> None:
    """Fail where the real function does, or where the page cannot follow it."""
    if not (np.all(holds) if np.ndim(holds) else holds):
        raise ValueError("a parameter is out of range")


def first_accepted(propose: Callable[..., Proposal], *args: Any) -> Any:
    accepted = False
    while not accepted:
        value, accepted = propose(*args)
    return value


def uniform(generator: Any) -> Any:
    advance(generator, 64)
    return slot(generator, DOUBLE)


def word(generator: Any) -> Any:
    advance(generator, 32)
    return slot(generator, LOW)


# Whole numbers


def bit_length(number: Any) -> Any:
    """The half keeps the logarithm away from whole numbers, so that its last bit decides nothing."""
    return math.ceil(math.log2(number + 0.5))


def masked_below(generator: Any, count: Any) -> Any:
    """A number under `count`: the low bits of a word, drawn again while they are too large."""
    return first_accepted(_low_bits, generator, count, 2 ** bit_length(count - 1)) if count > 1 else 0


def _low_bits(generator: Any, count: Any, power_of_two: Any) -> Proposal:
    value = word(generator) % power_of_two
    return value, value < count


def scaled_below(generator: Any, count: Any) -> Any:
    """A number under `count`, by Lemire's method: the high half of a word times `count`."""
    return first_accepted(_high_half, generator, count) if 1 < count <= 2**32 else 0


def _high_half(generator: Any, count: Any) -> Proposal:
    advance(generator, 32)
    lower = bits(generator, 0, 16) * count  # in two parts, since the page has only 53 bits
    upper = bits(generator, 16, 16) * count + lower // 2**16
    return upper // 2**16, upper % 2**16 * 2**16 + lower % 2**16 >= 2**32 % count


def below(generator: Any, count: Any) -> Any:
    return masked_below(generator, count) if is_legacy(generator) else scaled_below(generator, count)


def place_in(table: Any, number: Any) -> Any:
    """Where a number is or belongs in a hash table of those already drawn, whose free places hold -1."""
    place = number % len(table)
    while table[place] != number and table[place] >= 0:
        place = (place + 1) % len(table)
    return place


# Normal and exponential


def normal(generator: Any) -> Any:
    return in_pairs(_polar_pair, generator) if is_legacy(generator) else _ziggurat(_normal_layer, generator)


def in_pairs(draw_pair: Callable[[Any], Any], generator: Any) -> Any:
    """A method that makes two draws at once gives one, and leaves the other in the generator for the next call."""
    has_spare = slot(generator, HAS_SPARE)
    value = slot(generator, SPARE) if has_spare else draw_pair(generator)
    set_slot(generator, HAS_SPARE, 1 - has_spare)
    return value


def _polar_pair(generator: Any) -> Any:
    """Marsaglia's polar method."""
    square = 1.0
    while square >= 1 or square == 0:
        x = 2 * uniform(generator) - 1
        y = 2 * uniform(generator) - 1
        square = x * x + y * y
    stretch = np.sqrt(-2 * np.log(square) / square)
    set_slot(generator, SPARE, stretch * x)
    return float(stretch * y)


def _ziggurat(try_a_layer: Callable[[Any], Proposal], generator: Any) -> Any:
    """Not `first_accepted`, whose proposals draw from these: the tracer would take that for recursion."""
    accepted = False
    while not accepted:
        value, accepted = try_a_layer(generator)
    return value


def _normal_layer(generator: Any) -> Proposal:
    advance(generator, 64)
    layer, is_negative = (bits(generator, 0, 8) + BASE) % 256, bits(generator, 8, 1)
    inner, outer = NORMAL_EDGES[layer], NORMAL_EDGES[layer + 1]
    x = bits(generator, 9, 52) * 2.0**-52 * outer
    accepted = x < inner
    if not accepted:
        if layer == BASE:
            is_negative = bits(generator, 17, 1)
            x, accepted = _normal_tail(generator), True
        else:
            accepted = _is_under(generator, 0.5 * inner * inner, 0.5 * x * x, 0.5 * outer * outer)
    return float(-x if is_negative else x), accepted


def _normal_tail(generator: Any) -> Any:
    accepted = False
    while not accepted:
        excess = -1 / _NORMAL_TAIL * np.log1p(-uniform(generator))
        accepted = -2 * np.log1p(-uniform(generator)) > excess * excess
    return _NORMAL_TAIL + excess


def _is_under(generator: Any, inner: Any, point: Any, outer: Any) -> Any:
    """Whether a random height in a layer is under the density at a point. Each density is given as minus its log."""
    floor = np.exp(-outer)
    return floor + (np.exp(-inner) - floor) * uniform(generator) < np.exp(-point)


def exponential(generator: Any) -> Any:
    if is_legacy(generator):
        return float(-np.log(1 - uniform(generator)))
    return _ziggurat(_exponential_layer, generator)


def _exponential_layer(generator: Any) -> Proposal:
    advance(generator, 64)
    layer = (bits(generator, 3, 8) + BASE) % 256
    inner, outer = EXPONENTIAL_EDGES[layer], EXPONENTIAL_EDGES[layer + 1]
    x = slot(generator, DOUBLE) * outer
    accepted = x < inner
    if not accepted:
        if layer == BASE:
            x, accepted = _EXPONENTIAL_TAIL - np.log1p(-uniform(generator)), True
        else:
            accepted = _is_under(generator, inner, x, outer)
    return float(x), accepted


def weibull(generator: Any, shape: Any) -> Any:
    return float(np.power(exponential(generator), 1 / shape)) if shape > 0 else 0.0


# By inverting the distribution function


def laplace(generator: Any) -> Any:
    u = uniform(generator)
    return float(np.log(u + u) if u < 0.5 else -np.log(2 - u - u))


def logistic(generator: Any) -> Any:
    u = uniform(generator)
    return float(np.log(u / (1 - u)))


def gumbel(generator: Any) -> Any:
    return float(-np.log(-np.log(1 - uniform(generator))))


# Gamma and what is made from it


def gamma(generator: Any, shape: Any) -> Any:
    if shape > 1:
        return float(first_accepted(_cubed_normal, generator, shape - 1 / 3))
    return float(first_accepted(_small_gamma, generator, shape)) if shape > 0 else 0.0


def _cubed_normal(generator: Any, centre: Any) -> Proposal:
    """The method of Marsaglia and Tsang."""
    z = normal(generator)
    root = 1 + 1 / np.sqrt(9 * centre) * z
    cube, accepted = root * root * root, False
    if root > 0:
        u = uniform(generator)
        accepted = u < 1 - 0.0331 * (z * z) * (z * z) or np.log(u) < 0.5 * z * z + centre * (1 - cube + np.log(cube))
    return centre * cube, accepted


def _small_gamma(generator: Any, shape: Any) -> Proposal:
    """For a shape of 1 the allowance is itself the draw."""
    u = uniform(generator) if shape < 1 else 0.0
    allowance = exponential(generator)
    excess = 0.0 if u <= 1 - shape else -np.log((1 - u) / shape)
    value = np.power(u if u <= 1 - shape else 1 - shape + shape * excess, 1 / shape)
    return value if shape < 1 else allowance, value <= allowance + excess


def beta(generator: Any, a: Any, b: Any) -> Any:
    if 0 < a <= 1 and 0 < b <= 1:
        return float(first_accepted(_two_powers, generator, a, b))
    part = gamma(generator, a)
    return part / (part + gamma(generator, b))


def _two_powers(generator: Any, a: Any, b: Any) -> Proposal:
    """Jöhnk's method, in logarithms where the powers underflow."""
    u, v = uniform(generator), uniform(generator)
    x, y = np.power(u, 1 / a), np.power(v, 1 / b)
    has_digits = x + y > 0 if is_legacy(generator) else x > 0 and y > 0
    return x / (x + y) if has_digits else np.exp(-np.logaddexp(0, np.log(v) / b - np.log(u) / a)), x + y <= 1


def student(generator: Any, df: Any) -> Any:
    return float(np.sqrt(df / 2) * normal(generator) / np.sqrt(gamma(generator, df / 2)))


def variance_ratio(generator: Any, above: Any, under: Any) -> Any:
    return 2 * gamma(generator, above / 2) * under / (2 * gamma(generator, under / 2) * above)


def cauchy(generator: Any) -> Any:
    return normal(generator) / normal(generator)


# Counts


def poisson(generator: Any, mean: Any) -> Any:
    if 10 <= mean < math.inf:
        return int(first_accepted(_poisson_hat, generator, mean))
    count, product, least = 0, uniform(generator) if mean > 0 else 0.0, np.exp(-mean)
    while product > least:
        count, product = count + 1, product * uniform(generator)
    return count


def _poisson_hat(generator: Any, mean: Any) -> Proposal:
    """Hörmann's transformed rejection with a squeeze (PTRS), with the constants of his paper."""
    b = 0.931 + 2.53 * np.sqrt(mean)
    a = -0.059 + 0.02483 * b
    u, height = uniform(generator) - 0.5, uniform(generator)
    margin = 0.5 - abs(u)
    count = np.floor((2 * a / margin + b) * u + mean + 0.43)
    accepted = margin >= 0.07 and height <= 0.9277 - 3.6224 / (b - 2)
    if not accepted and count >= 0 and (margin >= 0.013 or height <= margin):
        hat = np.log(height) + np.log(1.1239 + 1.1328 / (b - 3.4)) - np.log(a / (margin * margin) + b)
        accepted = hat <= count * np.log(mean) - mean - math.lgamma(count + 1)
    return count, accepted


def negative_binomial(generator: Any, n: Any, p: Any) -> Any:
    return poisson(generator, (1 - p) / p * gamma(generator, n))


def binomial(generator: Any, n: Any, p: Any) -> Any:
    """It draws nothing where the answer must be 0."""
    return legacy_binomial(generator, n, p) if n > 0 and p != 0 else 0


def legacy_binomial(generator: Any, n: Any, p: Any) -> Any:
    rarer = p if p <= 0.5 else 1 - p
    if rarer > 0 and rarer * n > 30:
        count = int(first_accepted(_binomial_hat, generator, n, rarer))
    else:
        count = _inverted_binomial(generator, n, rarer)
    return count if p <= 0.5 else n - count


def _inverted_binomial(generator: Any, n: Any, p: Any) -> Any:
    """Take each count's probability from a uniform draw until it is used up, and start again far out in the tail."""
    q = 1 - p
    of_none, most = np.exp(n * np.log1p(-p)), min(1.0 * n, n * p + 10 * np.sqrt(n * p * q + 1))
    count, mass, left = 0, of_none, uniform(generator)
    while left > mass:
        count += 1
        if count > most:
            count, mass, left = 0, of_none, uniform(generator)
        else:
            mass, left = (n - count + 1) * p * mass / (count * q), left - mass
    return count


def _binomial_hat(generator: Any, n: Any, p: Any) -> Proposal:
    """Kachitvichyanukul and Schmeiser's BTPE: a triangle, a parallelogram on each side of it, and two tails."""
    q, peak = 1 - p, n * p + p
    mode, reach = np.floor(peak), np.floor(2.195 * np.sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right, ledge = mode + 0.5 - reach, mode + 0.5 + reach, 0.134 + 20.5 / (15.3 + mode)
    left_rate, right_rate = _tail_rate((peak - left) / (peak - left * p)), _tail_rate((right - peak) / (right * q))
    middle = reach * (1 + 2 * ledge)
    with_left_tail = middle + ledge / left_rate
    area, height = uniform(generator) * (with_left_tail + ledge / right_rate), uniform(generator)
    if area <= reach:
        return np.floor(mode + 0.5 - reach * height + area), True
    if area <= middle:
        x = left + (area - reach) / ledge
        height = height * ledge + 1 - abs(mode - x + 0.5) / reach
    elif area <= with_left_tail:
        x, height = left + np.log(height) / left_rate, height * (area - middle) * left_rate
    else:
        x, height = right - np.log(height) / right_rate, height * (area - with_left_tail) * right_rate
    count = np.floor(x)
    return count, height <= 1 and 0 <= count <= n and _is_under_binomial(height, count, mode, n, p)


def _tail_rate(slope: Any) -> Any:
    return slope * (1 + slope / 2)


def _is_under_binomial(height: Any, count: Any, mode: Any, n: Any, p: Any) -> Any:
    """Whether `height` is at most the probability of `count`, as a share of the mode's."""
    q = 1 - p
    variance, distance, level = n * p * q, abs(count - mode), np.log(height)
    if distance <= 20 or distance >= variance / 2 - 1:
        share = 1.0
        for k in range(int(min(count, mode)) + 1, int(max(count, mode)) + 1):
            share *= p / q * (n + 1) / k - p / q
        return height <= (share if count > mode else 1 / share)
    bell = -distance * distance / (2 * variance)
    error = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(level - bell) > error:
        return level < bell
    hits, misses, usual_hits, usual_misses = count + 1, n - count + 1, mode + 1, n - mode + 1
    return level <= (
        (mode + 0.5) * np.log(usual_hits / hits)
        + (n - mode + 0.5) * np.log(usual_misses / misses)
        + (count - mode) * np.log(misses * p / (hits * q))
        + _stirling(usual_hits)
        + _stirling(usual_misses)
        + _stirling(hits)
        + _stirling(misses)
    )


def _stirling(x: Any) -> Any:
    """The correction to Stirling's formula as numpy has it, with 13680 where the series has 13860."""
    square = x * x
    return (13680 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


def geometric(generator: Any, p: Any) -> Any:
    if p < 1 / 3:
        return math.ceil(exponential(generator) / -np.log1p(-p))
    u, count, mass, total = uniform(generator), 1, p, p
    while u > total:
        mass *= 1 - p
        count, total = count + 1, total + mass
    return count
