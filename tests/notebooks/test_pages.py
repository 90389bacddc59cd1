"""Notebooks as pages: exported alone, and as the chapters of a site."""

import re
from urllib.request import urlopen

import pytest

from support.commands import built, eventually, invoke, previewing, problems
from support.notebooks import IMPORTS, code, notebook, text
from support.projects import write_project

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
STORED = [{"output_type": "stream", "name": "stdout", "text": "a stored secret"}]
UNTIDY = notebook(
    text("# Waves *1*\n\nBraces {{ stay }} and $\\nonsense{x}$, then $ a + b $ $$ x^2 $$ <font color=red>red"),
    text(
        """
        </div></main><script>document.title = "ran"</script><p onclick="alert(1)" style="background: url(http://a.test/b)">
        <img src="https://a.test/logo.png" alt="Logo"> <iframe src="https://a.test/film"></iframe>

        [![Badge](https://a.test/badge.svg)](https://a.test/) ![Gone](gone.png) ![Here](attachment:my%20dot.png)
        ![Near](../pictures/dot.svg) [Rows](rows.csv) [Down](#The-Model)

        ```scenario
        print("not run")
        ```
        """,
        attachments={"my dot.png": {"image/png": PIXEL}},
    ),
    text("## The Model"),
    code(IMPORTS + "hidden_code = 1", "remove-input", outputs=STORED),
    code("print('folded ' + 'result')", "hide-cell"),
    code("print('removed ' + 'result')", "remove_output"),
    "print('<b>plain</b>')\nHTML('<style>p { color: rgb(1, 2, 3) }</style><div><p id=own>own<img src=//a.test/c.png>')",
    """
    @interact(a=(-500, 500), b=(0.0, 1.0, 0.001), kind=["sum", "table"])
    def f(a, b, kind):
        if kind == "sum":
            display(Markdown("**Sum** $s = %.3f$" % (a + b)))
        else:
            display(HTML(f"<table><tr><td style='width:{100 * b:.0f}px'>{a}</td></tr></table>"))
        print(f"<i>{a}</i>")
    """,
)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    files = {"lecture/waves.ipynb": UNTIDY, "lecture/rows.csv": "private rows", "pictures/dot.svg": "<svg/>"}
    write_project(folder, files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        result = invoke("export", folder / "lecture/waves.ipynb", "-o", folder / "out/waves.html")
        explained = invoke("explain", folder / "lecture/waves.ipynb")
    assert result.exit_code == 0, result.output
    return folder, result.stderr, explained.output


def test_an_export_needs_no_project_and_leaves_the_notebook_alone(exported):
    folder, warnings, explained = exported
    assert sorted(path.name for path in (folder / "lecture").iterdir()) == ["rows.csv", "waves.ipynb"]
    assert (folder / "lecture/waves.ipynb").read_bytes() == UNTIDY
    assert re.findall(r"cell (\d+:\d+): warning: [^`]*`(.*?)`", warnings) == [
        ("1:3", "\\nonsense"),
        ("2:4", "gone.png"),
        ("2:5", "rows.csv"),
    ]
    assert "cell 8:4" in explained
    html = (folder / "out/waves.html").read_text()
    assert not re.search("a stored secret|hidden_code|removed result|cHJpdmF0ZSByb3dz", html)


def test_untidy_text_and_html_neither_break_the_page_nor_fetch(exported, browser):
    with browser.new_context(offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((exported[0] / "out/waves.html").as_uri())
        assert not [url for url in requests if "a.test" in url]
        assert page.title() == "Waves 1"
        shown = page.inner_text(".chapter")
        assert all(each in shown for each in ("{{ stay }}", "Gone", 'print("not run")', "<b>plain</b>"))
        assert "$" not in shown.partition("The Model")[0]
        assert "folded result" not in shown and "folded result" in page.text_content(".chapter")
        links = page.eval_on_selector_all(".cell a[href^=https]", "all => all.map(a => [a.text, a.href])")
        assert links == [
            ["Logo", "https://a.test/logo.png"],
            ["film", "https://a.test/film"],
            ["Badge", "https://a.test/"],
        ]
        assert page.eval_on_selector_all(".cell img", "all => all.map(i => i.src.slice(0, 14))") == [
            "data:image/png",
            "data:image/svg",
        ]
        assert page.locator("h2 #The-Model").count() == 1 and not page.locator("font h2, [onclick]").count()
        colours = page.eval_on_selector_all(".chapter p", "all => all.map(p => [p.id, getComputedStyle(p).color])")
        assert [name for name, colour in colours if colour == "rgb(1, 2, 3)"] == ["own"]


def test_displayed_markdown_and_html_follow_the_controls(exported, open_page):
    page = open_page(exported[0] / "out/waves.html")
    page.evaluate("explorable.set({a: -321, b: 0.123})")
    assert page.locator("[data-markup]:visible > div mn").text_content() == "−320.877"
    assert page.locator("pre.output").last.text_content() == "<i>-321</i>\n"
    page.evaluate("explorable.set({kind: 'table'})")
    cell = page.locator("[data-markup]:visible > div td")
    assert (cell.text_content(), cell.get_attribute("style")) == ("-321", "width:12px")


def test_only_listed_notebooks_are_chapters(tmp_path):
    first = notebook(text("# One\n\n[Next](02-two.ipynb#Second-Part) [Draft](../draft.ipynb) [Lost](no.md)"))
    second = notebook(text("# Two\n## Second Part"), code("6 * 7", outputs=STORED))
    files = {
        "content/site.toml": 'notebooks = ["lectures/**/*.ipynb"]',
        "content/index.md": "# Home\n\n[One](lectures/01-one.ipynb) and [a download](sheet.ipynb)",
        "content/lectures/01-one.ipynb": first,
        "content/lectures/02-two.ipynb": second,
        "content/lectures/.ipynb_checkpoints/01-one-checkpoint.ipynb": first,
        "content/draft.ipynb": second,
        "content/sheet.ipynb": first,
    }
    site = built(tmp_path, files)
    assert {path for path in site if "lectures" in path or "ipynb" in path or "draft" in path} == {
        "lectures/one.html",
        "lectures/two.html",
        "sheet.ipynb",
    }
    assert b'href="lectures/one.html"' in site["index.html"] and b'href="sheet.ipynb"' in site["index.html"]
    assert b'href="two.html#Second-Part"' in site["lectures/one.html"]
    assert b"42" in site["lectures/two.html"] and not any(b"stored secret" in data for data in site.values())
    warnings = invoke("build", tmp_path).stderr
    assert "01-one.ipynb:cell 1:3: warning: `../draft.ipynb` is not a chapter" in warnings and "`no.md`" in warnings
    assert invoke("export", tmp_path, "--chapter", "02-two.ipynb", "-o", tmp_path / "two.html").exit_code == 0


def test_a_pattern_that_matches_no_notebook_is_a_problem(tmp_path):
    files = {"content/site.toml": '\nnotebooks = ["lectur.ipynb"]', "content/lecture.ipynb": notebook()}
    assert problems(tmp_path, files) == [
        "content/site.toml:1: `lectur.ipynb` matches no notebook in content/; did you mean `lecture.ipynb`?"
    ]


def test_a_preview_follows_a_notebook(tmp_path):
    write_project(tmp_path, {"content/site.toml": 'notebooks = ["*.ipynb"]', "content/a.ipynb": notebook(text("Old"))})
    with previewing(tmp_path) as address:

        def has(word):
            with urlopen(f"{address}a.html") as response:
                return word in response.read()

        eventually(lambda: has(b"<p>Old</p>"))
        write_project(tmp_path, {"content/a.ipynb": notebook(text("New"))})
        eventually(lambda: has(b"<p>New</p>"))
