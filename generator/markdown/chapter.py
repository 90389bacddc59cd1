"""Reading a chapter: its front matter, its blocks, and the Python to run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from ..errors import BuildError, Problem
from ..limits import Limits
from ..model import Block, Script
from .blocks import scan_blocks
from .front import Front, read_front
from .lift import Lifter, read_target, without_live_values
from .nodes import Admonition, Code, Container, Definition, Footnote, Heading, Leaf, Node, Table
from .pieces import Piece, without_markers
from .problems import Problems

_HEADING_ID = re.compile(r"\{:? *#([^\s{}]+) *\}$")
_SCENARIO_FENCES = (["scenario"], ["scenario", "show"])


@dataclass(frozen=True)
class Chapter:
    file: str
    script: Script
    front: Front
    title: str  # inline Markdown
    limits: Limits
    document: Container
    headings: tuple[Heading, ...]
    footnotes: Mapping[str, Footnote]
    references: Mapping[str, str]  # the marker of each link definition's target, by label
    pieces: tuple[Piece, ...]


def read_chapter(project: Path, file: str, data: bytes, limits: Limits) -> Chapter:
    """Raises BuildError with every problem found."""
    problems = Problems(file)
    lines = _decode(file, data, limits).split("\n")
    front, skipped = read_front(lines, problems)
    document, nodes = scan_blocks(lines[skipped:], skipped + 1, limits.nesting, problems)
    headings = tuple(node for node in nodes if isinstance(node, Heading))
    top = next((node for node in document.children if isinstance(node, Heading) and any(node.lines)), None)

    reader = _Reader(problems, title=top if top and (top.level == 1 or not front.title) else None)
    for node in nodes:
        reader.read(node)
    problems.raise_any()
    return Chapter(
        file=file,
        script=Script(project, file, tuple(reader.blocks), tuple(reader.lifter.expressions)),
        front=front,
        title=front.title or (top and without_live_values(" ".join(top.lines).strip())) or _title_from_name(file),
        limits=limits,
        document=document,
        headings=headings,
        footnotes=reader.footnotes,
        references=reader.references,
        pieces=tuple(reader.lifter.pieces),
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
    return without_markers(text.replace("\r\n", "\n").replace("\r", "\n"))


def _title_from_name(file: str) -> str:
    stem = PurePosixPath(file).stem
    words = re.sub(r"^[0-9]+[-_. ]+(?=.)", "", stem).replace("-", " ").replace("_", " ").strip() or stem
    return re.sub(r"[\\`*_\[${~&]", r"\\\g<0>", words[:1].upper() + words[1:])


class _Reader:
    """Lifts each block in turn, and gathers what the chapter defines."""

    def __init__(self, problems: Problems, title: Heading | None) -> None:
        self.problems = problems
        self.title = title
        self.lifter = Lifter(problems)
        self.blocks: list[Block] = []
        self.footnotes: dict[str, Footnote] = {}
        self.references: dict[str, str] = {}

    def read(self, node: Node) -> None:
        lift = self.lifter.lift
        match node:
            case Code():
                self._code(node)
            case Heading():
                if named := _HEADING_ID.search(node.lines[-1].rstrip()):
                    node.id, node.lines[-1] = named[1], node.lines[-1][: named.start()]
                node.text = lift("\n".join(node.lines).strip(), node.line, html=node is not self.title)
            case Table():
                node.text = "\n".join(lift(row, line, row=True) for line, row in enumerate(node.lines, node.line))
            case Definition():
                self.references.setdefault(node.label, self.lifter.keep(read_target(node.lines[0], 0, node.line)))
            case Leaf():
                node.text = lift("\n".join(node.lines).rstrip(), node.line)
            case Admonition(title=Leaf() as title):
                self.read(title)
            case Footnote() if (first := self.footnotes.setdefault(node.name.lower(), node)) is not node:
                what = f"the footnote `{node.name}` is already defined on line {first.line}"
                self.problems.add(node.line, what, "give one of the two another name")

    def _code(self, node: Code) -> None:
        code, words = "\n".join(node.lines), node.info.split()
        if words in _SCENARIO_FENCES:
            node.block = len(self.blocks)
            self.blocks.append(Block(node.line + 1, code + "\n"))
            self.lifter.blocks_above += 1
        elif words == ["math"]:
            node.text = self.lifter.keep(self.lifter.formula(code, node.line + 1, display=True))
        elif words and get_close_matches(words[0].lower(), ["scenario"], cutoff=0.8):
            fix = "write `scenario`, or `scenario show` to show its source too"
            self.problems.add(node.line, f"`{node.info}` is not a kind of fence", fix)
