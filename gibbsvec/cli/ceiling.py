"""`gibbsvec ceiling`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.analysis.ceilings.settings import BoundSettings, ColumnSettings
from gibbsvec.cli.options import with_settings


@with_settings(ColumnSettings, BoundSettings)
def ceiling(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV, JSON or Parquet file, or a folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    **options: Any,
) -> None:
    """Bound how often any model can recover a table's meanings from its utterances.

    \b
    gibbsvec ceiling senses.csv --utterance word --meaning sense --context topic
    gibbsvec ceiling pairs.tsv --utterance premise,hypothesis --meaning rater1,rater2,rater3
    gibbsvec ceiling colours.parquet --meaning L,a,b --count count --epsilon 10,20
    """
    from gibbsvec.analysis import describe_ceiling, measure_ceiling

    summary = measure_ceiling(table, **options)
    print(json.dumps(summary.to_dict(), indent=2) if as_json else describe_ceiling(summary))
