"""What only Python can compute: right at every state, and no larger than it has to be."""

import json
import re

import numpy as np
import pytest
from scipy import stats

from support.models import chapter, outcome_of, refusal_of

SETTING = """
import math, random
from scipy import optimize, stats
a = slider(0.5, 3, step=0.5, value=1)
n = slider(0, 6, value=3)
"""

PROGRAMS = {
    "quantile": "y = stats.beta.ppf([0.1, 0.9], a, n + 1)",
    "frozen distribution": "d = stats.gamma(a, scale=n + 1)\ny = [d.ppf(0.3), d.mean(), *d.interval(0.9), d.entropy()]",
    "solver": "y = optimize.minimize_scalar(lambda t: (t - a) ** 2 + n * t).x",
    "method chain": "y = np.polynomial.Polynomial([1, a, n]).deriv().coef.sum()",
    "while loop": "def f(k):\n    steps = 0\n    while k > 1:\n        k, steps = (3 * k + 1 if k % 2 else k // 2), steps + 1\n    return steps\ny = f(9 * n)",
    "recursion": "def fib(k):\n    return k if k < 2 else fib(k - 1) + fib(k - 2)\ny = fib(n + 5)",
    "memoised": "from functools import cache\n@cache\ndef fib(k):\n    return k if k < 2 else fib(k - 1) + fib(k - 2)\ny = fib(n * 9)",
    "tuple": "def f(k):\n    return [i * a for i in range(k)], k * 2\nxs, twice = f(n)\ny = sum(xs) + twice",
    "dictionary": "def f(k):\n    return {'xs': np.array([i for i in range(k)]), 'name': 'n' * k}\nr = f(n)\ny = f\"{r['name']} {r['xs'].sum()}\"",
    "varying shape": "y = np.unique(np.arange(20) % (n + 1)) * a",
    "comprehension": "y = [i**2 + a for i in range(n)]",
    "filtered comprehension": "y = len([i for i in range(30) if i > a * n])",
    "None at one position": "def f(k):\n    for i in range(k):\n        if i == 4:\n            return None\n    return k\nr = f(n)\ny = -1 if r is None else r",
    "chaotic loop": "def f(t):\n    for _ in range(300):\n        t = math.sin(3.1 * t) * 3\n    return t\ny = f(a)",
    "large integers": "y = f'{2 ** (20 * n):,} {math.factorial(5 * n)}'",
    "wrapping integers": "y = str((np.array([3]) ** (12 * n))[0]) + str(np.uint8(200) + np.uint8(n * 20))",
    "single precision": "y = (np.float32(0.1) * np.arange(3, dtype=np.float32) * a).astype(float)",
    "complex numbers": "y = abs(np.exp(1j * a) + n) + (complex(a, n) ** 2).imag",
    "pandas": "import pandas as pd\nt = pd.DataFrame({'g': [0, 0, 1, 1], 'v': [1, np.nan, a, n]})\ny = t.groupby('g').v.mean().to_numpy() + t.v.std()",
    "NaN in sorts and comparisons": "v = np.array([a, np.nan, n])\ny = [*np.sort(v), np.argmax(v), max(v), min(np.nan, a), np.nan < a, v.max()]",
    "empty selection": "v = np.arange(4)\ny = [v[v > n].sum(), v[v > n].max() if (v > n).any() else -1]",
    "raises in the branch not taken": "y = math.log(n) + math.factorial(n - 1) if n > 0 else 0",
    "loops for ever in the branch not taken": "def f(k):\n    while k != 1:\n        k -= 1\n    return k\ny = f(n) if n else 7",
    "type checks": "def f(u):\n    return 1 if isinstance(u, int) else 2 if type(u) is float else 3\ny = [f(n), f(a), f(max(2, a)), np.isscalar(a)]",
    "try": "def f(k):\n    try:\n        return math.log(k)\n    except:\n        return -1\ny = f(n)",
    "try around a condition": "def f(k):\n    try:\n        return list(range(9))[k * 2]\n    except IndexError:\n        return -1\ny = f(n)",
    "shared generator": "rng = np.random.default_rng(1)\nfirst = rng.poisson(a, size=n)\ny = rng.random(2) + first.sum()",
    "generator in a function": "rng = np.random.default_rng(1)\ndef f(k):\n    return sum(rng.random() for _ in range(k))\ny = [f(n), f(2), f(n)]",
    "generator in branches": "rng = np.random.default_rng(1)\ny = [rng.normal() if n > 2 else rng.random(), rng.random()]",
    "np.random.seed": "np.random.seed(4)\nu = np.random.binomial(n, 0.5, size=n)\ny = np.random.rand(2) + u.sum()",
    "reseeding function": "def f(k):\n    np.random.seed(k)\n    return np.random.rand()\ny = [f(n), f(int(a)), np.random.rand()]",
    "random module": "random.seed(n)\ny = [random.random(), random.gauss(a, 1)]",
    "rvs": "y = stats.t(a).rvs(3, random_state=n) + stats.norm.rvs(a, size=3)",
    "shuffle": "deck = np.arange(5)\nnp.random.default_rng(n).shuffle(deck)\ny = deck * 2",
    "function that appends": "log = []\ndef f(k):\n    for i in range(k):\n        log.append(i)\n    return len(log)\ny = [f(n), f(2), len(log)]",
    "function that counts": "calls = 0\ndef f(k):\n    global calls\n    for _ in range(k):\n        calls += 1\n    return calls\ny = [f(n), f(n), calls]",
    "function that changes its argument": "def f(u):\n    while u.sum() < 9:\n        u += 1\nv = np.ones(2) * a\nf(v)\ny = v",
    "sort in place": "v = np.array([2, a, n])\nalias = v\nv.sort()\ny = alias",
    "view in a function": "def f(u):\n    grid = np.zeros((2, 2))\n    grid[0][1] = u\n    return grid\ny = f(a)",
    "rebound name": "c = 1\ndef f(k):\n    return sum(c for _ in range(k))\nfirst = f(n)\nc = 10\ny = [first, f(n)]",
    "changed array": "w = np.ones(3)\nfirst = w * a\nw[0] = 5\ny = first + w",
    "object with state": "class Walk:\n    def __init__(self, step):\n        self.step, self.at = step, 0\n    def go(self, k):\n        for _ in range(k):\n            self.at += self.step + a\n    def twice(self):\n        return 2 * self.at + n\nw = Walk(a)\nw.go(n)\ny = w.twice()",
    "vectorize": "y = np.vectorize(lambda t: t if t > a else n)(np.arange(4))",
    "strings": "y = ('ab' * n).upper()[:3] + repr(a) + f'{n:b} {[a, n]} {a:.{n}f}'",
    "lookup": "y = {0: 'none', 1: 'one'}.get(n, 'many') + ['x', 'y'][n % 2]",
    "lists": "v = [a, n]\nv += [1]\nv.append(2)\ny = sorted(v * 2, key=lambda t: -t)",
    "generator function": "def count(k):\n    for i in range(k):\n        yield i * a\ny = sum(t for t in count(n))",
    "convolution": "y = np.convolve(np.arange(5) * a, np.ones(n + 1), mode='same')",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_plain_python(evaluator, name):
    evaluator.agrees(SETTING + PROGRAMS[name])


def test_runs_once_for_each_distinct_value_of_its_arguments(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        alpha, beta = slider(0.5, 10, step=0.5), slider(0.5, 10, step=0.5)
        heads, tails = slider(0, 20), slider(0, 20)
        y = stats.beta.ppf(0.025, alpha + heads, beta + tails)
    """)
    assert [(table.call, table.entries) for table in outcome.tables] == [("stats.beta.ppf", 60 * 60)]


def test_location_and_scale_add_no_entries(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        df, mu, sd = slider(1, 30), slider(-5, 5, step=0.01), slider(0.1, 5, step=0.01)
        y = stats.t(df, mu, sd).interval(0.9)[1]
    """)
    assert [table.entries for table in outcome.tables] == [30]


def test_only_the_little_that_is_shown_of_a_large_result_is_stored(evaluator):
    outcome = evaluator.agrees("""
        rate, threshold = slider(1, 20), slider(0, 30)
        y = (np.random.default_rng(1).poisson(rate, 50_000) > threshold).mean()
    """)
    assert len(outcome.model) < 8_000


def test_a_row_of_outcomes_feeds_a_table_through_its_counts(evaluator):
    outcome = evaluator.agrees("""
        from scipy import stats
        flips = outcomes("HHT", min_length=1, max_length=12)
        y = stats.beta.ppf(0.5, 1 + flips.sum(), 1 + (flips == 0).sum()) + flips.cumsum()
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
        y = stats.gamma.ppf(x, shape)
        plot.lines(x, {"y": 3 * y})
    """
    drawn, printed = outcome_of(chapter(code)), outcome_of(chapter(code + "    expose(y=y)"))
    assert drawn.tables[0].size < 20_000 < 200_000 < printed.tables[0].size
    (slot,) = json.loads(drawn.model)["loose"]
    ((found,),) = evaluator.read(drawn.model, [int(slot)], [{"shape": 41}])
    expected = 3 * stats.gamma.ppf(np.linspace(0.01, 0.99, 200), 42)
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
                return len([0 for step in steps for _ in range(step)])
            y = simulate(a, b, c, d)
            """,
            "{{ y }}",
        )
    )
    assert re.match(
        r"content/a.md:7: `simulate` .* 104,060,401 times \(832.5 MB\) over `a` \(101 positions\) × `b`", message
    )
    assert "use coarser steps" in message
    assert len(counter.read_text()) < 30
