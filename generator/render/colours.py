"""The page's colours as CSS variables, light and dark."""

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


def colour_variables() -> str:
    """`:where` lets an author's plain `:root` rule win. Dark is for screens only, so print is always light."""
    colours = PAGE_COLOURS | dict(PALETTE)
    light = "color-scheme:light;" + "".join(f"--{name}:{pair[0]};" for name, pair in colours.items())
    dark = "color-scheme:dark;" + "".join(f"--{name}:{pair[1]};" for name, pair in colours.items())
    return (
        f":where(:root){{{light}}}"
        f"@media screen{{:where([data-theme=dark]){{{dark}}}}}"
        f"@media screen and (prefers-color-scheme:dark){{:where(:root:not([data-theme=light])){{{dark}}}}}"
    )
