"""Pooled states on disk, written so that an interrupted extraction resumes.

A folder holds layer-N.npy for each layer, as float32 (slot, width), and slots.npy, with each text's
slot or -1. Slots fill in the order that texts are done, since scattered writes cost several times
more. States reach the disk before their slots do.
"""

import os
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.format import open_memmap

from gibbsvec.io.outputs import naming_full_disk, writing_file
from gibbsvec.runtime.errors import InputError

_SECONDS_BETWEEN_CHECKPOINTS = 15.0
_ELSEWHERE = "set GIBBSVEC_CACHE to a larger disk"


class Stored(NamedTuple):
    """One layer's states, mapped from disk, and the row of each text among them."""

    array: np.ndarray
    rows: np.ndarray


class ActivationCache:
    """One pooling of one model's states for one list of texts."""

    def __init__(self, folder: Path, texts: int) -> None:
        self.folder, self._slots_file = folder, folder / "slots.npy"
        begun = self._slots_file.exists()
        self._slots = np.load(self._slots_file) if begun else np.full(texts, -1)
        self._header_bytes: dict[int, int] = {}  # of each layer that this run has written to

    @property
    def done(self) -> np.ndarray:
        return self._slots >= 0

    def read(self) -> dict[int, Stored]:
        layers = (int(file.stem.removeprefix("layer-")) for file in self.folder.glob("layer-*.npy"))
        return {n: Stored(open_memmap(self._file(n), "r"), self._slots) for n in sorted(layers)}

    def write(self, rows: np.ndarray, layers: Mapping[int, np.ndarray]) -> None:
        """Add each layer's (row, width) states of those texts that are not there yet."""
        first, new = int(self._slots.max()) + 1, self._slots[rows] < 0
        for layer, states in layers.items():
            if layer not in self._header_bytes:
                self._header_bytes[layer] = self._open(layer, states.shape[1], first).offset
            with naming_full_disk(self.folder, _ELSEWHERE), self._file(layer).open("rb+") as file:
                file.seek(self._header_bytes[layer] + first * states[0].nbytes)
                file.write(np.ascontiguousarray(states[new]).data)
        self._slots[rows[new]] = first + np.arange(new.sum())

    def checkpoint(self) -> None:
        for layer in self._header_bytes:
            with self._file(layer).open("rb+") as file:
                os.fsync(file.fileno())
        if self._header_bytes:
            with writing_file(self._slots_file) as draft:
                np.save(draft, self._slots)

    def _file(self, layer: int) -> Path:
        return self.folder / f"layer-{layer}.npy"

    def _open(self, layer: int, width: int, filled: int) -> np.memmap:
        if filled:
            return open_memmap(self._file(layer), "r")
        self.folder.mkdir(parents=True, exist_ok=True)
        return open_memmap(self._file(layer), "w+", np.float32, (len(self._slots), width))


def fill(
    stores: Sequence[ActivationCache],
    results: Iterable[tuple[np.ndarray, Mapping[int, np.ndarray]]],
) -> None:
    """Write each (rows, layers), keeping what is done if anything goes wrong.

    A layer's states are (store, row, width).
    """
    last_checkpoint = None
    try:
        for rows, layers in results:
            if last_checkpoint is None:
                _check_room(stores, sum(states.nbytes for states in layers.values()) // len(rows))
                last_checkpoint = time.monotonic()
            for place, store in enumerate(stores):
                store.write(rows, {layer: states[place] for layer, states in layers.items()})
            if time.monotonic() - last_checkpoint > _SECONDS_BETWEEN_CHECKPOINTS:
                for store in stores:
                    store.checkpoint()
                last_checkpoint = time.monotonic()
    finally:
        for store in stores:
            store.checkpoint()


def _check_room(stores: Sequence[ActivationCache], bytes_per_text: int) -> None:
    """Refuse now what would fill the disk hours later."""
    needed = bytes_per_text * max(int((~store.done).sum()) for store in stores)
    cache = stores[0].folder.parent
    if needed > (free := shutil.disk_usage(cache).free):
        raise InputError(
            f"the activations need {needed / 1e9:.1f} GB and {cache} has {free / 1e9:.1f} GB free; "
            f"{_ELSEWHERE}, or choose one --pooling"
        )
