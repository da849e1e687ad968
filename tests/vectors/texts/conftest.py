import pytest

import gibbsvec


@pytest.fixture(scope="session")
def model(topic_sentences):
    return gibbsvec.train(topic_sentences, dim=8)
