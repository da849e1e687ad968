import numpy as np
import pytest

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.ceilings.sampling import sampled_unit

RANDOM = np.random.default_rng(0)


def with_sizes(sizes, senses=False, **options):
    texts = np.repeat(np.arange(len(sizes)), sizes)
    return make_sample(texts, RANDOM.integers(3, size=len(texts)) + 3 * texts * senses, **options)


@pytest.mark.parametrize(
    ("sample", "unit"),
    [
        (with_sizes([5] * 300), "texts"),
        (with_sizes([1000] * 30), "texts"),
        (with_sizes(RANDOM.integers(1, 101, 300)), "texts"),
        (with_sizes([1] * 5000 + [2] * 300), "texts"),
        (with_sizes([1, 2, 5] * 90 + [100] * 15), "texts"),
        (with_sizes([100] * 10), "rows"),
        (with_sizes([100] * 160, senses=True), "rows"),
        (with_sizes(200 // np.arange(1, 200)), "rows"),
        (with_sizes(RANDOM.poisson(600, 50)), "rows"),
        (with_sizes([5] * 300, groups=np.arange(1500) % 5), "rows"),
        (with_sizes([100] * 10, sampled="texts"), "texts"),
    ],
)
def test_what_was_sampled(sample, unit):
    assert sampled_unit(sample) == unit
