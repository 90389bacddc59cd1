"""Following links: where each leads, which files that publishes, and what is broken."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import partial
from pathlib import Path
from unicodedata import normalize

from ..errors import Problem, did_you_mean
from ..markdown import Link
from ..settings import SETTINGS_FILE, Settings
from .addresses import Target, href, is_chapter, relative, resolve, site_path, without_number
from .articles import Article
from .context import BuildRun
from .sources import Sources, is_inside
from .stylesheets import is_stylesheet, rewrite_references

_THIS_MACHINE = re.compile(r"file:|[A-Za-z]:(?:[\\/]|%5C)", re.IGNORECASE)
_DOMAIN = re.compile(r"www\..+|.+\.(?:com|org|net|edu|gov|io)")
# Each suggestion compares against every file, so there is a bound on how many are sought.
_MOST_SUGGESTIONS = 50


class Links:
    def __init__(self, run: BuildRun, sources: Sources, wanted: Collection[str], articles: Sequence[Article]) -> None:
        """`wanted` are the chapters that belong in the site. Those with a problem have no article."""
        self._run = run
        self._articles = {article.url: article for article in articles}
        self._chapters = {site_path(file): file for file in wanted}
        self._drafts = {site_path(file) for file in sources.chapters} - self._chapters.keys()
        self._others = {normalize("NFC", file): file for file in sources.others}
        self._generated: Collection[str] = ()
        self._owners: dict[str, str] = {}
        self._unread_stylesheets: list[str] = []
        self.files: dict[str, bytes | Path] = {}  # the files that were linked to, by path in the site

    def labels(self, article: Article) -> dict[str, str]:
        """The text for each of an article's empty links to other chapters."""
        found = {
            link.target: self._label(link.target, article.file) for link in article.page.body.links if link.needs_label
        }
        return {target: label for target, label in found.items() if label}

    def follow_all(self, settings: Settings, links: Mapping[str, Sequence[Link]], generated: Collection[str]) -> None:
        """Note every problem, and gather the linked files. `generated` are the paths that the build itself makes."""
        self._generated = generated
        self._owners = dict.fromkeys(map(str.casefold, generated), "a file that the build makes")
        for key, targets in (("css", settings.css), ("scripts", settings.scripts)):
            for target in targets:
                if resolve(target, SETTINGS_FILE) is None:
                    what = f"`{target}` would make the site need the network"
                    self._run.problems.append(settings.problem((key,), what, "put a copy in content/, and name that"))
                else:
                    self._follow(SETTINGS_FILE, Link(target, settings.lines.get((key,), 1), is_image=True))
        for file, found in links.items():
            for link in found:
                self._follow(file, link)
        while self._unread_stylesheets:
            file = self._unread_stylesheets.pop()
            stylesheet = (self._run.project / file).read_bytes()
            self.files[site_path(file)] = rewrite_references(stylesheet, partial(self._follow_from_stylesheet, file))

    def _follow_from_stylesheet(self, file: str, target: str, line: int) -> str:
        self._follow(file, Link(target, line, is_image=True))
        return href(target, file)

    def _follow(self, file: str, link: Link) -> None:
        if fault := self._fault(file, link):
            self._run.problems.append(Problem(file, link.line, f"`{link.target}` {fault[0]}", fault[1]))

    def _fault(self, file: str, link: Link) -> tuple[str, str] | None:
        if _THIS_MACHINE.match(link.target):
            return "is a path on this computer", "copy the file into content/, and give its path from here"
        if (target := resolve(link.target, file)) is None:
            return None
        if not target.in_content:
            return "is outside content/", self._suggestion(file, target, "move the file into content/")
        if target.file in self._others:
            return self._publish(self._others[target.file])
        path = site_path(target.file)
        if path in self._articles:
            return self._anchor_fault(file, link, target, self._articles[path])
        if path in self._chapters or path in self._generated:
            return None
        if path in self._drafts:
            return "is a draft", "remove the link, or the draft's `draft: true`"
        if any(name.startswith(".") for name in target.file.split("/")):
            return "is hidden, and hidden files are never published", "rename it without the dot"
        return "does not exist", self._suggestion(file, target, "mend the path, or add the file")

    def _publish(self, file: str) -> tuple[str, str] | None:
        path = site_path(file)
        if self._owners.get(path.casefold()) == file:
            return None
        if not is_inside(self._run.project, file):
            return "is reached by a link that leads out of the project", "copy the file into content/"
        if (owner := self._owners.setdefault(path.casefold(), file)) != file:
            return f"would be published as {path}, like {owner}", "rename it"
        self.files[path] = self._run.project / file
        if is_stylesheet(file):
            self._unread_stylesheets.append(file)
        return None

    def _anchor_fault(self, file: str, link: Link, target: Target, article: Article) -> tuple[str, str] | None:
        anchors = article.page.body.anchors
        if target.anchor not in anchors and target.anchor not in ("", "top"):
            known = [f"#{anchor}" for anchor in anchors] if len(self._run.problems) < _MOST_SUGGESTIONS else []
            fix = did_you_mean(f"#{target.anchor.lower()}", known, "name one of its headings, equations or figures")
            return f"points at nothing in {article.file}", fix
        if link.needs_label and not self._label(link.target, file):
            return "is not a heading, equation or figure", "give the link a text"
        return None

    def _label(self, typed: str, file: str) -> str | None:
        target = resolve(typed, file)
        if not (target and target.in_content and (article := self._articles.get(site_path(target.file)))):
            return None
        return article.page.body.labels.get(target.anchor) if target.anchor else article.page.entry.title

    def _suggestion(self, file: str, target: Target, otherwise: str) -> str:
        if len(self._run.problems) >= _MOST_SUGGESTIONS:
            return otherwise
        likely = _likely_target(target.file, file, [*self._chapters.values(), *self._others.values()])
        return f"did you mean `{likely}{target.fragment}`?" if likely else otherwise


def _likely_target(missing: str, file: str, existing: Sequence[str]) -> str | None:
    """What to write in `file` in place of a link to `missing`."""
    typed = relative(missing, file)
    if _DOMAIN.fullmatch(typed.partition("/")[0]):
        return f"https://{typed}"
    missing = missing.replace("\\", "/")
    to_page = posixpath.splitext(missing)[1].lower() in (".md", ".html", "")
    by_name: dict[str, list[str]] = {}
    for candidate in existing:
        if is_chapter(candidate) == to_page:
            by_name.setdefault(_name(candidate), []).append(candidate)
    if not (close := get_close_matches(_name(missing), by_name, n=1)):
        return None
    return relative(max(by_name[close[0]], key=lambda found: SequenceMatcher(a=missing, b=found).ratio()), file)


def _name(file: str) -> str:
    """What is left without the folder, number, suffix and case. An index goes by its folder."""
    *_, folder, name = f"/{file}".casefold().split("/")
    stem = without_number(posixpath.splitext(name)[0])
    return without_number(folder) if stem == "index" else stem
