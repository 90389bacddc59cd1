"""content/site.toml: what it may hold, and what is wrong with it."""

import os
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .cache import digest
from .errors import BuildError, Problem, did_you_mean, is_notebook
from .limits import Limits
from .reads import matching_files

SETTINGS_FILE = "content/site.toml"

_ADDRESS = r"(https?://[^\s/?#]+[^\s?#]*)?", 'write a whole address, such as "https://example.org/book/"'
_FORMS = {
    "url": _ADDRESS,
    "repository": _ADDRESS,
    "language": (r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", 'write a language tag, such as "en" or "pt-BR"'),
    "image": (r"(?i)([^:]+\.(png|jpe?g|gif|webp))?", "name a PNG, JPEG, GIF or WebP file in content/"),
}
_TEXTS = ("title", "author", "language", "url", "repository", "description", "license", "image")
_FILE_LISTS = ("css", "scripts", "public", "notebooks")
_OTHERS = ("bibliography", "numbered")
_TABLES = ("macros", "words", "limits")
_LIMITS = Limits.__struct_fields__
_HEADER_OR_KEY = re.compile(r"\s*(?:\[+(?P<table>[^\]]*)\]|(?P<key>[^=#]*)=)")

Key = tuple[str, ...]
Fault = tuple[Key, str, str]  # where, what is wrong, what to do


@dataclass(frozen=True)
class BibFile:
    file: str  # relative to the project
    digest: str
    text: str = field(compare=False, repr=False)


@dataclass(frozen=True)
class Settings:
    title: str = ""
    author: str = ""
    language: str = "en"
    url: str = ""  # empty, or ends in a slash
    repository: str = ""
    description: str = ""
    license: str = ""
    image: str = ""  # for previews in social media; as typed, relative to content/
    macros: Mapping[str, str] = field(default_factory=dict)  # names without their backslash
    words: Mapping[str, str] = field(default_factory=dict)
    css: tuple[str, ...] = ()  # as typed, relative to content/
    scripts: tuple[str, ...] = ()
    public: tuple[str, ...] = ()  # globs, from content/, of the data files that a page may hold
    notebooks: tuple[str, ...] = ()  # those that are chapters, relative to the project
    bibliography: tuple[BibFile, ...] = ()
    numbered: bool = False  # whether chapters are
    limits: Limits = field(default_factory=Limits)
    lines: Mapping[Key, int] = field(default_factory=dict, compare=False, repr=False)

    def problem(self, key: Key, what: str, fix: str) -> Problem:
        """A problem at the line of a setting, such as ("words", "search")."""
        line = self.lines.get(key) or self.lines.get(key[:1], 1)
        return Problem(SETTINGS_FILE, line, what, fix)


def read_settings(project: Path) -> Settings:
    try:
        data = (project / SETTINGS_FILE).read_bytes()
    except FileNotFoundError:
        return Settings()
    text = _decoded(SETTINGS_FILE, data)
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BuildError(_syntax_problem(str(error), text)) from None
    except RecursionError:
        raise BuildError(Problem(SETTINGS_FILE, 1, "lists are nested too deeply", "use one flat list")) from None

    located = Settings(lines=dict(_key_lines(text)))
    content = (project / SETTINGS_FILE).parent
    faults = list(_faults(values)) or [
        *_unmatched(values.get("public", ()), content),
        *_without_notebooks(values.get("notebooks", ()), content),
    ]
    if problems := sorted(located.problem(*fault) for fault in faults):
        raise BuildError(*problems)
    texts = {name: values[name] for name in _TEXTS if name in values}
    if texts.get("url"):
        texts["url"] = texts["url"].rstrip("/") + "/"
    return Settings(
        **texts,
        macros={name.removeprefix("\\"): tex for name, tex in values.get("macros", {}).items()},
        words=values.get("words", {}),
        css=tuple(values.get("css", ())),
        scripts=tuple(values.get("scripts", ())),
        public=tuple(values.get("public", ())),
        notebooks=tuple(sorted({file for each in values.get("notebooks", ()) for file in _notebooks(each, content)})),
        bibliography=tuple(_bib_file(project, name, located) for name in _listed(values.get("bibliography", []))),
        numbered=values.get("numbered", False),
        limits=Limits(**values.get("limits", {})),
        lines=located.lines,
    )


def _decoded(file: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BuildError(Problem(file, line, "this file is not UTF-8", "save it as UTF-8")) from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _bib_file(project: Path, name: str, located: Settings) -> BibFile:
    file = posixpath.normpath(f"content/{name}")
    if not (project / file).is_file():
        content = project / "content"
        files = (path.relative_to(content).as_posix() for path in matching_files("**/*.bib", content))
        fix = did_you_mean(name, files, "give the path of a BibTeX file from content/")
        raise BuildError(located.problem(("bibliography",), f"`{name}` does not exist", fix))
    if not (project / file).resolve().is_relative_to((project / "content").resolve()):
        raise BuildError(located.problem(("bibliography",), f"`{name}` is outside content/", "copy the file there"))
    data = (project / file).read_bytes()
    return BibFile(file, digest(data), re.sub("\r\n?", "\n", _decoded(file, data)))


def _key_lines(text: str) -> Iterator[tuple[Key, int]]:
    """tomllib keeps no positions, so the lines that set keys are found by their look."""
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if found := _HEADER_OR_KEY.match(line):
            key = tuple(part.strip(" \t\"'\\") for part in (found["table"] or found["key"] or "").split("."))
            if found["table"] is not None:
                table, key = key, ()
            yield table + key, number


def _syntax_problem(message: str, text: str) -> Problem:
    reason, _, place = message.rpartition(" (at ")
    lines = text.rstrip().split("\n")
    line = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", place)) else len(lines)
    keys = list(_key_lines(text))
    key = next((key for key, at in keys if at == line), None)
    if (first := next((at for other, at in keys if other == key), line)) < line and key:
        return Problem(SETTINGS_FILE, line, f"`{key[-1]}` is already set on line {first}", "remove one of the two")
    if "\N{NO-BREAK SPACE}" in lines[line - 1]:
        fix = "replace the line's no-break spaces with plain ones"
    elif "\\" in lines[line - 1]:
        fix = r"put text that has a backslash in single quotes: R = '\mathbb{R}'"
    else:
        fix = 'write each setting as name = "text", with straight quotes'
    return Problem(SETTINGS_FILE, line, f"this is not valid TOML ({reason.lower()})", fix)


def _faults(values: dict[str, Any]) -> Iterator[Fault]:
    for name, value in values.items():
        if name in _TEXTS:
            form, fix = _FORMS.get(name, (".*", ""))
            if not isinstance(value, str):
                yield (name,), f"`{name}` must be text", f'put it in quotes: {name} = "..."'
            elif not re.fullmatch(form, value, re.DOTALL):
                yield (name,), f"`{value}` cannot be the {name}", fix
        elif name in _FILE_LISTS:
            if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
                yield (name,), f"`{name}` must be a list of files", f'write {name} = ["FILE"]'
        elif name == "bibliography":
            if not all(isinstance(item, str) and "\0" not in item for item in _listed(value)):
                yield (name,), "`bibliography` must be a file, or a list of files", 'write bibliography = "refs.bib"'
        elif name == "numbered":
            if not isinstance(value, bool):
                yield (name,), "`numbered` must be true or false", "write numbered = true, with no quotes"
        elif name in _TABLES:
            if isinstance(value, dict):
                yield from _table_faults(name, value)
            else:
                yield (name,), f"`{name}` must be a table", f"write [{name}] on a line, and its entries below"
        else:
            known = _TEXTS + _FILE_LISTS + _OTHERS + _TABLES
            fix = did_you_mean(name.lower(), known, f"the settings are {', '.join(known)}")
            yield (name,), f"there is no setting `{name}`", "put it under [limits]" if name in _LIMITS else fix


def _unmatched(patterns: Sequence[str], content: Path) -> Iterator[Fault]:
    for pattern in patterns:
        if not any(matching_files(pattern, content)):
            if pattern and (content / pattern).is_dir():
                fix = f'to name every file in that folder, write "{pattern.rstrip("/")}/**"'
            else:
                files = (path.relative_to(content).as_posix() for path in matching_files("**", content))
                fix = did_you_mean(pattern, files, "give the file's path from content/, or remove it")
            yield ("public",), f"`{pattern}` matches no file", fix


def _notebooks(pattern: str, content: Path) -> list[str]:
    """Hidden folders are left out, and with them Jupyter's checkpoints."""
    files = (
        posixpath.normpath(Path(os.path.relpath(path, content)).as_posix()) for path in matching_files(pattern, content)
    )
    return [f"content/{file}" for file in files if is_notebook(file) and "/." not in f"/{file}"]


def _without_notebooks(patterns: Sequence[str], content: Path) -> Iterator[Fault]:
    for pattern in patterns:
        if not _notebooks(pattern, content):
            known = (file.removeprefix("content/") for file in _notebooks("**", content))
            fix = did_you_mean(pattern, known, 'give a path from content/, such as "lectures/*.ipynb"')
            yield ("notebooks",), f"`{pattern}` matches no notebook in content/", fix


def _table_faults(table: str, entries: dict[str, Any]) -> Iterator[Fault]:
    for name, value in entries.items():
        key = table, name.removeprefix("\\")
        if table != "words" and name in _TEXTS + _FILE_LISTS + _OTHERS:
            yield key, f"`{name}` stands under [{table}]", "move it above the first [table] of the file"
        elif table == "limits":
            if name not in _LIMITS:
                fix = did_you_mean(name, _LIMITS, f"the limits are {', '.join(_LIMITS)}")
                yield key, f"there is no limit `{name}`", fix
            elif type(value) is not int or value < 1:
                yield key, f"`{name}` must be a whole number above 0", f"write {name} = {getattr(Limits(), name):_}"
        elif not isinstance(value, str):
            yield key, f"`{name}` must be text", f"put it in quotes: {name} = '...'"
        elif table == "macros" and not re.fullmatch("[A-Za-z]+", key[1]):
            yield key, f"`{name}` cannot be the name of a macro", "use letters only"
        elif table == "macros" and re.search("[\b\t\f\r]|\n[a-z]", value) and "\\" not in value:
            yield key, f"TOML read the backslash in `{name}` as an escape", "put the TeX in single quotes"
