"""Following links: where each leads, which files that publishes, and what is broken."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property, partial
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from ..errors import Problem, did_you_mean, is_notebook
from ..markdown import Link, links_in_html
from ..render.colours import with_fallback
from ..settings import SETTINGS_FILE, Settings
from .addresses import LocalTarget, href, is_chapter, relative, resolve, site_path, without_number
from .articles import Article
from .context import BuildRun
from .references import References, may_name, name_in
from .sources import ProjectFiles, is_inside
from .stylesheets import is_stylesheet, rewrite_references

_THIS_MACHINE = re.compile(r"file:|[A-Za-z]:(?:[\\/]|%5C)", re.IGNORECASE)
_DOMAIN = re.compile(r"www\..+|.+\.(?:com|org|net|edu|gov|io)")
# Each suggestion compares against every file, so there is a bound on how many are sought.
_MOST_SUGGESTIONS = 50


class Links:
    def __init__(
        self, run: BuildRun, sources: ProjectFiles, wanted: Collection[str], articles: Sequence[Article]
    ) -> None:
        """`wanted` are the chapters that belong in the site. Those with a problem have no article."""
        self._run = run
        self._articles = {article.url: article for article in articles}
        self._chapters = {site_path(file): file for file in wanted}
        self._drafts = {site_path(file) for file in sources.chapters} - self._chapters.keys()
        self._others = {normalize("NFC", file): file for file in sources.others}
        self.references = References(articles, self._others)
        self._generated: Collection[str] = ()
        self._owners: dict[str, str] = {}
        self._suggestions = 0
        self._linked_from_pages: list[tuple[str, Link, str]] = []
        self._unread: list[str] = []  # published files that may use others
        self.files: dict[str, bytes | Path] = {}  # the files that were linked to, by path in the site

    def follow_all(self, settings: Settings, links: Mapping[str, Sequence[Link]], generated: Collection[str]) -> None:
        """Note every problem, and gather the linked files. `generated` are the paths that the build itself makes."""
        self._generated = generated
        self._owners = dict.fromkeys(map(str.casefold, generated), "a file that the build makes")
        if settings.image and not settings.url:
            what = "social media need the whole address of `image`, so no page names it"
            self._run.warnings.append(settings.problem(("image",), what, "set `url` too"))
        image = (settings.image,) if settings.image else ()
        for key, targets in (("css", settings.css), ("scripts", settings.scripts), ("image", image)):
            for target in targets:
                if resolve(target, SETTINGS_FILE) is None:
                    what = f"`{target}` would make the site need the network"
                    self._run.problems.append(settings.problem((key,), what, "put a copy in content/, and name that"))
                else:
                    self._follow(SETTINGS_FILE, Link(target, settings.lines.get((key,), 1), is_image=True))
        for file, found in links.items():
            for link in found:
                self._follow(file, link)
        while self._unread:
            data = (self._run.project / (file := self._unread.pop())).read_bytes()
            if is_stylesheet(file):
                data = rewrite_references(data, partial(self._follow_from_stylesheet, file))
                self.files[site_path(file)] = with_fallback(data)
            else:
                for link in links_in_html(data.decode(errors="replace")):
                    self._follow_from_page(file, link)
        for file, link, path in self._linked_from_pages:
            if path not in self.files:
                what = f"`{link.target}` is not published"
                self._run.warnings.append(Problem(file, link.line, what, "link to it from a chapter too"))

    def _follow_from_page(self, file: str, link: Link) -> None:
        """A page of the author's own is copied as it is. What it shows is published, but not what it only links to."""
        if link.is_image:
            self._follow(file, replace(link, fallback=link.target))
        elif (target := resolve(link.target, file)) and target.file in self._others:
            self._linked_from_pages.append((file, link, site_path(target.file, as_file=True)))

    def _follow_from_stylesheet(self, file: str, target: str, line: int) -> str:
        self._follow(file, Link(target, line, is_image=True))
        return href(target, file)

    def _follow(self, file: str, link: Link) -> None:
        if fault := self._fault(file, link):
            found = self._run.warnings if link.fallback or is_notebook(file) else self._run.problems
            found.append(Problem(file, link.line, f"`{link.fallback or link.target}` {fault[0]}", fault[1]))

    def _fault(self, file: str, link: Link) -> tuple[str, str] | None:
        if _THIS_MACHINE.match(link.target):
            return "is a path on this computer", "copy the file into content/, and give its path from here"
        if found := self.references.find(link, file):
            if "{" in link.form and not link.fallback and not self.references.label(*found):
                return "is not a heading, equation or figure", "give the link a text"
            return None
        if len(owners := self.references.owners.get(name_in(link), [])) > 1 and link.target.startswith("#"):
            fix = f"rename one, or write `{relative(owners[0].file, file)}{link.target}`"
            return f"is a name in both {owners[0].file} and {owners[1].file}", fix
        if (target := resolve(link.target, file)) is None:
            return None
        if not target.in_content:
            return "is outside content/", self._suggestion(file, target, "move the file into content/")
        if target.file in self._others and is_notebook(target.file) and is_notebook(file):
            return "is not a chapter", "list it under `notebooks` in site.toml"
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
        path = site_path(file, as_file=True)
        if self._owners.get(path.casefold()) == file:
            return None
        if not is_inside(self._run.project, file):
            return "is reached by a link that leads out of the project", "copy the file into content/"
        if (owner := self._owners.setdefault(path.casefold(), file)) != file:
            return f"would be published as {path}, like {owner}", "rename it"
        self.files[path] = self._run.project / file
        if is_stylesheet(file) or file.lower().endswith((".html", ".htm")):
            self._unread.append(file)
        return None

    def _anchor_fault(self, file: str, link: Link, target: LocalTarget, article: Article) -> tuple[str, str] | None:
        anchors, anywhere = article.page.body.anchors, link.target.startswith("#")
        if target.anchor in anchors or target.anchor in ("", "top"):
            return None
        if anywhere and any(may_name(source, link) for source in self._unbuilt):
            return None
        known = [*anchors, *(self.references.owners if anywhere else ())]
        known = [f"#{name}" for name in known] if self._may_suggest() else []
        if anywhere and link.form:
            fix = (
                f"give something that name, with `{{{link.target}}}`, or `\\label{{{link.target[1:]}}}` in an equation"
            )
            return "points at nothing in any chapter", did_you_mean(link.target, known, fix)
        fix = did_you_mean(f"#{target.anchor.lower()}", known, "name one of its headings, equations or figures")
        return f"points at nothing in {article.file}", fix

    @cached_property
    def _unbuilt(self) -> list[bytes]:
        """The chapters that have no article. Their names are unknown, so a link to one cannot be called broken."""
        files = (file for path, file in self._chapters.items() if path not in self._articles)
        return [(self._run.project / file).read_bytes() for file in files]

    def _may_suggest(self) -> bool:
        self._suggestions += 1
        return self._suggestions <= _MOST_SUGGESTIONS

    def _suggestion(self, file: str, target: LocalTarget, otherwise: str) -> str:
        if not self._may_suggest():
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
