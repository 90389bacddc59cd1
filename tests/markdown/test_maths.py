import re
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from math_core import LatexToMathML

from explorable.cache import Cache
from explorable.markdown import Typesetter, macro_faults, math_font, math_font_licence, plain_text
from explorable.model import Value
from explorable.palette import PALETTE
from support.typeset import TYPESETTER, WORDS, html, problems, read, typeset


def mathml(tex, display=False):
    return LatexToMathML().convert_with_local_state(tex, displaystyle=display)


def outline(text):
    """The paragraph as plain text, with each formula in square brackets."""
    return plain_text(html(text).replace("<math", "[<math").replace("</math>", "</math>]"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "A swab costs $8 and a scan $95, or $5-$10 with prior $p$ and factor $2k$.",
            "A swab costs $8 and a scan $95, or $5-$10 with prior [p] and factor [2k].",
        ),
        ("It costs $5 ($p$ is small), or $5/$n$ each", "It costs $5 ([p] is small), or $5/[n] each"),
        ("From 5$-6$, or 5$\\times$10$^3$, $p = ${{ p }}", "From 5$-6$, or 5[×]10[³], [p=]p"),
        ("Cost ($) and price ($)", "Cost ($) and price ($)"),
        ("Pay 5 $ or 6 $, or 7$ or 8$.", "Pay 5 $ or 6 $, or 7$ or 8$."),
        ("From ${{ a }}-${{ b }} or **${{ c }}** with **$p$**", "From $a-$b or $c with [p]"),
        ("US$5 and `$x$` and \\$y\\$", "US$5 and $x$ and $y$"),
        ("The $n$th, $a$$b$ and $1 - p$", "The [n]th, [a][b] and [1−p]"),
        ("Padded $ \\alpha $, over $a +\nb$ lines, and $`c`$", "Padded [α], over [a+b] lines, and [c]"),
        ("$5 at [a shop](https://example.org/$a) with $b$", "$5 at a shop with [b]"),
        ("$\\$5 + x$", "[$5+x]"),
    ],
)
def test_prices_stay_text(text, shown):
    assert outline(text) == shown


@pytest.mark.parametrize(
    "tex", [r"\hat{p}_{1} + a*b*c + \{H\}", r"\frac{{a+b}}{2}", r"{{a+b}\over 2}", r"a<b>c", r"[a](b)", r"\|x\|_1"]
)
def test_tex_arrives_unchanged(tex):
    assert html(f"_${tex}$_") == f"<p><em>{mathml(tex)}</em></p>"
    assert read(f"${tex}$").script.expressions == ()


def test_bars_do_not_split_a_cell():
    page = html("a | b\n--|--\n$P(H|E)$ | {{ x | y }}\n$5 | $10")
    assert re.findall("<td>(.*?)</td>", page) == [
        mathml("P(H|E)"),
        '<span class="live" data-slot="0">x | y</span>',
        "$5",
        "$10",
    ]


@pytest.mark.parametrize(
    "text", ["Before\n$$\na\n- b\n=\nc\n$$\nafter", "Before\n$$a - b = c$$ after", "Before\n```math\na-b=c\n```\nafter"]
)
def test_display_maths_between_lines_of_text(text):
    assert html(text) == f'<p>Before</p>\n<div class="equation">{mathml("a-b=c", True)}</div>\n<p>after</p>'


