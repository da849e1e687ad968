"""CSV and its kin, as people and spreadsheets save them."""

import codecs
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gibbsvec.io.tables.columns import trimmed
from gibbsvec.io.tables.layout import SAMPLE_BYTES, Layout, find_layout, split_lines
from gibbsvec.io.tables.names import MissingColumnError
from gibbsvec.io.tables.quotes import UNCLOSED, is_plain_tsv, last_line_end, last_row_end
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import available_cores, run_ahead

LONGEST_ROW = 64 << 20

_BATCH_BYTES = 4 << 20


def read_delimited(
    stream: BinaryIO, head: bytes, suffix: str, wanted: Sequence[str], whole: bool
) -> tuple[str, Iterator[pa.Table]]:
    """The separator, and batches of strings with no empty row. `head` was read from `stream`.

    A caller that will hold the `whole` table gets it faster.
    """
    head = head.removeprefix(codecs.BOM_UTF8)
    sample = codecs.getincrementaldecoder("utf-8")().decode(head[:SAMPLE_BYTES])
    if "\0" in sample[:2]:  # UTF-16 with no byte order mark
        raise UnicodeError
    if not sample.strip():
        raise MissingColumnError("the table is empty")
    lines = split_lines(sample)
    layout = find_layout(lines, "\t,;|" if suffix in (".tsv", ".tab") else ",\t;|", wanted)
    body = head[len("".join(lines[: layout.first.line]).encode()) :]
    batches = _whole_rows(stream, body, layout)
    if whole and layout.may_be_plain:  # so that a cell is read alike wherever it stands
        read = list(batches)
        batches = ((text, read[-1][1]) for text, _ in read)
    threads = available_cores() if whole else 1
    return layout.separator, run_ahead(partial(_parse, layout), batches, threads)


def _whole_rows(stream: BinaryIO, text: bytes, layout: Layout) -> Iterator[tuple[bytes, bool]]:
    """Batches of rows, and whether their cells are quoted."""
    quoted, separator, width = layout.quoted, layout.separator, len(layout.first.cells)
    while True:
        more = stream.read(max(_BATCH_BYTES, len(text)))
        text += more or b"\n"
        if quoted and layout.may_be_plain:
            quoted = not is_plain_tsv(text, width)
        end = last_row_end(text, separator) if quoted else last_line_end(text)
        if not more and end < len(text):
            raise InputError(UNCLOSED)
        if len(text) - end > LONGEST_ROW:
            raise InputError(
                f"a row is longer than {LONGEST_ROW >> 20} MB; close its quote, or use Parquet"
            )
        if end:
            yield text[:end], quoted
        if not more:
            return
        text = text[end:]


def _parse(layout: Layout, text: bytes, quoted: bool) -> pa.Table:
    header = [name.strip() for name in layout.first.cells]
    names = [str(position) for position in range(len(header))]
    misfits = []

    def judge(row: Any) -> str:
        if not row.text.replace(layout.separator, "").strip():
            return "skip"
        misfits.append(row)
        return "error"

    # A thread of Arrow's aborts the process if it lets go of a Python object while Python exits.
    # One always reads ahead, so the text is copied to Arrow's memory, and no other may see `judge`.
    copy = pa.BufferOutputStream()
    copy.write(b"\n" + text)  # Arrow would drop a byte order mark that begins a batch
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(copy.getvalue()),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(text) + 2, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        text.decode()
        if not misfits:
            raise
        raise InputError(
            f"the header has {len(names)} cells but the row {misfits[0].text[:60]!r} has "
            f"{misfits[0].actual_columns}; quote cells that hold {layout.separator!r}"
        ) from None
    if header != layout.first.cells:  # whoever pads the header pads the cells
        table = pa.table([trimmed(column) for column in table.columns], names)
    if all(column.null_count for column in table.columns):
        table = table.filter(reduce(pc.or_, (column.is_valid() for column in table.columns)))
    return table.rename_columns(header)
