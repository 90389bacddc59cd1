"""Reading works from BibTeX files. A library can hold thousands, so an entry is decoded only if it is cited."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock, String
from msgspec import Struct
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from ..errors import Problem
from ..settings import BibFile
from .tokens import without_placeholders

# We report a broken entry ourselves, with its file.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

_PART = re.compile(r'\s*(?:([{"])|([^\s#,{}"=]+))')
_DELIMITER = re.compile(r'\\.|[{}"]', re.DOTALL)
_JOIN = re.compile(r"\s*(#|%[^\n]*\s*$|$)")
_MATHS = re.compile(r"((?<!\\)\$(?:[^$\\]|\\.)++\$)")
_VERBATIM = ("doi", "url", "eprint", "crossref")
_FIX = "write each field as `name = {text},` and close every brace"

_CONTEXT = get_default_latex_context_db()
_CONTEXT.add_context_category(
    "bibliography",
    prepend=True,
    macros=[
        *(MacroTextSpec(name, name) for name in ("TeX", "LaTeX", "BibTeX")),
        *(MacroTextSpec(name, "%s") for name in ("url", "texttt", "textsf", "textup", "mbox")),
    ],
)
_DECODER = LatexNodes2Text(latex_context=_CONTEXT)


class Person(Struct, frozen=True):
    family: str
    given: str = ""
    suffix: str = ""


class Work(Struct, frozen=True):
    key: str
    kind: str  # "article", "book" and so on
    fields: Mapping[str, str]  # as LaTeX

    def text(self, *names: str) -> str:
        """The first of these fields that it has, as plain text in which `$maths$` is left."""
        name = next((name for name in names if self.fields.get(name, "").strip()), "")
        latex = self.fields.get(name, "")
        return re.sub(r"\\(?=[_%&#~])|[{}\s]", "", latex) if name in _VERBATIM else _decoded(latex)

    def people(self, role: str) -> list[Person]:
        names = split_multiple_persons_names(" ".join(self.fields.get(role, "").split()))
        parts = (parse_single_name_into_parts(name, strict=False) for name in names)
        return [
            Person(*(_decoded(" ".join(words)) for words in (name.von + name.last, name.first, name.jr)))
            for name in parts
        ]


class Library:
    def __init__(self, files: tuple[BibFile, ...]) -> None:
        self.entries: dict[str, tuple[str, Entry]] = {}  # by key, with the file
        self.faults: dict[str, Problem] = {}  # by key, or else by place
        self._strings: dict[str, str] = {}
        for file in files:
            for block in parse_string(without_placeholders(file.text), parse_stack=[]).blocks:
                if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
                    block = block.ignore_error_block or block
                self._add(file.file, block)

    def __contains__(self, key: str) -> bool:
        return key in self.entries or key in self.faults

    def work(self, key: str) -> Work | Problem:
        if key in self.faults:
            return self.faults[key]
        file, entry = self.entries[key]
        try:
            fields = self._fields(entry)
            if parent := self.entries.get(fields.get("crossref", "").strip()):
                inherited = self._fields(parent[1])
                fields = {"booktitle": inherited.pop("title", ""), **inherited, **fields}
        except ValueError as error:
            return Problem(file, _line(entry), f"in the entry `{key}`, {error}", _FIX)
        return Work(key, entry.entry_type.lower(), fields)

    def _add(self, file: str, block: object) -> None:
        if isinstance(block, String):
            self._strings[block.key.lower()] = block.value
        elif isinstance(block, Entry):
            other_file, other = self.entries.setdefault(block.key, (file, block))
            if other is not block and (other.raw or "").split() != (block.raw or "").split():
                what = f"the key `{block.key}` is already used at {other_file}:{_line(other)}"
                self.faults[block.key] = Problem(file, _line(block), what, "rename or remove one of the two")
        elif isinstance(block, ParsingFailedBlock):
            key = (
                found[1] if (found := re.match(r"@\w+\s*[{(]\s*([^\s,]+)", block.raw or "")) else f"{file}:{block.raw}"
            )
            self.faults[key] = Problem(file, _line(block), "this entry cannot be read", _FIX)

    def _fields(self, entry: Entry) -> dict[str, str]:
        fields: dict[str, str] = {}
        for field in entry.fields:
            # A line that starts with % is a comment, but the parser takes it for part of the next field's name.
            if not (name := field.key.rpartition("\n")[2].strip().lower()).startswith("%"):
                fields.setdefault(name, "".join(self._parts(name, field.value)))
        return fields

    def _parts(self, name: str, value: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        """A value is texts, numbers and the names of @strings, joined by `#`. bibtexparser leaves that to us."""
        position = 0
        while part := _PART.match(value, position):
            if part[1]:
                position = _closing(value, part.end(), "}" if part[1] == "{" else '"')
                yield value[part.end() : position - 1]
            elif (word := part[2].lower()) in self._strings and word not in within and len(within) < 3:
                position = part.end()
                yield from self._parts(name, self._strings[word], (*within, word))
            else:
                position = part.end()
                yield part[2]
            if not (join := _JOIN.match(value, position)):
                raise ValueError(f"no comma follows `{name}`")
            position = join.end()


@lru_cache(maxsize=1)
def load_library(files: tuple[BibFile, ...]) -> Library:
    return Library(files)


def _closing(value: str, start: int, closer: str) -> int:
    depth = 0
    for token in _DELIMITER.finditer(value, start):
        if token[0] == closer and depth == 0:
            return token.end()
        depth += (token[0] == "{") - (token[0] == "}")
    raise ValueError(f"a `{closer}` is missing")


def _line(block: Entry | ParsingFailedBlock) -> int:
    return (block.start_line or 0) + 1


@lru_cache(maxsize=16_384)  # names are read for the order, the citation and the list
def _decoded(latex: str) -> str:
    parts = _MATHS.split(latex)
    parts[::2] = map(_decoded_words, parts[::2])
    return " ".join("".join(parts).split())


def _decoded_words(latex: str) -> str:
    latex = re.sub("[{}]", "", latex) if "\\" not in latex else latex
    if not re.search(r"[\\~`]|--|''", latex):
        return latex  # most text, for which the decoder would be slow
    # Files that programs export often leave these bare, where LaTeX would drop them or all that follows.
    escaped = re.sub(r"(?<!\\)[%&#$]", r"\\\g<0>", re.sub(r"\\href\{[^{}]*\}", "", latex))
    try:
        return str(_DECODER.latex_to_text(escaped)).replace("$", r"\$")
    except (AttributeError, IndexError):  # how pylatexenc fails on a command that lacks its arguments
        return latex
