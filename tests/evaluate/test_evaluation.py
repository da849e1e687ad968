import json
import math

import numpy as np
import pyarrow.parquet as pq
import pytest
from gensim.test.utils import datapath

import gibbsvec
from gibbsvec import Embedding, InputError
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.evaluate import Analogies, Relation, Similarities, evaluate, heat_map, write_answers

ROYAL = {"man": [1, 0, 0], "woman": [1, 1, 0], "king": [0, 0, 1], "queen": [0, 1, 1]}


def vectors_of(words):
    return list(words), np.array(list(words.values()), np.float32)


def ask(vectors, question, **options):
    a, b, c, *right = question.split()
    relation = Relation("r", [(a, [b]), (c, right)], questions=[(0, 1)])
    vectors = vectors_of(vectors) if isinstance(vectors, dict) else vectors
    (result,) = evaluate(vectors, Analogies("one", [relation]), answers=True, **options)
    return result.answers.to_pylist()[0]


def test_unknown_words_are_wrong_and_parts_add_up(world):
    (result,) = evaluate(*world)
    assert result.questions == 2 * 13 * 12
    # Ten pairs can be an example; they and one more can be a query with a known answer.
    assert result.answerable == 2 * 10 * 10
    assert result.score == result.correct / result.questions
    assert result.answerable_score == result.correct / result.answerable
    assert result.coverage == result.answerable / result.questions
    assert result.correct == sum(score.correct for score in result.relations.values())
    assert result.groups["easy ones"] == result.relations["easy"]
    assert result.relations["easy"].score > result.relations["hard"].score
    assert result.low < result.score < result.high


@pytest.mark.parametrize("gensim_rules", [False, True])
def test_vectors_that_know_no_word(world, gensim_rules):
    rated = Similarities("rated", [("a", "b", 1), ("a", "c", 2)])
    for vectors in (vectors_of(ROYAL), (["zero"], [[0, 0]])):
        results = evaluate(vectors, [world[1], rated], "all", gensim_rules=gensim_rules)
        assert all(r.coverage == 0 and math.isnan(r.answerable_score) for r in results)
        assert results[0].to_dict()["score"] == (None if gensim_rules else 0)
        json.dumps([result.to_dict() for result in results], allow_nan=False)


def test_no_word_is_cut_off_unless_asked():
    fillers = [f"w{n}" for n in range(300_000)]
    matrix = np.vstack([np.full((len(fillers), 3), -1), list(ROYAL.values())])
    vectors = gibbsvec.load((fillers + list(ROYAL), matrix))
    assert ask(vectors, "man woman king queen")["correct"]
    assert not ask(vectors, "man woman king queen", max_words=300_003)["answerable"]
    assert not ask(vectors, "man woman king queen", gensim_rules=True)["answerable"]


def test_other_cases_of_question_words_are_excluded_and_of_answers_accepted():
    cased = {word.title(): vector for word, vector in ROYAL.items()} | {"KING": [-0.3, 0.7, 1]}
    assert ask(cased, "man woman king queen")["answer"] == "Queen"
    assert ask(cased, "man woman king queen")["correct"]
    assert ask(cased, "Man Woman King Queen", match_case=True)["answer"] == "KING"


def test_lower_case_takes_the_first_spelling_and_capitals_their_own():
    words = {"Paris": [1, 0], "paris": [0, 1], "turkey": [0, 1], "Turkey": [1, 0], "city": [1, 0]}
    rated = Similarities("s", [("paris", "city", 3), ("Turkey", "city", 2), ("turkey", "city", 1)])
    (result,) = evaluate(vectors_of(words), rated, answers=True)
    assert result.answers["cosine"].to_pylist() == [1, 1, 0]


def test_words_that_upper_case_would_merge_keep_their_own_rows():
    words = dict(zip(["maße", "masse", "ılık", "ilik"], ROYAL.values(), strict=True))
    assert ask(words, "maße masse ılık ilik")["correct"]
    assert not ask(words | {"x": [0, 0, -1]}, "maße masse x ılık")["correct"]


def test_benchmark_words_are_spelt_as_the_corpus_was():
    words, matrix = ["café", "don't", "file", "queen"], vectors_of(ROYAL)[1]
    model = Embedding(words, matrix, text=TextSettings())
    assert ask(model, "Cafe\u0301 Don’t ﬁle QUEEN", match_case=True)["correct"]


def test_a_zero_vector_is_unknown_and_never_an_answer():
    assert not ask(ROYAL | {"king": [0, 0, 0]}, "man woman king queen")["answerable"]
    opposed = {"zero": [0, 0, 0]} | ROYAL | {"queen": [0, -1, -1]}
    assert ask(opposed, "man woman king queen")["correct"]


def test_a_nan_vector_in_a_model_is_named():
    model = Embedding(*vectors_of(ROYAL | {"king": [0, math.nan, 1]}))
    with pytest.raises(InputError, match=r"entry 3.*'king'"):
        ask(model, "man woman king queen")


def test_letters_build_question_words_only_when_asked_and_never_answers():
    fasttext = gibbsvec.load(datapath("lee_fasttext_new.bin"))
    assert not ask(fasttext, "the of governmentz police")["answerable"]
    assert ask(fasttext, "the of governmentz police", letters=True)["answerable"]
    assert not ask(fasttext, "the of police governmentz", letters=True)["answerable"]


