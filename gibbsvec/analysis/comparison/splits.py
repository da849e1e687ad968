"""Which observations a probe is trained on, chosen on and tested on.

A probe can memorise a text, so by default no test text is trained on. Every observation has the
same chance of being tested, which keeps a test score comparable with the floor and ceiling.
"""

from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.analysis.ceilings.codes import code_count
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.sampling import meanings_belong_to_utterances
from gibbsvec.analysis.ceilings.splits import split_counts
from gibbsvec.analysis.ceilings.summary import MANY_SINGLETONS
from gibbsvec.analysis.comparison.scoring import HeldOut, effective_units, hold_out
from gibbsvec.analysis.probes.problem import Part, Problem
from gibbsvec.analysis.tasks.settings import PARTS, SplitSettings
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.errors import InputError

_SHARES = (7, 1, 2)
_FEWEST_TEXTS = sum(_SHARES)
_FEWEST_KNOWN = 30  # test observations, under which a figure for known texts is only noise
_MAX_TARGET_CELLS = 5 * 10**8

_Counts = list[np.ndarray]  # each row's count in training, validation and test


@dataclass(frozen=True, eq=False)
class Trial:
    """A problem for each fold, and their test parts together."""

    problems: list[Problem]
    held_out: HeldOut


@dataclass(frozen=True, eq=False)
class Splits:
    """The headline's trial and, where that is of new texts, one of known texts beside it."""

    headline: Trial
    known: Trial | None = None
    why_known: str | None = None  # why the headline is not of new texts

    @property
    def tested_on(self) -> str:
        return "known" if self.why_known else "new"


def split_task(task: Task, settings: SplitSettings, seed: int, confidence: float) -> Splits:
    """Split a task for testing on new texts, or on known texts where only those can be tested."""
    sample, texts = task.sample, task.text_codes
    _check_size(sample)

    def trial(folds: list[_Counts], units: np.ndarray | None) -> Trial:
        problems = []
        for fold in folds:
            train, validation, test = (Part(sample.with_counts(counts)) for counts in fold)
            draws = effective_units(validation.sample, [units, sample.groups])
            problems.append(Problem(train, validation, test, task.tolerances[0], seed, draws))
        return Trial(problems, hold_out(problems, units, confidence))

    by_row = _deal(sample, task.parts, settings.folds, seed)
    if settings.test_on == "known":
        why_known: str | None = "--test-on asks for them"
    else:
        why_known = _why_known(task) if settings.test_on == "auto" else None
    if not why_known:
        by_text = _deal(replace(sample, groups=texts), task.parts, settings.folds, seed)
        new = [_new_texts(sample, texts, *dealt) for dealt in zip(by_row, by_text, strict=True)]
        if _is_whole(new):
            known = _known_texts(task, seed)
            return Splits(trial(new, texts), None if known is None else trial([known], texts))
        why_known = "too few texts could be kept out of training"
        if settings.test_on == "new":
            raise InputError(f"cannot test on new texts: {why_known}")
    if not _is_whole(by_row):
        units = f"{sample.size} rows"
        if sample.groups is not None:
            units = f"{code_count(sample.groups)} groups"
        folds = f" in {settings.folds} folds" * (settings.folds > 1)
        raise InputError(
            f"{units} are too few to split for training, validation and testing{folds}"
        )
    return Splits(trial(by_row, None), why_known=why_known)


def _why_known(task: Task) -> str | None:
    """Why a test on new texts would say nothing, if it would not."""
    sample, texts = task.sample, task.text_codes
    by_text = sample.with_inputs(texts)
    if by_text.singleton_share() > MANY_SINGLETONS:  # then few test texts could be known
        return None
    if meanings_belong_to_utterances(by_text):
        return "most labels belong to one text each, as a word's senses do"
    if (distinct := _distinct(texts, sample.counts)) < _FEWEST_TEXTS:
        return f"there are only {distinct} different texts"
    if task.parts is not None:
        given = [sample.counts * (task.parts == part) for part in range(len(PARTS))]
        if _loses_most(texts, given):
            return "--split puts most training texts in its other parts too"
    return None


def _deal(sample: Sample, parts: np.ndarray | None, folds: int, seed: int) -> list[_Counts]:
    """Each fold's parts, as given or at random. A group stays whole; other observations do not."""
    if parts is not None:
        given = [sample.counts * (parts == part) for part in range(len(PARTS))]
        if given[1].any():
            return [given]
        tests = given[2:]
    elif folds > 1:
        tests = split_counts(sample, [1] * folds, seed)
    else:
        return [split_counts(sample, _SHARES, seed)]
    rests = (sample.with_counts(sample.counts - test) for test in tests)
    return [
        [*split_counts(rest, _SHARES[:2], seed + fold + 1), test]
        for fold, (rest, test) in enumerate(zip(rests, tests, strict=True))
    ]


def _new_texts(sample: Sample, texts: np.ndarray, by_group: _Counts, by_text: _Counts) -> _Counts:
    """Parts that share no text, and no group."""
    if sample.groups is None:
        return _purged(texts, by_text)
    if not _loses_most(texts, by_group):
        return _purged(texts, by_group)
    # Groups cross texts, as raters do: keep the rows whose group and text fell in the same part.
    return _purged(texts, list(map(np.minimum, by_group, by_text)))


def _purged(texts: np.ndarray, counts: _Counts) -> _Counts:
    """Without the texts that a later part has. The test part stays as it is."""
    train, validation, test = counts
    return [
        train * ~_occurs_in(texts, validation + test),
        validation * ~_occurs_in(texts, test),
        test,
    ]


def _loses_most(texts: np.ndarray, counts: _Counts) -> bool:
    return 2 * _distinct(texts, _purged(texts, counts)[0]) < _distinct(texts, counts[0])


def _known_texts(task: Task, seed: int) -> _Counts | None:
    """New labels of inputs that are trained on, if there are enough. An official test stays out."""
    sample = task.sample
    if task.parts is not None:
        sample = sample.with_counts(sample.counts * (task.parts != PARTS.index("test")))
    train, *others = split_counts(sample, _SHARES, seed)
    validation, test = (counts * _occurs_in(sample.utterances, train) for counts in others)
    return [train, validation, test] if validation.any() and test.sum() >= _FEWEST_KNOWN else None


def _occurs_in(codes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each row, whether its code has an observation in `counts`."""
    return np.bincount(codes, counts)[codes] > 0


def _distinct(codes: np.ndarray, counts: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes, counts)))


def _is_whole(folds: list[_Counts]) -> bool:
    return all(counts.any() for fold in folds for counts in fold)


def _check_size(sample: Sample) -> None:
    inputs, classes = code_count(sample.utterances), code_count(sample.meanings)
    if sample.points is None and inputs * classes > _MAX_TARGET_CELLS:
        raise InputError(
            f"{inputs:,} distinct inputs by {classes:,} classes is past the limit of "
            f"{_MAX_TARGET_CELLS:,}; if the meanings are coordinates, give an --epsilon"
        )
