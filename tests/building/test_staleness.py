"""Whatever a scenario looked at, a rebuild shows what a first build would. No chapter changes another."""

import os
import re
import socket
import sqlite3
import sys
import threading
from contextlib import closing
from textwrap import dedent, indent
from urllib.request import urlopen

import pytest

from explorable import reads
from explorable.build.context import BuildRun
from explorable.build.pipeline import make_site
from explorable.processes import Workers
from support.commands import eventually, previewing
from support.projects import write_project

C_READER = """
import ctypes, os
libc = ctypes.CDLL(None)
def read(name):
    buffer = ctypes.create_string_buffer(9)
    libc.read(libc.open(name, 0), buffer, 8)
    return int(buffer.value or 1)
"""
RUN = (
    "import subprocess, sys\nv = int(subprocess.check_output([sys.executable, '-c', 'print(open(\"a.txt\").read())']))"
)
OPTIONAL = "try:\n    {}\nexcept (OSError, ImportError):\n    v = 1"

# The code gives v = 1 with the first files, and v = 2 once the second have been written.
CASES = {
    "exists": ("import pathlib\nv = 1 + pathlib.Path('real.txt').exists()", {}, {"real.txt": ""}),
    "isdir": ("import os\nv = 1 + os.path.isdir('runs')", {}, {"runs/a.txt": ""}),
    "access": ("import os\nv = 1 + os.access('a.txt', os.R_OK)", {}, {"a.txt": ""}),
    "size": ("import os\nv = os.path.getsize('a.txt')", {"a.txt": "a"}, {"a.txt": "ab"}),
    "stat": ("import pathlib\ns = pathlib.Path('a.txt').stat()\nv = s[6]", {"a.txt": "a"}, {"a.txt": "ab"}),
    "entry": ("import os\nv = sum(e.stat().st_size for e in os.scandir('d'))", {"d/a": "a"}, {"d/a": "ab"}),
    "glob": ("import glob\nv = 1 + len(glob.glob('runs/*/r.csv'))", {"runs/1/log": ""}, {"runs/1/r.csv": ""}),
    "path-glob": (
        "import pathlib\nv = 1 + len(list(pathlib.Path().glob('runs/*/r.csv')))",
        {"runs/1/log": ""},
        {"runs/1/r.csv": ""},
    ),
    "walk": ("import os\nv = sum(len(f) for *_, f in os.walk('d'))", {"d/e/a": ""}, {"d/e/b": ""}),
    "failed-open": (OPTIONAL.format("v = int(open('a.txt').read())"), {}, {"a.txt": "2"}),
    "failed-import": (OPTIONAL.format("from extra import v"), {}, {"extra.py": "v = 2"}),
    "failed-submodule": (OPTIONAL.format("from kit.b import v"), {"kit/__init__.py": ""}, {"kit/b.py": "v = 2"}),
    "shadowed-library": ("import json\nv = getattr(json, 'v', 1)", {}, {"json.py": "v = 2"}),
    "module-by-path": (
        "import importlib.util as u\ns = u.spec_from_file_location('m', 'd/m.py')\n"
        "s.loader.exec_module(m := u.module_from_spec(s))\nv = m.v",
        {"d/m.py": "v = 1"},
        {"d/m.py": "v = 2"},
    ),
    "helper-data": ("import kit\nv = kit.v", {"kit.py": "v = int(open('n').read())", "n": "1"}, {"n": "2"}),
    "linecache": ("import linecache\nv = int(linecache.getline('a.txt', 1))", {"a.txt": "1"}, {"a.txt": "2"}),
    "threads": (
        "import concurrent.futures as c\nv = c.ThreadPoolExecutor().submit(np.loadtxt, 'a.txt', int).result().item()",
        {"a.txt": "1"},
        {"a.txt": "2"},
    ),
    "append-mode": ("f = open('a.txt', 'a+')\nf.seek(0)\nv = int(f.read())\nf.close()", {"a.txt": "1"}, {"a.txt": "2"}),
    "outside": ("v = int(open('../../a.txt').read())", {"../../a.txt": "1"}, {"../../a.txt": "2"}),
    "subprocess": (RUN, {"a.txt": "1"}, {"a.txt": "2"}),
    "c-constant": (C_READER + "v = read('a.bin'.encode())", {"a.bin": "1"}, {"a.bin": "2"}),
    "c-f-string": (C_READER + "v = read(f'part{3 + 4}'.encode())", {"part7": "1"}, {"part7": "2"}),
    "c-path": (C_READER + "import pathlib\nv = read(bytes(pathlib.Path('d') / 'a'))", {}, {"d/a": "2"}),
}


def chapter(code):
    return f"# Title\n\n```scenario\n{code}\n```\n\nIt is {{{{ v }}}}!"


