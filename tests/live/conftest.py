import pytest

from crowdhawkes.live import privacy
from tests.live import town


@pytest.fixture
def store(tmp_path):
    return town.create(tmp_path)


@pytest.fixture
def noiseless(monkeypatch):
    """Releases hold the true counts, to show what was counted where."""
    monkeypatch.setattr(privacy, "noisy_counts", lambda counts: counts)
    monkeypatch.setattr(privacy, "noisy_words", lambda counts: counts)
