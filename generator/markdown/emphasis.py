"""Python-Markdown, set up for text whose tokens have been lexed out."""

import re
from functools import cache
from typing import Self
from xml.etree.ElementTree import Element, SubElement

from markdown import Markdown
from markdown.blockparser import BlockParser
from markdown.extensions.tables import TableExtension
from markdown.inlinepatterns import (
    IMAGE_LINK_RE,
    LINE_BREAK_RE,
    LINK_RE,
    DelimiterProcessor,
    ImageInlineProcessor,
    ImageReferenceInlineProcessor,
    LinkInlineProcessor,
    ReferenceInlineProcessor,
    ShortImageReferenceInlineProcessor,
    ShortReferenceInlineProcessor,
    SubstituteTagInlineProcessor,
)
from markdown.treeprocessors import build_treeprocessors
from markdown.util import Registry

from .tokens import PLACEHOLDER

# Text with none of these comes out of Python-Markdown as it went in, but for the escaping of `<` and `>`.
MARKUP = re.compile(r"[*_\[~&]|\n(?<=  \n)")

References = dict[str, tuple[str, str | None]]  # by label: a target's placeholder, and no title

_TARGET = re.compile(rf"\(({PLACEHOLDER.pattern})\)")

# As on GitHub, a lone star between a letter and punctuation only closes or only opens, so `2*(a+b)*c` is no emphasis.
_PUNCTUATION = r"[!-)+-/:-@\[-^`{-~]"
_STARS = re.compile(
    rf"(?P<ambiguous>(?<=[^\s*])(?!(?<=[A-Za-z0-9])\*{_PUNCTUATION}|(?<={_PUNCTUATION})\*[A-Za-z0-9])\*+(?=[^\s*]))"
    rf"|(?P<end>(?<=[^\s*])(?!(?<={_PUNCTUATION})\*[A-Za-z0-9])\*+)"
    r"|(?P<start>\*+(?=[^\s*]))"
)


class _Reference(ReferenceInlineProcessor):
    RE_LINK = re.compile(r"\[([^\]]*)\]")  # with no space before it, so that `[1] [2]` is two links


class _LexedLink(LinkInlineProcessor):
    def getLink(self, data: str, index: int) -> tuple[str, str | None, int, bool]:
        target = _TARGET.match(data, index)
        return (target[1], None, target.end(), True) if target else ("", None, index, False)


class _LexedImage(_LexedLink, ImageInlineProcessor):
    pass


class _AfterLexing(Markdown):
    """It has only the patterns for what the lexer leaves, in their usual order."""

    def build_parser(self) -> Self:
        self.parser, self.inlinePatterns = BlockParser(self), Registry()
        self.treeprocessors, self.postprocessors = build_treeprocessors(self), Registry()
        patterns = {
            "reference": _Reference(LINK_RE, self),
            "link": _LexedLink(LINK_RE, self),
            "image_link": _LexedImage(IMAGE_LINK_RE, self),
            "image_reference": ImageReferenceInlineProcessor(IMAGE_LINK_RE, self),
            "short_reference": ShortReferenceInlineProcessor(LINK_RE, self),
            "short_image_ref": ShortImageReferenceInlineProcessor(IMAGE_LINK_RE, self),
            "linebreak": SubstituteTagInlineProcessor(LINE_BREAK_RE, "br"),
            "em_strong": DelimiterProcessor("*", "strong,em", self),
        }
        for place, (name, pattern) in enumerate(patterns.items()):
            self.inlinePatterns.register(pattern, name, -place)
        return self


@cache
def _markdown(unneeded: frozenset[str] = frozenset()) -> Markdown:
    markdown = _AfterLexing(output_format="html", extensions=[TableExtension()])
    for name in unneeded:
        markdown.inlinePatterns.deregister(name)
    assert markdown.delimiters
    markdown.delimiters.add("_", "strong,em", smart=True)
    markdown.delimiters.add("~", "del", double=True)
    markdown.delimiters.delimiters["*"].boundary = _STARS
    return markdown


def parse_emphasis(text: str, references: References) -> Element:
    """An element that holds the text with its emphasis, links and images. Each address is a target's placeholder."""
    # Each pattern is a pass over the paragraph, so those that cannot match are left out.
    markdown = _markdown(
        frozenset(
            ["link", "image_link"] * ("](" not in text)
            + ["image_link", "image_reference", "short_image_ref"] * ("![" not in text)
            + ["reference", "short_reference", "image_reference", "short_image_ref"]
            * (not references or "[" not in text)
            + ["linebreak"] * ("  \n" not in text)
        )
    )
    markdown.references = references
    root = Element("div")
    SubElement(root, "p").text = text
    for name in ("inline", "unescape"):
        markdown.treeprocessors[name].run(root)
    return root[0]


def serialize(element: Element) -> str:
    return _markdown().serializer(element).removeprefix("<p>").removesuffix("</p>")


def parse_table(text: str) -> Element | None:
    """A table whose cells hold their text unparsed; None if the header does not match the rule under it."""
    processor, parent = _markdown().parser.blockprocessors["table"], Element("div")
    if not processor.test(parent, text):
        return None
    processor.run(parent, [text])
    return parent[0]
