"""Chapters written for MyST, Quarto or MkDocs give the page that our own spelling gives."""

import pytest

from support.typeset import html, typeset

NOTE = "!!! note\n    Some *prose* with $x$."
THEOREM = '!!! theorem "Bayes" {#thm-a}\n    Text.'
EQUATION = "$$a + b \\label{eq-a}$$"
FIGURE = "![A tree](a.png){width=50%}\n\nFigure: A tree {#fig-a}"
TABLE = "a | b\n-|-\n1 | 2\n\nTable: Rates {#tbl-a}"


def warnings(text):
    return [f"{warning.line}: {warning.what}" for warning in typeset(text).warnings]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("```{note}\nSome *prose* with $x$.\n```", NOTE),
        (":::{note}\nSome *prose* with $x$.\n:::", NOTE),
        ("::: {.callout-note icon=false}\nSome *prose* with $x$.\n::::", NOTE),
        ("/// note\nSome *prose* with $x$.\n///", NOTE),
        (":::tip[Title]\na\n:::", '!!! tip "Title"\n    a'),
        ('::: {.callout-tip collapse="true"}\n## Title\na\n:::', '??? tip "Title"\n    a'),
        ("```{tip} Title\n:class: dropdown\n\na\n```", '??? tip "Title"\n    a'),
        ("> [!tip]- Title\n> a", '??? tip "Title"\n    a'),
        ("::: column-margin\na\n:::", "!!! margin\n    a"),
        (
            "- a\n  ::::{note}\n  :::{tip}\n  - b\n  :::\n  ::::\n- c",
            "- a\n  !!! note\n      !!! tip\n          - b\n- c",
        ),
        ("````{note}\n```\n:::\n```\n````", "!!! note\n    ```\n    :::\n    ```"),
        ("::: {.callout-note}\n```scenario\nx\n```\n:::", "!!! note\n    ```scenario\n    x\n    ```"),
        ("::: {#thm-a}\n## Bayes\nText.\n:::", THEOREM),
        ('::: {.theorem #thm-a name="Bayes"}\nText.\n:::', THEOREM),
        ("```{prf:theorem} Bayes\n:label: thm-a\nText.\n```", THEOREM),
        ("(thm-a)=\n```{prf:theorem} Bayes\nText.\n```", THEOREM),
        ("```{solution-start}\n```\n\na\n\n```{solution-end}\n```\nb", "!!! solution\n    a\n\nb"),
        ("```{math}\n:label: eq-a\n\na + b\n```", EQUATION),
        (":::{math}\n:label: eq-a\na + b\n:::", EQUATION),
        ("$$\na + b\n$$ (eq-a)", EQUATION),
        ("$$a + b$$ {#eq-a}", EQUATION),
        ("\\begin{equation}\na + b (\\#eq:a)\n\\end{equation}", EQUATION.replace("-", ":")),
        ("![A tree](a.png){#fig-a width=50%}", FIGURE),
        ("```{figure} a.png\n---\nname: fig-a\nwidth: 50%\nalt: A tree\n---\nA tree\n```", FIGURE),
        ("::: {#fig-a}\n![A tree](a.png){width=50%}\n\nA tree\n:::", FIGURE),
        ("![A tree](a.png){width=50%}\n/// caption {#fig-a}\nA tree\n///", FIGURE),
        ("a | b\n-|-\n1 | 2\n: Rates {#tbl-a}", TABLE),
        ("Table: Rates {#tbl-a}\n\na | b\n-|-\n1 | 2", TABLE),
        ("```{list-table} Rates\n:name: tbl-a\n* - a\n  - b\n* - 1\n  - 2\n```", TABLE),
        (f"{EQUATION}\n\n{{eq}}`eq-a` @eq-a", f"{EQUATION}\n\n\\eqref{{eq-a}} [](#eq-a)"),
        (f"{FIGURE}\n\n{{numref}}`Fig. %s <fig-a>` [-@fig-a]", f"{FIGURE}\n\n[Fig. 1](#fig-a) \\ref{{fig-a}}"),
        ('## Cost {#c .unnumbered data-toc-label="Cost"}\n## Two {-}', "## Cost {#c}\n## Two"),
        ("```{code-block} python\n:linenos:\nx = 1\n```", "```python\nx = 1\n```"),
        ("<div markdown>\n    - *a*\n</div>", "<div>\n\n- *a*\n\n</div>"),
        ("```{index} a\n```\n\n+++\n\n% a comment\nb", "b"),
        ("::: hidden\n$$\\newcommand{\\a}{b}$$\n\nsecret\n:::\n$\\a$", "$b$"),
        ('::: {.content-visible when-format="html"}\na\n:::\n::: {.content-visible when-format="pdf"}\nb\n:::', "a"),
        ('::: {.content-visible when-profile="teacher"}\n{{ secret }}\n:::\n::: notes\nsecret\n:::\na', "a"),
    ],
)
def test_it_becomes_our_own(theirs, ours):
    assert html(theirs) == html(ours)
    assert warnings(theirs) == []


def test_raw_blocks():
    assert html("```{=latex}\n\\newpage\n```\n```{=html}\n<b>{{ $a$ }}</b>\n```") == "<b>{{ $a$ }}</b>"


@pytest.mark.parametrize(
    "markup",
    [
        *["[[Another note]]", "{{< video a >}}", "{% include a %}", "{glue}`a`", "`r mean(x)`", "a^[note]", "==a=="],
        *["H~2~O", ":smile:", "\\textbf{a}", "\\begin{itemize}", "\\newpage", "{: .note}", ":::", ":   A definition"],
        *[
            "*[HTML]: a",
            '--8<-- "a.md"',
            "+----+",
            "% a remark",
            "[@bayes]",
            "\\cite{bayes}",
        ],
    ],
)
def test_what_stays_text_gets_a_warning_at_its_line(markup):
    [warning] = warnings(f"# A\n\nOne $a +\nb$ two\n{markup}")
    assert warning.startswith("5: `")
    assert warning.endswith("` is shown as typed")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("---\ncolour: red\n---", "2: the front matter's `colour` is ignored"),
        ("a\n\n```{mermaid}\nb\n```", "3: `{mermaid}` is not understood, and is shown as code"),
        (":::{grasple}\na\n:::", "1: `grasple` is not understood, and only its text is shown"),
        ("```{code-cell}\na\n```\n```{python}\nb\n```", "1: code cells are not run (2 in this chapter)"),
        ("a\n\n::: note\nb", "3: this fence is not closed"),
        ("a | b\n-|-\n1 | 2 | 3", "3: this row has more cells than the heading, and the rest are left out"),
    ],
)
def test_other_warnings(text, warning):
    assert warnings(text) == [warning]


def test_ordinary_prose_gets_no_warning():
    text = "[[1, 2]] at 10:30:15, a == b == c, C++ and C++, ~5 or ~6, C:\\Users, {1, 2}, 5%% `{% a %}` $\\text{a}$ @me"
    assert warnings(text) == []


def test_a_cell_that_its_author_hid_stays_hidden():
    assert html("```{python}\n#| echo: false\nsecret\n```\n```{code-cell}\n:tags: [remove-cell]\nsecret\n```") == ""
