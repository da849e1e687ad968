import bz2
import gzip
import lzma
import os
import pickle
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gibbsvec import train
from gibbsvec.corpus.read.inputs import Inputs, corpus_files
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.io.files import Location
from gibbsvec.io.outputs import writing_folder
from gibbsvec.runtime.errors import InputError

TEXT = "Café au lait. Two words\n\nand the end\n" * 40


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.txt", TEXT, "utf-8"),
        ("a", "\ufeff" + TEXT.replace("\n", "\r\n"), "utf-8"),
        ("a [1].txt", TEXT.replace("\n", "\r"), "utf-8"),
        ("a.txt", TEXT.encode("utf-16"), "utf-16"),
        ("a.txt", TEXT.encode("cp1252"), "cp1252"),
        ("a.txt.GZ", gzip.compress(TEXT.encode()), "utf-8"),
        ("a.bz2", bz2.compress(TEXT.encode()), "utf-8"),
        ("a.txt.xz", lzma.compress(TEXT.encode()), "utf-8"),
        ("a.txt.zst", pa.compress(TEXT.encode(), "zstd", asbytes=True), "utf-8"),
    ],
    ids=range(9),
)
def test_a_file_however_saved(write, read, block_bytes, name, content, encoding):
    write({name: content})
    expected = read([TEXT]).tokens
    assert read(name, encoding=encoding).tokens == expected
    with block_bytes(100):
        assert read(Path(name), encoding=encoding, threads=2).tokens == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.txt",
            TEXT.encode("latin-1"),
            r"a\.txt is not utf-8 text; convert that file.*--encoding",
        ),
        ("a.txt", "plain words".encode("utf-16-le"), "--encoding"),
        ("a.txt", "", "empty"),
        ("a.gz", gzip.compress(TEXT.encode())[:-20], r"cannot read .*a\.gz"),
        ("a.xz", "not compressed", r"cannot read .*a\.xz"),
        ("a.zst", "not compressed", r"cannot read .*a\.zst"),
        ("a.zst", pa.compress(TEXT.encode(), "zstd", asbytes=True)[:-5], r"cannot read .*a\.zst"),
        ("a.tar.gz", gzip.compress(b"words"), "not plain text"),
        ("a.xlsx", "PK", "save it as CSV"),
        ("a.ipynb", "{}", "not plain text"),
        ("a.csv", "body\nwords\n", "no column 'text'; the columns are 'body'"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named(write, read, name, content, message):
    write({name: content})
    with pytest.raises(InputError, match=message):
        read(name)


def test_folders_and_patterns_skip_what_is_not_the_users_text(write, read):
    write({"c/b.txt": "b", "c/a/z.txt": "z", "c/empty.txt": "", "c/.git/x": "no", "c/b.txt~": "no"})
    with writing_folder("c/model", "model") as draft:
        (draft / "words.txt").write_text("no")
    for name in ("c", "c/*", "c/**/*", "c/**/*.txt"):
        assert (read(name).documents, read(name).count) == ({0: ["z"], 1: ["b"]}, 3)
    assert [file.name for file in corpus_files("c/*.txt")] == ["c/b.txt", "c/empty.txt"]
    assert corpus_files(["a text"]) is corpus_files("-") is None
    with pytest.raises(InputError, match="gibbsvec wrote"):
        read("c/model")
    with pytest.raises(InputError, match="no files"):
        read("c/*.md")


def test_a_url(write, read, tmp_path):
    write({"a.txt.gz": gzip.compress(TEXT.encode())})
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.txt.gz"
        try:
            found = read([Location(f"{url}?key=secret")], columns=["file"])
            assert (found.tokens, found.column("file")) == (read([TEXT]).tokens, [url])
            with pytest.raises(InputError, match="404"):
                read(f"{url}.missing")
        finally:
            server.shutdown()


def test_texts_token_lists_and_generators(write, read):
    lists = [["The", "c++", " new york "], [], ("b", "")]
    found = read(lists)
    assert (found.documents, found.count) == ({0: ["the", "c++", "new york"], 2: ["b"]}, 3)
    assert found.text.given_tokens and not read(["a text"]).text.given_tokens
    assert read(iter(tokens) for tokens in lists) == found
    assert read([np.array(["a", "b"])]).texts == read(pd.Series(["A b"])).texts == ["a b"]
    write({"a.txt": "filed"})
    assert read(["one", Path("a.txt"), ["x"]]).texts == ["one", "filed", "x"]
    assert read(Path().glob("*.txt")).texts == ["filed"]


def test_the_callers_tokenizer(read):
    found = read(["a b,C\nd"], tokenizer=lambda line: line.split(","))
    assert found.tokens == [("a b", 4), ("c", 0), ("d", 2)]
    assert found.text.given_tokens
    with pytest.raises(InputError, match="list of strings"):
        read(["a"], tokenizer=str.lower)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([{"title": "a", "text": "b c"}], "type dict"),
        (["a text", None], "type NoneType"),
        ([b"bytes"], "type bytes"),
        ([["a", 1.5]], "not float"),
        ({"title": "text"}, "not dict"),
        (7, "not int"),
        ([], "empty"),
        ("", "name of the corpus is empty"),
        ("a sentence of several words", "put a text in a list"),
        ("long " * 500, "does not exist"),
        (["novel", "misspelt.txt"], "pathlib.Path"),
    ],
    ids=range(11),
)
def test_wrong_items(write, read, corpus, message):
    write({"novel": "words"})
    with pytest.raises(InputError, match=message):
        read(corpus)


