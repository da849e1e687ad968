"""`evaluate hf:MODEL`, against vectors made by running each word alone."""

import numpy as np
import pytest
import transformers

from gibbsvec import InputError
from gibbsvec.evaluate import Analogies, Relation, Similarities, evaluate
from tests.transformer import tiny_models as tiny
from tests.transformer.states import ids_of

WORDS = ["dark", "light", "pale", "blue", "green", "pink", "dark_blue"]
STATIC = (WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 5)))
RATED = Similarities(
    "rated", [("dark", "light", 1), ("Blue", "green", 3), ("pale", "dark_blue", 2), ("a", "one", 4)]
)
COLOURS = Analogies(
    "colours", [Relation("r", [("dark", ["blue"]), ("light", ["green"]), ("pale", ["pink", "a"])])]
)


def by_hand(model, layer, words=WORDS):
    alone = (tiny.states_alone(model, ids_of(f"<s> {word.replace('_', ' ')}")) for word in words)
    return words, np.array([states[layer, 1:].mean(0) for states in alone])


def assert_same_answers(result, expected):
    ours, theirs = result.answers, expected.answers
    for column in ("answer", "rank", "answerable"):
        assert ours[column] == theirs[column]
    np.testing.assert_allclose(ours["cosine"], theirs["cosine"], atol=1e-5)


@pytest.mark.parametrize("benchmark", [RATED, COLOURS], ids=["similarity", "analogies"])
@pytest.mark.parametrize(("architecture", "adds"), [("llama3", "$A"), ("bert", "<s> $A")])
def test_the_candidates_are_the_static_vectors_words(tmp_path, benchmark, architecture, adds):
    model = tiny.make_model(architecture)
    name = "hf:" + tiny.save_model(model, tmp_path / "model", adds=adds)
    ours, static = evaluate([name, STATIC], benchmark, answers=True)
    assert (ours.vectors, ours.words) == (f"{name}, layer 1", len(WORDS))
    assert static.difference.score == pytest.approx(static.score - ours.score)
    assert_same_answers(ours, *evaluate(by_hand(model, 1), benchmark, answers=True))


@pytest.mark.parametrize(("layers", "numbers"), [("all", [0, 1, 2]), ([2, 0], [0, 2]), (0, [0])])
def test_each_layer_is_a_set_of_vectors(llama, layers, numbers):
    model, folder = llama
    _, *results = evaluate([STATIC, f"hf:{folder}"], RATED, answers=True, layers=layers)
    for result, layer in zip(results, numbers, strict=True):
        assert_same_answers(result, *evaluate(by_hand(model, layer), RATED, answers=True))


def test_blocks_above_the_layers_are_not_run_unless_the_model_insists(llama, monkeypatch):
    model, folder = llama
    real, depths = transformers.LlamaModel.forward, []

    def forward(self, *arguments, **options):
        depths.append(len(self.layers))
        return real(self, *arguments, **options)

    monkeypatch.setattr(transformers.LlamaModel, "forward", forward)
    evaluate([STATIC, f"hf:{folder}"], RATED, layers=0)
    assert depths[-1] == 1

    def insist(self, *arguments, **options):
        return self.layers[tiny.DEPTH - 1] and forward(self, *arguments, **options)

    monkeypatch.setattr(transformers.LlamaModel, "forward", insist)
    _, result = evaluate([STATIC, f"hf:{folder}"], COLOURS, layers=0, answers=True)
    assert depths[-1] == tiny.DEPTH
    assert_same_answers(result, *evaluate(by_hand(model, 0), COLOURS, answers=True))


def test_a_word_that_the_tokenizer_cannot_spell_is_unknown(tmp_path):
    folder = tiny.save_model(tiny.make_model("bert"), tmp_path / "model", unk_token="<unk>")
    static, ours = evaluate([([*WORDS[1:], "синий"], STATIC[1]), f"hf:{folder}"], RATED)
    assert (static.words, ours.words, ours.common_words) == (7, 6, 6)


def test_a_word_gets_its_capital_back_if_the_tokenizer_knows_it_so(tmp_path):
    tiny.make_model("bert").save_pretrained(tmp_path)
    pieces = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", "Paris", "par", "##is", "blue", "Blue"]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(tmp_path)
    rated = Similarities("rated", [("paris", "blue", 1), ("blue", "blue", 2)])

    def cosine(*words):
        _, result = evaluate([(words, np.eye(len(words))), f"hf:{tmp_path}"], rated, answers=True)
        return result.answers["cosine"][0].as_py()

    assert cosine("paris", "blue") == pytest.approx(cosine("Paris", "blue"))
    assert cosine("paris", "blue", "Blue") != pytest.approx(cosine("Paris", "blue"))


def test_alone_it_answers_with_its_own_words_and_is_asked_any(llama):
    model, folder = llama
    rated, analogies = evaluate(f"hf:{folder}", [RATED, COLOURS], answers=True)
    words = [word for word in tiny.WORDS if word.isalpha()]
    assert (rated.words, rated.coverage) == (len(words), 1)
    assert_same_answers(analogies, *evaluate(by_hand(model, 1, words), COLOURS, answers=True))
    assert_same_answers(
        rated, *evaluate(by_hand(model, 1, [*words, "dark_blue"]), RATED, answers=True)
    )


def test_a_layer_that_is_not_there(llama):
    with pytest.raises(InputError, match="has layers 0 to 2"):
        evaluate(f"hf:{llama[1]}", RATED, layers=3)
