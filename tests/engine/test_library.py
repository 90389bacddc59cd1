"""scipy's everyday functions in the page: scipy's answers, with far too many states for a table to hide behind."""

import json
from pathlib import Path

import numpy as np
import pytest

from explorable.engine import PageModel
from support.models import cases_in, chapter, outcome_of, plain_python, refusal_of, states_of, values_at

SETTING = """
import math, statistics
from scipy import integrate, interpolate, optimize, signal, spatial, special, stats
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
x = np.linspace(-2, 2, 12)
v = n * np.sin(a * x + p) + x / 7
s = a + 3.1 + p * n
k = int(a * 1000 + p * 10000) % 9
"""

# Each sets `y` to a list of results. A name can end in a tolerance, as a share of each result's largest value.
PROGRAMS = cases_in(Path(__file__).with_name("library.txt"))


def assert_agrees(code, tolerance=1e-9):
    code += "\nflat = np.concatenate([np.ravel(part) for part in y])"
    outcome = outcome_of(chapter(f"{code}\nexpose(flat=flat)"))
    page, states = PageModel(outcome.model), states_of(outcome, 4)
    slot = page.slots[json.loads(outcome.model)["variables"]["flat"]]
    for state, (found,) in zip(states, page.values([slot], states), strict=True):
        for index, part in enumerate(plain_python(code, values_at(outcome, state))["y"]):
            expected = np.ravel(part)
            ours, found = np.split(found, [expected.size])
            margin = tolerance * abs(expected[np.isfinite(expected)]).max(initial=1e-3)
            np.testing.assert_allclose(ours, expected, 0, margin, err_msg=f"result {index} at {state}")
        assert not found.size
    return outcome


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(name):
    assert assert_agrees(SETTING + PROGRAMS[name], float(name.partition(" within ")[2] or 1e-9)).tables == ()


def test_a_tuple_can_be_exposed_whole(evaluator):
    assert evaluator.agrees(SETTING + "y = stats.linregress(x, v)[:3]").tables == ()


def test_a_quantile_on_a_tie_is_scipys_own():
    assert_agrees("from scipy import stats\nn = slider(1, 33)\ny = [stats.betabinom.ppf(0.5, n, 2, 2)]")


def test_the_default_frequencies_are_scipys_own():
    code = "from scipy import signal\nn = slider(1, 10, value=10)\n"
    assert_agrees(code + "y = [*signal.bode(([1], [1, 3 * n, 3 * n**2, n**3]))]", 1e-6)


def test_default_frequencies_at_too_many_positions_are_refused_with_the_way_out():
    message = refusal_of(chapter(SETTING + "w, gain, _ = signal.bode(([n], [1, s, a + p]))", "{{ gain[0] }}"))
    assert "w=np.logspace" in message


def test_a_factorial_past_the_floats_is_exact(evaluator):
    evaluator.agrees("import math\nn = slider(0, 30)\ny = str(math.factorial(n) % 1009 + math.comb(3 * n, n) % 1009)")


def test_a_confidence_above_one_stops_the_build():
    assert "between 0 and 1" in refusal_of(chapter(SETTING + "y = stats.norm.interval(p + 0.1)", "{{ y[0] }}"))
