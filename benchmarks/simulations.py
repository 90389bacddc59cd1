"""Simulations that run in the page, beside the same code in CPython."""

import re
import time
from functools import partial
from pathlib import Path

import numpy as np

from .author import BUILD
from .bench import INPUTS, Bench, one_chapter, run_cold
from .reader import kilobytes, new_page
from .report import Row, comparison

_MOVES = 40

# The clock is coarse, so one reading covers all the moves. Each changes the first slider, which every loop follows.
_TIME_MOVES = """async ([name, values]) => {
  const started = performance.now();
  for (const value of values) {
    await explorable.set({[name]: value});
    explorable.get("result");
  }
  return [(performance.now() - started) / values.length, explorable.get("result")];
}"""

_SPEEDS = {
    "cruise": ("A scalar loop: cruise control, 10,000 steps with gusts", "CPython", 0.25),
    "predators": ("RK4 by hand on arrays of two, 10,000 steps", "CPython", 0.25),
    "seir": ("`solve_ivp`: an epidemic over a year", "scipy", 0.25),
    "heat": ("Whole-array steps: heat flow on 100 by 100 cells, 200 steps", "numpy", 1.5),
}


def simulations(bench: Bench) -> str:
    texts = {name: (INPUTS / f"{name}.md").read_text("utf-8") for name in ("coin", *_SPEEDS)}
    texts["longer"] = texts["cruise"].replace("10_000", "100_000")
    projects = {name: one_chapter(name, text) for name, text in texts.items()}
    builds = bench.medians(3, {name: partial(run_cold, BUILD, project) for name, project in projects.items()})
    sizes = {name: kilobytes(project / "site" / f"{name}.html") for name, project in projects.items()}
    coin = ("the coin chapter", builds["coin"])
    return comparison(
        [
            *(_speed(bench, name, texts[name]) for name in _SPEEDS),
            Row("The largest of these chapters, gzipped", "kB", max(sizes[name] for name in _SPEEDS), target=40),
            Row("Cruise control at 100,000 steps, gzipped", "kB", sizes["longer"], target=40),
            Row("Cold build, cruise control", "s", builds["cruise"], coin, 1.5),
            Row("Cold build, RK4", "s", builds["predators"], coin, 1.5),
            Row("Cold build, the epidemic", "s", builds["seir"], coin, 1.5),
            Row("Cold build, heat flow", "s", builds["heat"], coin, 1.5),
            Row("Cold build, cruise control at 100,000 steps", "s", builds["longer"], coin),
        ]
    )


def _speed(bench: Bench, name: str, text: str) -> Row:
    """The chapter's first block is the simulation. It is timed alone, in a page with no figure to draw."""
    measure, peer, target = _SPEEDS[name]
    code = re.findall(r"```scenario\n(.*?)```", text, re.DOTALL)[0]
    project = one_chapter("simulation", f"# Alone\n\n```scenario\n{code}expose(result=result)\n```\n")
    run_cold(BUILD, project)
    slider, start, step = re.findall(r"(\w+) = slider\(.*value=([\d.]+), step=([\d.]+)", code)[0]
    values = [round(float(start) + float(step) * (1 + move % 4), 9) for move in range(_MOVES)]
    results: dict[str, float] = {}

    def in_page(file: Path) -> float:
        with new_page(bench) as page:
            page.goto(file.as_uri())
            page.evaluate("explorable.ready")
            milliseconds, results["page"] = page.evaluate(_TIME_MOVES, [slider, values])
            return float(milliseconds)

    def in_python() -> float:
        program, started = compile(code, name, "exec"), time.perf_counter()
        for moved in values:
            first = [moved]
            names = {"np": np, "slider": lambda *_, value, first=first, **__: first.pop() if first else value}
            exec(program, names)
        results["Python"] = names["result"]
        return (time.perf_counter() - started) * 1000 / _MOVES

    times = bench.medians(5, {"page": partial(in_page, project / "site" / "simulation.html"), "Python": in_python})
    np.testing.assert_allclose(results["page"], results["Python"], rtol=1e-6)
    return Row(measure, "ms", times["page"], (peer, times["Python"]), target)
