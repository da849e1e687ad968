"""The figures of docs/words.md.

python -m benchmarks.words speed CORPUS...
python -m benchmarks.words compounds CORPUS BENCHMARK...
"""

import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

import gibbsvec
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.known.texts import count_words
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed import method
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.evaluate import evaluate
from gibbsvec.execution.executor import LocalExecutor

MIN_COUNT = 5
SEEDS = range(3)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def read(corpus, **options):
    executor = LocalExecutor(1)
    encoded = encode_corpus(corpus, TextSettings(), executor)
    return method.weigh(encoded, EnsembleSettings(**options), MIN_COUNT, executor)


def speed(*corpora):
    """CPU seconds on one thread, once the kernels are loaded."""
    from sklearn.feature_extraction.text import CountVectorizer

    read(["A well-known café. It is."] * 20 + ["one-off"], phrases=True)
    print("| Corpus | Words | Default | `--phrases` | New text | `CountVectorizer` |")
    print("|---" + "|--:" * 5 + "|")
    for corpus in corpora:
        weighed, reading = timed(read, corpus)
        _, with_phrases = timed(read, corpus, phrases=True)
        words = weighed.vocabulary.words.strings()
        model = gibbsvec.Embedding(words, np.ones((len(words), 1)), text=TextSettings())
        lines = Path(corpus).read_text(encoding="utf-8").splitlines()
        _, ours = timed(count_words, lines, model.matcher, threads=1)
        _, theirs = timed(CountVectorizer(vocabulary=words).transform, lines)
        cells = [Path(corpus).stem, f"{sum(weighed.corpus.sizes) / 1e6:.1f}M"]
        cells += [f"{seconds:.1f}" for seconds in (reading, with_phrases, ours, theirs)]
        print("|", " | ".join(cells), "|", flush=True)


def compounds(corpus, *benchmarks):
    """Mean scores over seeds, and their range, with all, the rare, or none of the compounds cut."""

    def scores(**options):
        models = (gibbsvec.train(corpus, seed=seed, **options) for seed in SEEDS)
        table = [[it.score for it in evaluate(one, benchmarks, resamples=0)] for one in models]
        return " | ".join(f"{it.mean():.3f} ({np.ptp(it):.3f})" for it in np.transpose(table))

    print("| Compounds cut |", " | ".join(Path(name).stem for name in benchmarks), "|")
    print("| all |", scores(split_compounds=True), "|", flush=True)
    print("| the rare |", scores(), "|", flush=True)
    with patch.object(method, "split_rare_compounds", lambda corpus, *_: corpus):
        print("| none |", scores(), "|")


if __name__ == "__main__":
    {"speed": speed, "compounds": compounds}[sys.argv[1]](*sys.argv[2:])
