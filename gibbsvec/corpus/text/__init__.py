"""Characters and words: where words end, and how they are spelt."""
