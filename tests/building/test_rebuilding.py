"""A rebuild does little, and gives what a first build would."""

import cProfile
import os
import pstats
import shutil
import subprocess
import sys

import pytest

from explorable.cache import Cache, digest
from support.commands import built, invoke, published
from support.projects import explorable, write_project

BOOK = {
    "content/1-a.md": "# First\n\nSee [](2-b.md#rule). $x$\n\n![A dot](dot.svg)",
    "content/2-b.md": "# Second\n\n$$ y \\label{rule} $$",
    "content/dot.svg": "<svg/>",
    "content/site.toml": 'title = "Book"',
}
COUNTING = """
    # Counting

    ```scenario
    import helper
    print("it ran")
    total = helper.FACTOR * int(open("count.txt").read())
    ```

    The total is {{ total }}.
"""


def book_of(count, words=10):
    text = "# Chapter {0}\n\n[Next]({1}-c{1}.md#chapter-{1}) $x_{{{0}}}$\n\n" + "Some words here. " * words
    return {f"content/{number}-c{number}.md": text.format(number, (number + 1) % count) for number in range(count)}


@pytest.mark.parametrize(
    "edit",
    [
        {"content/2-b.md": "# Retitled $\\omega$\n\n$$ y \\label{rule} $$"},
        {"content/2-b.md": "# Second\n\n$$ z \\label{earlier} $$\n\n$$ y \\label{rule} $$"},
        {"content/0-new.md": "---\npart: A part\n---\n# New"},
        {"content/1-a.md": "---\ndraft: true\n---\n# First"},
        {"content/dot.svg": "<SVG/>"},
        {"content/site.toml": 'title = "Tome"'},
        {"templates/partials/footer.html": "<footer>Mine</footer>"},
    ],
)
def test_a_rebuild_equals_a_first_build(tmp_path, edit):
    before = built(tmp_path / "edited", BOOK)
    assert built(tmp_path / "edited", edit) == built(tmp_path / "fresh", BOOK | edit) != before


def test_a_scenario_runs_again_only_when_what_it_reads_changes(tmp_path):
    def rebuild(files):
        times = {name: (tmp_path / name).stat().st_mtime_ns for name in files if (tmp_path / name).exists()}
        write_project(tmp_path, files)
        for name, time in times.items():
            os.utime(tmp_path / name, ns=(time, time))
        return "it ran" in invoke("build", tmp_path).stdout, (tmp_path / "site/a.html").read_text(encoding="utf-8")

    for files, runs, sentence in [
        ({"content/a.md": COUNTING, "content/helper.py": "FACTOR = 2", "content/count.txt": "3"}, True, "total is 6."),
        ({"content/a.md": COUNTING.replace("The total", "The sum")}, False, "sum is 6."),
        ({"content/count.txt": "4"}, True, "sum is 8."),
        ({"content/helper.py": "FACTOR = 5"}, True, "sum is 20."),
    ]:
        ran, html = rebuild(files)
        assert (ran, sentence in html) == (runs, True)


def imported_by_build(project):
    script = "import sys\nfrom explorable.cli.cli import cli\ncli(standalone_mode=False)\nprint(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "build", project], encoding="utf-8")
    return set(output.splitlines()[-1].split())


def test_a_build_that_runs_no_python_imports_nothing_heavy(tmp_path):
    heavy = {"numpy", "scipy", "altair", "vl_convert"}
    assert not heavy & imported_by_build(write_project(tmp_path / "prose", BOOK))
    invoke("new", tmp_path / "cached")
    built(tmp_path / "cached")
    assert not (heavy | {"markdown", "rich", "fontTools"}) & imported_by_build(tmp_path / "cached")


def test_a_damaged_cache_is_rebuilt(tmp_path):
    before = built(tmp_path, BOOK)
    entries = [path for path in (tmp_path / ".explorable-cache").rglob("*") if path.is_file()]
    for number, path in enumerate(entries):
        path.write_bytes([b"", path.read_bytes()[:-9], path.read_bytes().replace(b"First", b"Wrong")][number % 3])
    shutil.rmtree(tmp_path / "site")
    assert built(tmp_path) == before


def test_the_cache_keeps_what_was_used_last_within_its_bound(tmp_path):
    cache, keys = Cache(tmp_path), [digest("a"), f"group/{digest('b')}", digest("c")]
    (tmp_path / "notes.txt").write_bytes(bytes(5000))
    for age, key in enumerate(keys):
        cache.put(key, bytes(1000))
        os.utime(tmp_path / key, (age, age))
    cache.get(keys[0])
    cache.trim(2500)
    assert [cache.get(key) is not None for key in keys] == [True, False, True]
    assert (tmp_path / "notes.txt").exists()


def test_a_build_holds_its_cache_to_the_limit_and_out_of_git(tmp_path):
    built(tmp_path, BOOK | {"content/site.toml": "[limits]\ncache_bytes = 20_000"})
    cache = published(tmp_path / ".explorable-cache")
    assert cache.pop(".gitignore") == b"*\n"
    assert 0 < sum(map(len, cache.values())) <= 20_000


def test_the_same_bytes_whatever_the_folder_locale_or_number_of_workers(tmp_path):
    scenario = """
        ```scenario
        k = slider(1, 5, step=1, value=2, label=open("label.txt").read())
        plot.lines(np.arange(5), {name: k * len(name) * np.arange(5) for name in {"a", "bb", "ccc"}})
        ```
    """
    files = {**book_of(20, words=2000), "content/é.md": scenario, "content/label.txt": "θ ≥ ½"}
    one = built(tmp_path / "one", files, "--jobs", 1)
    other = write_project(tmp_path / "another folder", files)
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert explorable("build", other, "--jobs", 3, env=ascii_only).returncode == 0
    assert published(other / "site") == one
    assert "θ ≥ ½" in one["é.html"].decode()


def test_ten_times_the_chapters_is_ten_times_the_work_and_the_bytes(tmp_path):
    def cost(count):
        write_project(tmp_path / str(count), book_of(count))
        with cProfile.Profile() as profile:
            site = built(tmp_path / str(count), {}, "--jobs", 1)
        return pstats.Stats(profile).total_calls, sum(map(len, site.values()))

    cost(1)  # imports are not the work in question
    for few, many in zip(cost(30), cost(300), strict=True):
        assert many < 11 * few
