from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks import ceiling_patterns as study
from gibbsvec import InputError
from gibbsvec.analysis import (
    best_lookup,
    certified_ceiling,
    describe_ceiling,
    held_out_floor,
    load_task,
    make_sample,
    measure_ceiling,
)

SAMPLES = 80
ALLOWED = binom.ppf(0.99, SAMPLES, 0.05) / SAMPLES  # 5%, and simulation error


@pytest.fixture
def random():
    return np.random.default_rng(0)


def width(sample):
    return certified_ceiling(sample) - held_out_floor(sample)


@pytest.mark.parametrize("design", [study.by_texts, study.by_rows])
@pytest.mark.parametrize(
    ("population", "classes", "labels"),
    [
        ("certain or tied", 10, 2),
        ("all alike", 2, 3),
        ("uninformative", 3, 5),
        ("rarely tied", 2, 10),
        ("varied", 3, 100),
        ("varied", 10, "mixed"),
    ],
)
def test_the_truth_is_between_floor_and_ceiling(random, design, population, classes, labels):
    drawing = design(random, study.POPULATIONS[population](random, classes), labels)
    above, below, mean_width = study.simulate(*drawing, SAMPLES)
    assert max(above, below) <= ALLOWED
    assert mean_width < 0.4


def test_the_simulation_catches_texts_taken_for_rows(random):
    draw, truth = study.by_texts(random, study.varied(random, 3), 100)
    _, below, _ = study.simulate(lambda: replace(draw(), sampled="rows"), truth, SAMPLES)
    assert below > ALLOWED


def test_patterns_beat_the_lookup_table_in_either_design(random):
    shares = study.varied(random, 3)
    for sampled in ("texts", "rows"):
        sample = replace(study.labelled(random, shares, 3), sampled=sampled)
        lookup = best_lookup(sample).hits / sample.size
        assert shares.max(axis=1).mean() < certified_ceiling(sample) < lookup - 0.02


def test_the_floor_is_near_a_constant_answers_accuracy(random):
    sample = study.labelled(random, study.uninformative(random, 2), 2)
    assert 0.67 < held_out_floor(sample) < 0.7  # pairs of labels agree 58% of the time


def test_the_order_of_rows_does_not_matter(random):
    sample = study.labelled(random, study.varied(random, 4)[:500], 5)
    order = random.permutation(len(sample.counts))
    shuffled = make_sample(
        *(it[order] for it in (sample.utterances, sample.meanings, sample.counts))
    )
    assert width(shuffled) == pytest.approx(width(sample), abs=1e-3)
    assert certified_ceiling(shuffled) == pytest.approx(certified_ceiling(sample), abs=1e-9)


def test_one_very_common_text_does_not_widen_the_bounds(random):
    shares, sizes = study.varied(random, 3)[:5000], np.full(5000, 5)
    usual = width(study.labelled(random, shares, sizes))
    sizes[0] = 2000
    assert width(study.labelled(random, shares, sizes)) < usual + 0.005


def test_labels_that_cannot_be_independent_get_the_lookup_ceiling(random):
    labels = random.random((3000, 3)) < 0.25
    disputed = labels[:, 0] != labels[:, 1]
    asked = np.column_stack([np.ones((3000, 2), bool), disputed])
    third_if_disputed = make_sample(np.nonzero(asked)[0], labels[asked])
    each_reading_once = make_sample(np.arange(2000) // 2, np.arange(2000) % 2)
    for sample in (third_if_disputed, each_reading_once):
        summary = measure_ceiling(sample)
        assert summary.floor < summary.bounds[0].lookup < summary.ceiling
        assert "agree less than independent" in describe_ceiling(summary)
    assert not measure_ceiling(make_sample(np.arange(9000) // 3, labels.ravel())).agree_too_little


def test_groups_that_hold_whole_texts_are_the_units(random):
    sample = study.labelled(random, study.varied(random, 3)[:3000], 5)
    grouped = replace(sample, groups=sample.utterances // 10)
    assert "--sampled texts" in describe_ceiling(measure_ceiling(grouped))
    assert width(sample) < width(replace(grouped, layout="raters")) < width(grouped)
    with pytest.raises(InputError, match="in one group"):
        measure_ceiling(replace(sample, groups=sample.meanings), sampled="texts")


@pytest.mark.parametrize("with_context", [False, True])
def test_circa(shared_data, with_context):
    assert width(load_task("circa", with_context=with_context).sample) <= 0.06


def test_chaosnli(shared_data, random):
    shares = study.chaosnli_shares()
    assert width(study.labelled(random, shares, 5)) <= 0.12
    assert max(study.simulate(*study.by_texts(random, shares, 100), SAMPLES)[:2]) <= ALLOWED
