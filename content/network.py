"""A neural network small enough to read, which turns a count of heads into the two dials of a flow.

Arrays have a first axis that runs over several such networks, so that they are all trained at once.
"""

import numpy as np
from scipy import special

TOSSES = 10
HIDDEN = 6
WEIGHTS = 4 * HIDDEN + 2
DECAY = 0.5  # pulls the weights towards zero, so that a few simulations cannot teach a wild shape
STEPS = 600
INPUTS = np.linspace(-1, 1, TOSSES + 1)[:, None]


def simulate(count, seed):
    """Biases from the Beta(2, 2) prior, and the heads that each one gave."""
    random = np.random.default_rng(seed)
    bias = random.beta(2, 2, count)
    return bias, random.binomial(TOSSES, bias)


def forward(weights):
    """The hidden layer and its outgoing weights, then the shift and the log of the stretch for every count."""
    slopes, offsets, outgoing, base = np.split(weights[:, None, :], [HIDDEN, 2 * HIDDEN, 4 * HIDDEN], axis=2)
    hidden, outgoing = np.tanh(INPUTS * slopes + offsets), outgoing.reshape(-1, HIDDEN, 2)
    dials = hidden @ outgoing + base
    return hidden, outgoing, dials[..., 0], dials[..., 1]


def gradient(weights, tally, total, squares):
    """How the loss changes with each weight. The loss is minus the log density given to the true biases."""
    hidden, outgoing, shift, log_stretch = forward(weights)
    precision = np.exp(-2 * log_stretch)
    misses = precision * (squares - 2 * shift * total + tally * shift**2)
    by_dials = np.stack([precision * (tally * shift - total), tally - misses], axis=2)
    by_hidden = by_dials @ outgoing.mT * (1 - hidden**2)
    by_outgoing = (hidden.mT @ by_dials).reshape(len(weights), -1)
    parts = [(INPUTS * by_hidden).sum(axis=1), by_hidden.sum(axis=1), by_outgoing, by_dials.sum(axis=1)]
    return np.concatenate(parts, axis=1) + DECAY * weights


def train(lessons):
    """Train a network on each set of simulations. Each gives a row of shifts and one of stretches, by count."""
    # The loss needs only three sums of the unsquashed biases for each count.
    sums = [
        np.array([np.bincount(heads, special.logit(bias) ** power, TOSSES + 1) for bias, heads in lessons])
        for power in range(3)
    ]
    weights = np.tile(np.random.default_rng(0).normal(0, 0.3, WEIGHTS), (len(lessons), 1))
    momentum = scale = 0
    for pace in np.linspace(0.02, 0, STEPS):  # Adam, slowing to a stop
        slope = gradient(weights, *sums)
        momentum, scale = 0.9 * momentum + 0.1 * slope, 0.99 * scale + 0.01 * slope**2
        weights -= pace * momentum / (np.sqrt(scale) + 1e-8)
    _, _, shift, log_stretch = forward(weights)
    return np.stack([shift, np.exp(log_stretch)], axis=1)
