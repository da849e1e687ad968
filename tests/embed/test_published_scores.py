"""The scores of docs/benchmarks.md, on the real corpora."""
