"""What a chapter's source, with its helpers', says about the care that running it needs."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from .. import reads
from ..model import Script

_PROVIDED = {"np": "numpy", "alt": "altair", "plot": "explorable.plot", "bayes": "explorable.bayes"}
# These change the whole process in ways that no name gives away.
_PROCESS_WIDE = {"asyncio", "atexit", "concurrent", "ctypes", "gc", "importlib", "logging", "multiprocessing"}
_PROCESS_WIDE |= {"signal", "threading", "unittest"}
_FAMILIAR = {
    *sys.stdlib_module_names,
    "numpy",
    "scipy",
    "altair",
    "pandas",
    "explorable",
    "ipywidgets",
    "IPython",
} - _PROCESS_WIDE
_READS_FROM_C = re.compile(r"pandas\b|scipy\.io\b|linecache\b")  # or, like the last, from a copy in memory
_SETTER = re.compile(
    r"(re)?set(?!diff|xor)|(un)?register|enable|disable|(update|use|rc|tzset|manual_seed|pop|clear|putenv|umask)$"
)
_NOT_A_SETTING = re.compile(r"explorable\.|(numpy\.)?random\.set_?state$|operator\.")
# `isolation` puts these back.
_RESTORED = re.compile(
    r"numpy\.(set_printoptions|seterr)$|decimal\.|os\.environ\b|sys\.(path|setrecursionlimit)\b"
    r"|altair\.(theme\.enable|data_transformers\.(enable|disable_max_rows))$"
)
_CANNOT_CHANGE_A_NUMBER = re.compile(r"(altair|matplotlib|seaborn|logging|warnings|sys\.path|numpy\.seterr)\b")
_DATE = re.compile(r".*\.(now|today|utcnow)$|time\.(localtime|gmtime|ctime|asctime|strftime)$")
_TIME = re.compile(r"time\.time(_ns)?$")  # inside a function, this is nearly always a stopwatch


@dataclass
class Survey:
    helpers: set[str] = field(default_factory=set)  # the names of the modules beside the chapter that it imports
    may_read_from_c: bool = False
    spoils_process: bool = False  # it may leave a library changed in a way that cannot be undone
    settings: list[str] = field(default_factory=list)  # the sources that set a library's settings, such as a precision
    reads_clock: bool = False
    reads_clock_in_function: bool = False


def survey(script: Script) -> Survey:
    blocks = [dedent(block.code) for block in script.blocks]
    values = [f"f'''{{{expression.source} }}'''" for expression in script.expressions if "(" in expression.source]
    result = Survey()
    _survey_module(result, blocks + values, script.folders)
    return result


def _survey_module(result: Survey, sources: Sequence[str], folders: Sequence[Path]) -> None:
    nodes = [node for source in sources for node in _nodes(source)]
    names = dict(_PROVIDED)  # what each name stands for in a library
    for name, meaning in _imports(nodes):
        package = meaning.partition(".")[0]
        reads.note_import(package, folders)
        if helpers := _helper_sources(package, folders):
            if package not in result.helpers:
                result.helpers.add(package)
                for helper in helpers:
                    _survey_module(result, [helper], folders)
        else:
            names[name] = package if name == package else meaning
            result.spoils_process |= package not in _FAMILIAR
            result.may_read_from_c |= package not in _FAMILIAR or bool(_READS_FROM_C.match(meaning))
    for node in nodes:
        if isinstance(node, ast.Assign) and (meaning := _dotted(node.value, names)):
            names |= {target.id: meaning for target in node.targets if isinstance(target, ast.Name)}

    for node in nodes:
        if changed := _changed_by(node, names):
            result.spoils_process |= not _RESTORED.match(changed)
            if not _CANNOT_CHANGE_A_NUMBER.match(changed):
                statement = _statement(node, nodes)
                is_fixed = all(part.id in names for part in ast.walk(statement) if isinstance(part, ast.Name))
                result.settings += [ast.dump(statement)] if is_fixed else sources
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Name) and node.func.id in ("__import__", "exec"):  # it could be anything
                result.spoils_process = result.may_read_from_c = True
            called = _dotted(node.func, names)
            result.may_read_from_c |= bool(_READS_FROM_C.match(called))
            result.reads_clock |= _reads_date(node, names) or bool(_TIME.match(called))
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            result.reads_clock_in_function |= any(_reads_date(part, names) for part in ast.walk(node))


def _nodes(source: str) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # compiling it reports the line


def _imports(nodes: Sequence[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name of what was imported."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name.partition(".")[0], alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                if alias.name != "*":
                    yield alias.asname or alias.name, f"{node.module}.{alias.name}"
                else:  # any name that the code uses without assigning it may come from there
                    used = [each for each in nodes if isinstance(each, ast.Name)]
                    own = {each.id for each in used if isinstance(each.ctx, ast.Store)} | {"set", *_PROVIDED}
                    yield "*", str(node.module)
                    yield from ((each.id, f"{node.module}.{each.id}") for each in used if each.id not in own)


def _helper_sources(name: str, folders: Sequence[Path]) -> list[str]:
    """The sources of the module or package of this name beside the chapter."""
    with reads.unwatched():
        for folder in folders:
            is_package = (folder / name / "__init__.py").is_file()
            if files := sorted((folder / name).rglob("*.py") if is_package else folder.glob(f"{name}.py")):
                return [file.read_text(encoding="utf-8-sig", errors="replace") for file in files if file.is_file()]
    return []


def _dotted(node: ast.AST, names: dict[str, str]) -> str:
    """The full name of the part of a library that an expression stands for, or nothing."""
    parts: list[str] = []
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.Attribute):
            parts.insert(0, node.attr)
        if isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        elif isinstance(node, ast.Call) and _dotted(node.func, names).endswith(".getcontext"):
            node = node.func
        else:
            return ""
    return ".".join([names[node.id], *parts]) if node.id in names else ""


def _changed_by(node: ast.AST, names: dict[str, str]) -> str:
    """The part of a library that is assigned to here, or the function that is called to set something in it."""
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return _dotted(node, names)
    if not isinstance(node, ast.Call):
        return ""
    if isinstance(node.func, ast.Name) and node.func.id in ("setattr", "delattr") and node.args:
        return _dotted(node.args[0], names)
    called = _dotted(node.func, names)
    return called if _SETTER.match(called.rpartition(".")[2]) and not _NOT_A_SETTING.match(called) else ""


def _statement(node: ast.AST, nodes: Sequence[ast.AST]) -> ast.AST:
    """The statement at the top of its block that holds the node."""
    tops = (top for module in nodes if isinstance(module, ast.Module) for top in module.body)
    return next(top for top in tops if node in ast.walk(top))


def _reads_date(node: ast.AST, names: dict[str, str]) -> bool:
    if not isinstance(node, ast.Call) or not (called := _dotted(node.func, names)):
        return False
    words = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
    return bool(_DATE.match(called)) or "now" in words or "today" in words
