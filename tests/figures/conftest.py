import pytest

from support.figures import chapter
from support.projects import build_site


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    """The module's CHAPTERS, each a list of scenario blocks by name, built once."""
    files = {f"content/{name}.md": chapter(*blocks) for name, blocks in request.module.CHAPTERS.items()}
    return build_site(tmp_path_factory.mktemp("project"), files | getattr(request.module, "FILES", {}))
