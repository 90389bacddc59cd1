import errno
import json
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from explorable.build.output import OutputError, write_site
from support.commands import built, invoke, problems, published
from support.projects import explorable, write_project

OLD = {"index.html": b"link:a/gone.html", "a/gone.html": b"link:old.js", "old.js": b"old"}
NEW = {"index.html": b"link:b/new.html", "b/new.html": b"link:new.js", "new.js": b"new"}


def test_a_renamed_chapter_leaves_no_page_and_other_files_survive(tmp_path):
    built(tmp_path, {"content/p/a.md": "# A", "site/CNAME": "example.org", "site/notes.txt": "mine"})
    (tmp_path / "content/p/a.md").rename(tmp_path / "content/b.md")
    site = built(tmp_path)
    assert (site["CNAME"], site["notes.txt"]) == (b"example.org", b"mine")
    assert "b.html" in site
    assert not (tmp_path / "site/p").exists()


@pytest.mark.parametrize("output", ["content", "content/out", ".", "..", "templates", ".explorable-cache", "alias"])
def test_the_output_may_not_overlap_the_sources(tmp_path, output):
    project = write_project(tmp_path / "project", {"content/a.md": "# A"})
    (project / "alias").symlink_to("content")
    result = invoke("build", project, "-o", project / output)
    assert result.exit_code == 1
    assert "holds the project itself" in result.stderr or "overlaps the project's" in result.stderr
    assert list(published(tmp_path)) == ["project/content/a.md"]


def test_a_failed_build_leaves_the_last_site(tmp_path):
    before = built(tmp_path, {"content/a.md": "# A", "content/b.md": "# B"})
    assert problems(tmp_path, {"content/a.md": "# Changed", "content/b.md": "[x](nowhere.md)"})
    assert published(tmp_path / "site") == before


def test_only_changed_files_are_written_and_damaged_ones_are_restored(tmp_path):
    write_site(OLD, tmp_path)
    identity = (tmp_path / "old.js").stat().st_ino
    (tmp_path / "index.html").write_bytes(b"damaged")
    write_site(OLD, tmp_path)
    assert published(tmp_path) == OLD
    assert (tmp_path / "old.js").stat().st_ino == identity


@pytest.mark.parametrize("stranger", ["index.html", "index.html/inside.txt", "b"])
def test_a_file_that_no_build_wrote_is_not_replaced(tmp_path, stranger):
    write_project(tmp_path, {stranger: "mine"})
    with pytest.raises(OutputError, match="is in the way"):
        write_site(NEW, tmp_path)
    assert published(tmp_path) == {stranger: b"mine"}


def test_a_page_and_a_folder_cannot_share_a_name(tmp_path):
    with pytest.raises(OutputError, match="both a file and a folder"):
        write_site({"a.html": b"", "a.html/b/c.html": b""}, tmp_path)
    assert not published(tmp_path)


def test_a_leftover_that_someone_has_rewritten_stays(tmp_path):
    write_site(OLD, tmp_path)
    (tmp_path / "old.js").write_bytes(b"mine now")
    write_site(NEW, tmp_path)
    assert published(tmp_path) == {**NEW, "old.js": b"mine now"}


@pytest.mark.parametrize(("link", "target"), [("b", "."), ("index.html", "new.html"), (".explorable", ".")])
def test_nothing_is_written_through_a_link(tmp_path, link, target):
    write_project(tmp_path, {"outside/new.html": "mine", "site/.nojekyll": ""})
    (tmp_path / "site" / link).symlink_to(tmp_path / "outside" / target)
    with pytest.raises(OutputError, match="is a link"):
        write_site(NEW, tmp_path / "site")
    assert published(tmp_path / "outside") == {"new.html": b"mine"}


def test_nothing_is_removed_outside_the_folder(tmp_path):
    site, record = tmp_path / "site", tmp_path / "site/.explorable/files.json"
    write_site(OLD, site)
    (site / "a").rename(tmp_path / "moved")
    (site / "a").symlink_to(tmp_path / "moved")
    owned = json.loads(record.read_text())
    record.write_text(json.dumps({**owned, "../moved/gone.html": owned["a/gone.html"]}))
    write_site(NEW, site)
    assert (tmp_path / "moved/gone.html").exists()


@pytest.mark.parametrize("name", ["site", ".explorable-cache"])
def test_the_build_follows_no_link_out_of_the_project(tmp_path, name):
    project = write_project(tmp_path / "project", {"content/a.md": "# A"})
    (tmp_path / "elsewhere").mkdir()
    (project / name).symlink_to(tmp_path / "elsewhere")
    assert "out of the project" in problems(project, {})[0]
    assert not published(tmp_path / "elsewhere")


def test_a_full_disk_leaves_the_last_site(tmp_path, monkeypatch):
    write_site(OLD, tmp_path)
    write = Path.write_bytes

    def write_until_full(path, data):
        write(path, data[:2])
        if data == NEW["index.html"]:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(OSError, match="No space"):
        write_site(NEW, tmp_path)
    assert published(tmp_path) == OLD
    assert not (tmp_path / ".explorable/staging").exists()


DIE_AT_STEP = f"""
import itertools, os, pathlib, sys
from explorable.build.output import write_site
steps, last = itertools.count(), int(sys.argv[2])
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and next(steps) == last and os._exit(9))
write_site({NEW!r}, pathlib.Path(sys.argv[1]))
"""


def test_a_kill_at_any_step_leaves_a_whole_site_that_the_next_build_tidies(tmp_path):
    for step in count():
        write_site(OLD, tmp_path)
        assert published(tmp_path) == OLD
        code = subprocess.run([sys.executable, "-c", DIE_AT_STEP, tmp_path, str(step)], check=False).returncode
        site, path = published(tmp_path), "index.html"
        while site[path].startswith(b"link:"):
            path = site[path].removeprefix(b"link:").decode()
        assert site[path] in (b"old", b"new")
        if code != 9:
            break
    assert (code, site) == (0, NEW)
    assert step > len(NEW)


def test_two_builds_at_once_give_the_site_that_one_does(tmp_path):
    files = {f"content/{number}-c{number}.md": f"# Chapter {number}" for number in range(30)}
    project = write_project(tmp_path / "together", files)
    with subprocess.Popen([sys.executable, "-m", "explorable", "build", project], stdout=subprocess.DEVNULL) as other:
        assert explorable("build", project).returncode == 0
    assert other.returncode == 0
    assert published(project / "site") == built(tmp_path / "alone", files)


def test_ctrl_c_waits_until_every_file_is_in_place(tmp_path, monkeypatch):
    write_site(OLD, tmp_path)
    move = Path.replace

    def move_and_interrupt(path, target):
        move(path, target)
        if target.parent.name != ".explorable":
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", move_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_site(NEW, tmp_path)
    assert published(tmp_path) == NEW
