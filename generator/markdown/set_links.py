"""`[a rare disease](set:prevalence=0.001,retest=true)`: from the values typed to the positions of controls."""

import math
import re
from collections.abc import Mapping
from itertools import cycle
from urllib.parse import unquote

from ..errors import UsageError, did_you_mean
from ..model import ControlView

_TRUTH = {"true": True, "false": False, "1": True, "0": False, "on": True, "off": False}


def positions(settings: str, controls: Mapping[str, ControlView]) -> dict[str, int | list[float]]:
    """Raises UsageError unless each value is a position of its control."""
    found = {}
    for setting in re.split(r",(?= *+\w++ *+=)", settings):
        name, equals, value = (unquote(part).strip() for part in setting.partition("="))
        if not equals:
            raise UsageError(f"`set:{settings}` sets nothing", "write `set:name=value`, with commas between settings")
        if name not in controls:
            fix = did_you_mean(name, controls, "use the name of the variable that the control is assigned to")
            raise UsageError(f"there is no control named `{name}`", fix)
        found[name] = _position(controls[name], value)
    return found


def _position(control: ControlView, value: str) -> int | list[float]:
    match control.kind:
        case "outcomes":
            return _outcomes(control, value)
        case "curve":
            return _curve(control, value)
        case "point" | "points" | "matrix":
            return _coordinates(control, value)
        case "toggle" if value.lower() in _TRUTH:
            return control.values.index(_TRUTH[value.lower()])
        case "toggle":
            raise _refusal(control, value, "write `true` or `false`")
    options = [str(option) for option in control.values]
    if value in options:
        return options.index(value)
    numbers = {index: option for index, option in enumerate(control.values) if not isinstance(option, str)}
    if not numbers or not math.isfinite(number := _number(value)):
        raise _refusal(control, value, did_you_mean(value, options[:100], f"use a value such as `{options[0]}`"))
    nearest = min(numbers, key=lambda index: abs(numbers[index] - number))
    if not math.isclose(numbers[nearest], number, rel_tol=1e-9):
        raise _refusal(control, value, f"the nearest is `{options[nearest]}`")
    return nearest


def _outcomes(control: ControlView, value: str) -> list[float]:
    names = [str(name) for name in control.values]
    codes = {"0": 0, "1": 1, names[0]: 0, names[1]: 1}
    items = value.split() if " " in value or value in codes else list(value)
    least, most = control.bounds
    if not least <= len(items) <= most or not set(items) <= set(codes):
        raise _refusal(control, value, f"write {least:g} to {most:g} of `{names[0]}` and `{names[1]}`")
    return [codes[item] for item in items]


def _curve(control: ControlView, value: str) -> list[float]:
    heights = [_number(height) for height in value.split()]
    lowest, highest = control.bounds
    if len(heights) != len(control.values) or not all(lowest <= height <= highest for height in heights):
        fix = f"write {len(control.values)} numbers from {lowest:g} to {highest:g}, with spaces between them"
        raise _refusal(control, value, fix)
    return heights


def _coordinates(control: ControlView, value: str) -> list[float]:
    """The items in order, with any brackets, commas and spaces between them."""
    items = re.findall(r"[^\s,;()\[\]]+", value.lower())
    if control.values:  # booleans, which need nothing between them
        items = [str(int(_TRUTH[item])) if item in _TRUTH else item for item in items]
        items = list("".join(items))
    numbers, width = list(map(_number, items)), math.prod(control.shape[1:])
    least, most = (int(length * width) for length in control.bounds)
    if not least <= len(numbers) <= most or len(numbers) % width:
        count = f"{least} numbers" if least == most else f"{least // 2} to {most // 2} pairs of numbers"
        raise _refusal(control, value, f"write {count}, with spaces between them")
    for number, (lowest, highest, step) in zip(numbers, cycle(control.ranges), strict=False):
        if not lowest <= number <= highest or (step and abs(math.remainder(number - lowest, step)) > step * 1e-9):
            steps = f" in steps of {step:g}" if step else ""
            raise _refusal(control, value, f"in place of {number:g}, use one from {lowest:g} to {highest:g}{steps}")
    return numbers


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _refusal(control: ControlView, value: str, fix: str) -> UsageError:
    return UsageError(f"`{control.name}` cannot be set to `{value}`", fix)
