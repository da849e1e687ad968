"""What `stability` and `drift` resample, and how much they report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.embed.ensemble.settings import UNITS
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

FEWEST_UNITS = 10
MOST_NEIGHBOURS = 30  # as far down the list as the intervals are calibrated


@dataclass(frozen=True)
class StabilitySettings:
    """A Bayesian bootstrap of a word's neighbours."""

    top: int = setting(10, "Neighbours to show for each word.")
    resamples: int = setting(100, "Bootstrap replicates.")
    unit: str | None = setting(
        None,
        f"What is resampled: {', '.join(UNITS)}. "
        f"By default, the largest of which the corpus has {FEWEST_UNITS} or more.",
    )
    passages: int = setting(0, "Passages to show for each word and neighbour.")

    def __post_init__(self) -> None:
        check_range(self, "top", 1, MOST_NEIGHBOURS)
        check_range(self, "resamples", 20, 10_000)
        check_range(self, "passages", 0, 100)
        if self.unit not in (None, *UNITS):
            raise InputError(f"--unit must be one of {', '.join(UNITS)}, not {self.unit!r}")


@dataclass(frozen=True)
class DriftSettings:
    """A permutation test of each word's use across slices of a corpus."""

    slices: int | None = setting(
        None,
        "Cut a column of numbers or ISO dates into this many ranges of about equal text. "
        "By default 2, unless the column has five values or fewer.",
    )
    cuts: str | Sequence[str | float] | None = setting(
        None, "Values at which new ranges start, as in 1900,1950.", typed_as=str | None
    )
    only: Sequence[str] | None = setting(
        None, "Use only the documents with this value; may be repeated.", typed_as=list[str] | None
    )
    block: str | None = setting(
        None, "Permute the documents that share this column's value as one."
    )
    min_slice_count: int = setting(20, "Compare a word across the slices that hold it this often.")
    resamples: int = setting(100, "Permutations.")
    fdr: float = setting(0.05, "False-discovery rate to allow.")
    top: int = setting(20, "Changed words to describe.")
    passages: int = setting(0, "Passages to show for each word and slice.")

    def __post_init__(self) -> None:
        if sum(option is not None for option in (self.slices, self.cuts, self.only)) > 1:
            raise InputError("give only one of --slices, --cuts and --only")
        if self.slices is not None:
            check_range(self, "slices", 2)
        check_range(self, "min_slice_count", 2)
        check_range(self, "resamples", 20, 10_000)
        check_range(self, "fdr", 1e-4, 0.5)
        if self.resamples * self.fdr < 1:  # a lone changed word has q of 1 / resamples at best
            raise InputError(
                f"--fdr {self.fdr:g} needs --resamples {math.ceil(1 / self.fdr)} or more"
            )
        check_range(self, "top", 1)
        check_range(self, "passages", 0, 100)
