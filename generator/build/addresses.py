"""How names in content/ become paths in the site. Nothing here looks at the disk."""

import posixpath
import re
from collections.abc import Collection
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import quote, unquote

from msgspec import Struct

from ..errors import is_notebook

CONTENT = "content"
HOME = "index.html"

_FIXED_NAMES = (HOME, "contents.html")  # web hosts and the theme ask for these in lower case
_NUMBER = re.compile(r"(\d+(?:\.\d+)*+)[-_. ]+(?=[^-_. ])", re.ASCII)
_ELSEWHERE = re.compile(r"//|[A-Za-z][A-Za-z0-9+.-]*:")

_remembered = lru_cache(maxsize=20_000)  # a preview asks about every name again at each save


def is_chapter(file: str) -> bool:
    """Whether it is of a kind that can be one. A notebook is one only if site.toml lists it."""
    return file.lower().endswith(".md") or is_notebook(file)


def without_number(name: str) -> str:
    return name[found.end() :] if (found := _NUMBER.match(name)) else name


@_remembered
def site_path(file: str, as_file: bool = False) -> str:
    """`content/1-a/02-coin.md` is `a/coin.html`. Other files keep their own names."""
    *folders, name = normalize("NFC", file).split("/")
    if is_chapter(name) and not as_file:
        name = without_number(name.rpartition(".")[0]) + ".html"
        name = name.lower() if name.lower() in _FIXED_NAMES else name
    return "/".join([*map(without_number, folders[1:]), name])


@_remembered
def reading_order(file: str) -> list[tuple[bool, list[str | int], str]]:
    """In each folder the index comes first, then the rest by name, with numbers counted as numbers."""
    key = []
    for name in file.rpartition(".")[0].split("/"):
        pieces = re.split(r"([0-9]+)", name.casefold())
        natural = [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
        key.append((without_number(name).lower() != "index", natural, name))
    return key


def relative(path: str, page: str) -> str:
    """The way from one file to another, both given from the same root."""
    here, there = page.split("/")[:-1], path.split("/")
    shared = len(posixpath.commonprefix([here, there[:-1]]))
    return "/".join([".."] * (len(here) - shared) + there[shared:])


class LocalTarget(Struct, frozen=True):
    file: str  # relative to the project; it may not exist, or lie outside content/
    query: str  # with its question mark
    fragment: str  # with its hash sign

    @property
    def anchor(self) -> str:
        return normalize("NFC", unquote(self.fragment[1:]))

    @property
    def in_content(self) -> bool:
        return self.file.startswith(f"{CONTENT}/")


@_remembered
def resolve(target: str, file: str) -> LocalTarget | None:
    """What a link in `file` points at, or None if it leaves the site."""
    target = target.strip()
    if _ELSEWHERE.match(target):
        return None
    rest, hash_sign, fragment = target.partition("#")
    path, question_mark, query = rest.partition("?")
    path = unquote(path)
    if path:
        # Browsers do not look for a folder's index on disk, so the link has to name it.
        index = "index.md" if path.rpartition("/")[2] in ("", ".", "..") else ""
        folder = CONTENT if path.startswith("/") else posixpath.dirname(file)
        file = posixpath.normpath(f"{folder}/{path}/{index}")
    return LocalTarget(normalize("NFC", file), question_mark + query, hash_sign + fragment)


def linked_path(target: str, file: str, notebooks: Collection[str]) -> str:
    """Where a link from `file` leads. Markdown can offer a notebook that is no chapter as a file to download."""
    is_listed = any(normalize("NFC", each) == target for each in notebooks)
    return site_path(target, as_file=is_notebook(target) and not is_listed and not is_notebook(file))


def href(target: str, file: str, notebooks: Collection[str] | None = None) -> str:
    """The address to write for a link in `file`. Whether it leads anywhere is checked later."""
    found = resolve(target, file)
    if found is None or not found.in_content or target.startswith("#"):
        return target
    path = site_path(found.file) if notebooks is None else linked_path(found.file, file, notebooks)
    return quote(relative(path, site_path(file))) + found.query + found.fragment
