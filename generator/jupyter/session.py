"""One run's widgets, with their handlers and what each `Output` holds.

A widget keeps only its own settings. All that joins it to others is here, so code that uses one widget does not reach
the rest.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .. import mpl
from ..engine import (
    AuthorError,
    Moment,
    Output,
    Source,
    both,
    call,
    catching_errors,
    current_run,
    execute,
    failure_of,
    is_live,
    is_plain_run,
    negated,
    output,
    python_frames,
    showing_prints,
    tracing,
)
from .items import Routing, Text

Contents = dict[Any, list[Output]]  # by `Output` widget, or by the number of a block


@dataclass(eq=False)
class Handler:
    """A function that is called when any of some widgets changes, or when a button is clicked."""

    kind: Literal["interact", "observe", "click", "link", "share", "press"]
    function: Any  # the author's, if there is one
    owners: list[Any]
    names: Sequence[str] | None  # the settings that it observes; None for all
    run: Callable[[Any], None]  # takes the change, or the button
    uses: Sequence[Any] = ()  # further widgets that it works with
    line: int = 0
    arguments: dict[Any, str] = field(default_factory=dict)  # the name under which it takes each widget's value
    fixed: Sequence[Any] = ()  # what else it is called with
    button: Any = None  # that runs it, for `interact_manual`
    reaches: Sequence[Any] = ()  # the widgets that its code may use
    roots: Sequence[Any] = ()  # the widgets of its group that cells have displayed
    objects: Sequence[Any] = ()  # all else that it may use
    steers: set[tuple[Any, str]] = field(default_factory=set)  # the settings of sliders that follow it in the page
    moment: "CellMoment | None" = None  # when it was last called; or failing that, when its cell ended
    block_moment: "CellMoment | None" = None
    effects: "Effects" = field(default_factory=lambda: Effects())


@dataclass
class Effects:
    """What a handler has been seen to do to widgets."""

    writes: set[tuple[Any, str]] = field(default_factory=set)
    shown: list[Any] = field(default_factory=list)
    limits: list[tuple[Any, Any, Any]] = field(default_factory=list)  # sliders, with the ends that it has given them
    remembers: bool = False  # whether a second call, like the first, makes a difference
    flips: bool = False  # whether every second call undoes the one before
    is_idle: bool = True  # whether no call has shown or changed anything
    draws: list[Any] = field(default_factory=list)  # the random generators that it uses
    error: str = ""  # that it raised in its latest call


class CellMoment(Moment):
    """With matplotlib's settings and its current figure too."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._style = (matplotlib := sys.modules.get("matplotlib")) and dict.copy(matplotlib.rcParams)
        pyplot = sys.modules.get("matplotlib.pyplot")
        self.figure = pyplot.gcf() if pyplot and pyplot.get_fignums() else None  # the current one

    @contextmanager
    def revisited(self) -> Iterator[None]:
        style = {name: value for name, value in (self._style or {}).items() if name != "backend"}
        with super().revisited(), sys.modules["matplotlib"].rc_context(style) if style else nullcontext():
            if self.figure and (pyplot := sys.modules["matplotlib.pyplot"]).fignum_exists(self.figure.number):
                call(pyplot.figure, self.figure.number) if pyplot.gcf() is not self.figure else None
            yield


