"""Score any vectors on any benchmarks."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gibbsvec.evaluate.benchmarks.catalog import load_benchmark
from gibbsvec.evaluate.benchmarks.kinds import Analogies, Benchmark, Similarities
from gibbsvec.evaluate.lexicon import Candidates, build_lexicon, find_candidates
from gibbsvec.evaluate.results import Result
from gibbsvec.evaluate.scoring import pair_cosines, score_analogies, score_similarities
from gibbsvec.evaluate.settings import BENCHMARKS, METHODS, EvaluationSettings
from gibbsvec.evaluate.solve.solving import solve
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import split_options
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors, as_sources, load

logger = logging.getLogger(__name__)

SIMILARITY_METHOD = "spearman"


@takes_trust_pickle
def evaluate(
    vectors: Vectors | list[Vectors] | Mapping[str, Vectors],
    benchmarks: StrPath | Benchmark | Iterable[StrPath | Benchmark] = BENCHMARKS,
    methods: str | Iterable[str] = METHODS[0],
    *,
    answers: bool = False,
    **options: Any,
) -> list[Result]:
    """One result for each set of vectors, benchmark and method, in that order.

    `vectors` is anything that `gibbsvec.load` takes, a list of such, or a dict of them by name;
    each after the first gets its paired difference from the first. `benchmarks` are names, paths
    or values. `methods` apply to analogies, and "all" stands for every one. With `answers`, each
    result holds a table of its questions. `options` are the fields of `EvaluationSettings`.
    """
    (settings,) = split_options(options, EvaluationSettings)
    chosen_methods = _choose_methods([methods] if isinstance(methods, str) else methods)
    if isinstance(benchmarks, str | os.PathLike | Analogies | Similarities):
        benchmarks = [benchmarks]
    loaded = [load_benchmark(benchmark) for benchmark in benchmarks]
    sources = _name_vectors(vectors)
    if not (sources and loaded and chosen_methods):
        raise InputError("evaluating needs vectors, a benchmark and a method")

    results: list[Result] = []
    first: list[Result] = []
    for name, candidates in _load_each(sources, settings):
        own = list(_evaluate_one(name, candidates, loaded, chosen_methods, settings, answers))
        results += map(Result.against, own, first) if first else own
        first = first or own
        del candidates  # before the next vectors are loaded
    return results


def _choose_methods(names: Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for name in names:
        spelt = name.lower().replace("neighbor", "neighbour")
        if spelt not in (*METHODS, "all"):
            raise InputError(f"unknown method {name!r}; choose from {', '.join(METHODS)} or all")
        chosen += METHODS if spelt == "all" else [spelt]
    return list(dict.fromkeys(chosen))


def _name_vectors(vectors: Any) -> dict[str, Vectors]:
    if isinstance(vectors, Mapping):
        return {str(name): source for name, source in vectors.items()}
    named, uses = {}, Counter[str]()
    for source in as_sources(vectors):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "vectors"
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} ({uses[name]})"] = source
    return named


def _load_each(
    sources: dict[str, Vectors], settings: EvaluationSettings
) -> Iterator[tuple[str, Candidates]]:
    """One set of vectors at a time, unless their common vocabulary is wanted."""
    each = (
        (name, find_candidates(name, load(source), settings)) for name, source in sources.items()
    )
    if not settings.common_vocabulary:
        return each
    every = dict(each)
    common = set.intersection(*(set(candidates.keys) for candidates in every.values()))
    if not common:
        raise InputError("the vectors have no word in common; drop --common-vocabulary")
    logger.info("The vectors have %s words in common", f"{len(common):,}")
    return ((name, candidates.among(common)) for name, candidates in every.items())


def _evaluate_one(
    name: str,
    candidates: Candidates,
    benchmarks: Sequence[Benchmark],
    methods: Sequence[str],
    settings: EvaluationSettings,
    with_answers: bool,
) -> Iterator[Result]:
    if with_answers:
        from gibbsvec.evaluate.answers import analogy_answers, similarity_answers
    if settings.letters and not candidates.embedding.letters:
        logger.warning("%s cannot build vectors from letters; its unknown words stay unknown", name)
    words = (word for benchmark in benchmarks for word in benchmark.words())
    lexicon = build_lexicon(candidates, words, settings)
    jobs = [(one, method) for one in benchmarks if isinstance(one, Analogies) for method in methods]
    solutions = iter(solve(jobs, lexicon, settings, in_full=with_answers) if jobs else ())
    for benchmark in benchmarks:
        labels = {"vectors": name, "benchmark": benchmark.name, "method": SIMILARITY_METHOD}
        table = None
        if isinstance(benchmark, Similarities):
            cosines = pair_cosines(benchmark, lexicon)
            if with_answers:
                table = similarity_answers(benchmark, cosines, **labels)
            yield score_similarities(benchmark, cosines, settings, answers=table, **labels)
            continue
        for method, solved in zip(methods, solutions, strict=False):
            labels["method"] = method
            if with_answers:
                table = analogy_answers(benchmark, solved, candidates.embedding.words, **labels)
            yield score_analogies(benchmark, solved, settings, answers=table, **labels)
