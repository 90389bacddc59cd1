"""Random draws in the page are the library's own, with far too many states for a table."""

import json
from pathlib import Path

import numpy as np
import pytest

from explorable.engine import PageModel
from support.models import cases_in, chapter, outcome_of, plain_python, refusal_of, states_of, values_at

CONTROLS = """
s = slider(0, 100000, value=3)
a = slider(0, 4, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
"""
STREAMS = {
    "default_rng": "rng = stream = np.random.default_rng(s)\nintegers = rng.integers\n",
    "global": "np.random.seed(s)\nrng, stream, integers = np.random, None, np.random.randint\n",
}
DRAWS = cases_in(Path(__file__).with_name("draws.txt"))
SEEDINGS = cases_in(Path(__file__).with_name("seedings.txt"))


def assert_runs_in_the_page(code, rtol=1e-11):
    outcome = outcome_of(chapter(f"{code}\nexpose(y=y)"))
    assert outcome.tables == ()
    page = PageModel(outcome.model)
    states = states_of(outcome, 4)
    found = page.values([page.slots[json.loads(outcome.model)["variables"]["y"]]], states)
    for state, (value,) in zip(states, found, strict=True):
        expected = plain_python(code, values_at(outcome, state))["y"]
        np.testing.assert_allclose(value, expected, rtol=rtol, atol=rtol and 1e-13, err_msg=str(state))
    return outcome


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("name", DRAWS)
def test_draws_are_numpys_and_so_are_the_next(name, stream):
    following = "\ny = np.concatenate([np.ravel(y), np.shape(y), [integers(1000), rng.random()]])"
    assert_runs_in_the_page(CONTROLS + STREAMS[stream] + DRAWS[name] + following)


@pytest.mark.parametrize("name", SEEDINGS)
def test_other_generators_and_seeds(name):
    assert_runs_in_the_page(CONTROLS + SEEDINGS[name])


def test_the_ziggurats_give_numpys_bits_short_of_their_tails():
    draws = "y = [rng.normal(size=20_000).clip(-3.6, 3.6), rng.exponential(size=20_000).clip(0, 7)]"
    assert_runs_in_the_page(f"s = slider(0, 10**6)\n{STREAMS['default_rng']}{draws}", rtol=0)


def test_many_draws_from_a_fixed_seed_are_made_in_the_page():
    code = CONTROLS + "rng = np.random.default_rng(1)\ny = rng.normal(a, p, 20_000).max() + rng.random()"
    assert len(assert_runs_in_the_page(code).model) < 20_000


def test_a_parameter_out_of_range_stops_the_build():
    code = CONTROLS + "y = np.random.default_rng(s).binomial(n, p * a, 5).sum()"
    assert "p > 1" in refusal_of(chapter(code, "{{ y }}"))


def test_a_controller_in_gusts_runs_in_a_browser(evaluator):
    code = """
rng, speed, y = np.random.default_rng(5), 0.0, []
for step in range(2000):
    speed += (min(a * (n - speed), 3) + rng.normal(0, p) - rng.poisson(p)) * 0.01
    y.append(speed)
"""
    assert evaluator.agrees(CONTROLS + code, count=4).tables == ()
