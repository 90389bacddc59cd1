"""One state of a project's settings and templates, with the tools that set chapters in them."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import markdown
from ..cache import digest
from ..errors import BuildError
from ..render.theme import Theme
from ..settings import SETTINGS_FILE, Settings
from ..versions import environment_digest
from .addresses import resolve, site_path
from .run import project_cache


class Press:
    def __init__(self, project: Path, settings: Settings) -> None:
        self.project, self.settings = project, settings
        self.cache = project_cache(project)
        published = replace(settings, css=_site_paths(settings.css), scripts=_site_paths(settings.scripts))
        self.theme = Theme(published, project, self.cache)
        self.key = digest(environment_digest(), self.theme.fingerprint, repr(settings))
        self._recent: dict[str, tuple[str, Any]] = {}

    def recall(self, place: str, key: str) -> Any:
        """A cache entry. The latest for each place stays in memory, so a preview reads only what has changed."""
        known, value = self._recent.get(place, ("", None))
        if known != key or value is None:
            self._recent[place] = key, (value := self.cache.get(key))
        return value

    def forget(self, place: str) -> None:
        self._recent.pop(place, None)

    @cached_property
    def typesetter(self) -> "markdown.Typesetter":
        return markdown.Typesetter(self.settings.macros, self.theme.words)

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_worker, (self.project, self.settings, self.key)


# Compiled templates and the Markdown machinery are costly to set up, so a process keeps its latest press.
_latest: dict[tuple[Path, str], Press] = {}


def open_press(project: Path, settings: Settings) -> Press:
    press = Press(project, settings)
    if (project, press.key) not in _latest:
        if settings.macros and (faults := list(markdown.macro_faults(settings.macros))):
            raise BuildError(*(settings.problem(("macros", name), what, "mend its TeX") for name, what in faults))
        _latest.clear()
    return _latest.setdefault((project, press.key), press)


def _in_worker(project: Path, settings: Settings, key: str) -> Press:
    return _latest.get((project, key)) or open_press(project, settings)


def _site_paths(targets: tuple[str, ...]) -> tuple[str, ...]:
    """Those that are not in content/ are left out. The link checker reports them."""
    found = (resolve(target, SETTINGS_FILE) for target in targets)
    return tuple(site_path(target.file) for target in found if target and target.in_content)
