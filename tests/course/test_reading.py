"""The book in a browser, opened from disk."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from support.course import PAGES
from support.readers import get, set_controls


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
    figure.get_by_label("Heads: value").fill("30")
    page.keyboard.press("Enter")
    exact = stats.beta(2 + 30, 2 + 3)
    expect_text(page, "interval runs from {:.3f} to {:.3f}".format(*exact.interval(0.95)))
    expect_text(page, f"{stats.betabinom.pmf(30, 33, 2, 2):.4g}")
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


def type_values(page, **values):
    for name, text in values.items():
        page.locator(f"[data-control={name}] .typed").first.fill(text)
        page.keyboard.press("Enter")
    expect(page.locator(".typed-note:not(:empty)")).to_have_count(0)


def test_the_sliders_take_a_real_test_coin_and_loan(read):
    page = read("rare-disease")
    type_values(page, prevalence="0.1", sensitivity="99.7", false_alarms="0.2")
    expect_text(page, f"{0.001 * 0.997 / (0.001 * 0.997 + 0.999 * 0.002):.2%} are ill")

    page = read("one-page")
    type_values(page, heads="140", tails="110")
    expect_text(page, "interval runs from {:.3f} to {:.3f}".format(*stats.beta(142, 112).interval(0.95)))

    page = read("gallery/loan")
    type_values(page, loan="$412,500", rate="6.875%")
    monthly = 0.06875 / 12
    expect_text(page, f"{412_500 * monthly / (1 - (1 + monthly) ** -360):,.2f} a month")


def test_links_made_with_coarser_sliders_keep_their_values(read):
    rare = [round(digits * 10.0**power, 5) for power in (-3, -2, -1) for digits in (1, 1.2, 1.5, 2, 2.5, *range(3, 10))]
    for name, grids in {
        "rare-disease": {
            "prevalence": [share for share in rare if share <= 0.5],
            "sensitivity": [step / 100 for step in range(50, 101, 7)],
            "false_alarms": [step / 200 for step in range(0, 61, 5)],
        },
        "gallery/loan": {"loan": [50_000, 55_000, 800_000], "rate": [step / 400 for step in range(1, 49, 3)]},
    }.items():
        page = read(name)
        for control, values in grids.items():
            script = "([name, values]) => values.map(value => (explorable.set({[name]: value}), explorable.get(name)))"
            assert page.evaluate(script, [control, values]) == values


def data_of(figure):
    figure.get_by_role("button", name="Data").click()
    expect(figure.locator(".chart-data")).to_be_visible()
    return figure.locator(".chart-data")


def test_the_journey_ends_at_the_flip_that_its_caption_describes(read):
    page = read("converge")
    set_controls(page, flips=109)
    luck = np.random.default_rng([5, get(page, "run")]).integers(0, 20, 1000)
    cells = data_of(page.locator("#figure-2")).locator("tr", has=page.get_by_text("109", exact=True)).locator("td")
    numbers = [float(text) for text in cells.all_inner_texts() if re.fullmatch(r"[\d.]+", text)]
    assert pytest.approx((np.sum(luck[:109] < 14) + 1) / 111, abs=1e-3) in numbers


def test_a_smooth_drawn_prior_gives_one_peak(read):
    page = read("grid")
    page.locator("#figure-2").scroll_into_view_if_needed()
    for centre, spread in [(0.15, 0.06), (0.25, 0.1), (0.4, 0.08)]:
        set_controls(page, sketch=list(np.exp(-(((np.arange(0.01, 0.5, 0.02) - centre) / spread) ** 2) / 2)))
        outline = page.locator("#figure-2 .mark-line path:visible").last.get_attribute("d")
        steps = np.diff([float(y) for y in re.findall(r",(-?[\d.]+)", outline)])
        assert np.count_nonzero(np.diff(np.sign(steps[abs(steps) > 0.05]))) == 1


@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_counted_in_the_plural_when_there_is_one(read, name):
    texts = read(name).evaluate("""async () => {
        const texts = [];
        for (const end of ["min", "max"]) {
            for (const range of document.querySelectorAll("input[type=range]")) {
                for (const position of [0, 1, 2, 3, 4, 5, 6, 7, 8, range[end]]) {
                    range.value = position;
                    range.dispatchEvent(new Event("input"));
                    await null;
                    for (const live of document.querySelectorAll("span.live")) {
                        if (/^1\\b/.test(live.textContent)) texts.push(live.parentElement.textContent);
                    }
                }
            }
        }
        return [...new Set(texts)];
    }""")
    assert re.findall(r"(?<![\d.,])1\s+(?:people|(?!is|has|was)[a-z]+[^s\W]s)\b", " ".join(texts)) == []


def test_the_posterior_over_lines_follows_the_readings(read):
    page = read("line")
    figure = page.locator("#figure-2")
    before = drawing(figure)
    figure.get_by_role("button", name="Readings 5, at 6, 9").press("Shift+ArrowDown")
    design = np.column_stack([np.ones(5), np.arange(2, 7)])
    covariance = np.linalg.inv(design.T @ design + np.diag([1 / 10**2, 1 / 2**2]))
    mean, show = covariance @ design.T @ [4, 4.5, 7, 6.5, 8.5], np.array([1, 14])
    expect_text(page, f"is {stats.norm.sf(16, show @ mean, np.sqrt(show @ covariance @ show)):.1%}.")
    assert drawing(figure) != before
    page.get_by_role("button", name="all the readings away").click()
    expect_text(page, f"the height is 0.0 cm, give or take {np.hypot(10, 14 * 2):.1f}")


def test_the_diagrams_of_the_gallery_give_the_textbook_answers(read):
    page, data = read("gallery/least-squares"), [[1, 2], [3, 7], [9, 4]]
    set_controls(page, data=data)
    expect_text(page, f"has a slope of {stats.linregress(*np.transpose(data)).slope:.2f}")

    page = read("gallery/eigenvectors")
    page.get_by_role("button", name="mirror").click()
    expect_text(page, "one of them by 1.00 and the other by -1.00")
    page.get_by_role("button", name="quarter turn").click()
    expect_text(page, "turned through 90°")

    page = read("gallery/lens")
    set_controls(page, tip=[-6, 1], focus=[2, 0])
    expect_text(page, "the image is 3.0 beyond the lens, upside down, and 0.50 times the size")

    page = read("gallery/gaussian-process")
    set_controls(page, data=[[0, 1]], reach=4, noise=1)
    expect_text(page, f"widest at 10.0, where the standard deviation is {np.sqrt(1 - np.exp(-100 / 16) / 2):.2f}")

    page, angles = read("gallery/epicycles"), 2 * np.pi * np.arange(10) / 10
    set_controls(page, corners=(4 * np.column_stack([np.cos(angles), np.sin(angles)])).tolist())
    expect_text(page, f"has a radius of {4 * np.sinc(1 / 10) ** 2:.2f}")
