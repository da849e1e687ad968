"""What a user chooses when training."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

SPECIES = ("words", "positions", "letters")
PRESETS = ("default", "items", "paper", "paper-plain")
USUAL_DIMENSIONS = 300
USUAL_MIN_COUNT = 5
MOST_DIMENSIONS = 4096
WIDEST_WINDOW = 100


@dataclass(frozen=True)
class TrainSettings:
    """The size of the vectors, and what they are made from."""

    dim: int | None = setting(
        None,
        f"Dimensions of each vector. By default {USUAL_DIMENSIONS}, or as many as there are words.",
    )
    min_count: int = setting(
        None,
        f"Leave out words that occur fewer times than this. By default {USUAL_MIN_COUNT}, or 1 "
        "for items.",
        typed_as=int | None,
    )
    seed: int = setting(0, "Seed of the subsampling and the random projection.")
    species: str | Sequence[str] = setting(
        None,
        "What is counted: nearby words, words at exact positions, and shared letters, which also "
        f"give unseen words a vector. By default {','.join(SPECIES)}, or words for items.",
        typed_as=str | None,
    )
    preset: str = setting(
        "default",
        "default; items (ids, such as products or a graph's nodes); paper (the Hessian without "
        "self-counts, randomly projected); or paper-plain (the whole Hessian).",
    )
    window: int | None = setting(
        None, "Words on each side that are counted. By default 10, or 32 in a set."
    )
    subsample: float | None = setting(
        None, "Thin out words more frequent than this; 0 keeps all. By default, the preset's own."
    )
    unordered: bool = setting(
        False, "With --preset items, take each line or list as a set, such as a basket."
    )

    def __post_init__(self) -> None:
        is_items = self.preset == "items"
        if self.min_count is None:
            object.__setattr__(self, "min_count", 1 if is_items else USUAL_MIN_COUNT)
        if self.species is None:
            object.__setattr__(self, "species", ("words",) if is_items else SPECIES)
        if self.dim is not None:
            check_range(self, "dim", 1, MOST_DIMENSIONS)
        check_range(self, "min_count", 1)
        check_range(self, "seed", 0, 2**32 - 1)
        if self.window is not None:
            check_range(self, "window", 1, WIDEST_WINDOW)
        if self.subsample is not None:
            check_range(self, "subsample", 0, 1)
        if self.preset not in PRESETS:
            raise InputError(f"--preset must be one of {', '.join(PRESETS)}, not {self.preset!r}")
        names = self.species.split(",") if isinstance(self.species, str) else self.species
        chosen = {name.strip().lower() for name in names}
        if not chosen <= set(SPECIES) or not chosen - {"letters"}:
            raise InputError(
                f"--species must list words or positions, and may add letters, not {self.species!r}"
            )
        object.__setattr__(self, "species", tuple(name for name in SPECIES if name in chosen))
        if self.is_paper and (self.window is not None or chosen != {*SPECIES}):
            raise InputError("--window and --species belong to the default preset")
        if is_items and "letters" in chosen:
            raise InputError("--preset items makes nothing of letters; drop them from --species")
        if self.unordered and not is_items:
            raise InputError("--unordered belongs to --preset items")
        if self.unordered and "positions" in chosen:
            raise InputError("a set has no positions; drop them from --species")

    @property
    def is_paper(self) -> bool:
        return self.preset.startswith("paper")

    def dimensions(self, n_words: int) -> int:
        """The size of the vectors, for a vocabulary of `n_words`."""
        if self.is_paper:  # a plain random projection may be of any width
            return self.dim or USUAL_DIMENSIONS
        if self.dim is not None and self.dim > n_words:
            raise InputError(
                f"{self.dim} dimensions need at least as many words, and only {n_words} "
                f"occur {self.min_count} times or more; lower --dim or --min-count"
            )
        return self.dim or min(USUAL_DIMENSIONS, n_words)
