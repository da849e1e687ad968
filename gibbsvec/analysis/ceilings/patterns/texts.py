"""The texts of a sample, each with the counts of its classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import bdtr

from gibbsvec.analysis.ceilings.codes import run_starts
from gibbsvec.analysis.ceilings.patterns.ceiling_scores import KINDS, MOST_LABELS, ceiling_credits
from gibbsvec.analysis.ceilings.sample import Sample

_FALSE_ALARM = 1e-5
_FALSE_ALARM_DEVIATIONS = 4.3


@dataclass(frozen=True, eq=False)
class Texts:
    """A pooled sample, with one value for each of its texts from every method."""

    pooled: Sample

    @cached_property
    def starts(self) -> np.ndarray:
        return run_starts(self.pooled.utterances)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.total(self.pooled.counts)

    def total(self, by_class: np.ndarray) -> np.ndarray:
        """Each text's sum of a value that its classes have."""
        return np.add.reduceat(by_class, self.starts, axis=-1)

    def spread(self, by_text: np.ndarray) -> np.ndarray:
        """Each text's value, repeated for its classes."""
        return np.repeat(by_text, np.diff(self.starts, append=len(self.pooled.counts)))

    def commonest_share(self) -> np.ndarray:
        """The lookup table's score. Its mean is at least max p."""
        return np.maximum.reduceat(self.pooled.counts, self.starts) / self.sizes

    def ceiling_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The lookup table's scores and a row for each of `KINDS`; and each text's limit."""
        scores = np.tile(self.commonest_share(), (1 + len(KINDS), 1))
        highest, sizes = np.ones(len(self.sizes)), self.spread(self.sizes)
        for size in np.unique(self.sizes[(self.sizes > 1) & (self.sizes <= MOST_LABELS)]):
            credits, top = ceiling_credits(int(size))
            highest[self.sizes == size] = max(top, 1)
            earned = credits[:, self.pooled.counts[sizes == size]]
            starts = run_starts(self.pooled.utterances[sizes == size])
            scores[1:, self.sizes == size] = np.add.reduceat(earned, starts, axis=1)
        return scores, highest

    def left_out_accuracy(self) -> np.ndarray:
        """How often the commonest of the other labels is a label's own class, with ties shared.

        That is a decoder's accuracy on labels that it did not see, so its mean is at most max p.
        Only a class that leads alone can win when it is one label short.
        """
        counts = self.pooled.counts
        most = np.maximum.reduceat(counts, self.starts)
        leaders, close = (self.total(counts == self.spread(most - gap)) for gap in (0, 1))
        return (leaders == 1) * (most > 1) * most / self.sizes / (1 + close)

    def agree_too_little(self) -> bool:
        """Whether independent raters could hardly have given these labels, whatever the texts.

        Such raters agree at least by chance. And if two agree with probability A, then n are
        unanimous with probability at least A^(n − 1), by Hölder's inequality.
        """
        counts, sizes = self.pooled.counts.astype(np.float64), self.sizes
        scored = (sizes > 1) & (sizes <= MOST_LABELS)
        if not scored.any():
            return False
        pairs = sizes[scored] * (sizes[scored] - 1) / 2
        agreement = self.total(counts * (counts - 1) / 2)[scored] / pairs
        shares = counts * self.spread(scored / sizes) / scored.sum()
        chance = np.square(np.bincount(self.pooled.meanings, shares)).sum()
        variance = max(agreement.var(), np.mean(chance * (1 - chance) / pairs)) / scored.sum()
        if chance - agreement.mean() > _FALSE_ALARM_DEVIATIONS * np.sqrt(variance) + _FALSE_ALARM:
            return True
        by_size = {size: agreement[sizes[scored] == size] for size in np.unique(sizes[scored])}
        return any(
            bdtr(np.sum(own == 1), len(own), own.mean() ** (size - 1)) < _FALSE_ALARM
            for size, own in by_size.items()
        )
