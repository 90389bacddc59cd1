"""`explorable new`: a small working project."""

import json
from importlib.resources import files
from pathlib import Path

import click

from .terminal import say
from .wheel import write_wheel

_STARTER = {
    "content/index.md": "index.md",
    "content/01-poll.md": "01-poll.md",
    "content/site.toml": "site.toml",
    "README.md": "readme.md",
    ".gitignore": "gitignore",
    ".github/workflows/pages.yml": "pages.yml",
}


def new(folder: Path) -> None:
    if any((folder / "content").glob("*")):
        raise click.ClickException(f"{folder / 'content'} already has files; choose a new folder")
    title = "".join(filter(str.isprintable, folder.resolve().name))
    for name, original in _STARTER.items():
        text = (files(__package__) / "starter" / original).read_text(encoding="utf-8")
        text = text.replace('"TITLE"', json.dumps(title, ensure_ascii=False))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(text.encode())
        except FileExistsError:
            say(f"Kept your {name}.")
    if not any((folder / "vendor").glob("explorable-*.whl")):
        write_wheel(folder / "vendor")
    say(f"Made a project in {folder}. In that folder, run `explorable serve` and edit content/01-poll.md.")
