"""What stands in place of a chapter's scenario blocks: figures, tables, guesses, questions and controls."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING

from markupsafe import Markup, escape
from msgspec import Struct

from .. import model
from ..cache import digest
from ..markdown import plain_text
from ..model import Figure, Guess, Outcome, Panel, Prose, Question, Shown, Sound, Switch, Table, Value, cases_of

if TYPE_CHECKING:
    from ..markdown import Typesetter
    from .environment import Templates

_TEMPLATES = {
    Figure: "figure.html",
    Table: "table.html",
    Guess: "guess.html",
    Panel: "panel.html",
    model.Printout: "printout.html",
    model.Markup: "markup.html",
    model.Notice: "notice.html",
    Question: "question.html",
    Sound: "sound.html",
}


class _Text(Struct, frozen=True):
    """The typesetter, as templates use it."""

    typesetter: "Typesetter"
    withheld: bool  # whether its prose is an answer, which search must not give away

    def label(self, text: str) -> Markup:
        return Markup(self.typesetter.searchable(self.typesetter.label(text)))

    def plain(self, html: str) -> str:
        return plain_text(str(html))

    def prose(self, prose: Prose) -> Markup:
        html = self.typesetter.prose(prose)
        return Markup(html) if self.withheld else self.searchable(html)

    def searchable(self, html: str) -> Markup:
        return Markup(self.typesetter.searchable(str(html)))

    def printed(self, value: Value) -> Markup:
        text = escape(value.text)
        return text if value.slot is None else Markup(f'<span class="live" data-slot="{value.slot}">{text}</span>')

    def markup(self, item: model.Markup) -> Markup:
        return Markup(self.typesetter.output(item.language, item.source))

    def forms(self, item: model.Markup) -> Iterator[tuple[tuple[str, ...], Markup]]:
        """A gap is written as a number that js/widgets/markup.js knows, so it can stand wherever a number can."""
        for form in item.forms:
            source = form[0] + "".join(f"97531{index:04}{piece}" for index, piece in enumerate(form[1:]))
            yield form, Markup(self.typesetter.output(item.language, source))

    def value(self, value: Value) -> Markup:
        return self.prose(Prose("{{ value }}", (value,)))


class BlockRenderer:
    """Call it with a block's index for that block's HTML."""

    def __init__(self, templates: "Templates", outcome: Outcome, typesetter: "Typesetter") -> None:
        counters = {kind: count(1) for kind in _TEMPLATES}
        self._counted = [[(item, next(counters[type(cases_of(item)[0])])) for item in block] for block in outcome.shown]
        self._templates, self._controls, self._typesetter = templates, outcome.controls, typesetter

    def __call__(self, block: int) -> str:
        return "".join(self._render(block, position) for position in range(len(self._counted[block])))

    def _render(self, block: int, position: int) -> str:
        item, number = self._counted[block][position]
        numbered = self._typesetter.numbered(block, position)
        number, name = (numbered.count, numbered.name) if numbered else (number, "")
        if not isinstance(item, Switch):
            return self._filled(_TEMPLATES[type(item)], item, number, name)
        first = item.cases[0]
        if isinstance(first.item, Figure | Table):
            return self._filled("switch.html", item, number, name)
        html = self._filled(_TEMPLATES[type(first.item)], first.item, number, name)
        return f'<div data-shown="{first.slot}"{"" if first.at_start else " hidden"}>{html}</div>'

    def _filled(self, template: str, item: Shown, number: int, name: str) -> str:
        return self._templates.render(
            template,
            item=item,
            number=number,
            name=name,
            controls=self._controls,
            text=_Text(self._typesetter, withheld=isinstance(item, Guess | Question)),
            fingerprint=_fingerprint,
        )


def _fingerprint(question: Question) -> str:
    """What a reader's progress is kept under. It outlives a move of the question, but not a change to it."""
    texts = [(text.markdown, [value.text for value in text.values]) for text in (question.prompt, *question.options)]
    return digest(repr(texts), *(f"{key.start:.6g}" for key in question.keys))[:10]
