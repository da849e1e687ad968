from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec import InputError
from gibbsvec.analysis import best_lookup, list_fano_ceiling, make_sample
from gibbsvec.analysis.ceilings.information import plug_in_entropy
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.points import balls, grid
from gibbsvec.analysis.ceilings.points.ball_bounds import bound_by_pairs

seeds = st.integers(0, 10**6)


def fullest_disc(points, counts, epsilon):
    """Some fullest disc is centred on a point, or has two points just inside its rim."""
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    centres = list(points)
    for a, b in combinations(points, 2):
        half = np.linalg.norm(b - a) / 2
        if 0 < half < (radius := epsilon * (1 - 1e-9)):
            across = (
                np.array([a[1] - b[1], b[0] - a[0]]) / (2 * half) * (radius**2 - half**2) ** 0.5
            )
            centres += [(a + b) / 2 + across, (a + b) / 2 - across]
    distances = np.linalg.norm(np.array(centres)[:, None] - points, axis=2)
    return ((distances < epsilon * (1 - 1e-12)) @ counts).max()


def random_language(seed):
    """A small language on a line or a plane, half of the time on a lattice."""
    random = np.random.default_rng(seed)
    rows, dimensions = random.integers(1, 45), random.integers(1, 3)
    points, epsilon = random.normal(size=(rows, dimensions)) * 2, random.uniform(0.1, 2)
    if seed % 2:
        points, epsilon = points.round(), random.choice([0.5, 1, 1.5, 2])
    sample = make_sample(random.integers(2, size=rows), points, random.integers(1, 4, size=rows))
    each = [sample.utterances == code for code in np.unique(sample.utterances)]
    best = sum(fullest_disc(points[own], sample.counts[own], epsilon) for own in each)
    return sample, float(epsilon), best


def one_utterance(points, counts=None):
    return make_sample(np.zeros(len(points)), np.array(points, float), counts)


@given(st.lists(st.tuples(*[st.integers(0, n) for n in (9, 4, 3)]), min_size=1, max_size=90))
def test_classes_match_counting_by_hand(rows):
    rows = [*rows, (0, 0, 1)]
    totals = Counter()
    for utterance, meaning, count in rows:
        totals[utterance, meaning] += count
    expected = sum(max(totals[u, m] for m in range(5)) for u in range(10))
    sample = make_sample(*map(list, zip(*rows, strict=True)))
    lookup = best_lookup(sample)
    assert lookup.hits == lookup.most_hits == expected
    assert sample.counts @ is_hit(lookup.answers[sample.utterances], sample.meanings) == expected


@given(seeds)
def test_balls_match_the_exact_answer(seed):
    sample, epsilon, best = random_language(seed)
    lookup = best_lookup(sample, epsilon)
    answered = is_hit(lookup.answers[sample.utterances], sample.targets, epsilon)
    assert sample.counts @ answered == lookup.hits <= best <= lookup.most_hits <= best + 1


@given(seeds)
def test_list_fano_on_the_grid_is_never_below_the_best_accuracy(seed):
    sample, epsilon, best = random_language(seed)
    cells = grid.make_grid(sample.points, epsilon)
    entropy = plug_in_entropy(cells.quantize(sample))
    assert list_fano_ceiling(entropy, cells.n_cells, cells.list_size) >= best / sample.size


@given(seeds, st.integers(1, 2))
def test_list_fano_holds_where_it_is_nearly_tight(seed, dimensions):
    """Uniform meanings, with a share of them moved into one ball."""
    random = np.random.default_rng(seed)
    points = np.indices([48] * dimensions).reshape(dimensions, -1).T / 4
    epsilon = random.choice([0.5, 1, 1.1, 2])
    inside = is_hit(points[random.integers(len(points))] + random.random() / 4, points, epsilon)
    sample = one_utterance(points, 1 + inside * random.integers(200))
    cells = grid.make_grid(points, epsilon)
    entropy = plug_in_entropy(cells.quantize(sample))
    accuracy = sample.counts @ inside / sample.size
    assert list_fano_ceiling(entropy, cells.n_cells, cells.list_size) >= accuracy


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_no_ball_meets_more_cells_than_the_list_size(dimensions):
    corners = np.array(list(product(range(12), repeat=dimensions)))
    cells = grid.make_grid(corners.astype(float), 4)
    met = [
        (np.linalg.norm(np.clip(centre, corners, corners + 1) - centre, axis=1) < 4).sum()
        for centre in 5 + np.random.default_rng(0).random((300, dimensions))
    ]
    assert max(met) <= cells.list_size <= max(met) * 1.15


