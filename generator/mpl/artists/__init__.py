"""From matplotlib's artists to marks."""

from .annotations import PanelReader
from .collections import NORMS, color_scale
from .lines import marker_mark
from .marks import marks_of
from .reader import PIXELS, ArtistReader, Spaces

__all__ = ["NORMS", "PIXELS", "ArtistReader", "PanelReader", "Spaces", "color_scale", "marker_mark", "marks_of"]
