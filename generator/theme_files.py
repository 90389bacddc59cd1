"""The theme's files, with a project's `templates/` laid over them."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from .cache import bytes_of, digest
from .errors import BuildError, Problem
from .versions import THEME_FOLDER, files_under

# Names the theme's own file even when the project has one of that name, so that an override can extend it.
ORIGINAL = "theme/"
_SUFFIXES = {".html", ".css", ".js", ".xml", ".txt", ".toml"}


class Sources(Struct, frozen=True):
    theme: dict[str, str]
    project: dict[str, str]

    @classmethod
    def read(cls, project: Path) -> "Sources":
        theme = {name: _text_of(entry.path) for name, entry in files_under(THEME_FOLDER, tuple(_SUFFIXES)).items()}
        own = project / "templates"
        return cls(theme, {} if own.resolve() == THEME_FOLDER.resolve() else dict(_read_folder(own, project)))

    def get(self, name: str) -> str | None:
        if name.startswith(ORIGINAL):
            return self.theme.get(name.removeprefix(ORIGINAL))
        return self.project.get(name, self.theme.get(name))

    def __getitem__(self, name: str) -> str:
        if (text := self.get(name)) is None:
            raise KeyError(name)
        return text

    def fingerprint(self) -> str:
        return digest(*(part for item in (self.theme | self.project).items() for part in item))


def beside(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))


def problem(name: str, line: int, what: str, fix: str) -> BuildError:
    return BuildError(Problem(f"templates/{name.removeprefix(ORIGINAL)}", line, what, fix))


def _text_of(path: str) -> str:
    return bytes_of(path).decode().replace("\r\n", "\n")


def _read_folder(folder: Path, project: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix not in _SUFFIXES or path.name.startswith(".") or not path.is_file():
            continue
        name = path.relative_to(folder).as_posix()
        if not path.resolve().is_relative_to(project.resolve()):
            raise problem(name, 1, "this is a link out of the project", "copy the file into the project")
        try:
            yield name, path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise problem(name, 1, "this file is not UTF-8", "save it as UTF-8") from None
