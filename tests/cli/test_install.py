"""Every command, from an installation in a new environment outside the checkout. It needs the package index."""

import json
import math
import re
import shutil
import subprocess
import sys

import pytest
import vl_convert
import yaml
from playwright.sync_api import expect

from support.commands import hosting, previewing
from support.projects import REPOSITORY

UV = sys.executable, "-m", "uv", "--quiet"


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def install(how, folder):
    source = folder / "source"
    for name in ("generator", "templates"):
        shutil.copytree(REPOSITORY / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, source)
    if how == "wheel":
        run(*UV, "build", "--python", sys.executable, "--out-dir", folder, cwd=source)
        (package,) = folder.glob("*.whl")
        shutil.rmtree(source)
    else:
        git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
            run(*git, *arguments, cwd=source)
        package = f"git+{source.as_uri()}"
    return install_package(package, folder)


def install_package(package, folder):
    run(*UV, "venv", "--python", sys.executable, "environment", cwd=folder)
    run(*UV, "pip", "install", "--python", "environment", package, cwd=folder)
    return shutil.which("explorable", path=folder / "environment" / ("Scripts" if sys.platform == "win32" else "bin"))


def assert_the_poll_is_live(page):
    page.wait_for_function("window.explorable")
    page.evaluate("explorable.ready")
    before = page.locator("figure .mark-line path").last.get_attribute("d")
    page.get_by_role("slider", name="People asked").press("End")
    expect(page.locator("main")).to_contain_text(f"land within {1.96 * math.sqrt(0.52 * 0.48 / 2000):.1%} of")
    expect(page.locator("figure .mark-line path").last).not_to_have_attribute("d", before)


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_from_nothing_to_a_published_book(tmp_path, open_page, how):
    command, book = install(how, tmp_path), tmp_path / "book"
    run(command, "new", "book", cwd=tmp_path)
    assert str(tmp_path) not in (book / ".github/workflows/pages.yml").read_text()
    if how == "wheel":  # go on as the project's workflow does, with the copy that `new` left for it
        workflow = yaml.safe_load((book / ".github/workflows/pages.yml").read_text())
        script = next(step["run"] for step in workflow["jobs"]["build"]["steps"] if "run" in step)
        (vendored,) = book.glob(re.search(r"pip install (vendor\S+)", script)[1])
        shutil.rmtree(tmp_path / "environment")
        command = install_package(vendored, tmp_path)
    run(command, "build", cwd=book)
    run(command, "check", cwd=book)
    run(command, "export", "-o", "../book.html", cwd=book)
    run(command, "export", "--chapter", "poll", "-o", "../poll.html", cwd=book)
    run(command, "export", "--chapter", "poll", "--figure", "1", "-o", "../poll.json", cwd=book)

    assert "mark-line" in vl_convert.vegalite_to_svg(json.loads((tmp_path / "poll.json").read_bytes()))
    assert_the_poll_is_live(open_page(tmp_path / "poll.html"))
    moved = shutil.move(book / "site", tmp_path / "host/course/bayes")
    assert "Vega" in (moved / "licences.txt").read_text(encoding="utf-8")
    with hosting(tmp_path / "host") as host, previewing(book, [command]) as preview:
        for home in (moved / "index.html", f"{host}course/bayes/", preview, tmp_path / "book.html"):
            page = open_page(home)
            page.get_by_role("link", name="a poll and its margin of error").click()
            assert_the_poll_is_live(page)
