"""What the browser repeats: right at every state, with far too many states for a table to hide behind."""

from pathlib import Path

import pytest

from support.models import cases_in, has_table_over_controls

SETTING = """
import math
from scipy import integrate, special, stats
a = slider(-3, 3, step=0.001, value=0.7)
p = slider(0, 1, step=0.0001, value=0.3)
n = slider(1, 12, value=5)
on = toggle()
x = np.linspace(-2, 2, 12)
v = np.sin(a * x + p) + x / 7
m = np.outer(v, [1, 2, 3]) + p
k = int(a * 1000) + n
"""

HERE = Path(__file__).parent
PROGRAMS = {line[:40]: f"y = {line}" for line in (HERE / "expressions.txt").read_text("utf-8").splitlines()}
PROGRAMS |= cases_in(HERE / "arithmetic.txt")

DISTRIBUTIONS = [
    "beta.{}(np.linspace(-0.5, 1.5, 9), a, b)",
    "norm.{}(x, a, b)",
    "uniform.{}(x, a / 4, b)",
    "expon.{}(x, scale=a * b)",
    "gamma.{}(x, a, scale=b)",
    "chi2.{}(x, a + b)",
    "t.{}(x, a, loc=b)",
    "lognorm.{}(x, a, scale=b)",
    "logistic.{}(x, a, b)",
    "weibull_min.{}(x, a, scale=b)",
    "pareto.{}(x, a, scale=b)",
    "cauchy.{}(x, a, b)",
    "binom.{}(x, n, p)",
    "binom.{}(np.rint(100_000 * p) + x, 100_000 - n, p)",
    "poisson.{}(x, p * n)",
    "nbinom.{}(x, a, p)",
]
ONLY_DENSITIES = [
    "invgamma.pdf(x, a, scale=b)",
    "f.pdf(x, a, b)",
    "laplace.pdf(x, a, b)",
    "halfnorm.pdf(x, a, b)",
    "rayleigh.pdf(x, scale=a * b)",
    "gumbel_r.pdf(x, a, b)",
    "bernoulli.pmf(x, p * b / 10)",
    "geom.pmf(x, p * b / 10)",
    "betabinom.pmf(x, n, a, b)",
    "hypergeom.pmf(x, 3000, n, int(b * 100))",
    "beta.logpdf(np.linspace(0, 1, 5), a, b)",
    "binom.logpmf(x, n, p)",
]


@pytest.mark.parametrize("name", PROGRAMS)
def test_needs_no_table(evaluator, name):
    assert evaluator.agrees(SETTING + PROGRAMS[name]).tables == ()


def _calls():
    for call in DISTRIBUTIONS:
        yield call.format("pmf" if call.startswith(("binom", "poisson", "nbinom")) else "pdf")
        yield call.format("cdf")
    yield from (call.format("sf") for call in DISTRIBUTIONS if not call.startswith("cauchy"))
    yield from ONLY_DENSITIES


@pytest.mark.parametrize("call", list(_calls()))
def test_densities_match_scipy_at_poles_and_outside_the_support(evaluator, call):
    controls = {
        "a": "slider(0.5, 10, step=0.01, value=2)",
        "b": "slider(0.5, 10, step=0.01, value=2)",
        "n": "slider(0, 2000, value=10)",
        "p": "slider(0, 1, step=0.001, value=0.5)",
    }
    used = "\n".join(f"{name} = {control}" for name, control in controls.items())
    outcome = evaluator.agrees(f"from scipy import stats\n{used}\nx = np.arange(-1, 8, 0.5)\ny = stats.{call}")
    assert not has_table_over_controls(outcome)
