"""The words whose use differs between slices of a corpus."""
