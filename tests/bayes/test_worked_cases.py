"""Worked problems with known answers. Where a figure was published, the test names its source.

On GitHub those are AllenDowney/ThinkBayes2, pymc-devs/pymc-resources, StatsWithR/book, 3b1b/3Blue1Brown.com,
boostorg/histogram, and the R4DS book club's notes at r4ds.github.io/bookclub-bayes_rules.
"""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from explorable import bayes


def six_digits(expected):
    return approx(np.array(expected), rel=1e-5, abs=1e-12)


def test_the_dog_and_the_sandwich():
    result = bayes.update(0.05, 0.9, 0.1)
    assert (result.posterior, result.evidence, result.likelihood_ratio) == six_digits([0.321429, 0.14, 9])
    assert result.text == "32.1%"


def test_three_heads_and_a_tail():
    prior = bayes.Beta(1, 1)
    posterior = prior.update(3, 4)
    assert prior.evidence(3, 4, ordered=True) == approx(0.05)
    assert prior.evidence(3, 4) == approx(0.2)
    assert posterior.pdf(0.7) == approx(2.058)
    assert posterior.pdf(0.7) * prior.evidence(3, 4, ordered=True) / prior.pdf(0.7) == approx(0.1029)
    assert posterior.pdf(0.7) * prior.evidence(3, 4) / prior.pdf(0.7) == approx(0.4116)
    assert (posterior.mean, posterior.mode) == six_digits([0.666667, 0.75])


def test_seven_heads_in_ten():
    prior = bayes.Beta(2, 2)
    posterior = prior.update(7, 10)
    assert posterior == bayes.Beta(9, 5)
    assert (posterior.mean, posterior.sd, posterior.above(0.5)) == six_digits([0.642857, 0.123718, 0.866577])
    assert posterior.interval() == six_digits([0.385738, 0.861421])
    assert posterior.hdi() == six_digits([0.401307, 0.873688])
    assert (prior.evidence(7, 10), prior.bayes_factor(7, 10)) == six_digits([0.111888, 1.04736])


def test_seven_heads_in_ten_by_abc():
    bias = bayes.Beta(2, 2).sample(400_000)
    result = bayes.rejection(bias, np.random.default_rng(1).binomial(10, bias), observed=7, tolerance=2)
    assert (result.mean, result.sd) == approx((0.62381, 0.156159), abs=0.001)


def test_librarian_or_farmer():
    """Grant Sanderson, "Bayes' theorem", 3Blue1Brown (2019), gives 16.7%."""
    result = bayes.update(1 / 21, 0.4, 0.1)
    assert result.text == "16.7%"
    assert (result.posterior, result.evidence, result.likelihood_ratio) == six_digits([0.166667, 0.114286, 4])


def test_mammography():
    """Gerd Gigerenzer's seminar question, retold at stockpicks4you.com as 9 of 98 positives in 1,000 women."""
    result = bayes.update(0.01, 0.9, 0.09)
    assert result.posterior == approx(9 / 98, abs=0.0005)
    assert (result.posterior, result.evidence, result.likelihood_ratio) == six_digits([0.0917431, 0.0981, 10])


def test_monty_hall():
    """Allen Downey, Think Bayes, 2nd edition, chapter 2."""
    result = bayes.weigh([1, 1, 1], [0.5, 1, 0])
    assert result.posterior == approx([1 / 3, 2 / 3, 0])
    assert result.evidence == approx(0.5)


def test_a_die_shows_one_then_seven():
    """Think Bayes, chapter 3."""
    result = bayes.weigh_in_turn([1, 1, 1], [[1 / 6, 1 / 8, 1 / 12], [0, 1 / 8, 1 / 12]])
    assert result.posterior[1:] == six_digits([[0.444444, 0.333333, 0.222222], [0, 0.692308, 0.307692]])
    assert result.evidence[-1] == six_digits(0.00752315)


def test_three_positive_elisa_tests():
    """Clyde and others, An Introduction to Bayesian Thinking, chapter 1, gives 0.12, 0.93 and 0.999."""
    result = bayes.weigh_in_turn([0.00148, 0.99852], [[0.93, 0.01]] * 3)
    assert result.posterior[1:, 0] == approx([0.12, 0.93, 0.999], abs=0.005)
    assert result.posterior[1:, 0] == six_digits([0.121145, 0.927638, 0.999162])
    assert result.evidence[-1] == six_digits(0.00119145)


