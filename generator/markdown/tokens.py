"""The inline tokens that Python-Markdown must not alter, such as formulas and live values.

The lexer puts a numbered placeholder in the text for each, and the renderer puts the token's HTML in its place.
"""

import re
from typing import Literal

from msgspec import Struct

# Unicode sets U+FDD0 to U+FDEF aside for a program's own use.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
PLACEHOLDER = re.compile(f"{OPEN}([0-9]+){CLOSE}")

# Python-Markdown's own placeholders are made of STX and ETX.
_RESERVED = re.compile(f"[\x00\x02\x03{OPEN}-\ufdef]")


def placeholder(number: int) -> str:
    return f"{OPEN}{number}{CLOSE}"


def without_placeholders(text: str) -> str:
    return _RESERVED.sub("\ufffd", text)


class Token(Struct, frozen=True):
    line: int


class Escaped(Token, frozen=True):
    text: str  # shown as it is


class CodeSpan(Token, frozen=True):
    code: str


class LiveValue(Token, frozen=True):
    expression: int  # its place among the text's expressions
    in_svg: bool = False  # between the tags of a drawing's <text>


class Formula(Token, frozen=True):
    tex: str  # each \val{} has become a placeholder that holds its expression's place
    display: bool


class RawHtml(Token, frozen=True):
    tag: str  # empty for a comment; each live value has become a placeholder that holds its expression's place
    content: str = ""  # of a script and the like, up to its closing tag


class LinkTarget(Token, frozen=True):
    """What stands between the parentheses of a link or an image."""

    typed: str
    address: str
    title: str
    is_span: bool = False  # `[text]{.class}`, which is parsed as a link is


class Autolink(Token, frozen=True):
    text: str
    address: str


class FootnoteMark(Token, frozen=True):
    name: str


class CrossReference(Token, frozen=True):
    """`\\eqref{name}`, or another tool's way to write `[](#name)`."""

    target: str  # as in a link
    form: str  # its text, with gaps for the `{name}` and `{number}` of what it points at
    fallback: str = ""  # what stays if it points at nothing; if empty, that is an error


class Cite(Struct, frozen=True):
    key: str
    prefix: str = ""
    suffix: str = ""
    part: Literal["both", "year", "author", "none"] = "both"


class Citation(Token, frozen=True):
    cites: tuple[Cite, ...]
    typed: str
    narrative: bool  # "Bayes (1763)", not "(Bayes 1763)"
    certain: bool  # if not, and the keys are unknown, it is only text with an @ in it
