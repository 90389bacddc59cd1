"""What a scenario reads from outside itself, so that a cached result is dropped when any of that changes.

`inputs` says what an input is and how it is checked. `recording` collects inputs while code runs. `hooks` connects it
to Python's files, imports, environment and processes, and `arguments` to libraries that open files from C.
"""

from .arguments import follow_paths, following_paths, follows_paths, given_to
from .hooks import note_import, note_source, watching
from .inputs import (
    Reads,
    always_changes,
    from_project,
    holds_here,
    inputs_unchanged,
    is_public,
    key_of,
    matching_files,
    path_of,
    signature,
)
from .recording import data_files, note, note_unrepeatable, reuse, so_far, unwatched

__all__ = [
    "Reads",
    "always_changes",
    "data_files",
    "follow_paths",
    "following_paths",
    "follows_paths",
    "from_project",
    "given_to",
    "holds_here",
    "inputs_unchanged",
    "is_public",
    "key_of",
    "matching_files",
    "note",
    "note_import",
    "note_source",
    "note_unrepeatable",
    "path_of",
    "reuse",
    "signature",
    "so_far",
    "unwatched",
    "watching",
]
