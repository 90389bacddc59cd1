"""Python-Markdown, set up for text whose tokens have been lexed out."""

import re
from functools import cache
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


@cache
def _markdown(unneeded: frozenset[str] = frozenset()) -> Markdown:
    markdown = Markdown(output_format="html", extensions=[TableExtension()])
    patterns = markdown.inlinePatterns
    patterns.register(_LexedLink(LINK_RE, markdown), "link", 160)
    patterns.register(_LexedImage(IMAGE_LINK_RE, markdown), "image_link", 150)
    patterns.register(_Reference(LINK_RE, markdown), "reference", 170)
    for name in (*_LEXED, *unneeded):
        patterns.deregister(name)
    assert markdown.delimiters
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
