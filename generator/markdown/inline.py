"""Lifted text to HTML: Python-Markdown reads the parser, then each placeholder gives way to its token."""

import json
import re
from collections.abc import Mapping, Sequence
from html import escape
from xml.etree.ElementTree import Element

from markdown.extensions.attr_list import get_attrs

from ..errors import UsageError
from ..model import Value
from .body import Link
from .context import RenderContext
from .emphasis import MARKUP
from .formulas import formula_html, value_html
from .numbering import Equation
from .plain import plain_text
from .raw_html import rewrite_addresses
from .set_links import positions
from .tokens import (
    OPEN,
    PLACEHOLDER,
    Autolink,
    CodeSpan,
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
_WITH_PUNCTUATION = re.compile(rf"""([(\[$£€¥"'“‘]?){PLACEHOLDER.pattern}([.,:;!?%)\]"'”’]{{0,3}})""")
_IMAGE_ATTRIBUTES = re.compile(r"\{:? *+((?:\.|\w++=)[^{}\n]*+)\}")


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
        return _WITH_PUNCTUATION.sub(self._unbroken, html) if OPEN in html else html

    def _unbroken(self, found: re.Match[str]) -> str:
        """A browser would break the line between a formula or a live number and the punctuation that touches it."""
        before, index, after = found[1], int(found[2]), found[3]
        html = self.token(index)
        boxed = html.startswith("<math>") or (html.startswith('<span class="live"') and "--width" in html)
        html = before + html + after
        return f'<span class="unbroken">{html}</span>' if boxed and (before or after) else html

    def _parsed(self, text: str, line: int) -> str:
        context = self._context
        if len(text) > _MOST_MARKS and len(MARKUP.findall(text)) > _MOST_MARKS:
            what = f"this paragraph has more than {_MOST_MARKS:,} marks of emphasis and links"
            context.diagnostics.error(line, what, "split it with blank lines")
            return escape(text, quote=False)
        root = context.parser.parse(text, context.references)
        for element in root.iter():
            if element.tag == "a":
                self._link(element, line)
            elif element.tag == "img":
                self._image(element, line)
        return context.parser.serialize(root)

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
                return value_html(self._values[token.expression])
            case CodeSpan():
                return f"<code>{escape(token.code, quote=False)}</code>"
            case Escaped():
                return "<br>\n" if token.character == "\n" else escape(token.character)
            case FootnoteMark():
                return context.footnotes.mark(token)
            case Autolink():
                return f'<a href="{escape(context.address(Link(token.address, token.line)))}">{escape(token.text)}</a>'
            case RawHtml():
                loaded = not re.match(r"<(a|area)\s", token.tag, re.IGNORECASE)
                tag = rewrite_addresses(token.tag, lambda target: context.address(Link(target, token.line, loaded)))
                return tag + token.content
        assert isinstance(token, LinkTarget), "of what turned out not to be a link"
        return escape(token.typed)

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
        if target.address.startswith("set:"):
            element.tag = "span"  # the page's script makes it a button; a real one could not wrap across lines
            element.set("class", "set-link")
            try:
                self._set(element, "data-set", json.dumps(positions(target.address[4:], context.controls)))
            except UsageError as error:
                context.diagnostics.error(target.line, error.what, error.fix)
            return
        empty = not element.text and not len(element)
        elsewhere = empty and not target.address.startswith("#")
        self._set(element, "href", context.address(Link(target.address, target.line, needs_label=elsewhere)))
        if empty:
            self._set(element, "data-reference", target.address)
            context.empty_links.append(Link(target.address, target.line))

    def _image(self, element: Element, line: int) -> None:
        target = self._target(element, "src", line)
        self._set(element, "src", self._context.address(Link(target.address, target.line, is_image=True)))
        description = self.restore(element.attrib["alt"].replace("<", "&lt;"))
        if '="live"' in description:
            what = "an image's description cannot follow a control"
            self._context.diagnostics.error(target.line, what, "put the live value in the text beside it")
        self._set(element, "alt", plain_text(description))
        if element.tail and (extra := _IMAGE_ATTRIBUTES.match(element.tail)):
            element.tail = element.tail[extra.end() :]
            for name, value in get_attrs(PLACEHOLDER.sub("", extra[1])):
                if name in ("width", "height", "."):
                    name = name.replace(".", "class")
                    self._set(element, name, value or "")
