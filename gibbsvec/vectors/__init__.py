"""Using word vectors, ours or anyone's. Nothing here imports training."""
