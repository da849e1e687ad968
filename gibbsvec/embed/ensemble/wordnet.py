"""How many senses a word has, from WordNet's database files (formats: wndb(5), morphy(7))."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gibbsvec.runtime.errors import InputError

# For each part of speech, an inflected ending and the base form's.
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}


def sense_counts(folder: Path, words: Sequence[str]) -> np.ndarray:
    """Each word's senses in all parts of speech, through its base form if it is inflected."""
    counts = np.zeros(len(words))
    lowered = [word.lower() for word in words]
    for part, endings in _ENDINGS.items():
        senses = _read_senses(folder, part)
        rules = [rule.split(":") for rule in endings.split()]
        inflected = tuple(ending for ending, _ in rules)
        for row, word in enumerate(lowered):
            if word in senses:
                counts[row] += senses[word]
            elif word.endswith(inflected):
                bases = (word[: -len(old)] + new for old, new in rules if word.endswith(old))
                counts[row] += max(senses.get(base, 0) for base in bases)
    return counts


def _read_senses(folder: Path, part: str) -> dict[str, int]:
    try:
        senses = {fields[0]: int(fields[2]) for fields in _entries(folder / f"index.{part}")}
        irregular = {
            form: senses.get(base, 0) for form, base, *_ in _entries(folder / f"{part}.exc")
        }
    except (FileNotFoundError, ValueError, IndexError) as error:
        raise InputError(
            f"--potential: {folder} is not a WordNet folder with index.{part} and {part}.exc: "
            f"{error}"
        ) from error
    return irregular | senses


def _entries(file: Path) -> list[list[str]]:
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line.split(maxsplit=3) for line in lines if line[:1].strip()]  # the licence is indented
