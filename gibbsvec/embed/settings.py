"""What a user chooses when training."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

SPECIES = ("words", "positions", "letters")
PRESETS = ("default", "paper", "paper-plain")
USUAL_DIMENSIONS = 300
MOST_DIMENSIONS = 4096
WIDEST_WINDOW = 100


@dataclass(frozen=True)
class TrainSettings:
    """The size of the vectors, and what they are made from."""

    dim: int | None = setting(
        None,
        f"Dimensions of each vector. By default {USUAL_DIMENSIONS}, or as many as there are words.",
    )
    min_count: int = setting(5, "Leave out words that occur fewer times than this.")
    seed: int = setting(0, "Seed of the subsampling and the random projection.")
    species: str | Sequence[str] = setting(
        ",".join(SPECIES),
        "What the default preset counts: nearby words, words at exact positions, and shared "
        "letters, which also give unseen words a vector.",
        typed_as=str,
    )
    preset: str = setting(
        "default",
        "default; paper (the Hessian without self-counts, randomly projected); or paper-plain "
        "(the whole Hessian).",
    )
    window: int | None = setting(
        None, "Words on each side that the default preset counts. By default 10."
    )
    subsample: float | None = setting(
        None, "Thin out words more frequent than this; 0 keeps all. By default, the preset's own."
    )

    def __post_init__(self) -> None:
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
        if self.preset != "default" and (self.window is not None or chosen != {*SPECIES}):
            raise InputError("--window and --species belong to the default preset")

    def dimensions(self, n_words: int) -> int:
        """The size of the vectors, for a vocabulary of `n_words`."""
        if self.preset.startswith("paper"):  # a plain random projection may be of any width
            return self.dim or USUAL_DIMENSIONS
        if self.dim is not None and self.dim > n_words:
            raise InputError(
                f"{self.dim} dimensions need at least as many words, and only {n_words} "
                f"occur {self.min_count} times or more; lower --dim or --min-count"
            )
        return self.dim or min(USUAL_DIMENSIONS, n_words)
