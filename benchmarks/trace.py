"""Check `gibbsvec trace` against disjoint samples, and against changes that are known.

python -m benchmarks.trace coverage CORPUS [--by COLUMN] [--cuts ...] [--samples N] [--base VECTORS]
python -m benchmarks.trace changes CORPUS [--samples N] [--base VECTORS]

A corpus is a text file with a blank line between documents, or a table with a `text` column. With
no --by, its documents are dealt into two slices at random.
"""

import argparse
from collections import defaultdict

import numpy as np
import pyarrow as pa

import gibbsvec
from benchmarks.samples import (
    disjoint_samples,
    plain_words,
    read_documents,
    replaced,
    rewritten,
    thinned,
)
from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import TraceSettings
from gibbsvec.embed.studies.slicing.blocks import find_blocks
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy
from gibbsvec.embed.studies.trace.concepts import find_concept
from gibbsvec.embed.studies.trace.measures import difference_p
from gibbsvec.embed.studies.trace.tracing import Question, Tracer

BANDS = ((10, 19), (20, 49), (50, 199), (200, 10**12))
WORDS_IN_BAND = 100
CHANGED_WORDS = 40


def measure(table, by, questions, base, **options):
    """As `gibbsvec.trace`, but each word has its own questions: a word, then a word or two ends.

    Returns each question's p, and its value, low, high and count in each slice that has them.
    """
    with open_study(table, TraceSettings, options, by=by, base=base) as (study, settings):
        sliced = SlicedStudy(study, by, settings, smooth=True)
        asked = {}
        for word, *others in questions:
            try:
                against = tuple(find_concept(study, other, bool(base)) for other in others)
                kind = "near" if len(others) == 1 else "axis"
                asked[word, *others] = Question(kind, (find_concept(study, word),), against)
            except gibbsvec.UnknownWordError:
                continue
        answers = Tracer(sliced, find_blocks(sliced, settings), list(asked.values())).answers()
        found = {}
        for (key, question), own in zip(asked.items(), zip(*answers, strict=True), strict=True):
            counts, dim = sliced.counts[question.words[0].rows[0]], study.space.model.dim
            estimates = {part: it.estimate for part, it in enumerate(own) if it.estimate}
            points = {part: (*it.summary(dim)[:3], counts[part]) for part, it in estimates.items()}
            found[key] = difference_p(list(estimates.values())), points
    return found


def with_sides(table, random):
    return table.append_column("side", pa.array(random.permutation(len(table)) % 2))


def related(model, word, allowed, random):
    """One of the word's five nearest among those `allowed`."""
    near = [other for other, _ in model.similar(word, 200) if other in allowed]
    return random.choice(near[:5] or sorted(allowed - {word}))


def coverage(table, samples, base, by, cuts, together):
    """Does the value in one sample lie in the interval from another, which was trained apart?"""
    random = np.random.default_rng(0)
    table = table if by else with_sides(table, random)
    table = table.select(["text", by or "side", *[together] * bool(together)])
    parts = disjoint_samples(table, samples, random, together)[:4]
    model = gibbsvec.train(pa.concat_tables(parts), species="words,positions")
    scale = 2 * len(parts)
    common = plain_words(model, 30 * scale, 10**12, random)
    questions = {}
    for fewest, most in BANDS:
        for word in plain_words(model, fewest * scale, most * scale, random)[:WORDS_IN_BAND]:
            near, (one, other) = related(model, word, set(common), random), random.choice(common, 2)
            questions |= {(word, near): "a neighbour", (word, one): "any word"}
            questions[word, f"{near},{related(model, near, set(common), random)}", other] = "axis"
    found = [measure(part, by or "side", questions, base, cuts=cuts) for part in parts]

    outcomes = defaultdict(list)
    for first, second in zip(found, [*found[1:], found[0]], strict=True):
        for key in first.keys() & second.keys():
            for part in first[key][1].keys() & second[key][1].keys():
                (_, low, high, count), value = first[key][1][part], second[key][1][part][0]
                band = sum(count > most for _, most in BANDS)
                outcomes[questions[key], band].append((low <= value <= high, high - low))
    print(
        f"{model.settings['tokens'] // len(parts):,} words a sample. Covered (median width, cases):"
    )
    print(" " * 12, *(f"{fewest}+ uses".rjust(19) for fewest, _ in BANDS))
    for kind in ("a neighbour", "any word", "axis"):
        cases = [np.array(outcomes[kind, band] or [[np.nan] * 2]) for band in range(len(BANDS))]
        cells = [f"{c[:, 0].mean():.0%} ({np.median(c[:, 1]):.2f}, {len(c)})" for c in cases]
        print(f"{kind:12}", *(cell.rjust(19) for cell in cells), flush=True)


def changes(table, samples, base, **_):
    """In one of two random slices, some words become rarer, and some take over another's uses."""
    random = np.random.default_rng(0)
    table = with_sides(disjoint_samples(table.select(["text"]), samples, random)[0], random)
    model = gibbsvec.train(table, species="words,positions")
    rarer = plain_words(model, 200, 2000, random)[:CHANGED_WORDS]
    others = [word for word in plain_words(model, 60, 600, random) if word not in rarer]
    planted = list(zip(*np.reshape(others[: 2 * CHANGED_WORDS], (2, -1)).tolist(), strict=True))
    steady = set(plain_words(model, 60, 10**12, random)) - {*rarer, *np.ravel(planted)}

    def pairs(words, like):
        return [(w, related(model, it, steady, random)) for w, it in zip(words, like, strict=True)]

    unchanged = [word for word in others if word in steady][:300]
    cases = {
        "unchanged": pairs(unchanged, unchanged),
        "85% rarer": pairs(rarer, rarer),
        "replaced": pairs(*zip(*planted, strict=True)),
    }
    thin, plant = thinned(rarer, random), replaced(planted)
    texts = table["text"].to_pylist()
    texts = rewritten(texts, table["side"].to_pylist(), lambda word: plant(thin(word)))
    table = table.set_column(0, "text", pa.array(texts))
    found = measure(table, "side", [pair for own in cases.values() for pair in own], base)
    plain = list(gibbsvec.slices(table, "side", base=base).values())

    print(f"{model.settings['tokens']:,} words. Mean cosine to a neighbour in each slice:")
    for name, own in cases.items():
        own = [key for key in own if key in found and len(found[key][1]) == 2]
        values = np.mean([[found[key][1][part][0] for part in (0, 1)] for key in own], axis=0)
        own_plain = [(a, b) for a, b in own if all(b in it for it in plain)]
        raw = np.mean([[it[a] @ it[b] for it in plain] for a, b in own_plain], axis=0)
        differ = np.mean([found[key][0] < 0.05 for key in own])
        print(
            f"{name:10} {len(own):3} words: {values[0]:.2f} and {values[1]:.2f} "
            f"(uncorrected {raw[0]:.2f} and {raw[1]:.2f}); p < 0.05 for {differ:.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("check", choices=["coverage", "changes"])
    parser.add_argument("corpus")
    parser.add_argument("--samples", type=int, help="into how many the corpus is dealt")
    parser.add_argument("--together", help="a column whose documents stay in one sample")
    for option in ("--by", "--cuts", "--base"):
        parser.add_argument(option)
    given = vars(parser.parse_args())
    check = {"coverage": coverage, "changes": changes}[given.pop("check")]
    given["samples"] = given["samples"] or (2 if check is coverage else 1)
    check(read_documents(given.pop("corpus")), **given)
