"""The names that links can point at: numbered equations, figures and headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ..model import Figure, Outcome, Table
from .chapter import Chapter
from .diagnostics import Diagnostics
from .raw_html import anchors_in
from .tex import LABEL, without_comments
from .tokens import PLACEHOLDER, Formula, RawHtml


@dataclass(frozen=True)
class Equation:
    tex: str  # with no \label; with \tag only if several rows are numbered
    ids: tuple[str, ...]
    numbers: tuple[str, ...]


@dataclass(frozen=True)
class Numbered:
    count: int  # among its kind in the chapter
    name: str  # "Figure 3.2"


class Numbering:
    def __init__(self, words: Mapping[str, str], diagnostics: Diagnostics) -> None:
        self._words, self._diagnostics = words, diagnostics
        self.equations: dict[int, Equation] = {}  # by the formula's place among the chapter's tokens
        self.shown: dict[tuple[int, int], Numbered] = {}  # by scenario block, and place in it
        self.numbers: dict[str, str] = {}  # by label
        self.labels: dict[str, str] = {}  # what an empty link reads, by anchor
        self._lines: dict[str, int] = {}  # where each anchor was taken
        self._repeats: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def gather(self, chapter: Chapter, outcome: Outcome) -> None:
        """Take every name that the author chose, before any text is written, so that links can point forwards."""
        for index, (block, shown) in enumerate(zip(chapter.script.blocks, outcome.shown, strict=False)):
            for position, item in enumerate(shown):
                if isinstance(item, Figure | Table):
                    kind = "figure" if isinstance(item, Figure) else "table"
                    number = self._count(kind)
                    self.shown[index, position] = Numbered(number, f"{self._words[kind]} {number}")
                    names = [f"{kind}-{number}", item.name if isinstance(item, Figure) else None]
                    for name in filter(None, dict.fromkeys(names)):
                        self._take(name, block.line, f"{self._words[kind]} {number}")
        for index, token in enumerate(chapter.tokens):
            if isinstance(token, Formula) and token.display and LABEL.search(token.tex):
                self.equations[index] = self._equation(token)
        for heading in chapter.headings:
            if heading.id:
                self._take(heading.id, heading.line)
        for token in chapter.tokens:
            if isinstance(token, RawHtml):
                self._lines.update(dict.fromkeys(anchors_in(token.tag), token.line))

    def heading_id(self, text: str, line: int) -> str:
        """A readable anchor that nothing else has, made as GitHub makes them."""
        letters = unicodedata.normalize("NFC", text).lower().replace(" ", "-")
        slug = "".join(c for c in letters if c in "-_" or unicodedata.category(c)[0] in "LMN") or "section"
        anchor = slug
        while anchor in self._lines:
            self._repeats[slug] += 1
            anchor = f"{slug}-{self._repeats[slug]}"
        self._lines[anchor] = line
        return anchor

    def _count(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]

    def _take(self, name: str, line: int, label: str | None = None) -> None:
        if name in self._lines:
            first, second = sorted((self._lines[name], line))
            self._diagnostics.error(
                second, f"the name `{name}` is already used on line {first}", "rename one of the two"
            )
        self._lines[name] = line
        if label:
            self.labels[name] = label

    def _equation(self, formula: Formula) -> Equation:
        rows = without_comments(formula.tex).split("\\\\")
        marked = {index: dict(found) for index, row in enumerate(rows) if (found := LABEL.findall(row))}
        ids, numbers = [], []
        for index, marks in marked.items():
            number = marks.get("tag") or str(self._count("equation"))
            if PLACEHOLDER.search(number):
                self._diagnostics.error(
                    formula.line, "an equation's number cannot be live", "take `\\val` out of `\\tag`"
                )
            numbers.append(number)
            for name in (name for kind, name in LABEL.findall(rows[index]) if kind == "label"):
                if not re.fullmatch(r"[\w:.-]+", name):
                    self._diagnostics.error(
                        formula.line, f"`{name}` cannot be a label", "use letters, digits and `-_:.`"
                    )
                self._take(name, formula.line, f"{self._words['equation']} {number}")
                self.numbers[name] = number
                ids.append(name)
            tag = f"\\tag{{{number}}}" if len(marked) > 1 else ""
            before, *after = LABEL.split(rows[index])[::3]
            rows[index] = before + tag + "".join(after)
        return Equation("\\\\".join(rows), tuple(ids), tuple(numbers))
