"""Whole corpora as vectors: written to a file, or searched."""
