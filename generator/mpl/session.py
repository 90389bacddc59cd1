"""The figures of one run: the calls that draw them, and what is shown for each.

A figure that follows the controls is shown in the first of three ways that works.

1. As one chart, with live columns.
2. As a chart for each case, if a few values decide more than the page can follow. Its calls are replayed for each.
3. As matplotlib's own pictures, one for each state of its controls.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.artist import Artist

from ..engine import (
    Branch,
    Display,
    Unsupported,
    When,
    also,
    alternatives,
    call,
    cases_of,
    chosen,
    condition,
    count_cases,
    current_branch,
    greatest,
    holds_live,
    in_branch,
    is_live,
    kept,
    node_of,
    recorded,
    start_value,
    test_of,
    tracing,
    undecided,
    unusable,
)
from . import pictures
from .arrangement import can_arrange
from .backend import isolated
from .calls import Pen, PlotCall, Undecided
from .dispatch import apply, without_numbers
from .panels import scene_of
from .scene import Bitmap, Scene, Unfollowable
from .sheet import Sheet
from .stand_ins import example_of
from .steps import Reference, Replay, Step, StepLog, figures_in, open_figures

_MOST_CASES = 24


@dataclass(eq=False)
class _Episode:
    """The steps from a first live call until all figures are closed."""

    steps: list[Step] = field(default_factory=list)
    figures: set[Any] = field(default_factory=set)


class FigureSession:
    def __init__(self) -> None:
        self.pen, self.recorder = Pen(), StepLog()
        self.keeps_open = False
        self._episodes: list[_Episode] = []
        self._ending: Step | None = None  # of the last episode
        self._makers: dict[Any, Step] = {}  # by artist
        self._sizes: dict[Any, int] = {}  # by figure, how many artists it had after the last step
        self._displayed: dict[Any, Branch] = {}

    # Drawing

    @property
    def _episode(self) -> _Episode | None:
        has_ended = not self._episodes or (self._ending is not None and self._stands(self._ending))
        return None if has_ended else self._episodes[-1]

    def _stands(self, step: Step) -> bool:
        """Whether the tracer has not given up the attempt in which the step was made."""
        tracer = tracing()
        return not step.frozen.is_a_call or tracer is None or step in tracer.journal

    def is_live(self, item: Any) -> bool:
        return (
            self._episode is not None or self.recorder.knows(item) or any(f in self._sizes for f in figures_in([item]))
        )

    def draw(self, function: Any, args: Sequence[Any], kwargs: Any) -> Any:
        for index in (index for index, each in enumerate(args) if _chooses_artists(each)):
            # One of several objects, such as lists of artists, which no node can stand for.
            results = [
                self.draw(function, [*args[:index], case, *args[index + 1 :]], kwargs)
                for case in alternatives(args[index])
            ]
            return results[0] if len(results) == 1 else unusable("what this call returns follows a control")
        made = PlotCall(function, map(_kept, args), _kept(dict(kwargs)))
        step, before = self._record(made), (list(made.args), dict(made.kwargs))
        self.pen.is_exact = True
        try:
            result = apply(self.pen, made)
        except Unfollowable:  # which a replay will come to, if it needs this call
            self.pen.is_exact = False
            result = without_numbers(function(*example_of(before[0]), **example_of(before[1])), made.name)
        self._finish(step, result)
        step.is_exact = self.pen.is_exact
        return result

    def _record(self, made: PlotCall) -> Step:
        tracer = tracing()
        assert tracer is not None
        if self._episode is None:
            self._episodes.append(_Episode())
        episode, self._ending = self._episodes[-1], None
        figures = list(dict.fromkeys([*figures_in([made.owner, *made.args, *made.kwargs.values()]), *open_figures()]))
        if unknown := [figure for figure in figures if figure not in self._sizes]:
            episode.steps.append(self.recorder.adopt(unknown, tracer.site()))
        episode.figures.update(figures)
        episode.steps.append(step := self.recorder.record(made, tracer.site()))
        tracer.journal.append(step)
        self._look_for_changes(figures, step)
        return step

    def _look_for_changes(self, figures: Sequence[Any], step: Step) -> None:
        if any(self._sizes.get(figure, size := _size(figure)) != size for figure in figures):
            step.obstacle = "a call that is not known to draw has drawn on the same figure"

    def _finish(self, step: Step, result: Any) -> None:
        self.recorder.note_result(step, result)
        figures = self._episodes[-1].figures
        figures.update(open_figures(), figures_in([result]))
        for figure in figures:
            if self._sizes.get(figure) != (size := _size(figure)):
                self._sizes[figure] = size
                for artist in (part for axes in figure.axes for part in (axes, *axes._children[::-1][:2000])):
                    self._makers.setdefault(artist, step)

    # Showing

    def show(self) -> list[When]:
        """All open figures, which are then closed."""
        if self.keeps_open:
            return [item for figure in pictures.shown_figures() for item in self.display(figure)]
        episode = self._episode
        shown = list(self._shown(None, self._steps(episode.figures | {*open_figures()}, episode) if episode else []))
        self.close("all")
        return shown

    def close(self, figure: Any) -> None:
        """An episode ends here if no figure is left open, and all of it took place wherever this does."""
        if not tracing() or not (self._episode or (current_branch() and open_figures())):
            plt.close(figure)
            return
        step = self._record(PlotCall(plt.close, [figure], {}))
        plt.close(figure)
        self._finish(step, None)
        step.is_exact = step.branch is None
        others = (each for each in self._episodes[-1].steps if self._stands(each))
        if not open_figures() and all(undecided(step.branch, each.branch) == [] for each in others):
            self._ending = step

    def display(self, figure: Any) -> list[When]:
        if self.keeps_open and figure in self._displayed:
            return []
        shown = [When(True, _Final(self, figure))] if self.keeps_open else self.scenes(figure)
        self._displayed[figure], figure.stale = current_branch(), False
        return shown

    def scenes(self, figure: Any) -> list[When]:
        return list(self._shown(figure, self._steps({figure})))

    def _steps(self, figures: set[Any], *more: _Episode) -> list[Step]:
        """Those of each episode that had a hand in the figures."""
        found: list[_Episode] = []
        while new := [
            each for each in self._episodes if each not in found and (each.figures & figures or each in more)
        ]:
            found += new
            figures = figures.union(*(each.figures for each in new))
        steps = [step for each in self._episodes if each in found for step in each.steps]
        if steps:
            self._look_for_changes(list(figures), steps[-1])
        return steps

    def _shown(self, target: Any, steps: list[Step]) -> Iterator[When]:
        figures = [target] if target else pictures.shown_figures()
        if not steps:
            wanted = {figure: target is not None or self._is_new(figure) for figure in figures}
            yield from (When(is_new, _fixed(figure)) for figure, is_new in wanted.items() if is_new is not False)
            return
        tracer = tracing()
        assert tracer is not None
        standing = set(tracer.journal)
        made = [step for step in steps if step in standing or not step.frozen.is_a_call]
        is_exact = len(made) == len(steps) and current_branch() is None and all(step.is_exact for step in steps)
        made = [step for step in made if undecided(step.branch, current_branch()) is not None]
        references = self.recorder.references(target) if target else None
        try:
            if is_exact:
                yield from list(self._read(self.pen.sheet, figures, figures if not target else []))
            else:
                yield from list(_Cases(self, made, references).of({}))
        except Unfollowable as error:
            step = error.step or self._makers.get(error.artist) or made[-1]
            yield from _frames(made, references, step, str(error))

    def _is_new(self, figure: Any) -> Any:
        """A notebook's last value is not shown again as a figure that was left open."""
        return figure not in self._displayed or figure.stale or chosen(self._displayed[figure], False, True)

    def _read(self, sheet: Sheet, figures: Sequence[Any], originals: Sequence[Any]) -> Iterator[When]:
        for index, figure in enumerate(figures):
            wanted = self._is_new(originals[index]) if len(originals) == len(figures) else True
            is_drawn: Any = figure not in sheet.implicit
            for branch in sheet.implicit.get(figure, ()):
                is_drawn = True if is_drawn is True else chosen(branch, True, is_drawn)
            wanted = is_drawn if wanted is True else wanted & is_drawn
            for branch, value in (
                cases_of(test_of(wanted), 2) or () if is_live(wanted) else [(current_branch(), wanted)]
            ):
                if value:
                    with in_branch(branch):
                        yield When(condition(), _scene(figure, sheet))


