"""What only Python can compute: right at every state, and no larger than it has to be."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from support.models import cases_in, chapter, outcome_of, refusal_of

SETTING = """
import math, random
from scipy import optimize, stats
a = slider(0.5, 3, step=0.5, value=1)
n = slider(0, 6, value=3)
"""

PROGRAMS = cases_in(Path(__file__).with_name("tables.txt"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_plain_python(evaluator, name):
    evaluator.agrees(SETTING + PROGRAMS[name])


def test_runs_once_for_each_distinct_value_of_its_arguments(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        alpha, beta = slider(0.5, 10, step=0.5), slider(0.5, 10, step=0.5)
        heads, tails = slider(0, 20), slider(0, 20)
        y = stats.betaprime.ppf(0.025, alpha + heads, beta + tails)
    """)
    assert [(table.call, table.entries) for table in outcome.tables] == [("stats.betaprime.ppf", 60 * 60)]


def test_location_and_scale_add_no_entries(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        df, mu, sd = slider(1, 30), slider(-5, 5, step=0.01), slider(0.1, 5, step=0.01)
        y = stats.chi(df, mu, sd).interval(0.9)[1]
    """)
    assert [table.entries for table in outcome.tables] == [30]


def test_only_the_little_that_is_shown_of_a_large_result_is_stored(evaluator):
    outcome = evaluator.agrees("""
        rate, threshold = slider(1, 20), slider(0, 30)
        y = (np.random.default_rng(1).zipf(1 + rate / 10, 50_000) > threshold).mean()
    """)
    assert len(outcome.model) < 8_000


def test_a_row_of_outcomes_feeds_a_table_through_its_counts(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        flips = outcomes("HHT", min_length=1, max_length=12)
        y = stats.betaprime.ppf(0.5, 1 + flips.sum(), 1 + (flips == 0).sum()) + flips.cumsum()
    """)
    assert [table.entries for table in outcome.tables] == [sum(range(2, 14))]


def test_a_drawn_curve_feeds_arithmetic(evaluator):
    evaluator.agrees("""
        x = np.linspace(0, 1, 21)
        prior, heads = curve(x), slider(0, 9)
        posterior = prior * x**heads
        y = np.interp(0.5, np.cumsum(posterior) / posterior.sum(), x)
    """)


def test_a_median_on_a_tie_is_numpys_own(evaluator):
    evaluator.agrees(
        """
        from scipy import stats
        n = slider(1, 60)
        y = np.searchsorted(np.cumsum(stats.binom.pmf(np.arange(61), n, 0.5)), 0.5)
        """,
        count=100,
    )


def test_a_chaotic_loop_at_the_top_level_is_precomputed(evaluator):
    evaluator.agrees("y = r = slider(0.5, 3, step=0.001)\nfor _ in range(80):\n    y = 3 * np.sin(3 * y)")


def test_a_table_that_is_only_drawn_is_rounded_and_one_that_is_printed_is_not(evaluator):
    code = """
        from scipy import stats
        shape = slider(1, 200)
        x = np.linspace(0.01, 0.99, 200)
        y = stats.erlang.ppf(x, shape)
        plot.lines(x, {"y": 3 * y})
    """
    drawn, printed = outcome_of(chapter(code)), outcome_of(chapter(code + "    expose(y=y)"))
    assert drawn.tables[0].size < 20_000 < 200_000 < printed.tables[0].size
    (slot,) = json.loads(drawn.model)["loose"]
    ((found,),) = evaluator.read(drawn.model, [int(slot)], [{"shape": 41}])
    expected = 3 * stats.erlang.ppf(np.linspace(0.01, 0.99, 200), 42)
    assert np.abs(found - expected).max() < np.ptp(expected) / 4000


def test_four_long_sliders_are_refused_before_any_table_is_computed(tmp_path):
    counter = tmp_path / "calls"
    message = refusal_of(
        chapter(
            f"""
            a, b, c, d = slider(0, 100), slider(0, 100), slider(0, 100), slider(0, 100)
            def simulate(*steps):
                with open({str(counter)!r}, "a") as file:
                    file.write(".")
                return len(set(steps))
            y = simulate(a, b, c, d)
            """,
            "{{ y }}",
        )
    )
    assert re.match(
        r"content/a.md:6: `set` .* 104,060,401 times \(832.5 MB\) over `a` \(101 positions\) × `b`", message
    )
    assert "use coarser steps" in message
    assert len(counter.read_text()) < 30


def test_a_refusal_names_the_line_that_forced_the_table():
    code = """
        a, b, c, d = slider(0, 1), slider(0, 1), slider(0, 1), slider(0, 1)
        def settle(x):
            for _ in range(100):
                x = (x * b + c) * d
                x = x / len({x, b})
            return x
    """
    message = refusal_of(chapter(code, "{{ settle(a) }}"))
    assert message.startswith("content/a.md:6: ")
    assert "would have to be precomputed 104,060,401 times" in message


def test_a_polynomial_from_a_table_is_stored_as_its_coefficients(evaluator):
    code = """
    from fractions import Fraction
    def fit(n, a):
        return np.poly1d([float(Fraction(k, n + 1)) + a for k in {n: range(n + 2)}[n]]), None
    y = fit(n, a)[0](np.linspace(0, 1, 2000))
    """
    outcome = evaluator.agrees(SETTING + code.replace("\n    ", "\n"))
    assert 0 < sum(table.size for table in outcome.tables) < 10_000
