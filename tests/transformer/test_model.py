import json

import numpy as np
import pytest
import torch
import transformers

from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer import extraction
from gibbsvec.transformer.loading import SHARES_PREFIXES, Checkpoint
from tests.transformer import tiny_models as tiny
from tests.transformer.states import TEXTS, assert_as_alone, extract, ids_of


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_a_batch_gives_the_states_of_each_text_alone(architecture, tmp_path, any_tokenizer):
    model = tiny.make_model(architecture)
    states = extract(tiny.save_model(model, tmp_path / "model"))
    assert states["last"].shape == (tiny.DEPTH + 1, len(TEXTS), tiny.WIDTH)
    assert_as_alone(states, model)


def test_every_architecture_that_shares_prefixes_is_tested():
    models = map(tiny.make_model, tiny.ARCHITECTURES)
    assert {model.config.get_text_config().model_type for model in models} >= SHARES_PREFIXES


@pytest.mark.parametrize("architecture", ["llama3", "bert"])
@pytest.mark.parametrize(
    ("before", "after", "options"),
    [("", "", {"padding_side": "left", "pad_token": "<unk>"}), ("<s>", "</s>", {})],
)
def test_padding_and_added_tokens_are_not_pooled(architecture, before, after, options, tmp_path):
    model = tiny.make_model(architecture)
    folder = tiny.save_model(model, tmp_path / "m", adds=f"{before} $A {after}".strip(), **options)
    assert_as_alone(extract(folder), model, before, after)


def test_layer_0_is_the_embedding_and_the_top_is_after_the_final_norm(llama):
    model, folder = llama
    states = extract(folder, ["dark blue"])["last"][:, 0]
    ids = torch.tensor([ids_of("<s> dark blue")])
    with torch.no_grad():
        np.testing.assert_allclose(states[0], model.model.embed_tokens(ids)[0, -1])
        np.testing.assert_allclose(
            model.lm_head(torch.tensor(states[-1])), model(ids).logits[0, -1], atol=1e-4
        )


def test_a_span_is_pooled_over_its_own_tokens(llama):
    model, folder = llama
    text = "the pale green one"
    states = extract(folder, [text, text], [(4, 14), (0, 3)])
    alone = tiny.states_alone(model, ids_of(f"<s> {text}"))
    assert list(states) == ["span"]
    np.testing.assert_allclose(states["span"][:, 0], alone[:, 2:4].mean(1), atol=1e-4)
    np.testing.assert_allclose(states["span"][:, 1], alone[:, 1], atol=1e-4)


def test_a_special_token_in_a_text_stays_text_and_no_text_gives_zeros(llama):
    states = extract(llama[1], ["blue</s>", "unheard", " "])["mean"]
    np.testing.assert_array_equal(states[:, 0], states[:, 1])
    assert not states[:, 2].any()


def test_a_chat_template_gives_one_bos_and_pools_only_the_text(llama):
    model, folder = llama
    assert_as_alone(extract(folder, chat_template=True), model, "<s> user :", "</s> bot :")


def test_a_prompt_goes_before_the_text_and_is_not_pooled(llama):
    model, folder = llama
    assert_as_alone(extract(folder, prompt="bot : "), model, "<s> bot :")


def test_a_vlm_whose_template_has_no_bos_gets_its_processors_tokens(tmp_path):
    model = tiny.make_model("llava1.5")
    folder = tiny.save_model(model, tmp_path / "vlm")
    processor = transformers.LlavaProcessor(
        transformers.CLIPImageProcessorPil(),
        transformers.AutoTokenizer.from_pretrained(folder),
        chat_template=tiny.PARTS_TEMPLATE.removeprefix("<s> "),
    )
    processor.save_pretrained(folder)
    chat = [{"role": "user", "content": [{"type": "text", "text": "blue"}]}]
    (ids,) = processor.apply_chat_template(chat, tokenize=True, add_generation_prompt=True)
    assert ids == ids_of("<s> user : blue </s> bot :")
    assert_as_alone(extract(folder, chat_template=True), model, "<s> user :", "</s> bot :")


def test_a_vlm_takes_its_chat_template_from_its_processor(tmp_path):
    model = tiny.make_model("llava1.5")
    folder = tiny.save_model(model, tmp_path / "vlm")
    with pytest.raises(InputError, match="no chat template"):
        extract(folder, chat_template=True)
    template = json.dumps({"chat_template": tiny.PARTS_TEMPLATE})
    (tmp_path / "vlm" / "chat_template.json").write_text(template)
    assert_as_alone(extract(folder, chat_template=True), model, "<s> user :", "</s> bot :")


def test_random_weights_follow_their_seed(llama, tmp_path, monkeypatch):
    first, other, trained = (extract(llama[1], random_seed=s)["last"] for s in (1, 2, None))
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / "another"))
    np.testing.assert_array_equal(extract(llama[1], random_seed=1)["last"], first)
    assert not np.allclose(first, other) and not np.allclose(first, trained)


