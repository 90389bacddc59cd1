"""A notebook's cells, as the blocks of a chapter.

A line is numbered by its cell and its place in it; see `errors.line_in_cell`.
"""

import io
import re
import tokenize
import warnings
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import markdown
from ..errors import LINES_IN_A_CELL, BuildError, Problem, line_in_cell
from ..limits import Limits
from ..model import Block
from .magics import as_python, cell_magic

_TAGS = {
    "remove-cell": ("remove-input", "remove-output"),
    "hide-cell": ("hide-input", "hide-output"),
    "hide-code": ("hide-input",),
    "remove-stdout": ("remove-prints",),
}
_QUARTO = {
    "echo: false": "remove-input",
    "output: false": "remove-output",
    "include: false": "remove-cell",
    "code-fold: true": "hide-input",
    "eval: false": "skip-execution",
    "error: true": "raises-exception",
}
_RAW_LANGUAGES = ("text/markdown", "text/html")


def read_notebook(project: Path, file: str, data: bytes, limits: Limits) -> "markdown.Chapter":
    """Raises BuildError with every problem found."""
    notebook, diagnostics = _notebook(file, data), markdown.Diagnostics(file)
    cells = [each for number, cell in enumerate(notebook["cells"], 1) for each in _cell(number, cell, diagnostics)]
    if (size := sum(len(cell.source) for cell in cells)) > limits.chapter_bytes:
        what = f"the cells have {size:,} characters, and the limit is {limits.chapter_bytes:,}"
        raise BuildError(Problem(file, 1, what, "split it, or raise `chapter_bytes` under [limits] in site.toml"))
    title = notebook["metadata"].get("title")
    return markdown.read_cells(project, file, cells, title if isinstance(title, str) else "", limits, diagnostics)


def source_lines(file: str, data: bytes) -> dict[int, str]:
    """The text of each line, by its number."""
    cells = enumerate(_notebook(file, data)["cells"], 1)
    return {line_in_cell(n, at): text for n, cell in cells for at, text in enumerate(_source(cell).split("\n"), 1)}


def _notebook(file: str, data: bytes) -> Any:
    import nbformat  # slow to import, and a cached build reads no notebook

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(data.decode("utf-8-sig")), 4)  # type: ignore[no-untyped-call]
        metadata = notebook.metadata
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        if not all(isinstance(cell.source, str) and isinstance(cell.metadata, dict) for cell in notebook.cells):
            raise TypeError("a cell has no text")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, nbformat.ValidationError) as error:
        reason = str(error.__cause__ or error).partition("\n")[0][:80]
        raise BuildError(
            Problem(file, 1, f"this is not a notebook ({reason})", "open and save it in Jupyter")
        ) from None
    if "python" not in str(language or "python").lower():
        raise BuildError(Problem(file, 1, f"this notebook is in {language}", "only Python notebooks can be run"))
    return notebook


def _source(cell: Any) -> str:
    return re.sub("\r\n?", "\n", cell.source.encode(errors="replace").decode()).replace("\0", "")


def _cell(number: int, cell: Any, diagnostics: "markdown.Diagnostics") -> Iterator["markdown.Cell"]:
    source, line = _source(cell), line_in_cell(number, 1)
    tags = _tags(cell.metadata, source)
    if source.count("\n") >= LINES_IN_A_CELL - 2:
        diagnostics.stop(line, f"this cell has more than {LINES_IN_A_CELL - 2:,} lines", "split it")
    if not source.strip():
        return
    shown: Any = "removed" if "remove-input" in tags else "folded" if "hide-input" in tags else "open"
    if cell.get("cell_type") == "code":
        code = "" if "skip-execution" in tags else source
        code = as_python(code, lambda at, what, fix: diagnostics.warn(line + at - 1, what, fix))
        if (at := source.find(".mpl_connect(")) >= 0:
            what = "a page does not send clicks or keys to a figure's handlers"
            diagnostics.warn(line + source.count("\n", 0, at), what, "offer the same with a widget")
        is_silent = "remove-output" in tags or cell_magic(source) == "capture"
        raised = any(output.get("output_type") == "error" for output in cell.get("outputs", ()))
        block = Block(
            line,
            f"{code}\n",
            shows="nothing" if is_silent else "all",
            shows_value=not _ends_in_a_semicolon(code),
            shows_prints="remove-prints" not in tags,
            may_raise=raised or "raises-exception" in tags,
        )
        yield markdown.Cell(line, re.sub(r"\A(#\|.*\n)+", "", source), shown, block, "hide-output" in tags)
    elif shown != "removed" and (cell.get("cell_type") == "markdown" or _raw_language(cell) in _RAW_LANGUAGES):
        yield markdown.Cell(line, source, shown, attachments=_attachments(cell.get("attachments") or {}))


def _raw_language(cell: Any) -> Any:
    return cell.metadata.get("raw_mimetype") or cell.metadata.get("format")


def _tags(metadata: Mapping[str, Any], source: str) -> set[str]:
    """Jupyter Book's, with what JupyterLab, nbconvert, nbsphinx and Quarto write for the same things."""
    listed = metadata.get("tags")
    tags = {re.sub("[ _]", "-", str(tag).lower()) for tag in listed} if isinstance(listed, list) else set()
    folded = metadata.get("jupyter") if isinstance(metadata.get("jupyter"), dict) else {}
    tags |= {"hide-input"} if (folded or {}).get("source_hidden") or metadata.get("hide_input") else set()
    tags |= {"remove-cell"} if metadata.get("nbsphinx") == "hidden" else set()
    tags |= {_QUARTO[option] for option in re.findall(r"(?m)^#\| *(.*?) *$", source) if option in _QUARTO}
    return tags.union(*(_TAGS.get(tag, ()) for tag in tags))


def _ends_in_a_semicolon(code: str) -> bool:
    last = ""
    with suppress(tokenize.TokenError, SyntaxError):  # compiling it reports the line
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            last = token.string if token.string.strip() and token.type != tokenize.COMMENT else last
    return last == ";"


def _attachments(attached: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The address of each, by its name."""
    return {
        name: f"data:{kind};base64,{b64encode(data.encode()).decode() if '<' in data else ''.join(data.split())}"
        for name, forms in attached.items()
        for kind, data in forms.items()
        if re.fullmatch(r"image/[\w+.-]+", kind)
    }
