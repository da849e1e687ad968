"""Score every built-in energy and potential, and the paper presets, on one corpus.

python -m benchmarks.schemes CORPUS WORDNET_FOLDER
"""

import sys
import time

import gibbsvec
from gibbsvec.evaluate import evaluate

SIMILARITIES = ("simlex-999", "wordsim-353", "men", "rare-words")


def main(corpus, wordnet):
    schemes = {
        "default": {},
        "`--energy length`": {"energy": "length"},
        "`--energy surprisal`": {"energy": "surprisal"},
        "`--energy repeats`": {"energy": "repeats"},
        "`--potential frequency`": {"potential": "frequency"},
        "`--potential WORDNET`": {"potential": wordnet},
        "`--phrases`": {"phrases": True},
        "`--microstate line`": {"microstate": "line"},
        "`--preset paper`": {"preset": "paper"},
        "`--preset paper-plain`": {"preset": "paper-plain"},
    }
    print("| Scheme | BATS (I / D / E / L) | Google | SimLex | WS-353 | MEN | Rare Words | CPU s |")
    print("|---" * 8 + "|")
    for name, options in schemes.items():
        start = time.process_time()
        embedding = gibbsvec.train(corpus, **options)
        seconds = time.process_time() - start
        bats, google, *others = evaluate(embedding, ("bats", "google", *SIMILARITIES), resamples=0)
        groups = " / ".join(f"{100 * group.score:.1f}" for group in bats.groups.values())
        cells = [name, f"{100 * bats.score:.1f} ({groups})", f"{100 * google.score:.1f}"]
        cells += [f"{result.score:.3f}" for result in others]
        print("|", " | ".join([*cells, f"{seconds:.0f}"]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
