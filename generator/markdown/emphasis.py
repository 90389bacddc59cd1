"""Python-Markdown, set up for text whose tokens have been lexed out."""

import re
from xml.etree.ElementTree import Element, SubElement

from markdown import Markdown
from markdown.extensions.tables import TableExtension
from markdown.inlinepatterns import (
    IMAGE_LINK_RE,
    LINK_RE,
    ImageInlineProcessor,
    LinkInlineProcessor,
    ReferenceInlineProcessor,
)

from .tokens import PLACEHOLDER

# Text with none of these comes out of Python-Markdown as it went in, but for the escaping of `<` and `>`.
MARKUP = re.compile(r"[*_\[~&]|\n(?<=  \n)")

References = dict[str, tuple[str, str | None]]  # by label: a target's placeholder, and no title

_LEXED = ("backtick", "escape", "autolink", "automail", "html", "entity")
_LINKS = ("link", "image_link", "reference", "image_reference", "short_reference", "short_image_ref")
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


def _markdown(links: bool) -> Markdown:
    markdown = Markdown(output_format="html", extensions=[TableExtension()])
    patterns = markdown.inlinePatterns
    patterns.register(_LexedLink(LINK_RE, markdown), "link", 160)
    patterns.register(_LexedImage(IMAGE_LINK_RE, markdown), "image_link", 150)
    patterns.register(_Reference(LINK_RE, markdown), "reference", 170)
    for name in _LEXED if links else _LEXED + _LINKS:
        patterns.deregister(name)
    assert markdown.delimiters
    markdown.delimiters.add("~", "del", double=True)
    markdown.delimiters.delimiters["*"].boundary = _STARS
    return markdown


class EmphasisParser:
    """Emphasis, links, images and tables. The address of each link and image is the placeholder of its target."""

    def __init__(self) -> None:
        # Each pattern is a pass over the paragraph, and six of the eight need a bracket.
        self._markdown, self._without_links = _markdown(links=True), _markdown(links=False)

    def parse(self, text: str, references: References) -> Element:
        """An element that holds the parsed text."""
        markdown = self._markdown if "[" in text else self._without_links
        markdown.references = references
        root = Element("div")
        SubElement(root, "p").text = text
        for name in ("inline", "unescape"):
            markdown.treeprocessors[name].run(root)
        return root[0]

    def serialize(self, element: Element) -> str:
        return self._markdown.serializer(element).removeprefix("<p>").removesuffix("</p>")

    def table(self, text: str) -> Element | None:
        """A table whose cells hold their text unparsed; None if the header does not match the rule under it."""
        processor, parent = self._markdown.parser.blockprocessors["table"], Element("div")
        if not processor.test(parent, text):
            return None
        processor.run(parent, [text])
        return parent[0]
