"""Chapters, captions, labels and titles to HTML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from ..model import Outcome, Prose
from .body import Body, fill_references
from .chapter import Chapter
from .context import Footnotes, RenderContext
from .delimiters import inline_formula
from .diagnostics import Diagnostics
from .emphasis import EmphasisParser
from .font import math_characters
from .formulas import formula_html
from .inline import InlineRenderer
from .lexer import Lexer
from .maths import Maths
from .numbering import Numbered, Numbering
from .plain import plain_text
from .raw_html import anchors_in
from .renderer import BlockRenderer, inert
from .tokens import Formula, without_placeholders

_DOLLAR = re.compile(r"\\?\$")


@dataclass
class _OpenChapter:
    """The chapter being typeset. Captions and labels belong to it: their links and problems are its own."""

    chapter: Chapter
    context: RenderContext
    renderer: BlockRenderer
    block: int = 0  # the one being shown

    def line_of(self, text: str) -> int:
        """Where a string was typed, in the block being shown or a little above; failing that, the block's line."""
        nearby = self.chapter.script.blocks[max(0, self.block - 20) : self.block + 1]
        for block in reversed(nearby):
            if (offset := block.code.find(text.strip()[:20])) >= 0:
                return block.line + block.code.count("\n", 0, offset)
        return nearby[-1].line


class Typesetter:
    """Outside `body`, bad TeX is shown as typed and not reported, since `body` has reported it with its line."""

    def __init__(self, macros: Mapping[str, str], words: Mapping[str, str]) -> None:
        self._macros, self._words = macros, words
        self._parser = EmphasisParser()
        self._page: _OpenChapter | None = None

    def body(self, chapter: Chapter, outcome: Outcome, show: Callable[[int], str], link: Callable[[str], str]) -> Body:
        """`show(i)` gives the HTML that stands in place of block i, and `link(target)` the address to write."""
        diagnostics = Diagnostics(chapter.file)
        front = [
            self._heading(getattr(chapter.front, key), chapter.front.lines[key], diagnostics)
            for key in ("title", "summary")
            if key in chapter.front.lines
        ]
        context = self._context(diagnostics, chapter)
        context.link, context.controls = link, outcome.controls
        context.numbering.gather(chapter, outcome)

        def show_block(index: int) -> str:
            page.block, self._page = index, page
            try:
                return show(index)
            finally:
                self._page = None

        inline = InlineRenderer(context, chapter.tokens, outcome.values, context.numbering.equations)
        page = _OpenChapter(chapter, context, BlockRenderer(chapter, context, inline, self._words, show_block))
        try:
            html = page.renderer.document()
        except RecursionError:
            diagnostics.stop(1, "blocks are nested too deeply to typeset", "flatten them")
        html = _fill_own_references(html, context)
        diagnostics.raise_any()
        return Body(
            html=html,
            outline=tuple(page.renderer.outline),
            anchors=frozenset(anchors_in(html)),
            labels=context.numbering.labels,
            links=tuple(context.links),
            sections=page.renderer.sections(),
            math_characters=math_characters("".join([html, *front])),
        )

    def prose(self, prose: Prose) -> str:
        """A caption. It is inline HTML, unless blank lines split it into paragraphs."""
        context, line = self._surroundings(prose.markdown)
        lexer = Lexer(context.diagnostics)
        paragraphs = lexer.lex_caption(prose.markdown, line)
        inline = InlineRenderer(context, lexer.tokens, prose.values)
        parts = [inline.html(paragraph, line) for paragraph in paragraphs]
        return parts[0] if len(parts) == 1 else "".join(f"<p>{part}</p>" for part in parts)

    def searchable(self, html: str) -> str:
        """Add this to the text that search finds in the section being typeset, and return it."""
        return self._page.renderer.searchable(html) if self._page else html

    def numbered(self, block: int, position: int) -> Numbered | None:
        """The number of a figure or table that a scenario block of the chapter being typeset shows."""
        return self._page.context.numbering.shown.get((block, position)) if self._page else None

    def label(self, text: str) -> str:
        """Plain text in which only `$maths$` is typeset."""
        text = without_placeholders(text)
        parts, done, position = [], 0, 0
        while dollar := _DOLLAR.search(text, position):
            position = dollar.end()
            if dollar[0] != "$":
                parts += [escape(text[done : dollar.start()]), "$"]
                done = position
            elif found := inline_formula(text, dollar.start()):
                context, line = self._surroundings(text)
                formula = formula_html(Formula(line, found[0], False), None, (), context)
                parts += [escape(text[done : dollar.start()]), formula]
                done = position = found[1]
        return "".join(parts) + escape(text[done:])

    def title(self, markdown: str) -> str:
        """A title or summary as other pages show it, with no links."""
        return self._heading(markdown, 1, Diagnostics())

    def plain(self, markdown: str) -> str:
        return plain_text(self.title(markdown))

    def _heading(self, markdown: str, line: int, diagnostics: Diagnostics) -> str:
        lexer = Lexer(diagnostics, live=False)
        text = " ".join(lexer.lex_caption(markdown, line))
        return inert(InlineRenderer(self._context(diagnostics), lexer.tokens, values=()).html(text, line))

    def _surroundings(self, text: str) -> tuple[RenderContext, int]:
        return (self._page.context, self._page.line_of(text)) if self._page else (self._context(Diagnostics()), 1)

    def _context(self, diagnostics: Diagnostics, chapter: Chapter | None = None) -> RenderContext:
        return RenderContext(
            self._parser,
            Maths(self._macros),
            diagnostics,
            Numbering(self._words, diagnostics),
            Footnotes(chapter.footnotes if chapter else {}, self._words, diagnostics),
            references={label: (target, None) for label, target in chapter.references.items()} if chapter else {},
        )


def _fill_own_references(html: str, context: RenderContext) -> str:
    """Fill the empty links within the chapter. The link checker reports those that point at nothing."""
    labels = context.numbering.labels
    own = {link.target: link for link in context.empty_links if link.target.startswith("#")}
    if not own:
        return html
    anchors = anchors_in(html)
    for target, link in own.items():
        if unquote(target[1:]) in anchors and unquote(target[1:]) not in labels:
            context.diagnostics.error(
                link.line, f"`{target}` is not a heading, equation or figure", "give the link a text"
            )
    return fill_references(html, lambda target: labels.get(unquote(target[1:]), target) if target in own else None)