def _chooses_artists(value: Any) -> bool:
    """Whether it is a live choice between artists, or between lists of them."""
    cases = value._cases.values if is_live(value) and value._cases else ()
    return any(_chooses_artists(case) or any(_artists_of(case)) for case in cases)


def _kept(value: Any) -> Any:
    if type(value) is dict:
        return {key: _kept(item) for key, item in value.items()}
    value = kept(value)
    return type(value)(map(_kept, value)) if type(value) in (list, tuple) and holds_live(value) else value


def _size(figure: Any) -> int:
    return sum(1 + len(axes._children) for axes in figure.axes)


def _scene(figure: Any, sheet: Sheet) -> Scene:
    scene = scene_of(figure, sheet, with_ticks=tracing() is not None)
    if not can_arrange(scene.panels):
        raise Unfollowable("its axes overlap")
    return scene


def _fixed(figure: Any) -> Scene:
    """A plain run draws no picture until it is asked for one."""
    try:
        scene = _scene(figure, Sheet())
    except Unfollowable:
        scene = Scene(picture=pictures.picture_of(figure) if tracing() else Bitmap("", 0, 0))
    scene.figure = None if tracing() else (figure, dict.copy(matplotlib.rcParams))
    return scene


@dataclass(eq=False)
class _Final(Display):
    """A figure as it stands at the end of the run."""

    session: FigureSession
    figure: Any

    @cached_property
    def shown(self) -> list[When]:
        return self.session.scenes(self.figure)


