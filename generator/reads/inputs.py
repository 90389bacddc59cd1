"""An input is a question about the world, kept with the answer that it had. A result holds while its answers do.

Its key is a path and a question, joined by a character that no path has. The path is empty if the question is not
about a file.

    data, source    the bytes of a data file, or of a module
    kind            whether it exists, and as what
    size, status    its size; its size and time
    listing         the names and kinds in a folder
    entries         their sizes and times as well
    glob PATTERN    what the pattern matches in a folder
    module NAME     what a folder offers to `import NAME`
    variable NAME   an environment variable, or with no name, which ones there are
    unrepeatable    something that cannot be checked, such as a subprocess; it always counts as changed
"""

import glob
import hashlib
import os
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import all_suffixes
from pathlib import Path

from ..cache import digest
from ..processes import FIXED_ENVIRONMENT

Reads = dict[str, str]  # answers, by key

_SEPARATOR = "\0"
UNREPEATABLE = f"{_SEPARATOR}unrepeatable"


class _ThreadState(threading.local):
    answering = False  # our own look at a file is not the scenario's


this_thread = _ThreadState()
# A copy from the start of the running chapter, if there is one: what a chapter sets itself is not an input.
starting_environment: list[Mapping[str, str]] = []


def key_of(path: Path | str, question: str) -> str:
    return f"{path}{_SEPARATOR}{question}"


def question_of(key: str) -> str:
    return key.partition(_SEPARATOR)[2].partition(" ")[0]


def path_of(project: Path, key: str) -> Path | None:
    name = key.partition(_SEPARATOR)[0]
    return project / name if name else None


def from_project(project: Path, found: Reads) -> Reads:
    """With paths inside the project made relative, so that the project and its cache can move."""
    inputs = {}
    for key, known in sorted(found.items()):
        name, _, question = key.partition(_SEPARATOR)
        if name and Path(name).is_relative_to(project):
            name = Path(name).relative_to(project).as_posix()
        inputs[key_of(name, question)] = known
    return inputs


def from_root(project: Path, inputs: Mapping[str, str]) -> Reads:
    """Undoes `from_project`."""
    return {key_of(path_of(project, key) or "", key.partition(_SEPARATOR)[2]): known for key, known in inputs.items()}


def always_changes(inputs: Mapping[str, str]) -> bool:
    return UNREPEATABLE in inputs


def inputs_unchanged(project: Path, inputs: Mapping[str, str]) -> bool:
    return not always_changes(inputs) and all(answer(project, key) == known for key, known in inputs.items())


def holds_here(found: Reads) -> bool:
    """Whether this machine gives the answers that another one got."""
    return all(answer(Path(), key) == known for key, known in found.items())


def signature(project: Path, key: str) -> str:
    """Changes when the answer may have, and is cheap enough to ask for several times a second."""
    path = path_of(project, key)
    return _status(path, changed=True) if path and question_of(key) in ("data", "source") else answer(project, key)


def answer(project: Path, key: str) -> str:
    name, _, asked = key.partition(_SEPARATOR)
    question, _, subject = asked.partition(" ")
    path = project / name
    with answering():
        try:
            match question:
                case "data" | "source":
                    return _contents(path)
                case "kind":
                    return _kind(path)
                case "size":
                    return str(path.stat().st_size)
                case "status":
                    return _status(path)
                case "listing" | "entries":
                    describe = _kind if question == "listing" else _status
                    entries = sorted(entry for entry in path.iterdir() if entry.name != "__pycache__")
                    return digest(*(f"{entry.name} {describe(entry)}" for entry in entries))
                case "glob":
                    return digest(*sorted(found.relative_to(path).as_posix() for found in path.glob(subject)))
                case "module":
                    files = [subject, f"{subject}/__init__.py", *(subject + suffix for suffix in all_suffixes())]
                    return " ".join(file for file in files if os.access(f"{path}/{file}", os.F_OK))
                case "variable":
                    variables = starting_environment[0] if starting_environment else os.environ
                    if not subject:
                        return digest(*sorted({*variables, *FIXED_ENVIRONMENT}))
                    return digest(repr(FIXED_ENVIRONMENT.get(subject, variables.get(subject))))  # it may be a secret
        except (OSError, ValueError, NotImplementedError) as error:  # the last two are for a path or glob that is bad
            return type(error).__name__
    return ""


@contextmanager
def answering() -> Iterator[None]:
    before, this_thread.answering = this_thread.answering, True
    try:
        yield
    finally:
        this_thread.answering = before


def _contents(path: Path) -> str:
    if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe would take its data from the scenario
        return _kind(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _kind(path: Path) -> str:
    link = ""
    try:
        if stat.S_ISLNK(mode := path.lstat().st_mode):
            link = f"link to {path.readlink()}: "
            mode = path.stat().st_mode
    except OSError:
        return f"{link}missing"
    return link + stat.filemode(mode)


def _status(path: Path, changed: bool = False) -> str:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return "missing"
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns if changed else ''}"


def matching_files(pattern: str, folder: Path) -> Iterator[Path]:
    """The files that a glob names, starting from the folder."""
    names = glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207 (may be absolute)
    return (folder / name for name in names if (folder / name).is_file())


def is_public(file: Path, content: Path, patterns: Iterable[str]) -> bool:
    """Whether the `public` setting covers a data file. `**` covers every one, also outside the project."""
    with answering():
        file = file.resolve()
        return any(
            pattern == "**" or any(found.resolve() == file for found in matching_files(pattern, content))
            for pattern in patterns
        )
