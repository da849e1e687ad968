"""The matrix of pair correlations to vectors, by a sharpened random projection."""
