"""Dense matrices in the form that sparse products read fastest.

Those products are bound by how fast dense rows come from cache. So a matrix is cut into panels of
64 columns and rounded to bfloat16: word i of a row holds column i below column i + 32.
"""

from collections.abc import Iterable

import numpy as np

from gibbsvec.embed.count.sparse import to_bfloat16
from gibbsvec.runtime.kernels import kernel

PANEL_WIDTH = 64
PANEL_WORDS = PANEL_WIDTH // 2
_SMALLEST_BITS = 0x1E000000  # about 1e-20: packing never makes a slow subnormal number


def _empty_panels(n_panels: int, n_rows: int) -> np.ndarray:
    """Aligned, so that a row of a panel is exactly two cache lines."""
    size = n_panels * n_rows * PANEL_WORDS
    room = np.empty(size + PANEL_WORDS, np.uint32)
    skip = -room.ctypes.data % 128 // 4
    return room[skip : skip + size].reshape(n_panels, n_rows, PANEL_WORDS)


def pack(dense: np.ndarray) -> np.ndarray:
    """Float32 `dense`, whose width is whole panels, as `products.py` reads it."""
    panels = _empty_panels(dense.shape[1] // PANEL_WIDTH, len(dense))
    _pack(dense, panels)
    return panels


def join_panels(parts: Iterable[np.ndarray], n_rows: int, width: int) -> np.ndarray:
    """Packed matrices, one below another. Each is copied as it comes, while others are made."""
    joined, first = _empty_panels(width // PANEL_WIDTH, n_rows), 0
    for part in parts:
        joined[:, first : first + part.shape[1]] = part
        first += part.shape[1]
    return joined


@kernel
def _pack(dense: np.ndarray, panels: np.ndarray) -> None:
    for row in range(len(dense)):
        for panel in range(len(panels)):
            source, words = dense[row, panel * PANEL_WIDTH :], panels[panel, row]
            for lane in range(PANEL_WORDS):
                # The whole word is read as the high value, so round that with `low` in place.
                low = np.int64(to_bfloat16(source[lane]))
                bits = np.int64(np.float32(source[lane + PANEL_WORDS]).view(np.uint32))
                size = np.maximum(bits & 0x7FFFFFFF, _SMALLEST_BITS)
                words[lane] = bits & 0x80000000 | (size - low + 0x8000) & 0x7FFF0000 | low
