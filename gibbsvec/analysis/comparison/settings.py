"""How a comparison runs."""

from dataclasses import dataclass

from gibbsvec.analysis.ceilings.settings import BoundSettings, ColumnSettings
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.tasks.settings import ContextSettings, SplitSettings
from gibbsvec.runtime.settings import ThreadSettings, setting
from gibbsvec.transformer.settings import TransformerSettings

DEFAULT_FAMILIES = ("tfidf", "random")


@dataclass(frozen=True)
class CompareSettings(ThreadSettings):
    """Settings of the comparison as a whole."""

    numbers: bool = setting(
        False, "Read labels as numbers, even if few differ, as on a scale from 1 to 5."
    )
    random_weights: bool = setting(
        False, "Add each hf: family with untrained weights, as a control."
    )
    benchmark: str = setting(
        "none", "Also score word vectors on this benchmark of `evaluate`, such as bats."
    )
    device: str = setting("auto", "cpu, cuda, cuda:N, mps, or auto for the best that there is.")


ALL_SETTINGS = (
    ColumnSettings,
    ContextSettings,
    SplitSettings,
    BoundSettings,
    TransformerSettings,
    ProbeSettings,
    CompareSettings,
)
