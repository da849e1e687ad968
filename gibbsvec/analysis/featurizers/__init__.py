"""Families of features: each turns the same texts into vectors."""
