"""With gensim's rules, the figures are gensim's."""

import numpy as np
import pytest
from gensim.test.utils import datapath

import gibbsvec
from gibbsvec.evaluate import evaluate, load_benchmark


@pytest.fixture(scope="module")
def keyed():
    """Cased vectors that answer some of Google's questions, with near copies in other cases."""
    random = np.random.default_rng(0)
    vectors = {}
    for relation in load_benchmark("google").relations:
        offset = random.normal(size=16)
        for word, (answer,) in relation.pairs:
            stem = vectors.setdefault(word, random.normal(size=16))
            vectors.setdefault(answer, stem + offset + 0.5 * random.normal(size=16))
    for name in ("simlex-999", "wordsim-353"):
        for word in load_benchmark(name).words():
            vectors.setdefault(word, random.normal(size=16))
    for word, vector in list(vectors.items())[::3]:
        for other in (word.upper(), word.swapcase(), word[:-1] + word[-1].upper(), word.title()):
            vectors.setdefault(other, vector + 0.2 * random.normal(size=16))
    words = random.permutation(list(vectors))[: -len(vectors) // 8].tolist()
    return gibbsvec.load((words, [vectors[word] for word in words])).to_gensim()


@pytest.mark.parametrize(("match_case", "max_words"), [(False, None), (True, 2500)])
def test_analogy_counts(keyed, match_case, max_words):
    accuracy, sections = keyed.evaluate_word_analogies(
        datapath("questions-words.txt"), max_words or 300_000, case_insensitive=not match_case
    )
    (result,) = evaluate(
        keyed, "google", gensim_rules=True, match_case=match_case, max_words=max_words
    )
    scores = {**result.relations, "Total accuracy": result}
    assert {name: (s.correct, s.answerable - s.correct) for name, s in scores.items()} == {
        s["section"]: (len(s["correct"]), len(s["incorrect"])) for s in sections
    }
    assert 0.05 < result.score == accuracy < 0.95


@pytest.mark.parametrize(
    ("name", "file"), [("simlex-999", "simlex999.txt"), ("wordsim-353", "wordsim353.tsv")]
)
def test_correlations(keyed, name, file):
    pearson, spearman, unknown = keyed.evaluate_word_pairs(datapath(file))
    (result,) = evaluate(keyed, name, gensim_rules=True)
    assert (result.pearson, result.score, result.coverage) == pytest.approx(
        (pearson[0], spearman[0], 1 - unknown / 100), abs=1e-6
    )


@pytest.mark.parametrize("file", ["EN-MEN-TR-3k.txt", "EN-RW-STANFORD.txt"])
def test_correlations_on_downloaded_sets(keyed, shared_data, file):
    path = shared_data / "similarity" / file
    (result,) = evaluate(keyed, path, gensim_rules=True)
    assert result.score == pytest.approx(keyed.evaluate_word_pairs(str(path))[1][0], abs=1e-6)


def test_default_similarity_is_gensims_with_zero_for_unknown_pairs(keyed):
    file = datapath("simlex999.txt")
    (result,) = evaluate(keyed, file)
    assert result.coverage < 0.9
    assert (result.score, result.answerable_score) == pytest.approx(
        [keyed.evaluate_word_pairs(file, dummy4unknown=dummy)[1][0] for dummy in (True, False)],
        abs=1e-6,
    )
