"""A model on disk: arrays that can be memory-mapped, and versioned JSON."""

import errno
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gibbsvec.corpus.settings import TextSettings, upgraded
from gibbsvec.io.outputs import StrPath, as_path, writing_folder
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.spelling import Letters, LookAlikes

FORMAT_VERSION = 2
KIND = "model"


class StoredModel(NamedTuple):
    """What a model folder holds: the fields of an `Embedding`."""

    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray | None
    text: TextSettings | None
    letters: Letters | None
    settings: dict[str, Any]


def save_model(model: StoredModel, folder: StrPath) -> None:
    """Write `model` to `folder`, replacing an earlier model only once this one is whole."""
    description = {
        "format_version": FORMAT_VERSION,
        "counts": model.counts is not None,
        "letters": isinstance(model.letters, LookAlikes),
        "text": model.text and asdict(model.text),
        "settings": model.settings,
    }
    with writing_folder(folder, KIND) as draft:
        (draft / "model.json").write_text(json.dumps(description, indent=2), encoding="utf-8")
        words = json.dumps(model.words, ensure_ascii=False, indent=0)
        (draft / "words.json").write_text(words, encoding="utf-8")
        np.save(draft / "vectors.npy", np.ascontiguousarray(model.vectors, "<f4"))
        if model.counts is not None:
            np.save(draft / "counts.npy", np.asarray(model.counts, "<i8"))


def load_model(folder: StrPath) -> StoredModel:
    """Open a model folder. Its arrays are mapped, not read."""
    folder = as_path(folder)
    if not (folder / "model.json").is_file():
        raise InputError(f"{folder} is not a gibbsvec model: it has no model.json")
    try:
        description = _read_json(folder / "model.json")
        if (version := description["format_version"]) in (1, FORMAT_VERSION):
            return _read_model(folder, description)
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"the model in {folder} is damaged: {error}") from error
    raise InputError(f"{folder} has model format {version}, which needs a newer gibbsvec")


def _read_model(folder: Path, description: dict[str, Any]) -> StoredModel:
    words = _read_json(folder / "words.json")
    if not isinstance(words, list) or set(map(type, words)) != {str}:
        raise ValueError("words.json is not a list of words")
    vectors = _map_array(folder / "vectors.npy", np.float32, (len(words), None))
    counts = letters = None
    if description["counts"]:
        counts = _map_array(folder / "counts.npy", np.int64, (len(words),))
        letters = LookAlikes(words, vectors, counts) if description["letters"] else None
    text = description["text"] and _text_settings(description)
    return StoredModel(words, vectors, counts, text, letters, description["settings"])


def _text_settings(description: dict[str, Any]) -> TextSettings:
    stored = description["text"]
    if description["format_version"] == 1:
        stored = upgraded(stored)
    if not isinstance(stored["stop_words"], list):  # a string would name a file to read
        raise ValueError("its stop words are not a list")
    return TextSettings(**stored)


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from error


def _map_array(file: Path, dtype: type, shape: tuple[int | None, ...]) -> np.ndarray:
    """`shape` gives None for a side that may have any positive length."""
    try:
        array = _map(file)
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from error
    expected = tuple(wanted or side for wanted, side in zip(shape, array.shape, strict=False))
    if (
        array.dtype != dtype
        or array.ndim != len(shape)
        or array.shape != expected
        or not array.size
    ):
        raise ValueError(f"{file.name} holds {array.dtype} {array.shape}, which does not fit")
    return array


def _map(file: Path) -> np.ndarray:
    """Map an array so that writes change this process's copy, and never the file.

    torch writes to an array whatever its flags say, which on a read-only map kills the process.
    """
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="c"))
    except OSError as error:
        if error.errno != errno.ENOMEM:  # the system could not hold a whole copy
            raise
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
