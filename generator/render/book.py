"""A whole site in one file. With scripts, js/book.js shows a page at a time. Without, chapters follow each other."""

import re
from collections.abc import Mapping
from html import escape, unescape
from urllib.parse import quote, unquote, urljoin, urlsplit

from markupsafe import Markup

from .assets import MATH_STYLES, Assets, data_uri, media_type
from .environment import Templates

_ARTICLE = re.compile(r'<article class="chapter">.*</article>', re.DOTALL)
_SCRIPT = re.compile(r"<(script|noscript)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[a-z][^<>]*>")
_ID = re.compile(r'(?: (?:id|for|name|aria-labelledby|aria-describedby)="|url\(#)')
_ADDRESS = re.compile(r'(?<= )(href|src)="([^"]*)"')


def book_file(templates: Templates, assets: Assets, site: Mapping[str, bytes]) -> str:
    pages = {path: data.decode() for path, data in site.items() if path.endswith(".html") and path != "404.html"}
    files = {path: data_uri(media_type(path), data) for path, data in site.items() if not path.endswith(".html")}
    order = sorted((path for path in pages if path != "contents.html"), key=lambda path: path != "index.html")
    return templates.render(
        "book.html",
        pages=pages,
        files=files,
        script=Markup(assets.script("book")),
        styles=[files[path] for path in (assets.path("theme", "css"), MATH_STYLES) if path in files],
        chapters=[(_prefix(path), Markup(_still(path, pages, files))) for path in order],
    )


def _prefix(path: str) -> str:
    return quote(path).replace("%", "") + ":"


def _still(path: str, pages: Mapping[str, str], files: Mapping[str, str]) -> str:
    """A page's text, with ids of its own and links that stay inside the file."""

    def address(found: re.Match[str]) -> str:
        target = urlsplit(urljoin(f"/{quote(path)}", unescape(found[2])))
        name = "" if target.netloc else unquote(target.path[1:])
        if name in pages:
            return f'{found[1]}="#{_prefix(name)}{escape(target.fragment)}"'
        return f'{found[1]}="{files[name]}"' if name in files else found[0]

    def tag(found: re.Match[str]) -> str:
        return _ADDRESS.sub(address, _ID.sub(lambda start: start[0] + _prefix(path), found[0]))

    article = _ARTICLE.search(pages[path])
    return _TAG.sub(tag, _SCRIPT.sub("", article[0])) if article else ""
