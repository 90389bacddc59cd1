"""scipy's solvers in the page: scipy's answers at every state, with far too many states for a table."""

import json
from pathlib import Path

import numpy as np
import pytest

from explorable.engine import PageModel
from support.models import cases_in, chapter, outcome_of, plain_python, refusal_of, states_of, values_at

IMPORTS = """
import math
from scipy import optimize
from scipy.integrate import odeint, quad, solve_ivp
from scipy.optimize import brentq, curve_fit, fsolve, minimize_scalar
x = np.linspace(0, 5, 21)
"""
MANY_STATES = """
a = slider(0.5, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
"""

PROGRAMS = cases_in(Path(__file__).with_name("solvers.txt"))
# As a share of the largest value, and well inside each solver's own error. All others agree but for rounding.
TOLERANCES = {"odeint": 1e-6, "curve_fit": 1e-4}


def assert_agrees(code, tolerance=1e-10):
    outcome = outcome_of(chapter(f"{code}\nexpose(y=y)"))
    page, states = PageModel(outcome.model), states_of(outcome, 12)
    slot = page.slots[json.loads(outcome.model)["variables"]["y"]]
    for state, (value,) in zip(states, page.values([slot], states), strict=True):
        expected = np.asarray(plain_python(code, values_at(outcome, state))["y"], float)
        assert value.shape == expected.shape, state
        np.testing.assert_allclose(value, expected, 0, tolerance * abs(expected).max(), err_msg=str(state))
    return outcome


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(name):
    tolerance = TOLERANCES.get(name.partition(":")[0], 1e-10)
    assert assert_agrees(IMPORTS + MANY_STATES + PROGRAMS[name], tolerance).tables == ()


STIFF = "y = solve_ivp(lambda t, u: -a * u + p, (0, 5), [n], method='LSODA', t_eval=x).y"


def test_a_stiff_method_is_a_table():
    outcome = assert_agrees(f"{IMPORTS}a = slider(1, 9, value=2)\np, n = 0.5, 2\n{STIFF}", 1e-6)
    assert [(table.call, table.entries) for table in outcome.tables] == [("solve_ivp", 9)]


def test_a_stiff_method_with_too_many_states_is_refused_with_its_reason():
    assert "no method for stiff equations" in refusal_of(chapter(IMPORTS + MANY_STATES + STIFF, "{{ y.max() }}"))


def test_a_bracket_that_loses_its_root_stops_the_build():
    code = IMPORTS + MANY_STATES + "y = brentq(lambda u: u * u - a * n - p, 0, 5)"
    assert "different signs" in refusal_of(chapter(code, "{{ y }}"))


def test_a_control_may_choose_the_method():
    code = 'method = choice(["RK45", "RK23"])\ny = solve_ivp(lambda t, u: p - a * u, (0, 5), [n], method, x).y'
    assert assert_agrees(IMPORTS + MANY_STATES + code).tables == ()


def test_a_refusal_names_the_call_that_the_page_lacks():
    code = "from scipy.special import mathieu_a\ny = brentq(lambda u: u - a * p - mathieu_a(1, u) / n, -1, 9)"
    assert "`mathieu_a` is in a loop" in refusal_of(chapter(IMPORTS + MANY_STATES + code, "{{ y }}"))


def test_a_fit_to_private_rows_holds_only_its_results():
    code = """
rows = np.loadtxt("rows.txt")
floor = slider(0, 3)
y = curve_fit(lambda t, rate: floor + np.exp(rate * t), x, rows)[0][0]
"""
    rows = "\n".join(map(str, np.linspace(2, 30, 21)))
    outcome = outcome_of(chapter(IMPORTS + code, "{{ y }}"), {"content/rows.txt": rows})
    assert outcome.tables
    assert not any(step[0] == "loop" for step in json.loads(outcome.model)["steps"])
