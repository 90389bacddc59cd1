"""What stands in place of a chapter's scenario blocks: figures, tables, guesses and controls."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import count
from re import sub

from markupsafe import Markup

from ..scenario.results import Figure, Guess, Outcome, Panel, Prose, Shown, Table, Value
from ..text import Typesetter
from .environment import Templates

_TEMPLATES = {Figure: "figure.html", Table: "table.html", Guess: "guess.html", Panel: "panel.html"}


@dataclass(frozen=True)
class _Text:
    """The typesetter, as templates use it."""

    typesetter: Typesetter

    def label(self, text: str) -> Markup:
        return Markup(self.typesetter.label(text))

    def plain_label(self, text: str) -> str:
        return _plain(self.typesetter.label(text))

    def prose(self, prose: Prose) -> Markup:
        return Markup(self.typesetter.prose(prose))

    def plain_prose(self, prose: Prose | None) -> str:
        return _plain(self.typesetter.prose(prose)) if prose else ""

    def value(self, value: Value) -> Markup:
        return self.prose(Prose("{{ value }}", (value,)))


@dataclass(frozen=True)
class Shower:
    """Call it with a block's index for that block's HTML."""

    templates: Templates
    outcome: Outcome
    typesetter: Typesetter
    numbered: tuple[tuple[tuple[Shown, int], ...], ...]

    @classmethod
    def of(cls, templates: Templates, outcome: Outcome, typesetter: Typesetter) -> "Shower":
        counters: dict[type, Iterator[int]] = {kind: count(1) for kind in _TEMPLATES}
        numbered = tuple(tuple((item, next(counters[type(item)])) for item in block) for block in outcome.shown)
        return cls(templates, outcome, typesetter, numbered)

    def __call__(self, block: int) -> str:
        return "".join(self._render(item, number) for item, number in self.numbered[block])

    def _render(self, item: Shown, number: int) -> str:
        return self.templates.render(
            _TEMPLATES[type(item)],
            item=item,
            number=number,
            controls=self.outcome.controls,
            text=_Text(self.typesetter),
        )


def _plain(html: str) -> str:
    return " ".join(unescape(sub(r"<[^>]*>", "", html)).split())
