"""From solved questions and cosines to scores with intervals."""

import math
from typing import Any

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Analogies, Similarities
from gibbsvec.evaluate.lexicon import Lexicon
from gibbsvec.evaluate.resampling import count_questions, draw_counts, spearman
from gibbsvec.evaluate.results import Result, Score
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.evaluate.solve.solving import Solved


def score_analogies(
    benchmark: Analogies, solved: Solved, settings: EvaluationSettings, /, **labels: Any
) -> Result:
    """Accuracy in all, by group and by relation. Each relation's pairs are resampled apart."""
    random = np.random.default_rng(settings.seed)
    tallies: dict[str, np.ndarray] = {}
    groups: dict[str, np.ndarray] = {}
    starts = np.cumsum([0, *(len(relation.pairs) for relation in benchmark.relations)])
    owners = np.searchsorted(starts, solved.queries, side="right") - 1
    parts = np.split(np.arange(len(owners)), np.bincount(owners).cumsum()[:-1])
    for relation, first_pair, asked in zip(benchmark.relations, starts[:-1], parts, strict=True):
        answerable = asked[solved.answerable[asked]]
        kinds = asked[solved.ranks[asked] == 1], answerable if settings.gensim_rules else asked
        chosen = [(solved.examples[k] - first_pair, solved.queries[k] - first_pair) for k in kinds]
        resampled = np.hstack(
            [
                [count_questions(counts, *questions) for questions in chosen]
                for counts in draw_counts(len(relation.pairs), settings.resamples, random)
            ]
        )
        sizes = np.broadcast_to([[len(answerable)], [len(asked)]], resampled.shape)
        tallies[relation.name] = tally = np.vstack([resampled, sizes])
        if relation.group:
            groups[relation.group] = groups.get(relation.group, 0) + tally
    return Result.of(
        **_accuracy(np.sum(list(tallies.values()), axis=0)),
        groups={name: Score.of(**_accuracy(tally)) for name, tally in groups.items()},
        relations={name: Score.of(**_accuracy(tally)) for name, tally in tallies.items()},
        **labels,
    )


def _accuracy(tally: np.ndarray) -> dict[str, Any]:
    """`tally` counts correct, scored, answerable and all questions, in a column a resample."""
    correct, _, answerable, questions = tally[:, 0].tolist()
    with np.errstate(invalid="ignore"):
        samples = tally[0] / tally[1]
    return {
        "samples": samples,
        "coverage": answerable / questions,
        "answerable_score": correct / answerable if answerable else math.nan,
        "questions": questions,
        "answerable": answerable,
        "correct": correct,
    }


def pair_cosines(benchmark: Similarities, lexicon: Lexicon) -> np.ndarray:
    """The cosine of each pair, or NaN if a word is unknown."""
    first, second = lexicon.ids_of(benchmark.words()).reshape(-1, 2).T
    cosines = np.empty(len(first))
    for start in range(0, len(first), 4096):
        span = slice(start, start + 4096)
        units = lexicon.units[first[span]], lexicon.units[second[span]]
        cosines[span] = np.einsum("ij,ij->i", *units, dtype=np.float64)
    cosines[cosines > 1 - 1e-6] = 1  # words paired with themselves tie, whatever the rounding
    return np.where(lexicon.known[first] & lexicon.known[second], cosines, np.nan)


def score_similarities(
    benchmark: Similarities, cosines: np.ndarray, settings: EvaluationSettings, /, **labels: Any
) -> Result:
    """Spearman's ρ between ratings and cosines, in all and by split. An unknown's cosine is 0."""
    ratings = np.array([rating for _, _, rating in benchmark.pairs], np.float64)
    scored = np.isfinite(cosines) | (not settings.gensim_rules)
    both = ratings[scored], np.nan_to_num(cosines[scored])
    varied = all(len(set(values)) > 1 for values in both)
    splits = np.array(benchmark.splits)
    return Result.of(
        **_correlation(ratings, cosines, settings),
        pearson=float(np.corrcoef(*both)[0, 1]) if varied else math.nan,
        groups={
            name: Score.of(
                **_correlation(ratings[splits == name], cosines[splits == name], settings)
            )
            for name in dict.fromkeys(filter(None, benchmark.splits))
        },
        **labels,
    )


def _correlation(
    ratings: np.ndarray, cosines: np.ndarray, settings: EvaluationSettings
) -> dict[str, Any]:
    known = np.isfinite(cosines)
    cosines = np.nan_to_num(cosines)
    scored = known if settings.gensim_rules else np.ones_like(known)
    resamples = draw_counts(len(known), settings.resamples, np.random.default_rng(settings.seed))
    samples = [spearman(ratings, cosines, counts * scored[:, None]) for counts in resamples]
    return {
        "samples": np.concatenate(samples),
        "coverage": float(known.mean()),
        "answerable_score": float(spearman(ratings, cosines, known[:, None].astype(np.int32))[0]),
        "questions": len(known),
        "answerable": int(known.sum()),
    }
