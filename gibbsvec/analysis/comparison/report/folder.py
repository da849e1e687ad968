"""Write a comparison's page, figures, tables and probes."""

import re
from base64 import b64encode
from importlib.metadata import version
from pathlib import Path

import jinja2
import pyarrow.parquet as pq
from matplotlib import rc_context

from gibbsvec.analysis.comparison.report import cells, wording
from gibbsvec.analysis.comparison.report.examples import commonest_confusions, mistakes
from gibbsvec.analysis.comparison.report.figures import draw_figures
from gibbsvec.analysis.comparison.report.latex import latex_table
from gibbsvec.analysis.comparison.report.tables import (
    confusion_table,
    curve_table,
    prediction_tables,
    results_table,
)
from gibbsvec.analysis.comparison.results import Findings
from gibbsvec.io.figures import save_figure

_LIBRARIES = ("gibbsvec", "torch", "transformers")


def write_comparison(comparison: Findings, folder: Path) -> None:
    """Fill an empty folder."""
    pq.write_table(results_table(comparison), folder / "results.parquet")
    pq.write_table(curve_table(comparison), folder / "curves.parquet")
    if comparison.task.labels is not None:
        pq.write_table(confusion_table(comparison), folder / "confusion.parquet")
    (folder / "table.tex").write_text(latex_table(comparison), encoding="utf-8", errors="replace")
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
        for suffix in ("png", "svg", "pdf"):
            with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
                save_figure(figure, folder / f"{name}.{suffix}")
        images[name] = b64encode((folder / f"{name}.svg").read_bytes()).decode()
    page = _template().render(
        comparison=comparison,
        task=comparison.task,
        limits=next(iter(comparison.limits), None),
        families=list(comparison.families.values()),
        mistakes=mistakes(comparison),
        confusions=commonest_confusions(comparison),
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
    environment.globals.update(cells=cells, wording=wording)
    return environment.get_template("report.html.jinja")
