"""From matplotlib's artists to marks."""

from .annotations import PanelReader
from .collections import color_scale
from .lines import marker_mark
from .marks import marks_of
from .reader import PIXELS, ArtistReader, Spaces

__all__ = ["PIXELS", "ArtistReader", "PanelReader", "Spaces", "color_scale", "marker_mark", "marks_of"]
