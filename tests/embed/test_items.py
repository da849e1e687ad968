import random
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gibbsvec
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.storing import encode
from gibbsvec.embed import items
from gibbsvec.embed.count.moments import SecondMoments, read_block
from gibbsvec.embed.count.species import plan_species
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.method import weigh
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.runtime.errors import InputError, UnknownWordError

IDS = ["AB-1", "ab-1", "ﬁ", "fi", "a’b", "a'b", "007", "7", "x.y,z!", "I", "é", "e\u0301"]


def train(corpus, **options):
    return gibbsvec.train(corpus, preset="items", **options)


def baskets(groups=8, count=400, size=5):
    """Of ten ids a group. An id's group is its remainder, so sorting tells nothing."""
    draw = random.Random(0)
    return [draw.sample(range(at % groups, 10 * groups, groups), size) for at in range(count)]


def purity(model, groups=8):
    own = np.array(model.words, int) % groups
    cosines = model.vectors @ model.vectors.T - 2 * np.eye(len(model))
    return np.mean(own[np.argsort(-cosines)[:, :5]] == own[:, None])


def assert_same(one, other):
    assert one.words == other.words
    np.testing.assert_array_equal(one.vectors, other.vectors)


def test_ids_are_kept_exactly_and_never_guessed(tmp_path):
    ids = [*IDS, "cream cheese ", "cream", "cheese", "cream cheese"]
    train([ids, ids[::-1]]).save(tmp_path / "model")
    model = gibbsvec.load(tmp_path / "model")
    assert sorted(model.words) == sorted(ids)
    assert [model.words[model.row(it)] for it in ids] == ids
    assert model.tokenize(["AB-1 cream cheese Ab-1 7,007"]) == [
        ["AB-1", "cream", "cheese", "Ab-1", "7,007"]
    ]
    for unknown in ("Ab-1", "AB-12", "i"):
        with pytest.raises(UnknownWordError):
            model[unknown]
    np.testing.assert_array_equal(model.embed([[it] for it in ids], pooling="mean"), model[ids])
    assert sorted(train(pa.table({"text": [ids]})).words) == sorted(ids)
    assert set(ids) - set(train([ids], stop_words=["ﬁ"]).words) == {"ﬁ"}


def test_a_file_holds_ids_between_spaces(tmp_path):
    (tmp_path / "ids.txt").write_text("\t".join(IDS) + "\r\n" + " ".join(IDS), "utf-8-sig")
    assert_same(train(tmp_path / "ids.txt"), train([IDS, IDS]))


def test_every_form_of_integers_gives_one_model(tmp_path):
    lists = baskets()
    pq.write_table(pa.table({"songs": lists}), tmp_path / "lists.parquet")
    model = train(lists)
    assert purity(model) == 1
    assert_same(train(np.array(lists)), model)
    assert_same(train([list(map(str, it)) for it in lists]), model)
    assert_same(train(tmp_path / "lists.parquet", text_column="songs"), model)


def test_an_integer_finds_its_vector_after_loading(tmp_path):
    model = train(baskets())
    model.save(tmp_path / "model")
    for one in (model, gibbsvec.load(tmp_path / "model")):
        for item in (12, np.int64(12), np.uint8(12)):
            np.testing.assert_array_equal(one[item], model["12"])
            assert one.similar(item) == model.similar("12")
        assert 80 not in one


def test_the_commands_take_a_list_column(tmp_path, monkeypatch, run_cli):
    monkeypatch.chdir(tmp_path)
    pq.write_table(pa.table({"text": baskets()}), "baskets.parquet")
    for command in (
        "encode baskets.parquet --preset items -o baskets.arrow",
        "train baskets.arrow --preset items --unordered -o model",
        "embed model baskets.parquet -o baskets.npy",
    ):
        done = run_cli(*command.split())
        assert done.returncode == 0, done.stderr
    model = train(list(map(set, baskets())))
    assert_same(gibbsvec.load("model"), model)
    np.testing.assert_allclose(np.load("baskets.npy"), model.embed(baskets()), atol=1e-4)


def test_a_tutorial_corpus_trains():
    model = train([["cat", "say", "meow"], ["dog", "say", "woof"]])
    assert model.vectors.shape == (5, 5)
    np.testing.assert_allclose(np.linalg.norm(model.vectors, axis=1), 1, rtol=1e-5)


