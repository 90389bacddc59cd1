"""A question that the page marks: checking what the author gave, and turning it into what the page shows."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from .engine import Display, Precision, call, controls_of, is_live, is_plain_run, possible_values, start_value
from .errors import UsageError, did_you_mean
from .model import MarkingKey, Question

_DEFAULT_SHARE = 0.01  # of the answer, by which a reply may miss it


@dataclass(frozen=True, eq=False)
class QuestionRequest(Display):
    """Its texts are `displays.Quoted`, and its numbers may be live."""

    prompt: Any
    answer: Any  # as the page shows it; None for a choice
    options: tuple[Any, ...]
    keys: tuple[Any, ...]  # a number and its tolerance; or for each option, whether it is right
    takes_shown: bool
    percent: bool
    hint: Any
    explanation: Any
    controls: Any
    name: str | None

    def followed(self) -> set[str]:
        """The names of the controls that change what is asked."""
        quotes = (quote.text for text in (self.prompt, *self.options) for quote in text.quotes)
        return {name for value in (*quotes, *self.keys) for name in controls_of(value)}

    def resolved(
        self, prose: Callable[[Any], Any], ship: Callable[[Any, Precision], int], controls: tuple[str, ...]
    ) -> Question:
        keys = (MarkingKey(float(start_value(key)), ship(key, "exact") if is_live(key) else None) for key in self.keys)
        prompt, answer, hint, explanation = map(prose, (self.prompt, self.answer, self.hint, self.explanation))
        return Question(
            prompt,
            answer,
            tuple(keys),
            tuple(map(prose, self.options)),
            hint,
            explanation,
            controls,
            self.name,
            self.percent,
            self.takes_shown,
        )


def number_keys(answer: Any, tolerance: Any) -> tuple[Any, Any]:
    """The answer, and how far a reply may be from it."""
    start = _scalar(answer)
    if isinstance(start, bool) or not isinstance(start, Real):
        what = f"the answer {start!r:.40} cannot be typed as a number"
        raise UsageError(what, "give one number, or list the `options` to choose from")
    if is_plain_run():  # it stands at another position, where the answer may be undefined
        return answer, tolerance
    if not isfinite(start):
        raise UsageError(f"the answer is {start}", "ask for a finite number")
    if tolerance is None:
        share = 0 if isinstance(start, Integral) else _DEFAULT_SHARE
        return answer, call(operator.mul, call(np.abs, answer), share) if share else 0
    if not isinstance(width := _scalar(tolerance), Real) or not 0 <= float(width) < float("inf"):
        what = f"the tolerance {width!r:.40} is not a distance"
        raise UsageError(what, "give a number of 0 or more, such as 0.01, or 0.05 * answer for a share")
    return answer, tolerance


def listed_options(options: Any) -> list[Any]:
    start = start_value(options)
    is_list = isinstance(start, list | tuple | range) or (isinstance(start, np.ndarray) and start.ndim == 1)
    if not is_list or len(start) < 2:
        raise UsageError("`options` must list two or more answers", 'write options=["Yes", "No"]')
    if is_live(options) and is_live(call(len, options)):
        raise UsageError("the number of options cannot follow a control", "give as many at every position")
    return [options[index] for index in range(len(start))]


def option_keys(answer: Any, options: Sequence[Any], tolerance: Any) -> tuple[Any, ...]:
    """Whether each option is right. They are compared as they read, so options that look alike are marked alike."""
    if tolerance is not None:
        raise UsageError("a choice has no tolerance", "remove `tolerance`, or `options` to have a number typed")
    keys = tuple(call(operator.eq, option, answer) for option in options)
    if not any(map(start_value, keys)):
        given, texts = str(start_value(answer)), [str(start_value(option)) for option in options]
        fix = did_you_mean(given, texts, "give the right option itself, not its place in the list")
        raise UsageError(f"the answer `{given:.60}` is not one of the options", fix)
    found = reduce(lambda first, second: call(np.logical_or, first, second), keys)
    if is_live(found) and False in (possible_values(found) or ()):
        what = "at some positions of the controls, the answer is not one of the options"
        raise UsageError(what, "make the answer from the list, as in options[0] if test else options[1]")
    return keys


def _scalar(value: Any) -> Any:
    start = start_value(value)
    return start.item() if isinstance(start, np.generic | np.ndarray) and np.ndim(start) == 0 else start
