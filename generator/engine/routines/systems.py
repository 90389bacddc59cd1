"""Linear systems in continuous time, as scipy.signal has them: responses to an input, and at each frequency."""

from importlib import import_module
from typing import Any

import numpy as np

from ..errors import require
from ..ops.decompositions import eigenvalues
from ..ops.registry import once_imported, routine


def _trimmed(coefficients: Any) -> Any:
    """Without leading zeros, which a slider at its end often makes."""
    is_kept = coefficients != 0
    return coefficients[np.argmax(np.append(is_kept[:-1], True)) :]


def _companion(polynomial: Any) -> Any:
    order = len(polynomial) - 1
    return np.eye(order, k=-1) - np.eye(order, 1) * (polynomial[1:] / polynomial[0])


def _from_roots(roots: Any) -> Any:
    roots = np.ravel(roots)
    product = np.eye(1, len(roots) + 1)[0] + 0j
    for root in roots:
        product = product - root * np.roll(product, 1)
    return product.real


def _matrices(system: Any) -> tuple[Any, Any, Any, Any]:
    """A, B, C and D. Those of a transfer function are in controller form."""
    if hasattr(system, "A"):
        return system.A, system.B, system.C, system.D
    num, den = _fraction(system)
    num, den = _trimmed(num), _trimmed(den)
    if not 0 < abs(den[0]) < np.inf or len(num) > len(den):
        raise ValueError("the numerator's degree must not be above the denominator's")
    num = np.concatenate([np.zeros(len(den)), num / den[0]])[len(num) :]
    outputs = num[1:] - num[0] * den[1:] / den[0]
    return _companion(den), np.eye(len(den) - 1, 1), outputs[None], num[None, :1]


def _fraction(system: Any) -> tuple[Any, Any]:
    if hasattr(system, "num"):
        require(np.ndim(system.num) == 1, "the page takes a transfer function with one output")
        return system.num, system.den
    if hasattr(system, "gain"):
        return system.gain * _from_roots(system.zeros), _from_roots(system.poles)
    a, b, c, d = _matrices(system)
    require(d.shape == (1, 1), "it needs one input and one output")
    # By Faddeev and LeVerrier's recurrence.
    num, den, adjugate = np.zeros(len(a) + 1), np.ones(len(a) + 1), np.eye(len(a))
    for k in range(1, len(a) + 1):
        num[k], den[k] = (c @ adjugate @ b)[0, 0], -np.trace(a @ adjugate) / k
        adjugate = a @ adjugate + den[k] * np.eye(len(a))
    return num + d[0, 0] * den, den


def _simulated(matrices: Any, inputs: Any, times: Any, start: Any, interpolates: bool) -> tuple[Any, Any]:
    """The outputs and the states. The inputs and their slopes join the state, so that one exponential makes a step."""
    a, b, c, d = matrices
    expm = import_module("scipy.linalg").expm
    order, count, step = len(a), d.shape[1], times[1] - times[0]
    if times[0] < 0 or not np.allclose(np.diff(times), step) or len(inputs) != len(times):
        raise ValueError("the times must be evenly spaced from zero or later, with an input for each")
    joint = np.eye(order + 2 * count, k=count)
    joint[:order] = np.hstack([a * step, b * step, 0 * b])
    advance = expm(joint)[:order]
    state = np.zeros(order)
    if start is not None:
        state = expm(a * times[0]) @ (state + start)
    slopes = (np.roll(inputs, -1, 0) - inputs) * float(interpolates)
    pushes, carry = np.hstack([inputs, slopes]) @ advance[:, order:].T, advance[:, :order]
    states, index = np.zeros((len(times), order)), 0
    while index < len(times):
        states[index] = state
        state = carry @ state + pushes[index]
        index += 1
    outputs = states @ c.T + inputs @ d.T
    return outputs[:, 0] if d.shape[0] == 1 else outputs, states


def _times(a: Any, given: Any, count: Any) -> Any:
    """By default, seven times the slowest time constant."""
    if given is not None:
        return np.array(given)
    poles = eigenvalues(a)
    slowest = np.min(np.abs(poles.real))
    slowest = slowest if slowest > 1e-14 * np.max(np.abs(poles)) else 1.0
    return np.linspace(0.0, 7 * (1 / slowest), 100 if count is None else count)


def _system(system: Any) -> Any:
    return lti(*system) if isinstance(system, tuple | list) else system


