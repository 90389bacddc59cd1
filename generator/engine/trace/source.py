"""The code that can be traced: a chapter's, its helper modules', and that of our own libraries.

Its syntax is normalised once. The tracer interprets that syntax, and anything that no control can reach runs natively,
compiled from the same syntax as plain Python.
"""

import ast
import dis
import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from ... import reads
from .. import python

HOOKS = "_explorable_"  # the name of `python` in a chapter's globals
RETURNED, VALUE = "_returned_", "_value_"  # how a piece of a function reports a `return`

ROUTINES = "explorable.engine.routines"
LIBRARIES = ("explorable.bayes", "explorable.plot", ROUTINES)
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Definition = ast.FunctionDef | ast.Lambda

_DIVISIONS = {ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "power"}
_GENERATOR_MAKERS = {"default_rng", "RandomState", "Random", "PCG64"}
_READS_NAMES_IN_TEXT = {"eval", "exec", "query"}
_READS_ALL_NAMES = {"locals", "globals", "vars"}
_WRAPPER = ast.parse("def _outer_():\n def _snippet_(): pass")
# A function is found by its first line, which several lambdas may share. So each is given a number in its place.
_lambda_numbers = count(10_000_000)


@dataclass(frozen=True)
class CodeUnit:
    """A statement of a chapter or module, or an expression."""

    tree: Any
    code: CodeType
    file: str


class Source:
    def __init__(self, translate: Callable[[Any], Any] = python.same) -> None:
        self.translate = translate  # applied to the syntax of each statement first
        self.files: set[str] = set()  # the author's
        self.modules: dict[str, str] = {}  # the author's helper modules, with their text
        self.assignments: Counter[str] = Counter()  # how often each global is assigned
        self.marked: set[str] = set()  # the names that some text marks for pandas to look up, as in "pay > @line"
        self._definitions: dict[tuple[str, int], Definition] = {}

    def compile(self, tree: ast.stmt | ast.expr, file: str) -> CodeUnit:
        self.files.add(file)
        tree = _normalised(self.translate(tree), file, self._definitions)
        self.assignments.update(bound_names([tree]))
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and type(node.value) is str]
        self.marked.update(name for text in texts for name in re.findall(r"@(\w+)", text))
        whole = ast.Expression(tree) if isinstance(tree, ast.expr) else ast.Module([tree], [])
        return CodeUnit(tree, _compiled(copied(whole), file), file)

    def definition(self, function: Any) -> Definition | None:
        """The syntax of a function that can be traced."""
        if type(function) is not FunctionType:
            return None
        code, module = function.__code__, function.__globals__.get("__name__", "")
        key = code.co_filename, code.co_firstlineno
        if code.co_name == "_snippet_":
            return None
        if code.co_filename in self.files:
            return self._definitions.get(key)
        return _library_definitions(module).get(key) if is_library(module) else None

    def is_helper(self, module: ModuleType) -> bool:
        return module.__name__ in self.modules and sys.modules.get(module.__name__) is module

    def owns(self, owner: type) -> bool:
        """Whether the author wrote the class."""
        return owner.__module__ == "__main__" or owner.__module__ in self.modules


def is_library(module: str) -> bool:
    return module.startswith(LIBRARIES)


def is_routine(item: Any) -> bool:
    """Whether a function or class is one of the engine's stand-ins for a library's, or a part of one."""
    return str(getattr(item, "__module__", "")).startswith(ROUTINES)


def install_hooks(namespace: dict[str, Any]) -> None:
    namespace[HOOKS] = python