def test_display_maths_in_a_quote_and_in_a_sentence():
    assert mathml("a+b", True) in html("> $$\n> a\n> + b\n> $$")
    assert html("So $$a$$ holds") == f'<p>So <span class="equation">{mathml("a", True)}</span> holds</p>'


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("A\nb $\\alhpa$", "2: in maths, unknown command `\\alhpa`"),
        ("$$\nθθθθθθθθ \\val{a +\nb} % c\n\\alhpa\nx\n$$", "4: in maths, unknown command `\\alhpa`"),
        ("a | b\n--|--\n1 | 2\n$\\frac{1}$ | 2", "4: in maths, expected argument but reached end of input"),
        ("---\ntitle: $\\alhpa$\n---", "2: in maths, unknown command `\\alhpa`"),
        ("a $95%$ interval", "1: `%` hides the rest of its line in maths"),
        ("$a \\label{b}$", "1: only a `$$` formula in the text can have a number"),
        (r"$\def\a#1{\a{#1#1}}\a x$", "1: in maths, `\\a` expands without end, or past 20,000 characters"),
        ("$" + "(" * 60 + "x$", "1: this formula leaves more than 12 brackets open"),
        ("$" + "\\sqrt" * 100_000 + " x$", "1: this formula has more than 10,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_tex_is_an_error_at_its_line(text, start):
    [problem] = problems(text)
    assert problem.startswith(f"content/a.md:{start}; ")


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"\begin{split}a&=b\\&=c\end{split}", r"\begin{aligned}a&=b\\&=c\end{aligned}"),
        (r"\begin{align}a&=b\\&=c\end{align}", r"\begin{aligned}a&=b\\&=c\end{aligned}"),
        (r"\begin{alignat*}{2}a&=b\end{alignat*}", r"\begin{aligned}a&=b\end{aligned}"),
        (r"a&=b\\&=c", r"\begin{aligned}a&=b\\&=c\end{aligned}"),
        (r"a\\b", r"\begin{gathered}a\\b\end{gathered}"),
        (r"\begin{equation}\begin{split}a&=b\end{split}\end{equation}", r"\begin{aligned}a&=b\end{aligned}"),
        (r"\DeclareMathOperator{\Var}{Var} \Var(X)", r"\operatorname{Var}(X)"),
        (r"\DeclareMathOperator*{\argmax}{arg\,max} \argmax_x", r"\operatorname*{arg\,max}_x"),
        (r"\text{if $x$ is_odd} \mbox{a} \mathbbm{1}", r"{\text{if }x\text{ is\_odd}} \text{a} \mathbb{1}"),
    ],
)
def test_tex_that_math_core_lacks(tex, same):
    assert html(f"$${tex}$$") == f'<div class="equation">{mathml(same, True)}</div>'


@pytest.mark.parametrize(
    "text",
    [
        r"$\def\a#1{\b{#1#1}}\def\b#1{\a{#1}}\a x$",
        r"$\def\a#1{\b{#1#1}}$ $\newcommand\b[1]{\a{#1}}$ $\a x$",
        r"$\def\a#1#2{#1#1{#2#2}}\a\a x$",
        r"$\let\d\def \d\a{\a\a}\a$",
        r"$\def\a#1{#1#1#1#1#1#1#1#1#1}" + r"\a{" * 20 + "x" + "}" * 20 + "$",
        r"$\def\a{\a}\a$",
    ],
)
def test_macros_that_grow_without_end_are_refused(text):
    assert "expands without end" in problems(text)[0]


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"a_1, \dotsc, a_n + \dotsb", r"a_1, \ldots, a_n + \cdots"),
        (r"\left< x \right> \bigl< y", r"\left\langle x \right\rangle \bigl\langle y"),
        (r"\begin{array}{@{}l*{2}{c}p{2cm}@{\,}} a \end{array}", r"\begin{array}{lccl} a \end{array}"),
        (r"\begin{eqnarray} a & = & b \\ & & + c \end{eqnarray}", r"\begin{aligned} a &= b \\ & + c \end{aligned}"),
        (r"\operatorname{\mathbb{E}} X", r"\mathop{\mathbb{E}} X"),
        (r"\operatorname*{\mathrm{argmax}}_x f", r"\operatorname*{argmax}_x f"),
        (r"\mathop{\mathbb{E}}\limits_x^n f", r"\mathop{\overset{n}{\underset{x}{\mathbb{E}}}} f"),
        (r"\text{if $x_{1}$}", r"{\text{if }{x_1}}"),
        (r"\textbf{a \textit{\(x\) b}}", r"{\textbf{a \textit{}}x\textbf{\textit{ b}}}"),
        (r"x_\mbox{a $b$}", r"x_{\text{a }b}"),
        (r"\text{a \alpha\hspace{4px}b}", r"{\text{a }\alpha{\hspace{3pt}\text{b}}}"),
        (r"\fbox{a} \not\equiv \not x", r"\boxed{\text{a}} \not\equiv \mathrel{\cancel{x}}"),
        (r"X \perp\!\!\!\perp Y", r"X \mathrel{⫫} Y"),
        (r"\require{cancel}\cancelto{0}{x}", r"{\cancel{x}}^{\,0}"),
    ],
)
def test_common_latex(tex, same):
    assert html(f"$${tex}$$") == f'<div class="equation">{mathml(same, True)}</div>'


