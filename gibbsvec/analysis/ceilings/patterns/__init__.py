"""Bounds from how the few labels of each text split among classes: 5, or 4 and 1, or 3 and 2."""
