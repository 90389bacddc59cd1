"""Lexed text to HTML: Python-Markdown reads emphasis and links, then each placeholder gives way to its token."""

import json
import re
from collections.abc import Mapping, Sequence
from html import escape
from xml.etree.ElementTree import Element

from ..errors import UsageError
from ..model import Value
from .attributes import ATTRIBUTES, Attributes, read_attributes
from .body import Link
from .context import RenderContext
from .emphasis import MARKUP, parse_emphasis, serialize
from .formulas import formula_html, value_html
from .lexer import Lexer
from .live_attributes import with_values
from .numbering import Equation
from .plain import plain_text
from .raw_html import is_loaded, rewrite_addresses
from .references import quarto_reference
from .set_links import positions
from .tokens import (
    OPEN,
    PLACEHOLDER,
    Autolink,
    Citation,
    Cite,
    CodeSpan,
    CrossReference,
    Escaped,
    FootnoteMark,
    Formula,
    LinkTarget,
    LiveValue,
    RawHtml,
    Token,
    placeholder,
)

# Python-Markdown copies a paragraph once for each span that it finds in it.
_MOST_MARKS = 5_000
_OPENING_PUNCTUATION = tuple("([$£€¥\"'“‘")
_WITH_PUNCTUATION = re.compile(rf"""{PLACEHOLDER.pattern}([.,:;!?%)\]"'”’]{{0,3}})""")
# A link to another site, or to a whole chapter by its file, needs nothing from the other chapters.
_SETTLED = re.compile(r"(?:https?:|mailto:|//).*|[^#]*\.md", re.DOTALL)


