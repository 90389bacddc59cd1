import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.readers import Reader, axe_violations, expect_sentence, get, scrolls_sideways, set_controls

PAGES = ["index.html", "coin.html", "controls.html", "widgets.html", "more/règle de Bayes.html", "404.html"]
LIGHT, DARK = "rgb(255, 255, 255)", "rgb(22, 24, 29)"


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765


def chart_text_colour(page):
    label = page.locator("#figure-1 .view svg text:visible").first
    return label.evaluate("text => getComputedStyle(text).fill")


@pytest.mark.parametrize("name", PAGES)
def test_a_phone_page_is_accessible_and_does_not_scroll_sideways(book, open_on_phone, name):
    page = open_on_phone(book / name, color_scheme="dark", reduced_motion="reduce")
    unfold(page)
    assert not scrolls_sideways(page)
    assert axe_violations(page) == []


def test_search_is_accessible(book, open_page):
    page = open_page(book / "widgets.html")
    assert axe_violations(page) == []
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill("the")
    expect(page.locator("dialog li").first).to_be_visible()
    assert axe_violations(page) == []


def test_dark_mode_follows_the_system_until_switched_and_keeps_the_state(book, open_page):
    page = open_page(book / "coin.html", color_scheme="dark")
    body, switch = page.locator("body"), page.get_by_role("button", name="Dark mode")
    set_controls(page, heads=1)
    expect(body).to_have_css("background-color", DARK)
    assert brightness(chart_text_colour(page)) > 0.55

    switch.click()
    expect(body).to_have_css("background-color", LIGHT)
    expect(switch).to_have_attribute("aria-pressed", "false")
    expect_sentence(page, "After 1 head")
    assert brightness(chart_text_colour(page)) < 0.45

    other = page.context.new_page()  # the browser stores the choice in the background; another tab sees when it has
    other.goto(page.url)
    other.wait_for_function("Object.values(localStorage).includes('light')", timeout=10_000)
    other.close()
    page.reload()
    expect(body).to_have_css("background-color", LIGHT)
    switch.click()
    expect(body).to_have_css("background-color", DARK)
    page.emulate_media(color_scheme="light")
    expect(body).to_have_css("background-color", LIGHT)


def test_print_from_dark_mode_is_dark_on_white_with_everything_open(book, open_page):
    page = open_page(book / "coin.html", color_scheme="dark")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", LIGHT)
    assert brightness(chart_text_colour(page)) < 0.45
    expect(page.locator("#figure-2 .view svg:visible").first).to_be_visible()
    expect(page.locator(".masthead")).to_be_hidden()
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("#figure-2")).to_be_hidden()


def test_print_states_the_controls_values(book, open_page):
    page = open_page(book / "controls.html")
    set_controls(page, amount=2_000, plan="a=b & c", double=True)
    page.emulate_media(media="print")
    panel = page.locator(".controls").first
    expect(panel.get_by_label("Amount: value")).to_be_visible()
    expect(panel.locator(".option:visible")).to_have_text(["a=b & c"])
    assert panel.locator(".state").evaluate("state => getComputedStyle(state, '::after').content") == '"on"'

    page = open_page(book / "widgets.html")
    page.emulate_media(media="print")
    expect(page.locator(".steps li:visible")).to_have_count(3)
    assert page.locator(".answer").first.evaluate("answer => answer.checkVisibility()")


def test_without_scripts_everything_is_there(book, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((book / "coin.html").as_uri())
        expect_sentence(page, f"After 7 heads the mean is {9 / 14:.3f}, by Equation 1 and Figure 1.")
        expect(page.locator("#figure-1 .view svg:visible").first).to_be_visible()
        expect(page.get_by_label("Heads: value")).to_have_value("7")
        expect(page.locator("button:visible")).to_have_count(0)

        page.goto((book / "widgets.html").as_uri())
        expect(page.locator(".steps li:visible")).to_have_count(3)
        page.get_by_text("Reveal the answer").first.click()
        expect(page.locator(".answer").first).to_be_visible()


def test_notes_and_controls_stand_in_the_margin_of_a_wide_window(book, open_page):
    page = open_page(book / "coin.html")
    text = page.locator(".chapter > p").first.bounding_box()
    for selector in (".margin", "#figure-1 .controls"):
        assert page.locator(selector).bounding_box()["x"] > text["x"] + text["width"]


def test_on_a_phone_controls_stay_with_their_figure_and_dragging_does_not_scroll(book, open_on_phone):
    page = open_on_phone(book / "coin.html")
    page.locator("#figure-1").evaluate("figure => figure.scrollIntoView()")
    expect(page.locator("#figure-1 .view")).to_be_in_viewport(ratio=1)
    expect(page.locator("#figure-1 .controls")).to_be_in_viewport(ratio=1)

    tails = page.get_by_role("slider", name="Tails")
    tails.evaluate("slider => slider.scrollIntoView({block: 'center'})")
    scrolled = page.evaluate("scrollY")
    Reader(page, "touch").drag(tails, (0.2, 0.5), (0.4, 0.5), (0.6, -3), (1, -5))
    page.wait_for_function("explorable.get('tails') === 20")
    assert page.evaluate("scrollY") == scrolled


@pytest.mark.parametrize("window", [(700, 420), (640, 330), (360, 740)])
def test_the_header_stays_within_reach(book, open_page, window):
    page = open_page(book / "coin.html", viewport=dict(zip(("width", "height"), window, strict=True)))
    page.locator("#figure-1").evaluate("figure => figure.scrollIntoView()")
    for selector in (".open-contents", ".open-search", "#figure-1 .chart-stage"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


def test_every_stop_of_the_keyboard_shows_its_focus(book, open_page):
    page = open_page(book / "widgets.html")
    for _ in range(45):
        page.keyboard.press("Tab")
        outline = page.evaluate("getComputedStyle(document.querySelector(':focus')).outlineStyle")
        assert outline != "none"


def test_reduced_motion_stops_transitions(book, open_page):
    toggle = open_page(book / "controls.html", reduced_motion="reduce").get_by_role("checkbox")
    expect(toggle).to_have_css("transition-duration", "0s")


def test_sentences_respond_while_vega_is_still_loading_and_after_it_fails(book, browser):
    with browser.new_context() as context:
        page, held = context.new_page(), []

        def answer(route):
            path = urlsplit(route.request.url).path
            return held.append(route) if "/vega." in path else route.fulfill(path=book / path[1:])

        page.route("**/*", answer)
        with page.expect_request("**/vega.*"):
            page.goto("http://book.test/coin.html", wait_until="domcontentloaded")
            page.locator("#figure-1").scroll_into_view_if_needed()
        page.get_by_role("slider", name="Heads").press("End")
        expect_sentence(page, f"After 20 heads the mean is {22 / 27:.3f}")
        page.route("**/vega.*", lambda route: route.abort())
        held[0].abort()
        expect(page.locator("#figure-1").get_by_role("alert")).to_be_visible()
        page.evaluate("explorable.ready")
        set_controls(page, tails=0)
        assert get(page, "mean") == pytest.approx(22 / 24)
        expect_sentence(page, f"After 20 heads the mean is {22 / 24:.3f}")
