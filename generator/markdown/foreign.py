"""Other tools' markup that stays in the page as it was typed, and how to write it here."""

import re
from collections.abc import Iterator

from .diagnostics import elided
from .tokens import OPEN

# Each pattern starts with a plain character, which lets one search for them all skip through prose.
_ADVICE = {
    r"\[\[[^\W\d][^\[\],\n]*\]\]": "write a link as `[text](file.md)`",
    r"\{%.{0,200}?%\}": "remove it, as there are no template tags",
    r"\{#\s[^{}]*#\}": "write a comment as `<!-- ... -->`",
    r"%%[^%]+%%": "write a comment as `<!-- ... -->`",
    r"\n%[^\n]{0,20}": "if this is a comment, write it as `<!-- ... -->`",
    r"\{(?<![)\]]\{)(?::|[#.][^\W\d])[^{}\n]*\}": "names and classes go after a heading, image, caption or box's title",
    r"\^\[[^\]]{0,20}": "write a footnote as `[^name]`, with a line `[^name]: ...`",
    r"\^(?<=\w\^)\w+\^": "write `<sup>...</sup>`, or maths",
    r"~(?<=\w~)\w+~(?!~)": "write `<sub>...</sub>`, or maths",
    r"==(?<![\w=]==)\w[^=\n]*(?<=\S)==(?![\w=])": "write `<mark>...</mark>`",
    r"\+\+(?<!\w\+\+)\w+(?:\+\w+)+\+\+": "write `<kbd>...</kbd>`",
    r":(?<![\w:]:)[a-z][a-z0-9_-]{2,}:(?![\w:])": "type the symbol itself, or put an option directly under its fence",
    r"\\begin\{\w+\*?\}": "write it in Markdown, or as a box such as `!!! theorem`",
    r"\\(?!end\b)[A-Za-z]{2,}\*?\{[^{}\n]{0,20}\}?": "write it in Markdown, or put maths between dollar signs",
    r"\\(?:newpage|clearpage|pagebreak|noindent|maketitle|tableofcontents|(?:big|med|small)skip)\b": "remove it",
    r"\n(?:!!!|\?\?\?\+?) *[A-Za-z][^\n]{0,20}": 'start a box with a line of its own, as in `!!! note "Title"`',
    r"\n:::+": "remove it, as it closes no box",
    r"\n: +\S{1,20}": "write a definition as `**Term.** ...`, or put a caption beside its table or image",
    r"\n\(?a[.)]\s(?=.*\n\(?b[.)]\s)": "number the items `1.`, `2.` and so on",
    r"\n#{1,6}[A-Z][\w']* [^\n]{1,20}": "if this is a heading, put a space after the `#`",
    r"\n#\. ": "number the items `1.`, `2.` and so on",
    r"\n\+[-=:]{3,}\+": "write the table with `|` between its cells, and `|---|` under its heading",
    r"\n\*\[[^\]\n]+\]:": 'write `<abbr title="...">...</abbr>` where the word is used',
    r"\n-+8<-+": "paste the file's text here",
    r"\n\.\. [\w-]+::": "write it in Markdown, or as a box with `!!! note`",
    r"\n\[(?:TOC|\[_TOC_\])\]": "remove it, as each page has an outline",
}
_ANY = re.compile("|".join(_ADVICE))


def foreign_markup(lexed: str, source: str) -> Iterator[tuple[int, str, str]]:
    """For each piece in text that has been lexed: how many lines down the source it is, its start, and the advice."""
    text, position, lines_down = f"\n{lexed}", 0, 0
    for found in _ANY.finditer(text):
        advice = next(advice for pattern, advice in _ADVICE.items() if re.compile(pattern).match(text, found.start()))
        start = max(position, source.find(found[0].partition(OPEN)[0].strip(), position))
        lines_down, position = lines_down + source.count("\n", position, start), start + 1
        yield lines_down, " ".join(elided(found[0]).split())[:40], advice