def in_a_table(code):
    """The same, in a slow call that is precomputed, because a library makes it."""
    return (
        "import time\n"
        "def slow(n):\n    time.sleep(0.002)\n    v = 0\n"
        f"    if n[0] == 2:\n{indent(code, ' ' * 8)}\n    return v\n"
        "n = slider(1, 3, step=1, value=2)\nv = np.apply_along_axis(slow, 0, np.array([n])).item()"
    )


def shown(html):
    found = re.search(r"It is (.*?)!", re.sub(r"<[^>]*>", "", html.decode()))
    return found and found[1]


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(1)) as pool:
        yield pool


class Project:
    def __init__(self, folder, workers):
        self.folder, self.workers = folder / "project", workers

    def write(self, files):
        write_project(self.folder / "content", files)

    def build(self, files=None, page="a.html"):
        self.write(files or {})
        self.run = BuildRun(self.folder, self.workers, scheduler=None, progress=lambda *_: None)
        site = make_site(self.run)
        self.run.stop_on_problems()
        return shown(site.files[page])


@pytest.fixture
def project(tmp_path, workers):
    return Project(tmp_path, workers)


@pytest.fixture
def own_workers(tmp_path):
    """A project whose workers start after the test has set its environment."""
    with closing(Workers(1)) as pool:
        yield Project(tmp_path, pool)


@pytest.mark.parametrize("placed", [str, in_a_table], ids=["chapter", "table"])
@pytest.mark.parametrize(("code", "first", "second"), CASES.values(), ids=CASES)
def test_a_change_is_noticed(project, placed, code, first, second):
    assert project.build({"a.md": chapter(placed(code)), **first}) == "1"
    assert project.build(second) == "2"


def test_a_chapter_whose_inputs_stand_does_not_run_again(project):
    code = """import os, glob, tempfile, sqlite3, pandas as pd
with tempfile.TemporaryDirectory() as folder:
    np.save(f"{folder}/x.npy", [1])
    v = np.load(f"{folder}/x.npy")[0] + os.path.exists("a.csv") + len(glob.glob("d/*")) + len(pd.read_csv("a.csv"))
v += len(os.getenv("NOT_SET", "") + os.environ["TZ"]) + sqlite3.connect(":memory:").execute("select 1").fetchone()[0]
plot.lines(np.arange(3), np.arange(3) * slider(1, 3))"""
    assert project.build({"a.md": chapter(code), "a.csv": "x\n1", "d/a": ""}) == "8"
    os.utime(project.folder / "content/a.csv", (0, 0))
    assert project.build({"b.md": "# Another", "d/a": "longer"}) == "8"
    assert not project.run.ran


@pytest.mark.parametrize("placed", [str, in_a_table], ids=["chapter", "table"])
def test_an_environment_variable_is_an_input_and_is_not_stored(own_workers, monkeypatch, placed):
    own_workers.write({"a.md": chapter(placed("import os\nv = len(os.environ.get('A_SETTING', 'x'))"))})
    assert own_workers.build() == "1"
    monkeypatch.setenv("A_SETTING", "a secret")
    own_workers.workers.close()
    assert own_workers.build() == "8"
    stored = (path.read_bytes() for path in (own_workers.folder / ".explorable-cache").rglob("*") if path.is_file())
    assert not any(b"a secret" in data for data in stored)


@pytest.mark.parametrize("placed", [str, in_a_table], ids=["chapter", "table"])
def test_a_package_outside_the_project_is_followed(own_workers, tmp_path, monkeypatch, placed):
    def write(files):
        for name in write_project(tmp_path / "lib", files).rglob("*.*"):
            os.utime(name, (0, 0))

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    module = "import pathlib\nBASE = int(pathlib.Path(__file__).with_name('n.txt').read_text())\nv = BASE * {}"
    write({"mine/__init__.py": "from .core import v", "mine/core.py": module.format(1), "mine/n.txt": "1"})
    code = chapter("import mine\n" + placed("v = mine.v"))
    assert own_workers.build({"a.md": code, "b.md": code}, "b.html") == "1"
    write({"mine/core.py": module.format(2)})
    assert own_workers.build(page="b.html") == "2"
    write({"mine/n.txt": "3"})
    assert own_workers.build(page="b.html") == "6"


def test_following_paths_leaves_odd_callables_alone(project):
    helper = """
        import types
        class Bunch(dict):
            def __getattr__(self, name):
                try:
                    return super().__getitem__(name)
                except KeyError:
                    raise AttributeError(name) from None
        def renamed(function):
            return types.FunctionType(function.__code__, function.__globals__, "copy")
        """
    code = "import ctypes, odd\nv = odd.renamed(lambda: odd.Bunch(count=3).count)()"
    assert project.build({"odd.py": dedent(helper), "a.md": chapter(code)}) == "3"


