"""Summaries of fixed rows are worked out in the build. The reference is Vega's picture of the rows themselves."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.figures import figure_in, run

SETUP = """
import pandas as pd
rng = np.random.default_rng(SEED)
staff = pd.DataFrame({"dept": rng.choice(["ops", "dev", "law"], 200), "senior": rng.random(200) < 0.3})
staff["age"], staff["pay"] = rng.integers(18, 70, 200), rng.lognormal(3, 0.4, 200)
staff["a.b"] = staff.pay.where(rng.random(200) < 0.9)
base = alt.Chart(staff).mark_bar()
"""
SUMMARIES = [
    "base.encode(x='dept', y='mean(pay)')",
    "base.encode(x='count()', y=alt.Y('dept').sort('-x'))",
    "base.encode(x='sum(pay)', y=alt.Y('dept').sort('-x'), color='senior')",
    "base.encode(x=alt.X('dept').sort('y'), y='median(pay)', tooltip=['dept', 'count()', 'max(pay)'])",
    "base.encode(x=alt.X('dept').sort(None), y='min(pay)', y2='max(pay)')",
    "base.encode(x=alt.X('pay').bin(maxbins=30), y='count()', color='dept')",
    "base.encode(x=alt.X('age').bin(step=7), y=alt.Y('count()').stack('normalize'), color='senior')",
    "base.encode(x=alt.X('pay').bin(), y='mean(pay)')",
    "base.encode(x=alt.X('a\\\\.b:Q').bin(), y='count()')",
    "base.encode(x='dept', y='mean(a\\\\.b):Q', y2='max(a\\\\.b):Q')",
    "base.mark_rect().encode(x=alt.X('age').bin(), y=alt.Y('pay').bin(), color='count()')",
    "base.mark_line().encode(x='age', y='mean(pay)', color='dept')",
    "base.encode(x='age', y='count()')",
    "base.mark_arc().encode(theta='count()', color='dept')",
    "base.encode(x='dept', y='mean(pay)', column='senior')",
    "base.encode(x='dept', y='mean(pay)') + base.mark_rule().encode(y='mean(pay)')",
    "base.encode(x=alt.X('pay').bin(), y='count()') | base.encode(x='dept', y=alt.Y('count()').title('People'))",
]
OF_THE_ROWS = [
    "base.encode(x=alt.X('dept').sort('-y'), y='mean(pay)', xOffset='senior')",
    "base.encode(x=alt.X('dept').sort(field='age', op='max'), y='mean(pay)')",
    "base.encode(x='dept', y='stdev(pay)', tooltip='mean(pay)')",
    "base.encode(x='count()', y='age')",
    "base.mark_boxplot().encode(x='dept', y='pay')",
    "base.encode(x='dept', y='mean(pay)') + base.mark_point().encode(x='dept', y='pay')",
]


def drawn(folder, code):
    folder.mkdir()
    return figure_in(run(folder, code)).drawing


def beside_vega(folder, code):
    """Our drawing, once its pictures are seen to be those that Vega makes from every row."""
    ours = drawn(folder / "ours", code)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("explorable.figures.prepare.aggregate_ahead", lambda spec: None)
        vegas = drawn(folder / "vegas", code)
    number = r"-?\d*\.?\d+(?:e-?\d+)?"
    for picture, expected in zip(ours.pictures, vegas.pictures, strict=True):
        assert re.sub(number, "0", picture.svg) == re.sub(number, "0", expected.svg)
        found, wanted = (np.array(re.findall(number, each.svg), float) for each in (picture, expected))
        np.testing.assert_allclose(found, wanted, atol=0.11)
    return ours


@pytest.mark.parametrize("chart", SUMMARIES)
def test_a_summary_looks_the_same_without_its_rows(tmp_path, chart):
    drawing = beside_vega(tmp_path, f"SEED = 1{SETUP}{chart}")
    assert max(map(len, json.loads(drawing.script)["datasets"].values())) < 130


@pytest.mark.parametrize("chart", OF_THE_ROWS)
def test_what_needs_the_rows_keeps_them(tmp_path, chart):
    drawing = beside_vega(tmp_path, f"SEED = 1{SETUP}{chart}")
    assert max(map(len, json.loads(drawing.script)["datasets"].values())) == 200


def test_a_mean_publishes_no_row(tmp_path):
    code = "import pandas as pd\nalt.Chart(pd.DataFrame({'age': %s})).mark_bar().encode(y='mean(age)')"
    assert drawn(tmp_path / "first", code % [30, 50]) == drawn(tmp_path / "second", code % [21, 40, 59])


@settings(max_examples=15)
@given(
    st.lists(st.integers(-60, 60), min_size=1, max_size=12),
    st.sampled_from([1, 0.1, 0.05, 0.003, 250]),
    st.integers(2, 40),
)
def test_bins_are_vegas(tmp_path_factory, counts, unit, most):
    values = [round(count * unit, 9) for count in counts]
    chart = f"alt.Chart(pd.DataFrame({{'v': {values}}})).mark_bar().encode(alt.X('v').bin(maxbins={most}), y='count()')"
    beside_vega(tmp_path_factory.mktemp("bins"), f"import pandas as pd\n{chart}")
