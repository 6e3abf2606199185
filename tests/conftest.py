import os
from pathlib import Path

import pytest
from hypothesis import settings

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
