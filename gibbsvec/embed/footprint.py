"""The memory that training needs in the calling process, whatever the corpus's length."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.embed.count.blocks import MOST_ROWS_IN_BLOCK
from gibbsvec.embed.count.species import Species
from gibbsvec.execution.executor import Executor
from gibbsvec.execution.memory import TASK_BYTES, check_budget

READING_BYTES = 240_000_000  # Arrow's read-ahead in a table, or the vocabulary while it is sorted

_BYTES_FOR_WORD = 200  # its spelling, its place in the table, its count and its chances
_BYTES_TO_FIND_RELATIVES = 1500  # of one word
_BYTES_TO_POOL_RELATIVES = 750
_USUAL_WORDS_IN_SHARD = 40_000
_PADDED_DIMENSIONS = 80  # the most that the projection adds


@dataclass(frozen=True)
class Footprint:
    """Bytes at the peak of each stage, beside the interpreter and kept values."""

    counting: int
    projecting: int
    projecting_task: int  # for each thread
    letters: int = 0
    relatives: int = 0  # more, in any stage during which they are being found


def recipe_footprint(
    n_words: int, dim: int, species: Sequence[Species], has_letters: bool
) -> Footprint:
    words, vectors = _BYTES_FOR_WORD * n_words, 4 * dim * n_words
    row = dim + _PADDED_DIMENSIONS
    basis = row * sum(one.contexts.n_columns for one in species)
    projecting = words + 3 * basis + vectors  # the first stays to damp with; the last is joined
    # Each thread has a block's vectors in several forms, and results that wait their turn.
    task = max(TASK_BYTES, 28 * row * min(n_words, MOST_ROWS_IN_BLOCK))
    if not has_letters:
        return Footprint(words, projecting, task)
    finding, pooling = _BYTES_TO_FIND_RELATIVES * n_words, _BYTES_TO_POOL_RELATIVES * n_words
    letters = words + vectors + max(finding, vectors + pooling)
    return Footprint(words, projecting, task, letters, finding)


def paper_footprint(n_words: int, dim: int) -> Footprint:
    """Float32 vectors, and a byte of the random matrix for each of their values."""
    words = _BYTES_FOR_WORD * n_words
    task = max(TASK_BYTES, 3 * 4 * dim * min(n_words, _USUAL_WORDS_IN_SHARD))
    return Footprint(words, words + 5 * dim * n_words, task)


def check_footprint(footprint: Footprint, n_words: int, dim: int, executor: Executor) -> None:
    """Refuse, before any counting, a vocabulary that the budget cannot hold."""
    check_budget(
        executor.budget,
        max(footprint.projecting + footprint.projecting_task, footprint.letters + TASK_BYTES),
        f"a vocabulary of {n_words:,} words in {dim} dimensions",
        "raise --min-count or lower --dim",
    )
