"""Colour names from Munroe's survey, as Heer and Stone (2012) binned them."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, find_local, github_file

DOWNLOAD = Download(
    "meaning/c3_data.json",
    github_file("uwdata/c3", "d3576c7615ab0d6b2d81252a362599a9fd900d63", "data/xkcd/c3_data.json"),
    "bee4ebf6d1c1fe6379d2ec37a7c00b592aebb44a",
)


def load() -> Dataset:
    table = find_local("meaning/xkcd-colour-names.parquet")
    path = table or fetch(DOWNLOAD)
    return Dataset(
        "xkcd",
        table or read_c3(path),
        ColumnSettings(meaning="L,a,b", count="count"),
        "The name that someone gave a colour in Randall Munroe's survey, as Heer and Stone (2012) "
        "binned it. The meaning is the colour in CIELAB.",
        (20, 10, 30),
        files=[path],
    )


def read_c3(path: Path) -> pa.Table:
    """`color` is flat L, a, b, and `T` flat pairs of (colour × terms + term, count)."""
    data = json.loads(path.read_text(encoding="utf-8"))
    cells, counts = np.reshape(data["T"], (-1, 2)).T
    colours, terms = np.divmod(cells, len(data["terms"]))
    lab = np.reshape(data["color"], (-1, 3))[colours]
    names = np.array(data["terms"])[terms]
    return pa.table({"utterance": names, **dict(zip("Lab", lab.T, strict=True)), "count": counts})
