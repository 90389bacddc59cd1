"""A chapter's blocks to HTML, with its outline and the text for search."""

import re
from collections.abc import Callable, Mapping
from html import escape

from .body import OutlineEntry, Section
from .chapter import Chapter
from .context import RenderContext
from .inline import InlineRenderer
from .nodes import (
    Admonition,
    BlockQuote,
    CodeBlock,
    Container,
    Heading,
    HtmlBlock,
    ListBlock,
    Node,
    Paragraph,
    PipeTable,
    ThematicBreak,
)
from .plain import plain_text
from .tokens import PLACEHOLDER, Formula

_INTERACTIVE = re.compile(
    r'<sup class="footnote-mark".*?</sup>|</?(?:a|img)\b[^<>]*>| (?:id|data-drag|data-set)="[^"]*"| class="set-link"'
)
_LINE_START = re.compile(rf"^{PLACEHOLDER.pattern}", re.MULTILINE)
_TASK = re.compile(r"\[([ xX])\] +")
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\] *(?:\n|$)")
_UNTITLED = ("steps", "margin")


def inert(html: str) -> str:
    """Inline HTML without what could not stand inside a link, or stand twice in a page."""
    return re.sub(r"<sup .*?</sup>|<[^<>]*>", lambda tag: _INTERACTIVE.sub("", tag[0]), html)


