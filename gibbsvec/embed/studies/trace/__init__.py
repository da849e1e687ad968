"""Chosen words, followed across slices of a corpus."""
