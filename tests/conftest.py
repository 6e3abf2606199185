import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.browser import Dashboard, chromium, find_chromium, running

# Seeded, and without deadlines, which would count numba's compilation against the first example.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public records that cannot be shipped with the project."""
    folder = os.environ.get("CROWDHAWKES_TEST_DATA")
    if not folder:
        pytest.skip("set CROWDHAWKES_TEST_DATA to the folder of real records")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        pytest.skip("no Chromium was found on PATH or in $CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def dashboard_url():
    with running("--no-browser") as url:
        yield url


@pytest.fixture
def dashboard(browser, dashboard_url):
    """A new visitor, who has opened no page yet."""
    visitor = Dashboard(browser, dashboard_url)
    yield visitor
    visitor.context.close()
    assert visitor.outside == []
