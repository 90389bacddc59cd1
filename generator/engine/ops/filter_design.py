"""Butterworth and windowed filters, and a digital filter's frequency response."""

from typing import Any

import numpy as np

from ..errors import require
from .control_flow import for_loop
from .linear_systems import approximate
from .polynomials import polyval
from .reductions import sum_
from .registry import once_imported, recipe
from .shaping import atleast_1d, concatenate, flip, full, take
from .terms import Term, assume, cast, flat, length, ndim, op, type_of, whole
from .waveforms import named_window

_BANDS = {"low": "lowpass", "high": "highpass", "band": "bandpass", "pass": "bandpass", "stop": "bandstop"}
_BANDS |= {"lp": "lowpass", "hp": "highpass", "bp": "bandpass", "bs": "bandstop"}


def real_polynomial(roots: Any) -> Any:
    """The coefficients of the monic polynomial with these roots, which come in conjugate pairs."""

    def multiplied(index: Any, product: Any) -> Any:
        return product - take(concatenate([roots, [0.0]]), index) * concatenate([[0.0], product[:-1]])

    return np.real(for_loop(0, length(roots), multiplied, cast(op("arange", length(roots) + 1) == 0, "c")))


def _edges(frequencies: Any, fs: Any) -> Any:
    """One or two of them, as shares of the highest frequency that the samples can hold."""
    edges = flat(cast(frequencies, "f"))
    require(type_of(edges).shape in ((1,), (2,)), "the page takes one or two frequencies")
    assume((edges > 0) & (edges[0] <= edges[-1]))
    return edges if fs is None else edges / (cast(fs, "f") / 2)


def _transformed(poles: Any, edges: Any, band: str) -> tuple[Any, Any, Any]:
    """The zeros, poles and gain of an analogue filter, from the poles of one that passes frequencies up to 1."""
    order = length(poles)
    require(length(edges) == 1 + band.startswith("band"))
    if band == "lowpass":
        return np.zeros(0), edges[0] * poles, edges[0] ** order
    if band == "highpass":
        return full(order, 0.0), edges[0] / poles, 1.0
    width, centre = edges[1] - edges[0], np.sqrt(edges[0] * edges[1])
    assume(width > 0)
    middle = width / 2 * (poles if band == "bandpass" else 1 / poles)
    offset = np.sqrt(middle * middle - centre * centre)
    poles = concatenate([middle + offset, middle - offset])
    if band == "bandpass":
        return full(order, 0.0), poles, width**order
    return concatenate([full(order, 1.0), full(order, -1.0)]) * (1j * centre), poles, 1.0


def butter(N: Any, Wn: Any, btype: str = "low", analog: bool = False, output: str = "ba", fs: Any = None) -> Any:
    band, order, edges = _BANDS.get(btype, btype), whole(N), _edges(Wn, fs)
    require(band in _BANDS.values() and output == "ba", 'the page has only `output="ba"`')
    assume(order > 0)
    poles = -np.exp(1j * (np.pi * (2 * op("arange", order) + 1 - order) / (2 * order)))
    if analog:
        zeros, poles, gain = _transformed(poles, edges, band)
    else:  # by the bilinear transform
        assume(edges < 1)
        zeros, poles, gain = _transformed(poles, np.tan(np.pi * edges / 2), band)
        gain = gain * np.real(np.prod(1 - zeros) / np.prod(1 - poles))
        zeros = concatenate([(1 + zeros) / (1 - zeros), full(length(poles) - length(zeros), -1.0)])
        poles = (1 + poles) / (1 - poles)
    return approximate(gain * real_polynomial(zeros)), approximate(real_polynomial(poles))


def firwin(numtaps: Any, cutoff: Any, *, window: str = "hamming", pass_zero: Any = True, fs: Any = None) -> Any:
    require(not isinstance(pass_zero, Term) and pass_zero in (True, False, *_BANDS.values()))
    passes_zero, edges, taps = pass_zero in (True, "lowpass", "bandstop"), _edges(cutoff, fs), whole(numtaps)
    passes_highest = passes_zero == (length(edges) == 2)
    assume((edges < 1) & ((taps % 2 == 1) | (not passes_highest)))
    ends = [0.0] * passes_zero + [edges[index] for index in range(length(edges))] + [1.0] * passes_highest
    lags = op("arange", taps) - (taps - 1) / 2
    ideal = sum(
        high * np.sinc(high * lags) - low * np.sinc(low * lags) for low, high in zip(ends[::2], ends[1::2], strict=True)
    )
    weights = ideal * named_window(window, taps, False)
    unchanged = 0.0 if passes_zero else 1.0 if passes_highest else (edges[0] + edges[1]) / 2
    return weights / sum_(weights * np.cos(np.pi * lags * unchanged))


def freqz(b: Any, a: Any = 1, worN: Any = 512, whole: bool = False, *, fs: Any = 2 * np.pi) -> tuple[Any, Any]:
    b, a = atleast_1d(b), atleast_1d(a)
    require(ndim(b) == ndim(a) == 1)
    if ndim(worN):
        angles = 2 * np.pi * cast(worN, "f") / fs
    else:
        require(type_of(worN).kinds == {"i"})
        angles = np.linspace(0, np.pi * (1 + whole), worN, endpoint=False)
    delay = np.exp(-1j * angles)
    return angles * (fs / (2 * np.pi)), approximate(polyval(flip(b), delay) / polyval(flip(a), delay))


@once_imported("scipy.signal")
def _register(signal: Any) -> None:
    for body in (butter, firwin, freqz):
        recipe(getattr(signal, body.__name__))(body)
