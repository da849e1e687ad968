"""A transformer's word representations as candidates, beside static vectors or alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Analogies, Benchmark
from gibbsvec.evaluate.lexicon import Candidates, spelling_keys
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.words import WordModel
from gibbsvec.vectors.embedding import Embedding


@dataclass(frozen=True)
class _Tokens:
    """Vectors for words outside the candidates, from their tokens."""

    model: WordModel
    layer: int | None
    dimensions: int

    def build(self, words: Sequence[str]) -> np.ndarray:
        built = np.zeros((len(words), self.dimensions), np.float32)
        if len(known := np.flatnonzero(self.model.knows(words))):
            spelt = self.model.restore_capitals([words[at] for at in known.tolist()])
            array, rows = self.model.states(spelt)[self.layer]
            built[known] = array[rows]
        return built


def transformer_candidates(
    model: WordModel,
    beside: Candidates | None,
    benchmarks: Sequence[Benchmark],
    settings: EvaluationSettings,
) -> Iterator[tuple[str, Candidates]]:
    """For each chosen layer, an ending for its name and its candidates.

    They are the words of the vectors `beside` it, or else the words that are one token each.
    """
    if beside is None:
        offered, text = model.whole_words()[: settings.word_limit], None
    else:
        offered, text = list(map(beside.word, range(len(beside)))), beside.embedding.text
    words = [word for word, known in zip(offered, model.knows(offered), strict=True) if known]
    if not words:
        raise InputError(f"{model.name} has no word in common with the other vectors")
    keys = spelling_keys(words, text, settings)
    is_read = np.ones(len(words), bool)
    if not any(isinstance(benchmark, Analogies) for benchmark in benchmarks):
        # Similarity reads only its own words, so the model need not run on the others.
        asked = set(spelling_keys([w for one in benchmarks for w in one.words()], text, settings))
        is_read[1:] = [key in asked for key in keys[1:]]
    read = [words[at] for at in np.flatnonzero(is_read)]
    has_lost_case = all(word == word.lower() for word in words)
    states = model.states(model.restore_capitals(read) if has_lost_case else read)
    for layer, (vectors, slots) in states.items():
        letters = _Tokens(model, layer, vectors.shape[1])
        in_slots = [read[at] for at in np.argsort(slots)]
        embedding = Embedding(in_slots, np.asarray(vectors), text=text, letters=letters)
        rows = slots[is_read.cumsum() - 1]  # a word that is never read borrows another's row
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[rows]
        candidates = Candidates(embedding, rows, lengths, keys).where((lengths > 0) | ~is_read)
        yield ("" if layer is None else f", layer {layer}"), candidates
