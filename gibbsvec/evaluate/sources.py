"""The sets of vectors in one evaluation: their names, their words, and the words they share."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Benchmark
from gibbsvec.evaluate.lexicon import Candidates, find_candidates
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.runtime.settings import flag
from gibbsvec.transformer.settings import WordSettings
from gibbsvec.vectors.loading import Vectors, as_sources, load

if TYPE_CHECKING:
    from gibbsvec.transformer.words import WordModel

logger = logging.getLogger(__name__)


def name_vectors(vectors: Any) -> dict[str, Vectors]:
    """One source, a list of them or a dict of them, by distinct names."""
    if isinstance(vectors, Mapping):
        return {str(name): source for name, source in vectors.items()}
    named, uses = {}, Counter[str]()
    for source in as_sources(vectors):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "vectors"
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} ({uses[name]})"] = source
    return named


def is_transformer(source: Vectors) -> bool:
    return isinstance(source, str) and source[:3].lower() == "hf:"


class CommonVocabulary:
    """Each set of vectors added so far, cut to the words that all of them have."""

    def __init__(self) -> None:
        self.cut: dict[str, Candidates] = {}
        self._keys: set[str] = set()

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, name: str, candidates: Candidates) -> None:
        keys = self._keys.intersection(candidates.keys) if self.cut else set(candidates.keys)
        if len(keys) < len(self._keys):
            self.cut = {earlier: _cut(one, keys) for earlier, one in self.cut.items()}
        self.cut[name], self._keys = _cut(candidates, keys), keys


def load_each(
    sources: dict[str, Vectors],
    common: CommonVocabulary,
    benchmarks: Sequence[Benchmark],
    settings: EvaluationSettings,
    word_settings: WordSettings,
) -> Iterator[tuple[str, str, Candidates]]:
    """Each source's name, that of a set of vectors from it, and the set, once added to `common`.

    Transformers come last, since they take the words that the others share.
    """
    models = _find_transformers(sources, word_settings)  # a mistyped one fails before long work
    for name, source in sources.items():
        if name not in models:
            candidates = find_candidates(name, load(source), settings)
            if settings.letters and not candidates.embedding.letters:
                logger.warning(
                    "%s cannot build vectors from letters; its unknown words stay unknown", name
                )
            common.add(name, candidates)
            yield name, name, candidates
            del candidates
    for name, model in models.items():
        from gibbsvec.evaluate.transformers import transformer_candidates

        beside = next(iter(common.cut.values()), None)
        for ending, candidates in transformer_candidates(model, beside, benchmarks, settings):
            common.add(name + ending, candidates)
            yield name, name + ending, candidates


def _find_transformers(
    sources: dict[str, Vectors], settings: WordSettings
) -> dict[str, "WordModel"]:
    models = {name: source[3:] for name, source in sources.items() if is_transformer(source)}
    if not models:
        for name, value in asdict(settings).items():
            if value != getattr(WordSettings, name):
                raise InputError(f"{flag(name)} is for an hf:MODEL, and none of the vectors is one")
        return {}
    require_extra("probe", "scoring an hf: model")
    from gibbsvec.transformer.words import WordModel

    return {name: WordModel(name, model, settings) for name, model in models.items()}


def _cut(candidates: Candidates, keys: set[str]) -> Candidates:
    """The candidates among `keys`. If they are few, they are copied so that the rest is freed."""
    cut, embedding = candidates.among(keys), candidates.embedding
    if not 0 < len(cut) < len(embedding) / 2:
        return cut
    return replace(cut, embedding=cut.alone(), rows=np.arange(len(cut)))
