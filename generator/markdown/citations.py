"""Citations by author and year, and the list of the works that a chapter cites."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..errors import Problem, did_you_mean
from ..settings import BibFile
from .body import fill_gaps
from .diagnostics import Diagnostics
from .references import quarto_reference
from .tokens import Citation, Cite

if TYPE_CHECKING:
    from .bibtex import Library, Person, Work

_MOST_NAMES = 20
_WHOLE_WORKS = ("book", "mvbook", "booklet", "collection", "proceedings", "manual", "techreport", "report", "thesis")
_THESES = {"phdthesis": "phd_thesis", "mastersthesis": "masters_thesis"}


class Citations:
    def __init__(self, files: tuple[BibFile, ...], words: Mapping[str, str], diagnostics: Diagnostics) -> None:
        self._files, self._words, self._diagnostics = files, words, diagnostics
        self.works: dict[str, Work] = {}  # those that are cited, by key
        self._authors: dict[str, str] = {}
        self._years: dict[str, str] = {}

    def gather(self, citations: Iterable[Citation]) -> None:
        """Find every work before any is written, since two of one author and year must be told apart."""
        for citation in citations:
            self._find(citation)
        self.works = dict(sorted(self.works.items(), key=lambda item: _order(item[1])))
        alike = defaultdict(list)
        for key, work in self.works.items():
            self._authors[key] = self._short_names(work)
            alike[self._authors[key], _year(work) or self._words["no_date"]].append(key)
        for (_, year), keys in alike.items():
            self._years |= {key: year + _letters(index) * (len(keys) > 1) for index, key in enumerate(keys)}

    def cite(self, cite: Cite, narrative: bool, suffix: str) -> str:
        """`suffix` is the HTML of what follows the year, such as a page."""
        authors, year = escape(self._authors[cite.key]), escape(self._years[cite.key])
        anchor = escape(f"cite:{cite.key}")
        link = f'<a class="citation" href="#{anchor}" data-preview="{anchor}" role="doc-biblioref">{{}}</a>'
        if cite.part == "none":
            return ""
        if cite.part == "both" and narrative:
            return (
                f"{link.replace('{}', authors)} ({year}{suffix})"
                if suffix
                else link.replace("{}", f"{authors} ({year})")
            )
        return link.replace("{}", {"year": year, "author": authors}.get(cite.part, f"{authors} {year}")) + suffix

    def listing(self, with_maths: Callable[[str], str]) -> str:
        items = (
            f'<li id="cite:{escape(key)}">{self._entry(work, with_maths)}</li>\n' for key, work in self.works.items()
        )
        return f'<ul class="references">\n{"".join(items)}</ul>'

    def _find(self, citation: Citation) -> None:
        cites = [cite for cite in citation.cites if not quarto_reference(cite, citation.line)]
        if not self._files:
            if citation.certain and cites:
                fix = 'name a BibTeX file in site.toml: bibliography = "refs.bib"'
                self._diagnostics.warn(citation.line, f"`{citation.typed}` is shown as typed", fix)
            return
        from .bibtex import load_library  # its libraries take 50 ms to import

        library = load_library(self._files)
        keys = [cite.key for cite in citation.cites]
        known = [key for key in (library.entries if "*" in keys else keys) if key in library]
        for key in known:
            if key not in self.works:
                self._take(library, key)
        if citation.certain or known:
            for key in (cite.key for cite in cites if cite.key not in library and cite.key != "*"):
                fix = did_you_mean(key, library.entries, "add it there, or write `\\@` if this is no citation")
                self._diagnostics.error(citation.line, f"the bibliography has no entry `{key}`", fix)

    def _take(self, library: "Library", key: str) -> None:
        if not self.works:
            self._diagnostics.warnings.update(library.faults.values())
        if isinstance(work := library.work(key), Problem):
            self._diagnostics.add(work)
        else:
            self.works[key] = work

    def _word(self, name: str, **gaps: str) -> str:
        return fill_gaps(self._words[name], gaps)

    def _short_names(self, work: "Work") -> str:
        names = [person.family for person in work.people("author") or work.people("editor")]
        if len(names) > 2 or names[1:] == ["others"]:
            return self._word("many_authors", first=names[0])
        if len(names) == 2:
            return self._word("two_authors", first=names[0], second=names[1])
        return names[0] if names else work.text("organization", "institution", "shorttitle", "title") or work.key

    def _full_names(self, people: list["Person"]) -> str:
        names = [", ".join(filter(None, [each.family, _initials(each.given), each.suffix])) for each in people]
        if len(names) > _MOST_NAMES or names[1:][-1:] == ["others"]:
            return self._word("many_authors", first=", ".join(names[:-1][:_MOST_NAMES]))
        return self._word("two_authors", first=", ".join(names[:-1]), second=names[-1]) if names[1:] else "".join(names)

    def _entry(self, work: "Work", with_maths: Callable[[str], str]) -> str:
        """Only what identifies the work. A library's abstracts, notes and paths of files are its owner's own."""

        def field(*names: str) -> str:
            return with_maths(work.text(*names))

        def italic(html: str) -> str:
            return html and f"<cite>{html}</cite>"

        def phrase(name: str, **gaps: str) -> str:
            return fill_gaps(escape(self._words[name], quote=False), gaps) if all(gaps.values()) else ""

        authors, editors = (escape(self._full_names(work.people(role))) for role in ("author", "editor"))
        title, journal, collection = field("title"), field("journal", "journaltitle"), field("booktitle")
        title = f"{title}: {field('subtitle')}" if field("subtitle") else title
        is_whole = work.kind in _WHOLE_WORKS or work.kind in _THESES or not (journal or collection)
        issue = field("number", "issue")
        volume = f"{field('volume')}({issue})" if issue and field("volume") else field("volume") or issue
        pages = re.sub(r" *[-–]+ *", "–", field("pages"))
        source = italic(journal) or ("" if is_whole else phrase("in_collection", title=italic(collection)))
        sentences = [
            f"{authors or editors or escape(self._authors[work.key])} ({escape(self._years[work.key])})",
            italic(title) if is_whole else title,
            phrase("edition", edition=field("edition")),
            ", ".join(filter(None, [source, volume, pages])),
            phrase("edited_by", names=editors) if authors else "",
            field("type") or (phrase(_THESES[work.kind]) if work.kind in _THESES else ""),
            "" if journal else field("publisher", "school", "institution", "organization", "howpublished"),
            field("note") if work.kind == "unpublished" else "",
        ]
        closed = (text if re.search(r"[.?!](?:</cite>)?$", text) else f"{text}." for text in sentences if text)
        link = f' <a href="{escape(address)}">{escape(address)}</a>' if (address := _address(work)) else ""
        return " ".join(closed) + link


def _year(work: "Work") -> str:
    return work.text("year") or work.text("date").partition("-")[0]


def _order(work: "Work") -> tuple[list[str], str, str]:
    names = [f"{person.family} {person.given}" for person in work.people("author") or work.people("editor")]
    names = names or [work.text("organization", "institution", "shorttitle", "title")]
    plain = (unicodedata.normalize("NFKD", name).casefold() for name in names)
    return ["".join(c for c in name if not unicodedata.combining(c)) for name in plain], _year(work), work.text("title")


def _initials(given: str) -> str:
    """`Pierre-Simon` is `P.-S.`, and `R.A.` is `R. A.`"""
    return " ".join(
        "-".join(f"{part[0]}." for part in name.split("-") if part)
        for name in re.findall(r"[^\s.]+(?:\.-[^\s.]+)*", given)
    )


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def _address(work: "Work") -> str:
    if doi := re.sub(r"^(?:https?://(?:dx\.)?doi\.org/|doi:)", "", work.text("doi")):
        return f"https://doi.org/{quote(doi, safe='/():;%')}"
    if re.match("https?://", url := work.text("url")):
        return url
    is_arxiv = work.text("archiveprefix", "eprinttype").lower() == "arxiv" and work.text("eprint")
    return f"https://arxiv.org/abs/{quote(work.text('eprint'))}" if is_arxiv else ""
