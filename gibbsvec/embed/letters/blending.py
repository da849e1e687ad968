"""The letters species: words that share a stem pool their evidence.

Two spellings are trusted to be forms of one word as far as their contexts agree (after Soricut and
Och 2015), so "sad" and "sadness" inform each other while "war" and "ward" do not. Word j's new
vector is the direction of

    W_j + m_j Σ_i w_ij W_i + length · √m_j Σ_i w_ij offset_ij

over its relatives i. The first sum shares meaning. The second keeps the forms apart: offset_ij is
the mean direction from i's form to j's, over all the pairs of their rule. Here w_ij is the pair's
trust times i's reliability, over 1 + the sum of those. The mobility

    m_j = min(∛(pooling_count / count), √(rank / steady_words))

lets a rare word move far, and a common one hardly at all. The second term matters in a small
corpus, where even the common words have low counts and would take neighbours from their spelling.
No more than half of a vocabulary is held steady.
"""

from typing import NamedTuple

import numpy as np

from gibbsvec.embed.letters.relatives import Relatives
from gibbsvec.embed.letters.rows import Terms, in_parts, row_products
from gibbsvec.embed.recipe import Recipe
from gibbsvec.vectors.lengths import row_lengths, unit_rows

_SAMPLE_ROWS = 10_000


class _Links(NamedTuple):
    """Each trusted pair twice: what word `others[i]` says about word `words[i]`."""

    words: np.ndarray
    others: np.ndarray
    rules: np.ndarray
    trust: np.ndarray
    is_derived: np.ndarray  # whether the word, not the other, has the rule's rarer form


def blend_relatives(
    vectors: np.ndarray, counts: np.ndarray, relatives: Relatives, threads: int, recipe: Recipe
) -> np.ndarray:
    """Unit `vectors`, each moved towards what its relatives predict for it."""
    reliability = (counts / (counts + recipe.reliable_count)).astype(np.float32)
    cosines = row_products(vectors, relatives.bases, relatives.derived, threads)
    links = _link(relatives, _trust(relatives, cosines, reliability, recipe), counts)
    if not len(links.words):
        return vectors
    offsets = _rule_offsets(vectors, links, threads, recipe)

    weights = links.trust * reliability[links.others]
    weights /= (1 + np.bincount(links.words, weights))[links.words]
    ranks = np.arange(len(counts)) / min(recipe.steady_words, len(counts) / 2)
    mobility = np.minimum(np.cbrt(recipe.pooling_count / counts), np.sqrt(ranks))[links.words]
    pooling = Terms.of(links.words, links.others, weights * mobility, len(vectors))
    weights *= np.sqrt(mobility) * np.where(links.is_derived, 1, -recipe.base_offset)
    shifting = Terms.of(links.words, links.rules, weights, len(vectors))

    def pooled(part: slice) -> np.ndarray:
        return pooling.add(vectors, part, vectors[part].copy())

    # A language with many forms would otherwise get longer offsets, which drown meaning.
    squares = np.zeros(min(len(vectors), _SAMPLE_ROWS))

    def measure(part: slice) -> None:
        meanings = pooled(part)[: len(squares[part])]
        forms = shifting.add(offsets, part, np.zeros_like(meanings))
        squares[part] = np.einsum("ij,ij->i", forms, forms) / row_lengths(meanings) ** 2

    in_parts(measure, len(squares), threads)
    offsets *= recipe.offset_length / (np.sqrt(squares.mean()) or 1)
    blended = np.empty_like(vectors)

    def blend(part: slice) -> None:
        blended[part] = unit_rows(shifting.add(offsets, part, pooled(part)))

    in_parts(blend, len(vectors), threads)
    return blended


def _trust(
    relatives: Relatives, cosines: np.ndarray, reliability: np.ndarray, recipe: Recipe
) -> np.ndarray:
    """From 0 to 1 for each pair: how far its own cosine, and its rule's, say that it is related.

    Noise shrinks a cosine by the root of the two words' reliabilities, which is undone here. A
    pair that is too rare to tell is given up to half the trust on its spelling alone.
    """
    evidence = reliability[relatives.bases] * reliability[relatives.derived]
    shrinkage, rules = np.sqrt(evidence), relatives.rules
    of_rules = np.bincount(rules, cosines * shrinkage) / (
        np.bincount(rules, evidence) + recipe.rule_prior
    )
    low, span = recipe.unrelated_cosine, recipe.related_cosine - recipe.unrelated_cosine
    of_pairs = (cosines / shrinkage - low) / span + (1 - evidence) / 2
    return ((of_rules - low) / span).clip(0, 1)[rules] * of_pairs.clip(0, 1)


def _link(relatives: Relatives, trust: np.ndarray, counts: np.ndarray) -> _Links:
    """A rule's base is the form that is usually commoner, whichever is shorter."""
    kept = np.flatnonzero(trust)
    bases, derived, trust = relatives.bases[kept], relatives.derived[kept], trust[kept]
    rules = (np.cumsum(np.bincount(relatives.rules[kept]) > 0) - 1)[relatives.rules[kept]]
    is_rarer = (np.bincount(rules, trust * np.log(counts[derived] / counts[bases])) <= 0)[rules]
    return _Links(
        np.r_[derived, bases],
        np.r_[bases, derived],
        np.tile(rules.astype(np.int32), 2),
        np.tile(trust.astype(np.float32), 2),
        np.r_[is_rarer, ~is_rarer],
    )


def _rule_offsets(vectors: np.ndarray, links: _Links, threads: int, recipe: Recipe) -> np.ndarray:
    """Each rule's mean direction from base to derived form, shorter if few pairs back it."""
    support = np.bincount(links.rules, links.trust) / 2
    signed = np.where(links.is_derived, links.trust, -links.trust)
    differences = Terms.of(links.rules, links.words, signed, len(support))
    offsets = np.zeros((len(support), vectors.shape[1]), np.float32)
    in_parts(lambda part: differences.add(vectors, part, offsets[part]), len(offsets), threads)
    offsets *= (support / (support + recipe.rule_prior) / row_lengths(offsets))[:, None]
    return offsets
