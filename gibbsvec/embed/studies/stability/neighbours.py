"""A word's neighbours, and how far another sample of text would agree."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from gibbsvec.embed.ensemble.settings import UNITS
from gibbsvec.embed.studies.passages.quoting import Passage
from gibbsvec.embed.studies.passages.search import Search, find_passages
from gibbsvec.embed.studies.reweighting.study import Study, open_study
from gibbsvec.embed.studies.settings import FEWEST_UNITS, StabilitySettings
from gibbsvec.embed.studies.stability.bootstrap import bootstrap, nearest_rows
from gibbsvec.embed.studies.stability.calibration import CANDIDATES, intervals, top_chances
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Neighbour:
    """A word's similarity in this corpus, and what to expect in another sample of its size."""

    word: str
    count: int
    similarity: float
    low: float  # of the 90% interval
    high: float
    top_ten: float  # its chance of being among the ten nearest
    passages: list[Passage]  # where it is used most like the word


@dataclass(frozen=True)
class Stability:
    """One word's neighbours, nearest first."""

    word: str
    count: int
    unit: str  # what was resampled
    effective_units: float  # that hold the word: (Σ n)² / Σ n² over its counts in them
    neighbours: list[Neighbour]
    passages: list[Passage]

    def to_dict(self) -> dict[str, Any]:
        """Values that JSON can hold."""
        return asdict(self)


@takes_trust_pickle
def stability(
    corpus: Any,
    words: str | Sequence[str],
    *,
    base: Vectors = None,
    tokenizer: Any = None,
    metadata: Any = None,
    **options: Any,
) -> list[Stability]:
    """For each of `words`, the neighbours that `train` would give it, and how far to trust them.

    `base` and `metadata` are as for `train`. `options` are the fields of
    `StabilitySettings`, and those of `train`.

    >>> texts = ["The cat purrs. A bus honks.", "The lynx purrs. A van honks."] * 10
    >>> [cat] = stability(texts, "cat", top=1)
    >>> cat.count, cat.neighbours[0].word
    (10, 'lynx')
    """
    words = [words] if isinstance(words, str) else list(words)
    if not words:
        raise InputError("stability needs at least one word")
    reading = {"base": base, "tokenizer": tokenizer, "metadata": metadata}
    with open_study(corpus, StabilitySettings, options, **reading) as (study, settings):
        unit = settings.unit or _largest_plentiful_unit(study)
        units = study.units(unit)
        if not units[-1]:
            raise InputError(f"the corpus is one {unit}, so there is nothing to resample")
        rows = [study.row(word) for word in words]
        logger.info("Resampling %d %ss", units[-1] + 1, unit)
        for row in rows:
            study.check_contexts(row)
        embedding = study.space.model
        table = nearest_rows(embedding.vectors, study.space.model_rows[rows], CANDIDATES)
        if table.shape[1] < 2:
            raise InputError(f"{words[0]!r} is the only word with a vector, so nothing is near it")
        replicates = bootstrap(study, units, table, settings.resamples)
        shown = table[:, : 1 + settings.top]
        searches = [
            Search([row] * bool(row >= 0), study.space.vectors[own[0]])
            for own in study.space.vocabulary_rows(shown)
            for row in own
        ]
        passages = iter(find_passages(study, searches, settings.passages, units))

    low, high = intervals(replicates)
    chances, results = top_chances(replicates), []
    for i, (row, *nearest) in enumerate(shown):
        own = next(passages)
        neighbours = [
            Neighbour(
                word=embedding.words[other],
                count=int(replicates.counts[i, 1 + j]),
                similarity=float(replicates.observed[i, j]),
                low=float(low[i, j]),
                high=float(high[i, j]),
                top_ten=float(chances[i, j]),
                passages=next(passages),
            )
            for j, other in enumerate(nearest)
        ]
        count, support = int(replicates.counts[i, 0]), float(replicates.support[i, 0])
        results.append(Stability(embedding.words[row], count, unit, support, neighbours, own))
    return results


def _largest_plentiful_unit(study: Study) -> str:
    possible = UNITS[study.weighed.boundary - 1 :]
    plentiful = (unit for unit in possible[::-1] if study.units(unit)[-1] + 1 >= FEWEST_UNITS)
    return next(plentiful, possible[0])
