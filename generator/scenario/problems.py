"""Turning what went wrong in a scenario into a problem at the author's line."""

import ast
import os
from collections.abc import Container
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import Any

from ..engine.failures import Failure, Site, Stop
from ..errors import Problem, UsageError, did_you_mean
from .compiling import Compiled

_FRAMES_SHOWN = 6


def problem_from(compiled: Compiled, error: BaseException, line: int, names: dict[str, Any] | None = None) -> Problem:
    """`line` is used if the error holds no frame of the author's."""
    failure = Failure.of(error)
    site: Site = error.site if isinstance(error, Stop) and error.site else failure.site
    what, fix = failure.what, failure.fix or "mend the code"
    if isinstance(error, SyntaxError) and error.filename in compiled.code.files:
        site, what = (*site, (error.filename, error.lineno or 1)), f"SyntaxError: {error.msg}"
    elif isinstance(error, NameError) and error.name:
        known = [name for name in names or () if not name.startswith("_")]
        what, fix = f"`{error.name}` is not defined", did_you_mean(error.name, known, "define it in a scenario")
    elif isinstance(error, ModuleNotFoundError):
        fix = "install it, or put its .py file beside the chapter"
    elif isinstance(error, MemoryError):
        fix = "use smaller arrays"
    frames = [frame for frame, _ in groupby(frame for frame in site if frame[0] in compiled.code.files)]
    *callers, (file, line) = frames or [(compiled.file, line)]
    detail = [error.detail] if isinstance(error, Stop | UsageError) and error.detail else []
    detail += [f"called from {_shown(compiled, name)}:{number}" for name, number in callers[::-1][:_FRAMES_SHOWN]]
    project = f"{compiled.script.project}{os.sep}"
    return Problem(_shown(compiled, file), line, what.replace(project, ""), fix, "\n".join(detail))


def _shown(compiled: Compiled, file: str) -> str:
    path, project = Path(file), compiled.script.project
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


def rewrite_of(statement: ast.stmt, defined: Container[str]) -> str:
    """The same top-level `if` or loop, written so that it can follow a control."""
    if isinstance(statement, ast.If) and (assignment := _conditional_assignment(statement, defined)):
        return ast.unparse(ast.fix_missing_locations(ast.Assign([ast.Name(assignment[0])], assignment[1], lineno=1)))
    if not isinstance(statement, ast.If | ast.For | ast.While):
        return ""
    counters = {id(name) for node in ast.walk(statement) if isinstance(node, ast.For) for name in ast.walk(node.target)}
    changed = [_changed_name(node) for node in ast.walk(statement) if id(node) not in counters]
    results = list(dict.fromkeys(name for name in changed if name)) or ["result"]
    parameters, returned = ", ".join(name for name in results if name in defined), ", ".join(results)
    body = indent(f"{ast.unparse(statement)}\nreturn {returned}", "    ")
    return f"def compute({parameters}):\n{body}\n{returned} = compute({parameters})"


def _changed_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    is_store = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    if is_store or (isinstance(node, ast.Attribute) and node.attr in ("append", "extend")):
        return getattr(getattr(node, "value", None), "id", None)
    return None


def _conditional_assignment(statement: ast.stmt, defined: Container[str]) -> tuple[str, ast.expr] | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name, value
        case ast.If(test=test, body=[only], orelse=otherwise) if len(otherwise) <= 1:
            first = _conditional_assignment(only, defined)
            unchanged = (first[0], ast.Name(first[0])) if first and first[0] in defined else None
            second = _conditional_assignment(otherwise[0], defined) if otherwise else unchanged
            if first and second and first[0] == second[0]:
                return first[0], ast.IfExp(test, first[1], second[1])
    return None
