"""Lists of dictionaries, named tuples and objects, and DataFrames, which the page holds field by field."""

from pathlib import Path

import pytest

from support.models import cases_in, chapter, outcome_of

SETTING = """
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
x = np.linspace(-2, 2, 12)
v = np.sin(a * x + p) + x / 7
"""
CELLS = """
n = slider(0, 2)
class Cell:
    def __init__(self, x):
        self.x = x
"""
PROGRAMS, SHARING = (cases_in(Path(__file__).with_name(name)) for name in ("records.txt", "sharing.txt"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(evaluator, name):
    assert evaluator.agrees(SETTING + PROGRAMS[name]).tables == ()


@pytest.mark.parametrize("name", SHARING)
def test_an_object_in_two_places_is_still_one_object(evaluator, name):
    evaluator.agrees(CELLS + SHARING[name])


@pytest.mark.parametrize(
    "shown",
    [
        'alt.Chart(frame.melt("t")).mark_line().encode(x="t", y="value", color="variable")',
        'plot.lines(frame["t"], frame[["s", "loss"]])',
        "frame",
    ],
)
def test_a_frame_of_a_simulation_is_shown_with_no_table(shown):
    code = f"""{SETTING}
import pandas as pd
rows, s = [], 1.0
for t in range(50):
    s = s + 0.01 * (a - p * s * n)
    rows.append({{"t": t, "s": s, "loss": p * s}})
frame = pd.DataFrame(rows)
{shown}
"""
    outcome = outcome_of(chapter(code))
    assert outcome.shown[0][0].controls == ("a", "p", "n")
    assert outcome.tables == ()
