"""A player for an array of samples: checking them, and its starting state as a WAV file and as an outline."""

import wave
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np

from .engine import Display, Precision, call, is_live, possible_values, snapshot, start_value
from .errors import UsageError
from .model import Prose, Sound

_LOWEST_RATE, _HIGHEST_RATE = 1000, 192_000
_MOST_SAMPLES = 5_000_000
_MOST_WITHOUT_SCRIPTS = 100_000  # samples of a live sound, which the page then holds twice
_COLUMNS = 240  # of the outline; js/sound.js draws it by the same rule


@dataclass(frozen=True, eq=False)
class SoundRequest(Display):
    samples: Any  # one row for each channel
    rate: Any
    normalize: bool
    caption: Any  # a `displays.Quoted`
    controls: Any

    def resolved(
        self, ship: Callable[[Any, Precision], int], caption: Prose | None, controls: tuple[str, ...]
    ) -> Sound:
        start, rate = _scaled(start_value(self.samples), self.normalize), float(start_value(self.rate))
        outline, seconds = _outline(start), start.shape[1] / rate
        if not (is_live(self.samples) or is_live(self.rate)):
            return Sound(_wav(start, rate, 2), outline, seconds, controls, caption)
        wav = _wav(start, rate, 1) if start.size <= _MOST_WITHOUT_SCRIPTS else ""
        slots = ship(self.samples, "single"), ship(self.rate, "exact")
        return Sound(wav, outline, seconds, controls, caption, slots, self.normalize)


def channels(samples: Any) -> Any:
    """The samples as floats, with a row for each channel."""
    samples = snapshot(samples)
    try:
        start = np.asarray(start_value(samples))
    except ValueError:
        raise UsageError("the channels of this sound differ in length", "give them one length") from None
    if start.dtype.kind not in "biuf":
        fix = "give it `.real`" if start.dtype.kind == "c" else "give it an array such as `np.sin(2 * np.pi * 440 * t)`"
        raise UsageError(f"`audio` needs real numbers, not {'text' if start.dtype.kind == 'U' else start.dtype}", fix)
    if not (start.ndim == 1 or (start.ndim == 2 and min(start.shape) <= 2)) or not start.size:
        what = f"an array with the shape {start.shape} is not a sound"
        raise UsageError(what, "give one row of samples, or two for stereo")
    if start.size > _MOST_SAMPLES:
        what = f"this sound has {start.size:,} samples, over the limit of {_MOST_SAMPLES:,}"
        raise UsageError(what, "shorten it, or lower its rate")
    floats = call(np.asarray, samples, float)
    return floats[None] if start.ndim == 1 else floats.T if len(start) > 2 else floats


def check_rate(rate: Any) -> None:
    for each in (possible_values(rate) or [start_value(rate)]) if is_live(rate) else [rate]:
        if not isinstance(each, int | float | np.integer | np.floating) or not _LOWEST_RATE <= each <= _HIGHEST_RATE:
            what = "`audio` needs its `rate`" if each is None else f"a sound cannot have the rate {each!r}"
            raise UsageError(
                what, f"give its samples a second, from {_LOWEST_RATE:,} to {_HIGHEST_RATE:,}: `rate=8000`"
            )


def _scaled(samples: Any, normalize: bool) -> Any:
    """Within -1 to 1. What is not a finite number is silence."""
    finite = np.where(np.isfinite(samples), samples, 0)
    return finite / (max(np.abs(finite).max(), 0 if normalize else 1) or 1)


def _wav(samples: Any, rate: float, width: int) -> str:
    """`width` is the bytes of one sample."""
    whole = np.round(samples.T * 32767).astype("<i2") if width == 2 else np.round(samples.T * 127 + 128).astype("u1")
    with wave.open(file := BytesIO(), "wb") as writer:
        writer.setparams((len(samples), width, round(rate), 0, "NONE", ""))
        writer.writeframes(whole.tobytes())
    return b64encode(file.getvalue()).decode()


def _outline(samples: Any) -> str:
    """The points of a polygon around the first channel, with y from -20 to 20."""
    starts = np.arange(_COLUMNS) * samples.shape[1] // _COLUMNS
    tops, bottoms = (np.round(-20 * pick.reduceat(samples[0], starts)).astype(int) for pick in (np.maximum, np.minimum))
    return " ".join(f"{x},{y}" for x, y in [*enumerate(tops), *reversed(list(enumerate(bottoms)))])
