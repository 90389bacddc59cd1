"""What is kept between builds, what is not, and tables computed elsewhere."""

import os
import sys
import time
from importlib import import_module
from threading import Thread

import cloudpickle
import pytest
from distributed import Client, LocalCluster
from msgspec.structs import replace

from explorable.cache import Cache
from explorable.model import RunOptions
from explorable.scenario import cached_outcome, check_script, run_script
from explorable.scenario.compiling import CompiledScript
from explorable.scenario.isolation import isolated
from support.models import chapter, script_in
from support.projects import write_project

CODE = """
import time, tools
n = slider(1, 200)
def simulate(steps):
    with open("../calls", "a") as log:
        log.write(f"{steps} ")
    time.sleep(0.002)
    return sum(tools.step(i) for i in range(steps)) * float(open("scale.txt").read())
y = simulate(n)
"""
TOOLS = "import functools\n@functools.cache\ndef step(i):\n    return {}"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.options = RunOptions(Cache(folder / "cache"))
        self.write({"a.md": chapter(CODE, "{{ y }}"), "tools.py": TOOLS.format(2), "scale.txt": "1"})

    def write(self, files):
        write_project(self.folder / "content", files)
        for name in files:
            os.utime(self.folder / "content" / name, (0, 0))

    def build(self, **options):
        """The outcome, and at how many positions `simulate` ran."""
        (self.folder / "calls").write_text("")
        script, options = script_in(self.folder), replace(self.options, **options)
        outcome = cached_outcome(script, options) or run_script(script, options)
        return outcome, len(set((self.folder / "calls").read_text().split()))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


PLAIN_RUNS = 100  # more than a build makes to compare the page with plain Python


def test_a_result_that_was_not_compared_with_plain_python_is_never_reused(project):
    provisional, _ = project.build(provisional=True)
    assert cached_outcome(script_in(project.folder), project.options) is None
    compared, calls = project.build()
    assert 0 < calls < PLAIN_RUNS
    assert (compared.model, compared.values) == (provisional.model, provisional.values)


def test_editing_prose_runs_nothing_and_editing_other_code_recomputes_no_table(project):
    assert project.build()[1] == 200
    project.write({"a.md": "# More\n\nwords\n\n" + chapter(CODE, "{{ y }} again")})
    assert project.build()[1] == 0
    project.write({"a.md": chapter("# a remark\n" + CODE + "z = y + 1", "{{ z }}")})
    assert project.build()[1] < PLAIN_RUNS


@pytest.mark.parametrize(
    "edit",
    [
        {"scale.txt": "3"},
        {"tools.py": TOOLS.format(6)},
        {"a.md": chapter(CODE.replace("return sum", "return 3 * sum"), "{{ y }}")},
    ],
)
def test_a_change_at_the_same_size_and_time_is_noticed(project, evaluator, edit):
    project.build()
    project.write(edit)
    outcome, _ = project.build()
    assert evaluator.read(outcome.model, [outcome.values[0].slot], [{"n": 99}]) == [["600"]]


def test_a_damaged_cache_is_rebuilt(project):
    whole, _ = project.build()
    for path in filter(os.path.isfile, (project.folder / "cache").rglob("*")):
        path.write_bytes(path.read_bytes()[:-3] + b"bad")
    assert project.build() == (whole, 200)


def test_an_interrupted_precompute_resumes(project):
    def interrupt(name, done, total):
        if done > 40:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.build(progress=interrupt)
    assert 0 < project.build()[1] < 160


def test_check_compares_every_position_where_there_are_few(project):
    project.write({"a.md": chapter(CODE.replace("slider(1, 200)", "slider(1, 40)"), "{{ y }}")})
    assert check_script(script_in(project.folder), project.options) == 40


def slow_project(folder, seconds):
    project = Project(folder)
    code = CODE.replace("0.002", str(seconds)).replace("{steps} ", "{os.getpid() + 0 * steps} ")
    project.write({"a.md": chapter("import os" + code, "{{ y }}")})
    return project


def processes_used(project):
    return set((project.folder / "calls").read_text().split()) - {str(os.getpid())}


