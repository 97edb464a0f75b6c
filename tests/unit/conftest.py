import pytest


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """A large workspace works out its signals for a pool, and a small one for every memory."""
    if request.param == "large":
        monkeypatch.setattr("meritmem.search.index.SMALL", 0)
