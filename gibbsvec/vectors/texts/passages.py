"""A corpus as texts, each as it is written and with its document's columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.corpus.read.inputs import Inputs
from gibbsvec.corpus.read.shard_texts import SHARD_BYTES, ShardText
from gibbsvec.corpus.read.wrapping import find_wrapped
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.sharding import check_text
from gibbsvec.runtime.errors import InputError

UNITS = ("document", "paragraph", "line", "passage")

_LONGEST_PASSAGE = 5_000  # characters; a longer one is cut
_PIECE = re.compile(r"(?s)\S.{0,999}(?:\Z|[.!?…]\W?(?=\s)|[。।！？])|\S.{0,999}(?=\s)|\S.{0,999}")
_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_LINE_END = re.compile(_BREAK)
_PARAGRAPH_END = re.compile(rf"({_BREAK}(?:[^\S\r\n]*{_BREAK})+)")


@dataclass(frozen=True)
class Passages:
    """A batch of texts."""

    texts: list[str]
    are_split: bool  # each is the caller's tokens, with NUL between them
    documents: np.ndarray  # each one's document, counted from 0 through the corpus
    lines: np.ndarray  # its first line in that document, counted from 1
    columns: pa.Table  # a row for each

    def for_counting(self) -> list[str] | list[list[str]]:
        return [[text] for text in self.texts] if self.are_split else self.texts

    def split(self, size: int) -> Iterator["Passages"]:
        for first in range(0, len(self.texts), size):
            part = slice(first, first + size)
            places = self.documents[part], self.lines[part]
            yield Passages(self.texts[part], self.are_split, *places, self.columns[part])


def open_corpus(
    corpus: Any, metadata: Any, encoding: str, text_column: str | None, model: TextSettings | None
) -> Inputs:
    """`model` says how the vectors' own corpus was read."""
    ids = model is not None and model.ids
    inputs = Inputs(
        corpus, TextSettings(encoding=encoding, text_column=text_column, ids=ids), None, metadata
    )
    for file in inputs.files:
        if file.is_encoded:
            raise InputError(
                f"{file.name} is an encoded corpus; give the text that it was made from"
            )
    return inputs


def read_passages(inputs: Inputs, unit: str) -> Iterator[Passages]:
    """Every document, paragraph, line or passage of a corpus. Documents and lines may be empty."""
    if unit not in UNITS:
        raise InputError(f"--unit must be one of {', '.join(UNITS)}, not {unit!r}")
    first_document, first_line, is_wrapped = 0, 1, False
    for raw in _whole_units(_shards(inputs), unit):
        first_document -= raw.continued
        texts = [raw.text[a:b].decode() for a, b in pairwise(raw.bounds.tolist())]
        if raw.files:
            texts = [text.removeprefix("\ufeff") for text in texts]
        owners, lines = np.arange(len(texts)), np.ones(len(texts), np.int64)
        if unit != "document" and not raw.tokenized:
            wrapped = find_wrapped(raw).tolist() if unit == "passage" else [False] * len(raw)
            is_wrapped = wrapped[0] = wrapped[0] or (raw.continued and is_wrapped)
            first_line = first_line if raw.continued else 1
            cuts = [_cut(*both, unit, bool(raw.files)) for both in zip(texts, wrapped, strict=True)]
            owners = np.repeat(owners, list(map(len, cuts)))
            lines = np.array([first_line + line for cut in cuts for line, _ in cut], np.int64)
            first_line += _count_breaks(texts[0]) if len(texts) == 1 else 0
            texts = [text for cut in cuts for _, text in cut]
        assert raw.metadata is not None
        if texts:
            columns = raw.metadata.take(owners)
            yield Passages(texts, raw.tokenized, first_document + owners, lines, columns)
        first_document += len(raw)


def _shards(inputs: Inputs) -> Iterator[ShardText]:
    """The corpus's shards, without their margins."""
    for source in inputs.sources():
        for raw in source.read(inputs.settings):
            if not isinstance(raw, ShardText):
                raise InputError("an encoded corpus holds no text; give what it was made from")
            check_text(raw)
            begin, end = raw.keep
            bounds = raw.bounds.clip(begin, end) - begin
            yield replace(raw, text=raw.text[begin:end], bounds=bounds, keep=(0, end - begin))


def _whole_units(shards: Iterable[ShardText], unit: str) -> Iterator[ShardText]:
    """Join the shards of a long document, except where one ends with a whole `unit`."""
    waiting: list[ShardText] = []
    for raw in shards:
        if waiting and (not raw.continued or _ends_whole(waiting, raw, unit)):
            yield _joined(waiting)
            waiting = []
        waiting.append(raw)
    if waiting:
        yield _joined(waiting)


def _ends_whole(waiting: list[ShardText], after: ShardText, unit: str) -> bool:
    end = waiting[-1].text[-3:]
    if unit == "document" or after.tokenized:
        return False
    if unit == "paragraph":
        return end.endswith((b"\n\n", b"\n\r\n"))
    return end.endswith(b"\n") or (unit == "passage" and len(waiting[-1].text) > SHARD_BYTES // 2)


def _joined(shards: list[ShardText]) -> ShardText:
    if len(shards) == 1:
        return shards[0]
    whole = ShardText.of([b"".join(raw.text for raw in shards)])
    return replace(shards[0], text=whole.text, bounds=whole.bounds, keep=whole.keep)


def _cut(text: str, is_wrapped: bool, unit: str, is_file: bool) -> list[tuple[int, str]]:
    """The units of one document, each with the number of lines before it."""
    if unit == "passage" and not is_file and len(text) <= _LONGEST_PASSAGE:
        return [(0, text)] if text.strip() else []
    if unit == "paragraph" or is_wrapped:
        parts = _PARAGRAPH_END.split(text)
        found = _trimmed(parts, step=2)
    else:
        lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
        if unit == "line":
            return list(enumerate(lines if lines[-1] or not is_file else lines[:-1]))
        found = [(at, line) for at, line in enumerate(lines) if line and not line.isspace()]
    if unit == "paragraph" or all(len(part) <= _LONGEST_PASSAGE for _, part in found):
        return found
    return [(line + more, piece) for line, part in found for more, piece in _pieces(part)]


def _pieces(text: str) -> list[tuple[int, str]]:
    """A long passage in pieces of up to 1,000 characters, which end with sentences if they can."""
    if len(text) <= _LONGEST_PASSAGE:
        return [(0, text)]
    starts = [0, *(piece.end() for piece in _PIECE.finditer(text))]
    return _trimmed([text[start:end] for start, end in pairwise(starts)], step=1)


def _trimmed(parts: list[str], step: int) -> list[tuple[int, str]]:
    """Every `step`-th part that has text, without the space around it, and the lines before it."""
    found, line = [], 0
    for at, part in enumerate(parts):
        if at % step == 0 and (text := part.strip()):
            found.append((line + _count_breaks(part[: part.index(text[0])]), text))
        line += _count_breaks(part)
    return found


def _count_breaks(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