@pytest.mark.parametrize("form", ["frame", "arrow", "t.csv", "t.jsonl.gz", "t.parquet"])
def test_a_table_of_texts_carries_its_columns(read, block_bytes, form):
    texts = [None, "One, two", TEXT, "...", *(f"row {n}" for n in range(60))]
    frame = pd.DataFrame({"Body": texts, "year": range(64), "kind": " NA "})
    frame.to_csv("t.csv", index=False)
    frame.to_json("t.jsonl.gz", orient="records", lines=True)
    frame.assign(tags=[["x"]] * 64).to_parquet("t.parquet", row_group_size=7)
    source = {"frame": frame, "arrow": pa.table(frame)}.get(form, form)
    expected = read([text or "" for text in texts])
    with block_bytes(100):
        assert read(source, text_column="body").tokens == expected.tokens
        for columns in (["year"], None):
            found = read(source, text_column="body", columns=columns)
            assert (found.documents, found.count) == (expected.documents, 64)
            assert found.column("year") == [str(row) for row in expected.documents]
    assert found.metadata[1] == {"year": "1", "kind": "NA", "file": form if "." in form else None}


def test_metadata_finds_files_by_any_tail_of_their_path(write, read, block_bytes):
    write({"c/a.txt": TEXT, "c/x/b.txt.gz": gzip.compress(b"b"), "c/y/b.txt": "c", "c/é.txt": "d"})
    write({"c/about.csv": "Year;File\n2;x\\b.txt\n1;a\n3;./c/y/b.txt\n4;e\u0301.txt\n5;other\n"})
    with block_bytes(100):
        found = read("c", metadata="c/about.csv", columns=["year"])
    assert found.column("year") == ["1", "2", "3", "4"]


def test_metadata_for_texts_goes_row_by_row(read, block_bytes):
    with block_bytes(100):
        found = read(["a", "", TEXT, "b"], metadata={"n": [0, 1, 2, 3]}, columns=["n"])
    assert found.column("n") == ["0", "2", "3"]


