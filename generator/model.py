"""The plain data that goes into and comes out of running a chapter's Python."""

from collections.abc import Callable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from .cache import Cache
from .errors import is_notebook
from .limits import Limits

Option = bool | int | float | str


class Block(Struct, frozen=True):
    line: int  # of the first line of code
    code: str
    # Its last value if that is a figure or the like; or all its output, as Jupyter does; or nothing at all.
    shows: Literal["displays", "all", "nothing"] = "displays"
    shows_value: bool = True
    shows_prints: bool = True
    may_raise: bool = False  # its error is then its output


class Expression(Struct, frozen=True):
    line: int
    source: str  # all that stands between the braces, format spec included
    blocks_above: int
    place: Literal["text", "maths", "look"] = "text"  # a look is an attribute such as `fill` or `style`


class Script(Struct, frozen=True):
    project: Path  # absolute
    file: str  # relative to the project: "content/a/02-coin.md"
    blocks: tuple[Block, ...]
    expressions: tuple[Expression, ...]

    @property
    def is_notebook(self) -> bool:
        return is_notebook(self.file)

    @property
    def folders(self) -> list[Path]:
        """Where its helper modules are: its own folder, and last content/ if it is in a project."""
        path = Path(self.file)
        return list(dict.fromkeys([self.project / path.parent, self.project.joinpath(*path.parent.parts[:1])]))

    @property
    def code(self) -> str:
        """All that decides its outcome, without the line numbers."""
        expressions = [(each.blocks_above, each.source, each.place) for each in self.expressions]
        return repr(([replace(block, line=0) for block in self.blocks], expressions))


class RunOptions(Struct, frozen=True):
    cache: Cache
    limits: Limits = field(default_factory=Limits)
    jobs: int = 1
    scheduler: str | None = None
    public: tuple[str, ...] = ()  # globs, from content/, of the data files that a page may hold; "**" for all
    words: Mapping[str, str] = {}  # of the ready-made scenarios, where not the English
    progress: Callable[[str, int, int], None] | None = None  # (what, calls done, calls in all)
    provisional: bool = False  # leave out the comparison with plain Python, for a result that is never reused


class Value(Struct, frozen=True):
    """A value in the text."""

    text: str  # at the starting state
    slot: int | None = None  # where the page's model holds its text; None if it never changes
    width: int = 0  # characters in the longest text seen, for a number; 0 for wording
    control: str | None = None  # the slider that dragging it moves
    rows: tuple[tuple[str, ...], ...] | None = (
        None  # of a matrix in maths, whose slot then holds the text of each entry
    )


class Prose(Struct, frozen=True):
    """Markdown from a scenario, with the values of its expressions in order."""

    markdown: str
    values: tuple[Value, ...] = ()


class ControlView(Struct, frozen=True):
    name: str
    kind: str  # names its macro in templates/partials/controls.html
    label: str  # text, with optional $maths$
    values: tuple[Option, ...]  # by position; for outcomes the names of 0 and 1; for a curve its x
    start: int | tuple[float, ...]  # a position, or the array itself
    text: str  # the starting value as shown
    width: int = 0  # characters in the longest value
    play: float = 0  # positions a second; 0 for no play button
    bounds: tuple[float, float] = (0, 0)  # outcomes: least and most items; curve: lowest and highest y
    # For a point, points or a matrix, whose `bounds` are the least and the most along the first axis:
    shape: tuple[int, ...] = ()
    ranges: tuple[tuple[float, float, float], ...] = ()  # lowest, highest and step (or 0); the items take them in turn


class Panel(Struct, frozen=True):
    controls: tuple[str, ...]


class Picture(Struct, frozen=True):
    """The starting state in one layout."""

    layout: str  # "wide" or "narrow"
    svg: str
    width: int
    height: int
    share: float  # of the layout's full width


class Summary(Struct, frozen=True):
    """What a text alternative can say without the author's help."""

    title: str = ""
    x: str = ""
    y: str = ""
    series: tuple[str, ...] = ()


class Drawing(Struct, frozen=True):
    """A finished chart."""

    pictures: tuple[Picture, ...]
    script: str  # JSON for the page's script, safe inside a <script> element
    scripts: tuple[str, ...]  # the names of those that the figure may load
    recipe: str  # JSON: the Vega-Lite spec, and where the model holds its rows and scalars
    summary: Summary
    off_scale: bool  # at the starting state
    drag: str  # the axes that dragging follows: "", "x", "y" or "xy"
    pin: bool
    has_rows: bool  # for a data table; Vega may make all of a chart's rows, or draw a map


class Figure(Struct, frozen=True):
    drawing: Drawing
    controls: tuple[str, ...]
    caption: Prose | None = None
    name: str | None = None  # for cross-references
    description: Prose | None = None  # the author's text alternative
    width: Literal["text", "wide"] = "wide"
    handles: tuple[str, ...] = ()  # the points that are dragged on it


