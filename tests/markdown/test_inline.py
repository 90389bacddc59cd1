"""Live values, links, captions and labels."""

import json
import re
from html import unescape

import pytest

from explorable.markdown import Destination, Link, fill_references, find_expressions, plain_text
from explorable.model import ControlView, Figure, Prose, Value
from support.typeset import TYPESETTER, html, problems, read, typeset

HOSTILE = "</script> <b> & \"double\" 'single'"
CONTROLS = {
    control.name: control
    for control in [
        ControlView("rate", "slider", "", (0.001, 0.01, 0.1), 0, ""),
        ControlView("retest", "toggle", "", (False, True), 0, ""),
        ControlView("story", "choice", "", ("a dog", "Lee's, or not", "10"), 0, ""),
        ControlView("coins", "outcomes", "", ("T", "H"), (1,), "", bounds=(0, 4)),
        ControlView("prior", "curve", "", (0, 1), (0, 0), "", bounds=(0, 1)),
    ]
}


@pytest.mark.parametrize(
    "source",
    [
        '"likely" if p > 0.5 else "unlikely"',
        '{"a": {"b": 1}}["a"]["b"]',
        "x:.{digits}f",
        '"}}" + f"${x}"',
        "a*b*c + d[i](j) + __x__",
        "a <b and c> d",
    ],
)
def test_any_python_is_lifted_whole(source):
    text = f"It's {{{{ {source} }}}}, isn't it"
    assert [expression.source for expression in read(text).script.expressions] == [source]
    assert plain_text(html(text)) == f"It's {source}, isn't it"


def test_an_expression_can_run_over_lines():
    assert read("{{ a\n- b }}").script.expressions[0].source == "a - b"


def test_markup_of_live_values():
    values = (Value("0.643", 3, 5), Value("5%", 4, 3, "prior"), Value("*<b>*"))
    assert html("{{ a }} {{ b }} {{ c }} \\{{ d }}", values=values) == (
        '<p><span class="live" data-slot="3" style="--width:5">0.643</span> '
        '<span class="live" data-slot="4" data-drag="prior" style="--width:3">5%</span> *&lt;b&gt;* {{ d }}</p>'
    )


def test_punctuation_stays_with_its_number_or_formula():
    values = (Value("4", 0, 11), Value("a long wording", 1))
    assert html("Pay ${{ a }}, {{ b }}, ($x$).", values=values) == (
        '<p>Pay <span class="unbroken">$<span class="live" data-slot="0" style="--width:4">4</span>,</span> '
        '<span class="live" data-slot="1">a long wording</span>, '
        '<span class="unbroken">(<math><mi>x</mi></math>).</span></p>'
    )


def test_a_column_headed_by_maths_has_a_name():
    body = typeset("$n^2$ | b\n--|--\n1 | 2")
    assert '</math></span><span class="visually-hidden">n²</span></th>' in body.html
    assert body.sections[0].text == "n² b 1 2"


def test_values_work_in_every_kind_of_block():
    text = '## {{a}}\n- {{b}}\n\n> [{{c}}](b.md)[^n]\n\n!!! tip "{{d}}"\n\n<div>{{e}}</div>\n\n[^n]: {{f}}'
    assert re.findall(r'data-slot="\d">(\w)', html(text)) == list("abcdef")


def test_an_image_description_cannot_go_stale():
    assert html("![$\\theta$ is {{ a }}](p.png){width=50%}", values=(Value('"5"'),)) == (
        '<p><img alt="θ is &quot;5&quot;" src="p.png" width="50%"></p>'
    )
    assert "1: an image's description cannot follow a control" in problems("![{{ a }}](p.png)")[0]


@pytest.mark.parametrize(
    ("typed", "target"),
    [
        ("règle de Bayes.md", "règle de Bayes.md"),
        ("<règle de Bayes.md>", "règle de Bayes.md"),
        ("r%C3%A8gle%20de%20Bayes.md#вывод", "r%C3%A8gle%20de%20Bayes.md#вывод"),
        ('Lee\'s_(old)_guess.md "A (title)"', "Lee's_(old)_guess.md"),
        ("https://example.org/?a=1&copy=2&amp;b=$c$", "https://example.org/?a=1&copy=2&b=$c$"),
    ],
)
def test_link_targets(typed, target):
    body = typeset(f"A\n[text]({typed})", link=lambda target: f"to/{target}")
    assert body.links == (Link(target, 2),)
    assert unescape(re.search('href="(.*?)"', body.html)[1]) == f"to/{target}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*(a+b)*c and *this*(one)", "2*(a+b)*c and <em>this</em>(one)"),
        ("in [0, 1](both ends included)", "in [0, 1](both ends included)"),
        ("[1] [2]\n\n[1]: a.md\n[2]:\n  b.md\n  'B'", '<a href="a.md">1</a> <a href="b.md" title="B">2</a>'),
        ("See www.example.org/a.", 'See <a href="https://www.example.org/a">www.example.org/a</a>.'),
        ("In [0, 1), a.b@example.org.", 'In [0, 1), <a href="mailto:a.b@example.org">a.b@example.org</a>.'),
        ("[www.a.org or a@b.org](c.md)", '<a href="c.md">www.a.org or a@b.org</a>'),
        ("A@B.T@x, git@example.org:a/b and @me", "A@B.T@x, git@example.org:a/b and @me"),
        ("![The *prior* & `a<b`](a.png)", '<img alt="The prior &amp; a&lt;b" src="a.png">'),
        ('[a](b.md){target="_blank"} [c]{#d .e}', '<a href="b.md">a</a> <span class="e" id="d">c</span>'),
        ("[@me]\n\n[@me]: a.md", '<a href="a.md">@me</a>'),
    ],
)
def test_inline_text_as_people_write_it(text, expected):
    assert html(text) == f"<p>{expected}</p>"


