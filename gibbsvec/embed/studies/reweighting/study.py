"""A corpus that has been read for a study, and the space that is fitted to it when needed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gibbsvec.corpus.document_columns import OTHERS
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.ensemble.settings import UNITS, EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.extending.base import Base, open_base
from gibbsvec.embed.extending.words import weigh_with_base
from gibbsvec.embed.method import weigh
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.embed.studies.reweighting.space import Space, fit_space
from gibbsvec.execution.executor import Executor
from gibbsvec.execution.settings import RunSettings, open_executor
from gibbsvec.runtime.errors import InputError, UnknownWordError
from gibbsvec.runtime.settings import split_options
from gibbsvec.runtime.threads import available_cores
from gibbsvec.vectors.loading import Vectors


@dataclass(frozen=True)
class Study:
    """A weighed corpus, whose microstates can be grouped and given new weights."""

    weighed: WeighedCorpus
    microstates: Microstates
    settings: TrainSettings
    known: KnownWords  # the vocabulary, as queries are looked up in it
    tokenizer: Tokenizer | None
    base: Base | None

    @property
    def vocabulary(self) -> Vocabulary:
        return self.weighed.vocabulary

    @property
    def threads(self) -> int:
        """For reweighting, which runs in this process."""
        return min(self.microstates.executor.threads, available_cores())

    @cached_property
    def space(self) -> Space:
        return fit_space(self.weighed, self.base, self.settings, self.microstates.executor)

    @property
    def sizes(self) -> np.ndarray:
        """Each microstate's tokens."""
        return self._outline[1]

    def units(self, unit: str) -> np.ndarray:
        """The number of the sentence, line, paragraph or document that each microstate lies in."""
        level, boundary = UNITS.index(unit) + 1, self.weighed.boundary
        if level < boundary:
            raise InputError(f"--unit {unit} is smaller than --microstate {UNITS[boundary - 1]}")
        return np.cumsum(self._outline[0] >= level) - 1

    def row(self, word: str) -> int:
        """The row of a word that the corpus holds often enough."""
        if not isinstance(word, str):
            raise InputError(f"a word must be a string, not {type(word).__name__}")
        if (row := self.known.row(word)) is not None:
            return row
        if self.base and word in self.base.embedding:
            raise UnknownWordError(
                f"unknown word {word!r}: the base has it, but the corpus does not"
            )
        if len(word.split()) > 1 and not self.known.has_phrases:
            raise UnknownWordError(
                f"unknown word {word!r}: to count several words as one, name them in --phrase-list"
            )
        text = self.weighed.corpus.text
        others = ", or --stop-words or --max-words left it out"
        raise UnknownWordError(
            f"unknown word {word!r}: the corpus holds it fewer than {self.settings.min_count} "
            f"times (--min-count){others * bool(text.stop_words or text.max_words)}"
        )

    def check_contexts(self, row: int) -> None:
        """A word that a model would leave out is unknown here too. This fits the space."""
        if not self.space.vectors[row].any():
            raise UnknownWordError(
                f"unknown word {self.known.words[row]!r}: it never stands near a common word"
            )

    @cached_property
    def _outline(self) -> tuple[np.ndarray, np.ndarray]:
        states = self.microstates
        breaks, sizes = np.zeros(states.count, np.uint8), np.zeros(states.count, np.int64)
        found = states.executor.collect("Finding microstates", _breaks_and_sizes, states.tasks())
        for own, levels, totals in zip(
            found, states.split(breaks), states.split(sizes), strict=True
        ):
            np.maximum(levels, own[0], out=levels)
            totals += own[1]
        breaks[0] = Break.DOCUMENT
        return breaks, sizes


def _breaks_and_sizes(shard: Shard, states: ShardMicrostates) -> tuple[np.ndarray, np.ndarray]:
    return shard.breaks[states.sentences(shard)[:-1]], np.diff(states.bounds(shard))


@contextmanager
def open_study(
    source: Any,
    own: type,
    options: Mapping[str, Any],
    *,
    by: str | None = None,
    base: Vectors = None,
    tokenizer: Tokenizer | None = None,
    metadata: Any = None,
    narrow: Callable[[Corpus, Any, Executor], Corpus] | None = None,
) -> Iterator[tuple[Study, Any]]:
    """Read a corpus. `options` are those of `train`, and of the settings `own`, which are yielded.

    Slices of the column `by` share their spelling, so with it letters play no part. `narrow`
    is given the corpus and those settings, and returns the part of it to train on.
    """
    opened = None
    if base is not None:
        opened, options = open_base(base, options)
    settings, training, text, ensemble, run = split_options(
        options, own, TrainSettings, TextSettings, EnsembleSettings, RunSettings
    )
    if training.preset != "default":
        raise InputError("studies work with the default preset only")
    if by is not None:
        training = replace(training, species=[it for it in training.species if it != "letters"])
    quotes = bool(getattr(settings, "passages", 0))
    named: Sequence[str | None] = (by, getattr(settings, "block_column", None), *ensemble.columns)
    columns = [*dict.fromkeys(name for name in named if name is not None)]
    columns += [OTHERS] * (quotes or by is not None)
    with open_executor(run) as executor:
        reading = {"tokenizer": tokenizer, "metadata": metadata, "keep_text": quotes}
        corpus = encode_corpus(source, text, executor, columns=columns, **reading)
        if narrow is not None:
            corpus = narrow(corpus, settings, executor)
        has_phrases = ensemble.describe()["phrases"]
        if opened is None:
            weighed = weigh(corpus, ensemble, training.min_count, executor)
        else:
            weighed = weigh_with_base(corpus, opened, ensemble, training.min_count, executor)
            has_phrases |= bool(opened.embedding.settings.get("phrases"))
        del corpus
        is_spelt_outside = opened is not None and opened.embedding.text is None
        spelling = None if is_spelt_outside else weighed.corpus.text
        known = KnownWords(weighed.vocabulary.words.strings(), spelling, has_phrases)
        microstates = Microstates(weighed.corpus, weighed.boundary, executor)
        yield Study(weighed, microstates, training, known, tokenizer, opened), settings
