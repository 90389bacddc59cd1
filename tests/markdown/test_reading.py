import codecs
import pickle
import subprocess
import sys

import pytest
from msgspec.structs import replace

from explorable.errors import BuildError
from explorable.markdown import FrontMatter, plain_text
from explorable.model import Block, Expression
from support.typeset import TYPESETTER, html, problems, read, typeset

CHAPTER = """\
---
title: Odds
---
Before {{ 1 + 1 }}.

```scenario
x = slider(0, 1)
```

- An item

    ```scenario
    if True:
        y = 2
    ```

The value is
{{ x:.2f }}, and $$p =
\\val{y} $$ too. [Next](b.md)
"""


def test_scenarios_and_values_are_lifted_with_their_lines():
    script = read(CHAPTER).script
    assert script.blocks == (Block(7, "x = slider(0, 1)\n"), Block(13, "if True:\n    y = 2\n"))
    assert script.expressions == (
        Expression(4, "1 + 1", 0),
        Expression(18, "x:.2f", 2),
        Expression(19, "y", 2, "maths"),
    )


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CHAPTER.encode(),
        CHAPTER.replace("\n", "\r\n").encode(),
        CHAPTER.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + CHAPTER.replace("\n", "\r\n").encode(),
        CHAPTER.rstrip().encode(),
        CHAPTER.replace("---\n", "---  \n").replace("```\n", "``` \t\n").replace("scenario\n", "scenario \n").encode(),
    ],
)
def test_how_the_file_was_saved_makes_no_difference(saved):
    assert read(saved).script == read(CHAPTER).script
    assert typeset(saved) == typeset(CHAPTER)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("cp1252", "content/a.md:3: the file is not UTF-8 (byte 0xE8); save it as UTF-8"),
        ("utf-16", "content/a.md:1: the file is not UTF-8 (byte 0xFF); save it as UTF-8"),
    ],
)
def test_other_encodings_are_refused(encoding, message):
    assert problems("# Bayes\n\nLa règle".encode(encoding)) == [message]


def test_utf_16_without_a_mark_is_refused_although_it_decodes():
    assert "not UTF-8" in problems("# Bayes".encode("utf-16-le"))[0]


@pytest.mark.parametrize(
    ("matter", "front"),
    [
        ("title: 1763", FrontMatter(title="1763")),
        ("title: No", FrontMatter(title="No")),
        ("summary: 1:9", FrontMatter(summary="1:9")),
        ("date: 2 Jan 2027", FrontMatter(date="2 Jan 2027")),
        ("date: 2027-01-02", FrontMatter(date="2027-01-02")),
        ("title: Bayes: rule #1", FrontMatter(title="Bayes: rule #1")),
        ('title: "Estimating $\\theta$, \\"fast\\""', FrontMatter(title='Estimating $\\theta$, "fast"')),
        ("title: 'Lee''s' # a comment", FrontMatter(title="Lee's")),
        ('title: "Fair" or "biased"', FrontMatter(title='"Fair" or "biased"')),
        ("summary: >\n  Two\n  lines\npart: Basics", FrontMatter(summary="Two lines", part="Basics")),
        ("author:\n  - Bayes\n  - Price", FrontMatter(author="Bayes, Price")),
        ("# a comment\n\ndraft: Yes # for now", FrontMatter(draft=True)),
        ("tags: [a]\nkernelspec:\n  name: python3\nformat:\n  html:\n    title: no", FrontMatter()),
        ("authors: [Bayes, 'Price, R.']", FrontMatter(author="Bayes, Price, R.")),
        ("author:\n- name: A\n  email: a@b.org\n  affiliation:\n    - name: U\n- B", FrontMatter(author="A, B")),
        ("published: false", FrontMatter(draft=True)),
        ("math:\n  '\\R': '\\mathbb{R}'", FrontMatter(macros={"R": "\\mathbb{R}"})),
        ("draft: false", FrontMatter()),
        ("", FrontMatter()),
    ],
)
def test_front_matter_is_text_as_typed(matter, front):
    text = f"---\n{matter}\n---\nText"
    assert (replace(read(text).front, lines={}), html(text)) == (front, "<p>Text</p>")


@pytest.mark.parametrize(
    ("matter", "message"),
    [
        ("titel: A", "2: `titel` is not a front matter key; did you mean `title`?"),
        ("DRAFT: true", "2: `DRAFT` is not a front matter key; did you mean `draft`?"),
        ("title: A\ntitle: B", "3: `title` is already set on line 2; remove one of the two"),
        ("draft: maybe", "2: `draft` is `maybe`; write `true` or `false`"),
        ("title: A\nwords", "3: this line of the front matter has no key; write it as `key: value`"),
    ],
)
def test_mistakes_in_front_matter(matter, message):
    assert problems(f"---\n{matter}\n---\n") == [f"content/a.md:{message}"]