def test_a_commit_that_is_still_in_the_journal_is_noticed(project):
    project.write(
        {"a.md": chapter("import sqlite3\nv = sqlite3.connect('w.db').execute('select x from t').fetchone()[0]")}
    )
    with closing(sqlite3.connect(project.folder / "content/w.db")) as writer:
        writer.executescript("pragma journal_mode=wal; create table t(x); insert into t values (1)")
        assert project.build() == "1"
        writer.executescript("update t set x = 2")
        assert project.build() == "2"


def test_a_socket_makes_the_chapter_run_again(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nv = int(socket.create_connection({server.getsockname()}).recv(1))"
        for answer in (b"1", b"2"):

            def reply(answer=answer):
                with server.accept()[0] as connection:
                    connection.send(answer)

            threading.Thread(target=reply, daemon=True).start()
            assert project.build({"a.md": chapter(code)}) == answer.decode()


def test_the_date_makes_the_chapter_run_again(project):
    project.build({"a.md": chapter("from datetime import date\nv = date.today()")})
    project.build()
    assert project.run.ran


def test_a_table_follows_a_library_s_settings(project):
    code = "import decimal\ndecimal.getcontext().prec = {}\n" + in_a_table("v = float(decimal.Decimal(1) / 3)")
    assert project.build({"a.md": chapter(code.format(2))}) == "0.33"
    assert project.build({"a.md": chapter(code.format(3))}) == "0.333"


@pytest.mark.parametrize(
    ("change", "probe"),
    [
        ("np.linalg.norm = abs", "np.linalg.norm([1.0])"),
        ("import fractions\nkind = fractions.Fraction\nkind.mark = 2", "getattr(fractions.Fraction, 'mark', 1)"),
        ("import calendar\ncalendar.setfirstweekday(3)", "calendar.firstweekday() + 1"),
        ("import os, time\nos.environ['TZ'] = 'EST5'\ntime.tzset()", "time.timezone + 1"),
        ("import yaml\nyaml.SafeLoader.add_constructor('!a', str)", "1 + ('!a' in yaml.SafeLoader.yaml_constructors)"),
        ("import patches", "np.linalg.norm([1.0])"),
    ],
)
def test_what_a_chapter_does_to_a_library_does_not_reach_the_next(project, change, probe):
    files = {
        "a.md": chapter(change + "\nv = 0"),
        "b.md": chapter(f"import calendar, fractions, time, yaml\nv = {probe}"),
        "patches.py": "import numpy\nsetattr(numpy.linalg, 'norm', abs)",
    }
    assert project.build(files, "b.html") == "1"


def test_ordinary_chapters_share_a_process(project):
    code = "import os\nfrom scipy import stats\nnp.set_printoptions(2)\nx = np.zeros(2)\nx[0] = 1\n"
    code += "bayes.update(0.5, 0.9, 0.1)\nv = os.getpid()"
    assert project.build({"a.md": chapter(code), "b.md": chapter(code)}) == project.build(page="b.html")


def test_data_files_are_those_opened_within_whether_or_not_they_were_read_before(tmp_path):
    write_project(tmp_path, {"a.csv": "1", "b.csv": "2"})
    with reads.watching():
        (tmp_path / "a.csv").read_text(), (tmp_path / "b.csv").read_text()
        with reads.data_files() as files:
            (tmp_path / "a.csv").read_text(), (tmp_path / "b.csv").exists()
            with open(sys.modules["re"].__file__, "rb"):  # noqa: PTH123
                pass
    assert files == {tmp_path / "a.csv"}
    assert [reads.is_public(tmp_path / "a.csv", tmp_path, [glob]) for glob in ("*.csv", "b.csv")] == [True, False]


def test_a_preview_notices_inputs_outside_the_project_and_settles(tmp_path):
    counting = "import subprocess, sys\nsubprocess.run([sys.executable, '-V'], stdout=open('log', 'a'))\nv = 1"
    files = {
        "content/a.md": chapter("import os\nv = 1 + os.path.exists('../../flag')"),
        "content/b.md": chapter("v = open('../../late.txt').read()"),
        "content/c.md": chapter(counting),
    }
    project = write_project(tmp_path / "project", files)

    def page(name):
        try:
            with urlopen(address + name) as response:
                return shown(response.read())
        except OSError:
            return None

    with previewing(project) as address:
        eventually(lambda: page("a.html") == "1")
        write_project(tmp_path, {"late.txt": "here"})
        eventually(lambda: page("b.html") == "here")
        write_project(tmp_path, {"flag": ""})
        eventually(lambda: page("a.html") == "2")
        log, sizes = project / "content/log", []
        eventually(lambda: sizes.append(log.stat().st_size) or (len(sizes) > 50 and sizes[-50] == sizes[-1]))
