"""`explorable new`: a small working project."""

import json
import re
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import click

from .terminal import say

_WORKFLOW = ".github/workflows/pages.yml"
_STARTER = {
    "content/index.md": "index.md",
    "content/01-poll.md": "01-poll.md",
    "content/site.toml": "site.toml",
    "README.md": "readme.md",
    ".gitignore": "gitignore",
    _WORKFLOW: "pages.yml",
}
# An address that GitHub's machines can fetch. A password or token in it is dropped, since the file will be shared.
_PUBLIC_ADDRESS = re.compile(r"https://(?:[^/@]*@)?([\w.:-]+/[\w./~%+-]+)")


def new(folder: Path) -> None:
    if any((folder / "content").glob("*")):
        raise click.ClickException(f"{folder / 'content'} already has files; choose a new folder")
    source = installed_from(distribution("explorable").read_text("direct_url.json"))
    title = "".join(filter(str.isprintable, folder.resolve().name))
    fillings = {'"TITLE"': json.dumps(title, ensure_ascii=False), 'SOURCE: ""': f'SOURCE: "{source}"'}
    for name, original in _STARTER.items():
        text = (files(__package__) / "starter" / original).read_text(encoding="utf-8")
        for blank, filling in fillings.items():
            text = text.replace(blank, filling)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(text.encode())
        except FileExistsError:
            say(f"Kept your {name}.")
    say(f"Made a project in {folder}. In that folder, run `explorable serve` and edit content/01-poll.md.")
    if not source:
        say(f"Before publishing on GitHub Pages, fill in EXPLORABLE_SOURCE in {_WORKFLOW}.")


def installed_from(record: str | None) -> str:
    """What to give pip for this same explorable, from pip's record of its origin. Empty if that is private."""
    origin = json.loads(record or "{}")
    if not (address := _PUBLIC_ADDRESS.fullmatch(origin.get("url", ""))):
        return ""
    if control := origin.get("vcs_info"):
        return f"{control['vcs']}+https://{address[1]}@{control['commit_id']}"
    return f"https://{address[1]}"
