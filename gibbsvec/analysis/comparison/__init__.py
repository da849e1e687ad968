"""Families of features probed on one task, and set against its floor and ceiling."""
