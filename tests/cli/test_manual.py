"""Every example in the manual builds.

Each page is one project. A four-backtick `markdown` fence is a chapter, and the page's bare `scenario` fences
make one more. A fence whose lead-in names a file, as in "In `content/helpers.py`:", is that file.
"""

import re
from contextlib import closing
from dataclasses import fields
from urllib.parse import unquote

import pytest

from explorable.build.context import BuildRun
from explorable.build.pipeline import make_site
from explorable.cli.cli import cli
from explorable.processes import Workers
from explorable.settings import Settings
from support.projects import REPOSITORY, write_project

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
FENCE = re.compile(
    r"(?:`(?P<file>(?:content|templates)/[^`\s]+\.\w+)`[^`\n]*:\n\n)?"
    r"^(?P<ticks>`{3,})(?P<kind>.*)\n(?P<body>(?s:.*?))^(?P=ticks)$",
    re.MULTILINE,
)


def projects_in(text):
    """The page's files as they stand before each is replaced by a later version, and at the end."""
    files, blocks = {}, []
    for number, fence in enumerate(FENCE.finditer(text)):
        if fence["kind"].startswith("scenario"):
            blocks.append(f"```{fence['kind']}\n{fence['body']}```\n")
        elif fence["file"] or (fence["ticks"], fence["kind"]) == ("````", "markdown"):
            if fence["file"] in files:
                yield dict(files)
            files[fence["file"] or f"content/example-{number}.md"] = fence["body"]
    if blocks:
        files["content/blocks.md"] = "\n".join(blocks)
    if files:
        yield files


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
