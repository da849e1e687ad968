"""The cosines of pairs of texts, for sentence-similarity benchmarks."""

from dataclasses import replace

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Similarities
from gibbsvec.evaluate.lexicon import Candidates
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.vectors.pooling import fit_pooler


def text_cosines(
    benchmark: Similarities, candidates: Candidates, settings: EvaluationSettings
) -> np.ndarray:
    """Each pair's cosine, or NaN if a text has no known word. Each split is pooled on its own."""
    from gibbsvec.corpus.known.texts import count_words

    embedding = candidates.embedding
    if settings.common_vocabulary or settings.word_limit:
        letters = embedding.letters if settings.letters else None  # they know the other words
        embedding = replace(candidates.alone(), letters=letters)
    cosines, texts = np.empty(len(benchmark.pairs)), np.array(benchmark.texts(), object)
    splits = np.array(benchmark.splits or [""] * len(cosines))
    for split in np.unique(splits):
        chosen = splits == split
        counts = count_words(texts[chosen.repeat(2)], embedding.matcher, threads=settings.threads)
        units = fit_pooler(embedding, counts.known).pool(counts, threads=settings.threads)
        found = np.einsum("ij,ij->i", units[::2], units[1::2], dtype=np.float64)
        found[found > 1 - 1e-6] = 1  # texts with the same words tie, whatever the rounding
        cosines[chosen] = np.where(units.any(axis=1).reshape(-1, 2).all(axis=1), found, np.nan)
    return cosines
