"""An official split, from the names that a column gives its parts."""

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.codes import encode_labels
from gibbsvec.runtime.errors import InputError

_TRAIN, _VALIDATION, _TEST = range(3)
_NAMES = {
    **dict.fromkeys(("train", "training"), _TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development"), _VALIDATION),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), _TEST),
}


def read_parts(cells: pa.ChunkedArray, column: str) -> np.ndarray:
    """Each row's place in `PARTS`. With no test rows, as in GLUE, validation is the test."""
    codes, labels = encode_labels(cells)
    places = []
    for label in labels.to_pylist():
        if (place := _NAMES.get((label or "").strip().lower())) is None:
            found = repr(label) if label else "an empty cell"
            raise InputError(
                f"--split {column} must say train, validation (or dev) or test in every row, but "
                f"it has {found}"
            )
        places.append(place)
    if _TEST not in places:
        places = [_TEST if place == _VALIDATION else place for place in places]
    for place, name in ((_TRAIN, "train"), (_TEST, "test")):
        if place not in places:
            raise InputError(f"--split {column} has no {name} row with a text and a label")
    return np.array(places, np.int8)[codes]
