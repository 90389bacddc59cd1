"""Figures that matplotlib draws itself: once, or for each state of a few controls."""

import io
import pickle
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..engine import ambient, seeded_ambient
from .backend import isolated
from .scene import Bitmap
from .steps import FrozenCall, Reference, Replay, open_figures

_WIDEST = 1100  # pixels
_DPI, _SHOWN_DPI = 144, 96


def picture_of(figure: Any) -> Bitmap:
    """As a notebook shows it: cut to what is drawn, even beyond the figure's edge."""
    if figure.get_layout_engine():  # which moves the axes only when they are drawn
        figure.draw_without_rendering()
    box = figure.get_tightbbox().padded(0.1)
    figure.savefig(
        file := io.BytesIO(),
        format="png",
        dpi=min(_DPI, _WIDEST / box.width),
        bbox_inches=box,
        pil_kwargs={"compress_level": 0},
    )
    exact = Image.open(file).convert("RGB")
    shades = exact.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette = np.reshape(shades.getpalette() or [], (-1, 3))
    palette[np.asarray(shades)[0, 0]] = np.asarray(exact)[0, 0]  # the paper keeps its colour exactly
    shades.putpalette(palette.ravel().tolist())
    shades.save(packed := io.BytesIO(), "png")
    uri = f"data:image/png;base64,{b64encode(packed.getvalue()).decode()}"
    return Bitmap(uri, round(box.width * _SHOWN_DPI), round(box.height * _SHOWN_DPI))


def script_of(calls: Sequence[FrozenCall], target: Sequence[Reference] | None) -> bytes:
    return pickle.dumps((calls, target))


def replayed(script: bytes, *steps: Any) -> list[Bitmap]:
    """Each of `steps` is None if its call is not made, and otherwise the values of its holes.

    Draws the `target`, or with none the figures that are left open.
    """
    calls, target = pickle.loads(script)
    with isolated(), ambient(seeded_ambient(0)):
        replay = Replay()
        for frozen, holes in zip(calls, steps, strict=True):
            if holes is not None:
                replay.make(frozen, holes, _plainly)
        return list(map(picture_of, [replay.find(target)] if target else shown_figures()))


def _plainly(made: Any) -> Any:
    return None if made.name in ("savefig", "pause") else made.function(*made.args, **made.kwargs)


def shown_figures() -> list[Any]:
    """The open ones, by number. A notebook shows nothing for an empty one."""
    return sorted(
        (each for each in open_figures() if each.axes or len(each.get_children()) > 1), key=lambda each: each.number
    )


def uri_of(pictures: Sequence[Bitmap], index: int) -> str:
    return str(pictures[index].uri) if index < len(pictures) else ""
