"""The files that a comparison leaves: one HTML page, its figures, and tables."""