@pytest.mark.parametrize(
    ("tex", "style"),
    [
        (r"\small x", "font-size:90%"),
        (r"{\Large x} y", "font-size:144%"),
        (r"\textcolor{#008800}{x}", "color:#008800"),
        (r"\textcolor[rgb]{1,0,0.2}{x}", "color:#FF0033"),
        (r"\color{darkgreen} x", "color:darkgreen"),
        (r"\text{\textcolor{red}{x}}", "color:var(--red)"),
        (r"\colorbox{pink}{x}", "background:color-mix"),
    ],
)
def test_sizes_and_colours(tex, style):
    assert re.search(f'<mrow style="[^"]*{re.escape(style)}[^"]*"><m\\w+>x</m\\w+></mrow>', html(f"${tex}$"))


def test_a_colour_cannot_carry_other_styles():
    assert "is not a colour" in problems('$\\color{red;"><b}x$')[0]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"\(\bar x\), \(x\), \(f(x)\), \(n - 1\) and \(0\)", "[x̄], [x], [f(x)], [n−1] and [0]"),
        (r"\[ s \] or \[a+b\] or \[x_1\]", "[s] or [a+b] or [x₁]"),
        (r"See \[1\], \[2, 3\] and \[sic\] \(aside\), \(e.g. so\)", "See [1], [2, 3] and [sic] (aside), (e.g. so)"),
        (r"Bayes \(1763\) and his friend\(s\) \(see my\_file\)", "Bayes (1763) and his friend(s) (see my_file)"),
        ("So\n\\begin{align*}\na &= b \\\\\n- c &= d\n\\end{align*}\nholds", "So [a =b −c =d] holds"),
        ("\\newcommand{\\a}{b}\n\n$\\a$", "[b]"),
    ],
)
def test_latex_delimiters(text, shown):
    assert outline(text) == shown
    assert ("<math" in html(text)) == ("See" not in text and "Bayes" not in text)


def test_macros_of_the_site_are_guarded_too():
    assert [name for name, _ in macro_faults({"a": r"\b{#1#1}", "b": r"\a{#1}", "c": r"\left("})] == ["a", "b"]
    assert "brackets open" in problems(r"$\def\a{((((}\a\a\a\a x$")[0]


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"\newcommand{\n}[2][2]{\|#2\|_#1} \n{x} \n[p]y", r"\|x\|_2 \|y\|_p"),
        (r"\let\old\phi \renewcommand{\phi}{\old'} \phi", r"\phi'"),
        (r"\def\f#1{#1x} \f\alpha", r"\alpha x"),
        (r"\def\a{1} \providecommand{\a}{2} \a", "1"),
        (r"\DeclarePairedDelimiter\abs{|}{|} \abs*{x}", r"\left|x\right|"),
    ],
)
def test_definitions_mean_what_they_do_in_tex(tex, same):
    assert html(f"${tex}$") == f"<p>{mathml(same)}</p>"


def test_a_row_keeps_its_extra_space():
    assert re.findall("<mtr(.*?)>", html(r"$$a \\[2pt] b \\ c$$")) == ["", ' style="--gap:2pt"', ""]


def test_a_displayed_formula_can_hold_blank_lines():
    assert html("$$\na\n\n- b\n\n$$\n\nText") == html("$$a - b$$\n\nText")
    assert html("$$\n\na\n\n$$\nText") == html("$$a$$\nText")
    assert problems("$$\na\n\nText\n\n$$\nb\n$$")[0].startswith("content/a.md:1: this `$$` is not closed")


def test_definitions_last_for_their_chapter_only():
    assert html(r"$$\newcommand{\odds}[1]{O(#1)}$$" + "\n\n" + r"$\odds{H}$") == f"<p>{mathml('O(H)')}</p>"
    assert "unknown command `\\odds`" in problems(r"$\odds{H}$")[0]


def test_macros_of_the_site():
    typesetter = Typesetter({"prior": r"\textcolor{gold}{#1}", "P": r"\prior{P}"}, WORDS)
    assert '<mrow style="color:var(--gold);"><mi>P</mi>' in html(r"$\P$", typesetter=typesetter)
    assert list(macro_faults({"a": r"\b", "b": "x", "c": r"\alhpa"})) == [("c", "unknown command `\\alhpa`")]


