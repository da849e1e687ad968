"""Indirect answers to yes-or-no questions (Louis, Roth and Radlinski 2020)."""

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, github_file

DOWNLOAD = Download(
    "meaning/circa/circa-data.tsv",
    github_file(
        "google-research-datasets/circa",
        "02ad965518ab2fbd8bb24463d312ebb03bac5368",
        "circa-data.tsv",
    ),
    "02fe74237ad9b02ffa1f69b42ceb55e4e7216735",
)


def load() -> Dataset:
    path = fetch(DOWNLOAD)
    return Dataset(
        "circa",
        path,
        ColumnSettings("answer-Y", "judgements", "question-X", layout="raters", separator="#"),
        "An indirect answer to a yes-or-no question (Louis, Roth and Radlinski 2020). The meaning "
        "is how each of five raters understood it, and the context is the question. The raters saw "
        "the question, and most answers occur with only one, so even without context the floor is "
        "for a decoder that can tell the question from its answer.",
        files=[path],
    )
