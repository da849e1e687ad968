"""Choosing the passages in which a word is used in some way."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.corpus.known.matching import Matcher
from gibbsvec.corpus.shard import Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.subsampling import keep_probabilities
from gibbsvec.embed.ensemble.microstates import ShardMicrostates
from gibbsvec.embed.studies.passages.quoting import Passage, quote
from gibbsvec.embed.studies.reweighting.study import Study

logger = logging.getLogger(__name__)

_RADIUS = 10  # tokens on each side that are judged
_COMMON = 1e-4  # words more frequent than this say less about a passage
_STEP = "Finding passages"


@dataclass(frozen=True)
class Search:
    """For passages around one of the words `rows`, whose other words point along `direction`."""

    rows: Sequence[int]
    direction: np.ndarray
    part: int = 0  # the slice to look in


def find_passages(
    study: Study,
    searches: Sequence[Search],
    count: int,
    units: np.ndarray,
    parts: np.ndarray | None = None,
) -> list[list[Passage]]:
    """Up to `count` passages for each search, best first, each from another unit.

    `units` and `parts` give each microstate's unit and slice.
    """
    if not (count and searches):
        return [[] for _ in searches]
    states, executor = study.microstates, study.microstates.executor
    salience = keep_probabilities(study.vocabulary.counts, _COMMON)
    vectors = study.space.vectors * salience[:, None]
    shared = [*map(executor.share, (study.vocabulary, vectors, tuple(searches))), count]
    labels = states.split(units), states.split(np.zeros_like(units) if parts is None else parts)
    found = list(executor.collect(_STEP, _search_shard, states.tasks(*labels, shared=(*shared,))))

    chosen = []
    for by_shard in zip(*found, strict=True):
        best: dict[int, tuple[int, int]] = {}
        hits = [(*hit, shard) for shard, own in enumerate(by_shard) for hit in own]
        for _, unit, place, shard in sorted(hits, key=lambda hit: -hit[0]):
            best.setdefault(unit, (shard, place))
        chosen.append(list(best.values())[:count])
    passages = _quote_all(study, {spot for spots in chosen for spot in spots})
    return [[passages[spot] for spot in spots] for spots in chosen]


def _quote_all(study: Study, spots: set[tuple[int, int]]) -> dict[tuple[int, int], Passage]:
    """The passage at each shard and place."""
    corpus, executor = study.weighed.corpus, study.microstates.executor
    places: dict[int, list[int]] = {}
    for shard, place in sorted(spots):
        places.setdefault(shard, []).append(place)
    # A shard keeps its stop words, so the text must be read with them too.
    text = study.known.text
    known = replace(study.known, text=text and replace(text, stop_words=None))
    shared = [executor.share(it) for it in (study.vocabulary, Matcher(known), study.tokenizer)]
    tasks = [
        (corpus.shards[shard], tuple(own), corpus.document_offsets[shard], *shared)
        for shard, own in places.items()
    ]
    passages = [passage for own in executor.collect(_STEP, quote, tasks) for passage in own]
    if not all(passage.as_written for passage in passages):
        logger.warning(
            "Some passages are shown as tokens: an encoded corpus does not hold its text, "
            "and a tokenizer that rewrites words hides where they stood"
        )
    return dict(zip(sorted(spots), passages, strict=True))


def _search_shard(
    shard: Shard,
    states: ShardMicrostates,
    units: np.ndarray,
    parts: np.ndarray,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    searches: Sequence[Search],
    count: int,
) -> list[list[tuple[float, int, int]]]:
    """For each search, the best score, the unit and the place in the best few units."""
    rows, microstates = vocabulary.rows(shard.words)[shard.tokens], states.numbers(shard)
    units, parts = units[microstates - states.first], parts[microstates - states.first]
    sought = np.flatnonzero(np.isin(rows, [row for search in searches for row in search.rows]))
    all_sentences = shard.starts.searchsorted(sought, "right") - 1

    results = []
    for search in searches:
        is_wanted = np.isin(rows[sought], search.rows) & (parts[all_sentences] == search.part)
        places, sentences = sought[is_wanted], all_sentences[is_wanted]
        windows = places[:, None] + np.arange(-_RADIUS, _RADIUS + 1)
        firsts, ends = shard.starts[sentences, None], shard.starts[sentences + 1, None]
        around = np.where(
            (firsts <= windows) & (windows < ends), rows.take(windows, mode="clip"), -1
        )
        around.sort()
        # A word counts once, or tables and refrains would win.
        counted = (np.diff(around, prepend=-1) > 0) & ~np.isin(around, search.rows)
        distinct, which = np.unique(around[counted], return_inverse=True)
        terms = (vectors[distinct] @ search.direction)[which]
        scores = np.bincount(np.nonzero(counted)[0], terms, len(places))
        order = np.argsort(-scores, kind="stable")
        best = order[np.sort(np.unique(units[sentences[order]], return_index=True)[1])[:count]]
        results.append([(scores[i], units[sentences[i]], int(places[i])) for i in best])
    return results
