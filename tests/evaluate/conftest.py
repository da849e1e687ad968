import numpy as np
import pytest

from gibbsvec.evaluate import Analogies, Relation


@pytest.fixture
def world():
    """Vectors with noisy offsets among 2,500 other words (three tiles), and their relations."""
    random = np.random.default_rng(0)
    vectors = {f"filler{n}": random.normal(size=24) for n in range(2500)}
    relations = []
    for name, noise in (("easy", 0.3), ("hard", 0.7)):
        offset = 0.8 * random.normal(size=24)
        pairs = []
        for n in range(9):
            word = f"{name}{n}"
            vectors[word] = random.normal(size=24)
            for ending in "xy":
                vectors[word + ending] = vectors[word] + offset + noise * random.normal(size=24)
            pairs.append((word, [word + "x", word + "y"][: 1 + n % 2]))
        pairs += [
            ("absent", ["filler0"]),
            ("filler1", ["absent"]),
            ("filler2", ["absent", "filler3"]),
            ("filler4", ["filler4", f"{name}0x"]),
        ]
        relations.append(Relation(name, pairs, group=f"{name} ones"))
    words = random.permutation(list(vectors)).tolist()
    matrix = np.array([vectors[word] * random.uniform(0.5, 2) for word in words], np.float32)
    return (words, matrix), Analogies("world", relations)
