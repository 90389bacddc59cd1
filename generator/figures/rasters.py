"""Arrays drawn as one picture each.

The page holds the array and paints it on a canvas (templates/js/figure/raster.js). Wherever no script runs, the same
colours are a PNG, which is the `url` of a Vega-Lite image mark.
"""

import json
import re
import struct
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .converter import convert

SHADES = 256  # of a continuous scale

Bytes = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Raster:
    """`values` are rows by columns, with a third axis if they are RGB or RGBA. They and the limits may be live."""

    values: Any
    low: Any
    high: Any
    colors: Any = None  # the range of a Vega scale from `low` to `high`; None for RGB
    shades: int = SHADES  # equal steps from `low` to `high`, each with one colour
    title: str = "value"  # of the values, in a tooltip or a table
    categories: tuple[str, ...] = ()  # the names of the shades, if they have any

    @property
    def columns(self) -> dict[str, Any]:
        return {"values": self.values, "low": self.low, "high": self.high}


@dataclass(frozen=True)
class RasterSource:
    """A raster whose columns are in the page's model."""

    name: str  # of the param that holds its picture, and of its view
    slots: dict[str, int]
    palette: str  # base64, of four bytes for each shade
    mirrored: tuple[bool, bool]  # whether columns run leftwards, and whether rows run upwards
    title: str
    categories: tuple[str, ...]

    def picture(self, read: Callable[[int], Any]) -> str:
        columns = {name: read(slot) for name, slot in self.slots.items()}
        return png_uri(**columns, palette=self.palette, mirrored=self.mirrored)


def palette_of(raster: Raster) -> str:
    return "" if raster.colors is None else b64encode(sampled(raster.colors, raster.shades).tobytes()).decode()


def sampled(colors: Any, count: int) -> Bytes:
    """RGBA at even steps along the range of a scale. Vega gives them, so they are those of its colour bar."""
    return _sampled(json.dumps(colors), count)


@cache
def _sampled(colors: str, count: int) -> Bytes:
    spec = {
        "data": [{"name": "steps", "values": np.linspace(0, 1, count).tolist()}],
        "scales": [{"name": "color", "domain": [0, 1], "range": json.loads(colors), "interpolate": "rgb"}],
        "marks": [
            {
                "type": "rect",
                "from": {"data": "steps"},
                "encode": {"enter": {"fill": {"scale": "color", "field": "data"}}},
            }
        ],
    }
    items = convert("vega_to_scenegraph", spec)["scenegraph"]["items"][0]["items"][0]["items"]
    parts = np.array([[*re.findall(r"[\d.]+(?:e-\d+)?", item["fill"]), 1][:4] for item in items], float)
    return np.asarray(np.rint(parts * [1, 1, 1, 255]), np.uint8)


def png_uri(values: Any, low: float, high: float, palette: str, mirrored: tuple[bool, bool]) -> str:
    """The arithmetic is the page's, so that no pixel changes when the figure goes live."""
    values = np.asarray(values, float)[:: -1 if mirrored[1] else 1, :: -1 if mirrored[0] else 1]
    colors = np.frombuffer(b64decode(palette), np.uint8).reshape(-1, 4)
    is_blank = np.isnan(values)
    if not values.size:
        return BLANK_PICTURE
    with np.errstate(all="ignore"):
        steps = (values - low) * ((len(colors) or 255) / (high - low) if high != low else 0)
    steps = np.clip(np.nan_to_num(steps), 0, (len(colors) or 256) - 1)
    if len(colors):
        used, shades = np.unique(np.where(is_blank, len(colors), steps.astype(int)), return_inverse=True)
        colors = np.concatenate([colors, np.zeros((1, 4), np.uint8)])[used]
        shades = shades.reshape(values.shape)
        return _png(shades.astype(np.uint8), colors) if len(used) <= 256 else _png(colors[shades])
    pixels = np.rint(steps).astype(np.uint8)
    if is_blank.any():
        alpha = pixels[..., 3] if pixels.shape[2] == 4 else 255
        pixels = np.dstack([pixels[..., :3], np.where(is_blank.any(axis=2), 0, alpha).astype(np.uint8)])
    return _png(pixels)


def _png(pixels: Bytes, palette: Bytes | None = None) -> str:
    """Of indices into an RGBA palette, or of RGB or RGBA."""
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    # PNG's filter 0 keeps a row as it is, and 2 stores its difference from the row above.
    filtered = {0: rows, 2: np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))}
    packed = (zlib.compress(np.insert(each, 0, kind, axis=1).tobytes()) for kind, each in filtered.items())
    color_type = 3 if palette is not None else 2 if pixels.shape[2] == 3 else 6
    chunks = {b"IHDR": struct.pack(">IIBBBBB", width, height, 8, color_type, 0, 0, 0)}
    if palette is not None:
        chunks |= {b"PLTE": palette[:, :3].tobytes(), b"tRNS": palette[:, 3].tobytes()}
    chunks |= {b"IDAT": min(packed, key=len), b"IEND": b""}
    file = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks.items()
    )
    return f"data:image/png;base64,{b64encode(file).decode()}"


BLANK_PICTURE = _png(np.zeros((1, 1, 4), np.uint8))
