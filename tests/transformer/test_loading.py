"""Tokenizers, and where weights go. A GPU is stood in for by its reported memory."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from gibbsvec import InputError
from gibbsvec.analysis import TransformerSettings
from gibbsvec.transformer import placement
from gibbsvec.transformer.loading import Checkpoint
from gibbsvec.transformer.source import find_model
from tests.transformer import tiny_models as tiny
from tests.transformer.states import TEXTS, extract


def on_gpu(folder, free, monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, free))
    settings = TransformerSettings(precision="float32")
    return Checkpoint(find_model(folder), settings, torch.device("cuda"))


@pytest.mark.parametrize("architecture", ["t5", "deberta", "mbart", "bert", "gpt2", "gemma"])
def test_a_folder_with_no_tokenizer_is_refused(architecture, tmp_path):
    tiny.make_model(architecture).save_pretrained(tmp_path / "model")
    with pytest.raises(InputError, match="has no tokenizer files"):
        extract(str(tmp_path / "model"))


def test_a_tokenizer_that_knows_no_word_is_refused(tmp_path):
    folder = tiny.save_model(tiny.make_model("bert"), tmp_path / "model", unk_token="<unk>")
    with pytest.raises(InputError, match="knows no word"):
        extract(folder, ["синий", "зелёный"])


def test_a_tokenizer_that_is_only_a_sentencepiece_file(tmp_path):
    import sentencepiece

    model, pieces = tiny.make_model("deberta"), io.BytesIO()
    model.save_pretrained(tmp_path / "model")
    special = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["blue", "dark blue"]),
        model_writer=pieces,
        vocab_size=13,
        minloglevel=2,
        **{f"{name}_id": place for place, name in enumerate(special)},
        **{f"{name}_piece": piece for name, piece in special.items()},
    )
    (tmp_path / "model" / "spm.model").write_bytes(pieces.getvalue())
    ids = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue()).encode("dark blue")
    alone = tiny.states_alone(model, [1, *ids, 2])[:, 1:-1].mean(1)
    states = extract(str(tmp_path / "model"), ["dark blue"])
    np.testing.assert_allclose(states["mean"][:, 0], alone, atol=1e-4)


def test_weights_of_the_wrong_shape_are_named(llama):
    config = Path(llama[1], "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"intermediate_size": 8}))
    with pytest.raises(InputError, match="do not have the shapes"):
        extract(llama[1])


def test_a_decoder_counts_towards_the_size_on_a_gpu(tmp_path, monkeypatch):
    model = tiny.make_model("t5")
    folder, size = tiny.save_model(model, tmp_path / "t5"), placement.weight_bytes(model)
    assert placement.weight_bytes(model.encoder) < 0.5 * size
    assert on_gpu(folder, size, monkeypatch).placement == "auto"
    assert on_gpu(folder, 2 * size, monkeypatch).placement == torch.device("cuda")


def test_random_weights_are_the_same_for_any_device_and_are_spread(llama, monkeypatch):
    import accelerate

    here = Checkpoint(find_model(llama[1]), TransformerSettings(), torch.device("cpu"))
    expected, spread = here.text_layers(random_seed=3), []
    monkeypatch.setattr(
        accelerate, "dispatch_model", lambda model, _: spread.append(model) or model
    )
    found = on_gpu(llama[1], 100, monkeypatch).text_layers(random_seed=3)
    assert spread == [found]
    torch.testing.assert_close(found.state_dict(), expected.state_dict(), rtol=0, atol=0)


def test_running_out_of_memory_while_loading_is_one_line(llama, monkeypatch):
    def fail(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", fail)
    with pytest.raises(InputError, match="does not fit in memory; try --precision"):
        extract(llama[1])


@pytest.mark.parametrize("seed", [None, 0])
def test_a_model_larger_than_main_memory_is_refused(llama, monkeypatch, seed):
    monkeypatch.setattr(placement, "total_memory", lambda: 1000)
    with pytest.raises(InputError, match="needs 1MB of main memory"):
        extract(llama[1], TEXTS, random_seed=seed)
