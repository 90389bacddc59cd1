"""The search index: a script that holds each section's plain text, loaded when a reader first searches."""

import json
from collections.abc import Iterable

from .pages import Page

INDEX = "assets/search-index.js"


def search_entry(page: Page) -> bytes:
    sections = [[section.id, section.heading, section.text] for section in page.body.sections]
    if page.entry.summary:
        sections = sections or [["", "", ""]]
        sections[0][2] = f"{page.entry.summary} {sections[0][2]}".strip()
    return json.dumps([page.entry.url, page.entry.title, sections], ensure_ascii=False, separators=(",", ":")).encode()


def search_index(entries: Iterable[bytes]) -> bytes:
    return b"document.currentScript.exports=[%b];" % b",".join(entries)
