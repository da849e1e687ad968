"""The constants of the default preset."""

import math
from dataclasses import dataclass, replace

from gibbsvec.embed.settings import TrainSettings
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """Constants of the default preset at 16 million tokens. docs/training.md explains them."""

    window: int = 8
    subsample: float = 2e-4
    never_thinned: int = 200  # by default, words this rare are kept however small the corpus
    word_columns: int = 40_000
    position_columns: int = 4_000
    position_offsets: tuple[int, ...] = (-2, -1, 1, 2)
    word_knee: float = 8.0  # a cell is ln(1 + pair correlation / knee)
    position_knee: float = 1.0
    word_cutoff: float = 1.0  # pairs with a lower correlation get no cell
    position_cutoff: float = 0.25
    expected_prior: float = 0.004  # added to each pair's expected count
    smoothing: float = 0.75  # column marginals are raised to this power
    position_share: float = 0.54  # norm of the positions' cells, relative to the words'
    word_damping: float = 6.0  # damping.py has the formula
    position_damping: float = 1.0
    fewest_tokens_damped: int = 4_000_000
    core_rows: int = 20_000  # the commonest words, which the basis is fitted to
    first_iterations: int = 2  # before damping; at least one from noise and one to damp with
    last_iterations: int = 1
    singular_power: float = 0.38
    form_axes: int = 3  # without letters only; forms.py says why
    form_stretch: float = 1.35

    # The letters step; letters.py has the formula.
    rule_cosines: tuple[float, float] = (0.04, 0.15)  # mean cosines at which trust is 0 and 1
    pair_cosines: tuple[float, float] = (-0.2, 0.2)
    doubtful_ratio: float = 10  # a form this many times commoner than its base has half the trust
    trust_prior: float = 10  # pairs at cosine 0 added to each rule
    offset_prior: float = 10  # pairs with no offset added to each rule
    pooling_prior: float = 0.8  # what relatives must weigh to have half of their full say
    half_reliable_count: float = 25
    # Offsets longer than measured keep a word's own forms from crowding out its other neighbours.
    derived_stretch: float = 1.65
    base_stretch: float = 0.7

    @property
    def centre_rows(self) -> int:
        """The commonest words, whose mean is subtracted."""
        return self.core_rows // 4

    def for_corpus(self, n_tokens: int, dim: int) -> "Recipe":
        """The constants for a corpus of this size, given these for 16 million tokens."""
        scarcity, plenty = _progress(n_tokens, 16e6, 1e6), _progress(n_tokens, 16e6, 64e6)
        sized = {}
        for name, (small, large) in _SMALL_AND_LARGE.items():
            usual = getattr(self, name)
            value = usual * (small / usual) ** scarcity * (large / usual) ** plenty
            sized[name] = round(value) if isinstance(usual, int) else value
        sized["core_rows"] = max(sized["core_rows"], 4 * dim)
        # A small corpus's first basis is partly noise, and damping by it would do harm.
        enough = 1 - scarcity if n_tokens >= self.fewest_tokens_damped else 0
        return replace(
            self,
            word_damping=self.word_damping * enough,
            position_damping=self.position_damping * enough,
            **sized,
        )


_SMALL_AND_LARGE: dict[str, tuple[float, float]] = {
    "window": (8, 14),
    "subsample": (5e-4, 1e-4),
    "position_columns": (3_000, 6_000),
    "word_cutoff": (1, 0.75),
    "position_cutoff": (0.25, 0.15),
    "position_share": (0.62, 0.44),
    "expected_prior": (0.004, 0.008),
    "core_rows": (2_800, 28_000),
    "last_iterations": (1, 2),
    "form_stretch": (1, 1.6),
    "derived_stretch": (1.65, 1.45),
}


def _progress(n_tokens: int, start: float, end: float) -> float:
    """From 0 at `start` to 1 at `end`, on a log scale."""
    return min(max(math.log(n_tokens / start, end / start), 0), 1)


def recipe_for(n_tokens: int, n_words: int, settings: TrainSettings) -> Recipe:
    """The constants for one corpus."""
    if settings.dim > n_words:
        raise InputError(
            f"{settings.dim} dimensions need at least as many words, and only {n_words} "
            f"occur {settings.min_count} times or more; lower --dim or --min-count"
        )
    recipe = Recipe().for_corpus(n_tokens, settings.dim)
    # The letters' offsets already keep a word's forms apart.
    return replace(recipe, form_stretch=1) if "letters" in settings.species else recipe
