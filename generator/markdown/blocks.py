"""Sorting lines into blocks, in one pass.

Whether a fence is a scenario depends on the lists, quotes and fences around it, so the block structure comes first.
Python-Markdown's own block parser keeps no line numbers, and reads lists and fences differently from GitHub.
"""

import re
from itertools import islice
from typing import Literal

from .block_starts import (
    FENCE,
    FIRST_CHARACTERS,
    is_table_rule,
    open_aside,
    open_directive,
    open_item,
    open_leaf,
    underline_level,
)
from .diagnostics import Diagnostics
from .directives import read_option
from .lexer import Lexer
from .nodes import (
    Admonition,
    BlockQuote,
    CodeBlock,
    Container,
    Directive,
    Heading,
    HtmlBlock,
    Leaf,
    LinkDefinition,
    ListBlock,
    ListItem,
    Node,
    Paragraph,
    PipeTable,
)

_DEFINITION = re.compile(
    r"""\[(?!\^)((?:[^\[\]\\]|\\.){1,999}+)\]:\s*+((?:<[^<>\n]*+>|\S++)"""
    r"""(?:\s++(?:".*"|'.*'|\(.*\)|"[^"]*+"|'[^']*+'|\([^()]*+\)))?) *(?:\n|\Z)"""
)
_REMARK = re.compile(r"\[(?://|comment)\]: *(?:#|<>)")
_MAY_RUN_ON = re.compile(r"\$\$|\{\{|<!--|\\\[|\\begin")
_CLOSING_FENCE = re.compile(r" {0,3}(`{3,}|~{3,}|:{3,}|/{3,}) *")
_HOLDS_MARKDOWN = re.compile(r"""<\w[^<>]*?\smarkdown(?:=["']?(?:1|block|span)["']?)?(?:\s[^<>]*)?>""")
_MYST_ONLY = re.compile(r"%|\+\+\+(?: *$| +\{)")  # a comment, or a break between a notebook's cells
_LONGEST_FORMULA_LINES = 200


def scan_blocks(lines: list[str], skipped: int, nesting: int, myst: bool, diagnostics: Diagnostics) -> Container:
    """The tree of blocks that follow the first `skipped` lines."""
    scanner = _Scanner(lines, nesting, myst, diagnostics)
    for number, line in enumerate(lines[skipped:], skipped + 1):
        scanner.feed(number, line)
    scanner.close_leaf()
    scanner.close_containers(1)
    return scanner.open[0]


