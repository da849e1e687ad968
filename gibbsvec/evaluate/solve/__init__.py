"""Answering analogy questions."""
