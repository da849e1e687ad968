"""The grand-canonical ensemble of a corpus, held in memory.

    p_s = exp(β (Σ_k μ_k N_sk − E_s)) / Z
    ∂ ln Z / ∂μ_k = β ⟨N_k⟩
    ∂² ln Z / ∂μ_j ∂μ_k = β² (⟨N_j N_k⟩ − ⟨N_j⟩⟨N_k⟩)

These are Enderle's equations 5 to 10, with the β that 9 and 10 leave out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse, special
from scipy.integrate import quad_vec
from scipy.sparse.linalg import LinearOperator

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import choose_vocabulary
from gibbsvec.embed.ensemble.energies import microstate_energies
from gibbsvec.embed.ensemble.microstates import Microstates, count_matrix
from gibbsvec.embed.ensemble.potentials import CorpusWords, word_potentials
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import cut_microstates, log_weights, report_sample_size
from gibbsvec.execution.settings import RunSettings, open_executor
from gibbsvec.runtime.errors import InputError, UnknownWordError
from gibbsvec.runtime.settings import split_options

Shift = Mapping[str, float] | np.ndarray
"""A change in the potentials: for some words, or an array over all of them."""

_SMALLEST_STEPS = 2000  # of the quadrature, along one leg of a path


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Microstates with their word counts N, energies E and probabilities p, at potentials μ."""

    words: list[str]
    counts: sparse.csr_array  # N: a row for each microstate and a column for each word
    energies: np.ndarray
    potentials: np.ndarray
    beta: float = 1.0
    text: TextSettings | None = field(default=None, kw_only=True)  # how words are looked up

    def __post_init__(self) -> None:
        object.__setattr__(self, "counts", sparse.csr_array(self.counts, dtype=np.float64))
        n_microstates, n_words = self.counts.shape
        if len(self.words) != n_words:
            raise InputError(f"counts has {n_words} columns for {len(self.words)} words")
        for name, size in (("energies", n_microstates), ("potentials", n_words)):
            values = np.asarray(getattr(self, name), np.float64)
            if values.shape != (size,):
                raise InputError(f"{name} must have shape ({size},), not {values.shape}")
            usable = values > -np.inf if name == "energies" else np.isfinite(values)
            if not usable.all():
                raise InputError(f"{name}[{usable.argmin()}] is {values[usable.argmin()]}")
            object.__setattr__(self, name, values)
        if not (self.energies < np.inf).any():
            raise InputError("an ensemble needs a microstate of finite energy")

    @classmethod
    def from_corpus(
        cls, source: Any, *, tokenizer: Any = None, metadata: Any = None, **options: Any
    ) -> Ensemble:
        """The ensemble of anything that `train` reads, with every word and no subsampling.

        `options` are those of `EnsembleSettings`, `TextSettings` and `RunSettings`.
        """
        settings, text, run = split_options(options, EnsembleSettings, TextSettings, RunSettings)
        with open_executor(run) as executor:
            corpus = encode_corpus(
                source,
                text,
                executor,
                tokenizer=tokenizer,
                columns=settings.columns,
                metadata=metadata,
            )
            uncut, corpus = cut_microstates(corpus, settings, executor)
            microstates = Microstates(corpus, settings.boundary, executor)
            words = CorpusWords(microstates)
            kept = choose_vocabulary(corpus, 1, executor)
            ensemble = cls(
                kept.words.strings(),
                count_matrix(microstates, kept),
                microstates.gather(microstate_energies(words, uncut, settings)),
                word_potentials(words, settings)[words.vocabulary.rows(kept.words)],
                settings.beta,
                text=corpus.text,
            )
        if not settings.is_uniform:
            report_sample_size(ensemble.effective_sample_size, len(ensemble), settings)
        return ensemble

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self)} microstates and {len(self.words)} words>"

    def __len__(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def _exponents(self) -> np.ndarray:
        return log_weights(self.energies, self.counts @ self.potentials, self.beta)

    @cached_property
    def log_partition(self) -> float:
        """ln Z."""
        return float(special.logsumexp(self._exponents))

    @cached_property
    def probabilities(self) -> np.ndarray:
        """p for each microstate."""
        return special.softmax(self._exponents)

    @cached_property
    def mean_counts(self) -> np.ndarray:
        """⟨N⟩ for each word. The gradient of ln Z in μ is β times this."""
        return self.probabilities @ self.counts

    @property
    def entropy(self) -> float:
        """−Σ p ln p, in nats."""
        return float(special.entr(self.probabilities).sum())

    @property
    def effective_sample_size(self) -> float:
        """1 / Σ p²: the number of equally likely microstates that would be as informative."""
        return float(1 / (self.probabilities @ self.probabilities))

    @property
    def hessian(self) -> LinearOperator:
        """H = ∂² ln Z / ∂μ², never formed. A product takes time linear in tokens."""

        def times(vectors: np.ndarray) -> np.ndarray:
            return self.beta**2 * self._covariance_times(vectors.reshape(len(self.words), -1))

        shape = (len(self.words), len(self.words))
        return LinearOperator(shape, times, times, times, np.float64, times)

    def hessian_matrix(self, words: Sequence[str]) -> np.ndarray:
        """The rows and columns of H for `words`."""
        columns = self._columns(words)
        counts, means = self.counts[:, columns], self.mean_counts[columns]
        second_moments = counts.T @ sparse.diags_array(self.probabilities) @ counts
        return self.beta**2 * (second_moments.toarray() - np.outer(means, means))

    def _covariance_times(self, vectors: np.ndarray) -> np.ndarray:
        deviations = self.counts @ vectors - self.mean_counts @ vectors
        return self.counts.T @ (self.probabilities * deviations.T).T

    def shifted(self, shift: Shift) -> Ensemble:
        """The ensemble at potentials μ + `shift`."""
        return replace(self, potentials=self.potentials + self._as_array(shift))

    def line_integral(self, *path: Shift) -> np.ndarray:
        """(1/β) ∫ H dμ from μ in straight lines through μ + each shift of `path`.

        It is the change in ⟨N⟩, whatever the path. For a small step it is H·shift / β, a sum of
        columns of H: the paper's reading of an analogy.
        """
        total = np.zeros(len(self.words))
        for start, end in pairwise([np.zeros_like(total), *map(self._as_array, path)]):
            total += self.shifted(start)._straight_integral(end - start)
        return total

    def _straight_integral(self, step: np.ndarray) -> np.ndarray:
        slopes = self.beta * (self.counts @ step)  # of each microstate's exponent
        spread = np.ptp(slopes)
        if not spread:
            return np.zeros(len(self.words))
        if spread > _SMALLEST_STEPS:
            raise InputError(
                f"a leg of the path changes the microstates' exponents by {spread:.3g}, and the "
                f"limit is {_SMALLEST_STEPS}; take a smaller step"
            )

        def integrand(distance: float) -> np.ndarray:
            """The microstates' terms in H·step / β. Summing them into words can wait."""
            probabilities = special.softmax(self._exponents + distance * slopes)
            return probabilities * (slopes - probabilities @ slopes)

        # H peaks where one microstate overtakes another, in a stretch as short as 1 / spread,
        # which the quadrature must not step over.
        points = np.linspace(0, 1, int(spread / 20) + 2)[1:-1]
        terms, _ = quad_vec(integrand, 0, 1, epsabs=1e-13, epsrel=1e-9, points=points)
        return terms @ self.counts

    @cached_property
    def index(self) -> dict[str, int]:
        """The column of each word."""
        return {word: column for column, word in enumerate(self.words)}

    @cached_property
    def _known(self) -> KnownWords:
        return KnownWords(self.words, self.text)

    def _columns(self, words: Sequence[str]) -> list[int]:
        columns = []
        for word in [words] if isinstance(words, str) else words:
            column = self._known.row(word) if self.text else self.index.get(word)
            if column is None:
                raise UnknownWordError(f"unknown word {word!r}: it is not in the corpus")
            columns.append(column)
        return columns

    def _as_array(self, shift: Shift) -> np.ndarray:
        if isinstance(shift, Mapping):
            shift = np.bincount(self._columns(list(shift)), list(shift.values()), len(self.words))
        if np.shape(shift) != self.potentials.shape or not np.isfinite(shift).all():
            raise InputError(f"a shift needs a finite number for each of {len(self.words)} words")
        return np.asarray(shift, np.float64)
