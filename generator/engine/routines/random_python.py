"""Python's own `random` module, which draws from the Mersenne Twister in other ways than numpy does."""

import math
from random import Random
from typing import Any

import numpy as np

from ..ops.registry import routine
from ..ops.streams import SPARE, reseed, seeded, set_slot
from .random import draws
from .random_choices import reorder, shuffled
from .samplers import Proposal, bit_length, check, first_accepted, in_pairs, place_in, uniform, word


@routine(Random)
def new(x: Any) -> Any:
    return seeded(Random, abs(x))


@routine(Random.seed)
def seed(generator: Any, a: Any) -> None:
    reseed(generator, abs(a))


@routine(Random.random)
def random(generator: Any) -> Any:
    return uniform(generator)


@routine(Random.uniform)
def between(generator: Any, a: Any, b: Any) -> Any:
    return a + (b - a) * uniform(generator)


@routine(Random.expovariate)
def expovariate(generator: Any, lambd: Any = 1.0) -> Any:
    check(lambd != 0)
    return -math.log(1 - uniform(generator)) / lambd


@routine(Random.gauss)
def gauss(generator: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return mu + in_pairs(_box_muller_pair, generator) * sigma


def _box_muller_pair(generator: Any) -> Any:
    angle, radius = uniform(generator) * math.tau, math.sqrt(-2 * math.log(1 - uniform(generator)))
    set_slot(generator, SPARE, math.sin(angle) * radius)
    return math.cos(angle) * radius


@routine(Random.normalvariate)
def normalvariate(generator: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return mu + first_accepted(_ratio_of_uniforms, generator) * sigma


def _ratio_of_uniforms(generator: Any) -> Proposal:
    """The method of Kinderman and Monahan."""
    across, up = uniform(generator) - 0.5, 1 - uniform(generator)
    z = 4 * math.exp(-0.5) / math.sqrt(2) * across / up
    return z, z * z / 4 <= -math.log(up)


def _below(generator: Any, count: Any) -> Any:
    """The high bits of a word, drawn again while they are too large."""
    return first_accepted(_high_bits, generator, count, 2 ** (32 - bit_length(count)))


def _high_bits(generator: Any, count: Any, unit: Any) -> Proposal:
    value = word(generator) // unit
    return value, value < max(count, 1)


@routine(Random.randrange)
def randrange(generator: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
    start, stop = (0, start) if stop is None else (start, stop)
    count = -((start - stop) // step)
    check(0 < count < 2**32)
    return start + step * _below(generator, count)


@routine(Random.randint)
def randint(generator: Any, a: Any, b: Any) -> Any:
    return randrange(generator, a, b + 1)


@routine(Random.choice)
def choice(generator: Any, seq: Any) -> Any:
    index = randrange(generator, len(seq))
    if isinstance(seq[0], tuple):  # such as the directions of a walk, which the page holds as a column for each member
        return tuple(list(column)[index] for column in zip(*seq, strict=True))
    return list(seq)[index] if isinstance(seq, str) else seq[index]


@routine(Random.shuffle)
def shuffle(generator: Any, x: Any) -> None:
    check(isinstance(x, list) or x.ndim == 1)  # swapping an array's rows in Python's way loses some
    reorder(x, shuffled(generator, np.arange(len(x)), _below, len(x) - 1))


def _items(population: Any, positions: Any) -> Any:
    return np.asarray(list(population) if isinstance(population, str) else population)[positions].tolist()


@routine(Random.choices)
def choices(generator: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
    if weights is None and cum_weights is None:
        return _items(population, (draws(uniform, generator, k) * len(population)).astype(int))
    check(weights is None or cum_weights is None)
    totals = np.cumsum(weights) if cum_weights is None else np.asarray(cum_weights)
    check(len(totals) == len(population) and totals[-1] > 0)
    return _items(population, np.searchsorted(totals[:-1], draws(uniform, generator, k) * totals[-1], side="right"))


@routine(Random.sample)
def sample(generator: Any, population: Any, k: Any) -> Any:
    """Python shuffles a population that is smaller than a set of `k`, and otherwise draws again on a repeat."""
    count = len(population)
    check(0 <= k <= count)
    if count <= 21 + (4 ** ((bit_length(3 * k - 1) + 1) // 2) if k > 5 else 0):
        return _items(population, shuffled(generator, np.arange(count), _below, k)[::-1][:k])
    picks, table, found = np.zeros(k, int), np.full(2 * k + 1, -1), 0
    while found < k:
        pick = _below(generator, count)
        if table[place := place_in(table, pick)] < 0:
            picks[found] = table[place] = pick
            found += 1
    return _items(population, picks)
