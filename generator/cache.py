"""A disposable store of build results, addressed by a digest of what they were made from."""

import hashlib
import os
import pickle
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def digest(*parts: str | bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:40]


@dataclass(frozen=True)
class Cache:
    """Keys are digests, or `group/digest` for entries that are listed together."""

    folder: Path

    def get(self, key: str) -> Any:
        """The stored value, or None if it is missing or damaged."""
        path = self.folder / key
        try:
            data = path.read_bytes()
            os.utime(path)
        except OSError:
            return None
        checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        return pickle.loads(body) if hashlib.sha256(key.encode() + body).digest() == checksum else None

    def put(self, key: str, value: object) -> None:
        """Store a value whole or not at all. A cache that cannot be written only costs time."""
        path = self.folder / key
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        partial = self.folder / f"{uuid4().hex}.partial"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(key.encode() + body).digest() + body)
            partial.replace(path)
        except OSError:
            with suppress(OSError):
                partial.unlink()

    def keys_in(self, group: str) -> list[str]:
        return sorted(f"{group}/{path.name}" for path in (self.folder / group).glob("*"))
