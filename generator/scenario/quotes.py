"""Live values in the text and in captions."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np

from ..displays import Quote, Quoted, text_scopes
from ..engine import (
    AuthorError,
    call,
    condition,
    current_run,
    install_hooks,
    is_live,
    show,
    show_each,
    snapshot,
    start_value,
    text_parts,
    tracing,
)
from ..errors import UsageError
from ..markdown import find_expressions
from .compiling import CompiledScript

__all__ = ["Quote", "Quoted", "Quoter"]


class Quoter:
    def __init__(self, compiled: CompiledScript, namespace: dict[str, Any]) -> None:
        self.compiled, self.namespace = compiled, namespace
        self.quotes: list[Quote] = []
        self.waiting: list[Quote] = []
        self.exposed: dict[str, Any] = {}
        self.exposed_at = 0
        self.dragged: Any = None
        self.last: Any = None  # the latest value, with its format spec

    @contextmanager
    def current(self) -> Iterator[None]:
        text_scopes.append(self)
        try:
            yield
        finally:
            text_scopes.pop()

    def evaluate(self, quote: Quote, names: dict[str, Any], step: int | None = None) -> None:
        unit, tracer = self.compiled.expression(quote.source, quote.line).unit, tracing()
        self.dragged = None
        pair = tracer.run(unit, names, step) if tracer else eval(unit.code, names)
        self.last = pair
        value, spec = (pair[0], tracer.plain(pair[1], "a format")) if tracer and is_live(pair) else pair
        if tracer:
            tracer.outer_site = ((self.compiled.file, quote.line),)
        if callable(start_value(value)) and not isinstance(value, type):
            raise UsageError(f"`{quote.source.strip()}` is a function, not a value", "call it, with `()`")
        is_matrix = quote.place == "maths" and _is_matrix(start_value(value))
        quote.text = call(show_each if is_matrix else show, value, spec)
        quote.value, quote.dragged = (
            tracer.live(tracer.node(value)) if tracer and is_live(value) else value,
            self.dragged,
        )

    def caption(self, markdown: Any) -> Quoted:
        """A caption sees the names of the code that wrote it, and failing those, the chapter's."""
        if not isinstance(start_value(markdown), str):
            raise UsageError(f"the caption {start_value(markdown)!r} is not text", "put it in quotes")
        names, line = self._caller()
        install_hooks(names)
        markdown = _as_markdown(markdown, names)
        quotes = tuple(
            Quote(each.source, line, each.place, condition=condition()) for each in find_expressions(markdown)
        )
        for quote in quotes:
            try:
                self.evaluate(quote, names)
            except (NameError, AuthorError) as error:
                if not isinstance(getattr(error, "error", error), NameError):
                    raise
                self.waiting.append(quote)
        self.quotes += [quote for quote in quotes if not quote.source.strip().startswith(_PART)]
        return Quoted(markdown, quotes)

    def _caller(self) -> tuple[dict[str, Any], int]:
        run = current_run()
        assert run is not None
        return run.caller(self.compiled.file)

    def expose(self, values: Mapping[str, Any]) -> None:
        self.exposed_at = self._caller()[1]
        self.exposed |= {name: snapshot(value) for name, value in values.items()}


_PART = "_caption_part_"
_MOST_ENTRIES = 400


def _is_matrix(value: Any) -> bool:
    """Whether it is a 2-D array, or a list of lists of one length."""
    if type(value) in (list, tuple):
        shapes = {np.shape(start_value(row)) if type(row) not in (list, tuple) else (len(row),) for row in value}
        shape = (len(value), *shapes.pop()) if len(shapes) == 1 else ()
    else:
        shape = getattr(value, "shape", ())
    if len(shape) == 2 and prod(shape) > _MOST_ENTRIES:
        what = f"a matrix of {shape[0]} by {shape[1]} is over the limit of {_MOST_ENTRIES} entries in a formula"
        raise UsageError(what, "show a part of it, such as `A[:5, :5]`, or draw it")
    return len(shape) == 2


def _as_markdown(caption: Any, names: dict[str, Any]) -> str:
    """In a live f-string the fixed parts are Markdown, and each live part becomes a live value."""
    if not is_live(caption):
        return str(caption)
    markdown = ""
    for part in text_parts(caption):
        if not is_live(part):
            markdown += part
        else:
            names[name := f"{_PART}{len(names)}"] = part
            in_maths = len(find_expressions(f"{markdown}\\val{{{name}}}$")) > len(find_expressions(markdown))
            markdown += f"\\val{{{name}}}" if in_maths else f"{{{{ {name} }}}}"
    return markdown
