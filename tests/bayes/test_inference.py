import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

from explorable import bayes
from explorable.errors import UsageError

pytestmark = pytest.mark.filterwarnings("error")

chances = st.floats(0.001, 0.999)


@given(chances, chances, chances)
def test_the_rule_the_odds_form_and_the_table_agree(prior, if_true, if_false):
    result = bayes.update(prior, if_true, if_false)
    expected = prior * if_true / (prior * if_true + (1 - prior) * if_false)
    assert result.posterior == approx(expected)
    assert bayes.from_odds(result.prior_odds * result.likelihood_ratio) == approx(expected)
    assert bayes.from_odds(result.posterior_odds) == approx(expected)
    assert bayes.weigh([prior, 1 - prior], [if_true, if_false]).posterior[0] == approx(expected)


@pytest.mark.parametrize("inputs", [(0.5, 0, 0), (0, 0.9, 0), (1, 0, 0.3)])
def test_an_impossible_clue_reads_as_such(inputs):
    result = bayes.update(*inputs)
    assert result.impossible
    assert "impossible" in result.text


def test_underflow_is_not_impossibility():
    assert bayes.update(1e-200, 1e-200, 0).text == "100%"
    result = bayes.weigh_in_turn([1, 3], [[0.001, 0.001]] * 500)
    assert result.evidence[-1] == 0
    assert not result.impossible.any()
    assert result.posterior[-1] == approx([0.25, 0.75])


def test_a_sequence_is_impossible_from_the_observation_that_makes_it_so():
    assert bayes.weigh_in_turn([1, 1], [[1, 0], [0, 1], [1, 1]]).impossible.tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (bayes.Beta(2.5, 7), stats.beta(2.5, 7)),
        (bayes.Gamma(3, 4), stats.gamma(3, scale=0.25)),
        (bayes.Normal(0.2, 0.5), stats.norm(0.2, 0.5)),
    ],
)
def test_closed_forms_agree_with_scipy(ours, theirs):
    x = np.array([-1, 0.1, 0.6, 2])
    assert (ours.mean, ours.sd, ours.median) == approx((theirs.mean(), theirs.std(), theirs.median()))
    assert np.array([ours.pdf(x), ours.below(x), ours.above(x)]) == approx(
        np.array([theirs.pdf(x), theirs.cdf(x), theirs.sf(x)])
    )
    assert theirs.pdf(ours.mode) > theirs.pdf(ours.mode + np.array([-1e-4, 1e-4])).max()
    low, high = ours.hdi(0.8)
    assert theirs.cdf(high) - theirs.cdf(low) == approx(0.8)
    assert theirs.pdf(low) == approx(theirs.pdf(high), rel=1e-5)
    assert stats.kstest(ours.sample(2000), theirs.cdf).pvalue > 0.01


@pytest.mark.parametrize(("a", "b", "mode"), [(1, 3, 0), (0.5, 1, 0), (1, 0.5, 1), (1, 1, np.nan), (0.5, 0.7, np.nan)])
def test_the_mode_of_a_beta_without_a_hump(a, b, mode):
    assert bayes.Beta(a, b).mode == approx(mode, nan_ok=True)


def test_predictions_and_evidence_are_averages_over_the_prior():
    assert bayes.Beta(9, 5).predict(10) == approx(stats.betabinom.pmf(np.arange(11), 10, 9, 5))
    prior = stats.gamma(10, scale=0.5)
    for counts in ([3], [6, 2, 2, 1]):
        evidence = integrate.quad(lambda r, c=counts: prior.pdf(r) * stats.poisson.pmf(c, r).prod(), 0, 40)[0]
        assert np.exp(bayes.Gamma(10, 2).log_evidence(counts)) == approx(evidence)
    assert bayes.Gamma(10, 2).predict(3) == approx(np.exp(bayes.Gamma(10, 2).log_evidence([3])))


def test_a_grid_approaches_the_closed_form():
    bias, exact = bayes.midpoints(0, 1, 2000), stats.beta(9, 5)
    first = bayes.grid(bias, stats.beta.pdf(bias, 2, 2), 4 * np.log(bias))
    result = first.update(3 * np.log(bias) + 3 * np.log1p(-bias))
    assert result.evidence * 120 == approx(stats.betabinom.pmf(7, 10, 2, 2))
    assert result.density == approx(exact.pdf(bias), abs=1e-6)
    assert (result.sd, result.above(0.5)) == approx((exact.std(), exact.sf(0.5)), abs=1e-6)
    assert result.histogram([0, 0.5, 1]) == approx([2 * exact.cdf(0.5), 2 * exact.sf(0.5)], abs=1e-6)
    heads = np.arange(6)
    assert result.predict(stats.binom.pmf(heads[:, None], 5, bias)) == approx(stats.betabinom.pmf(heads, 5, 9, 5))


