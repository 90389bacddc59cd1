"""Hearing of what running code reads: by audit events where Python has one, and by wrapping its functions where not."""

import ast
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source
from itertools import takewhile
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from ..processes import retire
from .arguments import install_builtin, note_path, with_paths_followed
from .inputs import Reads, answer, key_of, starting_environment
from .recording import (
    INSTALLED,
    STANDARD_LIBRARY,
    is_recording,
    note_created,
    note_unrepeatable,
    record,
    recording,
    remember_from_now,
)

_PROCESSES = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"}
_PROCESSES |= {"_winapi.CreateProcess"}
_NETWORK = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname", "socket.bind"}
_GLOBS = {"pathlib.Path.glob": "", "pathlib.Path.rglob": "**/"}
_EVENTS = {"open", "os.mkdir", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen"}
_EVENTS |= {*_PROCESSES, *_NETWORK, *_GLOBS}
# These start a process only to learn about the machine.
_HOUSEKEEPING = {"platform", "uuid", "ctypes.util", "joblib.externals.loky.backend.context", "matplotlib.font_manager"}
_MACHINERY = {"importlib.metadata", "importlib_metadata", "inspect", "traceback", "warnings", "_py_warnings"}
_TIMES = {f"st_{time}time{unit}" for time in ("a", "c", "m", "birth") for unit in ("", "_ns")}

_imported: set[str] = set()


@contextmanager
def watching() -> Iterator[Reads]:
    """Collect the inputs of the code that runs inside, with absolute paths."""
    with ExitStack() as stack:
        if not starting_environment:
            stack.enter_context(_hooks_installed())
        found = stack.enter_context(recording())
        stack.callback(_note_database_drivers)
        yield found


def note_import(name: str, folders: Sequence[Path | str]) -> None:
    """A module that appears in one of these folders would change what the name means."""
    for folder in folders:
        record(f"module {name}", Path(folder).absolute())


def note_source(file: Path) -> str:
    """Read a module of the author's."""
    record("source", file)
    return decode_source(SourceFileLoader("", "").get_data(str(file)))


@contextmanager
def _hooks_installed() -> Iterator[None]:
    wrappers = _wrappers()
    starting_environment.append(dict(os.environ))
    sys.meta_path.insert(0, finder := _Finder())
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in wrappers]
    for owner, name, wrapper in wrappers:
        setattr(owner, name, wrapper)
    try:
        yield
    finally:
        for owner, name, original in originals:
            setattr(owner, name, original)
        sys.meta_path.remove(finder)
        starting_environment.clear()


@cache
def _wrappers() -> list[tuple[Any, str, Callable[..., Any]]]:
    """Made once in a process, along with the hooks that Python cannot remove."""
    sys.addaudithook(_audit)
    install_builtin()
    listeners: list[tuple[Any, str, Callable[..., None]]] = [
        *((os, name, _on_stat) for name in ("stat", "lstat")),
        *((os, name, _on_probe) for name in ("access", "readlink")),
        *((os.path, name, _on_probe) for name in ("exists", "lexists", "isfile", "isdir", "islink")),  # C on Windows
        (type(os.environ), "__getitem__", _on_variable),
        (type(os.environ), "__iter__", _on_variable),
    ]
    if os.name == "posix":  # multiprocessing starts its processes with no audit event
        listeners.append((import_module("_posixsubprocess"), "fork_exec", _on_process))
    wrappers = [(owner, name, _wrapped(owner, name, listener)) for owner, name, listener in listeners]
    return [*wrappers, (SourceFileLoader, "get_code", _get_code)]


def _wrapped(owner: Any, name: str, listener: Callable[..., None]) -> Callable[..., Any]:
    original = getattr(owner, name)

    @wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if is_recording() and not _is_machinery(caller := sys._getframe(1)):
            listener(caller, *args, *kwargs.values())
        return original(*args, **kwargs)

    if isinstance(owner, ModuleType):
        wrapper.__module__ = owner.__name__  # so that it pickles by name
    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in supported:
            supported.add(wrapper)
    return wrapper


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not is_recording() or _is_machinery(caller := sys._getframe(1)):
        return
    if event in _PROCESSES or event in _NETWORK:
        _on_process(caller, *arguments[1:2] if event == "subprocess.Popen" else ())
    elif event == "sqlite3.connect":
        _on_database(os.fsdecode(arguments[0]))
    elif path := _path(os.curdir if arguments[0] is None else arguments[0]):
        if event == "open":
            _on_open(path, arguments[2])
        elif event == "os.mkdir":
            if answer(path, key_of(path, "kind")) == "missing":
                note_created(path)
        elif event == "ctypes.dlopen":
            record("source", path)
        elif event in _GLOBS:
            record(f"glob {_GLOBS[event]}{arguments[1]}", path)
        else:
            # The entries that `scandir` gives tell their sizes and times from C.
            record("entries" if event == "os.scandir" and not _is_standard(caller) else "listing", path)


