from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from gibbsvec import InputError, plot


@pytest.fixture
def clusters():
    random = np.random.default_rng(0)
    centres = np.repeat(random.normal(size=(3, 30)), 8, axis=0)
    words = [f"{stem}{n}" for stem in ("river", "music", "$\\frac$") for n in range(8)]
    return words, centres + 0.4 * random.normal(size=centres.shape)


def test_neighbours_lie_together_and_labels_do_not_overlap(clusters, tmp_path):
    figure = plot(clusters, ["River0", "$\\frac$0"], tmp_path / "map.svg", top=7)
    labels = figure.axes[0].texts
    assert {label.get_text() for label in labels} == {w for w in clusters[0] if "music" not in w}
    rivers = np.array(["river" in label.get_text() for label in labels])
    points = np.array([label.xy for label in labels])
    assert (
        cdist(points[rivers], points[rivers]).max() < cdist(points[rivers], points[~rivers]).min()
    )
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in labels]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert "<svg" in (tmp_path / "map.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("top", [0, 1, 2])
def test_very_few_words(clusters, top):
    assert len(plot(clusters, "river0", top=top).axes[0].texts) == 1 + top


@pytest.mark.parametrize(
    ("words", "name", "top", "message"),
    [
        (["nothing"], "map.png", 3, "unknown word 'nothing'"),
        (["river0"], "map.doc", 3, "end it in .png"),
        (["river0"], "map.png", 500, "1 to 500 words"),
    ],
)
def test_bad_input_writes_nothing(clusters, tmp_path, words, name, top, message):
    with pytest.raises(InputError, match=message):
        plot(clusters, words, tmp_path / name, top=top)
    assert not list(tmp_path.iterdir())
