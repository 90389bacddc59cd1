"""A digest of the software that a build runs on."""

import os
import platform
import sys
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from .cache import bytes_of, digest

THEME_FOLDER = Path(import_module(".theme", __package__).__path__[0])


def environment_digest() -> str:
    """Changes with Python, with any installed library, and with this package's own source."""
    return digest(own_digest(), libraries_digest())


@cache
def own_digest() -> str:
    sources = [bytes_of(entry.path) for entry in files_under(Path(__file__).parent, (".py",)).values()]
    words = (THEME_FOLDER / "words.toml").read_bytes()  # the ready-made scenarios show some
    return digest(sys.version, platform.machine(), words, *sources)


def files_under(folder: Path, suffixes: tuple[str, ...]) -> dict[str, os.DirEntry[str]]:
    """The files of an installed package, by name and in order. `rglob` would take longer than reading them."""
    found, pending = {}, [(str(folder), "")]
    for path, prefix in pending:
        for entry in list(os.scandir(path)):
            if entry.name.endswith(suffixes) and not entry.name.startswith("."):
                found[prefix + entry.name] = entry
            elif entry.name != "__pycache__" and entry.is_dir():
                pending.append((entry.path, f"{prefix}{entry.name}/"))
    return dict(sorted(found.items()))


@cache
def library_folders() -> tuple[Path, ...]:
    folders = map(Path, sys.path)
    return tuple(folder for folder in folders if folder.name in ("site-packages", "dist-packages") and folder.is_dir())


def libraries_digest() -> str:
    """It follows what is installed while a preview runs. The search path decides which module a name means."""
    times = tuple(folder.stat().st_mtime_ns for folder in library_folders())
    return digest(_installed(times), _SEARCH_PATH)


_SEARCH_PATH = os.environ.get("PYTHONPATH", "")


@lru_cache(maxsize=1)
def _installed(_times: tuple[int, ...]) -> str:
    # The name of a release's folder holds its version, and listing them is far quicker than reading them.
    records = sorted(path for folder in library_folders() for path in folder.glob("*-info"))
    # What was installed from a folder or an address can change and keep its version.
    unreleased = [path / "RECORD" for path in records if (path / "direct_url.json").exists()]
    return digest(*(path.name for path in records), *(path.read_bytes() for path in unreleased if path.exists()))
