"""`gibbsvec reproduce`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.analysis.experiments import catalog
from gibbsvec.cli.options import with_settings


@with_settings(catalog.ExperimentSettings)
def reproduce(
    experiment: Annotated[str, typer.Argument(help=f"One of {', '.join(catalog.EXPERIMENTS)}.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Folder for the figures and results.")
    ],
    **options: Any,
) -> None:
    """Rerun one of Cheng and Cotterell's experiments, with ceilings that hold beside theirs.

    \b
    gibbsvec reproduce packing-counterexample -o counterexample
    """
    print(catalog.reproduce(experiment, output, **options))
    typer.echo(f"Figures and results are in {output}", err=True)
