"""Code whose errors are shown in its place."""

from textwrap import indent

import pytest

from support.models import chapter, refusal_of

FEW = "n = slider(0, 5, value=1)\n"
MANY = FEW + "a, b = slider(-3, 3, step=0.001, value=0.7), slider(0, 1, step=0.001, value=0.3)\n"
BODIES = {
    "an index": "[1, 2, 3][n]",
    "a singular matrix": "np.linalg.inv([[n, 0], [0, 1]])[0, 0]",
    "two causes": "np.linalg.inv([[n, 0], [0, 1]])[0, 0] + [1, 2, 3][n]",
    "an error at the start": "math.log(n - 1)",
    "an error everywhere": "n + undefined",
    "an explicit error": "if n > 3:\n    raise ValueError('too many')",
    "an assertion": "assert n != 4",
    "an error in a branch": "if n < 4:\n    math.sqrt(n - 1)",
    "a branch that avoids the error": "if n > 0:\n    math.log(n)",
    "a precomputed call": "statistics.stdev(range(n + 1))",
    "a loop": "x = 3.5\nfor _ in range(n):\n    x = x - 1 + 0 * math.sqrt(x)",
}
WITH_MANY = {
    "a logarithm": "math.log(a + b * n)",
    "a draw": "np.random.default_rng(0).normal(b, a * (n + 1))",
    "a bracket": "optimize.brentq(lambda x: x - a - b, 0, n + 1)",
}


def program(setting, body, shown):
    return f"""
import functools, math, statistics
from scipy import optimize
from explorable.engine import call, catching_errors
{setting}
def action():
{indent(body, "    ")}
error = catching_errors(functools.partial(call, action))
y = {shown}
"""


@pytest.mark.parametrize("name", BODIES)
def test_the_error_is_pythons_at_every_position(evaluator, name, monkeypatch):
    monkeypatch.setattr("explorable.scenario.stages._LEAST_SECONDS", 0)  # as on a machine too slow for many plain runs
    evaluator.agrees(program(FEW, BODIES[name], "error"))


@pytest.mark.parametrize("name", WITH_MANY)
def test_the_page_tells_for_itself_where_there_are_too_many_positions(evaluator, name):
    outcome = evaluator.agrees(program(MANY, WITH_MANY[name], 'error == ""'))
    assert outcome.tables == ()


def test_an_error_outside_still_stops_the_build():
    code = program(FEW, "[1, 2, 3][n]", "[1, 2, 3, 4][n]")
    assert "IndexError: list index out of range, at n=" in refusal_of(chapter(code, "{{ y }} {{ error }}"))


def test_a_value_that_the_page_lacks_does_not_matter_where_the_code_raises_anyway(evaluator):
    body = "data = None if a <= b else [a, b, n]\nlen(data)\nout.append(np.array(data))"
    assert evaluator.agrees(program(MANY + "out = []\n", body, "-1 if error else out[0].sum()")).tables == ()