class _Scanner:
    def __init__(self, lines: list[str], nesting: int, myst: bool, diagnostics: Diagnostics) -> None:
        self.lines, self.nesting, self.myst, self.diagnostics = lines, nesting, myst, diagnostics
        self.open = [Container(0)]
        self.matched = 1  # how many of the open containers this line continues
        self.leaf: Leaf | None = None
        self.blank_from: int | None = None  # the depth from which the line above was blank
        self.checked = 0  # lines of the open leaf that were searched for an unclosed formula, live value or comment
        self.unclosed = ""  # its opener
        self.options: Literal["", "next", "yaml"] = ""  # whether this line may be an option of the directive above
        self.span_end = 0  # the line that closes it, up to which no block can start
        self.last_comment_end = next((n for n in range(len(lines), 0, -1) if "-->" in lines[n - 1]), 0)

    def feed(self, number: int, raw: str) -> None:
        line = raw.expandtabs(4)
        if line[:1].isalpha() and len(self.open) == 1 and isinstance(self.leaf, Paragraph):
            self.leaf.lines.append(line)  # most lines of prose
            return
        rest = self._continue_containers(line)
        if self._is_verbatim():
            if self.matched == len(self.open):
                self._add_verbatim(raw, len(line) - len(rest), rest)
                return
            self.close_leaf()
        if number > self.span_end and (self._close_directive(rest) or (self.options and self._take_option(rest))):
            return
        if self.leaf and (number <= self.span_end or self._span_runs_on(number, rest.strip())):
            self.leaf.lines.append(rest.lstrip(" "))
            return
        if not rest.strip():
            self._add_blank(raw, len(line) - len(rest))
            return
        while rest.strip():
            rest = self._take(number, rest, raw, len(line) - len(rest))
        self.blank_from = None

    def close_leaf(self) -> None:
        if self._is_verbatim():
            self._report_unclosed()
        self._split_off_definitions()
        self.leaf, self.checked, self.unclosed = None, 0, ""

    def close_containers(self, depth: int) -> None:
        for node in self.open[depth:]:
            if isinstance(node, Directive) and node.fence:
                self.diagnostics.warn(node.line, "this fence is not closed", f"end it with a line of {node.fence[:10]}")
        del self.open[depth:]

    def _close_directive(self, rest: str) -> bool:
        """A fence closes the innermost directive of its own length. Colons close any other too, as in Pandoc."""
        if self.matched == 1 or not (found := _CLOSING_FENCE.fullmatch(rest)):
            return False
        fence = found[1]
        candidates = [
            (node.fence == fence, depth)
            for depth, node in enumerate(self.open[: self.matched])
            if isinstance(node, Directive) and node.fence[:1] == fence[0] and (fence[0] == ":" or node.fence in fence)
        ]
        if candidates:
            self.close_leaf()
            self.close_containers(max(candidates)[1] + 1)
            self.open.pop()
            self.options, self.blank_from = "", None
        return bool(candidates)

    def _take_option(self, rest: str) -> bool:
        directive, yaml = self.open[-1], self.options == "yaml"
        if not isinstance(directive, Directive) or self.matched < len(self.open):
            self.options = ""
        elif rest.strip() == "---":
            self.options = "" if yaml else "yaml"
            return True
        elif option := read_option(rest, yaml or (directive.fence[0] == "/" and rest.startswith("    "))):
            directive.options[option[0]] = option[1]
        elif not yaml:
            self.options = ""
        return bool(self.options)

    def _split_off_definitions(self) -> None:
        """Move the link definitions that start the open paragraph into blocks of their own."""
        if not (isinstance(paragraph := self.leaf, Paragraph) and paragraph.lines and paragraph.lines[0][0] == "["):
            return
        text, done, siblings = "\n".join(paragraph.lines), 0, self.open[-1].children
        while found := _DEFINITION.match(text, done):
            siblings.insert(-1, LinkDefinition(paragraph.line, [found[2]], label=" ".join(found[1].lower().split())))
            paragraph.line, done = paragraph.line + found[0].count("\n"), found.end()
        paragraph.lines[:] = text[done:].split("\n") if done < len(text) else []
        self.checked, self.unclosed = 0, ""
        if not paragraph.lines:
            del siblings[-1]
            self.leaf = None

    def _continue_containers(self, line: str) -> str:
        self.matched = 1
        for container in self.open[1:]:
            text = line.lstrip(" ")
            indent = len(line) - len(text)
            if isinstance(container, BlockQuote):
                if indent > 3 or not text.startswith(">"):
                    break
                line = text[1:].removeprefix(" ")
            elif isinstance(container, Directive) and container.fence:
                line = line[min(indent, container.indent) :]
            elif (indent < container.indent) if text else (isinstance(container, ListItem) and not container.children):
                break
            else:
                line = line[container.indent :]
            self.matched += 1
        return line

    def _take(self, number: int, rest: str, raw: str, column: int) -> str:
        """Place the start of what is left of a line from `column` on, and return the remainder."""
        text = rest.lstrip(" ")
        indent = len(rest) - len(text)
        continues = self._continues_leaf()
        in_paragraph = continues and isinstance(self.leaf, Paragraph)
        if text[0] == "<" and (indent < 4 or self.leaf) and (tag := _HOLDS_MARKDOWN.match(text)):
            self._open_markdown_element(number, tag)
            return ""
        if isinstance(self.leaf, HtmlBlock) and continues and not FENCE.match(rest):
            self.leaf.lines.append(rest)
            return ""
        if indent >= 4 and not in_paragraph:
            if not (isinstance(self.leaf, CodeBlock) and continues):
                self._add(CodeBlock(number))
            self._open_lines().append(_from_column(raw, column + 4))
            self.blank_from = None
            return ""
        if indent < 4 and text[0] in FIRST_CHARACTERS:
            remainder = self._open_block(number, text, indent, in_paragraph)
            if remainder is not None:
                return remainder
        if not (continues and isinstance(self.leaf, Paragraph | PipeTable)):
            self._add(Paragraph(number))
        self._open_lines().append(text)
        return ""

    def _open_markdown_element(self, number: int, tag: re.Match[str]) -> None:
        """`<figure markdown>`, whose content is Markdown even with no blank line above it, and is often indented."""
        opening = re.sub(r"\smarkdown(?:=[^\s>]*)?", "", tag[0], count=1)
        self._add(HtmlBlock(number, [opening + tag.string[tag.end() :]], markdown=True))
        if tag.string[tag.end() :].strip():
            return
        self.leaf = None
        lines = (self.lines[index].expandtabs(4) for index in range(number - 1, len(self.lines)))
        own, *below = (len(line) - len(line.lstrip("> ")) for line in islice(filter(str.strip, lines), 2))
        if below and below[0] > own:
            outer = sum(container.indent for container in self.open)
            self._add(Directive(number, below[0] - min(own, outer), info="{div}"))

    def _open_block(self, number: int, text: str, indent: int, in_paragraph: bool) -> str | None:
        interrupts = in_paragraph and self.matched == len(self.open)
        if interrupts and self._convert_paragraph(number, text):
            return ""
        if in_paragraph and _REMARK.match(text):
            self.close_leaf()
        if self.myst and _MYST_ONLY.match(text):
            self.close_leaf()
            return ""
        if directive := open_directive(text, number, indent):
            self._add(directive)
            self.options = "next" if directive.fence and not directive.info.startswith(("{.", "{#")) else ""
            return ""
        if leaf := open_leaf(text, number, indent, in_paragraph):
            self._add(leaf)
            if isinstance(leaf, HtmlBlock):
                self._add_html(leaf, text)
            elif not isinstance(leaf, CodeBlock):
                self.leaf = None
            return ""
        if text[0] == ">":
            self._add(BlockQuote(number))
            return text[1:].removeprefix(" ")
        if opened := open_item(text, number, indent, interrupts):
            items, item, width = opened
            parent = self.open[self.matched - 1]
            if not (isinstance(parent, ListBlock) and parent.marker == items.marker):
                self._add(items)
            self._add(item)
            return text[width:]
        if aside := open_aside(text, number):
            self._add(aside[0])
            return text[aside[1] :]
        return None

    def _convert_paragraph(self, number: int, text: str) -> bool:
        """Let `text` make a heading of the open paragraph, or a table of its last line."""
        if level := underline_level(text):
            self._split_off_definitions()
        lines, siblings = self._open_lines(), self.open[-1].children
        if level and lines:
            siblings[-1] = Heading(siblings[-1].line, lines, level=level)
            self.leaf = None
            self.close_leaf()
        elif lines and is_table_rule(text) and "|" in lines[-1]:
            table = PipeTable(number - 1, [lines.pop(), text])
            if not lines:
                del siblings[-1]
                self.blank_from = None
            self._add(table)
        else:
            return False
        return True

    def _add(self, node: Node) -> None:
        self.close_leaf()
        self.close_containers(self.matched)
        if isinstance(self.open[-1], ListBlock) and not isinstance(node, ListItem):
            self.open.pop()
        parent = self.open[-1]
        items = self.open[-2] if isinstance(parent, ListItem) else parent
        after_blank = self.blank_from is not None and self.blank_from <= len(self.open) - 1
        if isinstance(items, ListBlock) and parent.children and after_blank:
            items.loose = True
        parent.children.append(node)
        if isinstance(node, Leaf):
            self.leaf = node
        else:
            self.open.append(node)
            if sum(not isinstance(container, ListBlock) for container in self.open[1:]) > self.nesting:
                what = f"lists, quotes and admonitions are nested more than {self.nesting} deep"
                self.diagnostics.stop(node.line, what, "flatten them, or raise `nesting` under [limits] in site.toml")
        self.matched = len(self.open)

    def _add_blank(self, raw: str, column: int) -> None:
        if isinstance(self.leaf, CodeBlock) and self.matched == len(self.open):
            self.leaf.lines.append(_from_column(raw, column + 4))
        else:
            self.close_leaf()
            self.close_containers(self.matched)
        self.blank_from = max(
            (depth for depth, node in enumerate(self.open) if isinstance(node, BlockQuote)), default=0
        )

    def _continues_leaf(self) -> bool:
        """A paragraph goes on even on a line that omits its containers' placeholders, except out of an admonition."""
        left = self.open[self.matched :]
        return not left or (
            isinstance(self.leaf, Paragraph) and not any(isinstance(c, Admonition | Directive) for c in left)
        )

    def _span_runs_on(self, number: int, text: str) -> bool:
        """Whether a formula, live value or comment runs on to this line, where `- x` is then no list item."""
        if (text and text[0] not in FIRST_CHARACTERS) or not isinstance(self.leaf, Paragraph | HtmlBlock):
            return False
        unchecked = "\n".join([self.unclosed, *self.leaf.lines[self.checked :]])
        self.checked = len(self.leaf.lines)
        # This spares most paragraphs a second pass of the lexer.
        closed = not text and unchecked.count("$$") % 2 == 0 and not re.search(r"<!--|\\\[|\\begin", unchecked)
        self.unclosed = Lexer().unclosed_opener(unchecked) if not closed and _MAY_RUN_ON.search(unchecked) else ""
        if self.unclosed in ("$$", "{{") and text:
            return self._continues_leaf() and not FENCE.match(text)
        if self.unclosed == "<!--" and number <= self.last_comment_end:
            self.span_end = next(n for n in range(number, len(self.lines) + 1) if "-->" in self.lines[n - 1])
        elif self.unclosed not in ("", "{{", "<!--"):
            self.span_end = self._formula_end(number)
        return number <= self.span_end

    def _formula_end(self, number: int) -> int:
        """The line that closes the open formula, or 0 if its author seems to have forgotten to."""
        closer = self.unclosed.replace("\\[", "\\]").replace("\\begin", "\\end")
        ahead = [line.strip("> \t") for line in self.lines[number - 1 : number + _LONGEST_FORMULA_LINES]]
        for index, line in enumerate(ahead):
            if FENCE.match(line) or line.startswith("#"):
                break
            if closer in line:
                alone_above_text = (
                    line == "$$"
                    and self._open_lines()[-1].strip() != "$$"
                    and not ahead[index - 1]
                    and any(ahead[index + 1 : index + 2])
                )
                return 0 if line.count("$$") > 1 or alone_above_text else number + index
        return 0

    def _open_lines(self) -> list[str]:
        return self.leaf.lines if self.leaf else []

    def _is_verbatim(self) -> bool:
        leaf = self.leaf
        return bool(leaf.fence if isinstance(leaf, CodeBlock) else isinstance(leaf, HtmlBlock) and leaf.closer)

    def _add_verbatim(self, raw: str, column: int, rest: str) -> None:
        code = self.leaf
        if isinstance(code, HtmlBlock):
            self._add_html(code, _from_column(raw, column))
        elif isinstance(code, CodeBlock):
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

    def _add_html(self, html: HtmlBlock, text: str) -> None:
        html.lines.append(text)
        _, closed, after = text.lower().rpartition(html.closer or "\n")
        if closed and "<!--" in after:
            html.closer = "-->"
        elif closed:
            self.leaf = None

    def _report_unclosed(self) -> None:
        if isinstance(self.leaf, CodeBlock):
            fix = f"end it with a line of {self.leaf.fence[:10]}, and indent all its lines as far as the first"
            self.diagnostics.error(self.leaf.line, "this fence is not closed", fix)
        elif isinstance(self.leaf, HtmlBlock):
            self.diagnostics.error(self.leaf.line, "this HTML is not closed", f"end it with `{self.leaf.closer}`")


def _from_column(raw: str, column: int) -> str:
    """What a line holds from a column on. Later tabs stay tabs, as they may be data."""
    reached = 0
    for index, character in enumerate(raw):
        if reached >= column:
            return " " * (reached - column) + raw[index:]
        reached += 4 - reached % 4 if character == "\t" else 1
    return ""
