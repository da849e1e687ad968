"""Each slice of a corpus as an `Embedding`, all in one space."""

import logging
from typing import Any

import numpy as np

from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import SliceSettings
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy, SliceVectors
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors

logger = logging.getLogger(__name__)


@takes_trust_pickle
def slices(
    corpus: Any,
    by: str,
    *,
    base: Vectors = None,
    tokenizer: Any = None,
    metadata: Any = None,
    **options: Any,
) -> dict[str, Embedding]:
    """The vectors that each slice of `corpus` by the column `by` gives its words, in order.

    Any vector of one slice can be compared with any of another. A slice's `settings["too_rare"]`
    has the count there of each word that it lacks and the whole corpus has. `options` are the
    fields of `SliceSettings`, and those of `train`.

    >>> import pyarrow as pa
    >>> rest = "A rat eats. My pad clicks. Our sun shines. One bell rings. "
    >>> texts = [rest + "A mouse eats.", rest + "My mouse clicks."] * 30
    >>> eras = slices(pa.table({"text": texts, "year": [1950, 2000] * 30}), "year")
    >>> {year: model.similar("mouse")[0][0] for year, model in eras.items()}
    {'1950': 'rat', '2000': 'pad'}
    """
    reading = {"by": by, "base": base, "tokenizer": tokenizer, "metadata": metadata}
    with open_study(corpus, SliceSettings, options, **reading) as (study, settings):
        sliced = SlicedStudy(study, by, settings)
        by_slice = zip(*sliced.map_vectors(_present), strict=True)
        whole, tokens = study.space.vectors, sliced.tokens()

    found, has_contexts = {}, whole.any(axis=1)
    for name, counts in zip(tokens, sliced.counts.T, strict=True):
        blocks = next(by_slice, ())
        if not sum(len(rows) for rows, _ in blocks):
            raise InputError(
                f"no word occurs {settings.min_slice_count} times where {by} is {name}; "
                "lower --min-slice-count, or choose larger slices"
            )
        rows, vectors = map(np.concatenate, zip(*blocks, strict=True))
        lacking = np.flatnonzero(has_contexts & (counts < settings.min_slice_count))
        logger.info("%s %s: %d words, and %d too rare", by, name, len(rows), len(lacking))
        order = np.argsort(-counts[rows], kind="stable")
        made_by = {"by": by, "slice": name, "tokens": tokens[name], "dim": whole.shape[1]}
        made_by |= {"phrases": study.known.has_phrases, "min_count": settings.min_slice_count}
        made_by["too_rare"] = {study.known.words[row]: int(counts[row]) for row in lacking.tolist()}
        words = [study.known.words[row] for row in rows[order]]
        found[name] = Embedding(
            words, vectors[order], counts[rows[order]], study.known.text, None, made_by
        )
    return found


def _present(words: SliceVectors) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each slice, the rows that it has and their vectors."""
    by_slice = words.vectors.swapaxes(0, 1)
    return [
        (words.rows[has], own[has])
        for own, has in zip(by_slice, np.any(by_slice != 0, axis=2), strict=True)
    ]
