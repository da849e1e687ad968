"""gibbsvec stability"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from gibbsvec.cli.encode import MetadataOption
from gibbsvec.cli.resampling import (
    AsJson,
    OneCorpus,
    print_json,
    print_passages,
    with_study_settings,
)
from gibbsvec.cli.train import BaseOption, chosen_options
from gibbsvec.embed.studies.settings import StabilitySettings
from gibbsvec.io.files import Location

if TYPE_CHECKING:
    from gibbsvec.embed.studies.stability.neighbours import Stability


@with_study_settings(StabilitySettings)
def stability(
    context: typer.Context,
    corpus: OneCorpus,
    words: Annotated[list[str], typer.Argument(help="Words whose neighbours to examine.")],
    base: BaseOption = None,
    metadata: MetadataOption = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Put error bars on a word's neighbours, by resampling documents.

    \b
    gibbsvec stability speeches.parquet liberty tariff --passages 1
    """
    from gibbsvec.embed.studies.stability.neighbours import stability

    results = stability(
        Location(corpus), words, base=base, metadata=metadata, **chosen_options(context, options)
    )
    if as_json:
        print_json([result.to_dict() for result in results])
        return
    for result in results:
        _print_neighbours(result)
    print("Intervals and chances are for a model of another sample of the same size.")


def _print_neighbours(result: "Stability") -> None:
    spread = round(result.effective_units)
    print(
        f"{result.word}: {result.count:,} occurrences, "
        f"concentrated in about {spread:,} {result.unit}{'s' * (spread > 1)}"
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