class BlockRenderer:
    def __init__(
        self,
        chapter: Chapter,
        context: RenderContext,
        inline: InlineRenderer,
        words: Mapping[str, str],
        show: Callable[[int], str],
    ) -> None:
        self._chapter, self._context, self._inline, self._words, self._show = chapter, context, inline, words, show
        self.outline: list[OutlineEntry] = []
        self._sections: list[tuple[str, str, list[str]]] = [("", "", [])]

    def document(self) -> str:
        return self._children(self._chapter.document) + self._context.footnotes.section(self._children)

    def searchable(self, html: str) -> str:
        self._sections[-1][2].append(html)
        return html

    def sections(self) -> tuple[Section, ...]:
        found = (Section(anchor, heading, plain_text(" ".join(parts))) for anchor, heading, parts in self._sections)
        return tuple(section for section in found if section.id or section.text)

    def _children(self, container: Container, tight: bool = False) -> str:
        return "\n".join(filter(None, [self._node(child, tight) for child in container.children]))

    def _node(self, node: Node, tight: bool) -> str:
        match node:
            case Paragraph():
                return self._paragraph(node.text, node.line, tight)
            case Heading():
                return self._heading(node)
            case ListBlock():
                return self._list(node)
            case CodeBlock():
                return self._code(node)
            case PipeTable():
                return self._table(node)
            case Admonition():
                return self._admonition(node)
            case BlockQuote():
                return self._quote(node)
            case HtmlBlock():
                return self.searchable(self._inline.restore(node.text))
            case ThematicBreak():
                return "<hr>"
        return ""  # a footnote or the definition of a link, which show elsewhere

    def _paragraph(self, text: str, line: int, tight: bool) -> str:
        """A displayed formula that starts a line splits its paragraph."""
        parts, done = [], 0
        for found in _LINE_START.finditer(text):
            token = self._chapter.tokens[int(found[1])]
            if isinstance(token, Formula) and token.display:
                parts += [self._words_of(text[done : found.start()], line, tight), self._equation(found[1])]
                done = found.end()
        return "\n".join(filter(None, [*parts, self._words_of(text[done:], line, tight)]))

    def _words_of(self, text: str, line: int, tight: bool) -> str:
        html = self.searchable(self._inline.html(text.strip(), line))
        return f"<p>{html}</p>" if html and not tight else html

    def _equation(self, index: str) -> str:
        return self.searchable(self._inline.token(int(index), "div"))

    def _heading(self, node: Heading) -> str:
        html = self._inline.html(node.text, node.line)
        text, numbering = plain_text(html), self._context.numbering
        anchor = node.id or numbering.heading_id(text, node.line)
        numbering.labels[anchor] = text
        self.outline.append(OutlineEntry(node.level, anchor, inert(html)))
        self._sections.append((anchor, text, []))
        label, anchor = escape(self._words["link_to_section"]), escape(anchor)
        link = f'<a class="heading-anchor" href="#{anchor}" aria-label="{label}"></a>' if node.level > 1 else ""
        return f'<h{node.level} id="{anchor}">{html}{link}</h{node.level}>'

    def _list(self, node: ListBlock) -> str:
        tag = "ul" if node.start is None else "ol"
        start = "" if node.start in (None, 1) else f' start="{node.start}"'
        items = [self._item(item, not node.loose) for item in node.children if isinstance(item, Container)]
        return "\n".join([f"<{tag}{start}>", *items, f"</{tag}>"])

    def _item(self, item: Container, tight: bool) -> str:
        first = item.children[0] if item.children else None
        if not (isinstance(first, Paragraph) and (task := _TASK.match(first.text))):
            return f"<li>{self._children(item, tight)}</li>"
        box = f'<input type="checkbox" disabled{"" if task[1] == " " else " checked"}>'
        label = f"<label>{box} {self._words_of(first.text[task.end() :], first.line, tight=True)}</label>"
        return f'<li class="task">{label}{self._children(Container(item.line, children=item.children[1:]), tight)}</li>'

    def _code(self, node: CodeBlock) -> str:
        if formula := PLACEHOLDER.fullmatch(node.text):
            return self._equation(formula[1])
        words = node.info.split()
        if node.block is None:
            return self._source(node, words[0].strip("{.}") if words else "")
        return (self._source(node, "python") if "show" in words else "") + self._show(node.block)

    def _source(self, node: CodeBlock, language: str) -> str:
        from .highlight import highlighted  # Pygments takes 40 ms to import, and most chapters show no code

        code = "".join(f"{line}\n" for line in node.lines)
        code = code if node.fence else code.rstrip() + "\n"
        self.searchable(escape(code))
        return highlighted(code, language)

    def _table(self, node: PipeTable) -> str:
        # Short rows are filled with empty cells, so without this a few kB could ask for millions.
        if node.lines[1].count("|") * len(node.lines) > 10 * len(node.text):
            self._context.diagnostics.stop(node.line, "most cells of this table are missing", "give each row its `|`s")
        if (table := self._context.parser.table(node.text)) is None:
            return self._paragraph(node.text, node.line, tight=False)
        head, *rows = [
            "".join(self._cell(cell.tag, cell.get("style"), cell.text or "", line) for cell in row)
            for line, row in enumerate(table.iter("tr"), node.line + 1)
        ]
        body = "".join(f"<tr>{row}</tr>\n" for row in rows[: len(node.lines) - 2])
        html = f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>"
        return self.searchable(f'<div class="table-scroll">{html}</div>')

    def _cell(self, tag: str, style: str | None, text: str, line: int) -> str:
        tag = tag if text else "td"  # an empty corner heads nothing
        alignment = f' style="{style}"' if style else ""
        html = self._inline.html(text, line)
        if tag == "th" and PLACEHOLDER.fullmatch(text) and html.startswith("<math>") and '="live"' not in html:
            # Not every screen reader takes MathML for a column's name.
            name = f'<span class="visually-hidden">{escape(plain_text(html))}</span>'
            html = f'<span aria-hidden="true">{html}</span>{name}'
        return f"<{tag}{alignment}>{html}</{tag}>"

    def _quote(self, node: BlockQuote) -> str:
        first = node.children[0] if node.children else None
        if isinstance(first, Paragraph) and (alert := _ALERT.match(first.text)):
            children = [Paragraph(first.line, text=first.text[alert.end() :]), *node.children[1:]]
            return self._admonition(Admonition(node.line, children=children, classes=alert[1].lower()))
        return f"<blockquote>\n{self._children(node)}\n</blockquote>"

    def _admonition(self, node: Admonition) -> str:
        kind, details = node.classes.partition(" ")[0], node.opener != "!!!"
        if node.title is not None:
            title = self._words_of(node.title.text, node.line, tight=True)
        else:
            title = "" if kind in _UNTITLED and not details else escape(kind.capitalize())
        classes = f"admonition {node.classes}".strip()
        if details:
            state = " open" if node.opener.endswith("+") else ""
            return f'<details class="{classes}"{state}>\n<summary>{title}</summary>\n{self._children(node)}\n</details>'
        heading = f'<p class="admonition-title">{title}</p>\n' if title else ""
        return f'<div class="{classes}">\n{heading}{self._children(node)}\n</div>'
