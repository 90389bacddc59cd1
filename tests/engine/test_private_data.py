"""Rows of a data file stay out of the page.

Two files with different rows give the same results at every position. Whatever then differs between their pages can
only have come from the rows.
"""

from pathlib import Path

import numpy as np
import pytest

from support.commands import built
from support.models import cases_in, chapter, outcome_of, refusal_of

SETTING = """
age, pay = np.loadtxt("staff.csv", delimiter=",", skiprows=1, unpack=True)
line = slider(30_000, 130_000, step=10_000, value=60_000)
oldest = slider(30, 45, step=5, value=40)
"""
HELPERS = {
    "content/payroll.py": """
        from functools import cache
        import numpy as np
        def read():
            return np.loadtxt("staff.csv", delimiter=",", skiprows=1)[:, 1]
        remembered = cache(read)
        PAY = read()
        HALVED = PAY / 2
        TOP = PAY.max() / 1000
        FEW = np.sort(PAY)[-3:]
        class Book:
            pay = PAY + 0
        def above(level):
            return sum(1 for amount in PAY if amount > level)
        def vectorised(level):
            return (PAY > level).sum()
        def read_and_count(level):
            return (read() > level).sum()
        """,
    "content/report.py": """
        from payroll import PAY
        DOUBLED = PAY * 2
        def count(level):
            return (DOUBLED > 2 * level).sum()
        """,
}
PROGRAMS = cases_in(Path(__file__).with_name("private.txt"))


def staff(seed):
    """The same people to within the sliders' steps, whatever the seed, in an order of its own."""
    same, own = np.random.default_rng(0), np.random.default_rng(seed)
    age = same.integers(5, 10, 20) * 5 + own.integers(1, 5, 20)
    pay = same.integers(3, 12, 20) * 10_000 + own.integers(100, 9900, 20)
    return {"content/staff.csv": "age,pay\n" + "".join(f"{age[i]},{pay[i]}\n" for i in own.permutation(20))}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_page_is_the_same_whatever_the_rows(name):
    first, second = (outcome_of(chapter(SETTING + PROGRAMS[name], "{{ y }}"), HELPERS | staff(seed)) for seed in (1, 2))
    assert first.model == second.model
    assert (first.values, first.shown) == (second.values, second.shown)


def site_of(folder, seed, settings="", *options):
    text = "{{ (pay[age <= oldest] > line).mean():.0% }} earn more."
    files = {"content/a.md": "# Pay\n\n" + chapter(SETTING, text), "content/site.toml": settings, **staff(seed)}
    return built(folder / str(seed), files, "-j", "1", *options)


def test_no_published_file_depends_on_the_rows(tmp_path):
    assert site_of(tmp_path, 1) == site_of(tmp_path, 2)


@pytest.mark.parametrize("permission", [('public = ["staff.csv"]',), ("", "--public-data")])
def test_a_page_may_hold_rows_that_are_declared_public(tmp_path, permission):
    assert site_of(tmp_path, 1, *permission) != site_of(tmp_path, 2, *permission)


def test_one_public_file_does_not_publish_another():
    code = SETTING + 'bonus = np.loadtxt("bonus.csv")\ny = (pay > line).sum() + (bonus > line).sum()'
    files = {"content/bonus.csv": "1\n2\n"}
    first, second = (outcome_of(chapter(code, "{{ y }}"), files | staff(seed), ("bonus.csv",)) for seed in (1, 2))
    assert first.model == second.model


FINE_SLIDERS = "a, b, c = (slider(0, 1, step=0.001, value=0.5) for _ in range(3))\n"


def test_results_too_many_to_precompute_are_refused_with_the_way_out():
    markdown = chapter(SETTING + FINE_SLIDERS, "{{ (pay * a + age * b > line * c).mean() }}")
    message = refusal_of(markdown, staff(1))
    assert message.startswith("content/a.md:8:")
    assert "`public`" in message
    assert outcome_of(markdown, staff(1), ("staff.csv",)).tables == ()


