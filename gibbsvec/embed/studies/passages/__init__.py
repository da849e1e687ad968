"""The passages of text behind a result."""
