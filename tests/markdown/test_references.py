"""Numbers, references and warnings, in a whole book."""

import re

import pytest

from explorable.markdown import plain_text
from explorable.model import Table
from support.projects import explorable, write_project
from support.typeset import html, typeset

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"/>'
BOOK = {
    "content/index.md": "# Welcome",
    "content/01-rule.md": """
        # The rule

        $$ a = b \\label{bayes} $$

        ![A tree](tree.svg)

        Figure: Counts. {#tree}

        !!! theorem "Price" {#price}
            It follows from \\eqref{odds}.
    """,
    "content/part/02-odds.md": """
        # Odds

        [](#own), [](#tree), \\eqref{bayes}, $\\eqref{odds} + \\ref{bayes}$, [](../rule.md#price), [this](#price).

        $$ c = d \\label{odds} $$

        ![Own](../tree.svg){#own}
    """,
    "content/tree.svg": PICTURE,
}


def build(folder, files):
    return explorable("build", write_project(folder, files))


def first_paragraph(page):
    return plain_text(re.search("(?s)<article.*?(<p>.*?</p>)", page.read_text(encoding="utf-8"))[1])


def test_a_reference_to_an_unnumbered_chapter_names_it(tmp_path):
    assert build(tmp_path, BOOK).stderr == ""
    assert first_paragraph(tmp_path / "site/part/odds.html") == (
        "Figure 1, Figure 1 in “The rule”, (1) in “The rule”, (1)+1 in “The rule”, Theorem 1 in “The rule”, this."
    )


def test_numbers_follow_the_order_of_the_chapters(tmp_path):
    page = tmp_path / "site/part/odds.html"
    build(tmp_path, {**BOOK, "content/site.toml": "numbered = true"})
    assert first_paragraph(page) == "Figure 2.1, Figure 1.1, (1.1), (2.1)+1.1, Theorem 1.1, this."
    assert 'href="../rule.html#bayes"' in page.read_text(encoding="utf-8")
    earlier = {"00-new": "# New", "00-preface": "---\nnumbered: false\n---", "00-draft": "---\ndraft: true\n---"}
    build(tmp_path, {f"content/{name}.md": text for name, text in earlier.items()})
    assert first_paragraph(page) == "Figure 3.1, Figure 2.1, (2.1), (3.1)+2.1, Theorem 2.1, this."
    assert "It follows from (3.1)." in plain_text(page.read_text(encoding="utf-8"))  # the preview
    assert "Welcome 1 New Preface 2 The rule" in plain_text((tmp_path / "site/contents.html").read_text("utf-8"))


def test_an_exported_chapter_keeps_its_references(tmp_path):
    write_project(tmp_path, {**BOOK, "content/site.toml": "numbered = true"})
    result = explorable("export", tmp_path, "--chapter", "part/odds", "-o", tmp_path / "odds.html")
    assert result.returncode == 0, result.stderr
    assert first_paragraph(tmp_path / "odds.html") == "Figure 2.1, Figure 1.1, (1.1), (2.1)+1.1, Theorem 1.1, this."


def test_a_name_must_mean_one_thing(tmp_path):
    result = build(tmp_path, {**BOOK, "content/03-more.md": "$$e \\label{bayes}$$\n\\eqref{bayes} \\eqref{odd}"})
    assert result.returncode == 1
    assert result.stderr.splitlines()[:2] == [
        "content/03-more.md:2: `#odd` points at nothing in any chapter; did you mean `#odds`?",
        "content/part/02-odds.md:3: `#bayes` is a name in both content/01-rule.md and content/03-more.md; "
        "rename one, or write `../01-rule.md#bayes`",
    ]


def test_a_broken_chapter_does_not_break_the_references_to_it(tmp_path):
    result = build(tmp_path, {**BOOK, "content/01-rule.md": BOOK["content/01-rule.md"] + "\n        $\\alhpa$"})
    assert [line.split(":")[0] for line in result.stderr.splitlines()[:-1]] == ["content/01-rule.md"]


def test_links_as_myst_and_quarto_write_them(tmp_path):
    chapter = "# B\n\n[one](sec:a) [two](01-a.qmd) {doc}`01-a` {ref}`sec:a`"
    assert build(tmp_path, {"content/01-a.md": "# A\n\n(sec:a)=\n## Part", "content/b.md": chapter}).stderr == ""
    links = re.findall('<a href="(.*?)">(.*?)</a>', (tmp_path / "site/b.html").read_text("utf-8").split("<article")[1])
    assert links[:4] == [("a.html#sec:a", "one"), ("a.html", "two"), ("a.html", "A"), ("a.html#sec:a", "Part")]


def test_warnings_let_the_build_go_on_and_survive_the_cache(tmp_path):
    first, again = (build(tmp_path, {"content/a.md": "# A\n\nSee @fig-one\nand [[Note]]."}) for _ in range(2))
    assert (first.returncode, again.returncode, again.stderr) == (0, 0, first.stderr)
    assert "cached" in again.stdout
    assert re.findall(r"content/a.md:(\d): warning: `(.*?)`", again.stderr) == [("3", "@fig-one"), ("4", "[[Note]]")]
    assert first_paragraph(tmp_path / "site/a.html") == "See @fig-one and [[Note]]."


def test_a_page_of_the_authors_own_brings_what_it_shows(tmp_path):
    page = '<img src="tree.svg">\n<!-- <img src="old.svg"> -->\n<a href="marks.csv">Marks</a>'
    files = {"a.md": "[Demo](demo.html)", "demo.html": page, "tree.svg": PICTURE, "old.svg": PICTURE, "marks.csv": "1"}
    result = build(tmp_path, {f"content/{name}": text for name, text in files.items()})
    assert result.stderr.startswith("content/demo.html:3: warning: `marks.csv` is not published")
    assert [name for name in files if (tmp_path / "site" / name).exists()] == ["demo.html", "tree.svg"]


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("!!! theorem", "Theorem 2"),
        ('!!! theorem "The *rule*"', "Theorem 2 (The rule)"),
        ("!!! lemma", "Lemma 1"),
        ("!!! theorem {.unnumbered}", "Theorem"),
        ('!!! exercise "Exercise 4b"', "Exercise 4b"),
        ('!!! example "Example of a coin"', "Example 1 (Example of a coin)"),
    ],
)
def test_each_kind_of_box_is_counted_by_itself(opening, title):
    assert plain_text(html(f"!!! theorem\n\n{opening}")) == f"Theorem 1 {title}"


def test_proofs_and_solutions_fold():
    assert html("!!! proof\n    a").startswith('<details class="admonition proof" open>')
    body = typeset("!!! solution {#s}\n    secret\n\nText")
    assert body.html.startswith('<details class="admonition solution" id="s">')
    assert "secret" not in body.sections[0].text + body.labels["s"].preview


def test_the_tables_of_scenarios_share_a_count_with_those_of_the_text():
    shown = ((Table((), (), name="live"),),)
    body = typeset("a | b\n-|-\n\nTable: One\n\n```scenario\n```\n[](#live)", shown=shown)
    assert plain_text(body.html).endswith("Table 2")


def test_an_image_with_no_caption_has_no_number():
    assert "<figure" not in html("![A tree](a.png)\n\nTable: not an image's")
