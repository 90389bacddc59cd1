"""HTML that was written for another page, made fit for ours: it is balanced, runs nothing and fetches nothing."""

import re
from functools import cache
from html import escape, unescape

import nh3

_TAGS = """
    audio big font input label meter picture progress section source tfoot video wbr address
    math annotation menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics
    svg circle clipPath defs ellipse g line linearGradient marker mask path pattern polygon polyline radialGradient rect
    stop symbol text textPath title tspan use
"""
_ATTRIBUTES = """
    align alt bgcolor border cellpadding cellspacing checked class color colspan controls dir disabled face height
    hidden href id lang loop max min name open poster role rowspan scope size src start style tabindex title type
    valign value width accent accentunder columnalign columnspan depth display displaystyle fence form largeop
    linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize minsize movablelimits notation rspace
    scriptlevel separator stretchy symmetric voffset clip-path cx cy d dominant-baseline dx dy fill fill-opacity
    fill-rule font-family font-size font-style font-weight gradientUnits marker-end marker-start markerHeight
    markerWidth offset opacity orient points preserveAspectRatio r refX refY rx ry stop-color stroke stroke-dasharray
    stroke-linecap stroke-linejoin stroke-opacity stroke-width text-anchor transform viewBox x x1 x2 y y1 y2
"""
_REMOTE = re.compile(r"[\s\x00-\x1f]*(?:[/\\]{2}|(?!data:)[a-z][a-z0-9+.\t\n-]*:)", re.IGNORECASE)
_FETCHING = re.compile(r"""url\((?!\s*["']?(?:#|data:))|image-set|@import|\\""", re.IGNORECASE)
_TAG = r"""(?:[^<>"']|"[^"]*"|'[^']*')*>"""
_LINK_OR_EMBEDDING = re.compile(rf"</a\s*>|<(a|img|iframe|embed|object|video|audio|source)\b{_TAG}", re.IGNORECASE)
_STYLE = re.compile(r"<style\b[^<>]*>([^<]*)</style>", re.IGNORECASE)


def contained(html: str, keeps_styles: bool = False) -> str:
    """A remote image or frame becomes a link. A stylesheet that is kept applies only within the parent element."""
    sheets = [sheet for sheet in _STYLE.findall(html) if keeps_styles and _is_harmless(sheet)]
    return "".join(f"<style>@scope{{{sheet}}}</style>" for sheet in sheets) + _cleaner().clean(_with_links(html))


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS | set(_TAGS.split()),
        clean_content_tags={"script", "style", "iframe", "noscript", "template"},
        attributes={"*": set(_ATTRIBUTES.split())},
        generic_attribute_prefixes={"aria-", "data-reference", "data-preview"},
        attribute_filter=_attribute,
        url_schemes=nh3.ALLOWED_URL_SCHEMES | {"data", "about"},
        link_rel=None,
    )


def _attribute(tag: str, name: str, value: str) -> str | None:
    is_loaded = name in ("src", "poster") or (name == "href" and tag != "a")
    is_styling = name in ("style", "fill", "stroke", "clip-path", "marker-start", "marker-end")
    return None if (is_loaded and _REMOTE.match(value)) or (is_styling and _FETCHING.search(value)) else value


def _is_harmless(sheet: str) -> bool:
    depth = 0
    for brace in re.findall("[{}]", re.sub(r"""/\*.*?\*/|"[^"]*"|'[^']*'""", "", sheet, flags=re.DOTALL)):
        if (depth := depth + (1 if brace == "{" else -1)) < 0:
            return False
    return not _FETCHING.search(sheet)


def _with_links(html: str) -> str:
    in_link = False

    def replaced(tag: re.Match[str]) -> str:
        nonlocal in_link
        name = (tag[1] or "/a").lower()
        in_link = name == "a" if name in ("a", "/a") else in_link
        address = _value(tag[0], "src") or _value(tag[0], "data")
        if not address or not (_REMOTE.match(address) or name in ("iframe", "embed", "object")):
            return tag[0]
        text = escape(_value(tag[0], "alt") or _value(tag[0], "title") or address.rstrip("/").rpartition("/")[2][:60])
        link = text if in_link else f'<a href="{escape(address)}">{text}</a>'
        return link + ("<iframe>" if name == "iframe" else "")

    return _LINK_OR_EMBEDDING.sub(replaced, html)


def _value(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.IGNORECASE)
    return unescape("".join(found.groups(""))).strip() if found else ""
