import pytest

from serpmart.ingest.sources import fetching


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", (0, 0))
