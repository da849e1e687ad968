"""Which runs of text are microstates, and what each one weighs."""

import os
from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gibbsvec.corpus.read.given import OptionColumn
from gibbsvec.corpus.settings import listed
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

ENERGIES = ("constant", "length", "surprisal", "repeats")
POTENTIALS = ("zero", "frequency")
UNITS = ("sentence", "line", "paragraph", "document")  # in the order of `Break`
PAPER_MICROSTATE_TOKENS = 50
PHRASE_THRESHOLD = 0.45


@dataclass(frozen=True, eq=False)
class EnsembleSettings:
    """A microstate s weighs exp(beta (Σ_k potential_k N_sk − energy_s)).

    In Python, `energy` may also be an array with a value for each input document or each
    microstate, or a function of a microstate's list of words. `potential` may also be a mapping
    from words to numbers, or a table in memory. `phrase_list` may also be the phrases themselves.
    """

    energy: Any = setting(
        "constant",
        f"Each microstate's energy: {', '.join(ENERGIES)}, or a numeric column of the corpus. "
        "More energy means less weight.",
        typed_as=str,
    )
    potential: Any = setting(
        "zero",
        f"Each word's potential: {', '.join(POTENTIALS)}, a table of words and numbers, or a "
        "WordNet folder. More potential means more weight for the microstates that hold the word.",
        typed_as=str,
    )
    beta: float = setting(1.0, "Inverse temperature: how strongly energies and potentials count.")
    microstate: str | int | None = setting(
        None,
        f"What is weighed and counted as one: {', '.join(UNITS)}, or a number of tokens. "
        f"By default a sentence, or {PAPER_MICROSTATE_TOKENS} tokens with the paper preset.",
        typed_as=str | None,
    )
    phrases: bool = setting(False, "Find terms and join them, as in secretary_of_state.")
    phrase_threshold: float | None = setting(
        None,
        f"How firmly a term's words must belong together, from 0 to 1; by default "
        f"{PHRASE_THRESHOLD}. Raise it for fewer phrases. It implies --phrases.",
    )
    phrase_list: Any = setting(
        None, "A file of your own phrases to join, one on each line.", typed_as=Path | None
    )

    def __post_init__(self) -> None:
        check_range(self, "beta", -1e300, 1e300)
        if self.phrase_threshold is not None:
            check_range(self, "phrase_threshold", 0, 1)
            object.__setattr__(self, "phrases", True)
        object.__setattr__(self, "phrase_list", tuple(listed(self.phrase_list, "phrase_list")))
        if self.microstate not in (None, *UNITS) and not self.length:
            raise InputError(
                f"--microstate must be {', '.join(UNITS)} or a whole number of tokens from 2 to "
                f"{2**31 - 1}, not {self.microstate!r}"
            )
        source = self.potential_path
        if source is not None and not as_path(source).exists():
            raise InputError(
                f"--potential must be {', '.join(POTENTIALS)}, a table or a WordNet folder, "
                f"and {source} does not exist"
            )

    @property
    def threshold(self) -> float:
        """The normalised PMI that a phrase needs in order to be found."""
        return PHRASE_THRESHOLD if self.phrase_threshold is None else self.phrase_threshold

    @property
    def length(self) -> int | None:
        """Tokens in a microstate, if microstates are cut by length."""
        typed = str(self.microstate)
        return int(typed) if typed.isdecimal() and 2 <= int(typed) < 2**31 else None

    @property
    def boundary(self) -> int:
        """The `Break` level at which the microstates of a prepared corpus start."""
        return UNITS.index(self.microstate) + 1 if self.microstate in UNITS else 1

    @property
    def energy_name(self) -> str | None:
        """The built-in scheme or column that gives the energies, if one does."""
        return self.energy if isinstance(self.energy, str) else None

    @property
    def potential_name(self) -> str | None:
        """The built-in scheme that gives the potentials, if one does."""
        built_in = isinstance(self.potential, str) and self.potential in POTENTIALS
        return self.potential if built_in else None

    @property
    def potential_path(self) -> str | None:
        """The file or folder that gives the potentials, if one does."""
        is_path = isinstance(self.potential, str | os.PathLike) and not self.potential_name
        return os.fspath(self.potential) if is_path else None

    @property
    def columns(self) -> tuple[str, ...]:
        """The metadata columns that the corpus must be read with."""
        if self.energy_name in (None, *ENERGIES):
            return ()
        column = OptionColumn(self.energy)
        column.choices = f"--energy must be a column or one of {', '.join(ENERGIES)}"
        return (column,)

    @property
    def is_uniform(self) -> bool:
        """Whether every microstate weighs the same, whatever the corpus."""
        return self.energy_name == "constant" and self.potential_name == "zero"

    def for_paper(self) -> "EnsembleSettings":
        """These settings, with the paper preset's microstates unless others were chosen."""
        return replace(self, microstate=self.microstate or PAPER_MICROSTATE_TOKENS)

    def describe(self) -> dict[str, Any]:
        """The settings as JSON values, with arrays, tables and functions described in brief."""
        return {
            "energy": _describe(self.energy),
            "potential": _describe(self.potential),
            "beta": float(self.beta),
            "microstate": self.length or self.microstate or UNITS[0],
            "phrases": bool(self.phrases or self.phrase_list),
            "phrase_threshold": self.threshold if self.phrases else None,
            "phrase_list": _describe(self.phrase_list) if self.phrase_list else None,
        }


def _describe(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    if callable(source):
        return f"<function {getattr(source, '__name__', type(source).__name__)}>"
    if isinstance(source, Mapping):
        return f"<values for {len(source)} words>"
    return f"<{len(source)} values>" if isinstance(source, Sized) else "<values>"
