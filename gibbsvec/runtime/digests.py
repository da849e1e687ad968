"""Checksums that name stored results."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    """SHA-256 of arrays and JSON values."""
    running = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            running.update(f"{part.dtype.str}{part.shape}".encode())
            running.update(np.ascontiguousarray(part).data)
        else:
            running.update(json.dumps([part], sort_keys=True).encode())
    return running.hexdigest()
