"""Writing a project to disk and running the real command on it."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

REPOSITORY = Path(__file__).parents[2]


def write_project(folder, files):
    """`files` maps paths inside the project to text (dedented) or bytes."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def explorable(*arguments, **options):
    command = [sys.executable, "-m", "explorable", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def build_site(folder, files):
    """Write and build a project, and return its site folder."""
    result = explorable("build", write_project(folder, files))
    assert result.returncode == 0, result.stderr
    return folder / "site"
