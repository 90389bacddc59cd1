import pytest

from support.projects import build_site
from support.readers import Reader

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    """The module's CHAPTERS, each a text by name, built once."""
    files = {f"content/{name}.md": text for name, text in request.module.CHAPTERS.items()}
    return build_site(tmp_path_factory.mktemp("project"), files)


@pytest.fixture(params=["mouse", "touch"])
def reader(request, site, open_page):
    options = PHONE if request.param == "touch" else {}
    return lambda name: Reader(open_page(site / f"{name}.html", **options), request.param)
