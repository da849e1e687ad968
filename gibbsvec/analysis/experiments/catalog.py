"""The experiments that `gibbsvec reproduce` runs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

from gibbsvec.io.outputs import StrPath, writing_folder
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, flag, setting, split_options
from gibbsvec.vectors.files.trust import takes_trust_pickle


@dataclass(frozen=True)
class ExperimentSettings:
    """Each experiment reads the settings that `EXPERIMENTS` lists for it."""

    full: bool = setting(False, "Use the paper's whole grid or models, which takes far longer.")
    family: Sequence[str] | None = setting(
        None, "A family to probe, as in `compare`. Repeat for several.", typed_as=list[str] | None
    )
    seed: int = setting(0, "Seed of the samples, splits and decoders.")

    def __post_init__(self) -> None:
        check_range(self, "seed", 0, 2**32 - 1)


EXPERIMENTS = {
    "discrete-languages": ("full", "seed"),
    "continuous-languages": ("full", "seed"),
    "packing-counterexample": ("seed",),
    "colors": ("full", "family", "seed"),
    "zero-pronoun": ("full", "family", "seed"),
}
"""Each experiment's settings. Its module here, named with underscores, has a function
`run(folder: Path, settings: ExperimentSettings) -> str` that fills the folder and sums it up.
"""


@takes_trust_pickle
def reproduce(experiment: str, output: StrPath, **options: Any) -> str:
    """Run an experiment, write its figures and results to a folder, and return its summary.

    `options` are the fields of `ExperimentSettings`.
    """
    if experiment not in EXPERIMENTS:
        raise InputError(f"no experiment {experiment!r}; choose from {', '.join(EXPERIMENTS)}")
    (settings,) = split_options(options, ExperimentSettings)
    for declared in fields(settings):
        value = getattr(settings, declared.name)
        if value and value != declared.default and declared.name not in EXPERIMENTS[experiment]:
            raise InputError(f"{flag(declared.name)} does not apply to {experiment}")
    with writing_folder(output, "reproduction") as folder:
        module = import_module(f"{__package__}.{experiment.replace('-', '_')}")
        summary = module.run(folder, settings)
        (folder / "summary.txt").write_text(summary + "\n", encoding="utf-8")
    return summary
