"""Calling a run's handlers with controls in place of its widgets' values.

The notebook has run as in Jupyter, with every widget at its start. For each group of widgets, this goes back to the
moment when their cell ran and finds what would be shown once the reader had set them all:

    for case in the values of the widgets whose handlers rearrange other widgets:    # usually there are none
        set those, as plain Python
        give every other widget that is on show a control, and call the handlers

Nothing of it lasts, so later cells have seen only the starting values.
"""

import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import inf, prod
from types import FunctionType
from typing import Any

from ..engine import (
    Output,
    When,
    both,
    call,
    in_branch,
    is_live,
    is_plain_run,
    provided,
)
from ..errors import UsageError
from . import containers, kinds
from .calling import Caller
from .groups import Group, find_groups, tree
from .inputs import Input, Inputs, label_of, limits_of, number_box, plan_entry, plan_input, within
from .items import Controls, Remark
from .layout import IDLE, Layout, block_items
from .open_figures import figure_states, figures_restored
from .session import Contents, Handler, Session
from .study import Study, ignores_its_argument, shows_inputs
from .treatments import LATER_CELLS, MOST_STATES, Followed, Strategy, Treatment
from .trials import Stuck, argument_for
from .widget import Widget


def follow_widgets(
    session: Session, blocks: int, treatments: Mapping[int, Treatment], followed: list[Followed]
) -> list[list[Any]]:
    """The items of each block. `followed` gains an entry as each group is begun."""
    views: dict[Output, list[Any]] = {}
    session.is_following = True
    for number, group in enumerate(find_groups(session)):
        followed.append(Followed({each.line for each in group.handlers}, {block for block, _ in group.roots}))
        with session.restored():
            views |= _Follower(session, group, treatments.get(number, Treatment()), followed[-1]).views()
    if views and (cause := treatments.get(LATER_CELLS, Treatment()).cause):
        next(iter(views.values())).append(replace(cause, what=f"later cells cannot follow a widget: {cause.what}"))
    cleared = {block: [each for each in session.contents[block] if each in views] for block in session.cleared}
    contents = session.contents | cleared
    return [block_items(contents.get(block, ()), views.__getitem__) for block in range(blocks)]


Path = Sequence[tuple[Widget, Input, Any]]  # the widgets that rearrange others, each with one of its values


