"""References from one chapter to another: where each leads, what it reads, and what its preview shows."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape, unescape
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from ..markdown import Body, Destination, Label, Link, fill_gaps, fill_references, math_characters
from .addresses import CONTENT, href, relative, resolve, site_path
from .articles import Article
from .chapters import ChapterFile

# Other tools name a chapter without its suffix, or by the suffix that it had there.
_OTHER_SUFFIX = re.compile(r"(?:\.(?:qmd|[Rr]md|ipynb|rst))?$")
_UNCOPIED = re.compile(r'<sup class="footnote-mark".*?</sup>|<script\b.*?</script>|</?a\b[^<>]*>', re.DOTALL)
_TAG = re.compile(r"<[a-z][^<>]*>")
_LIVE = re.compile(r' (?:data-(?:slot|drag|set|cells)="[^"]*"|class="(?:live|set-link)")')
_ID = re.compile(r' id="|url\(#')
_SOURCE = re.compile(r' src="([^"]*)"')


class Resolved(Struct, frozen=True):
    """All that one chapter takes from the others."""

    destinations: Mapping[int, Destination]  # by place among its links
    previews: str  # hidden copies of the targets

    def applied_to(self, body: Body) -> Body:
        html = fill_references(body.html, self.destinations.get) + self.previews
        return replace(body, html=html, math_characters=body.math_characters | math_characters(self.previews))


class References:
    def __init__(self, articles: Sequence[Article], other_files: Iterable[str]) -> None:
        self._articles = {article.url: article for article in articles}
        self._other_files = set(other_files)
        self.owners: dict[str, list[Article]] = defaultdict(list)  # of each name that an author chose
        for article in articles:
            for name in article.page.body.names:
                self.owners[name].append(article)

    def find(self, link: Link, file: str) -> tuple[Article, str] | None:
        """The chapter and the anchor that a link in `file` points at, if both exist."""
        if link.is_image:
            return None
        target = resolve(link.target, file)
        if target and target.file in self._other_files:
            return None
        if target and target.in_content:
            as_chapter = _OTHER_SUFFIX.sub(".md", target.file, count=1)
            article = self._articles.get(site_path(target.file)) or self._articles.get(site_path(as_chapter))
            if article and (target.anchor in article.page.body.anchors or target.anchor in ("", "top")):
                return article, target.anchor
        owners = self.owners.get(name := name_in(link), [])
        owners = [owner for owner in owners if owner.file == file] or owners
        return (owners[0], name) if len(owners) == 1 else None

    def label(self, article: Article, anchor: str) -> Label | None:
        return article.page.body.labels.get(anchor) if anchor else Label(article.page.entry.title, article.number)

    def resolve(
        self, article: Article, words: Mapping[str, str], address: Callable[[str], str] | None = None
    ) -> Resolved:
        """`address` gives what to write for a link's target, in a chapter that is exported alone."""
        destinations, previews = {}, {}
        for index in article.page.body.references:
            link = article.page.body.links[index]
            if not (found := self.find(link, article.file)):
                destinations[index] = self._unresolved(link)
                continue
            (owner, anchor), preview = found, ""
            if (label := self.label(owner, anchor)) and label.preview:
                preview = anchor if owner is article else f"preview:{quote(owner.url)}:{anchor}"
                if owner is not article and preview not in previews:
                    copy = self._copy(label.preview, owner, words, preview, None if address else article.url)
                    previews[preview] = f'<div id="{escape(preview)}">{copy}</div>'
            target = resolve(link.target, article.file)
            path = "" if owner is article and anchor else quote(owner.file.removeprefix(CONTENT))
            typed = path + (target.query if target else "") + (f"#{anchor.replace('%', '%25')}" if anchor else "")
            written = address(typed) if address else href(typed, article.file)
            destinations[index] = Destination(self._text(link, article, words), written, preview)
        return Resolved(destinations, f"\n<div hidden>{''.join(previews.values())}</div>" if previews else "")

    def _unresolved(self, link: Link) -> Destination:
        """A link to a file, or one that the link checker reports."""
        return Destination(link.fallback, href="") if link.fallback else Destination(link.form)

    def _text(self, link: Link, article: Article, words: Mapping[str, str]) -> str:
        if not (found := self.find(link, article.file)):
            return self._unresolved(link).text
        owner, anchor = found
        label = self.label(owner, anchor) or Label(anchor)
        # "Figure 3.2" can only mean one figure, but every unnumbered chapter has a "Figure 1".
        is_unique = owner.number and label.number.partition(".")[0] == owner.number
        if owner is article or is_unique or not label.number or "{" not in link.form:
            return label.text(link.form)
        return fill_gaps(words["in_chapter"], {"name": label.text(link.form), "chapter": owner.page.entry.title})

    def _copy(self, html: str, owner: Article, words: Mapping[str, str], prefix: str, page: str | None) -> str:
        """Part of `owner` as it can stand in another page: with no links, no live values and ids of its own."""

        def source(found: re.Match[str]) -> str:
            if (target := resolve(unescape(found[1]), f"{CONTENT}/{owner.url}")) is None:
                return f'{found[0]} loading="lazy"'
            path = posixpath.relpath(target.file, CONTENT)
            return f' src="{quote(relative(path, page))}" loading="lazy"' if page else ""

        def tag(found: re.Match[str]) -> str:
            return _SOURCE.sub(source, _ID.sub(lambda start: f"{start[0]}{safe_prefix}", _LIVE.sub("", found[0])))

        safe_prefix, links = re.sub(r"\W", "-", prefix) + "-", owner.page.body.links
        html = fill_references(html, lambda index: Destination(self._text(links[index], owner, words)))
        return _TAG.sub(tag, _UNCOPIED.sub("", html))


def name_in(link: Link) -> str:
    """`#bayes` may be the name of something in another chapter, and in MyST so may `bayes`."""
    return unquote(link.target).removeprefix("#")


def referenced_chapters(article: Article, chapters: Iterable[ChapterFile]) -> list[ChapterFile]:
    """The other chapters that an article may take a text or an address from, found without running any."""
    links = [article.page.body.links[index] for index in article.page.body.references]
    links = [link for link in links if link.form or not re.search(r"\.(?:md|html)\b|/(?:#|$)", link.target)]
    targets = filter(None, (resolve(link.target, article.file) for link in links))
    paths = {
        site_path(file)
        for target in targets
        if target.in_content
        for file in (target.file, _OTHER_SUFFIX.sub(".md", target.file, count=1))
    }
    return [
        each
        for each in chapters
        if each.file != article.file
        and (site_path(each.file) in paths or any(may_name(each.data, link) for link in links))
    ]


def may_name(chapter: bytes, link: Link) -> bool:
    """Whether a chapter's source could give something the name that a link uses."""
    name = re.escape(name_in(link).encode()).replace(rb"\-", rb"[- ]")
    return bool(name and re.search(rb"""(?:[#({"']|: *)%b(?![\w-])""" % name, chapter))
