"""Wikipedia homographs (Gorman, Mazovetskiy and Nikolaev 2018)."""

from pathlib import Path

import pyarrow as pa

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, github_archive
from gibbsvec.io.tables.reader import read_table
from gibbsvec.runtime.errors import InputError

DOWNLOAD = Download(
    "meaning/homographs",
    github_archive(
        "google-research-datasets/WikipediaHomographData",
        "8f008f021e88f8b71118a27ae655f1f3121162bc",
    ),
    "5b4674836a25db3582ae02eb5c0c87859d844e8953f6d3e3857293cf1b4c068c",
    members="data/*/*.tsv",
)


def load() -> Dataset:
    folder = fetch(DOWNLOAD)
    return Dataset(
        "homographs",
        read_homographs(folder),
        ColumnSettings(utterance="homograph", meaning="wordid", context="sentence"),
        "A word with two pronunciations, from Wikipedia (Gorman, Mazovetskiy and Nikolaev 2018). "
        "The meaning is its reading, and the context its sentence.",
        span=("start", "end"),
        files=[folder],
    )


def read_homographs(folder: Path) -> pa.Table:
    """Every sentence, with the files' byte offsets turned into characters."""
    files = sorted(folder.glob("*/*.tsv"), key=Path.as_posix)
    if not files:
        raise InputError(f"{folder} has no train/*.tsv or eval/*.tsv files")
    offsets = ["start", "end"]
    columns = ["homograph", "wordid", "sentence", *offsets]
    rows = [r for file in files for r in read_table(file, columns, numeric=offsets).to_pylist()]
    for row in rows:
        for name in offsets:
            row[name] = len(row["sentence"].encode()[: int(row[name])].decode(errors="ignore"))
    return pa.Table.from_pylist(rows)
