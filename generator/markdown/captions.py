"""Captions: `Figure: ...` beside an image and `Table: ...` beside a table, and Quarto's forms of both."""

import re

from .attributes import ATTRIBUTES, read_attributes, split_attributes
from .nodes import Admonition, Node, Paragraph, PipeTable

_IMAGE = re.compile(rf"!\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\](\((?:[^()]|\([^()]*+\))*+\))({ATTRIBUTES.pattern})?\s*")
_CAPTION = re.compile(r"(Figure|Table|): +")
# What an image's description cannot hold: live values, links and references.
_NOT_PLAIN = re.compile(r"\{\{|\\val|[\[@`]")


def with_captions(nodes: list[Node]) -> list[Node]:
    """Put each image or table that has a caption or a name in a numbered box."""
    kept: list[Node] = []
    for node in (part for whole in nodes for part in _split_off_caption(whole)):
        if kept and (box := _captioned(kept[-1], node) or (_kind(node) == "table" and _captioned(node, kept[-1]))):
            kept[-1] = box
        else:
            kept.append(node)
    return [_named_image(node) or node for node in kept]


def _kind(node: Node) -> str | None:
    if isinstance(node, Paragraph) and node.lines[0].startswith("![") and not _IMAGE.sub("", "\n".join(node.lines)):
        return "figure"
    return "table" if isinstance(node, PipeTable) else None


def _split_off_caption(node: Node) -> list[Node]:
    """With no blank line above it, a caption was read as part of its image's paragraph or as a row of its table."""
    if isinstance(node, PipeTable) or (isinstance(node, Paragraph) and node.lines[0].startswith("![")):
        for index, line in enumerate(node.lines):
            above = index and _CAPTION.match(line) and type(node)(node.line, node.lines[:index])
            if above and _kind(above) and not (isinstance(node, PipeTable) and ("|" in line or index < 2)):
                return [above, Paragraph(node.line + index, node.lines[index:])]
    return [node]


def _captioned(content: Node, caption: Node) -> Admonition | None:
    if not (isinstance(caption, Paragraph) and (word := _CAPTION.match(caption.lines[0]))):
        return None
    if not (kind := _kind(content)) or word[1].lower() not in (kind, ""):
        return None
    text, attributes = split_attributes("\n".join(caption.lines)[word.end() :])
    return _box(kind, content, Paragraph(caption.line, text.split("\n")), attributes.name)


def _named_image(node: Node) -> Admonition | None:
    """`![Caption](tree.png){#name}`, alone in its paragraph."""
    if not (isinstance(node, Paragraph) and node.lines[0].startswith("![")):
        return None
    image = _IMAGE.fullmatch("\n".join(node.lines))
    if not (image and (attributes := read_attributes(image[3] or "")).name):
        return None
    description = "" if _NOT_PLAIN.search(image[1]) else image[1]
    picture = Paragraph(node.line, [f"![{description}]{image[2]}{image[3].replace(f'#{attributes.name}', '-')}"])
    return _box("figure", picture, Paragraph(node.line, image[1].split("\n")), attributes.name)


def _box(kind: str, content: Node, caption: Paragraph, name: str) -> Admonition:
    return Admonition(content.line, children=[content], classes=kind, title=caption, names=[name] if name else [])
