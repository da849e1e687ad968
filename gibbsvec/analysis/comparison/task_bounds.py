"""What a task allows any family."""

from dataclasses import dataclass

from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.results import Bounds
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.summary import measure_ceiling
from gibbsvec.analysis.probes.metrics import headline_metric
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.progress import track

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class TaskBounds:
    """At one ε, for exactly the input that featurizers receive."""

    epsilon: float | None
    floor: float
    ceiling: float
    fano: float  # list Fano from the plug-in entropy: an estimate, not a bound
    without_context: list[float] | None  # floor and ceiling of the utterance alone
    has_ceiling: bool  # with one label a text, `ceiling` is about 1 whatever the truth


def has_single_labels(sample: Sample) -> bool:
    """Whether nearly every text has just one label."""
    return sample.singleton_share() > _NEARLY_ALL


def measure_limits(task: Task, confidence: float, seed: int) -> list[TaskBounds]:
    """The limits at each of the task's ε. They are of accuracy, so numbers with no ε have none."""
    if headline_metric(task.sample, task.tolerances[0]) != "accuracy":
        return []
    return [
        _limits(task, epsilon, confidence, seed)
        for epsilon in track(task.tolerances, "Measuring ceilings")
    ]


def _limits(task: Task, epsilon: float | None, confidence: float, seed: int) -> TaskBounds:
    options = {"epsilon": epsilon, "confidence": confidence, "seed": seed}
    (alone,) = measure_ceiling(task.observed, **options).bounds
    given = alone.with_context or alone
    context, alone_too = alone.with_context, None
    if context and context.least_gain is not None and not has_single_labels(task.observed):
        alone_too = [alone.floor, alone.ceiling]
    has_ceiling = not has_single_labels(task.sample) or given.ceiling <= _NEARLY_ALL
    return TaskBounds(epsilon, given.floor, given.ceiling, _fano(alone), alone_too, has_ceiling)


def _fano(bounds: Bounds) -> float:
    estimates = bounds.estimates
    if (entropy := estimates.entropy_with_context_bits) is None:
        return estimates.fano
    return list_fano_ceiling(entropy, estimates.n_cells, estimates.list_size)
