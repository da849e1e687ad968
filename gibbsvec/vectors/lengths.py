"""Lengths of vectors, safe to divide by."""

import numpy as np


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    """Each row's Euclidean length, or 1 for a zero row."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lengths[lengths == 0] = 1
    return lengths


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. Zero rows stay zero."""
    return vectors / row_lengths(vectors)[:, None]
