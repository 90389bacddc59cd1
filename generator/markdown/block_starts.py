"""What opens each kind of block. The rules are GitHub's, with admonitions and other tools' fences added."""

import re

from .attributes import split_attributes
from .directives import holds_blocks
from .nodes import (
    Admonition,
    Anchor,
    CodeBlock,
    Container,
    Directive,
    Footnote,
    Heading,
    HtmlBlock,
    Leaf,
    ListBlock,
    ListItem,
    Paragraph,
    ThematicBreak,
)
from .raw_html import HIDDEN_HTML, TAG, VERBATIM_TAGS

# A line that starts with any other character can only be text.
FIRST_CHARACTERS = frozenset("(%/#>-+*_=`~<[!?|:0123456789")
FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+)(.*)")

_DIRECTIVE = re.compile(r"(`{3,}+(?= *\{[\w:-]+\}[^`]*(?:\{[\w:]+\}`.*)?$)|~{3,}+|:{3,}+|/{3,}+(?= )) *+([{\w].*)")
_TAB = re.compile(r'===[!+]? +"(.*)" *$')
_ANCHOR = re.compile(r"\(([^()]+)\)= *$")
_HEADING = re.compile(r"(#{1,6})(?: |$)(.*)")
_RULE = re.compile(r"([-*_])(?: *+\1){2,}+ *$")
_ITEM = re.compile(r"(?:([-+*])|([0-9]{1,9})([.)]))( +|$)")
# Editors curl the quotes around a title, each in the manner of its language.
_ADMONITION = re.compile(r"""(!!!|\?\?\?\+?) *+(?=[\w"“„«])([\w -]*+)(?:["“”„«'‘](.*)["”“»'’])?\s*$""")
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]+)\]: *")
_VERBATIM_HTML = re.compile(rf"<!--|<({VERBATIM_TAGS})(?=[ >]|$)", re.IGNORECASE | re.ASCII)
_SVG = re.compile(r"<svg(?=[ >]|$)", re.IGNORECASE)
_DECLARATION = re.compile(r"<\?|<!\[CDATA\[|<![A-Za-z]")
_BLOCK_HTML = re.compile(
    r"</?(?:address|article|aside|blockquote|caption|center|col|colgroup|dd|details|dialog|div|dl|dt|fieldset"
    r"|figcaption|figure|footer|form|h[1-6]|header|hr|iframe|legend|li|link|main|menu|nav|ol|optgroup|option|p"
    r"|section|summary|table|tbody|td|tfoot|th|thead|tr|ul)(?=[ />]|$)",
    re.IGNORECASE,
)


def open_leaf(text: str, line: int, indent: int, after_text: bool) -> Leaf | None:
    """The block that `text` opens, unless that is a paragraph or a container."""
    if anchor := _ANCHOR.match(text):
        return Anchor(line, name=anchor[1])
    if fence := FENCE.match(text) or _DIRECTIVE.match(text):
        return CodeBlock(line, fence=fence[1], info=fence[2].strip(), indent=indent)
    if heading := _HEADING.match(text):
        words = heading[2].strip()
        unclosed = words.rstrip("#")
        return Heading(line, [unclosed.strip() if unclosed[-1:] in ("", " ") else words], level=len(heading[1]))
    if _RULE.match(text):
        return ThematicBreak(line)
    if verbatim := _VERBATIM_HTML.match(text):
        return HtmlBlock(line, closer=f"</{verbatim[1].lower()}>" if verbatim[1] else "-->")
    if hidden := _DECLARATION.match(text):
        return HtmlBlock(line, closer=HIDDEN_HTML.get(hidden[0], ">"))
    if not after_text and _SVG.match(text) and "</svg>" not in text.lower():
        return HtmlBlock(line, closer="</svg>")  # after a blank line, a paragraph would end the drawing
    if _BLOCK_HTML.match(text) or (not after_text and TAG.fullmatch(text.rstrip())):
        return HtmlBlock(line)
    return None


def open_item(text: str, line: int, indent: int, interrupts: bool) -> tuple[ListBlock, ListItem, int] | None:
    """The item that `text` opens, a list for it, and the width of its marker."""
    if not (item := _ITEM.match(text)):
        return None
    start = int(item[2]) if item[2] else None
    empty = item.end() == len(text)
    if interrupts and (empty or start not in (None, 1)):
        return None
    # Five spaces after the marker begin an indented code block.
    width = item.start(4) + 1 if empty or len(item[4]) > 4 else item.end()
    return ListBlock(line, marker=item[1] or item[3], start=start), ListItem(line, indent + width), width


def open_directive(text: str, line: int, indent: int) -> Directive | None:
    if tab := _TAB.match(text):
        return Directive(line, 4, info=f"{{tab}} {tab[1]}")
    if (found := _DIRECTIVE.match(text)) and holds_blocks(found[1], found[2]):
        return Directive(line, indent, fence=found[1], info=found[2].rstrip(" :" if found[2].endswith("::") else " "))
    return None


def open_aside(text: str, line: int) -> tuple[Container, int] | None:
    """The admonition or footnote that `text` opens, and the width of its marker."""
    if footnote := _FOOTNOTE.match(text):
        return Footnote(line, 4, name=footnote[1]), footnote.end()
    opening, attributes = split_attributes(text)
    if admonition := _ADMONITION.match(opening):
        opener, classes, title = admonition.groups()
        box = Admonition(line, 4, classes=" ".join([*classes.split(), *attributes.classes]))
        box.title = None if title is None else Paragraph(line, [title.strip()])
        box.fold = "" if opener == "!!!" else "open" if opener.endswith("+") else "closed"
        box.names = [attributes.name] if attributes.name else []
        return box, len(text)
    return None


def underline_level(text: str) -> int:
    """The level of the heading that `text` makes of the paragraph above it, or 0."""
    return {"=": 1, "-": 2}.get(text[0], 0) if not text.rstrip().strip(text[0]) else 0


def is_table_rule(text: str) -> bool:
    return "|" in text and "-" in text and not text.strip("|:- ")
