"""Mandarin lines with exactly one pronoun, said or dropped, as in the paper's Appendix B.3.

TVsub (Wang et al. 2018) gives each line without and with its dropped pronouns. mZPRT (Xu et al.
2022) tags them in place. Its subtitles are TVsub's, so only its other genres are read.
"""

import html
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, find_local, github_file
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError

PRONOUNS = ("我", "你", "您", "他", "她", "它", "我们", "你们", "他们", "她们", "它们", "咱们")
DROPPED = "∅"
MAX_ROWS = 50_000  # the size of the paper's subsample
COLUMNS = ColumnSettings(context="context", group="passage")
RULE = ('the pronoun if said, else "I"', "rule")

_TVSUB = {
    "dev/dev_src": "837634f60548c776598980d9f9ebdf885971e8b9",
    "dev/dev_oracle_dp_src": "351a4a2dc5bb2209e3fde4e754e6d5325a80020e",
    "test/test_src": "7442ec46676e7016f6097364d3950985767b0995",
    "test/test_oracle_dp_src": "fa0f038f65719c5a761ab7003a2244ad66998e76",
}
_MZPRT = {
    "Baidu_knows.zh": "216906ca12431f05d0f914b3942cff81bf413fbf",
    "Government_Report.zh": "057f069cf6ff0f13d354c6a7399d228f8166fb31",
    "Personal_Profile.zh": "243284e1befa893bcdd3257d8fe3a311c75dcf7e",
    "Web_Fiction_test.zh": "af7e478d565519ad1b6ef366adb2c12617e8581b",
    "Web_Fiction_valid.zh": "5367c6da856d4fd2c0512ff5806d355a4280c2fc",
}
_CONTEXT_LINES = 2
# TVsub marks no documents, and one of mZPRT's holds an eighth of all rows. So groups are passages.
_PASSAGE_LINES = 100

# Words such as "other", "guitar" and "mini" only contain a pronoun's character.
_NOT_PRONOUNS = "其他|其它|他人|吉他|犹他|马耳他|维他命|排他|我国|自我|忘我|迷你"
_PRONOUN = re.compile(f"{_NOT_PRONOUNS}|(咱们|[我你您他她它]们?)")
_INSERTABLE = re.compile("[我你您他她它咱们的]|自己")
_TAG = re.compile(r"<([我你您他她它咱这那][们自己的个]*)>(?:_(?:Pa|Pq|UN|[SOPR])?|S(?![A-Za-z]))?")


class Line(NamedTuple):
    passage: str
    text: str
    dropped: list[str] | None  # None where the annotation does not fit the line


def load(*, subtitles_only: bool = False) -> Dataset:
    tvsub = [
        _fetch("tvsub", "76a07be477ea311d7ab3becfe7b264936992b20d", f"data/processed/{n}", checksum)
        for n, checksum in _TVSUB.items()
    ]
    mzprt = [
        _fetch(
            "mZPRT",
            "5d62d62a80bec7fcda8079404749677d9583d66f",
            f"1_testset_mzprt/raw/{n}",
            checksum,
        )
        for n, checksum in _MZPRT.items()
        if not subtitles_only
    ]
    training = [find_local(f"meaning/tvsub/{name}") for name in ("train.zh", "train.dp.zh")]
    if all(training):
        tvsub += filter(None, training)
    sources = [*map(read_tvsub, tvsub[::2], tvsub[1::2]), *map(read_mzprt, mzprt)]
    table = pronoun_table(line for source in sources for line in source)
    if len(table) > MAX_ROWS:
        table = table.take(np.sort(np.random.default_rng(0).choice(len(table), MAX_ROWS, False)))
    return Dataset(
        "zero-pronoun",
        table,
        COLUMNS,
        "A line of Mandarin with exactly one pronoun, said or dropped, from TVsub (Wang et al. "
        "2018) and mZPRT (Xu et al. 2022). The meaning is the pronoun, and the context the two "
        "lines before.",
        rule=RULE,
        files=tvsub + mzprt,
    )


def pronouns(text: str) -> list[str]:
    """The personal pronouns in a text, with possessives and reflexives as their base."""
    return [found for found in _PRONOUN.findall(text) if found]


def read_tvsub(plain: StrPath, annotated: StrPath) -> Iterator[Line]:
    """Two files of the same lines. Their spaces differ, so lines are matched by characters."""
    plain_lines, full_lines = _lines(plain), _lines(annotated)
    if len(plain_lines) != len(full_lines):
        raise InputError(
            f"{plain} has {len(plain_lines):,} lines and {annotated} has {len(full_lines):,}; "
            "they must be the same lines, without and with dropped pronouns"
        )
    for number, pair in enumerate(zip(plain_lines, full_lines, strict=True)):
        text, full = ("".join(html.unescape(line).split()) for line in pair)
        yield Line(f"{Path(plain).name}:{number // _PASSAGE_LINES}", text, _inserted(text, full))


def read_mzprt(path: StrPath) -> Iterator[Line]:
    """Lines with tags such as `<我>_S`, in documents that begin at `[doc]`."""
    start = 0
    for number, line in enumerate(_lines(path)):
        if line == "[doc]" or number - start > _PASSAGE_LINES:
            start = number
        if line != "[doc]":
            dropped = [pronoun for tag in _TAG.findall(line) for pronoun in pronouns(tag)]
            yield Line(f"{Path(path).name}:{start}", _TAG.sub("", line), dropped)


def pronoun_table(lines: Iterable[Line]) -> pa.Table:
    """The lines with one pronoun. `form` is the pronoun if it is said, and else `DROPPED`."""
    rows = []
    earlier: deque[Line] = deque(maxlen=_CONTEXT_LINES)
    for line in lines:
        said = pronouns(line.text)
        meant = [] if line.dropped is None else said + line.dropped
        if line.text and len(meant) == 1 and meant[0] in PRONOUNS:
            context = "\n".join(other.text for other in earlier if other.passage == line.passage)
            form, rule = (said[0], said[0]) if said else (DROPPED, PRONOUNS[0])
            rows.append((line.text, meant[0], context, line.passage, form, rule))
        earlier.append(line)
    if not rows:
        raise InputError("no line has exactly one pronoun")
    names = ["utterance", "meaning", "context", "passage", "form", "rule"]
    return pa.table(list(map(list, zip(*rows, strict=True))), names=names)


def _inserted(text: str, full: str) -> list[str] | None:
    if _INSERTABLE.sub("", text) != _INSERTABLE.sub("", full):
        return None
    dropped = pronouns(full)
    for said in pronouns(text):
        if said not in dropped:
            return None
        dropped.remove(said)
    return dropped


def _lines(path: StrPath) -> list[str]:
    with Path(path).open(encoding="utf-8-sig") as lines:
        return [line.strip() for line in lines]


def _fetch(repository: str, commit: str, file: str, checksum: str) -> Path:
    address = github_file(f"longyuewangdcu/{repository}", commit, file)
    return fetch(Download(f"meaning/{repository.lower()}/{Path(file).name}", address, checksum))
