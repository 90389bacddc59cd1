"""scipy's interpolators of one variable, as piecewise polynomials. The data may be live, or only the places."""

from importlib import import_module
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine

_STEPS = ("nearest", "previous", "next")


class Piecewise:
    """As scipy's `PPoly`: a column of coefficients for each interval, in powers of the distance from its start."""

    def __init__(self, breaks: Any, columns: Any, extrapolates: Any = True) -> None:
        require(np.ndim(columns) == 2 and extrapolates in (True, False, None), "the page takes one curve, not periodic")
        self._breaks, self._columns, self._extrapolates = breaks, columns, extrapolates is not False

    def __call__(self, x: Any, nu: int = 0) -> Any:
        x, breaks, columns = np.asarray(x, float), self._breaks, self.derivative(nu)._columns
        piece = np.searchsorted(breaks[1:-1], x, "right")
        distance, total = x - breaks[piece], columns[0][piece]
        for power in range(1, len(columns)):
            total = total * distance + columns[power][piece]
        return np.asarray(total) if self._extrapolates else np.where((x < breaks[0]) | (x > breaks[-1]), np.nan, total)

    def derivative(self, nu: int = 1) -> "Piecewise":
        require(isinstance(nu, int) and 0 <= nu < len(self._columns))
        columns = self._columns
        for _ in range(nu):
            columns = columns[:-1] * np.arange(len(columns) - 1, 0, -1)[:, None]
        return Piecewise(self._breaks, columns, self._extrapolates)


def _knots(x: Any, y: Any, fewest: int) -> tuple[Any, Any, Any, Any]:
    """With the intervals' widths and slopes."""
    require(np.ndim(x) == np.ndim(y) == 1, "the page takes one curve")
    x, y = np.array(x, float), np.array(y, float)
    widths = np.diff(x)
    if len(x) < fewest or len(x) != len(y) or not np.all(widths > 0):
        raise ValueError("there must be enough points, in order")
    return x, y, widths, np.diff(y) / widths


def _hermite(knots: Any, tangents: Any, extrapolates: Any) -> Piecewise:
    x, y, widths, slopes = knots
    bend = (tangents[:-1] + tangents[1:] - 2 * slopes) / widths
    return Piecewise(
        x, np.stack([bend / widths, (slopes - tangents[:-1]) / widths - bend, tangents[:-1], y[:-1]]), extrapolates
    )


def _end_condition(kind: str, widths: Any, slopes: Any) -> tuple[Any, Any, Any]:
    """The weights of the first two tangents, and their sum."""
    require(kind in ("not-a-knot", "natural", "clamped"), f"the page does not have the ends {kind}")
    if kind == "clamped":
        return 1.0, 0.0, 0.0
    if kind == "natural" or len(widths) == 1:
        return 2.0, 1.0, 3 * slopes[0]
    if len(widths) == 2:  # a parabola
        return 1.0, 1.0, 2 * slopes[0]
    both = widths[0] + widths[1]
    return widths[1], both, ((widths[0] + 2 * both) * widths[1] * slopes[0] + widths[0] ** 2 * slopes[1]) / both


def cubic_spline(x: Any, y: Any, *, bc_type: str = "not-a-knot", extrapolate: Any = None) -> Piecewise:
    """The tangents solve a tridiagonal system."""
    _, _, widths, slopes = knots = _knots(x, y, 2)
    first, last = _end_condition(bc_type, widths, slopes), _end_condition(bc_type, widths[::-1], slopes[::-1])
    below, above = np.append(widths[1:], last[1]), np.append(first[1], widths[:-1])
    diagonal = np.concatenate([[first[0]], 2 * (widths[:-1] + widths[1:]), [last[0]]])
    sums = np.concatenate([[first[2]], 3 * (widths[1:] * slopes[:-1] + widths[:-1] * slopes[1:]), [last[2]]])
    for row in range(len(widths)):
        share = below[row] / diagonal[row]
        diagonal[row + 1] -= share * above[row]
        sums[row + 1] -= share * sums[row]
    for row in range(len(widths) - 1, -1, -1):
        sums[row] -= above[row] * sums[row + 1] / diagonal[row + 1]
    return _hermite(knots, sums / diagonal, extrapolate)


def _monotone_end(widths: Any, slopes: Any) -> Any:
    tangent = ((2 * widths[0] + widths[1]) * slopes[0] - widths[0] * slopes[1]) / (widths[0] + widths[1])
    overshoots = np.sign(slopes[0]) != np.sign(slopes[1]) and abs(tangent) > 3 * abs(slopes[0])
    return 0.0 if np.sign(tangent) != np.sign(slopes[0]) else 3 * slopes[0] if overshoots else tangent


