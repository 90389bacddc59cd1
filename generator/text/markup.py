"""Python-Markdown, set up for text whose pieces have been lifted out."""

import re
from xml.etree.ElementTree import Element, SubElement

from markdown import Markdown
from markdown.extensions.tables import TableExtension
from markdown.inlinepatterns import IMAGE_LINK_RE, LINK_RE, ImageInlineProcessor, LinkInlineProcessor

from .pieces import MARKER

# Text with none of these comes out of Python-Markdown as it went in, but for the escaping of `<` and `>`.
MARKUP = re.compile(r"[*_\[~&]|  \n")

References = dict[str, tuple[str, str | None]]  # by label: a target's marker, and no title

_TARGET = re.compile(rf"\(({MARKER.pattern})\)")


class _LiftedLink(LinkInlineProcessor):
    def getLink(self, data: str, index: int) -> tuple[str, str | None, int, bool]:
        target = _TARGET.match(data, index)
        return (target[1], None, target.end(), True) if target else ("", None, index, False)


class _LiftedImage(_LiftedLink, ImageInlineProcessor):
    pass


class Markup:
    """Emphasis, links, images and tables. The address of each link and image is the marker of its target."""

    def __init__(self) -> None:
        self._markdown = markdown = Markdown(output_format="html", extensions=[TableExtension()])
        for lifted in ("backtick", "escape", "autolink", "automail", "html", "entity"):
            markdown.inlinePatterns.deregister(lifted)
        markdown.inlinePatterns.register(_LiftedLink(LINK_RE, markdown), "link", 160)
        markdown.inlinePatterns.register(_LiftedImage(IMAGE_LINK_RE, markdown), "image_link", 150)
        assert markdown.delimiters
        markdown.delimiters.add("~", "del", double=True)

    def parse(self, text: str, references: References) -> Element:
        """An element that holds the parsed text."""
        self._markdown.references = references
        root = Element("div")
        SubElement(root, "p").text = text
        for name in ("inline", "unescape"):
            self._markdown.treeprocessors[name].run(root)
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
