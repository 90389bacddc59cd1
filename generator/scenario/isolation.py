"""Giving a chapter a Python of its own: its folder, its helper modules, and none of the last chapter's state."""

import ast
import builtins
import decimal
import linecache
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, nullcontext
from importlib import invalidate_caches
from importlib.abc import Loader
from importlib.machinery import BuiltinImporter, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .. import mpl, reads
from ..engine import HiddenState, Source, ambient, install_hooks, seeded_ambient, tracing
from ..figures.patches import altair_restored
from ..model import Script
from ..processes import retire
from .survey import survey


@contextmanager
def chapter_scope(script: Script) -> Iterator[reads.Reads]:
    """All of a chapter's run, from compiling to drawing. Gives its inputs."""
    with ExitStack() as stack:
        inputs = stack.enter_context(reads.watching())
        found = survey(script)
        if found.reads_clock:
            reads.note_unrepeatable()
        # A helper takes the place of a library of its name, whether or not an earlier chapter has loaded that.
        hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in found.helpers}
        stack.callback(sys.modules.update, hidden)
        if found.spoils_process or hidden or found.helpers & sys.stdlib_module_names:
            retire()
        stack.enter_context(reads.following_paths(found.may_read_from_c))
        stack.enter_context(HiddenState(tuple(found.settings), found.reads_clock_in_function).current())
        yield inputs


class ModuleGuard:
    """Undoes assignments to the attributes of modules, such as `np.pi = 3`."""

    def __init__(self) -> None:
        self._before: dict[ModuleType, dict[str, Any]] = {}

    def watch(self, namespace: dict[str, Any]) -> None:
        for value in namespace.values():
            if type(value) is ModuleType and value not in self._before and value is not sys:
                self._before[value] = dict(vars(value))

    def restore(self) -> None:
        for module, before in self._before.items():
            names = vars(module)
            for name in [name for name in names if name not in before and not isinstance(names[name], ModuleType)]:
                del names[name]
            names.update(before)


@contextmanager
def isolated(folders: Sequence[Path], code: Source) -> Iterator[ModuleGuard]:
    """`folders` go on the import path, and the first is the working directory. Calls may nest."""
    guard = ModuleGuard()
    guard.watch({"np": np, "builtins": builtins})
    with ExitStack() as stack:
        stack.callback(guard.restore)
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        stack.enter_context(chdir(folders[0]))
        stack.enter_context(_helper_modules(folders, code))
        stack.enter_context(_environment_restored())
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(np.printoptions())
        stack.enter_context(decimal.localcontext())
        stack.enter_context(ambient(seeded_ambient(0)))
        stack.enter_context(mpl.isolated())
        yield guard


@contextmanager
def library_settings_restored() -> Iterator[None]:
    """Altair's and pandas' settings. They must hold until the chapter's charts are drawn."""
    try:
        with altair_restored():
            yield
    finally:
        if pandas := sys.modules.get("pandas"):
            with warnings.catch_warnings(action="ignore"):
                pandas.reset_option(r"^(display|mode|compute|future)\.")


@contextmanager
def _environment_restored() -> Iterator[None]:
    with reads.unwatched():
        before = dict(os.environ)
    try:
        yield
    finally:
        with reads.unwatched():
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def _helper_modules(folders: Sequence[Path], code: Source) -> Iterator[None]:
    """Modules from the folders, or from any that the chapter adds, are traced, and forgotten afterwards."""
    outer = next((finder for finder in sys.meta_path if isinstance(finder, _Importer)), None)
    path, finders, sources = sys.path[:], sys.meta_path[:], dict(code.modules)
    importer = _Importer(code, outer.installed if outer else path)
    # A run inside another gets modules of its own, and the outer run's come back afterwards.
    set_aside = outer.forget_modules() if outer else {}
    code.modules.clear()
    sys.path[:] = [*map(str, folders), *importer.installed]
    if outer:
        sys.meta_path.remove(outer)
    sys.meta_path.insert(sys.meta_path.index(BuiltinImporter) + 1, importer)
    invalidate_caches()
    linecache.clearcache()
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        if outer:
            sys.meta_path.insert(finders.index(outer), outer)
        sys.path[:] = path
        importer.forget_modules()
        sys.modules.update(set_aside)
        code.modules.clear()
        code.modules.update(sources)
        for name in set_aside.keys() & outer.code.modules.keys() if outer else ():
            cloudpickle.register_pickle_by_value(set_aside[name])


class _Importer(Loader):
    forgets_its_modules = True  # which `reads` asks, before it retires a process for holding an author's module

    def __init__(self, code: Source, installed: list[str]) -> None:
        self.code, self.installed = code, installed
        self.found: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if path is None:
            path = [str(folder) for folder in sys.path if folder not in self.installed]
        elif name.rpartition(".")[0] not in self.found:
            return None
        spec = PathFinder.find_spec(name, list(path))
        if spec is None or (spec.origin is None and PathFinder.find_spec(name, self.installed)):
            return None  # a mere folder does not hide an installed package
        self.found.append(name)
        if spec.origin and spec.origin.endswith(".py"):
            spec.loader = self
        return spec

    def forget_modules(self) -> dict[str, ModuleType]:
        modules = {name: sys.modules.pop(name) for name in self.found if name in sys.modules}
        for name in modules.keys() & cloudpickle.list_registry_pickle_by_value():
            cloudpickle.unregister_pickle_by_value(modules[name])
        return modules

    def exec_module(self, module: ModuleType) -> None:
        file = str(Path(module.__file__ or "").absolute())
        self.code.files.add(file)
        source = self.code.modules[module.__name__] = reads.note_source(Path(file))
        cloudpickle.register_pickle_by_value(module)
        install_hooks(vars(module))
        tracer = tracing()
        with tracer.importing(module) if tracer else nullcontext():
            for statement in ast.parse(source, file).body:
                unit = self.code.compile(statement, file)
                if tracer and "explorable" in source:  # only then can it make controls
                    tracer.run(unit, vars(module))
                else:
                    exec(unit.code, vars(module))
