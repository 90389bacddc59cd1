"""A move of a figure with very many marks, beside Altair's, in processor time so that painting counts."""

import json
from functools import partial
from pathlib import Path

from .bench import EXPLORABLE, INPUTS, Bench, fresh_folder, run
from .reader import new_page
from .report import Row, comparison

# What moves, the target, and the renderers that Altair may choose from. Its SVG of an image takes seconds to move.
_FIGURES = {
    "points": ("10,000 points", 0.25, ("canvas", "svg")),
    "line": ("a line of 20,000 points", 0.25, ("canvas", "svg")),
    "image": ("a 256 by 256 image", 0.05, ("canvas",)),
}

_THREADS = ("CrRendererMain", "ThreadPool", "CompositorTileWorker")
_TASKS = ("ThreadControllerImpl::RunTask", "ThreadPool_RunTask")

# Each move waits for the frame after its own, which the browser begins only once it has painted that one.
_MOVE = """async (most) => {
  const slider = document.querySelector('[type="range"]');
  let moves = 0;
  for (const started = performance.now(); moves < most && performance.now() - started < 1500; moves++) {
    slider.stepUp();
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  }
  return moves;
}"""


def heavy(bench: Bench) -> str:
    ours, theirs = fresh_folder("heavy"), fresh_folder("altair-heavy")
    (ours / "content").mkdir()
    for name in _FIGURES:
        (ours / "content" / f"{name}.md").write_bytes((INPUTS / f"{name}.md").read_bytes())
    run([*EXPLORABLE, "build"], ours)
    run([bench.peer("python"), INPUTS / "altair_heavy.py"], theirs)
    moves, sizes = [], []
    for name, (what, target, renderers) in _FIGURES.items():
        files = {"ours": ours / "site" / f"{name}.html"} | {each: theirs / f"{name}-{each}.html" for each in renderers}
        times = bench.medians(3, {who: partial(time_move, bench, file) for who, file in files.items()})
        best = min(renderers, key=times.__getitem__)
        moves.append(Row(f"A move of {what}", "ms", times["ours"], (f"Altair ({best})", times[best]), target))
        sizes.append(
            Row(f"The page of {what}, before compression", "kB", files["ours"].stat().st_size / 1000, target=400)
        )
    return comparison([*moves, *sizes])


def time_move(bench: Bench, file: Path) -> float:
    """Milliseconds for each move, of the page's own thread and of those that rasterise, collect and compile for it."""
    with new_page(bench) as page:
        page.goto(file.as_uri())
        page.evaluate("window.explorable?.ready")
        page.evaluate("async () => void (await document.querySelector('.chart')?.figure.load())?.vega")
        figure = page.locator(".chart-stage, .vega-embed .marks").first
        figure.wait_for()
        page.evaluate(_MOVE, 3)
        picture = figure.screenshot()
        page.wait_for_timeout(300)  # for what loading left to be done
        bench.browser.start_tracing(page=page, categories=["toplevel"])
        moves = page.evaluate(_MOVE, 40)
        page.wait_for_timeout(100)  # and for what the moves did
        events = json.loads(bench.browser.stop_tracing())["traceEvents"]
        if figure.screenshot() == picture:
            raise RuntimeError(f"the figure of {file} did not move")
    threads = {
        (event["pid"], event["tid"]): event["args"]["name"] for event in events if event["name"] == "thread_name"
    }
    pages = {process for (process, _), name in threads.items() if name == "CrRendererMain"}
    counted = {key for key, name in threads.items() if key[0] in pages and name.startswith(_THREADS)}
    tasks = (event for event in events if event["name"] in _TASKS and (event["pid"], event["tid"]) in counted)
    return float(sum(task.get("tdur", 0) for task in tasks) / 1000 / moves)