def test_front_matter_is_found_below_blank_lines_and_must_be_closed():
    assert read("\n\n---\ndraft: true\n---\n").front.draft
    assert problems("---\ndraft: true\n\nText")[0].startswith("content/a.md:1: the front matter is not closed")


def test_front_matter_in_toml():
    front = read('+++\ntitle = "A"\ndraft = true\n[extra]\ntitle = "B"\n+++').front
    assert replace(front, lines={}) == FrontMatter("A", draft=True)


def test_a_leading_rule_is_not_front_matter():
    assert html("---\n\nJust words.\n\n---") == "<hr>\n<p>Just words.</p>\n<hr>"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Given\n---\n# Heading", "Given"),
        ("```\n# not this\n```\n## This *one* {#id}", "This one"),
        ("Underlined\n===", "Underlined"),
        ("No heading", "Fair coins"),
        (r"# Estimating $\theta$", "Estimating θ"),
        (r"# After {{ n }} flips, $p = \val{p}$", "After … flips, p=…"),
        ("---\ntitle: Writing {{ x }} and {% y %}\n---", "Writing {{ x }} and {% y %}"),
        ("# A </script> & <b>b</b>", "A </script> & <b>b</b>"),
    ],
)
def test_the_title(text, title):
    assert TYPESETTER.plain(read(text, "content/02-fair_coins.md").title) == title


@pytest.mark.parametrize(
    "text",
    [
        "````markdown\n```scenario\nx = {{ y }}\n```\n````",
        "~~~\n```scenario\nx = {{ y }}\n```\n~~~",
        "Text\n\n    ```scenario\n    x = {{ y }}\n    ```",
        "> - ````\n>   ```scenario\n>   x = {{ y }}\n>   ```\n>   ````",
        "Type ```` ```scenario ```` and `x = {{ y }}`.",
        "<pre>\n```scenario\n\nx = {{ y }}\n```\n</pre>",
    ],
)
def test_quoted_scenarios_and_values_are_shown_and_not_run(text):
    script = read(text).script
    assert (script.blocks, script.expressions) == ((), ())
    assert "```scenario" in plain_text(html(text))
    assert "x = {{ y }}" in html(text)


def test_comments_are_neither_run_nor_published():
    text = "<!--\n```scenario\nsecret = 1\n```\n\n{{ secret }}\n-->\nSeen<!-- $\\bad$ secret -->."
    assert read(text).script.blocks == ()
    assert html(text) == "<p>Seen.</p>"


def test_a_scenario_can_show_its_source():
    assert html("```scenario\nx = 1\n```") == "<figure>0</figure>"
    assert html("```scenario show\nx = 1\n```") == (
        '<pre class="highlight"><code class="language-python">x = <span class="m">1</span>\n</code></pre>'
        "<figure>0</figure>"
    )


def test_tabs_in_a_scenario_survive():
    assert read('- a\n\n\t```scenario\n\tif x:\n\t\ty = "1\t2"\n\t```').script.blocks[0].code == 'if x:\n\ty = "1\t2"\n'


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("A\n\n```python\nx", "3: this fence is not closed"),
        ("```scenario\nx = 1\n\nText\n\n```scenario\ny = 2\n```", "1: this fence is not closed"),
        ("- a\n  ```\nx", "2: this fence is not closed"),
        ("A\nb $$ x\n\nc $$y$$", "2: this `$$` is not closed"),
        ("A\n{{ x }\n", "2: this `{{` is not closed"),
        ("A {{ }}", "1: this live value is empty"),
        ("$$\nx = \\val{y\n$$", "2: this `\\val{` is not closed"),
        ("<!-- a\n\nb", "1: this HTML is not closed"),
        ("```scenerio\n```", "1: `scenerio` is not a kind of fence"),
        ("```scenario hide\n```", "1: `scenario hide` is not a kind of fence"),
    ],
)
def test_what_is_left_open_is_an_error_at_its_line(text, start):
    [problem] = problems(text)
    assert problem.startswith(f"content/a.md:{start}; ")


def test_all_problems_come_at_once_in_order():
    found = problems("---\ntitel: A\n---\n{{ a\n\n$$ b\n\n```")
    assert [problem.split(":")[1] for problem in found] == ["2", "4", "6", "8"]


def test_limits_name_their_setting():
    with pytest.raises(BuildError, match=r"a\.md:1: the chapter has 11 bytes.*`chapter_bytes`"):
        read("x" * 11, chapter_bytes=10)
    with pytest.raises(BuildError, match=r"a\.md:2: .* more than 3 deep.*`nesting`"):
        read("- > - a\n  >   - b", nesting=3)
    assert read("- > - a\n  >   - b", nesting=4).title == "A"


def test_chapters_and_bodies_can_be_sent_to_other_processes():
    for value in (read(CHAPTER), typeset(CHAPTER)):
        assert pickle.loads(pickle.dumps(value)) == value


def test_reading_imports_nothing_heavy():
    code = (
        "import sys, explorable.markdown; print(*{'markdown', 'math_core', 'fontTools', 'pygments'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