def test_a_grid_past_its_limits_is_coarsened():
    points = np.random.default_rng(0).random((50, 300)) * np.arange(300)
    cells = grid.make_grid(points, 1e-9)
    assert len(cells.axes) == grid.MAX_GRID_AXES
    assert cells.axes.min() > 250
    assert cells.list_size < cells.n_cells <= grid.MAX_GRID_CELLS
    assert len(np.unique(cells.quantize(one_utterance(points)).meanings)) == 50


@pytest.mark.parametrize(
    ("points", "epsilon", "expected"),
    [
        ([[0], [1]], 0.5, 1),
        ([[0], [1]], 0.5001, 2),
        ([[0, 0], [6, 8]], 5.01, 2),
        (list(product(range(6), repeat=2)), 0.5, 1),
        (list(product(range(6), repeat=2)), 1, 4),
        (list(product(range(0, 20, 5), repeat=3)), 2.5, 1),
        ([[1e15], [1e15 + 1], [-1e15]], 1, 2),
    ],
)
def test_a_hit_is_strictly_within_epsilon(points, epsilon, expected):
    lookup = best_lookup(one_utterance(points), epsilon)
    assert lookup.hits == lookup.most_hits == expected


@given(st.integers(-30, 30))
def test_rounding_of_decimal_ties_cannot_beat_the_bound(tenths):
    points = np.arange(tenths - 1, tenths + 2)[:, None] / 10
    centres = points[1] + np.spacing(points[1]) * np.arange(-8, 9)[:, None]
    luckiest = is_hit(centres[:, None], points, 0.1).sum(axis=1).max()
    assert best_lookup(one_utterance(points), 0.1).most_hits >= luckiest


@given(seeds, st.sampled_from([3, 5, 8, 9, 40]))
def test_points_planted_on_a_rim_all_count(seed, dimensions):
    random = np.random.default_rng(seed)
    points = random.normal(size=(12, dimensions))
    points *= (1 - 1e-9) / np.linalg.norm(points, axis=1, keepdims=True)
    points[8:] *= random.uniform(1, 3)
    counts = random.integers(1, 5, size=12)
    assert best_lookup(one_utterance(points + 0.3, counts), 1).most_hits >= counts[:8].sum()
    assert bound_by_pairs(points.T.copy(), counts, 1.0) >= counts[:8].sum()


def test_many_dimensions_still_give_a_useful_bound():
    random = np.random.default_rng(0)
    cluster = random.choice(3, size=2500, p=[0.5, 0.3, 0.2])
    points = random.normal(size=(3, 50))[cluster] + random.normal(size=(2500, 50)) / 10
    lookup = best_lookup(one_utterance(points), 1.5)
    assert lookup.hits == lookup.most_hits == np.sum(cluster == 0)


def test_a_search_that_runs_out_of_work_is_looser_and_valid(monkeypatch):
    sample = one_utterance(np.random.default_rng(0).random((2000, 3)))
    full = best_lookup(sample, 0.3)
    monkeypatch.setattr(balls, "_WORK_PER_POINT", (600, 600))
    hurried = best_lookup(sample, 0.3)
    assert hurried.hits <= full.most_hits < hurried.most_hits < sample.size


def test_points_and_epsilon_go_together():
    with pytest.raises(InputError, match="epsilon"):
        best_lookup(one_utterance([[0]]))
    with pytest.raises(InputError, match="epsilon"):
        best_lookup(make_sample(["a"], ["b"]), 1)
