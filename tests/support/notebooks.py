"""Writing notebooks, and reading what their pages show at a state, with the page's own script run in V8."""

import json
import tempfile
from pathlib import Path
from textwrap import dedent

from explorable.cache import Cache
from explorable.engine import PageModel
from explorable.limits import Limits
from explorable.model import Figure, Markup, Notice, Panel, Printout, RunOptions, Switch
from explorable.notebooks import read_notebook
from explorable.scenario import run_script
from support.agreement import state_at
from support.projects import write_project

IMPORTS = "import numpy as np, ipywidgets as w\nfrom ipywidgets import *\nfrom IPython.display import *\n"


def code(source, *tags, **fields):
    cell = {"cell_type": "code", "source": dedent(source).strip("\n"), "outputs": [], "execution_count": None}
    return cell | {"metadata": {"tags": list(tags)}} | fields


def text(source, *tags, **fields):
    return {"cell_type": "markdown", "source": dedent(source).strip("\n"), "metadata": {"tags": list(tags)}} | fields


def notebook(*cells, **metadata):
    """Its bytes. A string is a cell of code."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}).encode()


class Reader:
    def __init__(self, outcome):
        self.outcome, self.controls = outcome, outcome.controls
        self.warnings = [warning.what for warning in outcome.warnings]
        self.page = PageModel(outcome.model) if outcome.model else None

    def state(self, **values):
        typed = {name: values.pop(name) for name in list(values) if self.controls[name].kind == "entry"}
        state = state_at(self.outcome, **values)
        state |= {name: list(map(ord, value)) if isinstance(value, str) else [value] for name, value in typed.items()}
        return state

    def sees(self, **values):
        """Each thing on show, in order: text as it is, a panel as a list of names, and anything else by its kind."""
        state = self.state(**values)
        return [seen for block in self.outcome.shown for item in block for seen in self._seen(item, state) if seen]

    def reads(self, **values):
        return [seen for seen in self.sees(**values) if isinstance(seen, str)]

    def _seen(self, item, state):
        def read(slot, fixed):
            return fixed if slot is None else self.page.read(slot, state)

        yield list(item.controls)
        if isinstance(item, Switch):
            for case in item.cases:
                yield from self._seen(case.item, state) if read(case.slot, None) else ()
        elif isinstance(item, Printout):
            yield "".join(read(part.slot, part.text) for part in item.parts).rstrip("\n")
        elif isinstance(item, Markup):
            yield read(item.slot, item.source)
        elif not isinstance(item, Panel):
            yield (
                f"<{item.word}>" if isinstance(item, Notice) else "<figure>" if isinstance(item, Figure) else "<other>"
            )


def reader_of(*cells, files=None, public=(), **limits):
    """The first cell, which this adds, has the usual imports."""
    with tempfile.TemporaryDirectory() as folder:
        project = write_project(Path(folder).resolve(), {"content/a.ipynb": b"", **(files or {})})
        script = read_notebook(project, "content/a.ipynb", notebook(IMPORTS, *cells), Limits()).script
        return Reader(run_script(script, RunOptions(Cache(project / "cache"), Limits(**limits), public=public)))
