from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pytest

import gibbsvec
from gibbsvec.corpus import encode, stored, storing
from gibbsvec.runtime.errors import InputError

VERSION_1 = Path(__file__).with_name("version-1.arrow")
TABLE = pa.table(
    {"text": ["The cat sat. It purred.", "", "Café\n\nnoir"], "year": [1900, 1950, None]}
)


def test_format_version_1_is_still_read(read):
    assert read(VERSION_1, columns=None) == read(TABLE, columns=None, split_compounds=True)


def test_documents_and_metadata_survive_blocks_with_no_words(read, block_bytes, tmp_path):
    texts = [""] * 250 + ["." * 500 + "a b. " * 100, "c"] + ["?"] * 250 + ["d"] + [""] * 250
    table = pa.table({"text": texts, "n": range(len(texts))})
    with block_bytes(100):
        encoded = encode(table, tmp_path / "e.arrow")
        twice = read([table, table], columns=["n"])
        assert read([encoded, encoded], columns=["n"], threads=2) == twice
        assert read([table, encoded], columns=["n"]) == twice
    assert (encoded.tokens, encoded.documents) == (202, len(texts))
    with pytest.raises(InputError, match=r"e\.arrow: there is no column 'year'"):
        read(encoded, columns=["year"])


def test_same_vectors_as_from_the_text(block_bytes, tmp_path):
    rows = np.random.default_rng(0).zipf(1.2, (300, 20)) % 80
    texts = [" ".join(f"w{number}" for number in row) for row in rows]
    with block_bytes(5000):
        sources = texts, encode(texts, tmp_path / "corpus")
        first, second = (gibbsvec.train(source, dim=8, threads=1) for source in sources)
    assert first.words == second.words
    np.testing.assert_array_equal(first.vectors, second.vectors)


def test_stored_settings_are_used_and_others_refused(read, tmp_path):
    cased = encode(["The Cat"], tmp_path / "cased.arrow", keep_case=True)
    assert read(["A Dog", cased]).texts == ["A Dog", "The Cat"]
    assert read(cased).text.keep_case
    assert read(encode([["c++"]], tmp_path / "given.arrow")).text.given_tokens
    with pytest.raises(InputError, match="without --keep-case"):
        read([cased, VERSION_1])
    with pytest.raises(InputError, match="without --unwrap"):
        read(cased, unwrap=True)
    with pytest.raises(InputError, match="without a tokenizer"):
        read(cased, tokenizer=str.split)


def test_only_an_encoded_corpus_is_replaced_and_only_by_a_whole_one(read, tmp_path):
    text, output = tmp_path / "a.txt", tmp_path / "a.arrow"
    text.write_text("new words")
    with pytest.raises(InputError, match="not an encoded corpus"):
        encode(text, text)
    encode(["old words"], output)
    with pytest.raises(InputError, match="type int"):
        encode(["other words", 3], output)
    encode([output, text], output)
    assert read(output).texts == ["old words", "new words"]
    assert sorted(tmp_path.iterdir()) == [output, text]
    assert read(tmp_path).texts == ["new words"]


def test_damage_is_an_error_or_harmless(read, tmp_path):
    good, path = VERSION_1.read_bytes(), tmp_path / "damaged.arrow"
    expected, refused = read(VERSION_1, columns=None), 0
    flipped = [
        good[:at] + bytes([good[at] ^ 0x11]) + good[at + 1 :] for at in range(8, len(good), 11)
    ]
    for content in [good[:20], good[:-1], *flipped]:
        path.write_bytes(content)
        try:
            assert read(path, columns=None) == expected
        except InputError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    "change",
    [
        lambda shard: {"tokens": shard.tokens + 1},
        lambda shard: {"tokens": shard.tokens - 1},
        lambda shard: {"starts": shard.starts * 2},
        lambda shard: {"breaks": shard.breaks[1:]},
        lambda shard: {"breaks": shard.breaks + 1},
        lambda shard: {"documents": shard.documents + 5},
    ],
)
def test_arrays_are_checked_even_if_their_checksum_is_right(read, tmp_path, monkeypatch, change):
    monkeypatch.setattr(storing, "to_batch", lambda it: stored.to_batch(replace(it, **change(it))))
    with pytest.raises(InputError, match="damaged"):
        read(encode(TABLE, tmp_path / "e.arrow"))


def test_other_versions_and_other_arrow_files(read, tmp_path, monkeypatch):
    pyarrow.feather.write_feather(TABLE, tmp_path / "theirs.arrow")
    with pytest.raises(InputError, match="not an encoded corpus"):
        read(tmp_path / "theirs.arrow")
    monkeypatch.setattr(stored, "FORMAT_VERSION", 3)
    with pytest.raises(InputError, match="format version 3"):
        read(encode(TABLE, tmp_path / "later.arrow"))


def test_the_command(read, run_cli, tmp_path):
    (tmp_path / "a.txt").write_text("From a file")
    done = run_cli("encode", "a.txt", "-", "-o", "out", "--keep-case", input="Piped", cwd=tmp_path)
    assert done.stdout == "Wrote 4 tokens of 2 documents to out\n"
    found = read(tmp_path / "out", columns=["file"])
    assert (found.texts, found.column("file")) == (["From a file", "Piped"], ["a.txt", "-"])


def test_none_means_off_for_an_option_with_two_states(read, tmp_path):
    assert read(encode(["The Cat"], tmp_path / "plain.arrow", keep_case=None)).texts == ["the cat"]
