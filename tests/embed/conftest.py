from dataclasses import replace

import pytest

from gibbsvec.embed.recipe import Recipe


@pytest.fixture
def damped(monkeypatch):
    """Damp the cells of a corpus that is too small for it."""

    def for_corpus(recipe, *size, usual=Recipe.for_corpus):
        return replace(usual(recipe, *size), word_damping=4, position_damping=1)

    monkeypatch.setattr(Recipe, "for_corpus", for_corpus)