@pytest.mark.parametrize(
    ("corpus", "metadata", "message"),
    [
        ("c", None, "no column 'n'.*--metadata"),
        ("c", {"file": ["x/a.txt"], "n": [1]}, r"no row for c/y/a\.txt"),
        ("c", {"file": ["a.txt"], "n": [1]}, "fits both"),
        ("c", {"file": ["a", "a"], "n": [1, 2]}, "two rows"),
        ("c", {"file": ["x/a", "y/a"]}, "no column 'n'"),
        (["one text"], {"n": [1, 2]}, "2 rows for 1 texts"),
        (["one", "two"], {"n": [1]}, "fewer rows"),
        (pa.table({"text": ["a"], "n": [1]}), {"n": [1]}, "its own columns"),
    ],
)
def test_metadata_that_does_not_line_up(write, read, corpus, metadata, message):
    write({"c/x/a.txt": "a", "c/y/a.txt": "b"})
    with pytest.raises(InputError, match=message):
        read(corpus, metadata=metadata, columns=["n"])


def test_sources_are_small_and_can_be_read_from_any_folder(write, block_bytes, monkeypatch):
    write({"c/long.txt": TEXT, "c/t.csv": "text\n" + "words\n" * 500, "c/z.txt": "z"})
    settings = TextSettings()
    with block_bytes(100):
        sent = [pickle.dumps(source) for source in Inputs("c", settings, (), None).sources()]
        monkeypatch.chdir("c")
        assert all(list(pickle.loads(source).read(settings)) for source in sent)
    assert len(sent) > 5
    assert max(map(len, sent)) < 500


def test_a_plain_process_with_few_descriptors_and_no_utf8_locale(write):
    pytest.importorskip("resource")
    write({f"c/{number}.txt": "é" for number in range(1000)})
    script = """
import resource, sys
from pathlib import Path
from gibbsvec.corpus.encoding import TextSettings, encode_corpus
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.execution.executor import LocalExecutor
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
executor = LocalExecutor(2)
corpus = encode_corpus([Path("c"), Path("-")], TextSettings(), executor)
vocabulary = build_vocabulary(corpus, 1, executor)
print(ascii(vocabulary.words.strings()), vocabulary.counts)
print({"pyarrow", "pandas", "gensim", "smart_open", "lxml", "scipy.sparse"} & set(sys.modules))
"""
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", script], input="É".encode(), capture_output=True, env=plain
    )
    assert done.stdout.decode().splitlines() == ["['\\xe9'] [1001]", "set()"], done.stderr


@pytest.mark.parametrize(("name", "pack"), [("a.txt", bytes), ("a.txt.gz", gzip.compress)])
def test_a_file_with_no_newline_is_read_in_small_blocks(read, block_bytes, name, pack):
    Path(name).write_bytes(pack(b"filler " * 10_000 + b"x y"))
    settings = TextSettings()
    with block_bytes(1000, margin=50):
        sources = Inputs(name, settings, (), None).sources()
        assert max(len(block.text) for one in sources for block in one.read(settings)) <= 1150
        assert read(name).words == ["filler"] * 10_000 + ["x", "y"]


def test_ids_may_be_integers_and_come_in_arrays_or_sets(read):
    mixed = [[7, "B"], np.array([10, 2]), (np.int8(3),)]
    assert read(mixed, ids=True).texts == ["7 B", "10 2", "3"]
    baskets = [{"milk", "eggs", "tea", 5}, frozenset("ba")]
    assert read(baskets, ids=True).texts == ["5 eggs milk tea", "a b"]


def test_the_home_folder(write, read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write({"c/a.txt": "one", "c/about.csv": "file,text\na,described"})
    assert read("~/c", metadata="~/c/about.csv", columns=["text"]).column("text") == ["described"]


@pytest.mark.parametrize("corpus", [["a text"], pa.table({"text": ["a"]})])
def test_a_misspelt_energy_gets_the_choices(corpus):
    with pytest.raises(InputError, match=r"--energy .*length, .*no column 'lenght'"):
        train(corpus, energy="lenght")
