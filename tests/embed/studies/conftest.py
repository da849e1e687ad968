import numpy as np
import pytest


@pytest.fixture(scope="session")
def write_documents():
    """Each sentence is about one of 12 topics. Topic 3 has the words t3w0 to t3w14."""

    def write(n_documents, seed, n_sentences=60):
        random = np.random.default_rng(seed)
        documents = []
        for _ in range(n_documents):
            topics = random.integers(12, size=(n_sentences, 1)).repeat(8, axis=1)
            stray = random.random(topics.shape) < 0.2
            topics[stray] = random.integers(12, size=stray.sum())
            words = random.integers(15, size=topics.shape)
            sentences = np.char.add(
                np.char.add("t", topics.astype(str)), np.char.add("w", words.astype(str))
            )
            documents.append("\n".join(map(" ".join, sentences)))
        return documents

    return write
