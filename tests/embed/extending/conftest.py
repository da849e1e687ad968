import random

import pytest

import gibbsvec

TOPICS = [
    [f"{letter}{sound}" for sound in ("ak", "el", "im", "os", "ut", "yr")] for letter in "bdfgkm"
]


@pytest.fixture(scope="session")
def themes():
    return TOPICS


@pytest.fixture(scope="session")
def write():
    """Sentences that each keep to one of some topics, between function words."""

    def sentences(topics, n_each, seed=0):
        choose = random.Random(seed).choice
        return [
            " ".join(f"{choose(('the', 'a', 'and', 'of'))} {choose(topic)}" for _ in range(4))
            for topic in topics * n_each
        ]

    return sentences


@pytest.fixture(scope="session")
def base(write):
    return gibbsvec.train(write(TOPICS, 200), dim=12)


@pytest.fixture(scope="session")
def text(write):
    """It lacks the last topic, and has a new word in each of the first two."""
    return write([[*TOPICS[0], "zebra"], [*TOPICS[1], "quilt"], *TOPICS[2:-1]], 40, seed=1)
