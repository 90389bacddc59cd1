"""Previews of references, and live values in maths, as a reader meets them."""

import pytest
from playwright.sync_api import expect

from support.projects import build_site, explorable

BOOK = {
    "content/site.toml": 'numbered = true\nbibliography = "refs.bib"',
    "content/refs.bib": "@book{laplace, author = {P. Laplace}, title = {Essai}, year = 1814}",
    "content/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"/>',
    "content/01-rule.md": r"""
        # The rule

        See [](#power), [](#curve) and [@laplace].

        ![A dot](dot.svg){#dot}

        ```scenario
        n = slider(1, 40, step=1, value=1)
        p = 0.7 ** n
        figure(plot.lines(np.arange(3), {"y": p * np.arange(3)}), caption="A line.", name="curve")
        ```

        $$ a + b + c + d + e + f + g + h = \val{p:.4g} + \val{p:.4g}^2 + \val{p:.4g} \label{power} $$
    """,
    "content/part/02-odds.md": r"""
        # Odds

        See [](#dot), [](#curve) and \eqref{power}.

        ```scenario
        plot.lines([0, 1], {"y": [0, 1]})
        ```
    """,
    "content/plain.md": "# Plain\n\n[A link](01-rule.md)",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("book"), BOOK)


def link(page, text):
    return page.locator("p > a[data-preview]", has_text=text)


def test_a_preview_shows_its_target_as_it_is_now(site, open_page):
    page = open_page(site / "rule.html")
    page.evaluate("explorable.set({n: 2})")
    link(page, "Equation 1.1").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("0.49")
    link(page, "Figure 1.2").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Figure 1.2 A line.")
    expect(page.get_by_role("tooltip").locator("svg:visible")).to_have_count(1)
    expect(page.get_by_role("tooltip").locator("input")).to_have_count(0)
    page.mouse.move(0, 0)
    expect(page.get_by_role("tooltip")).to_have_count(0)


def test_the_keyboard_opens_and_closes_a_preview_that_fits_a_phone(site, open_page):
    page = open_page(site / "rule.html", viewport={"width": 360, "height": 740})
    link(page, "Figure 1.2").focus()
    page.keyboard.press("Tab")
    expect(link(page, "Laplace 1814")).to_have_accessible_description("Laplace, P. (1814). Essai.")
    box = page.get_by_role("tooltip").bounding_box()
    assert 0 <= box["x"] <= 360 - box["width"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_have_count(0)


@pytest.mark.parametrize("exported", [False, True])
def test_previews_of_another_chapter(site, open_page, exported):
    address = (site / "part/odds.html").as_uri()
    if exported:
        assert explorable("export", site.parent, "-o", site.parent / "book.html").returncode == 0
        address = (site.parent / "book.html").as_uri() + "?-page=part/odds.html"
    page = open_page(address)
    link(page, "Figure 1.1").hover()
    expect(page.get_by_role("tooltip").locator("img")).to_have_js_property("naturalWidth", 60)
    link(page, "Figure 1.2").hover()
    expect(page.get_by_role("tooltip").locator("svg")).to_be_visible()
    link(page, "(1.1)").click()
    expect(page.locator("#power")).to_be_in_viewport()


def test_only_a_page_with_references_loads_their_script(site):
    assert ["assets/references." in (site / name).read_text("utf-8") for name in ("rule.html", "plain.html")] == [
        True,
        False,
    ]


def test_values_in_maths_are_typeset_and_stay_whole(site, open_page):
    page = open_page(site / "rule.html", viewport={"width": 360, "height": 740})
    page.evaluate("explorable.set({n: 30})")
    values = page.locator("#power mn.live")
    expect(values).to_have_text(["2.254 × 10⁻⁵", "(2.254 × 10⁻⁵)", "2.254 × 10⁻⁵"])
    page.wait_for_function(
        "(equation => equation.scrollWidth <= equation.clientWidth)(document.querySelector('#power'))"
    )
