"""The certified ceiling and the held-out floor. The best possible accuracy lies between them."""

import numpy as np

from gibbsvec.analysis.ceilings.intervals import largest_group, lower_limit, upper_limit
from gibbsvec.analysis.ceilings.lookup import best_lookup, is_hit
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.splits import split_counts

_TRAIN_AND_TEST = (2, 1)


def certified_ceiling(
    sample: Sample, epsilon: float | None = None, confidence: float = 0.95
) -> float:
    """An upper confidence limit on the accuracy of the best decoder of utterances.

    That decoder's hits on the sample are at most the best lookup table's, so the upper limit for
    the table's hits is an upper limit for its accuracy.
    """
    most_hits = best_lookup(sample, epsilon).most_hits
    return upper_limit(most_hits, sample.size, confidence, largest_group(sample))


def held_out_floor(
    sample: Sample,
    epsilon: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    *,
    with_context: bool = False,
) -> float:
    """A lower confidence limit on the best accuracy: a lookup table's on unseen observations.

    The table answers an utterance that it never saw with the best constant answer. With context,
    a second table answers the (utterance, context) pairs that it saw; the better of the two is
    kept, and each takes half of the risk.
    """
    train, test = train_and_test(sample if with_context else sample.without_context(), seed)
    if not (train.size and test.size):
        return 0.0
    constant = train.with_inputs(np.zeros_like(train.utterances))
    decoders = [_answer_rows(train, epsilon, _answer_rows(constant, epsilon))]
    if with_context:
        decoders.append(_answer_rows(train.in_context(), epsilon, decoders[0]))
    targets = test.targets
    hits = max(int(test.counts @ is_hit(answers, targets, epsilon)) for answers in decoders)
    return lower_limit(hits, test.size, 1 - (1 - confidence) / len(decoders), largest_group(test))


def train_and_test(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    """Two thirds of a sample and the rest, as two sets of counts over the same rows."""
    sample = sample.merged()
    train, test = split_counts(sample, _TRAIN_AND_TEST, seed)
    return sample.with_counts(train), sample.with_counts(test)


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
