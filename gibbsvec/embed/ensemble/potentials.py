"""A chemical potential for each word, and its sum over each microstate."""

import logging
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.shard import Shard, WordList
from gibbsvec.corpus.vocabulary import Vocabulary, build_vocabulary
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.wordnet import sense_counts
from gibbsvec.execution.executor import Ref
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)


class CorpusWords:
    """Every word of a corpus, however rare, as the microstates hold them."""

    def __init__(self, microstates: Microstates) -> None:
        self.microstates = microstates

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return build_vocabulary(self.microstates.corpus, 1, self.microstates.executor)

    @property
    def frequencies(self) -> np.ndarray:
        return self.vocabulary.counts / self.vocabulary.counts.sum()

    def scaled(self, costs: np.ndarray) -> np.ndarray:
        """`costs` of words, scaled so that the mean microstate's add up to 1.

        With costs of one sign, the effective sample size at β = 1 is then at least 1/e of the
        microstates: no weight is over 1, and by Jensen's inequality their mean is 1/e or more.
        """
        total = costs @ self.vocabulary.counts
        return costs * (self.microstates.count / total) if total else costs

    def sums(self, values: np.ndarray) -> list[Ref]:
        """Σ_k values_k N_sk for each microstate s."""
        share = self.microstates.executor.share
        tasks = self.microstates.tasks(shared=(share(self.vocabulary), share(values)))
        return self.microstates.totals("Summing over words", _sum_words, tasks)


def _sum_words(
    shard: Shard, states: ShardMicrostates, vocabulary: Vocabulary, values: np.ndarray
) -> np.ndarray:
    terms = values[vocabulary.rows(shard.words)][shard.tokens]
    return np.add.reduceat(terms, states.bounds(shard)[:-1])


def word_potentials(words: CorpusWords, settings: EnsembleSettings) -> np.ndarray:
    """The potential of each word of `words.vocabulary`.

    In the built-in schemes an imprecise word, common or with many senses, holds less meaning.
    """
    if settings.potential_name == "zero":
        return np.zeros(len(words.vocabulary))
    if settings.potential_name == "frequency":
        return -words.scaled(words.frequencies)
    if settings.potential_path and as_path(settings.potential_path).is_dir():
        senses = sense_counts(as_path(settings.potential_path), words.vocabulary.words.strings())
        return -words.scaled(np.log(senses.clip(min=1)))
    return _listed_potentials(words, _read_potentials(settings.potential))


def _listed_potentials(words: CorpusWords, listed: Iterable[tuple[Any, Any]]) -> np.ndarray:
    known = KnownWords(words.vocabulary.words.strings(), words.microstates.corpus.text)
    table: dict[str, float] = {}
    for row, (word, typed) in enumerate(listed, 1):
        value = _number(typed)
        if not isinstance(word, str) or not math.isfinite(value):
            raise InputError(
                f"--potential: row {row} must be a word and a finite number, "
                f"not {word!r} and {typed!r}"
            )
        place = known.row(word.strip())
        spelt = known.normalize(word.strip()) if place is None else known.words[place]
        if table.setdefault(spelt, value) != value:
            raise InputError(f"--potential: row {row} gives {spelt!r} a second, different value")
    rows = words.vocabulary.rows(WordList.of(table))
    found = rows >= 0
    if not found.any():
        raise InputError("--potential: none of the words in the table is in the corpus")
    logger.info("%d of the %d words with a potential are in the corpus", found.sum(), len(rows))
    potentials = np.zeros(len(words.vocabulary))
    potentials[rows[found]] = np.array(list(table.values()))[found]
    return potentials


def _read_potentials(source: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        return source.items()
    from gibbsvec.io.tables.reader import read_table

    names = read_table(source).column_names
    spelt = {name.lower(): name for name in names}
    if {"word", "potential"} <= spelt.keys():
        names = [spelt["word"], spelt["potential"]]
    if len(names) != 2:
        raise InputError(
            "--potential needs a table of two columns, or with columns named word and potential; "
            f"this one has {', '.join(names)}"
        )
    if math.isfinite(_number(names[1])):
        raise InputError("--potential: the table has no header; start it with word,potential")
    table = read_table(source, names, numeric=names[1:])
    return zip(table[names[0]].to_pylist(), table[names[1]].to_pylist(), strict=True)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
