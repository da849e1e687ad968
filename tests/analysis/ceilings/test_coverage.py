import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.ceiling_coverage import SCENARIOS, UNNAMED_SPEAKERS, simulate

SAMPLES = 150
ALLOWED = binom.ppf(0.995, SAMPLES, 0.05)  # 5%, and simulation error


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_truth_is_between_floor_and_ceiling(name):
    scenario = SCENARIOS[name]
    floors, ceilings = simulate(scenario, SAMPLES)
    assert np.sum(ceilings < scenario.truth) <= ALLOWED
    assert np.sum(floors > scenario.truth) <= ALLOWED


def test_the_simulation_catches_speakers_taken_as_independent():
    _, ceilings = simulate(UNNAMED_SPEAKERS, SAMPLES)
    assert np.sum(ceilings < UNNAMED_SPEAKERS.truth) > 2 * ALLOWED