class Column(Struct, frozen=True):
    heading: str  # text, with optional $maths$
    cells: tuple[str, ...] = ()  # at the starting state
    slot: int | None = None  # where the model holds its cells, as strings; None if the table never changes
    numeric: bool = False
    groups: tuple[str, ...] = ()  # the headings above its own, outermost first
    labels_rows: bool = False  # whether its cells are the headings of the rows


class Table(Struct, frozen=True):
    columns: tuple[Column, ...]
    controls: tuple[str, ...]
    caption: Prose | None = None
    name: str | None = None  # for cross-references

    @property
    def groups(self) -> list[list[tuple[str, int]]]:
        """The rows of headings above those of the columns, each heading with the number of columns under it."""
        depth = max(len(column.groups) for column in self.columns)
        paths = [("",) * (depth - len(column.groups)) + column.groups for column in self.columns]
        return [
            [(path[-1], len(list(run))) for path, run in groupby(path[: level + 1] for path in paths)]
            for level in range(depth)
        ]


class Guess(Struct, frozen=True):
    control: str  # a slider or a choice, whose label is the question
    guess: Value
    answer: Value
    explanation: Prose | None = None


class MarkingKey(NamedTuple):
    """A number that the page marks a reply by."""

    start: float
    slot: int | None = None  # where the page's model holds it; None if it never changes


class Question(Struct, frozen=True):
    prompt: Prose
    answer: Prose | None  # None for a choice
    keys: tuple[MarkingKey, ...]  # a number and its tolerance; or for each option, 1 if it is right
    options: tuple[Prose, ...] = ()
    hint: Prose | None = None
    explanation: Prose | None = None
    controls: tuple[str, ...] = ()
    name: str | None = None  # for cross-references
    percent: bool = False  # whether the reader types a percentage
    takes_shown: bool = False  # whether the answer as shown is right too, however its format rounds it


class Sound(Struct, frozen=True):
    wav: str  # the starting state, in base64. A live sound has it only if it is short, for readers with no scripts
    outline: str  # the points of a polygon
    seconds: float
    controls: tuple[str, ...]
    caption: Prose | None = None
    slots: tuple[int, int] | None = (
        None  # where the page's model holds the samples and the rate; None if they are fixed
    )
    normalize: bool = False


class Printout(Struct, frozen=True):
    parts: tuple[Value, ...]
    is_error: bool = False
    controls: tuple[str, ...] = ()


class Markup(Struct, frozen=True):
    """Output in Markdown or HTML, or as a label: text with optional $maths$."""

    language: Literal["markdown", "html", "label"]
    source: str  # at the starting state
    slot: int | None = None  # where the page's model holds the source; None if it never changes
    forms: tuple[tuple[str, ...], ...] = ()  # what the source can be, each as the pieces between its changing numbers
    controls: tuple[str, ...] = ()


class Notice(Struct, frozen=True):
    """Tells the reader that something is not as it is in the notebook."""

    word: str  # of the theme's
    controls: tuple[str, ...] = ()


class Case(Struct, frozen=True):
    item: "Shown"
    slot: int  # where the page's model holds whether it is shown
    at_start: bool
    controls: tuple[str, ...] = ()  # those that decide that


class Switch(Struct, frozen=True):
    """One place on the page, where the controls choose one of these things or none.

    Figures and tables share a number and a panel. Anything else has a switch of its own, with no panel.
    """

    cases: tuple[Case, ...]
    controls: tuple[str, ...] = ()


Shown = Panel | Figure | Table | Guess | Question | Sound | Printout | Markup | Notice | Switch


def cases_of(item: Shown) -> list[Shown]:
    """All that can stand in the item's place, with what stands there at the start first."""
    if not isinstance(item, Switch):
        return [item]
    return [case.item for case in sorted(item.cases, key=lambda case: not case.at_start)]


class TableReport(Struct, frozen=True):
    block: int  # index into the script's blocks; -1 for a value in the text
    offset: int  # lines below the block's first
    call: str
    controls: tuple[str, ...]
    entries: int
    size: int  # bytes, compressed


class BlockWarning(Struct, frozen=True):
    block: int
    offset: int  # lines below the block's first
    what: str
    fix: str


class Explanation(Struct, frozen=True):
    notes: Mapping[tuple[str, int], tuple[str, ...]]  # by file and line: what it costs the page, and why
    graph: str
    model: str


class Outcome(Struct, frozen=True):
    """All that a page needs from its Python. It holds no line numbers, so it outlives edits to the prose."""

    values: tuple[Value, ...] = ()  # one for each of the script's expressions
    shown: tuple[tuple[Shown, ...], ...] = ()  # one tuple for each block
    controls: Mapping[str, ControlView] = {}
    model: str = ""  # JSON for the browser's evaluator; empty if nothing needs it
    tables: tuple[TableReport, ...] = ()
    printed: str = ""  # what the scenarios wrote to standard output
    inputs: Mapping[str, str] = {}  # what was read, with digests; see inputs_unchanged
    warnings: tuple[BlockWarning, ...] = ()
