"""Write a comparison's page, figures, tables and probes."""

import re
from base64 import b64encode
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pyarrow.parquet as pq

from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.comparison import wording
from gibbsvec.analysis.comparison.outcome import Comparison
from gibbsvec.analysis.comparison.report.figures import draw_figures
from gibbsvec.analysis.comparison.tables import prediction_tables
from gibbsvec.analysis.comparison.task_bounds import is_undetermined
from gibbsvec.io.figures import save_figure

_EXAMPLES = 12
_LIBRARIES = ("gibbsvec", "torch", "transformers")


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """Fill an empty folder."""
    pq.write_table(comparison.results, folder / "results.parquet")
    tables = prediction_tables(comparison)
    first = next(tables)
    with pq.ParquetWriter(folder / "predictions.parquet", first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)

    probe_files = {}
    for number, (name, family) in enumerate(comparison.families.items(), 1):
        stem = re.sub("[^A-Za-z0-9]+", "-", name)[-40:].strip("-")
        probe_files[name] = f"probe-{number}-{stem}.npz"
        family.probe.save(folder / probe_files[name])

    images = {}
    for name, figure in draw_figures(comparison).items():
        for suffix in ("png", "svg"):
            save_figure(figure, folder / f"{name}.{suffix}")
        images[name] = b64encode((folder / f"{name}.svg").read_bytes()).decode()
    page = _template().render(
        comparison=comparison,
        task=comparison.task,
        limits=comparison.limits[0],
        families=list(comparison.families.values()),
        undetermined=is_undetermined(comparison.task.sample),
        examples=_examples(comparison),
        images=images,
        probe_files=probe_files,
        versions={name: version(name) for name in _LIBRARIES},
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gibbsvec.analysis.comparison.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda value: "" if value is None else f"{value:.1%}"
    environment.filters["thousands"] = "{:,}".format
    environment.globals["wording"] = wording
    return environment.get_template("report.html.jinja")


def _examples(comparison: Comparison) -> list[dict[str, Any]]:
    """The commonest test inputs, and each family's accuracy on each."""
    inputs, test = comparison.task.inputs, comparison.problem.test
    examples = []
    lots = np.random.default_rng(comparison.problem.seed).random(len(test.counts))  # for ties
    for code in test.inputs[np.lexsort((lots, -test.counts))[:_EXAMPLES]]:
        rows = np.flatnonzero(test.sample.utterances == code)
        counts, targets = test.sample.counts[rows], test.sample.targets[rows]
        hits = (
            is_hit(family.answers[code], targets, comparison.problem.epsilon)
            for family in comparison.families.values()
        )
        text = inputs.texts[code]
        start, end = (0, 0) if inputs.spans is None else inputs.spans[code]
        examples.append(
            {
                "pieces": (text[:start], text[start:end], text[end:]),
                "size": int(counts.sum()),
                "accuracies": [np.average(own, weights=counts) for own in hits],
            }
        )
    return examples
