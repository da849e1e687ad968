"""A comparison in plain words."""

import numpy as np

from gibbsvec.analysis.ceilings.agreement import measure_agreement
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.summary import MANY_SINGLETONS
from gibbsvec.analysis.ceilings.wording import percents_outwards, within
from gibbsvec.analysis.comparison.report.cells import (
    METRIC_NAMES,
    detail_cells,
    headline_cells,
    show_range,
)
from gibbsvec.analysis.comparison.results import Findings

_NOTABLE_SHARE = 0.01


def describe_comparison(comparison: Findings) -> str:
    """The text that `gibbsvec compare` prints."""
    lines = describe_task(comparison)
    for cells in (headline_cells(comparison), detail_cells(comparison)):
        rows = [["family", *cells.columns], *cells.families, *cells.baselines]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    return "\n".join(lines)


def describe_task(comparison: Findings) -> list[str]:
    """What the task holds, what was tested and what is possible, a sentence or two a line."""
    task, sample = comparison.task, comparison.task.sample
    kind = "pairs of texts" if task.inputs.pairs else "texts"
    lines = [f"{task.name}: {sample.size:,} labels of {len(task.inputs):,} different {kind}."]
    if sample.reading and not task.description:  # how a user's own table was understood
        lines.append(sample.reading)
    if sample.rows_left_out:
        lines.append(f"Rows left out for a missing value: {sample.rows_left_out:,}.")
    lines += _describe_agreement(sample)
    return [*lines, *describe_test(comparison), *_describe_limits(comparison)]


def describe_test(comparison: Findings) -> list[str]:
    """What the headline figure was measured on."""
    splits, test = comparison.splits, comparison.held_out.sample
    folds = len(splits.headline.problems)
    where = " in the given test part" if comparison.task.parts is not None else ""
    where += f" in {folds} folds" if folds > 1 else ""
    if splits.why_known:
        seen = _share_in_training(comparison, "utterances")
        share = f", and {seen:.0%} are of a training text" if seen < 1 - _NOTABLE_SHARE else ""
        return [
            f"Tested on known texts, because {splits.why_known}.",
            f"There are {test.size:,} test labels{where}{share}. Memorising counts, so compare "
            "with the lookup table.",
        ]
    lines = [f"Tested on new texts: {len(np.unique(test.utterances)):,}{where}, never trained on."]
    if test.points is None:
        unseen = 1 - _share_in_training(comparison, "meanings")
        if unseen >= _NOTABLE_SHARE:
            lines.append(f"{unseen:.0%} of their labels are of a class that no training text has.")
    return lines


def _describe_agreement(sample: Sample) -> list[str]:
    agreement = measure_agreement(sample) if sample.singleton_share() <= MANY_SINGLETONS else None
    if agreement is None or agreement.alpha is None:
        return []
    pairs = "" if agreement.pairwise is None else f"{agreement.pairwise:.1%} of pairs, "
    return [f"Agreement between labels of one text: {pairs}Krippendorff's α {agreement.alpha:.2f}."]


def _describe_limits(comparison: Findings) -> list[str]:
    """The floor and ceiling at the first ε, or why there are none."""
    if not comparison.limits:
        metric = METRIC_NAMES[comparison.metric]
        return [f"The labels are numbers, so probes are chosen by {metric}."]
    limits = comparison.limits[0]
    given = " with context" if comparison.task.with_context else ""
    best = f"The best possible accuracy{within(limits.epsilon)}{given} is"
    if limits.has_ceiling:
        lines = [f"{best} {show_range(limits.floor, limits.ceiling)}."]
    else:
        lines = [
            f"{best} at least {percents_outwards(limits.floor, 1)[0]}%. With one label a text, no "
            "bound exists from above.",
            "A second, independent label on a few hundred texts would give a ceiling.",
            *_describe_neighbours(comparison),
        ]
    if limits.without_context:
        low, high = limits.without_context
        lines.append(f"From the utterance alone it is {show_range(low, high)}.")
    return lines


def _describe_neighbours(comparison: Findings) -> list[str]:
    """The highest estimate, since features that miss something can only lower it."""
    estimates = [
        (*family.scores.neighbours, comparison.short_names[name])
        for name, family in comparison.families.items()
        if family.scores.neighbours
    ]
    if not estimates:
        return []
    low, high, name = max(estimates)
    passed = ", which a probe has passed" if high < comparison.limits[0].floor else ""
    return [
        f"An estimate, not a bound: a text's nearest neighbour by {name} has its label {low:.0%} "
        f"of the time. That suggests a best of up to {high:.0%}{passed}."
    ]


def _share_in_training(comparison: Findings, role: str) -> float:
    """The share of test observations whose utterance, or meaning, their fold was trained on."""
    codes, seen = getattr(comparison.task.sample, role), 0
    for problem in comparison.splits.headline.problems:
        trained = np.bincount(codes, problem.train.sample.counts) > 0
        seen += int(problem.test.sample.counts @ trained[codes])
    return seen / comparison.held_out.sample.size
