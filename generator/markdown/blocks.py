"""Sorting lines into blocks, in one pass.

Whether a fence is a scenario depends on the lists, quotes and fences around it, so lifting needs the block structure.
Python-Markdown's own block parser keeps no line numbers, and reads lists and fences differently from GitHub.
"""

from .lift import Lifter
from .nodes import Admonition, Code, Container, Heading, Html, Item, ItemList, Leaf, Node, Paragraph, Quote, Table
from .openers import FENCE, FIRST_CHARACTERS, is_table_rule, open_aside, open_item, open_leaf, underline_level
from .problems import Problems


def scan_blocks(lines: list[str], first_line: int, nesting: int, problems: Problems) -> tuple[Container, list[Node]]:
    """The tree of blocks, and all its nodes in the order of the text."""
    scanner = _Scanner(nesting, problems)
    for number, line in enumerate(lines, first_line):
        scanner.feed(number, line)
    scanner.close_leaf()
    return scanner.open[0], scanner.nodes


class _Scanner:
    def __init__(self, nesting: int, problems: Problems) -> None:
        self.nesting = nesting
        self.problems = problems
        self.nodes: list[Node] = []
        self.open = [Container(0)]
        self.matched = 1  # how many of the open containers this line continues
        self.leaf: Leaf | None = None
        self.blank_from: int | None = None  # the depth from which the line above was blank
        self.checked = 0  # lines of the open paragraph that were searched for an unclosed `$$` or `{{`
        self.unclosed = ""

    def feed(self, number: int, raw: str) -> None:
        line = raw.expandtabs(4)
        rest = self._continue_containers(line)
        if self._is_verbatim():
            if self.matched == len(self.open):
                self._add_verbatim(raw, len(line) - len(rest), rest)
                return
            self.close_leaf()
        if not rest.strip():
            self._add_blank(rest)
            return
        while rest.strip():
            rest = self._take(number, rest)
        self.blank_from = None

    def close_leaf(self) -> None:
        if self._is_verbatim():
            self._report_unclosed()
        self.leaf, self.checked, self.unclosed = None, 0, ""

    def _continue_containers(self, line: str) -> str:
        self.matched = 1
        for container in self.open[1:]:
            text = line.lstrip(" ")
            indent = len(line) - len(text)
            if isinstance(container, Quote):
                if indent > 3 or not text.startswith(">"):
                    break
                line = text[1:].removeprefix(" ")
            elif (indent < container.indent) if text else (isinstance(container, Item) and not container.children):
                break
            else:
                line = line[container.indent :]
            self.matched += 1
        return line

    def _take(self, number: int, rest: str) -> str:
        """Place the start of what is left of a line, and return the remainder."""
        text = rest.lstrip(" ")
        indent = len(rest) - len(text)
        continues = self._continues_leaf()
        in_paragraph = continues and isinstance(self.leaf, Paragraph)
        if isinstance(self.leaf, Html) and continues and not FENCE.match(rest):
            self.leaf.lines.append(rest)
            return ""
        if indent >= 4 and not in_paragraph:
            if not (isinstance(self.leaf, Code) and continues):
                self._add(Code(number))
            self._open_lines().append(rest[4:])
            self.blank_from = None
            return ""
        if indent < 4 and text[0] in FIRST_CHARACTERS and not (in_paragraph and self._inside_span(text)):
            remainder = self._open_block(number, text, indent, in_paragraph)
            if remainder is not None:
                return remainder
        if not (continues and isinstance(self.leaf, Paragraph | Table)):
            self._add(Paragraph(number))
        self._open_lines().append(text)
        return ""

    def _open_block(self, number: int, text: str, indent: int, in_paragraph: bool) -> str | None:
        interrupts = in_paragraph and self.matched == len(self.open)
        if interrupts and self._convert_paragraph(number, text):
            return ""
        if leaf := open_leaf(text, number, indent, in_paragraph):
            self._add(leaf)
            if isinstance(leaf, Html):
                self._add_html(leaf, text)
            elif not isinstance(leaf, Code):
                self.leaf = None
            return ""
        if text[0] == ">":
            self._add(Quote(number))
            return text[1:].removeprefix(" ")
        if opened := open_item(text, number, indent, interrupts):
            items, item, width = opened
            parent = self.open[self.matched - 1]
            if not (isinstance(parent, ItemList) and parent.marker == items.marker):
                self._add(items)
            self._add(item)
            return text[width:]
        if aside := open_aside(text, number):
            self._add(aside[0])
            return text[aside[1] :]
        return None

    def _convert_paragraph(self, number: int, text: str) -> bool:
        """Let `text` make a heading of the open paragraph, or a table of its last line."""
        lines, siblings = self._open_lines(), self.open[-1].children
        if level := underline_level(text):
            siblings[-1] = self.nodes[-1] = Heading(siblings[-1].line, lines, level=level)
            self.close_leaf()
        elif is_table_rule(text) and "|" in lines[-1]:
            table = Table(number - 1, [lines.pop(), text])
            if not lines:
                del siblings[-1], self.nodes[-1]
                self.blank_from = None
            self._add(table)
        else:
            return False
        return True

    def _add(self, node: Node) -> None:
        self.close_leaf()
        del self.open[self.matched :]
        if isinstance(self.open[-1], ItemList) and not isinstance(node, Item):
            self.open.pop()
        parent = self.open[-1]
        items = self.open[-2] if isinstance(parent, Item) else parent
        after_blank = self.blank_from is not None and self.blank_from <= len(self.open) - 1
        if isinstance(items, ItemList) and parent.children and after_blank:
            items.loose = True
        parent.children.append(node)
        self.nodes.append(node)
        if isinstance(node, Leaf):
            self.leaf = node
        else:
            self.open.append(node)
            if sum(not isinstance(container, ItemList) for container in self.open[1:]) > self.nesting:
                what = f"lists, quotes and admonitions are nested more than {self.nesting} deep"
                self.problems.stop(node.line, what, "flatten them, or raise `nesting` under [limits] in site.toml")
        self.matched = len(self.open)

    def _add_blank(self, rest: str) -> None:
        if isinstance(self.leaf, Code) and self.matched == len(self.open):
            self.leaf.lines.append(rest[4:])
        else:
            self.close_leaf()
            del self.open[self.matched :]
        self.blank_from = max((depth for depth, node in enumerate(self.open) if isinstance(node, Quote)), default=0)

    def _continues_leaf(self) -> bool:
        """A paragraph goes on even on a line that omits its containers' markers, except out of an admonition."""
        left = self.open[self.matched :]
        return not left or (isinstance(self.leaf, Paragraph) and not any(isinstance(c, Admonition) for c in left))

    def _inside_span(self, text: str) -> bool:
        """Whether a formula or live value runs on to this line, where `- x` is then no list item."""
        lines = self._open_lines()
        unchecked = "\n".join([self.unclosed, *lines[self.checked :]])
        self.unclosed = Lifter().unclosed_opener(unchecked) if "$$" in unchecked or "{{" in unchecked else ""
        self.checked = len(lines)
        return bool(self.unclosed) and not FENCE.match(text)

    def _open_lines(self) -> list[str]:
        return self.leaf.lines if self.leaf else []

    def _is_verbatim(self) -> bool:
        leaf = self.leaf
        return bool(leaf.fence if isinstance(leaf, Code) else isinstance(leaf, Html) and leaf.closer)

    def _add_verbatim(self, raw: str, column: int, rest: str) -> None:
        code = self.leaf
        if isinstance(code, Html):
            self._add_html(code, _from_column(raw, column))
        elif isinstance(code, Code):
            text = rest.lstrip(" ")
            indent = len(rest) - len(text)
            if indent < 4 and text.startswith(code.fence):
                info = text.lstrip(code.fence[0]).strip()
                if not info:
                    self.leaf = None
                    return
                if info.startswith("scenario") and code.info.startswith("scenario"):
                    self._report_unclosed()
            code.lines.append(_from_column(raw, column + min(indent, code.indent)))

    def _add_html(self, html: Html, text: str) -> None:
        html.lines.append(text)
        if html.closer and html.closer in text.lower():
            self.leaf = None

    def _report_unclosed(self) -> None:
        if isinstance(self.leaf, Code):
            fix = f"end it with a line of {self.leaf.fence[:10]}, and indent all its lines as far as the first"
            self.problems.add(self.leaf.line, "this fence is not closed", fix)
        elif isinstance(self.leaf, Html):
            self.problems.add(self.leaf.line, "this HTML is not closed", f"end it with `{self.leaf.closer}`")


def _from_column(raw: str, column: int) -> str:
    """What a line holds from a column on. Later tabs stay tabs, as they may be data."""
    reached = 0
    for index, character in enumerate(raw):
        if reached >= column:
            return " " * (reached - column) + raw[index:]
        reached += 4 - reached % 4 if character == "\t" else 1
    return ""
