"""The little that is read of raw HTML: where a tag ends, and what its attributes point at."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape, unescape

from .body import Link

VERBATIM_TAGS = "script|style|pre|textarea"
# What a browser never shows, by its opener and its closer.
HIDDEN_HTML = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)

_NAME = r"[A-Za-z_:@][\w.:-]*+"
_LIVE = r"\{\{(?:[^{}]|\{[^{}]*+\})*+\}\}"  # a live value may hold quotes and spaces of its own
_VALUE = rf""""(?:{_LIVE}|[^"])*+"|'(?:{_LIVE}|[^'])*+'|(?:{_LIVE}|[^\s"'=<>`])++"""
TAG = re.compile(rf"<(/?)([A-Za-z][A-Za-z0-9-]*+)(?:\s++{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?+)*+\s*+/?>")

ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*=\s*({_VALUE}))?")
_ADDRESSES = ("href", "xlink:href", "src", "poster", "data")
_ANCHOR = re.compile(r"""=(?:(?<=\sid=)|(?<=\sname=))(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))(?=[^<>]{0,2000}>)""")
_TAG_OR_SCRIPT = re.compile(r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)|<[a-z]", re.DOTALL | re.IGNORECASE)
_INTERACTIVE = re.compile(
    r'<sup class="footnote-mark".*?</sup>|</?(?:a|img)\b[^<>]*>'
    r'| (?:id|data-drag|data-live|data-set)="[^"]*"| class="set-link"'
)
_CANDIDATE = re.compile(r"(^|,\s+)([^\s,]\S*?)(?=,?(?:\s|$))")


def rewrite_addresses(tag: str, rewrite: Callable[[str], str]) -> str:
    def attribute(found: re.Match[str]) -> str:
        name = found[1].lower()
        if found[2] is None or name not in (*_ADDRESSES, "srcset"):
            return found[0]
        value = unescape(found[2][1:-1] if found[2][0] in "\"'" else found[2]).strip()
        if name == "srcset":
            value = _CANDIDATE.sub(lambda candidate: candidate[1] + rewrite(candidate[2]), value)
        else:
            value = rewrite(value)
        return f'{found[1]}="{escape(value)}"'

    return ATTRIBUTE.sub(attribute, tag)


def is_loaded(tag: str) -> bool:
    """Whether the page itself loads what a tag points at."""
    return not re.match(r"<(a|area)\s", tag, re.IGNORECASE)


def links_in_html(page: str) -> Iterator[Link]:
    line, done = 1, 0
    for found in _TAG_OR_SCRIPT.finditer(page):
        line, done = line + page.count("\n", done, found.start()), found.start()
        if tag := TAG.match(page, found.start()):
            values = (value for name, value in ATTRIBUTE.findall(tag[0]) if name.lower() in _ADDRESSES)
            yield from (Link(unescape(value.strip("\"'")), line, is_loaded(tag[0])) for value in values)


def anchors_in(html: str) -> set[str]:
    return {unescape("".join(quotings)) for quotings in _ANCHOR.findall(html)}


def id_markup(ids: Sequence[str]) -> tuple[str, str]:
    """An attribute for the first of an element's ids, and empty elements to put inside it for the others."""
    first, *others = [f' id="{escape(name)}"' for name in ids] or [""]
    return first, "".join(f'<span class="target"{attribute}></span>' for attribute in others)


def inert(html: str) -> str:
    """HTML without what could not stand inside a link, or stand twice in a page."""
    return re.sub(r"<sup .*?</sup>|<[^<>]*>", lambda tag: _INTERACTIVE.sub("", tag[0]), html)
