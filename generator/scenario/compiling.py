"""A chapter's blocks and live values, compiled with the line numbers of the Markdown file."""

import ast
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from textwrap import dedent
from typing import Any

from ..engine import CodeUnit, Source, bound_names
from ..errors import BuildError, Problem, UsageError
from ..jupyter import SHOW_VALUE, Treatment, as_notebook, with_stand_ins
from ..model import Block, Script

_DISPLAYS = {"audio", "figure", "guess", "question", "table"}
_CLOSING = "_closing_value_"
_COLONS_TRIED = 50
_INTERACTIVITY = re.compile(r"""(?m)^[\w.()]+\.ast_node_interactivity *= *["'](\w+)""")
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    unit: CodeUnit
    is_shown: bool  # the last of its block, and an expression
    is_of_a_branch: bool = False  # its value is that of the last line of the arm that was taken

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(node.id for node in ast.walk(self.unit.tree) if isinstance(node, ast.Name))


@dataclass(frozen=True)
class LiveExpression:
    unit: CodeUnit  # gives the value and its format spec
    names: frozenset[str]


class CompiledScript:
    def __init__(self, script: Script, treatments: Mapping[int, Treatment] | None = None) -> None:
        self.script = script
        self.treatments = treatments or {}  # of its groups of widgets, by their order
        self.file = str(script.project / script.file)
        self.folders = script.folders
        self.code = Source(lambda tree: with_stand_ins(as_notebook(tree) if script.is_notebook else tree))
        self.code.files.add(self.file)
        self._expressions: dict[tuple[str, int], LiveExpression] = {}
        self.blocks: list[list[Statement]] = []
        self._shows_every_value = False
        problems = []
        for block in script.blocks:
            try:
                self.blocks.append(self._block(block))
            except _UNREADABLE as error:
                problems.append(self._syntax_problem(block, error))
        for expression in script.expressions:
            try:
                self.expression(expression.source, expression.line)
            except UsageError as error:
                problems.append(Problem(script.file, expression.line, error.what, error.fix))
        if problems:
            raise BuildError(*problems)
        statements = [statement for block in self.blocks for statement in block]
        self.assigned = {name for statement in statements for name in bound_names([statement.unit.tree])}

    def unshown(self) -> list[tuple[int, str]]:
        """The line and name of each call that is made only to show something, but does not end its block."""
        trees = [statement.unit.tree for block in self.blocks for statement in block if not self.script.is_notebook]
        calls = [tree.value for tree in trees if isinstance(tree, ast.Expr) and isinstance(tree.value, ast.Call)]
        named = [(call.lineno, call.func.id) for call in calls if isinstance(call.func, ast.Name)]
        return [(line, name) for line, name in named if name in _DISPLAYS - self.assigned]

    def _block(self, block: Block) -> list[Statement]:
        source = dedent(block.code)
        statements = []
        body = _parse(source).body
        if (
            closes_in_a_branch := bool(body)
            and isinstance(body[-1], ast.If | ast.Match)
            and not self.script.is_notebook
        ):
            body[-1:] = _keeping_closing_value(body[-1])
        if self._shows_every_value:
            body[:-1] = map(_displayed, body[:-1])
        for setting in _INTERACTIVITY.findall(source) if self.script.is_notebook else ():
            self._shows_every_value = setting == "all"
        for tree in body:
            is_shown = tree is body[-1] and isinstance(tree, ast.Expr)
            ast.increment_lineno(tree, block.line - 1)
            try:
                unit = self.code.compile(tree.value if is_shown else tree, self.file)
                statements.append(Statement(tree.lineno, unit, is_shown, closes_in_a_branch))
            except SyntaxError as error:
                error.lineno = (error.lineno or block.line) - block.line + 1
                raise
        return statements

    def _syntax_problem(self, block: Block, error: BaseException) -> Problem:
        if not isinstance(error, SyntaxError):
            return Problem(self.script.file, block.line, "Python cannot read this block", "make it less deeply nested")
        lines = block.code.split("\n")
        offset = min(max((error.lineno or 1) - 1, 0), len(lines) - 1)
        above = 0 if self.script.is_notebook else block.line - 1
        what = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + above}", error.msg)
        return Problem(
            self.script.file, block.line + offset, f"SyntaxError: {what}", "mend the Python", lines[offset].strip()
        )

    def expression(self, source: str, line: int) -> LiveExpression:
        if (source, line) not in self._expressions:
            try:
                tree = ast.Tuple(list(_value_and_spec(source)), ast.Load())
                names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
                for node in ast.walk(tree):
                    if isinstance(node, ast.expr):
                        node.lineno, node.end_lineno, node.col_offset, node.end_col_offset = line, line, 0, 0
                self._expressions[source, line] = LiveExpression(self.code.compile(tree, self.file), names)
            except _UNREADABLE:
                what = f"`{' '.join(source.split())[:80]}` is not a Python expression"
                raise UsageError(
                    what, "write a value such as {{ mean:.3f }}, or put the braces in a code span"
                ) from None
        return self._expressions[source, line]


def _displayed(statement: ast.stmt) -> ast.stmt:
    """An expression that shows its value, as a cell's last one does."""
    if isinstance(statement, ast.Expr):
        shown = ast.Call(ast.Name(SHOW_VALUE, ast.Load()), [statement.value], [])
        statement.value = ast.fix_missing_locations(ast.copy_location(shown, statement))
    return statement


def _keeping_closing_value(branch: ast.stmt) -> list[ast.stmt]:
    """An `if` or a `match`, followed by an expression for the value that its arm ended in, if any ends in one."""
    first, last = (ast.parse(code).body[0] for code in (f"{_CLOSING} = None", _CLOSING))

    def keep(body: list[ast.stmt]) -> bool:
        match body[-1] if body else None:
            case ast.Expr(value=value) as closing:
                body[-1] = ast.copy_location(ast.Assign([ast.Name(_CLOSING, ast.Store())], value), closing)
                return True
            case ast.If(body=taken, orelse=other):
                return keep(taken) | keep(other)
            case ast.Match(cases=cases):
                return bool(sum(keep(case.body) for case in cases))
        return False

    if not keep([branch]):
        return [branch]
    for added in (first, last):
        ast.increment_lineno(added, branch.lineno - 1)
    return [first, ast.fix_missing_locations(branch), last]


def _parse(source: str, mode: str = "exec") -> Any:
    with warnings.catch_warnings(action="ignore"):  # "\theta" in a plain string is the author's own affair
        return ast.parse(source, mode=mode)


def _value_and_spec(source: str) -> tuple[ast.expr, ast.expr]:
    """As in an f-string, the spec follows the first colon that is not part of the expression."""
    source = source.strip()
    for colon in islice(re.finditer(":", source), _COLONS_TRIED):
        try:
            value = _value(source[: colon.start()])
        except SyntaxError:
            continue
        return value, _parse("f" + repr(source[colon.end() :]), "eval").body
    return _value(source), ast.Constant("")


def _value(source: str) -> ast.expr:
    if conversion := re.fullmatch(r"(.+)!([rsa])\s*", source, re.DOTALL):
        return ast.JoinedStr([ast.FormattedValue(_value(conversion[1]), ord(conversion[2]), None)])
    if not source.strip():
        raise SyntaxError
    value: ast.expr = _parse(f"({source}\n)", "eval").body
    return value
