"""matplotlib's `to_jshtml`, whose own script a page does not run, as a slider that plays its frames."""

import re
from base64 import b64decode
from functools import partial
from io import BytesIO

from .. import mpl
from ..engine import direct, item_of, output
from . import containers, kinds
from .interaction import interactive_output
from .representation import SCRIPT_REPLACEMENTS

_FRAME = re.compile(r'frames\[\d+\] = "(data:image/(?:png|jpeg);base64,[^"]+)"')
_INTERVAL = re.compile(r"new Animation\(frames, img_id, slider_id, ([\d.]+)")


def show_animation(html: str) -> bool:
    """Returns whether it is one."""
    if not (interval := _INTERVAL.search(html)) or not (found := _FRAME.findall(html)):
        return False
    from PIL import Image

    frames = [re.sub(r"[\\\s]", "", frame) for frame in found]
    size = Image.open(BytesIO(b64decode(frames[0].partition(",")[2]))).size
    play = kinds.Play(max=len(frames) - 1, interval=float(interval[1]), description="frame")
    containers.VBox([play, interactive_output(partial(_show_frame, frames, size), {"frame": play})]).show()
    return True


@direct
def _show_frame(frames: list[str], size: tuple[int, int], frame: int) -> None:
    output(mpl.framed(item_of(frames, frame), *size))


SCRIPT_REPLACEMENTS.append(show_animation)
