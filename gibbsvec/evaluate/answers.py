"""Every question's outcome as a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gibbsvec.evaluate.benchmarks.kinds import Analogies, Similarities
from gibbsvec.evaluate.results import Result
from gibbsvec.evaluate.solve.solving import Solved
from gibbsvec.io.outputs import StrPath, check_file, writing_file
from gibbsvec.io.tables.reader import parquet_columns
from gibbsvec.runtime.errors import InputError

SCHEMA = pa.schema(
    {
        **dict.fromkeys(("vectors", "benchmark", "method", "group", "relation"), pa.string()),
        **dict.fromkeys(("a", "b", "c"), pa.string()),
        "expected": pa.list_(pa.string()),
        "answer": pa.string(),
        "rank": pa.int64(),
        "correct": pa.bool_(),
        "answerable": pa.bool_(),
        "rating": pa.float64(),
        "cosine": pa.float64(),
    }
)


def analogy_answers(
    benchmark: Analogies, solved: Solved, words: list[str], /, **labels: str
) -> pa.Table:
    """A row for each question "a is to b as c is to what?"."""
    pairs = [(relation, *pair) for relation in benchmark.relations for pair in relation.pairs]
    examples = pa.array(solved.examples, mask=solved.examples < 0)
    pair_words = pa.array([word for _, word, _ in pairs])
    return _table(
        labels,
        group=pa.array([relation.group for relation, _, _ in pairs]).take(solved.queries),
        relation=pa.array([relation.name for relation, _, _ in pairs]).take(solved.queries),
        a=pair_words.take(examples),
        b=pa.array([answers[0] for _, _, answers in pairs]).take(examples),
        c=pair_words.take(solved.queries),
        expected=pa.array([list(answers) for _, _, answers in pairs]).take(solved.queries),
        answer=[words[row] if row >= 0 else None for row in solved.given.tolist()],
        rank=pa.array(solved.ranks, mask=solved.ranks == 0),
        correct=solved.ranks == 1,
        answerable=solved.answerable,
    )


def similarity_answers(benchmark: Similarities, cosines: np.ndarray, /, **labels: str) -> pa.Table:
    """A row for each pair of words a and b."""
    a, b, rating = zip(*benchmark.pairs, strict=True)
    known = np.isfinite(cosines)
    cosine = pa.array(cosines, mask=~known)
    return _table(labels, a=a, b=b, rating=rating, cosine=cosine, answerable=known)


def check_answers_path(path: StrPath) -> None:
    """Refuse a name that is not a Parquet file's, or is another table's, before any long work."""
    if Path(path).suffix.lower() != ".parquet":
        raise InputError(f"answers are written as Parquet; end {path} in .parquet")
    check_file(path, "a table of answers", lambda file: parquet_columns(file) == SCHEMA.names)


def write_answers(results: Sequence[Result], path: StrPath) -> None:
    """Write the answers of `evaluate(..., answers=True)` as one Parquet file."""
    check_answers_path(path)
    if any(result.answers is None for result in results):
        raise InputError("these results hold no answers; evaluate with answers=True")
    with writing_file(path) as draft, pq.ParquetWriter(draft, SCHEMA) as writer:
        for result in results:
            writer.write_table(result.answers)


def _table(labels: dict[str, str], **columns: Any) -> pa.Table:
    size = len(columns["answerable"])
    columns |= {name: pa.repeat(label, size) for name, label in labels.items()}
    filled = {f.name: columns.get(f.name, pa.nulls(size, f.type)) for f in SCHEMA}
    return pa.table(filled, schema=SCHEMA)
