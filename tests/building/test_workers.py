"""A scenario cannot take the build down with it, and the build leaves no process behind."""

import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from explorable.build.context import BuildRun
from explorable.build.pipeline import make_site
from explorable.build.warm_ups import FOR_FIGURES
from explorable.processes import Workers
from support.commands import built, eventually, problems, published
from support.projects import write_project

ENDLESS = """
    ```scenario
    import os, pathlib
    pathlib.Path("running").write_text(str(os.getpid()))
    while True:
        pass
    ```
"""


def chapter(code):
    return f"# Title\n\n```scenario\n{code}\n```\n"


def test_a_process_that_dies_is_one_chapter_s_problem(tmp_path):
    files = {
        "content/a.md": chapter("import os\nos._exit(3)"),
        "content/b.md": chapter("x = 1\nraise ValueError('mine')"),
        "content/c.md": chapter("x = 1"),
    }
    first, second, *rest = problems(tmp_path, files)
    assert first == (
        "content/a.md:4: this chapter's Python ended its process (exit code 3); "
        "look for a call that exits, crashes or runs out of memory"
    )
    assert second.startswith("content/b.md:5: ")
    assert "c.md" not in "".join(rest)


def test_what_a_scenario_reads_and_writes_does_not_reach_the_pipes(tmp_path):
    code = "import os\nos.write(1, b'noise')\ntyped = os.read(0, 100)"
    assert (
        b"It read 0 bytes."
        in built(tmp_path, {"content/a.md": chapter(code) + "It read {{ len(typed) }} bytes."})["a.html"]
    )


def test_a_worker_that_has_warmed_up_gives_the_next_chapter_s_result(tmp_path):
    project = write_project(tmp_path, {"content/a.md": "It has {{ 'altair' in __import__('sys').modules }}."})
    with closing(Workers(1)) as workers:
        workers.keep_warm(FOR_FIGURES)
        site = make_site(BuildRun(project, workers, scheduler=None, progress=lambda *_: None))
    assert b"It has True." in site.files["a.html"]


def test_a_worker_whose_answer_nobody_awaits_ends_in_silence():
    # The stream of answers closes first here, as it may when the parent exits.
    code = (
        "from explorable.processes import pool; pool.start_ahead('os:getpid'); "
        "worker = pool._ahead[0]; worker.replies.close(); worker.process.wait()"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, timeout=60).stderr == b""


def test_a_refusal_comes_under_a_memory_cap(tmp_path):
    code = """
        ```scenario
        from scipy import stats
        a, b, c, d = (slider(1, 101, step=1) for _ in range(4))
        plot.lines(np.arange(5), np.arange(5) * stats.ncf.ppf(a / 102, b, c, d))
        ```
    """
    capped = "import resource as r, explorable.__main__ as e; r.setrlimit(r.RLIMIT_AS, (2**31, 2**31)); e.main()"
    command = [sys.executable, "-c", capped, "build", write_project(tmp_path, {"content/a.md": code}), "--jobs", "2"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("content/a.md:4: ")
    assert f"{101**4:,}" in result.stderr


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["interrupt", "kill"])
def test_a_stopped_build_leaves_the_last_site_and_no_worker(tmp_path, how):
    before = built(tmp_path, {"content/a.md": "# A"})
    write_project(tmp_path, {"content/a.md": "# Changed", "content/b.md": ENDLESS})
    marker = tmp_path / "content/running"
    with subprocess.Popen([sys.executable, "-m", "explorable", "build", tmp_path], stderr=subprocess.PIPE) as build:
        worker = psutil.Process(int(eventually(lambda: marker.exists() and marker.read_text())))
        if how == "kill":
            build.kill()
        else:
            build.send_signal(signal.SIGINT)
            assert build.stderr.read().startswith(b"Interrupted.")
            assert build.wait() == 130
    eventually(lambda: has_ended(worker))
    assert published(tmp_path / "site") == before
