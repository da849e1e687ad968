import logging

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gibbsvec
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.count.matrix import associate
from gibbsvec.embed.count.moments import SecondMoments
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.extending.base import open_base
from gibbsvec.embed.extending.method import extend
from gibbsvec.embed.extending.words import weigh_with_base
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.lengths import unit_rows


def nearest(model, vector):
    return model.words[(unit_rows(model.vectors) @ vector).argmax()]


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.fixture(params=["ours", "outside", "alphabetical"])
def any_base(request, base):
    """Outside vectors are in another, wider space, with unequal lengths and no counts."""
    if request.param == "ours":
        return base
    generator = np.random.default_rng(0)
    rotation = np.linalg.qr(generator.normal(size=(70, base.dim)))[0].T
    vectors = (base.vectors + 0.1) @ rotation * generator.uniform(2, 9, (len(base), 1))
    order = np.argsort(base.words) if request.param == "alphabetical" else range(len(base))
    return gibbsvec.load(([base.words[row] for row in order], vectors[order]))


def test_old_words_stay_and_new_ones_join_their_topics(any_base, text, themes):
    before = any_base.vectors.copy()
    model = gibbsvec.train(text, base=any_base)
    assert_array_equal(any_base.vectors, before)
    assert model.words[: len(any_base)] == any_base.words
    assert sorted(model.words[len(any_base) :]) == ["quilt", "zebra"]
    for word in any_base.words:
        assert (model[word].tobytes() == any_base[word].tobytes()) == (word in themes[-1])
    assert nearest(any_base, model["zebra"]) in themes[0]
    assert nearest(any_base, model["quilt"]) in themes[1]
    old, new = np.linalg.norm(before, axis=1), np.linalg.norm(model.vectors, axis=1)
    assert 0.999 * old.min() < new.min() <= new.max() < 1.001 * old.max()


def test_length_follows_frequency_where_it_does_in_the_base(base, write, themes):
    counts = base.counts.copy()
    counts[[base.row(word) for word in themes[0]]] = 5
    grown = gibbsvec.Embedding(
        base.words, base.vectors * np.log(counts, dtype="f4")[:, None], counts
    )
    model = gibbsvec.train([*write(themes, 200), *["the zebra"] * 5], base=grown)
    lengths = [np.linalg.norm(model[word]) for word in ("zebra", themes[0][0], themes[1][0])]
    assert_allclose(lengths, [np.log(5), 5.3, 5.3], rtol=0.15)


def test_a_word_moves_further_with_more_evidence(base, write, themes):
    moved, towards = themes[0][0], base[themes[1][0]]
    changed = [themes[0][1:], [*themes[1], moved], *themes[2:]]
    models = [base, *(gibbsvec.train(write(changed, n), base=base) for n in (5, 100, 2000))]
    cosines = [cosine(model[moved], towards) for model in models]
    assert cosines == sorted(cosines)
    assert cosine(models[1][moved], base[moved]) > 0.97
    assert models[-1].similar(moved)[0][0] in themes[1]
    assert cosine(models[-1][themes[3][0]], base[themes[3][0]]) > 0.8


def test_a_word_that_the_text_dwells_on_moves_further(base, write, themes):
    moved = themes[0][0]
    odd = write([[*themes[1], *[moved] * 3]], 60)
    alone, diluted = (
        gibbsvec.train(odd + write([themes[0][1:], *themes[1:]], n), base=base) for n in (20, 400)
    )
    assert cosine(alone[moved], base[moved]) + 0.1 < cosine(diluted[moved], base[moved])


def test_light_text_is_less_evidence(base, write, themes):
    moved = themes[0][0]
    usual, odd = write([themes[0][1:], *themes[1:]], 100), write([[*themes[1], moved]], 200)
    full, light = (
        gibbsvec.train(usual + odd, base=base, energy=[0] * len(usual) + [energy] * len(odd))
        for energy in (0, 2)
    )
    assert cosine(full[moved], base[moved]) + 0.1 < cosine(light[moved], base[moved])


