"""States as gibbsvec extracts them, and the check against lone passes."""

import numpy as np

from gibbsvec.analysis import Inputs, TransformerFeaturizer, TransformerSettings
from tests.transformer import tiny_models as tiny

TEXTS = [
    "blue",
    "dark blue",
    "dark green",
    "dark blue not green",
    "dark",
    "the pale one",
    " ".join(["pink", "not", "a", "light", "green"] * 6),
    "the pale green one not blue",
]


def ids_of(text):
    return [tiny.WORDS.index(word) for word in text.split()]


def extract(folder, texts=TEXTS, spans=None, random_seed=None, **settings):
    """Each pooling's states, as (layer, text, width)."""
    featurizer = TransformerFeaturizer(folder, TransformerSettings(**settings), "cpu", random_seed)
    views = featurizer.featurize(Inputs(texts, spans and np.array(spans))).views
    poolings = {view.pooling for view in views}
    return {p: np.stack([m for view, m in views.items() if view.pooling == p]) for p in poolings}


def assert_as_alone(states, model, before="<s>", after="", texts=TEXTS, tolerance=1e-4):
    for row, text in enumerate(texts):
        alone = tiny.states_alone(model, ids_of(f"{before} {text} {after}"))
        own = alone[:, len(ids_of(before)) :][:, : len(ids_of(text))]
        for pooling, expected in (("last", own[:, -1]), ("mean", own.mean(1))):
            scale = tolerance * np.abs(expected).max()
            np.testing.assert_allclose(states[pooling][:, row], expected, atol=scale)
