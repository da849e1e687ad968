"""Pooled states on disk, written so that an interrupted extraction resumes.

A folder holds states.npy, as float32 (layer, slot, width), and slots.npy, with each text's slot or
-1. Slots fill in the order that texts are done, since scattered writes cost several times more.
States reach the disk before their slots do.
"""

import os
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from gibbsvec.io.outputs import writing_file
from gibbsvec.runtime.errors import InputError

_SECONDS_BETWEEN_CHECKPOINTS = 15.0


class ActivationCache:
    """One pooling of one model's states for one list of texts."""

    def __init__(self, folder: Path, texts: int) -> None:
        self.folder = folder
        self._states_file, self._slots_file = folder / "states.npy", folder / "slots.npy"
        begun = self._states_file.exists() and self._slots_file.exists()
        self._slots = np.load(self._slots_file) if begun else np.full(texts, -1)
        self._header_bytes = 0

    @property
    def done(self) -> np.ndarray:
        return self._slots >= 0

    def read(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's states, and the row of each text among them."""
        return [(layer, self._slots) for layer in open_memmap(self._states_file, "r")]

    def write(self, rows: np.ndarray, states: np.ndarray) -> None:
        """Add the (layer, row, width) states of those texts that are not there yet."""
        capacity, first = len(self._slots), int(self._slots.max()) + 1
        if not self._header_bytes:
            self._header_bytes = self._open((len(states), capacity, states.shape[-1]), first).offset
        new = self._slots[rows] < 0
        with self._states_file.open("rb+") as file:
            for depth, layer in enumerate(states):
                file.seek(self._header_bytes + (depth * capacity + first) * layer[0].nbytes)
                file.write(layer[new].data)
        self._slots[rows[new]] = first + np.arange(new.sum())

    def checkpoint(self) -> None:
        if self._header_bytes:
            with self._states_file.open("rb+") as file:
                os.fsync(file.fileno())
            with writing_file(self._slots_file) as draft:
                np.save(draft, self._slots)

    def _open(self, shape: tuple[int, int, int], filled: int) -> np.memmap:
        if filled:
            return open_memmap(self._states_file, "r")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._slots_file.unlink(missing_ok=True)
        return open_memmap(self._states_file, "w+", np.float32, shape)


def fill(
    stores: Sequence[ActivationCache], results: Iterable[tuple[np.ndarray, np.ndarray]]
) -> None:
    """Write each (rows, states for each store), keeping what is done if anything goes wrong."""
    last_checkpoint = None
    try:
        for rows, states in results:
            if last_checkpoint is None:
                _check_room(stores, states.nbytes // len(rows))
                last_checkpoint = time.monotonic()
            for store, pooled in zip(stores, states, strict=True):
                store.write(rows, pooled)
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
            "set GIBBSVEC_CACHE to a larger disk, or choose one --pooling"
        )