def test_links_of_every_kind_are_listed_and_rewritten():
    text = """\
[![a](a.png)](b.md) [c][ref]
<a href='d.md'>https://example.org/text</a> <https://example.org/e> (see https://example.org/f_g_h.)

<img src=i.png alt="src=no" srcset="j.png 1x, k.png 2x">

<script src="l.js">fetch("<a href='no'>")</script>

[ref]: c.md
"""
    body = typeset(text, link=str.upper)
    assert sorted((link.target, link.line, link.is_image) for link in body.links) == [
        ("a.png", 1, True),
        ("b.md", 1, False),
        ("c.md", 8, False),
        ("d.md", 2, False),
        ("https://example.org/e", 2, False),
        ("https://example.org/f_g_h", 2, False),
        ("i.png", 4, True),
        ("j.png", 4, True),
        ("k.png", 4, True),
        ("l.js", 6, True),
    ]
    assert all(link.target.upper() in body.html for link in body.links)


def test_empty_links_name_what_they_point_at():
    shown = ((Figure(None, ()), Figure(None, (), name="curves")),)
    body = typeset("[](#curves) [](#the-end) [](b.md#a&b)\n\n```scenario\n```\n## The *end*", shown=shown)
    assert body.references == (2,)
    assert fill_references(body.html, {2: Destination("Equation <1>")}.get).startswith(
        '<p><a href="#curves" data-preview="curves">Figure 2</a> <a href="#the-end">The end</a> '
        '<a href="b.md#a&amp;b">Equation &lt;1&gt;</a></p>'
    )
    assert "`#x` is not a heading, equation or figure" in problems('[](#x) <b id="x">b</b>')[0]


@pytest.mark.parametrize(
    ("settings", "positions"),
    [
        ("rate=0.01,retest=true", {"rate": 1, "retest": 1}),
        ("rate=1e-3, retest=False", {"rate": 0, "retest": 0}),
        ("story=a dog", {"story": 0}),
        ("story=a%20dog", {"story": 0}),
        ("story=Lee's, or not,rate=.10", {"story": 1, "rate": 2}),
        ("story=10", {"story": 2}),
        ("coins=HHT", {"coins": [1, 1, 0]}),
        ("coins=", {"coins": []}),
        ("prior=0.5 1", {"prior": [0.5, 1]}),
    ],
)
def test_set_links(settings, positions):
    body = typeset(f"[*try*](set:{settings})", controls=CONTROLS)
    button = re.fullmatch('<p><span class="set-link" data-set="(.*)"><em>try</em></span></p>', body.html)
    assert json.loads(unescape(button[1])) == positions
    assert body.links == ()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("rat=0.1", "there is no control named `rat`; did you mean `rate`?"),
        ("rate=0.02", "`rate` cannot be set to `0.02`; the nearest is `0.01`"),
        ("rate=nan", "`rate` cannot be set to `nan`; use a value such as `0.001`"),
        ("story=a dig", "`story` cannot be set to `a dig`; did you mean `a dog`?"),
        ("retest=maybe", "`retest` cannot be set to `maybe`; write `true` or `false`"),
        ("coins=HHHHH", "`coins` cannot be set to `HHHHH`; write 0 to 4 of `T` and `H`"),
        ("prior=2 0", "`prior` cannot be set to `2 0`; write 2 numbers from 0 to 1, with spaces between them"),
        ("rate", "`set:rate` sets nothing; write `set:name=value`, with commas between settings"),
    ],
)
def test_set_links_are_checked(settings, message):
    assert problems(f"A\n[try](set:{settings})", controls=CONTROLS) == [f"content/a.md:2: {message}"]


def test_captions():
    caption = "1. The *mean* is {{ a:.2f }}, `{{ no }}`\n    and $\\val{b}$"
    assert [each.source for each in find_expressions(caption)] == ["a:.2f", "b"]
    assert TYPESETTER.prose(Prose(caption, (Value("1"), Value("2")))) == (
        "1. The <em>mean</em> is 1, <code>{{ no }}</code>\nand <math><mn>2</mn></math>"
    )
    assert TYPESETTER.prose(Prose("One\n\nTwo")) == "<p>One</p><p>Two</p>"


def test_labels_hold_maths_and_no_markup():
    assert TYPESETTER.label(r"*a* {{ b }} $\theta$ \$x\$ $5") == "*a* {{ b }} <math><mi>θ</mi></math> $x$ $5"


@pytest.mark.parametrize(
    "write",
    [TYPESETTER.label, TYPESETTER.title, lambda text: TYPESETTER.prose(Prose(text)), lambda text: html(f"# {text}")],
)
def test_html_in_captions_labels_and_titles_stays_text(write):
    written = write(HOSTILE)
    assert "</script" not in written
    assert "<b>" not in written
    assert plain_text(written) == HOSTILE


def test_a_caption_belongs_to_its_chapter():
    text = '```scenario\nx = 1\nfigure(x, caption="See [b](b.md).")\n```'
    body = typeset(text, show=lambda _: TYPESETTER.searchable(TYPESETTER.prose(Prose("See [b](b.md)."))))
    assert body.links == (Link("b.md", 3),)
    assert body.sections[0].text == "See b."


def test_bad_tex_in_a_label_is_reported_where_it_was_typed():
    text = '```scenario\nx = 1\ny = slider(label=r"$\\alhpa$")\n```\n\n```scenario\ny\n```'
    [problem] = problems(text, show=lambda block: TYPESETTER.label("$\\alhpa$") if block else "")
    assert problem.startswith("content/a.md:3: in maths, unknown command")