class Session:
    def __init__(self, source: Source, names: dict[str, Any], file: str, shows_errors: bool) -> None:
        self.shows_errors = shows_errors  # in place, where a handler raises; otherwise they stop the build
        self.source, self.names, self.file = source, names, file
        self.widgets: dict[int, Any] = {}  # by id, in the order that they were made
        self.referred: list[Any] = []  # the widgets that a `Reference` stands for
        self.handlers: list[Handler] = []
        self.links: list[tuple[Any, Any]] = []  # pairs of widgets that always have one value
        self.contents: Contents = {}
        self.cleared: set[int] = set()  # the blocks whose output a handler replaces
        self.early: dict[Any, Any] = {}  # the inputs of widgets that later cells follow
        self.unread: set[Any] = set()  # widgets whose values no later cell reads
        self.effects: list[Effects] = []  # of the handlers that are running
        # While handlers run with the controls' values: takes each change to a widget in its place.
        self.intercept: Callable[[Any, str, Any], None] | None = None
        self.is_traced = tracing() is not None
        self.keeps_figures = False  # whether a handler can change a figure that is already on the page
        self.is_following = False  # whether the chapter's own run is over

    @contextmanager
    def current(self) -> Iterator[None]:
        _sessions.append(self)
        try:
            yield
        finally:
            _sessions.pop()

    def line(self) -> int:
        """The line of the chapter's statement that is running."""
        tracer = tracing()
        traced = [line for file, line in (tracer.site() if tracer else ()) if file == self.file]
        native = [frame.f_lineno for frame in python_frames() if frame.f_code.co_filename == self.file]
        return (traced or native[::-1] or [0])[0]

    def add(self, handler: Handler) -> Handler:
        handler.line = self.line()
        retain(handler.function, *getattr(handler.function, "args", ()), getattr(handler.function, "keywords", None))
        self.handlers.append(handler)
        return handler

    def moment(self, handlers: Sequence[Handler]) -> CellMoment:
        functions = [each for handler in handlers for each in (handler.function, *handler.fixed)]
        return CellMoment(self.source, mpl.CANVAS, self.names, functions, lambda item: id(item) in self.widgets)

    def fire(self, handler: Handler, argument: Any) -> None:
        self.effects.append(handler.effects)
        try:
            handler.run(argument)
        finally:
            self.effects.pop()

    def run_at(self, line: int, action: Callable[[], None]) -> None:
        execute(self.file, self.names, line, action)

    def call_back(self, action: Callable[[], None]) -> None:
        """Run a handler's function. Where it raises, its error stands in place of all that it showed."""

        def flushed() -> None:
            with showing_prints():
                action()
            mpl.flush_figures()

        if not self.shows_errors:
            try:
                return flushed()
            except Exception as raised:
                if self.is_traced and is_plain_run():  # a piece of plain Python within a trace
                    raise AuthorError(raised, ()) from None
                raise
        logged = len(log := _log())
        error = catching_errors(flushed) if self.intercept else failure_of(flushed)
        if is_live(error) or error:
            end = len(log) if is_live(error) else logged
            mpl.flush_figures()  # those that it left unfinished
            del log[end:]
            output(Text((error,), is_error=True))
        for effects in self.effects[-1:] if not self.is_following else ():
            effects.error = error
        return None

    def end_block(self, block: int, is_shown: bool) -> None:
        self.route(self.take_log(), self.contents, block if is_shown else None)
        if waiting := [handler for handler in self.handlers if handler.block_moment is None]:
            moment = self.moment(self.handlers)
            for handler in waiting:
                handler.moment, handler.block_moment = handler.moment or moment, moment

    def take_log(self) -> list[Output]:
        taken = _log()[:]
        _log().clear()
        return taken

    def route(self, log: Sequence[Output], contents: Contents, place: Any) -> None:
        """Add a log to what each place holds. What goes to no `Output` widget goes to `place`."""
        places, own = [place], set[Any]()
        for entry in log:
            routing = entry.item
            if not isinstance(routing, Routing):
                if places[-1] not in own:  # a list may be shared with another case
                    own.add(places[-1])
                    contents[places[-1]] = list(contents.get(places[-1], ()))
                contents[places[-1]].append(entry)
            elif routing.action == "enter":
                places.append(routing.target)
            elif routing.action == "exit":
                places[1:] = places[1:-1]
            else:
                target = places[-1] if routing.target is None else routing.target
                contents[target] = [
                    each if _is_redrawn(each.item) else replace(each, when=both(each.when, negated(entry.when)))
                    for each in contents.get(target, ())
                    if entry.when is not True or _is_redrawn(each.item)
                ]

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Undo whatever happens to widgets meanwhile."""
        widgets, handlers, links = dict(self.widgets), self.handlers[:], self.links[:]
        settings = [(widget, dict(vars(widget))) for widget in widgets.values()]
        try:
            yield
        finally:
            self.widgets, self.handlers, self.links = widgets, handlers, links
            for widget, before in settings:
                vars(widget).clear()
                vars(widget).update(before)


_sessions: list[Session] = []


def _is_redrawn(item: Any) -> bool:
    """Whether it is an open figure that has been drawn on since it was shown, and so outlasts a clearing."""
    return "shown" in dir(item) and bool(getattr(getattr(item, "figure", None), "stale", False))


def _log() -> list[Output]:
    run = current_run()
    assert run is not None
    return run.outputs


def session() -> Session | None:
    return _sessions[-1] if _sessions else None


def retain(*values: Any) -> None:
    """Say that these will be used later though no variable holds them, so that data among them stays private."""
    if run := current_run():
        run.retained += values


def session_of(widget: Any) -> Session | None:
    """None for the copy of a widget that a precomputed call has."""
    current = session()
    return current if current and id(widget) in current.widgets else None
