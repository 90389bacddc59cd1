"""Measurements with no peer: the whole course, a crowded page and a very long book."""

import shutil
import statistics
from pathlib import Path

from explorable.build.addresses import site_path

from .author import BUILD, edit_and_build
from .bench import EXPLORABLE, REPOSITORY, Bench, fresh_folder, one_chapter, run, run_watching_memory
from .corpus import write_book
from .interactions import Timing, work_page
from .reader import kilobytes, new_page
from .report import Row, amount, comparison, table

_FRAME = 16  # milliseconds

_SEARCH = """async (words) => {
  const results = () => document.querySelectorAll("dialog.search li").length;
  const input = document.querySelector("dialog.search input");
  let started = performance.now();
  input.value = words;
  document.querySelector(".open-search").click();
  while (!results() && performance.now() - started < 60000) await new Promise((resolve) => setTimeout(resolve));
  const opened = performance.now() - started;
  const keys = [...words].map((_, index) => {
    started = performance.now();
    input.value = words.slice(0, index + 1);
    input.dispatchEvent(new Event("input", {bubbles: true}));
    document.body.getBoundingClientRect();
    return performance.now() - started;
  });
  return [opened, keys];
}"""


def course(bench: Bench) -> str:
    project = fresh_folder("course")
    shutil.copytree(REPOSITORY / "content", project / "content")
    commands = [
        Row("Cold build", "s", run(BUILD, project)),
        Row("`build` with nothing changed", "s", run(BUILD, project)),
        Row("`check`", "s", run([*EXPLORABLE, "check"], project)),
        Row("`export` of the whole course", "s", run([*EXPLORABLE, "export", "-o", "course.html"], project)),
        Row("The exported file, gzipped", "kB", kilobytes(project / "course.html")),
    ]
    chapters, timings = [], []
    for source in sorted((project / "content").rglob("*.md")):
        file = project / "site" / site_path(source.relative_to(project).as_posix())
        ready, found = work_page(bench, file, most=8)
        if found:
            timings += found
            chapters.append([file.stem, amount(kilobytes(file), "kB"), amount(ready, "ms"), *_spread(found)])
    kinds = [
        [kind, *_spread([timing for timing in timings if timing.kind == kind])]
        for kind in dict.fromkeys(timing.kind for timing in timings)
    ]
    spread = ["Controls", "Median", "Slowest", "Where", f"Over {_FRAME} ms"]
    return "\n\n".join(
        [
            comparison(commands),
            table(["Chapter", "Gzipped", "Live after", *spread], chapters),
            table(["Interaction", *spread], kinds),
        ]
    )


def figures(bench: Bench) -> str:
    controls = "x = np.linspace(0, 10, 200)\nphase = slider(0, 6, step=0.1, value=1)"
    charts = [f'plot.lines(x, {{"wave": np.sin({n / 10} * x + phase)}})' for n in range(1, 31)]
    blocks = "".join(f"```scenario\n{code}\n```\n\n" for code in [controls, *charts])
    project = one_chapter("figures", f"# Thirty figures\n\n{blocks}")
    seconds, file = run(BUILD, project), project / "site" / "figures.html"
    ready, timings = work_page(bench, file, most=10)
    return comparison(
        [
            Row("Cold build", "s", seconds),
            Row("The page, gzipped", "kB", kilobytes(file)),
            Row("Navigation to live figures", "ms", ready),
            Row("A move of the slider that all 30 follow", "ms", _median(timings), target=_FRAME),
        ]
    )


def books(bench: Bench) -> str:
    sizes = [200, 400 if bench.quick else 2000]
    measures = [
        *("Cold build", "Most memory, workers included", "`build` after editing one", "`check`", "`export`"),
        *("Search: opening to first results", "Search: each key"),
    ]
    columns = [_book(bench, chapters) for chapters in sizes]
    return table(["Measure", *(f"{size:,} chapters" for size in sizes)], list(zip(measures, *columns, strict=True)))


def _book(bench: Bench, chapters: int) -> list[str]:
    project = fresh_folder("long-book")
    write_book(project / "content", chapters)
    seconds, memory = run_watching_memory(BUILD, project)
    opened, key = _search(bench, project / "site" / "chapter-100.html")
    return [
        amount(seconds, "s"),
        amount(memory / 1e6, "MB"),
        amount(edit_and_build(project), "s"),
        amount(run([*EXPLORABLE, "check"], project), "s"),
        amount(run([*EXPLORABLE, "export", "-o", "book.html"], project), "s"),
        amount(opened, "ms"),
        amount(key, "ms"),
    ]


def _search(bench: Bench, file: Path) -> tuple[float, float]:
    with new_page(bench) as page:
        page.goto(file.as_uri())
        opened, keys = page.evaluate(_SEARCH, "prior evidence")
        return opened, statistics.median(keys)


def _median(timings: list[Timing]) -> float:
    return statistics.median(timing.milliseconds for timing in timings)


def _spread(timings: list[Timing]) -> list[str]:
    slowest = max(timings, key=lambda timing: timing.milliseconds)
    late = sum(timing.milliseconds > _FRAME for timing in timings)
    times = [amount(time, "ms") for time in (_median(timings), slowest.milliseconds)]
    return [str(len(timings)), *times, slowest.place, str(late)]
