import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

import transformers

from gibbsvec.transformer import loading
from gibbsvec.transformer import model as running
from tests.transformer import tiny_models as tiny


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def llama(tmp_path):
    model = tiny.make_model("llama3")
    return model, tiny.save_model(model, tmp_path / "llama", chat_template=tiny.TEXT_TEMPLATE)


@pytest.fixture
def batches(monkeypatch):
    """The texts of each forward pass. Put a function in `.before` to make passes fail."""

    class Passes(list):
        before = staticmethod(lambda batch: None)

    passes, real = Passes(), running.pool_layers

    def spy(model, texts, wanted, batch):
        passes.before(batch)
        passes.append([texts[key].ids for key in batch.keys])
        return real(model, texts, wanted, batch)

    monkeypatch.setattr(running, "pool_layers", spy)
    return passes


@pytest.fixture
def any_tokenizer(monkeypatch):
    """Some architectures insist on their own tokenizer class, which cannot read our word list."""
    monkeypatch.setattr(loading.transformers, "AutoTokenizer", transformers.PreTrainedTokenizerFast)
