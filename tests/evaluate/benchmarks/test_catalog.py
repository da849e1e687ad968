"""Benchmark files as their makers and as people write them."""

import csv
import gzip
import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec import InputError
from gibbsvec.evaluate import load_benchmark
from gibbsvec.io import archives

RATED = [("cat", "dog", 7.5), ("null", "nan", 1.0), ("sun", "moon", 3.25)]
BATS = {
    "1_Forms_of_words/I01 [plural].txt": b"cat\tcats\r\nParis\tParises\r\n\r\n",
    "2_Meaning/L01 [kind].txt": b"cake\tbaked_goods//food/\nbee\tbee, insect/insect",
}
words = st.text("abcéß日'-_", min_size=1, max_size=6)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmarks")

    def read(content, name="file.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_benchmark(folder / name)

    return read


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_benchmarks_that_ship_with_gensim():
    google = load_benchmark("Google")
    sizes = {"semantic": 0, "syntactic": 0}
    for relation in google.relations:
        sizes[relation.group] += relation.size
    assert sizes == {"semantic": 8869, "syntactic": 10675}
    assert [len(load_benchmark(n).pairs) for n in ("SimLex-999", "ws353")] == [999, 353]


def test_downloaded_benchmarks(shared_data):
    bats = load_benchmark("bats")
    assert [relation.size for relation in bats.relations] == [2450] * 40
    assert len({relation.group for relation in bats.relations}) == 4
    assert all(word and word == word.strip() for word in bats.words())
    assert [len(load_benchmark(name).pairs) for name in ("men", "rare-words")] == [3000, 2034]


def test_quirks_of_bats_in_a_folder_and_a_zip_file(read, tmp_path):
    files = BATS | {"README.txt": b"About this set", "2_Meaning/._L01.txt": b"\0", "a.json": b"{}"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    relations = load_benchmark(tmp_path).relations
    assert [(r.group, r.name, r.pairs) for r in relations] == [
        ("forms of words", "I01 [plural]", [("cat", ("cats",)), ("Paris", ("Parises",))]),
        ("meaning", "L01 [kind]", [("cake", ("baked_goods", "food")), ("bee", ("bee", "insect"))]),
    ]
    inside = {f"BATS/{name}": content for name, content in files.items()}
    assert read(zipped(inside | {"__MACOSX/BATS/x.txt": b"\0"}), "b.zip").relations == relations


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\nnull\tnan\t1\nsun\tmoon\t3.25",
        "cat dog 7,5\nnull  nan 1\nsun moon 3,25\n",
        "\ufeffWord 1,Word 2,Human (mean),1,2\r\ncat,dog,7.5,7,8\r\nnull,nan,1,1,1\r\n"
        "sun,moon,3.25,3,4\r\n,,,,\r\n",
        "My ratings;;\n;;\nw1;w2;rating\ncat;dog;7,5\n\nnull;nan;1\nsun;moon;3,25\n",
        ',word1,word2,raters,Score\n0,"cat","dog",9,7.5\n1,null,nan,8,1\n2,sun,moon,9,3.25\n',
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\ncat\tdog\tN\t7.5\t4\nnull\tnan\tN\t1\t2\n"
        "sun\tmoon\tN\t3.25\t5\n",
        "cat\tdog\t7.5\t7\t8\nnull\tnan\t1\t1\nsun\tmoon\t3.25\t3\t3\t3\t4\n",
        "# MEN\ncat-n dog-n 7.5\rnull-j nan-n 1\rsun-n moon-v 3.25\r",
        ",0,1,2\n0,cat,dog,7.5\n1,null,nan,1\n2,sun,moon,3.25\n",
        "a,b,rating_count,score\ncat,dog,9,7.5\nnull,nan,8,1\nsun,moon,9,3.25\n",
        "score,first,second\n7.5,cat,dog\n1,null,nan\n3.25,sun,moon\n",
    ],
)
def test_layouts_of_similarity_files(read, text):
    assert read(text).pairs == RATED