def test_long_text_is_refused_or_cut_aloud(llama, caplog):
    model, folder = llama
    words = ["pink"] + ["dark", "blue"] * 30
    text = " ".join(words)
    with pytest.raises(InputError, match=r"1 of 2 texts .* 40 tokens.*--truncate"):
        extract(folder, ["blue", text])
    assert_as_alone(extract(folder, [text], truncate=True), model, texts=[" ".join(words[-39:])])
    assert "cutting" in caplog.text
    marked = extract(folder, [text], [(0, 4)], truncate=True)["span"][:, 0]
    np.testing.assert_allclose(
        marked, tiny.states_alone(model, ids_of("<s> pink"))[:, 1], atol=1e-4
    )


def test_large_bfloat16_states_survive_the_cache(tmp_path):
    model = tiny.make_model("llama3").bfloat16()
    model.model.embed_tokens.weight.data[:, 0] = 1e5
    states = extract(tiny.save_model(model, tmp_path / "loud"), precision="bfloat16")
    assert states["last"].max() > 9e4
    assert_as_alone(states, model, tolerance=0.02)


def test_nan_names_its_layer(tmp_path):
    model = tiny.make_model("llama3")
    model.model.layers[1].mlp.down_proj.weight.data[0, 0] = torch.nan
    with pytest.raises(InputError, match=r"layer 2 of .* NaN"):
        extract(tiny.save_model(model, tmp_path / "broken"))


def test_out_of_memory_halves_the_batch(llama, batches, monkeypatch):
    def allow(tokens):
        def check(batch):
            if len(batch.rows) * batch.width > tokens:
                raise torch.OutOfMemoryError

        batches.before = check

    model, folder = llama
    allow(31)
    assert_as_alone(extract(folder), model)
    assert len(batches) > 1
    allow(3)
    with pytest.raises(InputError, match="out of memory on one text"):
        extract(folder, TEXTS[3:])


def test_an_interrupted_extraction_resumes(llama, batches, monkeypatch):
    def interrupt(batch):
        if len(batches) == 2:
            raise KeyboardInterrupt

    model, folder = llama
    monkeypatch.setitem(extraction._BATCH_TOKENS, "cpu", 6)
    monkeypatch.setattr(extraction, "_trials", lambda planned: [])  # which would repeat texts
    batches.before = interrupt
    with pytest.raises(KeyboardInterrupt):
        extract(folder)
    batches.before = lambda batch: None
    assert_as_alone(extract(folder), model)
    extract(folder, pooling="mean")
    assert sum(map(len, batches)) == len(TEXTS)


def test_another_pooling_leaves_the_first_as_it_is(llama):
    model, folder = llama
    extract(folder, pooling="mean")
    assert_as_alone(extract(folder), model)


def test_changed_weights_are_not_served_from_the_cache(llama):
    model, folder = llama
    extract(folder)
    model.model.embed_tokens.weight.data += 1
    model.save_pretrained(folder)
    assert_as_alone(extract(folder), model)


def test_weights_offloaded_to_disk_give_the_same_states(llama, tmp_path, monkeypatch):
    model, folder = llama
    places = {"embed_tokens": "disk", "layers.0": "cpu", "layers.1": "disk", "norm": "cpu"}
    spread = transformers.AutoModel.from_pretrained(
        folder, device_map=places | {"rotary_emb": "cpu"}, offload_folder=tmp_path / "offloaded"
    )
    monkeypatch.setattr(Checkpoint, "text_layers", lambda *_: spread)
    assert_as_alone(extract(folder), model)


def test_remote_code_is_not_run(llama, tmp_path):
    folder, marker = tmp_path / "llama", tmp_path / "ran"
    (folder / "custom.py").write_text(f"open({str(marker)!r}, 'w').close()")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="--trust-remote-code"):
        extract(llama[1])
    assert not marker.exists()


def test_missing_weights_are_not_filled_in_at_random(llama, tmp_path):
    config = tmp_path / "llama" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 3}))
    with pytest.raises(InputError, match=r"no weights for layers\.2"):
        extract(llama[1])


def test_a_mistyped_folder_is_not_looked_up_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.delattr("huggingface_hub.file_download.hf_hub_download")
    with pytest.raises(InputError, match="is not a folder"):
        extract(str(tmp_path / "typo"))


def test_a_real_model():
    from huggingface_hub import try_to_load_from_cache

    name = "HuggingFaceTB/SmolLM2-135M"
    if not isinstance(try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"{name} is not downloaded")
    texts = ["blue", "dark blue", "dark green, not the grey one", "绿色 🙂"]
    states = extract(name, texts)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    for row, text in enumerate(texts):
        alone = tiny.states_alone(model, tokenizer(text).input_ids)
        for pooling, expected in (("last", alone[:, -1]), ("mean", alone.mean(1))):
            errors = np.abs(states[pooling][:, row] - expected).max(1) / np.abs(expected).max(1)
            assert errors.max() < 1e-4
