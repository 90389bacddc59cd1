"""What is lifted out of a paragraph before Python-Markdown sees it, and the markers left in its place."""

import re
from dataclasses import dataclass

# Unicode sets these two aside for a program's own use.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
MARKER = re.compile(f"{OPEN}([0-9]+){CLOSE}")

# Python-Markdown's own markers are made of STX and ETX.
_RESERVED = re.compile(f"[\x00\x02\x03{OPEN}{CLOSE}]")


def marker(number: int) -> str:
    return f"{OPEN}{number}{CLOSE}"


def without_markers(text: str) -> str:
    return _RESERVED.sub("\ufffd", text)


@dataclass(frozen=True)
class Piece:
    line: int


@dataclass(frozen=True)
class Escaped(Piece):
    character: str


@dataclass(frozen=True)
class CodeSpan(Piece):
    code: str


@dataclass(frozen=True)
class LiveValue(Piece):
    expression: int  # its place among the text's expressions


@dataclass(frozen=True)
class Formula(Piece):
    tex: str  # each \val{} has become a marker that holds its expression's place
    display: bool


@dataclass(frozen=True)
class RawHtml(Piece):
    tag: str  # empty for a comment
    content: str = ""  # of a script and the like, up to its closing tag


@dataclass(frozen=True)
class Target(Piece):
    """What stands between the parentheses of a link or an image."""

    typed: str
    address: str
    title: str


@dataclass(frozen=True)
class Autolink(Piece):
    text: str
    address: str


@dataclass(frozen=True)
class FootnoteMark(Piece):
    name: str
