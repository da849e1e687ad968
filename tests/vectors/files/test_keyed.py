"""A pickle's code runs only when the user says that they trust it."""

import pickle
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import typer
from gensim.models import Word2Vec
from hypothesis import given
from hypothesis import strategies as st

import gibbsvec
from gibbsvec import InputError, export, load
from gibbsvec.cli.main import app
from gibbsvec.evaluate import Similarities, evaluate

VECTORS = (["a", "b", "c"], np.array([[1, 0], [1, 1], [0, 1]], np.float32))
RATED = Similarities("rated", [("a", "b", 2), ("a", "c", 1)])


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def pickled(tmp_path):
    load(VECTORS).to_gensim().save(str(tmp_path / "x.model"))
    return tmp_path / "x.model"


@pytest.mark.parametrize("name", ["x.model", "x.kv", "x.pkl", "x.bin", "x.vec", "x"])
@pytest.mark.parametrize("protocol", [0, 2, 4])
def test_no_code_runs_unasked(tmp_path, name, protocol):
    keyed = load(VECTORS).to_gensim()
    keyed.note = Touch(tmp_path / "ran")
    (tmp_path / name).write_bytes(pickle.dumps(keyed, protocol))
    with pytest.raises(InputError, match="--trust-pickle"):
        load(tmp_path / name)
    assert not (tmp_path / "ran").exists()
    assert load(tmp_path / name, trust_pickle=True).words == VECTORS[0]
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["x.bin", "x.kv"])
def test_trust_opens_a_model_with_arrays_beside_it(tmp_path, name):
    model = Word2Vec([["a", "b", "a"]], min_count=1, vector_size=4, workers=1)
    (model.wv if name == "x.kv" else model).save(str(tmp_path / name), sep_limit=1)
    with pytest.raises(InputError, match="--trust-pickle"):
        load(tmp_path / name)
    np.testing.assert_array_equal(load(tmp_path / name, trust_pickle=True)["b"], model.wv["b"])
    next(tmp_path.glob("*.vectors.npy")).unlink()
    with pytest.raises(InputError, match=r"needs .*vectors\.npy"):
        load(tmp_path / name, trust_pickle=True)


def test_a_plain_kv_file_needs_no_trust(tmp_path):
    """As gensim saves it, and so as 0.3.0 exported it."""
    keyed = load(VECTORS).to_gensim()
    keyed.vectors = np.asfortranarray(keyed.vectors)
    keyed.save(str(tmp_path / "x.kv"))
    np.testing.assert_array_equal(load(tmp_path / "x.kv").vectors, VECTORS[1])


def test_an_export_does_not_record_where_it_was_made(tmp_path):
    export(VECTORS, tmp_path / "x.kv")
    assert tmp_path.name.encode() not in (tmp_path / "x.kv").read_bytes()


@given(share=st.floats(0, 1), byte=st.integers(0, 127))
def test_a_changed_kv_file_is_read_or_refused(tmp_path_factory, share, byte):
    content = bytearray(pickle.dumps(load(VECTORS).to_gensim(), 4))
    content[int(share * (len(content) - 1))] = byte
    path = tmp_path_factory.mktemp("changed") / "x.kv"
    path.write_bytes(content)
    with suppress(InputError):
        assert np.isfinite(load(path).vectors).all()


@pytest.mark.parametrize(
    "use",
    [
        lambda path, **trust: export(path, path.with_suffix(".vec"), **trust),
        lambda path, **trust: gibbsvec.plot(path, "a", top=1, **trust),
        lambda path, **trust: evaluate(path, RATED, resamples=0, **trust),
        lambda path, **trust: gibbsvec.TextVectorizer(path, **trust).fit(["a"]),
    ],
    ids=["export", "plot", "evaluate", "TextVectorizer"],
)
def test_each_function_takes_trust_for_one_call(pickled, use):
    use(pickled, trust_pickle=True)
    with pytest.raises(InputError, match="trust_pickle=True"):
        use(pickled)


def test_compare_takes_trust(pickled):
    pytest.importorskip("torch")
    with pytest.raises(InputError, match="trust_pickle=True"):
        gibbsvec.analysis.compare("topics", pickled, probes="ridge")
    assert gibbsvec.analysis.compare("topics", pickled, probes="ridge", trust_pickle=True).families


def test_each_command_that_loads_vectors_takes_trust(pickled, run_cli):
    commands = typer.main.get_command(app).commands.items()
    have = {
        name for name, command in commands if "trust_pickle" in [p.name for p in command.params]
    }
    assert have >= {"similar", "analogy", "plot", "export", "evaluate", "compare", "reproduce"}
    assert "encode" not in have
    assert "--trust-pickle" in run_cli("similar", pickled, "a").stderr
    assert run_cli("similar", pickled, "a", "--trust-pickle").stdout.startswith("b\t")