def _order(system: Any) -> Any:
    """As it was written, since the rank of a result must not follow the controls."""
    if isinstance(system, TransferFunction):
        return len(system._given[1]) - 1
    return len(system.A) if hasattr(system, "A") else len(_fraction(system)[1]) - 1


def lsim(system: Any, U: Any, T: Any, X0: Any = None, interp: bool = True) -> tuple[Any, Any, Any]:
    system, times = _system(system), np.array(T)
    matrices = _matrices(system)
    inputs = np.zeros((len(times), matrices[3].shape[1]))
    if U is not None and np.ndim(U):
        inputs = np.array(U, float)[:, None] if np.ndim(U) == 1 else np.array(U, float)
    outputs, states = _simulated(matrices, inputs, times, X0, interp)
    return times, outputs, states[:, 0] if _order(system) == 1 else states


def step(system: Any, X0: Any = None, T: Any = None, N: Any = None) -> tuple[Any, Any]:
    matrices = _matrices(_system(system))
    times = _times(matrices[0], T, N)
    return times, _simulated(matrices, np.ones((len(times), 1)), times, X0, False)[0]


def impulse(system: Any, X0: Any = None, T: Any = None, N: Any = None) -> tuple[Any, Any]:
    require(X0 is None, "the page does not take `X0` for an impulse")
    matrices = _matrices(_system(system))
    times = _times(matrices[0], T, N)
    return times, _simulated(matrices, np.zeros((len(times), 1)), times, matrices[1][:, 0], False)[0]


def freqs(b: Any, a: Any, worN: Any = 200) -> tuple[Any, Any]:
    num, den = np.ravel(np.array(b, float)), np.ravel(np.array(a, float))
    # scipy rounds the poles to whole decades, so LAPACK's rounding errors decide the range for one at a power of ten.
    require(
        np.ndim(worN) > 0,
        "the page cannot choose the frequencies as scipy does",
        "give them, as in `w=np.logspace(-1, 2, 200)`",
    )
    w = np.array(worN)
    return w, np.polyval(num, 1j * w) / np.polyval(den, 1j * w)


def freqresp(system: Any, w: Any = None, n: Any = 10000) -> tuple[Any, Any]:
    return freqs(*_fraction(_system(system)), n if w is None else w)


def bode(system: Any, w: Any = None, n: Any = 100) -> tuple[Any, Any, Any]:
    w, response = freqresp(system, w, n)
    return w, 20.0 * np.log10(np.abs(response)), np.unwrap(np.angle(response)) * 180.0 / np.pi


class _System:
    step, impulse, output, freqresp, bode = step, impulse, lsim, freqresp, bode


class TransferFunction(_System):
    def __init__(self, num: Any, den: Any) -> None:
        require(np.ndim(num) < 2, "the page takes a transfer function with one output")
        num, den = np.ravel(np.array(num, float)), np.ravel(np.array(den, float))
        leading = _trimmed(den)[0]
        self._given = num / leading, den / leading
        self.num, self.den = _trimmed(self._given[0]), _trimmed(self._given[1])

    @property
    def zeros(self) -> Any:
        return np.roots(self._given[0])

    @property
    def poles(self) -> Any:
        return np.roots(self._given[1])


class ZerosPolesGain(_System):
    def __init__(self, zeros: Any, poles: Any, gain: Any) -> None:
        self.zeros, self.poles, self.gain = np.ravel(np.array(zeros)), np.ravel(np.array(poles)), gain


class StateSpace(_System):
    def __init__(self, *matrices: Any) -> None:
        self.A, self.B, self.C, self.D = (np.atleast_2d(np.array(each, float)) for each in matrices)


def lti(*parts: Any) -> _System:
    require(len(parts) in (2, 3, 4), "the page needs the system's coefficients")
    kinds: list[type[_System]] = [TransferFunction, ZerosPolesGain, StateSpace]
    return kinds[len(parts) - 2](*parts)


@once_imported("scipy.signal")
def _register(signal: Any) -> None:
    routine(signal.lti, signal.TransferFunction, signal.ZerosPolesGain, signal.StateSpace, tolerance=1e-6)(lti)
    routine(signal.freqs, tolerance=1e-6)(freqs)
    routine(signal.lsim, signal.lti.output, tolerance=1e-6)(lsim)
    for body in (step, impulse, freqresp, bode):
        routine(getattr(signal, body.__name__), getattr(signal.lti, body.__name__), tolerance=1e-6)(body)
