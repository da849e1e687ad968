"""What each stage and constant of the default recipe earns, in three languages.

    python -m benchmarks.ablation

A row changes one thing. A cell is the change, in points, of the mean analogy score and of the mean
similarity score. Invented neighbours are those of the worst large corpus, then of the small one.
"""

import lzma
import time
from dataclasses import fields, replace

from benchmarks.quality import (
    ANALOGIES,
    SIMILARITIES,
    corpus_path,
    invented_share,
    mean_of,
    scores_of,
)
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.letters.blending import blend_relatives
from gibbsvec.embed.letters.relatives import find_relatives
from gibbsvec.embed.method import fit, weigh
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.settings import RunSettings, open_executor

COLUMNS = {
    "English": ("en", None),
    "German": ("de", None),
    "Russian": ("ru", None),
    "Small German": ("de", 7_000_000),  # characters, which is under a million words
}
OF_CONTEXTS = {
    "window": (2,),
    "subsample": (1,),
    "never_thinned": (0,),
    "word_columns": (10_000,),
    "common_words": (1200,),
    "position_reach": (1,),
    "word_knee": (1,),
    "cutoff": (0, 0.4),
    "prior": (0,),
    "smoothing": (1,),
    "position_share": (1,),
    "reliable_count": (200,),
    "damping": (0,),
    "singular_power": (0, 1),
}
OF_LETTERS = {
    "unrelated_cosine": (-0.3,),
    "related_cosine": (0.15,),
    "rule_prior": (0.001,),
    "pooling_count": (10, 1000),
    "steady_words": (1,),
    "offset_length": (0, 0.4),
    "base_offset": (0, 1),
}
assert {*OF_CONTEXTS, *OF_LETTERS} == {field.name for field in fields(RECIPE)}


def measure_corpus(language, characters, executor):
    """For each change: the mean analogy and similarity scores, invented neighbours and seconds."""
    corpus = corpus_path(language)
    if characters:
        with lzma.open(corpus, "rt", encoding="utf-8") as file:
            corpus = file.readlines(characters)
    text = encode_corpus(corpus, TextSettings(), executor)
    weighed = weigh(text, EnsembleSettings(), TrainSettings().min_count, executor)

    def contexts(recipe=RECIPE, species="words,positions", seed=0):
        start, schedule = time.process_time(), Schedule(executor, will_reweight=True)
        found = fit(weighed, TrainSettings(species=species, seed=seed), schedule, recipe)
        return found.embedding, time.process_time() - start

    def row(plain, seconds, recipe=RECIPE):
        model = plain
        if recipe:
            vectors = blend_relatives(plain.vectors, plain.counts, relatives, 1, recipe)
            model = replace(plain, vectors=vectors)
        scores = scores_of(model, language)
        means = (mean_of(scores, kind[language]) for kind in (ANALOGIES, SIMILARITIES))
        return *means, invented_share(model, plain), seconds

    contexts()  # loads the kernels
    usual = contexts()
    relatives = find_relatives(usual[0].words)
    rows = {
        "The recipe": row(*usual),
        "Another seed": row(*contexts(seed=1)),
        "No letters": row(*usual, None),
        "No positions": row(*contexts(species="words")),
        "No words": row(*contexts(species="positions")),
    }
    for name, values in (OF_CONTEXTS | OF_LETTERS).items():
        for value in values:
            recipe = replace(RECIPE, **{name: value})
            title = f"`{name}` {getattr(RECIPE, name):g} → {value:g}"
            rows[title] = row(*(usual if name in OF_LETTERS else contexts(recipe)), recipe)
    return rows


def main():
    with open_executor(RunSettings()) as executor:
        tables = [measure_corpus(*column, executor) for column in COLUMNS.values()]
    print("| Change |", " | ".join(COLUMNS), "| Invented | Time |")
    print("|---|" + "--:|" * (len(COLUMNS) + 2))
    usual = [table["The recipe"] for table in tables]
    for title in tables[0]:
        rows = [table[title] for table in tables]
        cells = [
            f"{100 * row[0]:.1f}, {100 * row[1]:.1f}"
            if row is base
            else f"{100 * (row[0] - base[0]):+.1f}, {100 * (row[1] - base[1]):+.1f}"
            for row, base in zip(rows, usual, strict=True)
        ]
        time_share = sum(row[3] for row in rows[:3]) / sum(row[3] for row in usual[:3])
        invented = f"{max(row[2] for row in rows[:3]):.1%}, {rows[3][2]:.1%}"
        print(f"| {title} |", " | ".join(cells), f"| {invented} | {time_share:.1f} |")


if __name__ == "__main__":
    main()
