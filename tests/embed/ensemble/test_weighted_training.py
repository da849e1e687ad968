import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gibbsvec
from gibbsvec.corpus.read import shard_texts
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count.counting import count_rows
from gibbsvec.embed.count.species import plan_species
from gibbsvec.embed.ensemble import repeated_keys
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings
from tests.embed.matrices import index_corpus


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        yield client


def test_weight_three_counts_as_three_copies(texts, prepared, executor):
    def shares(corpus):
        """For each species, each pair's share of all the counts."""
        vocabulary = build_vocabulary(corpus, 1, executor)
        words, found = vocabulary.words.strings(), {}
        for species in plan_species(vocabulary.counts, TrainSettings(subsample=0), Recipe()):
            contexts = species.contexts
            indexes = index_corpus(corpus, vocabulary, contexts, executor)
            counts = count_rows(indexes, contexts, 0, len(words))
            rows = np.repeat(np.arange(len(words)), np.diff(counts.starts))
            for row, column, value in zip(rows, counts.columns, counts.values, strict=True):
                other, offset = divmod(column, contexts.columns_per_word)
                key = contexts.by_offset, words[row], words[other], offset
                found[key] = value / counts.values.sum()
        return found

    energies = [-np.log(3)] + [0] * (len(texts) - 1)
    copied = shares(prepared([texts[0], texts[0], *texts]))
    assert shares(prepared(texts, energy=energies)) == pytest.approx(copied, rel=1e-6)
    assert shares(prepared(texts)) != pytest.approx(copied, rel=1e-3)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_absent_documents_leave_no_trace(texts, preset):
    options = {"dim": 4, "preset": preset, "subsample": 0.02}
    noise = ["spam eggs baran " * 20] * 2
    plain = gibbsvec.train(texts, **options)
    masked = gibbsvec.train(noise + texts, energy=[50, 50] + [7] * len(texts), **options)
    assert masked.words == plain.words
    assert_array_equal(masked.counts, plain.counts)
    assert_array_equal(masked.vectors, plain.vectors)


def test_every_step_runs_on_a_cluster_with_the_same_result(texts, cluster, monkeypatch):
    monkeypatch.setattr(shard_texts, "SHARD_BYTES", 700)
    monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 32)
    monkeypatch.setattr(repeated_keys, "_ENTRIES_IN_TASK", 200)
    options = {"dim": 4, "preset": "paper", "subsample": 0, "phrases": True, "microstate": 9}
    options |= {"energy": "repeats", "potential": "frequency"}
    weighted = gibbsvec.train(texts, **options)
    assert_allclose(
        gibbsvec.train(texts, cluster=cluster, **options).vectors, weighted.vectors, atol=1e-5
    )
    assert not np.allclose(gibbsvec.train(texts, **options, beta=0).vectors, weighted.vectors)
    outside = [word.title() for word in weighted.words[3:]], weighted.vectors[3:]
    here, there = (gibbsvec.train(texts, base=outside, cluster=one) for one in (None, cluster))
    assert_allclose(there.vectors, here.vectors, rtol=1e-4, atol=1e-4)


def test_the_command_line_takes_a_column_and_a_table(texts, tmp_path, run_cli):
    rows = [f'"{text}",{index / 4}' for index, text in enumerate(texts)]
    (tmp_path / "corpus.csv").write_text("\n".join(["text,age", *rows]))
    (tmp_path / "mu.tsv").write_text("word\tpotential\nbaran\t0.1\n")
    command = "train corpus.csv -o model --dim 4 --energy age --potential mu.tsv --beta 0.5"
    assert "effective sample size" in run_cli(*command.split(), cwd=tmp_path).stderr
    expected = gibbsvec.train(texts, dim=4, energy=np.arange(12) / 8, potential={"baran": 0.05})
    assert_allclose(gibbsvec.load(tmp_path / "model").vectors, expected.vectors, atol=1e-4)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    ("energy", "copies", "stays"), [(1, 5, True), (3, 5, False), (3, 200, True), (10, 200, False)]
)
def test_a_word_of_negligible_text_is_left_out(texts, preset, energy, copies, stays):
    energies = [0] * (20 * len(texts)) + [energy] * copies
    corpus = texts * 20 + ["spam baran kolen"] * copies
    model = gibbsvec.train(corpus, energy=energies, dim=4, preset=preset, subsample=0)
    assert ("spam" in model.words, "baran" in model.words) == (stays, True)
