"""Following chapters that are renamed while the preview runs, so that an open page is not left on a dead address."""

from collections.abc import Sequence
from pathlib import Path

from ..build.articles import Article


class Renames:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._known: dict[str, Article] = {}  # by address: every chapter seen, until it turns up under another
        self._gone: set[str] = set()
        self.addresses: dict[str, str] = {}  # from the old to the new

    def follow(self, articles: Sequence[Article]) -> None:
        """A new chapter is one that has gone if it has its title, or if it is the only one to take its place."""
        present = {article.url: article for article in articles}
        new = [article for article in articles if article.url not in self._known]
        self._known |= present
        gone = {
            url for url in self._known.keys() - present.keys() if not (self._project / self._known[url].file).exists()
        }
        is_swap = len(new) == len(just_gone := gone - self._gone) == 1
        by_title = {self._known[url].page.entry.title: url for url in sorted(gone)}
        for article in new:
            if old := by_title.pop(article.page.entry.title, min(just_gone) if is_swap else None):
                del self._known[old]
                self.addresses = {start: article.url if end == old else end for start, end in self.addresses.items()}
                self.addresses[old] = article.url
        self._gone = gone
        self.addresses = {start: end for start, end in self.addresses.items() if start not in present}
