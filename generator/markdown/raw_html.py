"""The little that is read of raw HTML: where a tag ends, and what its attributes point at."""

import re
from collections.abc import Callable
from html import escape, unescape

VERBATIM_TAGS = "script|style|pre|textarea"
# What a browser never shows, by its opener and its closer.
HIDDEN_HTML = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)

_NAME = r"[A-Za-z_:@][\w.:-]*+"
_VALUE = r""""[^"]*+"|'[^']*+'|[^\s"'=<>`]++"""
TAG = re.compile(rf"<(/?)([A-Za-z][A-Za-z0-9-]*+)(?:\s++{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?+)*+\s*+/?>")

_ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*=\s*({_VALUE}))?")
_ADDRESSES = ("href", "xlink:href", "src", "poster", "data")
_ANCHOR = re.compile(r"""\s(?:id|name)=(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))(?=[^<>]{0,2000}>)""")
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

    return _ATTRIBUTE.sub(attribute, tag)


def anchors_in(html: str) -> set[str]:
    return {unescape("".join(quotings)) for quotings in _ANCHOR.findall(html)}
