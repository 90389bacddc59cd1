"""The book in a browser, opened from disk."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from support.projects import REPOSITORY
from support.readers import set_controls

CONTENT = REPOSITORY / "content"
PAGES = sorted(
    re.sub(r"\d+-", "", path.relative_to(CONTENT).with_suffix("").as_posix()) for path in CONTENT.rglob("*.md")
)

MOVE_ALL_SLIDERS = """end => {
    for (const input of document.querySelectorAll("input[type=range]")) {
        input.value = input[end];
        for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, {bubbles: true}));
    }
    return explorable.set({});
}"""


@pytest.fixture
def read(open_page, course_site):
    return lambda name, **options: open_page(course_site / f"{name}.html", **options)


def expect_text(page, text):
    expect(page.locator("main")).to_contain_text(text)


def drawing(figure):
    figure.scroll_into_view_if_needed()
    return figure.locator(".chart-stage").screenshot()


def test_the_first_chapter_responds_when_reached_from_the_home_page(read):
    page = read("index")
    page.locator("main").get_by_role("link", name="Did the dog take the sandwich?").first.click()
    page.evaluate("explorable.ready")
    figure = page.locator("#figure-1")
    before = drawing(figure)
    figure.get_by_role("slider").first.press("ArrowRight")
    expect(figure.locator("figcaption")).to_contain_text(f"{0.06 * 0.9 / (0.06 * 0.9 + 0.94 * 0.1):.1%}")
    assert drawing(figure) != before

    page.get_by_role("button", name="Switch to that story").click()
    expect_text(page, "the article is fake goes from 20% to 75.0%")
    set_controls(page, prior=0, if_false=0)
    expect(figure.locator("figcaption")).to_contain_text("the data are impossible")


def test_the_sixth_chapter_responds(read):
    page = read("one-page")
    figure = page.locator("#figure-1")
    before = drawing(figure)
    figure.get_by_role("slider", name="Heads").press("End")
    exact = stats.beta(2 + 30, 2 + 3)
    expect_text(page, "interval runs from {:.3f} to {:.3f}".format(*exact.interval(0.95)))
    expect_text(page, f"{stats.binom.pmf(30, 33, 0.5) / stats.betabinom.pmf(30, 33, 2, 2):.4g}")
    assert drawing(figure) != before

    set_controls(page, draws=1000, batch=2)
    draws = exact.ppf(np.random.default_rng(2).random(1000))
    expect(page.locator("tr", has_text="Mean").locator("td").nth(-2)).to_have_text(f"{draws.mean():.3f}")


def test_adding_a_tail_reworks_the_fraction(read):
    page = read("piece-by-piece")
    page.locator("#figure-1").get_by_role("button", name="Add T").click()
    expect(page.locator("#density")).to_contain_text(f"{0.7**3 * 0.3**2:.4g}")
    expect(page.locator("#density")).to_contain_text(f"{stats.beta.pdf(0.7, 4, 3):.3f}")


def test_curves_and_equation_share_their_colours(read):
    page = read("piece-by-piece")
    page.locator("#figure-4").scroll_into_view_if_needed()
    set_controls(page, alpha=2)
    curves = page.locator("#figure-4 .mark-line path:visible").evaluate_all(
        "paths => paths.map(path => getComputedStyle(path).stroke)"
    )
    likelihood, prior, _, posterior = page.locator("#density .live").evaluate_all(
        "values => values.map(value => getComputedStyle(value.parentElement).color)"
    )
    assert curves == [prior, likelihood, posterior]
    assert len(set(curves)) == 3


def test_redrawing_the_prior_frees_the_posterior(read):
    page = read("grid")
    expect_text(page, "With your prior and 30 clicks, the posterior mean is 0.188")
    set_controls(page, sketch=[0.5] * 25)
    expect_text(page, f"With your prior and 30 clicks, the posterior mean is {31 / 102:.3f}")
    set_controls(page, sketch=[0] * 25)
    expect_text(page, "makes any data impossible")


def test_every_ready_made_scenario_follows_its_controls(read):
    page = read("gallery/ready-made")
    set_controls(page, before=0.5, base_rate=0.5, observation="Opens door 2", heads=0, seen=2)
    set_controls(page, sketch=[1] * 21, seen_2=2)
    expect_text(page, f"the probability of a fire is {0.95 / 1.05:.1%}")
    expect_text(page, f"is cracked with probability {0.85 / 0.92:.1%}")
    expect_text(page, "most probably behind Door 3")
    expect_text(page, "plausibly from {:.2f} to {:.2f}".format(*stats.beta(3, 11).interval(0.95)))
    expect_text(page, re.compile(r"After 2 of the beads, the best bet for the jar is .Even"))
    expect_text(page, f"About {stats.gamma.mean(4 + 7 + 1, scale=1 / 2):.1f} buses")
    set_controls(page, tolerance=20)
    expect_text(page, "The 10,000 simulations that came close enough put the share at about 0.50")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_holds_together_with_its_sliders_at_either_end(read, name):
    page = read(name, viewport={"width": 1280, "height": 12_000})
    for end in ("min", "max"):
        page.evaluate(MOVE_ALL_SLIDERS, end)
        expect(page.locator(".chart-failure:visible")).to_have_count(0)
        expect(page.locator("main")).not_to_contain_text(re.compile(r"\b(nan|NaN|Infinity|inf)\b"))
