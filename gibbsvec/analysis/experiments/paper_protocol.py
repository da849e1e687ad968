"""The paper's protocol for natural language (Appendix C), which reports the best score on test.

That score is optimistic, since layer, probe and epoch are all chosen on the rows that it counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.splits import split_counts
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.featurizers.families import featurize, make_families
from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.problem import Part, Problem
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.probes.sweep import best_fit, sweep
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.device import choose_device
from gibbsvec.transformer.settings import TransformerSettings

PAPER_MODELS = (
    "hf:Qwen/Qwen2.5-14B",
    "hf:meta-llama/Meta-Llama-3-8B",
    "hf:google/gemma-2-2b",
    "hf:Qwen/Qwen2.5-VL-7B-Instruct",
    "hf:llava-hf/llava-1.5-7b-hf",
    "hf:google/gemma-3-12b-it",
)
_FULL_SEEDS = 5


@dataclass(frozen=True, eq=False)
class BestOnTest:
    """One family's best test accuracy at each ε, and the view that is best at the first."""

    family: str
    accuracies: list[float]
    layer: int
    vectors: Matrix


def paper_problem(sample: Sample, epsilon: float | None, seed: int) -> Problem:
    """Rows split 80:20 with no regard to groups, and the test part standing in for validation."""
    sample = replace(sample, groups=None)
    train, test = (Part(sample.with_counts(c)) for c in split_counts(sample, (4, 1), seed))
    return Problem(train, test, test, epsilon, seed)


def best_on_test(
    task: Task, problem: Problem, small_models: Sequence[str], settings: ExperimentSettings
) -> Iterator[BestOnTest]:
    """The paper's nine probes on each family's last-token states."""
    device, test = choose_device(), problem.test
    probes = ProbeSettings("paper", _FULL_SEEDS if settings.full else 1, exhaustive=settings.full)
    families = make_families(
        list(settings.family or (PAPER_MODELS if settings.full else small_models)),
        TransformerSettings(pooling="last"),
        device="auto",
        seed=settings.seed,
        controls=False,
    )
    for name, featurizer in families.items():
        views = featurize(name, featurizer, task.inputs).views
        fits = sweep(views, problem, probes, device, name).candidates
        answers = [test.answers(fit.probe.outputs(views[fit.view][test.inputs])) for fit in fits]
        best = [max(test.value(own, epsilon) for own in answers) for epsilon in task.tolerances]
        view = best_fit(fits, problem).view
        yield BestOnTest(name, best, view.layer, views[view])
