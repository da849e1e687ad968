"""A corpus's vectors, streamed to a file with its metadata."""

import logging
import pickle
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from scipy import sparse

from gibbsvec.corpus.document_columns import FILE
from gibbsvec.corpus.known.texts import WordCounts, count_words
from gibbsvec.corpus.read.inputs import Inputs
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.io.kinds import Kind
from gibbsvec.io.outputs import StrPath, as_path, naming_full_disk
from gibbsvec.io.tables.typed import open_parquet
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import available_cores, run_ahead, single_threaded_blas
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import Pooler, check_pooling, fit_pooler, sample_rows, warn_of_zeros
from gibbsvec.vectors.texts.outputs import Batch, check_outputs, with_column, write_batches
from gibbsvec.vectors.texts.passages import Passages, open_corpus, read_passages

logger = logging.getLogger(__name__)

_BATCH_VALUES = 1 << 22

_Counted = tuple[pa.Table, WordCounts]  # some texts' columns and words


def embed_corpus(
    vectors: Vectors,
    corpus: Any,
    output: StrPath,
    *,
    unit: str | None = None,
    pooling: str = "adapted",
    normalize: bool | None = None,
    tokenizer: Tokenizer | None = None,
    metadata: Any = None,
    text_column: str | None = None,
    encoding: str = "utf-8",
    trust_pickle: bool = False,
) -> int:
    """Write a vector for each text of `corpus` to a .parquet or .npy file. Returns how many.

    `unit` is "document", "paragraph", "line" or "passage". By default it is the line where the
    corpus is one text file, and otherwise the document, which is a file or a table's row.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "texts.npy")
    ...     embed_corpus((["a", "b"], np.eye(2)), ["a b", "b"], path, pooling="mean")
    ...     np.load(path).tolist()
    2
    [[0.5, 0.5], [0.0, 1.0]]
    """
    check_pooling(pooling)
    path = as_path(output)
    check_outputs(path)
    embedding = load(vectors, trust_pickle=trust_pickle)
    inputs = open_corpus(corpus, metadata, encoding, text_column, embedding.text)
    unit = unit or ("line" if _is_one_text_file(inputs) else "document")
    types, totals = _stored_types(inputs), np.zeros(2, np.int64)
    threads = 1 if tokenizer else available_cores()  # a caller's function may not be safe on more

    def count(passages: Passages) -> _Counted:
        counts = count_words(passages.for_counting(), matcher, tokenizer, threads=1)
        return _columns(passages, unit, types), counts

    def counted() -> Iterator[_Counted]:
        size = max(_BATCH_VALUES // embedding.dim, 1)
        tasks = ((part,) for whole in read_passages(inputs, unit) for part in whole.split(size))
        for columns, counts in track(run_ahead(count, tasks, threads), "Reading text"):
            totals[:] += len(columns), counts.without_known_words
            yield columns, counts
        if not totals[0]:
            raise InputError("the corpus is empty: it holds no texts")

    def pool(columns: pa.Table, counts: WordCounts) -> Batch:
        return columns, pooler.pool(counts, normalize, threads=1)

    matcher = embedding.matcher
    with single_threaded_blas, naming_full_disk(path), TemporaryFile(dir=_room_near(path)) as held:
        if pooling == "adapted":
            pooler, batches = _adapt(embedding, counted(), held)
        else:
            pooler, batches = fit_pooler(embedding, None, pooling), counted()
        write_batches(run_ahead(pool, batches, available_cores()), path)
    logger.info("Embedded %s texts, one for each %s", f"{totals[0]:,}", unit)
    warn_of_zeros(totals[1], totals[0])
    return int(totals[0])


def _adapt(
    embedding: Embedding, batches: Iterator[_Counted], held: BinaryIO
) -> tuple[Pooler, Iterator[_Counted]]:
    """The space for all the batches, and the batches again, which are `held` on disk meanwhile.

    A pipe or a generator could not be read twice.
    """
    starts = [0]
    for batch in batches:
        pickle.dump(batch, held, pickle.HIGHEST_PROTOCOL)
        starts.append(starts[-1] + len(batch[0]))

    def again() -> Iterator[_Counted]:
        held.seek(0)
        return (pickle.load(held) for _ in starts[1:])

    rows = sample_rows(starts[-1])
    sample = [
        counts.known[rows[(start <= rows) & (rows < end)] - start]
        for (_, counts), (start, end) in zip(again(), pairwise(starts), strict=True)
    ]
    pooler = fit_pooler(embedding, sparse.vstack(sample, format="csr"))
    return pooler, track(again(), "Embedding", len(sample))


def _room_near(path: Path) -> Path:
    """A folder on the disk that must hold the output anyway. The temporary one may be small."""
    return next(folder for folder in path.resolve().parents if folder.is_dir())


def _is_one_text_file(inputs: Inputs) -> bool:
    """A folder that holds a single file is not, so that adding a second changes no row."""
    files = inputs.files
    is_text = len(files) == 1 and files[0].kind is Kind.TEXT and files[0].is_named
    return is_text and inputs.settings.text_column is None


def _stored_types(inputs: Inputs) -> dict[str, pa.DataType]:
    """The columns that every file stores as the same kind of number, flag or date."""
    if not inputs.files or any(file.kind is not Kind.PARQUET for file in inputs.files):
        return {}
    schemas = []
    for file in inputs.files:
        with open_parquet(file.path) as table:
            schemas.append({(field.name, field.type) for field in table.schema_arrow})
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date32
    return {name: it for name, it in set.intersection(*schemas) if any(is_(it) for is_ in kinds)}


def _columns(passages: Passages, unit: str, types: dict[str, pa.DataType]) -> pa.Table:
    table = passages.columns
    for name in types.keys() & set(table.column_names) - {FILE}:
        table = table.set_column(
            table.column_names.index(name), name, table[name].cast(types[name])
        )
    if unit == "document":
        return table
    table = with_column(table, "document", pa.array(passages.documents))
    return with_column(table, "line", pa.array(passages.lines))
