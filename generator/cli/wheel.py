"""The running copy of explorable as a wheel, so that a project's workflow can install it with no package index."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_WHEEL = "Wheel-Version: 1.0\nGenerator: explorable\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> None:
    installed = distribution("explorable")
    name = f"explorable-{installed.version}"
    # In an editable install the theme is a folder beside the package, and not inside it.
    contents = dict(_files_in("explorable", files("explorable")))
    contents |= _files_in("explorable/theme", files("explorable.theme"))
    metadata = {
        "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO") or "",
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "WHEEL": _WHEEL,
    }
    contents |= {f"{name}.dist-info/{file}": text.encode() for file, text in metadata.items()}
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={_checksum(data)},{len(data)}\n" for path, data in contents.items()]
    contents[record] = "".join([*rows, f"{record},,\n"]).encode()

    folder.mkdir(exist_ok=True)
    with ZipFile(folder / f"{name}-py3-none-any.whl", "x") as wheel:
        for path, data in contents.items():
            entry = ZipInfo(path)  # with no time, so that the same copy gives the same bytes
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, ZIP_DEFLATED)


def _files_in(path: str, folder: Traversable) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            yield from _files_in(f"{path}/{entry.name}", entry)
        else:
            yield f"{path}/{entry.name}", entry.read_bytes()


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