def test_a_few_sentences_place_a_word(base, write, themes):
    sentences = write(themes[:3], 1) + [f"the {word} and zebra" for word in themes[2]]
    assert nearest(base, gibbsvec.train(sentences, base=base)["zebra"]) in themes[2]


def test_it_can_be_saved_and_repeated(any_base, text, write, themes, tmp_path):
    first = gibbsvec.train(text, base=any_base)
    first.save(tmp_path / "model")
    more = write([[*themes[5], "walrus"], *themes[2:5]], 40)
    second = gibbsvec.train(more, base=tmp_path / "model")
    assert_array_equal(second.vectors, gibbsvec.train(more, base=first).vectors)
    assert second.words == [*first.words, "walrus"]
    assert_array_equal(second["zebra"], first["zebra"])
    assert nearest(any_base, second["walrus"]) in themes[5]
    row = first.row("the")
    assert second.counts[row] - first.counts[row] == " ".join(more).split().count("the")
    assert second.settings["estimated_counts"] == (any_base.counts is None)
    assert second.unseen_vectors(["walruses"]).any()


def test_threads_do_not_change_the_result(base, text):
    one, two = (gibbsvec.train(text, base=base, threads=n).vectors for n in (1, 2))
    assert_array_equal(one, two)


def test_a_zero_vector_is_no_evidence(base, text, themes):
    vectors = base.vectors.copy()
    vectors[[base.row(themes[0][0]), base.row(themes[-1][0])]] = 0
    model = gibbsvec.train(text, base=(base.words, vectors))
    assert nearest(base, model[themes[0][0]]) in themes[0]
    assert not model[themes[-1][0]].any()
    with pytest.raises(InputError, match="vectors are not zero"):
        gibbsvec.train(text, base=(base.words, 0 * vectors))


def test_text_that_does_not_agree_is_reported_and_moves_little(base, text, caplog):
    noise = np.random.default_rng(0).normal(size=(len(base), 200))
    with caplog.at_level(logging.WARNING):
        gibbsvec.train(text, base=base)
        assert not caplog.text
        model = gibbsvec.train(50 * text, base=(base.words, noise))
    assert "hardly agree" in caplog.text
    assert cosine(model["the"], noise[base.row("the")]) > 0.8


def test_a_work_folder_does_not_mix_up_two_bases(base, text, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join([*text, "the aa of bb"]))
    for rare in ("aa", "bb"):
        other = ([*base.words, rare], np.vstack([base.vectors, base.vectors[-1]]))
        kept = gibbsvec.train(tmp_path / "text.txt", base=other, work_folder=tmp_path / "work")
        assert_array_equal(kept.vectors, gibbsvec.train(tmp_path / "text.txt", base=other).vectors)


def test_a_reweighting_is_projected_into_the_base(base, write, themes):
    moved, executor = themes[0][0], LocalExecutor(1)
    usual, odd = write(themes, 40), write([themes[0][1:], [*themes[1], moved], *themes[2:]], 40)
    opened, _ = open_base(base, {})
    corpus = encode_corpus(usual + odd, TextSettings(), executor)
    whole = weigh_with_base(corpus, opened, EnsembleSettings(), 5, executor)
    extension = extend(whole, opened, TrainSettings(), executor, will_reweight=True)
    row = whole.vocabulary.words.strings().index(moved)
    for part, topic in ((usual, themes[0]), (odd, themes[1])):
        sliced = whole._replace(corpus=encode_corpus(part, TextSettings(), executor))
        matrix = associate(SecondMoments(sliced, extension.species, 0, executor), ())
        [vectors] = executor.collect("", extension.placement.project, [tuple(matrix.blocks)])
        assert nearest(base, vectors[row]) in topic


def test_the_command_line_may_replace_its_base(base, text, tmp_path, run_cli):
    base.save(tmp_path / "model")
    (tmp_path / "new.txt").write_text("\n".join(text))
    done = run_cli("train", "new.txt", "--base", "model", "-o", "model", cwd=tmp_path)
    assert "Added 2 words to the base" in done.stderr
    expected = gibbsvec.train(tmp_path / "new.txt", base=base)
    assert_allclose(gibbsvec.load(tmp_path / "model").vectors, expected.vectors, atol=1e-6)