@pytest.mark.parametrize("name", PALETTE)
def test_palette_colours_follow_the_theme(name):
    assert html(rf"$\textcolor{{{name}}}{{x}} {{\color{{{name}}} y}}$").count(f"color:var(--{name})") == 2


def test_live_values_in_maths():
    text = r"$\frac\val{a:.1%}2 + \text{in \val{d['}']} s} + \val{c}^2$"
    assert [expression.source for expression in read(text).script.expressions] == ["a:.1%", "d['}']", "c"]
    page = html(text, values=(Value("5.0%", 7, 4), Value("<b>", 8), Value("3")))
    assert '<mfrac><mn class="live" data-slot="7">5.0%</mn><mn>2</mn></mfrac>' in page
    assert '<mn class="live" data-slot="8">&lt;b&gt;</mn>' in page
    assert "<msup><mn>3</mn><mn>2</mn></msup>" in page


@pytest.mark.parametrize(
    ("tex", "text", "shown"),
    [
        (r"\val{p}", "3.657e-05", "3.657 × 10⁻⁵"),
        (r"\val{p}", "-1.2E+120", "−1.2 × 10¹²⁰"),
        (r"\val{p}^2", "-3", "(−3)²"),
        (r"\val{p}", "1.0e+00", "1.0 × 10⁰"),
        (r"\val{p}^2", "2e-05", "(2 × 10⁻⁵)²"),
        (r"\val{p}", "phase-2", "phase-2"),
    ],
)
def test_powers_of_ten_are_typeset(tex, text, shown):
    for slot in (None, 0):
        assert plain_text(html(f"${tex}$", values=(Value(text, slot),))) == shown


def test_only_labelled_equations_are_numbered():
    body = typeset("See [](#b), $\\eqref{a}$\n\n$$x \\label{a}$$\n\n$$y$$\n\n$$z \\tag{*}$$\n\n$$w\n\\label{b}$$")
    assert re.findall(r'equation-number">(.*?)<', body.html) == ["(1)", "(*)", "(2)"]
    assert {anchor: label.name for anchor, label in body.labels.items()} == {"a": "Equation 1", "b": "Equation 2"}
    assert f'<div class="equation" id="a">{mathml("x", True)}<span' in body.html
    assert re.findall('<a href="#(.)".*?>(.*?)<', body.html) == [("b", "Equation 2"), ("a", "(1)")]


def test_rows_are_numbered_one_by_one():
    body = typeset(r"$$\begin{align} a &= b \label{p} \\ &= c \\ &= d \label{q} \end{align}$$")
    assert re.findall(r"<mtext>(.*?)<", body.html) == ["(1)", "(2)"]
    assert body.anchors == {"p", "q"}


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{1}{2}", "1/2"),
        (r"x_1^{n+1}", "x₁^(n+1)"),
        (r"\sqrt{a+b} < \hat p", "√(a+b)<p\u0302"),
        (r"\log x", "log x"),
        (r"P(H \mid E)", "P(H∣E)"),
    ],
)
def test_formulas_read_as_plain_text(tex, text):
    assert TYPESETTER.plain(f"${tex}$") == text


def test_the_font_holds_what_the_formulas_need(tmp_path):
    characters = typeset(r"Ж $$\int \theta h' \left\{ x \right\} \mathbb{R}$$").math_characters
    data = math_font(characters, Cache(tmp_path / "a"))
    font = TTFont(BytesIO(data))
    letters = {chr(code) for code in font.getBestCmap()}
    assert set("∫𝜃𝑥ℎ′ℝ0123456789∞") <= letters
    assert not set("Ж∮") & letters
    assert font.getBestCmap()[ord("{")] in font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs
    assert font.flavor == "woff2"
    assert len(data) < 40_000
    assert data == math_font(sorted(characters), Cache(tmp_path / "b"))
    assert "SIL OPEN FONT LICENSE" in math_font_licence()


def test_the_font_tells_script_letters_from_calligraphic_ones(tmp_path):
    font = TTFont(BytesIO(math_font(typeset(r"$\mathcal{L} \mathscr{L}$").math_characters, Cache(tmp_path))))
    [(letter, glyph)] = font["cmap"].getcmap(0, 5).uvsDict[0xFE01]
    assert letter == ord("ℒ")
    assert glyph != font.getBestCmap()[letter]


def test_a_page_without_maths_needs_no_font():
    assert not typeset("It costs $5.").math_characters
