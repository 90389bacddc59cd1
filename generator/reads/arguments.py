"""Following a library that opens files from C, where Python hears nothing, by the paths that it is given."""

import ast
import builtins
import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar

from .inputs import answering
from .recording import INSTALLED, is_recording, note_unrepeatable, record

_Tree = TypeVar("_Tree", bound=ast.AST)

_BUILTIN = "_explorable_given_"
_READ_THROUGH_PYTHON = {*sys.stdlib_module_names, "numpy", "altair", "explorable"} - {"ctypes", "_ctypes"}
_READ_THROUGH_PYTHON -= {"linecache"}  # it opens a file only the first time
_READERS_OF_SCIPY_AND_PANDAS = re.compile(r"read|load|mminfo|Store|File")
_ADDRESS = re.compile(r"(?!file:)[a-z][a-z0-9+]+://\S+")
_QUOTED = re.compile(r"'([^'\n]+)'|\"([^\"\n]+)\"")
_HAS_FOLDER_OR_SUFFIX = re.compile(r"[/\\]|\.[A-Za-z]\w*$")
_LONGEST_PATH = 1024

_following: list[bool] = []


@contextmanager
def following_paths(wanted: bool) -> Iterator[None]:
    """Looking at each call slows it a little, so it is only done for a chapter that imports such a library."""
    _following.append(wanted)
    try:
        yield
    finally:
        _following.pop()


def follows_paths() -> bool:
    return any(_following)


def follow_paths(tree: _Tree) -> _Tree:
    return with_paths_followed(tree) if follows_paths() else tree


def with_paths_followed(tree: _Tree) -> _Tree:
    """`f(a)` becomes `given(f, a)()`. The call still comes from the author's frame, which some libraries read."""
    rewritten: _Tree = _Calls().visit(tree)
    return ast.fix_missing_locations(rewritten)


class _Calls(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        root = node.func
        while isinstance(root, ast.Attribute):
            root = root.value
        is_known = isinstance(root, ast.Name) and root.id in ("np", "math", "_explorable_", "range", "len")
        if is_known or not (node.args or node.keywords):
            return node
        given = ast.Call(ast.Name(_BUILTIN, ast.Load()), [node.func, *node.args], node.keywords)
        return ast.copy_location(ast.Call(ast.copy_location(given, node), [], []), node)


def install_builtin() -> None:
    """As a builtin, it is there for a function in whatever process that is unpickled."""
    setattr(builtins, _BUILTIN, _given)


def _given(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    _note_arguments(function, args, kwargs)
    return partial(function, *args, **kwargs) if callable(function) else lambda: function()


def given_to(function: Any, args: Iterable[Any], kwargs: Mapping[str, Any]) -> None:
    """For calls that are made on the author's behalf, and so are not rewritten."""
    if any(_following):
        _note_arguments(function, args, kwargs)


def _note_arguments(function: Any, args: Iterable[Any], kwargs: Mapping[str, Any]) -> None:
    values = [*args, *kwargs.values()]
    if type(function) is partial:
        return _note_arguments(function.func, [*function.args, *values], function.keywords)
    if function is map and values and type(values[-1]) in (list, tuple):
        function = values[0]
    texts = [text for value in values if issubclass(type(value), _MAY_HOLD_PATHS) for text in _texts(value)]
    if not texts or not is_recording() or not _may_read_from_c(function):
        return None
    for text in texts:
        if _ADDRESS.fullmatch(text):
            note_unrepeatable()
        else:
            note_path(text.removeprefix("file://"))
            for quoted in _QUOTED.finditer(text[:10_000]):  # as in a query that names its file
                note_path(quoted[1] or quoted[2])
    return None


_MAY_HOLD_PATHS = (str, bytes, os.PathLike, list, tuple)


def _texts(value: Any) -> list[str]:
    if type(value) in (list, tuple):
        return [text for item in value for text in _texts(item)] if value and _is_text(value[0]) else []
    if not _is_text(value):
        return []
    return [value.decode(errors="replace") if isinstance(value, bytes) else os.fsdecode(value)]


def _is_text(value: Any) -> bool:
    return issubclass(type(value), str | bytes | os.PathLike)


def _may_read_from_c(function: Any) -> bool:
    file = code.co_filename if type(code := getattr(function, "__code__", None)) is CodeType else ""
    if not file.startswith(("<", *INSTALLED)) and file.endswith((".py", ".md")):
        return False  # the author's own, whose calls are followed in turn
    owner = getattr(function, "__self__", function)
    # Asking just any object for a name may run its `__getattr__`, which may come back here.
    home = (
        owner.__name__ if type(owner) is ModuleType else (owner if isinstance(owner, type) else type(owner)).__module__
    )
    module = getattr(function, "__module__", None) or home
    package = str(module).partition(".")[0]
    if package in ("scipy", "pandas"):
        return bool(_READERS_OF_SCIPY_AND_PANDAS.search(getattr(function, "__name__", "")))
    return package not in _READ_THROUGH_PYTHON and package != "__main__"


def note_path(text: str, folders: bool = True) -> None:
    """Count whatever the text names as read: a file, the files in a folder, or those that a pattern matches."""
    if not re.search(r"\w", text) or re.search(r"[\0\n]", text) or len(text) > _LONGEST_PATH:
        return
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (it never raises)
    with answering():
        is_file, is_folder = os.path.isfile(path), os.path.isdir(path)  # noqa: PTH112, PTH113
        holds_chapter = is_folder and Path.cwd().is_relative_to(path.resolve())
        # Some formats are several files with one stem, such as a shapefile's .shp, .dbf and .prj.
        companions = sorted(path.parent.glob(f"{glob.escape(path.stem)}.*")) if is_file and folders else []
    if is_file:
        record("data", path)
        for companion in companions:
            if companion != path and companion.suffix not in (".md", ".ipynb"):
                record("source", companion)
    elif is_folder:
        for folder, _, names in os.walk(path) if folders and not holds_chapter else ():
            for name in names:
                record("data", Path(folder, name))
    elif _HAS_FOLDER_OR_SUFFIX.search(text):
        record("kind", path)
        if "*" in text:
            for name in glob.glob(str(path), recursive=True):  # noqa: PTH207 (it is absolute)
                record("data", Path(name))
