"""Pooled states on disk, written so that an interrupted extraction resumes.

A folder holds states.npy, as float32 (layer, text, width), and done.npy, which says which texts
are in it. States are flushed before they are marked as done.
"""

import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.outputs import writing_file

_SECONDS_BETWEEN_CHECKPOINTS = 15.0


class Store:
    """One pooling of one model's states for one list of texts."""

    def __init__(self, folder: Path, texts: int) -> None:
        self.folder = folder
        self._states_file, self._done_file = folder / "states.npy", folder / "done.npy"
        begun = self._states_file.exists() and self._done_file.exists()
        self.done = np.load(self._done_file) if begun else np.zeros(texts, bool)
        self._states: np.memmap | None = None

    def read(self) -> np.ndarray:
        return np.load(self._states_file, mmap_mode="r")

    def write(self, rows: np.ndarray, states: np.ndarray) -> None:
        if self._states is None:
            self._states = self._open((len(states), len(self.done), states.shape[-1]))
        self._states[:, rows] = states
        self.done[rows] = True

    def checkpoint(self) -> None:
        if self._states is not None:
            self._states.flush()
            with writing_file(self._done_file) as draft:
                np.save(draft, self.done)

    def _open(self, shape: tuple[int, int, int]) -> np.memmap:
        if self.done.any():
            return open_memmap(self._states_file, "r+")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._done_file.unlink(missing_ok=True)
        return open_memmap(self._states_file, "w+", np.float32, shape)


def fill(stores: Sequence[Store], results: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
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


def _check_room(stores: Sequence[Store], bytes_per_text: int) -> None:
    """A memory map on a full disk kills the process instead of raising an error."""
    needed = bytes_per_text * max(int((~store.done).sum()) for store in stores)
    cache = stores[0].folder.parent
    if needed > (free := shutil.disk_usage(cache).free):
        raise InputError(
            f"the activations need {needed / 1e9:.1f} GB and {cache} has {free / 1e9:.1f} GB free; "
            "set GIBBSVEC_CACHE to a larger disk, or choose one --pooling"
        )
