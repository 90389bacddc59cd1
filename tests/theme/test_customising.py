import re

import pytest
from playwright.sync_api import expect

from explorable.cache import Cache
from explorable.errors import BuildError
from explorable.render import Entry
from explorable.render.theme import Theme
from explorable.settings import read_settings
from support.projects import REPOSITORY, build_site, explorable, write_project
from support.readers import expect_sentence, set_controls

GUIDE = (REPOSITORY / "docs" / "theme.md").read_text(encoding="utf-8")


def example(language):
    return re.search(rf"^(`+){language}\n(.*?)^\1$", GUIDE, re.MULTILINE | re.DOTALL)[2]


@pytest.fixture(scope="module")
def custom(tmp_path_factory):
    """A project made of the guide's own examples."""
    files = {
        "content/site.toml": """
            title = "Mine"
            language = "fr"
            css = ["extra.css"]
            scripts = ["extra.js"]
            [words]
            reset = "Réinitialiser"
            step_count = "Étape {number} sur {count}"
            """,
        "content/extra.css": example("css"),
        "content/extra.js": "explorable.ready.then(() => document.body.dataset.extra = 'ran');",
        "content/gauge.md": example("markdown") + "\n!!! steps\n    - One\n    - Two\n",
        "templates/page.html": example("jinja"),
        "templates/partials/header.html": "<header>My own header</header>",
    }
    return build_site(tmp_path_factory.mktemp("custom"), files)


def test_templates_styles_words_and_scripts_can_be_replaced(custom, open_page):
    page = open_page(custom / "gauge.html")
    expect(page.locator("footer")).to_contain_text("A gauge, from Mine.")
    expect(page.locator("body > header")).to_have_text("My own header")
    expect(page.locator("body")).to_have_css("font-family", "Palatino, serif")
    expect(page.locator("body")).to_have_attribute("data-extra", "ran")
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    expect(page.locator(".reset")).to_have_text("Réinitialiser")
    expect(page.locator(".stepper")).to_contain_text("Étape 1 sur 2")


def test_a_widget_in_a_chapter_reads_and_sets_the_state(custom, open_page):
    page = open_page(custom / "gauge.html")
    expect(page.locator("meter")).to_have_js_property("value", 0.3)
    page.get_by_role("button", name="A perfect score").click()
    expect(page.locator("meter")).to_have_js_property("value", 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("templates/contents.html", "\n{% blok x %}", "templates/contents.html:2: this is not valid Jinja"),
        ("templates/partials/footer.html", "\n\n{{ site.titel }}", "templates/partials/footer.html:3: "),
        ("templates/contents.html", '{% extends "bse.html" %}', "there is no template `bse.html`"),
        ("templates/contents.html", '{% extends "contents.html" %}', 'name the original, "theme/contents.html"'),
        ("templates/base.html", "é".encode("latin-1"), "templates/base.html:1: this file is not UTF-8"),
        ("templates/css/theme.css", '\n@import "gone.css";', "templates/css/theme.css:2: there is no file `gone.css`"),
        ("templates/js/shell.js", "\nexport default 1;", "templates/js/shell.js:2: this import or export cannot be"),
        ("templates/js/dom.js", 'import { a } from "./shell.js";', "imports this file in turn; break the circle"),
        (
            "content/site.toml",
            '[words]\nserch = "x"',
            "site.toml:2: the theme has no word `serch`; did you mean `search`?",
        ),
        ("content/site.toml", '[words]\nsearch_count = "{n}"', "site.toml:2: `search_count` has no gap `{n}`"),
    ],
)
def test_a_mistake_is_reported_at_its_line(tmp_path, name, text, message):
    write_project(tmp_path, {name: text.encode() if isinstance(text, str) else text})
    with pytest.raises(BuildError, match=re.escape(message)):
        Theme(read_settings(tmp_path), tmp_path, Cache(tmp_path / "cache")).shared([Entry("a.html", "A", "A")], [])


def test_an_exported_book_keeps_links_state_and_search(book, tmp_path, open_page, browser):
    result = explorable("export", book.parent, "-o", tmp_path / "book.html")
    assert result.returncode == 0, result.stderr
    page = open_page(tmp_path / "book.html")
    page.get_by_role("link", name="Plain controls").click()
    page.get_by_role("button", name="a large loan").wait_for()
    page.evaluate("explorable.ready")
    set_controls(page, amount=2_000)

    page.get_by_role("button", name="Search").click()
    page.get_by_role("searchbox").fill("xylophone")
    page.locator("dialog a").first.click()
    expect(page.locator("h3:target")).to_have_text("Xylophone")
    page.go_back()
    expect_sentence(page, "Interest is 100,")

    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "book.html").as_uri())
        expect(page.locator("h1")).to_have_count(5)
        expect(page.locator(".figure .view svg:visible").first).to_be_visible()
        page.get_by_role("link", name="link", exact=True).click()
        expect(page.locator("h2:target")).to_have_text("The curves")