def test_a_compressed_file(read):
    assert read(gzip.compress(b"a b 1\nc d 2"), "x.txt.gz").pairs == [("a", "b", 1), ("c", "d", 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a\tb\t1\nc\td\t\ne\tf\t3\n", "line 2: expected two words and a rating"),
        ("a\tb\t\nc\td\t2\ne\tf\t3\ng\th\t1", "line 1: expected two words and a rating"),
        ("a,b,NA\nc,d,2\ne,f,3\n", "line 1: expected two words and a rating"),
        ("w1,w2,score\na,b,?\nc,d,2\ne,f,3\n", "line 2: expected two words and a rating"),
        ("a,b,about 1.5\nc,d,2\ne,f,3\n", "line 1: expected two words and a rating"),
        ("word1,word2,x\na,b,high\nc,d,2\ne,f,3\n", "line 2: expected two words and a rating"),
        ('"a\nb",c,1\nd,e,2\nf,g,3\n', "line 2: expected two words"),
        ("a,1.5\nb,2.5\n", "a rating needs two words"),
        ("a,b,1\nc,d,2,5\ne,f,3\n", "line 2.*decimal"),
        ("a;b;1,250\nc;d;900\n", "'1,250'.*decimals or thousands"),
        ("a,b,x,y\nc,d,1,2\ne,f,3,4\n", "which column holds the ratings"),
        ("a,b,mean_age,sim_sd\nc,d,1,2\ne,f,3,4\n", "which column holds the ratings"),
        (": s\na b c d\na b c\n", "line 3: expected four words"),
        ("a\tb\nc\t/\ne\tf\n", "line 2: expected a word and its answers"),
        ("a\tb\n", "two pairs or more"),
        (b"a b 1\ncaf\xe9 d 2\n", "line 2: not UTF-8"),
    ],
)
def test_bad_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_archives_past_the_limits_or_damaged_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="64 MiB"):
        read(zipped({"a.txt": bytes(archives.MAX_BYTES + 1)}), "large.zip")
    with pytest.raises(InputError, match="not a readable zip"):
        read(zipped(BATS)[:-30], "cut.zip")
    with pytest.raises(InputError, match="unpack it first"):
        read(zipped(BATS, zipfile.ZIP_LZMA), "lzma.zip")
    with pytest.raises(InputError, match="no relation"):
        read(zipped({"a.json": b"{}"}), "other.zip")
    monkeypatch.setattr(archives, "MAX_FILES", 1)
    with pytest.raises(InputError, match="in 2 file"):
        read(zipped(BATS), "many.zip")


def saved(rows, separator, newline):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()


forms = st.sampled_from("\t ,;"), st.sampled_from(["\n", "\r\n"])
ratings = st.floats(-1e6, 1e6).map(lambda value: round(value, 6))


@given(st.lists(st.tuples(words, words, ratings), min_size=2, unique_by=lambda p: p[2]), *forms)
def test_any_ratings_read_back(read, pairs, separator, newline):
    assert read(saved(pairs, separator, newline)).pairs == pairs


@given(
    st.lists(st.tuples(words, st.lists(words, min_size=1, unique=True).map(tuple)), min_size=2),
    *forms,
)
def test_any_relation_reads_back(read, pairs, separator, newline):
    text = saved([(word, "/".join(answers)) for word, answers in pairs], separator, newline)
    assert read(text).relations[0].pairs == pairs
    assert read(zipped({"g/r.txt": text}), "any.zip").relations[0].pairs == pairs


@given(
    st.dictionaries(words, st.lists(st.tuples(*[words] * 4), min_size=1), min_size=1, max_size=4),
    *forms,
)
def test_any_questions_read_back(read, sections, separator, newline):
    text = "".join(
        f": {name}{newline}{saved(rows, separator, newline)}" for name, rows in sections.items()
    )
    assert sections == {
        r.name: [
            (r.pairs[i][0], *r.pairs[i][1], r.pairs[j][0], *r.pairs[j][1]) for i, j in r.questions
        ]
        for r in read(text).relations
    }


@given(st.text('ab1.2e,;:/#" \t\n\n\r', max_size=60))
def test_any_text_is_read_or_refused(read, text):
    with suppress(InputError):
        assert all(read(text).words())


@given(st.integers(0, len(zipped(BATS)) - 1), st.integers(0, 255))
def test_any_damage_to_an_archive_is_survived_or_refused(read, place, byte):
    content = bytearray(zipped(BATS))
    content[place] = byte
    with suppress(InputError):
        assert set(read(bytes(content), "damaged.zip").words()) <= set(
            read(zipped(BATS), "whole.zip").words()
        )
