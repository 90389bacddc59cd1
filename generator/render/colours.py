"""The page's colours as CSS variables, light and dark."""

import re

from ..palette import NEUTRALS, PALETTE

PAGE_COLOURS = {
    "paper": (NEUTRALS["paper"], "#16181d"),
    "panel": ("#f5f6f8", "#1f2229"),
    "ink": (NEUTRALS["ink"], "#e4e5e8"),
    "muted": (NEUTRALS["muted"], "#a3a9b4"),
    "edge": ("#858c96", "#757d8a"),
    "rule": (NEUTRALS["rule"], "#31353e"),
    "accent": ("#1559a8", "#8dbcf7"),
    "wash": ("#e9f1fc", "#202f45"),
}

# A colour may be a call with another inside it, such as color-mix(in srgb, var(--red), white).
_COLOUR = r"((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)"
_LIGHT_DARK = re.compile(rf"""(?<!["'])light-dark\({_COLOUR},{_COLOUR}\)""", re.IGNORECASE)
_PAINTED = re.compile(r"light-dark\([\w#]+, ?[\w#]+\)")


def colour_variables() -> str:
    """`:where` lets an author's plain `:root` rule win. Dark is for screens only, so print is always light."""
    colours = PAGE_COLOURS | dict(PALETTE)
    light = "color-scheme:light;--if-light:initial;--if-dark: ;" + "".join(
        f"--{name}:{pair[0]};" for name, pair in colours.items()
    )
    dark = "color-scheme:dark;--if-light: ;--if-dark:initial;" + "".join(
        f"--{name}:{pair[1]};" for name, pair in colours.items()
    )
    return (
        f":where(:root){{{light}}}"
        f"@media screen{{:where([data-theme=dark]){{{dark}}}}}"
        f"@media screen and (prefers-color-scheme:dark){{:where(:root:not([data-theme=light])){{{dark}}}}}"
    )


def with_fallback(stylesheet: bytes) -> bytes:
    """A stylesheet, and if it uses `light-dark()`, a copy for browsers without that, such as Safari before 17.5."""
    return stylesheet + _fallback(stylesheet.decode("latin-1")).encode("latin-1")


def figure_fallback(html: str) -> str:
    """CSS that does the same for the colours of a page's pictures, as they are built and as they are drawn again."""
    colours = sorted(set(_PAINTED.findall(html)))
    paints = ("fill", "stroke", "stop-color")
    return _fallback("".join(f'[{paint}="{colour}"]{{{paint}:{colour}}}' for colour in colours for paint in paints))


def _fallback(css: str) -> str:
    # In each mode one of the two variables is empty, and the other is unset and so gives way to its colour.
    plain, count = _LIGHT_DARK.subn(r"var(--if-light,\1) var(--if-dark,\2)", css)
    return f"\n@supports not (color:light-dark(red,red)){{{plain}}}" if count else ""
