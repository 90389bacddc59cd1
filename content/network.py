"""A neural network small enough to read, which turns a count of heads into the two dials of a flow."""

import numpy as np
from scipy import optimize, special

TOSSES = 10
HIDDEN = 6
DECAY = 0.5  # pulls the weights towards zero, so that a few simulations cannot teach it wild shapes
INPUTS = np.linspace(-1, 1, TOSSES + 1)


def simulate(count, seed):
    """Biases from the Beta(2, 2) prior, and the heads that each one gave."""
    random = np.random.default_rng(seed)
    bias = random.beta(2, 2, count)
    return bias, random.binomial(TOSSES, bias)


def forward(weights):
    """The hidden layer, the shift and the log of the stretch, for every possible count."""
    slopes, offsets, outputs = weights[:HIDDEN], weights[HIDDEN : 2 * HIDDEN], weights[2 * HIDDEN :].reshape(-1, 2)
    hidden = np.column_stack([np.tanh(INPUTS[:, None] * slopes + offsets), np.ones_like(INPUTS)])
    shift, log_stretch = (hidden @ outputs).T
    return hidden, outputs, shift, log_stretch


def loss(weights, tally, total, squares):
    """Minus the log density that the flow gives to the true biases, up to a constant, and its gradient."""
    hidden, outputs, shift, log_stretch = forward(weights)
    precision = np.exp(-2 * log_stretch)
    misses = precision * (squares - 2 * shift * total + tally * shift**2)
    by_output = np.column_stack([precision * (tally * shift - total), tally - misses])
    by_hidden = (by_output @ outputs.T * (1 - hidden**2))[:, :HIDDEN]
    gradient = np.concatenate([INPUTS @ by_hidden, by_hidden.sum(axis=0), (hidden.T @ by_output).ravel()])
    return np.sum(misses / 2 + tally * log_stretch) + DECAY * weights @ weights / 2, gradient + DECAY * weights


def train(count, seed):
    """The shift and the stretch for each count of heads, learnt from `count` simulations."""
    bias, heads = simulate(count, seed)
    # The loss needs only three sums of the unsquashed biases for each count.
    sums = tuple(np.bincount(heads, special.logit(bias) ** power, TOSSES + 1) for power in range(3))
    start = np.random.default_rng(0).normal(0, 0.3, 4 * HIDDEN + 2)
    fit = optimize.minimize(loss, start, sums, jac=True, method="BFGS", options={"gtol": 1e-3})
    _, _, shift, log_stretch = forward(fit.x)
    return shift, np.exp(log_stretch)
