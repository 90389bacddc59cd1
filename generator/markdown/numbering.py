"""The numbers and names that references point at: of equations, figures, tables, theorems and headings."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from string import ascii_lowercase

from msgspec import Struct
from msgspec.structs import replace

from ..model import Figure, Outcome, Question, Table, cases_of
from .attributes import anchor_name
from .body import Label
from .chapter import Chapter
from .diagnostics import Diagnostics
from .nodes import CAPTIONED, THEOREMS, Admonition, Anchor, CodeBlock, Heading, walk
from .raw_html import anchors_in
from .tex import LABEL, without_comments
from .tokens import PLACEHOLDER, Formula, RawHtml


class Equation(Struct, frozen=True):
    tex: str  # with no \label; with \tag only if several rows are numbered
    ids: tuple[str, ...]
    numbers: tuple[str, ...]


class Numbered(Struct, frozen=True):
    count: int  # among its kind in the chapter
    name: str  # "Figure 3.2"
    ids: tuple[str, ...]


class Numbering:
    def __init__(self, words: Mapping[str, str], diagnostics: Diagnostics, chapter_number: str = "") -> None:
        self._words, self._diagnostics, self.chapter_number = words, diagnostics, chapter_number
        self.equations: dict[int, Equation] = {}  # by the formula's place among the chapter's tokens
        self.shown: dict[int, dict[int, Numbered]] = {}  # by scenario block, and place in it
        self.boxes: dict[int, Numbered] = {}  # by the identity of the node
        self.labels: dict[str, Label] = {}  # by anchor
        self.names: set[str] = set()  # the anchors that the author chose
        self._lines: dict[str, int] = {}  # where each anchor was taken
        self._repeats: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def gather(self, chapter: Chapter, outcome: Outcome) -> None:
        """Take every name that the author chose, before any text is written, so that links can point forwards."""
        for node in walk(chapter.document):
            match node:
                case CodeBlock(block=int(block)) if block < len(outcome.shown):
                    for position, item in enumerate(outcome.shown[block]):
                        if cases := [case for case in cases_of(item) if isinstance(case, Figure | Table | Question)]:
                            kind = min(type(case).__name__.lower() for case in cases)  # a figure, if any of them is
                            names = [case.name or "" for case in cases]
                            self.shown.setdefault(block, {})[position] = self._number(kind, names, node.line + 1)
                case Admonition() if id(node) in self.boxes:
                    pass  # lettered with the figure that holds it
                case Admonition() if self._is_numbered(node):
                    self.boxes[id(node)] = self._number(node.kind, map(anchor_name, node.names), node.line)
                    if node.kind in CAPTIONED:
                        self._letter_parts(node, self.boxes[id(node)])
                case Admonition():
                    self._take(map(anchor_name, node.names), node.line)
                case Heading():
                    self._take(map(anchor_name, [node.id, *node.names]), node.line)
                case Anchor():
                    self._take([anchor_name(node.name)], node.line)
        for index, token in enumerate(chapter.tokens):
            if isinstance(token, Formula) and token.display and LABEL.search(token.tex):
                self.equations[index] = self._equation(token)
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

    def set_preview(self, anchors: Iterable[str], html: str) -> None:
        self.labels.update({anchor: replace(self.labels[anchor], preview=html) for anchor in anchors})

    def _is_numbered(self, box: Admonition) -> bool:
        if "unnumbered" in box.classes.split():
            return False
        if box.kind not in THEOREMS or box.title is None:
            return box.kind in THEOREMS or box.kind in CAPTIONED
        # A title such as "Exercise 4b" has its own number, and an empty one asks for no heading.
        first, *rest = box.title.lines[0].lower().split() or [""]
        own_number = first in (box.kind, self._words[box.kind].lower()) and (not rest or rest[0][0].isdigit())
        return bool(first) and not own_number

    def _letter_parts(self, box: Admonition, whole: Numbered) -> None:
        """The figures inside Figure 3.2 are captioned (a) and (b), and referred to as Figure 3.2a and 3.2b."""
        inside = (node for node in walk(box) if isinstance(node, Admonition) and node is not box)
        parts = (node for node in inside if node.kind == box.kind and self._is_numbered(node))
        for letter, part in zip(ascii_lowercase, parts, strict=False):
            label = self._label(box.kind, self.labels[whole.ids[0]].number + letter)
            ids = self._take(map(anchor_name, part.names), part.line, label)
            self.boxes[id(part)] = Numbered(whole.count, f"({letter})", ids)

    def _label(self, kind: str, number: str) -> Label:
        """Its name serves as its preview until it has been typeset."""
        name = f"{self._words[kind]} {number}"
        return Label(name, number, preview=escape(name))

    def _next(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{self.chapter_number}.{self._counts[kind]}".removeprefix(".")

    def _number(self, kind: str, names: Iterable[str], line: int) -> Numbered:
        number = self._next(kind)
        label, automatic = self._label(kind, number), f"{kind}-{self._counts[kind]}"
        ids = self._take([automatic if kind in CAPTIONED else "", *names], line, label)
        if kind in CAPTIONED:
            self.names.discard(automatic)
        return Numbered(self._counts[kind], label.name, ids)

    def _take(self, names: Iterable[str], line: int, label: Label | None = None) -> tuple[str, ...]:
        taken = tuple(filter(None, dict.fromkeys(names)))
        for name in taken:
            if name in self._lines:
                first, second = sorted((self._lines[name], line))
                what = f"the name `{name}` is already used on line {first}"
                self._diagnostics.error(second, what, "rename one of the two")
            self._lines[name] = line
            self.names.add(name)
            if label:
                self.labels[name] = label
        return taken

    def _equation(self, formula: Formula) -> Equation:
        rows = without_comments(formula.tex).split("\\\\")
        marked = {index: found for index, row in enumerate(rows) if (found := LABEL.findall(row))}
        ids: list[str] = []
        numbers = []
        for index, marks in marked.items():
            if any(PLACEHOLDER.search(text) for _, text in marks):
                what = "an equation's number cannot be live"
                self._diagnostics.error(formula.line, what, "take `\\val` out of `\\tag` and `\\label`")
            numbers.append(number := dict(marks).get("tag") or self._next("equation"))
            names = (anchor_name(name) for kind, name in marks if kind == "label")
            ids += self._take(names, formula.line, self._label("equation", number))
            tag = f"\\tag{{{number}}}" if len(marked) > 1 else ""
            before, *after = LABEL.split(rows[index])[::3]
            rows[index] = before + tag + "".join(after)
        return Equation("\\\\".join(rows), tuple(ids), tuple(numbers))
