"""Sentences in the site's language, around values that may be live."""

from ...words import GAP


def sentence(template: str, **gaps: str) -> str:
    """The template with its gaps filled. Joining with `+` lets the page follow each live part by itself."""
    pieces = GAP.split(template)
    text = pieces[0]
    for index in range(1, len(pieces), 2):
        text = text + gaps[pieces[index]] + pieces[index + 1]
    return text
