"""A trained probe, which needs only NumPy to run."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.io.outputs import StrPath, as_path
from gibbsvec.runtime.errors import InputError

_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Probe:
    """Affine layers with ReLU between them, applied to `features[:, columns] − centre`."""

    description: str
    layers: list[tuple[np.ndarray, np.ndarray]]  # weights as (input, output), and biases
    centre: np.ndarray | None = None
    columns: np.ndarray | None = None
    labels: np.ndarray | None = None  # the class of each output; None for points

    def outputs(self, features: Matrix) -> np.ndarray:
        """For each row of `features`, a point, or class scores whose softmax is a probability."""
        values = features if self.columns is None else features[:, self.columns]
        if self.centre is not None:
            values = dense(values) - self.centre
        for depth, (weight, bias) in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ weight + bias
        return values

    def predict(self, features: Matrix) -> np.ndarray:
        """A class's label, or a point, for each row of `features`."""
        outputs = self.outputs(features)
        return outputs if self.labels is None else self.labels[outputs.argmax(1)]

    def save(self, path: StrPath) -> None:
        optional = {"centre": self.centre, "columns": self.columns, "labels": self.labels}
        arrays: dict = {name: array for name, array in optional.items() if array is not None}
        for depth, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight{depth}": weight, f"bias{depth}": bias}
        depth = len(self.layers)
        np.savez(path, format=_FORMAT, description=self.description, depth=depth, **arrays)


def load_probe(path: StrPath) -> Probe:
    """Read a probe that `compare` saved."""
    with np.load(as_path(path)) as saved:
        if saved.get("format") != _FORMAT:
            raise InputError(f"{path} is not a probe in this version's format")
        layers = [(saved[f"weight{i}"], saved[f"bias{i}"]) for i in range(saved["depth"])]
        optional = (saved.get(name) for name in ("centre", "columns", "labels"))
        return Probe(str(saved["description"]), layers, *optional)


def dense(features: Matrix) -> np.ndarray:
    """Features as a float32 array."""
    return np.asarray(features.toarray() if sparse.issparse(features) else features, np.float32)
