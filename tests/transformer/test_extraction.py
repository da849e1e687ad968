"""Models whose states could depend on their batch, or that have unusual layers."""

import numpy as np
import pytest
import torch
import transformers

from gibbsvec import InputError
from gibbsvec.analysis import Inputs, TransformerFeaturizer, View
from tests.transformer import tiny_models as tiny
from tests.transformer.states import TEXTS, assert_as_alone, extract, ids_of

LONG = [" ".join(["pale", "pink", "one"] * n) for n in (5, 7)] + [" ".join(["dark"] * 21)]


@pytest.mark.parametrize(
    "architecture",
    ["bigbird", "convbert", "fnet", "nystromformer", "longformer", "t5-encoder", "longt5-encoder"],
)
def test_states_do_not_depend_on_the_other_texts(architecture, tmp_path, any_tokenizer):
    texts = TEXTS + LONG
    states = extract(tiny.save_model(tiny.make_model(architecture), tmp_path / "model"), texts)
    for row, text in enumerate(texts):
        ids = ids_of(f"<s> {text}")  # a new model each time, since a pass can change BigBird
        with torch.no_grad():
            output = tiny.make_model(architecture)(torch.tensor([ids]), output_hidden_states=True)
        alone = [layer[0, 1 : len(ids)].mean(0) for layer in output.hidden_states]
        np.testing.assert_allclose(states["mean"][:, row], alone, atol=1e-4)


def test_a_model_that_mixes_the_rows_of_a_batch_runs_each_text_alone(tmp_path, monkeypatch):
    norm = torch.nn.LayerNorm.forward
    monkeypatch.setattr(
        torch.nn.LayerNorm, "forward", lambda self, x: norm(self, x) + 0.01 * x.mean(0)
    )
    model = tiny.make_model("bert")
    assert_as_alone(extract(tiny.save_model(model, tmp_path / "model")), model)


@pytest.mark.parametrize("fault", ["ignores positions", "looks ahead", "refuses our mask"])
def test_a_name_does_not_decide_that_prefixes_are_shared(llama, monkeypatch, fault):
    real = transformers.LlamaModel.forward

    def forward(self, input_ids, attention_mask=None, position_ids=None, **others):
        is_packed = position_ids is not None
        if fault == "refuses our mask" and is_packed:
            raise ValueError("a mask has two dimensions")
        if fault == "looks ahead":
            attention_mask = torch.zeros(len(input_ids), 1, *[input_ids.shape[1]] * 2)
        return real(self, input_ids, attention_mask, **others)

    monkeypatch.setattr(transformers.LlamaModel, "forward", forward)
    model, folder = llama
    assert_as_alone(extract(folder), model)


def test_a_model_that_passes_the_check_keeps_its_batches(llama, batches):
    extract(llama[1])
    assert len(batches[0]) == len(TEXTS) and len(batches) <= 3


@pytest.mark.parametrize(("architecture", "top_width"), [("opt-350m", 8), ("gemma3n", tiny.WIDTH)])
def test_unusual_top_layers(architecture, top_width, tmp_path, any_tokenizer):
    model = tiny.make_model(architecture)
    featurizer = TransformerFeaturizer(tiny.save_model(model, tmp_path / "model"))
    views = featurizer.featurize(Inputs(TEXTS)).views
    widths = [views[View(layer, "last")].shape[1] for layer in range(tiny.DEPTH + 1)]
    assert widths == [tiny.WIDTH] * tiny.DEPTH + [top_width]
    for row, text in enumerate(TEXTS):
        with torch.no_grad():
            top = model(torch.tensor([ids_of(f"<s> {text}")])).last_hidden_state[0, -1]
        np.testing.assert_allclose(views[View(tiny.DEPTH, "last")][row], top, atol=1e-4)


def test_layers_that_merge_tokens_are_refused(tmp_path, any_tokenizer):
    folder = tiny.save_model(tiny.make_model("funnel"), tmp_path / "model")
    with pytest.raises(InputError, match=r"layer 2 of .* one state for each token"):
        extract(folder)


def test_a_model_that_fails_gives_one_line(llama, monkeypatch):
    def fail(*_, **__):
        raise ValueError("You must give pixel_values.\nSee the manual.")

    monkeypatch.setattr(transformers.LlamaModel, "forward", fail)
    with pytest.raises(InputError, match=r"cannot be run on a text of .*: You must give \w+\.$"):
        extract(llama[1])
