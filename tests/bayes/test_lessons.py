"""The ready-made scenarios at their starting values, as a notebook sees them. tests/course moves their controls."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from explorable import bayes
from explorable.errors import UsageError

DICE = {"d6": 1, "d8": 1, "d12": 1}
ROLLS = {"1": [1 / 6, 1 / 8, 1 / 12], "7": [0, 1 / 8, 1 / 12], "13": [0, 0, 0]}


@pytest.mark.parametrize("prior", [0, 1e-6, 1 / 21, 0.00148, 0.5, 0.9993, 1])
def test_two_hypotheses_starts_at_any_prior(prior):
    lesson = bayes.two_hypotheses("Librarian", "Farmer", clue="shy", prior=prior, if_true=0.4, if_false=0.1)
    assert lesson.posterior == approx(0.4 * prior / (0.4 * prior + 0.1 * (1 - prior)))


def test_a_diagnostic_test_gives_both_results():
    lesson = bayes.diagnostic_test(prevalence=0.01, sensitivity=0.9, specificity=0.91)
    assert (lesson.posterior, lesson.after_negative) == approx((0.009 / 0.0981, 0.001 / 0.9019))


def test_a_bayes_table_starts_with_its_first_observation():
    lesson = bayes.bayes_table(DICE, ROLLS)
    assert lesson.posterior == approx({"d6": 4 / 9, "d8": 3 / 9, "d12": 2 / 9})
    assert (lesson.best, lesson.text["d8"], lesson.seen) == ("d6", "33.3%", "1")


def test_sequential_updating_starts_with_all_seen():
    assert bayes.sequential(DICE, ROLLS, ["1", "7"]).posterior == approx({"d6": 0, "d8": 9 / 13, "d12": 4 / 13})
    assert "impossible" in bayes.sequential(DICE, ROLLS, ["1", "13"]).best


@pytest.mark.parametrize(("heads", "tails"), [(7, 3), (0, 0), (5067, 4933)])
def test_a_coin_starts_at_any_counts(heads, tails):
    lesson, exact = bayes.coin(heads, tails, prior=(2.5, 2)), stats.beta(2.5 + heads, 2 + tails)
    assert (lesson.mean, lesson.sd, lesson.low, lesson.high) == approx(
        (exact.mean(), exact.std(), *exact.interval(0.95))
    )


@pytest.mark.parametrize(
    ("settings", "exact"),
    [
        ({"data": "yes or no", "high": 1, "observations": [1, 1, 0], "prior": [0, 1]}, stats.beta(4, 2)),
        ({"data": "counts", "high": 12, "observations": [6, 2, 2, 1]}, stats.gamma(12, scale=1 / 4)),
        ({"data": "waits", "high": 12, "observations": [1, 3] * 10}, stats.invgamma(19, scale=40)),
        ({"data": "measurements", "high": 10, "observations": [4, 6], "noise": 1}, stats.norm(5, 0.5**0.5)),
        ({"data": lambda seen, x: -((seen - x) ** 2) / 2, "high": 10, "observations": [5]}, stats.norm(5, 1)),
    ],
)
def test_a_grid_model_of_each_kind_of_data(settings, exact):
    lesson = bayes.grid_model("Unknown", low=0, **settings)
    assert (lesson.mean, lesson.sd) == approx((exact.mean(), exact.std()), rel=1e-3)
    assert (lesson.low, lesson.high) == approx(exact.interval(0.95), abs=settings["high"] / 200)


def test_abc_with_counts_and_with_a_simulator():
    counted = bayes.abc("Bias", low=0, high=1, observed=7, trials=10)
    assert (counted.mean, counted.sd) == approx((8 / 12, stats.beta.std(8, 4)), abs=0.015)
    measured = bayes.abc("Mean", low=-10, high=10, observed=2, simulate=lambda mean, random: random.normal(mean, 1))
    assert (measured.mean, measured.sd) == approx((2, 1), abs=0.3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: bayes.diagnostic_test(prevalence=0.01, sensitivity=90, specificity=0.9), "`sensitivity` must be"),
        (lambda: bayes.two_hypotheses(prior="5%", if_true=0.9, if_false=0.1), "write 5% as 0.05"),
        (lambda: bayes.bayes_table(DICE, {"1": [0.5, 0.5]}), "2 likelihoods for 3 hypotheses"),
        (lambda: bayes.sequential(DICE, ROLLS, ["1", "133"]), "did you mean `13`"),
        (lambda: bayes.coin(-1, 3), "counts"),
        (lambda: bayes.grid_model("x", low=0, high=1, data="count", observations=[1]), "did you mean `counts`"),
        (lambda: bayes.grid_model("x", low=0, high=1, data="measurements", observations=[1]), "noise"),
        (lambda: bayes.grid_model("x", low=0, high=100, data="yes or no", observations=[1]), "narrow the range"),
        (lambda: bayes.abc("x", low=0, high=1, observed=3), "either `trials` or `simulate`"),
        (lambda: bayes.abc("x", low=0, high=1, observed=30, trials=10), "number of trials"),
        (lambda: bayes.abc("x", low=0, high=1, observed=3, simulate=lambda x, _: np.ones(2)), "one number for each"),
    ],
)
def test_a_teachers_mistakes_are_explained(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
