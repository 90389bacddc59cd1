"""The words that the theme shows, and a site's translations of them."""

import re
import tomllib
from functools import cache

from ..errors import BuildError, did_you_mean
from ..settings import Settings
from .sources import THEME_FOLDER

_GAP = re.compile(r"\{(\w+)\}")


@cache
def default_words() -> dict[str, str]:
    return tomllib.loads((THEME_FOLDER / "words.toml").read_text(encoding="utf-8"))


def site_words(settings: Settings) -> dict[str, str]:
    defaults = default_words()
    problems = []
    for key, text in settings.words.items():
        if key not in defaults:
            fix = did_you_mean(key, defaults, "docs/theme.md says where they are listed")
            problems.append(settings.problem(("words", key), f"the theme has no word `{key}`", fix))
        elif unknown := sorted(set(_GAP.findall(text)) - set(_GAP.findall(defaults[key]))):
            fix = f'follow the original, "{defaults[key]}"'
            problems.append(settings.problem(("words", key), f"`{key}` has no gap `{{{unknown[0]}}}`", fix))
    if problems:
        raise BuildError(*problems)
    return defaults | dict(settings.words)


def fill(word: str, **gaps: object) -> str:
    return _GAP.sub(lambda gap: str(gaps[gap[1]]), word)
