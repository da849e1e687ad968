"""Error bars for a word's neighbours."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.embed.ensemble.settings import UNITS
from gibbsvec.embed.studies.bootstrap import bootstrap, nearest_rows
from gibbsvec.embed.studies.calibration import CANDIDATES, intervals, top_chances
from gibbsvec.embed.studies.passages import Passage, Search, find_passages
from gibbsvec.embed.studies.reweighting import SETTINGS, ReweightableFit, open_reweightable_fit
from gibbsvec.embed.studies.settings import StabilitySettings
from gibbsvec.runtime.errors import InputError, UnknownWordError
from gibbsvec.runtime.settings import split_options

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


def stability(
    corpus: Any,
    words: str | Sequence[str],
    *,
    tokenizer: Any = None,
    metadata: Any = None,
    **options: Any,
) -> list[Stability]:
    """For each of `words`, the neighbours that `train` would give it, and how far to trust them.

    `metadata` is a table keyed by file name, for a folder of texts. `options` are the fields of
    `StabilitySettings`, and those of `train`.
    """
    settings, *others = split_options(options, StabilitySettings, *SETTINGS)
    words = [words] if isinstance(words, str) else list(words)
    if not words:
        raise InputError("stability needs at least one word")
    reading = {"tokenizer": tokenizer, "metadata": metadata}
    with open_reweightable_fit(corpus, others, settings.unit, (), reading) as fitted:
        unit = UNITS[fitted.units.by_shard[0].boundary - 1]
        if fitted.units.count < 2:
            raise InputError(f"the corpus is one {unit}, so there is nothing to resample")
        rows = [_row(fitted, word) for word in words]
        logger.info("Resampling %d %ss", fitted.units.count, unit)
        embedding = fitted.fit.embedding
        for word, row in zip(words, rows, strict=True):
            if not embedding.vectors[row].any() or len(embedding) < 2:
                raise InputError(f"{word!r} never stands near another word of the vocabulary")
        table = nearest_rows(embedding.vectors, rows, CANDIDATES)
        replicates = bootstrap(fitted, table, settings.resamples)
        shown = table[:, : 1 + settings.top]
        searches = [Search(row, embedding.vectors[each[0]]) for each in shown for row in each]
        passages = iter(find_passages(fitted, searches, settings.passages))

    low, high = intervals(replicates)
    chances, results = top_chances(replicates), []
    for i, (row, *nearest) in enumerate(shown):
        own = next(passages)
        neighbours = [
            Neighbour(
                word=embedding.words[other],
                count=int(fitted.vocabulary.counts[other]),
                similarity=float(replicates.observed[i, j]),
                low=float(low[i, j]),
                high=float(high[i, j]),
                top_ten=float(chances[i, j]),
                passages=next(passages),
            )
            for j, other in enumerate(nearest)
        ]
        count, support = int(fitted.vocabulary.counts[row]), float(replicates.support[i, 0])
        results.append(Stability(embedding.words[row], count, unit, support, neighbours, own))
    return results


def _row(fitted: ReweightableFit, word: str) -> int:
    text, words = fitted.units.corpus.text, fitted.vocabulary.words.strings()
    if (row := KnownWords(words, text, has_phrases=True).row(word)) is not None:
        return row
    others = ", or --stop-words or --max-words left it out" * bool(
        text.stop_words or text.max_words
    )
    raise UnknownWordError(
        f"unknown word {word!r}: the corpus holds it fewer than {fitted.settings.min_count} times "
        f"(--min-count){others}"
    )
