"""Compare families of features on one task."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from gibbsvec.analysis.comparison import cache
from gibbsvec.analysis.comparison.benchmark import score_word_vectors
from gibbsvec.analysis.comparison.outcome import Comparison
from gibbsvec.analysis.comparison.results import FamilyResult
from gibbsvec.analysis.comparison.settings import ALL_SETTINGS, DEFAULT_FAMILIES, CompareSettings
from gibbsvec.analysis.comparison.task_bounds import TaskBounds, measure_limits
from gibbsvec.analysis.featurizers.families import featurize, make_families
from gibbsvec.analysis.featurizers.protocol import Featurizer
from gibbsvec.analysis.probes.problem import Problem, split_problem
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.tasks.catalog import load_task
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.io.outputs import StrPath, as_path, writing_folder
from gibbsvec.runtime.errors import require_extra
from gibbsvec.runtime.settings import split_options
from gibbsvec.vectors.files.trust import takes_trust_pickle

logger = logging.getLogger(__name__)

_LOW_COVERAGE = 0.5
# Below this, probes take one thread: on a busy machine more would mostly wait for one another.
_FEW_INPUTS = 1000


@takes_trust_pickle
def compare(
    task: Any, families: Any = DEFAULT_FAMILIES, output: StrPath | None = None, **options: Any
) -> Comparison:
    """Probe each family on a task, and set its test accuracy against the floor and ceiling.

    `task` is a task's name, a table file, a DataFrame or an Arrow table. `families` is a list, or a
    dict by name, of SPECs, `Featurizer`s and anything that `gibbsvec.load` takes. With `output`,
    the report and tables go to that folder. `options` are those of `gibbsvec compare`.
    """
    require_extra("probe", "compare")
    columns, context, bounds, transformers, probes, settings = split_options(options, *ALL_SETTINGS)
    featurizers = make_families(
        families,
        transformers,
        device=settings.device,
        seed=bounds.seed,
        controls=settings.random_weights,
    )
    with nullcontext() if output is None else writing_folder(output, "comparison") as folder:
        loaded = load_task(task, epsilon=bounds.epsilon, **asdict(columns), **asdict(context))
        problem = split_problem(loaded.sample, loaded.tolerances[0], bounds.seed)
        # A family that cannot be found stops the run here, before any long work.
        fingerprints = {name: _fingerprint(family) for name, family in featurizers.items()}
        benchmarks = score_word_vectors(featurizers, settings)
        run = _Run(loaded, problem, bounds.confidence, probes, settings)
        limits = run.limits()
        results = {}
        for name, featurizer in featurizers.items():
            result = run.family(name, featurizer, fingerprints[name], limits[0])
            check_against_lookup(result, limits)
            results[name] = replace(result, benchmark=benchmarks.get(name))
        used = [context, bounds, transformers, probes, settings]
        used += [] if loaded.description else [columns]  # a named task has columns of its own
        shown = {name: value for one in used for name, value in asdict(one).items()}
        comparison = Comparison(
            loaded, problem, limits, results, shown | {"epsilon": loaded.epsilons}
        )
        if output is None or folder is None:
            return comparison
        from gibbsvec.analysis.comparison.report.folder import write_comparison

        write_comparison(comparison, folder)
    return replace(comparison, report=as_path(output) / "report.html")


def check_against_lookup(result: FamilyResult, limits: list[TaskBounds]) -> None:
    """A probe is a function of the input, so no lookup table's best can be below its hits."""
    for layer in result.scores.layers:
        for accuracy, limit in zip(layer.accuracies, limits, strict=True):
            if accuracy.hits > limit.most_test_hits:
                raise RuntimeError(
                    f"layer {layer.layer} of {result.name} gets {accuracy.hits} test rows right, "
                    f"and no lookup table can get over {limit.most_test_hits}; this is a bug in "
                    "gibbsvec, please report it"
                )


@dataclass(frozen=True)
class _Run:
    """The steps of one comparison, each taken from the cache if it has been done."""

    task: Task
    problem: Problem
    confidence: float
    probes: ProbeSettings
    settings: CompareSettings

    @property
    def _key(self) -> list[Any]:
        return [self.task.fingerprint, self.problem.seed, self.confidence]

    def limits(self) -> list[TaskBounds]:
        saved = cache.cached_json(
            ["limits", *self._key],
            lambda: list(map(asdict, measure_limits(self.task, self.problem, self.confidence))),
        )
        return list(map(TaskBounds.from_json, saved))

    def family(
        self, name: str, featurizer: Featurizer, fingerprint: str | None, limits: TaskBounds
    ) -> FamilyResult:
        key = [*self._key, fingerprint, asdict(self.probes), self.settings.device]
        if result := fingerprint and cache.read_family(key, name):
            logger.info("Reusing the results of %s", name)
        else:
            result = self._probe(name, featurizer, limits)
            if fingerprint:
                cache.write_family(key, result)
        if (coverage := result.scores.coverage) is not None and coverage < _LOW_COVERAGE:
            logger.warning("%s knows only %.0f%% of the task's words", name, 100 * coverage)
        return result

    def _probe(self, name: str, featurizer: Featurizer, limits: TaskBounds) -> FamilyResult:
        # Imported here, so that a run with everything cached does not wait for torch.
        from gibbsvec.analysis.comparison.family import probe_family
        from gibbsvec.runtime.device import choose_device

        device = choose_device(self.settings.device)
        threads, few = self.settings.threads, len(self.task.inputs) < _FEW_INPUTS
        with _threads(threads):
            features = featurize(name, featurizer, self.task.inputs)
        with _threads(threads or (1 if few else None)):
            arguments = self.task, self.problem, limits, self.probes, self.confidence, device
            return probe_family(name, features, *arguments)


def _fingerprint(featurizer: Featurizer) -> str | None:
    if not hasattr(featurizer, "fingerprint"):
        return None
    return f"{type(featurizer).__qualname__}:{featurizer.fingerprint()}"


@contextmanager
def _threads(threads: int | None) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        with threadpool_limits(threads):
            yield
    finally:
        torch.set_num_threads(before)