def test_six_waters_in_nine_tosses():
    """Richard McElreath, Statistical Rethinking, 2nd edition, chapter 3, in the PyMC developers' port."""
    water = np.linspace(0, 1, 100)
    assert bayes.grid(water, 1, stats.binom.logpmf(6, 9, water)).below(0.5) == approx(0.17183313110747475)
    exact = bayes.Beta(1, 1).update(6, 9)
    assert (exact.below(0.5), exact.mean) == six_digits([0.171875, 0.636364])


def test_central_and_shortest_intervals_differ():
    """Statistical Rethinking, chapter 3, in the PyMC port, which draws from a 100-point grid."""
    water = np.linspace(0, 1, 100)
    drawn = bayes.samples(bayes.grid(water, 1, stats.binom.logpmf(3, 3, water)).sample(10_000))
    assert drawn.interval(0.5) == approx((0.70707071, 0.93939394), abs=0.011)
    assert drawn.hdi(0.5) == approx((0.84848485, 1), abs=0.011)
    exact = bayes.Beta(1, 1).update(3, 3)
    assert exact.interval(0.5) == six_digits([0.707107, 0.930605])
    assert exact.hdi(0.5) == six_digits([0.840896, 1])
    assert (exact.mode, exact.mean) == approx((1, 0.8))


def test_fraud_calls():
    """Johnson, Ott and Dogucu, Bayes Rules!, chapter 5, by way of the R4DS book club's notes."""
    posterior = bayes.Gamma(10, 2).update([6, 2, 2, 1])
    assert posterior == bayes.Gamma(21, 6)
    assert (posterior.mean, posterior.sd) == six_digits([3.5, 0.763763])
    assert posterior.interval() == six_digits([2.16656, 5.14806])
    assert posterior.hdi() == six_digits([2.07322, 5.0229])


def test_hippocampal_volume():
    """Bayes Rules!, chapter 5, by way of the R4DS book club's notes."""
    posterior = bayes.Normal(6.5, 0.4).update(5.735, count=25, sigma=0.5)
    assert (posterior.mean, posterior.sd) == approx((5.78, 0.09701425))
    assert posterior.interval() == six_digits([5.58986, 5.97014])
    assert posterior.predict(0.5).sd == six_digits(0.509325)


def test_the_spun_euro():
    """Think Bayes, chapter 10, whose biased model is a 101-point grid without the fair point."""
    bias = np.linspace(0, 1, 101)
    fit = stats.binom.logpmf(140, 250, bias)
    posterior, biased = bayes.grid(bias, 1, fit), bayes.grid(bias, bias != 0.5, fit)
    assert posterior.mean == approx(0.5595238095238095)
    assert posterior.interval(0.9) == approx((0.51, 0.61))
    assert bayes.bayes_factor(fit[50], biased.log_evidence) == approx(2.142596851801358)
    flat = bayes.Beta(1, 1)
    assert flat.update(140, 250).mean == six_digits(0.559524)
    assert flat.update(140, 250).interval(0.9) == six_digits([0.507904, 0.610606])
    assert flat.bayes_factor(140, 250) == six_digits(2.09765)


def test_a_prior_with_a_step():
    """Statistical Rethinking, chapter 3's exercises, in the PyMC port, which draws from a 100-point grid."""
    coarse, fine = (
        bayes.grid(water, water >= 0.5, stats.binom.logpmf(8, 15, water))
        for water in (np.linspace(0, 1, 100), bayes.midpoints(0, 1, 200_000))
    )
    assert coarse.hdi(0.9) == approx((0.50505051, 0.71717172), abs=0.011)
    assert fine.hdi(0.9) == six_digits([0.5, 0.712044])
    assert fine.interval(0.9) == six_digits([0.509438, 0.745741])
    assert fine.mean == six_digits(0.606657)


@pytest.mark.parametrize(("most", "mean"), [(500, 207.079228), (1000, 333.419893), (2000, 552.179017)])
def test_the_locomotive(most, mean):
    """Think Bayes, chapter 5."""
    fleet = np.arange(1, most + 1)
    posterior = bayes.grid(fleet, 1, stats.randint.logpmf(60, 1, fleet + 1))
    assert (posterior.mean, posterior.mode) == approx((mean, 60))


def test_newcombs_timings_of_light():
    """Simon Newcomb's 1882 data, from Gelman and others, Bayesian Data Analysis, chapter 3, in the PyMC port."""
    timings = np.array([
        28, 26, 33, 24, 34, -44, 27, 16, 40, -2, 29, 22, 24, 21, 25, 30, 23, 29, 31, 19, 24, 20,
        36, 32, 36, 28, 25, 21, 28, 29, 37, 25, 28, 26, 30, 32, 36, 26, 30, 22, 36, 23, 27, 27,
        28, 27, 31, 27, 26, 33, 26, 32, 32, 24, 39, 28, 24, 25, 32, 25, 29, 27, 28, 29, 16, 23,
    ])  # fmt: skip
    centre, spread = bayes.midpoints(10, 30, 4000), bayes.midpoints(0, 20, 80)
    fit = sum(stats.norm.logpdf(timing, centre[:, None], spread) for timing in timings)
    posterior = bayes.grid2d(centre, spread, 1, fit)
    assert posterior.x.hdi(0.94) == approx((23.69, 28.77), abs=0.05)
    assert posterior.x.hdi(0.94) == approx((23.6883, 28.7359), abs=0.005)
    assert (posterior.x.mean, posterior.y.mean) == six_digits([26.1993, 10.9557])


