"""Languages over points of the plane (Cheng and Cotterell, Appendix B.2 and Algorithm 1)."""

from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.information import Information, sample_information
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.ceilings.points.packing import greedy_packing
from gibbsvec.analysis.ceilings.sample import Sample, make_sample
from gibbsvec.analysis.ceilings.settings import parse_epsilons
from gibbsvec.runtime.errors import InputError

NOISE_RADIUS = 0.1
N_CONTEXTS = 10
_PACKING_CANDIDATES = 20_000


@dataclass(frozen=True, eq=False)
class MeaningSpace:
    """Equally likely `points`, each within `NOISE_RADIUS` of the `packing` point of its bin."""

    epsilon: float
    packing: np.ndarray
    points: np.ndarray
    bins: np.ndarray

    def most_bins_met(self) -> int:
        """No ε-ball holds points of more bins than this."""
        centres = make_sample(np.zeros(len(self.packing)), self.packing)
        return best_lookup(centres, self.epsilon + NOISE_RADIUS).most_hits


@dataclass(frozen=True, eq=False)
class ContinuousLanguage:
    """`population` is the exact joint distribution: one equally likely row for each point."""

    space: MeaningSpace
    population: Sample

    def information(self) -> Information:
        """The exact entropies of the bin J."""
        return sample_information(replace(self.population, meanings=self.space.bins, points=None))

    def best_accuracy(self) -> tuple[float, float]:
        """Both ends of the best decoder's accuracy within ε. They differ only where balls touch."""
        lookup = best_lookup(self.population, self.space.epsilon)
        return lookup.hits / self.population.size, lookup.most_hits / self.population.size

    def list_fano(self) -> float:
        """The ceiling from the exact H(J|U), with the bins as cells."""
        entropy = self.information().given_utterance_bits
        return list_fano_ceiling(entropy, len(self.space.packing), self.space.most_bins_met())

    def sample(self, size: int, seed: int | np.random.Generator = 0) -> Sample:
        """Independent draws, as a count for each row of `population`."""
        shares = self.population.counts / self.population.size
        return self.population.with_counts(np.random.default_rng(seed).multinomial(size, shares))


def meaning_space(epsilon: float, size: int = 20_000, seed: int = 0) -> MeaningSpace:
    """About `size` points, spread evenly over discs around a greedy 2ε-packing of [−1, 1]²."""
    (epsilon,) = parse_epsilons(epsilon)
    if epsilon < NOISE_RADIUS:
        raise InputError(f"epsilon must be at least {NOISE_RADIUS}, or the bins' discs overlap")
    random = np.random.default_rng(seed)
    packing = greedy_packing(random.uniform(-1, 1, (_PACKING_CANDIDATES, 2)), epsilon, seed=seed)
    per_bin = max(round(size / len(packing) / N_CONTEXTS), 1) * N_CONTEXTS
    bins = np.repeat(np.arange(len(packing)), per_bin)
    radii = NOISE_RADIUS * np.sqrt(random.random(len(bins)))
    angles = random.uniform(0, 2 * np.pi, len(bins))
    noise = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return MeaningSpace(epsilon, packing, packing[bins] + noise, bins)


def continuous_language(space: MeaningSpace, informative: float) -> ContinuousLanguage:
    """Algorithm 1: give every point its own (utterance, context).

    A share `informative` of each bin fills utterances of its own, and the rest are dealt in turn
    to shared ones. An utterance has only `N_CONTEXTS` meanings, so with more bins than that even
    a shared one tells something of the bin.
    """
    if not 0 <= informative <= 1:
        raise InputError(f"informative is a share from 0 to 1, not {informative}")
    size = len(space.bins)
    per_bin = size // len(space.packing)
    named_per_bin = int(informative * per_bin / N_CONTEXTS + 1e-9) * N_CONTEXTS
    named = np.arange(size) % per_bin < named_per_bin  # a bin's points are already in random order
    utterances, contexts = np.empty((2, size), np.int64)
    utterances[named], contexts[named] = np.divmod(np.arange(named.sum()), N_CONTEXTS)
    shared = np.arange(size - named.sum())
    contexts[~named], utterances[~named] = np.divmod(shared, max(len(shared) // N_CONTEXTS, 1))
    utterances[~named] += named.sum() // N_CONTEXTS
    meanings, counts = np.arange(size), np.ones(size, np.int64)
    rows = Sample(utterances, meanings, counts, space.points, contexts, sampled="rows")
    return ContinuousLanguage(space, rows)
