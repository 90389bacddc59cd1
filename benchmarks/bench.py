"""What the measurements share: a scratch folder, the peers, a browser, and ways to time a command."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

from tests.support.browser import launch

REPOSITORY = Path(__file__).parents[1]
INPUTS = Path(__file__).with_name("inputs")
WORK = Path(__file__).with_name(".work")
EXPLORABLE = [sys.executable, "-m", "explorable"]

# Every tool may keep its bytecode, as it does after an ordinary install.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Command = Sequence[str | Path]


class Bench(ExitStack):
    def __init__(self, quick: bool) -> None:
        super().__init__()
        self.quick = quick
        run([sys.executable, "-m", "compileall", "-q", REPOSITORY / "generator"], REPOSITORY)

    def rounds(self, full: int) -> int:
        return max(1, full // 4) if self.quick else full

    def medians(self, rounds: int, contenders: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        """The contenders take turns, so that a busy spell of the machine falls on all alike."""
        results = [{name: once() for name, once in contenders.items()} for _ in range(self.rounds(rounds))]
        return {name: statistics.median(result[name] for result in results) for name in contenders}

    def peer(self, program: str) -> Path:
        return self._peer_programs / program

    @cached_property
    def _peer_programs(self) -> Path:
        folder, wanted = WORK / "peers", INPUTS / "peers.txt"
        programs = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))
        installed = folder / wanted.name
        if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
            venv.create(folder, clear=True, with_pip=True)
            run([programs / "python", "-m", "pip", "install", "--quiet", "--requirement", wanted], WORK)
            shutil.copy(wanted, installed)
        return programs

    @cached_property
    def browser(self) -> Browser:
        return launch(self.enter_context(sync_playwright()))


def fresh_folder(name: str) -> Path:
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def one_chapter(name: str, text: str) -> Path:
    """A project whose only chapter becomes site/NAME.html."""
    project = fresh_folder(name)
    (project / "content").mkdir()
    (project / "content" / f"{name}.md").write_text(text, "utf-8")
    return project


def run(command: Command, folder: Path, variables: Mapping[str, str] | None = None) -> float:
    """Seconds from start to exit."""
    started = time.perf_counter()
    environment = ENVIRONMENT | dict(variables or {})
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed in {folder}:\n{result.stdout}{result.stderr}")
    return time.perf_counter() - started


def run_cold(command: Command, folder: Path) -> float:
    for kept in ("site", ".cache", ".explorable-cache"):
        shutil.rmtree(folder / kept, ignore_errors=True)
    return run(command, folder)


def run_watching_memory(command: Command, folder: Path) -> tuple[float, int]:
    """Seconds, and the most bytes resident at once in the process and its workers."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed in {folder}")
    return time.perf_counter() - started, peak
