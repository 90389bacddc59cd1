"""A notebook of matplotlib figures: its export beside `nbconvert --execute`, and its moves beside a redraw."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import nbformat

from .bench import EXPLORABLE, INPUTS, Bench, fresh_folder, run
from .heavy import time_move
from .report import Row, comparison

_FIGURES = {"oscillator": "a line and a band", "epidemic": "two panels of an ODE", "averages": "a histogram"}

# What a kernel does for a move: it calls the function, and draws its figure as the inline backend does.
_REDRAW = """
import io, json, runpy, statistics, sys, time
import ipywidgets, matplotlib
matplotlib.use("agg")
import matplotlib.pyplot as plt
ipywidgets.interact = lambda *_, **__: None
names, found = runpy.run_path(sys.argv[1]), {}
def redraw(function):
    plt.close("all")
    started = time.process_time()
    function()
    plt.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    return 1000 * (time.process_time() - started)
for name in sys.argv[2:]:
    found[name] = statistics.median(redraw(names[name]) for _ in range(9))
json.dump(found, open("redraws.json", "w"))
"""


def notebooks(bench: Bench) -> str:
    folder, source = fresh_folder("notebooks"), INPUTS / "lecture.py"
    cells = [_cell(*each.partition("\n")[::2]) for each in source.read_text("utf-8").split("# %%")[1:]]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "lecture.ipynb")
    convert = [
        bench.peer("python"),
        "-m",
        "nbconvert",
        "--execute",
        "--to",
        "html",
        "--output",
        "static",
        "lecture.ipynb",
    ]
    times = bench.medians(4, {"ours": partial(_export, folder, "lecture"), "theirs": partial(run, convert, folder)})
    rows = [Row("Exporting three widgets, with no cache", "s", times["ours"], ("nbconvert", times["theirs"]), 2)]
    run([bench.peer("python"), "-c", _REDRAW, source, *_FIGURES], folder)
    redraws = json.loads((folder / "redraws.json").read_text("utf-8"))
    for name, what in _FIGURES.items():
        setup = nbformat.v4.new_code_cell(cells[1].source.partition("plt.plot")[0])
        own = next(cell for cell in cells if f"def {name}" in cell.source)
        nbformat.write(nbformat.v4.new_notebook(cells=[setup, own]), folder / f"{name}.ipynb")
        _export(folder, name)
        move = bench.medians(3, {"ours": partial(time_move, bench, folder / f"{name}.html")})["ours"]
        rows.append(Row(f"A move of {what}", "ms", move, ("matplotlib", redraws[name]), 0.1))
    return comparison(rows)


def _cell(kind: str, text: str) -> nbformat.NotebookNode:
    if "markdown" in kind:
        return nbformat.v4.new_markdown_cell(re.sub("(?m)^# ", "", text).strip())
    return nbformat.v4.new_code_cell(text.strip())


def _export(folder: Path, name: str) -> float:
    shutil.rmtree(cache := folder / "cache", ignore_errors=True)
    command = [*EXPLORABLE, "export", f"{name}.ipynb", "-o", f"{name}.html"]
    # matplotlib keeps its list of fonts, as it does for the peer.
    return run(command, folder, {"XDG_CACHE_HOME": str(cache), "MPLCONFIGDIR": str(folder / "matplotlib")})
