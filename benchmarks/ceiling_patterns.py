"""Coverage and width of the default bounds where texts have a few labels each.

Run: python benchmarks/ceiling_patterns.py [SAMPLES]. Circa and ChaosNLI are measured if
GIBBSVEC_DATA holds them. The bounds are never told whether texts or rows were sampled.
"""

import sys
from functools import partial
from itertools import product

import numpy as np

from gibbsvec.analysis import certified_ceiling, held_out_floor, load_task, make_sample
from gibbsvec.io.downloads import find_local

SAMPLES = 400
TEXTS = 300
POPULATION = 20_000
CLASSES = (2, 3, 10)
LABELS = (2, 3, 5, 10, 20, 100, "mixed")


def varied(random, classes):
    return random.dirichlet([1.5 / classes] * classes, POPULATION)


def certain_or_tied(random, classes, tied=0.5):
    """The floor's score has no slack on any of these texts."""
    ways = np.where(
        random.random(POPULATION) < tied, random.integers(2, classes + 1, POPULATION), 1
    )
    shares = (np.arange(classes) < ways[:, None]) / ways[:, None]
    return random.permuted(shares, axis=1)


def all_alike(random, classes):
    """One class has 0.7 and the others share the rest. The ceiling's score has little slack."""
    shares = np.where(np.arange(classes) == 0, 0.7, 0.3 / (classes - 1))
    return random.permuted(np.tile(shares, (POPULATION, 1)), axis=1)


def rarely_certain(random, classes):
    """A sample may hold none of the easy texts."""
    certain = np.eye(classes)[random.integers(classes, size=POPULATION)]
    return np.where(random.random((POPULATION, 1)) < 0.01, certain, 1 / classes)


def uninformative(random, classes):
    """One constant answer is best."""
    return np.tile(np.sort(all_alike(random, classes)[0]), (POPULATION, 1))


POPULATIONS = {
    "varied": varied,
    "certain or tied": certain_or_tied,
    "rarely tied": partial(certain_or_tied, tied=0.01),
    "rarely certain": rarely_certain,
    "all alike": all_alike,
    "uninformative": uninformative,
}


def labelled(random, shares, sizes):
    counts = random.multinomial(sizes, shares)
    texts, classes = np.nonzero(counts)
    return make_sample(texts, classes, counts[texts, classes])


def planned_sizes(random, shares, labels):
    """Mixed sizes run from 2 to 100, and hard texts get the larger ones."""
    if labels != "mixed":
        return np.full(len(shares), labels)
    is_hard = shares.max(axis=1) < shares.max(axis=1).mean()
    return random.choice([2, 3, 5, 8, 25], len(shares)) * np.where(is_hard, 4, 1)


def by_texts(random, shares, labels, texts=TEXTS):
    """A way to draw samples, and the truth. Each sample has new texts."""
    sizes = planned_sizes(random, shares, labels)

    def draw():
        chosen = random.integers(len(shares), size=texts)
        return labelled(random, shares[chosen], sizes[chosen])

    return draw, np.average(shares.max(axis=1), weights=sizes)


def by_rows(random, shares, labels, texts=TEXTS):
    """The language is fixed, and has `labels` rows a text on average. Mixed is Zipf's law."""
    if labels == "mixed":
        texts, rows = 5 * texts, 20 * texts
        chances = 1 / np.arange(1, texts + 1)
    else:
        rows, chances = labels * texts, np.ones(texts)
    shares, chances = shares[:texts], chances / chances.sum()
    return (
        lambda: labelled(random, shares, random.multinomial(rows, chances)),
        shares.max(axis=1) @ chances,
    )


def simulate(draw, truth, samples):
    """How often the floor is above the truth and the ceiling below it, and the mean width."""
    drawn = (draw() for _ in range(samples))
    floors, ceilings = np.transpose([(held_out_floor(it), certified_ceiling(it)) for it in drawn])
    rounding = 1e-12
    return (
        np.mean(floors > truth + rounding),
        np.mean(ceilings < truth - rounding),
        np.mean(ceilings - floors),
    )


def chaosnli_shares():
    sample = load_task("chaosnli").sample.pooled()
    counts = np.zeros((len(sample.utterance_counts()), 3))
    counts[sample.utterances, sample.meanings] = sample.counts
    return counts / counts.sum(axis=1, keepdims=True)


def show_simulations(samples):
    print(f"Worst of {len(POPULATIONS)} populations and {CLASSES} classes, {samples} samples each")
    print("sampled  texts  labels  floor above  ceiling below  mean width")
    designs = [*product((by_texts, by_rows), [TEXTS], LABELS)]
    designs += product((by_texts, by_rows), (25, 3000), (5, "mixed"))
    for design, texts, labels in designs:
        random, results = np.random.default_rng(0), []
        for population, classes in product(POPULATIONS.values(), CLASSES):
            drawing = design(random, population(random, classes), labels, texts)
            results.append(simulate(*drawing, samples))
        above, below, widths = np.transpose(results)
        print(
            f"{design.__name__[3:]:7}{texts:7}{labels:>8}{above.max():13.1%}{below.max():15.1%}"
            f"{widths.mean():12.3f}",
            flush=True,
        )


def show_chaosnli(samples):
    shares, random = chaosnli_shares(), np.random.default_rng(0)
    print(f"ChaosNLI, whose truth is {shares.max(axis=1).mean():.3f}")
    print("labels  all texts       300 texts: floor above  ceiling below  mean width")
    for labels in (2, 3, 5, 10, 20, 100):
        cuts = [labelled(random, shares, labels) for _ in range(20)]
        floor, ceiling = (np.mean([*map(it, cuts)]) for it in (held_out_floor, certified_ceiling))
        above, below, width = simulate(*by_texts(random, shares, labels), samples)
        print(f"{labels:6}  {floor:.3f} to {ceiling:.3f}{above:24.1%}{below:15.1%}{width:12.3f}")


def show_circa():
    for with_context in (False, True):
        sample = load_task("circa", with_context=with_context).sample
        floor, ceiling = held_out_floor(sample), certified_ceiling(sample)
        name = "question and answer" if with_context else "answer"
        print(f"Circa, {name}: {floor:.4f} to {ceiling:.4f}, {ceiling - floor:.4f} wide")


def main(samples=SAMPLES):
    if find_local("meaning/circa"):
        show_circa()
    if find_local("meaning/chaosnli"):
        show_chaosnli(5 * samples)
    show_simulations(samples)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
