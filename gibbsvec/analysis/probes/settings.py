"""Which probes are tried."""

from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

KINDS = ("all", "ridge", "paper")


@dataclass(frozen=True)
class ProbeSettings:
    """The candidates that validation chooses among."""

    probes: str = setting(
        "all", "ridge (closed form), paper (its nine networks), or all, which adds an SVM."
    )
    seeds: int = setting(3, "Seeds for the best network.")
    exhaustive: bool = setting(
        False, "Train every network on every layer with every seed, dropping none early."
    )

    def __post_init__(self) -> None:
        check_range(self, "seeds", 1, 100)
        if self.probes not in KINDS:
            raise InputError(f"--probes takes {', '.join(KINDS)}, not {self.probes!r}")
