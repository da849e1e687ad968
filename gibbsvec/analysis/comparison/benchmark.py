"""The analogy or similarity score that stands beside each set of word vectors."""

import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from gibbsvec.analysis.comparison.cache import cached_json
from gibbsvec.analysis.comparison.settings import CompareSettings
from gibbsvec.analysis.featurizers.protocol import Featurizer
from gibbsvec.analysis.featurizers.static import WordVectors
from gibbsvec.evaluate.benchmarks.catalog import load_benchmark
from gibbsvec.evaluate.benchmarks.kinds import Benchmark
from gibbsvec.io.digests import path_digest
from gibbsvec.io.outputs import as_path

logger = logging.getLogger(__name__)


def score_word_vectors(
    families: Mapping[str, Featurizer], settings: CompareSettings
) -> dict[str, dict[str, Any]]:
    """What `evaluate --json` gives for each family that is word vectors."""
    vectors = {name: one for name, one in families.items() if isinstance(one, WordVectors)}
    chosen = settings.benchmark
    if chosen.lower() == "none":
        return {}
    if not vectors:
        logger.warning("--benchmark scores word vectors, and none of the families is one")
        return {}
    benchmark = load_benchmark(chosen)
    key = ["benchmark", chosen, path_digest(as_path(chosen)) if as_path(chosen).exists() else None]
    return {
        name: cached_json([*key, one.fingerprint()], partial(_score, one, benchmark, settings))
        for name, one in vectors.items()
    }


def _score(family: WordVectors, benchmark: Benchmark, settings: CompareSettings) -> dict[str, Any]:
    from gibbsvec.evaluate.evaluation import evaluate

    (result,) = evaluate({family.name: family.vectors}, benchmark, threads=settings.threads)
    return result.to_dict()
