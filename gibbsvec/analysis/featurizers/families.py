"""From what a user names to featurizers, and from what those return to checked features."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from gibbsvec.analysis.featurizers.pairs import pair_up
from gibbsvec.analysis.featurizers.precomputed import Precomputed
from gibbsvec.analysis.featurizers.protocol import Features, Featurizer, Inputs, View
from gibbsvec.analysis.featurizers.static import RandomVectors, Tfidf, WordVectors
from gibbsvec.analysis.featurizers.transformer import TransformerFeaturizer
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.settings import TransformerSettings
from gibbsvec.vectors.loading import load
from gibbsvec.vectors.pooling import POOLINGS

_ROWS_AT_ONCE = 4096


def make_families(
    families: Any, settings: TransformerSettings, *, device: str, seed: int, controls: bool
) -> dict[str, Featurizer]:
    """Featurizers by name, from one SPEC, vectors or featurizer, a list of them, or a dict.

    With `controls`, each transformer is followed by its architecture with random weights.
    """
    made: dict[str, Featurizer] = {}
    uses = Counter[str]()
    for given, family in _each(families):
        featurizer = _make(family, settings, device, seed)
        name = given or featurizer.name
        uses[name] += 1
        name += f" ({uses[name]})" * (uses[name] > 1)
        made[name] = featurizer
        if controls and isinstance(featurizer, TransformerFeaturizer):
            control = TransformerFeaturizer(featurizer.model, featurizer.settings, device, seed)
            made[f"{name} (random weights)"] = control
    if not made:
        raise InputError("there is no family to compare")
    return made


def featurize(name: str, featurizer: Featurizer, inputs: Inputs) -> Features:
    """A family's features, with a finite row for each input in every view."""
    if inputs.pairs and not (isinstance(featurizer, Precomputed) and featurizer.is_by_row):
        return pair_up(featurize(name, featurizer, inputs.pairs.inputs), inputs.pairs.places)
    features = featurizer.featurize(inputs)
    if sparse.issparse(features):
        features = Features({View(): sparse.csr_array(features, dtype=np.float32)})
    elif not isinstance(features, Features):
        array = np.asarray(features)
        layers = array if array.ndim == 3 else [array]
        features = Features({View(depth): layer for depth, layer in enumerate(layers)})
    for view, matrix in features.views.items():
        if len(matrix.shape) != 2 or matrix.shape[0] != len(inputs) or not matrix.shape[1]:
            raise InputError(
                f"{name} gave features of shape {matrix.shape} for {len(inputs):,} texts; "
                "they must be (text, feature) or (layer, text, feature)"
            )
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            rows = matrix[start : start + _ROWS_AT_ONCE]
            if not np.isfinite(rows.data if sparse.issparse(rows) else rows).all():
                raise InputError(f"layer {view.layer} of {name} holds NaN or infinity")
    return features


def _each(families: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(families, Mapping):
        return ((str(name), family) for name, family in families.items())
    words_and_array = isinstance(families, tuple) and any(hasattr(f, "shape") for f in families)
    several = isinstance(families, list | tuple) and not words_and_array
    return ((None, family) for family in (families if several else [families]))


def _make(family: Any, settings: TransformerSettings, device: str, seed: int) -> Featurizer:
    if isinstance(family, Featurizer):
        return family
    if not isinstance(family, str | os.PathLike):
        return WordVectors(load(family), "vectors")
    spec = path = os.fspath(family)
    pooling = "adapted"
    if isinstance(family, str):
        kind, colon, rest = spec.partition(":")
        if spec.lower() in ("tfidf", "tf-idf"):
            return Tfidf(spec)
        if spec.lower() == "random":
            return RandomVectors(seed, spec)
        if colon and kind.lower() == "hf":
            return TransformerFeaturizer(rest, settings, device, name=spec)
        if colon and kind.lower() == "features":
            if not Path(rest).expanduser().is_file():
                raise InputError(f"{rest} is not a file; features: takes a .npy or .parquet file")
            return Precomputed(Path(rest).expanduser(), spec)
        if colon and rest and kind.lower() in POOLINGS:
            path, pooling = rest, kind.lower()
    if not as_path(path).exists():
        raise InputError(
            f"{path} does not exist; a family is a model folder, a vector file, mean:VECTORS, "
            "hf:MODEL, features:FILE, tfidf or random"
        )
    return WordVectors(path, spec, pooling)
