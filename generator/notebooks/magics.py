"""IPython's own syntax, turned into Python line for line. Nothing here runs a shell."""

import ast
import re
import warnings
from collections.abc import Callable
from textwrap import dedent

Warn = Callable[[int, str, str], None]  # takes the line in the cell, what is wrong, and what to do

_MAGIC = re.compile(r"(\s*)((?:[\w.]+\s*,\s*)*[\w.]+\s*=\s*)?(?:(!)|%(\w+) *)(.*)")
_BARE = re.compile(r"(\s*)()()(pip|conda|ls|cd|pwd|matplotlib|pylab|load_ext|time|timeit|run) +(.*)")
_HELP = re.compile(r"(\s*)(?:\?.*|[\w.*%]+\?\??\s*)")
_CELL_MAGIC = re.compile(r"(\s*)%%(\w+)(.*)")
_DISPLAYS = {"html": "HTML", "latex": "Latex", "markdown": "Markdown", "svg": "SVG"}
_MEASURING = ("time", "timeit", "prun", "memit")
# These only set up an interactive session.
_SETTINGS = """
    aimport autocall automagic autoreload autosave colors config gui load_ext pdb pprint precision reload_ext reset
    unload_ext xmode
""".split()  # noqa: SIM905
_PYLAB = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; from matplotlib import pylab, pyplot; "
    "from matplotlib.pylab import *; from IPython.core.pylabtools import figsize; "
)


def cell_magic(source: str) -> str:
    return found[2] if (found := _CELL_MAGIC.match(source)) else ""


def as_python(source: str, warn: Warn) -> str:
    if found := _CELL_MAGIC.match(source):
        above, name, body = "\n" * found[1].count("\n"), found[2], source[found.end() :]
        if name.lower() in _DISPLAYS:
            kind = _DISPLAYS[name.lower()]
            return f"{above}import IPython.display as _display_; _display_.{kind}({body!r})"
        if name not in (*_MEASURING, "capture"):
            warn(len(above) + 1, f"the `%%{name}` cell is not run", "do it in Python if the page needs it")
            return ""
        source = above + body
    lines = dedent(source).split("\n")
    # Only Python's parser knows whether a line that starts with % or ! stands inside a string or brackets.
    while (index := _unreadable_line(lines)) is not None and (line := _translated(lines, index, warn)) != lines[index]:
        lines[index] = line
    return "\n".join(lines)


def _unreadable_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min((error.lineno or 1), len(lines)) - 1
    except (ValueError, RecursionError, MemoryError):
        pass  # compiling it reports the cell
    return None


def _translated(lines: list[str], index: int, warn: Warn) -> str:
    if asks := _HELP.fullmatch(lines[index]):
        return f"{asks[1]}pass"
    if not (found := _MAGIC.fullmatch(lines[index]) or _BARE.fullmatch(lines[index])):
        return lines[index]
    indent, target, is_shell, name, rest = found[1], found[2] or "", found[3], found[4], found[5]
    if name == "time":
        return f"{indent}{target}{rest or 'None'}"
    if name in ("matplotlib", "pylab"):
        return f"{indent}{_PYLAB * (name == 'pylab')}get_ipython().run_line_magic({name!r}, {rest!r})"
    if name == "run" and (module := re.fullmatch(r"(?:-i +)?(?:\./)?([\w/]+?)(?:\.py)?\s*", rest)):
        return f"{indent}from {module[1].replace('/', '.')} import *"
    if is_shell or name in ("pip", "conda", "ls", "cd", "pwd"):
        warn(index + 1, "a shell command is not run", "run it yourself before the build if the notebook needs it")
    elif name not in _SETTINGS:
        warn(index + 1, f"`%{name}` is not run", "do it in Python if the page needs it")
    following = index + 1
    while following < len(lines) and rest.endswith("\\"):
        rest, lines[following] = lines[following], ""
        following += 1
    return f"{indent}{target}[]" if target else f"{indent}pass"
