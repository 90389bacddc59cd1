"""What chapters of public textbooks are apt to hold."""

import re

import pytest
from playwright.sync_api import expect

from explorable.markdown.maths import Maths
from support.commands import built, invoke
from support.projects import write_project
from support.readers import axe_violations

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'


def words(folder, chapter):
    page = built(folder, {"content/a.md": chapter, "content/dot.svg": DOT})["a.html"].decode()
    return " ".join(re.sub("<[^>]*>", " ", re.search("<article.*</article>", page, re.DOTALL)[0]).split())


@pytest.mark.parametrize("title", ["“Hello”", "„Hello“", "«\u00a0Hello\u00a0»", "'Hello'"])
def test_a_title_may_have_any_quotes(tmp_path, title):
    assert words(tmp_path, f"# A\n\n!!! theorem {title}\n    Text.") == "A Theorem 1 (Hello) Text."


@pytest.mark.parametrize("line", ["!!! warning: colon", "#Tight heading"])
def test_a_box_or_heading_that_is_not_one_is_warned_of(tmp_path, line):
    result = invoke("build", write_project(tmp_path, {"content/a.md": f"# A\n\n{line}\n\n#1 fan, #hashtag"}))
    assert result.exit_code == 0
    assert re.findall(r"a\.md:(\d+): warning", result.stderr) == ["3"]


def test_figures_inside_a_figure_are_lettered(tmp_path):
    chapter = """
        # A

        ::: {#fig-both}
        ![One](dot.svg){#fig-one}

        ![Two](dot.svg){#fig-two}

        Both
        :::

        ![Next](dot.svg){#fig-next}

        See @fig-two.
    """
    assert words(tmp_path, chapter) == "A (a) One (b) Two Figure 1 Both Figure 2 Next See Figure 1b ."


@pytest.mark.parametrize("function", [r"\log", r"\log_2", r"\operatorname{Var}"])
def test_braces_around_an_argument_keep_its_space(function):
    assert Maths({}).mathml(function + "{n}", False) == Maths({}).mathml(function + " n", False)


def test_a_reference_in_a_formula_is_open_to_mouse_and_keyboard(tmp_path, open_page):
    files = {
        "content/a.md": "# A\n\n$$ x \\label{near} $$\n\n$$ a \\overset{\\eqref{near}}{=} \\text{by \\eqref{far}} $$",
        "content/b.md": "# B\n\n$$ y \\label{far} $$",
    }
    built(tmp_path, files)
    page = open_page(tmp_path / "site/a.html")
    assert axe_violations(page) == []
    page.get_by_role("link", name="(1)", exact=True).press("Enter")
    expect(page).to_have_url(re.compile("a.html#near$"))
    page.locator("main math a").last.click()
    expect(page).to_have_url(re.compile("b.html#far$"))
