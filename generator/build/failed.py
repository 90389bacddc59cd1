"""Looking further into a chapter that has failed, so that its first problem does not hide the others."""

from dataclasses import replace

from ..errors import BuildError
from ..markdown import Link, read_chapter
from ..markdown.pieces import Piece, Target
from ..model import Outcome, Value
from .articles import typeset
from .manuscripts import Manuscript
from .press import Press
from .run import Run


def examine_failed(run: Run, press: Press, manuscript: Manuscript) -> list[Link]:
    """Note the problems of the chapter's text, whatever its Python would give, and return its links."""
    try:
        chapter = read_chapter(run.project, manuscript.file, manuscript.data, press.settings.limits)
    except BuildError:
        return []  # already noted
    chapter = replace(chapter, pieces=tuple(map(_without_controls, chapter.pieces)))
    blank = Outcome((Value(""),) * len(chapter.script.expressions), ((),) * len(chapter.script.blocks))
    try:
        typeset(press, chapter, blank, link=str)
    except BuildError as error:
        run.problems.extend(error.problems)
    return [Link(piece.address, piece.line) for piece in chapter.pieces if isinstance(piece, Target)]


def _without_controls(piece: Piece) -> Piece:
    return replace(piece, address="#") if isinstance(piece, Target) and piece.address.startswith("set:") else piece
