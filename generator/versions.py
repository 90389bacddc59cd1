"""A digest of the software that a build runs on."""

import platform
import sys
from functools import cache
from pathlib import Path

from .cache import digest


@cache
def environment_digest() -> str:
    """Changes with Python, with any installed library's version, and with this package's own source."""
    own_files = Path(__file__).parent.rglob("*.py")
    # The name of a distribution's folder holds its version, and listing them is far quicker than reading them.
    libraries = [path.name for folder in sys.path if folder for path in Path(folder).glob("*.dist-info")]
    sources = [path.read_bytes() for path in sorted(own_files)]
    return digest(sys.version, platform.machine(), *sorted(set(libraries)), *sources)
