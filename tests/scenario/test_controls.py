import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorable
from explorable.errors import UsageError
from support.models import chapter, outcome_of


def view_of(call):
    return outcome_of(chapter(f"x = {call}")).controls["x"]


@pytest.mark.parametrize(
    ("call", "values"),
    [
        ("slider(0, 1, step=0.01)", [i / 100 for i in range(101)]),
        ("slider(0, 1)", [i / 100 for i in range(101)]),
        ("slider(0, 100_000)", list(range(0, 100_001, 1000))),
        ("slider(1, 20_000)", list(range(1, 20_001))),
        ("slider(1, 7, step=2)", [1, 3, 5, 7]),
        ("slider(0, 1, step=0.3)", [0.0, 0.3, 0.6, 0.9]),
        ("slider(0, 1, step=1 / 3)", [0.0, 1 / 3, 2 / 3, 1.0]),
        ("slider(-np.pi, np.pi, step=np.pi)", [-math.pi, 0.0, math.pi]),
        ("slider(1, 20, log=True)", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20]),
        ("slider(0.01, 0.03, log=True, value=0.011)", [0.01, 0.011, 0.012, 0.015, 0.02, 0.025, 0.03]),
        ("slider(values=np.array([1, 10]))", [1, 10]),
        ("choice(['a', 2, 0.5])", ["a", 2, 0.5]),
    ],
)
def test_positions_are_as_a_person_would_write_them(call, values):
    assert [(type(value), value) for value in view_of(call).values] == [(type(value), value) for value in values]


@settings(max_examples=30)
@given(st.integers(-500, 500), st.integers(1, 99), st.integers(1, 150), st.integers(0, 5))
def test_the_page_finds_every_position_by_its_value(evaluator, first, step, count, decimals):
    exact = [float(Fraction(first + i * step, 10**decimals)) for i in range(count + 1)]
    outcome = outcome_of(chapter(f"x = slider({exact[0]}, {exact[-1]}, step={step / 10**decimals})"))
    found = evaluator.page.evaluate(
        """([json, values]) => {
            const control = createModel(JSON.parse(json)).controls.get("x");
            return values.map((value) => [control.nearest(value), control.valueAt(control.nearest(value))]);
        }""",
        [outcome.model, exact],
    )
    assert found == [[position, value] for position, value in enumerate(exact)]


def test_a_control_is_named_by_its_first_variable():
    code = """
        def make():
            rate = slider(0, 5)
            return rate
        inner = make()
        rate = slider(0, 5)
        alias = rate
        (a, b), others = (toggle(), seeds()), [choice(["x"], label="Which one?")]
    """
    assert list(outcome_of(chapter(code)).controls) == ["rate_2", "rate", "a", "b", "which_one"]


def test_outside_a_build_a_control_is_its_starting_value():
    assert explorable.slider(0, 1, step=0.05, value=0.35) == 0.35
    assert (explorable.choice(["a", "b"], value="b"), explorable.toggle(True), explorable.seeds()) == ("b", True, 0)
    np.testing.assert_array_equal(explorable.outcomes("HHT"), [1, 1, 0])
    np.testing.assert_array_equal(explorable.curve([0, 1], value=0.25), [0.25, 0.25])


@pytest.mark.parametrize(
    "call",
    [
        "slider(1, 0)",
        "slider(0, 1, step=0)",
        "slider(0, 1, step=1e-9)",
        "slider(0, 1, log=True)",
        "slider(0, float('inf'))",
        "slider(0, 1, step=0.5, format='d')",
        "slider(values=[1, 1])",
        "choice([])",
        "choice({'a', 'b'})",
        "choice(['a'], value='b')",
        "toggle('Show')",
        "outcomes('HX')",
        "curve([0, 1], value=2)",
    ],
)
def test_bad_settings_are_refused(call):
    with pytest.raises(UsageError):
        eval(f"explorable.{call}")
