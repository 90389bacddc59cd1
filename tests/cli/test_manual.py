"""Every example in the manual builds, and so does the manual."""

import re
import subprocess
import sys
from contextlib import closing
from dataclasses import fields
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from explorable.build.context import BuildRun
from explorable.build.pipeline import make_site
from explorable.cli.cli import cli
from explorable.processes import Workers
from explorable.settings import Settings
from manual.examples import FENCE, projects_in
from support.projects import REPOSITORY, write_project

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


EXAMPLES = [
    pytest.param(files, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, files in enumerate(projects_in(page.read_text(encoding="utf-8")), 1)
]


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(1)) as pool:
        yield pool


@pytest.mark.parametrize("files", EXAMPLES)
def test_the_examples_build(tmp_path, workers, files):
    files = {"content/home.md": "# Home", **files}
    run = BuildRun(write_project(tmp_path, files), workers, scheduler=None, progress=lambda *_: None, drafts=True)
    site = make_site(run)
    run.stop_on_problems()
    assert {article.file for article in site.articles} == {name for name in files if name.endswith(".md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"`+[^`\n]*`+", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / unquote(path) if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_every_option_and_setting_is_documented():
    options = {option.opts[-1] for command in cli.commands.values() for option in command.params}
    commands = (REPOSITORY / "docs/commands.md").read_text(encoding="utf-8")
    assert [option for option in options if option.startswith("--") and option not in commands] == []
    settings = (REPOSITORY / "docs/settings.md").read_text(encoding="utf-8")
    assert [
        key.name for key in fields(Settings) if key.compare and not re.search(rf"`\[?{key.name}]?`", settings)
    ] == []


def test_the_manual_is_a_site_with_live_examples(tmp_path, open_page):
    subprocess.run([sys.executable, "-m", "manual", "-o", tmp_path], cwd=REPOSITORY, check=True)
    assert [
        page.stem for page in PAGES if page.stem != "README" and not (tmp_path / f"{page.stem}.html").exists()
    ] == []
    example = open_page(tmp_path / "tutorial.html").locator("iframe").first
    example.scroll_into_view_if_needed()
    box = example.content_frame.get_by_role("textbox")
    expect(example).to_have_attribute("style", re.compile("height"))
    box.fill("23")
    box.press("Enter")
    expect(example.content_frame.locator("main")).to_contain_text("probability 50.7%")
    assert open_page(tmp_path / "questions.html").locator(".question").count() > 0
