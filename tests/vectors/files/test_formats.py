"""Vector files: round trips, other tools' files, and damage."""

import gzip
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gibbsvec import InputError, export, load
from gibbsvec.vectors.files import binary, text

WORDS = ["the", "café", "日本"]
MATRIX = np.array([[1, 0.1], [-2.5, 3e-7], [0, 0]], np.float32)
PLAIN = "3 2\nthe 1 0.1\ncafé -2.5 3e-07\n日本 0 0\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors")


@pytest.fixture(scope="module")
def read(folder):
    def read(content, name="vectors.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(folder / name)

    return read


def assert_holds(embedding, words=WORDS, matrix=MATRIX):
    assert embedding.words == list(words)
    np.testing.assert_array_equal(embedding.vectors, matrix, strict=True)


def as_binary(spellings, matrix=MATRIX, ending=b"\n"):
    entries = (
        word + b" " + row.tobytes() + ending for word, row in zip(spellings, matrix, strict=True)
    )
    return b"%d %d\n" % matrix.shape + b"".join(entries)


@st.composite
def embeddings(draw):
    letters = st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f")
    words = draw(st.lists(st.text(letters, min_size=1), min_size=1, max_size=6, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return words, draw(arrays(np.float32, (len(words), draw(st.integers(1, 9))), elements=numbers))


@pytest.mark.parametrize("suffix", [".bin", ".vec", ".parquet", ".kv"])
@given(embeddings())
def test_any_vectors_read_back_exactly(folder, suffix, vectors):
    export(vectors, folder / f"any{suffix}")
    assert_holds(load(folder / f"any{suffix}"), *vectors)


def test_a_file_cut_just_after_its_header_is_refused(read):
    with pytest.raises(InputError, match="header says 3"):
        read(b"3 9", "cut.vec")


@pytest.mark.parametrize("suffix", [".bin", ".vec", ".parquet"])
@given(vectors=embeddings(), share=st.floats(0, 1), byte=st.none() | st.integers(0, 255))
def test_any_cut_or_changed_file_is_read_or_refused(folder, read, suffix, vectors, share, byte):
    export(vectors, folder / f"whole{suffix}")
    content = (folder / f"whole{suffix}").read_bytes()
    at = int(share * (len(content) - 1))
    damaged = content[:at] + (b"" if byte is None else bytes([byte]) + content[at + 1 :])
    with suppress(InputError):
        loaded = read(damaged, f"damaged{suffix}")
        assert len(loaded.words) == len(loaded.vectors) and np.isfinite(loaded.vectors).all()
        assert byte is not None or loaded.words == vectors[0]


@pytest.mark.parametrize("suffix", [".bin", ".vec"])
@pytest.mark.parametrize("size", [31, 64, 1000])
def test_any_block_border(tmp_path, monkeypatch, suffix, size):
    words = [f"wörd{n}" for n in range(200)]
    matrix = np.random.default_rng(0).integers(-9, 9, (200, 3)).astype(np.float32)
    export((words, matrix), tmp_path / f"x{suffix}")
    monkeypatch.setattr(binary, "_READ_BYTES", size)
    monkeypatch.setattr(text, "BATCH_BYTES", size)
    assert_holds(load(tmp_path / f"x{suffix}"), words, matrix)


@pytest.mark.parametrize("name", ["x.bin.gz", "x.vec.bz2", "x.txt.xz", "X.BIN.ZST", "x.kv.gz"])
def test_compressed_files(tmp_path, name):
    export((WORDS, MATRIX), tmp_path / name)
    assert b"the" not in (tmp_path / name).read_bytes()[:8]
    assert_holds(load(tmp_path / name))


def test_gensim_reads_our_files_and_we_read_its(tmp_path):
    for name in ("x.bin", "x.vec", "x.kv"):
        export((WORDS, MATRIX), tmp_path / name)
    theirs = [
        KeyedVectors.load_word2vec_format(tmp_path / "x.bin", binary=True),
        KeyedVectors.load_word2vec_format(tmp_path / "x.vec"),
        KeyedVectors.load(str(tmp_path / "x.kv")),
    ]
    for keyed in theirs:
        assert_holds(load(keyed))
    for is_binary, name in ((True, "named.txt"), (False, "named.bin"), (True, "unnamed")):
        theirs[0].save_word2vec_format(tmp_path / name, binary=is_binary)
        assert_holds(load(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("lee_fasttext.vec", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_real_files_equal_gensims_reading(name, options):
    keyed = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert_holds(load(datapath(name)), keyed.index_to_key, keyed.vectors)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.rstrip(),
        PLAIN.partition("\n")[2],
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "\ufeff" + PLAIN.partition("\n")[2],
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\t"),
        PLAIN.replace(" ", "  ").replace("\n", " \n\n"),
        "\n" + PLAIN.replace("\n", "\n "),
        PLAIN.replace("the 1", "the\t+1.0E0"),
    ],
)
def test_text_as_people_save_it(read, content):
    assert_holds(read(content))


@pytest.mark.parametrize("word", ["a\xa0b", "\xa0", "\x85", "\u2028", ". . .", "at a@b.com", "12"])
@pytest.mark.parametrize("place", [0, 1])
def test_headerless_glove_with_odd_words(read, word, place):
    words = [*WORDS[:place], word, *WORDS[place + 1 :]]
    lines = (f"{word} {x} {y}\n" for word, (x, y) in zip(words, MATRIX, strict=True))
    assert_holds(read("".join(lines)), words)


def test_a_word_cut_inside_a_character_loads_and_is_named(read, caplog):
    cut = ("日" * 20).encode()[:-1]
    loaded = "日" * 19 + "\\xe6\\x97"
    assert_holds(read(as_binary([b"the", cut, b"x"]), "x.bin"), ["the", loaded, "x"])
    assert "entry 2" in caplog.text
    assert read(b"the 1\n" + cut + b" 2\n").words == ["the", loaded]
    assert "line 2" in caplog.text


def test_a_repeated_word_keeps_its_first_vector(read, caplog):
    assert_holds(read(PLAIN.replace("3 2", "4 2").replace("日本", "the 9 9\n日本")))
    assert "'the' at line 4" in caplog.text
    assert_holds(load(([*WORDS, "café"], np.vstack([MATRIX, [9, 9]]))))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "x.vec", "holds no vectors"),
        (PLAIN.replace("-2.5", "nan"), "x.vec", "line 3.*'café'.*NaN"),
        (PLAIN.replace("-2.5", "1e99"), "x.vec", "line 3.*infinite"),
        (PLAIN.replace("-2.5", "-2,5"), "x.vec", "line 3: '-2,5' is not a number"),
        (PLAIN.replace("-2.5", "-2.5 1"), "x.vec", "line 3: 3 numbers where 2"),
        (PLAIN[:-3], "x.vec", "line 4: 1 numbers where 2"),
        (PLAIN[:-7], "x.vec", "ends at line 3.*header says 3"),
        (PLAIN + "more 1 2\n", "x.vec", "4 vectors.*header says 3"),
        ("a NA 1\nb 1 2\nc 1 2\n", "x.txt", "line 1: 'NA' is not a number"),
        ("a\tx\t1\nb\t1\nc\t1\n", "x.tsv", "line 1: 2 numbers where 1"),
        ("the,1,2\nof,3,4\n", "x.csv", "line 1: expected a word and its numbers"),
        ("0.5 0.1 0.2\n0.3 0.4 0.6\n", "x.txt", "no words"),
        ("the 1\ncafé 2\n".encode("latin-1"), "x.txt", "line 2: not UTF-8"),
        (PLAIN.encode("utf-16"), "x.vec", "UTF-8"),
        ("1 99999999\n", "x.vec", "limits are 1 and 65,536"),
        (as_binary([b"a", b"b", b"c"])[:-4], "x.bin", "cut off in entry 3 of 3"),
        (as_binary([b"a", b"b", b"c"]).replace(b"3", b"2", 1), "x.bin", "after entry 2"),
        (b"99999999999999 300\na " + bytes(1200), "x.bin", "cut off in entry 2"),
        (as_binary([b"a", b"b", b"c"], MATRIX + np.inf), "x.bin", "entry 1.*'a'"),
        (gzip.compress(PLAIN.encode())[:-9], "x.vec.gz", "cannot read.*x.vec.gz"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "x.bin", "fastText"),
        (b"PAR1\0\0", "x.parquet", "not a readable Parquet"),
        (b"PK\x03\x04", "x.zip", "unpack it"),
        (b"junk", "x.kv", "line 1: expected a word"),
        (gzip.compress(PLAIN.encode()), "x.vec", "end its name in .gz"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 9\n",
            "x.bin",
            "lfs pull",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files_name_the_cause(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize("name", ["x.model", "x.kv", "x.pkl", "x.parquet", "x.model.gz"])
@pytest.mark.parametrize("is_binary", [False, True])
def test_word2vec_files_under_other_formats_names(tmp_path, name, is_binary):
    load((WORDS, MATRIX)).to_gensim().save_word2vec_format(tmp_path / name, binary=is_binary)
    assert_holds(load(tmp_path / name))


@pytest.mark.parametrize("word", [" ", ""])
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_a_blank_word_as_gensim_writes_it(tmp_path, word, place, options):
    words = [*WORDS[:place], word, *WORDS[place + 1 :]]
    matrix = np.random.default_rng(0).normal(size=(3, 20)).astype(np.float32)
    matrix.view(np.uint8)[place, 0] = ord(" ")  # an empty word then looks like a space
    load((words, matrix)).to_gensim().save_word2vec_format(tmp_path / "x", **options)
    assert_holds(load(tmp_path / "x"), words, matrix)


def test_a_binary_file_whose_word_holds_a_space_is_not_misread(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(3, 20))
    keyed = load((["the", "new york", "x"], matrix)).to_gensim()
    keyed.save_word2vec_format(tmp_path / "x.bin", binary=True)
    with pytest.raises(InputError, match="entry 2: what follows 'new' is not a vector"):
        load(tmp_path / "x.bin")


def test_parquet_from_other_tools(tmp_path):
    file = tmp_path / "x.parquet"
    pd.DataFrame(MATRIX.astype(float), index=WORDS, columns=["x", "y"]).to_parquet(file)
    assert_holds(load(file))
    pq.write_table(pa.table({"id": [1, 2, 3], "token": WORDS, "embedding": MATRIX.tolist()}), file)
    assert_holds(load(file))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"word": ["a", None], "vector": [[1.0], [2.0]]}, "row 2: the word is missing"),
        ({"word": ["a", "b"], "vector": [[1.0], [2.0, 3.0]]}, "row 2: 2 numbers"),
        ({"word": ["a", "b"], "vector": [[1.0], [None]]}, "row 2.*missing"),
        ({"word": ["a", "b"], "text": ["c", "d"]}, "it has word, text"),
    ],
)
def test_bad_parquet_names_the_row(tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "x.parquet")
    with pytest.raises(InputError, match=message):
        load(tmp_path / "x.parquet")
