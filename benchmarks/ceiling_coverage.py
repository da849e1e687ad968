"""How often the 95% ceiling falls below the truth, or the floor above it, in simulated samples.

Run: python benchmarks/ceiling_coverage.py
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import chi2

from gibbsvec.analysis import certified_ceiling, held_out_floor, make_sample
from gibbsvec.analysis.ceilings.sampling import with_context_as_text

SAMPLES = 1000


@dataclass(frozen=True)
class Scenario:
    draw: Callable
    truth: float
    epsilon: float | None = None
    with_context: bool = False


def favourites(random, rows, types, sampled=None):
    """An utterance has its own meaning 64% of the time, and each of nine others 4%."""
    utterances = random.integers(types, size=rows)
    own = random.random(rows) < 0.6
    meanings = np.where(own, utterances % 10, random.integers(10, size=rows))
    return make_sample(utterances, meanings, sampled=sampled)


def keyed_by_context(random):
    """Utterance and context together give the meaning 70% of the time."""
    utterances, contexts = random.integers(3, size=(2, 1500))
    meanings = (utterances + contexts + (random.random(1500) > 0.7)) % 3
    return make_sample(utterances, meanings, contexts=contexts)


def speakers(random, sizes, named=True):
    """Three speakers in five always use utterance u for meaning u, and the others never do."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    utterances = random.integers(2, size=len(groups))
    contrary = (random.random(len(sizes)) > 0.6)[groups]
    return make_sample(utterances, utterances ^ contrary, groups=groups if named else None)


def talkative_speakers(random):
    """Half of the speakers say 30 things each the usual way, and half say 10 the other way."""
    usual = random.random(100) < 0.5
    groups = np.repeat(np.arange(100), np.where(usual, 30, 10))
    utterances = random.integers(2, size=len(groups))
    return make_sample(utterances, utterances ^ ~usual[groups], groups=groups)


def lattice(random):
    """Meanings on a 3 × 3 lattice, whose points lie on the borders of cells and of balls."""
    utterances = random.integers(2, size=600)
    corner = random.random((600, 1)) < 0.55
    places = np.where(corner, *(random.integers(side, size=(600, 2)) for side in (2, 3)))
    return make_sample(utterances, places + utterances[:, None])


def clouds(random, rows, types, dimensions, speaker_size=1):
    """Gaussian meanings. All the rows of a speaker err in the same direction."""
    utterances, groups = random.integers(types, size=rows), np.arange(rows) // speaker_size
    points = utterances[:, None] % 5 + random.normal(size=(rows, dimensions))[groups]
    return make_sample(utterances, points, groups=groups if speaker_size > 1 else None)


def annotated(random, texts, labels, groups=1, points=False, **options):
    """Three texts in five are certain, and the rest a toss-up. A group's texts are alike."""
    utterances = np.repeat(np.arange(texts), labels)
    certain = (random.random(texts) < 0.6)[utterances // groups]
    meanings = (utterances + (random.random(len(utterances)) < 0.5) * ~certain) % 2
    if points:
        meanings = meanings[:, None]
    return make_sample(
        utterances, meanings, groups=utterances // groups if groups > 1 else None, **options
    )


def cloud_scenario(dimensions, **options):
    radius = chi2.ppf(0.7, dimensions) ** 0.5
    return Scenario(partial(clouds, dimensions=dimensions, **options), 0.7, radius)


_CORNER = 0.55 + 0.45 * 4 / 9  # an open ball of radius 1 holds four points at most

SCENARIOS = {
    "classes, well sampled": Scenario(partial(favourites, rows=2000, types=3), 0.64),
    "classes, 10 rows an utterance": Scenario(partial(favourites, rows=1000, types=100), 0.64),
    "classes, 3 rows an utterance": Scenario(
        partial(favourites, rows=3000, types=1000, sampled="rows"), 0.64
    ),
    "classes, 95% singletons": Scenario(partial(favourites, rows=500, types=10_000), 0.64),
    "classes, 12 rows": Scenario(partial(favourites, rows=12, types=1), 0.64),
    "classes, with context": Scenario(keyed_by_context, 0.7, with_context=True),
    "speakers who differ": Scenario(partial(speakers, sizes=[20] * 100), 0.6),
    "speakers of unequal size": Scenario(partial(speakers, sizes=np.arange(1, 61)), 0.6),
    "talkative speakers differ": Scenario(talkative_speakers, 0.75),
    "texts in documents": Scenario(
        partial(annotated, texts=600, labels=5, groups=6, sampled="texts"), 0.8
    ),
    "texts rated by numbers": Scenario(
        partial(annotated, texts=100, labels=30, points=True), 0.8, 0.5
    ),
    "points on borders": Scenario(lattice, _CORNER, 1.0),
    "points on a line": cloud_scenario(1, rows=600, types=1),
    "points in a plane": cloud_scenario(2, rows=200, types=2),
    "points, 95% singletons": cloud_scenario(2, rows=200, types=4000),
    "points in 12 dimensions": cloud_scenario(12, rows=100, types=1),
    "points, speakers who differ": cloud_scenario(1, rows=600, types=1, speaker_size=6),
}
UNNAMED_SPEAKERS = Scenario(partial(speakers, sizes=[20] * 100, named=False), 0.6)


def simulate(scenario, samples=SAMPLES):
    """The floors and the ceilings of seeded samples."""
    random = np.random.default_rng(0)
    floors, ceilings = np.empty((2, samples))
    for seed in range(samples):
        sample, epsilon, paired = scenario.draw(random), scenario.epsilon, scenario.with_context
        floors[seed] = held_out_floor(sample, epsilon, seed=seed, with_context=paired)
        inputs = with_context_as_text(sample) if paired else sample
        ceilings[seed] = certified_ceiling(inputs, epsilon, seed=seed)
    return floors, ceilings


def main():
    print(f"{'':34}truth  mean floor  mean ceiling  floor above  ceiling below")
    for name, scenario in (SCENARIOS | {"speakers, without groups": UNNAMED_SPEAKERS}).items():
        floors, ceilings = simulate(scenario)
        print(
            f"{name:34}{scenario.truth:5.3f}{floors.mean():12.3f}{ceilings.mean():14.3f}"
            f"{np.mean(floors > scenario.truth):13.1%}{np.mean(ceilings < scenario.truth):15.1%}"
        )


if __name__ == "__main__":
    main()
