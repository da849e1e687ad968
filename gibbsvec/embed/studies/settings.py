"""How a study slices and resamples its corpus, and how much it reports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.embed.ensemble.settings import UNITS
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

FEWEST_UNITS = 10
MOST_NEIGHBOURS = 30  # as far down the list as the intervals are calibrated
NO_BLOCKS = "none"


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
        _check_unit(self.unit)


@dataclass(frozen=True)
class SliceSettings:
    """How a column's values become slices."""

    slices: int | None = setting(
        None, "Cut a column of numbers or ISO dates into this many ranges of about equal text."
    )
    cuts: str | Sequence[str | float] | None = setting(
        None, "Values at which new ranges start, as in 1900,1950.", typed_as=str | None
    )
    only: Sequence[str] | None = setting(
        None, "Use only the documents with this value; may be repeated.", typed_as=list[str] | None
    )
    min_slice_count: int = setting(10, "A word is too rare in a slice that holds it less often.")

    def __post_init__(self) -> None:
        if sum(option is not None for option in (self.slices, self.cuts, self.only)) > 1:
            raise InputError("give only one of --slices, --cuts and --only")
        if self.slices is not None:
            check_range(self, "slices", 2)
        check_range(self, "min_slice_count", 2)

    @property
    def is_chosen(self) -> bool:
        """Whether the user said what the slices are."""
        return any(option is not None for option in (self.slices, self.cuts, self.only))


@dataclass(frozen=True)
class ComparisonSettings(SliceSettings):
    """What counts as an independent piece of evidence when slices are compared."""

    block: str | None = setting(
        None,
        "Count the documents that share this column's value, such as an author, as one. By "
        f"default, a column whose values nest inside the slices; {NO_BLOCKS} for no column.",
    )
    unit: str | None = setting(
        None,
        f"What counts as independent: {', '.join(UNITS)}. By default a document, unless most "
        "slices are one document each.",
    )
    passages: int = setting(0, "Passages to show for each word and slice.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "passages", 0, 100)
        _check_unit(self.unit)
        if self.block_column and self.unit:
            raise InputError("give only one of --block and --unit")

    @property
    def block_column(self) -> str | None:
        """The column that the user named."""
        return None if str(self.block).lower() == NO_BLOCKS else self.block


@dataclass(frozen=True)
class DriftSettings(ComparisonSettings):
    """A test of each word's use across slices of a corpus."""

    min_slice_count: int = setting(20, "Compare a word across the slices that hold it this often.")
    resamples: int = setting(100, "Permutations.")
    fdr: float = setting(0.05, "False-discovery rate to allow.")
    top: int = setting(20, "Changed words to describe.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "resamples", 20, 10_000)
        check_range(self, "fdr", 1e-4, 0.5)
        if self.resamples * self.fdr < 1:  # a lone changed word has q of 1 / resamples at best
            raise InputError(
                f"--fdr {self.fdr:g} needs --resamples {math.ceil(1 / self.fdr)} or more"
            )
        check_range(self, "top", 1)


@dataclass(frozen=True)
class TraceSettings(ComparisonSettings):
    """What is measured of chosen words in each slice.

    A list of words is a string with commas, or in Python also a sequence. An axis is two lists, as
    a string with a colon or as a pair.
    """

    near: Sequence[str | Sequence[str]] | None = setting(
        None,
        "Give the cosine to this word, or list of words with commas; may be repeated.",
        typed_as=list[str] | None,
    )
    axis: Sequence[str | Sequence[str | Sequence[str]]] | None = setting(
        None,
        "Give the position between two lists, as in he,man:she,woman. It is positive towards the "
        "first. May be repeated.",
        typed_as=list[str] | None,
    )
    fixed: bool | None = setting(
        None,
        "Hold the words of --near and --axis where the whole corpus, or the --base, has them, so "
        "that they need not be common in each slice. By default, only with a --base.",
    )
    weat: bool = setting(False, "Also test whether two lists of words differ along each --axis.")
    smooth: float | None = setting(
        None,
        "Follow a column of numbers or dates with a Gaussian kernel this wide, in days for dates. "
        "By default about a twelfth of the range, if the column has more than 20 values.",
    )
    top: int = setting(8, "Neighbours to show for each word and slice.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "top", 0, 1000)
        if self.fixed is not None and not (self.near or self.axis):
            raise InputError("--fixed is about the words of --near and --axis; give one of them")
        if self.smooth is not None:
            check_range(self, "smooth", 1e-12, 1e18)
            if self.is_chosen:
                raise InputError("give only one of --smooth, --slices, --cuts and --only")


def _check_unit(unit: str | None) -> None:
    if unit not in (None, *UNITS):
        raise InputError(f"--unit must be one of {', '.join(UNITS)}, not {unit!r}")
