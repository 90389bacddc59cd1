"""What the tracer must know of a library that draws by changing objects of its own, as matplotlib does."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Canvas:
    """Code that can reach such a function or object is never precomputed, and a branch does not undo what it draws."""

    draws: Callable[[Any], bool] = lambda item: False
    # Those of a module's members that draw, given the attributes that some code names.
    named: Callable[[Any, Collection[str]], Iterable[Any]] = lambda module, attributes: ()
    may_draw: Callable[[Collection[str]], bool] = lambda attributes: False  # to judge by those attributes alone
    is_live: Callable[[Any], bool] = lambda item: False  # whether every call that uses it must be seen
    # Whether it must make a call itself, and the way to have it do so.
    takes: Callable[[Any, Sequence[Any], Mapping[str, Any]], bool] = lambda function, args, kwargs: False
    draw: Callable[[Any, Sequence[Any], Mapping[str, Any]], Any] = lambda function, args, kwargs: None
    # From an example of a live value, the value and a name: its method of that name if that draws, or None.
    method: Callable[[Any, Any, str], Any] = lambda example, owner, name: None
