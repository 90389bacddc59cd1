import json

import pytest
import vl_convert
from playwright.sync_api import expect

from support.commands import invoke
from support.projects import write_project

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
BOOK = {
    "content/index.md": "# Home\n\n[Onward](1-part/02-line.md)\n\n$$ x \\label{rule} $$",
    "content/1-part/02-line.md": """
        # A line

        ```scenario
        slope = slider(1, 5, step=1, value=2, label="Slope")
        offset = slider(0, 2, step=1, value=0, label="Offset")
        x = np.arange(4)
        alt.Chart(columns(x=x, y=slope * x + offset)).mark_point().encode(x="x:Q", y="y:Q")
        ```

        It reaches {{ 3 * slope + offset }}, by [](../index.md#rule).

        ![A dot](dot.svg) [The numbers](<the numbers.csv>)
    """,
    "content/1-part/dot.svg": DOT,
    "content/1-part/the numbers.csv": "1,2",
    "content/2-other/line.md": "# Another line",
    "content/draft.md": "---\ndraft: true\n---\n# Unfinished",
    "content/site.toml": 'css = ["look.css"]',
    "content/look.css": "h1 { background-image: url(1-part/dot.svg) }",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("export"), BOOK)


def exported(project, output, *options):
    result = invoke("export", project, "-o", output, *options)
    assert result.exit_code == 0, result.output
    assert list(output.parent.iterdir()) == [output]
    assert not (project / "site").exists()
    return output


def assert_the_line_works(page):
    expect(page.locator("main")).to_contain_text("It reaches 6, by Equation 1")
    page.evaluate("explorable.ready.then(() => explorable.set({slope: 5}))")
    expect(page.locator("main")).to_contain_text("It reaches 15,")
    expect(page.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 7)
    assert page.locator("h1").evaluate("h1 => getComputedStyle(h1).backgroundImage").startswith('url("data:image/svg')
    with page.expect_download() as download:
        page.get_by_text("The numbers").click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("the numbers.csv", "1,2")
    assert page.evaluate("performance.getEntriesByType('resource').filter(({name}) => /^(file|http)/.test(name))") == []


def test_the_whole_book_works_alone(project, tmp_path, open_page):
    book = exported(project, tmp_path / "book.html")
    assert b"Unfinished" not in book.read_bytes()
    page = open_page(book, offline=True)
    page.get_by_text("Onward").click()
    page.wait_for_function("window.explorable")
    assert_the_line_works(page)


def test_a_chapter_works_alone_and_has_no_dead_links(project, tmp_path, open_page):
    page = open_page(exported(project, tmp_path / "line.html", "--chapter", "part/line"), offline=True)
    assert_the_line_works(page)
    targets = page.eval_on_selector_all("a[href]", "links => links.map((link) => link.getAttribute('href'))")
    assert [target for target in targets if not target.startswith(("#", "data:", "https:"))] == []


def test_a_chapter_links_to_the_published_site_and_ignores_other_chapters_faults(tmp_path):
    files = {
        "content/01-a.md": "[B](02-b.md#x)",
        "content/02-b.md": "$\\alhpa$",
        "content/site.toml": 'url = "https://example.org/book"',
    }
    for name in ("a", "01-a", "content/01-a.md", "a.html"):
        file = exported(write_project(tmp_path / "project", files), tmp_path / "out/a.html", "--chapter", name)
        assert b'href="https://example.org/book/b.html#x"' in file.read_bytes()


@pytest.mark.parametrize(("options", "varied"), [([], ["slope", "offset"]), (["--vary", "offset"], ["offset"])])
def test_a_figure_is_a_spec_that_vega_lite_draws(project, tmp_path, options, varied):
    file = exported(project, tmp_path / "line.json", "--chapter", "part/line", "--figure", 1, *options)
    spec = json.loads(file.read_bytes())
    bound = [param["bind"]["name"].strip().lower() for param in spec["params"] if "bind" in param]
    assert sorted(bound) == sorted(varied)
    svg = vl_convert.vegalite_to_svg(spec)
    assert svg.count('aria-roledescription="point"') == 4
    assert "x: 3; y: 6" in svg


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.html", ["--chapter", "line"], "several chapters are called `line`; choose from part/line, other/line"),
        ("a.html", ["--chapter", "part/lien"], "did you mean `part/line`?"),
        ("a.html", ["--chapter", "draft"], "drafts are not exported"),
        ("a.json", ["--chapter", "part/line", "--figure", 2], "content/1-part/02-line.md has 1 figure"),
        ("a.json", ["--chapter", "part/line", "--figure", 1, "--vary", "slop"], "did you mean `slope`?"),
        ("a.json", ["--figure", 1], "--figure needs --chapter"),
        ("a.md", [], "a page is exported as .html"),
        ("content/a.html", [], "overlaps the project's content/"),
    ],
)
def test_a_wrong_request_is_explained(project, name, options, message):
    result = invoke("export", project, "-o", project / name, *options)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not (project / name).exists()


def test_a_figure_past_the_limit_asks_which_controls_to_vary(tmp_path):
    project = write_project(tmp_path, BOOK | {"content/site.toml": "[limits]\nexport_rows = 30"})
    result = invoke("export", project, "--chapter", "part/line", "--figure", 1, "-o", tmp_path / "a.json")
    assert result.exit_code == 1
    assert "--vary" in result.stderr


def test_a_chapter_alone_has_its_outline_on_a_phone_and_no_dead_link_that_looks_live(tmp_path, open_page):
    files = {"content/a.md": "# A\n\n## First\n\nSee [the other](b.md).", "content/b.md": "# B"}
    assert invoke("export", write_project(tmp_path, files), "--chapter", "a", "-o", tmp_path / "a.html").exit_code == 0
    page = open_page(tmp_path / "a.html", viewport={"width": 360, "height": 740})
    link = page.get_by_text("the other")
    expect(link).to_have_css("color", page.locator("main p").evaluate("text => getComputedStyle(text).color"))
    expect(link).to_have_css("text-decoration-line", "none")
    page.get_by_role("button", name="Contents").click()
    expect(page.get_by_label("On this page").get_by_role("link", name="First")).to_be_visible()


def test_a_book_in_one_file_keeps_each_chapters_state_and_marks_what_search_found(tmp_path, open_page):
    chapter = "# {}\n\n```scenario\nk = slider(1, 9, step=1)\n```\n\nThe {} is {{{{ k }}}}."
    files = {"content/index.md": chapter.format("A", "apple"), "content/b.md": chapter.format("B", "pear")}
    assert invoke("export", write_project(tmp_path, files), "-o", tmp_path / "book.html").exit_code == 0
    page = open_page(tmp_path / "book.html")
    page.evaluate("explorable.set({k: 5})")
    for word, count in [("pear", 1), ("apple", 5)]:
        page.get_by_role("button", name="Search").click()
        page.get_by_role("searchbox").fill(word)
        page.locator("dialog li a").click()
        expect(page.locator("main mark")).to_have_text(word)
        expect(page.locator("main")).to_contain_text(f"The {word} is {count}.")
