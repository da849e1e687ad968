"""The scores of docs/benchmarks.md, on the real corpora."""

import re
from pathlib import Path

import pytest

import gibbsvec
from benchmarks.quality import (
    CORPORA,
    SIMILARITIES,
    corpus_path,
    invented_share,
    mean_of,
    scores_of,
)

PAGE = (Path(__file__).parents[2] / "docs/benchmarks.md").read_text(encoding="utf-8")


def published(language, system):
    """One row of the language's table of scores, as shares."""
    table = re.search(rf"^\| `{CORPORA[language]}` \| [A-Z].*\n(\|.*\n)+", PAGE, re.MULTILINE)[0]
    titles, *rows = ([cell.strip(" *") for cell in line.split("|")] for line in table.splitlines())
    [row] = (row for row in rows if row[1] == system)
    return {title: float(cell) / 100 for title, cell in zip(titles[2:-1], row[2:-1], strict=True)}


@pytest.mark.parametrize(("language", "most_invented"), [("en", 0.005), ("de", 0.01), ("ru", 0.01)])
def test_default_vectors_put_meaning_first(shared_data, language, most_invented):
    model = gibbsvec.train(corpus_path(language))
    plain = gibbsvec.train(corpus_path(language), species="words,positions")
    scores, plain_scores = scores_of(model, language), scores_of(plain, language)

    assert scores == pytest.approx(published(language, "gibbsvec"), abs=0.015)
    assert plain_scores == pytest.approx(published(language, "gibbsvec, no letters"), abs=0.015)
    assert invented_share(model, plain) <= most_invented
    similarities = SIMILARITIES[language]
    assert mean_of(scores, similarities) >= mean_of(plain_scores, similarities) - 0.01
    if language == "en":
        assert model.analogy("man", "king", "woman")[0][0] == "queen"


def test_a_small_corpus_takes_few_neighbours_from_spelling(shared_data):
    model = gibbsvec.train(corpus_path("es"))
    plain = gibbsvec.train(corpus_path("es"), species="words,positions")
    assert scores_of(model, "es") == pytest.approx(published("es", "gibbsvec"), abs=0.015)
    assert invented_share(model, plain) <= 0.01
