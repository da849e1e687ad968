from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec import InputError
from gibbsvec.analysis import fano_ceiling, joint_information, list_fano_ceiling, unbounded_ceiling

ROUNDING = 1e-7  # the bound is flat in p at chance, so it magnifies the entropy's rounding


def random_joint(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 9, size=3)
    return random.dirichlet(np.full(shape.prod(), random.choice([0.03, 0.3, 30]))).reshape(shape)


@pytest.mark.parametrize(
    ("entropy", "meanings", "expected"),
    [
        (1.0 * log2(10), 10, 0.1),
        (0.8 * log2(10), 10, 0.476605),
        (0.6 * log2(10), 10, 0.662283),
        (0.4 * log2(10), 10, 0.805226),
        (0.2 * log2(10), 10, 0.918711),
        (0, 10, 1),
        (0.5, 2, 0.889972),
        (1, 2, 0.5),
        (0, 1, 1),
        (0.5, 12, 0.944674),
        (6, 3253, 0.570221),
    ],
)
def test_theorem_1(entropy, meanings, expected):
    assert fano_ceiling(entropy, meanings) == pytest.approx(expected, abs=1e-6)


def test_list_fano():
    assert list_fano_ceiling(6, 100, 10) == pytest.approx(0.469796, abs=1e-6)
    assert list_fano_ceiling(log2(10), 100, 10) == 1
    assert list_fano_ceiling(2, 4, 9) == 1
    assert list_fano_ceiling(log2(100), 100, 70) == pytest.approx(0.7)


@pytest.mark.parametrize("arguments", [(-1, 4), (2.1, 4), (float("nan"), 4), (0, 0)])
def test_impossible_entropies_are_refused(arguments):
    with pytest.raises(InputError):
        fano_ceiling(*arguments)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_no_list_of_guesses_beats_list_fano(seed, guesses):
    joint = random_joint(seed)
    information, meanings = joint_information(joint), joint.shape[1]
    for table, entropy in (
        (joint.sum(axis=2), information.given_utterance_bits),
        (joint, information.given_both_bits),
    ):
        best = np.sort(table, axis=1)[:, -guesses:].sum()
        assert list_fano_ceiling(entropy, meanings, guesses) >= best - ROUNDING


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 3))
def test_no_decoder_of_a_long_tail_beats_the_unbounded_ceiling(seed, kept, guesses):
    random = np.random.default_rng(seed)
    joint = random.gamma(0.5, size=(4, 2000)) / np.arange(1, 2001) ** random.uniform(0.5, 2)
    joint /= joint.sum()
    inside = joint[:, :kept].sum()
    entropy = joint_information(joint[:, :kept] / inside).given_utterance_bits
    best = np.sort(joint, axis=1)[:, -guesses:].sum()
    assert unbounded_ceiling(entropy, kept, 1 - inside, guesses) >= best - ROUNDING


def test_the_unbounded_ceiling_sharpens_corollary_1_1():
    ceiling = unbounded_ceiling(6, 3253, outside=0.1)
    assert ceiling == pytest.approx(0.1 + 0.9 * 0.570221, abs=1e-6)
    assert ceiling < 1 - 0.9 * (6 - 1) / log2(3252)
