"""Building and previewing, beside MkDocs Material, Zensical and Altair."""

import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from uuid import uuid4

from .bench import ENVIRONMENT, EXPLORABLE, INPUTS, Bench, Command, fresh_folder, one_chapter, run, run_cold
from .corpus import write_book
from .report import Row, comparison

BUILD = [*EXPLORABLE, "build"]
_INTERVAL = (
    "\nIt is probably between {{ stats.beta.ppf(0.025, a, b):.3f }} and {{ stats.beta.ppf(0.975, a, b):.3f }}.\n"
)


def author(bench: Bench) -> str:
    ours, mkdocs, zensical = fresh_folder("book"), fresh_folder("mkdocs"), fresh_folder("zensical")
    write_book(ours / "content", 200)
    for peer in (mkdocs, zensical):
        write_book(peer / "docs", 200)
        shutil.copy(INPUTS / "mkdocs.yml", peer)
    mkdocs_build: Command = [bench.peer("mkdocs"), "build"]
    zensical_build: Command = [bench.peer("zensical"), "build"]
    cold = bench.medians(
        3,
        {
            "ours": partial(run_cold, BUILD, ours),
            "MkDocs": partial(run_cold, mkdocs_build, mkdocs),
            "Zensical": partial(run_cold, zensical_build, zensical),
        },
    )
    edit = bench.medians(
        5,
        {
            "ours": partial(edit_and_build, ours),
            "MkDocs": partial(_edit_and_run, [*mkdocs_build, "--dirty"], mkdocs),
            "Zensical": partial(_edit_and_run, zensical_build, zensical),
        },
    )

    coin = (INPUTS / "coin.md").read_text("utf-8")
    (ours / "content" / "coin.md").write_text(coin + _INTERVAL, "utf-8")
    with _serving(ours) as port:
        saves = {
            "prose": partial(_save, port, ours / "content" / "chapter-100.md", r"\Z", "\n{}\n"),
            "scenario": partial(_save, port, ours / "content" / "coin.md", r'"prior\w*"', '"prior{}"'),
        }
        bench.medians(1, saves)  # the first build, and the first imports of the workers
        serve = bench.medians(5, {**saves, "MkDocs": partial(_edit_and_run, [*mkdocs_build, "--dirty"], mkdocs)})

    altair: Command = [bench.peer("python"), INPUTS / "altair_coin.py", "coin.html"]
    coins = bench.medians(
        3,
        {
            "ours": partial(run_cold, BUILD, one_chapter("coin", coin)),
            "interval": partial(run_cold, BUILD, one_chapter("interval", coin + _INTERVAL)),
            "Altair": partial(run, altair, fresh_folder("altair")),
        },
    )
    faster, slower = sorted(((name, cold[name]) for name in ("MkDocs", "Zensical")), key=lambda peer: peer[1])
    dirty = ("MkDocs `--dirty`", serve["MkDocs"])
    return comparison(
        [
            Row("Cold build, 200 chapters", "s", cold["ours"], faster, 0.4),
            Row("The same, beside the slower peer", "s", cold["ours"], slower),
            Row("`build` after editing one", "s", edit["ours"], ("MkDocs `--dirty`", edit["MkDocs"]), 0.5),
            Row("The same, beside the other peer", "s", edit["ours"], ("Zensical", edit["Zensical"])),
            Row("`serve`, from saving prose to the new page", "s", serve["prose"], dirty, 0.15),
            Row("`serve`, from saving a scenario to the new page", "s", serve["scenario"], dirty, 0.5),
            Row("Cold build, the coin chapter", "s", coins["ours"], ("Altair", coins["Altair"]), 1),
            Row("The same with a 95% interval", "s", coins["interval"]),
        ]
    )


def edit_and_build(project: Path) -> float:
    """Retitle a chapter, and make sure that its neighbour's navigation and the search index follow."""
    word = _retitle(project / "content" / "chapter-100.md")
    seconds = run(BUILD, project)
    [index] = (project / "site").rglob("search-index*")
    for file in (project / "site" / "chapter-100.html", project / "site" / "chapter-101.html", index):
        if word not in file.read_text("utf-8"):
            raise RuntimeError(f"{file} is stale")
    return seconds


def _edit_and_run(command: Command, project: Path) -> float:
    _retitle(project / "docs" / "chapter-100.md")
    return run(command, project)


def _retitle(chapter: Path) -> str:
    return _replace(chapter, r"\A# .*", "# Chapter {}")


def _replace(file: Path, pattern: str, replacement: str) -> str:
    """Put a new word into a file, and return it."""
    word = f"w{uuid4().hex[:8]}"
    file.write_text(re.sub(pattern, replacement.format(word), file.read_text("utf-8"), count=1), "utf-8")
    return word


@contextmanager
def _serving(project: Path) -> Iterator[int]:
    command = [*EXPLORABLE, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=project, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(re.findall(r":(\d+)/", server.stdout.readline())[0])
        finally:
            server.terminate()


def _save(port: int, chapter: Path, pattern: str, replacement: str) -> float:
    """Seconds until the preview has announced a change and answered with the edited page, as a browser would ask."""
    time.sleep(0.3)
    with _get(port, "/.preview/events") as events:
        announcements = (line for line in events if line.startswith(b"data:"))
        next(announcements)  # the state before the edit
        started, word = time.perf_counter(), _replace(chapter, pattern, replacement)
        for _ in announcements:
            with _get(port, f"/{chapter.stem}.html") as page:
                if word.encode() in page.read():
                    return time.perf_counter() - started
            if time.perf_counter() - started > 60:
                break
    raise RuntimeError(f"the preview never showed the edit to {chapter.name}")


def _get(port: int, path: str) -> HTTPResponse:
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path)
    return connection.getresponse()