def pchip(x: Any, y: Any, *, extrapolate: Any = None) -> Piecewise:
    _, _, widths, slopes = knots = _knots(x, y, 3)
    left, right = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    inner = np.where(slopes[:-1] * slopes[1:] > 0, (left + right) / (left / slopes[:-1] + right / slopes[1:]), 0.0)
    ends = _monotone_end(widths, slopes), _monotone_end(widths[::-1], slopes[::-1])
    return _hermite(knots, np.concatenate([[ends[0]], inner, [ends[1]]]), extrapolate)


def make_interp_spline(x: Any, y: Any, k: int = 3) -> Piecewise:
    require(k in (1, 3), "the page has only the degrees 1 and 3")
    x, y, _, slopes = _knots(x, y, k + 1)
    return cubic_spline(x, y) if k == 3 else Piecewise(x, np.stack([slopes, y[:-1]]))


class Interpolant:
    """As scipy's `interp1d`, of points that are in order."""

    def __init__(self, x: Any, y: Any, kind: Any, bounds_error: Any, fill_value: Any) -> None:
        require(kind in ("linear", "slinear", "cubic", *_STEPS), f"the page does not have the kind {kind}")
        self._x, self._y, self._kind, self._fill = x, y, kind, fill_value
        self._curve = None if kind in _STEPS else make_interp_spline(x, y, 3 if kind == "cubic" else 1)
        self._is_strict = not isinstance(fill_value, str) if bounds_error is None else bounds_error

    def __call__(self, x: Any) -> Any:
        x, knots = np.asarray(x, float), self._x
        is_below, is_above = x < knots[0], x > knots[-1]
        if self._is_strict and np.any(is_below | is_above):
            raise ValueError("a value is outside the range of the interpolation")
        if self._curve is not None:
            found = self._curve(x)
        elif self._kind == "nearest":
            found = self._y[np.searchsorted(knots[:-1] / 2 + knots[1:] / 2, x)]
        elif self._kind == "previous":
            found = np.where(is_below, np.nan, self._y[np.searchsorted(knots[1:], x, "right")])
        else:
            found = np.where(is_above, np.nan, self._y[np.searchsorted(knots[:-1], x)])
        if isinstance(self._fill, str):
            return np.asarray(found)
        below, above = self._fill if isinstance(self._fill, tuple) else (self._fill, self._fill)
        return np.where(is_below, below, np.where(is_above, above, found))


def interp1d(
    x: Any,
    y: Any,
    kind: str = "linear",
    *,
    bounds_error: Any = None,
    fill_value: Any = np.nan,
    assume_sorted: bool = False,
) -> Interpolant:
    require(np.ndim(x) == np.ndim(y) == 1, "the page takes one curve")
    order = np.argsort(x, kind="stable")
    return Interpolant(np.array(x, float)[order], np.array(y, float)[order], kind, bounds_error, fill_value)


def _from_b_spline(knots: Any, coefficients: Any, degree: int, extrapolates: Any) -> Piecewise:
    require(np.ndim(coefficients) == 1, "the page takes one curve")
    pieces = import_module("scipy.interpolate").PPoly.from_spline((knots, coefficients, degree))
    inner = slice(degree, len(knots) - degree)
    return Piecewise(pieces.x[inner], pieces.c[:, inner][:, : len(pieces.x[inner]) - 1], extrapolates)


@once_imported("scipy.interpolate")
def _register(interpolate: Any) -> None:
    routine(interpolate.interp1d)(interp1d)
    routine(interpolate.CubicSpline)(cubic_spline)
    routine(interpolate.PchipInterpolator)(pchip)
    routine(interpolate.make_interp_spline)(make_interp_spline)

    # Objects that scipy made from fixed data, and that are called at live places.

    @routine(interpolate.PPoly.__call__)
    def call_pieces(made: Any, x: Any, nu: int = 0) -> Any:
        require(isinstance(made, interpolate.PPoly) and made.x[0] < made.x[-1], "the page does not have it")
        return Piecewise(made.x, made.c, made.extrapolate)(x, nu)

    @routine(interpolate.BSpline.__call__)
    def call_b_spline(made: Any, x: Any, nu: int = 0) -> Any:
        return _from_b_spline(made.t, made.c, made.k, made.extrapolate)(x, nu)

    @routine(interpolate.UnivariateSpline.__call__)
    def call_smoothing_spline(made: Any, x: Any, nu: int = 0) -> Any:
        require(made.ext == 0, "the page can only extrapolate")
        knots, coefficients, degree = made._eval_args
        return _from_b_spline(knots, coefficients, degree, True)(x, nu)

    @routine(interpolate.interp1d.__call__)
    def call_interpolant(made: Any, x: Any) -> Any:
        require(isinstance(made, interpolate.interp1d) and made.y.ndim == 1, "the page does not have it")
        kind = {1: "linear", 3: "cubic"}.get(made._spline.k, "spline") if made._kind == "spline" else made._kind
        return Interpolant(made.x, made.y, kind, made.bounds_error, made.fill_value)(x)
