"""Block structure, against markdown-it-py, which follows the specification that GitHub follows."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.typeset import html, problems, typeset

COMMONMARK = MarkdownIt("commonmark", {"xhtmlOut": False}).enable("table")


def structure(page):
    page = re.sub(r'<a class="heading-anchor".*?</a>| (?:id|class)="[^"]*"', "", page)
    page = re.sub(r"<div><table>(.*?)</table></div>", r"<table>\1</table>", page, flags=re.DOTALL)
    parts = re.split(r"(<pre>.*?</pre>)", page, flags=re.DOTALL)
    parts[::2] = [re.sub(r" ?(<[^>]*>) ?", r"\1", " ".join(part.split())) for part in parts[::2]]
    return "".join(parts).replace("<tbody></tbody>", "")


@pytest.mark.parametrize(
    "text",
    [
        "- a\n  - b\n    - c\n- d",
        "- a\n    - b\n        - c\n- d",
        "- a\n\t- b\n- c",
        "1. a\n   - b\n   - c\n2. d",
        "Text\n- a\n- b",
        "Text\n1. a\n2. b",
        "It was in\n1763. Then more.",
        "3) a\n4) b",
        "- a\n* b\n\n1. c",
        "- a\n\n- b\n  - c\n  - d",
        "- a\nlazy\n- b\n\n  second\n\nafter",
        "1. Run:\n   ```\n   make\n\n     site\n   ```\n2. Read",
        "- a\n  ```\n  - not an item\n  ```\n  b",
        "> quote\nlazy\n> - a\n>   > b\n\n> other",
        "- a\n\n      code\n\n***\n\n#hashtag\n\n## Closed ##",
        "Text\n| a | b |\n|---|---|\n| 1 | 2 |\n| 3 |\n\nafter",
        "- item\n\n  a | b\n  --- | ---\n  `x \\| y` | *z*",
        "a | b\n--- | --- | ---",
        "```code``` in a line\n\n```{x}``` too",
        "Text\n\n    all:\n    \techo done\n\n\tone\ttwo",
        "<details>\n<summary>More</summary>\n\n*inside*\n\n</details>",
        '[one], [two][One] and ![pic][p]\n\n[one]: b.md "B"\n[p]: <p.png>',
        "*a* __b__ snake_case_name 2 * 3 \\* \\_ \\< `` a`b `` <kbd>x</kbd> a < b  \nc\\\nd",
    ],
)
def test_as_github_shows_it(text):
    assert structure(html(text)).replace('alt="pic" src="p.png"', 'src="p.png" alt="pic"') == structure(
        COMMONMARK.render(text)
    )


PREFIXES = st.lists(st.sampled_from(["- ", "* ", "1. ", "2. ", "> ", "  ", "   "]), max_size=3).map("".join)
ENDINGS = st.sampled_from(["a", "b", "", "## h", "---", "==="])


@settings(max_examples=500)
@given(st.lists(st.tuples(PREFIXES, ENDINGS).map("".join), max_size=7).map("\n".join))
def test_any_nesting_as_github_shows_it(text):
    text = "Start\n\n" + "\n".join(line.rstrip() for line in text.split("\n")) + "\n"
    expected = COMMONMARK.render(text)
    # markdown-it-py departs from the specification on lazy lines that are indented by four spaces.
    assume("<pre>" not in expected and "    >" not in text)
    assert structure(html(text)) == structure(expected)


def test_admonitions():
    assert html('!!! warning "Mind *this*"\n    - a\n\n    b\nafter') == (
        '<div class="admonition warning">\n<p class="admonition-title">Mind <em>this</em></p>\n'
        "<ul>\n<li>a</li>\n</ul>\n<p>b</p>\n</div>\n<p>after</p>"
    )
    assert '<p class="admonition-title">Note</p>' in html("!!! note\n    a")
    assert "admonition-title" not in html('!!! note ""\n    a')


@pytest.mark.parametrize("kind", ["steps", "margin"])
def test_steps_and_margin_notes_have_no_title_of_their_own(kind):
    assert html(f"!!! {kind}\n    a\n\n    b") == f'<div class="admonition {kind}">\n<p>a</p>\n<p>b</p>\n</div>'


def test_details_hold_scenarios():
    assert html('??? note "Why"\n    ```scenario\n    x\n    ```') == (
        '<details class="admonition note">\n<summary>Why</summary>\n<figure>0</figure>\n</details>'
    )
    assert html("???+ tip\n    a").startswith('<details class="admonition tip" open>\n<summary>Tip</summary>')


def test_footnotes_are_numbered_by_first_mention():
    page = html("a[^z] b[^y] c[^z]\n\n[^y]: Why[^x]\n[^z]: Zed\n\n    more\n[^x]: Ex\n[^w]: Unmentioned")
    assert re.findall(r'href="#fn:(\d)"', page) == ["1", "2", "1", "3"]
    assert re.findall(r'<li id="fn:\d"><p>(\w+)', page) == ["Zed", "Why", "Ex"]
    assert re.findall(r'id="(fnref:\d)"', page) == re.findall(r'href="#(fnref:\d)"', page)
    assert "<p>more <a" in page


def test_mistakes_in_footnotes():
    assert problems("a\nb[^sorce]\n\n[^source]: c") == [
        "content/a.md:2: the footnote `sorce` is not defined; did you mean `source`?"
    ]
    assert "2: the footnote `a` is already defined on line 1" in problems("[^a]: x\n[^a]: y")[0]


def test_github_extras():
    assert html("> [!TIP]\n> a") == html("!!! tip\n    a")
    assert html("~~no~~ ~5") == "<p><del>no</del> ~5</p>"
    assert '<label><input type="checkbox" disabled checked> done</label>' in html("- [x] done")
    assert '<td style="text-align: right;">1</td>' in html("a | b\n--: | --\n1 | 2")


def test_code_is_highlighted_and_escaped():
    assert '<span class="k">if</span> a &lt; <span class="m">5</span> % b: <span class="c"># $x$</span>' in html(
        "```python\nif a < 5 % b: # $x$\n```"
    )
    assert html('```no"such\n<b>\n```') == (
        '<pre class="highlight"><code class="language-no&quot;such">&lt;b&gt;\n</code></pre>'
    )


def test_anchors_are_readable_and_unique():
    text = "## Вывод\n## Вывод\n## What's `x`?\n## हिन्दी\n## Odds\n## Chances {#odds}\n## ?\n## Re\u0301gle $\\theta$"
    ids = ["вывод", "вывод-1", "whats-x", "हिन्दी", "odds-1", "odds", "section", "régle-θ"]
    body = typeset(text)
    assert [entry.id for entry in body.outline] == ids
    assert body.anchors == set(ids)
    assert body.outline[5].html == "Chances"


def test_a_name_given_twice_is_an_error():
    assert problems("## A {#x}\n\n$$ y \\label{x} $$") == [
        "content/a.md:3: the name `x` is already used on line 1; rename one of the two"
    ]


def test_the_outline_holds_no_links_or_footnotes():
    [entry] = typeset("## See [*this*](b.md)[^a]\n\n[^a]: b").outline
    assert (entry.id, entry.html) == ("see-this", "See <em>this</em>")


def test_search_gets_the_text_of_each_section():
    text = "Top\n\n## A & B\n\n- one\n- $\\frac{x^2}{n+1}$\n\na | b\n-|-\n1 | 2\n\n<script>no</script>\n\n```\n<c>\n```"
    assert [(section.id, section.heading, section.text) for section in typeset(text).sections] == [
        ("", "", "Top"),
        ("a--b", "A & B", "one x²/(n+1) a b 1 2 <c>"),
    ]
