"""Time the evaluator against gensim: python benchmarks/evaluation.py VECTORS [PART]...

VECTORS needs 75,000 words or more. PART is speed, files, memory, libraries or layers.
By default, all run.
"""

import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import measure, measure_gibbsvec

WORDS = 75_000
MANY_WORDS = 1_000_000
GENSIM_QUESTIONS = 1500
FIVE_METHODS = ("3cosadd", "3cosmul", "3cosavg", "lrcos", "pairdistance")
MODELS = ("google-bert/bert-base-uncased", "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M")
QUIET = {"stdout": subprocess.DEVNULL}


def speed(vectors, scratch):
    """Whole processes on BATS, against gensim's time inside its own call."""
    bats = ("evaluate", vectors, "-b", "bats")
    measure_gibbsvec(*bats, "--max-words", 100, "--answers", scratch / "a.parquet", **QUIET)
    ours = median(measure_gibbsvec(*bats, **QUIET).seconds for _ in range(3))
    theirs, questions = map(float, in_child(time_gensim, vectors, scratch).split())
    print(f"gensim: {1e3 * theirs:.2f} ms a question")
    print(
        f"3CosAdd on BATS: {ours:.2f} s, {1e6 * ours / questions:.1f} µs a question, "
        f"{theirs * questions / ours:.0f} times faster"
    )
    runs = {
        "five methods": (*bats, *(f"--method={method}" for method in FIVE_METHODS)),
        "every answer and rank": (*bats, "--answers", scratch / "a.parquet"),
        "all six benchmarks": ("evaluate", vectors),
    }
    for name, arguments in runs.items():
        seconds = measure_gibbsvec(*arguments, **QUIET).seconds
        print(f"{name}: {seconds:.2f} s, {seconds / ours:.1f} times that run")


def files(vectors, scratch):
    """Whole processes that load a file."""
    ours = "import gibbsvec, sys; gibbsvec.load(sys.argv[1])"
    theirs = (
        "import gensim, sys; gensim.models.KeyedVectors.load_word2vec_format"
        "(sys.argv[1], binary=sys.argv[1].endswith('.bin'))"
    )
    for suffix in (".bin", ".vec", ".parquet"):
        file = scratch / f"exported{suffix}"
        line = f"{suffix}: export {measure_gibbsvec('export', vectors, file).seconds:.2f} s"
        line += f", load {measure(sys.executable, '-c', ours, file).seconds:.2f} s"
        if suffix != ".parquet":
            line += f", gensim's load {measure(sys.executable, '-c', theirs, file).seconds:.2f} s"
        print(line)


def memory(vectors, scratch):
    """Peak memory with a million words, the added ones random."""
    file = scratch / "million.bin"
    megabytes = float(in_child(add_words, vectors, file))
    run = measure_gibbsvec("evaluate", file, *(f"--method={m}" for m in FIVE_METHODS), **QUIET)
    print(
        f"a million words, six benchmarks, five methods: {run.seconds:.1f} s, "
        f"{run.peak_megabytes - megabytes:.0f} MB beyond the vectors' {megabytes:.0f} MB"
    )


def libraries(vectors, scratch):
    """CPU seconds of our logistic regressions and ranks, and of the libraries' in their place."""
    print(in_child(time_libraries, vectors), end="")


def layers(vectors, scratch):
    """Each layer of some transformers on word similarity, beside the vectors."""
    for model in MODELS:
        arguments = ("-b", "simlex-999", "-b", "men", "--layers", "all", "--resamples", 0)
        measure_gibbsvec("evaluate", vectors, f"hf:{model}", *arguments)


def in_child(function, *arguments):
    """Heavy steps run apart, since a measured process inherits this one's peak memory."""
    call = f"import evaluation, sys; evaluation.{function.__name__}(*sys.argv[1:])"
    command = [sys.executable, "-c", call, *map(str, arguments)]
    return subprocess.check_output(command, cwd=Path(__file__).parent, text=True)


def cut_vectors(source, target):
    import gibbsvec

    embedding = gibbsvec.load(source)
    if len(embedding) < WORDS:
        sys.exit(f"{source} has {len(embedding):,} words, and {WORDS:,} are needed")
    gibbsvec.export((embedding.words[:WORDS], embedding.vectors[:WORDS]), target)


def add_words(source, target):
    import numpy as np

    import gibbsvec

    real = gibbsvec.load(source)
    vectors = np.random.default_rng(0).standard_normal((MANY_WORDS, real.dim), np.float32)
    vectors[: len(real)] = real.vectors
    words = real.words + [f"added_word_{row}" for row in range(len(real), MANY_WORDS)]
    gibbsvec.export((words, vectors), target)
    print(vectors.nbytes / 1e6)


def time_libraries(vectors):
    from unittest.mock import patch

    import numpy as np
    from scipy.stats import rankdata
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    from gibbsvec.evaluate import evaluate, resampling
    from gibbsvec.evaluate.solve import methods

    with patch.object(methods, "fit_logistic", wraps=methods.fit_logistic) as spy:
        evaluate(vectors, "bats", "lrcos", resamples=0)
    fits = [call.args for call in spy.call_args_list]
    generator = np.random.default_rng(0)
    pairs, drawn = generator.random((2, 3000)), generator.integers(3000, size=(1000, 3000))
    counts = np.hstack(list(resampling.draw_counts(3000, 1000, generator)))
    resampling.spearman(*pairs, counts)  # compiled before it is timed
    steps = {
        "LRCos on BATS": lambda: [methods.fit_logistic(*fit) for fit in fits],
        "with scikit-learn": lambda: [
            LogisticRegression().fit(samples, labels, row)
            for samples, labels, weights in fits
            for row in weights
        ],
        "1,000 resamples of 3,000 pairs": lambda: resampling.spearman(*pairs, counts),
        "SciPy's ranks alone": lambda: rankdata(pairs[:, drawn], axis=2),
    }
    with threadpool_limits(1):
        for name, step in steps.items():
            start = time.process_time()
            step()
            print(f"{name}: {time.process_time() - start:.2f} CPU seconds")


def time_gensim(vectors, scratch):
    """Seconds a question on a random sample of BATS, which keeps its share of unknown words."""
    from gensim.models import KeyedVectors

    from gibbsvec.evaluate import load_benchmark

    questions = [
        f"{a} {b[0]} {c} {d[0]}\n"
        for relation in load_benchmark("bats").relations
        for a, b in relation.pairs
        for c, d in relation.pairs
        if a != c
    ]
    sample = Path(scratch, "questions.txt")
    sample.write_text(": bats\n" + "".join(random.Random(0).sample(questions, GENSIM_QUESTIONS)))
    keyed = KeyedVectors.load_word2vec_format(vectors, binary=True)
    keyed.fill_norms()
    start = time.perf_counter()
    keyed.evaluate_word_analogies(str(sample))
    print((time.perf_counter() - start) / GENSIM_QUESTIONS, len(questions))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, files, memory, libraries, layers)}
    with TemporaryDirectory() as folder:
        cut = Path(folder, "vectors.bin")
        in_child(cut_vectors, Path(sys.argv[1]).resolve(), cut)
        for name in sys.argv[2:] or parts:
            parts[name](cut, Path(folder))
