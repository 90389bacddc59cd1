"""Which reader takes an artist. Only what is listed is converted: any other artist or property is `Unfollowable`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from matplotlib import collections, patches
from matplotlib.contour import QuadContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from ...engine import also, current_branch, in_branch, provided, undecided
from ..scene import Mark, Unfollowable, require
from .collections import band_mark, outline_marks, scatter_mark, segment_marks
from .grids import contour_marks, image_mark, live_contour_marks, mesh_mark
from .lines import line_marks
from .patches import bars_mark, patch_mark
from .reader import ArtistReader


def marks_of(reader: ArtistReader, artists: Sequence[Any]) -> list[Mark]:
    found: list[Mark] = []
    for _, run in groupby(artists, partial(_run_of, reader)):
        members = list(run)
        first, branch = members[0], reader.sheet.branches.get(members[0])
        if not first.get_visible() or undecided(branch, current_branch()) is None:
            continue
        try:
            with in_branch(also(branch)):
                branch = provided(reader.sheet.visible[first]) if first in reader.sheet.visible else current_branch()
                found += (reader.placed(mark, first, branch) for mark in _marks(reader, members))
        except Unfollowable as error:
            error.artist = first
            raise
    return found


def _run_of(reader: ArtistReader, artist: Any) -> Any:
    """The bars of one call are read together, since their number may follow a control."""
    if not _is_upright(reader, artist) or artist in reader.sheet.visible:
        return artist
    looks = artist.get_visible(), artist.get_zorder(), artist.get_hatch(), artist.get_linestyle()
    return reader.containers.get(artist, artist), looks


def _is_upright(reader: ArtistReader, artist: Any) -> bool:
    return type(artist) is patches.Rectangle and not artist.angle and not reader.split(artist.get_data_transform())[0]


def _marks(reader: ArtistReader, members: Sequence[Any]) -> Iterator[Mark]:
    artist, kind = members[0], type(members[0])
    require(not (artist.get_path_effects() or artist.get_sketch_params()), "it has path effects")
    is_cut = artist.get_clip_path() and getattr(artist.get_clip_path(), "_patch", None) is not reader.axes.patch
    require(not artist.get_agg_filter() and not is_cut, "it has a filter, or is clipped to a shape")
    require(not getattr(artist, "get_hatch", bool)(), "it is hatched")
    if kind is Line2D:
        yield from line_marks(reader, artist)
    elif _is_upright(reader, artist):
        yield bars_mark(reader, members)
    elif isinstance(artist, patches.Patch) and kind.draw in (patches.Patch.draw, patches.Arc.draw):
        yield patch_mark(reader, artist)
    elif kind is collections.PathCollection:
        yield scatter_mark(reader, artist)
    elif kind in (collections.LineCollection, collections.EventCollection):
        yield from segment_marks(reader, artist)
    elif kind is collections.FillBetweenPolyCollection:
        yield band_mark(reader, artist)
    elif kind in (collections.PolyCollection, collections.PatchCollection):
        yield from outline_marks(reader, artist)
    elif kind is QuadContourSet:
        yield from live_contour_marks(reader, artist) if artist in reader.sheet.grids else contour_marks(reader, artist)
    elif kind is AxesImage:
        yield image_mark(reader, artist)
    elif kind is collections.QuadMesh:
        yield mesh_mark(reader, artist)
    else:
        yield from reader.others(artist)
