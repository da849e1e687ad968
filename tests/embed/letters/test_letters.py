from collections import Counter, defaultdict
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.embed.letters import relatives as rules
from gibbsvec.embed.letters.blending import blend_relatives
from gibbsvec.embed.letters.relatives import find_relatives
from gibbsvec.embed.recipe import Recipe
from gibbsvec.vectors.lengths import unit_rows

STEMS = ["".join(letters) for letters in product("bdgkñ", "aoи", "lmp")]


def oracle_rules(words):
    found = defaultdict(set)
    for (i, base), (j, derived) in permutations(enumerate(words), 2):
        if any(map(str.isdigit, base + derived)):
            continue
        stem = max(n for n in range(len(base) + 1) if base[:n] == derived[:n])
        old, new = base[stem:], derived[stem:]
        fits = len(old) <= rules.LONGEST_REPLACED_ENDING and len(new) <= rules.LONGEST_AFFIX
        if stem >= rules.SHORTEST_STEM and fits and len(old) <= len(new):
            found["suffix", frozenset([old, new])].add(frozenset([i, j]))
        added = len(derived) - len(base)
        if derived.endswith(base) and added <= rules.LONGEST_AFFIX and len(base) >= 3:
            found["prefix", derived[:added]].add(frozenset([i, j]))
    return Counter(frozenset(p) for p in found.values() if len(p) >= rules.FEWEST_PAIRS_IN_RULE)


@given(st.randoms(use_true_random=True), st.floats(0, 0.7))
def test_relatives_equal_brute_force(random, share):
    forms = product(
        ["", "un"], STEMS[:20], ["", "s", "y", "ied", "fulness", "lessness", "lessnesses", "2"]
    )
    words = ["a", *("".join(parts) for parts in forms if random.random() < share)]
    random.shuffle(words)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "_SPLITS_AT_ONCE", 50)
        found, by_rule = find_relatives(words), defaultdict(list)
    for base, derived, rule in zip(found.bases, found.derived, found.rules, strict=True):
        assert len(words[base]) <= len(words[derived])
        by_rule[rule].append(frozenset([base, derived]))
    assert all(len(pairs) == len(set(pairs)) for pairs in by_rule.values())
    assert Counter(map(frozenset, by_rule.values())) == oracle_rules(words)


@pytest.mark.parametrize("words", [["a"], ["1234", "5678"], ["猫", "犬"]])
def test_a_vocabulary_with_no_stems_has_no_relatives(words):
    assert not len(find_relatives(words).rules)


@pytest.fixture
def language():
    """Stems, their noisy plurals in -s, and unrelated look-alikes in -t."""
    rng = np.random.default_rng(0)
    stems, plural = rng.standard_normal((len(STEMS), 400)), rng.standard_normal(400)
    noise, unrelated = rng.standard_normal((2, *stems.shape))
    vectors = unit_rows(np.vstack([stems, stems + plural / 2 + 2 * noise, unrelated]))
    words = [stem + ending for ending in ("", "s", "t") for stem in STEMS]
    return words, vectors.astype(np.float32), np.repeat([500, 6, 50], len(STEMS))


def test_true_forms_move_together_and_look_alikes_stay(language):
    words, vectors, counts = language
    stems, plurals, unrelated = np.split(
        blend_relatives(vectors, counts, find_relatives(words), 2, Recipe()), 3
    )
    before = np.split(vectors, 3)
    assert (stems * plurals).sum(axis=1).mean() > (before[0] * before[1]).sum(axis=1).mean() + 0.1
    assert unrelated == pytest.approx(before[2], abs=1e-6)


def test_common_words_with_unlike_contexts_stay_apart(language):
    """As "war" and "ward" must, however good their rule is."""
    words, vectors, counts = language
    pair = [0, len(STEMS)]
    counts[pair] = 1000
    vectors[len(STEMS)] = unit_rows(np.random.default_rng(1).standard_normal((1, 400)))
    blended = blend_relatives(vectors, counts, find_relatives(words), 1, Recipe())
    assert blended[pair] == pytest.approx(vectors[pair], abs=1e-6)
    assert blended[len(STEMS) + 1] != pytest.approx(vectors[len(STEMS) + 1], abs=1e-2)


@pytest.mark.parametrize("plural_count", [6, 6000])
def test_blend_follows_its_formula(language, plural_count):
    words, vectors, counts = language
    counts[: len(STEMS) : 3], counts[len(STEMS) : 2 * len(STEMS)] = 2, plural_count
    found, recipe = find_relatives(words), Recipe(steady_words=30)
    ends = recipe.unrelated_cosine, recipe.related_cosine
    reliability = counts / (counts + recipe.reliable_count)
    meanings, forms, totals = np.zeros(vectors.shape), np.zeros(vectors.shape), np.ones(len(words))
    for rule in set(found.rules):
        pairs = np.column_stack([found.bases, found.derived])[found.rules == rule]
        cosines = np.array([vectors[i] @ vectors[j] for i, j in pairs])
        evidence = reliability[pairs].prod(axis=1)
        mean = cosines @ evidence**0.5 / (evidence.sum() + recipe.rule_prior)
        own = cosines / evidence**0.5 + (1 - evidence) * (ends[1] - ends[0]) / 2
        trust = np.interp(mean, ends, (0, 1)) * np.interp(own, ends, (0, 1))
        if trust @ np.log(counts[pairs]) @ [-1, 1] > 0:
            pairs = pairs[:, ::-1]
        offset = unit_rows(trust[None] @ [vectors[j] - vectors[i] for i, j in pairs])[0]
        offset *= trust.sum() / (trust.sum() + recipe.rule_prior)
        for (i, j), weight in zip(pairs, trust, strict=True):
            for word, other, side in ((j, i, 1), (i, j, -recipe.base_offset)):
                meanings[word] += weight * reliability[other] * vectors[other]
                forms[word] += weight * reliability[other] * side * offset
                totals[word] += weight * reliability[other]
    by_rank = [(rank / recipe.steady_words) ** 0.5 for rank in range(len(words))]
    mobility = np.minimum(np.cbrt(recipe.pooling_count / counts), by_rank)
    meanings = vectors + meanings * (mobility / totals)[:, None]
    forms *= (mobility**0.5 / totals)[:, None]
    size = np.sqrt(np.mean((forms**2).sum(axis=1) / (meanings**2).sum(axis=1)))
    expected = unit_rows(meanings + recipe.offset_length / size * forms)
    assert blend_relatives(vectors, counts, found, 1, recipe) == pytest.approx(expected, abs=1e-4)
