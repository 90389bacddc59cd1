"""Reading and typesetting a chapter without running its scenarios."""

import tomllib
from pathlib import Path

import pytest

from explorable.errors import BuildError
from explorable.limits import Limits
from explorable.markdown import Typesetter, read_chapter
from explorable.model import Outcome, Value

WORDS = tomllib.loads((Path(__file__).parents[2] / "templates" / "words.toml").read_text(encoding="utf-8"))
TYPESETTER = Typesetter({}, WORDS)


def read(text, file="content/a.md", **limits):
    return read_chapter(Path.cwd(), file, text if isinstance(text, bytes) else text.encode(), Limits(**limits))


def typeset(text, typesetter=TYPESETTER, show="<figure>{}</figure>".format, link=str, **outcome):
    """Unless `values` are given, each live value shows its own source, and its slot is its place in the text."""
    chapter = read(text)
    values = tuple(Value(expression.source, slot) for slot, expression in enumerate(chapter.script.expressions))
    return typesetter.body(chapter, Outcome(**{"values": values, **outcome}), show, link)


def html(text, **options):
    return typeset(text, **options).html


def problems(text, **options):
    with pytest.raises(BuildError) as raised:
        typeset(text, **options)
    return [str(problem) for problem in raised.value.problems]
