"""Live values in the text and in captions."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ..displays import Quote, Quoted, text_scopes
from ..engine import Live, call, is_live, start_value
from ..engine.formatting import join_text, show
from ..engine.interface import snapshot
from ..engine.nodes import Call, Constant
from ..engine.tracing.code import install_hooks
from ..engine.tracing.tracer import tracing
from ..errors import UsageError
from ..markdown import find_expressions
from .compiling import Compiled

__all__ = ["Quote", "Quoted", "Quoter"]


class Quoter:
    def __init__(self, compiled: Compiled, namespace: dict[str, Any]) -> None:
        self.compiled, self.namespace = compiled, namespace
        self.quotes: list[Quote] = []
        self.waiting: list[Quote] = []
        self.exposed: dict[str, Any] = {}
        self.exposed_at = 0
        self.dragged: Any = None

    @contextmanager
    def current(self) -> Iterator[None]:
        text_scopes.append(self)
        try:
            yield
        finally:
            text_scopes.pop()

    def evaluate(self, quote: Quote, names: dict[str, Any]) -> None:
        code = self.compiled.expression(quote.source, quote.line).code
        self.dragged = None
        value, spec = eval(code.traced if tracing() else code.plain, names)
        if tracer := tracing():
            tracer.outer_site = ((self.compiled.file, quote.line),)
        if callable(start_value(value)) and not isinstance(value, type):
            raise UsageError(f"`{quote.source.strip()}` is a function, not a value", "call it, with `()`")
        quote.text = call(show, value, spec)
        quote.value, quote.dragged = Live(value._node) if is_live(value) else value, self.dragged

    def caption(self, markdown: Any) -> Quoted:
        """A caption sees the names of the code that wrote it, and failing those, the chapter's."""
        if not isinstance(start_value(markdown), str):
            raise UsageError(f"the caption {start_value(markdown)!r} is not text", "put it in quotes")
        caller, line = self._caller()
        names = {**caller.f_globals, **caller.f_locals}
        install_hooks(names)
        markdown = _as_markdown(markdown, names)
        quotes = tuple(Quote(source, line) for source in find_expressions(markdown))
        for quote in quotes:
            try:
                self.evaluate(quote, names)
            except NameError:
                self.waiting.append(quote)
        self.quotes += [quote for quote in quotes if not quote.source.strip().startswith(_PART)]
        return Quoted(markdown, quotes)

    def _caller(self) -> tuple[FrameType, int]:
        frames, frame = [], sys._getframe(1)
        while frame.f_code.co_filename != self.compiled.file and frame.f_back:
            frames.append(frame)
            frame = frame.f_back
        ours = ("explorable.engine", "explorable.displays", __name__)
        return next(f for f in (*frames, frame) if not f.f_globals["__name__"].startswith(ours)), frame.f_lineno

    def expose(self, values: Mapping[str, Any]) -> None:
        self.exposed_at = self._caller()[1]
        self.exposed |= {name: snapshot(value) for name, value in values.items()}


_PART = "_caption_part_"


def _as_markdown(caption: Any, names: dict[str, Any]) -> str:
    """In a live f-string the fixed parts are Markdown, and each live part becomes a live value."""
    if not is_live(caption):
        return str(caption)
    markdown, pending = "", [caption._node]
    while pending:
        node = pending.pop()
        if isinstance(node, Call) and node.function.name in (join_text.__name__, "add"):
            pending += reversed(node.inputs)
        elif isinstance(node, Constant):
            markdown += node.value
        else:
            names[name := f"{_PART}{len(names)}"] = Live(node)
            in_maths = len(find_expressions(f"{markdown}\\val{{{name}}}$")) > len(find_expressions(markdown))
            markdown += f"\\val{{{name}}}" if in_maths else f"{{{{ {name} }}}}"
    return markdown
