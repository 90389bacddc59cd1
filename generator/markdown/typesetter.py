"""Chapters, captions, labels and titles to HTML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from ..model import Outcome, Prose
from .body import Body, fill_references
from .chapter import Chapter
from .context import Context
from .delimiters import inline_formula
from .font import math_characters
from .footnotes import Footnotes
from .formulas import formula_html
from .lift import Lifter
from .markup import Markup
from .maths import Maths
from .numbering import Numbering
from .pieces import Formula, without_markers
from .plain import plain_text
from .problems import Problems
from .spans import Spans
from .tags import anchors_in
from .writer import Writer, inert

_DOLLAR = re.compile(r"\\?\$")


@dataclass
class _Page:
    """The chapter being typeset. Captions and labels belong to it: their links and problems are its own."""

    chapter: Chapter
    context: Context
    writer: Writer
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
        self._markup = Markup()
        self._page: _Page | None = None

    def body(self, chapter: Chapter, outcome: Outcome, show: Callable[[int], str], link: Callable[[str], str]) -> Body:
        """`show(i)` gives the HTML that stands in place of block i, and `link(target)` the address to write."""
        problems = Problems(chapter.file)
        front = [
            self._heading(getattr(chapter.front, key), chapter.front.lines[key], problems)
            for key in ("title", "summary")
            if key in chapter.front.lines
        ]
        context = self._context(problems, chapter)
        context.link, context.controls = link, outcome.controls
        context.numbering.gather(chapter, outcome)

        def show_block(index: int) -> str:
            page.block, self._page = index, page
            try:
                return show(index)
            finally:
                self._page = None

        spans = Spans(context, chapter.pieces, outcome.values, context.numbering.equations)
        page = _Page(chapter, context, Writer(chapter, context, spans, self._words, show_block))
        try:
            html = page.writer.document()
        except RecursionError:
            problems.stop(1, "blocks are nested too deeply to typeset", "flatten them")
        html = _fill_own_references(html, context)
        problems.raise_any()
        return Body(
            html=html,
            outline=tuple(page.writer.outline),
            anchors=frozenset(anchors_in(html)),
            labels=context.numbering.labels,
            links=tuple(context.links),
            sections=page.writer.sections(),
            math_characters=math_characters("".join([html, *front])),
        )

    def prose(self, prose: Prose) -> str:
        """A caption. It is inline HTML, unless blank lines split it into paragraphs."""
        context, line = self._surroundings(prose.markdown)
        lifter = Lifter(context.problems)
        paragraphs = lifter.lift_caption(prose.markdown, line)
        spans = Spans(context, lifter.pieces, prose.values)
        parts = [spans.html(paragraph, line) for paragraph in paragraphs]
        html = parts[0] if len(parts) == 1 else "".join(f"<p>{part}</p>" for part in parts)
        return self._page.writer.searchable(html) if self._page else html

    def label(self, text: str) -> str:
        """Plain text in which only `$maths$` is typeset."""
        text = without_markers(text)
        parts, done, position = [], 0, 0
        while dollar := _DOLLAR.search(text, position):
            position = dollar.end()
            if dollar[0] != "$":
                parts += [escape(text[done : dollar.start()]), "$"]
                done = position
            elif found := inline_formula(text, dollar.start()):
                context, line = self._surroundings(text)
                formula = formula_html(Formula(line, found[0], False), None, lambda *_: "", context)
                parts += [escape(text[done : dollar.start()]), formula]
                done = position = found[1]
        return "".join(parts) + escape(text[done:])

    def title(self, markdown: str) -> str:
        """A title or summary as other pages show it, with no links."""
        return self._heading(markdown, 1, Problems())

    def plain(self, markdown: str) -> str:
        return plain_text(self.title(markdown))

    def _heading(self, markdown: str, line: int, problems: Problems) -> str:
        lifter = Lifter(problems, live=False)
        text = " ".join(lifter.lift_caption(markdown, line))
        return inert(Spans(self._context(problems), lifter.pieces, values=()).html(text, line))

    def _surroundings(self, text: str) -> tuple[Context, int]:
        return (self._page.context, self._page.line_of(text)) if self._page else (self._context(Problems()), 1)

    def _context(self, problems: Problems, chapter: Chapter | None = None) -> Context:
        return Context(
            self._markup,
            Maths(self._macros),
            problems,
            Numbering(self._words, problems),
            Footnotes(chapter.footnotes if chapter else {}, self._words, problems),
            references={label: (target, None) for label, target in chapter.references.items()} if chapter else {},
        )


def _fill_own_references(html: str, context: Context) -> str:
    """Fill the empty links within the chapter. The link checker reports those that point at nothing."""
    labels = context.numbering.labels
    own = {link.target: link for link in context.empty_links if link.target.startswith("#")}
    if not own:
        return html
    anchors = anchors_in(html)
    for target, link in own.items():
        if unquote(target[1:]) in anchors and unquote(target[1:]) not in labels:
            context.problems.add(link.line, f"`{target}` is not a heading, equation or figure", "give the link a text")
    return fill_references(html, lambda target: labels.get(unquote(target[1:]), target) if target in own else None)