def test_cores_give_the_same_model(tmp_path):
    alone = slow_project(tmp_path / "alone", 0).build()[0]
    shared = slow_project(tmp_path / "shared", 0.03)
    assert shared.build(jobs=2)[0].model == alone.model
    assert processes_used(shared)


def test_a_cluster_that_loses_a_worker_gives_the_same_model(tmp_path):
    alone = slow_project(tmp_path / "alone", 0).build()[0]
    shared = slow_project(tmp_path / "shared", 0.02)
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())
        killed = []

        def kill_half_way():
            for _ in range(3000):
                calls = (shared.folder / "calls").read_text().split() if (shared.folder / "calls").exists() else []
                if len(calls) > 100:
                    return killed.append(os.kill(victim, 9))
                time.sleep(0.02)
            return None

        (killer := Thread(target=kill_half_way)).start()
        outcome, _ = shared.build(scheduler=cluster.scheduler_address)
        killer.join()
    assert killed
    assert outcome.model == alone.model


def test_a_kept_plan_follows_its_files_its_controls_and_the_lines_of_its_tables(project):
    first, _ = project.build()
    project.write({"a.md": chapter("# a remark\n" + CODE, "{{ y }}")})
    moved, _ = project.build()
    assert (moved.model, moved.tables[0].offset) == (first.model, first.tables[0].offset + 2)
    project.write({"scale.txt": "3"})
    assert project.build()[0].model != first.model
    project.write({"a.md": chapter(CODE.replace("slider(1, 200)", "slider(1, 100)"), "{{ y }}")})
    assert project.build()[0].tables[0].entries == 100


def test_files_read_by_a_chapter_s_own_threads_are_followed(project):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        from pathlib import Path
        with ThreadPoolExecutor(8) as pool:
            y = sum(pool.map(lambda i: int(Path(f"{i}.txt").read_text()), range(200)))
    """
    project.write({"a.md": chapter(code, "{{ y }}"), **{f"{i}.txt": "1" for i in range(200)}})
    assert project.build()[0].values[0].text == "200"
    project.write({"137.txt": "2"})
    assert project.build()[0].values[0].text == "201"


SURROUNDINGS = """
import os, time
n = slider(1, 40)
def probe(n):
    time.sleep(0.01)
    with open("../calls", "a") as log:
        log.write(f"{os.getpid()} ")
    elsewhere = os.getpid() != HERE
    fixed = time.timezone == 0 and os.sys.flags.hash_randomization == 0
    return (fixed or not elsewhere) * len(os.environ.get("A_SETTING", "")) + 0 * n[0]
HERE = os.getpid()
y = np.apply_along_axis(probe, 0, np.array([n])).item()
"""


def test_a_cluster_s_own_time_zone_hash_seed_and_variables_do_not_reach_a_table(tmp_path, evaluator, monkeypatch):
    project = Project(tmp_path)
    project.write({"a.md": chapter(SURROUNDINGS, "{{ y }}")})
    monkeypatch.setenv("A_SETTING", "abc")
    there = {"TZ": "EST5", "PYTHONHASHSEED": "7"}
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, env=there) as cluster, Client(cluster):
        for value in ("abc", "abcd"):  # the cluster keeps the first
            monkeypatch.setenv("A_SETTING", value)
            outcome, _ = project.build(scheduler=cluster.scheduler_address)
            assert processes_used(project)
            states = [{"n": position} for position in range(40)]
            assert evaluator.read(outcome.model, [outcome.values[0].slot], states) == [[str(len(value))]] * 40


def test_a_run_inside_another_has_helper_modules_of_its_own(project):
    compiled = CompiledScript(script_in(project.folder))
    with isolated(compiled.folders, compiled.code):
        outer = import_module("tools")
        with isolated(compiled.folders, compiled.code):
            assert import_module("tools") is not outer
        assert import_module("tools") is outer
        assert compiled.code.is_helper(outer)
        assert "tools" in cloudpickle.list_registry_pickle_by_value()
    assert "tools" not in sys.modules
