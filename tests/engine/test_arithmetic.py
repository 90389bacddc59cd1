"""What the browser repeats: right at every state, with far too many states for a table to hide behind."""

import pytest

from support.models import has_table_over_controls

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

EXPRESSIONS = """
a // 0.1 + a % 0.7 + p % -0.3
k // 7 + k % -5 + k ** 2 - divmod(k, n)[1]
[round(a * 100 + p), round(a + p, 2), round(k + n, -1), round(np.float64(a + p), 1)]
(-1 < a + p <= 2) + (not on) + (on and a > p) + (on or p > a)
~(a > p) + (a > p) + on
(v > 0) + (v > p)
(k & 6) | (k ^ n)
max(a, p, 0.5) + min([a, p]) + abs(a) + max(v) + sum(v) + float(k)
any(v > 1) or all(v > -p)
k in (1, 2, 3) or a * p in [0.0, 1.0]
2 ** -n + n ** 2 + (p + 0.1) ** a
math.exp(a) + math.floor(a + p) + math.ceil(a) + math.log(p + 1, 3) + math.atan2(a, p) + math.erf(a) + math.sqrt(p)
("up" if a > p else "down") + f" {a + p:+08.2f}|{k:,}|{a * p}|{on}"
"{} {x:.1%}".format(k, x=a * p) + "%5.2f %d %s%%" % (a * p, a + p, k) + str(a + p)
", ".join([f"{a * p:.2e}", "b"]) == "b"
np.where(v > p, v, np.nan) + np.clip(v, -p, a) + np.round(v, 2) + np.sinc(v) + np.fmax(v, np.log(v))
np.logaddexp(v, a) + np.nan_to_num(np.sqrt(v)) + np.select([v > 1, v > p], [1, v], -1) + np.polyval([a, p, 1], x)
special.expit(v) + special.ndtr(v) + special.erfc(v) + special.betaln(p + 1, n) + special.xlogy(p, abs(v))
special.betaincinv(n, abs(a) + 0.5, np.array([0, 1e-9, p, 0.975, 1]))
[m.sum(), m.mean(), m.std(ddof=1), m.min(), m.max(), v.prod(), np.ptp(v), np.median(v), np.average(v, weights=abs(x))]
m.sum(axis=0) + m.var(0) + m.max(axis=0) + np.median(m, axis=0) + np.quantile(m, p, axis=0) + m.argmin(0)
m / m.sum(axis=-1, keepdims=True) + m.cumsum(axis=1) + special.softmax(m, axis=0)
np.percentile(v, [5, 50, 100 * p]) + special.logsumexp(m, axis=0)
np.cumprod(v) + np.maximum.accumulate(v) + np.diff(v, prepend=0) + np.roll(v, k) + np.flip(v)
np.trapezoid(m, x, axis=0) + integrate.trapezoid(v, dx=p)
np.sort(v)[::-1] + np.argsort(v) + np.searchsorted(np.sort(v), x) + np.interp(x * a, x, v)
v[:n]
v[-n::2]
v[n::-1]
v[v > p]
len(v[v > p]) + v[:n].size + m[:n].shape[0] + np.count_nonzero(v > a)
v[n - 1] + m[n - 1, 2] + m[-1][0] + x[k % 12]
m[:n, None, 1:]
m[[0, n - 1], [1, 2]]
m[m > 1]
m[..., 0] + m.T[1] + m.reshape(3, -1)[0] + m.ravel()[:12]
np.nonzero(v > p)[0]
np.arange(n) * a * p
np.arange(p, 2 + abs(a), 0.25)
np.linspace(a, p, n)
np.concatenate([v[:n], [a], np.zeros(n), np.full(2, p), np.r_[a, 1], np.append(v, p), np.repeat(v[:2], n), np.tile(v, 2)])
np.stack([v, x]) + np.vstack([x, v]) + np.column_stack([v, v]).T
np.meshgrid(v, x[:n])[0] * np.meshgrid(v, x[:n])[1]
np.subtract.outer(v, x) @ v + m @ np.array([a, p, 1]) + np.dot(v, v) + np.linalg.norm(v)
np.histogram(v, bins=n)[0]
np.histogram(v, bins=np.linspace(-1, 1, 5), weights=abs(x))[0] + np.histogram(v, 4, range=(-2, 2), density=True)[0]
np.bincount((v > p) + (v > a) * 1, minlength=3)
(v * 10).astype(int) + np.zeros_like(v) + np.ones(len(v))
sorted(v, reverse=True)
{"one": a * p, "two": v.sum()}["one" if on else "two"]
stats.norm(a, p + 0.1).pdf(x) + stats.norm.cdf(x, loc=a, scale=p + 0.1)
""".strip().splitlines()

STATEMENTS = [
    "y = np.zeros(4)\ny[1] = a\ny[2:] += p\nalias = y\nalias *= 2",
    "y = v.copy()\ny[y < p] = 0\ny[:n] = 1\ny /= 2",
    "y = np.zeros(20)\ny[0] = p\nfor t in range(1, 20):\n    y[t] = y[t - 1] * a / 3 + 1",
    "def f(u):\n    if u < 0:\n        return -u, 'minus'\n    elif u < 1:\n        u = u * u\n    return u, 'plus'\ny = f(a + p)[0]",
    "def f(u, scale=None):\n    if scale is None:\n        scale = 2\n    if u > 99:\n        raise ValueError\n    return u * scale\ny = f(a * p)",
    "def scaled(by):\n    return lambda u: u * by + p\ny = scaled(a)(x)",
    "y = [math.sin(a * i) * p for i in range(5)]",
    "y = sum(w * u for w, u in zip([a, p], v))",
    "y = {False: np.sin, True: lambda u: u * p}[on](a * p * x)",
    "y = (stats.norm(a, 1) if on else stats.laplace(p, 2)).pdf(x * a * p)",
    "from dataclasses import dataclass\n@dataclass\nclass M:\n    s: float\n    @property\n    def d(self):\n        return stats.norm.pdf(self.s, p)\ny = M(a).d",
    "rng = np.random.default_rng(3)\ny = rng.normal(a, p, 5) + rng.uniform(a, 4, 5) + rng.exponential(p) + rng.random(5)",
    "import pandas as pd\nframe = pd.DataFrame({'x': x})\ny = ((frame.x * a + p) ** 2).mean()",
]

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


@pytest.mark.parametrize("code", [*(f"y = {expression}" for expression in EXPRESSIONS), *STATEMENTS])
def test_needs_no_table(evaluator, code):
    assert evaluator.agrees(SETTING + code).tables == ()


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
