"""Tests in Firefox and WebKit, which `make test-browsers` installs and runs."""

import pytest

from support.webdriver import ENGINES, started


@pytest.fixture(scope="session", params=ENGINES)
def tab(request):
    with started(request.param) as tab:
        yield tab
