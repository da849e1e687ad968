import numpy as np

from gibbsvec.embed.studies.significance import judge_changes


def chance_changes(random, counts):
    """Each word has a level and a spread of its own, and differs more on fewer occurrences."""
    level, spread = (
        random.normal(0, 0.3, counts.shape[1]),
        random.uniform(0.02, 0.2, counts.shape[1]),
    )
    noise = 10 * np.exp(level + spread * random.normal(size=counts.shape)) / counts**0.9
    return noise / (1 + noise)


def test_p_values_are_uniform_and_false_discoveries_controlled():
    random, false_shares = np.random.default_rng(0), []
    for _ in range(20):
        counts = np.tile(random.uniform(20, 500, 1000), (31, 1))
        changes = chance_changes(random, counts)
        changes[0, :50] *= 3
        judged = judge_changes(changes, counts)
        assert (judged.q[:50] <= 0.05).mean() > 0.9
        assert 0.06 < (judged.p[50:] < 0.1).mean() < 0.14
        false_shares.append((judged.q[50:] <= 0.05).sum() / (judged.q <= 0.05).sum())
    assert 0.02 < np.mean(false_shares) < 0.07


def test_a_word_that_is_only_rarer_has_not_changed():
    random = np.random.default_rng(0)
    counts = np.tile(np.geomspace(20, 2000, 2000), (31, 1))
    counts[0, -100:] /= 10
    assert (judge_changes(chance_changes(random, counts), counts).q[-100:] < 0.05).sum() < 5


def test_words_that_cannot_be_compared_are_not_tested():
    counts = np.full((31, 4), 50.0)
    changes = chance_changes(np.random.default_rng(0), counts)
    changes[0, 0] = changes[5:, 1] = changes[25:, 2] = np.nan
    counts[np.isnan(changes)] = np.nan
    assert np.isnan(judge_changes(changes, counts).q).tolist() == [True, True, False, False]
