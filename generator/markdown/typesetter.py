"""Chapters, captions, labels and titles to HTML."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import astuple, replace

from ..cache import Cache
from ..model import Outcome, Prose, cases_of
from ..settings import BibFile
from .body import Body, Destination, Label, Link, fill_references
from .cells import Cell, read_cells
from .chapter import Chapter
from .citations import Citations
from .context import Footnotes, RenderContext
from .delimiters import inline_formula
from .diagnostics import Diagnostics
from .font import math_characters
from .formulas import formula_html
from .inline import InlineRenderer
from .lexer import Lexer
from .maths import Maths
from .numbering import Numbered, Numbering
from .plain import plain_text
from .raw_html import TAG, anchors_in, inert, is_loaded, rewrite_addresses
from .renderer import ChapterRenderer, with_number
from .tokens import Citation, Formula, without_placeholders

_DOLLAR = re.compile(r"\\?\$")


class _OpenChapter(Struct):
    """The chapter being typeset. Captions and labels belong to it: their links and problems are its own."""

    chapter: Chapter
    context: RenderContext
    renderer: ChapterRenderer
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

    def __init__(self, macros: Mapping[str, str], words: Mapping[str, str], cache: Cache | None = None) -> None:
        self._macros, self._words, self._cache = macros, words, cache
        self._page: _OpenChapter | None = None

    def body(
        self,
        chapter: Chapter,
        outcome: Outcome,
        show: Callable[[int], str],
        link: Callable[[str], str],
        number: str = "",
        bibliography: tuple[BibFile, ...] = (),
    ) -> Body:
        """`show(i)` gives the HTML that stands in place of block i, and `link(target)` the address to write.

        `number` is the chapter's own, if it has one.
        """
        diagnostics = Diagnostics(chapter.file)
        for each in outcome.warnings:
            diagnostics.warn(chapter.script.blocks[max(each.block, 0)].line + each.offset, each.what, each.fix)
        front = [
            self._heading(getattr(chapter.front, key), chapter.front.lines[key], diagnostics)
            for key in ("title", "summary")
            if key in chapter.front.lines
        ]
        context = self._context(diagnostics, chapter, number, bibliography)
        context.link, context.controls, context.cache = link, outcome.controls, self._cache
        context.numbering.gather(chapter, outcome)
        context.citations.gather(_citations(chapter, outcome))
        listing = context.citations.listing(self.label) if context.citations.works else ""

        def show_block(index: int) -> str:
            page.block, self._page = index, page
            try:
                return show(index)
            finally:
                self._page = None

        inline = InlineRenderer(context, chapter.tokens, outcome.values, context.numbering.equations)
        page = _OpenChapter(chapter, context, ChapterRenderer(chapter, context, inline, self._words, show_block))
        try:
            html = page.renderer.document(listing)
        except RecursionError:
            diagnostics.stop(1, "blocks are nested too deeply to typeset", "flatten them")
        anchors = frozenset(anchors_in(html))
        destinations = dict(_own_destinations(context, anchors))
        html = fill_references(html, destinations.get)
        diagnostics.raise_any()
        return Body(
            html=html,
            outline=tuple(page.renderer.outline),
            anchors=anchors,
            labels={
                anchor: replace(label, preview=fill_references(label.preview, destinations.get))
                if label.preview
                else label
                for anchor, label in context.numbering.labels.items()
            },
            names=frozenset(context.numbering.names),
            shown_at={
                anchor: (block, position)
                for block, items in context.numbering.shown.items()
                for position, numbered in items.items()
                for anchor in numbered.ids
            },
            links=tuple(context.links),
            references=tuple(map(int, re.findall(r'<a data-reference="([0-9]+)"', html))),
            sections=page.renderer.sections(),
            math_characters=math_characters("".join([html, *front])),
            warnings=tuple(sorted(chapter.warnings | diagnostics.warnings)),
        )

    def prose(self, prose: Prose) -> str:
        """A caption. It is inline HTML, unless blank lines split it into paragraphs."""
        context, line = self._surroundings(prose.markdown)
        lexer = Lexer(context.diagnostics)
        paragraphs = lexer.lex_caption(prose.markdown, line)
        inline = InlineRenderer(context, lexer.tokens, prose.values)
        parts = [inline.html(paragraph, line) for paragraph in paragraphs]
        return parts[0] if len(parts) == 1 else "".join(f"<p>{part}</p>" for part in parts)

    def output(self, language: str, source: str) -> str:
        """What code displays, in "markdown" or "html" or as a "label". Its mistakes never stop the build."""
        from .containment import contained  # only notebooks and outputs need it

        assert self._page is not None
        chapter, line = self._page.chapter, self._page.chapter.script.blocks[self._page.block].line
        context = replace(self._page.context, diagnostics=Diagnostics(), references={})
        context.numbering = Numbering(self._words, context.diagnostics)
        context.numbering.heading_id = self._page.context.numbering.heading_id  # type: ignore[method-assign]
        if language == "label":
            page, self._page = self._page, replace(self._page, context=context)
            html, self._page = self.label(source), page
            return html
        if language == "html":

            def relinked(tag: re.Match[str]) -> str:
                return rewrite_addresses(tag[0], lambda target: context.address(Link(target, line, is_loaded(tag[0]))))

            return contained(TAG.sub(relinked, without_placeholders(source)), keeps_styles=True)
        cell = read_cells(chapter.script.project, chapter.file, [Cell(line, source)], "", chapter.limits, Diagnostics())
        context.references = {label: (target, None) for label, target in cell.references.items()}
        return ChapterRenderer(cell, context, InlineRenderer(context, cell.tokens, ()), self._words, str).blocks()

    def searchable(self, html: str) -> str:
        """Add this to the text that search finds in the section being typeset, and return it."""
        return self._page.renderer.searchable(html) if self._page else html

    def numbered(self, block: int, position: int) -> Numbered | None:
        """The number of a figure, table or question that a scenario block of the chapter being typeset shows."""
        return self._page.context.numbering.shown.get(block, {}).get(position) if self._page else None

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

    def title(self, markdown: str, number: str = "") -> str:
        """A title or summary as other pages show it, with no links."""
        return with_number(self._heading(markdown, 1, Diagnostics()), number)

    def plain(self, markdown: str) -> str:
        return plain_text(self.title(markdown))

    def _heading(self, markdown: str, line: int, diagnostics: Diagnostics) -> str:
        lexer = Lexer(diagnostics, live=False)
        text = " ".join(lexer.lex_caption(markdown, line))
        return inert(InlineRenderer(self._context(diagnostics), lexer.tokens, values=()).html(text, line))

    def _surroundings(self, text: str) -> tuple[RenderContext, int]:
        return (self._page.context, self._page.line_of(text)) if self._page else (self._context(Diagnostics()), 1)

    def _context(
        self,
        diagnostics: Diagnostics,
        chapter: Chapter | None = None,
        number: str = "",
        bibliography: tuple[BibFile, ...] = (),
    ) -> RenderContext:
        return RenderContext(
            Maths({**self._macros, **chapter.front.macros} if chapter else self._macros),
            diagnostics,
            Numbering(self._words, diagnostics, number),
            Footnotes(chapter.footnotes if chapter else {}, self._words, diagnostics),
            Citations(bibliography, self._words, diagnostics),
            references={label: (target, None) for label, target in chapter.references.items()} if chapter else {},
        )


def _citations(chapter: Chapter, outcome: Outcome) -> Iterator[Citation]:
    """Those of the text, and of the captions and explanations that its scenarios show."""
    lexer = Lexer()
    for block, shown in zip(chapter.script.blocks, outcome.shown, strict=False):
        for value in (value for item in shown for case in cases_of(item) for value in astuple(case)):
            for prose in value if isinstance(value, tuple) else [value]:
                if isinstance(prose, Prose):
                    lexer.lex_caption(prose.markdown, block.line)
    return (token for token in (*chapter.tokens, *lexer.tokens) if isinstance(token, Citation))


def _own_destinations(context: RenderContext, anchors: frozenset[str]) -> Iterator[tuple[int, Destination]]:
    """The links that stay within the chapter. The rest are left for when the other chapters are known."""
    for index, link in enumerate(context.links):
        if destination := context.own_destination(index):
            yield index, destination
        elif link.target.startswith("#") and (anchor := unquote(link.target[1:])) in anchors:
            if "{" in link.form:
                report = context.diagnostics.warn if link.fallback else context.diagnostics.error
                report(link.line, f"`{link.target}` is not a heading, equation or figure", "give the link a text")
            yield index, Destination(Label(anchor).text(link.form))
