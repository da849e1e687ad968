"""Entropies of meanings M given utterances U and contexts C, in bits."""

from dataclasses import dataclass
from math import log

import numpy as np

from gibbsvec.analysis.ceilings.bounds import train_and_test
from gibbsvec.analysis.ceilings.codes import code_count, pair_keys
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True)
class Information:
    """H(M), H(M|U) and, where there is a context, H(M|U,C)."""

    meaning_bits: float
    given_utterance_bits: float
    given_both_bits: float | None = None

    @property
    def from_utterance_bits(self) -> float:
        """I(M;U) = H(M) − H(M|U): what the utterance tells."""
        return max(self.meaning_bits - self.given_utterance_bits, 0.0)

    @property
    def from_context_bits(self) -> float | None:
        """I(M;C|U) = H(M|U) − H(M|U,C): what only context tells (Cheng and Cotterell, eq. 1)."""
        if self.given_both_bits is None:
            return None
        return max(self.given_utterance_bits - self.given_both_bits, 0.0)


def joint_information(joint: np.ndarray) -> Information:
    """Exact entropies of probabilities indexed [utterance, meaning] or [.., .., context]."""
    joint = np.asarray(joint, np.float64)
    if joint.ndim not in (2, 3) or not (joint >= 0).all() or not np.isclose(joint.sum(), 1):
        raise InputError(
            "a joint distribution is indexed [utterance, meaning] or [utterance, meaning, "
            "context], and its probabilities add up to 1"
        )
    pairs = joint if joint.ndim == 2 else joint.sum(axis=2)
    return Information(
        _entropy(pairs.sum(axis=0)),
        _conditional_entropy(pairs, pairs.sum(axis=1)),
        _conditional_entropy(joint, joint.sum(axis=1)) if joint.ndim == 3 else None,
    )


def sample_information(sample: Sample) -> Information:
    """Plug-in estimates: the entropies of the sample itself, too low when utterances are rare."""
    return Information(
        _entropy(totals_by_code(sample.meanings, sample.counts)),
        plug_in_entropy(sample),
        None if sample.contexts is None else plug_in_entropy(sample.in_context()),
    )


def plug_in_entropy(sample: Sample) -> float:
    """H(M|U) of the sample itself."""
    pooled = sample.pooled()
    return _conditional_entropy(pooled.counts, pooled.utterance_counts())


def corrected_entropy(sample: Sample) -> float:
    """An estimate of H(M|U) with Miller and Madow's correction, which removes part of the bias.

    It is the plug-in estimate plus (distinct pairs − distinct utterances) / (2 n ln 2).
    """
    pooled = sample.pooled()
    free_cells = len(pooled.counts) - np.count_nonzero(pooled.utterance_counts())
    return plug_in_entropy(pooled) + float(free_cells) / (2 * pooled.size * log(2))


def cross_entropy(true_probabilities: np.ndarray, counts: np.ndarray | None = None) -> float:
    """The mean of −log₂ of the probability that a classifier gave to each true meaning.

    On held-out rows it estimates H(M|U) from above, so Fano's figure from it can be beaten.
    """
    return float(np.average(-np.log2(true_probabilities), weights=counts))


def held_out_entropy(sample: Sample, seed: int = 0) -> float | None:
    """The `cross_entropy` of a smoothed lookup table, or None if too little can be held out.

    P(m|u) = (n(u,m) + t(u) P(m)) / (n(u) + t(u)), where t(u) is the number of meanings seen with
    u (Witten and Bell), or 1 for an unseen u, and P(m) has add-one smoothing.
    """
    alone = sample.without_context().merged()
    train, test = (part.pooled() for part in train_and_test(alone, seed))
    if not (train.size and test.size):
        return None
    n_utterances, n_meanings = code_count(sample.utterances), code_count(sample.meanings)
    prior = (totals_by_code(train.meanings, train.counts, n_meanings) + 1)[test.meanings]
    prior = prior / (train.size + n_meanings)
    heard = totals_by_code(train.utterances, train.counts, n_utterances)[test.utterances]
    kinds = np.bincount(train.utterances, minlength=n_utterances).clip(1)[test.utterances]
    known, asked = (pair_keys(part.utterances, part.meanings, n_meanings) for part in (train, test))
    places = np.searchsorted(known, asked).clip(max=len(known) - 1)
    together = train.counts[places] * (known[places] == asked)
    return cross_entropy((together + kinds * prior) / (heard + kinds), test.counts)


def _entropy(weights: np.ndarray) -> float:
    shares = weights[weights > 0] / weights.sum()
    return abs(float(np.sum(shares * np.log2(shares))))


def _conditional_entropy(joint_weights: np.ndarray, given_weights: np.ndarray) -> float:
    return max(_entropy(joint_weights) - _entropy(given_weights), 0.0)
