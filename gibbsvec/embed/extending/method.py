"""How new text is added to a base, from top to bottom."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress, pairwise

import numpy as np

from gibbsvec.embed.count.matrix import AssociationMatrix
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.ensemble.word_weights import weighted_counts
from gibbsvec.embed.extending.base import Base
from gibbsvec.embed.extending.evidence import Evidence, gather_evidence
from gibbsvec.embed.extending.placement import Placement, fit_placement
from gibbsvec.embed.items import choose_recipe
from gibbsvec.embed.method import fit
from gibbsvec.embed.resuming import Stage, unsaved
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.execution.memory import TASK_BYTES, check_budget, release_freed_memory
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.spelling import LookAlikes

logger = logging.getLogger(__name__)

_BYTES_FOR_WORD = 300  # its spelling, as a string and in two tables


@dataclass(frozen=True)
class Extension:
    """A base with text added, and what puts any reweighting of that text in the same space."""

    embedding: Embedding  # the base's words in their rows, and then the new ones
    species: list[Species]  # what was counted in the text
    placement: Placement  # maps the cells of the text's vocabulary to vectors


def extend(
    weighed: WeighedCorpus,
    base: Base,
    settings: TrainSettings,
    executor: Executor,
    stage: Stage = unsaved,
    *,
    will_reweight: bool = False,
) -> Extension:
    """Add the text from `weigh_with_base` to `base`.

    With `will_reweight`, the corpus is left whole and `Extension.placement.project` can be used.
    """
    old, vocabulary = base.embedding, weighed.vocabulary

    # 1. Weigh the evidence: how much of each word the text has seen, and how much the base had.
    evidence = gather_evidence(
        old, vocabulary, weighted_counts(weighed.corpus, vocabulary, executor)
    )
    peak = _check_room(evidence, executor)

    # 2. Train on the text alone, which gives each word a vector in a space of the text's own.
    dim = min(max(old.dim, 2), len(vocabulary))  # one dimension would be lost to centring
    schedule = Schedule(
        executor,
        stage,
        will_reweight=will_reweight,
        keeps_matrix=True,
        held=_bytes(len(old), old.dim),
    )
    own = fit(weighed, replace(settings, dim=dim), schedule, choose_recipe(settings))
    assert own.matrix is not None
    executor.reserve(peak)
    release_freed_memory()

    # 3. From the words that both know, learn where a word's contexts put it in the base's space.
    placement = fit_placement(own.matrix, own.embedding.vectors, own.basis, evidence, executor)

    # 4. Move each word towards that place, by the text's share of the evidence.
    placed = _placed(placement, own.matrix, own.embedding.vectors, evidence, executor)
    trust = placement.agreement * placement.turned_shares(evidence.new)
    shares = evidence.shares(placement.useful(evidence.new), trust)
    embedding = _merge(evidence, own.embedding, placed, shares)
    if "letters" in settings.species:
        assert embedding.counts is not None
        letters = LookAlikes(embedding.words, embedding.vectors, embedding.counts)
        embedding = replace(embedding, letters=letters)
    return Extension(embedding, own.species, placement)


def _bytes(n_words: int, dim: int) -> int:
    return (4 * dim + _BYTES_FOR_WORD) * n_words


def _check_room(evidence: Evidence, executor: Executor) -> int:
    """The bytes of the base, the text's own vectors and the result, if the budget can hold them."""
    old, n_new = evidence.base, np.count_nonzero(evidence.rows < 0)
    size = _bytes(2 * len(old) + len(evidence.rows) + int(n_new), old.dim)
    purpose = f"adding {n_new:,} words to {len(old):,} in {old.dim} dimensions"
    check_budget(executor.budget, size + TASK_BYTES, purpose)
    return size


def _placed(
    placement: Placement,
    matrix: AssociationMatrix,
    own: np.ndarray,
    evidence: Evidence,
    executor: Executor,
) -> Iterator[tuple[slice, np.ndarray]]:
    shared, parts = executor.share(placement), [slice(*span) for span in pairwise(matrix.edges)]
    tasks = [
        (shared, block, own[part], evidence.new[part])
        for block, part in zip(matrix.blocks, parts, strict=True)
    ]
    return zip(parts, executor.collect("Placing words", Placement.place, tasks), strict=True)


def _merge(
    evidence: Evidence,
    own: Embedding,
    placed: Iterator[tuple[slice, np.ndarray]],
    shares: np.ndarray,
) -> Embedding:
    """The base, with the text's words moved or appended."""
    old, has_contexts = evidence.base, np.einsum("ij,ij->i", own.vectors, own.vectors) > 0
    is_new = (evidence.rows < 0) & has_contexts
    rows = np.where(is_new, len(old) + is_new.cumsum() - 1, evidence.rows)
    words = list(chain(old.words, compress(own.words, is_new)))
    vectors = np.empty((len(words), old.dim), np.float32)
    vectors[: len(old)] = old.vectors
    for part, estimates in placed:
        share, moves = shares[part, None], has_contexts[part]
        directions = unit_rows(share * estimates + (1 - share) * evidence.directions(part))
        vectors[rows[part][moves]] = (directions * evidence.lengths[part, None])[moves]

    assert own.counts is not None
    counts = np.pad(evidence.base_counts.astype(np.int64), (0, len(words) - len(old)))
    counts[rows[rows >= 0]] += own.counts[rows >= 0]
    n_moved = np.count_nonzero(has_contexts & ~is_new)
    logger.info(
        "Added %s words to the base, and moved %s of its %s",
        *(f"{n:,}" for n in (len(words) - len(old), n_moved, len(old))),
    )
    made_by = own.settings | {
        "base_words": len(old),
        "estimated_counts": evidence.base_counts is not old.counts
        or bool(old.settings.get("estimated_counts")),
    }
    if old.settings.get("phrases"):
        made_by["phrases"] = True
    text = own.text if own.text and own.text.ids else old.text
    return Embedding(words, vectors, counts, text, None, made_by)
