"""The values of a slider, as a person would write them."""

from decimal import Decimal
from math import floor, isclose, log10

from ..errors import UsageError

Number = int | float

MOST_POSITIONS = 1_000_001

_ROUND_NUMBERS = ("1", "1.2", "1.5", "2", "2.5", "3", "4", "5", "6", "7", "8", "9")
_WRITTEN_DIGITS = 12  # a number with more was computed, like 1/3


def default_step(lo: Number, hi: Number, value: Number | None) -> Number:
    """1 between whole numbers, and otherwise a round step that gives about a hundred positions."""
    whole = all(isinstance(number, int) for number in (lo, hi, value or 0)) and hi - lo > 1
    if whole and hi - lo <= 10_000:
        return 1
    exponent = floor(log10((hi - lo) / 50))
    steps = [Decimal(digit).scaleb(exponent - finer) for finer in range(3) for digit in ("1", "0.5")]
    offsets = [_decimal(number) - _decimal(lo) for number in (hi, lo if value is None else value)]
    step = next((step for step in steps if not any(offset % step for offset in offsets)), None)
    if step is None:
        return 1 if whole else (hi - lo) / 100
    return int(step) if whole and step >= 1 else float(step)


def even_positions(lo: Number, hi: Number, step: Number) -> list[Number]:
    count = floor((hi - lo) / step + 1e-9) + 1
    if count > MOST_POSITIONS:
        raise UsageError(
            f"this slider has {count:,} positions, over the limit of {MOST_POSITIONS:,}", "use a larger step"
        )
    if isinstance(lo, int) and isinstance(step, int):
        return list(range(lo, lo + count * step, step))
    first, stride = _decimal(lo), _decimal(step)
    if max(len(first.as_tuple().digits), len(stride.as_tuple().digits)) <= _WRITTEN_DIGITS:
        return [float(first + index * stride) + 0.0 for index in range(count)]
    return [_tidied(lo + index * step, step) for index in range(count)]


def log_positions(lo: Number, hi: Number, step: Number | None, value: Number | None) -> list[Number]:
    """Round numbers in each decade, with both ends and the starting value; with a step, its nearest multiples."""
    if lo <= 0:
        raise UsageError(f"a log slider cannot start at {lo}", "start it above zero, or list its `values=[...]`")
    whole = isinstance(lo, int) and isinstance(hi if step is None else step, int)
    unit = _decimal(step) if step else Decimal(1) if whole else None
    if unit and _decimal(lo) % unit:
        raise UsageError(f"a log slider's positions are multiples of its step, but {lo} is not", "leave `step` out")
    decades = range(floor(log10(lo)), floor(log10(hi)) + 1)
    numbers = [Decimal(digits).scaleb(decade) for decade in decades for digits in _ROUND_NUMBERS]
    numbers = [round(number / unit) * unit for number in numbers] if unit else numbers
    candidates = {*map(float, numbers), lo, hi, lo if value is None else value}
    return sorted({round(number) if whole else float(number) for number in candidates if lo <= number <= hi})


def decimals_needed(values: list[Number]) -> int:
    """How many decimals tell evenly spaced values apart."""
    written = max(-int(_decimal(value).normalize().as_tuple().exponent) for value in values[:3])
    gap = abs(values[1] - values[0]) if len(values) > 1 else 1
    return max(0, min(written, 3 - floor(log10(gap))))


def _decimal(number: Number) -> Decimal:
    return Decimal(repr(number))


def _tidied(number: float, step: float) -> float:
    short = float(f"{number:.{_WRITTEN_DIGITS}g}") if abs(number) > step * 1e-9 else 0.0
    return short if short == 0 or isclose(short, number, rel_tol=1e-15) else number
