"""Linear algebra, complex numbers and signals in the page, with far too many states for a table to hide behind."""

from pathlib import Path

import pytest

from support.models import cases_in

SETTING = """
import cmath
from scipy import fft, linalg, ndimage, signal
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 9, value=5)
x = np.linspace(-2, 2, 12)
v = np.sin(a * x + p) + x / 7
z = v + 1j * (x + p / 9)
A = np.array([[p, 2, a], [-4, a / 3, 1], [1, p, 9]])
S = A @ A.T / 9 + np.eye(3)
b = np.array([a, 1, p])
"""

PROGRAMS = cases_in(Path(__file__).parent / "algebra.txt")


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(evaluator, name):
    assert evaluator.agrees(SETTING + PROGRAMS[name]).tables == ()
