"""numpy's random draws, made from its bit generators by the same steps, so that they are the same numbers."""

from typing import Any

import numpy as np

from ..ops.registry import routine
from ..ops.streams import DOUBLE, advance, reseed, seeded, slot

Generator, RandomState = np.random.Generator, np.random.RandomState


def next_double(generator: Any) -> Any:
    advance(generator, 64)
    return slot(generator, DOUBLE)


@routine(np.random.default_rng)
def default_rng(seed: Any) -> Any:
    return seeded(Generator, seed)


@routine(RandomState.seed)
def seed(generator: Any, seed: Any) -> None:
    reseed(generator, seed)


@routine(Generator.random, RandomState.random, RandomState.random_sample)
def random(generator: Any, size: Any = None) -> Any:
    if size is None:
        return next_double(generator)
    draws = np.zeros(size).ravel()
    for index in range(len(draws)):
        draws[index] = next_double(generator)
    return draws.reshape(size)
