"""Queries beside gensim's, in one process: the table of docs/using-vectors.md.

python -m benchmarks.queries MODEL...
"""

import sys

import gibbsvec
from benchmarks.texts import seconds


def compare(model):
    keyed, words = model.to_gensim(), model.words[:: max(len(model) // 1000, 1)][:1000]
    few = words[:: max(len(words) // 100, 1)]
    loop = seconds(lambda: [keyed.most_similar(word) for word in few]) / len(few)
    rows = {
        "gensim's most_similar": loop,
        "similar": seconds(lambda: [model.similar(word) for word in few]) / len(few),
        f"neighbours of {len(few):,}": seconds(lambda: model.neighbours(few)) / len(few),
        f"neighbours of {len(words):,}": seconds(lambda: model.neighbours(words)) / len(words),
    }
    print(f"\n| {model} | CPU ms a word | Wall ms | Times gensim's speed, by CPU and by wall |")
    for name, times in rows.items():
        figures = [*1000 * times, *loop / times]
        print(f"| {name} | " + " | ".join(f"{figure:.3g}" for figure in figures) + " |")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        compare(gibbsvec.load(folder))
