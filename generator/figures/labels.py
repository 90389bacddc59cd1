"""Maths in a chart's text. Vega draws plain strings, so `$\\theta_1^2$` becomes `θ₁²`."""

import html
import re
import unicodedata
from typing import Any
from xml.etree.ElementTree import fromstring, tostring

import numpy as np

from ..errors import UsageError
from ..markdown import plain_text
from ..markdown.delimiters import inline_formula
from .spec import EXPRESSION_KEYS, rewritten

_LOWERED = dict(zip("0123456789+−=aehijklmnoprstuvxβγρφχ,", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ,", strict=True))
_RAISED = dict(
    zip("0123456789+−=abcdefghijklmnoprstuvwxyzT*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ**", strict=True)
)
_RELATION = re.compile(r" ?([=<>≤≥≠≈∼∝∣→×]) ?")
_STRING = re.compile(r"'((?:[^'\\]|\\.)*)'")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)[A-Za-z]+;")  # which XML lacks
_NOT_TEXT = ("field", "format", "as", "groupby", "name", "url", "href")


def readable(text: str) -> str:
    text = _NOT_XML.sub("\ufffd", text)
    pieces, done, start = [], 0, text.find("$")
    while start >= 0:
        if found := text[start - 1 : start] != "\\" and inline_formula(text, start):
            pieces += [text[done:start], _formula(found[0])]
            done = found[1]
        start = text.find("$", max(done, start + 1))
    return "".join(pieces) + text[done:]


def readable_cells(cells: Any) -> Any:
    """`readable` for a string or an array of them."""
    if isinstance(cells, str):
        return readable(cells)
    distinct, places = np.unique(cells, return_inverse=True)
    return np.array([readable(str(text)) for text in distinct], dtype=str)[places].reshape(np.shape(cells))


def with_readable_text(spec: Any) -> Any:
    """Data and the strings that expressions compare it with change alike, so that filters still match."""

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        if not isinstance(node, str):
            return node
        if path[0] == "datasets":
            return readable(node)
        if path[-1] in EXPRESSION_KEYS:
            return _STRING.sub(lambda found: _literal(found[0], found[1].replace("\\\\", "\\")), node)
        return node if path[-1] in _NOT_TEXT else readable(node)

    return rewritten(spec, convert)


def _literal(source: str, text: str) -> str:
    return source if readable(text) == text else repr(readable(text))


def _formula(tex: str) -> str:
    from ..markdown.maths import Maths, MathsError

    try:
        mathml = Maths({}).mathml(tex, display=False)
    except MathsError as error:
        raise UsageError(
            f"a chart's label `${tex}$` is wrong: {error.what}", "correct the TeX; a chart knows no macros"
        ) from None
    # Italic and bold maths letters are missing from most text fonts.
    text = re.sub("[\U0001d400-\U0001d7ffℎ]", lambda found: unicodedata.normalize("NFKC", found[0]), _scripts(mathml))
    return _RELATION.sub(r" \1 ", plain_text(text)).replace("∣", "|").strip()


def _scripts(mathml: str) -> str:
    """Write each subscript and superscript in Unicode's small letters, where it has them all."""
    root = fromstring(_HTML_ENTITY.sub(lambda found: html.unescape(found[0]), mathml))
    for element in reversed(list(root.iter())):
        alphabets = {"msub": [_LOWERED], "msup": [_RAISED], "msubsup": [_LOWERED, _RAISED]}.get(element.tag, [])
        scripts = list(zip(alphabets, element[1:], strict=False))
        texts = [(small, unicodedata.normalize("NFKC", "".join(script.itertext()))) for small, script in scripts]
        if texts and all(letter in small for small, text in texts for letter in text):
            element.tag = "mrow"
            del element[1:]
            element[0].tail = "".join(small[letter] for small, text in texts for letter in text)
    return tostring(root, encoding="unicode")