def test_a_grid_recovers_points_that_earlier_data_made_vanishingly_improbable():
    bias = bayes.midpoints(0, 1, 1001)
    result = bayes.grid(bias, 1, 5000 * np.log(bias)).update(5000 * np.log1p(-bias))
    assert (result.mean, result.sd) == approx((0.5, stats.beta.std(5001, 5001)))


def test_the_densest_region_of_two_humps_is_in_two_pieces():
    x = bayes.midpoints(-10, 10, 2000)
    inside = bayes.grid(x, stats.norm.pdf(np.abs(x), 5)).densest(0.95)
    assert inside.tolist() == (np.abs(np.abs(x) - 5) < 1.96).tolist()


def test_impossible_data_leave_every_summary_of_a_grid_undefined():
    result = bayes.grid([1, 2, 3], [1, 1, 0], [-np.inf, -np.inf, 0])
    assert result.impossible
    assert result.update([0, 0, 0]).impossible
    assert np.isnan([result.mean, result.sd, result.mode, result.median, result.above(2), *result.hdi()]).all()


def test_a_joint_grid_has_the_marginals_and_correlation_of_its_density():
    x, y = bayes.midpoints(-6, 8, 175), bayes.midpoints(-16, 12, 175)
    exact = stats.multivariate_normal([1, -2], [[1, 1.2], [1.2, 4]])
    result = bayes.grid2d(x, y, 1, exact.logpdf(np.dstack(np.meshgrid(x, y, indexing="ij"))))
    assert (result.x.mean, result.x.sd, result.y.mean, result.y.sd) == approx((1, 1, -2, 2))
    assert result.mode == approx((1, -2))
    assert result.evidence == approx(1 / (14 * 28))
    assert result.predict((x[:, None] - 1) * (y + 2)) == approx(1.2)
    assert np.corrcoef(result.sample(20_000))[0, 1] == approx(0.6, abs=0.02)
    assert result.density[result.densest(0.9)].min() == approx(0.1 * exact.pdf([1, -2]), rel=0.02)


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=40), st.sampled_from([0, 0.025, 0.25, 0.5, 0.75, 1]))
def test_summaries_of_draws_agree_with_numpy(draws, share):
    result = bayes.samples(draws)
    assert (result.mean, result.sd) == approx((np.mean(draws), np.std(draws)), abs=1e-9)
    assert result.quantile(share) == np.quantile(draws, share, method="inverted_cdf")
    ordered, needed = np.sort(draws), -(-len(draws) // 2)
    assert np.ptp(result.hdi(0.5)) == np.min(ordered[needed - 1 :] - ordered[: len(draws) - needed + 1])


def test_metropolis_finds_a_density_from_its_shape():
    chain = bayes.metropolis(lambda p: 8 * np.log(p) + 4 * np.log1p(-p) if 0 < p < 1 else -np.inf, 0.1, 0.3, 40_000)
    assert (chain.draws.mean(), chain.draws.std()) == approx((9 / 14, stats.beta.std(9, 5)), abs=0.004)
    assert np.array_equal(chain.draws[1:], np.where(chain.accepted, chain.proposals, chain.draws[:-1]))


def test_metropolis_walks_in_two_dimensions():
    chain = bayes.metropolis(lambda p: -(p[0] ** 2 + (p[1] / 10) ** 2) / 2, [3, 3], [1.7, 17], 30_000)
    assert chain.draws.std(axis=0) == approx([1, 10], rel=0.04)
    assert 0.3 < chain.acceptance < 0.4


def test_rejection_needs_every_summary_to_match():
    result = bayes.rejection([30, 10, 20], [[1, 5], [1, 9], [2, 4]], observed=[1, 5], tolerance=1)
    assert (result.accepted.tolist(), result.kept, result.mean) == ([True, False, True], 2, 25)


def test_rejection_that_keeps_nothing_is_undefined():
    result = bayes.rejection([0.1, 0.2], [1, 2], observed=9)
    assert result.kept == 0
    assert np.isnan([result.mean, *result.interval()]).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: bayes.update(5, 0.9, 0.1), "write 5% as 0.05"),
        (lambda: bayes.weigh([1, -1], [1, 1]), "negative"),
        (lambda: bayes.weigh([1, 1], [-2, -3]), "log_likelihood"),
        (lambda: bayes.Beta(0, 1), "above 0"),
        (lambda: bayes.Beta(1, 1).update(7, 3), "number of trials"),
        (lambda: bayes.Beta(1, 1).interval(95), "between 0 and 1"),
        (lambda: bayes.grid([3, 2, 1]), "ascending"),
        (lambda: bayes.grid([0, 0.5, 1], [np.inf, 1, np.inf]), "not finite"),
        (lambda: bayes.metropolis(lambda p: -np.inf, 0, 1), "at the start"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
