import shutil
from pathlib import Path

import pytest

from support.projects import build_site
from support.readers import Reader

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """The built site of tests/theme/book."""
    project = tmp_path_factory.mktemp("theme") / "book"
    shutil.copytree(Path(__file__).with_name("book"), project)
    return build_site(project, {})


@pytest.fixture
def open_on_phone(open_page):
    return lambda target, **options: open_page(target, **PHONE, **options)


@pytest.fixture(params=["mouse", "touch", "keyboard"])
def reader(request, book, open_page, open_on_phone):
    """Opens a page of the book for a reader with each of the three devices."""
    open_ = open_on_phone if request.param == "touch" else open_page
    return lambda name: Reader(open_(book / name), request.param)
