"""ChaosNLI's SNLI pairs, with a hundred labels each (Nie, Zhou and Bansal 2020)."""

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, github_file
from gibbsvec.io.tables.reader import read_table

DOWNLOAD = Download(
    "meaning/chaosnli/chaosNLI_snli.jsonl",
    github_file(
        "jsbaan/calibration-on-disagreement-data",
        "990e81cacadac5d0268160d1c02bad19d4ddb9a3",
        "data/chaosNLI_v1.0/chaosNLI_snli.jsonl",
    ),
    "aea16e8f1e868493da3913e3d84c0ba0373bab33",
)
_TEXTS = ("premise", "hypothesis")
_LABELS = ("entailment", "neutral", "contradiction")


def load() -> Dataset:
    path = fetch(DOWNLOAD)
    keys = [f"example.{text}" for text in _TEXTS] + [f"label_counter.{it[0]}" for it in _LABELS]
    return Dataset(
        "chaosnli",
        read_table(path, keys).rename_columns([*_TEXTS, *_LABELS]),
        ColumnSettings(_TEXTS, _LABELS, layout="counts"),
        "A premise and a hypothesis from SNLI (Nie, Zhou and Bansal 2020). The meaning is whether "
        "each of a hundred raters found entailment, contradiction or neither.",
        files=[path],
    )
