import numpy as np
import pytest

from gibbsvec.embed.project.forms import form_axes
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.vectors.lengths import unit_rows


def test_the_axes_are_those_that_part_the_forms_of_a_word():
    rng = np.random.default_rng(0)
    meanings = np.pad(rng.standard_normal((300, 60)), ((0, 0), (2, 0)))
    forms = np.pad([[1, 1], [1, -1], [-1, 1], [-1, -1]], ((0, 0), (0, 60))) * 0.8
    words = (meanings[:, None] + forms).reshape(-1, 62) + 0.05 * rng.standard_normal((1200, 62))
    assert words[:, :2].var(axis=0).max() < words[:, 2:].var(axis=0).min()

    axes = form_axes(unit_rows(rng.permutation(words)).astype(np.float32), 2, LocalExecutor(2))
    assert np.linalg.svd(axes[:2], compute_uv=False) == pytest.approx(1, abs=0.01)
