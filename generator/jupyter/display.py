"""Stands in for `IPython.display`."""

import json
import mimetypes
import re
from base64 import b64encode
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from ..displays import audio
from ..engine import Printed, call, direct, join_text, output, start_value
from .animations import show_animation
from .interaction import DisplayHandle
from .items import Remark, Rich, Routing
from .representation import NEEDS_SCRIPT, Showable, rich, show, show_bundle
from .unavailable import unavailable

__all__ = [
    "HTML",
    "JSON",
    "SVG",
    "Audio",
    "Code",
    "FileLink",
    "IFrame",
    "Image",
    "Javascript",
    "Latex",
    "Markdown",
    "Math",
    "Pretty",
    "Video",
    "VimeoVideo",
    "YouTubeVideo",
    "clear_output",
    "display",
    "display_html",
    "display_latex",
    "display_markdown",
    "display_png",
    "display_svg",
    "set_matplotlib_formats",
]

_REMOTE = re.compile(r"(https?:)?//")
_SIGNATURES = {b"\xff\xd8": "image/jpeg", b"GI": "image/gif", b"RI": "image/webp"}
_SCRIPT_LEFT_OUT = Remark(
    "a notebook's scripts are not run", "remove this one, or list it under `scripts` in site.toml"
)


@direct
def display(*objects: Any, raw: bool = False, clear: bool = False, display_id: Any = None, **_: Any) -> Any:
    if clear:
        clear_output()
    if display_id:
        return DisplayHandle(*objects)
    for item in objects:
        if not raw:
            show(item)
        elif not show_bundle(item):
            output(Printed(f"{item.get('text/plain', '')}\n"))
    return None


@direct
def clear_output(wait: bool = False) -> None:
    output(Routing("clear"))


def set_matplotlib_formats(*_: Any, **__: Any) -> None:
    """Figures are drawn by the page."""


class _Source(Showable):
    """Text or bytes that are given as they are, or by the name of a file or an address."""

    is_binary = False

    def __init__(self, data: Any = None, url: str | None = None, filename: Any = None, **options: Any) -> None:
        if isinstance(data, str) and _REMOTE.match(data) and not re.search(r"\s", data):
            url, data = data, None
        elif isinstance(data, Path) or (isinstance(data, str) and self._names_a_file(data)):
            filename, data = data, None
        if filename is not None and (Path(filename).is_file() or not self.is_binary):
            data = Path(filename).read_bytes() if self.is_binary else Path(filename).read_text("utf-8")
        self.data, self.url, self.filename, self.options = data, url, filename, options

    def _names_a_file(self, text: str) -> bool:
        is_name = re.fullmatch(r"[^\n<>$\0]{1,200}\.\w{2,4}", text) is not None
        return is_name and (self.is_binary or Path(text).is_file())

    @property
    def address(self) -> str:
        return escape(str(self.url or self.filename or ""))

    @property
    def attributes(self) -> str:
        given = {name: self.options.get(name) for name in ("width", "height", "alt")}
        return "".join(f' {name}="{escape(str(value))}"' for name, value in given.items() if value)

    def show(self) -> None:
        if self.data is not None:
            output(self.item())
        elif self.address:
            output(Rich("html", f'<a href="{self.address}">{self.address}</a>'))

    def item(self) -> Any:
        return Rich("markdown", self.data)


class Markdown(_Source):
    pass


class Latex(_Source):
    pass


class Math(_Source):
    def item(self) -> Any:
        if re.match(r"\s*\$", start_value(self.data)):
            return Rich("markdown", self.data)
        return Rich("markdown", call(join_text, "$\\displaystyle ", self.data, " {}$"))


class HTML(_Source):
    def show(self) -> None:
        if not (type(self.data) is str and show_animation(self.data)):
            super().show()

    def item(self) -> Any:
        html = start_value(self.data).lower()
        if "<script" in html and re.search("<(input|button|canvas)|javascript:", html):  # these would be dead
            return NEEDS_SCRIPT if re.search("<(img|canvas|svg)", html) else _SCRIPT_LEFT_OUT
        if "<script" in html:
            output(_SCRIPT_LEFT_OUT)
        return rich("text/html", self.data)


class Pretty(_Source):
    def item(self) -> Any:
        return Printed(call(join_text, self.data, "\n"))


class JSON(_Source):
    def item(self) -> Any:
        text = self.data if isinstance(start_value(self.data), str) else call(json.dumps, self.data, indent=2)
        return Printed(call(join_text, text, "\n"))


class Code(_Source):
    def item(self) -> Any:
        return Rich(
            "markdown", call(join_text, f"~~~~~~~~{self.options.get('language', '')}\n", self.data, "\n~~~~~~~~")
        )


class Javascript(_Source):
    def show(self) -> None:
        output(_SCRIPT_LEFT_OUT)


class SVG(_Source):
    def item(self) -> Any:
        return rich("image/svg+xml", self.data)


class Image(_Source):
    is_binary = True

    def show(self) -> None:
        if self.data is None:
            output(Rich("html", f'<img src="{self.address}"{self.attributes}>'))
        else:
            output(rich(_SIGNATURES.get(start_value(self.data)[:2], "image/png"), self.data, self.attributes))


class Video(_Source):
    is_binary = True

    def show(self) -> None:
        kind = self.options.get("mimetype") or mimetypes.guess_type(self.address)[0] or "video/mp4"
        source = self.address if self.data is None else _data_uri(kind, self.data)
        output(Rich("html", f'<video controls src="{source}"{self.attributes}></video>'))


class Audio(_Source):
    is_binary = True

    def show(self) -> None:
        if self.data is None or isinstance(self.data, bytes):
            kind = mimetypes.guess_type(self.address)[0] or "audio/wav"
            source = self.address if self.data is None else _data_uri(kind, self.data)
            output(Rich("html", f'<audio controls src="{source}"></audio>'))
        elif self.options.get("rate") is None:
            raise ValueError("rate must be specified when data is an array of samples")
        else:
            output(audio(self.data, self.options["rate"], controls=[], normalize=self.options.get("normalize", True)))


def _data_uri(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


class IFrame(_Source):
    """A page that works offline can only link to another."""

    prefix = ""

    def __init__(self, src: str = "", *_: Any, **options: Any) -> None:
        super().__init__(url=self.prefix + str(src or options.get("id") or options.get("path")))


class FileLink(IFrame):
    pass


class YouTubeVideo(IFrame):
    prefix = "https://www.youtube.com/watch?v="


class VimeoVideo(IFrame):
    prefix = "https://vimeo.com/"


def _displaying(kind: str) -> Callable[..., None]:
    @direct
    def display_as(*objects: Any, raw: bool = False, **_: Any) -> None:
        for item in objects:
            output(rich(kind, item)) if raw else show(item)

    return display_as


display_html, display_markdown, display_latex, display_svg, display_png = map(
    _displaying, ("text/html", "text/markdown", "text/latex", "image/svg+xml", "image/png")
)


def __getattr__(name: str) -> Any:
    return unavailable("IPython's", name)
