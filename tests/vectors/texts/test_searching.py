import pytest

from gibbsvec import InputError, SearchIndex, search, train

TEXTS = ["The Lake, by the shore.", "Bread & butter!", "", "A flute; a drum.", "Ask Zebedee"]


@pytest.fixture(scope="module")
def index(model):
    return SearchIndex(model, TEXTS, metadata={"year": [1, 2, 3, 4, 5]})


def test_passages_are_found_by_meaning_and_quoted_as_written(index):
    found = index.search(["river", "soup", "violin"], top=1)
    assert [(hit.text, hit.document, hit.metadata["year"]) for (hit,) in found] == [
        (TEXTS[0], 0, "1"),
        (TEXTS[1], 1, "2"),
        (TEXTS[3], 3, "4"),
    ]


def test_a_name_that_the_vectors_lack_is_found_by_itself(index):
    assert [hit.text for hit in index.search("zebedee")] == ["Ask Zebedee"]


def test_a_query_with_no_known_word_finds_nothing(index, caplog):
    assert index.search("qqq") == []
    assert "1 of 1 queries" in caplog.text


def test_hits_in_a_file_name_their_line(model, tmp_path):
    (tmp_path / "book.txt").write_text("Soup and bread.\n\n  The RIVER — a boat!\nA song.\n")
    hits = search(model, tmp_path / "book.txt", "lake")
    assert (hits[0].text, hits[0].line, len(hits)) == ("  The RIVER — a boat!", 3, 3)
    assert hits[0].score > hits[1].score >= hits[2].score


def test_a_very_long_line_is_cut_between_sentences(model):
    text = "Soup and bread. " * 500 + "The river, a boat and a fish. " * 70 + "A song. " * 900
    (hit,) = search(model, [text], "lake", 1)
    assert hit.text in text and len(hit.text) <= 1001
    assert hit.text.startswith("The river") and hit.text.endswith(".")


def test_an_empty_corpus(model):
    with pytest.raises(InputError, match="empty"):
        search(model, ["", " "], "lake")


def test_the_published_score_on_cranfield(shared_data):
    from benchmarks.texts import cranfield, ndcg

    documents, queries, grades = cranfield()
    found = search(train(documents), documents, queries, unit="document")
    assert ndcg([[hit.document for hit in hits] for hits in found], grades) > 0.37
