"""What was drawn at random to make a table, which decides what its bounds must hold for.

An annotation study draws texts and has each labelled a few times, so its bounds must allow for the
luck of the texts. A corpus draws rows, and a text recurs because it is common.
"""

from dataclasses import replace

import numpy as np

from gibbsvec.analysis.ceilings.codes import code_count, tally
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.runtime.errors import InputError

FEWEST_TEXTS = 20
_LARGE_PANEL, _MOST_RATERS = 100, 250
_COMMON_TEXT_RATIO = 20
_COMMON_WORD_SHARE = 1 / 40


def sampled_unit(sample: Sample) -> str:
    """Either "texts" or "rows". Where the table could be either, texts, whose bounds are wider."""
    if sample.sampled:
        return sample.sampled
    if sample.groups is not None and not (sample.layout != "single" and groups_hold_texts(sample)):
        return "rows"
    sizes = sample.utterance_counts()
    sizes = sizes[sizes > 0]
    if len(sizes) < FEWEST_TEXTS or (sample.layout == "single" and _are_frequencies(sizes)):
        return "rows"
    return "rows" if meanings_belong_to_utterances(sample) else "texts"


def drawn_rows(sample: Sample) -> np.ndarray:
    """Where texts are sampled, the rows whose text was drawn whole, with all of its labels.

    Without groups, a text of one label is simply a row. So is each label of a text that has far
    more than the others, since it was drawn again and again, as "Yes." would be.
    """
    if sample.groups is not None:
        if not groups_hold_texts(sample):
            raise InputError(
                "with --group, --sampled texts needs all the labels of a text to be in one group; "
                "leave out one of the two"
            )
        return np.ones(len(sample.counts), bool)
    sizes = sample.utterance_counts()
    most = max(_LARGE_PANEL, _COMMON_TEXT_RATIO * np.median(sizes[sizes > 0]))
    return ((sizes > 1) & (sizes <= most))[sample.utterances]


def with_context_as_text(sample: Sample) -> Sample:
    """`Sample.in_context`, drawn in the same way. Groups that cross utterances may hold pairs."""
    paired, unit = sample.in_context(), sampled_unit(sample)
    if sample.groups is not None and sample.groups_are_rows:
        ungrouped = replace(paired, groups=None)
        return paired if utterances_recur(ungrouped, code_count(sample.groups)) else ungrouped
    is_open = unit == "rows" and sample.groups is not None
    return replace(paired, sampled=sample.sampled if is_open else unit)


def utterances_recur(sample: Sample, annotated_rows: int) -> bool:
    """Whether a table's rows of several labels were drawn, and not its utterances, which recur."""
    rows_each = annotated_rows / code_count(sample.utterances)
    return rows_each > 2 or (rows_each > 1 and sampled_unit(sample) == "rows")


def meanings_belong_to_utterances(sample: Sample) -> bool:
    """Whether most observations are of a class that only one utterance has, as senses are."""
    if sample.points is not None:
        return False
    meanings, _, counts = tally(sample.meanings, sample.utterances, sample.counts)
    return bool(2 * counts[np.bincount(meanings)[meanings] == 1].sum() > sample.size)


def groups_hold_texts(sample: Sample) -> bool:
    """Whether there are groups, and all the labels of each utterance lie in one of them."""
    if sample.groups is None:
        return False
    utterances, _, _ = tally(sample.utterances, sample.groups, sample.counts)
    return bool((np.diff(utterances) > 0).all())


def _are_frequencies(sizes: np.ndarray) -> bool:
    """Whether these numbers of labels look like how often things are said, and not planned."""
    sizes = np.sort(sizes)
    usual, commonest, fifth = sizes[len(sizes) // 2], sizes[-1], sizes[-5]
    if usual > 1 and np.mean(sizes == usual) > 0.5:
        return False
    # A plan that gives one text many labels gives as many to others.
    stands_out = commonest > max(2 * fifth, _COMMON_WORD_SHARE * sizes.sum())
    return bool(commonest > _MOST_RATERS or (stands_out and sizes[0] == 1))
