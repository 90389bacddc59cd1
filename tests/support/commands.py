"""Running the command in this process, which is quicker, and serving or watching what it makes."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from click.testing import CliRunner

from explorable.cli.cli import cli

from .projects import write_project


def invoke(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def built(folder, files=None, *options):
    """Write the files, build, and return everything that is published, by path."""
    result = invoke("build", write_project(folder, files or {}), *options)
    assert result.exit_code == 0, result.output
    return published(folder / "site")


def problems(folder, files, command="build"):
    """The lines of a run that must fail, without the closing count."""
    result = invoke(command, write_project(folder, files))
    assert result.exit_code == 1, result.output
    return [line for line in result.stderr.splitlines() if not line.startswith("Found ")]


def published(site):
    paths = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(".explorable/")}


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def previewing(project, command=(sys.executable, "-m", "explorable")):
    """Run `explorable serve` on a free port, and give its address."""
    with subprocess.Popen([*command, "serve", project, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def hosting(folder):
    """A plain web host for a folder. Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
