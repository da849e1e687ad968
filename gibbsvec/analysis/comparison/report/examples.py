"""The best family's real mistakes, for a reader to judge."""

from typing import NamedTuple

import numpy as np

from gibbsvec.analysis.ceilings.codes import tally
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.comparison.report.tables import confusions
from gibbsvec.analysis.comparison.results import Findings

_EXAMPLES, _LABELS_SHOWN, _LONGEST_PIECE = 12, 4, 240


class Mistake(NamedTuple):
    pieces: tuple[str, str, str]  # the text before its mark, the mark, and the text after it
    labels: str
    answer: str
    right: list[str]  # the families that did better


def mistakes(comparison: Findings) -> list[Mistake]:
    """Test texts drawn at random from those where the answer misses the commonest label.

    For numbers they are the texts whose answer is furthest from their mean label.
    """
    held_out, labels = comparison.held_out, comparison.task.labels
    test, best = held_out.sample, comparison.best.name
    answers = {name: held_out.gather(one.answers) for name, one in comparison.families.items()}
    keys = held_out.folds * len(comparison.task.inputs) + test.utterances
    firsts, texts = np.unique(keys, return_index=True, return_inverse=True)[1:]
    losses = {name: _losses(comparison, texts, own) for name, own in answers.items()}
    wrong = np.flatnonzero(losses[best])
    if labels is None:
        wrong = wrong[np.argsort(-losses[best][wrong], kind="stable")]
    else:
        wrong = np.random.default_rng(comparison.settings["seed"]).permutation(wrong)

    found = []
    for text in wrong[:_EXAMPLES]:
        rows, answer = np.flatnonzero(texts == text), answers[best][firsts[text]]
        if labels is None:
            given = _point(np.average(test.targets[rows], axis=0, weights=test.counts[rows]))
        else:
            given = _label_counts(labels, np.bincount(test.meanings[rows], test.counts[rows]))
        right = [comparison.short_names[name] for name, own in losses.items() if not own[text]]
        pieces = _pieces(comparison, test.utterances[firsts[text]])
        found.append(
            Mistake(pieces, given, _point(answer) if labels is None else str(labels[answer]), right)
        )
    return found


def commonest_confusions(comparison: Findings) -> list[tuple[str, str, int]]:
    """The best family's commonest pairs of a label and a wrong answer, with their counts."""
    if (labels := comparison.task.labels) is None:
        return []
    meanings, answers, counts = confusions(comparison, comparison.best)
    wrong = [cell for cell in np.argsort(-counts, kind="stable") if meanings[cell] != answers[cell]]
    return [
        (str(labels[meanings[c]]), str(labels[answers[c]]), counts[c]) for c in wrong[:_EXAMPLES]
    ]


def _losses(comparison: Findings, texts: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """How far each text's answer falls short of its commonest label, or lies from its mean."""
    test, epsilon = comparison.held_out.sample, comparison.task.tolerances[0]
    if test.points is None:
        owners, _, counts = tally(texts, test.meanings, test.counts)
        most = np.zeros(texts.max() + 1)
        np.maximum.at(most, owners, counts)
        return most - np.bincount(texts, test.counts * is_hit(answers, test.targets))
    sizes = np.bincount(texts, test.counts)
    gaps = [np.bincount(texts, test.counts * gap) / sizes for gap in (answers - test.targets).T]
    distances = np.linalg.norm(gaps, axis=0)
    return distances * (distances >= (epsilon or 0))


def _label_counts(labels: np.ndarray, counts: np.ndarray) -> str:
    order = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _LABELS_SHOWN)]
    if counts.sum() == 1:
        return str(labels[order[0]])
    more = ["…"] * int(np.count_nonzero(counts) > len(order))
    return "\n".join([*(f"{labels[code]} × {counts[code]:,.0f}" for code in order), *more])


def _point(point: np.ndarray) -> str:
    return ", ".join(f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}" for value in point)


def _pieces(comparison: Findings, code: int) -> tuple[str, str, str]:
    inputs = comparison.task.inputs
    if inputs.pairs:
        sides = (_cut(inputs.pairs.inputs.texts[place]) for place in inputs.pairs.places[code])
        return "\n".join(f"{number}. {side}" for number, side in enumerate(sides, 1)), "", ""
    text = inputs.texts[code]
    start, end = (0, 0) if inputs.spans is None else inputs.spans[code]
    before = "…" * int(start > _LONGEST_PIECE) + text[:start][-_LONGEST_PIECE:]
    return before, _cut(text[start:end]), _cut(text[end:])


def _cut(text: str) -> str:
    return text[:_LONGEST_PIECE] + "…" * (len(text) > _LONGEST_PIECE)
