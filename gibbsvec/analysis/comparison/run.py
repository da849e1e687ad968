"""Compare families of features on one task."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from gibbsvec.analysis.ceilings.settings import BoundSettings
from gibbsvec.analysis.comparison import cache
from gibbsvec.analysis.comparison.baselines import measure_baselines
from gibbsvec.analysis.comparison.benchmark import score_word_vectors
from gibbsvec.analysis.comparison.outcome import Comparison
from gibbsvec.analysis.comparison.results import FamilyResult
from gibbsvec.analysis.comparison.settings import ALL_SETTINGS, DEFAULT_FAMILIES, CompareSettings
from gibbsvec.analysis.comparison.splits import Splits, split_task
from gibbsvec.analysis.comparison.task_bounds import TaskBounds, measure_limits
from gibbsvec.analysis.featurizers.families import featurize, make_families
from gibbsvec.analysis.featurizers.names import short_names
from gibbsvec.analysis.featurizers.protocol import Featurizer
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
    """Probe each family on a task, and set its test score against baselines, floor and ceiling.

    `task` is a task's name, a table file, a DataFrame or an Arrow table. `families` is a list, or a
    dict by name, of SPECs, `Featurizer`s and anything that `gibbsvec.load` takes. With `output`,
    the report and tables go to that folder. `options` are those of `gibbsvec compare`.

    >>> import pyarrow as pa
    >>> moods = ["good", "bad"] * 30
    >>> reviews = [f"{mood} film {'x' * length}" for length, mood in enumerate(moods)]
    >>> table = pa.table({"utterance": reviews, "meaning": moods})
    >>> comparison = compare(table, "tfidf", probes="ridge")
    >>> comparison.splits.tested_on, comparison.families["tfidf"].accuracy.value
    ('new', 1.0)
    """
    require_extra("probe", "compare")
    chosen = split_options(options, *ALL_SETTINGS)
    columns, context, splitting, bounds, transformers, probes, settings = chosen
    featurizers = make_families(
        families,
        transformers,
        device=settings.device,
        seed=bounds.seed,
        controls=settings.random_weights,
    )
    with nullcontext() if output is None else writing_folder(output, "comparison") as folder:
        reading = (
            asdict(columns)
            | asdict(context)
            | {"split": splitting.split, "numbers": settings.numbers}
        )
        loaded = load_task(task, epsilon=bounds.epsilon, **reading)
        splits = split_task(loaded, splitting, bounds.seed, bounds.confidence)
        # A family that cannot be found stops the run here, before any long work.
        fingerprints = {name: _fingerprint(family) for name, family in featurizers.items()}
        benchmarks = score_word_vectors(featurizers, settings)
        run = _Run(loaded, splits, bounds, probes, settings)
        limits, results = run.limits(), {}
        for name, featurizer in featurizers.items():
            result = run.family(name, featurizer, fingerprints[name])
            results[name] = replace(result, benchmark=benchmarks.get(name))
        used = chosen[1:] if loaded.description else chosen  # a named task has columns of its own
        shown = {name: value for one in used for name, value in asdict(one).items()}
        comparison = Comparison(
            loaded,
            splits,
            _raise_floors(limits, results.values()),
            measure_baselines(loaded, splits),
            results,
            short_names(featurizers),
            shown | {"epsilon": loaded.epsilons},
        )
        _check_against_lookup(comparison)
        if output is None or folder is None:
            return comparison
        from gibbsvec.analysis.comparison.report.folder import write_comparison

        write_comparison(comparison, folder)
    return replace(comparison, report=as_path(output) / "report.html")


def _raise_floors(limits: list[TaskBounds], families: Iterable[FamilyResult]) -> list[TaskBounds]:
    """A probe is a decoder, so its lower limit is a floor. Validation picks which, not the test."""
    probes = (family.scores.chosen for family in families)
    leader = max(probes, key=lambda probe: probe.validation_accuracy)
    return [
        replace(own, floor=min(max(own.floor, accuracy.low), own.ceiling))
        for own, accuracy in zip(limits, leader.accuracies, strict=False)
    ]


def _check_against_lookup(comparison: Comparison) -> None:
    """A probe is a function of the input, so it cannot pass the best table on the test rows."""
    for place, most in enumerate(comparison.test_lookups):
        for family in comparison.families.values():
            for layer in family.scores.layers:
                if (accuracy := layer.accuracies[place].value) > most:
                    raise RuntimeError(
                        f"layer {layer.layer} of {family.name} gets {accuracy:.1%} of the test "
                        f"rows right, and no lookup table can get over {most:.1%}; this is a bug "
                        "in gibbsvec, please report it"
                    )


@dataclass(frozen=True)
class _Run:
    """The steps of one comparison, each taken from the cache if it has been done."""

    task: Task
    splits: Splits
    bounds: BoundSettings
    probes: ProbeSettings
    settings: CompareSettings

    @property
    def _key(self) -> list[Any]:
        return [self.task.fingerprint, self.bounds.seed, self.bounds.confidence]

    def limits(self) -> list[TaskBounds]:
        arguments = self.task, self.bounds.confidence, self.bounds.seed
        saved = cache.cached_json(
            ["limits", *self._key], lambda: list(map(asdict, measure_limits(*arguments)))
        )
        return [TaskBounds(**fields) for fields in saved]

    def family(self, name: str, featurizer: Featurizer, fingerprint: str | None) -> FamilyResult:
        splitting = [self.splits.tested_on, len(self.splits.headline.problems)]
        key = [*self._key, *splitting, fingerprint, asdict(self.probes), self.settings.device]
        if result := fingerprint and cache.read_family(key, name):
            logger.info("Reusing the results of %s", name)
        else:
            result = self._probe(name, featurizer)
            if fingerprint:
                cache.write_family(key, result)
        if (coverage := result.scores.coverage) is not None and coverage < _LOW_COVERAGE:
            logger.warning("%s knows only %.0f%% of the task's words", name, 100 * coverage)
        return result

    def _probe(self, name: str, featurizer: Featurizer) -> FamilyResult:
        # Imported here, so that a run with everything cached does not wait for torch.
        from gibbsvec.analysis.comparison.family import probe_family
        from gibbsvec.runtime.device import choose_device

        device = choose_device(self.settings.device)
        threads, few = self.settings.threads, len(self.task.inputs) < _FEW_INPUTS
        with _threads(threads):
            features = featurize(name, featurizer, self.task.inputs)
        with _threads(threads or (1 if few else None)):
            return probe_family(name, features, self.task, self.splits, self.probes, device)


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
