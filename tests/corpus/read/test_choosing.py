"""Which files of a folder are its text."""

import gzip
import logging
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gibbsvec import export
from gibbsvec.runtime.errors import InputError


def test_a_text_counts_once_however_it_was_copied(write, read, caplog):
    short, long = "one text", "long " * 300
    write({"c/a.txt": short, "c/a.txt.gz": gzip.compress(short.encode()), "c/a.txt.bak": short})
    write({"c/a (1).txt": short, "c/a - Copy.txt": short, "c/b.txt": long, "c/old/other": long})
    Path("c/link.txt").symlink_to("a.txt")
    for corpus in ("c", [Path("c"), Path("c/a.txt")], sorted(Path("c").iterdir())):
        assert read(corpus).texts == [short, long.strip()]
    assert all(name in caplog.text for name in ("a.txt.gz", "a.txt.bak", "link.txt", "old/other"))


def test_texts_that_only_resemble_copies_all_count(write, read, caplog):
    start = "same " * 2000
    write({"c/1.txt": "yes", "c/2.txt": "yes", "c/log.txt": start + "new"})
    write({"c/log.txt.gz": gzip.compress(f"{start}old".encode())})
    assert [words[-1] for words in read("c").documents.values()] == ["yes", "yes", "new", "old"]
    assert read([Path("c/1.txt")] * 2).words == ["yes", "yes"]
    assert "named more than once" in caplog.text


def test_what_is_not_text_is_skipped_and_listed(write, read, caplog):
    others = {
        "logo.svg": "<svg/>",
        "notes.ipynb": "{}",
        "run.py": "import os",
        "photo.JPG": b"\xff\xd8\xff",
        "paper.pdf": "%PDF",
        "core": b"\x7fELF\x02\x01\0\0",
        "config.json": '{"debug": true}',
        "sizes.json": "[1, 2]",
        "authors.csv": "name,born\nAusten,1775\n",
        "glove.txt": "the" + " -0.25" * 50,
    }
    write({f"c/{name}": it for name, it in (others | {"a.txt": "one two", "b.pl": "trzy"}).items()})
    exports = ["v.txt", "v.vec", "v.bin", "v.parquet"]
    for name in exports:
        export((["x", "y"], np.array([[0.5, 1.5, 2], [3.5, 4, 5]], "float32")), f"c/{name}")
    with caplog.at_level(logging.INFO):
        assert read("c").texts == ["one two", "trzy"]
    assert all(name in caplog.text for name in [*others, *exports])
    assert "Read 3 words in 2 documents from 2 files" in caplog.text
    assert read("c/*.py").texts == read("c/run.py").texts == ["import os"]


def test_a_folder_of_tables_with_another_column_is_refused(write, read):
    write({"c/README.md": "About", "c/reviews.csv": "body\nsome words\n"})
    with pytest.raises(InputError, match=r"the columns are 'body'.*--text-column"):
        read("c")
    assert read("c", text_column="body").texts == ["some words"]
    write({"c/notes.txt": "a note", "c/reviews.csv": "body\n" + "some words\n" * 20_000})
    with pytest.raises(InputError, match="--text-column"):
        read("c")


def test_a_parquet_folder_keeps_the_columns_in_its_paths(write, read):
    table = pa.table({"text": ["a", "b"], "year": [1, 2]})
    pq.write_to_dataset(table, "c", partition_cols=["year"])
    write({"c/_metadata": b"PAR1", "c/_common_metadata": b"PAR1", "c/_SUCCESS": ""})
    for name in ("c", "c/*/*.parquet"):
        found = read(name, columns=["year"])
        assert (found.texts, found.column("year")) == (["a", "b"], ["1", "2"])
