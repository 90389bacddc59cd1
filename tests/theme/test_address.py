from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from support.readers import expect_sentence, get, set_controls

VALUES = {
    "amount": range(1_000, 100_001, 1_000),
    "rate": [step / 200 for step in range(41)],
    "width": [1, 2, 5, 10],
    "plan": ["yearly", "</script><b>&'", "a=b & c"],
    "month": range(1, 13),
    "double": [False, True],
}


def wait_for_query(page, query):
    page.wait_for_function("query => location.search === query", arg=query)


def visit_query(page, query):
    """As if a script had put it in the history, which is much quicker than loading the page again."""
    page.evaluate(
        """query => {
            for (const search of ["?-elsewhere", "?" + query.replaceAll("#", "%23")]) {
                history.replaceState(null, "", search);
                dispatchEvent(new PopStateEvent("popstate"));
            }
        }""",
        query,
    )


def shared_query(page):
    """Following any link writes the address at once."""
    return page.evaluate("""() => {
        const link = document.body.appendChild(document.createElement("a"));
        link.click();
        link.remove();
        return location.search.slice(1);
    }""")


def test_reload_keeps_the_state_and_the_anchor_without_adding_history(book, open_page):
    page = open_page((book / "controls.html").as_uri() + "?from=mail#again")
    entries = page.evaluate("history.length")
    for amount in range(1_000, 61_000, 1_000):
        set_controls(page, amount=amount, double=True)
    wait_for_query(page, "?from=mail&amount=60000&double=true")
    page.reload()
    expect_sentence(page, "Interest is 6,000,")
    expect(page.get_by_label("Amount: value")).to_have_value("60,000")
    expect(page.locator(":target")).to_have_text("Again")
    assert page.evaluate("history.length") == entries

    set_controls(page, amount=30_000, double=False)
    wait_for_query(page, "?from=mail")


def test_back_undoes_no_move(book, open_page):
    page = open_page(book / "controls.html")
    set_controls(page, amount=2_000)
    page.get_by_role("link", name="Again").first.click()
    set_controls(page, amount=4_000)
    page.locator("[rel=next]").click()
    page.wait_for_url("**/widgets.html")
    page.go_back()
    expect_sentence(page, "Interest is 200,")
    page.go_back()
    wait_for_query(page, "?amount=4000")
    expect(page.get_by_role("slider", name="Amount")).to_have_attribute("aria-valuetext", "4,000")


def live(page, name):
    page.wait_for_url(f"**/{name}*")
    page.evaluate("explorable.ready")


def test_a_chapter_keeps_its_state_by_whichever_way_the_reader_returns(book, open_page):
    page = open_page(book / "widgets.html")
    set_controls(page, time=7, coins=[0, 0, 1])
    page.get_by_text("Reveal the answer").first.click()
    page.get_by_role("button", name="Next step").click()

    def by_neighbours():
        page.locator("[rel=prev]").click()
        live(page, "controls.html")
        page.locator("[rel=next]").click()

    def by_search():
        page.keyboard.press("Control+k")
        page.get_by_role("searchbox").fill("distance")
        page.locator("dialog li a").click()

    for way in (by_neighbours, page.locator("[aria-current=page]").click, by_search, page.go_back, page.reload):
        way()
        page.wait_for_load_state()
        expect_sentence(page, "Distance 49.")
        expect(page.locator(".outcome")).to_have_text(list("TTH"))
        expect(page.locator(".answer").first).to_be_visible()
        expect(page.locator(".steps li:visible")).to_have_count(2)


def test_a_links_own_state_wins_and_back_leaves_it_again(book, open_page):
    page = open_page(book / "controls.html")
    set_controls(page, amount=2_000, double=True)
    page.goto((book / "controls.html").as_uri() + "?rate=0.1")
    expect_sentence(page, "Interest is 3,000,")
    page.go_back()
    expect_sentence(page, "Interest is 200,")


def test_a_pin_is_part_of_the_link_and_reset_clears_it(course_site, open_page):
    page = open_page(course_site / "gallery/epidemic.html")
    pin = page.get_by_role("button", name="Pin")
    set_controls(page, r0=4)
    pin.click()
    expect(pin).to_have_attribute("aria-pressed", "true")
    set_controls(page, vaccinated=0.5)

    shared = open_page(f"{(course_site / 'gallery/epidemic.html').as_uri()}?{shared_query(page)}#figure-1")
    expect(shared.get_by_role("button", name="Pin")).to_have_attribute("aria-pressed", "true")
    curves = shared.locator(".mark-line path")
    expect(curves).to_have_count(4)
    assert len(set(curves.evaluate_all("paths => paths.map(path => path.getAttribute('d'))"))) == 4
    shared.get_by_role("button", name="Reset").click()
    expect(curves).to_have_count(2)
    assert shared_query(shared) == ""


def test_a_bad_link_leaves_the_page_consistent(book, open_page):
    page = open_page((book / "controls.html").as_uri() + "?amount=1e12&rate=&plan=never&nobody=1&__proto__=2&month=13")
    expect_sentence(page, "Interest is 5,000,")
    expect_sentence(page, "Plan yearly for 90 days.")
    expect(page.get_by_label("Amount: value")).to_have_value("100,000")


def test_any_state_comes_back_from_its_address(book, open_page):
    page = open_page(book / "controls.html")

    @settings(max_examples=30)
    @given(st.fixed_dictionaries({name: st.sampled_from(values) for name, values in VALUES.items()}))
    def check(state):
        set_controls(page, **state)
        visit_query(page, shared_query(page))
        assert {name: get(page, name) for name in state} == state

    check()


def test_any_array_comes_back_from_its_address(book, open_page):
    page = open_page(book / "widgets.html")

    @settings(max_examples=30)
    @given(st.lists(st.integers(0, 1), min_size=3, max_size=5), st.lists(st.floats(0, 1), min_size=11, max_size=11))
    def check(coins, shape):
        set_controls(page, coins=coins, shape=shape)
        visit_query(page, shared_query(page))
        assert (get(page, "coins"), get(page, "shape")) == (coins, shape)

    check()


@pytest.mark.parametrize("name", ["controls.html", "widgets.html"])
def test_any_address_gives_values_that_the_controls_can_take(book, open_page, name):
    page = open_page(book / name)
    names = list(VALUES) if name == "controls.html" else ["coins", "shape"]
    texts = st.text() | st.floats().map(str) | st.text("01_.-e9")
    queries = st.lists(st.tuples(st.sampled_from(names) | st.text(), texts)).map(urlencode) | st.text("amount=%&1+?")

    @settings(max_examples=40)
    @given(queries)
    def check(query):
        visit_query(page, query)
        state = page.evaluate("names => names.map(name => explorable.get(name))", names)
        if name == "controls.html":
            assert all(value in VALUES[key] for key, value in zip(names, state, strict=True))
            amount, rate, *_, double = state
            expect_sentence(page, f"Interest is {amount * rate * (2 if double else 1):,.0f},")
        else:
            coins, shape = state
            assert 3 <= len(coins) <= 5 and set(coins) <= {0, 1}
            assert len(shape) == 11 and all(0 <= y <= 1 for y in shape)

    check()


def test_a_figure_offers_its_link(book, open_page):
    page = open_page(book / "coin.html", permissions=["clipboard-read", "clipboard-write"])
    set_controls(page, heads=9)
    page.locator("#figure-1").get_by_role("button", name="Link").click()
    expect(page.locator("#figure-1 .copy-link")).to_have_text("Link copied")
    assert page.evaluate("navigator.clipboard.readText()") == (book / "coin.html").as_uri() + "?heads=9#figure-1"
