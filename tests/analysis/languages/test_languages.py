from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec import InputError
from gibbsvec.analysis import (
    continuous_language,
    discrete_language,
    meaning_space,
    theorem_2_figure,
)
from gibbsvec.analysis.languages.continuous import MeaningSpace


@pytest.fixture(scope="module")
def space():
    return meaning_space(0.4, size=1800)


def algorithm_1(bins, informative):
    slots, pool, utterance = {}, [], 0
    for members in (np.flatnonzero(bins == j) for j in range(bins.max() + 1)):
        named = int(informative * len(members) / 10) * 10
        for start in range(0, named, 10):
            slots |= {members[start + context]: (utterance, context) for context in range(10)}
            utterance += 1
        pool += list(members[named:])
    for i, meaning in enumerate(pool):
        slots[meaning] = utterance + i % (len(pool) // 10), i // (len(pool) // 10)
    return [slots[meaning] for meaning in range(len(bins))]


@given(st.floats(0, 1))
def test_a_discrete_language_has_the_information_asked_for(informative):
    language = discrete_language(informative)
    information = language.information()
    assert information.from_utterance_bits == pytest.approx(informative * log2(10), abs=1e-9)
    assert information.given_both_bits == pytest.approx(0, abs=1e-9)
    assert language.best_accuracy() == pytest.approx(informative + (1 - informative) / 10)


def test_samples_follow_their_language(space):
    language = discrete_language(0.3)
    shares = language.sample(10**6).counts.reshape(language.joint.shape) / 10**6
    assert shares == pytest.approx(language.joint, abs=6e-4)
    drawn = continuous_language(space, 0.5).sample(9000)
    assert np.bincount(space.bins, drawn.counts) == pytest.approx(np.full(9, 1000), abs=120)


def test_meanings_lie_evenly_around_the_packing(space):
    assert np.bincount(space.bins).tolist() == [200] * 9
    assert np.linalg.norm(space.points - space.packing[space.bins], axis=1).max() < 0.1


@pytest.mark.parametrize("informative", [0, 0.125, 0.5, 0.875, 1])
def test_continuous_languages_follow_algorithm_1_and_stay_under_list_fano(space, informative):
    language = continuous_language(space, informative)
    slots = zip(language.population.utterances, language.population.contexts, strict=True)
    assert list(slots) == algorithm_1(space.bins, informative)
    assert language.information().given_both_bits == pytest.approx(0, abs=1e-9)
    assert informative - 0.05 < language.best_accuracy()[1] <= language.list_fano()


def test_the_papers_own_language_passes_theorem_2(space):
    language = continuous_language(space, 0)
    claimed = theorem_2_figure(language.information().given_utterance_bits, 9)
    assert language.best_accuracy()[0] > claimed


def test_shared_utterances_are_informative_when_bins_outnumber_contexts():
    packing = np.indices((5, 5)).reshape(2, -1).T * 0.5 - 1
    bins = np.repeat(np.arange(25), 800)
    language = continuous_language(MeaningSpace(0.2, packing, packing[bins], bins), 0)
    assert language.information().from_utterance_bits == pytest.approx(1.32, abs=0.005)


def test_impossible_languages_are_refused(space):
    with pytest.raises(InputError, match="share"):
        discrete_language(1.5)
    with pytest.raises(InputError, match="share"):
        continuous_language(space, -1)
    with pytest.raises(InputError, match="overlap"):
        meaning_space(0.01)
