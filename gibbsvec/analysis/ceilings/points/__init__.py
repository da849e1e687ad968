"""Meanings that are points: the fullest ε-balls, grids and packings."""
