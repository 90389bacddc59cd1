"""The blocks of a chapter, as a tree."""

from dataclasses import dataclass, field


@dataclass
class Leaf:
    line: int
    lines: list[str] = field(default_factory=list)
    text: str = ""  # once lifted: the lines, with a marker in place of each piece


class Paragraph(Leaf):
    pass


class Table(Leaf):
    pass


class Rule(Leaf):
    pass


@dataclass
class Heading(Leaf):
    level: int = 1
    id: str = ""  # if the author gave one


@dataclass
class Code(Leaf):
    fence: str = ""  # empty for an indented block
    info: str = ""
    indent: int = 0
    block: int | None = None  # for a scenario, its place among the script's blocks


@dataclass
class Html(Leaf):
    closer: str = ""  # empty if a blank line ends it


@dataclass
class Definition(Leaf):
    """`[label]: target`"""

    label: str = ""


@dataclass
class Container:
    line: int
    indent: int = 0  # columns that its further lines must be indented by
    children: "list[Node]" = field(default_factory=list)


class Quote(Container):
    pass


class Item(Container):
    pass


@dataclass
class ItemList(Container):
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
