import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorable import bayes


@pytest.mark.parametrize(
    ("probability", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.5, "50.0%"),
        (0.01, "1.0%"),
        (0.0092, "0.92%"),
        (0.00004, "0.004%"),
        (0.99996, "99.996%"),
        (0.999162, "99.916%"),
        (1e-6, "0.0001%"),
        (5e-324, "<0.0001%"),
        (1 - 1e-15, ">99.9999%"),
        (float("nan"), "undefined"),
    ],
)
def test_examples(probability, text):
    assert bayes.percent(probability) == text


def test_decimals():
    assert [bayes.percent(0.0917431, decimals) for decimals in (0, 2)] == ["9%", "9.17%"]
    assert bayes.percent(0.996, 0) == "99.6%"


@given(st.floats(0, 1, exclude_min=True, exclude_max=True), st.integers(0, 4))
def test_what_is_uncertain_never_reads_as_certain(probability, decimals):
    shown = float(bayes.percent(probability, decimals).strip("<>%"))
    assert 0 < shown < 100
    assert shown == pytest.approx(100 * probability, abs=0.51 * 10**-decimals + 1e-4)


def test_results_too_extreme_for_a_float_do_not_read_as_certain():
    lopsided = bayes.weigh([1, 1], log_likelihood=[0, -5000])
    assert (lopsided.text(0), lopsided.text(1)) == (">99.9999%", "<0.0001%")
    assert bayes.update(0.5, 1, 1e-30).text == ">99.9999%"
    assert bayes.percent(bayes.from_odds(1e30)) == ">99.9999%"
    assert bayes.percent(bayes.Beta(7000, 3000).above(0.5)) == ">99.9999%"
    assert bayes.percent(bayes.Normal(0, 1).below(-50)) == "<0.0001%"


def test_results_that_are_certain_read_as_certain():
    assert (bayes.update(0.3, 0.5, 0).text, bayes.update(0, 0.5, 0.5).text) == ("100%", "0%")
    assert bayes.weigh([1, 1, 1], [0, 0.3, 0]).text(1) == "100%"
    assert bayes.percent(bayes.grid(bayes.midpoints(0, 1, 7)).below(2)) == "100%"
