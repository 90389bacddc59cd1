"""STIX Two Math, cut down to the characters that a site's formulas use."""

import re
import string
from collections.abc import Iterable, Mapping
from html import unescape
from importlib.util import find_spec
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from unicodedata import decomposition, name

from ..cache import Cache, digest
from ..versions import environment_digest

_TOKEN = re.compile(r"<m(?!i>.<)(?:[ino]|text)\b[^<>]*>(?:<[^/<>][^<>]*>)*([^<]*)")
_LONE_LETTER = re.compile(r"<mi>(.)<")

# What a live value may show, and what the browser draws with no character in the MathML.
_ALWAYS = "0123456789.,%+-−∞ undefined\N{NO-BREAK SPACE}√"
_POWERS_OF_TEN = "×\N{THIN SPACE}⁻⁰¹²³⁴⁵⁶⁷⁸⁹()"
_LIVE_WORDING = re.compile(r'<mn class="live"[^<>]*>[^<0-9]*<')

# The variation selector that tells \mathscr from \mathcal.
_ROUNDHAND = 0xFE01

# A browser draws `<mi>x</mi>` with one of these.
_ITALICS = {
    chr(int(decomposition(chr(code)).split()[1], 16)): chr(code)
    for code in [0x210E, *range(0x1D434, 0x1D455), *range(0x1D456, 0x1D468), 0x1D6A4, 0x1D6A5, *range(0x1D6E2, 0x1D71C)]
}


def math_characters(html: str) -> frozenset[str]:
    """The characters that the formulas in some HTML need from the font. Empty if it has none."""
    tokens = {unescape(token) for token in set(_TOKEN.findall(html))}
    italics = {_ITALICS.get(letter, letter) for letter in _LONE_LETTER.findall(html)}
    numbers = _POWERS_OF_TEN if '<mn class="live"' in html else ""
    wording = string.ascii_letters if _LIVE_WORDING.search(html) else ""
    return frozenset("".join([*tokens, *italics, numbers, wording]))


def math_font(characters: Iterable[str], cache: Cache) -> bytes:
    """A WOFF2 file."""
    wanted = {*_ALWAYS, *characters}
    key = digest("math font", environment_digest(), "".join(sorted(wanted)))
    font: bytes | None = cache.get(key)
    if font is None:
        font = _subset(_source().read_bytes(), wanted)
        cache.put(key, font)
    return font


def math_font_licence() -> str:
    return Path(__file__).with_name("font-licence.txt").read_text(encoding="utf-8")


def _source() -> Path:
    # Importing ziamath would load the whole font, and only its file is wanted.
    package = find_spec("ziamath")
    assert package and package.origin
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"


def _subset(source: bytes, characters: set[str]) -> bytes:
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont
    from fontTools.ttLib.woff2 import WOFF2FlavorData

    font = TTFont(BytesIO(source), lazy=True, recalcTimestamp=False, recalcBBoxes=False)
    # Primes are always superscripts, and Chromium never asks for the glyphs that are drawn to be so.
    primes = {code: f"{font.getBestCmap()[code]}.ssty" for code in map(ord, "′″‴⁗")}
    # Browsers stretch the plain tilde, but the font has wide forms only of the combining one.
    tilde = {ord("~"): font.getBestCmap()[0x0303]}
    for table in font["cmap"].tables:
        if table.cmap:
            table.cmap.update(primes | tilde)
        elif table.format == 14:
            table.uvsDict[_ROUNDHAND] = _roundhand(font.getBestCmap(), font.getGlyphOrder())
    options = Options(hinting=False, name_IDs=[0, 1, 2, 13, 14])
    options.drop_tables += ["GDEF", "GPOS", "GSUB"]
    subsetter = Subsetter(options)
    subsetter.populate(unicodes=map(ord, characters))
    subsetter.subset(font)
    # Chromium will not stretch an arrow whose parts overlap by less than the font's own minimum.
    variants = font["MATH"].table.MathVariants
    for construction in variants.HorizGlyphConstruction:
        for left, right in pairwise(construction.GlyphAssembly.PartRecords if construction.GlyphAssembly else ()):
            left.EndConnectorLength = max(left.EndConnectorLength, variants.MinConnectorOverlap)
            right.StartConnectorLength = max(right.StartConnectorLength, variants.MinConnectorOverlap)
    font.flavor = "woff2"
    font.flavorData = WOFF2FlavorData(transformedTables=[])  # transforming them is slow, and saves little
    font.save(output := BytesIO())
    return output.getvalue()


def _roundhand(glyphs: Mapping[int, str], all_glyphs: Iterable[str]) -> list[tuple[int, str]]:
    """The font keeps these letters in a stylistic set, which a variation selector does not reach."""
    known = set(all_glyphs)
    script = (code for code in sorted(glyphs) if "SCRIPT CAPITAL" in name(chr(code), ""))
    return [(code, f"{glyphs[code]}.ss01") for code in script if f"{glyphs[code]}.ss01" in known]