def test_sets_do_not_depend_on_their_order(tmp_path):
    lists = baskets(size=7)
    model = train(list(map(set, lists)), window=3)
    assert purity(model) == 1
    repeated = [[*it[::-1], it[0]] for it in lists]
    assert_same(train(repeated, window=3, unordered=True), model)
    assert_same(train([dict.fromkeys(it).keys() for it in repeated], window=3), model)
    assert_same(train(pd.DataFrame({"text": list(map(set, lists))}), window=3), model)
    encoded = encode(map(set, lists), tmp_path / "sets.arrow", preset="items")
    assert_same(train(encoded, window=3), model)


def test_every_pair_of_a_set_counts_once():
    sets, executor = [set(range(33)), {3, 20, 40}, {3, 20}], LocalExecutor(1)
    corpus, ensemble = encode_corpus(sets, TextSettings(ids=True), executor), EnsembleSettings()
    corpus, settings = items.prepare_items(
        corpus, TrainSettings(preset="items"), ensemble, executor
    )
    weighed = weigh(corpus, ensemble, 1, executor)
    [species] = plan_species(weighed.vocabulary.counts, settings, items.choose_recipe(settings))
    [source], _ = SecondMoments(weighed, [species], 0, executor).sources(species, [0, 34])
    [rows] = executor.collect("", read_block, [(source, species.contexts, 0, 34)])
    found, expected = np.zeros((2, 41, 41))
    ids = np.array(weighed.vocabulary.words.strings(), int)
    found[ids.repeat(np.diff(rows.starts)), ids[rows.columns]] = rows.values
    for one, other in (pair for members in sets for pair in combinations(members, 2)):
        expected[[one, other], [other, one]] += 1
    np.testing.assert_array_equal(found, expected)


def test_items_beyond_the_columns_get_good_vectors(monkeypatch):
    @dataclass(frozen=True)
    class Narrow(items.ItemRecipe):
        word_columns: int = 307

    monkeypatch.setattr(items, "ItemRecipe", Narrow)
    corpus = baskets(100, 2000)
    model = train(corpus + [it for it in corpus if it[0] % 100 < 35] * 2, dim=64)
    assert len(model) == 1000
    assert purity(model, 100) > 0.95


def test_items_that_never_meet_a_common_one_get_good_vectors():
    model = train(baskets(500, 10_000), dim=64)
    assert len(model) == 5000
    assert purity(model, 500) > 0.99


def test_new_items_are_added_to_a_base():
    sets = list(map(set, baskets(count=800)))
    base = train([it for it in sets if 12 not in it], dim=16)
    model = gibbsvec.train(sets[:200], base=base)
    assert model.words == [*base.words, "12"]
    assert {int(it) % 8 for it, _ in model.similar("12", 5)} == {12 % 8}


@pytest.mark.parametrize(
    "corpus",
    [
        [[1, 2]] * 9,
        np.ones((9, 2), int),
        [{"a", "b"}] * 9,
        pd.DataFrame({"text": [{"a", "b"}] * 9}),
        pa.table({"text": [[1, 2]] * 9}),
        [["cat", "say", "meow"], ["dog", "say", "woof"]],
    ],
)
def test_without_the_preset_the_error_names_it(corpus):
    with pytest.raises(InputError, match="--preset items"):
        gibbsvec.train(corpus)


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [
        ([{1, 2}, [1, 2]], {}, "mixes sets"),
        (["milk,tea", "tea,eggs"], {}, "spaces or tabs"),
        ([[1.5, 2]], {}, "not float"),
        ([[1, 2]], {"species": "words,letters"}, "letters"),
        ([{1, 2}], {"species": "words,positions"}, "no positions"),
        ([{1, 2}], {"microstate": 2}, "one microstate"),
        ([[1, 2]], {"phrases": True}, "no phrases"),
        ([[1, 2]], {"split_compounds": True}, "whole"),
    ],
)
def test_what_makes_no_sense_for_ids_is_refused(corpus, options, cause):
    with pytest.raises(InputError, match=cause):
        train(corpus, **options)


def test_an_encoded_corpus_keeps_to_its_preset(tmp_path):
    with pytest.raises(InputError, match="encoded without --preset items"):
        train(encode([IDS], tmp_path / "words.arrow"))
    with pytest.raises(InputError, match="encoded with --preset items"):
        gibbsvec.train(encode([IDS], tmp_path / "ids.arrow", preset="items"))


def test_the_manual_s_example_runs():
    page = (Path(__file__).parents[2] / "docs/items.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["products"].words == ["Tea", "Milk", "SKU-7/b"]
