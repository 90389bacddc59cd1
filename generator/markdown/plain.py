"""Our HTML as plain text, for search, the window's title and text alternatives."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, ParseError, fromstring

_FORMULA = re.compile(r"<math[ >](?:[^<]++|<(?!/?math))*+</math>")
_ELEMENT = r"<({})\b(?:[^<]++|<(?!/?\1))*+</\1>"
_UNREAD = re.compile(
    _ELEMENT.format('script|style|template|sup(?= class="footnote-mark)|span(?= class="visually-hidden)'), re.IGNORECASE
)
_HIDDEN = re.compile(_ELEMENT.format(r"\w++(?=[^<>]*?\s(?:hidden[\s=>]|style=.[^<>=]*?display: ?none))"))
_BREAK = re.compile(r"<(?:br|/t[dh]|/li|/p|/div)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_INVISIBLE = re.compile("[\u2061-\u2064\ufe00-\ufe0f]")
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^", "mfrac": "/"}
RAISED = str.maketrans("0123456789+−-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_COMBINING = {"ˆ": "\u0302", "¯": "\u0304", "~": "\u0303", "˜": "\u0303", "˙": "\u0307", "→": "\u20d7"}


def plain_text(html: str) -> str:
    r"""Formulas are written in one line: `\frac{\theta^2}{n+1}` reads `θ²/(n+1)`."""
    if "<" in html:
        html = _HIDDEN.sub("", html) if "hidden" in html or "display:" in html else html
        html = _FORMULA.sub(lambda found: _formula(found[0]), _UNREAD.sub("", html))
        html = _TAG.sub("", _BREAK.sub(" ", html))
    return " ".join(unescape(html).split())


@lru_cache(maxsize=4096)
def _formula(mathml: str) -> str:
    try:
        text = _linear(fromstring(re.sub(r"&(?!lt;|gt;|amp;)\w+;", lambda entity: unescape(entity[0]), mathml)))
    except (ParseError, RecursionError):
        return mathml  # MathML typed as raw HTML need not be XML
    return _INVISIBLE.sub("", text).replace("&", "&amp;").replace("<", "&lt;")


def _linear(element: Element) -> str:
    tag, parts = element.tag, [_linear(child) for child in element]
    if not parts:
        wide = tag == "mspace" and element.get("width")
        return " " if wide else (element.text or "").replace("\u2061", " " if element.get("lspace") else "")
    if tag == "mover" and parts[-1] in _COMBINING:
        return parts[0] + _COMBINING[parts[-1]]
    if tag == "mfrac" and element.get("linethickness") == "0":
        return ", ".join(parts)
    if tag in _SCRIPTS:
        base = _grouped(parts[0]) if tag == "mfrac" else parts[0]
        return base + "".join(map(_script, _SCRIPTS[tag], parts[1:]))
    if tag in ("msqrt", "mroot"):
        return (
            f"{parts[-1].translate(RAISED)}√{_grouped(parts[0])}" if tag == "mroot" else "√" + _grouped("".join(parts))
        )
    if tag in ("mtable", "mtr"):
        return " ".join(parts)
    return (element.text or "") + "".join(part + (child.tail or "") for part, child in zip(parts, element, strict=True))


def _script(sign: str, text: str) -> str:
    if sign == "^" and not text.strip("0123456789+−′″"):
        return text.translate(RAISED)
    if sign == "_" and text.isdecimal():
        return text.translate(_LOWERED)
    return sign + _grouped(text)


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[0-9.]+|[^\W\d]\w*(?:\([^()]*\))?|.?", text) else f"({text})"
