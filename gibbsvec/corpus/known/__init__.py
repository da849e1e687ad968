"""New text and queries, read as the words of a given vocabulary."""
