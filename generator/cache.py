"""A disposable store of build results, addressed by a digest of what they were made from."""

import hashlib
import os
import pickle
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

CACHE_FOLDER = ".explorable-cache"

_ENTRY = re.compile(r"[0-9a-f]{40}(?P<partial>\.partial)?")
_ABANDONED_SECONDS = 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def digest(*parts: str | bytes) -> str:
    pieces = [part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts]
    return hashlib.sha256(b"".join([repr(list(map(len, pieces))).encode(), *pieces])).hexdigest()[:40]


def bytes_of(path: str) -> bytes:
    """For files that are read by the hundred, where a `Path` and a buffer would double the time."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()


def _checksum(key: str, body: bytes | memoryview) -> bytes:
    checksum = hashlib.sha256(key.encode())
    checksum.update(body)
    return checksum.digest()


class Cache(Struct, frozen=True):
    """Keys are digests, or `group/digest` for entries that are listed together."""

    folder: Path

    def get(self, key: str) -> Any:
        """The stored value, or None if it is missing or damaged."""
        path = f"{self.folder}{os.sep}{key}"
        try:
            data = memoryview(bytes_of(path))
            os.utime(path)
        except OSError:
            return None
        checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        return pickle.loads(body) if _checksum(key, body) == checksum else None

    def has(self, key: str) -> bool:
        return (self.folder / key).exists()

    def put(self, key: str, value: object) -> None:
        """Store a value whole or not at all. A cache that cannot be written only costs time."""
        path = self.folder / key
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        partial = self.folder / f"{os.urandom(20).hex()}.partial"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_checksum(key, body) + body)
            partial.replace(path)
        except OSError:
            with suppress(OSError):
                partial.unlink()

    def keys_in(self, group: str) -> list[str]:
        return sorted(f"{group}/{path.name}" for path in (self.folder / group).glob("*"))

    def create(self) -> None:
        """Make the folder, and keep it out of git whatever the project's own rules."""
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            with (self.folder / ".gitignore").open("xb") as rules:
                rules.write(b"*\n")

    def trim(self, limit: int) -> None:
        """Drop the entries that were used longest ago, until the rest fit in `limit` bytes."""
        entries = []
        for folder, _, names in os.walk(self.folder):
            for found in filter(None, map(_ENTRY.fullmatch, names)):
                with suppress(OSError):
                    status = os.lstat(path := f"{folder}{os.sep}{found[0]}")
                    if not found["partial"]:
                        entries.append((status.st_mtime_ns, status.st_size, path))
                    elif status.st_mtime < time.time() - _ABANDONED_SECONDS:
                        Path(path).unlink()
        for _, size, path in sorted(entries, reverse=True):
            if size <= limit:
                limit -= size
            else:
                with suppress(OSError):
                    Path(path).unlink()