def test_eleven_odd_socks():
    """Think Bayes, chapter 20."""
    random, count, drawn = np.random.default_rng(0), 1_000_000, 11
    socks = random.negative_binomial(4.615387278106716, 0.1333334, count)
    unseen_pairs = np.round(socks // 2 * random.beta(15, 2, count))
    matched, awaited = socks < drawn, np.zeros(count)
    for taken in range(drawn):
        pick = random.random(count) * (socks - taken)
        matched |= pick < awaited
        new_pair = (pick >= awaited) & (pick < awaited + 2 * unseen_pairs)
        awaited, unseen_pairs = awaited + new_pair, unseen_pairs - new_pair
    result = bayes.rejection(socks, matched, observed=False)
    assert result.acceptance == approx(0.114896, abs=0.001)
    assert result.median == 44
    assert result.mean == approx(46.0127, abs=0.15)
    assert result.interval(0.9) == approx((26, 74), abs=1)


def test_ten_thousand_flips():
    flat = bayes.Beta(1, 1)
    posterior = flat.update(5067, 10_000)
    assert (posterior.mean, posterior.sd, posterior.above(0.5)) == six_digits([0.506699, 0.0049988, 0.909868])
    assert posterior.interval() == six_digits([0.4969, 0.516495])
    assert posterior.pdf(posterior.mode) == six_digits(79.8016)
    assert flat.log_evidence(5067, 10_000, ordered=True) == six_digits(-6934.95)
    assert (flat.evidence(5067, 10_000), flat.bayes_factor(5067, 10_000)) == six_digits([9.999e-05, 32.5155])
    bias = bayes.midpoints(0, 1, 2000)
    on_a_grid = bayes.grid(bias, 1, 5067 * np.log(bias) + 4933 * np.log1p(-bias))
    assert (on_a_grid.mean, on_a_grid.log_evidence) == six_digits([0.506699, -6934.95])


def test_the_poles_of_jeffreys_prior():
    """Brown, Cai and DasGupta (2001), by way of Boost.Histogram's tests, give 0.065 to 0.648 for 2 of 7."""
    prior = bayes.Beta(0.5, 0.5)
    assert prior.update(2, 7).interval() == six_digits([0.0647283, 0.647662])
    none = prior.update(0, 7)
    assert none.interval() == six_digits([6.76865e-05, 0.292436])
    assert none.hdi() == six_digits([0, 0.232465])
    assert (none.mean, none.mode, none.pdf(0)) == (0.0625, 0, np.inf)
    assert np.array(prior.hdi_pieces(0.5)) == six_digits([[0, 0.146447], [0.853553, 1]])
    assert prior.pdf(bayes.midpoints(0, 1, 200)).mean() == six_digits(0.972777)


def test_one_suspect_in_a_million():
    """The defender's fallacy, from a dictionary entry at sciref.net: 1 in 10,000."""
    result = bayes.update(1e-6, 1, 0.01)
    assert (result.posterior, result.evidence, result.likelihood_ratio) == six_digits([9.99901e-05, 0.010001, 100])
    assert (bayes.percent(result.prior), result.text) == ("0.0001%", "0.01%")


def test_no_die_can_show_thirteen():
    result = bayes.weigh([1, 1, 1], [0, 0, 0])
    assert result.impossible
    assert result.evidence == 0
    assert result.text(0) == "undefined, because the data are impossible under this model"


def test_a_prior_that_excludes_the_truth():
    rate = bayes.midpoints(0, 0.2, 1_000_000)
    small = bayes.grid(rate, 1, stats.binom.logpmf(30, 100, rate))
    assert (small.mean, small.evidence, small.mode) == six_digits([0.188074, 0.00035135, 0.2])
    assert small.interval() == six_digits([0.160307, 0.199658])
    large = bayes.grid(rate, 1, stats.binom.logpmf(7000, 10_000, rate))
    assert not large.impossible
    assert (large.mean, 0.2 - large.mean, large.log_evidence) == six_digits([0.199968, 3.19882e-05, -5840.34])