def test_differences_are_paired(world):
    (words, matrix), benchmark = world
    noisy = matrix + np.random.default_rng(1).normal(0, 0.15, matrix.shape)
    named = {"first": (words, matrix), "same": (words, matrix), "noisy": (words, noisy)}
    first, same, other = evaluate(named, benchmark)
    assert first.difference is None
    assert (same.difference.low, same.difference.high) == (0, 0)
    assert other.difference.score == other.score - first.score
    assert 0 < other.difference.high - other.difference.low < first.high - first.low
    assert other.relations["hard"].difference.score == pytest.approx(
        other.relations["hard"].score - first.relations["hard"].score
    )


def test_common_vocabulary_equals_cutting_the_vectors(world):
    (words, matrix), benchmark = world
    fewer = [word.upper() for word in words[:1800]], matrix[:1800]
    whole, cut = evaluate([(words, matrix), fewer], benchmark)
    assert whole.coverage > cut.coverage
    common = evaluate([(words, matrix), fewer], benchmark, common_vocabulary=True)
    assert common[0] == evaluate(fewer, benchmark)[0]
    assert common[1].difference.score == 0
    with pytest.raises(InputError, match="no word in common"):
        evaluate([fewer, vectors_of(ROYAL)], benchmark, common_vocabulary=True)


def test_fewer_wrong_answers_to_give_is_no_paired_gain(world):
    (words, matrix), benchmark = world
    kept = [at for at, word in enumerate(words) if word in set(benchmark.words())]
    named = {"all": (words, matrix), "few": ([words[at] for at in kept], matrix[kept])}
    whole, few = evaluate(named, benchmark)
    assert (whole.words, few.words, few.common_words) == (len(words), len(kept), len(kept))
    assert few.score > whole.score == evaluate(named["all"], benchmark)[0].score
    assert whole.common_score == few.common_score == few.score
    for part in (few, few.groups["hard ones"], few.relations["hard"]):
        assert (part.difference.score, part.difference.low, part.difference.high) == (0, 0, 0)


def test_differences_are_those_of_the_common_vocabulary(world, caplog):
    (words, matrix), benchmark = world
    noisy = matrix + np.random.default_rng(1).normal(0, 0.3, matrix.shape)
    sets = [(words[300:], matrix[300:]), (words[:2000], noisy[:2000]), (words[:900], matrix[:900])]
    cut = evaluate(sets, benchmark, common_vocabulary=True)
    for result, expected in zip(evaluate(sets, benchmark), cut, strict=True):
        assert (result.common_score, result.difference) == (expected.score, expected.difference)
    assert evaluate([sets[0], vectors_of(ROYAL)], benchmark)[1].difference is None
    assert "no word in common" in caplog.text


def test_answers_and_heat_map_are_written(world, tmp_path):
    vectors, benchmark = world
    rated = Similarities("$\\bad$", [("easy0", "easy0x", 2), ("easy0", "hard1", 1), ("a", "b", 0)])
    results = evaluate({"$\\x$": vectors, "b": vectors}, [benchmark, rated], answers=True)
    write_answers(results, tmp_path / "answers.parquet")
    table = pq.read_table(tmp_path / "answers.parquet")
    assert len(table) == sum(result.questions for result in results)
    assert table["correct"].to_pylist().count(True) == 2 * results[0].correct
    first = table.to_pylist()[0]
    assert [first[name] for name in "abc"] == ["easy0", "easy0x", "easy1"]
    assert first["expected"] == ["easy1x", "easy1y"]
    panel, _ = heat_map(results, tmp_path / "map.png").axes
    assert [label.get_text() for label in panel.get_yticklabels()][:2] == ["easy", "hard"]
    assert panel.texts[0].get_text() == f"{100 * results[0].relations['easy'].score:.1f}"
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "4cosadd"}, "unknown method.*3cosadd"),
        ({"benchmarks": "bast"}, "neither a path nor one of bats"),
        ({"benchmarks": []}, "needs vectors, a benchmark"),
        ({"layers": 3}, "--layers is for an hf:MODEL"),
        ({"layers": "top"}, "--layers takes numbers"),
        ({"max_words": 0}, "--max-words"),
        ({"letters": True, "gensim_rules": True}, "--letters"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(vectors_of(ROYAL), **{"benchmarks": "google"} | options)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Relation("r", [("a", "bs"), ("c", "ds")]),
        lambda: Relation("r", [("a", ["b"])]),
        lambda: Relation("r", [("a", ["b"]), ("c", ["d"])], questions=[(0, 2)]),
        lambda: Analogies("empty", []),
        lambda: Similarities("s", [("a", "b", 1), ("c", "d", math.nan)]),
        lambda: Similarities("s", [("a", "b", 1), ("c", "d", 1)]),
    ],
)
def test_benchmarks_built_by_hand_are_checked(build):
    with pytest.raises(InputError):
        build()


def test_answers_replace_only_earlier_answers(world, tmp_path):
    vectors, benchmark = world
    results, path = evaluate(vectors, benchmark, answers=True), tmp_path / "x.parquet"
    write_answers(results, path)
    write_answers(results, path)
    pq.write_table(pq.read_table(path, columns=["a"]), path)
    with pytest.raises(InputError, match="not a table of answers"):
        write_answers(results, path)
    assert pq.read_table(path).column_names == ["a"]
