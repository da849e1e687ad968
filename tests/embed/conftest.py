import pytest

from gibbsvec.embed import method


@pytest.fixture
def damped(monkeypatch):
    """Damp the cells of a corpus that is too small for it."""

    def fitted_rows(counts, *_):
        return len(counts) // 4, len(counts) * 9 // 10

    monkeypatch.setattr(method, "fitted_rows", fitted_rows)
