"""Score any vectors on any benchmarks."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gibbsvec.evaluate.benchmarks.catalog import load_benchmark
from gibbsvec.evaluate.benchmarks.kinds import Analogies, Benchmark, Similarities
from gibbsvec.evaluate.lexicon import Candidates, build_lexicon
from gibbsvec.evaluate.results import Result
from gibbsvec.evaluate.scoring import pair_cosines, score_analogies, score_similarities
from gibbsvec.evaluate.sentences import text_cosines
from gibbsvec.evaluate.settings import BENCHMARKS, METHODS, EvaluationSettings
from gibbsvec.evaluate.solve.solving import solve
from gibbsvec.evaluate.sources import CommonVocabulary, is_transformer, load_each, name_vectors
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import split_options
from gibbsvec.transformer.settings import WordSettings
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors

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

    `vectors` is anything that `gibbsvec.load` takes or "hf:MODEL", a list of such, or a dict of
    them by name. Each after the first gets its paired difference from the first, on the words that
    all have. `benchmarks` are names, paths or values. `methods` apply to analogies, and "all"
    stands for every one. With `answers`, each result holds a table of its questions. `options` are
    those of `gibbsvec evaluate`.

    >>> vectors = (["cat", "dog", "car"], [[1, 0], [1, 0.2], [0, 1]])
    >>> rated = Similarities("mine", [("cat", "dog", 8), ("dog", "car", 2), ("cat", "car", 1)])
    >>> [(result.benchmark, result.score) for result in evaluate(vectors, rated)]
    [('mine', 1.0)]
    """
    settings, word_settings = split_options(options, EvaluationSettings, WordSettings)
    chosen_methods = _choose_methods([methods] if isinstance(methods, str) else methods)
    if isinstance(benchmarks, str | os.PathLike | Analogies | Similarities):
        benchmarks = [benchmarks]
    loaded = [load_benchmark(benchmark) for benchmark in benchmarks]
    sources = name_vectors(vectors)
    if not (sources and loaded and chosen_methods):
        raise InputError("evaluating needs vectors, a benchmark and a method")
    of_texts = [one.name for one in loaded if isinstance(one, Similarities) and one.are_texts]
    if of_texts and any(map(is_transformer, sources.values())):
        raise InputError(
            f"{of_texts[0]} has pairs of texts, and evaluate takes only words "
            "from an hf:MODEL; use gibbsvec compare"
        )
    if all(map(is_transformer, sources.values())) and not settings.gensim_rules:
        settings = replace(settings, letters=True)  # there is no other vocabulary to keep to

    def score(name: str, candidates: Candidates, with_answers: bool) -> list[Result]:
        return list(_evaluate_one(name, candidates, loaded, chosen_methods, settings, with_answers))

    def score_in_common(name: str, candidates: Candidates) -> list[Result]:
        """Texts keep their scores: fewer words give them no advantage."""
        others = [one for one in loaded if one.name not in of_texts]
        again = _evaluate_one(name, candidates, others, chosen_methods, settings, False)
        return [result if result.benchmark in of_texts else next(again) for result in own[name]]

    common = CommonVocabulary()
    own: dict[str, list[Result]] = {}
    names: dict[str, list[str]] = {given: [] for given in sources}
    for given, name, candidates in load_each(sources, common, loaded, settings, word_settings):
        names[given].append(name)
        if not settings.common_vocabulary:
            own[name] = score(name, candidates, answers)
        del candidates  # before the next vectors are loaded
    cut = {name: common.cut[name] for group in names.values() for name in group}
    if settings.common_vocabulary:
        if not common:
            raise InputError("the vectors have no word in common; drop --common-vocabulary")
        logger.info("The vectors have %s words in common", f"{len(common):,}")
        own = {name: score(name, candidates, answers) for name, candidates in cut.items()}
    return _pair(own, cut, len(common), score_in_common)


def _pair(
    own: dict[str, list[Result]],
    cut: dict[str, Candidates],
    common_words: int,
    score: Callable[[str, Candidates], list[Result]],
) -> list[Result]:
    """The `own` results with their differences, for which each is scored on the words in `cut`.

    Otherwise a smaller vocabulary would gain by having fewer wrong answers to give.
    """
    larger = {name for name, candidates in cut.items() if len(candidates) < own[name][0].words}
    if larger and not common_words:
        logger.warning("The vectors have no word in common, so there are no paired differences")
        return [result for name in cut for result in own[name]]
    shared = {name: score(name, cut[name]) if name in larger else own[name] for name in cut}
    first = next(iter(cut))
    return [
        replace(
            result.paired(common, None if name == first else base, is_cut=bool(larger)),
            common_words=common_words if larger else None,
        )
        for name in cut
        for result, common, base in zip(own[name], shared[name], shared[first], strict=True)
    ]


def _choose_methods(names: Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for name in names:
        spelt = name.lower().replace("neighbor", "neighbour")
        if spelt not in (*METHODS, "all"):
            raise InputError(f"unknown method {name!r}; choose from {', '.join(METHODS)} or all")
        chosen += METHODS if spelt == "all" else [spelt]
    return list(dict.fromkeys(chosen))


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
    words = (word for benchmark in benchmarks for word in benchmark.words())
    lexicon = build_lexicon(candidates, words, settings)
    jobs = [(one, method) for one in benchmarks if isinstance(one, Analogies) for method in methods]
    solutions = iter(solve(jobs, lexicon, settings, in_full=with_answers) if jobs else ())
    for benchmark in benchmarks:
        labels = {"vectors": name, "benchmark": benchmark.name, "method": SIMILARITY_METHOD}
        table, size = None, len(candidates)
        if isinstance(benchmark, Similarities):
            if benchmark.are_texts:
                cosines = text_cosines(benchmark, candidates, settings)
            else:
                cosines = pair_cosines(benchmark, lexicon)
            if with_answers:
                table = similarity_answers(benchmark, cosines, **labels)
            yield score_similarities(
                benchmark, cosines, settings, answers=table, words=size, **labels
            )
            continue
        for method, solved in zip(methods, solutions, strict=False):
            labels["method"] = method
            if with_answers:
                table = analogy_answers(benchmark, solved, candidates.embedding.words, **labels)
            yield score_analogies(benchmark, solved, settings, answers=table, words=size, **labels)