class InlineRenderer:
    def __init__(
        self,
        context: RenderContext,
        tokens: Sequence[Token],
        values: Sequence[Value],
        equations: Mapping[int, Equation] | None = None,
    ) -> None:
        self._context, self._values, self._equations = context, values, equations or {}
        self._tokens = tokens
        self._attributes: dict[int, str] = {}  # finished attribute values, under placeholders of their own

    def html(self, text: str, line: int) -> str:
        html = self._parsed(text, line) if MARKUP.search(text) else escape(text, quote=False)
        *pieces, last = _WITH_PUNCTUATION.split(html)
        parts = []
        for words, index, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            before = words[-1] if words.endswith(_OPENING_PUNCTUATION) else ""
            parts += [words.removesuffix(before), self._with_punctuation(before, int(index), after)]
        return "".join(parts) + last

    def _with_punctuation(self, before: str, index: int, after: str) -> str:
        """A browser would break the line between a formula or a live number and the punctuation that touches it."""
        html = self.token(index)
        boxed = html.startswith("<math>") or (html.startswith('<span class="live"') and "--width" in html)
        if boxed and "<wbr>" in html:  # only its ends are held to their neighbours
            first, *middle, last = html.split("<wbr>")
            return "<wbr>".join([_unbroken(before, first, ""), *middle, _unbroken("", last, after)])
        return _unbroken(before, html, after) if boxed else before + html + after

    def _parsed(self, text: str, line: int) -> str:
        context = self._context
        if len(text) > _MOST_MARKS and len(MARKUP.findall(text)) > _MOST_MARKS:
            what = f"this paragraph has more than {_MOST_MARKS:,} marks of emphasis and links"
            context.diagnostics.error(line, what, "split it with blank lines")
            return escape(text, quote=False)
        root = parse_emphasis(text, context.references)
        for element in root.iter():
            if element.tag == "a":
                self._link(element, line)
            elif element.tag == "img":
                self._image(element, line)
        return serialize(root)

    def restore(self, html: str) -> str:
        return PLACEHOLDER.sub(lambda found: self.token(int(found[1])), html)

    def token(self, index: int, tag: str = "span") -> str:
        """The HTML of one token. `tag` is what wraps a displayed formula."""
        if index in self._attributes:
            return self._attributes[index]
        context = self._context
        match token := self._tokens[index]:
            case Formula():
                return formula_html(token, self._equations.get(index), self._values, context, tag)
            case LiveValue():
                return value_html(self._values[token.expression], token.in_svg)
            case CodeSpan():
                return f"<code>{escape(token.code, quote=False)}</code>"
            case Escaped():
                return "<br>\n" if token.text == "\n" else escape(token.text)
            case FootnoteMark():
                return context.footnotes.mark(token)
            case CrossReference():
                return context.reference(Link(token.target, token.line, form=token.form, fallback=token.fallback))
            case Citation():
                return self._citation(token)
            case Autolink():
                return f'<a href="{escape(context.address(Link(token.address, token.line)))}">{escape(token.text)}</a>'
            case RawHtml():
                loaded = is_loaded(token.tag)
                tag = rewrite_addresses(token.tag, lambda target: context.address(Link(target, token.line, loaded)))
                return (with_values(tag, self._values) if OPEN in tag else tag) + token.content
        assert isinstance(token, LinkTarget), "of what turned out not to be a link"
        return escape(token.typed)

    def _citation(self, citation: Citation) -> str:
        citations, line = self._context.citations, citation.line
        if not all(cite.key in citations.works or quarto_reference(cite, line) for cite in citation.cites):
            return "" if citation.cites[0].part == "none" and citations.works else self._as_text(citation)
        html = "; ".join(filter(None, (self._cite(cite, citation) for cite in citation.cites)))
        has_works = any(cite.key in citations.works for cite in citation.cites)
        return f"({html})" if has_works and not citation.narrative else html

    def _cite(self, cite: Cite, citation: Citation) -> str:
        prefix, suffix = (self._fragment(text, citation.line) for text in (cite.prefix, cite.suffix))
        if cite.key in self._context.citations.works or not (token := quarto_reference(cite, citation.line)):
            return prefix + self._context.citations.cite(cite, citation.narrative, suffix)
        link = Link(token.target, token.line, form=token.form, fallback=token.fallback)
        return prefix + self._context.reference(link) + suffix

    def _as_text(self, citation: Citation) -> str:
        return escape(citation.typed) if citation.typed[0] != "[" else self._fragment(citation.typed, citation.line)

    def _fragment(self, markdown: str, line: int) -> str:
        """The words in a citation's brackets, in which an @ is no longer special."""
        lexer = Lexer(live=False)
        text = lexer.lex(markdown.replace("@", "\\@"), line, html=False)
        return InlineRenderer(self._context, lexer.tokens, ()).html(text, line)

    def _set(self, element: Element, name: str, value: str) -> None:
        # Python-Markdown would leave `&copy;` in a value unescaped, and a placeholder in it would be restored as HTML.
        index = len(self._tokens) + len(self._attributes)
        self._attributes[index] = escape(value)
        element.set(name, placeholder(index))

    def _target(self, element: Element, attribute: str, line: int) -> LinkTarget:
        token = self._tokens[int(element.attrib.pop(attribute)[1:-1])]
        target = token if isinstance(token, LinkTarget) else LinkTarget(line, "", "", "")
        if target.title:
            self._set(element, "title", target.title)
        return target

    def _link(self, element: Element, line: int) -> None:
        context, target = self._context, self._target(element, "href", line)
        if target.is_span:
            self._span(element, read_attributes(target.typed))
            return
        _take_attributes(element)
        if target.address.startswith("set:"):
            element.tag = "span"  # the page's script makes it a button; a real one could not wrap across lines
            element.set("class", "set-link")
            try:
                self._set(element, "data-set", json.dumps(positions(target.address[4:], context.controls)))
            except UsageError as error:
                context.diagnostics.error(target.line, error.what, error.fix)
            return
        form = "" if element.text or len(element) else "{name}"
        self._set(element, "href", context.address(Link(target.address, target.line, form=form)))
        if form or not _SETTLED.fullmatch(target.address):
            element.set("data-reference", str(len(context.links) - 1))  # serialised before `href`

    def _span(self, element: Element, attributes: Attributes) -> None:
        element.tag = "span"
        if {"hidden", "content-hidden"} & set(attributes.classes):
            element.text, element[:] = "", []
        for name, value in (("id", attributes.name), ("class", " ".join(attributes.classes))):
            if value:
                self._set(element, name, value)

    def _image(self, element: Element, line: int) -> None:
        target = self._target(element, "src", line)
        self._set(element, "src", self._context.address(Link(target.address, target.line, is_image=True)))
        attributes = _take_attributes(element)
        description = self.html(attributes.options.get("fig-alt") or element.attrib["alt"], line)
        if '="live"' in description:
            what = "an image's description cannot follow a control"
            self._context.diagnostics.error(target.line, what, "put the live value in the text beside it")
        self._set(element, "alt", plain_text(description))
        kept = {name: attributes.options.get(name, "") for name in ("width", "height")}
        kept |= {"id": attributes.name, "class": " ".join(name for name in attributes.classes if name != "unnumbered")}
        for name, value in kept.items():
            if value:
                self._set(element, name, PLACEHOLDER.sub("", value))


def _unbroken(before: str, html: str, after: str) -> str:
    return f'<span class="unbroken">{before}{html}{after}</span>' if before or after else html


def _take_attributes(element: Element) -> Attributes:
    """Remove the `{...}` that follows a link or an image."""
    found = ATTRIBUTES.match(element.tail or "")
    if element.tail and found:
        element.tail = element.tail[found.end() :]
    return read_attributes(found[0] if found else "")
