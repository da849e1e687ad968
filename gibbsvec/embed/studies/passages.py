"""The passages of text behind a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from gibbsvec.corpus.shard import Break, Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.subsampling import keep_probabilities
from gibbsvec.embed.ensemble.microstates import ShardMicrostates
from gibbsvec.embed.studies.reweighting import ReweightableFit

_RADIUS = 10  # tokens on each side
_COMMON = 1e-4  # words more frequent than this say less about a passage


@dataclass(frozen=True)
class Passage:
    """A word among its neighbours in a sentence, as tokens."""

    text: str  # with the word in [brackets]
    document: int  # its index in the input
    file: str | None

    def __str__(self) -> str:
        file = f"{PurePath(self.file).name}, " if self.file else ""
        return f"{self.text} ({file}document {self.document + 1})"


@dataclass(frozen=True)
class Search:
    """For passages around the word `row` whose other words point most along `direction`."""

    row: int
    direction: np.ndarray
    units: np.ndarray | None = None  # whether each unit may be used


def find_passages(
    fitted: ReweightableFit, searches: Sequence[Search], count: int
) -> list[list[Passage]]:
    """Up to `count` passages for each search, best first, each from another unit."""
    if not (count and searches):
        return [[] for _ in searches]
    executor = fitted.units.executor
    salience = keep_probabilities(fitted.vocabulary.counts, _COMMON)
    shared = (fitted.vocabulary, fitted.fit.embedding.vectors * salience[:, None], tuple(searches))
    offsets = fitted.units.corpus.document_offsets
    tasks = fitted.units.tasks(offsets, shared=(*map(executor.share, shared), count))
    chosen = []
    for shards in zip(*executor.collect("Finding passages", _search_shard, tasks), strict=True):
        best: dict[int, Passage] = {}
        for _, unit, passage in sorted((h for hits in shards for h in hits), key=lambda h: -h[0]):
            best.setdefault(unit, passage)
        chosen.append(list(best.values())[:count])
    return chosen


def _search_shard(
    shard: Shard,
    units: ShardMicrostates,
    offset: int,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    searches: Sequence[Search],
    count: int,
) -> list[list[tuple[float, int, Passage]]]:
    """For each search, the best score, unit and passage of the best few units."""
    word_rows = vocabulary.rows(shard.words)
    rows, sentence_units = word_rows[shard.tokens], units.numbers(shard)
    documents = ShardMicrostates(Break.DOCUMENT).numbers(shard)
    assert shard.metadata is not None  # a study always asks for the files
    files = shard.metadata["file"]

    def passage(place: int, sentence: int, window: np.ndarray) -> Passage:
        words = shard.words.take(shard.tokens[window]).strings()
        words[place - window[0]] = f"[{words[place - window[0]]}]"
        document = documents[sentence]
        return Passage(
            " ".join(words), int(offset + shard.documents[document]), files[document].as_py()
        )

    results = []
    for search in searches:
        places = np.flatnonzero(rows == search.row)
        sentences = shard.starts.searchsorted(places, "right") - 1
        if search.units is not None:
            allowed = search.units[sentence_units[sentences]]
            places, sentences = places[allowed], sentences[allowed]
        windows = places[:, None] + np.arange(-_RADIUS, _RADIUS + 1)
        inside = (windows >= shard.starts[sentences, None]) & (
            windows < shard.starts[sentences + 1, None]
        )
        around = rows.take(windows, mode="clip")
        counted = inside & (around >= 0) & (around != search.row)
        distinct, which = np.unique(around[counted], return_inverse=True)
        terms = (vectors[distinct] @ search.direction)[which]
        scores = np.bincount(np.nonzero(counted)[0], terms, len(places))
        order = np.argsort(-scores, kind="stable")
        firsts = np.unique(sentence_units[sentences[order]], return_index=True)[1]
        results.append(
            [
                (
                    scores[i],
                    sentence_units[sentences[i]],
                    passage(places[i], sentences[i], windows[i, inside[i]]),
                )
                for i in order[np.sort(firsts)[:count]]
            ]
        )
    return results
