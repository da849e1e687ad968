"""The certified ceiling and the held-out floor. The best possible accuracy lies between them.

Texts with a few labels each are scored by their label patterns, and the rest by a lookup table.
Which is which depends on how many labels each text has, and never on the scores.
"""

from dataclasses import replace
from math import sqrt

import numpy as np

from gibbsvec.analysis.ceilings.intervals import largest_group, lower_limit, upper_limit
from gibbsvec.analysis.ceilings.lookup import Lookup, best_lookup, is_hit
from gibbsvec.analysis.ceilings.patterns.ceiling_scores import MOST_LABELS
from gibbsvec.analysis.ceilings.patterns.limits import Others, pattern_ceiling, pattern_floor
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.sampling import drawn_rows, sampled_unit, with_context_as_text
from gibbsvec.analysis.ceilings.splits import split_counts

_TRAIN_AND_TEST = (2, 1)
# Patterns lower the ceiling by about a tenth of a label for each text, and their confidence limit
# is wider by about half of the root of all labels. So they pay from this many texts for that root.
_TEXTS_THAT_PAY = 5


def certified_ceiling(
    sample: Sample, epsilon: float | None = None, confidence: float = 0.95, seed: int = 0
) -> float:
    """An upper confidence limit on the accuracy of the best decoder of utterances.

    >>> from gibbsvec.analysis import make_sample
    >>> texts = np.repeat(np.arange(2000), 3)
    >>> coin_tosses = make_sample(texts, np.random.default_rng(0).integers(2, size=6000))
    >>> round(best_lookup(coin_tosses).hits / 6000, 2), round(certified_ceiling(coin_tosses), 2)
    (0.75, 0.64)
    """
    return ceiling_from(best_lookup(sample, epsilon), sample, confidence, seed)


def ceiling_from(lookup: Lookup, sample: Sample, confidence: float, seed: int) -> float:
    """`certified_ceiling`, given the sample's best lookup table."""
    part = patterned_part(sample)
    if part is None:
        return upper_limit(lookup.most_hits, sample.size, confidence, _largest_unit(sample, sample))
    size, hits = sample.size - part.size, lookup.most_hits - best_lookup(part).most_hits
    return pattern_ceiling(part, Others(size, size, hits), 1 - confidence, seed)


def held_out_floor(
    sample: Sample,
    epsilon: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    *,
    with_context: bool = False,
) -> float:
    """A lower confidence limit on the best accuracy: a decoder's, on labels that it did not see.

    The decoder answers with the commonest of an utterance's other labels, and an utterance that it
    never saw with the best constant answer. With context, a decoder of (utterance, context) pairs
    competes with that one, and the two share the risk.
    """
    sample = (sample if with_context else sample.without_context()).merged()
    inputs = with_context_as_text(sample) if with_context else sample
    part, risk, alone = patterned_part(inputs), 1 - confidence, 0.0
    if with_context:
        # Pairs that repeat enough for patterns seldom do worse than their utterances.
        spared = risk / 2 if part is None else risk / 10
        alone, risk = held_out_floor(sample, epsilon, 1 - spared, seed), risk - spared
    rest = sample
    if part is not None:
        rest = replace(sample, counts=sample.counts - part.counts, groups=None)
    hits, test = _held_out_hits(rest, epsilon, seed)
    if part is None:
        return max(alone, lower_limit(hits, test.size, 1 - risk, _largest_unit(inputs, test)))
    others = Others(rest.size, test.size, hits, _TRAIN_AND_TEST[1] / sum(_TRAIN_AND_TEST))
    return max(alone, pattern_floor(part, others, risk, seed))


def patterned_part(sample: Sample) -> Sample | None:
    """The sample with only the observations that are scored by patterns, if there are any."""
    sizes = sample.utterance_counts()
    if sampled_unit(sample) == "texts":
        chosen = drawn_rows(sample)
    elif sample.groups is None:
        root = sqrt(sample.size)
        few = (sizes > 1) & (sizes <= min(MOST_LABELS, root / _TEXTS_THAT_PAY))
        chosen = few[sample.utterances] & (few.sum() > _TEXTS_THAT_PAY * root)
    else:
        return None
    if sample.points is not None or not (sizes[sample.utterances[chosen]] > 1).any():
        return None
    return sample.with_counts(sample.counts * chosen)


def train_and_test(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    """Two thirds of a sample and the rest, as two sets of counts over the same rows."""
    train, test = split_counts(sample, _TRAIN_AND_TEST, seed)
    return sample.with_counts(train), sample.with_counts(test)


def _largest_unit(sample: Sample, scored: Sample) -> int:
    """The most observations in `scored`, which has the sample's rows, that were drawn together."""
    if sample.groups is None and sampled_unit(sample) == "texts":
        drawn = scored.counts * drawn_rows(sample)
        scored = replace(scored, groups=sample.utterances, counts=drawn)
    return max(largest_group(scored), 1)


def _held_out_hits(sample: Sample, epsilon: float | None, seed: int) -> tuple[int, Sample]:
    """The test hits of a table of utterances, or of pairs if there is a context; and the test."""
    train, test = train_and_test(sample, seed)
    if not (train.size and test.size):
        return 0, test
    constant = train.with_inputs(np.zeros_like(train.utterances))
    answers = _answer_rows(train, epsilon, _answer_rows(constant, epsilon))
    if sample.contexts is not None:
        answers = _answer_rows(train.in_context(), epsilon, answers)
    return int(test.counts @ is_hit(answers, test.targets, epsilon)), test


def _answer_rows(
    train: Sample, epsilon: float | None, fallback: np.ndarray | None = None
) -> np.ndarray:
    """The best lookup table's answer for every row, or `fallback`'s for an unseen utterance."""
    lookup = best_lookup(train, epsilon, rough=True)
    answers = lookup.answers[train.utterances]
    if fallback is not None:
        unseen = ~lookup.seen[train.utterances]
        answers[unseen] = fallback[unseen]
    return answers
