from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

pytest.importorskip("torch")

from gibbsvec.analysis import compare, load_probe, measure_ceiling
from gibbsvec.analysis.comparison import family, run, scoring
from gibbsvec.analysis.featurizers.static import WordVectors
from gibbsvec.runtime import errors
from gibbsvec.runtime.errors import InputError

QUICK = {"probes": "ridge", "benchmark": "none"}
WORDS = ["ant", "bee", "cat", "dog"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def table():
    """A word means itself 80% of the time, and else the next word, which its context shows."""
    random = np.random.default_rng(0)
    said, shifted = random.integers(4, size=6000), random.random(6000) < 0.2
    meant = (said + shifted) % 4
    return pa.table(
        {
            "utterance": np.array(WORDS)[said],
            "meaning": np.array(WORDS)[meant],
            "context": np.where(shifted, "next", "same"),
            "x": meant + random.uniform(-0.2, 0.2, 6000),
            "y": random.uniform(-0.2, 0.2, 6000),
            "speaker": random.integers(100, size=6000).astype(str),
        }
    )


class Layers:
    """A user's featurizer. Layer 1 tells the four words apart, and layers 0 and 2 only two."""

    name = "layers"

    def featurize(self, inputs):
        identity = np.eye(4)[[WORDS.index(text) for text in inputs.texts]]
        return np.stack([identity * [1, 0, 0, 0], identity, identity * [0, 1, 0, 0]])


def test_the_error_is_put_where_it_arises(table):
    merging = (WORDS, np.eye(2, dtype=np.float32)[[0, 1, 0, 1]])
    curved = (WORDS, np.arange(4, dtype=np.float32)[:, None])  # ridge cannot pick a middle class
    families = {"whole": "tfidf", "merging": merging, "on a line": WordVectors(curved, "", "mean")}
    comparison = compare(table, families, **QUICK)
    limits = comparison.limits[0]
    assert limits.floor < 0.8 < limits.ceiling == measure_ceiling(table).ceiling
    whole, merged, line = map(comparison.error_split, families)
    assert whole.language[0] < 0.2 < whole.language[1] < 0.24
    assert whole.collisions == (0, 0) and whole.unread[1] < 0.06
    assert 0.3 < merged.collisions[0] < 0.4 < merged.collisions[1] < 0.47
    assert line.collisions == (0, 0) and line.unread[0] > 0.1


def test_context_moves_the_ceiling_and_the_accuracy(table):
    comparison = compare(table, "tfidf", context="context", with_context=True, seeds=1)
    limits = comparison.limits[0]
    assert limits.without_context[1] < 0.82 and limits.floor > 0.99
    assert comparison.families["tfidf"].accuracy.value == 1


def test_the_output_holds_results_predictions_and_probes(table, tmp_path):
    options = {"meaning": "x,y", "epsilon": "0.6,0.1", "group": "speaker"}
    comparison = compare(table, [Layers()], tmp_path / "out", **options, **QUICK)
    results = pq.read_table(tmp_path / "out" / "results.parquet").to_pylist()
    assert [(r["layer"], r["epsilon"], r["selected"]) for r in results] == [
        (layer, epsilon, layer == 1) for layer in range(3) for epsilon in (0.6, 0.1)
    ]
    assert all(row["accuracy"] <= row["test_lookup"] for row in results)

    rows = pq.read_table(tmp_path / "out" / "predictions.parquet").to_pydict()
    assert np.average(rows["hit"], weights=rows["test"]) == pytest.approx(results[2]["accuracy"])
    speakers = np.array(table["speaker"])
    parts = [set(speakers[np.array(rows[part]) > 0]) for part in ("train", "validation", "test")]
    assert sum(map(len, parts)) == 100
    probe = load_probe(tmp_path / "out" / "probe-1-layers.npz")
    inputs = replace(comparison.task.inputs, texts=rows["text"])
    np.testing.assert_allclose(
        probe.predict(Layers().featurize(inputs)[1]), rows["prediction"], atol=1e-6
    )


def test_a_second_run_computes_only_what_is_new(table, monkeypatch, tmp_path):
    probed, real = [], family.probe_family
    monkeypatch.setattr(
        family, "probe_family", lambda name, *a: probed.append(name) or real(name, *a)
    )
    file = tmp_path / "vectors.vec"
    file.write_text("2 2\nant 1 0\nbee 0 1\n")
    first = compare(table, ["tfidf", file], **QUICK)
    monkeypatch.setattr(run, "measure_limits", None)
    second = compare(table, ["tfidf", file, "random"], **QUICK)
    assert probed == ["tfidf", str(file), "random"]
    assert all(second.families[name].scores == one.scores for name, one in first.families.items())
    assert second.families[str(file)].scores.coverage == pytest.approx(0.5, abs=0.02)

    file.write_text("2 2\nant 1 0\ncat 0 1\n")
    compare(table, ["tfidf", file], **QUICK)
    assert probed[3:] == [str(file)]


def test_a_seed_fixes_the_result(table, monkeypatch, tmp_path):
    def results(seed, cache):
        monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / cache))
        return compare(table, "random", seed=seed, **QUICK).predictions

    assert results(1, "a").equals(results(1, "b"))
    assert not results(1, "a").equals(results(2, "a"))


def test_beating_the_best_lookup_table_is_reported_as_a_bug(table, monkeypatch, tmp_path):
    real = scoring.measure
    monkeypatch.setattr(scoring, "measure", lambda s, _, *rest: real(s, s.targets, *rest))
    with pytest.raises(RuntimeError, match="no lookup table"):
        compare(table, "tfidf", tmp_path / "out", **QUICK)
    assert not (tmp_path / "out").exists()


def test_one_class_and_no_known_word(table):
    constant = table[:50].set_column(1, "meaning", pa.array(["same"] * 50))
    result = compare(constant, (["zebra"], np.ones((1, 2))), seeds=1, benchmark="none")
    assert result.families["vectors"].accuracy.value == 1
    assert result.families["vectors"].scores.coverage == 0


def test_mistakes_stop_the_run_before_any_work(table, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "measure_limits", None)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a gibbsvec comparison"):
        compare(table, "tfidf", tmp_path)
    with pytest.raises(InputError, match="is not a folder"):
        compare(table, ["tfidf", f"hf:{tmp_path / 'typo'}"])
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(errors.MissingExtraError, match="'probe' extra"):
        compare(table, "tfidf")


def test_the_command_compares_a_transformer_with_its_control(run_cli, tmp_path):
    from tests.transformer import tiny_models as tiny

    spec = "hf:" + tiny.save_model(tiny.make_model("llama3"), tmp_path / "llama")
    said = ["dark blue", "pale blue", "dark green", "the green one"] * 30
    columns = {"said": said, "meant": ["blue" if "blue" in text else "green" for text in said]}
    pyarrow.csv.write_csv(pa.table(columns), tmp_path / "table.csv")
    done = run_cli(
        *("compare", tmp_path / "table.csv", "--utterance", "said", "--meaning", "meant"),
        *("--family", spec, "--random-weights", "--probes", "ridge", "-o", tmp_path / "out"),
    )
    assert done.returncode == 0, done.stderr
    assert "100.0%" in done.stdout and "report.html" in done.stderr
    results = pq.read_table(tmp_path / "out" / "results.parquet")
    assert results["family"].to_pylist() == [spec] * 3 + [f"{spec} (random weights)"] * 3
