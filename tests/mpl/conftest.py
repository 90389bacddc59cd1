from textwrap import dedent

import pytest

from support.figures import chapter
from support.models import outcome_of

_START = """\
import matplotlib.pyplot as plt
a = slider(0.5, 3, step=0.01, value=1.5)
n = slider(1, 8, value=4)
on = toggle(False)
kind = choice(["red", "green"])
x = np.linspace(0, 6, 40)
"""


@pytest.fixture
def drawn():
    """The outcome of some code that starts on line 10, after the usual controls, and is followed by `plt.show()`."""
    return lambda code, **limits: outcome_of(chapter(f"{_START}{dedent(code).strip()}\nplt.show()"), **limits)
