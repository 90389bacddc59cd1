"""Turning what went wrong in a scenario into a problem at the author's line."""

import os
from itertools import groupby
from pathlib import Path
from typing import Any

from ..engine import AuthorError, Failure, Site, Stop
from ..errors import Problem, UsageError, did_you_mean, line_name
from .compiling import CompiledScript

_FRAMES_SHOWN = 6


def problem_from(
    compiled: CompiledScript, error: BaseException, line: int, names: dict[str, Any] | None = None
) -> Problem:
    """`line` is used if the error holds no frame of the author's."""
    error, outer = (error.error, error.site) if isinstance(error, AuthorError) else (error, ())
    failure = Failure.of(error, outer)
    site: Site = error.site if isinstance(error, Stop) and error.site else failure.site
    what, fix = failure.what, failure.fix or "mend the code"
    if isinstance(error, SyntaxError) and error.filename in compiled.code.files:
        site, what = (*site, (error.filename, error.lineno or 1)), f"SyntaxError: {error.msg}"
    elif isinstance(error, NameError) and error.name:
        where = "a cell above" if compiled.script.is_notebook else "a scenario"
        known = [name for name in names or () if not name.startswith("_")]
        what, fix = f"`{error.name}` is not defined", did_you_mean(error.name, known, f"define it in {where}")
    elif isinstance(error, ModuleNotFoundError) and error.name == "matplotlib":
        what, fix = "matplotlib is not installed", 'install it with `pip install "matplotlib>=3.11"`'
    elif isinstance(error, ModuleNotFoundError):
        fix = f"install it, or put its .py file beside the {'notebook' if compiled.script.is_notebook else 'chapter'}"
    elif isinstance(error, EOFError) and "reading a line" in what:
        what, fix = "`input` has no one to ask during a build", "take the value from a control or a widget"
    elif isinstance(error, MemoryError):
        fix = "use smaller arrays"
    frames = [frame for frame, _ in groupby(frame for frame in site if frame[0] in compiled.code.files)]
    *callers, (file, line) = frames or [(compiled.file, line)]
    detail = [error.detail] if isinstance(error, Stop | UsageError) and error.detail else []
    detail += [
        f"called from {shown_path(compiled, name)}:{line_name(name, number)}"
        for name, number in callers[::-1][:_FRAMES_SHOWN]
    ]
    project = f"{compiled.script.project}{os.sep}"
    return Problem(shown_path(compiled, file), line, what.replace(project, ""), fix, "\n".join(detail))


def shown_path(compiled: CompiledScript, file: str) -> str:
    path, project = Path(file), compiled.script.project
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
