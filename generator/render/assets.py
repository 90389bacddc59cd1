"""The scripts and stylesheets that pages share."""

from base64 import b64encode
from collections.abc import Callable
from mimetypes import guess_type
from pathlib import Path

from msgspec import Struct

from ..bundle import bundle_script, bundle_styles
from ..cache import Cache, digest
from ..figures.vega import VEGA_SCRIPTS, vega_bundle
from ..markdown import math_font
from ..theme_files import Sources
from ..versions import environment_digest
from .colours import colour_variables, with_fallback
from .pages import Needs

MATH_STYLES = "assets/math.css"


class Assets(Struct, frozen=True):
    sources: Sources
    cache: Cache
    fingerprint: str

    def path(self, name: str, suffix: str = "js") -> str:
        """The name changes with the theme, so a browser never pairs a new page with an old script."""
        return f"assets/{name}.{self.fingerprint[:8]}.{suffix}"

    def files(self, needs: Needs) -> dict[str, bytes]:
        files = {self.path(name): self.script(name) for name in sorted(needs.scripts)}
        files[self.path("theme", "css")] = self.styles()
        if needs.math_characters:
            files[MATH_STYLES] = self._math_styles("".join(sorted(needs.math_characters)))
        return {path: text.encode() for path, text in files.items()}

    def script(self, name: str) -> str:
        if name in VEGA_SCRIPTS:
            return vega_bundle(self.cache, name)
        entry = f"js/{name}.js" if self.sources.get(f"js/{name}.js") is not None else f"js/figure/{name}.js"
        return self._cached(entry, lambda: bundle_script(self.sources, entry))

    def styles(self) -> str:
        def joined() -> str:
            return colour_variables() + with_fallback(bundle_styles(self.sources, "css/theme.css").encode()).decode()

        return self._cached("css/theme.css", joined)

    def _math_styles(self, characters: str) -> str:
        # Firefox refuses a font file from a parent folder under file://, so the font is in the stylesheet.
        font = data_uri("font/woff2", math_font(characters, self.cache))
        return f'@font-face{{font-family:"Explorable Math";src:url({font})}}'

    def _cached(self, entry: str, make: Callable[[], str]) -> str:
        key = digest("asset", entry, self.fingerprint, environment_digest())
        text: str | None = self.cache.get(key)
        if text is None:
            self.cache.put(key, text := make())
        return text


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def media_type(path: str) -> str:
    # The system's table may be wrong about these (on Windows it is the registry), and a browser then refuses them.
    known = {".js": "text/javascript", ".css": "text/css", ".txt": "text/plain;charset=utf-8"}
    return known.get(Path(path).suffix) or guess_type(path)[0] or "application/octet-stream"
