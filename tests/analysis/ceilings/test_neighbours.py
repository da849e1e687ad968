import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import norm
from sklearn.neighbors import NearestNeighbors

from gibbsvec import InputError
from gibbsvec.analysis import describe_ceiling, make_sample, measure_ceiling, neighbour_estimate

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(2, size=2000)
FEATURES = RANDOM.normal(size=(2000, 2)) + LABELS[:, None] * [2, 0]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, pd.DataFrame, lambda it: it + 1e6])
def test_the_estimate_matches_a_plain_search_and_holds_the_truth(kind):
    nearest = NearestNeighbors(n_neighbors=1).fit(FEATURES).kneighbors()[1][:, 0]
    estimate = neighbour_estimate(kind(FEATURES), LABELS)
    assert estimate.low == pytest.approx(np.mean(LABELS[nearest] == LABELS), abs=0.002)
    assert estimate.low < norm.cdf(1) < estimate.high


def test_features_that_say_nothing_give_chance():
    assert neighbour_estimate(np.ones((2000, 3)), np.sort(LABELS)).low == pytest.approx(
        0.5, abs=0.01
    )
    assert neighbour_estimate(FEATURES, RANDOM.permutation(LABELS)).low < 0.54


def test_a_text_is_not_its_own_neighbour_however_many_labels_it_has():
    assert neighbour_estimate([[0], [1]], make_sample([0, 0, 1, 1], list("aabb"))).low == 0


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        ([[0], [1]], "abc", "a row for each"),
        ([[0], [np.nan]], "ab", "NaN"),
        ([[0]], "a", "two texts"),
    ],
)
def test_bad_features_name_their_cause(features, labels, message):
    with pytest.raises(InputError, match=message):
        neighbour_estimate(features, list(labels))


def test_one_label_a_text_gets_an_estimate_and_a_second_label_a_bound():
    texts = [f"{('river', 'piano')[label]} word{number}" for number, label in enumerate(LABELS)]
    summary = measure_ceiling({"utterance": texts, "meaning": LABELS})
    assert (summary.ceiling, summary.neighbour_estimate.low) == (1, 1)
    for words in ("no bound exists", "second, independent label", "An estimate, not a bound"):
        assert words in describe_ceiling(summary)

    again = np.where(RANDOM.random(400) < 0.6, LABELS[:400], 1 - LABELS[:400])
    ids = [f"item{number}" for number in (*range(2000), *range(400))]
    summary = measure_ceiling({"utterance": ids, "meaning": np.append(LABELS, again)})
    assert summary.bounds[0].repeated.ceiling < 0.85 < summary.ceiling
    assert "On the 400 utterances with two labels" in describe_ceiling(summary)
    assert summary.neighbour_estimate is None  # ids share no word
