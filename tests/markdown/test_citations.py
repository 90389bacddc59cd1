import re

import pytest

from explorable.errors import BuildError
from explorable.markdown import plain_text
from explorable.model import Figure, Outcome, Prose
from explorable.settings import BibFile
from support.projects import explorable, write_project
from support.typeset import TYPESETTER, read

LIBRARY = r"""
% Exported for me@example.org
@string{pt = "Philosophical Transactions"}
@Article{bayes, Author = {Bayes, Thomas and Richard Price}, title = {An Essay on {C}hances}, year = 1763,
  journal = pt # " of the Royal Society", volume = 53, number = {1}, pages = {370--418},
  % note = {an old secret},
  doi = {10.1098/rstl.1763.0053}, annote = {a secret}, file = {/home/secret.pdf}, note = {a secret}}
@book{laplace, author = {Pierre-Simon Laplace}, title = {Th{\'e}orie des probabilit\'es}, year = "1812",
  publisher = {Courcier \& Sons}}
@incollection{g:1, author = {G{\"o}del, K. and Erd\H{o}s, P. and others}, crossref = {papers},
  title = {On $\chi^2$ at 5% & \emph{more}?}, url = {https://example.org/a\_b}}
@collection{papers, editor = {van der Berg, Jr, A.B.}, title = {Papers}, date = {1931-02}}
@misc{two, author = {{World Health Organization}}, title = {Two <script>}, year = 2001, url = {javascript:x}}
@misc{one, author = {{World Health Organization}}, title = {One}, year = 2001}
@online{anon, title = {A page}}
"""


def body(text, library=LIBRARY, outcome=Outcome(), show=str):  # noqa: B008
    files = (BibFile("content/refs.bib", library, library),)
    return TYPESETTER.body(read(text), outcome, show, str, bibliography=files)


def problems(text, library=LIBRARY):
    with pytest.raises(BuildError) as raised:
        body(text, library)
    return str(raised.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[@bayes]", "(Bayes and Price 1763)"),
        ("As @laplace says, and @laplace [p. 3].", "As Laplace (1812) says, and Laplace (1812, p. 3)."),
        ("[see @laplace, *ch.* 2;\n@g:1]", "(see Laplace 1812, ch. 2; Gödel et al. 1931)"),
        ("[-@laplace] [@anon]", "(1812) (A page n.d.)"),
        (r"\cite{laplace, g:1} \citet{laplace}", "(Laplace 1812; Gödel et al. 1931) Laplace (1812)"),
        (r"\citep[see][p.~3]{laplace}", "(see Laplace 1812, p. 3)"),
        ("{cite:p}`laplace` {cite:t}`laplace`", "(Laplace 1812) Laplace (1812)"),
        ("[@two; @one]", "(World Health Organization 2001b; World Health Organization 2001a)"),
        ("[@two]", "(World Health Organization 2001)"),
        (r"@someone, [ask @me], \@bayes, `@bayes`, a@bayes", "@someone, [ask @me], @bayes, @bayes, a@bayes"),
    ],
)
def test_citations(text, shown):
    assert plain_text(body(text).html.partition("</p>")[0]) == shown


def test_the_list_of_references():
    page = body(r"\nocite{*}").html
    assert [plain_text(item) for item in re.findall("<li.*?</li>", page)] == [
        "A page (n.d.). A page.",
        "Bayes, T. and Price, R. (1763). An Essay on Chances. Philosophical Transactions of the Royal Society, 53(1), "
        "370–418. https://doi.org/10.1098/rstl.1763.0053",
        "Gödel, K., Erdős, P. et al. (1931). On χ² at 5% & more? In Papers. Edited by van der Berg, A. B., Jr. "
        "https://example.org/a_b",
        "Laplace, P.-S. (1812). Théorie des probabilités. Courcier & Sons.",
        "van der Berg, A. B., Jr (1931). Papers.",
        "World Health Organization (2001a). One.",
        "World Health Organization (2001b). Two <script>.",
    ]
    assert not re.search("secret|<script|javascript", page)


@pytest.mark.parametrize("ending", ["", "\n\n## Bibliography", "\n\n## Sources\n\n::: {#refs}\n:::"])
def test_only_what_is_cited_is_listed_under_one_heading(ending):
    typeset = body(f"[@laplace] <!-- [@bayes] -->\n\n[^cut]: [@one]{ending}")
    assert re.findall('<li id="cite:(.*?)"', typeset.html) == ["laplace"]
    assert len(typeset.outline) == 1


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        (r"{\LaTeX}, \textsc{Stan} and \href{https://a.b}{R}", "LaTeX, Stan and R"),
        (r"\$5 or \$6, {\em \c{c}a} --- ``so''", "$5 or $6, ça — “so”"),
        (r"\frac\title", r"\frac\title"),
    ],
)
def test_latex_in_a_field(title, shown):
    assert f"A (1). {shown}" in plain_text(
        body("[@a]", f"@misc{{a, author = {{A}}, year = 1, title = {{{title}}}}}").html
    )


def test_a_caption_can_cite():
    caption = Prose("After @laplace.")
    outcome = Outcome(shown=((Figure(None, (), caption),),))
    page = body("```scenario\n```", outcome=outcome, show=lambda _: TYPESETTER.prose(caption)).html
    assert plain_text(page).startswith("After Laplace (1812). References")


@pytest.mark.parametrize("text", ["[@bayse]", r"\cite{bayse}", "[see @laplace; @bayse]"])
def test_an_unknown_key_is_an_error(text):
    assert problems(f"A\n{text}") == "content/a.md:2: the bibliography has no entry `bayse`; did you mean `bayes`?"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("@book{b, title = {B} year = 2}", "in the entry `b`, no comma follows `title`"),
        ("@book{b, title = {B\n@book{c, year = 2}", "this entry cannot be read"),
        ("@book{b, year = 1} @book{b, year = 2}", "the key `b` is already used at content/refs.bib:2"),
    ],
)
def test_a_broken_entry_stops_the_build_only_if_it_is_cited(entry, message):
    library = f"@book{{a, title = {{A}}}}\n{entry}"
    assert problems("[@b]", library).startswith(f"content/refs.bib:2: {message}; ")
    assert "cite:a" in body("[@a]", library).anchors


def test_the_file_is_an_input_of_the_build_and_is_not_published(tmp_path):
    write_project(tmp_path, {"content/a.md": "[@laplace]", "content/site.toml": '\n\nbibliography = "ref.bib"'})
    write_project(tmp_path, {"content/refs.bib": LIBRARY})
    assert "site.toml:1: `ref.bib` does not exist; did you mean `refs.bib`?" in explorable("build", tmp_path).stderr
    for year in ("1812", "1814"):
        saved = LIBRARY.replace("1812", year).replace("\n", "\r\n").encode("utf-8-sig")
        write_project(tmp_path, {"content/site.toml": 'bibliography = "refs.bib"', "content/refs.bib": saved})
        assert explorable("build", tmp_path).stderr == ""
        assert f"Laplace {year}" in (tmp_path / "site/a.html").read_text(encoding="utf-8")
    assert not list((tmp_path / "site").rglob("*.bib"))
