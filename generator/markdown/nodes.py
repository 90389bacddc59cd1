"""The blocks of a chapter, as a tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Leaf:
    line: int
    lines: list[str] = field(default_factory=list)
    text: str = ""  # once lexed: the lines, with a placeholder in place of each token


class Paragraph(Leaf):
    pass


class PipeTable(Leaf):
    pass


class ThematicBreak(Leaf):
    pass


@dataclass
class Heading(Leaf):
    level: int = 1
    id: str = ""  # if the author gave one


@dataclass
class CodeBlock(Leaf):
    fence: str = ""  # empty for an indented block
    info: str = ""
    indent: int = 0
    block: int | None = None  # for a scenario, its place among the script's blocks


@dataclass
class HtmlBlock(Leaf):
    closer: str = ""  # empty if a blank line ends it


@dataclass
class LinkDefinition(Leaf):
    """`[label]: target`"""

    label: str = ""


@dataclass
class Container:
    line: int
    indent: int = 0  # columns that its further lines must be indented by
    children: "list[Node]" = field(default_factory=list)


class BlockQuote(Container):
    pass


class ListItem(Container):
    pass


@dataclass
class ListBlock(Container):
    marker: str = "-"  # the bullet, or what follows the number
    start: int | None = None  # None for bullets
    loose: bool = False


@dataclass
class Admonition(Container):
    opener: str = "!!!"
    classes: str = ""
    title: Paragraph | None = None


@dataclass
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
