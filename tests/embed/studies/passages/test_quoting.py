import pyarrow as pa
import pytest

import gibbsvec
from gibbsvec.cli.resampling import print_passages
from gibbsvec.corpus.read import shard_texts

SENTENCE = "“The  Café’s NEW York-born ﬁsh-eating Otter,” she said, swims (fast)!"
SMALL = {"dim": 4, "resamples": 20, "passages": 3, "top": 1}


@pytest.fixture
def texts(topic_sentences):
    """Only documents 3, 5 and 9 hold the otter. Document 1 is empty."""
    texts = [". ".join(topic_sentences[at::12][:30]).title() + "." for at in range(12)]
    for at in (3, 5, 9):
        texts[at] = f"{texts[at]}\n\n{SENTENCE}\n\n{texts[at]}\n\n{SENTENCE}"
    texts[1] = ""
    return texts


def quoted(corpus, word="otter", **options):
    passages = gibbsvec.stability(corpus, word, **SMALL | options)[0].passages
    assert sorted(passage.document for passage in passages) == [3, 5, 9]
    [found] = {(it.text, it.text[it.start : it.end], it.as_written) for it in passages}
    return found


def test_every_kind_of_corpus_is_quoted_as_written(texts, tmp_path):
    (tmp_path / "texts").mkdir()
    for at, text in enumerate(texts):
        (tmp_path / "texts" / f"{at:02}.txt").write_text(text or "-", "utf-16")
    expected = SENTENCE, "Otter", True
    assert quoted(texts) == expected
    assert quoted(iter(texts)) == expected
    assert quoted(pa.table({"text": texts})) == expected
    assert quoted(tmp_path / "texts", encoding="utf-16") == expected


@pytest.mark.parametrize(
    "options",
    [{"stop_words": ["the", "she"]}, {"energy": "repeats"}, {"split_compounds": True}],
)
def test_what_training_does_to_tokens_does_not_show(texts, options):
    assert quoted(texts, min_count=1, **options) == (SENTENCE, "Otter", True)


def test_a_phrase_is_marked_whole(texts):
    assert quoted(texts, "she said", phrase_list=["she said"]) == (SENTENCE, "she said", True)


def test_documents_may_span_shards(texts, monkeypatch):
    monkeypatch.setattr(shard_texts, "SHARD_BYTES", 1000)
    monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 200)
    assert quoted(texts) == (SENTENCE, "Otter", True)


def test_tokens_are_found_in_the_text_that_a_tokenizer_had(texts):
    texts = [text.replace(SENTENCE, "The;|Otter|  swim") for text in texts]
    found = quoted(texts, tokenizer=lambda line: line.replace("|", " ").replace(";", " ").split())
    assert found == ("The;|Otter|  swim", "Otter", True)
    lists = [text.replace("|", " ").split() for text in texts]
    passages = gibbsvec.stability(lists, "otter", **SMALL)[0].passages
    assert ["The; [Otter] swim" in str(passage) for passage in passages] == [True] * 3


def test_an_encoded_corpus_gives_tokens_and_says_so(texts, tmp_path, caplog):
    gibbsvec.corpus.encode(texts, tmp_path / "corpus.arrow")
    text, word, as_written = quoted(tmp_path / "corpus.arrow")
    assert (text[:14], word, as_written) == ("the café's new", "otter", False)
    assert "shown as tokens" in caplog.text


def test_a_long_sentence_is_cut_and_shown_with_its_metadata(texts, capsys):
    texts[3] = texts[3].replace(SENTENCE, "river " * 60 + "an\x1b Otter and " + "boat " * 60)
    about = pa.table({"Author": ["Ann\nLee"] * 12, "note": ["x" * 99] * 12, "none": [None] * 12})
    passages = gibbsvec.stability(texts, "otter", metadata=about, **SMALL)[0].passages
    [long] = [passage for passage in passages if passage.document == 3]
    assert long.text in texts[3]
    assert long.metadata == {"Author": "Ann\nLee", "note": "x" * 99}
    print_passages([long], 0)
    assert "an  [Otter]" in capsys.readouterr().out  # with no escape for a terminal to act on
    assert str(long).startswith("… river ")
    assert str(long).endswith(f"boat … (document 4, Author: Ann Lee, note: {'x' * 39}…)")
