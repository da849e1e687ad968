"""Colours in context (Monroe, Hawkins, Goodman and Potts 2017), as in the paper's Appendix B.4."""

import colorsys
from bisect import bisect
from pathlib import Path

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset
from gibbsvec.io.downloads import Download, fetch, github_file
from gibbsvec.io.tables.reader import read_table

DOWNLOAD = Download(
    "meaning/colors/filteredCorpus.csv",
    github_file(
        "futurulus/coop-nets",
        "01b1710b71358b224494d3329cc31b3cff9e10f6",
        "behavioralAnalysis/humanOutput/filteredCorpus.csv",
    ),
    "871b11253963fbf2c7d38b90bee879737b5522e6",
)
EPSILONS = (0.2, 0.01, 0.05, 0.1, 0.125, 0.15, 0.25, 0.3, 0.5, 0.75)

_CHIPS = ("click", "alt1", "alt2")
_HUES = "red orange yellow lime green mint cyan azure blue violet magenta pink".split()  # noqa: SIM905
_SATURATIONS, _SATURATION_BORDERS = ("greyish", "dull", "medium", "vivid"), (15, 40, 70)
# IEC 61966-2-1: linear sRGB to XYZ. Its rows add up to the D65 white point.
_RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


def load() -> Dataset:
    path = fetch(DOWNLOAD)
    return Dataset(
        "colors",
        read_rounds(path),
        ColumnSettings(meaning="L,a,b", context="context", group="game"),
        "What a speaker wrote to single out one of three colour chips, in rounds that succeeded "
        "(Monroe, Hawkins, Goodman and Potts 2017). The meaning is the chip in CIELAB, each axis "
        "scaled to the data's range. The context is the other two chips, in words.",
        EPSILONS,
        files=[path],
    )


def read_rounds(path: Path) -> pa.Table:
    """One row for each successful round, with the speaker's messages joined."""
    numeric = [f"{chip}Col{axis}" for chip in _CHIPS for axis in "HSL"]
    text = ["gameid", "roundNum", "outcome", "role", "contents", *(f"{c}Status" for c in _CHIPS)]
    rounds: dict[tuple[str, str], list[dict]] = {}
    for message in read_table(path, text + numeric, numeric=numeric).to_pylist():
        said = message["role"] == "speaker" and message["contents"]
        if said and str(message["outcome"]).lower() == "true":
            rounds.setdefault((message["gameid"], message["roundNum"]), []).append(message)

    targets, contexts = [], []
    for first, *_ in rounds.values():
        chips = sorted(_CHIPS, key=lambda chip: first[f"{chip}Status"] != "target")
        target, *others = ([first[f"{chip}Col{axis}"] for axis in "HSL"] for chip in chips)
        targets.append(target)
        contexts.append(", ".join(sorted(_in_words(hue, share) for hue, share, _ in others)))
    lab = hsl_to_lab(np.array(targets))
    lab = (lab - lab.min(0)) / np.ptp(lab, axis=0)
    return pa.table(
        {
            "utterance": [" ".join(m["contents"] for m in said) for said in rounds.values()],
            **dict(zip("Lab", lab.T, strict=True)),
            "context": contexts,
            "game": [game for game, _ in rounds],
        }
    )


def hsl_to_lab(colours: np.ndarray) -> np.ndarray:
    """Rows of (hue in degrees, saturation and lightness in percent) in CIELAB under D65."""
    rgb = np.array(
        [colorsys.hls_to_rgb(h / 360, li / 100, s / 100) for h, s, li in colours.tolist()]
    )
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = linear @ _RGB_TO_XYZ.T / _RGB_TO_XYZ.sum(1)
    x, y, z = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz / (3 * (6 / 29) ** 2) + 4 / 29).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _in_words(hue: float, saturation: float) -> str:
    """Words, since word vectors can make nothing of numbers. Every chip has one lightness."""
    strength = _SATURATIONS[bisect(_SATURATION_BORDERS, saturation)]
    return f"{strength} {_HUES[int(hue / 30 + 0.5) % 12]}"
