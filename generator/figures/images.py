"""A figure is drawn in two layouts, but holds each of its pictures once."""

import re

from msgspec.structs import replace

from ..model import Picture
from .svg import ID

_WIDE_ID = "<wide>"  # like `ID`, for the wide layout, in the other one
_IMAGE = re.compile(r'<image ([^<>]*?)href="(data:image/png;base64,[^"]{2000,})"([^<>]*)/>')
_BOX = re.compile(r'transform="translate\(([-\d.]+),([-\d.]+)\)"| width="([\d.]+)"| height="([\d.]+)"')


def with_shared_images(wide: Picture, narrow: Picture) -> tuple[Picture, Picture]:
    """In the narrow layout, an image keeps its place but no pixels, and a copy of the wide one is scaled over it."""
    originals = {found[2]: found for found in _IMAGE.finditer(wide.svg) if _is_stretched(found[0])}
    numbers = {address: number for number, address in enumerate(originals)}

    def copy(found: re.Match[str]) -> str:
        if found[2] not in originals:
            return found[0]
        (x, y, width, height), (left, top, full_width, full_height) = _box(found[0]), _box(originals[found[2]][0])
        scale = f"{width / full_width:.5f},{height / full_height:.5f}"
        moved = f"translate({x:g},{y:g}) scale({scale}) translate({-left:g},{-top:g})"
        return f'<image {found[1]}{found[3]}/><use href="#{_WIDE_ID}image{numbers[found[2]]}" transform="{moved}"/>'

    named = wide.svg
    for address, found in originals.items():
        named = named.replace(found[0], f'<image id="{ID}image{numbers[address]}"{found[0].removeprefix("<image")}', 1)
    return replace(wide, svg=named), replace(narrow, svg=_IMAGE.sub(copy, narrow.svg))


def _is_stretched(image: str) -> bool:
    return 'preserveAspectRatio="none"' in image and min(_box(image)[2:]) > 0


def _box(image: str) -> list[float]:
    return [float(part) for parts in _BOX.findall(image) for part in parts if part]
