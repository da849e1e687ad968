"""Which of the files that were listed are the corpus: each text once, and only tables of texts."""

import hashlib
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gibbsvec.corpus.read.listing import HIDDEN, File, Skipped, skip
from gibbsvec.io.files import open_bytes, suffixes
from gibbsvec.io.kinds import ABOUT_THE_DATA, TABLES, Kind
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_NAMES_SHOWN = 10
_SHORTEST_COPY = 1024  # bytes; shorter texts, such as replies, can be the same by chance
_COPY_MARKS = re.compile(r"^copy of |[ ._-]+(copy( \d+)?|backup|bak|old|orig)\b| ?\(\d+\)")
_LARGEST_SIDE_TABLE = 100_000  # bytes


def choose_files(files: list[File], column: str, encoding: str, skipped: Skipped) -> list[File]:
    """The files to read, where tables keep their text in `column`. Adds the rest to `skipped`."""
    if any(file.kind in TABLES and not file.is_named for file in files):
        files = _tables_of_text(files, column, encoding, skipped)
    copies = {id(file) for alike in _alike(files) for file in _copies(alike)}
    for file in files:
        if id(file) in copies:
            skip(skipped, "the same as another file", file.name)
    return [file for file in files if id(file) not in copies]


def report_skipped(skipped: Skipped) -> None:
    for reason, repeated in skipped.items():
        names = list(dict.fromkeys(repeated))
        start = os.path.commonprefix(names) if len(names) > 1 else ""  # noqa: RUF071 (cut below)
        folder = start.rpartition("/")[0]
        shown = ", ".join(name.removeprefix(f"{folder}/") for name in names[:_NAMES_SHOWN])
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        level = logging.INFO if reason == HIDDEN else logging.WARNING
        logger.log(level, "Skipped%s (%s): %s%s", folder and f" in {folder}", reason, shown, more)


def _tables_of_text(files: list[File], column: str, encoding: str, skipped: Skipped) -> list[File]:
    """Leave out the tables beside a corpus. If they are most of it, the column is misnamed."""
    from gibbsvec.io.tables.names import MissingColumnError
    from gibbsvec.io.tables.reader import parquet_columns, read_batches

    kept, lacking = [], []
    for file in files:
        try:
            if file.kind in TABLES and not (file.is_named or file.is_encoded):
                next(read_batches(file.path, [column], nested=[column], encoding=encoding))
            kept.append(file)
        except MissingColumnError as error:
            if file.kind is Kind.PARQUET and parquet_columns(file.path)[:2] == ["word", "vector"]:
                skip(skipped, Kind.DATA.value, file.name)
            else:
                lacking.append((file, error))
    texts = [it for it in kept if not _is_note(it)]
    outweigh = _size([file for file, _ in lacking]) > max(_size(texts), _LARGEST_SIDE_TABLE)
    if lacking and (outweigh or not texts):
        _, cause = max(lacking, key=lambda it: it[0].size or 0)
        raise InputError(f"{cause}; name the texts' column with --text-column, or name the files")
    if not kept:
        raise InputError(f"found no files of text: {files[0].name} is {Kind.DATA.value}")
    for file, _ in lacking:
        skip(skipped, f"a table with no column {column!r}", file.name)
    if not any(file.kind in TABLES for file in texts):
        return kept
    for name in sorted({file.name for file in kept} - {file.name for file in texts}):
        skip(skipped, "a note about the tables", name)
    return texts


def _is_note(file: File) -> bool:
    is_found_text = file.kind is Kind.TEXT and not file.is_named
    return is_found_text and bool(ABOUT_THE_DATA.match(Path(file.name).name))


def _size(files: list[File]) -> int:
    return sum(file.size or 0 for file in files)


def _alike(files: list[File]) -> Iterator[list[File]]:
    """Groups of files that may be the same, found without reading any to its end."""
    groups = defaultdict(list)
    for file in files:
        if file.size:
            groups[file.head_checksum, *file.partition.items()].append(file)
    for group in groups.values():
        by_size = defaultdict(list)
        is_packed = len(group) > 1 and any(suffixes(file.path)[1] for file in group)
        for file in group:
            by_size[is_packed or file.size].append(file)
        yield from (alike for alike in by_size.values() if len(alike) > 1)


def _copies(files: list[File]) -> Iterator[File]:
    """All but one of each text. To write the same name twice is to ask for its file twice."""
    originals: dict[object, File] = {}
    for file in sorted(files, key=lambda it: len(Path(it.name).name)):
        with open_bytes(file.path) as stream:
            content = hashlib.file_digest(stream, "sha1").digest()  # type: ignore[call-overload]
            is_short = stream.tell() < _SHORTEST_COPY
        status = Path(file.path).stat()
        keys = [(content, is_short and _original_name(file)), (status.st_dev, status.st_ino)]
        original = next((originals[key] for key in keys if key in originals), file)
        originals |= dict.fromkeys(keys, original)
        if original is file:
            continue
        if file.is_named and file == original:
            logger.warning("%s is named more than once, and counts each time", file.name)
        else:
            yield file


def _original_name(file: File) -> Path:
    path = Path(file.path)
    name = path.name.lower().removesuffix(suffixes(file.path)[1]).rstrip("~")
    return path.parent / _COPY_MARKS.sub("", name)
