"""What stands in place of a chapter's scenario blocks: figures, tables, guesses and controls."""

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from markupsafe import Markup

from ..markdown import plain_text
from ..model import Figure, Guess, Outcome, Panel, Prose, Table, Value
from .environment import Templates

if TYPE_CHECKING:
    from ..markdown import Typesetter

_TEMPLATES = {Figure: "figure.html", Table: "table.html", Guess: "guess.html", Panel: "panel.html"}


@dataclass(frozen=True)
class _Text:
    """The typesetter, as templates use it."""

    typesetter: "Typesetter"

    def label(self, text: str) -> Markup:
        return Markup(self.typesetter.label(text))

    def plain(self, html: str) -> str:
        return plain_text(str(html))

    def prose(self, prose: Prose) -> Markup:
        return Markup(self.typesetter.searchable(self.typesetter.prose(prose)))

    def value(self, value: Value) -> Markup:
        return self.prose(Prose("{{ value }}", (value,)))


class Shower:
    """Call it with a block's index for that block's HTML."""

    def __init__(self, templates: Templates, outcome: Outcome, typesetter: "Typesetter") -> None:
        counters = {kind: count(1) for kind in _TEMPLATES}
        self._numbered = [[(item, next(counters[type(item)])) for item in block] for block in outcome.shown]
        self._templates = templates
        self._context = {"controls": outcome.controls, "text": _Text(typesetter)}

    def __call__(self, block: int) -> str:
        return "".join(
            self._templates.render(_TEMPLATES[type(item)], item=item, number=number, **self._context)
            for item, number in self._numbered[block]
        )