def _path(name: Any) -> Path | None:
    if isinstance(name, str | bytes | os.PathLike) and "\0" not in (text := os.fsdecode(name)):
        return Path(text).absolute()
    return None


def _on_open(path: Path, flags: int) -> None:
    if flags & (os.O_TRUNC | os.O_EXCL):
        note_created(path)
    elif not flags & os.O_WRONLY:
        record("source" if path.suffix == ".py" else "data", path)


def _on_stat(caller: FrameType, name: Any = None, *_: Any) -> None:
    """Most calls ask whether a file exists or for its size, and their result should outlive a change to its time."""
    while caller.f_back and _is_standard(caller) and caller.f_code.co_name in ("stat", "lstat", "_stat"):
        caller = caller.f_back
    if path := _path(name):
        names = caller.f_code.co_names
        if not _is_standard(caller) or _TIMES.intersection(names):
            record("status", path)
        else:
            record("size" if "st_size" in names else "kind", path)


def _on_probe(_caller: FrameType, name: Any = None, *_: Any) -> None:
    if path := _path(name):
        record("kind", path)


def _on_variable(_caller: FrameType, _environment: object, name: Any = "") -> None:
    if isinstance(name, str | bytes):
        record(f"variable {os.fsdecode(name).upper() if os.name == 'nt' else os.fsdecode(name)}")


def _on_process(caller: FrameType, command: Any = (), *_: Any) -> None:
    if any(frame.f_globals.get("__name__") in _HOUSEKEEPING for frame in _library_frames(caller)):
        return
    if "socketpair" in caller.f_code.co_name:  # on Windows, this is how an event loop wakes itself
        return
    note_unrepeatable()
    # The files that a command names are worth a preview's watching, and are data.
    for part in command if isinstance(command, list | tuple) else [command]:
        if isinstance(part, str | bytes | os.PathLike):
            for word in {os.fsdecode(part), *os.fsdecode(part).split()}:
                note_path(word.strip("\"'"), folders=False)


def _on_database(name: str) -> None:
    """Its bytes say too little: a commit may be in a journal, and a query may attach other files."""
    if name.startswith("file:"):
        name = unquote(urlsplit(name).path)
    if name not in ("", ":memory:") and (path := _path(name)):
        note_unrepeatable()
        record("data", path)
        record("status", path.with_name(f"{path.name}-wal"))


def _note_database_drivers() -> None:
    """Most drivers connect from C. The database API asks each to have an `apilevel`."""
    if any("apilevel" in getattr(sys.modules.get(name), "__dict__", ()) for name in _imported):
        note_unrepeatable()


def _library_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """The frames from this one out to the nearest of the author's code."""
    return takewhile(lambda each: each.f_code.co_filename.startswith(("<", *INSTALLED)), _frames(frame))


def _is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith(("<frozen", *STANDARD_LIBRARY)) and "-packages" not in file


def _is_machinery(caller: FrameType) -> bool:
    """Loading a library, looking up its version and quoting a line of source are not the scenario's reading."""
    return any(
        frame.f_code.co_name == "_find_and_load" or frame.f_globals.get("__name__") in _MACHINERY
        for frame in _library_frames(caller)
    )


class _Finder:
    """Sees every import of a module that is not loaded yet, and leaves the finding to the other finders."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not is_recording():
            return None
        importer = next((frame for frame in _frames(sys._getframe(1)) if not _is_standard(frame)), None)
        if path or not importer or "-packages" not in importer.f_code.co_filename:
            note_import(name.rpartition(".")[2], list(path or sys.path))
        if path is None and name not in sys.stdlib_module_names:
            _imported.add(name)
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        specs = (finder.find_spec(name, path, target) for finder in finders)
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and not spec.origin.startswith(INSTALLED):
            _follow_unreleased(spec, spec.origin)
        return spec


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _follow_unreleased(spec: ModuleSpec, origin: str) -> None:
    """A module on PYTHONPATH or in an editable install changes without a new version."""
    if getattr(spec.loader, "forgets_its_modules", False):
        return
    retire()
    remember_from_now()
    record("source", Path(getattr(spec.loader, "archive", origin)).absolute())


def _get_code(loader: SourceFileLoader, name: str, usual: Callable[..., Any] = SourceFileLoader.get_code) -> Any:
    """Cached bytecode goes by a file's size and the second of its last change, so an author's can be out of date."""
    if not is_recording() or os.fspath(loader.path).startswith(INSTALLED):
        return usual(loader, name)
    tree = with_paths_followed(ast.parse(note_source(Path(loader.path).absolute()), loader.path))
    return compile(tree, loader.path, "exec", dont_inherit=True)
