"""How citations and cross-references are spelled in Pandoc, LaTeX, Quarto, bookdown and MyST."""

import re
from html import escape
from typing import Literal

from .attributes import anchor_name
from .directives import QUARTO_KINDS
from .tokens import Citation, Cite, CodeSpan, CrossReference, Formula, RawHtml, Token

KEY = r"[^\W_](?:[^\W_]|[_:.+/&-]++(?=[^\W_]))*+"
COMMAND = re.compile(
    r"\\(?:(eqref|ref|[cC]ref|autoref)\{([^{}]+)\}|@ref\(([^()]+)\)"
    r"|(cite(?:p|t|author|year)?|[tT]extcite|parencite|autocite|nocite)\*?((?:\[[^\[\]]*\]){0,2})\{([^{}]+)\})"
)
_CITE = re.compile(rf"(.*?)(?<![\w\\])(-?)@({KEY})(.*)", re.DOTALL)
_QUARTO_NAME = re.compile(rf"(?:{'|'.join(QUARTO_KINDS)}|eq|sec|lst|nte|tip|wrn|imp|cau)-", re.IGNORECASE)
_TEXT_AND_TARGET = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_FORMS = {"eqref": "({number})", "eq": "({number})", "ref": "{number}"}
_NARRATIVE = ("citet", "textcite", "citeauthor", "nocite")
_PARTS: dict[str, Literal["year", "author", "none"]] = {"citeyear": "year", "citeauthor": "author", "nocite": "none"}
_ELEMENTS = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup", "kbd": "kbd", "del": "del", "u": "u"}


def bracketed_citation(inside: str, line: int) -> Citation | None:
    """`[see @bayes, p. 3; -@price]`"""
    cites: list[Cite] = []
    for part in re.split(r";|,(?= *-?@)", inside):
        if not (found := _CITE.fullmatch(part.strip())):
            return None
        cites.append(Cite(found[3], found[1], found[4], "year" if found[2] else "both"))
    return Citation(line, tuple(cites), f"[{inside}]", narrative=False, certain=not cites[0].prefix)


def quarto_reference(cite: Cite, line: int) -> CrossReference | None:
    """What `@fig-tree` means, if no work has that key."""
    if not _QUARTO_NAME.match(cite.key):
        return None
    form = "{number}" if cite.part == "year" or cite.prefix.strip().istitle() else "{name}"
    return CrossReference(line, f"#{cite.key[0].lower()}{cite.key[1:]}", form, f"@{cite.key}")


def latex_target(command: str, name: str) -> tuple[str, str]:
    r"""The target and the form of `\eqref{name}`, or of `\eqref{coin.md#name}` where two chapters have that name."""
    return name if ".md#" in name else f"#{anchor_name(name)}", _FORMS.get(command, "{name}")


def latex_command(found: re.Match[str], line: int) -> Token:
    """The token for a match of `COMMAND`."""
    reference, name, bookdown, command, notes, keys = found.groups()
    if reference:
        return CrossReference(line, *latex_target(reference, name))
    if bookdown:
        name = re.sub("^(?:thm|lem|cor|prp|cnj|def|exm|exr):", "", bookdown)
        return CrossReference(line, f"#{name}", "({number})" if name.startswith("eq:") else "{number}", found[0])
    *_, before, after = "", "", *(note.replace("~", "\u00a0") for note in re.findall(r"\[(.*?)\]", notes, re.DOTALL))
    return _citation(line, command, keys, found[0], before, after)


def myst_role(role: str, content: str, line: int) -> Token | None:
    """The token for {role}`content`, if we have one."""
    typed = f"{{{role}}}`{content}`"
    text, target = found.groups() if (found := _TEXT_AND_TARGET.fullmatch(content)) else ("", content)
    if role in ("eq", "ref", "numref", "prf:ref", "math:numref", "doc", "download"):
        form = text.replace("%s", "{number}") or (_FORMS["eq"] if role in ("eq", "math:numref") else "{name}")
        if role == "download":
            return CrossReference(line, target, text or target)
        return CrossReference(line, target if role == "doc" else f"#{anchor_name(target)}", form, typed)
    if role.startswith("cite"):
        return _citation(line, re.sub(r":([tp])s$|:", r"\1", role), content, typed)
    if role == "math":
        return Formula(line, content, display=False)
    if role in ("code", "literal", "file", "samp", "command"):
        return CodeSpan(line, content)
    if role in _ELEMENTS:
        return RawHtml(line, f"<{_ELEMENTS[role]}>", f"{escape(content)}</{_ELEMENTS[role]}>")
    if role in ("index", "term", "abbr"):  # we keep no index or glossary, so only the words are left
        return RawHtml(line, "", escape(text or content))
    return None


def _citation(line: int, command: str, keys: str, typed: str, before: str = "", after: str = "") -> Citation:
    cites, names = [], [key.strip() for key in keys.split(",")]
    for index, key in enumerate(names):
        prefix = f"{before} " if before and index == 0 else ""
        suffix = f", {after}" if after and index == len(names) - 1 else ""
        cites.append(Cite(key, prefix, suffix, _PARTS.get(command, "both")))
    return Citation(line, tuple(cites), typed, narrative=command.lower() in _NARRATIVE, certain=True)
