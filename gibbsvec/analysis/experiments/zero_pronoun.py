"""Zero pronouns in Mandarin: the paper's Figure 2C, on TVsub alone."""

from pathlib import Path

from matplotlib.figure import Figure

from gibbsvec.analysis.ceilings.bounds import certified_ceiling
from gibbsvec.analysis.ceilings.fano import fano_ceiling
from gibbsvec.analysis.ceilings.information import plug_in_entropy
from gibbsvec.analysis.ceilings.sample import make_sample
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.experiments.outputs import save_figure, save_results
from gibbsvec.analysis.tasks import zero_pronoun
from gibbsvec.analysis.tasks.task import make_task
from gibbsvec.io.figures import literal_text
from gibbsvec.runtime.errors import require_extra

SMALL_MODELS = ("hf:google-bert/bert-base-multilingual-cased",)


def run(folder: Path, settings: ExperimentSettings) -> str:
    require_extra("probe", "reproduce zero-pronoun")
    from gibbsvec.analysis.experiments.paper_protocol import best_on_test, paper_problem

    dataset = zero_pronoun.load(subtitles_only=True)
    task = make_task(dataset, with_context=False)
    problem = paper_problem(task.sample, None, settings.seed)
    test, (rule,) = problem.test.sample, task.rules.values()
    baseline = float(test.counts @ (rule == test.meanings) / test.size)
    forms = dataset.table["form"].to_pylist()
    by_form = make_sample(forms, dataset.table["meaning"])
    theorem_1 = fano_ceiling(plug_in_entropy(by_form), len(zero_pronoun.PRONOUNS))
    results = best_on_test(task, problem, SMALL_MODELS, settings)
    accuracies = {result.family: result.accuracies[0] for result in results}

    figures = [
        ("lines", task.sample.size, "50000 of 904996"),
        ("share dropped", forms.count(zero_pronoun.DROPPED) / len(forms), "0.203"),
        ("Theorem 1, 13 forms", theorem_1, "0.94"),
        ("certified ceiling, 13 forms", certified_ceiling(by_form), ""),
        ("certified ceiling, whole lines", certified_ceiling(task.sample), ""),
        ("baseline", baseline, "0.85"),
        *((name, value, "near the baseline") for name, value in accuracies.items()),
    ]
    rows = [dict(zip(("figure", "ours", "published"), row, strict=True)) for row in figures]
    save_figure(_draw({"baseline": baseline} | accuracies, theorem_1), folder, "figure-2c")
    return (
        f"{save_results(rows, folder)}\n\nThe 13 forms are each pronoun, or none. The models see "
        "whole lines, so a ceiling on those forms does not bind them."
    )


def _draw(accuracies: dict[str, float], theorem_1: float) -> Figure:
    figure = Figure(figsize=(8, 1.6 + 0.4 * len(accuracies)), layout="constrained")
    axes = figure.subplots()
    places = range(len(accuracies))
    axes.barh(places, list(accuracies.values()), 0.6, color="#0072B2")
    axes.set_yticks(places, list(accuracies), **literal_text(accuracies))
    axes.axvline(theorem_1, color="black", linestyle="--", label="Theorem 1 on 13 forms")
    axes.set(xlim=(0, 1), xlabel="Best accuracy on test", title="Zero pronouns")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", frameon=False)
    return figure
