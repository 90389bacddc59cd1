import io
import os
import re
import sys
from itertools import count

import explorable as package
from explorable.cli import progress
from support.commands import built, invoke, problems, published
from support.projects import explorable, write_project

TABLED = """
    # Quantiles

    ```scenario
    from scipy import stats

    a = slider(1, 6, step=1, value=2)
    b = slider(1, 7, step=1, value=3)
    low = stats.betaprime.ppf(0.1, a, b)
    ```

    It is above {{ low:.3f }}. See [the top](#quantiles).
"""


def test_version_and_help():
    assert explorable("--version").stdout == f"explorable {package.__version__}\n"
    assert re.findall(r"^  (\w+)  ", explorable("--help").stdout, re.MULTILINE) == [
        "build",
        "check",
        "explain",
        "export",
        "new",
        "serve",
    ]


def test_a_folder_that_is_no_project_is_explained(tmp_path):
    assert "has no content folder; name a project's folder" in invoke("build", tmp_path).stderr
    write_project(tmp_path, {"content/a.md": "# A"})
    assert f"did you mean {tmp_path}?" in invoke("build", tmp_path / "content").stderr


def test_a_build_ends_with_a_plain_table_of_pages(tmp_path):
    built(tmp_path, {"content/a.md": "# A"})
    write_project(tmp_path, {"content/θ.md": "# B"})
    result = explorable("build", tmp_path, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert result.stderr == ""
    assert re.fullmatch(
        r"Page +Size +Gzipped +Time\n"
        r"a.html +[\d.]+ kB +[\d.]+ kB +cached\n"
        r"\\u03b8.html +[\d.]+ kB +[\d.]+ kB +[\d.]+ s\n"
        r"Built 2 pages into .*site in [\d.]+ s.\n",
        result.stdout,
    )


def test_a_long_table_is_cut_short(tmp_path):
    write_project(tmp_path, {f"content/c{number}.md": "# A" for number in range(40)})
    assert "and 25 other pages, which -v lists" in invoke("build", tmp_path).stdout
    assert invoke("build", tmp_path, "-v").stdout.count(".html") == 40
    write_project(tmp_path, {"content/c7.md": "# B"})
    assert re.findall(r"\w+\.html", invoke("build", tmp_path).stdout) == ["c7.html"]


def test_verbose_lists_tables_and_check_leaves_the_site_alone(tmp_path):
    output = invoke("build", write_project(tmp_path, {"content/q.md": TABLED}), "-v").stdout
    assert re.search(r"content/q.md:8 +\S*ppf.* a, b +42 +[\d.]+ k?B", output)

    before = published(tmp_path / "site")
    result = invoke("check", write_project(tmp_path, {"content/new.md": "# New"}))
    assert re.search(r"content/q.md +\d+\nChecked 2 chapters and 1 link. No problems.\n$", result.stdout)
    assert published(tmp_path / "site") == before


def test_check_reports_every_kind_of_problem_at_once(tmp_path):
    files = {
        "content/a.md": "# A\n\n[x](c.md#top-of-it) ![x](missing.png)",
        "content/b.md": "# B\n\n$\\alhpa$",
        "content/c.md": "```scenario\nk = slider(1, 5, step=1, value=1)\nassert k < 5, 'k stays small'\n```",
        "content/d.md": "```scenario\ndef half(x):\n    return x['half']\n\nhalf({})\n```",
    }
    lines = problems(tmp_path, files, "check")
    places = [line.partition(": ")[0] for line in lines if not line.startswith(" ")]
    assert [place.partition(":")[0] for place in places] == list(files)
    assert places[:3] == ["content/a.md:3", "content/b.md:3", "content/c.md:3"]
    assert not re.search(r"site-packages|generator|Traceback", "\n".join(lines))
    assert not (tmp_path / "site").exists()


def test_a_failed_scenario_does_not_hide_the_chapter_s_other_problems(tmp_path):
    chapter = "```scenario\nk = slidr(1, 5)\n```\n\n$\\alhpa$\n\n[x](b.md)\n\n[Sound](set:k=2), [](#figure-1), {{ k }}"
    lines = problems(tmp_path, {"content/a.md": chapter})
    assert [line.split(":")[1] for line in lines if not line.startswith(" ")] == ["2", "5", "7"]


def test_an_author_s_text_cannot_steer_the_terminal(tmp_path):
    (line,) = problems(tmp_path, {"content/a.md": "# A", "content/site.toml": 'url = "\\u001b[2J"'})
    assert "`\\x1b[2J`" in line


def test_long_work_tells_a_log_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress.time, "monotonic", count(step=3).__next__)
    with progress.showing_progress() as report:
        for done in (0, 10, 20):
            report("a.md: simulate", done, 1000)
    assert capsys.readouterr().err == "a.md: simulate: 10 of 1,000, 0:04:57 left\n"


def test_long_work_draws_a_bar_on_a_terminal(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "_BAR_AFTER_SECONDS", -1)
    with progress.showing_progress() as report:
        report("simulate[red]", 250, 1000)
    assert re.search(r"simulate\[red\].*250/1000.*left", terminal.getvalue())
