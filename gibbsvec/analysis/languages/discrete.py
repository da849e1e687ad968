"""Languages over finitely many meanings (Cheng and Cotterell, Appendix B.1)."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.analysis.ceilings.information import Information, joint_information
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class DiscreteLanguage:
    """A joint distribution, indexed [utterance, meaning, context]."""

    joint: np.ndarray

    def information(self) -> Information:
        """Its exact entropies."""
        return joint_information(self.joint)

    def best_accuracy(self) -> float:
        """The accuracy of the best decoder of utterances: Σ_u max_m P(u, m)."""
        return float(self.joint.sum(axis=2).max(axis=1).sum())

    def sample(self, size: int, seed: int | np.random.Generator = 0) -> Sample:
        """Independent draws, as a count for each place in `joint`. Codes are its indices."""
        counts = np.random.default_rng(seed).multinomial(size, self.joint.ravel())
        utterances, meanings, contexts = np.indices(self.joint.shape).reshape(3, -1)
        return Sample(utterances, meanings, counts, contexts=contexts, sampled="rows")


def discrete_language(
    informative: float, n_meanings: int = 10, n_utterances: int = 15
) -> DiscreteLanguage:
    """A language with H(M|U,C) = 0 and I(M;U) = `informative` · log₂K, for K = `n_meanings`.

    With probability `informative` the utterance is one of the first K, and names its meaning.
    Otherwise it is one of the rest, and means (utterance + context) mod K. There are K contexts.
    """
    if not (0 <= informative <= 1 and n_utterances > n_meanings >= 1):
        raise InputError("informative is a share from 0 to 1, and utterances outnumber meanings")
    utterance, context = np.indices((n_utterances, n_meanings))
    named = utterance < n_meanings
    meaning = np.where(named, utterance, (utterance + context) % n_meanings)
    share = np.where(
        named, informative / n_meanings, (1 - informative) / (n_utterances - n_meanings)
    )
    joint = np.zeros((n_utterances, n_meanings, n_meanings))
    joint[utterance, meaning, context] = share / n_meanings
    return DiscreteLanguage(joint)
