from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.commands import built, problems
from support.readers import axe_violations, scrolls_sideways, set_controls

CHAPTER = r"""
# Sums

```scenario
draw = seeds(3)
apples = [3, 5, 8][draw]
side = slider(0, 4, step=1, value=2, label="Side")
(
    question("Twice {{ apples }}?", answer=2 * apples, hint="Add it to itself.", explanation="Doubling, *walrus*."),
    question("One in eleven?", answer=1 / 11, format=".1%", name="eleven"),
    question("About a fifth?", answer=0.2, tolerance=0.1),
    question("Is {{ side }} above two?", options=["$x > 2$", "No"], answer="$x > 2$" if side > 2 else "No"),
    question("A thousand and a bit?", answer=1234),
    question("One over {{ side }}?", answer=np.divide(1, side), controls=[]),
    question(f"Thrice {apples}?", options=[2 * apples, 3 * apples], answer=3 * apples),
)
```

Go back to [](#eleven).
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    built(folder, {"content/index.md": CHAPTER})
    return folder / "site"


def reply(page, number, text):
    question = page.locator(".question").nth(number - 1)
    question.locator(".blank input").fill(text)
    question.locator(".blank input").press("Enter")
    return question.get_attribute("data-mark")


def choose(question, option):
    question.locator(".option").nth(option).click()
    question.get_by_role("button", name="Check").click()
    return question.get_attribute("data-mark")


def test_numbers_are_marked_as_readers_type_them(site, open_page):
    page = open_page(site / "index.html")
    cases = {
        1: {"6": "right", "６": "right", " 6.0 ": "right", "12/2": "right", "6.01": "wrong", "six": "no_number"},
        2: {"9.1": "right", "9,09 %": "right", "1/11": "right", "10": "wrong", "0.09": "wrong"},
        3: {"0.3": "right", "0.1": "right", "0.31": "wrong", "25%": "right", "2×10^-1": "right", "−0.2": "wrong"},
        5: {"1,234": "right", "1 234": "right", "1.234": "wrong", "1200": "rounded", "": "no_number"},
    }
    assert {n: {text: reply(page, n, text) for text in marks} for n, marks in cases.items()} == cases


def test_a_wrong_try_opens_the_hint_and_a_right_one_the_answer(site, open_page):
    page = open_page(site / "index.html")
    first = page.locator(".question").first
    reply(page, 1, "5")
    expect(first.get_by_role("status")).to_have_text("Not right. Try again.")
    expect(first.get_by_text("Add it to itself.")).to_be_visible()
    expect(first.get_by_text("walrus")).to_be_hidden()
    reply(page, 1, "6")
    expect(first.get_by_text("walrus")).to_be_visible()


def test_new_numbers_ask_afresh(site, open_page):
    page = open_page(site / "index.html")
    first, last = page.locator(".question").first, page.locator(".question").last
    reply(page, 1, "6")
    first.get_by_role("button", name="New numbers").click()
    expect(first.locator(".prompt")).to_have_text("Twice 5?")
    expect(first.locator(".blank input")).to_have_value("")
    expect(first.locator(".result")).to_be_hidden()
    assert [reply(page, 1, text) for text in ("6", "10")] == ["wrong", "right"]
    expect(last.locator(".option")).to_have_text(["10", "15"])
    assert [choose(last, 0), choose(last, 1)] == ["wrong", "right"]


def test_a_choice_starts_empty_and_follows_its_controls(site, open_page):
    page = open_page(site / "index.html")
    question = page.locator(".question").nth(3)
    assert page.locator(".question :checked").count() == 0
    question.get_by_role("button", name="Check").click()
    expect(question.get_by_role("status")).to_have_text("Choose an answer first.")
    assert [choose(question, 0), choose(question, 1)] == ["wrong", "right"]
    question.get_by_role("slider").press("ArrowRight")
    assert [choose(question, 1), choose(question, 0)] == ["wrong", "right"]
    expect(question.locator(".result math")).to_be_visible()
    set_controls(page, side=0)
    assert reply(page, 6, "0") == "no_answer"


def test_progress_outlives_the_visit_until_it_is_cleared(site, open_page):
    page = open_page(site / "index.html")
    # From a server, since Chromium does not always tell a new tab what a file's page has only just stored.
    page.context.route("**/*", lambda route: route.fulfill(path=site / urlsplit(route.request.url).path[1:]))
    page.goto("http://localhost/index.html")
    page.evaluate("explorable.ready")
    assert reply(page, 2, "9.1") == "right"
    later = page.context.new_page()
    later.goto(page.url)
    question = later.locator(".question").nth(1)
    expect(question.locator(".blank input")).to_have_value("9.1")
    expect(later.get_by_text("Solved", exact=True).filter(visible=True)).to_have_count(1)
    question.get_by_role("button", name="Clear").click()
    expect(page.locator(".question").nth(1).locator(".blank input")).to_have_value("")
    later.reload()
    later.evaluate("explorable.ready")
    expect(question.locator(".solved")).to_be_hidden()
    expect(question.locator(".blank input")).to_have_value("")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_on_a_phone(site, open_on_phone, scheme):
    page = open_on_phone(site / "index.html", color_scheme=scheme)
    reply(page, 1, "5"), reply(page, 2, "9.1"), reply(page, 5, "x")
    assert axe_violations(page) == []
    assert not scrolls_sideways(page)


def test_without_scripts_the_answer_unfolds(site, open_page):
    question = open_page(site / "index.html", java_script_enabled=False).locator(".question").nth(1)
    expect(question.get_by_role("button")).to_have_count(0)
    expect(question.get_by_text("9.1%")).to_be_hidden()
    question.get_by_text("The answer").click()
    expect(question.get_by_text("9.1%")).to_be_visible()


def test_search_finds_the_prompt_alone_and_links_name_the_question(site):
    index = (site / "assets/search-index.js").read_text(encoding="utf-8")
    assert "One in eleven?" in index
    assert [text for text in ("walrus", "Add it", "9.1%", "1234") if text in index] == []
    assert ">Question 2</a>" in (site / "index.html").read_text(encoding="utf-8")


def test_a_fixed_question_needs_no_control_and_reads_decimal_commas(tmp_path, open_page):
    chapter = '# Frage\n\n```scenario\nquestion("Wie viel?", answer=1.234), question("Und?", answer=1234)\n```'
    built(tmp_path, {"content/index.md": chapter, "content/site.toml": 'language = "de"'})
    page = open_page(tmp_path / "site/index.html")
    assert [reply(page, 1, "1,234"), reply(page, 2, "1.234"), reply(page, 1, "2,5")] == ["right", "right", "wrong"]


def test_mistakes_are_reported_at_their_line(tmp_path):
    calls = {
        'answer="Paris"': "cannot be typed as a number",
        "answer=np.nan": "the answer is nan",
        "answer=1, tolerance=-1": "is not a distance",
        'answer=0, options=["a", "b"]': "not its place in the list",
        'answer="a", options="ab"': "two or more answers",
        "answer=seeds(3), options=[0, 1]": "at some positions",
    }
    files = {f"content/{n}.md": f'```scenario\nquestion("?", {call})\n```' for n, call in enumerate(calls)}
    for number, (line, expected) in enumerate(zip(problems(tmp_path, files), calls.values(), strict=True)):
        assert line.startswith(f"content/{number}.md:2: ") and expected in line
