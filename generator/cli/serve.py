"""`explorable serve`: rebuild in memory on each change, and tell the open pages."""

import threading
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path

import click

from ..build.chapters import lines_of
from ..build.context import BuildRun, project_cache
from ..build.output import Files
from ..build.pipeline import make_site
from ..build.sources import is_inside
from ..build.warm_ups import FOR_FIGURES
from ..errors import LINES_IN_A_CELL, BuildError, Problem, is_notebook
from ..processes import Interrupted, Workers
from ..reads import always_changes
from ..render.theme import Theme
from ..settings import Settings
from .build import report_printed
from .progress import showing_progress
from .renames import Renames
from .running import start_workers
from .server import HOST, PreviewServer, Report
from .terminal import counted, report_problems, report_warnings, say
from .watching import Watcher, file_status

_USUAL_PORT = 8000
# How long a build may go on once an edit has overtaken it. Stopping it costs the workers' imports.
_PATIENCE_SECONDS = 2
_REMIND_AFTER_SECONDS = 30
# Only an edit to these stops a build. Other files may be the running scenario's own output.
_SOURCES = (".md", ".ipynb", ".py", ".toml")


def serve(project: Path, port: int | None, jobs: int | None, scheduler: str | None, public_data: bool) -> None:
    with _listen(port) as server, closing(start_workers(jobs)) as workers, suppress(KeyboardInterrupt):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        say(f"Previewing at http://{HOST}:{server.server_port}/ (Ctrl-C stops it)")
        _Preview(project, server, workers, scheduler, public_data).keep_up()


def _listen(port: int | None) -> PreviewServer:
    try:
        return PreviewServer(_USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return PreviewServer(0)
        raise click.ClickException(f"cannot listen on port {port} ({error.strerror}); choose another") from error


class _Preview:
    def __init__(
        self, project: Path, server: PreviewServer, workers: Workers, scheduler: str | None, public_data: bool
    ) -> None:
        self._project, self._server, self._workers = project, server, workers
        self._scheduler, self._public_data = scheduler, public_data
        # From the plain theme, since it has to work while the project's own settings and templates do not.
        self._script = Theme(Settings(), Path(__file__).parent, project_cache(project)).script("preview")
        self._files: Files = {}
        self._reports: list[Report] = []
        self._warnings: set[Problem] = set()
        self._stale = threading.Event()
        self._stamp: object = None
        self._builds_begun = 0
        self._renames = Renames(project)
        self._edited: set[Path] = set()  # since this build began
        self._postponed: frozenset[str] = frozenset()
        self._is_unchecked = False  # the pages have yet to be compared with plain Python
        self._watcher = Watcher(project, self._notice)

    def keep_up(self) -> None:
        with closing(self._watcher):
            while True:
                is_check = self._is_unchecked and not self._stale.is_set()
                self._stale.clear()
                self._edited, self._is_unchecked = set(), False
                self._builds_begun += 1
                self._rebuild(is_check)
                while not (self._is_unchecked or self._stale.wait(1)):  # on Windows, Ctrl-C cannot end an endless wait
                    pass

    def _notice(self, files: set[Path]) -> None:
        self._edited = self._edited | {file.resolve() for file in files}
        if any(file.suffix.lower() in _SOURCES for file in files):
            threading.Thread(target=self._stop_overtaken, args=(self._builds_begun,), daemon=True).start()
        self._stale.set()

    def _stop_overtaken(self, build: int) -> None:
        while True:
            time.sleep(_PATIENCE_SECONDS)
            if build != self._builds_begun:
                return
            self._workers.interrupt()

    def _rebuild(self, is_check: bool) -> None:
        """An edit is shown first, and checked by the next build."""
        started = time.perf_counter()
        try:
            summary, reports = self._build(is_check), []
        except Interrupted:
            return
        except BuildError as error:
            summary, reports = "", [self._report(problem) for problem in error.problems]
            if reports != self._reports:
                report_problems(error.problems)
        except Exception:  # such as a file that went while it was being read
            summary, reports = "", [Report(traceback.format_exc())]
            say(reports[0].message, err=True)

        stamp = self._files, [file_status(content) for content in self._files.values() if isinstance(content, Path)]
        changed, self._stamp = stamp != self._stamp, stamp
        self._publish(reports, reload=changed)
        if summary and (changed or self._reports):
            say(f"{summary} in {time.perf_counter() - started:.2f} s.", colour="green")
        self._reports = reports
        if self._postponed:
            self._postponed = frozenset()
            self._stale.set()

    def _publish(self, reports: list[Report], reload: bool) -> None:
        self._server.publish(self._files, self._renames.addresses, self._script, reports, reload)

    def _build(self, is_check: bool) -> str:
        with showing_progress() as progress:
            run = BuildRun(
                self._project,
                self._workers,
                self._scheduler,
                progress,
                drafts=True,
                public_data=self._public_data,
                # A first build would take twice as long, and a problem must not vanish only to come back.
                provisional=bool(self._files) and not (is_check or self._reports),
                postponed=self._postponed,
            )
            reminder = threading.Timer(_REMIND_AFTER_SECONDS, self._remind, [run])
            reminder.start()
            try:
                site = make_site(run)
            except Interrupted:
                # A chapter that has not ended may never end. The edit is built without it, and then it runs again.
                waiting = self._postponed.union(_unfinished(run))
                paths = {file: (self._project / file).resolve() for file in waiting}
                edited = {file for file in self._edited if file.suffix.lower() in _SOURCES}
                is_elsewhere = bool(edited - set(paths.values()))
                self._postponed = frozenset(file for file in waiting if is_elsewhere or paths[file] not in edited)
                raise
            finally:
                reminder.cancel()
                reminder.join()
        # A chapter with a problem keeps its last good page, and that page its assets.
        self._files = {**self._files, **site.files} if run.problems or run.postponed else site.files
        self._renames.follow(site.articles)
        self._watcher.follow(run, site)
        if any(article.script.blocks for article in site.articles):
            self._workers.keep_warm(FOR_FIGURES)
        self._is_unchecked = run.provisional and always_changes(run.inputs)
        if not is_check:
            report_printed(run, site)
        if set(run.warnings) != self._warnings:
            report_warnings(run.warnings)
        self._warnings = set(run.warnings)
        run.stop_on_problems()
        return f"Built {counted(len(site.articles), 'page')} ({len(run.seconds):,} changed)"

    def _remind(self, run: BuildRun) -> None:
        """Say what holds a build up. If it is the first, this also answers the requests that wait for it."""
        if waiting := _unfinished(run):
            message = f"Still waiting for the Python of {', '.join(waiting[:5])}. If it cannot end, mend it and save."
            say(message, err=True)
            self._publish([Report(message)], reload=False)

    def _report(self, problem: Problem) -> Report:
        lines = {}
        if is_inside(self._project, problem.file):
            with suppress(OSError, BuildError):
                lines = lines_of(self._project, problem.file)
        shown = problem.line % LINES_IN_A_CELL if is_notebook(problem.file) else problem.line
        return Report(str(problem), shown, lines.get(problem.line, "")[:500])


def _unfinished(run: BuildRun) -> list[str]:
    return [file for file, ended in run.ran.copy().items() if not ended]
