"""Periodic waves, and the windows of numpy and scipy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..errors import require
from .elementwise import where
from .reductions import mean
from .registry import once_imported, recipe
from .shaping import expand_dims
from .terms import assume, cast, ndim, op, whole

Profile = Callable[..., Any]  # a window's height at places from -1 to 1


def square(t: Any, duty: Any = 0.5) -> Any:
    duty = cast(duty, "f")
    return where((duty < 0) | (duty > 1), np.nan, where(cast(t, "f") % (2 * np.pi) < duty * 2 * np.pi, 1.0, -1.0))


def sawtooth(t: Any, width: Any = 1) -> Any:
    phase, width = cast(t, "f") % (2 * np.pi), cast(width, "f")
    rising, falling = phase / (np.pi * width) - 1, (np.pi * (width + 1) - phase) / (np.pi * (1 - width))
    return where((width < 0) | (width > 1), np.nan, where(phase < width * 2 * np.pi, rising, falling))


def chirp(t: Any, f0: Any, t1: Any, f1: Any, method: str = "linear", phi: Any = 0) -> Any:
    require(method == "linear", "the page has only a linear chirp")
    t, rate = cast(t, "f"), (cast(f1, "f") - f0) / t1
    return np.cos(2 * np.pi * (f0 * t + 0.5 * rate * t * t) + np.radians(phi))


@recipe(np.i0)
def bessel_i0(x: Any) -> Any:
    """Its integral by midpoints, which is exact but for rounding."""
    assume(abs(cast(x, "f")) < 60)
    return mean(np.exp(expand_dims(cast(x, "f"), -1) * np.cos(np.pi * (np.arange(40) + 0.5) / 40)), -1)


def _cosines(*weights: float) -> Profile:
    return lambda u: sum(weight * np.cos(k * np.pi * u) for k, weight in enumerate(weights))


def _kaiser(u: Any, beta: Any) -> Any:
    return bessel_i0(beta * np.sqrt(1 - u * u)) / bessel_i0(beta)


_PROFILES: dict[str, Profile] = {
    "boxcar": _cosines(1.0),
    "hann": _cosines(0.5, 0.5),
    "hamming": _cosines(0.54, 0.46),
    "blackman": _cosines(0.42, 0.5, 0.08),
    "blackmanharris": _cosines(0.35875, 0.48829, 0.14128, 0.01168),
    "bartlett": lambda u: 1 - abs(u),
}


def window(profile: Profile, M: Any, sym: bool = True) -> Any:
    require(ndim(M) == 0)
    span = whole(M) - int(sym)
    return where(whole(M) == 1, 1.0, profile((2 * op("arange", whole(M)) - span) / span))


def kaiser(M: Any, beta: Any, sym: bool = True) -> Any:
    return window(partial(_kaiser, beta=beta), M, sym)


def gaussian(M: Any, std: Any, sym: bool = True) -> Any:
    return window(lambda u: np.exp(-((u * (whole(M) - int(sym)) / 2 / std) ** 2) / 2), M, sym)


def named_window(window_name: str, Nx: Any, fftbins: bool = True) -> Any:
    require(window_name in _PROFILES, f"the page does not have the window {window_name}")
    return window(_PROFILES[window_name], Nx, not fftbins)


for _function, _name in {
    np.hanning: "hann",
    np.hamming: "hamming",
    np.blackman: "blackman",
    np.bartlett: "bartlett",
}.items():
    recipe(_function)(partial(window, _PROFILES[_name]))
recipe(np.kaiser)(kaiser)


@once_imported("scipy.signal")
def _register(signal: Any) -> None:
    for name, profile in _PROFILES.items():
        recipe(getattr(signal.windows, name))(partial(window, profile))
    recipe(signal.windows.kaiser)(kaiser)
    recipe(signal.windows.gaussian)(gaussian)
    recipe(signal.get_window)(named_window)
    for body in (square, sawtooth, chirp):
        recipe(getattr(signal, body.__name__))(body)
