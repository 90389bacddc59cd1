"""The blocks of a chapter, as a tree."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

# Kinds of box that are numbered, and kinds that fold, with how they start.
THEOREMS = (
    "theorem",
    "lemma",
    "corollary",
    "proposition",
    "conjecture",
    "definition",
    "example",
    "exercise",
    "algorithm",
)
CAPTIONED = ("figure", "table")
FOLDING = {"proof": "open", "solution": "closed"}


class Leaf(Struct):
    line: int
    lines: list[str] = []
    text: str = ""  # once lexed: the lines, with a placeholder in place of each token


class Paragraph(Leaf):
    hidden: bool = False  # it is read only for the TeX macros that it defines


class PipeTable(Leaf):
    pass


class Bibliography(Leaf):
    """Where the list of references goes, if not at the end."""


class Anchor(Leaf):
    name: str = ""


class ThematicBreak(Leaf):
    pass


class Heading(Leaf):
    level: int = 1
    id: str = ""  # if the author gave one
    names: list[str] = []  # further anchors


class CodeBlock(Leaf):
    fence: str = ""  # empty for an indented block
    info: str = ""
    indent: int = 0
    block: int | None = None  # for a scenario, its place among the script's blocks


class HtmlBlock(Leaf):
    closer: str = ""  # empty if a blank line ends it
    markdown: bool = False  # whether the text between its tags is Markdown
    literal: bool = False  # whether dollars and braces in it are only text


class LinkDefinition(Leaf):
    """`[label]: target`"""

    label: str = ""


class Container(Struct):
    line: int
    indent: int = 0  # columns that its further lines must be indented by
    children: "list[Node]" = []


class BlockQuote(Container):
    pass


class Contained(Container):
    """A notebook's cell, whose raw HTML can affect nothing outside it."""


class ListItem(Container):
    pass


class ListBlock(Container):
    marker: str = "-"  # the bullet, or what follows the number
    start: int | None = None  # None for bullets
    loose: bool = False


class Admonition(Container):
    classes: str = ""
    title: Paragraph | None = None  # or the caption
    fold: Literal["", "open", "closed"] = ""
    names: list[str] = []
    exercise: str = ""  # the name of the one that it solves

    @property
    def kind(self) -> str:
        return self.classes.partition(" ")[0].lower()


class Directive(Container):
    """Another tool's fenced block of Markdown, until `translate_directives` replaces it."""

    fence: str = ""  # empty if indentation marks its end
    info: str = ""
    options: dict[str, str] = {}


class Footnote(Container):
    name: str = ""


Node = Leaf | Container


def walk(root: Container, skip: type[Container] | None = None) -> Iterator[Node]:
    """Every block inside `root` in the order of the text, without entering those of the class `skip`."""
    pending = root.children[::-1]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Container) and type(node) is not skip:
            pending += reversed(node.children)
