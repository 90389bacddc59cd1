"""A chapter made of cells, as a notebook is. Each cell is read by itself, and braces in it are only text."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from ..limits import Limits
from ..model import Block, Script
from .blocks import scan_blocks
from .chapter import MYST, BlockReader, Chapter, title_from_name
from .diagnostics import Diagnostics
from .directives import translate_directives
from .front_matter import FrontMatter
from .lexer import Habits, Lexer
from .nodes import Admonition, CodeBlock, Contained, Container, Heading, LinkDefinition, Node, walk
from .raw_html import rewrite_addresses
from .tokens import LinkTarget, RawHtml, Token, without_placeholders

_HTML_TITLE = re.compile(r"<h1\b[^<>]*>(.*?)</h1>", re.DOTALL | re.IGNORECASE)


class Cell(Struct, frozen=True):
    line: int
    source: str
    shown: Literal["open", "folded", "removed"] = "open"
    block: Block | None = None  # what runs, if it is code
    folds_output: bool = False
    attachments: Mapping[str, str] = {}


def read_cells(
    project: Path, file: str, cells: Sequence[Cell], title: str, limits: Limits, diagnostics: Diagnostics
) -> Chapter:
    document, blocks = Container(0), list[Block]()
    scanned = {cell.line: _scanned(cell, limits, diagnostics) for cell in cells if not cell.block}
    nodes = [node for contained in scanned.values() for node in walk(contained)]
    headings = [node for node in nodes if isinstance(node, Heading) and any(node.lines)]
    labels = {node.label for node in nodes if isinstance(node, LinkDefinition)}
    reader = BlockReader(
        Lexer(diagnostics, live=False, habits=Habits(parenthesised_maths=True, link_labels=labels, jupyter=True)),
        None,
        runs_scenarios=False,
    )
    for cell in cells:
        if cell.block:
            document.children += _code(cell, len(blocks))
            blocks.append(cell.block)
            continue
        tokens = reader.lexer.tokens
        first = len(tokens)
        for node in walk(scanned[cell.line]):
            reader.read(node)
        tokens[first:] = [_with_attachments(token, cell.attachments) for token in tokens[first:]]
        document.children.append(_folded(scanned[cell.line], "details", cell.shown == "folded"))
    _add_jupyters_anchors(headings)
    return Chapter(
        file=file,
        script=Script(project, file, tuple(blocks), ()),
        front=FrontMatter(),
        title=title or _title(cells, headings) or title_from_name(file),
        limits=limits,
        document=document,
        title_heading=headings[0] if headings and headings[0].level == 1 else None,
        footnotes=reader.footnotes,
        references=reader.references,
        tokens=tuple(reader.lexer.tokens),
        warnings=frozenset(diagnostics.warnings),
    )


def _scanned(cell: Cell, limits: Limits, diagnostics: Diagnostics) -> Contained:
    text = without_placeholders(cell.source)
    with diagnostics.lines_after(cell.line - 1):
        scanned = scan_blocks(text.split("\n"), 0, limits.nesting, bool(MYST.search(f"\n{text}")), diagnostics)
        translate_directives(scanned, diagnostics)
    for node in walk(scanned):
        for part in filter(None, [node, getattr(node, "title", None)]):
            part.line += cell.line - 1
    return Contained(cell.line, children=scanned.children)


def _code(cell: Cell, block: int) -> list[Node]:
    source = CodeBlock(cell.line, cell.source.strip("\n").split("\n"), info="python")
    output = CodeBlock(cell.line - 1, block=block)
    shown = [] if cell.shown == "removed" else [_folded(source, "code", cell.shown == "folded")]
    return [*shown, _folded(output, "output", cell.folds_output)]


def _folded(node: Node, kind: str, is_folded: bool) -> Node:
    return Admonition(node.line, children=[node], classes=f"cell_{kind}", fold="closed") if is_folded else node


def _with_attachments(token: Token, attachments: Mapping[str, str]) -> Token:
    def address(target: str) -> str:
        return (
            attachments.get(unquote(target[len("attachment:") :]), target) if target[:11] == "attachment:" else target
        )

    if isinstance(token, LinkTarget):
        return replace(token, address=address(token.address))
    if isinstance(token, RawHtml) and "attachment:" in token.tag:
        return replace(token, tag=rewrite_addresses(token.tag, address))
    return token


def _add_jupyters_anchors(headings: Sequence[Heading]) -> None:
    """Jupyter keeps a heading's capitals and punctuation in its anchor."""
    taken: set[str] = set()
    for heading in headings:
        anchor = "-".join(re.sub(r"<[^<>]*>|[*`]", "", " ".join(heading.lines)).split())
        if re.search(r"[^\w-]", anchor) or anchor != anchor.lower():
            heading.names += [anchor] * (anchor not in taken)
            taken.add(anchor)


def _title(cells: Sequence[Cell], headings: Sequence[Heading]) -> str:
    """The first heading, whether in Markdown or in HTML, without its tags."""
    written = [(heading.line, " ".join(heading.lines)) for heading in headings[:1]]
    written += [
        (cell.line, found[1]) for cell in cells if not cell.block and (found := _HTML_TITLE.search(cell.source))
    ]
    return " ".join(re.sub(r"</?[A-Za-z][^<>]*>", " ", min(written)[1]).split()) if written else ""
