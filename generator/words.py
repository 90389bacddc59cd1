"""The words that the theme and the ready-made scenarios show, in a site's language."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from .errors import BuildError, did_you_mean
from .settings import Settings
from .versions import THEME_FOLDER

GAP = re.compile(r"\{(\w+)\}")
SCENARIO_PREFIX = "bayes_"  # of the words that a chapter's Python uses

_TRADITIONAL_CHINESE = re.compile(r"zh-(?:hant|tw|hk|mo)\b")
_current: ContextVar[Mapping[str, str]] = ContextVar("words")


@cache
def default_words() -> dict[str, str]:
    return tomllib.loads((THEME_FOLDER / "words.toml").read_text(encoding="utf-8"))


def translated_words(language: str) -> dict[str, str]:
    """Empty for a language that the theme lacks. Its Chinese is in simplified characters."""
    tag = language.lower()
    file = THEME_FOLDER / "languages" / f"{tag.partition('-')[0]}.toml"
    if _TRADITIONAL_CHINESE.match(tag) or not file.is_file():
        return {}
    return tomllib.loads(file.read_text(encoding="utf-8"))


def site_words(settings: Settings) -> dict[str, str]:
    defaults = default_words()
    problems = []
    for key, text in settings.words.items():
        if key not in defaults:
            fix = did_you_mean(key, defaults, "docs/theme.md says where they are listed")
            problems.append(settings.problem(("words", key), f"the theme has no word `{key}`", fix))
        elif unknown := sorted(set(GAP.findall(text)) - set(GAP.findall(defaults[key]))):
            fix = f'follow the original, "{defaults[key]}"'
            problems.append(settings.problem(("words", key), f"`{key}` has no gap `{{{unknown[0]}}}`", fix))
    if problems:
        raise BuildError(*problems)
    return defaults | translated_words(settings.language) | dict(settings.words)


def scenario_words(words: Mapping[str, str]) -> dict[str, str]:
    """Those of a site's words that can change what its Python gives."""
    defaults = default_words()
    return {key: text for key, text in words.items() if key.startswith(SCENARIO_PREFIX) and text != defaults[key]}


@contextmanager
def using_words(words: Mapping[str, str]) -> Iterator[None]:
    token = _current.set(default_words() | dict(words))
    try:
        yield
    finally:
        _current.reset(token)


def word(key: str) -> str:
    """A ready-made scenario's word, for the chapter that is running. Anywhere else it is English."""
    return (_current.get(None) or default_words())[SCENARIO_PREFIX + key]


def fill(word: str, **gaps: object) -> str:
    return GAP.sub(lambda gap: str(gaps[gap[1]]), word)
