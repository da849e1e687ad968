"""Benchmark words matched to rows of vectors.

A lexeme is all the spellings that count as one word: those that a corpus would merge, such as
"Don’t" and "don't", but not "maße" and "masse".
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.characters import respell
from gibbsvec.corpus.text.readings import readings
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import unit_rows

NO_LEXEME = -1


@dataclass(frozen=True)
class Candidates:
    """The words that can be given as an answer, in the order of the vectors."""

    embedding: Embedding
    rows: np.ndarray
    lengths: np.ndarray
    keys: list[str]  # equal for the spellings of one lexeme

    def __len__(self) -> int:
        return len(self.rows)

    def units(self, which: slice | np.ndarray) -> np.ndarray:
        """Some candidates' vectors, scaled to length 1."""
        vectors = self.embedding.vectors[self.rows[which]].astype(np.float32, copy=False)
        vectors /= self.lengths[which, None]
        return vectors

    def word(self, candidate: int) -> str:
        return self.embedding.words[self.rows[candidate]]

    def alone(self) -> Embedding:
        """A copy of the embedding with only these words."""
        embedding, words = self.embedding, list(map(self.word, range(len(self))))
        counts = None if embedding.counts is None else embedding.counts[self.rows]
        return replace(embedding, words=words, vectors=embedding.vectors[self.rows], counts=counts)

    def among(self, keys: set[str]) -> "Candidates":
        return self.where([key in keys for key in self.keys])

    def where(self, chosen: Sequence[bool] | np.ndarray) -> "Candidates":
        kept = np.flatnonzero(chosen)
        kept_keys = [self.keys[at] for at in kept]
        return Candidates(self.embedding, self.rows[kept], self.lengths[kept], kept_keys)


@dataclass(frozen=True)
class Lexicon:
    """What one set of vectors knows of the benchmarks' words."""

    candidates: Candidates
    candidate_lexemes: np.ndarray  # int32; NO_LEXEME for a word that no benchmark has
    spellings: list[list[int]]  # the candidates of each lexeme
    ids: dict[str, int]  # each benchmark word's place in the next three arrays
    lexemes: np.ndarray  # int32
    known: np.ndarray  # whether it has a vector
    units: np.ndarray  # that vector at length 1, or zeros

    def ids_of(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.ids.__getitem__, words), np.int32)


def find_candidates(name: str, embedding: Embedding, settings: EvaluationSettings) -> Candidates:
    """The words in use. One whose vector is zero has no direction, and counts as unknown."""
    vectors = embedding.vectors[: settings.word_limit]
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).astype(np.float32, copy=False)
    if not (finite := np.isfinite(lengths)).all():
        row = int(finite.argmin())
        raise InputError(
            f"{name}, entry {row + 1}: the vector of {embedding.words[row]!r} is NaN or too long"
        )
    rows = np.flatnonzero(lengths)
    words = [embedding.words[row] for row in rows.tolist()]
    return Candidates(
        embedding, rows, lengths[rows], spelling_keys(words, embedding.text, settings)
    )


def build_lexicon(
    candidates: Candidates, words: Iterable[str], settings: EvaluationSettings
) -> Lexicon:
    """Match the benchmarks' `words` to the candidates."""
    embedding = candidates.embedding
    ids = {word: at for at, word in enumerate(dict.fromkeys(words))}
    numbers: dict[str, int] = {}
    words = list(ids)
    keys = _benchmark_keys(words, candidates, settings)
    lexemes = [numbers.setdefault(key, len(numbers)) for key in keys]
    candidate_lexemes = np.array([numbers.get(k, NO_LEXEME) for k in candidates.keys], np.int32)
    spellings: list[list[int]] = [[] for _ in numbers]
    matched = np.flatnonzero(candidate_lexemes != NO_LEXEME)
    for candidate, lexeme in zip(
        matched.tolist(), candidate_lexemes[matched].tolist(), strict=True
    ):
        spellings[lexeme].append(candidate)

    chosen = np.array(
        [
            _choose_spelling(word, spellings[lexeme], candidates, settings)
            for word, lexeme in zip(words, lexemes, strict=True)
        ],
        np.int64,
    )
    known = chosen >= 0
    units = np.zeros((len(ids), embedding.dim), np.float32)
    units[known] = candidates.units(chosen[known])
    if settings.letters:
        unseen = np.flatnonzero(~known)
        built = embedding.unseen_vectors([words[at] for at in unseen])
        units[unseen], known[unseen] = unit_rows(built), built.any(axis=1)
    return Lexicon(
        candidates, candidate_lexemes, spellings, ids, np.array(lexemes, np.int32), known, units
    )


def spelling_keys(
    words: list[str], text: TextSettings | None, settings: EvaluationSettings
) -> list[str]:
    """Each word's lexeme, for vectors whose corpus was read as `text` says."""
    if settings.gensim_rules:
        return words if settings.match_case else [word.upper() for word in words]
    joined = "\0".join([word.replace("\0", "\ufffd") for word in words])
    return respell(joined, _keeps_case(text, settings)).split("\0")[: len(words)]


def _keeps_case(text: TextSettings | None, settings: EvaluationSettings) -> bool:
    return settings.match_case and (text is None or text.keep_case)


def _benchmark_keys(
    words: list[str], candidates: Candidates, settings: EvaluationSettings
) -> list[str]:
    """Capitals may hide a word's small letters: "Işık" is "ışık", if there is no "işık"."""
    text = candidates.embedding.text
    keys = spelling_keys(words, text, settings)
    if settings.gensim_rules or _keeps_case(text, settings):
        return keys
    missing = set(keys).difference(candidates.keys)
    others = {at: readings(words[at], False) for at, key in enumerate(keys) if key in missing}
    held = set().union(*others.values()).intersection(candidates.keys)
    for at, spellings in others.items():
        keys[at] = next(filter(held.__contains__, spellings), keys[at])
    return keys


def _choose_spelling(
    word: str, spellings: list[int], candidates: Candidates, settings: EvaluationSettings
) -> int:
    """The candidate whose vector stands for `word`, or -1.

    Capitals are taken at their word. Lower case is not, since BATS writes "paris": it gets the
    first spelling, which in a file sorted by frequency is the commonest.
    """
    if len(spellings) > 1 and word != word.lower() and not settings.gensim_rules:
        return next((at for at in spellings if candidates.word(at) == word), spellings[0])
    return spellings[0] if spellings else -1
