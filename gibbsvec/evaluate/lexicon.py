"""Benchmark words matched to rows of vectors.

A lexeme is all the spellings that count as one word: by default, those equal in lower case.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.lengths import unit_rows
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.runtime.errors import InputError

_GENSIM_MAX_WORDS = 300_000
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

    def among(self, keys: set[str]) -> "Candidates":
        kept = np.flatnonzero([key in keys for key in self.keys])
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
    limit = settings.max_words or (_GENSIM_MAX_WORDS if settings.gensim_rules else None)
    vectors = embedding.vectors[:limit]
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).astype(np.float32, copy=False)
    if not (finite := np.isfinite(lengths)).all():
        row = int(finite.argmin())
        raise InputError(
            f"{name}, entry {row + 1}: the vector of {embedding.words[row]!r} is NaN or too long"
        )
    rows = np.flatnonzero(lengths)
    words = map(embedding.words.__getitem__, rows.tolist())
    return Candidates(embedding, rows, lengths[rows], list(map(_key_rule(settings), words)))


def build_lexicon(
    candidates: Candidates, words: Iterable[str], settings: EvaluationSettings
) -> Lexicon:
    """Match `words` to the candidates, after normalising them as the vectors' corpus was."""
    embedding = candidates.embedding
    ids = {word: at for at, word in enumerate(dict.fromkeys(words))}
    as_written = embedding.text is None or settings.gensim_rules
    forms = list(ids if as_written else map(embedding.normalize, ids))
    numbers: dict[str, int] = {}
    lexemes = [numbers.setdefault(key, len(numbers)) for key in map(_key_rule(settings), forms)]
    candidate_lexemes = np.array([numbers.get(k, NO_LEXEME) for k in candidates.keys], np.int32)
    spellings: list[list[int]] = [[] for _ in numbers]
    matched = np.flatnonzero(candidate_lexemes != NO_LEXEME)
    for candidate, lexeme in zip(
        matched.tolist(), candidate_lexemes[matched].tolist(), strict=True
    ):
        spellings[lexeme].append(candidate)

    chosen = np.array(
        [
            _choose_spelling(form, spellings[lexeme], candidates, settings)
            for form, lexeme in zip(forms, lexemes, strict=True)
        ]
    )
    known = chosen >= 0
    units = np.zeros((len(ids), embedding.dim), np.float32)
    units[known] = candidates.units(chosen[known])
    if settings.letters and embedding.letters:
        for at in np.flatnonzero(~known):
            if (built := embedding.letters.vector(forms[at])) is not None and built.any():
                units[at], known[at] = unit_rows(built[None])[0], True
    return Lexicon(
        candidates, candidate_lexemes, spellings, ids, np.array(lexemes, np.int32), known, units
    )


def _key_rule(settings: EvaluationSettings) -> Callable[[str], str]:
    if settings.gensim_rules:
        return str if settings.match_case else str.upper
    # Not casefold() or upper(), which would merge "maße" with "masse".
    return lambda word: normalize("NFC", word if settings.match_case else word.lower())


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
