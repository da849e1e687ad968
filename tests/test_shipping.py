"""The recipes of docs/shipping.md, run as they are written, with the real libraries."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gibbsvec
from gibbsvec import Embedding, InputError, export
from gibbsvec.corpus import TextSettings

PAGE = (Path(__file__).parent.parent / "docs" / "shipping.md").read_text(encoding="utf-8")


@pytest.fixture
def model(tmp_path, monkeypatch, topics):
    """Saved as `model` in the working folder. The words of a topic are near one another."""
    words = ["the", "and", "a", *(word for topic in topics for word in topic)]
    random = np.random.default_rng(0)
    centres = random.normal(size=(1 + len(topics), 16)).repeat([3, *map(len, topics)], axis=0)
    vectors = (centres + 0.3 * random.normal(size=centres.shape)).astype(np.float32)
    embedding = Embedding(
        words, vectors, 10_000 // np.arange(1, len(words) + 1) ** 2, TextSettings()
    )
    monkeypatch.chdir(tmp_path)
    embedding.save("model")
    return embedding


def follow(heading):
    """Run the code under a heading, and return its variables."""
    section, variables = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0], {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, variables)
            continue
        for line in code.splitlines():
            subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True)
    return variables


def in_projector(folder):
    """The vectors and the lines of labels that TensorBoard serves to its page."""
    pytest.importorskip("tensorboard")
    from tensorboard.plugins.base_plugin import TBContext
    from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
    from werkzeug.test import Client

    routes = ProjectorPlugin(TBContext(logdir=str(folder))).get_plugin_apps()
    info, tensor, labels = (
        Client(routes[route]).get("/?run=.&name=words").data
        for route in ("/info", "/tensor", "/metadata")
    )
    shape = json.loads(info)["embeddings"][0]["tensorShape"]
    return np.frombuffer(tensor, np.float32).reshape(shape), labels.decode().splitlines()


def test_projector(model):
    follow("TensorBoard's projector")
    vectors, labels = in_projector(Path("projector").resolve())
    np.testing.assert_array_equal(vectors, model.vectors)
    assert labels[:2] == ["word\tcount", "the\t10000"] and len(labels) == 1 + len(model)


def test_odd_words_keep_their_places_in_the_projector(tmp_path):
    export(
        (["a\tb", "", "x\ny", "new york", "日本"], np.eye(5)), tmp_path / "p", format="projector"
    )
    assert in_projector(tmp_path / "p")[1] == [r"'a\tb'", "''", r"'x\ny'", "new york", "日本"]


def test_sentence_transformers_and_model2vec(model):
    pytest.importorskip("sentence_transformers")
    pytest.importorskip("model2vec")
    found = follow("sentence-transformers and model2vec")
    expected = model.embed(found["texts"], pooling="fixed")
    for name in ("embeddings", "the_same"):
        np.testing.assert_allclose(found[name], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t ﬁle Cafe\u0301™, unheard!", ["don't", "file", "café"]),
        ("COVID-19 (covid-20) in New  York", ["covid-19", "covid", "new_york"]),
        ("ΟΔΟΣ İz हिन्दी", ["οδος", "iz", "हिन्दी"]),
        ("我们是file🙂", ["我们", "是", "file", "🙂"]),
        ("discovid-19, [UNK]", []),
    ],
)
def test_the_model2vec_tokenizer_finds_the_vocabularys_words(tmp_path, text, words):
    library = pytest.importorskip("model2vec")
    known = "don't file café covid-19 covid new_york new οδος iz हिन्दी 我们 我 是 🙂 ,".split()  # noqa: SIM905
    embedding = Embedding(known, np.eye(len(known), dtype="f4"), settings={"phrases": True})
    export(embedding, tmp_path / "static", format="model2vec")
    vector = library.StaticModel.from_pretrained(tmp_path / "static").encode(text)
    assert {known[row] for row in np.flatnonzero(vector)} == set(words)


def test_a_model2vec_folder_is_a_family(model):
    pytest.importorskip("sentence_transformers")
    from gibbsvec.analysis import Inputs, TransformerFeaturizer

    export("model", "static", format="model2vec")
    (features,) = TransformerFeaturizer("static").featurize(Inputs(["River", "?"])).views.values()
    expected = model.embed("river")
    np.testing.assert_allclose(features, [expected, 0 * expected], atol=1e-6)


def test_a_folder_replaces_only_an_export_of_its_format(model):
    for _ in range(2):
        export("model", "projector", format="projector")
    with pytest.raises(InputError, match="not a gibbsvec projector export"):
        export("model", "model", format="projector")
    with pytest.raises(InputError, match="projector or model2vec"):
        export("model", "x.bin", format="bin")


def test_spacy_finds_capitalised_words(model):
    pytest.importorskip("spacy")
    found = follow("spaCy")
    np.testing.assert_array_equal(found["doc"][1].vector, model["river"])
    assert found["similarity"] == pytest.approx(dict(model.similar("river"))["lake"], abs=1e-5)


def test_pytorch(model):
    pytest.importorskip("torch")
    found = follow("A trainable layer in PyTorch")
    np.testing.assert_allclose(found["tuned"]["river"], 0.8 * model["river"], rtol=1e-5)
    np.testing.assert_array_equal(found["model"].vectors, model.vectors)


def test_a_layer_that_shares_a_mapped_models_vectors_can_be_trained(model):
    pytest.importorskip("torch")
    recipe = re.search(r"```python\n(import gibbsvec\nimport torch.*?)```", PAGE, re.DOTALL)[1]
    shared = recipe.replace("torch.tensor(model.vectors)", "torch.from_numpy(model.vectors)")
    assert shared != recipe
    subprocess.run([sys.executable, "-c", shared], check=True)  # apart, since it could crash
    np.testing.assert_array_equal(gibbsvec.load("model").vectors, model.vectors)


def test_faiss(model):
    pytest.importorskip("faiss")
    found = follow("FAISS")
    words, cosines = zip(*model.similar("river", 5), strict=True)
    assert found["nearest"] == ["river", *words]
    np.testing.assert_allclose(found["cosines"][0, 1:], cosines, atol=1e-5)