@cache
def _library_definitions(name: str) -> dict[tuple[str, int], Definition]:
    module = sys.modules[name]
    install_hooks(vars(module))
    with reads.unwatched():
        tree, file = ast.parse(inspect.getsource(module)), inspect.getfile(module)
    # A library was imported as ordinary Python, so its lambdas have their true lines too.
    lambdas = [(node.lineno, node) for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
    lines = Counter(line for line, _ in lambdas)
    definitions: dict[tuple[str, int], Definition] = {(file, line): node for line, node in lambdas if lines[line] == 1}
    _normalised(tree, file, definitions)
    return definitions


def _normalised(tree: Any, file: str, definitions: dict[tuple[str, int], Definition]) -> Any:
    tree = ast.fix_missing_locations(_Normaliser().visit(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            node.lineno = node.end_lineno = next(_lambda_numbers)
            node.col_offset = node.end_col_offset = 0
        if isinstance(node, Definition):
            definitions[file, min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])] = node
    return tree


class _Normaliser(ast.NodeTransformer):
    """Spells out what depends on where the code stands, so that any piece of it can be run by itself."""

    def __init__(self) -> None:
        self.scopes: list[Any] = []

    def _scope(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef):
            node.name = self._mangled(node.name)
        self.scopes.append(node)
        self.generic_visit(node)
        self.scopes.pop()
        return node

    visit_ClassDef = visit_FunctionDef = visit_Lambda = _scope

    def _mangled(self, name: str) -> str:
        owner = next((scope.name for scope in reversed(self.scopes) if isinstance(scope, ast.ClassDef)), "").lstrip("_")
        return f"_{owner}{name}" if owner and name.startswith("__") and not name.endswith("__") else name

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = self._mangled(node.attr)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if self.scopes and isinstance(self.scopes[-1], ast.ClassDef):
            return self.generic_visit(node)
        return ast.copy_location(self.visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = _called_name(node)
        if node.args or node.keywords:
            return node
        if (
            name == "super"
            and self.scopes
            and isinstance(self.scopes[-1], ast.FunctionDef)
            and self.scopes[-1].args.args
        ):
            node.args = [ast.Name("__class__", ast.Load()), ast.Name(self.scopes[-1].args.args[0].arg, ast.Load())]
        return _hook("unseeded", node, node.func) if name in _GENERATOR_MAKERS else node


def _called_name(node: ast.Call) -> str | None:
    return getattr(node.func, "attr", getattr(node.func, "id", None))


def _hook(name: str, at: ast.AST, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(
        ast.Call(ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load()), [*arguments], []), at
    )


class _AsPlainPython(ast.NodeTransformer):
    """Where plain Python differs from Python; see `python`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return (
            node
            if _cannot_divide_by_zero(node.op, node.right)
            else _hook(_DIVISIONS[type(node.op)], node, node.left, node.right)
        )

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if _cannot_divide_by_zero(node.op, node.value):
            return node
        name, target = ast.Constant(type(node.op).__name__), node.target
        if isinstance(target, ast.Name):
            value = _hook(f"i{_DIVISIONS[type(node.op)]}", node, ast.Name(target.id, ast.Load()), node.value)
            return ast.copy_location(ast.Assign([target], value), node)
        key = ast.Constant(target.attr) if isinstance(target, ast.Attribute) else _as_value(target.slice)
        hook = "update_attribute" if isinstance(target, ast.Attribute) else "update_item"
        return ast.copy_location(ast.Expr(_hook(hook, node, name, target.value, key, node.value)), node)

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_hook("step", node)), node))
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.generic_visit(node)
        caught = [handler.type or ast.Name("BaseException", ast.Load()) for handler in node.handlers]
        node.body = self._catching(node, copied(caught))
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
        caught = copied([kind for call in calls if _called_name(call) == "suppress" for kind in call.args])
        self.generic_visit(node)
        node.body = self._catching(node, caught)
        return node

    def _catching(self, node: ast.Try | ast.With, caught: list[ast.expr]) -> list[ast.stmt]:
        kinds = ast.Lambda(ast.arguments([], [], None, [], [], None, []), ast.Tuple(caught, ast.Load()))
        guarded = ast.With([ast.withitem(_hook("catching", node, kinds))], node.body)
        return [ast.copy_location(guarded, node)] if caught else node.body


def _as_value(index: ast.expr) -> ast.expr:
    """A subscript's index, as an expression that can stand elsewhere."""
    return ast.Subscript(ast.Attribute(ast.Name(HOOKS, ast.Load()), "INDEX", ast.Load()), index, ast.Load())


def _cannot_divide_by_zero(operator: ast.operator, right: ast.expr) -> bool:
    return type(operator) not in _DIVISIONS or (isinstance(right, ast.Constant) and bool(right.value))


def _compiled(tree: ast.Module | ast.Expression, file: str) -> CodeType:
    """The tree is changed."""
    plain = reads.follow_paths(ast.fix_missing_locations(_AsPlainPython().visit(tree)))
    code: CodeType = compile(
        plain, file, "eval" if isinstance(tree, ast.Expression) else "exec", dont_inherit=True, optimize=0
    )
    return code


def own_nodes(nodes: Sequence[ast.AST], skipped: tuple[type, ...] = SCOPES) -> Iterator[ast.AST]:
    """The nodes and all within them, without the insides of functions and classes."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, skipped):
            pending += ast.iter_child_nodes(node)


def bound_names(nodes: Sequence[ast.AST]) -> list[str]:
    """The names that these statements assign in their own scope."""
    names = []
    for node in own_nodes(nodes, SCOPES + COMPREHENSIONS):
        if isinstance(node, COMPREHENSIONS):
            names += [part.target.id for part in own_nodes([node]) if isinstance(part, ast.NamedExpr)]
        elif isinstance(node, ast.Name):
            names += [] if isinstance(node.ctx, ast.Load) else [node.id]
        elif isinstance(node, ast.alias):
            names.append((node.asname or node.name).partition(".")[0])
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            names.append(name)
    return names


def local_names(definition: Definition) -> list[str]:
    body = definition.body if isinstance(definition.body, list) else [definition.body]
    outer = {name for node in own_nodes(body) if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    parameters = [node.arg for node in ast.iter_child_nodes(definition.args) if isinstance(node, ast.arg)]
    return [name for name in dict.fromkeys([*parameters, *bound_names(body)]) if name not in outer]


@cache
def overwritten_names(statement: ast.stmt) -> tuple[list[str], set[str]]:
    """The names that a statement assigns and never reads first, and of those the ones that it always assigns."""
    read_first: set[str] = set()

    def note_reads(node: ast.AST, assigned: set[str]) -> None:
        read_first.update(
            part.id
            for part in ast.walk(node)
            if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Store) and part.id not in assigned
        )

    def flow(statements: Sequence[ast.stmt], assigned: set[str]) -> set[str]:
        for node in statements:
            if isinstance(node, ast.If):
                note_reads(node.test, assigned)
                assigned = flow(node.body, assigned) & flow(node.orelse, assigned)
            elif isinstance(node, ast.For | ast.While):
                note_reads(node.iter if isinstance(node, ast.For) else node.test, assigned)
                flow(node.body, assigned | set(bound_names([node.target] if isinstance(node, ast.For) else [])))
                flow(node.orelse, assigned)
            elif isinstance(node, ast.Assign) and not any(map(reads_frame, ast.walk(node))):
                note_reads(node, assigned)
                # None marks a variable that has not been assigned, so one that may be given it is left alone.
                read_first.update(bound_names([node]) if "None" in ast.dump(node.value) else ())
                assigned = assigned | set(bound_names(node.targets))
            else:
                note_reads(node, assigned)
                read_first.update(set(bound_names([node])) - assigned)
        return assigned

    always = flow([statement], set())
    return [name for name in dict.fromkeys(bound_names([statement])) if name not in read_first], always


def reads_frame(node: ast.AST) -> bool:
    """Whether a call looks variables up by name, as `eval` and pandas' `query` do."""
    if not isinstance(node, ast.Call):
        return False
    return _called_name(node) in _READS_NAMES_IN_TEXT or (_called_name(node) in _READS_ALL_NAMES and not node.args)


@dataclass(frozen=True)
class Snippet:
    """A statement or expression as a function of no arguments, over the variables of the place where it stands."""

    code: CodeType
    is_whole: bool  # it has no `break`, `continue` or `yield` that belongs to the code around it

    def function(self, namespace: dict[str, Any], cells: Mapping[str, CellType]) -> FunctionType:
        return FunctionType(self.code, namespace, closure=tuple(cells[name] for name in self.code.co_freevars))


def snippet(
    node: ast.stmt | ast.expr, file: str, cells: Container[str], visible: Iterable[str], marked: Container[str]
) -> Snippet:
    """For code that looks names up as it runs: `visible` are the variables in scope, and `marked` those for pandas."""
    parts, bound = list(ast.walk(node)), set(bound_names([node]))
    mentioned = {part.id for part in parts if isinstance(part, ast.Name)} | bound
    mentioned |= {name for part in parts if isinstance(part, ast.Nonlocal) for name in part.names}
    looked_up = sorted(_looked_up(node, visible, marked))
    detached = _Detached()
    body: list[ast.stmt] = [ast.Expr(ast.Name(name, ast.Load())) for name in looked_up]
    body.append(
        ast.Return(detached.visit(copied(node))) if isinstance(node, ast.expr) else detached.visit(copied(node))
    )
    shared = sorted(name for name in {*mentioned, *looked_up, *detached.used} if name in cells)
    assigned = sorted(bound - set(shared) - {"*"})
    body[:0] = [*([ast.Nonlocal(shared)] if shared else []), *([ast.Global(assigned)] if assigned else [])]
    outer: Any = copied(_WRAPPER)
    outer.body[0].args.args, outer.body[0].body[0].body = list(map(ast.arg, shared)), body
    line = node.body.lineno if isinstance(node, ast.Lambda) else node.lineno
    for part in (outer.body[0], outer.body[0].body[0], *body[: -1 if isinstance(node, ast.stmt) else None]):
        part.lineno, part.end_lineno, part.col_offset, part.end_col_offset = line, line, 0, 0
    code = next(code for code in nested(_compiled(outer, file)) if code.co_name == "_snippet_")
    return Snippet(code, detached.is_whole)


def _looked_up(node: ast.AST, visible: Iterable[str], marked: Container[str]) -> set[str]:
    def is_named(name: str, call: ast.Call) -> bool:
        if call.args and isinstance(call.args[0], ast.Constant):
            return name in str(call.args[0].value)
        return name in marked or not isinstance(call.func, ast.Attribute)

    calls = [part for part in ast.walk(node) if isinstance(part, ast.Call) and reads_frame(part)]
    names = [name for name in visible if not name.startswith("_")] if calls else []
    return {name for call in calls for name in names if is_named(name, call)}


class _Detached(ast.NodeTransformer):
    """Cuts a statement loose from the function and the loop around it."""

    def __init__(self) -> None:
        self.is_whole, self.loops = True, 0
        self.used: set[str] = set()

    def _untouched(self, node: ast.AST) -> ast.AST:
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = visit_ClassDef = _untouched

    def _loop(self, node: ast.For | ast.While) -> ast.AST:
        otherwise, node.orelse = node.orelse, []
        self.loops += 1
        self.generic_visit(node)
        self.loops -= 1
        node.orelse = list(map(self.visit, otherwise))
        return node

    visit_For = visit_While = _loop

    def _jump(self, node: ast.stmt) -> ast.AST:
        self.is_whole &= self.loops > 0
        return node if self.loops else ast.copy_location(ast.Pass(), node)

    visit_Break = visit_Continue = _jump

    def _declaration(self, node: ast.stmt) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)

    visit_Global = visit_Nonlocal = _declaration

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.used |= {RETURNED, VALUE}
        names: list[ast.expr] = [ast.Name(VALUE, ast.Store()), ast.Name(RETURNED, ast.Store())]
        values = ast.Tuple([node.value or ast.Constant(None), ast.Constant(True)], ast.Load())
        report: list[ast.stmt] = [ast.Assign([ast.Tuple(names, ast.Store())], values), ast.Return()]
        return ast.copy_location(ast.If(ast.Constant(True), report, []), node)


def copied(syntax: Any) -> Any:
    """A deep copy, without what the tracer keeps on the nodes."""
    if isinstance(syntax, list):
        return list(map(copied, syntax))
    if not isinstance(syntax, ast.AST):
        return syntax
    fields = {name: copied(getattr(syntax, name, None)) for name in syntax._fields}
    return ast.copy_location(type(syntax)(**fields), syntax)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@dataclass(frozen=True)
class Names:
    read: tuple[str, ...]  # globals
    attributes: frozenset[str]
    assigned: tuple[str, ...]  # globals
    rebound: tuple[str, ...]  # nonlocals
    words: frozenset[str]  # the strings in code that looks names up as it runs


@cache
def names_in(code: CodeType) -> Names:
    instructions = [instruction for part in nested(code) for instruction in dis.get_instructions(part)]

    def arguments(*operations: str) -> list[Any]:
        return [instruction.argval for instruction in instructions if instruction.opname in operations]

    read, attributes = arguments("LOAD_GLOBAL", "LOAD_NAME"), arguments("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
    looks_up = not _READS_NAMES_IN_TEXT.isdisjoint([*read, *attributes])
    return Names(
        tuple(dict.fromkeys(read)),
        frozenset(attributes + arguments("STORE_ATTR")),
        tuple(dict.fromkeys(arguments("STORE_GLOBAL", "DELETE_GLOBAL"))),
        tuple(name for name in code.co_freevars if name in arguments("STORE_DEREF")),
        frozenset(text for text in arguments("LOAD_CONST") if looks_up and isinstance(text, str)),
    )
