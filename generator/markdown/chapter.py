"""Reading a chapter: its front matter, its blocks, and the Python to run."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from ..errors import BuildError, Problem
from ..limits import Limits
from ..model import Block, Script
from .attributes import split_attributes
from .blocks import scan_blocks
from .body import Link
from .diagnostics import Diagnostics
from .directives import translate_directives
from .front_matter import FrontMatter, read_front_matter
from .lexer import Habits, Lexer, read_target, without_comments, without_live_values
from .nodes import (
    Admonition,
    CodeBlock,
    Container,
    Footnote,
    Heading,
    HtmlBlock,
    Leaf,
    LinkDefinition,
    Node,
    Paragraph,
    PipeTable,
    walk,
)
from .tex import LABEL
from .tokens import FootnoteMark, Formula, LinkTarget, Token, without_placeholders

MYST = re.compile(
    r"\n(?:(?:```+|:::+)\{(?!python|r\b)[a-z][\w:-]+\}|\([^()\n]+\)= *\n|jupytext:)|\{(?:ref|eq|doc|cite)\}`"
)
_PARENTHESISED_MATHS = re.compile(r"\\\([^()\n]{0,80}?(?:\\[A-Za-z]|(?<!\\)[\^_=])")
_SCENARIO_WORDS: tuple[list[str], ...] = ([], ["show"], ["output"], ["output", "show"])


class Chapter(Struct, frozen=True):
    file: str
    script: Script
    front: FrontMatter
    title: str  # inline Markdown
    limits: Limits
    document: Container
    title_heading: Heading | None
    footnotes: Mapping[str, Footnote]
    references: Mapping[str, str]  # the placeholder of each link definition's target, by label
    tokens: tuple[Token, ...]
    warnings: frozenset[Problem]

    def links(self) -> list[Link]:
        """Those written in Markdown, for a chapter that cannot be typeset."""
        return [Link(token.address, token.line) for token in self.tokens if isinstance(token, LinkTarget)]

    def without_set_links(self) -> "Chapter":
        """The chapter as it can be typeset when its controls are not known."""
        tokens = (
            replace(token, address="#") if isinstance(token, LinkTarget) and token.address.startswith("set:") else token
            for token in self.tokens
        )
        return replace(self, tokens=tuple(tokens))


def read_chapter(project: Path, file: str, data: bytes, limits: Limits) -> Chapter:
    """Raises BuildError with every problem found."""
    diagnostics = Diagnostics(file)
    text = _decode(file, data, limits)
    lines, myst = text.split("\n"), bool(MYST.search(f"\n{text}"))
    front, skipped = read_front_matter(lines, diagnostics)
    document = scan_blocks(lines, skipped, limits.nesting, myst, diagnostics)
    translate_directives(document, diagnostics)
    if "[^" in text:
        _empty_unmentioned_footnotes(document)
    nodes = list(walk(document))
    top = next((node for node in document.children if isinstance(node, Heading) and any(node.lines)), None)

    labels = {node.label for node in nodes if isinstance(node, LinkDefinition)}
    lexer = Lexer(diagnostics, habits=Habits(myst, bool(_PARENTHESISED_MATHS.search(text)), labels))
    reader = BlockReader(lexer, title=top if top and (top.level == 1 or not front.title) else None)
    for node in nodes:
        reader.read(node)
    diagnostics.raise_any()
    return Chapter(
        file=file,
        script=Script(project, file, tuple(reader.blocks), tuple(reader.lexer.expressions)),
        front=front,
        title=front.title or (top and without_live_values(" ".join(top.lines).strip())) or title_from_name(file),
        limits=limits,
        document=document,
        title_heading=reader.title,
        footnotes=reader.footnotes,
        references=reader.references,
        tokens=tuple(reader.lexer.tokens),
        warnings=frozenset(diagnostics.warnings),
    )


def _decode(file: str, data: bytes, limits: Limits) -> str:
    if len(data) > limits.chapter_bytes:
        what = f"the chapter has {len(data):,} bytes, and the limit is {limits.chapter_bytes:,}"
        raise BuildError(Problem(file, 1, what, "split it, or raise `chapter_bytes` under [limits] in site.toml"))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        what = f"the file is not UTF-8 (byte 0x{error.object[error.start]:02X})"
        raise BuildError(Problem(file, line, what, "save it as UTF-8")) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BuildError(Problem(file, line, "the file is not UTF-8 text (byte 0x00)", "save it as UTF-8"))
    return without_placeholders(text.replace("\r\n", "\n").replace("\r", "\n"))


def _empty_unmentioned_footnotes(document: Container) -> None:
    """GitHub hides these. Emptied before they are read, they run no code and publish no file."""
    footnotes = [node for node in walk(document) if isinstance(node, Footnote)]
    unmentioned = {footnote.name.lower(): footnote for footnote in reversed(footnotes)}
    pending = [document]
    while pending and unmentioned:
        lexer = Lexer()
        for node in walk(pending.pop(), skip=Footnote):
            leaf = node.title if isinstance(node, Admonition) else node
            if isinstance(leaf, Leaf) and "[^" in (text := "\n".join(leaf.lines)):
                if not isinstance(leaf, CodeBlock):
                    lexer.lex(text, leaf.line)
                elif leaf.info.startswith("scenario"):  # a caption may mention one
                    lexer.lex(" ".join(re.findall(r"\[\^[\w-]+\]", text)), leaf.line)
        marks = (token.name.lower() for token in lexer.tokens if isinstance(token, FootnoteMark))
        pending += [unmentioned.pop(name) for name in marks if name in unmentioned]
    for footnote in unmentioned.values():
        footnote.children = [node for node in walk(footnote, skip=Footnote) if isinstance(node, Footnote)]


def title_from_name(file: str) -> str:
    stem = PurePosixPath(file).stem
    words = re.sub(r"^[0-9]+[-_. ]+(?=.)", "", stem).replace("-", " ").replace("_", " ").strip() or stem
    return re.sub(r"[\\`*_\[${~&]", r"\\\g<0>", words[:1].upper() + words[1:])


class BlockReader:
    """Lexes each block in turn, and gathers what the chapter defines."""

    def __init__(self, lexer: Lexer, title: Heading | None, runs_scenarios: bool = True) -> None:
        self.runs_scenarios = runs_scenarios
        self.lexer, self.diagnostics, self.title = lexer, lexer.diagnostics, title
        self.blocks: list[Block] = []
        self.footnotes: dict[str, Footnote] = {}
        self.references: dict[str, str] = {}

    def read(self, node: Node) -> None:
        lex = self.lexer.lex
        match node:
            case CodeBlock():
                self._code(node)
            case Heading():
                text, attributes = split_attributes(without_comments("\n".join(node.lines)))
                node.lines, node.id = text.split("\n"), attributes.name
                node.text = lex("\n".join(node.lines).strip(), node.line, html=node is not self.title)
            case PipeTable():
                node.text = "\n".join(lex(row, line, row=True) for line, row in enumerate(node.lines, node.line))
            case LinkDefinition():
                self.references.setdefault(node.label, self.lexer.keep(read_target(node.lines[0], 0, node.line)))
            case HtmlBlock(literal=True):
                node.text = self.lexer.lex_html("\n".join(node.lines), node.line)
            case Paragraph(hidden=True):
                node.text = self._definitions(node)
            case Leaf():
                node.text = lex("\n".join(node.lines).rstrip(), node.line)
            case Admonition(title=Leaf() as title):
                self.read(title)
            case Footnote() if (first := self.footnotes.setdefault(node.name.lower(), node)) is not node:
                what = f"the footnote `{node.name}` is already defined on line {first.line}"
                self.diagnostics.error(node.line, what, "give one of the two another name")

    def _definitions(self, node: Paragraph) -> str:
        """The formulas of a hidden paragraph, without its live values and its numbers."""
        lexer = Lexer(live=False)
        lexer.lex("\n".join(node.lines), node.line)
        formulas = (token for token in lexer.tokens if isinstance(token, Formula))
        return "".join(self.lexer.keep(Formula(each.line, LABEL.sub("", each.tex), True)) for each in formulas)

    def _code(self, node: CodeBlock) -> None:
        code, words = "\n".join(node.lines), node.info.split()
        if words[:1] == ["scenario"] and sorted(words[1:]) in _SCENARIO_WORDS and self.runs_scenarios:
            node.block = len(self.blocks)
            self.blocks.append(Block(node.line + 1, code + "\n", "all" if "output" in words else "displays"))
            self.lexer.blocks_above += 1
        elif words == ["math"]:
            node.text = self.lexer.keep(self.lexer.formula(code, node.line + 1, display=True))
        elif self.runs_scenarios and words and get_close_matches(words[0].lower(), ["scenario"], cutoff=0.8):
            fix = "write `scenario`, then `show` to show its source and `output` to show what it prints"
            self.diagnostics.error(node.line, f"`{node.info}` is not a kind of fence", fix)
