"""The book in content/, built once for a whole test run."""

import os
import re

import pytest
from filelock import FileLock

from .projects import REPOSITORY, explorable

CONTENT = REPOSITORY / "content"
PAGES = sorted(
    re.sub(r"\d+-", "", path.relative_to(CONTENT).with_suffix("").as_posix()) for path in CONTENT.rglob("*.md")
)


@pytest.fixture(scope="session")
def course_site(tmp_path_factory):
    # Each xdist worker has its own temporary folder, inside one that belongs to the run.
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    site = shared / "course-site"
    with FileLock(shared / "course-site.lock"):
        if not (site / "index.html").exists():
            result = explorable("build", REPOSITORY, "-o", site)
            assert result.returncode == 0, result.stderr
    return site
