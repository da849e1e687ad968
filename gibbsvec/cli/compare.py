"""`gibbsvec compare`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.analysis.comparison.settings import ALL_SETTINGS, DEFAULT_FAMILIES
from gibbsvec.analysis.tasks.settings import TASKS
from gibbsvec.cli.options import with_settings

_FAMILY_HELP = (
    "A model folder, a vector file, mean:VECTORS, hf:MODEL[@REVISION], features:FILE, tfidf or "
    f"random. Repeat for several. By default, {' and '.join(DEFAULT_FAMILIES)}."
)


@with_settings(*ALL_SETTINGS)
def compare(
    task: Annotated[str, typer.Argument(help=f"One of {', '.join(TASKS)}, or a table file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Folder for the report and tables.")
    ],
    family: Annotated[list[str] | None, typer.Option(metavar="SPEC", help=_FAMILY_HELP)] = None,
    **options: Any,
) -> None:
    """Probe families of embeddings for meaning, and set them against the best possible accuracy.

    \b
    gibbsvec compare colors --family model --family hf:HuggingFaceTB/SmolLM2-135M -o colours
    gibbsvec compare senses.csv --utterance word --meaning sense --family tfidf -o senses
    gibbsvec compare sts.tsv --utterance first,second --meaning score --split part -o similarity
    """
    from gibbsvec import analysis

    comparison = analysis.compare(task, family or DEFAULT_FAMILIES, output, **options)
    print(comparison)
    typer.echo(f"The report is {comparison.report}", err=True)
