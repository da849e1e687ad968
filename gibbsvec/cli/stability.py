"""gibbsvec stability"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from gibbsvec.cli.encode import MetadataOption
from gibbsvec.cli.resampling import (
    AsJson,
    print_json,
    print_passages,
    with_study_settings,
)
from gibbsvec.embed.studies.settings import StabilitySettings
from gibbsvec.io.files import Location

if TYPE_CHECKING:
    from gibbsvec.embed.studies.stability import Stability


@with_study_settings(StabilitySettings)
def stability(
    corpus: Annotated[
        str, typer.Argument(help="A file, folder, quoted glob, URL or encoded corpus.")
    ],
    words: Annotated[list[str], typer.Argument(help="Words whose neighbours to examine.")],
    metadata: MetadataOption = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Put error bars on a word's neighbours, by resampling documents.

    \b
    gibbsvec stability speeches.parquet liberty tariff --passages 1
    """
    from gibbsvec.embed.studies.stability import stability

    results = stability(Location(corpus), words, metadata=metadata, **options)
    if as_json:
        print_json([result.to_dict() for result in results])
        return
    for result in results:
        _print_neighbours(result)
    print("Intervals and chances are for a model of another sample of the same size.")


def _print_neighbours(result: "Stability") -> None:
    print(
        f"{result.word}: {result.count:,} occurrences, "
        f"in effect from {result.effective_units:,.1f} {result.unit}s"
    )
    print_passages(result.passages, 4)
    print(f"{'cosine':>8}  {'90% interval':>14}  {'top ten':>7}  {'count':>9}  neighbour")
    for near in result.neighbours:
        interval = f"{near.low:.2f} to {near.high:.2f}"
        print(
            f"{near.similarity:8.3f}  {interval:>14}  {near.top_ten:7.0%}  "
            f"{near.count:9,}  {near.word}"
        )
        print_passages(near.passages, 4)
    print()
