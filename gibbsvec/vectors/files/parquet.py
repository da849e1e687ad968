"""Vectors in Parquet: a text column, and a list column or one numeric column a dimension."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import Entries, check_dimensions, gather, rows_per_batch

_ROWS_PER_BATCH = 4096
_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def read_parquet(path: Path, stream: BinaryIO) -> Embedding:
    try:
        file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        return gather(path, "row", _batches(path, file))
    except pa.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None


def write_parquet(embedding: Embedding, stream: BinaryIO) -> None:
    """Write `word`, `vector` and, where counts are known, `count`."""
    dimensions = embedding.vectors.shape[1]
    columns = {
        "word": pa.array(embedding.words, pa.string()),
        "vector": pa.FixedSizeListArray.from_arrays(embedding.vectors.ravel(), dimensions),
    }
    if embedding.counts is not None:
        columns["count"] = pa.array(embedding.counts)
    rows = 16 * rows_per_batch(dimensions)
    pq.write_table(pa.table(columns), stream, row_group_size=rows, use_dictionary=False)


def _batches(path: Path, file: pq.ParquetFile) -> Iterator[Entries]:
    word, numbers, count = _find_columns(path, file.schema_arrow)
    first, dimensions = 1, 0
    for batch in file.iter_batches(_ROWS_PER_BATCH, columns=[word, *numbers, *count]):
        words = batch[word].to_pylist()
        if None in words:
            raise InputError(f"{path}, row {first + words.index(None)}: the word is missing")
        if isinstance(batch[numbers[0]].type, _LISTS):
            lengths = batch[numbers[0]].value_lengths().fill_null(0).to_numpy()
            dimensions = dimensions or int(lengths[0])
            if (uneven := np.flatnonzero(lengths != dimensions)).size:
                raise InputError(
                    f"{path}, row {first + uneven[0]}: {lengths[uneven[0]]} numbers where "
                    f"{dimensions} were expected"
                )
            vectors = _floats(batch[numbers[0]].flatten()).reshape(len(words), dimensions)
        else:
            vectors = np.column_stack([_floats(batch[name]) for name in numbers])
        check_dimensions(path, vectors.shape[1])
        counts = batch[count[0]].fill_null(0).to_numpy().astype(np.int64) if count else None
        yield Entries(words, vectors, range(first, first + len(words)), counts)
        first += len(words)


def _find_columns(path: Path, schema: pa.Schema) -> tuple[str, list[str], list[str]]:
    """The column of words, those of the vectors, and that of counts if there is one."""
    kinds = {
        field.name: field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        for field in schema
    }
    texts = _prefer("word", [name for name, kind in kinds.items() if kind in _TEXT])
    lists = _prefer("vector", [name for name, kind in kinds.items() if isinstance(kind, _LISTS)])
    count = [n for n, kind in kinds.items() if n.lower() == "count" and pa.types.is_integer(kind)]
    floats = [n for n, kind in kinds.items() if n.lower() != "count" and pa.types.is_floating(kind)]
    if len(texts) != 1 or len(lists) > 1 or not (lists or floats):
        raise InputError(
            f"{path} needs a text column 'word', and a list column 'vector' or one column of "
            f"floats a dimension; it has {', '.join(schema.names[:20])}"
        )
    return texts[0], lists or floats, count[:1]


def _prefer(wanted: str, names: list[str]) -> list[str]:
    return [name for name in names if name.lower() == wanted] or names


def _floats(values: pa.Array) -> np.ndarray:
    return values.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False, writable=True)
