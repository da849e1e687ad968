"""Readers and writers of other tools' vector files."""
