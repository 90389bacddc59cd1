"""Estimates of a signal's spectrum, and the peaks of a curve."""

from importlib import import_module
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine


def welch(
    x: Any,
    fs: Any = 1.0,
    window: str = "hann",
    nperseg: Any = None,
    noverlap: Any = None,
    nfft: Any = None,
    detrend: Any = "constant",
    *,
    scaling: str = "density",
) -> tuple[Any, Any]:
    x = np.asarray(x)
    require(x.ndim == 1 and x.dtype.kind != "c", "the page takes one real signal")
    require(detrend in ("constant", False) and scaling in ("density", "spectrum"))
    width = min(256 if nperseg is None else nperseg, len(x))
    stride, padded = width - (width // 2 if noverlap is None else noverlap), width if nfft is None else nfft
    if stride < 1 or padded < width:
        raise ValueError("the overlap must be shorter than a segment, and the transform no shorter")
    segments = x[np.arange(0, len(x) - width + 1, stride)[:, None] + np.arange(width)]
    segments = segments - np.mean(segments, axis=1, keepdims=True) if detrend else segments
    weights = import_module("scipy.signal").get_window(window, width)
    power = np.mean(np.abs(np.fft.rfft(segments * weights, padded)) ** 2, axis=0)
    sides = np.where(2 * np.arange(len(power)) % padded == 0, 1.0, 2.0)
    scale = fs * np.sum(weights * weights) if scaling == "density" else np.sum(weights) ** 2
    return np.fft.rfftfreq(padded, 1 / fs), power * sides / scale


def periodogram(
    x: Any,
    fs: Any = 1.0,
    window: str = "boxcar",
    nfft: Any = None,
    detrend: Any = "constant",
    *,
    scaling: str = "density",
) -> tuple[Any, Any]:
    x = np.asarray(x)[:nfft]
    return welch(x, fs, window, len(x), 0, nfft, detrend, scaling=scaling)


def find_peaks(x: Any, height: Any = None) -> tuple[Any, dict[str, Any]]:
    """The middle of each level stretch that has a rise before it and a fall after it."""
    require(height is None or np.ndim(height) == 0, "the page takes one least height")
    x = np.asarray(x, float)
    changes = np.flatnonzero(x[1:] != x[:-1])
    starts, ends = changes[:-1] + 1, changes[1:]
    peaks = ((starts + ends) // 2)[(x[starts - 1] < x[starts]) & (x[ends + 1] < x[ends])]
    if height is None:
        return peaks, {}
    peaks = peaks[x[peaks] >= height]
    return peaks, {"peak_heights": x[peaks]}


@once_imported("scipy.signal")
def _register(signal: Any) -> None:
    for body in (welch, periodogram, find_peaks):
        routine(getattr(signal, body.__name__))(body)
