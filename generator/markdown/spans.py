"""Lifted text to HTML: Python-Markdown reads the markup, then each marker gives way to its piece."""

import json
import re
from collections.abc import Mapping, Sequence
from html import escape
from xml.etree.ElementTree import Element

from markdown.extensions.attr_list import get_attrs

from ..errors import UsageError
from ..model import Value
from .body import Link
from .context import Context
from .formulas import formula_html
from .markup import MARKUP
from .numbering import Equation
from .pieces import (
    MARKER,
    OPEN,
    Autolink,
    CodeSpan,
    Escaped,
    FootnoteMark,
    Formula,
    LiveValue,
    Piece,
    RawHtml,
    Target,
    marker,
)
from .plain import plain_text
from .set_links import positions
from .tags import rewrite_addresses

# Python-Markdown copies a paragraph once for each span that it finds in it.
_MOST_MARKS = 5_000
_WITH_PUNCTUATION = re.compile(rf"""([(\[$£€¥"'“‘]?){MARKER.pattern}([.,:;!?%)\]"'”’]{{0,3}})""")
_IMAGE_ATTRIBUTES = re.compile(r"\{:? *+((?:\.|\w++=)[^{}\n]*+)\}")


class Spans:
    def __init__(
        self,
        context: Context,
        pieces: Sequence[Piece],
        values: Sequence[Value],
        equations: Mapping[int, Equation] | None = None,
    ) -> None:
        self._context, self._values, self._equations = context, values, equations or {}
        self._pieces = pieces
        self._attributes: dict[int, str] = {}  # finished attribute values, under markers of their own

    def html(self, text: str, line: int) -> str:
        html = self._parsed(text, line) if MARKUP.search(text) else escape(text, quote=False)
        return _WITH_PUNCTUATION.sub(self._unbroken, html) if OPEN in html else html

    def _unbroken(self, found: re.Match[str]) -> str:
        """A browser would break the line between a formula or a live number and the punctuation that touches it."""
        before, index, after = found[1], int(found[2]), found[3]
        html = self.piece(index)
        boxed = html.startswith("<math>") or (html.startswith('<span class="live"') and "--width" in html)
        html = before + html + after
        return f'<span class="unbroken">{html}</span>' if boxed and (before or after) else html

    def _parsed(self, text: str, line: int) -> str:
        context = self._context
        if len(text) > _MOST_MARKS and len(MARKUP.findall(text)) > _MOST_MARKS:
            what = f"this paragraph has more than {_MOST_MARKS:,} marks of emphasis and links"
            context.problems.add(line, what, "split it with blank lines")
            return escape(text, quote=False)
        root = context.markup.parse(text, context.references)
        for element in root.iter():
            if element.tag == "a":
                self._link(element, line)
            elif element.tag == "img":
                self._image(element, line)
        return context.markup.serialize(root)

    def restore(self, html: str) -> str:
        return MARKER.sub(lambda found: self.piece(int(found[1])), html)

    def piece(self, index: int, tag: str = "span") -> str:
        """The HTML of one piece. `tag` is what wraps a displayed formula."""
        if index in self._attributes:
            return self._attributes[index]
        context = self._context
        match piece := self._pieces[index]:
            case Formula():
                return formula_html(piece, self._equations.get(index), self._value, context, tag)
            case LiveValue():
                return self._value(piece.expression, "span")
            case CodeSpan():
                return f"<code>{escape(piece.code, quote=False)}</code>"
            case Escaped():
                return "<br>\n" if piece.character == "\n" else escape(piece.character)
            case FootnoteMark():
                return context.footnotes.mark(piece)
            case Autolink():
                return f'<a href="{escape(context.address(Link(piece.address, piece.line)))}">{escape(piece.text)}</a>'
            case RawHtml():
                loaded = not re.match(r"<(a|area)\s", piece.tag, re.IGNORECASE)
                tag = rewrite_addresses(piece.tag, lambda target: context.address(Link(target, piece.line, loaded)))
                return tag + piece.content
        assert isinstance(piece, Target), "of what turned out not to be a link"
        return escape(piece.typed)

    def _value(self, expression: int, tag: str) -> str:
        value = self._values[expression]
        text = escape(value.text)
        if value.slot is None:
            return f"<mn>{text}</mn>" if tag == "mn" else text
        drag = f' data-drag="{escape(value.control)}"' if value.control else ""
        # Room for a little growth only, since "4" looks lost in a box made for "155,117,520".
        room = min(value.width, len(value.text) + 3)
        width = f' style="--width:{room}"' if room and tag != "mn" else ""
        return f'<{tag} class="live" data-slot="{value.slot}"{drag}{width}>{text}</{tag}>'

    def _set(self, element: Element, name: str, value: str) -> None:
        # Python-Markdown would leave `&copy;` in a value unescaped, and a marker in it would be restored as HTML.
        index = len(self._pieces) + len(self._attributes)
        self._attributes[index] = escape(value)
        element.set(name, marker(index))

    def _target(self, element: Element, attribute: str, line: int) -> Target:
        piece = self._pieces[int(element.attrib.pop(attribute)[1:-1])]
        target = piece if isinstance(piece, Target) else Target(line, "", "", "")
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
                context.problems.add(target.line, error.what, error.fix)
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
            self._context.problems.add(target.line, what, "put the live value in the text beside it")
        self._set(element, "alt", plain_text(description))
        if element.tail and (extra := _IMAGE_ATTRIBUTES.match(element.tail)):
            element.tail = element.tail[extra.end() :]
            for name, value in get_attrs(MARKER.sub("", extra[1])):
                if name in ("width", "height", "."):
                    name = name.replace(".", "class")
                    self._set(element, name, value or "")
