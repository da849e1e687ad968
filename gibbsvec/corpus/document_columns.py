"""The columns that describe a shard's documents."""

from collections.abc import Sequence

import pyarrow as pa

from gibbsvec.io.tables.columns import trimmed
from gibbsvec.io.tables.names import find_columns, folded

FILE = "file"
"""The column that every document has: its file's name, unless its table has such a column."""

OTHERS = "\0others"
"""Among wanted columns, it asks for all that the documents have besides those named."""


def select_columns(
    rows: pa.Table, columns: Sequence[str] | None, files: Sequence[str | None]
) -> pa.Table:
    """The wanted columns, or all, of some documents, and always their `FILE`."""
    names = [FILE if folded(name) == FILE else name for name in rows.column_names]
    cells = [*rows.columns, pa.array(files, pa.string())]
    if FILE not in names:
        names.append(FILE)
    wanted = names if columns is None else [name for name in columns if name != OTHERS]
    found = find_columns(names, [*wanted, FILE])
    if OTHERS in (columns or ()):
        found |= {name: at for at, name in enumerate(names) if at not in found.values()}
    return pa.table({name: trimmed(cells[at]) for name, at in found.items()})
