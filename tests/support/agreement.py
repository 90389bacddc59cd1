"""Holding a built page's own script, run in V8, to the same code in plain Python."""

import itertools
import json
import math
import random
import warnings
from contextlib import contextmanager
from textwrap import dedent
from unittest import mock

import numpy as np

from explorable.engine import PageModel
from explorable.scenario import stages
from support.models import chapter, outcome_of, plain_python, values_at


def positions_of(outcome, most):
    """Every state of the sliders and choices if there are at most so many; otherwise the corners and seeded others."""
    sizes = {name: len(view.values) for name, view in outcome.controls.items()}
    if math.prod(sizes.values()) <= most:
        rows = itertools.product(*map(range, sizes.values()))
    else:
        chance = random.Random(7)
        corners = itertools.product(*((0, size - 1) for size in sizes.values()))
        rows = [*corners, *([chance.randrange(size) for size in sizes.values()] for _ in range(most))]
    return [dict(zip(sizes, row, strict=True)) for row in rows]


def state_at(outcome, **values):
    return {
        name: view.values.index(values[name]) if name in values else view.start
        for name, view in outcome.controls.items()
    }


def texts_at(outcome, **values):
    """The live values in the text, as a reader sees them with the controls at these values."""
    page, state = PageModel(outcome.model), state_at(outcome, **values)
    return [value.text if value.slot is None else page.read(value.slot, state) for value in outcome.values]


@contextmanager
def watching_reruns():
    """Collects the reasons why steps were taken from plain runs of the chapter, which can hide a fault in tracing."""
    reruns = []

    def left_after(chapter, step, values, real=stages.left_after):
        reruns.append(step)
        return real(chapter, step, values)

    with mock.patch.object(stages, "left_after", left_after):
        yield reruns


def assert_agrees(code, names=("y",), most=300, also=(), rtol=1e-8, atol=1e-11, files=None):
    """The names have plain Python's values on the page. `also` holds values of the controls that must be tried."""
    code = dedent(code)
    outcome = outcome_of(chapter(f"{code}\nexpose({', '.join(f'{name}={name}' for name in names)})"), files)
    page, slots = PageModel(outcome.model), json.loads(outcome.model)["variables"]
    states = [*(state_at(outcome, **values) for values in also), *positions_of(outcome, most)]
    for state, row in zip(states, page.values([page.slots[slots[name]] for name in names], states), strict=True):
        values = values_at(outcome, state)
        with warnings.catch_warnings(action="ignore"):
            plain = plain_python(code, values)
        for name, found in zip(names, row, strict=True):
            expected = np.asarray(plain[name])
            where = f"`{name}` at {dict(zip(state, values, strict=True))} is {found!r}, not {expected!r}"
            assert isinstance(found, np.ndarray), where
            assert found.shape == expected.shape or found.size == expected.size == 0, where
            if expected.dtype.kind in "UO":
                assert found.tolist() == expected.tolist(), where
            else:
                assert np.allclose(found, expected, rtol, atol, equal_nan=True), where
    return outcome
