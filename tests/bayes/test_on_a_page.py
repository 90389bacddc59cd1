"""The library gives the same answers on a page's live values as it does on plain numbers."""

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx
from scipy import stats

from support.projects import build_site, explorable
from support.readers import get, set_controls

LIBRARY = """
    # Live

    ```scenario
    from scipy import stats

    k = slider(0, 4, step=1, value=2)
    tiny = slider(values=[0, 1e-9, 0.00004, 0.5, 0.99996, 1], value=0.5)

    beta = bayes.Beta(0.5, 0.5).update(k, 4)
    gamma = bayes.Gamma(2, 1).update([k, 3])
    normal = bayes.Normal(0, 1).update(k, count=3, sigma=1)
    x = bayes.midpoints(0, 1, 400)
    grid = bayes.grid(x, 1, stats.binom.logpmf(k, 4, x))
    pair = bayes.grid2d(x[::20], x[::40], 1, k * np.log(x[::20, None] * x[::40]))
    chain = bayes.metropolis(lambda p: -((p - k) ** 2) / 2, start=0, stride=2.4, steps=2000)
    dice = bayes.weigh_in_turn([1, 1], [[0.5, 0.25], [k / 4, 0]])

    expose(
        beta_hdi=np.array(beta.hdi()),
        gamma_interval=np.array(gamma.interval()),
        normal_above=normal.above(1),
        grid_hdi=np.array(grid.hdi()),
        pair_mean=pair.x.mean,
        walked=bayes.samples(chain.draws).mean,
        impossible=dice.impossible[-1],
    )
    ```

    Chance: {{ bayes.percent(tiny) }}; odds {{ bayes.from_odds(bayes.odds(tiny)) }}.

    {{ beta.mode }} {{ beta.predict(2)[1] }} {{ beta.hdi_pieces()[0][0] }} {{ gamma.hdi()[1] }} {{ gamma.predict(k) }}
    {{ grid.mode }} {{ grid.densest().sum() }} {{ grid.sample(3)[0] }} {{ grid.update(np.log(x)).evidence }}
    {{ pair.mode[0] }} {{ pair.sample(3)[1][0] }} {{ pair.densest().sum() }} {{ normal.predict(1).sd }}
"""

LESSONS = """
    # Lessons

    ```scenario
    stain = bayes.two_hypotheses("<b>A & B</b>", "*not*", clue="{{ x }}", prior=1e-6, if_true=1, if_false=0.01)
    stain
    ```

    ```scenario
    many = bayes.coin(5067, 4933)
    many
    ```

    ```scenario
    few = bayes.coin(0, 7, prior=(0.5, 0.5), caption="My own words.")
    few
    ```

    ```scenario
    die = bayes.sequential({"d6": 1, "d8": 1}, {"7": [0, 1 / 8], "13": [0, 0]}, ["7", "13"])
    die
    ```

    Many: {{ many.low:.4f }}. Few: {{ few.high:.4f }}. Best: {{ die.best }}.
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("bayes"), {"content/library.md": LIBRARY, "content/lessons.md": LESSONS})


def test_the_page_agrees_with_plain_python(site):
    result = explorable("check", site.parent)
    assert result.returncode == 0, result.stderr


def test_summaries_follow_a_slider(site, open_page):
    page = open_page(site / "library.html")
    assert get(page, "impossible") is False
    set_controls(page, k=0)
    assert get(page, "beta_hdi") == approx([0, stats.beta.ppf(0.95, 0.5, 4.5)])
    assert get(page, "gamma_interval") == approx(stats.gamma.interval(0.95, 5, scale=1 / 3))
    assert get(page, "normal_above") == approx(stats.norm.sf(1, 0, 0.5))
    assert get(page, "grid_hdi") == approx([0, 1 - 0.05**0.2], abs=1 / 400)
    assert get(page, "pair_mean") == approx(np.arange(0.5, 400, 20).mean() / 400)
    assert get(page, "walked") == approx(0, abs=0.15)
    assert get(page, "impossible") is True


def test_percent_follows_a_slider(site, open_page):
    page = open_page(site / "library.html")
    for chance, text in {0: "0%", 1e-9: "<0.0001%", 0.00004: "0.004%", 0.99996: "99.996%", 1: "100%"}.items():
        set_controls(page, tiny=chance)
        expect(page.locator("main")).to_contain_text(f"Chance: {text};")


def test_lessons_keep_a_teachers_words_and_extreme_numbers(site, open_page):
    page = open_page(site / "lessons.html")
    main = page.locator("main")
    expect(main).to_contain_text("P(<b>A & B</b> | {{ x }}) is 0.01%.")
    expect(page.locator("#figure-1")).not_to_contain_text("0.0%")
    expect(main).to_contain_text("My own words.")
    expect(main).to_contain_text("Many: 0.4969. Few: 0.2924. Best: undefined, because the data are impossible")
    set_controls(page, seen=1, tails_2=0)
    expect(main).to_contain_text(f"Many: 0.4969. Few: {stats.beta.ppf(0.975, 0.5, 0.5):.4f}. Best: d8.")
