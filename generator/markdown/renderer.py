"""A chapter's blocks to HTML, with its outline and the text for search."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape

from ..cache import digest
from ..versions import environment_digest
from .attributes import anchor_name
from .body import Label, OutlineEntry, Section
from .chapter import Chapter
from .context import RenderContext
from .emphasis import parse_table
from .inline import InlineRenderer
from .nodes import (
    CAPTIONED,
    FOLDING,
    THEOREMS,
    Admonition,
    Anchor,
    Bibliography,
    BlockQuote,
    CodeBlock,
    Contained,
    Container,
    Footnote,
    Heading,
    HtmlBlock,
    LinkDefinition,
    ListBlock,
    Node,
    Paragraph,
    PipeTable,
    ThematicBreak,
)
from .plain import plain_text
from .raw_html import id_markup, inert
from .tokens import PLACEHOLDER, Formula

_LINE_START = re.compile(rf"^{PLACEHOLDER.pattern}", re.MULTILINE)
_TASK = re.compile(r"\[([ xX])\] +")
_ALERT = re.compile(r"\[!([A-Za-z]+)\]([-+]?) *(.*)\n?")
_WORDS_OF_BOXES = (*THEOREMS, *CAPTIONED, *FOLDING, "remark", "note", "tip", "hint", "important", "warning", "caution")
_WORDS_OF_BOXES += ("cell_code", "cell_output", "cell_details")
_REFERENCES_HEADING = re.compile("references?|bibliography|works cited", re.IGNORECASE)
_FIGURE = re.compile(r'<figure\b[^<>]* id="([^"]*)".*?</figure>', re.DOTALL)
_PICTURE = re.compile(r"<svg\b.*?</svg>", re.DOTALL)
_LARGEST_PICTURE = 40_000  # characters of SVG that a preview may add to another chapter's page
_UNTITLED = ("steps", "margin")


class ChapterRenderer:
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
        self._in_solution = False
        self._scenarios: list[str] = []  # the HTML of each
        self._listing = ""  # of the cited works, until it has been placed

    def document(self, listing: str) -> str:
        self._listing = listing
        html = self.blocks()
        if self._listing:
            html += f"\n{self._references_heading()}{self.searchable(self._listing)}"
        return html + self._context.footnotes.section(self._children)

    def blocks(self) -> str:
        return self._children(self._chapter.document)

    def searchable(self, html: str) -> str:
        if not self._in_solution:  # a search result would give it away
            self._sections[-1][2].append(html)
        return html

    def sections(self) -> tuple[Section, ...]:
        found = (Section(anchor, heading, plain_text(" ".join(parts))) for anchor, heading, parts in self._sections)
        return tuple(section for section in found if section.id or section.text)

    def _children(self, container: Container, tight: bool = False) -> str:
        return "\n".join(filter(None, [self._node(child, tight) for child in container.children]))

    def _node(self, node: Node, tight: bool) -> str:
        match node:
            case Paragraph(hidden=True):
                self._inline.restore(node.text)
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
            case Contained():
                from .containment import contained  # only notebooks and outputs need it

                html = contained(self._children(node)).strip()
                # The page lifts a leading title out of the text.
                title = html[: html.index("</h1>") + 5] if html.startswith("<h1") else ""
                return title + (f'<div class="cell">{rest}</div>' if (rest := html[len(title) :].strip()) else "")
            case HtmlBlock():
                html = self._inline.html(node.text, node.line) if node.markdown else self._inline.restore(node.text)
                return self.searchable(html)
            case Anchor():
                return f'<span id="{escape(anchor_name(node.name))}"></span>'
            case Bibliography():
                return self._bibliography(node)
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
        ids = list(dict.fromkeys([anchor, *map(anchor_name, node.names)]))
        number = numbering.chapter_number if node is self._chapter.title_heading and node.level == 1 else ""
        numbering.labels |= dict.fromkeys(ids, Label(text, number))
        return self._heading_html(node.level, ids, with_number(html, number), text)

    def _heading_html(self, level: int, ids: list[str], html: str, text: str) -> str:
        self.outline.append(OutlineEntry(level, ids[0], inert(html)))
        self._sections.append((ids[0], text, []))
        label, (attribute, others) = escape(self._words["link_to_section"]), id_markup(ids)
        link = f'<a class="heading-anchor" href="#{escape(ids[0])}" aria-label="{label}"></a>' if level > 1 else ""
        return f"<h{level}{attribute}>{others}{html}{link}</h{level}>"

    def _references_heading(self) -> str:
        """Nothing if the chapter ends with such a heading of its own."""
        blocks = [node for node in self._chapter.document.children if not isinstance(node, Footnote | LinkDefinition)]
        word, last = self._words["references"], self._sections[-1][1]
        if blocks and isinstance(blocks[-1], Heading) and (last == word or _REFERENCES_HEADING.fullmatch(last)):
            return ""
        return self._heading_html(2, [self._context.numbering.heading_id(word, 1)], escape(word), word)

    def _bibliography(self, node: Bibliography) -> str:
        if not self._context.citations.works:
            fix = "a chapter lists only what it cites, so write `\\nocite{*}` to list the whole bibliography here"
            self._context.diagnostics.warn(node.line, "this list of references is empty", fix)
        listing, self._listing = self._listing, ""
        return self.searchable(listing)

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
        return (self._source(node, "python") if "show" in words else "") + self._scenario(node.block)

    def _scenario(self, block: int) -> str:
        self._scenarios.append(html := self._show(block))
        numbering = self._context.numbering
        figures = {found[1]: found[0] for found in _FIGURE.finditer(html)}
        for numbered in numbering.shown.get(block, {}).values():
            # A question has no picture, and a template of the author's may write another element.
            if numbered.ids and (figure := figures.get(numbered.ids[0])):
                numbering.set_preview(numbered.ids, _still(figure))
        return html

    def _source(self, node: CodeBlock, language: str) -> str:
        code = "".join(f"{line}\n" for line in node.lines)
        code = code if node.fence else code.rstrip() + "\n"
        self.searchable(escape(code))
        cache, key = self._context.cache, digest("code", environment_digest(), language, code)
        html: str | None = cache.get(key) if cache else None
        if html is None:
            from .highlight import highlighted  # Pygments takes 40 ms to start, and most edits change no code

            html = highlighted(code, language)
            if cache:
                cache.put(key, html)
        return html

    def _table(self, node: PipeTable) -> str:
        # Short rows are filled with empty cells, so without this a few kB could ask for millions.
        if node.lines[1].count("|") * len(node.lines) > 10 * len(node.text):
            self._context.diagnostics.stop(node.line, "most cells of this table are missing", "give each row its `|`s")
        if (table := parse_table(node.text)) is None:
            return self._paragraph(node.text, node.line, tight=False)
        for line, row in enumerate(node.text.split("\n"), node.line):
            if row.strip("| ").count("|") >= len(table[0][0]):
                what = "this row has more cells than the heading, and the rest are left out"
                self._context.diagnostics.warn(line, what, "add a column, or write `\\|` for a bar")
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
            box = Admonition(node.line, children=children, classes=alert[1].lower())
            box.title = Paragraph(first.line, text=alert[3]) if alert[3] else None
            box.fold = "open" if alert[2] == "+" else "closed" if alert[2] else ""
            return self._admonition(box)
        return f"<blockquote>\n{self._children(node)}\n</blockquote>"

    def _admonition(self, node: Admonition) -> str:
        numbering, scenarios_above = self._context.numbering, len(self._scenarios)
        numbered = numbering.boxes.get(id(node))
        ids = numbered.ids if numbered else tuple(dict.fromkeys(map(anchor_name, node.names)))
        fold = node.fold or FOLDING.get(node.kind, "")
        title = self._title(node, numbered.name if numbered else "", bool(fold))
        in_solution, self._in_solution = self._in_solution, self._in_solution or node.kind == "solution"
        content, self._in_solution = self._children(node), in_solution
        if ids:
            if not numbered:
                numbering.labels |= dict.fromkeys(ids, Label(plain_text(title) or ids[0]))
            still = content
            for scenario in self._scenarios[scenarios_above:]:
                still = still.replace(scenario, "")
            # A preview must not give away what is folded.
            numbering.set_preview(ids, _box(node, (), title, "" if fold == "closed" else still, fold=""))
        return _box(node, ids, title, content, fold)

    def _title(self, node: Admonition, name: str, folds: bool) -> str:
        own = None if node.title is None else self._words_of(node.title.text, node.title.line, tight=True)
        if name:
            words = f" {own}" if node.kind in CAPTIONED else f' <span class="name">({own})</span>'
            return f'<span class="number">{escape(name)}</span>{words if own else ""}'
        if own is not None or (node.kind in _UNTITLED + CAPTIONED and not folds):
            return own or ""
        word = escape(self._words[node.kind] if node.kind in _WORDS_OF_BOXES else node.kind.capitalize())
        if node.exercise:
            exercise = self._context.numbering.labels.get(anchor_name(node.exercise))
            return f"{word} ({escape(exercise.name if exercise else node.exercise)})"
        return word


def with_number(title: str, number: str) -> str:
    return f'<span class="chapter-number">{escape(number)}</span> {title}' if number else title


def _box(node: Admonition, ids: Sequence[str], title: str, content: str, fold: str) -> str:
    attribute, anchors = id_markup(ids)
    if node.kind in CAPTIONED:
        caption = f"\n<figcaption>{title}</figcaption>" if title else ""
        return f'<figure class="captioned"{attribute}>{anchors}\n{content}{caption}\n</figure>'
    classes = escape(f"admonition {node.classes}".strip())
    if fold:
        state = " open" if fold == "open" else ""
        return (
            f'<details class="{classes}"{attribute}{state}>\n<summary>{anchors}{title}</summary>\n{content}\n</details>'
        )
    heading = f'<p class="admonition-title">{title}</p>\n' if title else ""
    return f'<div class="{classes}"{attribute}>{anchors}\n{heading}{content}\n</div>'


def _still(figure: str) -> str:
    """A scenario's figure or table as it starts, with its caption and without its controls."""
    pictures = _PICTURE.findall(figure.partition('class="chart-tools"')[0])
    shown = pictures[-1] if pictures else "".join(re.findall(r"<table\b.*?</table>", figure, re.DOTALL)[:1])
    caption = "".join(re.findall(r"<figcaption\b.*?</figcaption>", figure, re.DOTALL))
    caption = re.sub(r'<a class="number"[^<>]*>([^<>]*)</a>', r'<span class="number">\1</span>', caption)
    return f'<figure class="preview-chart">{shown if len(shown) < _LARGEST_PICTURE else ""}{caption}</figure>'
