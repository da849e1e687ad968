import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gibbsvec
from gibbsvec.runtime.progress import report_progress

READ, COUNT = "Reading text", "Counting"


@pytest.fixture
def lines(corpus):
    return corpus.read_text().splitlines()[:2000]


@pytest.fixture
def text(lines, tmp_path):
    path = tmp_path / "texts" / "a.txt"
    path.parent.mkdir()
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def redone(tmp_path):
    """Train with a work folder, check the result, and say which stages had to be made."""

    def train(source, **options):
        options, steps = {"dim": 8, **options}, set()
        with report_progress(lambda step, *_: steps.add(step)):
            found = gibbsvec.train(source, work_folder=tmp_path / "work", **options)
        expected = gibbsvec.train(source, **options)
        assert (found.words, found.settings, found.text) == (
            *(expected.words, expected.settings, expected.text),
        )
        np.testing.assert_array_equal(found.vectors, expected.vectors)
        return steps & {READ, COUNT}

    return train


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({}, set()),
        ({"dim": 12, "threads": 1, "species": "words,positions"}, set()),
        ({"seed": 1}, {COUNT}),
        ({"window": 3}, {COUNT}),
        ({"min_count": 30}, {COUNT}),
        ({"subsample": 0}, {COUNT}),
        ({"species": "words"}, {COUNT}),
        ({"microstate": "document"}, {COUNT}),
        ({"energy": lambda words: len(set(words)) / 4}, {COUNT}),
        ({"preset": "paper"}, set()),
        ({"keep_case": True}, {READ}),
        ({"tokenizer": lambda line: line.split()[1:]}, {READ, COUNT}),
    ],
)
def test_only_what_a_setting_changes_is_made_again(text, redone, change, stages):
    assert redone(text) == {READ, COUNT}
    assert redone(text, **change) == stages


def test_a_changed_file_is_noticed_even_with_its_size_and_time(text, redone, lines):
    redone(text)
    status = text.stat()
    text.write_text("\n".join(lines)[::-1])
    os.utime(text, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert redone(text) == {READ, COUNT}


def test_a_file_added_to_a_folder_is_noticed(text, redone, lines):
    redone(text.parent)
    text.with_name("b.txt").write_text("\n".join(lines[:50]))
    assert redone(text.parent) == {READ, COUNT}


def test_a_work_folder_inside_the_corpus_is_not_read_as_text(text):
    runs = [gibbsvec.train(text.parent, dim=8, work_folder=text.parent / "work") for _ in range(2)]
    np.testing.assert_array_equal(runs[0].counts, runs[1].counts)


def test_a_work_folder_inside_the_model_is_refused_at_once(text, run_cli, tmp_path):
    done = run_cli("train", text, "-o", tmp_path / "m", "--work-folder", tmp_path / "m" / "work")
    assert "--work-folder must lie outside" in done.stderr and not (tmp_path / "m").exists()


def test_text_in_memory_is_read_again_but_not_counted(lines, redone):
    redone(lines)
    assert redone(lines) == {READ}
    assert redone(lines[1:]) == {READ, COUNT}


def test_metadata_columns_are_kept(lines, redone, tmp_path):
    table = tmp_path / "rows.parquet"
    pq.write_table(pa.table({"text": lines, "cost": np.arange(len(lines)) % 3}), table)
    redone(table, energy="cost")
    assert redone(table, energy="cost") == set()
    assert redone(table, energy="cost", beta=0.5) == {COUNT}


def test_encoded_corpora_train_like_their_text(text, redone, run_cli, tmp_path):
    encoded = tmp_path / "a.arrow"
    assert run_cli("encode", text, "-o", encoded, "--memory", "250MB").returncode == 0
    redone([text, text])
    assert READ in redone([encoded, encoded])
    both = [gibbsvec.train([source, source], dim=8).counts for source in (text, encoded)]
    np.testing.assert_array_equal(*both)


@pytest.mark.parametrize("file", ["cells.json", "cells.0", "cells.1"])
@pytest.mark.parametrize("damage", ["cut", "flipped", "gone"])
def test_a_damaged_stage_is_made_again(text, redone, tmp_path, file, damage):
    redone(text)
    [path] = (tmp_path / "work").rglob(file)
    data = path.read_bytes()
    path.write_bytes(data[:-3] if damage == "cut" else data[:-1] + bytes([data[-1] ^ 1]))
    if damage == "gone":
        path.unlink()
    assert redone(text) == {COUNT}
