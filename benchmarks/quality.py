"""How training's quality is measured in each language. The data lies under GIBBSVEC_DATA."""

import os
from pathlib import Path

import numpy as np

from gibbsvec.evaluate import Analogies, Relation, Similarities, evaluate, load_benchmark

CORPORA = {"en": "enwiki-a", "de": "dewiki", "ru": "russian-prose", "es": "eswiki"}
ANALOGIES = {
    "en": {"BATS": "bats", "Google": "google"},
    "de": {
        "MATS": "mats-de",
        "Semantic": "de/analogy-mueller-semantic.txt",
        "Syntactic": "de/analogy-mueller-syntactic.txt",
    },
    "ru": {"Inflections": "ru/analogy-mgad.txt"},
    "es": {"MATS": "mats-es"},
}
SIMILARITIES = {
    "en": {
        "SimLex": "simlex-999",
        "WS-353": "wordsim-353",
        "MEN": "men",
        "Rare Words": "rare-words",
    },
    "de": {"SimLex": "de/sim-simlex999.tsv", "WS-353": "de/sim-ws353.tsv"},
    "ru": {
        "Multi-SimLex": "ru/sim-multisimlex.tsv",
        "SimLex": "ru/sim-simlex999.tsv",
        "RUSSE": "ru/sim-russe-hj.tsv",
        "WS-353": "ru/sim-ws353.tsv",
    },
    "es": {"Multi-SimLex": "es/sim-multisimlex.tsv"},
}


def data_path(*parts):
    return Path(os.environ["GIBBSVEC_DATA"], *parts)


def corpus_path(language):
    return data_path("corpora", f"{CORPORA[language]}.txt.xz")


def scores_of(vectors, language, half=None):
    """Each benchmark's score. Only in English's analogies do unknown words count as wrong."""
    sources = ANALOGIES[language] | SIMILARITIES[language]
    benchmarks = [
        half_of(load_benchmark(data_path("languages", name) if "/" in name else name), half)
        for name in sources.values()
    ]
    scores = {}
    for name, result in zip(sources, evaluate(vectors, benchmarks, resamples=0), strict=True):
        counts_unknown = language == "en" and name in ANALOGIES["en"]
        scores[name] = result.score if counts_unknown else result.answerable_score
        if name == "BATS":
            scores |= {group[0].upper(): part.score for group, part in result.groups.items()}
    return scores


def mean_of(scores, names):
    return float(np.mean([scores[name] for name in names]))


def half_of(benchmark, half):
    """Every other pair, or question where those are listed; all of them for None."""
    if half is None:
        return benchmark
    if isinstance(benchmark, Similarities):
        return Similarities(benchmark.name, benchmark.pairs[half::2])
    relations = [
        Relation(one.name, one.pairs[half::2], one.group)
        if one.questions is None
        else Relation(one.name, one.pairs, one.group, one.questions[half::2])
        for one in benchmark.relations
    ]
    return Analogies(benchmark.name, relations)


def invented_share(model, without_letters):
    """The share of the words ranked 200 to 3,000 with a neighbour that only spelling brought in.

    That is one of the ten nearest, seen 50 times or more, at a cosine under 0.15 without letters.
    """
    words, invented = model.words[200:3000], 0
    for word, neighbours in zip(words, model.neighbours(words), strict=True):
        common = [near for near, _ in neighbours if model.counts[model.row(near)] >= 50]
        invented += any(without_letters.similarity(word, near) < 0.15 for near in common)
    return invented / len(words)
