"""What featurizers are given: single texts, texts marked in their context, or pairs of texts."""

import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.featurizers.protocol import Inputs, Pairs
from gibbsvec.runtime.errors import InputError

_Marked = tuple[str, int, int]
_WITHOUT_PUNCTUATION = {
    code: " " for code in range(2**16) if unicodedata.category(chr(code)).startswith("P")
}


def make_inputs(sample: Sample, offsets: list[list[float | None]]) -> tuple[Inputs, np.ndarray]:
    """The distinct inputs, and each row's place among them.

    With context, a text is the context with its utterance marked: inside it, between `offsets`, or
    else after it. The context of a pair is one more text beside the two.
    """
    contexts = [] if sample.contexts is None else [_texts(sample.context_labels, sample.contexts)]
    if sample.utterance_parts:
        if offsets:
            raise InputError("--span marks one --utterance column, not several")
        return _pairs(
            [_texts(side, sample.utterances) for side in sample.utterance_parts] + contexts
        )
    utterances = _texts(sample.utterance_labels, sample.utterances)
    if not contexts:
        texts, codes = _number(utterances)
        return Inputs(texts), codes
    marked, codes = _number(
        list(map(_inside if offsets else _after, utterances, *contexts, *offsets))
    )
    return Inputs([text for text, *_ in marked], np.array([mark for _, *mark in marked])), codes


def number_plain_texts(inputs: Inputs) -> np.ndarray:
    """A code for each input, which case, punctuation, marks and a pair's order do not change.

    Many families cannot tell such inputs apart, so to train on one is to train on the others.
    """
    if inputs.pairs:
        sides = np.sort(number_plain_texts(inputs.pairs.inputs)[inputs.pairs.places])
        return _number(list(map(tuple, sides.tolist())))[1]
    return _number(list(map(_plain, inputs.texts)))[1]


def _pairs(sides: list[list[str]]) -> tuple[Inputs, np.ndarray]:
    pairs, codes = _number(list(zip(*sides, strict=True)))
    texts, places = _number([text for pair in pairs for text in pair])
    joined = [" | ".join(pair) for pair in pairs]
    return Inputs(joined, pairs=Pairs(Inputs(texts), places.reshape(len(pairs), -1))), codes


def _texts(labels: pa.Array, codes: np.ndarray) -> list[str]:
    return np.array([label or "" for label in labels.to_pylist()], object)[codes].tolist()


def _number(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct values, sorted so that row order does not matter, and each value's place."""
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int32, len(values))


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(folded.translate(_WITHOUT_PUNCTUATION).split()) or text


def _after(utterance: str, context: str) -> _Marked:
    text = f"{context}\n{utterance}" if context else utterance
    return text, len(text) - len(utterance), len(text)


def _inside(utterance: str, context: str, start: float | None, end: float | None) -> _Marked:
    if start is None or end is None or not 0 <= start < end <= len(context):
        raise InputError(f"--span {start} to {end} does not lie in {context[:40]!r}")
    if (found := context[int(start) : int(end)]).casefold() != utterance.casefold():
        raise InputError(
            f"--span marks {found!r}, not the utterance {utterance!r}; offsets count characters "
            "from 0, and the end is one past the last"
        )
    return context, int(start), int(end)
