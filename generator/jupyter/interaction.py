"""`interact` and its kin, which join widgets to a function, and the links that join widgets to each other."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import EnumType
from functools import partial
from inspect import Parameter, signature
from numbers import Integral, Real
from typing import Any

from ..engine import Display, call, direct
from . import containers, kinds
from .representation import cell_value, flush_figures, show
from .session import Handler, retain, session
from .widget import Reference, ValueWidget, Widget, is_same


class fixed(Display):
    def __init__(self, value: Any, **_: Any) -> None:
        self.value = value
        retain(value)

    def get_interact_value(self) -> Any:
        return self.value


class interactive(containers.VBox):
    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any] | None = None, /, **given: Any) -> None:
        super().__init__()
        given.pop("clear_output", None)
        arguments = {name: _widget(name, *rest) for name, *rest in _abbreviations(function, given)}
        out, options = containers.Output(), options or {}
        children = [widget for widget in arguments.values() if isinstance(widget, Widget)]
        children += (
            [kinds.Button(description=options.get("manual_name", "Run Interact"), is_closed=True)]
            if options.get("manual")
            else []
        )
        vars(self).update(f=function, out=out, children=(*children, out), kwargs_widgets=list(arguments.values()))
        vars(self).update(result=None, kwargs={}, args=[])
        _connect(function, arguments, out, self, bool(options.get("auto_display")), bool(options.get("manual")))

    def update(self, *_: Any) -> None:
        """The page is always up to date."""


@direct
def interactive_output(f: Callable[..., Any], controls: Mapping[str, Any]) -> containers.Output:
    _connect(f, dict(controls), out := containers.Output(), None, shows_result=False, is_manual=False)
    return out


class _Interact(Display):
    def __init__(self, options: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        self.opts, self.kwargs = options, given

    def __call__(self, function: Any = None, /, **given: Any) -> Any:
        if function is None:
            return _Interact(self.opts, {**self.kwargs, **given})
        widget = interactive(function, self.opts, **{**self.kwargs, **given})
        function = (
            function if hasattr(function, "__dict__") and not hasattr(function, "__self__") else partial(function)
        )
        function.widget = Reference(widget)
        show(widget)
        return function

    def options(self, **options: Any) -> "_Interact":
        return _Interact({**self.opts, **options}, self.kwargs)

    def widget(self, function: Callable[..., Any]) -> interactive:
        return interactive(function, self.opts, **self.kwargs)


interact = _Interact({"auto_display": True}, {})
interact_manual = interact.options(manual=True)


def _connect(
    function: Callable[..., Any],
    arguments: dict[str, Any],
    out: containers.Output,
    box: interactive | None,
    shows_result: bool,
    is_manual: bool,
) -> None:
    """Call the function now, as Jupyter does, and whenever one of its widgets changes."""
    current = session()
    if current is None:
        return

    def update(_: Any) -> None:
        values = {name: widget.get_interact_value() if box else widget.value for name, widget in arguments.items()}
        flush_figures()
        if not current.is_following:
            handler.moment = current.moment([handler])
        with out:
            out.clear_output()
            current.call_back(partial(call_with, values))
        if handler.moment and not current.is_following:
            handler.effects.remembers = handler.moment.has_passed()  # until a trial shows otherwise

    def call_with(values: dict[str, Any]) -> None:
        result = call(function, **values)
        flush_figures()
        if box is not None and not current.is_following:
            vars(box).update(result=result, kwargs=values)
        if shows_result:
            cell_value(result)

    owners = [widget for widget in arguments.values() if isinstance(widget, Widget)]
    handler = current.add(Handler("interact", function, owners, () if is_manual else ["value"], update, [out]))
    handler.arguments = {widget: name for name, widget in arguments.items()}
    handler.fixed = [each.value for each in arguments.values() if isinstance(each, fixed)]
    if is_manual and box:
        handler.button = box.children[-2]
        vars(box)["manual_button"] = handler.button
    else:
        current.fire(handler, None)


def _abbreviations(function: Callable[..., Any], given: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """For each argument: its name, what stands for its widget, and its default."""
    for name, parameter in signature(function).parameters.items():
        if parameter.kind is Parameter.VAR_KEYWORD:
            yield from ((key, value, Parameter.empty) for key, value in given.items())
        elif parameter.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            usual = parameter.annotation if parameter.default is Parameter.empty else parameter.default
            if (abbreviation := given.pop(name, usual)) is Parameter.empty:
                raise ValueError(f"cannot find widget or abbreviation for argument: {name!r}")
            yield name, abbreviation, parameter.default


def _widget(name: str, abbreviation: Any, default: Any) -> Any:
    if isinstance(abbreviation, fixed):
        return abbreviation
    widget = abbreviation if isinstance(abbreviation, ValueWidget) else _expanded(abbreviation, default)
    if widget is None:
        raise ValueError(f"{abbreviation!r} cannot be transformed to a widget")
    vars(widget)["description"] = widget.description or name
    return widget


def _expanded(given: Any, default: Any) -> ValueWidget | None:
    if isinstance(given, EnumType):
        return kinds.Dropdown(options=dict(given.__members__))
    if isinstance(given, type):
        kind = {str: kinds.Text, bool: kinds.Checkbox, int: kinds.IntText, float: kinds.FloatText}.get(given)
        return kind() if kind else None
    if isinstance(given, str | bool):
        return kinds.Text(given) if isinstance(given, str) else kinds.Checkbox(given)
    if isinstance(given, Real):
        number: Any = given
        return _slider(given, *(sorted([-number, 3 * number]) if number else (number, number + 1)))
    if isinstance(given, tuple):
        if len(given) not in (2, 3) or not all(isinstance(part, Real) for part in given):
            return None
        return _slider(default if isinstance(default, Real) else _middle(*given), *given)
    if not isinstance(given, Iterable):
        return None
    menu = kinds.Dropdown(options=given)
    if any(is_same(default, value) for value in menu.values):
        menu.value = default
    return menu


def _slider(value: Any, *limits: Any) -> kinds.Bounded:
    is_whole = all(isinstance(limit, Integral) for limit in limits)
    return (kinds.IntSlider if is_whole else kinds.FloatSlider)(value, *limits)


def _middle(low: Any, high: Any, step: Any = None) -> Any:
    middle = low + ((high - low) // 2 if isinstance(high - low, Integral) else (high - low) / 2)
    return middle if step is None else low + int((middle - low) / step) * step


class dlink(Display):
    """Copies a setting of one widget to another."""

    is_mutual = False

    def __init__(self, source: tuple[Any, str], target: tuple[Any, str], transform: Any = None) -> None:
        self.source, self.target = source, target
        transforms = transform if isinstance(transform, tuple) else (transform, None)
        current = session()
        if current is None:
            return
        self._copy(source, target, transforms[0])
        kinds_of_value = (kinds.Number, kinds.Checkbox, kinds.Selection)
        are_inputs = all(
            isinstance(widget, kinds_of_value) and not isinstance(widget, kinds.FloatProgress) and name == "value"
            for widget, name in (source, target)
        )
        is_shared = are_inputs and transform is None
        current.links += [(source[0], target[0])] if is_shared else []
        ways = [(source, target), (target, source)][: 1 + (self.is_mutual and are_inputs)]
        if self.is_mutual and not are_inputs and not isinstance(source[0], kinds_of_value):
            ways = [(target, source)]
        for (start, end), function in zip(ways, transforms, strict=False):
            run = partial(self._copy, start, end, function)
            current.add(Handler("share" if is_shared else "link", function, [start[0]], [start[1]], run, [end[0]]))

    @staticmethod
    def _copy(source: tuple[Any, str], target: tuple[Any, str], transform: Any, _: Any = None) -> None:
        value = getattr(*source)
        setattr(*target, call(transform, value) if transform else value)

    def unlink(self) -> None:
        if current := session():
            ends = {self.source[0], self.target[0]}
            current.links = [pair for pair in current.links if set(pair) != ends]
            current.handlers = [each for each in current.handlers if {*each.owners, *each.uses} != ends]


class link(dlink):
    is_mutual = True


class DisplayHandle(Display):
    """A display that a later one replaces."""

    def __init__(self, *objects: Any) -> None:
        show(place := containers.Output())
        self.place = place
        for item in objects:
            place.append_display_data(item)

    def update(self, item: Any, **_: Any) -> None:
        self.place.clear_output()
        self.place.append_display_data(item)