def test_a_helper_that_reads_data_leaves_other_arrays_free():
    code = f"import payroll\n{FINE_SLIDERS}x = np.linspace(0, 1, 9)"
    assert outcome_of(chapter(code, "{{ (a * x * x + b * x + c).max() }}"), HELPERS | staff(1)).tables == ()


@pytest.mark.parametrize(
    "summary",
    [
        "np.median(pay[1:])",
        "(pay - pay.max()).mean()",
        "pay[:3].mean()",
        "np.interp(np.linspace(0, age.max()), age, pay).mean()",
        "np.polyfit(age, pay, 1)[0] / 2",
        "len(np.resize(pay, 42)) + 1",
        "np.resize(pay, 42).shape[0] + 1",
        "int((np.resize(pay, 42) > 0).sum())",
        "float(np.corrcoef(age, pay)[0, 1])",
        "int(age.max())\ntypical = np.sum([46, 47, 48, 49])",
        "np.loadtxt('staff.csv', delimiter=',', skiprows=1)[:, 1].mean()",
        "sum(amount / 1000 for amount in pay) / len(pay)",
        "0\ndef spread(values):\n    middle = values.mean()\n    return (values - middle).std()\ntypical = spread(pay)",
        "0\ntop, typical = pay.max(), len(pay)",
        "{'top': pay.max(), 'mean': pay.mean()}['mean']",
        "0\nfrom scipy import stats\ntypical = stats.linregress(age, pay).slope",
        "0\nfrom scipy.optimize import curve_fit\n(typical,), _ = curve_fit(lambda x, k: k * x, age, pay, [pay[0]])",
        "0\nfrom scipy.optimize import minimize\ntypical = minimize(lambda m: ((pay - m) ** 2).mean(), [1.0]).x[0]",
        "0\nimport pandas as pd\ntypical = pd.read_csv('staff.csv').groupby(age > 40).pay.mean().iloc[0]",
        "0\nclass Fit:\n    def __init__(self, y):\n        self.top, self.m = y[0], y.mean()\ntypical = Fit(pay).m",
        "0\nimport json\nwith open('settings.json') as file:\n    typical = json.load(file)['rate']",
    ],
)
def test_a_summary_of_the_rows_can_feed_any_number_of_sliders(summary):
    code = f"{SETTING}{FINE_SLIDERS}typical = {summary}"
    files = staff(1) | {"content/settings.json": '{"rate": 0.25}'}
    assert outcome_of(chapter(code, "{{ typical * a * b * c }}"), files).tables == ()


def test_a_value_from_a_column_that_is_shown_can_feed_any_number_of_sliders():
    code = f"{SETTING}{FINE_SLIDERS}last = pay.max()\nfloor = np.linspace(0, pay.min()).mean()\n"
    shown = "plot.scatter(age, pay) + plot.lines(age, {'fit': a * floor + b * last + c * age - age.min()})"
    assert outcome_of(chapter(code + shown), staff(1)).tables == ()
    assert "`public`" in refusal_of(chapter(code + shown.replace("age, pay", "age, age")), staff(1))


def test_a_column_of_a_frame_that_is_shown_can_be_computed_with():
    code = f"{FINE_SLIDERS}import pandas as pd\nstaff = pd.read_csv('staff.csv')\nplot.scatter(staff.age, staff.pay)"
    misses = "{{ ((staff.pay - (a * staff.age) ** 2 - b * staff.age - c * staff.pay.iloc[0]) ** 2).sum() }}"
    assert outcome_of(chapter(code, misses), staff(1)).tables == ()


def test_objects_that_python_shares_do_not_become_data():
    code = f"{SETTING}{FINE_SLIDERS}about = [pay.dtype, (), pay]\nx = (a * np.arange(5, dtype=np.dtype(float)))[()]"
    assert outcome_of(chapter(code, "{{ (x * b + c).sum() }}"), staff(1)).tables == ()
