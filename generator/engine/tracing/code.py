"""The code that the engine can trace: a chapter's, its helper modules', and that of our own libraries."""

import ast
import dis
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .rewrite import HOOKS, LAZY, WHOLE, plain_and_traced

LIBRARIES = ("explorable.bayes", "explorable.plot")


@dataclass(frozen=True)
class Twins:
    plain: CodeType
    traced: CodeType


class Code:
    def __init__(self) -> None:
        self.files: set[str] = set()  # the author's
        self.modules: dict[str, str] = {}  # the author's helper modules, with their source
        self._twins: dict[int, Twins] = {}

    def compile(self, tree: ast.Module | ast.Expression, file: str) -> Twins:
        self.files.add(file)
        return _compile(tree, file, self._twins)

    def twins(self, function: Any) -> Twins | None:
        if type(function) is not FunctionType:
            return None
        code = function.__code__
        if code.co_filename in self.files:
            return self._twins.get(id(code))
        module = function.__globals__.get("__name__", "")
        return _library_twins(module).get(id(code)) if is_library(module) else None

    def plain(self, code: CodeType) -> CodeType:
        twins = self._twins.get(id(code))
        return twins.plain if twins else code

    def is_local(self, module: ModuleType) -> bool:
        return module.__name__ in self.modules and sys.modules.get(module.__name__) is module

    def owns(self, owner: type) -> bool:
        """Whether the author wrote the class."""
        return owner.__module__ == "__main__" or owner.__module__ in self.modules


def is_library(module: str) -> bool:
    return module.startswith(LIBRARIES)


def with_code(function: FunctionType, code: CodeType) -> FunctionType:
    if code is function.__code__:
        return function
    twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def install_hooks(namespace: dict[str, Any]) -> None:
    from . import hooks

    namespace[HOOKS] = hooks


def _compile(tree: Any, file: str, registry: dict[int, Twins]) -> Twins:
    mode = "eval" if isinstance(tree, ast.Expression) else "exec"
    plain, traced = (compile(version, file, mode, dont_inherit=True, optimize=0) for version in plain_and_traced(tree))
    traced_functions = dict(_functions(traced))
    for key, code in _functions(plain):
        if twin := traced_functions.get(key):
            registry[id(code)] = registry[id(twin)] = Twins(code, twin)
    return Twins(plain, traced)


def _functions(root: CodeType) -> Iterator[tuple[tuple[str, int, int], CodeType]]:
    """The functions that both versions have, each under a key that is the same in both."""
    seen: Counter[tuple[str, int]] = Counter()
    for code in nested(root):
        if code is not root and LAZY not in code.co_varnames:
            key = WHOLE if WHOLE in code.co_varnames else code.co_name, code.co_firstlineno
            seen[key] += 1
            yield (*key, seen[key]), code


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@cache
def _library_twins(name: str) -> dict[int, Twins]:
    """A library is imported as ordinary Python, and compiled for tracing when a live value first reaches it."""
    module = sys.modules[name]
    install_hooks(vars(module))
    registry: dict[int, Twins] = {}
    ours = dict(_functions(_compile(ast.parse(inspect.getsource(module)), inspect.getfile(module), registry).plain))
    for function in _defined_in(module, name):
        for (title, line, order), code in [*_functions(function.__code__), (_own_key(function), function.__code__)]:
            if (twin := ours.get((title, line, order))) and id(twin) in registry:
                registry[id(code)] = Twins(code, registry[id(twin)].traced)
    return registry


def _own_key(function: FunctionType) -> tuple[str, int, int]:
    return function.__code__.co_name, function.__code__.co_firstlineno, 1


def _defined_in(owner: Any, module: str) -> Iterator[FunctionType]:
    for value in list(vars(owner).values()):
        if isinstance(value, type) and value.__module__ == module:
            yield from _defined_in(value, module)
        for function in (value, *(getattr(type(value), name, None) and getattr(value, name) for name in _WRAPPED)):
            if type(function) is FunctionType and function.__code__.co_filename == sys.modules[module].__file__:
                yield function


_WRAPPED = ("fget", "__func__")  # where a property, a class method or a static method keeps its function


@dataclass(frozen=True)
class Names:
    read: tuple[str, ...]  # globals
    attributes: frozenset[str]
    assigned: tuple[str, ...]  # globals and nonlocals
    defined: frozenset[str]  # at the top level


@cache
def names_in(code: CodeType) -> Names:
    instructions = [instruction for part in nested(code) for instruction in dis.get_instructions(part)]

    def arguments(*operations: str) -> list[Any]:
        return [instruction.argval for instruction in instructions if instruction.opname in operations]

    strings = [text for text in arguments("LOAD_CONST") if isinstance(text, str)]  # a traced attribute is a string
    nonlocals = [name for name in arguments("STORE_DEREF") if name in code.co_freevars]
    return Names(
        tuple(dict.fromkeys(arguments("LOAD_GLOBAL", "LOAD_NAME"))),
        frozenset(arguments("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM") + strings),
        tuple(dict.fromkeys(arguments("STORE_GLOBAL") + nonlocals)),
        frozenset(arguments("STORE_NAME")),
    )