@dataclass
class _Cases:
    session: FigureSession
    steps: list[Step]
    target: Sequence[Reference] | None
    count: int = 1

    def of(self, decided: dict[Any, Any]) -> Iterator[When]:
        """The figures in the current branch. A replay that meets an open question is made again for each answer."""
        originals, step = [] if self.target else pictures.shown_figures(), None
        try:
            with isolated():
                pen, replay = Pen(is_replay=True, known=current_branch(), decided=decided), Replay()
                makers: dict[Any, Step] = {}
                for step in (step for step in self.steps if undecided(step.branch, pen.known) is not None):
                    if step.obstacle:
                        raise Unfollowable(step.obstacle)
                    with in_branch(also(step.branch)):
                        result = replay.make(step.frozen, step.holes, partial(_apply_or_split, pen))
                    makers |= {each: step for each in _artists_of(result) if each not in makers}
                figures, step = [replay.find(self.target)] if self.target else pictures.shown_figures(), None
                shown = list(self.session._read(pen.sheet, figures, originals))
        except Unfollowable as error:
            error.step = step or makers.get(error.artist)
            raise
        except Undecided as question:
            value = question.value if is_live(question.value) else test_of(question.value)
        else:
            yield from shown
            return
        cases = cases_of(value, _MOST_CASES)
        self.count += _MOST_CASES if cases is None else len(cases) - 1
        if cases is None or self.count > _MOST_CASES:
            refusal = Unfollowable(f"what it does follows {_names(value)} in a way that the page cannot repeat")
            refusal.step = step
            raise refusal
        for branch, each in cases:
            with in_branch(branch):
                yield from list(self.of(decided | {node_of(value): each}))


def _apply_or_split(pen: Pen, made: PlotCall) -> Any:
    """A call that cannot follow all of its arguments may do so once those that have few values are fixed."""
    made.args, made.kwargs = (
        list(map(pen.with_decided, made.args)),
        {k: pen.with_decided(v) for k, v in made.kwargs.items()},
    )
    given = list(filter(is_live, [*made.args, *made.kwargs.values()]))
    try:
        return apply(pen, made)
    except Unfollowable:
        pen.depend_on(current_branch())
        for value in (value for value in given if cases_of(value, _MOST_CASES)):
            raise Undecided(value) from None
        raise


def _artists_of(result: Any) -> Iterator[Any]:
    if isinstance(result, Artist):
        yield result
    elif isinstance(result, list | tuple):
        for item in result:
            yield from _artists_of(item)


def _names(value: Any) -> str:
    tracer = tracing()
    assert tracer is not None
    labels = [
        control.name or control.label for control in sorted(node_of(value).controls, key=lambda each: each.number)
    ]
    return ", ".join(f"`{label}`" for label in labels if label) or "a control"


def _frames(steps: list[Step], target: Sequence[Reference] | None, cause: Step, why: str) -> Iterator[When]:
    tracer = tracing()
    assert tracer is not None
    what = (
        f"`{cause.name}` cannot follow the controls, since {why}"
        if cause.frozen.is_a_call
        else f"this figure cannot follow the controls, since {why}"
    )
    for step in (step for step in steps if step.obstacle):
        fix = "draw it with matplotlib's own functions, or before the first call that follows a control"
        raise Unsupported(f"this figure cannot be drawn again for each position: {step.obstacle}", fix, site=step.site)
    given = [chosen(step.branch, recorded(tuple, step.holes), None) for step in steps]
    count, limit = count_cases(given) if holds_live(given) else 1, tracer.graph.limits.frames
    if count is None or count > limit:
        many = "too many pictures to count" if count is None else f"{count:,} pictures"
        what += f"; matplotlib would have to draw {many}, over the limit of {limit:,}"
        fix = "give the controls fewer positions, draw it with other calls, or raise `frames` under [limits]"
        raise Unsupported(what, fix, site=cause.site)
    drawn = call(pictures.replayed, pictures.script_of([step.frozen for step in steps], target), *given)
    number = call(len, drawn)
    if (most := greatest(number, limit)) is None:
        raise Unsupported(what, "draw it with other calls", site=cause.site)
    for index in range(most):
        is_there = index < number
        for branch, value in cases_of(test_of(is_there), 2) or () if is_live(is_there) else [(current_branch(), True)]:
            if value:
                with in_branch(branch):
                    start = start_value(drawn)[index]
                    yield When(
                        condition(),
                        Scene(picture=Bitmap(call(pictures.uri_of, drawn, index), start.width, start.height)),
                    )
