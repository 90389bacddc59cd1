import re
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorable.errors import BuildError
from explorable.markdown import find_expressions, plain_text
from explorable.markdown.emphasis import MARKUP, parse_emphasis, serialize
from explorable.model import Prose, Value
from support.typeset import TYPESETTER, html, problems, read, typeset

FRAGMENTS = [
    *"$`*_[]()<>{}|\\#!&~^%\"':-=\t\r\x02\x03\x0c\x85\ufdd0\ufdd1\u2028 0aθ",
    *["\n", "\n\n", "    ", "$$", "{{", "}}", "```", "```scenario\n", "- ", "1. ", "> ", "## ", "---\n", "|-|-|\n"],
    *["\\val{", "\\label{a}", "\\tag{", "\\\\", "\\text{", "\\frac", "\\begin{align}", "\\end{align}", "{#a}"],
    *["[^a]", "[^a]: ", "[a]: b\n", "](", "![", "](set:a=1)", "[](#a)", "https://a", "!!! a\n", '??? "', "title: "],
    *["\\(", "\\)", "\\[", "\\]", "@", "[@a]", "@fig-a", "\\cite{", "\\eqref{a}", "{ref}`", "(a)=\n", "www.", "{.a}"],
    *[
        ":::",
        "::: {#thm-a}\n",
        "```{note}\n",
        "```{math}\n",
        ":label: a\n",
        "Table: ",
        ": ",
        "![a](b)",
        "/// caption\n",
    ],
    *[":::{list-table}\n", ":::{figure} ", ":::{solution-start}\n", "!!! theorem", "<b markdown>", '=== "a"\n'],
    *["<!--", "-->", "<div>", "<a href=", "<script>", "</script>", "<math>", "</math>", "&#2;", "&amp;"],
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)
OUR_MARKERS = re.compile("[\x02\x03\ufdd0-\ufdd3]")


def page_or_located_error(text):
    try:
        body = typeset(text)
    except BuildError as error:
        lines = len(re.split("\r\n|\r|\n", text))
        assert error.problems
        assert all(1 <= problem.line <= lines and not OUR_MARKERS.search(str(problem)) for problem in error.problems)
    else:
        assert not OUR_MARKERS.search(body.html)
        assert TYPESETTER.plain(read(text).title) is not None


@settings(max_examples=1500)
@given(TEXTS)
def test_any_text_gives_a_page_or_a_located_error(text):
    page_or_located_error(text)


TEX = st.recursive(
    st.sampled_from(["x", "1", "\\val{v}", "&", "\\\\", "^", "%", "\n", "(", "$", "<", '"', "\\alpha ", "\\", "#1"]),
    lambda inner: (
        st.lists(inner, max_size=4).map("".join)
        | st.builds(
            str.__mod__,
            st.sampled_from(
                [
                    f"\\{name}{{%s}}"
                    for name in ["label", "tag", "eqref", "text", "textbf", "mathbf", "color", "begin", "sqrt"]
                ]
                + ["\\begin{align}%s\\end{align}", "\\newcommand{\\a}{%s}\\a ", "\\operatorname{%s}"]
            ),
            inner,
        )
    ),
)


@settings(max_examples=1000)
@given(TEX)
def test_any_formula_gives_a_page_or_a_located_error(tex):
    page_or_located_error(f"[](#x) $$ {tex} $$")


@settings(max_examples=500)
@given(TEXTS)
def test_no_caption_or_label_makes_a_tag_of_its_own(text):
    values = tuple(Value("<script>") for _ in find_expressions(text))
    for written in (TYPESETTER.prose(Prose(text, values)), TYPESETTER.label(text), TYPESETTER.title(text)):
        assert not re.search("<(script|div|!--)", written)
        assert not OUR_MARKERS.search(written)


@settings(max_examples=500)
@given(st.text(st.characters(exclude_characters="\x02\x03") | st.sampled_from("]()<>!\\`#-+.:@\"' \n"), max_size=40))
def test_text_without_markup_can_bypass_python_markdown(text):
    text = MARKUP.sub("x", text)
    assert serialize(parse_emphasis(text, {})) == escape(text, quote=False)


LINES = st.sampled_from(["", "words", "a $x$ b", "`{{ no }}`", "{{ LINE }}", "$\\val{LINE}$", "## {{ LINE }}"])


@given(st.lists(st.tuples(st.sampled_from(["", "- ", "> ", "  ", "1. > "]), LINES).map("".join), max_size=12))
def test_every_value_knows_its_line(lines):
    text = "\n".join(line.replace("LINE", str(number)) for number, line in enumerate(lines, 1))
    expected = [(number, str(number)) for number, line in enumerate(lines, 1) if "LINE" in line]
    assert [(expression.line, expression.source) for expression in read(text).script.expressions] == expected


@given(st.text(st.sampled_from("a$*_<>&{}[]|\\#"), min_size=1))
def test_a_code_span_shows_what_was_typed(code):
    assert plain_text(typeset(f"a `{code}`").html) == f"a {code}"


REPEATED = [
    *[
        "$",
        "$a ",
        "$5 ",
        "` `` ",
        "{{a}}",
        "[",
        "](",
        "[a](",
        "[a]((",
        '[a](b "',
        "*a",
        "*a* ",
        "_a *b ",
        "<",
        "<a ",
        "<!--",
    ],
    *["<a b='", "<code>", "<math>", "https://", "\\", "&", "> ", "- ", " ", "|", "# ", "{#", "[^", "$$a$$"],
    *[
        "\\(",
        "\\[ ",
        "\\[\n\n",
        "\\begin{align}",
        "@a ",
        "[@a ",
        "[ @a ",
        "a@",
        "www.",
        "{a}`",
        "{#a ",
        "%%a",
        "{% ",
        "[a]{",
    ],
    *["(a)=\n", ":::a\n:::\n", "<!--\n\n", "a <!--\n\n", "\\cite[", "![a](b)\n", "==a ", "a. b\n", "<b markdown>\n"],
    *["## a\n", "- a\n", "a\n", "$$\n- ", "- $$ $$\n", "a|b\n-|-\n", "[^a]\n\n", "```\n", "\n", "[a]: b\n"],
]


@pytest.mark.parametrize("unit", REPEATED)
def test_long_runs_of_one_thing_end(unit):
    """Were any of these quadratic, it would take minutes."""
    page_or_located_error("a\n" + unit * (60_000 // len(unit)) + "b")


def test_emphasis_can_nest_past_pythons_recursion_limit():
    assert html("*a _b " * 1000 + "b_ a* " * 1000).count("<em>") == 2000


def test_a_paragraph_has_a_limit():
    assert "3: this paragraph has more than 5,000 marks" in problems("a\n\n" + "*a* " * 2501)[0]
