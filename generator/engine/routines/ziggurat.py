"""The layers that numpy's Generator covers the normal and the exponential density with, measured from numpy itself.

A draw picks one of 256 layers of equal area, and a point along it. Layer k is wholly under the density as far as
`edges[k]`, and ends at `edges[k + 1]`. The last layer is the base, whose overhang stands for the tail.
"""

from collections.abc import Callable

import numpy as np

from ..values import Array

BASE = 255


def _edges(draw: Callable[[np.random.Generator], float], layer_bit: int, place_bit: int, places: int) -> Array:
    """Each layer's width, from a draw that is made to land on the first of its `2**places` points."""
    source = np.random.SFC64(0)  # its next word is the sum of three words of its state
    generator, state, edges = np.random.Generator(source), source.state, [0.0]
    for layer in range(BASE + 1):
        word = (layer + 1) % 256 << layer_bit | 1 << place_bit
        source.state = {**state, "state": {"state": np.array([word, 0, 0, 0], np.uint64)}}
        edges.append(draw(generator) * 2**places)
    return np.array(edges)


NORMAL_EDGES = _edges(np.random.Generator.standard_normal, 0, 9, 52)
EXPONENTIAL_EDGES = _edges(np.random.Generator.standard_exponential, 3, 11, 53)
