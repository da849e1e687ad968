"""Does `gibbsvec drift` find planted changes, and nothing where there is nothing to find?

python -m benchmarks.drift addresses state-of-the-union.parquet
python -m benchmarks.drift planted CORPUS [SAMPLES [BASE]]
python -m benchmarks.drift groups 20newsgroups.tsv.xz

`planted` uses one of SAMPLES equal parts of the corpus, and deals it into two slices at random.
"""

import sys

import numpy as np
import pyarrow as pa

import gibbsvec
from benchmarks.samples import (
    disjoint_samples,
    joined,
    plain_words,
    read_documents,
    replaced,
    rewritten,
    thinned,
)

SHUFFLES = 10
CHANGED_WORDS = 20


def report(name, table, by, **options):
    result = gibbsvec.drift(table, by, **options)
    changed, first = {one.word for one in result.changed}, result.words[0]
    counts = [use.count for use in first.uses]
    print(
        f"{name}: {len(changed)} of {len(result.words)} words changed, over {result.blocks} "
        f"{result.unit}; ordinary {first.expected:.2f}; of 'the' and 'of', "
        f"{len(changed & {'the', 'of'})}; first {first.word} {counts}; "
        f"then {', '.join(one.word for one in result.changed[1:8])}",
        flush=True,
    )


def shuffled(table, by, **options):
    random, table = np.random.default_rng(0), table.select(["text", by])
    found = []
    for _ in range(SHUFFLES):
        table = table.set_column(1, by, table[by].take(random.permutation(len(table))))
        found.append(len(gibbsvec.drift(table, by, top=1, **options).changed))
    print(f"{by} shuffled {options or ''}: words changed {found}", flush=True)


def addresses(path):
    table = read_documents(path)
    report("two ranges of years", table, "year")
    report("six ranges", table, "year", slices=6)
    report("party", table, "party")
    report("party, --block none", table, "party", block="none")
    report("two parties", table, "party", only=["Democratic", "Republican"])
    shuffled(table, "year")
    shuffled(table, "year", slices=6)


def groups(path):
    table = read_documents(path)
    report("all groups", table, "label")
    report("two groups", table, "label", only=["rec.autos", "comp.sys.ibm.pc.hardware"])
    shuffled(table, "label")


def planted(path, n_samples=1, base=None):
    random = np.random.default_rng(0)
    table = disjoint_samples(read_documents(path), int(n_samples), random)[0]
    texts, sides = table["text"].to_pylist(), random.permutation(len(table)) % 2
    model = gibbsvec.train(texts, species="words,positions")
    rarer = plain_words(model, 400, 10**4, random)[:CHANGED_WORDS]
    print(f"{model.settings['tokens']:,} words")
    for fewest, most in ((50, 150), (150, 1000)):
        words = [word for word in plain_words(model, fewest, most, random) if word not in rarer]
        pairs = np.reshape(words[: 4 * CHANGED_WORDS], (2, -1, 2)).tolist()
        steps = thinned(rarer, random), replaced(pairs[0]), joined(pairs[1])
        changed = rewritten(texts, sides, lambda word, f=steps: f[2](f[1](f[0](word))))
        result = gibbsvec.drift(pa.table({"text": changed, "side": sides}), "side", base=base)
        sizes, found = (
            {it.word: it.change for it in result.words},
            {it.word for it in result.changed},
        )
        kinds = {"replaced": pairs[0], "a second use": pairs[1], "85% rarer": zip(rarer)}
        print(f"Words seen {fewest} to {most} times:")
        for name, own in kinds.items():
            tested = {word for word, *_ in own} & sizes.keys()
            size = np.median([sizes[word] for word in tested])
            print(
                f"  {name}: {len(tested & found)} of {len(tested)} found; median change {size:.2f}"
            )
            found -= tested
        print(f"  others: {len(found)} of {len(sizes)}, {sorted(found)}", flush=True)


if __name__ == "__main__":
    {"addresses": addresses, "groups": groups, "planted": planted}[sys.argv[1]](*sys.argv[2:])
