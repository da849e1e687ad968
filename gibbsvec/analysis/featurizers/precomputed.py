"""Features that were computed elsewhere."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gibbsvec.analysis.featurizers.protocol import Features, Inputs, Rows, View
from gibbsvec.io.digests import path_digest
from gibbsvec.runtime.errors import InputError

_KEY_COLUMNS = ("text", "utterance")
_ROUNDING = 0.05  # of a vector's length: bfloat16 states move this much from batch to batch
_ROWS_AT_ONCE = 4096


@dataclass
class Precomputed:
    """A .npy or Parquet file with a vector for each row of the table.

    A 3-D array is (layer, row, feature). A Parquet file may name each vector's text instead.
    """

    path: Path
    name: str

    def fingerprint(self) -> str:
        return self._checksum

    @cached_property
    def _checksum(self) -> str:
        return path_digest(self.path)

    @cached_property
    def _contents(self) -> tuple[np.ndarray, list[str] | None]:
        try:
            return self._read()
        except (ValueError, EOFError, pa.ArrowException) as error:
            raise InputError(f"cannot read features from {self.path}: {error}") from None

    @property
    def is_by_row(self) -> bool:
        """Whether a vector stands for a whole row, and so for both texts of a pair."""
        return self._contents[1] is None

    def featurize(self, inputs: Inputs) -> Features:
        layers, texts = self._contents
        owners = self._by_place(layers, inputs) if texts is None else self._by_text(texts, inputs)
        rows = np.flatnonzero(owners >= 0)
        first = rows[np.unique(owners[rows], return_index=True)[1]]
        for layer in layers:
            self._check_one_vector_each(layer, rows, first, owners, inputs)
        views = {View(depth): Rows(layer, first) for depth, layer in enumerate(layers)}
        return Features(views, details={"checksum": self._checksum})

    def _read(self) -> tuple[np.ndarray, list[str] | None]:
        array: np.ndarray
        texts = None
        if self.path.suffix.lower() == ".npy":
            array = np.lib.format.open_memmap(self.path, "r")
        elif self.path.suffix.lower() == ".parquet":
            array, texts = _read_parquet(self.path)
        else:
            raise ValueError("it is neither .npy nor .parquet")
        if array.dtype.kind not in "fiub" or array.ndim not in (2, 3) or not array.size:
            raise ValueError(
                f"it holds {array.dtype} of shape {array.shape}, not numbers as (row, feature) or "
                "(layer, row, feature)"
            )
        return array if array.ndim == 3 else array[None], texts

    def _by_place(self, layers: np.ndarray, inputs: Inputs) -> np.ndarray:
        """The input that each of the file's rows belongs to."""
        table_rows = np.arange(len(inputs)) if inputs.table_rows is None else inputs.table_rows
        if layers.shape[1] != len(table_rows):
            raise InputError(
                f"{self.path} has {layers.shape[1]:,} rows and the table has {len(table_rows):,}; "
                "give a vector for each row, or a Parquet file with a text column"
            )
        return table_rows

    def _by_text(self, texts: list[str], inputs: Inputs) -> np.ndarray:
        places = {text: place for place, text in enumerate(inputs.texts)}
        if len(places) < len(inputs):
            raise InputError(
                f"some texts are marked in two places, so {self.path} cannot name its vectors by "
                "text; drop its text column and give a vector for each row"
            )
        if absent := places.keys() - set(texts):
            raise InputError(
                f"{self.path} has no vector for {len(absent):,} of the {len(inputs):,} texts, "
                f"such as {min(absent)[:60]!r}"
            )
        return np.array([places.get(text, -1) for text in texts])

    def _check_one_vector_each(
        self,
        layer: np.ndarray,
        rows: np.ndarray,
        first: np.ndarray,
        owners: np.ndarray,
        inputs: Inputs,
    ) -> None:
        """Vectors that differ for one input know more than it, so its ceiling would not hold."""
        repeats = rows[first[owners[rows]] != rows]
        for start in range(0, len(repeats), _ROWS_AT_ONCE):
            some = repeats[start : start + _ROWS_AT_ONCE]
            own, earlier = (np.asarray(layer[r], float) for r in (some, first[owners[some]]))
            gaps = np.linalg.norm(own - earlier, axis=1)
            for row in some[~(gaps <= _ROUNDING * np.linalg.norm(earlier, axis=1))]:
                raise InputError(
                    f"{self.path} gives {inputs.texts[owners[row]][:60]!r} different vectors (rows "
                    f"{first[owners[row]]} and {row}, from 0); if they saw context, add "
                    "--with-context"
                )


def _read_parquet(path: Path) -> tuple[np.ndarray, list[str] | None]:
    """Its columns of lists side by side, or failing those its columns of floats."""
    table = pq.read_table(path)
    key = next((name for name in table.column_names if name.lower() in _KEY_COLUMNS), None)
    columns = [_matrix(column) for column in table.columns if hasattr(column.type, "value_field")]
    columns = columns or [c.to_numpy() for c in table.columns if pa.types.is_floating(c.type)]
    if not columns:
        raise ValueError("it has no column of lists and no columns of floats")
    return np.column_stack(columns), table[key].cast(pa.string()).to_pylist() if key else None


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    if column.null_count or len(pc.unique(pc.list_value_length(column))) != 1:
        raise ValueError("its vectors are missing or differ in length")
    return pc.list_flatten(column).to_numpy().reshape(len(column), -1)
