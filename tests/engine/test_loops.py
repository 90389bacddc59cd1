"""Branches and loops that run in the page: right at every state, with far too many states for a table."""

from pathlib import Path

import pytest

from support.models import cases_in

SETTING = """
import math
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
x = np.linspace(-2, 2, 12)
v = np.sin(a * x + p) + x / 7
k = int(a * 1000) + n
"""

PROGRAMS = cases_in(Path(__file__).with_name("loops.txt"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(evaluator, name):
    assert evaluator.agrees(SETTING + PROGRAMS[name]).tables == ()
