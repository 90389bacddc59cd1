"""The less usual parts of numpy and pandas that teaching notebooks use, each with too many states for a table."""

from pathlib import Path

import pytest

SETTING = """
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
x = np.linspace(-2, 2, 12)
v = np.sin(a * x + p) + x / 7
k = int(a * 1000) + n
"""
IMPORTS = {"pd.": "import pandas as pd\n", "sympy.": "import sympy\ns = sympy.Symbol('s')\n"}


@pytest.mark.parametrize("line", Path(__file__).with_name("numpy.txt").read_text("utf-8").splitlines())
def test_runs_in_the_page(evaluator, line):
    imports = "".join(text for name, text in IMPORTS.items() if name in line)
    evaluator.agrees(f"{SETTING}{imports}y = {line}")
