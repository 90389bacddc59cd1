"""The geometry of contours, images and arrows, against contourpy, matplotlib and closed forms."""

import base64
import io
import re
from itertools import pairwise

import contourpy
import matplotlib
import numpy as np
import pytest
import vl_convert
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator
from PIL import Image

from explorable import plot
from explorable.plot import geometry, isolines

X, Y = np.linspace(-3, 3, 23), np.linspace(0, 2, 17) ** 2
LEVELS = np.array([-4.0, -0.7, 0.1, 0.9])


def pieces(x, y):
    runs = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x)))
    return [run[~np.isnan(run[:, 0])] for run in runs if np.isfinite(run).any()]


def segments(lines):
    ends = (np.round([a, b], 7).tolist() for line in lines for a, b in pairwise(line))
    return sorted(sorted(pair) for pair in ends)


def area(loops):
    return abs(sum(np.sum(x * np.roll(y, -1) - y * np.roll(x, -1)) for x, y in (loop.T for loop in loops))) / 2


def noise(seed):
    return np.random.default_rng(seed).normal(size=(len(Y), len(X)))


@pytest.mark.parametrize("seed", range(4))
def test_contour_lines_are_contourpys_with_saddles_and_uneven_grids(seed):
    z = noise(seed)
    x, y, level = isolines.contour_lines(X, Y, z, LEVELS)
    for index, value in enumerate(LEVELS):
        wanted = contourpy.contour_generator(X, Y, z).lines(value)
        assert segments(pieces(x[level == index], y[level == index])) == segments(wanted)


@pytest.mark.parametrize("is_bent", [False, True])
def test_bands_have_contourpys_areas(is_bent):
    z, angles = noise(5), np.linspace(0, 3, len(X))
    grid = (np.outer(Y + 1, np.cos(angles)), np.outer(Y + 1, np.sin(angles))) if is_bent else (X, Y)
    x, y, band = isolines.contour_bands(*grid, z, LEVELS)
    for index in range(len(LEVELS) - 1):
        points, starts = contourpy.contour_generator(*grid, z, fill_type="ChunkCombinedOffset").filled(
            *LEVELS[index : index + 2]
        )
        wanted = np.split(points[0], starts[0][1:-1])
        assert area(pieces(x[band == index], y[band == index])) == pytest.approx(area(wanted))


def test_missing_values_leave_a_hole():
    z = np.add.outer(np.zeros(9), np.arange(9.0))
    z[4, 4] = np.nan
    x, y, _ = isolines.contour_bands(np.arange(9), np.arange(9), z, np.array([0.0, 8.0]))
    assert area(pieces(x, y)) == pytest.approx(64 - 2)  # a diamond round the missing vertex
    x, y, _ = isolines.contour_lines(np.arange(9), np.arange(9), z, np.array([3.5]))
    assert np.allclose(x[~np.isnan(x)], 3.5)
    assert not np.any((y > 3) & (y < 5))


def test_a_level_that_nothing_reaches_has_no_points():
    for function in (isolines.contour_lines, isolines.contour_bands):
        assert len(function(X, Y, noise(0), np.array([9.0, 10.0]))[0]) == 0


@pytest.mark.parametrize(
    ("low", "high", "count"), [(0, 1, 7), (-2.3, 17, 7), (1e-5, 3e-4, 12), (990, 1013, 4), (0, 8, 7)]
)
def test_automatic_levels_are_matplotlibs(low, high, count):
    wanted = MaxNLocator(count + 1, min_n_ticks=1).tick_values(low, high)
    np.testing.assert_allclose(isolines.round_levels(low, high, count), wanted, atol=1e-12)


def test_the_longest_arrow_of_a_field_just_fits_its_cell():
    x, y = np.meshgrid(np.arange(5) * 10.0, np.arange(4) * 0.1)
    assert 3 / geometry.arrow_scale(x, y, 3 + 0 * x, 0 * x) == pytest.approx(9)
    assert 3 / geometry.arrow_scale(x[0], y[:, :1], 0 * x, 3 + 0 * x) == pytest.approx(0.09)


@pytest.mark.parametrize("sag", [0, 0.1, -0.1])
def test_an_edge_goes_round_a_node_in_its_way_and_a_loop_avoids_the_edges(sag):
    x, y, radius = np.array([0.0, 1, 3]), np.array([0, sag, 0]), 0.3
    start, end, _, is_paired = geometry.edge_list(np.array([[0, 1, 1], [0, 1, 1], [1, 0, 0]]), True)
    curves = np.vectorize(complex)(*geometry.edge_curves(x, y, radius, start, end, is_paired, True)[:2])
    edges = dict(zip(zip(start.tolist(), end.tolist(), strict=True), curves, strict=True))
    assert min(abs(edges[pair] - (1 + 1j * sag)).min() for pair in [(0, 2), (2, 0)]) > radius
    assert abs(edges[0, 2][8] - edges[2, 0][8]) > radius / 2
    assert min(abs(edges[1, 1][:, None] - edges[pair]).min() for pair in [(0, 1), (1, 2)]) > radius / 2


def pixels_of(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGBA"), int)


@pytest.mark.parametrize(
    ("cmap", "tolerance"), [("gray", 1), ("gray_r", 1), ("jet", 32), ("hot", 16), ("viridis", 12), ("magma_r", 12)]
)
def test_an_image_has_matplotlibs_colours(cmap, tolerance):
    z = np.random.default_rng(1).uniform(-1.2, 2.2, (70, 90))
    z[2, 3] = np.nan
    drawn = pixels_of(plot.image(z, cmap, vmin=-1, vmax=2, origin="lower").mark.url)
    wanted = matplotlib.colormaps[cmap](Normalize(-1, 2)(z), bytes=True)[::-1]
    np.testing.assert_allclose(drawn, wanted, atol=tolerance)


def test_rgb_is_kept_as_bytes_or_as_floats():
    rgba = np.random.default_rng(2).integers(0, 256, (5, 7, 4), dtype=np.uint8)
    np.testing.assert_array_equal(pixels_of(plot.image(rgba).mark.url), rgba)
    np.testing.assert_array_equal(pixels_of(plot.image(rgba[..., :3] / 255).mark.url)[..., :3], rgba[..., :3])


def test_a_pole_does_not_move_a_contour():
    steps = np.linspace(-2, 2, 81)
    x, y, _ = isolines.contour_lines(steps, steps, 1 / np.hypot(steps + 1e-17, steps[:, None] + 1e-17), np.ones(1))
    np.testing.assert_allclose(np.hypot(x, y)[~np.isnan(x)], 1, atol=2e-3)
    assert len(x) > 100


@pytest.mark.parametrize(
    ("make", "mark"),
    [
        (lambda: plot.image(noise(0), center=0) + plot.text(3, 3, "here"), "image"),
        (lambda: plot.contourf(X, Y, noise(0), 3) + plot.quiver(X, Y, noise(1), noise(2), noise(3)), "symbol"),
        (lambda: plot.circle((0, 0)) + plot.arrow(0, 0, 1, 1) + plot.polygon([(0, 0), (1, 0), (1, 1)]), "line"),
        (lambda: plot.graph([("a", "b", 2), ("b", "b")]), "text"),
        (lambda: plot.surface(noise(0), cells=4), "line"),
    ],
)
def test_outside_a_build_they_are_charts_that_any_viewer_draws(make, mark):
    drawn = vl_convert.vegalite_to_svg(make().to_dict())
    assert re.search(f"mark-{mark} role-mark[^>]*[^/]><(path|image|text)", drawn)
    assert "NaN" not in re.sub('"data:[^"]*"|aria-label="[^"]*"', "", drawn)
