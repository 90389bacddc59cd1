"""Footnotes, numbered in the order in which the text first mentions them."""

from collections.abc import Callable, Iterator, Mapping
from html import escape

from ..errors import did_you_mean
from .nodes import Footnote
from .pieces import FootnoteMark
from .problems import Problems


class Footnotes:
    def __init__(self, defined: Mapping[str, Footnote], words: Mapping[str, str], problems: Problems) -> None:
        self._defined, self._words, self._problems = defined, words, problems
        self._numbers: dict[str, int] = {}
        self._order: list[str] = []

    def mark(self, mark: FootnoteMark) -> str:
        name = mark.name.lower()
        if name not in self._defined:
            fix = did_you_mean(name, self._defined, f"add a line `[^{mark.name}]: ...`, or write `\\[` for a bracket")
            self._problems.add(mark.line, f"the footnote `{mark.name}` is not defined", fix)
            return escape(f"[^{mark.name}]")
        anchor = ""
        if name not in self._numbers:
            self._order.append(name)
            self._numbers[name] = len(self._order)
            anchor = f' id="fnref:{len(self._order)}"'
        number = self._numbers[name]
        return f'<sup class="footnote-mark"{anchor}><a href="#fn:{number}" role="doc-noteref">{number}</a></sup>'

    def section(self, content: Callable[[Footnote], str]) -> str:
        if not self._defined:
            return ""
        label = escape(self._words["footnotes"])
        return f'<section class="footnotes" aria-label="{label}"><ol>{"".join(self._items(content))}</ol></section>'

    def _items(self, content: Callable[[Footnote], str]) -> Iterator[str]:
        # Writing one footnote can mention another, which then joins the end of the list.
        unmentioned = (name for name in self._defined if name not in self._numbers)
        label = escape(self._words["footnote_back"])
        for number in range(1, len(self._defined) + 1):
            back = f' <a class="footnote-back" href="#fnref:{number}" aria-label="{label}">↩\ufe0e</a>'
            if number > len(self._order):
                self._order.append(next(unmentioned))
                self._numbers[self._order[-1]], back = number, ""
            html = content(self._defined[self._order[number - 1]])
            html = f"{html.removesuffix('</p>')}{back}</p>" if html.endswith("</p>") else html + back
            yield f'<li id="fn:{number}">{html}</li>'
