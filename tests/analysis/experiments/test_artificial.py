import csv
from functools import partial

import pytest

from gibbsvec import InputError
from gibbsvec.analysis import meaning_space, reproduce
from gibbsvec.analysis.experiments import continuous_languages, discrete_languages
from gibbsvec.analysis.experiments.decoders import DecoderGrid

SMALL = partial(DecoderGrid, learning_rates=(1e-2,), widths=(16, 32), weight_decays=(0,), seeds=1)


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]


def test_decoders_reach_the_best_accuracy_of_discrete_languages(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(discrete_languages, "GRID", SMALL(epochs=2))
    reproduce("discrete-languages", tmp_path)
    rows = results(tmp_path)
    assert [row["true_accuracy"] for row in rows] == pytest.approx([0.1, 0.28, 0.46, 0.64, 0.82, 1])
    assert all(row["best_possible"] <= row["theorem_1"] + 1e-7 for row in rows)
    assert (tmp_path / "figure-2a.png").stat().st_size


def test_decoders_of_continuous_languages_stay_under_every_ceiling(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(continuous_languages, "REDUCED_GRID", SMALL(epochs=25))
    monkeypatch.setattr(continuous_languages, "_EPSILONS", (0.4,))
    monkeypatch.setattr(continuous_languages, "meaning_space", partial(meaning_space, size=1800))
    reproduce("continuous-languages", tmp_path)
    rows = results(tmp_path)
    for row in rows:
        assert row["true_accuracy"] <= row["best_possible"] <= min(row["ceiling"], row["list_fano"])
    assert rows[0]["best_on_test"] < 0.2 < 0.95 < rows[-1]["best_on_test"]
    assert {"figure-2b.svg", "figure-4.png"} <= {path.name for path in tmp_path.iterdir()}


def test_a_decoder_passes_theorem_2_and_not_list_fano(tmp_path):
    reproduce("packing-counterexample", tmp_path)
    rows = results(tmp_path)
    assert all(row["accuracy"] <= row["list_fano"] for row in rows)
    segment, square = (row for row in rows if row["noise"] == 0)
    assert segment["accuracy"] == square["accuracy"] == 1
    assert segment["theorem_2"] == pytest.approx(0.773, abs=5e-4)
    assert square["theorem_2"] == pytest.approx(0.916, abs=0.015)  # it varies with the packing
    assert any(row["theorem_2"] < row["accuracy"] < row["list_fano"] < 0.9 for row in rows)


def test_mistakes_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="choose from discrete-languages"):
        reproduce("discrete", tmp_path / "out")
    with pytest.raises(InputError, match="--family does not apply"):
        reproduce("discrete-languages", tmp_path / "out", family=["tfidf"])
    assert not any(tmp_path.iterdir())
