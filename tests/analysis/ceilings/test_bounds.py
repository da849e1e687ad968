import csv

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.stats import binomtest, chi2

from benchmarks.ceiling_coverage import clouds, favourites
from gibbsvec.analysis import certified_ceiling, held_out_floor, make_sample, measure_ceiling
from gibbsvec.analysis.ceilings.intervals import accuracy_interval, upper_limit
from gibbsvec.analysis.ceilings.lookup import best_lookup, is_hit
from gibbsvec.analysis.ceilings.reading import read_sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.ceilings.splits import split_counts
from gibbsvec.analysis.tasks.colors import read_rounds


@pytest.mark.parametrize(("hits", "size"), [(0, 1), (1, 1), (3, 10), (0, 50), (850, 1000)])
def test_intervals_match_scipy(hits, size):
    assert accuracy_interval(hits, size) == pytest.approx(binomtest(hits, size).proportion_ci())


def test_groups_get_hoeffdings_limit():
    p = upper_limit(600, 1000, 0.95, largest_group=20)
    divergence = 0.6 * np.log(0.6 / p) + 0.4 * np.log(0.4 / (1 - p))
    assert p > 0.6
    assert np.exp(-50 * divergence) == pytest.approx(0.05)
    assert upper_limit(0, 10, 0.95, largest_group=10) == pytest.approx(0.95)
    assert upper_limit(999, 1000, 0.95, largest_group=1000) == 1


def test_well_sampled_classes_are_bounded_closely():
    sample = favourites(np.random.default_rng(0), rows=30_000, types=50)
    assert 0.62 < held_out_floor(sample) < 0.64 < certified_ceiling(sample) < 0.66


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_well_sampled_points_are_bounded_closely(dimensions):
    sample = clouds(np.random.default_rng(0), rows=30_000, types=5, dimensions=dimensions)
    epsilon = chi2.ppf(0.5, dimensions) ** 0.5
    assert 0.48 < held_out_floor(sample, epsilon) < 0.5 < certified_ceiling(sample, epsilon) < 0.52


def test_an_unseen_utterance_gets_the_commonest_meaning():
    sample = make_sample(np.arange(3000), np.arange(3000) % 10 > 0)
    assert 0.86 < held_out_floor(sample) < 0.9
    assert certified_ceiling(sample) == 1


def test_a_useless_context_does_not_sink_the_floor():
    random = np.random.default_rng(0)
    plain = favourites(random, rows=6000, types=5)
    sample = make_sample(plain.utterances, plain.meanings, contexts=random.integers(500, size=6000))
    assert held_out_floor(sample, with_context=True) > 0.6


def test_a_count_is_split_binomially():
    parts = split_counts(make_sample(["a"], ["b"], [100_000]), (7, 1, 2))
    assert np.sum(parts) == 100_000
    assert np.ravel(parts) == pytest.approx([70_000, 10_000, 20_000], abs=600)


@pytest.mark.parametrize("n_groups", [1, 2, 3, 4, 100])
def test_groups_stay_whole_and_reach_every_part(n_groups):
    groups = np.arange(600) % n_groups
    parts = split_counts(make_sample(groups, groups, groups=groups), (7, 1, 2))
    assert (np.sum(parts, axis=0) == 1).all()
    assert sum(len(set(groups[part > 0])) for part in parts) == n_groups
    assert sum(part.any() for part in parts) == min(n_groups, 3)


def test_homographs(shared_data):
    rows = []
    for path in sorted((shared_data / "meaning/homographs").glob("*/*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file, delimiter="\t")
    columns = ([row[name] for row in rows] for name in ("homograph", "wordid"))
    summary = measure_ceiling(make_sample(*columns))
    assert summary.observations == 16_102
    assert (summary.bounds[0].lookup, summary.ceiling) == pytest.approx((0.8501, 0.8547), abs=5e-5)


def test_xkcd_floor_and_ceiling_meet(shared_data):
    path = shared_data / "meaning/xkcd-colour-names.parquet"
    summary = measure_ceiling(path, meaning="L,a,b", count="count", epsilon=20)
    assert summary.observations == 2_677_400
    # .378 is the best with centres on the data's own grid; others hold more of its points.
    assert 0.378 < summary.floor < summary.ceiling < summary.floor + 0.01


def test_simple_answers_to_xkcd_names(shared_data):
    columns = ColumnSettings(meaning="L,a,b", count="count")
    sample = read_sample(shared_data / "meaning/xkcd-colour-names.parquet", columns, points=True)
    sums = [np.bincount(sample.utterances, axis * sample.counts) for axis in sample.targets.T]
    means = np.column_stack(sums) / sample.utterance_counts()[:, None]
    hits = sample.counts @ is_hit(means[sample.utterances], sample.targets, 20)
    assert hits / sample.size == pytest.approx(0.372, abs=5e-4)
    tree = KDTree(sample.points)
    near = tree.sparse_distance_matrix(tree, 19.99, output_type="ndarray")
    balls = csr_array((np.ones(len(near)), (near["i"], near["j"])))
    counts = csr_array((sample.counts, (sample.meanings, sample.utterances))).toarray()
    assert (balls @ counts).max(axis=0).sum() / sample.size == pytest.approx(0.378, abs=5e-4)


def test_colours(shared_data):
    rounds = read_rounds(shared_data / "meaning/colors/filteredCorpus.csv")
    sample = read_sample(rounds, ColumnSettings(meaning="L,a,b"), points=True)
    lookup = best_lookup(sample, 0.2)
    assert sample.size == 42_309
    assert sample.singleton_share() == pytest.approx(0.33, abs=0.015)
    assert 0.851 < lookup.hits / sample.size <= lookup.most_hits / sample.size < 0.875
