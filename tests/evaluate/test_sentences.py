import numpy as np
import pytest
from scipy.stats import spearmanr

from gibbsvec import Embedding, InputError
from gibbsvec.evaluate import Similarities, evaluate, load_benchmark

RANDOM = np.random.default_rng(0)
MODEL = Embedding([f"word{letter}" for letter in "zabcdefghi"], RANDOM.normal(size=(10, 5)))
PAIRS = [
    (*(" ".join(RANDOM.choice(MODEL.words, 4)) for _ in range(2)), RANDOM.random())
    for _ in range(20)
]


def expected(pairs):
    first, second, ratings = zip(*pairs, strict=True)
    return spearmanr((MODEL.embed(first) * MODEL.embed(second)).sum(axis=1), ratings).statistic


def test_a_file_of_sentences_is_scored_in_all_and_by_split(tmp_path):
    pairs = [*PAIRS, ('"An open quote, worda', "nothing is known", 0.5)]
    rows = [
        f"{'test' if at % 2 else 'dev'}\t{a}\t{b}\t{rating}"
        for at, (a, b, rating) in enumerate(pairs)
    ]
    (tmp_path / "sts.tsv").write_text("\n".join(["split\tsentence1\tsentence2\tscore", *rows]))
    assert load_benchmark(tmp_path / "sts.tsv").pairs == pairs
    (result,) = evaluate(MODEL, tmp_path / "sts.tsv")
    assert (result.questions, result.answerable) == (21, 20)
    assert result.score == pytest.approx(expected(pairs))
    assert result.groups["test"].score == pytest.approx(expected(pairs[1::2]))


def test_texts_keep_their_scores_beside_a_smaller_vocabulary():
    fewer = (MODEL.words[:4], MODEL.vectors[:4])
    words = Similarities("words", [("worda", "wordb", 1), ("worda", "wordi", 2)])
    results = evaluate([MODEL, fewer], [Similarities("texts", PAIRS), words])
    whole, cut = (result for result in results if result.benchmark == "texts")
    assert whole.score == pytest.approx(expected(PAIRS))
    assert cut.difference.score == pytest.approx(cut.score - whole.score)


def test_a_transformer_is_sent_to_compare():
    with pytest.raises(InputError, match="use gibbsvec compare"):
        evaluate("hf:anything", Similarities("texts", PAIRS))


def test_a_split_column_does_not_stand_in_for_a_missing_text(tmp_path):
    rows = [f"{first}\t{rating}\ttest" for first, _, rating in PAIRS]
    (file := tmp_path / "pairs.tsv").write_text("\n".join(["sentence1\tscore\tsplit", *rows]))
    with pytest.raises(InputError, match="which two columns"):
        load_benchmark(file)