class _Follower:
    def __init__(self, session: Session, group: Group, treatment: Treatment, followed: Followed) -> None:
        self.session, self.roots, self.treatment, self.followed = session, group.roots, treatment, followed
        self.inputs, self.is_bare = Inputs(), not group.handlers
        self.line = min((handler.line for handler in group.handlers), default=0)
        self.moment = max(group.handlers, key=lambda each: each.line).block_moment if group.handlers else None
        session.handlers = [] if treatment.strategy is Strategy.FIXED else group.handlers
        try:
            study = Study(session, counts_presses=not treatment.bounded_since)
        except Stuck:
            followed.is_stuck = True
            raise
        self.remarks, self.stand_ins = study.remarks, study.stand_ins
        self.results, self.drivers = study.results, study.drivers
        presses = [each.owners[0] for each in session.handlers if each.kind == "press"]
        followed.is_unbounded = bool(presses)
        self.strategy = Strategy.STORED if set(presses) - set(self.drivers) else treatment.strategy
        self.steered = {widget for each in session.handlers for widget, _ in each.steers} - self.results
        # Other handlers may work together through variables, so they all share one moment.
        self.has_own_moments = not self.drivers and all(each.kind in ("interact", "share") for each in session.handlers)
        self.caller = Caller(session, self.roots, self.line, self.results, self.steered, self.has_own_moments)

    def views(self) -> dict[Output, list[Any]]:
        """What stands in the place of each display of one of the group's widgets."""
        if (cause := self.treatment.cause) and self.treatment.strategy is Strategy.FIXED:
            self.remarks.append(replace(cause, what=f"this widget cannot work: {cause.what}", word="widget_fixed"))
        cases = list(self._cases((), self.drivers))
        self.followed.controls = list(self.inputs.made.values())
        self.followed.is_traced = self.strategy < Strategy.STORED and bool(self.inputs.made)
        # A control that chooses between the cases stands outside them, so that it stays put when it is moved.
        steady = {
            widget: chosen.controls
            for widget, chosen, _ in cases[0][0]
            if all(
                any(each is widget and other.scales == chosen.scales for each, other, _ in path) for path, _ in cases
            )
        }
        views: dict[Output, list[Any]] = {entry: [] for _, entry in self.roots}
        for run in self._runs():
            roots = [entry.item for entry in run]
            held = [each for root in roots for each in self._tree(root, self.session.contents) if each in steady]
            views[run[-1]] = [Controls(tuple(each for widget in held for each in steady[widget]))] if held else []
            for path, layout in cases:
                items = layout(roots, steady.keys()) if layout else []
                taken = _taken(path)
                views[run[-1]] += items if taken is True else [When(taken, item) for item in items]
        if self.treatment.strategy is Strategy.FIXED:  # that nothing follows its widgets is then no news
            views = {entry: [item for item in items if item is not IDLE] for entry, items in views.items()}
        views[self.roots[-1][1]] += dict.fromkeys(self.remarks)
        return views

    def _runs(self) -> Iterator[list[Output]]:
        """The displays that directly follow each other. Their controls can share one panel."""
        own = {entry for _, entry in self.roots}
        for block in dict.fromkeys(block for block, _ in self.roots):
            for (is_own, _), run in groupby(self.session.contents[block], lambda each: (each in own, id(each.when))):
                yield from [list(run)] if is_own else ()

    def _tree(self, root: Widget, contents: Contents) -> list[Widget]:
        return list(filter(None, (self.stand_ins.get(widget, widget) for widget in tree(root, contents))))

    def _remark(self, what: str, fix: str, line: int = 0, word: str = "") -> None:
        self.remarks.append(Remark(what, fix, word, line or self.line))

    # The cases

    def _cases(self, path: Path, drivers: Sequence[Widget]) -> Iterator[tuple[Path, Any]]:
        """Each with a function that lays out a widget as it stands in that case."""
        with self._in_case(path) as contents:
            shown = self._shown(contents)
            remaining = [(each, planned) for each in drivers if each in shown and (planned := plan_input(each))]
            if not remaining:
                yield path, self._follow(path, contents)
                return
            driver = remaining[0][0]
            chosen = self.inputs.make(driver, remaining[0][1], self._name(driver))
        for value in chosen.scales[0].values:
            yield from self._cases([*path, (driver, chosen, value)], [each for each in drivers if each is not driver])

    @contextmanager
    def _in_case(self, path: Path) -> Iterator[Contents]:
        session, contents = self.session, dict(self.session.contents)
        is_passed_by = is_plain_run() and _taken(path) is not True
        with (
            session.restored(),
            self.moment.revisited() if self.moment and not self.has_own_moments else nullcontext(),
            figures_restored(session, figure_states(session, session.handlers)) if is_passed_by else nullcontext(),
        ):
            for widget, chosen, value in path:
                old = widget.value
                vars(widget).update(chosen.settings(value))
                for handler in session.handlers[:]:
                    if widget in handler.owners:
                        with self._drawing_in(path):
                            fire = partial(session.fire, handler, argument_for(handler, widget, old))
                            session.run_at(handler.line, fire)
            self.caller.route(contents)
            yield contents

    def _drawing_in(self, path: Path) -> AbstractContextManager[None]:
        """All cases draw on the same open figures, so each must be a branch that the figure knows of."""
        is_shared = self.session.keeps_figures and is_live(taken := _taken(path))
        return in_branch(provided(taken)) if is_shared else nullcontext()

    def _shown(self, contents: Contents) -> list[Widget]:
        roots = [entry.item for _, entry in self.roots] + [entry.item for entry in contents.get(self.caller, ())]
        found = (self._tree(root, contents) for root in roots if isinstance(root, Widget))
        return list(dict.fromkeys(widget for widgets in found for widget in widgets))

    def _name(self, widget: Widget) -> str:
        arguments = (each.arguments[widget] for each in self.session.handlers if widget in each.arguments)
        variables = (name for name, value in self.session.names.items() if value is widget)
        return next(arguments, "") or next(variables, "")

    # One case

    def _follow(self, path: Path, contents: Contents) -> Any:
        shown, decided = self._shown(contents), {widget: chosen for widget, chosen, _ in path}
        handlers = self._active(shown, decided)
        for widget, low, high in (each for handler in handlers for each in handler.effects.limits):
            if widget in self.steered:  # its control must reach wherever its ends can go
                vars(widget).update(min=min(low, widget.min), max=max(high, widget.max))
        inputs = self._inputs(shown, handlers, decided)
        tabs = {
            widget: self.inputs.make(widget, planned, self._name(widget))
            for widget in shown
            if type(widget) in (containers.Tab, containers.Accordion) and (planned := _plan_tabs(widget))
        }
        if is_plain_run() and not _taken(path):
            return None
        if self.strategy is Strategy.STORED and inputs:
            self.caller.store(handlers, inputs, decided, contents)
        else:
            settings = {widget: each.settings(*each.controls) for widget, each in inputs.items()}
            with self._drawing_in(path):
                self.caller.run(handlers, settings, decided)
            self.caller.route(contents)
        # Widgets are put back before the next case, so they are laid out from a copy of their settings.
        layout = Layout(
            contents,
            self.session.early | decided | inputs | tabs,
            self.stand_ins,
            self.results,
            self.session.widgets.values(),
        )
        last = self.roots[-1][1].item
        after = [*contents.get(self.caller, ()), *(layout.correction(each) for each in inputs if each in self.steered)]
        return lambda roots, left_out: layout.items(roots, left_out, after if roots[-1] is last else ())

    def _active(self, shown: list[Widget], decided: Mapping[Widget, Input]) -> list[Handler]:
        """The handlers to call, each once and in order."""
        found: dict[Any, Handler] = {}
        for handler in self.session.handlers:
            owners = [each for owner in handler.owners for each in self._sharing(owner)]
            is_on_show = handler.kind == "click" or any(widget in shown for widget in (*owners, *handler.uses))
            is_done = handler.kind == "press" and handler.owners[0] in decided  # when this case was entered
            if handler.kind == "share" or not is_on_show or is_done:
                continue
            if shows_inputs(handler):
                if any(widget not in decided and plan_input(widget) for widget in handler.owners):
                    what = "this function makes new widgets, which only a short menu or a checkbox can decide"
                    self._remark(what, "make every widget outside it", handler.line, "widget_fixed")
                continue
            key: Any = handler
            if handler.kind == "interact" and not any(widget in shown for widget in handler.uses):
                key = handler.function, *handler.owners
            elif handler.kind not in ("interact", "press") and ignores_its_argument(handler.function):
                key = handler.function
                handler = replace(handler, reaches=[*handler.reaches, *handler.owners, *_owners(found.get(key))])
            found[key] = handler

        def turn(handler: Handler) -> tuple[bool, ...]:
            """Those that set widgets come before those that read them."""
            follows_result, is_free = (
                not self.results.isdisjoint(handler.owners),
                decided.keys().isdisjoint(handler.owners),
            )
            return handler.kind == "press", handler.kind != "link" and not handler.steers, follows_result, is_free

        return sorted(found.values(), key=turn)

    def _sharing(self, widget: Widget) -> list[Widget]:
        """The widgets that are linked so as to have this one's value, itself included."""
        found = [widget]
        for each in found:
            found += [other for pair in self.session.links if each in pair for other in pair if other not in found]
        return found

    def _inputs(
        self, shown: list[Widget], handlers: list[Handler], decided: Mapping[Widget, Input]
    ) -> dict[Widget, Input]:
        used = {widget for handler in handlers for widget in (*handler.owners, *handler.reaches)}
        planned: dict[Widget, Input] = {}
        members: dict[Widget, list[Widget]] = {}
        for widget in shown:
            linked = self._sharing(widget)
            is_used = not used.isdisjoint(linked) or sum(each in shown for each in linked) > 1
            is_used |= self.is_bare and widget in self.session.unread  # it does nothing in the notebook either
            if (
                not is_used
                or widget in self.session.early
                or any(each in (*decided, *self.results, *planned) for each in linked)
            ):
                continue
            play = max((1000 / max(each.interval, 20) for each in linked if isinstance(each, kinds.Play)), default=0)
            first = min(linked, key=lambda each: (not isinstance(each, kinds.Bounded), isinstance(each, kinds.Play)))
            may_type = not self.treatment.bounded_since and self.strategy is Strategy.TRACED and len(linked) == 1
            if may_type and (typed := plan_entry(widget, (each for h in handlers for each in _constants(h)))):
                planned[widget], members[widget], self.followed.is_unbounded = typed, linked, True
            elif found := plan_input(first, play):
                planned[first], members[first] = found, linked
                self._remark_on_range(first)
            elif isinstance(widget, _UNCONTROLLED) and not widget.disabled:
                what = f"`{label_of(widget) or self._name(widget)}` stays at its starting value"
                fix = f"a page has no control for a `{type(widget).__name__}`; offer its values in a `Dropdown`"
                if self.treatment.bounded_since and plan_entry(widget, ()):
                    what, fix = f"{what}, since {self.treatment.bounded_since}", "offer its values in a `Dropdown`"
                self._remark(what, fix, word="widget_fixed")
        states = prod(each.states for each in planned.values())
        self.followed.states = max(self.followed.states, states)
        if (most := min(MOST_STATES.get(self.strategy, inf), self.treatment.most_states)) < inf:
            cases = prod(each.states for each in decided.values())
            planned = within(planned, int(most // cases), may_leave_out=self.strategy is Strategy.STORED)
            if prod(each.states for each in planned.values()) < states:
                cause = self.treatment.cause or Remark("every press of a button is stored", "use fewer controls")
                if not self.session.shows_errors:  # in a scenario, whose sliders keep all their steps
                    raise UsageError(cause.what, cause.fix)
                what = f"these sliders have fewer steps than in the notebook, since {cause.what}"
                self.remarks.append(replace(cause, what=what, word="widget_coarser", line=cause.line or self.line))
        self.followed.kept_states = max(self.followed.kept_states, prod(each.states for each in planned.values()))
        made = {widget: self.inputs.make(widget, each, self._name(widget)) for widget, each in planned.items()}
        return {member: made[widget] for widget in made for member in members[widget]}

    def _remark_on_range(self, widget: Widget) -> None:
        if box := number_box(widget):
            low, high = limits_of(box)
            name = label_of(widget) or self._name(widget) or type(widget).__name__
            what = f"`{name}` takes only numbers from {low:g} to {high:g}"
            self._remark(what, f"give it bounds of its own, with `Bounded{type(box).__name__}`")


_UNCONTROLLED = (kinds.Text, kinds.Unfollowed, kinds.SelectMultiple)


def _taken(path: Path) -> Any:
    taken = True
    for _, chosen, value in path:
        taken = both(taken, call(operator.eq, chosen.controls[0], value))
    return taken


def _constants(handler: Handler) -> Iterator[str | float]:
    """The texts and numbers that are written in its code, such as the answer to a quiz."""
    codes = [each.__code__ for each in handler.objects if type(each) is FunctionType]
    return (
        each for code in codes for each in code.co_consts if type(each) in (str, int, float) and len(str(each)) < 80
    )


def _owners(handler: Handler | None) -> Sequence[Widget]:
    return handler.reaches if handler else []


def _plan_tabs(tabs: Any) -> Input | None:
    titles = [tabs.get_title(index) or str(index + 1) for index in range(len(tabs.children))]
    menu = kinds.ToggleButtons(
        options=list(zip(titles, range(len(titles)), strict=True)), index=tabs.selected_index or 0
    )
    return plan_input(menu) if titles else None
