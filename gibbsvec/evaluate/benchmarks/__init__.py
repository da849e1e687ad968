"""Benchmarks as values, by name, and from files."""
