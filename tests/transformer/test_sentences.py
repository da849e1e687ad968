"""sentence-transformers models, against that library's own embeddings."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from gibbsvec import InputError
from gibbsvec.evaluate import Similarities, evaluate
from tests.transformer import tiny_models as tiny
from tests.transformer.states import TEXTS, assert_as_alone, extract

library = pytest.importorskip("sentence_transformers")
modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")


@pytest.fixture
def save(tmp_path):
    def save(architecture="bert", pooling="cls", **options):
        base = tiny.save_model(tiny.make_model(architecture), tmp_path / "base", pad_token="<unk>")
        parts = [
            modules.Transformer(base, max_seq_length=35),
            modules.Pooling(tiny.WIDTH, pooling, include_prompt=False),
            modules.Dense(tiny.WIDTH, 5),
            modules.Normalize(),
        ]
        model = library.SentenceTransformer(modules=parts, **options)
        model.save(str(tmp_path / "model"), create_model_card=False)
        return model, str(tmp_path / "model")

    return save


def assert_own(states, model, texts=TEXTS, **options):
    assert list(states) == ["sentence"]
    expected = model.encode(texts, batch_size=1, **options)
    np.testing.assert_allclose(states["sentence"], [expected], atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "pooling"),
    [("bert", "cls"), ("convbert", "mean"), ("llama3", "lasttoken"), ("t5-encoder", "max")],
)
def test_the_embedding_is_the_librarys(save, architecture, pooling):
    model, folder = save(architecture, pooling)
    assert_own(extract(folder), model)


def test_prompts(save):
    prompts = {"query": "user : ", "document": "bot : "}
    model, folder = save(pooling="mean", prompts=prompts, default_prompt_name="query")
    assert_own(extract(folder), model, prompt="user : ")
    assert_own(extract(folder, prompt_name="document"), model, prompt="bot : ")
    assert_own(extract(folder, prompt="not "), model, prompt="not ")
    assert_own(extract(folder, prompt=""), model, prompt="")
    with pytest.raises(InputError, match="no prompt 'qeury'; it has query, document"):
        extract(folder, prompt_name="qeury")


def test_long_text_is_refused_or_cut_as_the_library_cuts_it(save):
    model, folder = save()
    texts = ["blue", " ".join(["dark", "blue"] * 18)]
    with pytest.raises(InputError, match=r"1 of 2 texts .* 35 tokens.*--truncate"):
        extract(folder, texts)
    assert_own(extract(folder, texts, truncate=True), model, texts)


def test_layers_are_there_when_asked_for_and_for_marked_text(save):
    _, folder = save()
    assert_as_alone(extract(folder, pooling="last,mean"), tiny.make_model("bert"))
    assert set(extract(folder, ["dark blue"], [(0, 4)])) == {"sentence", "span"}


@pytest.mark.parametrize("option", [{"pooling": "sentence"}, {"prompt_name": "query"}])
def test_other_models_refuse_what_they_do_not_have(llama, option):
    with pytest.raises(InputError, match="sentence-transformers model"):
        extract(llama[1], **option)


def test_evaluate_scores_its_own_embedding_of_each_word(save):
    model, folder = save(pooling="mean")
    rated = Similarities("rated", [("dark", "light", 1), ("blue", "green", 3)])
    (result,) = evaluate(f"hf:{folder}", rated, answers=True)
    cosines = model.similarity_pairwise(*map(model.encode, (["dark", "blue"], ["light", "green"])))
    assert result.vectors == f"hf:{folder}"
    np.testing.assert_allclose(result.answers["cosine"], cosines, atol=1e-5)


def test_the_random_control_keeps_no_trained_weight(save, tmp_path, monkeypatch):
    model, folder = save()
    first, trained = (extract(folder, random_seed=seed)["sentence"] for seed in (1, None))
    with torch.no_grad():
        for weight in model.parameters():
            weight += 1
    model.save(folder, create_model_card=False)
    np.testing.assert_array_equal(extract(folder, random_seed=1)["sentence"], first)
    assert not np.allclose(first, trained, atol=0.01)


def test_missing_weights_and_tokenizers_are_refused(save):
    folder = Path(save()[1])
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(InputError, match=r"no weights for encoder\.layer\.2"):
        extract(str(folder))
    (folder / "config.json").write_text(json.dumps(config))
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="no tokenizer files"):
        extract(str(folder))


def test_a_real_model():
    from huggingface_hub import try_to_load_from_cache

    name = "sentence-transformers/all-MiniLM-L6-v2"
    if not isinstance(try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"{name} is not downloaded")
    texts = ["A man plays the guitar.", "A dog runs on grass.", "", "绿色 🙂"]
    assert_own(extract(name, texts), library.SentenceTransformer(name), texts)
