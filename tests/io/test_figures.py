import pytest
from matplotlib.figure import Figure

from gibbsvec import InputError
from gibbsvec.io.figures import save_figure


def drawn(size):
    figure = Figure(figsize=(size, size))
    figure.text(0.5, 0.5, "gibbsvec " * size)
    return figure


@pytest.mark.parametrize("name", ["x.png", "x.svg", "X.PDF"])
def test_a_figure_replaces_only_one_of_ours(tmp_path, name):
    path = tmp_path / name
    save_figure(drawn(1), path)
    first = path.read_bytes()
    save_figure(drawn(2), path)
    assert path.read_bytes() != first
    drawn(1).savefig(path)
    for theirs in (path.read_bytes(), b"%PDF-1.5\nA thesis that embeds " + first):
        path.write_bytes(theirs)
        with pytest.raises(InputError, match="not a figure that gibbsvec drew"):
            save_figure(drawn(1), path)
        assert path.read_bytes() == theirs
